/* Which of a tile's packets the movers can shade. Aiming a beam costs something for each receiver,
 * and most beats of most tiles meet nothing. This test knows the packets only by their boxes. */
#ifndef GN_CPU_LANES_MOTION_HUDDLE_H
#define GN_CPU_LANES_MOTION_HUDDLE_H

#include "cpu/lanes/tile.h"
#include "scene/motion/reel.h"

typedef struct gn_huddle {
    gn_node boxes; /* of the packets */
    gn_bits packets;
    gn_vec3 centre;
    double radius;
} gn_huddle;

/* Bounds the chosen receivers, which are by packet. There must be some. */
#define gn_huddle_bound GN_TIERED(gn_huddle_bound)
void gn_huddle_bound(gn_huddle *huddle, const gn_tile *tile, const gn_bits chosen[GN_GROUP]);

/* The packets that have a world's shapes within `margin` of their way to a light of no size. */
#define gn_huddle_under_world GN_TIERED(gn_huddle_under_world)
gn_bits gn_huddle_under_world(const gn_huddle *huddle, const gn_world *world,
                              const gn_emitter *light, float margin);

/* Likewise for any step of a reel, and any point of a light. */
#define gn_huddle_under_reel GN_TIERED(gn_huddle_under_reel)
gn_bits gn_huddle_under_reel(const gn_huddle *huddle, const gn_reel *reel, const gn_emitter *light,
                             float margin);

#endif
