/* Finds the samples of a light that a thin rod, such as a segment of hair, may hide. A receiver and
 * the rod's axis span a plane, and only rays near that plane can meet the rod: three multiply-adds
 * for 16 samples, where a box would pass nearly all of them. */
#ifndef GN_CPU_LANES_RODS_H
#define GN_CPU_LANES_RODS_H

#include "cpu/lanes/penumbra.h"
#include "cpu/lanes/probe.h"

/* No less than the most that a placement stretches a length, and equal to it unless it shears. */
GN_INLINE float gn_placement_stretch(const gn_placement *placement)
{
    const float(*m)[4] = placement->to_local;
    float most = 0;
    for (int i = 0; i < 3; i++) {
        float sum = 0;
        for (int j = 0; j < 3; j++)
            sum += fabsf(m[0][i] * m[0][j] + m[1][i] * m[1][j] + m[2][i] * m[2][j]);
        most = sum > most ? sum : most;
    }
    return sqrtf(most);
}

/* Moves rods to the local frame, with the axes in turn, and thickens them by `margin`. */
GN_INLINE void gn_rods_place(gn_rods *rods, const gn_placement *placement, gn_axes axes,
                             float margin)
{
    const float *x = placement->to_local[axes.x], *y = placement->to_local[axes.y];
    const float *z = placement->to_local[axes.z];
    float stretch = gn_placement_stretch(placement);
    GN_EACH_PART (part) {
        lanes3 c = lanes3_load(rods->centre, part), h = lanes3_load(rods->half, part);
        lanes size = lanes3_magnitude(c) + lanes3_magnitude(h);
        lanes3_store(
            rods->centre, part,
            (lanes3){lanes3_apply_row(x, c), lanes3_apply_row(y, c), lanes3_apply_row(z, c)});
        lanes3_store(rods->half, part,
                     (lanes3){lanes3_dot(lanes3_splat(x), h), lanes3_dot(lanes3_splat(y), h),
                              lanes3_dot(lanes3_splat(z), h)});
        lanes radius = lanes_load(rods->radius.at + part) + size * GN_FRAME_SLACK;
        lanes_store(rods->radius.at + part, radius * stretch + margin);
    }
}

/* The ray with slopes x and y misses a rod if |normal . (x, y, 1)| is more than its `width`. */
typedef struct gn_rod_planes {
    gn_group normal[3], width;
} gn_rod_planes;

/* Returns the rods that some ray of the receiver's cone may meet. */
GN_INLINE gn_bits gn_rods_seen(const gn_penumbra *self, const gn_rods *rods, int packet, int lane,
                               gn_rod_planes *planes)
{
    const gn_cones *cones = &self->cones[packet];
    const gn_group *position = self->tile->position[packet];
    gn_axes axes = self->beam.frame.axes;
    lanes3 origin = lanes3_splat(
        (float[]){position[axes.x].at[lane], position[axes.y].at[lane], position[axes.z].at[lane]});
    float x = cones->middle_x.at[lane], y = cones->middle_y.at[lane];
    float half_x = cones->half_x.at[lane], half_y = cones->half_y.at[lane];
    float far_x = fabsf(x) + half_x, far_y = fabsf(y) + half_y;
    float longest_square = 1 + far_x * far_x + far_y * far_y;
    gn_bits missed = 0;
    GN_EACH_PART (part) {
        lanes3 offset = lanes3_sub(lanes3_load(rods->centre, part), origin);
        lanes3 half = lanes3_load(rods->half, part), normal = lanes3_cross(offset, half);
        lanes rounding = (lanes3_magnitude(offset) + lanes3_magnitude(origin)) * GN_FRAME_SLACK;
        lanes width = (lanes_load(rods->radius.at + part) + rounding) *
                      lanes_sqrt(lanes3_dot(half, half) * longest_square);
        lanes3_store(planes->normal, part, normal);
        lanes_store(planes->width.at + part, width);
        lanes swing = lanes_abs(normal.x) * half_x + lanes_abs(normal.y) * half_y;
        missed |=
            lanes_negative(width + swing - lanes_abs(normal.x * x + normal.y * y + normal.z), part);
    }
    return ~missed;
}

GN_INLINE uint64_t gn_samples_near_rod(const gn_rod_planes *planes, int rod, const gn_fan *fan)
{
    lanes3 normal = lanes3_member(planes->normal, rod);
    uint64_t outside = 0;
    GN_EACH_SAMPLE_PART (part) {
        lanes aside =
            lanes_mul_add(normal.x, lanes_load(fan->slope_x + part),
                          lanes_mul_add(normal.y, lanes_load(fan->slope_y + part), normal.z));
        outside |= (uint64_t)lanes_negative(planes->width.at[rod] - lanes_abs(aside), 0) << part;
    }
    return ~outside;
}

#endif
