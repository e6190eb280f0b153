/* One ray against one block of a height field, as in cpu/lanes/kinds/heights.c.
 *
 * When the ray passes a plane of the lattice is computed from the plane's number and the ray alone,
 * and its height over the surface alike on both sides of an edge, so the surface is watertight. */
#ifndef HEIGHTS_GLSL
#define HEIGHTS_GLSL

#include "gl/shaders/triangle.glsl"

/* In cells from the shape's zero. An axis that the ray runs down is mirrored. */
struct march {
    vec2 origin, speed, pace, mirror;
    float z, climb;
    vec3 direction; /* in the shape's coordinates */
    vec2 per_unit;
    float slack; /* a plane within this of the origin is the receiver's own */
};

/* The square that the ray is over. Its own coordinates run from 0 to 1. */
struct square {
    vec2 cell, start, end;
    vec4 heights; /* at its first corner, in the next column, in the next row, and in both */
};

vec2 time_at(march m, vec2 planes)
{
    precise vec2 times = (planes - m.origin) * m.pace;
    return times;
}

float altitude_at(march m, float t)
{
    precise float z = m.z + t * m.climb;
    return z;
}

/* Exactly 0 or 1 on the square's sides. */
vec2 coordinates_at(march m, square here, float t)
{
    vec2 entry = 0.5 - 0.5 * m.mirror;
    precise vec2 place = clamp((m.origin * m.mirror - here.cell) + t * m.speed, 0.0, 1.0);
    place = mix(place, entry, lessThanEqual(vec2(t), here.start));
    return mix(place, 1.0 - entry, lessThanEqual(here.end, vec2(t)));
}

float surface_height(square here, bool is_along_u, vec2 place)
{
    float low = min(place.x, place.y), high = max(place.x, place.y);
    precise float height = here.heights.x * (1.0 - high) +
                           (is_along_u ? here.heights.y : here.heights.z) * (high - low) +
                           here.heights.w * low;
    return height;
}

bool changes_sign(float a, float b)
{
    return min(a, b) <= 0.0 && max(a, b) >= 0.0 && a != b;
}

bool is_past_own_plane(march m, float t, vec3 normal)
{
    return t > 0.0 && abs(t * dot(normal, m.direction)) > m.slack * length(normal);
}

/* Stations are a time and the height over the surface then. */
bool crosses_plane(march m, vec2 from, vec2 to, vec3 normal)
{
    return changes_sign(from.y, to.y) &&
           is_past_own_plane(m, from.x + (to.x - from.x) * (from.y / (from.y - to.y)), normal);
}

bool crosses_triangle(march m, square here, bvec4 is_known, bool is_along_u, vec2 from, vec2 to)
{
    float side = is_along_u ? here.heights.y : here.heights.z;
    vec2 falls = vec2(here.heights.x - side, side - here.heights.w);
    return (is_along_u ? is_known.y : is_known.z) &&
           crosses_plane(m, from, to, vec3((is_along_u ? falls : falls.yx) * m.per_unit, 1.0));
}

bool crosses_triangles(march m, square here, bvec4 is_known, float enter, float leave)
{
    vec2 first = coordinates_at(m, here, enter), last = coordinates_at(m, here, leave);
    float lean_in = first.x - first.y, lean_out = last.x - last.y;
    bool starts_along_u = (lean_in == 0.0 ? lean_out : lean_in) > 0.0;
    bool ends_along_u = (lean_out == 0.0 ? lean_in : lean_out) > 0.0;
    vec2 from = vec2(enter, altitude_at(m, enter) - surface_height(here, starts_along_u, first));
    vec2 to = vec2(leave, altitude_at(m, leave) - surface_height(here, ends_along_u, last));
    vec2 middle = to;
    if (starts_along_u != ends_along_u) {
        float share = lean_in / (lean_in - lean_out), u = first.x + (last.x - first.x) * share;
        middle.x = enter + (leave - enter) * share;
        middle.y =
            altitude_at(m, middle.x) - (here.heights.x + (here.heights.w - here.heights.x) * u);
    }
    return is_known.x && is_known.w &&
           (crosses_triangle(m, here, is_known, starts_along_u, from, middle) ||
            crosses_triangle(m, here, is_known, ends_along_u, middle, to));
}

bool crosses_wall(march m, float t, vec2 span, float own, float beyond, vec3 normal)
{
    float z = altitude_at(m, t);
    return span.x <= t && t <= span.y && changes_sign(z - own, z - beyond) &&
           is_past_own_plane(m, t, normal);
}

/* A flat cell has its top, and the walls toward the next column and the next row. */
bool crosses_flat_cell(march m, square here, bvec4 is_known, float enter, float leave)
{
    vec4 h = here.heights;
    vec2 span = vec2(enter, leave),
         walls = mix(here.end, here.start, lessThan(m.mirror, vec2(0.0)));
    return is_known.x &&
           (crosses_plane(m, vec2(enter, altitude_at(m, enter) - h.x),
                          vec2(leave, altitude_at(m, leave) - h.x), vec3(0.0, 0.0, 1.0)) ||
            (is_known.y && crosses_wall(m, walls.x, span, h.x, h.y, vec3(1.0, 0.0, 0.0))) ||
            (is_known.z && crosses_wall(m, walls.y, span, h.x, h.z, vec3(0.0, 1.0, 0.0))));
}

/* A shadow ray starts the slack above its surface. */
march march_from(receiver r, vec3 direction, int placement, vec2 per_unit)
{
    affine to_local = affine_at(placement), to_shape = affine_at(placement + PLACEMENT_INVERSE);
    float stretch = to_shape.x.w;
    to_shape.x.w = to_shape.y.w = to_shape.z.w = 0.0;
    precise vec3 offset =
        r.position + r.normal * contact_slack - vec3(to_local.x.w, to_local.y.w, to_local.z.w);
    vec3 origin = place_point(to_shape, offset);
    direction = place_point(to_shape, direction);
    vec2 speed = direction.xy * per_unit;
    vec2 mirror = mix(vec2(1.0), vec2(-1.0), lessThan(speed, vec2(0.0)));
    return march(origin.xy * per_unit * mirror, speed, 1.0 / max(abs(speed), 1e-24), mirror,
                 origin.z, direction.z, direction, per_unit,
                 (contact_slack + (has_normals ? 0.0 : tolerance)) * stretch);
}

/* `field` is the address of its header. */
bool crosses_block(receiver r, vec3 direction, int placement, int field, int block)
{
    ivec4 lattice = ivec4(words_at(field + 1));
    int row_length = int(words_at(field + 2).x);
    march m = march_from(r, direction, placement, floats_at(field).zw);
    vec2 low = vec2(4 * ivec2(block % lattice.z, block / lattice.z) - lattice.xy);
    vec2 first = min(low * m.mirror, (low + 4.0) * m.mirror);
    vec2 entries = time_at(m, first), exits = time_at(m, first + 4.0);
    float enter = max(max(entries.x, entries.y), 0.0);
    float limit = min(min(exits.x, exits.y), ray_length());
    if (enter > limit)
        return false;

    /* On a plane the ray counts as in the earlier cell, so that no cell that it touches is lost. */
    vec2 planes = first + 1.0 + vec2(lessThan(time_at(m, first + 1.0), vec2(enter))) +
                  vec2(lessThan(time_at(m, first + 2.0), vec2(enter))) +
                  vec2(lessThan(time_at(m, first + 3.0), vec2(enter)));
    for (;;) {
        square here;
        here.cell = min(planes * m.mirror, (planes - 1.0) * m.mirror);
        here.start = time_at(m, planes - 1.0);
        here.end = time_at(m, planes);
        ivec2 corner = ivec2(here.cell) + lattice.xy;
        int index = corner.y * row_length + corner.x, heights = field + FIELD_HEADER;
        vec4 given = vec4(float_at(heights, index), float_at(heights, index + 1),
                          float_at(heights, index + row_length),
                          float_at(heights, index + row_length + 1));
        bvec4 is_known = lessThan(floatBitsToUint(given) & 0x7fffffffu, uvec4(0x7f800000u));
        here.heights = mix(vec4(0.0), given, is_known);

        float end = min(here.end.x, here.end.y), leave = min(end, limit);
        if (lattice.w != 0 ? crosses_flat_cell(m, here, is_known, enter, leave)
                           : crosses_triangles(m, here, is_known, enter, leave))
            return true;
        planes += here.end.x <= here.end.y ? vec2(1.0, 0.0) : vec2(0.0, 1.0);
        if (end > limit || any(greaterThan(planes, first + 4.0)))
            return false;
        enter = leave;
    }
}

#endif
