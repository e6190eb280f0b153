/* The one table of the kinds of geometry that are traced through probes. */
#include "cpu/lanes/probe.h"

const gn_kind_tracer *const gn_kind_tracers[GN_KIND_COUNT] = {
    [GN_KIND_TRIANGLES] = NULL,
};
