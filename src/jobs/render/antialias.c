/* Adaptive supersampling (Whitted 1980). Every pixel's centre is shaded first, and further samples
 * are taken where neighbouring centres contrast: along edges of objects and shadows, and in
 * textures. Each is a view through a camera shifted by part of a pixel, which costs far less than
 * loose rays would, and which every technique accepts.
 *
 * That misses what passes between the centres, such as a distant wire. From THOROUGH_SAMPLES on,
 * every sample is traced, and is also shaded if it meets another surface than its centre did. */
#include "jobs/render/antialias.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "jobs/render/layers.h"
#include "jobs/render/lender.h"

/* Neighbours contrast when they differ by this share of their sum: about 5 of 255 in mid grey. */
#define CONTRAST 0.04f
#define LEAST_CONTRAST 0.002f
/* Samples of one mesh whose depths differ by less than this share are on the same surface. */
#define SAME_DEPTH 0.01f
#define THOROUGH_SAMPLES 8

typedef struct centre {
    uint32_t mesh;
    float depth;
    bool has_contrast;
} centre;

struct gn_sampler {
    gn_context *context;
    const gn_scene *scene;
    const gn_lighting *lighting;
    const gn_render_options *options;
    gn_shader *shader;
    gn_peeler peeler;
    gn_media *media; /* NULL if there are none */

    gn_round round;
    gn_ledger sums;       /* of the lights so far, for every sample that the round shades */
    gn_ledger first_pass; /* the centres' whole colours */

    gn_view band, padded; /* without and with its apron */
    size_t apron_pixels;  /* above the band */
    float *pixels;        /* the caller's */

    gn_hit *hits;
    gn_float4 *centre_colors; /* of the padded band; the rest are of the band */
    centre *centres;          /* NULL unless thorough */
    bool *wanted;
    gn_float4 *colors;
    gn_float4 *differences; /* of the samples so far from their centres, summed */
};

size_t gn_sampler_apron(const gn_lighting *lighting, const gn_render_options *options)
{
    return (options->pixel_samples > 1) + gn_lender_reach(lighting, options);
}

static gn_status allocate_buffers(const gn_model *model, size_t row_count, gn_sampler *sampler)
{
    const gn_lighting *lighting = sampler->lighting;
    gn_context *context = sampler->context;
    size_t count =
        sampler->options->width * (row_count + 2 * gn_sampler_apron(lighting, sampler->options));
    GN_TRY(gn_shader_create(model, sampler->scene, lighting, sampler->options, count,
                            &sampler->shader));
    sampler->peeler =
        (gn_peeler){.context = context, .scene = sampler->scene, .shader = sampler->shader};
    if (sampler->options->pass == GN_PASS_SHADED)
        GN_TRY(gn_media_create(model, sampler->scene, lighting, sampler->options, &sampler->media));
    sampler->peeler.media = sampler->media;
    GN_TRY(GN_RESERVE(context, sampler->hits, count));
    GN_TRY(GN_RESERVE(context, sampler->centre_colors, count));
    if (sampler->options->pixel_samples == 1)
        return GN_OK;
    if (sampler->options->pixel_samples >= THOROUGH_SAMPLES)
        GN_TRY(GN_RESERVE(context, sampler->centres, count));
    GN_TRY(GN_RESERVE(context, sampler->wanted, count));
    GN_TRY(GN_RESERVE(context, sampler->colors, count));
    return GN_RESERVE(context, sampler->differences, count);
}

gn_status gn_sampler_create(const gn_model *model, const gn_scene *scene,
                            const gn_lighting *lighting, const gn_render_options *options,
                            size_t row_count, gn_sampler **sampler)
{
    gn_sampler draft = {
        .context = model->context, .scene = scene, .lighting = lighting, .options = options};
    *sampler = gn_duplicate(model->context, &draft, 1, sizeof draft);
    if (!*sampler)
        return GN_ERROR_MEMORY;
    gn_status status = allocate_buffers(model, row_count, *sampler);
    if (status != GN_OK) {
        gn_sampler_destroy(*sampler);
        *sampler = NULL;
    }
    return status;
}

void gn_sampler_destroy(gn_sampler *sampler)
{
    if (!sampler)
        return;
    gn_media_destroy(sampler->media);
    gn_peeler_release(&sampler->peeler);
    gn_shader_destroy(sampler->shader);
    void *buffers[] = {sampler->hits,        sampler->centre_colors,    sampler->centres,
                       sampler->wanted,      sampler->colors,           sampler->differences,
                       sampler->sums.colors, sampler->first_pass.colors};
    for (size_t i = 0; i < GN_COUNT(buffers); i++)
        gn_release(sampler->context, buffers[i]);
    gn_release(sampler->context, sampler);
}

static gn_status each_row(gn_sampler *sampler, void (*body)(void *data, size_t y, void *scratch))
{
    gn_loop loop = {.body = body, .data = sampler, .count = sampler->band.height};
    return gn_parallel_for(sampler->context, &loop);
}

static inline gn_mask4 contrast_between(gn_float4 a, gn_float4 b)
{
    gn_float4 difference = a - b, limit = (a + b) * CONTRAST + LEAST_CONTRAST;
    return difference * difference > limit * limit;
}

static void study_centres(void *data, size_t y, void *scratch)
{
    (void)scratch;
    const gn_sampler *sampler = data;
    size_t width = sampler->band.width, first = sampler->apron_pixels + y * width;
    const gn_float4 *row = sampler->centre_colors + first;
    const gn_float4 *above = first ? row - width : row;
    const gn_float4 *below = first + width < width * sampler->padded.height ? row + width : row;
    for (size_t x = 0, pixel = y * width; x < width; x++, pixel++) {
        gn_mask4 found = contrast_between(row[x], above[x]) | contrast_between(row[x], below[x]) |
                         contrast_between(row[x], row[x - (x > 0)]) |
                         contrast_between(row[x], row[x + (x + 1 < width)]);
        const gn_hit *hit = &sampler->hits[first + x];
        sampler->wanted[pixel] = found[0] | found[1] | found[2];
        if (sampler->centres)
            sampler->centres[pixel] = (centre){hit->mesh, hit->distance, sampler->wanted[pixel]};
        sampler->differences[pixel] = (gn_float4){0};
    }
}

static void choose_samples(void *data, size_t y, void *scratch)
{
    (void)scratch;
    const gn_sampler *sampler = data;
    const gn_hit *hits = sampler->hits;
    const centre *centres = sampler->centres;
    bool *wanted = sampler->wanted;
    for (size_t pixel = y * sampler->band.width, end = pixel + sampler->band.width; pixel < end;
         pixel++) {
        float depth = centres[pixel].depth;
        wanted[pixel] = centres[pixel].has_contrast || hits[pixel].mesh != centres[pixel].mesh ||
                        fabsf(hits[pixel].distance - depth) > SAME_DEPTH * depth;
    }
}

static void add_samples(void *data, size_t y, void *scratch)
{
    (void)scratch;
    const gn_sampler *sampler = data;
    const gn_float4 *centre_colors = sampler->centre_colors + sampler->apron_pixels;
    size_t pixel = y * sampler->band.width, end = pixel + sampler->band.width;
    for (; (pixel = gn_next_wanted(sampler->wanted, pixel, end)) < end; pixel++)
        sampler->differences[pixel] += sampler->colors[pixel] - centre_colors[pixel];
}

static void resolve(void *data, size_t y, void *scratch)
{
    (void)scratch;
    const gn_sampler *sampler = data;
    float count = (float)sampler->options->pixel_samples;
    for (size_t pixel = y * sampler->band.width, end = pixel + sampler->band.width; pixel < end;
         pixel++) {
        gn_float4 color = sampler->centre_colors[sampler->apron_pixels + pixel];
        if (sampler->differences)
            color += sampler->differences[pixel] / count;
        color = gn_float4_positive_part(color); /* rounding may leave black just below zero */
        if (sampler->options->pass == GN_PASS_CATCHER)
            sampler->pixels[pixel] = gn_saturate(color[0]);
        else
            gn_float4_store(color, sampler->pixels + 3 * pixel);
    }
}

/* Samples lie on a lattice, (i, i x step) modulo their count, with one in each row and column of
 * the pixel. This finds the step that keeps them furthest apart. */
static int lattice_step(int count)
{
    int best_step = 1, best_gap = 0;
    for (int step = 1; step < count; step++) {
        int gap = count * count;
        for (int i = 1; i < count && gap; i++) {
            int x = i < count - i ? i : count - i, y = i * step % count;
            y = y < count - y ? y : count - y;
            int squared = y ? x * x + y * y : 0;
            gap = squared < gap ? squared : gap;
        }
        if (gap > best_gap) {
            best_gap = gap;
            best_step = step;
        }
    }
    return best_step;
}

static gn_status add_shifted_views(gn_sampler *sampler)
{
    GN_TRY(each_row(sampler, study_centres));
    int count = (int)sampler->options->pixel_samples, step = lattice_step(count), half = count / 2;
    for (int i = 0; i < count; i++) {
        if (count % 2 && i == 0) /* the centre itself */
            continue;
        gn_view shifted = sampler->band;
        shifted.camera.shift_x += ((i + half) % count + 0.5) / count - 0.5;
        shifted.camera.shift_y += ((i * step + half) % count + 0.5) / count - 0.5;
        const bool *traced = sampler->centres ? NULL : sampler->wanted;
        GN_TRY(gn_scene_view_some(sampler->scene, &shifted, traced, sampler->hits));
        if (sampler->centres)
            GN_TRY(each_row(sampler, choose_samples));
        GN_TRY(gn_peeler_run(&sampler->peeler, &shifted, sampler->hits, sampler->wanted,
                             sampler->colors));
        GN_TRY(each_row(sampler, add_samples));
    }
    return GN_OK;
}

static void choose_lights(gn_sampler *sampler, bool has_ledger)
{
    gn_shader_choose_lights(sampler->shader, sampler->round.first_light, sampler->round.end_light,
                            has_ledger ? &sampler->sums : NULL);
}

static bool ends_with_last_light(const gn_sampler *sampler)
{
    return sampler->round.end_light == sampler->lighting->count;
}

void gn_sampler_begin_round(gn_sampler *sampler, gn_round round)
{
    sampler->round = round;
    sampler->sums.next = sampler->first_pass.next = 0;
    sampler->peeler.is_draft = !ends_with_last_light(sampler);
    choose_lights(sampler, round.first_light || sampler->peeler.is_draft);
}

static gn_status shade_centres(gn_sampler *sampler)
{
    const gn_view *view = &sampler->padded;
    GN_TRY(gn_scene_view(sampler->scene, view, sampler->hits));
    GN_TRY(gn_peeler_run(&sampler->peeler, view, sampler->hits, NULL, sampler->centre_colors));
    if (sampler->round.takes_further || !sampler->differences || !ends_with_last_light(sampler))
        return GN_OK;
    return gn_ledger_write(sampler->context, &sampler->first_pass, NULL, view->width * view->height,
                           sampler->centre_colors);
}

/* Brings back what further samples need of centres that earlier rounds shaded. */
static gn_status recall_centres(gn_sampler *sampler)
{
    const gn_view *view = &sampler->padded;
    bool lends = false;
    for (size_t i = sampler->round.first_light; i < sampler->round.end_light; i++)
        lends |= gn_lender_serves(sampler->lighting, i, sampler->options);
    if (lends || sampler->centres)
        GN_TRY(gn_scene_view(sampler->scene, view, sampler->hits));
    if (lends) {
        choose_lights(sampler, false);
        GN_TRY(gn_shader_run(sampler->shader, view, sampler->hits, NULL, sampler->centre_colors));
        choose_lights(sampler, true);
    }
    gn_ledger_read(&sampler->first_pass, NULL, view->width * view->height, sampler->centre_colors);
    sampler->first_pass.next += view->width * view->height;
    return GN_OK;
}

gn_status gn_sampler_run(gn_sampler *sampler, const gn_view *band, float *pixels)
{
    size_t apron = gn_sampler_apron(sampler->lighting, sampler->options);
    size_t above = gn_size_min(apron, band->window.y);
    size_t below = gn_size_min(apron, band->window.whole_height - band->window.y - band->height);
    sampler->pixels = pixels;
    sampler->band = sampler->padded = *band;
    sampler->padded.window.y -= above;
    sampler->padded.height += above + below;
    sampler->apron_pixels = above * band->width;

    GN_TRY(sampler->round.takes_centres ? shade_centres(sampler) : recall_centres(sampler));
    if (sampler->differences && !sampler->round.takes_further)
        return GN_OK;
    if (sampler->differences)
        GN_TRY(add_shifted_views(sampler));
    return ends_with_last_light(sampler) ? each_row(sampler, resolve) : GN_OK;
}
