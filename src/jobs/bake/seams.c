/* Where a smooth surface is cut between charts, each side is filtered from texels of its own, and
 * the two differ. Stitches along the cut each ask that they be equal there, and are solved for in
 * the least-squares sense by Kaczmarz's method: each in turn moves its eight texels as little as
 * will meet it. Texels stay near the range that they had among them, so nothing rings. */
#include "jobs/bake/coverage.h"

#include <string.h>

#define STITCHES_A_TEXEL 3
#define SAME_NORMAL 0.98f         /* a cosine; at a sharper edge the light really does differ */
#define VISIBLE 0.01f             /* of white */
#define CLOSE_ENOUGH (0.5f / 255) /* of white */

enum {
    TAPS = 8, /* four on each side */
    SWEEPS = 6,
    MORE_SWEEPS = 48,
    NEAR_STITCHES = 4 * STITCHES_A_TEXEL,
    INTERLEAVE = 5, /* neighbours, which share texels, would wait for each other */
    BATCH = 4096    /* stitches that are solved together, within the cache */
};

typedef struct stitch {
    uint32_t texels[TAPS];
    float weights[TAPS]; /* negative on the second side */
    float shares[TAPS];  /* of the difference, by which each moves */
    float low, high;     /* of the channel that is being solved */
} stitch;

typedef struct tailor {
    const gn_mending *mending;
    const gn_sheet *sheet;
    gn_locus_facet sides[2];
    stitch *stitches;
    size_t count;

    /* Stitches between light and dark wait for a ray to show that no wall stands on the seam. */
    gn_ray rays[BATCH];
    gn_hit hits[BATCH];
    gn_float4 normals[BATCH];
    uint32_t waiting[BATCH];
    size_t ray_count;
} tailor;

/* Sets one side's taps, and gives its brightness. Those of no weight may belong to no chart.
 */
static float read_side(const gn_mending *m, gn_uv uv, float sign, uint32_t texels[4],
                       float weights[4])
{
    size_t size = m->texels->size;
    float last = (float)size - 1, brightness = 0;
    float x = gn_lesser(gn_greater(uv.x - 0.5f, 0), last),
          y = gn_lesser(gn_greater(uv.y - 0.5f, 0), last);
    size_t left = gn_size_min((size_t)x, size - 2), top = gn_size_min((size_t)y, size - 2);
    x -= (float)left;
    y -= (float)top;
    uint32_t nearest = (uint32_t)((top + (y > 0.5f)) * size + left + (x > 0.5f));
    for (size_t i = 0; i < 4; i++) {
        float weight = (i % 2 ? x : 1 - x) * (i / 2 ? y : 1 - y);
        texels[i] = (uint32_t)((top + i / 2) * size + left + i % 2);
        if (weight < 1e-3f)
            texels[i] = nearest;
        weights[i] = sign * weight;
        brightness += weight * gn_layer_brightness(m->layer, texels[i]);
    }
    return brightness;
}

static void share_out(const gn_mending *m, stitch *s)
{
    float sum = 0;
    for (size_t i = 0; i < TAPS; i++) {
        s->shares[i] = m->marks[s->texels[i]] & GN_TEXEL_GUARDED ? 0 : s->weights[i];
        sum += s->shares[i] * s->weights[i];
    }
    for (size_t i = 0; i < TAPS; i++)
        s->shares[i] /= gn_greater(sum, 0.25f); /* what one side has at least, unless guarded */
}

static bool is_even(const gn_bake_layer *layer, const stitch *s)
{
    float spread = 0;
    for (size_t channel = 0; channel < layer->channels; channel++) {
        const float *values = layer->values + channel;
        for (size_t i = 1; i < TAPS; i++)
            spread += fabsf(values[(size_t)s->texels[i] * layer->channels] -
                            values[(size_t)s->texels[0] * layer->channels]);
    }
    return !(spread > CLOSE_ENOUGH * (float)layer->white);
}

/* On a slope each texel is the least of one stitch and the greatest of the next, so it needs room
 * beyond both. */
static void find_range(stitch *s, const float *values, size_t stride, float white)
{
    s->low = s->high = values[s->texels[0] * stride];
    for (size_t i = 1; i < TAPS; i++) {
        s->low = gn_lesser(s->low, values[s->texels[i] * stride]);
        s->high = gn_greater(s->high, values[s->texels[i] * stride]);
    }
    float room = (s->high - s->low) / 2;
    s->low = gn_greater(s->low - room, 0);
    s->high = gn_lesser(s->high + room, gn_greater(s->high, white));
}

static float difference_at(const stitch *s, const float *values, size_t stride)
{
    float difference = 0;
    for (size_t i = 0; i < TAPS; i++)
        difference += s->weights[i] * values[s->texels[i] * stride];
    return difference;
}

/* The pace falls, so that stitches which disagree settle on a mean. */
static void relax(const stitch *first, size_t count, int sweeps, float *values, size_t stride)
{
    for (int sweep = 0; sweep < sweeps; sweep++) {
        float pace = gn_lesser(2 - 2 * (float)sweep / (float)sweeps, 1.5f);
        for (size_t start = 0; start < INTERLEAVE; start++)
            for (size_t at = start; at < count; at += INTERLEAVE) {
                const stitch *s = first + at;
                float pull = pace * difference_at(s, values, stride);
                for (size_t i = 0; i < TAPS; i++) {
                    float *value = &values[s->texels[i] * stride];
                    *value = gn_lesser(gn_greater(*value - pull * s->shares[i], s->low), s->high);
                }
            }
    }
}

/* A sharp edge that crosses the cut takes far longer to settle than the rest. */
static void solve_channel(const tailor *t, float *values, size_t stride)
{
    float white = (float)t->mending->layer->white;
    for (size_t i = 0; i < t->count; i++)
        find_range(&t->stitches[i], values, stride, white);
    relax(t->stitches, t->count, SWEEPS, values, stride);
    size_t first = 0, end = 0; /* of the stretch round the stitches that still differ */
    for (size_t i = 0; i < t->count; i++) {
        if (!(fabsf(difference_at(&t->stitches[i], values, stride)) > VISIBLE * white))
            continue;
        if (i > end + NEAR_STITCHES) {
            relax(t->stitches + first, end - first, MORE_SWEEPS, values, stride);
            first = i - NEAR_STITCHES;
        }
        end = gn_size_min(i + NEAR_STITCHES, t->count);
    }
    relax(t->stitches + first, end - first, MORE_SWEEPS, values, stride);
}

static gn_status solve(tailor *t)
{
    const gn_bake_layer *layer = t->mending->layer;
    GN_TRY(gn_scene_trace(t->mending->scene, t->rays, t->ray_count, t->hits));
    for (size_t i = t->ray_count; i--;)
        if (gn_walls_block(&t->hits[i], t->normals[i]))
            t->stitches[t->waiting[i]] = t->stitches[--t->count];
    for (size_t i = 0; i < t->count; i++)
        share_out(t->mending, &t->stitches[i]);
    for (size_t channel = 0; channel < layer->channels; channel++)
        solve_channel(t, layer->values + channel, layer->channels);
    t->count = t->ray_count = 0;
    return GN_OK;
}

/* The point a texel into one side, from a place on its edge. */
static gn_locus site_within(tailor *t, int side, uint32_t edge, gn_uv uv)
{
    const gn_uv *uvs = t->sheet->uvs;
    uint32_t next = gn_edge_next(edge);
    gn_uv along = gn_uv_sub(uvs[next], uvs[edge]);
    float turn = gn_uv_cross(along, gn_uv_sub(uvs[gn_edge_next(next)], uvs[edge]));
    float step = copysignf(1, turn) / gn_greater(sqrtf(gn_uv_dot(along, along)), 1e-9f);
    return gn_locus_find_near(
        t->sheet, edge / 3, (gn_uv){uv.x - along.y * step, uv.y + along.x * step}, &t->sides[side]);
}

static gn_float4 normal_at_middle(tailor *t, int side, uint32_t edge)
{
    gn_locus_facet_prepare(t->sheet, edge / 3, &t->sides[side]);
    gn_float4 weights = {0.5f, 0.5f, 0.5f};
    weights[(edge + 2) % 3] = 0;
    return gn_locus_blend(&t->sides[side], weights).normal;
}

static gn_status sew(tailor *t, uint32_t edge, uint32_t twin)
{
    const gn_mending *m = t->mending;
    const gn_uv *uvs = t->sheet->uvs;
    gn_uv from[2] = {uvs[edge], uvs[gn_edge_next(twin)]},
          to[2] = {uvs[gn_edge_next(edge)], uvs[twin]};
    gn_uv first = gn_uv_sub(to[0], from[0]), second = gn_uv_sub(to[1], from[1]);
    int count = 1 + (int)(STITCHES_A_TEXEL *
                          sqrtf(gn_greater(gn_uv_dot(first, first), gn_uv_dot(second, second))));
    bool is_known_smooth = false;
    for (int i = 0; i < count; i++) {
        float along = ((float)i + 0.5f) / (float)count;
        gn_uv a = gn_uv_mix(from[0], to[0], along), b = gn_uv_mix(from[1], to[1], along);
        stitch *s = &t->stitches[t->count];
        float here = read_side(m, a, 1, s->texels, s->weights);
        float there = read_side(m, b, -1, s->texels + 4, s->weights + 4);
        if (is_even(m->layer, s)) { /* it is met, and stays so if its texels do not move */
            for (size_t tap = 0; tap < TAPS; tap++)
                m->marks[s->texels[tap]] |= GN_TEXEL_GUARDED;
            continue;
        }
        if (!is_known_smooth &&
            gn_float4_dot(normal_at_middle(t, 0, edge), normal_at_middle(t, 1, twin)) < SAME_NORMAL)
            return GN_OK;
        is_known_smooth = true;
        if (gn_outshines(here, there) || gn_outshines(there, here)) {
            gn_locus near = site_within(t, 0, edge, a), far = site_within(t, 1, twin, b);
            t->rays[t->ray_count] = gn_walls_link(t->sheet, &near, &far, t->sides[0].texel_length);
            t->normals[t->ray_count] = near.normal;
            t->waiting[t->ray_count++] = (uint32_t)t->count;
        }
        for (size_t tap = 0; tap < TAPS; tap++)
            if (gn_outshines(gn_greater(here, there),
                             gn_layer_brightness(m->layer, s->texels[tap])))
                m->marks[s->texels[tap]] |= GN_TEXEL_RAISED;
        if (++t->count == BATCH)
            GN_TRY(solve(t));
    }
    return GN_OK;
}

static gn_status sew_all(tailor *t)
{
    const gn_sheet *sheet = t->sheet;
    GN_TRY(GN_RESERVE(sheet->context, t->stitches, BATCH));
    for (uint32_t edge = 0; edge < 3 * sheet->triangle_count; edge++)
        if (sheet->twins[edge] < edge && gn_sheet_is_rim(sheet, edge))
            GN_TRY(sew(t, edge, sheet->twins[edge]));
    return solve(t);
}

gn_status gn_seams_stitch(const gn_mending *mending)
{
    const gn_sheet *sheet = mending->texels->sheet;
    tailor *t = gn_allocate_zeroed(sheet->context, 1, sizeof *t);
    if (!t)
        return GN_ERROR_MEMORY;
    t->mending = mending;
    t->sheet = sheet;
    gn_status status = sew_all(t);
    gn_release(sheet->context, t->stitches);
    gn_release(sheet->context, t);
    return status;
}
