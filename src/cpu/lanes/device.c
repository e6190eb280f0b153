#include "cpu/lanes/operations.h"

const gn_device GN_TIERED(gn_cpu) = {
    .trace_hard = GN_TIERED(gn_trace_hard),
    .trace_soft = GN_TIERED(gn_trace_soft),
    .trace_view = GN_TIERED(gn_trace_view),
    .trace_rays = GN_TIERED(gn_trace_rays),
    .project_sheaves = GN_TIERED(gn_project_sheaves),
    .draw_planes = GN_TIERED(gn_draw_planes),
    .find_casters = GN_TIERED(gn_find_casters),
    .read_receivers = GN_TIERED(gn_read_receivers),
    .trace_polygons = GN_TIERED(gn_trace_polygons),
    .write_shade = GN_TIERED(gn_write_shade),
    .draw_depth = GN_TIERED(gn_draw_depth),
    .draw_counts = GN_TIERED(gn_draw_counts),
    .face_light = GN_TIERED(gn_face_light),
    .place_receivers = GN_TIERED(gn_place_receivers),
    .build_pyramid = GN_TIERED(gn_build_pyramid),
    .blur_map = GN_TIERED(gn_blur_map),
    .look_up_maps = GN_TIERED(gn_look_up_maps),
    .share_maps = GN_TIERED(gn_share_maps),
    .draw_deep_map = GN_TIERED(gn_draw_deep_map),
    .look_up_deep_maps = GN_TIERED(gn_look_up_deep_maps),
};
