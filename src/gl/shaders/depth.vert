/* The depth pass. Each instance is a placement. With HEIGHTS there are no vertex arrays: a height
 * field's triangles are numbered cluster by cluster and cell by cell.
 *
 * WRITES_DEPTH: there is a fragment shader. CUTOUTS: it has an alpha test. */
#version 430 core
#extension GL_GOOGLE_include_directive : require
#include "gl/shaders/pool.glsl"

layout(location = 0) in vec4 row_x;
layout(location = 1) in vec4 row_y;
layout(location = 2) in vec4 row_z;
layout(location = 3) in ivec3 cutout; /* PLACEMENT_CUTOUT */
layout(location = 4) in vec3 corner;

/* From the local frame to x, y, depth and w, where depth / w runs from 0 to 1 toward the light. */
layout(location = 0) uniform mat4 to_map;
layout(location = 1) uniform vec4 near_plane;
layout(location = 2) uniform float subpixels; /* from the map's middle to its edges */

out gl_PerVertex {
    vec4 gl_Position;
    float gl_ClipDistance[1];
};

#ifdef WRITES_DEPTH
layout(location = 0) out vec2 depth_and_w;
#endif
#ifdef CUTOUTS
layout(location = 1) out vec2 uv;
layout(location = 2) flat out int alpha_map;
#endif

#ifdef HEIGHTS

/* Bit 0 steps to the next column and bit 1 to the next row. */
const int QUAD[6] = int[](0, 1, 3, 0, 3, 2);

bool is_hole(float height)
{
    return (floatBitsToUint(height) & 0x7fffffffu) >= 0x7f800000u;
}

/* A flat cell has its top, then walls toward the next column and the next row. Says whether the
 * vertex's triangle exists. */
bool find_vertex(out vec3 point)
{
    int field = tree_of(cutout.z).items, heights = field + FIELD_HEADER;
    ivec4 lattice = ivec4(words_at(field + 1)), size = ivec4(words_at(field + 2));
    bool is_flat = lattice.w != 0;
    int vertex = gl_VertexID % 6, quad = is_flat ? gl_VertexID / 6 % 3 : 0;
    int number = gl_VertexID / (is_flat ? 18 : 6), cluster = number / (CLUSTER_SIDE * CLUSTER_SIDE);
    int clusters_across = (size.y + CLUSTER_SIDE - 1) / CLUSTER_SIDE;
    ivec2 cell = CLUSTER_SIDE * ivec2(cluster % clusters_across, cluster / clusters_across) +
                 ivec2(number % CLUSTER_SIDE, number / CLUSTER_SIDE % CLUSTER_SIDE);
    point = vec3(0.0);
    if (any(greaterThanEqual(cell, size.yz)))
        return false;

    int first = cell.y * size.x + cell.x, side = is_flat ? quad : 1 + vertex / 3;
    ivec2 offset = ivec2(QUAD[vertex] & 1, QUAD[vertex] >> 1);
    float own = float_at(heights, first);
    float beside = float_at(heights, first + (side == 2 ? size.x : side));
    float last = is_flat ? own : float_at(heights, first + size.x + 1);
    if (!is_flat)
        point.z = QUAD[vertex] == 0 ? own : QUAD[vertex] == 3 ? last : beside;
    else
        point.z = offset.y == 0 ? own : beside;
    if (quad != 0)
        offset = quad == 1 ? ivec2(1, offset.x) : ivec2(offset.x, 1);
    point.xy = vec2(cell + offset - lattice.xy) * floats_at(field).xy;
    return !is_hole(own) && !is_hole(beside) && !is_hole(last);
}

#else

bool find_vertex(out vec3 point)
{
    point = corner;
    return true;
}

#endif

/* Rasterisers snap corners to 1/256 of a pixel. Some then interpolate between the corners as they
 * were, which gives a sliver depths far beyond its own, so corners are handed over snapped. */
vec2 snap(vec4 clip)
{
    if (any(greaterThanEqual(abs(clip.xy), vec2(4.0 * clip.w))))
        return clip.xy;
    precise vec2 snapped = roundEven(clip.xy * (subpixels / clip.w)) * (clip.w / subpixels);
    return snapped;
}

void main()
{
    vec3 point;
    bool exists = find_vertex(point);
    vec4 local = vec4(place_point(affine(row_x, row_y, row_z), exists ? point : vec3(0.0)), 1.0);
    precise vec4 projected = to_map * local;
    gl_Position = vec4(snap(projected), projected.zw);
    gl_ClipDistance[0] = dot(near_plane, local);
#ifdef WRITES_DEPTH
    depth_and_w = projected.zw;
#endif
#if VARIANT == 1 /* clip space has its depth from -1 */
    gl_Position.z = 2.0 * projected.z - projected.w;
#endif
#ifdef CUTOUTS
    uv = floats_at(gl_VertexID + cutout.y).xy;
    alpha_map = cutout.x;
#endif
}
