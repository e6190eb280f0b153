/* Joint bilateral filtering and upsampling (Kopf, Cohen, Lischinski and Uyttendaele, 2007), guided
 * by geometry, so that no light crosses an edge in the picture. */
#include "jobs/render/coarse.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "jobs/lighting.h"

#include <string.h>

#define SAME_DEPTH 0.1f /* in air: the share of depth by which they may well differ */

/* With less weight than this among the four nearest points, a look-up asks sixteen. On a surface it
 * then asks as far as a blur would, which costs far less than the paths that follow a failure. */
#define ENOUGH_WEIGHT 0.05f
#define WIDEST_REACH 5

#define MOTTLE 0.12f /* values that differ by more than this share of their sum really do */

static void describe_row(void *data, size_t y, void *scratch)
{
    (void)scratch;
    const gn_coarse *coarse = data;
    for (size_t i = y * coarse->view.width; i < (y + 1) * coarse->view.width; i++) {
        const gn_hit *hit = &coarse->hits[i];
        gn_coarse_point point = {.offset = {0, 0, 0, INFINITY}};
        if (hit->mesh != GN_NONE) {
            point.offset = gn_float4_from_vec3(gn_vec3_sub(gn_hit_position(hit), coarse->lens.eye));
            point.offset[3] = hit->distance;
            point.normal = gn_float4_load(hit->normal);
        }
        coarse->points[i] = point;
        coarse->values[i] = (gn_float4){0};
    }
}

gn_status gn_coarse_take(const gn_scene *scene, const gn_render_options *options, size_t budget,
                         gn_coarse *coarse)
{
    double width = (double)options->width, height = (double)options->height;
    double rows = fmin(fmax(floor(sqrt((double)budget * height / width)), 1), height);
    gn_view *view = &coarse->view;
    *view = (gn_view){options->camera, (size_t)ceil(width * rows / height), .height = (size_t)rows};
    view->camera.shift_x *= rows / height;
    view->camera.shift_y *= rows / height;
    coarse->lens = gn_view_lens(view);
    coarse->count = view->width * view->height;
    GN_TRY(GN_RESERVE(coarse->context, coarse->hits, coarse->count));
    GN_TRY(GN_RESERVE(coarse->context, coarse->points, coarse->count));
    GN_TRY(GN_RESERVE(coarse->context, coarse->values, coarse->count));
    GN_TRY(gn_scene_view(scene, view, coarse->hits));
    return gn_parallel_for(coarse->context,
                           &(gn_loop){describe_row, coarse, .count = view->height});
}

void gn_coarse_release(gn_coarse *coarse)
{
    gn_release(coarse->context, coarse->hits);
    gn_release(coarse->context, coarse->points);
    gn_release(coarse->context, coarse->values);
}

/* From 0 to 1. In air it is never 0. `spacing` is that of the points where `a` is. */
static inline float likeness(bool is_of_air, const gn_coarse_point *a, const gn_coarse_point *b,
                             float spacing)
{
    if (is_of_air) {
        float gap = fabsf(a->offset[3] - b->offset[3]);
        float excess = gap / (SAME_DEPTH * (a->offset[3] + b->offset[3]) + 1e-30f);
        excess *= excess;
        return 1 / (1 + excess * excess);
    }
    return gn_coarse_likeness(a, b, spacing);
}

static inline float spacing_at(const gn_coarse *coarse, const gn_coarse_point *point)
{
    const gn_lens *lens = &coarse->lens;
    return (float)gn_vec3_length(lens->down) * (lens->is_perspective ? point->offset[3] : 1);
}

/* The mean of `source` about (x, y), under a tent of that half-width; or a box, if `is_flat`. The
 * fourth lane is the sum of the weights, by which the others are yet to be divided. */
static inline gn_float4 weigh_around(const gn_coarse *coarse, const gn_float4 *source,
                                     const gn_coarse_point *point, float x, float y, float reach,
                                     bool is_flat)
{
    float spacing = spacing_at(coarse, point);
    int width = (int)coarse->view.width, height = (int)coarse->view.height;
    int left = (int)(x + 1 - reach), right = (int)(x + reach - 0x1p-10f),
        top = (int)(y + 1 - reach), bottom = (int)(y + reach - 0x1p-10f);
    gn_float4 sum = {0};
    for (int row = top > 0 ? top : 0; row <= bottom && row < height; row++)
        for (int column = left > 0 ? left : 0; column <= right && column < width; column++) {
            size_t index = (size_t)row * (size_t)width + (size_t)column;
            float tent =
                (1 - fabsf((float)column - x) / reach) * (1 - fabsf((float)row - y) / reach);
            gn_float4 value = source[index];
            value[3] = 1;
            sum += value * ((is_flat ? 1 : tent) *
                            likeness(coarse->is_of_air, point, &coarse->points[index], spacing));
        }
    return sum;
}

static gn_float4 mean_of(gn_float4 sum)
{
    return sum * (gn_float4){1, 1, 1} / sum[3];
}

typedef struct blur {
    const gn_coarse *coarse;
    const gn_float4 *source;
    int radius;
    float *shares;
} blur;

/* Air has its samples interleaved, so each of its points counts alike. */
static void blur_row(void *data, size_t y, void *scratch)
{
    (void)scratch;
    const blur *job = data;
    const gn_coarse *coarse = job->coarse;
    for (size_t x = 0, index = y * coarse->view.width; x < coarse->view.width; x++, index++) {
        gn_float4 sum = weigh_around(coarse, job->source, &coarse->points[index], (float)x,
                                     (float)y, (float)job->radius + 1, coarse->is_of_air);
        if (sum[3] > 0)
            coarse->values[index] += mean_of(sum);
    }
}

gn_status gn_coarse_add_blurred(gn_coarse *coarse, const gn_float4 *source, int radius)
{
    blur job = {coarse, source, .radius = radius};
    return gn_parallel_for(coarse->context,
                           &(gn_loop){blur_row, &job, .count = coarse->view.height});
}

static void measure_row(void *data, size_t y, void *scratch)
{
    (void)scratch;
    const blur *job = data;
    const gn_coarse *coarse = job->coarse;
    float reach = (float)job->radius + 1;
    for (size_t x = 0, index = y * coarse->view.width; x < coarse->view.width; x++, index++)
        job->shares[index] = weigh_around(coarse, coarse->values, &coarse->points[index], (float)x,
                                          (float)y, reach, false)[3] /
                             (reach * reach);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the loop writes them */
gn_status gn_coarse_measure_company(const gn_coarse *coarse, int radius, float *shares)
{
    blur job = {coarse, .radius = radius, .shares = shares};
    return gn_parallel_for(coarse->context,
                           &(gn_loop){measure_row, &job, .count = coarse->view.height});
}

/* An edge-avoiding a-trous step (Dammertz and others, 2010): 5 x 5 taps, a blur's radius apart.
 * They count in opposite pairs, so an even slope stays as it is, also beside an edge. */
static gn_float4 calmed(const blur *job, size_t x, size_t y)
{
    const gn_coarse *coarse = job->coarse;
    size_t width = coarse->view.width, index = y * width + x;
    const gn_coarse_point *point = &coarse->points[index];
    gn_float4 own = job->source[index], sum = own;
    float spacing = spacing_at(coarse, point), total = 1;
    for (int tap = 0; tap < 12; tap++) {
        int across = tap % 5 - 2, down = tap / 5 - 2;
        size_t dx = (size_t)across * (size_t)job->radius, dy = (size_t)down * (size_t)job->radius;
        if (x + dx >= width || x - dx >= width || y + dy >= coarse->view.height ||
            y - dy >= coarse->view.height)
            continue;
        size_t ahead = index + dy * width + dx, behind = 2 * index - ahead;
        gn_float4 mean = (job->source[ahead] + job->source[behind]) / 2, change = mean - own;
        gn_float4 limit = (mean + own) * MOTTLE;
        float excess = gn_float4_dot(change, change) / gn_float4_dot(limit, limit);
        if (!(excess < 1))
            continue;
        float weight = (1 - excess) * (1 - excess) * 4 /
                       (float)(2 + across * across + down * down) *
                       gn_lesser(gn_coarse_likeness(point, &coarse->points[ahead], spacing),
                                 gn_coarse_likeness(point, &coarse->points[behind], spacing));
        sum += mean * weight;
        total += weight;
    }
    return sum / total;
}

static void calm_row(void *data, size_t y, void *scratch)
{
    (void)scratch;
    const blur *job = data;
    for (size_t x = 0; x < job->coarse->view.width; x++)
        job->coarse->values[y * job->coarse->view.width + x] = calmed(job, x, y);
}

gn_status gn_coarse_calm(gn_coarse *coarse, int radius, gn_float4 *scratch)
{
    memcpy(scratch, coarse->values, coarse->count * sizeof *scratch);
    blur job = {coarse, scratch, .radius = radius};
    return gn_parallel_for(coarse->context,
                           &(gn_loop){calm_row, &job, .count = coarse->view.height});
}

/* Where an offset lies among the points of one axis. */
static float place_along(gn_vec3 offset, gn_vec3 step, size_t count)
{
    double place = gn_vec3_dot(offset, step) / gn_vec3_dot(step, step) - 0.5,
           last = (double)count - 1;
    return (float)(place > 0 ? (place < last ? place : last) : 0);
}

bool gn_coarse_look_up(const gn_coarse *coarse, gn_vec3 position, gn_float4 normal,
                       gn_float4 *value)
{
    const gn_lens *lens = &coarse->lens;
    gn_vec3 offset = gn_vec3_sub(position, lens->eye);
    double depth = gn_vec3_dot(offset, lens->forward);
    gn_coarse_point point = {gn_float4_from_vec3(offset), normal};
    point.offset[3] = (float)depth;
    offset = gn_vec3_sub(gn_vec3_scale(offset, lens->is_perspective ? 1 / depth : 1),
                         lens->whole_corner);
    float x = place_along(offset, lens->across, coarse->view.width);
    float y = place_along(offset, lens->down, coarse->view.height);

    gn_float4 sum = weigh_around(coarse, coarse->values, &point, x, y, 1, false);
    if (!(sum[3] >= ENOUGH_WEIGHT))
        sum = weigh_around(coarse, coarse->values, &point, x, y, 2, false);
    if (!(sum[3] >= ENOUGH_WEIGHT) && !coarse->is_of_air)
        sum = weigh_around(coarse, coarse->values, &point, x, y, WIDEST_REACH, false);
    if (!(sum[3] > (coarse->is_of_air ? 0 : ENOUGH_WEIGHT)))
        return false;
    *value = mean_of(sum);
    return true;
}
