/* The techniques and settings that the suite runs. A new technique adds its rows here. */
#include "techniques/suite.h"

#define FILTERED "map:size=512:filter="
#define IN_TURN AS_DOUBLES, .margin = 0.19, .is_hard = true, .turns = 8

const subject subjects[] = {
    {"ray", AS_DOUBLES, .margin = 1e-4},
    {"ray", AS_FLOATS, .margin = 1e-4},
    {"ray", AS_VIEW, .margin = 1e-4},
    /* Corners are snapped to 1/256 of a pixel, and the suite's views have few pixels. */
    {"volume", AS_VIEW, .margin = 4e-3},
    {"volume:count=zpass", AS_VIEW, .margin = 4e-3},
    {"scanline", AS_VIEW, .margin = 1e-4},
    {"planar", AS_DOUBLES, .is_ground_only = true, .margin = 1e-4},
    {"planar", AS_FLOATS, .is_ground_only = true, .margin = 1e-4},
    {"planar", AS_VIEW, .is_ground_only = true, .margin = 1e-4},
    {"map:size=512", AS_FLOATS, .margin = 0.15, .turns = 3},
    {"map:size=256", AS_VIEW, .margin = 0.25, .turns = 4},
    {"map:size=512:fit=stable", AS_VIEW, .margin = 0.3, .is_hard = true, .turns = 8},
    {"map:size=512:cascades=1:warp=psm", AS_VIEW, .margin = 0.25, .turns = 8},
    {"map:size=512:cascades=1:warp=lispsm", AS_VIEW, .margin = 0.25, .turns = 8},
    {FILTERED "nearest", IN_TURN},
    {FILTERED "bilinear", IN_TURN},
    {FILTERED "pcf:width=4", IN_TURN},
    {FILTERED "poisson", IN_TURN},
    {FILTERED "variance", IN_TURN, .within = 0.05},
    {FILTERED "exponential", IN_TURN, .within = 0.05},
    {FILTERED "evsm", IN_TURN, .within = 0.05},
    {FILTERED "moment", IN_TURN, .within = 0.05},
    {"deep:size=256", AS_FLOATS, .margin = 0.3, .is_hard = true, .turns = 4},
    {"deep:size=128", AS_VIEW, .margin = 0.45, .is_hard = true, .turns = 4},
    {NULL},
};
