/* Floats choose the triangle; the point on it is then found in doubles and kept within its edges,
 * so that it lies on the surface however far the ray has come. */
#include "cpu/lanes/hit.h"

typedef struct surfaces {
    _Alignas(64) double point[3][GN_GROUP];
    gn_group normal[3], distance, u, v;
} surfaces;

GN_INLINE gn_vec3 column(const double rows[3][GN_GROUP], int lane)
{
    return (gn_vec3){rows[0][lane], rows[1][lane], rows[2][lane]};
}

GN_INLINE gn_vec3 member(const gn_group xyz[3], int lane)
{
    return (gn_vec3){xyz[0].at[lane], xyz[1].at[lane], xyz[2].at[lane]};
}

/* NaN becomes 0. */
GN_INLINE double clamp(double weight, double most)
{
    weight = weight > 0 ? weight : 0;
    return weight < most ? weight : most;
}

/* Moeller and Trumbore's weights, in a loop with no branches that the compiler vectorises. */
static void find_surfaces(const gn_met *restrict met, gn_group (*restrict corners)[3],
                          surfaces *restrict found)
{
    for (int lane = 0; lane < GN_GROUP; lane++) {
        gn_vec3 origin = column(met->origin, lane), direction = column(met->direction, lane);
        gn_vec3 corner = member(corners[0], lane);
        gn_vec3 first = gn_vec3_sub(member(corners[1], lane), corner);
        gn_vec3 second = gn_vec3_sub(member(corners[2], lane), corner);
        gn_vec3 normal = gn_vec3_cross(first, second);
        gn_vec3 moment = gn_vec3_cross(direction, gn_vec3_sub(origin, corner));
        double approach = gn_vec3_dot(normal, direction), inverse = 1 / approach;
        double u = clamp(gn_vec3_dot(moment, second) * inverse, 1);
        double v = clamp(-gn_vec3_dot(moment, first) * inverse, 1 - u);
        gn_vec3 point = gn_vec3_step(gn_vec3_step(corner, first, u), second, v);
        double scale = copysign(1 / gn_vec3_length(normal), -approach);

        found->point[0][lane] = point.x;
        found->point[1][lane] = point.y;
        found->point[2][lane] = point.z;
        found->normal[0].at[lane] = (float)(normal.x * scale);
        found->normal[1].at[lane] = (float)(normal.y * scale);
        found->normal[2].at[lane] = (float)(normal.z * scale);
        found->distance.at[lane] = (float)(gn_vec3_dot(gn_vec3_sub(point, origin), direction) /
                                           gn_vec3_dot(direction, direction));
        found->u.at[lane] = (float)u;
        found->v.at[lane] = (float)v;
    }
}

void gn_hits_describe(const gn_world *world, const gn_met *met, gn_bits wanted, gn_hit *hits,
                      size_t row_length)
{
    gn_group corners[3][3] = {0};
    GN_EACH_BIT (lane, wanted) {
        gn_triangle_ref triangle = met->triangles[lane];
        for (int i = 0; triangle.placement && i < 3; i++) {
            float xyz[3];
            gn_placement_read_corner(triangle.placement, triangle.leaf, triangle.member, i, xyz);
            for (int axis = 0; axis < 3; axis++)
                corners[i][axis].at[lane] = xyz[axis];
        }
    }
    surfaces found;
    find_surfaces(met, corners, &found);

    GN_EACH_BIT (lane, wanted) {
        gn_triangle_ref triangle = met->triangles[lane];
        const gn_placement *placement = triangle.placement;
        gn_hit *hit = &hits[lane / 4 * row_length + lane % 4];
        if (!placement) {
            *hit = (gn_hit){{NAN, NAN, NAN},
                            .distance = INFINITY,
                            .mesh = GN_NONE,
                            .instance = GN_NONE,
                            .triangle = GN_NONE};
            continue;
        }
        for (int axis = 0; axis < 3; axis++) {
            hit->position[axis] = found.point[axis][lane] + gn_vec3_get(world->origin, axis);
            hit->normal[axis] = found.normal[axis].at[lane];
        }
        hit->distance = found.distance.at[lane];
        hit->u = found.u.at[lane];
        hit->v = found.v.at[lane];
        hit->mesh = placement->mesh;
        hit->instance = placement->instance;
        hit->triangle = placement->shape->numbers[gn_leaf_first(triangle.leaf) + triangle.member];
        /* Rounding can give a ray a sliver of a triangle that has no area, and so no normal. */
        if (isnan(found.normal[0].at[lane]))
            gn_vec3_to_floats(gn_vec3_normalize(gn_vec3_scale(column(met->direction, lane), -1)),
                              hit->normal);
    }
}
