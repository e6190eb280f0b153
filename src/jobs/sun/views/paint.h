/* The colours of a sun job. Every pixel of every picture is one of 256 paints, dimmed by its
 * relief, so a page can hold a byte a pixel and still look just like a map. */
#ifndef GN_JOBS_SUN_VIEWS_PAINT_H
#define GN_JOBS_SUN_VIEWS_PAINT_H

#include "jobs/image.h"
#include "jobs/sun/job.h"

enum {
    GN_PAINT_TOP = 240, /* paints up to this one are the ramp */
    GN_PAINT_NO_VALUE,
    GN_PAINT_COVERS, /* + a gn_sun_cover */
    GN_PAINT_FRAMES =
        GN_PAINT_COVERS + GN_SUN_COVER_COUNT, /* + 2 x a gn_sun_cover + whether it is sunny */
    GN_PAINT_COUNT = 256
};

/* How much of the relief shows on the ramp, whose colours must stay readable. */
#define GN_RAMP_RELIEF 0.6

/* A layer's legend. Before and after share theirs. */
typedef struct gn_sun_key {
    double low, high, tick;
    uint32_t colors[GN_PAINT_COUNT]; /* sRGB, as 0xRRGGBB */
} gn_sun_key;

/* It spans what the view shows; or, if that is NULL, the values of all receivers. */
void gn_sun_key_make(const gn_sun_job *job, const gn_sun_view *view, size_t layer, gn_sun_key *key);
uint8_t gn_sun_key_paint(const gn_sun_key *key, float value);

/* The label of a tick, such as "4" or "09:00"; and what stands over them all, such as "hours". */
void gn_sun_key_label(const gn_sun_layer *layer, double value, char text[GN_PHRASE_SIZE]);
const char *gn_sun_key_unit(const gn_sun_layer *layer);

/* The stage of the site that a layer is drawn on. */
static inline size_t gn_sun_layer_scenery(const gn_sun_layer *layer)
{
    return layer->stage != GN_SUN_BEFORE;
}

/* Both write a paint for each pixel. */
void gn_sun_paint_layer(const gn_sun_job *job, const gn_sun_view *view, size_t layer,
                        const gn_sun_key *key, uint8_t *paints);
void gn_sun_paint_frame(const gn_sun_view *view, size_t stage, size_t frame, uint8_t *paints);

void gn_sun_paint_rgb(const gn_sun_key *key, uint8_t paint, uint8_t relief, uint8_t rgb[3]);

/* Which way a direction of the site points in a view, as a unit vector with y down. */
gn_vec3 gn_sun_view_direction(const gn_sun_view *view, gn_vec3 direction);

/* The level direction toward a frame's sun, in the site's coordinates. */
gn_vec3 gn_sun_frame_heading(const gn_sun_job *job, size_t frame, gn_sun_position *position);

#endif
