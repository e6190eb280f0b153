/* Each level halves the one before, and a look-up blends the two levels whose texels are nearest to
 * a pixel's size (Williams 1983, "Pyramidal parametrics"). Averages are taken in linear light. */
#include "jobs/mipmap.h"

#include "base/memory.h"
#include "base/parallel.h"

static const uint8_t *texel_at(const gn_texture *level, size_t x, size_t y)
{
    return level->rgba + 4 * (y * level->width + x);
}

static gn_float4 decode(const gn_srgb *srgb, const uint8_t *texel)
{
    return (gn_float4){srgb->linear[texel[0]], srgb->linear[texel[1]], srgb->linear[texel[2]],
                       (float)texel[3] * (1 / 255.0f)};
}

typedef struct halving {
    const gn_srgb *srgb;
    const gn_texture *fine, *coarse;
} halving;

/* Texels count by their alpha, so that the colour of what is cut out does not tint the rest. */
static void halve_row(void *data, size_t y, void *scratch)
{
    (void)scratch;
    const halving *job = data;
    const gn_texture *fine = job->fine;
    uint8_t *halved = job->coarse->rgba + 4 * y * job->coarse->width;
    for (size_t x = 0; x < job->coarse->width; x++, halved += 4) {
        gn_float4 sum = {0};
        int alpha = 0;
        for (size_t i = 0; i < 4; i++) {
            const uint8_t *texel = texel_at(fine, gn_size_min(2 * x + i % 2, fine->width - 1),
                                            gn_size_min(2 * y + i / 2, fine->height - 1));
            sum += decode(job->srgb, texel) * (float)(texel[3] + 1);
            alpha += texel[3];
        }
        sum /= (float)(alpha + 4);
        for (int channel = 0; channel < 3; channel++)
            halved[channel] = gn_srgb_encode(job->srgb, sum[channel]);
        halved[3] = (uint8_t)(alpha / 4);
    }
}

gn_status gn_mipmap_build(gn_context *context, const gn_srgb *srgb, const gn_texture *texture,
                          gn_mipmap *mipmap)
{
    mipmap->levels[mipmap->level_count++] = *texture;
    for (gn_texture *fine = mipmap->levels;
         (fine->width > 1 || fine->height > 1) && mipmap->level_count < GN_MAX_MIP_LEVELS; fine++) {
        gn_texture *coarse = fine + 1;
        coarse->width = (fine->width + 1) / 2;
        coarse->height = (fine->height + 1) / 2;
        coarse->rgba = gn_allocate(context, (size_t)coarse->width * coarse->height, 4);
        if (!coarse->rgba)
            return GN_ERROR_MEMORY;
        mipmap->level_count++;
        halving job = {srgb, fine, coarse};
        GN_TRY(gn_parallel_for(
            context, &(gn_loop){.body = halve_row, .data = &job, .count = coarse->height}));
    }
    return GN_OK;
}

void gn_mipmap_release(gn_context *context, gn_mipmap *mipmap)
{
    for (size_t level = 1; level < mipmap->level_count; level++)
        gn_release(context, mipmap->levels[level].rgba);
}

/* Brings a coordinate into [0, 1]. */
static float wrap_coordinate(float t, gn_wrap wrap)
{
    if (wrap == GN_WRAP_REPEAT)
        t -= floorf(t);
    else if (wrap == GN_WRAP_MIRROR)
        t = 1 - fabsf(t - 2 * floorf(t / 2) - 1);
    return gn_saturate(t);
}

/* The two texels on either side of a coordinate, and the weight of the second. */
typedef struct taps {
    size_t low, high;
    float weight;
} taps;

static inline taps find_taps(float t, uint32_t size, gn_wrap wrap)
{
    float place = t * (float)size + 0.5f;
    uint32_t high = (uint32_t)place, last = size - 1;
    taps found = {high - 1, high, place - (float)high};
    if (high == 0)
        found.low = wrap == GN_WRAP_REPEAT ? last : 0;
    if (high > last)
        found = (taps){last, wrap == GN_WRAP_REPEAT ? 0 : last, found.weight};
    return found;
}

static inline gn_float4 sample_level(const gn_texture *level, const gn_srgb *srgb,
                                     const gn_material *material, float u, float v)
{
    taps x = find_taps(u, level->width, material->wrap_u);
    taps y = find_taps(v, level->height, material->wrap_v);
    if (material->nearest)
        return decode(srgb, texel_at(level, x.weight < 0.5f ? x.low : x.high,
                                     y.weight < 0.5f ? y.low : y.high));
    gn_float4 upper = gn_float4_mix(decode(srgb, texel_at(level, x.low, y.low)),
                                    decode(srgb, texel_at(level, x.high, y.low)), x.weight);
    gn_float4 lower = gn_float4_mix(decode(srgb, texel_at(level, x.low, y.high)),
                                    decode(srgb, texel_at(level, x.high, y.high)), x.weight);
    return gn_float4_mix(upper, lower, y.weight);
}

gn_float4 gn_mipmap_sample(const gn_mipmap *mipmap, const gn_srgb *srgb,
                           const gn_material *material, float u, float v, float footprint)
{
    u = wrap_coordinate(u, material->wrap_u);
    v = wrap_coordinate(v, material->wrap_v);
    if (!(footprint > 1))
        return sample_level(mipmap->levels, srgb, material, u, v);

    float level = log2f(footprint) / 2;
    size_t last = mipmap->level_count - 1;
    if (level >= (float)last)
        return sample_level(&mipmap->levels[last], srgb, material, u, v);
    size_t finer = (size_t)level;
    return gn_float4_mix(sample_level(&mipmap->levels[finer], srgb, material, u, v),
                         sample_level(&mipmap->levels[finer + 1], srgb, material, u, v),
                         level - (float)finer);
}
