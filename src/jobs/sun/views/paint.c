/* Ramps run steadily from dark to light, so they also read in grey and to colour-blind eyes. */
#include "jobs/sun/views/paint.h"

#include "base/text.h"
#include "jobs/study/region.h"

#include <string.h>

enum {
    STOPS = 7
};

static const uint32_t sunshine[STOPS] = {0x1b2250, 0x45357f, 0x86418c, 0xc6557a,
                                         0xee8155, 0xfbb84b, 0xfdf0a6};
static const uint32_t openness[STOPS] = {0x14213d, 0x1d3f6e, 0x22669b, 0x3b8fb8,
                                         0x72b8cc, 0xb3dbdd, 0xf3f9ee};
static const uint32_t loss[STOPS] = {0xf1eee6, 0xfbd596, 0xf7a55c, 0xe86f3e,
                                     0xc63b3b, 0x8f1d45, 0x4f1040};
static const uint32_t sunlit_hues[STOPS] = {0x4c5a86, 0x697399, 0x888ea9, 0xa7a9b5,
                                            0xc6c3bd, 0xe3d9bf, 0xffeebb};

/* From GN_PAINT_NO_VALUE on: then each cover; then each cover in shade and in sun. */
static const uint32_t plain[] = {0x565b66, 0xffffff, 0xdcdde0, 0xe9e7e1, 0x27a59a,
                                 0xffffff, 0xffffff, 0xf4f4f4, 0xf4f4f4, 0x66759f,
                                 0xffedb8, 0x1f8d85, 0x4fcfc0};

static uint32_t blend(uint32_t from, uint32_t to, double share)
{
    uint32_t color = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        double low = from >> shift & 255, high = to >> shift & 255;
        color |= (uint32_t)lround(low + share * (high - low)) << shift;
    }
    return color;
}

static bool has_value(const gn_sun_view *view, const uint8_t *cover, size_t pixel)
{
    return cover[pixel] == GN_SUN_COVER_RECEIVER && view->values &&
           !(view->is_aside && view->is_aside[pixel]);
}

/* A view may show more than the receivers, such as the roofs over a ground, and less: what a
 * proposal builds over loses the most, and lies hidden. */
static void include_layer(const gn_sun_job *job, const gn_sun_view *view, size_t layer,
                          gn_sun_key *key)
{
    if (!view || !view->values) {
        key->low = fmin(key->low, job->layers[layer].min);
        key->high = fmax(key->high, job->layers[layer].max);
        return;
    }
    float low = (float)key->low, high = (float)key->high;
    size_t pixels = view->width * view->height;
    const uint8_t *cover = view->stages[gn_sun_layer_scenery(&job->layers[layer])].cover;
    for (size_t i = 0; i < pixels; i++) {
        float value = has_value(view, cover, i) ? view->values[layer * pixels + i] : NAN;
        low = value < low ? value : low;
        high = value > high ? value : high;
    }
    key->low = low;
    key->high = high;
}

static void find_range(const gn_sun_job *job, const gn_sun_view *view, size_t layer,
                       gn_sun_key *key)
{
    const gn_sun_layer *shown = &job->layers[layer];
    *key = (gn_sun_key){.low = 0, .high = 1, .tick = 0.25};
    bool is_share =
        shown->measure == GN_MEASURE_VISIBILITY || shown->measure == GN_MEASURE_SKY_VIEW;
    if (is_share)
        return;
    key->low = INFINITY;
    key->high = -INFINITY;
    include_layer(job, view, layer, key);
    if (job->stage_count == 2 && shown->stage != GN_SUN_LOSS)
        include_layer(job, view, shown->stage == GN_SUN_BEFORE ? layer + 1 : layer - 1, key);

    /* Open country gets sun all over, and needs the whole ramp for the differences. A rule that all
     * pass must still show on the legend. */
    double least = isnan(shown->passing) ? key->low : fmin(key->low, job->report.required);
    bool starts_at_zero = shown->stage == GN_SUN_LOSS || (job->points && !gn_sun_is_clock(shown));
    least = starts_at_zero || !isfinite(least) ? 0 : floor(least);
    double span = key->high > least + 1e-3 ? key->high - least : 1;
    double power = pow(10, floor(log10(span / 7))), rough = span / 7 / power;
    double steps = rough > 2 ? 5 : 2;
    key->tick = power * (rough > 5 ? 10 : steps);
    if (gn_sun_is_clock(shown) && span > 14)
        key->tick = 4;
    key->low = key->tick * floor(least / key->tick + 1e-6);
    key->high = key->tick / 2 * ceil(2 * (least + span) / key->tick - 1e-3);
}

void gn_sun_key_make(const gn_sun_job *job, const gn_sun_view *view, size_t layer, gn_sun_key *key)
{
    find_range(job, view, layer, key);
    const gn_sun_layer *shown = &job->layers[layer];
    const uint32_t *ramp = shown->measure == GN_MEASURE_SKY_VIEW ? openness : sunshine;
    if (shown->measure == GN_MEASURE_VISIBILITY && job->period->is_instant)
        ramp = sunlit_hues;
    if (shown->stage == GN_SUN_LOSS)
        ramp = loss;
    bool is_reversed =
        gn_sun_is_clock(shown) && shown->measure == GN_MEASURE_FIRST; /* early is bright */
    for (size_t paint = 0; paint <= GN_PAINT_TOP; paint++) {
        double along = (double)paint / GN_PAINT_TOP * (STOPS - 1);
        size_t stop = gn_size_min((size_t)along, STOPS - 2);
        key->colors[is_reversed ? GN_PAINT_TOP - paint : paint] =
            blend(ramp[stop], ramp[stop + 1], along - (double)stop);
    }
    memcpy(key->colors + GN_PAINT_NO_VALUE, plain, sizeof plain);
}

uint8_t gn_sun_key_paint(const gn_sun_key *key, float value)
{
    if (isnan(value))
        return GN_PAINT_NO_VALUE;
    return (uint8_t)gn_quantize((float)((value - key->low) / (key->high - key->low)), GN_PAINT_TOP);
}

void gn_sun_key_label(const gn_sun_layer *layer, double value, char text[GN_PHRASE_SIZE])
{
    if (gn_sun_is_clock(layer))
        gn_sun_phrase_clock(value, text);
    else
        gn_text_format(text, GN_PHRASE_SIZE, "%g", value);
}

const char *gn_sun_key_unit(const gn_sun_layer *layer)
{
    if (gn_sun_is_clock(layer))
        return "time of day; dark grey is never";
    if (layer->measure == GN_MEASURE_FIRST || layer->measure == GN_MEASURE_LAST)
        return "hours; dark grey is no sun, before or after";
    if (layer->measure == GN_MEASURE_VISIBILITY)
        return layer->stage == GN_SUN_LOSS ? "1 is new shade" : "0 is shade, 1 is sun";
    if (layer->measure == GN_MEASURE_SKY_VIEW)
        return "share of the sky";
    return layer->measure == GN_MEASURE_IRRADIATION ? "kWh/m" GN_SQUARED : "hours";
}

void gn_sun_paint_layer(const gn_sun_job *job, const gn_sun_view *view, size_t layer,
                        const gn_sun_key *key, uint8_t *paints)
{
    size_t pixels = view->width * view->height;
    const uint8_t *cover = view->stages[gn_sun_layer_scenery(&job->layers[layer])].cover;
    for (size_t i = 0; i < pixels; i++)
        paints[i] = has_value(view, cover, i)
                        ? gn_sun_key_paint(key, view->values[layer * pixels + i])
                        : (uint8_t)(GN_PAINT_COVERS + cover[i]);
}

void gn_sun_paint_frame(const gn_sun_view *view, size_t stage, size_t frame, uint8_t *paints)
{
    size_t pixels = view->width * view->height;
    const gn_sun_scenery *scenery = &view->stages[stage];
    const uint8_t *plane = scenery->frames + frame / 8 * pixels;
    for (size_t i = 0; i < pixels; i++)
        paints[i] =
            (uint8_t)(GN_PAINT_FRAMES + 2 * scenery->cover[i] + (plane[i] >> frame % 8 & 1));
}

void gn_sun_paint_rgb(const gn_sun_key *key, uint8_t paint, uint8_t relief, uint8_t rgb[3])
{
    unsigned dimming = 255 - relief;
    unsigned light = 255 - (paint <= GN_PAINT_TOP ? (unsigned)(GN_RAMP_RELIEF * dimming) : dimming);
    for (int channel = 0; channel < 3; channel++)
        rgb[channel] = (uint8_t)((key->colors[paint] >> (16 - 8 * channel) & 255) * light / 255);
}

gn_vec3 gn_sun_view_direction(const gn_sun_view *view, gn_vec3 direction)
{
    gn_vec3 pixels = gn_transform_vector(&view->from_site, direction);
    return gn_vec3_normalize(
        (gn_vec3){pixels.x * view->pixel_width, pixels.y * view->pixel_height, 0});
}

gn_vec3 gn_sun_frame_heading(const gn_sun_job *job, size_t frame, gn_sun_position *position)
{
    *position = gn_sun_seen_from(job->frames[frame].sun, &job->period->place, &job->period->air);
    return gn_footing_direction(&job->sites[0]->site.footing, position->azimuth);
}
