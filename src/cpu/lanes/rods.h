/* Finds the samples of a light that a thin rod, such as a segment of hair, may hide. A receiver and
 * the rod's axis span a plane, and only rays near that plane can meet the rod: a few multiply-adds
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

/* The ray with slopes x and y misses a rod if |normal . (x, y, 1)| is more than `width`. */
typedef struct gn_wedges {
    gn_group normal[3], width;
} gn_wedges;

typedef struct gn_rod_planes {
    gn_wedges across, along;
} gn_rod_planes;

/* Stores one part of some wedges, and returns those that lie outside a cone of slopes. */
GN_INLINE gn_bits gn_wedges_store(gn_wedges *wedges, int part, lanes3 normal, lanes width,
                                  const gn_cones *cones, int lane)
{
    lanes3_store(wedges->normal, part, normal);
    lanes_store(wedges->width.at + part, width);
    lanes middle =
        normal.x * cones->middle_x.at[lane] + normal.y * cones->middle_y.at[lane] + normal.z;
    lanes swing =
        lanes_abs(normal.x) * cones->half_x.at[lane] + lanes_abs(normal.y) * cones->half_y.at[lane];
    return lanes_negative(width + swing - lanes_abs(middle), part);
}

/* Returns the rods that some ray of the receiver's cone may meet. */
GN_INLINE gn_bits gn_rods_seen(const gn_penumbra *self, const gn_rods *rods, int packet, int lane,
                               gn_rod_planes *planes)
{
    const gn_cones *cones = &self->cones[packet];
    const gn_group *position = self->tile->position[packet];
    gn_axes axes = self->beam.frame.axes;
    lanes3 origin = lanes3_splat(
        (float[]){position[axes.x].at[lane], position[axes.y].at[lane], position[axes.z].at[lane]});
    float far_x = fabsf(cones->middle_x.at[lane]) + cones->half_x.at[lane];
    float far_y = fabsf(cones->middle_y.at[lane]) + cones->half_y.at[lane];
    float longest = sqrtf(1 + far_x * far_x + far_y * far_y);
    gn_bits missed = 0;
    GN_EACH_PART (part) {
        lanes3 offset = lanes3_sub(lanes3_load(rods->centre, part), origin);
        lanes3 half = lanes3_load(rods->half, part);
        lanes rounding = (lanes3_magnitude(offset) + lanes3_magnitude(origin)) * GN_FRAME_SLACK;
        lanes radius = lanes_load(rods->radius.at + part) + rounding;
        lanes girth = radius * lanes_sqrt(lanes3_dot(half, half));
        missed |= gn_wedges_store(&planes->across, part, lanes3_cross(offset, half),
                                  girth * longest, cones, lane);

        /* Its ends bound the rays too, unless it comes level with the receiver. */
        lanes least = lanes_splat(1e-30f), depth = lanes_abs(offset.z) - lanes_abs(half.z) - radius;
        lanes3 aside = lanes3_step(
            half, offset, -lanes3_dot(half, offset) / lanes_max(lanes3_dot(offset, offset), least));
        lanes width =
            lanes_select(lanes_less(least, depth), (lanes3_dot(aside, aside) + girth) / depth,
                         lanes_splat(INFINITY));
        missed |= gn_wedges_store(&planes->along, part, aside, width, cones, lane);
    }
    return ~missed;
}

/* Negative for the samples outside a wedge. */
GN_INLINE lanes gn_wedge_room(const gn_wedges *wedges, int rod, const gn_fan *fan, int part)
{
    lanes3 normal = lanes3_member(wedges->normal, rod);
    lanes aside = lanes_mul_add(normal.x, lanes_load(fan->slope_x + part),
                                lanes_mul_add(normal.y, lanes_load(fan->slope_y + part), normal.z));
    return wedges->width.at[rod] - lanes_abs(aside);
}

GN_INLINE uint64_t gn_samples_near_rod(const gn_rod_planes *planes, int rod, const gn_fan *fan)
{
    uint64_t outside = 0;
    GN_EACH_SAMPLE_PART (part) {
        lanes room = lanes_either_negative(gn_wedge_room(&planes->across, rod, fan, part),
                                           gn_wedge_room(&planes->along, rod, fan, part));
        outside |= (uint64_t)lanes_negative(room, 0) << part;
    }
    return ~outside;
}

#endif
