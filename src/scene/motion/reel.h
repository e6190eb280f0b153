/* A reel holds the movers at each step of a shutter, as ordinary worlds that any tracer or
 * rasteriser can take. A step between two vertex keys costs only a tree's boxes, which are blends
 * of the keys' boxes: its corners are blended as they are read. */
#ifndef GN_SCENE_MOTION_REEL_H
#define GN_SCENE_MOTION_REEL_H

#include "scene/motion/motion.h"

typedef struct gn_reel {
    gn_node sweep;    /* its boxes hold the movers, each for a part of the time */
    gn_bounds bounds; /* of all steps, in the local frame */

    atomic_uint references;
    gn_context *context;
    double open, close;
    uint32_t step_count;
    gn_troupe *steps;
    gn_shape **blends; /* the shapes that it has made between keys */
    size_t blend_count;
} gn_reel;

static inline double gn_step_time(const gn_shutter *shutter, uint32_t step)
{
    return shutter->open + (shutter->close - shutter->open) * ((step + 0.5) / shutter->steps);
}

/* The world must have motion, and outlive the reel. The shutter's `steps` is not 0. */
gn_status gn_reel_acquire(const gn_world *world, const gn_shutter *shutter, gn_reel **reel);
void gn_reel_release(gn_reel *reel);

#endif
