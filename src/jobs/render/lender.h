/* A sky has hundreds of directions and casts no sharp edge. So its V is found at the pixels'
 * centres, and lent to the further samples that lie on the same surfaces. */
#ifndef GN_JOBS_RENDER_LENDER_H
#define GN_JOBS_RENDER_LENDER_H

#include "jobs/float4.h"
#include "jobs/lighting.h"
#include "scene/camera.h"

#include <gnomon/render.h>

/* What one light's last query of centres found. It starts as zeros. */
typedef struct gn_lender {
    gn_window window;
    size_t height;
    struct gn_lent *centres;
    gn_float4 *loans; /* of the view in hand: sums of V, then of their weights */
} gn_lender;

/* One light's query for a view. The positions, normals and output are packed floats. */
typedef struct gn_loan_request {
    const gn_lighting *lighting;
    size_t light;
    const gn_lens *lens;
    const gn_receivers *receivers;
    float (*positions)[3]; /* those of the receivers; the ones that borrow become holes */
    const gn_output *output;
    const gn_render_options *options;
} gn_loan_request;

/* Whether a light's V goes through a lender. */
bool gn_lender_serves(const gn_lighting *lighting, size_t light, const gn_render_options *options);

/* How many rows above and below a centre have a part in its V. */
size_t gn_lender_reach(const gn_lighting *lighting, const gn_render_options *options);

/* Queries the centres, and keeps the results. */
gn_status gn_lender_stock(gn_lender *lender, const gn_loan_request *request);

/* For a shifted view within the rows of the centres: queries only what is like none of them. */
gn_status gn_lender_lend(gn_lender *lender, const gn_loan_request *request);

void gn_lender_release(gn_context *context, gn_lender *lender);

#endif
