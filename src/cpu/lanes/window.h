/* Finds the samples whose rays pass through a box. */
#ifndef GN_CPU_LANES_WINDOW_H
#define GN_CPU_LANES_WINDOW_H

#include "cpu/lanes/penumbra.h"

/* A box as the receivers of a packet see it: a rectangle of slopes. */
typedef struct gn_windows {
    gn_group low_x, high_x, low_y, high_y;
} gn_windows;

GN_INLINE void gn_find_windows(const gn_penumbra *self, int packet, const float low[3],
                               const float high[3], gn_windows *w)
{
    const gn_frame *frame = &self->beam.frame;
    GN_EACH_PART (part) {
        lanes3 point = gn_axes_load(frame->axes, self->tile->position[packet], part);
        lanes3 p = gn_frame_apply(frame, point);
        lanes margin = (lanes3_magnitude(point) + lanes3_magnitude(p)) * GN_FRAME_SLACK;
        lanes3 room = {margin, margin, margin};
        lanes3 from = lanes3_sub(lanes3_sub(lanes3_splat(low), p), room);
        lanes3 to = lanes3_add(lanes3_sub(lanes3_splat(high), p), room);
        lanes near = 1 / lanes_max(from.z, lanes_splat(1e-20f));
        lanes far = 1 / lanes_max(to.z, lanes_splat(1e-20f));
        lanes low_x = lanes_min(from.x * near, from.x * far) - GN_FRAME_SLACK;
        lanes high_x = lanes_max(to.x * near, to.x * far) + GN_FRAME_SLACK;
        lanes low_y = lanes_min(from.y * near, from.y * far) - GN_FRAME_SLACK;
        lanes high_y = lanes_max(to.y * near, to.y * far) + GN_FRAME_SLACK;
        /* Slopes are against the world's z, which is opposite the frame's if the sign is -1. */
        bool is_up = frame->axes.sign > 0;
        lanes_store(w->low_x.at + part, (is_up ? low_x : -high_x) + frame->slope_x);
        lanes_store(w->high_x.at + part, (is_up ? high_x : -low_x) + frame->slope_x);
        lanes_store(w->low_y.at + part, (is_up ? low_y : -high_y) + frame->slope_y);
        lanes_store(w->high_y.at + part, (is_up ? high_y : -low_y) + frame->slope_y);
    }
}

GN_INLINE uint64_t gn_samples_in_window(const gn_windows *w, int lane, const gn_fan *fan)
{
    uint64_t outside = 0;
    GN_EACH_SAMPLE_PART (part) {
        lanes x = lanes_load(fan->slope_x + part), y = lanes_load(fan->slope_y + part);
        lanes across = lanes_either_negative(x - w->low_x.at[lane], w->high_x.at[lane] - x);
        lanes along = lanes_either_negative(y - w->low_y.at[lane], w->high_y.at[lane] - y);
        outside |= (uint64_t)lanes_negative(lanes_either_negative(across, along), 0) << part;
    }
    return ~outside;
}

GN_INLINE float gn_least_among(const gn_group *values, gn_bits members, float sign)
{
    lanes least = lanes_splat(INFINITY);
    GN_EACH_PART (part)
        least = lanes_select(mask_from_bits(members, part),
                             lanes_min(lanes_load(values->at + part) * sign, least), least);
    return lanes_least(least) * sign;
}

/* The box of a whole leaf, in the frame. */
GN_INLINE void gn_visit_bounds(const gn_visit *visit, float low[3], float high[3])
{
    for (int i = 0; i < 3; i++) {
        low[i] = gn_least_among(&visit->boxes.low[i], visit->leaf.members, 1);
        high[i] = gn_least_among(&visit->boxes.high[i], visit->leaf.members, -1);
    }
}

#endif
