/* Shadow rays, one a thread: for the receivers that other shaders leave over, and for all of them
 * where a beam has nothing to offer.
 *
 * SOFT: the light has a size, and a group takes one receiver, with a thread for each sample.
 * PLANAR: planar shadows. CUTOUTS, HEIGHTS: the scene has those. */
#version 430 core
#extension GL_GOOGLE_include_directive : require
#include "gl/shaders/fan.glsl"
#include "gl/shaders/heights.glsl"
#include "gl/shaders/planes.glsl"
#include "gl/shaders/walk.glsl"

layout(local_size_x = FAN_SIZE) in;

layout(location = 0) uniform uint first_group;
layout(location = 1) uniform bool takes_all;

#ifdef SOFT
const bool IS_SOFT = true;
#else
const bool IS_SOFT = false;
#endif

bool is_near_edge(dvec3 point, dvec3 from, dvec3 to, double limit)
{
    dvec3 along = to - from, offset = point - from;
    offset -= along * clamp(dot(offset, along) / dot(along, along), 0.0lf, 1.0lf);
    return dot(offset, offset) <= limit * limit;
}

/* Whether a point is on a triangle, as nearly as a receiver is taken to be on its surface. */
bool lies_on(facet f, triangle t, vec3 point)
{
    float limit = 2.0 * tolerance + contact_slack + f.rounding;
    if (abs(height_above(f, t, point)) > limit || f.normal == dvec3(0.0))
        return false;
    dvec3 p = dvec3(point), a = dvec3(t.a), b = dvec3(t.b), c = dvec3(t.c);
    bool is_over = true;
    for (int edge = 0; edge < 3; edge++) {
        if (is_near_edge(p, a, b, double(limit)))
            return true;
        is_over = is_over && dot(cross(b - a, p - a), f.normal) >= 0.0lf;
        dvec3 first = a;
        a = b;
        b = c;
        c = first;
    }
    return is_over;
}

/* A receiver with no normal and no camera forgives a hit while its ray is still beneath some
 * surface that it lies on. `hit` is the farthest that needs forgiving, as a length along the ray.
 */
bool is_still_beneath(ray shadow, int face, vec3 direction, float hit)
{
    float limit = 2.0 * tolerance + contact_slack;
    walk_begin(region(face, shadow.origin, vec2(0.0), vec3(-limit), vec3(limit)));
    for (uint leaf = walk_on(); leaf != NO_LINK; leaf = walk_on())
        for (int i = 0; i < leaf_count(leaf) && walk_tree.shape != SHAPE_HEIGHTS; i++) {
            triangle t =
                triangle_at(walk_map, walk_placement, walk_tree.items + 3 * (leaf_first(leaf) + i));
            facet f = facet_of(t);
            float rate = dot(vec3(f.normal), direction);
            float risen = height_above(f, t, shadow.origin) * sign(rate) + hit * abs(rate);
            if (risen <= f.rounding + 2.0 * ROUNDING * world_magnitude &&
                lies_on(f, t, shadow.origin))
                return true;
        }
    return false;
}

bool is_blocked(receiver r, vec3 direction, int own_plane)
{
    int face = face_of(direction);
    ray shadow = ray_from(r, direction, face);
    vec3 unit = normalize(turn(direction, face));
    float farthest_doubt = -1.0;
#ifdef HEIGHTS
    vec3 room = vec3(2.0 * contact_slack); /* a height field's rays start that much higher */
#else
    vec3 room = vec3(0.0);
#endif
    walk_begin(
        region(face, shadow.origin, shadow.slopes, -room, room + vec3(0.0, 0.0, shadow.reach)));
    for (uint leaf = walk_on(); leaf != NO_LINK; leaf = walk_on()) {
#ifdef HEIGHTS
        if (walk_tree.shape == SHAPE_HEIGHTS) {
            if (crosses_block(r, direction, walk_placement, walk_tree.items, leaf_first(leaf)))
                return true;
            continue;
        }
#endif
        for (int i = 0; i < leaf_count(leaf); i++) {
            triangle t =
                triangle_at(walk_map, walk_placement, walk_tree.items + 3 * (leaf_first(leaf) + i));
#ifdef PLANAR
            int met = meet_projection(shadow, t, own_plane, face);
#else
            int met = meet_triangle(shadow, t, IS_SOFT);
            if (met == UNDECIDED) {
                facet f = facet_of(t);
                float hit = abs(height_above(f, t, shadow.origin) / dot(vec3(f.normal), unit));
                if (!lies_on(f, t, shadow.origin))
                    farthest_doubt = max(farthest_doubt, hit);
            }
#endif
            if (met == BLOCKED || farthest_doubt > contact_range)
                return true;
        }
    }
    return farthest_doubt >= 0.0 && !is_still_beneath(shadow, face, unit, farthest_doubt);
}

bool sees(receiver r, vec3 direction)
{
    int own_plane = 0;
#ifdef PLANAR
    own_plane = plane_of(r);
#endif
    return is_above_horizon(r, direction) &&
           (direction == vec3(0.0) || !is_blocked(r, direction, own_plane));
}

bool take_receiver(uint slot, out receiver r)
{
    if (!takes_all && slot >= leftover_count)
        return false;
    return read_receiver(takes_all ? slot : leftovers[slot], r);
}

#ifdef SOFT

shared uint open[2];

void main()
{
    receiver r;
    uint index = gl_LocalInvocationIndex;
    bool is_wanted = take_receiver(first_group + gl_WorkGroupID.x, r);
    if (index < 2u)
        open[index] = 0u;
    memoryBarrierShared();
    barrier();
    if (is_wanted && index < fan_size && !is_inside_light(r) &&
        sees(r, fan_direction(fan_of(r), r, index)))
        atomicOr(open[index / 32u], 1u << index % 32u);
    memoryBarrierShared();
    barrier();
    if (is_wanted && index == 0u && is_inside_light(r))
        settle(r, vec3(1.0));
    else if (is_wanted && index == 0u)
        add_fan(r, uvec2(open[0], open[1]));
    check_loops();
}

#else

void main()
{
    receiver r;
    if (take_receiver(FAN_SIZE * first_group + gl_GlobalInvocationID.x, r))
        add_term(r, float(sees(r, toward_light(r.position))));
    check_loops();
}

#endif
