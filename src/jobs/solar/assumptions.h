/* Keeping a list of what was assumed. */
#ifndef GN_JOBS_SOLAR_ASSUMPTIONS_H
#define GN_JOBS_SOLAR_ASSUMPTIONS_H

#include "base/context.h"

#include <gnomon/solar.h>

gn_status gn_assumptions_add(gn_context *context, gn_assumptions *list, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void gn_assumptions_release(gn_context *context, gn_assumptions *list);

#endif
