/* Culls boxes for rays that all end at one light, as cpu/lanes/beam.h does.
 *
 * Space is sheared so that one ray of the tile becomes the z axis. A receiver and a box each get
 * five keys, and the box can shade the receiver only if none of its keys is the smaller. With r the
 * slope of a sun's cone, they are r z + x, r z - x, the same in y, and z. With r the half-size of a
 * lamp and d the distance left to its far end, the first four are (r + x) / d and so on. The least
 * keys of a packet stand for all of its receivers. */
#ifndef BEAM_GLSL
#define BEAM_GLSL

#include "gl/shaders/triangle.glsl"

/* A light is too wide for a beam if its depth along z is more than this share of its distance, or
 * its rays' slopes stray further than this from the middle. */
const float DEEPEST_LIGHT = 0.6, WIDEST_CONE = 2.0;

/* Turned to its face. */
struct beam {
    int face;
    vec3 anchor; /* a lamp's centre, or any point near the receivers */
    vec2 slopes;
    vec2 spread; /* r */
    float depth; /* from a lamp's centre to its far end */
    float end;   /* the z that no ray goes beyond */
};

struct keys {
    vec4 sides;
    float z;
};

bool may_shade(keys box, vec4 sides, float z)
{
    return all(greaterThanEqual(box.sides, sides)) && box.z >= z;
}

/* The light's half-sizes once space is sheared along these slopes. */
vec3 light_extents(int face, vec2 slopes)
{
    mat3 axes = mat3(turn(light_u, face), turn(light_v, face), turn(light_w, face));
    vec3 x = vec3(1.0, 0.0, -slopes.x) * axes, y = vec3(0.0, 1.0, -slopes.y) * axes;
    vec3 z = vec3(0.0, 0.0, 1.0) * axes;
    vec3 extents = light_shape == EMITTER_RECT ? vec3(1.0) * mat3(abs(x), abs(y), abs(z))
                                               : vec3(length(x), length(y), length(z));
    return extents * (1.0 + 1.0 / 4096.0);
}

/* `direction` is not turned. */
bool is_narrow(vec3 direction, int face)
{
    direction = turn(direction, face);
    vec3 extents = light_extents(face, direction.xy / direction.z);
    return extents.z < DEEPEST_LIGHT * direction.z &&
           max(extents.x, extents.y) < WIDEST_CONE * (direction.z - extents.z);
}

/* The beam along the ray from `point`. A lamp that has depth must still be widened. */
beam beam_through(vec3 point, int face)
{
    vec3 direction = turn(toward_light(point), face);
    precise vec2 slopes = direction.xy * (1.0 / direction.z);
#ifdef SOFT
    vec3 extents = light_extents(face, slopes);
#else
    vec3 extents = vec3(0.0);
#endif
    if (is_distant)
        return beam(face, turn(point, face), slopes,
                    extents.xy / (direction.z - extents.z) + FRAME_SLACK, 0.0, HUGE);
    return beam(face, turn(light_centre, face), slopes, extents.xy, extents.z, extents.z);
}

vec3 shear(beam b, vec3 point)
{
    point -= b.anchor;
    return vec3(point.xy - b.slopes * point.z, point.z);
}

float room_for_rounding(beam b, float magnitude)
{
    return (magnitude + magnitude_of(b.anchor)) * FRAME_SLACK;
}

/* The steepest that a ray from this point to a lamp runs in the beam. */
float stray_of(beam b, vec3 point)
{
    vec3 p = shear(b, point);
    vec2 slopes = (abs(p.xy) + b.spread) / (-p.z - b.depth);
    return max(max(slopes.x, slopes.y), 0.0);
}

keys keys_of_receiver(beam b, vec3 point)
{
    vec3 p = shear(b, point);
    vec4 sides = vec4(p.xy, -p.xy) - room_for_rounding(b, magnitude_of(point));
    return keys(is_distant ? sides + b.spread.xyxy * p.z
                           : (sides + b.spread.xyxy) / max(b.depth - p.z, 1e-20),
                p.z);
}

/* `low` and `high` are sheared. */
keys keys_of_box(beam b, vec3 low, vec3 high, float room)
{
    vec4 sides = vec4(high.xy, -low.xy) + room;
    float z = low.z > b.end + room ? -HUGE : high.z;
    if (is_distant)
        return keys(sides + b.spread.xyxy * high.z, z);
    sides += b.spread.xyxy;
    float nearest = max(b.depth - high.z, 1e-20), farthest = b.depth - low.z;
    sides /= mix(vec4(max(farthest, 1e-20)), vec4(nearest), greaterThan(sides, vec4(0.0)));
    return keys(sides, z);
}

keys keys_of_triangle(beam b, triangle t)
{
    vec3 p = shear(b, t.a), q = shear(b, t.b), r = shear(b, t.c);
    float magnitude = magnitude_of(max(max(abs(t.a), abs(t.b)), abs(t.c)));
    return keys_of_box(b, min(min(p, q), r), max(max(p, q), r), room_for_rounding(b, magnitude));
}

/* For a light of no size, a receiver's first keys are its place (x, y, -x, -y) as the light sees
 * it. Says whether all places within these least keys are to the left of one of a triangle's edges
 * and to the right of another, and so outside it. That culls the large triangles which boxes
 * cannot. */
bool misses_by_edges(beam b, triangle t, vec4 least)
{
    mat3 corners = mat3(shear(b, t.a), shear(b, t.b), shear(b, t.c));
    float size = magnitude_of(max(max(abs(corners[0]), abs(corners[1])), abs(corners[2])));
    for (int i = 0; i < 3; i++)
        corners[i].z = is_distant ? 1.0 : -corners[i].z;
    vec2 middle = 0.5 * (least.xy - least.zw), half_size = -0.5 * (least.xy + least.zw);
    float far_side = max(max(abs(least.x), abs(least.y)), max(abs(least.z), abs(least.w)));
    float room = 4.0 * room_for_rounding(b, size + magnitude_of(b.anchor)) *
                 (is_distant ? size + far_side : size * (1.0 + far_side));
    bool has_left = false, has_right = false;
    for (int i = 0; i < 3; i++) {
        vec3 line = cross(corners[i], corners[(i + 1) % 3]);
        float value = dot(line, vec3(middle, 1.0)), swing = dot(abs(line.xy), half_size) + room;
        has_left = has_left || value > swing;
        has_right = has_right || value < -swing;
    }
    return has_left && has_right;
}

/* A node's child, under the turned map `m`. */
keys keys_of_child(beam b, affine m, vec3 centre, vec3 extent)
{
    vec3 middle = vec4(centre, 1.0) * mat3x4(m.x, m.y, m.z);
    vec3 half_size = extent * mat3(abs(m.x.xyz - b.slopes.x * m.z.xyz),
                                   abs(m.y.xyz - b.slopes.y * m.z.xyz), abs(m.z.xyz));
    float room = room_for_rounding(b, magnitude_of(abs(middle) + half_size));
    half_size.z += room;
    middle = shear(b, middle);
    return keys_of_box(b, middle - half_size, middle + half_size, room);
}

#endif
