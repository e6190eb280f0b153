/* How two masks differ, for masks whose rows need not be packed. */
#ifndef GN_JOBS_COMPARE_ERRORS_H
#define GN_JOBS_COMPARE_ERRORS_H

#include "base/context.h"

#include <gnomon/compare.h>

/* The rows of all the pair's arrays are `row_length` elements apart. */
gn_status gn_mask_errors_within(gn_context *context, const gn_mask_pair *pair, size_t row_length,
                                gn_errors *errors);

#endif
