#include "cpu/lanes/occlude.h"

bool gn_settle_doubt(const gn_query *query, const gn_shadow_ray *ray, const gn_leaf *leaf,
                     gn_bits members)
{
    gn_axes axes = gn_face_axes(gn_face_of(ray->direction));
    gn_lines line =
        gn_lines_along(gn_axes_splat(axes, ray->origin), gn_axes_splat(axes, ray->direction));
    GN_EACH_BIT (member, members) {
        gn_crossing c = gn_triangles_cross(gn_leaf_member(leaf, member), line);
        gn_triangle_ref triangle = {leaf->placement, leaf->link, member};
        if (gn_crossing_is_solid(&c, 0, leaf, member) &&
            (float)gn_contact_side(query, ray, triangle) * axes.sign * c.area[0] > 0)
            return true;
    }
    return false;
}
