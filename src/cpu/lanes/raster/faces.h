/* Draws the faces of a shadow volume into a bin. */
#ifndef GN_CPU_LANES_RASTER_FACES_H
#define GN_CPU_LANES_RASTER_FACES_H

#include "cpu/lanes/raster/draw.h"
#include "cpu/lanes/triangle.h"
#include "device/volume.h"

/* A volume as a bin sees it. */
typedef struct gn_volume_view {
    gn_bin *bin;
    const gn_volume *volume;
    gn_bin_projection near; /* takes a point to its place in the picture */
    gn_bin_projection far;  /* and to that of its shadow at infinity */
} gn_volume_view;

/* Edges whose sides are to be drawn, gathered so as to fill the lanes. */
typedef struct gn_side_batch {
    gn_side_group edges;
    int count;
    const gn_volume_view *view;
} gn_side_batch;

/* Draws and empties the batch. An edge from a to b has the side b, a, a', b', where a' and b' are
 * at infinity. For a sun those two are one point. */
GN_INLINE void gn_side_batch_draw(gn_side_batch *sides)
{
    const gn_volume_view *view = sides->view;
    const gn_group *a = sides->edges.ends[0], *b = sides->edges.ends[1];
    gn_batch batch = {.points = {b, a, a},
                      .projections = {&view->near, &view->near, &view->far},
                      .members = (1u << sides->count) - 1,
                      .turns = GN_TURN_EITHER,
                      .weights = &sides->edges.multiplicity};
    gn_bin_draw(view->bin, &batch);
    batch.points[2] = b;
    batch.projections[1] = &view->far;
    if (!view->volume->light.is_distant)
        gn_bin_draw(view->bin, &batch);
    sides->count = 0;
}

/* Adds the edge between one member of two groups of points. */
GN_INLINE void gn_side_batch_add(gn_side_batch *sides, const gn_group from[3], const gn_group to[3],
                                 int member, int32_t multiplicity)
{
    if (sides->count == GN_GROUP)
        gn_side_batch_draw(sides);
    int place = sides->count++;
    for (int axis = 0; axis < 3; axis++) {
        sides->edges.ends[0][axis].at[place] = from[axis].at[member];
        sides->edges.ends[1][axis].at[place] = to[axis].at[member];
    }
    sides->edges.multiplicity.at[place] = multiplicity;
}

/* `projection` is the view's `near` or `far`. A far cap is the near one turned over. */
GN_INLINE void gn_bin_draw_caps(const gn_volume_view *view, const gn_bin_projection *projection,
                                const gn_leaf *leaf, gn_bits members, const gn_int_group *facings)
{
    int turn = projection == &view->far;
    gn_bin_draw(view->bin, &(gn_batch){.points = {leaf->corners[0], leaf->corners[1 + turn],
                                                  leaf->corners[2 - turn]},
                                       .projections = {projection, projection, projection},
                                       .members = members,
                                       .turns = GN_TURN_EITHER,
                                       .weights = facings});
}

/* Draws all the sides that the volume has stored. */
#define gn_bin_draw_sides GN_TIERED(gn_bin_draw_sides)
void gn_bin_draw_sides(const gn_volume_view *view);

/* For a volume that is left in prisms, and a bin that counts behind its receivers: makes the
 * stencil `sign` where they are in shadow. `lens` has the bin as its window. */
#define gn_bin_count_prisms GN_TIERED(gn_bin_count_prisms)
void gn_bin_count_prisms(const gn_volume_view *view, const gn_lens *lens, int32_t sign);

#endif
