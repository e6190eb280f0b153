/* Walks the tree for one ray: the general tracer, for rays that have nothing in common. */
#ifndef GN_CPU_LANES_SINGLE_H
#define GN_CPU_LANES_SINGLE_H

#include "cpu/lanes/frame.h"

typedef struct gn_single gn_single;

struct gn_single {
    gn_lines line; /* the same in every lane */
    gn_frame frame;
    const gn_world *world;

    /* How far the ray goes along z, which `visit` may shorten. Nearer leaves tend to come first. */
    float reach;
    void (*visit)(gn_single *ray, const gn_placement *placement, uint32_t leaf);
};

/* Sets the line and the frame, with no end to `reach`. */
#define gn_single_aim GN_TIERED(gn_single_aim)
void gn_single_aim(gn_single *ray, const float origin[3], const float direction[3]);

#define gn_single_walk GN_TIERED(gn_single_walk)
void gn_single_walk(gn_single *ray);

#endif
