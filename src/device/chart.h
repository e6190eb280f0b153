/* A chart is the scene as a light of no size sees it: every polygon projected on to the unit sphere
 * round the light, or on to a plane square to a sun, under a tree that finds those that overlap. */
#ifndef GN_DEVICE_CHART_H
#define GN_DEVICE_CHART_H

#include "device/contact.h"

#include <gnomon/planar.h>

/* Up to 16 neighbouring triangles where they stand in the world: one leaf of one placement. */
typedef struct gn_sheaf {
    const gn_placement *placement;
    uint32_t leaf;
} gn_sheaf;

/* A point's place on the chart is the unit vector to it from the light. For a sun it is the point
 * itself along `axes`, the last of which leads away from the sun. */
typedef struct gn_chart {
    gn_emitter light;
    float axes[3][3];
    const gn_sheaf *sheaves;
    gn_tree tree; /* a leaf's first is the number of its one sheaf */
} gn_chart;

/* Given the box round some points' places, one round the places of their convex hull. */
GN_INLINE gn_box gn_chart_cover(const gn_chart *chart, gn_box box)
{
    float rounding = fmaxf(gn_quad_magnitude(box.low), gn_quad_magnitude(box.high)) * 0x1p-19f;
    box = (gn_box){box.low - rounding, box.high + rounding};
    if (chart->light.is_distant)
        return box;

    /* Between unit vectors that a ball of radius r holds, none is shorter than sqrt(1 - r^2). */
    const quad one = {1, 1, 1, 1};
    quad half = (box.high - box.low) * 0.5f;
    float shortest_squared = 1 - (half[0] * half[0] + half[1] * half[1] + half[2] * half[2]);
    if (!(shortest_squared > 0.01f))
        return (gn_box){-one, one};
    float stretch = 1 / sqrtf(shortest_squared);
    return (gn_box){quad_max(quad_min(box.low, box.low * stretch), -one),
                    quad_min(quad_max(box.high, box.high * stretch), one)};
}

/* A patch of receivers, as a rectangle in their plane. It may have no size. */
typedef struct gn_rectangle {
    gn_vec3 centre, axes[2]; /* the axes have unit length */
    double halves[2];
    gn_vec3 normal; /* toward the light's side: axes[0] x axes[1] */
    double level;   /* a caster has a corner p with normal . p above this */
} gn_rectangle;

/* Some triangles of one sheaf. */
typedef struct gn_casters {
    uint32_t sheaf;
    gn_bits members;
} gn_casters;

/* The casters that may shade a patch. Those beyond `room` are counted but not stored. */
typedef struct gn_caster_list {
    gn_casters *entries;
    size_t room, count;
    size_t most;     /* the search ends once the count is above this */
    bool covers_all; /* one caster shades the whole patch, so the list was left unfinished */
} gn_caster_list;

/* A receiver, moved just off its surface. */
typedef struct gn_receiver {
    float position[3]; /* in the local frame */
    float normal[3];   /* zero if it has none */
    float leeway;      /* how far it may be from its surface */
} gn_receiver;

/* A plane that receives shadows: normal . p + offset = 0 in the local frame. */
typedef struct gn_floor {
    gn_vec3 normal; /* of unit length */
    double offset;
    double thickness; /* its own surface lies within this distance, on either side */
} gn_floor;

#endif
