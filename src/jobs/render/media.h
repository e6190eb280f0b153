/* Density volumes and fog in a shaded picture. Views pass through them, so they are laid over it.
 */
#ifndef GN_JOBS_MEDIA_H
#define GN_JOBS_MEDIA_H

#include "jobs/render/shade.h"

typedef struct gn_media gn_media;

/* Lights the model's volumes and the fog. `media` is NULL if there are none. */
gn_status gn_media_create(const gn_model *model, const gn_scene *scene, const gn_lighting *lighting,
                          const gn_render_options *options, gn_media **media);
void gn_media_destroy(gn_media *media);

/* A part of a pixel's ray that starts at a clear surface. */
typedef struct gn_media_span {
    float start;      /* a depth */
    gn_float4 passes; /* the result: the share of light that gets through it */
} gn_media_span;

/* Dims the colour of each pixel that is `wanted`, or of all if that is NULL, by the volumes in
 * front of its hit, and adds the light that they scatter. With no `spans`, rays start at the eye.
 */
gn_status gn_media_composite(const gn_media *media, const gn_view *view, const gn_hit *hits,
                             const bool *wanted, gn_media_span *spans, gn_float4 *colors);

#endif
