/* Finds the samples that triangles hide from a receiver, as cpu/lanes/cover.c does.
 *
 * The planes through the receiver and a triangle's edges are three lines across the light. Against
 * the light's whole outline they sort the triangle into missing it, hiding all of it, or hiding
 * part, and only for the last are samples looked at. */
#ifndef COVER_GLSL
#define COVER_GLSL

#include "gl/shaders/fan.glsl"
#include "gl/shaders/triangle.glsl"

/* Everything is turned, as are the triangles. */
struct penumbra {
    fan light;
    float radius;  /* of a round outline, in the plane where the third weight is 1 */
    uvec2 open;    /* a bit for each sample that is still seen */
    bool is_split; /* otherwise all of the light is seen or none, whatever the samples */
};

/* How far a line's value strays over the light from its value at the centre, which is line.z. */
float swing_of(penumbra p, vec3 line)
{
    return light_shape == EMITTER_RECT ? abs(line.x) + abs(line.y) : p.radius * length(line.xy);
}

/* The samples for which no column of `lines` is negative. */
uvec2 samples_inside(fan light, mat3 lines)
{
    uvec2 inside = uvec2(0u);
    for (uint first = 0u; first < fan_size; first += 8u) {
        uint bits = 0u;
        for (uint i = 0u; i < 8u; i++) {
            vec3 values = fan_weights(light, first + i) * lines;
            bits |= min(min(values.x, values.y), values.z) >= 0.0 ? 1u << i : 0u;
        }
        inside |= first < 32u ? uvec2(bits << first, 0u) : uvec2(0u, bits << (first - 32u));
    }
    return inside;
}

uint low_bits(int count)
{
    return count >= 32 ? 0xffffffffu : (1u << max(count, 0)) - 1u;
}

/* Starts with the samples above the receiver's horizon. */
penumbra penumbra_of(receiver r, int face)
{
    fan light = fan_of(r);
    vec3 horizon = r.normal * light.axes;
    light.axes =
        mat3(turn(light.axes[0], face), turn(light.axes[1], face), turn(light.axes[2], face));
    float height = light.cap_height;
    penumbra p =
        penumbra(light, height > 0.0 ? sqrt(height * (2.0 - height)) / (1.0 - height) : 1.0,
                 uvec2(low_bits(int(fan_size)), low_bits(int(fan_size) - 32)), false);
    p.radius *= 1.0 + 1.0 / 4096.0;
    float swing = swing_of(p, horizon);
    if (is_bare(r) || horizon.z > swing)
        return p;
    p.is_split = horizon.z > -swing;
    p.open &= p.is_split ? samples_inside(light, mat3(horizon, horizon, horizon)) : uvec2(0u);
    return p;
}

float sum_of_sizes(vec3 a)
{
    return abs(a.x) + abs(a.y) + abs(a.z);
}

/* Moved outward by its rounding, so that neighbouring triangles never leave a gap. */
vec3 edge_line(penumbra p, vec3 corner, vec3 edge, float facing)
{
    vec3 line = cross(corner, edge) * facing * p.light.axes;
    line.z += magnitude_of(corner) * sum_of_sizes(edge) * ROUNDING * abs(p.light.axes[2].z);
    return line;
}

/* Whether the triangle's plane lies before a lamp. One that cuts the lamp is UNDECIDED, unless the
 * triangle itself stays short of it. */
int place_before_lamp(triangle t, vec3 normal, float facing, int face)
{
    vec3 centre = turn(light_centre, face), offset = centre - t.a;
    mat3 axes = mat3(turn(light_u, face), turn(light_v, face), turn(light_w, face));
    float slack = (magnitude_of(offset) + magnitude_of(centre)) * FRAME_SLACK + contact_slack;
    float margin = sum_of_sizes(normal) * slack, extent = sum_of_sizes(normal * axes);
    float side = dot(normal, offset) * facing;
    if (side + extent <= margin)
        return MISSED;
    float lamp_start = centre.z - sum_of_sizes(vec3(0.0, 0.0, 1.0) * axes) - slack;
    return side > extent + margin || max(max(t.a.z, t.b.z), t.c.z) < lamp_start ? BLOCKED
                                                                                : UNDECIDED;
}

/* Of the samples inside a triangle, those that meet no hole in it. */
uvec2 samples_on_solid(penumbra p, triangle t, mat3 lines, uvec2 inside)
{
    for (uvec2 left = inside; left != uvec2(0u);) {
        uvec2 bit = left.x != 0u ? uvec2(left.x & -left.x, 0u) : uvec2(0u, left.y & -left.y);
        left ^= bit;
        vec3 w =
            fan_weights(p.light, uint(bit.x != 0u ? findLSB(bit.x) : 32 + findLSB(bit.y))) * lines;
        if (!is_solid_at(t.placement, t.address, w.zx / (w.x + w.y + w.z)))
            inside ^= bit;
    }
    return inside;
}

/* Closes the samples that a triangle hides, and says BLOCKED once none is left. `turns` counts
 * those of its loops. */
int cover_samples(inout penumbra p, ray shadow, triangle t, int face, inout uint turns)
{
    vec3 first = t.a - shadow.origin, ab = t.b - t.a, bc = t.c - t.b;
    precise vec3 normal = ab.yzx * bc.zxy - ab.zxy * bc.yzx; /* exactly zero if it has no area */
    float volume = dot(normal, first), facing = volume < 0.0 ? -1.0 : 1.0;
    vec3 approach = normal * facing * p.light.axes;
    if (normal == vec3(0.0) || approach.z + swing_of(p, approach) < 0.0)
        return MISSED;

    mat3 lines =
        mat3(edge_line(p, first, ab, facing), edge_line(p, t.b - shadow.origin, bc, facing),
             edge_line(p, t.c - shadow.origin, t.a - t.c, facing));
    vec3 middles = vec3(lines[0].z, lines[1].z, lines[2].z);
    vec3 swings = vec3(swing_of(p, lines[0]), swing_of(p, lines[1]), swing_of(p, lines[2]));
    if (any(lessThan(middles, -swings)))
        return MISSED;

    int verdict = is_distant ? BLOCKED : place_before_lamp(t, normal, facing, face);
    float doubt = sum_of_sizes(normal) * contact_range +
                  sum_of_sizes(ab) * sum_of_sizes(bc) * FRAME_SLACK * magnitude_of(first);
    if (verdict == BLOCKED && abs(volume) <= doubt)
        verdict = settle_contact(shadow, t, facing, false);
    if (verdict != BLOCKED)
        return verdict;

    uvec2 hidden = p.open;
    if (any(lessThan(middles, swings))) {
        p.is_split = true;
        hidden &= samples_inside(p.light, lines);
    }
    turns += 10u;
#ifdef CUTOUTS
    if (tree_of(t.placement).shape == SHAPE_CUT_OUT) {
        p.is_split = true;
        turns += uint(FAN_SIZE);
        hidden = samples_on_solid(p, t, lines, hidden);
    }
#endif
    p.open &= ~hidden;
    return int(p.open == uvec2(0u));
}

#endif
