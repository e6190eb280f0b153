/* The one table of the kinds of geometry that are traced through probes. */
#include "cpu/lanes/probe.h"

extern const gn_kind_tracer GN_TIERED(gn_glass_tracer);
extern const gn_kind_tracer GN_TIERED(gn_patch_tracer);
extern const gn_kind_tracer GN_TIERED(gn_smoke_tracer);
extern const gn_kind_tracer GN_TIERED(gn_voxels_tracer);
extern const gn_kind_tracer GN_TIERED(gn_heights_tracer);
extern const gn_kind_tracer GN_TIERED(gn_hair_tracer);
extern const gn_kind_tracer GN_TIERED(gn_points_tracer);

const gn_kind_tracer *const gn_kind_tracers[GN_KIND_COUNT] = {
    [GN_KIND_GLASS] = &GN_TIERED(gn_glass_tracer),
    [GN_KIND_TRIANGLES] = NULL,
    [GN_KIND_PATCHES] = &GN_TIERED(gn_patch_tracer),
    [GN_KIND_VOXELS] = &GN_TIERED(gn_voxels_tracer),
    [GN_KIND_HEIGHTS] = &GN_TIERED(gn_heights_tracer),
    [GN_KIND_SMOKE] = &GN_TIERED(gn_smoke_tracer),
    [GN_KIND_HAIR] = &GN_TIERED(gn_hair_tracer),
    [GN_KIND_POINTS] = &GN_TIERED(gn_points_tracer),
};
