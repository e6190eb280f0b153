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

/* The triangle that a lane's ray has met. */
typedef struct facet {
    gn_vec3 corner, first, second; /* one corner, and the edges from it */
} facet;

GN_INLINE facet facet_of(gn_group (*corners)[3], int lane)
{
    gn_vec3 corner = member(corners[0], lane);
    return (facet){corner, gn_vec3_sub(member(corners[1], lane), corner),
                   gn_vec3_sub(member(corners[2], lane), corner)};
}

/* NaN becomes 0. Within a longer loop, GCC would make branches of this and not vectorise it. */
GN_INLINE void clamp_weights(double u[GN_GROUP], double v[GN_GROUP])
{
    for (int lane = 0; lane < GN_GROUP; lane++) {
        u[lane] = u[lane] > 0 ? u[lane] : 0;
        v[lane] = v[lane] > 0 ? v[lane] : 0;
    }
    for (int lane = 0; lane < GN_GROUP; lane++)
        u[lane] = u[lane] < 1 ? u[lane] : 1;
    for (int lane = 0; lane < GN_GROUP; lane++)
        v[lane] = v[lane] < 1 - u[lane] ? v[lane] : 1 - u[lane];
}

/* Moeller and Trumbore's weights, in loops with no branches that the compiler vectorises. Inlined,
 * GCC would peel the first and leave it scalar. */
static __attribute__((noinline)) void find_surfaces(const gn_exact_rays *restrict rays,
                                                    gn_group (*restrict corners)[3],
                                                    surfaces *restrict found)
{
    _Alignas(64) double u[GN_GROUP], v[GN_GROUP];
    for (int lane = 0; lane < GN_GROUP; lane++) {
        gn_vec3 origin = column(rays->origin, lane), direction = column(rays->direction, lane);
        facet f = facet_of(corners, lane);
        gn_vec3 normal = gn_vec3_cross(f.first, f.second);
        gn_vec3 moment = gn_vec3_cross(direction, gn_vec3_sub(origin, f.corner));
        double approach = gn_vec3_dot(normal, direction), inverse = 1 / approach;
        double scale = copysign(1 / gn_vec3_length(normal), -approach);
        u[lane] = gn_vec3_dot(moment, f.second) * inverse;
        v[lane] = -gn_vec3_dot(moment, f.first) * inverse;
        found->normal[0].at[lane] = (float)(normal.x * scale);
        found->normal[1].at[lane] = (float)(normal.y * scale);
        found->normal[2].at[lane] = (float)(normal.z * scale);
    }
    clamp_weights(u, v);
    for (int lane = 0; lane < GN_GROUP; lane++) {
        gn_vec3 origin = column(rays->origin, lane), direction = column(rays->direction, lane);
        facet f = facet_of(corners, lane);
        gn_vec3 point = gn_vec3_step(gn_vec3_step(f.corner, f.first, u[lane]), f.second, v[lane]);
        found->point[0][lane] = point.x;
        found->point[1][lane] = point.y;
        found->point[2][lane] = point.z;
        found->distance.at[lane] = (float)(gn_vec3_dot(gn_vec3_sub(point, origin), direction) /
                                           gn_vec3_dot(direction, direction));
        found->u.at[lane] = (float)u[lane];
        found->v.at[lane] = (float)v[lane];
    }
}

void gn_finds_take(gn_finds *found, const gn_world *world, const gn_placement *placement,
                   const gn_probe *probe, gn_bits rays)
{
    GN_EACH_PART (part) {
        lane_mask mask = mask_from_bits(rays, part);
        for (int axis = 0; axis < 3; axis++) {
            gn_probe_keep(found->point[axis].at + part, mask,
                          lanes_load(probe->point[axis].at + part));
            gn_probe_keep(found->normal[axis].at + part, mask,
                          lanes_load(probe->normal[axis].at + part));
        }
        gn_probe_keep(found->u.at + part, mask, lanes_load(probe->u.at + part));
        gn_probe_keep(found->v.at + part, mask, lanes_load(probe->v.at + part));
        gn_set_where(found->placement + part, mask, (uint32_t)(placement - world->placements));
    }
    GN_EACH_BIT (ray, rays)
        found->member[ray] = probe->item[ray];
}

/* Brings a probed surface from its shape's coordinates into `all`. */
static void place_surface(const gn_placement *placement, const gn_exact_rays *rays,
                          const gn_finds *found, int lane, surfaces *all)
{
    gn_vec3 given = member(found->point, lane), normal = {0, 0, 0};
    for (int axis = 0; axis < 3; axis++) {
        const float *row = placement->to_local[axis];
        all->point[axis][lane] = gn_vec3_dot(gn_vec3_from_floats(row), given) + row[3];
        normal = gn_vec3_step(normal, gn_vec3_from_floats(placement->to_shape[axis]),
                              found->normal[axis].at[lane]);
    }
    gn_vec3 direction = column(rays->direction, lane);
    gn_vec3 point = {all->point[0][lane], all->point[1][lane], all->point[2][lane]};
    double scale = copysign(1 / gn_vec3_length(normal), -gn_vec3_dot(normal, direction));
    for (int axis = 0; axis < 3; axis++)
        all->normal[axis].at[lane] = (float)(gn_vec3_get(normal, axis) * scale);
    all->distance.at[lane] =
        (float)(gn_vec3_dot(gn_vec3_sub(point, column(rays->origin, lane)), direction) /
                gn_vec3_dot(direction, direction));
    all->u.at[lane] = found->u.at[lane];
    all->v.at[lane] = found->v.at[lane];
}

/* The lanes that have met the same triangle as `lane`. */
GN_INLINE gn_bits lanes_like(const gn_finds *found, int lane)
{
    gn_bits others = 0;
    GN_EACH_PART (part)
        others |= mask_to_bits(
            int_lanes_nonzero(
                (int_lanes_load(found->placement + part) ^ (int32_t)found->placement[lane]) |
                (int_lanes_load(found->leaf + part) ^ (int32_t)found->leaf[lane]) |
                (int_lanes_load(found->member + part) ^ (int32_t)found->member[lane])),
            part);
    return GN_WHOLE_GROUP & ~others;
}

/* Neighbours often share a triangle, which is then read once. */
GN_INLINE void read_corners(const gn_world *world, const gn_finds *found, gn_bits wanted,
                            gn_group corners[3][3])
{
    while (wanted) {
        gn_triangle_ref triangle = gn_finds_triangle(found, world, gn_bits_first(wanted));
        gn_bits sharing = lanes_like(found, gn_bits_first(wanted));
        wanted &= ~sharing;
        if (!triangle.placement || gn_shape_is_probed(triangle.placement->shape))
            continue;
        for (int i = 0; i < 3; i++) {
            float xyz[3];
            gn_placement_read_corner(triangle.placement, triangle.leaf, triangle.member, i, xyz);
            for (int axis = 0; axis < 3; axis++)
                GN_EACH_PART (part)
                    gn_probe_keep(corners[i][axis].at + part, mask_from_bits(sharing, part),
                                  lanes_splat(xyz[axis]));
        }
    }
}

void gn_hits_describe(const gn_world *world, const gn_exact_rays *rays, const gn_finds *found,
                      gn_bits wanted, gn_hit *hits, size_t row_length)
{
    gn_group corners[3][3] = {0};
    read_corners(world, found, wanted, corners);
    surfaces all;
    find_surfaces(rays, corners, &all);

    GN_EACH_BIT (lane, wanted) {
        gn_hit *hit = &hits[lane / 4 * row_length + lane % 4];
        if (found->placement[lane] == GN_NONE) {
            *hit = (gn_hit){{NAN, NAN, NAN},
                            .distance = INFINITY,
                            .mesh = GN_NONE,
                            .instance = GN_NONE,
                            .triangle = GN_NONE};
            continue;
        }
        const gn_placement *placement = &world->placements[found->placement[lane]];
        hit->triangle = found->member[lane];
        if (gn_shape_is_probed(placement->shape))
            place_surface(placement, rays, found, lane, &all);
        else
            hit->triangle =
                placement->shape->numbers[gn_leaf_first(found->leaf[lane]) + found->member[lane]];
        for (int axis = 0; axis < 3; axis++) {
            hit->position[axis] = all.point[axis][lane] + gn_vec3_get(world->origin, axis);
            hit->normal[axis] = all.normal[axis].at[lane];
        }
        hit->distance = all.distance.at[lane];
        hit->u = all.u.at[lane];
        hit->v = all.v.at[lane];
        hit->mesh = placement->mesh;
        hit->instance = placement->instance;
        /* Rounding can give a ray a sliver of a triangle that has no area, and so no normal. */
        if (isnan(all.normal[0].at[lane]))
            gn_vec3_to_floats(gn_vec3_normalize(gn_vec3_scale(column(rays->direction, lane), -1)),
                              hit->normal);
    }
}
