/* A bundle is several suns of no size that stand close together, as they do in a day's path. A tile
 * of receivers walks the tree once for all of them. */
#ifndef GN_DEVICE_BUNDLE_H
#define GN_DEVICE_BUNDLE_H

#include "scene/query.h"

#define GN_BUNDLE_SIZE GN_GROUP

typedef struct gn_bundle {
    gn_query middle; /* toward the mean of the suns; its output is not used */
    gn_emitter suns[GN_BUNDLE_SIZE];
    float *const *outputs;
    uint32_t count;
} gn_bundle;

/* Gives what a `ray` shadow would for a sun in each direction, to that sun's packed floats. It is
 * much quicker if neighbours in the list are near in the sky. A point with no normal leaves its
 * surface toward the middle of such suns, and not toward each. */
GN_SHARED gn_status gn_scene_query_suns(const gn_scene *scene, const gn_receivers *receivers,
                                        const gn_vec3 *directions, float *const *outputs,
                                        size_t count);

#endif
