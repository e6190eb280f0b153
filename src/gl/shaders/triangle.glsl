/* Rays against triangles: the watertight test of cpu/lanes/triangle.h, and the rules of
 * device/contact.c for hits that are too close to call. Whatever must round alike in neighbouring
 * triangles is `precise`, so that no compiler fuses or reorders it. */
#ifndef TRIANGLE_GLSL
#define TRIANGLE_GLSL

#include "gl/shaders/receivers.glsl"

const float SHORT_OF_LIGHT = 1.0 - 1.0 / 65536.0;

/* Covers the rounding of a sheared frame, relative to the numbers involved. */
const float FRAME_SLACK = 4.0 * ROUNDING;

/* Face 2 a of the cube of directions is along axis a, and 2 a + 1 against it. */
int face_of(vec3 direction)
{
    vec3 size = abs(direction);
    int axis = size.z >= max(size.x, size.y) ? 2 : size.y >= size.x ? 1 : 0;
    return 2 * axis + int(direction[axis] < 0.0);
}

/* Rotates space, exactly, so that the directions of a face run mostly along +z. */
vec3 turn(vec3 a, int face)
{
    a = face < 2 ? a.yzx : face < 4 ? a.zxy : a;
    return (face & 1) == 0 ? a : vec3(a.x, -a.yz);
}

affine turn(affine m, int face)
{
    m = face < 2 ? affine(m.y, m.z, m.x) : face < 4 ? affine(m.z, m.x, m.y) : m;
    return (face & 1) == 0 ? m : affine(m.x, -m.y, -m.z);
}

struct triangle {
    vec3 a, b, c;
    int placement, address;
};

triangle triangle_at(affine m, int placement, int address)
{
    return triangle(place_point(m, floats_at(address).xyz),
                    place_point(m, floats_at(address + 1).xyz),
                    place_point(m, floats_at(address + 2).xyz), placement, address);
}

/* Turned, as are the triangles that it is tested against. */
struct ray {
    vec3 origin, normal;
    vec3 end; /* on the light, unless that is distant */
    vec2 slopes;
    float reach; /* along z */
};

/* In lengths of its direction. */
float ray_length()
{
    return !is_distant ? SHORT_OF_LIGHT : light_reach > 0.0 ? light_reach : 1e38;
}

ray ray_from(receiver r, vec3 direction, int face)
{
    vec3 turned = turn(direction, face), origin = turn(r.position, face);
    precise vec2 slopes = turned.xy * (1.0 / turned.z);
    return ray(origin, turn(r.normal, face), origin + turned, slopes, turned.z * ray_length());
}

struct facet {
    dvec3 normal;   /* of unit length, or zero if there is no area */
    float rounding; /* of the corners, along the normal */
};

facet facet_of(triangle t)
{
    dvec3 normal = cross(dvec3(t.b) - dvec3(t.a), dvec3(t.c) - dvec3(t.a));
    double square = dot(normal, normal);
    normal *= square > 0.0lf ? inversesqrt(square) : 0.0lf;
    return facet(normal, dot(abs(vec3(normal)), max(max(abs(t.a), abs(t.b)), abs(t.c))) * ROUNDING);
}

float height_above(facet f, triangle t, vec3 point)
{
    return float(dot(f.normal, dvec3(point) - dvec3(t.a)));
}

/* What a triangle does to a ray. Only a search of the receiver's surroundings settles UNDECIDED. */
const int MISSED = 0, BLOCKED = 1, UNDECIDED = 2;

/* `side` has the sign that floats gave to (b - a) x (c - a) . (a - origin). */
int settle_contact(ray shadow, triangle t, float side, bool checks_end)
{
    facet f = facet_of(t);
    float height = height_above(f, t, shadow.origin), slack = f.rounding + contact_slack;
    if (height == 0.0 || (height < 0.0) == (side < 0.0) ||
        (checks_end && abs(height_above(f, t, shadow.end)) <= slack))
        return MISSED;
    if (shadow.normal != vec3(0.0))
        return int(abs(height) > slack || abs(dot(shadow.normal, vec3(f.normal))) <= 0.7);
    if (has_camera && tolerance == 0.0)
        return int(abs(height) > f.rounding);
    return abs(height) > contact_range + f.rounding ? BLOCKED : UNDECIDED;
}

struct crossing {
    vec3 x, y, z; /* of the three corners, sheared so that the ray is the z axis */
    vec3 weights; /* of the corners, times the area */
    float area;   /* twice the signed area as the ray sees it */
    float inset;  /* negative if the ray misses, and 0 where rounding puts it on an edge */
};

crossing cross_triangle(ray shadow, triangle t)
{
    precise vec3 z = vec3(t.a.z, t.b.z, t.c.z) - shadow.origin.z;
    precise vec3 x = (vec3(t.a.x, t.b.x, t.c.x) - shadow.origin.x) - shadow.slopes.x * z;
    precise vec3 y = (vec3(t.a.y, t.b.y, t.c.y) - shadow.origin.y) - shadow.slopes.y * z;
    precise vec3 w = x.yzx * y.zxy - y.yzx * x.zxy;
    return crossing(x, y, z, w, w.x + w.y + w.z,
                    max(min(min(w.x, w.y), w.z), -max(max(w.x, w.y), w.z)));
}

/* Products of floats are exact in doubles. On the edge itself, the ray is taken to lie a hair
 * toward +x, and less toward +y. */
bool is_inside_edge(vec2 from, vec2 to, float area)
{
    double side = double(from.x) * double(to.y) - double(from.y) * double(to.x);
    if (side == 0.0lf)
        side = double(from.y != to.y ? from.y - to.y : to.x - from.x);
    return side * double(area) > 0.0lf;
}

bool owns_edges(crossing c)
{
    return is_inside_edge(vec2(c.x.y, c.y.y), vec2(c.x.z, c.y.z), c.area) &&
           is_inside_edge(vec2(c.x.z, c.y.z), vec2(c.x.x, c.y.x), c.area) &&
           is_inside_edge(vec2(c.x.x, c.y.x), vec2(c.x.y, c.y.y), c.area);
}

/* With `is_wary`, every hit is judged in doubles, and otherwise only those near the ray's ends. */
int meet_triangle(ray shadow, triangle t, bool is_wary)
{
    crossing c = cross_triangle(shadow, t);
    if (c.inset < 0.0 || c.area == 0.0)
        return MISSED;
    float rise = dot(c.weights, c.z) / c.area, clearance = min(rise, shadow.reach - rise);
    if (clearance < 0.0 || !is_solid_at(t.placement, t.address, c.weights.yz / c.area))
        return MISSED;
    float size = max(magnitude_of(t.b - t.a), magnitude_of(t.c - t.a));
    if (!is_wary && c.inset > 0.0 && clearance > size / 512.0 + contact_range)
        return BLOCKED;
    if (c.inset == 0.0 && !owns_edges(c))
        return MISSED;
    return settle_contact(shadow, t, c.area, !is_distant);
}

#endif
