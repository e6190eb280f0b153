/* A shadow's maps: their plans, and the texels of those that have been drawn. */
#ifndef GN_TECHNIQUES_MAP_ATLAS_H
#define GN_TECHNIQUES_MAP_ATLAS_H

#include "techniques/map/frame.h"

#include <pthread.h>

typedef struct gn_atlas_page {
    gn_drawn_map map;
    bool has_depths, has_layers; /* that match the plan */
    uint64_t draw_count;
} gn_atlas_page;

typedef struct gn_atlas {
    gn_map_plans plans;
    gn_atlas_page pages[GN_MAX_MAPS];
    gn_samples samples; /* of the light, if penumbras follow its size */

    gn_resident *resident; /* the texels of all pages, on a device that holds them */
    gn_map_room room;

    /* A focus draws its maps at once. Without one, the first query does, under this lock. */
    pthread_mutex_t lock;
} gn_atlas;

/* Takes on the plans for a focus, and keeps the texels of maps that have not moved. */
gn_status gn_atlas_replan(const gn_shadow *shadow, const gn_focus *focus);

/* Draws one map, or all that are in focus, unless that has been done. Safe from many threads. */
gn_status gn_atlas_draw(const gn_shadow *shadow, size_t index);
gn_status gn_atlas_draw_focus(const gn_shadow *shadow);

/* Checks the caller's arguments, and draws that map if need be. */
GN_SHARED gn_status gn_shadow_drawn_map(const gn_shadow *shadow, size_t index,
                                        const gn_drawn_map **map);

/* The maps in focus, which must have been drawn. */
gn_map_lookup gn_atlas_lookup(const gn_shadow *shadow);

/* Fails if `count` more maps cannot fit in the machine's memory. */
gn_status gn_atlas_check_room(const gn_shadow *shadow, size_t count);

void gn_atlas_release(const gn_shadow *shadow);

#endif
