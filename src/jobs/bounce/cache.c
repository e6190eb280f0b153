/* A cell is known by 32 bits of a hash. Two of a million may share them, and one anchor. */
#include "jobs/bounce/cache.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <string.h>

enum {
    LEAST_FINDINGS = 4,
    MOST_SLOTS = 1 << 21,
    LONGEST_PROBE = 16,
    TASK_FINDINGS = 256
};

typedef struct gn_cached {
    uint32_t cell, count;
    float sum[3];
    float anchor[3]; /* the spot of its first finding */
} gn_cached;

/* The normal and the way that the ray runs keep most of the two sides of a wall apart. */
uint32_t gn_bounce_cell(const gn_bounce_cache *cache, gn_vec3 from, gn_vec3 to, gn_vec3 normal)
{
    gn_vec3 way = gn_vec3_sub(to, from);
    int level, facing = gn_vec3_major_axis(normal);
    double length = gn_vec3_length(way) + 1e-100;
    double cells_a_unit = 2 * frexp(length / cache->fineness, &level) * cache->fineness / length;
    uint64_t bits = (uint64_t)level * 6 + 2 * (uint64_t)facing + (gn_vec3_get(normal, facing) > 0);
    for (int axis = 0; axis < 3; axis++) {
        /* The odd offset keeps surfaces at round coordinates off the cells' sides. */
        double place = fmin(fmax(gn_vec3_get(to, axis) * cells_a_unit + 0.37, -0x1p40), 0x1p40);
        bits =
            gn_scramble(bits) + 2 * (uint64_t)(int64_t)floor(place) + (gn_vec3_get(way, axis) > 0);
    }
    uint32_t cell = (uint32_t)gn_scramble(bits);
    return cell ? cell : 1;
}

/* The cell's slot, or a free one for it; NULL if the table is too full. */
static gn_cached *find_slot(const gn_bounce_cache *cache, uint32_t cell)
{
    for (size_t i = 0; i < LONGEST_PROBE; i++) {
        gn_cached *slot = &cache->slots[(cell + i) & (cache->slot_count - 1)];
        if (slot->cell == cell || !slot->cell)
            return slot;
    }
    return NULL;
}

gn_segment gn_bounce_cache_tether(const gn_bounce_cache *cache, uint32_t cell, gn_vec3 spot)
{
    gn_vec3 way = gn_vec3_sub(gn_vec3_from_floats(find_slot(cache, cell)->anchor), spot);
    double length = gn_vec3_length(way);
    return (gn_segment){{1, 1, 1},
                        {gn_vec3_add(cache->world->origin, spot),
                         length > 0 ? gn_vec3_scale(way, 1 / length) : (gn_vec3){0, 0, 1}},
                        (float)length};
}

static void claim_slot(const gn_bounce_cache *cache, gn_finding *found)
{
    gn_cached *slot = found->cell ? find_slot(cache, found->cell) : NULL;
    if (!slot) {
        found->cell = 0;
    } else if (!slot->cell) {
        slot->cell = found->cell;
        memcpy(slot->anchor, found->spot, sizeof slot->anchor);
    }
}

typedef struct sifting {
    const gn_bounce_cache *cache;
    gn_finding *findings;
    size_t count;
} sifting;

static void drop_hidden(void *data, size_t task, void *scratch)
{
    const sifting *job = data;
    gn_finding *first = job->findings + task * TASK_FINDINGS;
    gn_finding *end = job->findings + gn_size_min((task + 1) * TASK_FINDINGS, job->count);
    gn_segment *tethers = scratch;
    size_t count = 0;
    for (const gn_finding *found = first; found < end; found++)
        if (found->cell)
            tethers[count++] =
                gn_bounce_cache_tether(job->cache, found->cell, gn_vec3_from_floats(found->spot));
    job->cache->cpu->dim_segments(job->cache->world, tethers, count);
    for (gn_finding *found = first; found < end; found++)
        if (found->cell && !gn_tether_is_clear(tethers++))
            found->cell = 0;
}

gn_status gn_bounce_cache_fill(gn_bounce_cache *cache, gn_finding *findings, size_t count)
{
    gn_context *context = cache->world->context;
    if (!cache->slots) {
        for (cache->slot_count = 1; cache->slot_count < gn_size_min(count, MOST_SLOTS);)
            cache->slot_count *= 2;
        cache->slots = gn_allocate_zeroed(context, cache->slot_count, sizeof *cache->slots);
    }
    if (!cache->slots)
        return GN_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        claim_slot(cache, &findings[i]);
    sifting job = {cache, findings, count};
    GN_TRY(
        gn_parallel_for(context, &(gn_loop){drop_hidden, &job, gn_divide_up(count, TASK_FINDINGS),
                                            .scratch_size = TASK_FINDINGS * sizeof(gn_segment)}));
    for (const gn_finding *found = findings; found < findings + count; found++) {
        if (!found->cell)
            continue;
        gn_cached *slot = find_slot(cache, found->cell);
        slot->count++;
        gn_float4_store(gn_float4_load(slot->sum) + gn_float4_load(found->irradiance), slot->sum);
    }
    return GN_OK;
}

bool gn_bounce_cache_read(const gn_bounce_cache *cache, uint32_t cell, gn_float4 *irradiance)
{
    const gn_cached *slot = find_slot(cache, cell);
    if (!slot || slot->count < LEAST_FINDINGS)
        return false;
    *irradiance = gn_float4_load(slot->sum) / (float)slot->count;
    return true;
}
