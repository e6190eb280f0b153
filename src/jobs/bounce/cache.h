/* The irradiance where paths first land, kept in cells of a hash table (after Binder, Fricke and
 * Keller, 2019). A few paths go on and fill it, and the many then stop at their first surface. A
 * cell is a small part of the length of the ray that reads it, so contacts keep their detail.
 *
 * A floor may run on under a wall, so that one cell holds both light and dark. So each cell has an
 * anchor, and only paths that land in sight of it add to the cell or read it. */
#ifndef GN_JOBS_BOUNCE_CACHE_H
#define GN_JOBS_BOUNCE_CACHE_H

#include "device/device.h"
#include "jobs/float4.h"

/* What one path found at its first surface. */
typedef struct gn_finding {
    uint32_t cell; /* 0 if it met none */
    float spot[3]; /* on its ray, a little before that surface; from the world's origin */
    float irradiance[3];
    float share[3]; /* of that which reaches the path's start */
} gn_finding;

typedef struct gn_bounce_cache {
    const gn_device *cpu;
    const gn_world *world;
    double fineness; /* a ray is this many to twice as many cells long */
    struct gn_cached *slots;
    size_t slot_count;
} gn_bounce_cache;

/* Names the cell at the end of a ray from `from` to `to`, which are near the origin. Never 0. */
uint32_t gn_bounce_cell(const gn_bounce_cache *cache, gn_vec3 from, gn_vec3 to, gn_vec3 normal);

/* Adds findings, and sets the cell of those that it leaves out to 0. The first call sizes the table
 * by its own count. Release the slots when done. */
gn_status gn_bounce_cache_fill(gn_bounce_cache *cache, gn_finding *findings, size_t count);

/* False, and leaves `irradiance` alone, if too few paths came that way. */
bool gn_bounce_cache_read(const gn_bounce_cache *cache, uint32_t cell, gn_float4 *irradiance);

/* From a spot to the anchor of a cell that the cache has. Dim it, then ask whether it is clear. */
gn_segment gn_bounce_cache_tether(const gn_bounce_cache *cache, uint32_t cell, gn_vec3 spot);

static inline bool gn_tether_is_clear(const gn_segment *tether)
{
    return gn_float4_greatest(tether->light) > 0.5f;
}

/* SplitMix64's mixing of bits (Steele, Lea and Flood, 2014). */
static inline uint64_t gn_scramble(uint64_t z)
{
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 27) * 0x94d049bb133111ebu;
    return z ^ z >> 31;
}

#endif
