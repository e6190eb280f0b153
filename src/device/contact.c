/* No self-shadowing, and no epsilon from the user.
 *
 * A receiver is first moved off its surface by the rounding of its own numbers (see tile.c). That
 * is as small as can be, since it shifts shadows. What it leaves is settled here, by rules that
 * shift nothing and let no light through a wall that the receiver stands beside:
 *
 * - With a normal, a surface that is parallel to the receiver's and within the slack is its own.
 * - With a camera, the receiver has been moved to the side that is seen, so only the rounding of
 *   the triangle itself is forgiven.
 * - With neither, a hit is forgiven while the ray is still beneath some surface that the receiver
 *   lies on. That need not be the one hit: near a convex edge, the ray comes out next door. */
#include "device/contact.h"

/* Boxes are culled in floats, with room for this share of their coordinates. */
#define BOX_ROUNDING 0x1p-20f

typedef struct facet {
    gn_vec3 corners[3];
    gn_vec3 normal;  /* unit, or zero if there is no area */
    double rounding; /* of the corners, along the normal */
} facet;

static gn_vec3 absolute(gn_vec3 a)
{
    return (gn_vec3){fabs(a.x), fabs(a.y), fabs(a.z)};
}

static facet facet_of(gn_triangle_ref triangle)
{
    facet f;
    gn_bounds reach = gn_bounds_empty();
    for (int i = 0; i < 3; i++) {
        f.corners[i] = gn_placement_corner(triangle.placement, triangle.leaf, triangle.member, i);
        reach = gn_bounds_include(reach, absolute(f.corners[i]));
    }
    f.normal = gn_vec3_normalize(gn_vec3_cross(gn_vec3_sub(f.corners[1], f.corners[0]),
                                               gn_vec3_sub(f.corners[2], f.corners[0])));
    f.rounding = gn_vec3_dot(absolute(f.normal), reach.max) * 0x1p-22;
    return f;
}

static double height_above(const facet *f, gn_vec3 point)
{
    return gn_vec3_dot(f->normal, gn_vec3_sub(point, f->corners[0]));
}

static double distance_to_segment(gn_vec3 point, gn_vec3 a, gn_vec3 b)
{
    gn_vec3 along = gn_vec3_sub(b, a), offset = gn_vec3_sub(point, a);
    double t = fmin(fmax(gn_vec3_dot(offset, along) / gn_vec3_dot(along, along), 0), 1);
    return gn_vec3_length(gn_vec3_step(offset, along, -t));
}

/* The distance to a facet if that is at most `limit`, and otherwise infinity. */
static double distance_within(const facet *f, gn_vec3 point, double limit)
{
    double height = fabs(height_above(f, point)), least = INFINITY;
    if (height > limit || gn_vec3_dot(f->normal, f->normal) == 0)
        return INFINITY;
    bool is_over = true;
    for (int i = 0; i < 3; i++) {
        gn_vec3 a = f->corners[i], b = f->corners[(i + 1) % 3];
        if (gn_vec3_dot(gn_vec3_cross(gn_vec3_sub(b, a), gn_vec3_sub(point, a)), f->normal) >= 0)
            continue;
        least = fmin(least, distance_to_segment(point, a, b));
        is_over = false;
    }
    return is_over ? height : least <= limit ? least : INFINITY;
}

static bool is_within(const facet *f, gn_vec3 point, double distance)
{
    return isfinite(distance_within(f, point, distance + f->rounding));
}

/* Visits the triangles within `distance` of `origin`, until a visit returns true. */
typedef struct search {
    bool (*visit)(struct search *s, gn_triangle_ref triangle);
    const gn_world *world;
    gn_vec3 origin, direction, hit;
    double distance;
    bool takes_glass;
    gn_triangle_ref nearest;
} search;

/* Whether it is a surface that the ray has not yet come out of at `hit`. */
static bool is_beneath(search *s, gn_triangle_ref triangle)
{
    facet f = facet_of(triangle);
    double risen = height_above(&f, s->hit) * copysign(1, gn_vec3_dot(f.normal, s->direction));
    return risen <= f.rounding + s->world->magnitude * 0x1p-21 &&
           is_within(&f, s->origin, s->distance);
}

static bool keep_nearest(search *s, gn_triangle_ref triangle)
{
    facet f = facet_of(triangle);
    double distance = distance_within(&f, s->origin, s->distance);
    if (isfinite(distance)) {
        s->distance = distance;
        s->nearest = triangle;
    }
    return false;
}

/* One part of some boxes in a tree's coordinates: gives those that are out of the search's reach.
 */
GN_INLINE gn_bits far_boxes(const search *s, const gn_placement *placement, lanes3 centre,
                            lanes3 extent, int part)
{
    lanes3 rounded =
        lanes3_step(extent, lanes3_add(lanes3_abs(centre), extent), lanes_splat(BOX_ROUNDING));
    gn_bits far = 0;
    for (int row = 0; row < 3; row++) {
        const float *m = gn_tree_to_local(placement)[row];
        double origin = gn_vec3_get(s->origin, row);
        float room =
            (float)(s->distance + (s->distance + fabs(origin) + fabsf(m[3])) * BOX_ROUNDING);
        lanes offset = lanes3_dot(lanes3_splat(m), centre) + (float)(m[3] - origin);
        far |= lanes_negative(
            lanes3_dot(lanes3_abs(lanes3_splat(m)), rounded) + room - lanes_abs(offset), part);
    }
    return far;
}

static gn_bits near_children(const search *s, const gn_placement *placement, const gn_node *node)
{
    gn_bits near = gn_node_children(node);
    GN_EACH_PART (part)
        near &= ~far_boxes(s, placement, lanes3_load(node->centre, part),
                           lanes3_load(node->extent, part), part);
    return near;
}

/* Corners that lie between two time keys are not stored, so all such triangles pass. */
static gn_bits near_members(const search *s, const gn_placement *placement, uint32_t leaf)
{
    size_t count = gn_leaf_count(leaf);
    const float *rows = placement->shape->corners + 9 * (size_t)gn_leaf_first(leaf);
    gn_bits near = gn_leaf_members(leaf);
    if (placement->shape->later_corners)
        return near;
    GN_EACH_PART (part) {
        lanes centre[3], extent[3];
        for (size_t axis = 0; axis < 3; axis++) {
            const float *row = rows + axis * count + part;
            lanes a = lanes_load(row), b = lanes_load(row + 3 * count),
                  c = lanes_load(row + 6 * count);
            lanes low = lanes_min3(a, b, c), high = lanes_max3(a, b, c);
            centre[axis] = (high + low) * 0.5f;
            extent[axis] = (high - low) * 0.5f;
        }
        near &= ~far_boxes(s, placement, (lanes3){centre[0], centre[1], centre[2]},
                           (lanes3){extent[0], extent[1], extent[2]}, part);
    }
    return near;
}

/* `placement` is NULL in the world's own tree. */
static bool search_link(search *s, const gn_placement *placement, uint32_t link)
{
    if (!gn_link_is_leaf(link)) {
        const gn_node *node = &(placement ? placement->shape->tree : s->world->tree).nodes[link];
        GN_EACH_BIT (child, near_children(s, placement, node))
            if (search_link(s, placement, node->links[child]))
                return true;
        return false;
    }
    if (!placement) {
        placement = &s->world->placements[gn_leaf_first(link)];
        return (s->takes_glass ? placement->shape->corners != NULL
                               : !gn_shape_is_probed(placement->shape)) &&
               search_link(s, placement, placement->shape->tree.node_count - 1);
    }
    GN_EACH_BIT (member, near_members(s, placement, link))
        if (s->visit(s, (gn_triangle_ref){placement, link, member}))
            return true;
    return false;
}

gn_triangle_ref gn_contact_nearest(const gn_world *world, gn_vec3 point, double *distance)
{
    search s = {keep_nearest, world, point, .distance = *distance, .takes_glass = true};
    if (world->placement_count)
        search_link(&s, NULL, world->tree.node_count - 1);
    *distance = s.distance;
    return s.nearest;
}

static bool is_still_beneath(const gn_query *query, gn_vec3 origin, gn_vec3 direction,
                             const facet *f)
{
    /* The receiver has already slid toward the light by its tolerance. */
    search s = {is_beneath, query->world, origin, gn_vec3_normalize(direction),
                .distance = 2 * query->receivers.tolerance + gn_contact_slack(query->world)};
    if (is_within(f, origin, s.distance))
        return true;
    double t = -height_above(f, origin) / gn_vec3_dot(f->normal, s.direction);
    if (!(t >= 0 && t <= gn_contact_range(query)))
        return false;
    s.hit = gn_vec3_step(origin, s.direction, t);
    return search_link(&s, NULL, query->world->tree.node_count - 1);
}

int gn_contact_side(const gn_query *query, const gn_shadow_ray *ray, gn_triangle_ref triangle)
{
    facet f = facet_of(triangle);
    gn_vec3 origin = gn_vec3_from_floats(ray->origin), normal = gn_vec3_from_floats(ray->normal);
    gn_vec3 direction = gn_vec3_from_floats(ray->direction);
    double height = height_above(&f, origin), slack = f.rounding + gn_contact_slack(query->world);

    bool is_forgiven;
    if (gn_vec3_dot(normal, normal) > 0)
        is_forgiven = fabs(height) <= slack && fabs(gn_vec3_dot(normal, f.normal)) > 0.7;
    else if (query->receivers.camera && query->receivers.tolerance == 0)
        is_forgiven = fabs(height) <= f.rounding;
    else
        is_forgiven = is_still_beneath(query, origin, direction, &f);

    if (!query->emitter->is_distant && query->emitter->shape == GN_EMITTER_POINT)
        is_forgiven |= fabs(height_above(&f, gn_vec3_from_floats(query->emitter->centre))) <= slack;
    return is_forgiven ? 0 : (height < 0) - (height > 0);
}
