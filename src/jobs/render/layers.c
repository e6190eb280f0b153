/* Peels clear surfaces off a view, front to back. Each round traces the open pixels' rays on from
 * their last hits and shades what they find as a view with holes, so that it has shadows too.
 * Rays go straight on: like the shadows, the picture has no refraction. */
#include "jobs/render/layers.h"

#include "base/memory.h"

#include <float.h>

#define MAX_LAYERS 32
#define LEAST_SHARE 0.002f /* of a pixel's colour that is worth another layer */

/* A ray restarts this many roundings of a float past its hit. */
#define STEP_ROUNDINGS 16

typedef struct gn_open_pixel {
    gn_float4 share; /* of the next layer's colour that reaches the eye */
    size_t pixel;
} open_pixel;

static bool is_worthwhile(gn_float4 share)
{
    return gn_float4_greatest(share) > LEAST_SHARE;
}

static gn_status open_pixels(gn_peeler *peeler, size_t end, const gn_hit *hits, const bool *wanted,
                             size_t *count)
{
    *count = 0;
    for (size_t pixel = 0; (pixel = gn_next_wanted(wanted, pixel, end)) < end; pixel++) {
        if (hits[pixel].mesh == GN_NONE)
            continue;
        gn_float4 share = gn_shader_passes(peeler->shader, pixel);
        if (!is_worthwhile(share))
            continue;
        GN_TRY(GN_RESERVE(peeler->context, peeler->open, *count + 1));
        peeler->open[(*count)++] = (open_pixel){share, pixel};
    }
    return GN_OK;
}

static gn_status reserve_layer(gn_peeler *peeler, size_t pixel_count, size_t open_count)
{
    gn_context *context = peeler->context;
    GN_TRY(GN_RESERVE(context, peeler->rays, open_count));
    GN_TRY(GN_RESERVE(context, peeler->found, open_count));
    GN_TRY(GN_RESERVE(context, peeler->hits, pixel_count));
    GN_TRY(GN_RESERVE(context, peeler->colors, pixel_count));
    GN_TRY(GN_RESERVE(context, peeler->wanted, pixel_count));
    if (peeler->media)
        GN_TRY(GN_RESERVE(context, peeler->spans, pixel_count));
    memset(peeler->wanted, 0, pixel_count);
    return GN_OK;
}

/* Leaves the open pixels' next surfaces in `peeler->hits`, which may be `last`. */
static gn_status trace_on(gn_peeler *peeler, const gn_view *view, const gn_hit *last, size_t count)
{
    gn_lens lens = gn_view_lens(view);
    gn_bounds bounds = gn_scene_bounds(peeler->scene);
    gn_vec3 origin = gn_bounds_local_origin(bounds);
    for (size_t i = 0; i < count; i++) {
        const gn_hit *hit = &last[peeler->open[i].pixel];
        if (peeler->media)
            peeler->spans[peeler->open[i].pixel].start = hit->distance;
        gn_vec3 point = gn_hit_position(hit);
        gn_vec3 ahead = gn_float4_to_vec3(-gn_lens_toward_eye(&lens, point));
        double size = gn_vec3_length(gn_vec3_sub(point, origin)) + hit->distance;
        /* Along the normal, since a step along a grazing ray would not clear the surface. */
        point = gn_vec3_step(point, gn_vec3_from_floats(hit->normal),
                             -STEP_ROUNDINGS * FLT_EPSILON * size);
        peeler->rays[i] = (gn_ray){point, ahead};
    }
    GN_TRY(gn_scene_trace(peeler->scene, peeler->rays, count, peeler->found));
    for (size_t i = 0; i < count; i++) {
        gn_hit *hit = &peeler->hits[peeler->open[i].pixel];
        *hit = peeler->found[i];
        hit->distance =
            (float)gn_vec3_dot(gn_vec3_sub(gn_hit_position(hit), lens.eye), lens.forward);
        if (hit->distance > lens.far_plane)
            hit->mesh = GN_NONE;
        peeler->wanted[peeler->open[i].pixel] = true;
    }
    return GN_OK;
}

/* Returns the number of pixels that stay open. */
static size_t add_layer(gn_peeler *peeler, size_t count, gn_float4 *colors)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        open_pixel open = peeler->open[i];
        colors[open.pixel] += open.share * peeler->colors[open.pixel];
        peeler->wanted[open.pixel] = false;
        if (peeler->hits[open.pixel].mesh == GN_NONE)
            continue;
        open.share *= gn_shader_passes(peeler->shader, open.pixel);
        if (peeler->media)
            open.share *= peeler->spans[open.pixel].passes;
        if (is_worthwhile(open.share))
            peeler->open[kept++] = open;
    }
    return kept;
}

static gn_status add_layers(gn_peeler *peeler, const gn_view *view, const gn_hit *hits,
                            const bool *wanted, gn_float4 *colors)
{
    size_t pixel_count = view->width * view->height, count;
    GN_TRY(open_pixels(peeler, pixel_count, hits, wanted, &count));
    if (count)
        GN_TRY(reserve_layer(peeler, pixel_count, count));
    for (int layer = 1; count && layer < MAX_LAYERS; layer++) {
        GN_TRY(trace_on(peeler, view, layer == 1 ? hits : peeler->hits, count));
        GN_TRY(gn_shader_run(peeler->shader, view, peeler->hits, peeler->wanted, peeler->colors));
        if (peeler->media)
            GN_TRY(gn_media_composite(peeler->media, view, peeler->hits, peeler->wanted,
                                      peeler->spans, peeler->colors));
        count = add_layer(peeler, count, colors);
    }
    return GN_OK;
}

gn_status gn_peeler_run(gn_peeler *peeler, const gn_view *view, const gn_hit *hits,
                        const bool *wanted, gn_float4 *colors)
{
    GN_TRY(gn_shader_run(peeler->shader, view, hits, wanted, colors));
    if (gn_shader_sees_through(peeler->shader))
        GN_TRY(add_layers(peeler, view, hits, wanted, colors));
    if (!peeler->media || peeler->is_draft)
        return GN_OK;
    return gn_media_composite(peeler->media, view, hits, wanted, NULL, colors);
}

void gn_peeler_release(gn_peeler *peeler)
{
    void *buffers[] = {peeler->open,   peeler->rays,   peeler->found, peeler->hits,
                       peeler->colors, peeler->wanted, peeler->spans};
    for (size_t i = 0; i < GN_COUNT(buffers); i++)
        gn_release(peeler->context, buffers[i]);
}
