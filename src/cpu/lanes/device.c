#include "cpu/lanes/operations.h"

const gn_device GN_TIERED(gn_cpu) = {
    .trace_hard = GN_TIERED(gn_trace_hard),
    .trace_soft = GN_TIERED(gn_trace_soft),
    .trace_view = GN_TIERED(gn_trace_view),
    .trace_rays = GN_TIERED(gn_trace_rays),
    .draw_depth = GN_TIERED(gn_draw_depth),
};
