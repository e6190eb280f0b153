#include "cpu/lanes/operations.h"

const gn_device GN_TIERED(gn_cpu) = {
    .trace_hard = GN_TIERED(gn_trace_hard),
    .trace_soft = GN_TIERED(gn_trace_soft),
    .trace_view = GN_TIERED(gn_trace_view),
    .trace_rays = GN_TIERED(gn_trace_rays),
    .draw_depth = GN_TIERED(gn_draw_depth),
    .build_pyramid = GN_TIERED(gn_build_pyramid),
    .blur_map = GN_TIERED(gn_blur_map),
    .look_up_maps = GN_TIERED(gn_look_up_maps),
    .share_maps = GN_TIERED(gn_share_maps),
};
