/* The one table of the kinds of geometry that are traced through probes. */
#include "cpu/lanes/probe.h"

extern const gn_kind_tracer GN_TIERED(gn_smoke_tracer);

const gn_kind_tracer *const gn_kind_tracers[GN_KIND_COUNT] = {
    [GN_KIND_TRIANGLES] = NULL,
    [GN_KIND_SMOKE] = &GN_TIERED(gn_smoke_tracer),
};
