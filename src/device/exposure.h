/* What a device is given to blur a shadow over a shutter.
 *
 * An exposure is a list of beats. Each is an instant together with one point of the light, and all
 * receivers share them, so every beat is a hard shadow that a whole tile can take at once. */
#ifndef GN_DEVICE_EXPOSURE_H
#define GN_DEVICE_EXPOSURE_H

#include "device/deep.h"
#include "device/map.h"
#include "scene/emitter.h"
#include "scene/motion/reel.h"

/* One world's shadow from one light, ready to be looked up or traced. */
typedef struct gn_take {
    enum {
        GN_TAKE_RAYS,
        GN_TAKE_MAPS,
        GN_TAKE_DEEP_MAPS
    } kind;
    const gn_world *world;
    const gn_emitter *emitter;
    const gn_samples *samples; /* for rays to a light that has a size */
    gn_map_lookup maps;
    const gn_deep_lookup *deep_maps;
} gn_take;

typedef struct gn_beat {
    gn_emitter light;        /* of no size */
    float weight;            /* of a direction in the sky */
    const gn_troupe *movers; /* NULL if only the light moves */
    float margin;            /* how far beside the movers a filter may still find them */
    gn_take still, moving;
} gn_beat;

typedef struct gn_exposure {
    const gn_motion *motion; /* both NULL if only the light moves */
    const gn_reel *reel;
    const gn_beat *beats;
    uint32_t beat_count;

    /* What stands still, under the whole light. It has no world if every beat has a light of its
     * own: a light that moves, or the sky. */
    gn_take whole;
    bool splits_light; /* the beats' `still` tell which points of that light a receiver sees */
} gn_exposure;

#endif
