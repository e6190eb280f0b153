/* Walks the tree for each ray by itself: the general tracer, for rays that have nothing in common.
 */
#ifndef GN_CPU_LANES_SINGLE_H
#define GN_CPU_LANES_SINGLE_H

#include "cpu/lanes/triangle.h"

typedef struct gn_single gn_single;

/* The points origin + t direction of the local frame, for t from 0 to `reach`. */
struct gn_single {
    /* May shorten `reach`, or end the walk by making it negative. Nearer leaves tend to come first.
     */
    void (*visit)(gn_single *ray, const gn_placement *placement, uint32_t leaf);

    /* Set by gn_single_aim. */
    const gn_world *world;
    float reach;
    float origin[3], direction[3];
    gn_axes axes;
    float t_per_z;
    gn_lines line; /* the same in every lane */
};

/* `ray` is in the local frame. */
GN_INLINE void gn_single_aim(gn_single *self, const gn_world *world, gn_ray ray, float reach)
{
    self->world = world;
    self->reach = reach;
    gn_vec3_to_floats(ray.origin, self->origin);
    gn_vec3_to_floats(ray.direction, self->direction);
    gn_axes axes = self->axes = gn_face_axes(gn_face_of(self->direction));
    float inverse = self->t_per_z = 1 / self->direction[axes.z];
    self->line = (gn_lines){gn_axes_splat(axes, self->origin),
                            lanes_splat(self->direction[axes.x] * inverse),
                            lanes_splat(self->direction[axes.y] * inverse)};
}

#define GN_MAX_SINGLES 32

/* Walks up to GN_MAX_SINGLES rays, which lie `stride` bytes apart. They take turns, but each visits
 * the leaves that it would alone. */
#define gn_singles_walk GN_TIERED(gn_singles_walk)
void gn_singles_walk(gn_single *rays, size_t count, size_t stride);

#endif
