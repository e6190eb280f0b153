/* The techniques and settings that the suite runs. A new technique adds its rows here. */
#include "techniques/suite.h"

const subject subjects[] = {
    {"ray", AS_DOUBLES, .margin = 1e-4},
    {"ray", AS_FLOATS, .margin = 1e-4},
    {"ray", AS_VIEW, .margin = 1e-4},
    {"scanline", AS_VIEW, .margin = 1e-4},
    {"planar", AS_DOUBLES, .is_ground_only = true, .margin = 1e-4},
    {"planar", AS_FLOATS, .is_ground_only = true, .margin = 1e-4},
    {"planar", AS_VIEW, .is_ground_only = true, .margin = 1e-4},
    {NULL},
};
