/* Walks the tree for one ray: the general tracer, for rays that have nothing in common. */
#ifndef GN_CPU_LANES_SINGLE_H
#define GN_CPU_LANES_SINGLE_H

#include "cpu/lanes/frame.h"

typedef struct gn_single gn_single;

struct gn_single {
    gn_lines line; /* the same in every lane */
    gn_frame frame;
    const gn_world *world;

    /* How far the ray goes along z. `visit` shortens it for the nearest hit, leaves it for all
     * hits, or makes it negative to stop. Nearer leaves tend to be visited first. */
    float reach;
    void (*visit)(gn_single *ray, const gn_placement *placement, uint32_t leaf);
};

/* Sets the line and the frame, and `reach` to the direction's own. */
#define gn_single_aim GN_TIERED(gn_single_aim)
void gn_single_aim(gn_single *ray, const float origin[3], const float direction[3]);

#define gn_single_walk GN_TIERED(gn_single_walk)
void gn_single_walk(gn_single *ray);

#endif
