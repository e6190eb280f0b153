/* What the techniques that work on whole polygons share: sheaves in lanes, and the chart's tree. */
#ifndef GN_CPU_LANES_POLYGONS_SHEAF_H
#define GN_CPU_LANES_POLYGONS_SHEAF_H

#include "cpu/lanes/tile.h"
#include "device/planes.h"

GN_INLINE gn_bits gn_sheaf_members(gn_sheaf sheaf)
{
    return (1u << gn_leaf_count(sheaf.leaf)) - 1;
}

/* One corner of each member, in the local frame. Lanes past the last member hold rubbish. */
GN_INLINE lanes3 gn_sheaf_corners(gn_sheaf sheaf, int corner, int part)
{
    const gn_placement *placement = sheaf.placement;
    size_t count = gn_leaf_count(sheaf.leaf);
    const float *x = placement->shape->corners + 9 * (size_t)gn_leaf_first(sheaf.leaf) +
                     3 * count * corner + part;
    lanes3 p = {lanes_load(x), lanes_load(x + count), lanes_load(x + 2 * count)};
    if (placement->is_identity)
        return p;
    return (lanes3){lanes3_apply_row(placement->to_local[0], p),
                    lanes3_apply_row(placement->to_local[1], p),
                    lanes3_apply_row(placement->to_local[2], p)};
}

/* The receivers of a packet that have the light above their horizon. */
GN_INLINE gn_bits gn_packet_facing(const gn_tile *tile, int packet)
{
    if (!tile->query->receivers.normals)
        return GN_WHOLE_GROUP;
    gn_bits facing = 0;
    GN_EACH_PART (part) {
        lanes3 toward =
            gn_toward_light(tile->query->emitter, lanes3_load(tile->position[packet], part));
        facing |= mask_to_bits(gn_is_above_horizon(lanes3_load(tile->normal[packet], part), toward),
                               part);
    }
    return facing;
}

/* Is handed a sheaf's number, and returns false to end the walk. */
typedef bool gn_sheaf_visitor(void *data, uint32_t sheaf);

/* Visits the sheaves whose projections may overlap a patch's. Returns false if it was ended. */
#define gn_chart_walk GN_TIERED(gn_chart_walk)
bool gn_chart_walk(const gn_chart *chart, const gn_rectangle *patch, gn_sheaf_visitor *visit,
                   void *data);

GN_INLINE lanes gn_leeway_at(const gn_leeway *leeway, lanes3 points)
{
    lanes fixed = leeway->least + leeway->per_size * lanes3_magnitude(points);
    if (leeway->per_distance == 0)
        return fixed;
    lanes distance = lanes3_magnitude(lanes3_sub(points, lanes3_splat(leeway->eye)));
    return fixed + distance * (leeway->per_distance + distance * leeway->per_square_distance);
}

#endif
