/* Seeing through clear surfaces. */
#ifndef GN_JOBS_LAYERS_H
#define GN_JOBS_LAYERS_H

#include "jobs/render/media.h"

/* Buffers for the pixels that see on past a surface. Start with all but the first five zero. */
typedef struct gn_peeler {
    gn_context *context;
    const gn_scene *scene;
    gn_shader *shader;
    const gn_media *media; /* NULL if there are none */
    bool is_draft;         /* more lights are to come, so the colours are not yet used */

    struct gn_open_pixel *open;
    gn_ray *rays; /* of the open pixels, like `found` */
    gn_hit *found;
    gn_hit *hits; /* of the view, like the rest */
    gn_float4 *colors;
    bool *wanted;
    gn_media_span *spans;
} gn_peeler;

/* Like gn_shader_run, but adds what lies behind clear surfaces, and the media on the way. */
gn_status gn_peeler_run(gn_peeler *peeler, const gn_view *view, const gn_hit *hits,
                        const bool *wanted, gn_float4 *colors);

void gn_peeler_release(gn_peeler *peeler);

#endif
