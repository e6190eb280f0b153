/* What other jobs need of the irradiance job. */
#ifndef GN_JOBS_BOUNCE_IRRADIANCE_H
#define GN_JOBS_BOUNCE_IRRADIANCE_H

#include <gnomon/irradiance.h>

/* Fails if a setting is out of range. */
gn_status gn_irradiance_check(gn_context *context, const gn_irradiance_options *options);

#endif
