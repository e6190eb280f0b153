/* All that is baked, as one mesh in world space, so that charts and seams can run from one instance
 * on to the next. Edge e runs from corner e to the next corner of triangle e / 3. */
#ifndef GN_JOBS_BAKE_SHEET_H
#define GN_JOBS_BAKE_SHEET_H

#include "base/memory.h"
#include "jobs/float4.h"

#include <gnomon/model.h>

/* A place in the texture, in texels, or in a chart, in the model's units. */
typedef struct gn_uv {
    float x, y;
} gn_uv;

/* Where an instance's vertices and triangles start; GN_NONE if it is not baked. */
typedef struct gn_sheet_start {
    uint32_t vertex, triangle;
} gn_sheet_start;

typedef struct gn_sheet {
    gn_context *context;
    gn_sheet_start *starts; /* of each instance of the model */
    size_t vertex_count, triangle_count;
    gn_vec3 origin;
    gn_bounds bounds;
    float reach; /* the size of the largest coordinate */
    double area;

    float *positions;
    float *normals;    /* of unit length, or zero */
    uint32_t *indices; /* anticlockwise from the front */
    gn_float4 *facets; /* of each triangle: its unit normal and its area, or zeros */

    uint32_t *welds; /* of each vertex: the first that lies in the same place */
    uint32_t *twins; /* of each edge: the one on which the surface goes on, or GN_NONE */
    gn_uv *uvs;      /* of each corner */
} gn_sheet;

/* Takes the triangles of the instances that cannot move. Release the sheet even if this fails. */
gn_status gn_sheet_gather(const gn_model *model, const bool *can_move, gn_sheet *sheet);

/* A step of gathering. */
gn_status gn_sheet_weld(gn_sheet *sheet);

/* Makes a triangle's back its front. This renumbers its edges. */
void gn_sheet_turn_over(gn_sheet *sheet, size_t triangle);

/* Gives each edge the only other one between the same vertices, whichever way it runs; or GN_NONE.
 */
gn_status gn_sheet_find_mates(const gn_sheet *sheet, uint32_t *mates);

/* Turns over the triangles that plainly face the wrong way, with a note. */
gn_status gn_sheet_orient(const gn_model *model, gn_sheet *sheet);

/* Finds the twins, and makes room for the UVs. */
gn_status gn_sheet_connect(gn_sheet *sheet);

void gn_sheet_release(gn_sheet *sheet);

static inline uint32_t gn_edge_next(uint32_t edge)
{
    return edge % 3 == 2 ? edge - 2 : edge + 1;
}

/* The welded vertex that an edge starts from. */
static inline uint32_t gn_edge_origin(const gn_sheet *sheet, uint32_t edge)
{
    return sheet->welds[sheet->indices[edge]];
}

static inline gn_float4 gn_sheet_corner(const gn_sheet *sheet, size_t corner)
{
    return gn_float4_load(sheet->positions + 3 * (size_t)sheet->indices[corner]);
}

static inline bool gn_sheet_has_area(const gn_sheet *sheet, size_t triangle)
{
    return sheet->facets[triangle][3] > 0;
}

static inline gn_uv gn_uv_sub(gn_uv a, gn_uv b)
{
    return (gn_uv){a.x - b.x, a.y - b.y};
}

static inline gn_uv gn_uv_mix(gn_uv a, gn_uv b, float t)
{
    return (gn_uv){a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t};
}

static inline float gn_uv_dot(gn_uv a, gn_uv b)
{
    return a.x * b.x + a.y * b.y;
}

static inline float gn_uv_cross(gn_uv a, gn_uv b)
{
    return a.x * b.y - a.y * b.x;
}

static inline bool gn_uv_equal(gn_uv a, gn_uv b)
{
    return a.x == b.x && a.y == b.y;
}

/* How far from a to b the segment comes nearest to `point`, and the square of that distance. */
static inline float gn_segment_nearest(gn_uv a, gn_uv b, gn_uv point, float *square)
{
    gn_uv edge = gn_uv_sub(b, a);
    float along =
        gn_lesser(gn_greater(gn_uv_dot(gn_uv_sub(point, a), edge) / gn_uv_dot(edge, edge), 0), 1);
    gn_uv gap = gn_uv_sub(point, gn_uv_mix(a, b, along));
    *square = gn_uv_dot(gap, gap);
    return along;
}

/* Whether the texture ends at an edge, or goes on somewhere else. */
static inline bool gn_sheet_is_rim(const gn_sheet *sheet, uint32_t edge)
{
    uint32_t twin = sheet->twins[edge];
    return twin == GN_NONE || !gn_uv_equal(sheet->uvs[edge], sheet->uvs[gn_edge_next(twin)]) ||
           !gn_uv_equal(sheet->uvs[twin], sheet->uvs[gn_edge_next(edge)]);
}

/* Whole numbers from `first` up to, but not including, `end`. */
typedef struct gn_texel_run {
    int first, end;
} gn_texel_run;

/* The texels, of `count` in a line, whose centres are less than `margin` from the range a to b. */
static inline gn_texel_run gn_texels_near(float a, float b, float margin, int count)
{
    float low = gn_greater(gn_lesser(a, b) - margin + 0.5f, 0);
    float high = gn_lesser(gn_greater(a, b) + margin - 0.5f, (float)count);
    return (gn_texel_run){(int)low, (int)high + ((float)(int)high < high)};
}

/* The texels of row `y` that are less than `margin`, both across and down, from a segment. */
static inline gn_texel_run gn_texels_near_segment(gn_uv a, gn_uv b, int y, float margin, int width)
{
    float rise = b.y - a.y, middle = (float)y + 0.5f - a.y, from = 0, to = 1;
    if (rise != 0) {
        from = gn_lesser(gn_greater((middle - margin) / rise, 0), 1);
        to = gn_lesser(gn_greater((middle + margin) / rise, 0), 1);
    }
    return gn_texels_near(gn_uv_mix(a, b, from).x, gn_uv_mix(a, b, to).x, margin, width);
}

#endif
