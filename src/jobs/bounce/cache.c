/* A cell is known by 32 bits of a hash. Two of a million may share them, which no picture shows. */
#include "jobs/bounce/cache.h"

#include "base/memory.h"

enum {
    LEAST_FINDINGS = 4,
    MOST_SLOTS = 1 << 21,
    LONGEST_PROBE = 16
};

typedef struct gn_cached {
    uint32_t cell, count;
    float sum[3];
} gn_cached;

/* The normal tells the two sides of a wall apart. The way that the ray runs does that for a floor
 * which goes on under a wall. */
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

gn_status gn_bounce_cache_fill(gn_context *context, gn_bounce_cache *cache,
                               const gn_finding *findings, size_t count)
{
    if (!cache->slots) {
        for (cache->slot_count = 1; cache->slot_count < gn_size_min(count, MOST_SLOTS);)
            cache->slot_count *= 2;
        cache->slots = gn_allocate_zeroed(context, cache->slot_count, sizeof *cache->slots);
    }
    if (!cache->slots)
        return GN_ERROR_MEMORY;
    for (const gn_finding *found = findings; found < findings + count; found++) {
        gn_cached *slot = found->cell ? find_slot(cache, found->cell) : NULL;
        if (!slot)
            continue;
        slot->cell = found->cell;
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
