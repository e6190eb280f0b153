/* Floats choose the triangle; the point on it is then found in doubles and kept within its edges,
 * so that it lies on the surface however far the ray has come. */
#include "cpu/hit.h"

static void remember(gn_triangle_ref triangle, gn_hit_cache *cache)
{
    const gn_placement *placement = triangle.placement;
    cache->triangle = triangle;
    cache->number = placement->shape->numbers[gn_leaf_first(triangle.leaf) + triangle.member];
    cache->corner = gn_placement_corner(placement, triangle.leaf, triangle.member, 0);
    for (int i = 0; i < 2; i++)
        cache->edges[i] = gn_vec3_sub(
            gn_placement_corner(placement, triangle.leaf, triangle.member, i + 1), cache->corner);
    gn_vec3 normal = gn_vec3_cross(cache->edges[0], cache->edges[1]);
    double inverse_area = 1 / gn_vec3_length(normal);
    cache->normal = gn_vec3_scale(normal, inverse_area);
    cache->gradients[0] =
        gn_vec3_scale(gn_vec3_cross(cache->edges[1], cache->normal), inverse_area);
    cache->gradients[1] =
        gn_vec3_scale(gn_vec3_cross(cache->normal, cache->edges[0]), inverse_area);
}

/* NaN becomes 0. */
static double clamp(double weight, double most)
{
    weight = weight > 0 ? weight : 0;
    return weight < most ? weight : most;
}

void gn_hit_describe(const gn_world *world, const gn_ray *ray, gn_triangle_ref triangle,
                     gn_hit_cache *cache, gn_hit *hit)
{
    if (!triangle.placement) {
        *hit = (gn_hit){{NAN, NAN, NAN},
                        .distance = INFINITY,
                        .mesh = GN_NONE,
                        .instance = GN_NONE,
                        .triangle = GN_NONE};
        return;
    }
    if (triangle.placement != cache->triangle.placement || triangle.leaf != cache->triangle.leaf ||
        triangle.member != cache->triangle.member)
        remember(triangle, cache);

    gn_vec3 offset = gn_vec3_sub(ray->origin, cache->corner);
    double approach = gn_vec3_dot(cache->normal, ray->direction);
    offset = gn_vec3_step(offset, ray->direction, -gn_vec3_dot(cache->normal, offset) / approach);
    double u = clamp(gn_vec3_dot(offset, cache->gradients[0]), 1);
    double v = clamp(gn_vec3_dot(offset, cache->gradients[1]), 1 - u);
    gn_vec3 point =
        gn_vec3_step(gn_vec3_step(cache->corner, cache->edges[0], u), cache->edges[1], v);
    double distance = gn_vec3_dot(gn_vec3_sub(point, ray->origin), ray->direction) /
                      gn_vec3_dot(ray->direction, ray->direction);
    point = gn_vec3_add(point, world->origin);
    *hit = (gn_hit){{point.x, point.y, point.z},
                    .distance = (float)distance,
                    .u = (float)u,
                    .v = (float)v,
                    .mesh = triangle.placement->mesh,
                    .instance = triangle.placement->instance,
                    .triangle = cache->number};
    /* Rounding can give a ray a sliver of a triangle that has no area, and so no normal. */
    gn_vec3_to_floats(isnan(approach) ? gn_vec3_normalize(gn_vec3_scale(ray->direction, -1))
                                      : gn_vec3_scale(cache->normal, -copysign(1, approach)),
                      hit->normal);
}

void gn_world_span(const gn_world *world, const gn_ray *ray, double *enter, double *leave)
{
    gn_vec3 centre = gn_vec3_sub(gn_bounds_centre(world->bounds), world->origin);
    gn_vec3 offset = gn_vec3_sub(centre, ray->origin);
    double length = gn_vec3_length(ray->direction);
    double middle = gn_vec3_dot(offset, ray->direction) / length;
    double radius = 0.51 * gn_vec3_length(gn_bounds_size(world->bounds));
    *enter = (middle - radius) / length;
    *leave = (middle + radius) / length;
}
