/* The techniques and settings that the suite runs. A new technique adds its rows here. */
#include "techniques/suite.h"

#define MAP_FILTER(keys, leak)                                                                     \
    {                                                                                              \
        "map:size=512:filter=" keys, AS_DOUBLES, .margin = 0.19, .within = (leak),                 \
                                                 .is_hard = true, .turns = 8                       \
    }

const subject subjects[] = {
    {"ray", AS_DOUBLES, .margin = 1e-4},
    {"ray", AS_FLOATS, .margin = 1e-4},
    {"ray", AS_VIEW, .margin = 1e-4},
    {"scanline", AS_VIEW, .margin = 1e-4},
    {"planar", AS_DOUBLES, .is_ground_only = true, .margin = 1e-4},
    {"planar", AS_FLOATS, .is_ground_only = true, .margin = 1e-4},
    {"planar", AS_VIEW, .is_ground_only = true, .margin = 1e-4},
    {"map:size=512", AS_FLOATS, .margin = 0.15, .turns = 3},
    {"map:size=256", AS_VIEW, .margin = 0.25, .turns = 4},
    {"map:size=512:fit=stable", AS_VIEW, .margin = 0.3, .is_hard = true, .turns = 8},
    MAP_FILTER("nearest", 0),
    MAP_FILTER("bilinear", 0),
    MAP_FILTER("pcf:width=4", 0),
    MAP_FILTER("poisson", 0),
    MAP_FILTER("variance", 0.05),
    MAP_FILTER("exponential", 0.05),
    MAP_FILTER("evsm", 0.05),
    MAP_FILTER("moment", 0.05),
    {NULL},
};
