/* The rays from one receiver to a batch of samples on a light. */
#ifndef GN_CPU_LANES_FAN_H
#define GN_CPU_LANES_FAN_H

#include "cpu/lanes/occlude.h"
#include "scene/samples.h"

#define GN_EACH_SAMPLE_PART(part) for (int(part) = 0; (part) < GN_BATCH; (part) += GN_LANES)

/* With the axes in turn. */
typedef struct gn_fan {
    _Alignas(64) float slope_x[GN_BATCH];
    float slope_y[GN_BATCH];
    float reach[GN_BATCH]; /* along z; for a sun, that of a unit vector */
    uint64_t on_face;      /* the samples whose rays are on the face of those axes */
} gn_fan;

/* The samples of a batch that exist, a bit each. */
GN_INLINE uint64_t gn_batch_members(const gn_samples *samples, uint32_t batch)
{
    uint32_t count = samples->count - batch * GN_BATCH;
    return count >= GN_BATCH ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

GN_INLINE uint32_t gn_tile_pattern(const gn_tile *tile, const gn_samples *samples, int packet,
                                   int lane)
{
    size_t x, y;
    gn_tile_locate(tile, packet, lane, &x, &y);
    return gn_samples_pattern(samples, gn_query_place(tile->query, x, y));
}

/* `to_centre` is gn_toward_light. */
#define gn_fan_fill GN_TIERED(gn_fan_fill)
void gn_fan_fill(gn_fan *fan, const gn_emitter *emitter, const float to_centre[3],
                 const gn_sample_batch *batch, gn_axes axes);

/* In proportion to the irradiance that each sample gives a receiver with this normal. */
#define gn_fan_weigh GN_TIERED(gn_fan_weigh)
void gn_fan_weigh(const gn_emitter *emitter, const gn_shadow_ray *to_centre,
                  const gn_sample_batch *batch, float weights[GN_BATCH]);

#endif
