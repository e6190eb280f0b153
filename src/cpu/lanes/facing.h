/* Which way triangles face a light. A volume's sides and caps must agree on it, so both ask here.
 */
#ifndef GN_CPU_LANES_FACING_H
#define GN_CPU_LANES_FACING_H

#include "base/lanes_ints.h"
#include "cpu/lanes/tile.h"
#include "cpu/lanes/triangle.h"

/* Loads a leaf, and finds for each triangle 1 if the light sees it counter-clockwise, -1 if
 * clockwise, and 0 if edge on. Gives those that are not edge on. */
GN_INLINE gn_bits gn_leaf_face_light(gn_leaf *leaf, const gn_placement *placement, uint32_t link,
                                     const gn_emitter *light, gn_int_group *facings)
{
    const lanes zero = {0};
    gn_bits casting = 0;
    gn_leaf_load(leaf, placement, link, (gn_axes){0, 1, 2, 1});
    GN_EACH_PART (part) {
        gn_triangles t = gn_leaf_part(leaf, part);
        lanes3 normal = lanes3_cross(lanes3_sub(t.corners[1], t.corners[0]),
                                     lanes3_sub(t.corners[2], t.corners[0]));
        lanes side = lanes3_dot(normal, gn_toward_light(light, t.corners[0]));
        lane_mask is_casting = lanes_less(zero, lanes_abs(side));
        int_group_store(facings, part,
                        int_lanes_select(is_casting, (int_lanes)side >> 31 | 1, (int_lanes){0}));
        casting |= mask_to_bits(is_casting, part);
    }
    return casting & leaf->members;
}

#endif
