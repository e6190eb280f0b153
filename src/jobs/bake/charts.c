/* Cuts the sheet into charts. Each grows from the largest triangle left, over those that face
 * about the same way, and is flattened by projection. So flat parts are not distorted at all, no
 * triangle turns over, and the time is linear. A chart can then overlap itself only by winding, as
 * a spiral ramp does; its rim shows that, and it is cut back until it does not. */
#include "jobs/bake/unwrap.h"

#include <stdlib.h>
#include <string.h>

/* Cosines. Projection shortens a triangle by its cosine to the chart's axis. */
#define WIDEST_LEAN 0.74f  /* 42 degrees: clear of the 45 that models are full of */
#define WIDEST_NOTCH 0.35f /* of a triangle that would be left between two of the chart's */
#define SHARPEST_BEND 0.6f

/* In sides of a square that has the area of all charts. */
#define LONGEST_CHART 2.0f
#define LONGEST_STRIP 1.2f

#define TOUCH 1e-3f /* of a segment's length */

enum {
    FIRST_CHECK = 256, /* triangles; a chart is checked again each time it has grown fourfold */
    TRIED_TURNS = 6,
    STRIP_ROUNDS = 3,
    STRIP_SHAPE = 8,    /* length over width */
    GIANT_SHARE = 100,  /* charts of more than one such part of the area are giants; */
    GIANT_EXCESS = 200, /* if together they are so many times the rest, they shrink to match it */
    AREA_SHIFT = 21,    /* leaves a float's exponent and two more bits */
    AREA_CLASSES = 1 << (31 - AREA_SHIFT)
};

/* An edge of the rim in the chart's frame: along, across and height. */
typedef struct segment {
    gn_float4 from, to; /* from[3] and to[3] are its least and greatest place in the sweep */
    uint32_t edge;
} segment;

typedef struct cutter {
    gn_sheet *sheet;
    gn_unwrapping *atlas;
    uint32_t *owners; /* the chart of each triangle, or GN_NONE */
    uint32_t *seeds;
    size_t triangles_done, rims_done;

    /* The chart in the making. */
    uint32_t *members;
    size_t count, visited;
    gn_float4 base, frame[3];
    segment *rim;
    size_t rim_count;
} cutter;

static size_t area_class(gn_float4 facet)
{
    return AREA_CLASSES - 1 - (size_t)(((gn_mask4)facet)[3] >> AREA_SHIFT & (AREA_CLASSES - 1));
}

static void sort_seeds(const gn_sheet *sheet, uint32_t *seeds)
{
    uint32_t starts[AREA_CLASSES + 1] = {0};
    for (size_t i = 0; i < sheet->triangle_count; i++)
        starts[area_class(sheet->facets[i]) + 1]++;
    for (size_t i = 0; i < AREA_CLASSES; i++)
        starts[i + 1] += starts[i];
    for (uint32_t i = 0; i < sheet->triangle_count; i++)
        seeds[starts[area_class(sheet->facets[i])]++] = i;
}

static bool leads_into_chart(const cutter *c, uint32_t edge)
{
    uint32_t twin = c->sheet->twins[edge];
    return twin != GN_NONE && c->owners[twin / 3] == c->atlas->chart_count;
}

/* `edge` is the candidate's own, on which it meets the chart. */
static bool may_join(const cutter *c, gn_float4 axis, uint32_t edge)
{
    const gn_sheet *sheet = c->sheet;
    gn_float4 facet = sheet->facets[edge / 3];
    float lean = gn_float4_dot(facet, axis);
    if (lean > WIDEST_LEAN &&
        gn_float4_dot(facet, sheet->facets[sheet->twins[edge] / 3]) > SHARPEST_BEND)
        return true;
    uint32_t next = gn_edge_next(edge);
    return lean > WIDEST_NOTCH &&
           (leads_into_chart(c, next) || leads_into_chart(c, gn_edge_next(next)));
}

/* Breadth first, so any first part of the members is connected. */
static void grow(cutter *c, size_t goal)
{
    gn_float4 axis = c->sheet->facets[c->members[0]];
    for (; c->visited < c->count && c->count < goal; c->visited++)
        for (uint32_t side = 0; side < 3; side++) {
            uint32_t twin = c->sheet->twins[3 * c->members[c->visited] + side];
            if (twin == GN_NONE || c->owners[twin / 3] != GN_NONE || !may_join(c, axis, twin))
                continue;
            c->owners[twin / 3] = (uint32_t)c->atlas->chart_count;
            c->members[c->count++] = twin / 3;
        }
}

/* The mean normal distorts least, but the seed's is the one that no member turns away from. */
static void choose_frame(cutter *c)
{
    const gn_float4 *facets = c->sheet->facets;
    gn_vec3 sum = {0, 0, 0}, along, across;
    for (size_t i = 0; i < c->count; i++)
        sum = gn_vec3_step(sum, gn_float4_to_vec3(facets[c->members[i]]), facets[c->members[i]][3]);
    gn_float4 axis = gn_float4_from_vec3(gn_vec3_normalize(sum));
    float worst = 1;
    for (size_t i = 0; i < c->count; i++)
        worst = gn_lesser(worst, gn_float4_dot(axis, facets[c->members[i]]));
    c->frame[2] = worst > WIDEST_NOTCH ? axis : facets[c->members[0]];
    gn_vec3_basis(gn_float4_to_vec3(c->frame[2]), &along, &across);
    c->frame[0] = gn_float4_from_vec3(along);
    c->frame[1] = gn_float4_from_vec3(across);
}

/* Welded vertices land in just the same place. */
static gn_float4 project(const cutter *c, uint32_t corner)
{
    const gn_sheet *sheet = c->sheet;
    gn_float4 offset =
        gn_float4_load(sheet->positions + 3 * (size_t)sheet->welds[sheet->indices[corner]]) -
        c->base;
    return (gn_float4){gn_float4_dot(offset, c->frame[0]), gn_float4_dot(offset, c->frame[1]),
                       gn_float4_dot(offset, c->frame[2])};
}

static gn_status trace_rim(cutter *c)
{
    choose_frame(c);
    c->rim_count = 0;
    for (size_t i = 0; i < c->count; i++)
        for (uint32_t edge = 3 * c->members[i]; edge < 3 * c->members[i] + 3; edge++) {
            if (leads_into_chart(c, edge))
                continue;
            GN_TRY(GN_RESERVE(c->sheet->context, c->rim, c->rim_count + 1));
            c->rim[c->rim_count++] =
                (segment){project(c, edge), project(c, gn_edge_next(edge)), edge};
        }
    return GN_OK;
}

static gn_uv flat(gn_float4 point)
{
    return (gn_uv){point[0], point[1]};
}

/* The rim's bounds along a unit vector and square to it. */
static void measure_rim(const cutter *c, gn_uv direction, gn_uv *low, gn_uv *extent)
{
    gn_uv high = {-INFINITY, -INFINITY};
    *low = (gn_uv){INFINITY, INFINITY};
    for (size_t i = 0; i < c->rim_count; i++) {
        gn_uv point = flat(c->rim[i].from);
        float x = gn_uv_dot(direction, point), y = gn_uv_cross(direction, point);
        *low = (gn_uv){gn_lesser(low->x, x), gn_lesser(low->y, y)};
        high = (gn_uv){gn_greater(high.x, x), gn_greater(high.y, y)};
    }
    *extent = gn_uv_sub(high, *low);
}

/* Segments that only touch are neighbours, or the sides of a crack, unless one passes over the
 * other. */
static bool segments_cross(const segment *a, const segment *b)
{
    gn_uv p = flat(a->to - a->from), q = flat(b->to - b->from), gap = flat(b->from - a->from);
    float turn = gn_uv_cross(p, q), lengths = sqrtf(gn_uv_dot(p, p)) * sqrtf(gn_uv_dot(q, q));
    if (!(fabsf(turn) > TOUCH * lengths))
        return false;
    float s = gn_uv_cross(gap, q) / turn, t = gn_uv_cross(gap, p) / turn;
    float from_middle = gn_greater(fabsf(s - 0.5f), fabsf(t - 0.5f));
    float step = gn_float4_mix(a->from, a->to, s)[2] - gn_float4_mix(b->from, b->to, t)[2];
    return from_middle < 0.5f - TOUCH ||
           (from_middle < 0.5f + TOUCH && step * step > TOUCH * lengths);
}

static int by_sweep(const void *a, const void *b)
{
    float first = ((const segment *)a)->from[3], second = ((const segment *)b)->from[3];
    return (first > second) - (first < second);
}

static bool rim_crosses_itself(const cutter *c)
{
    if (c->count < 4) /* too few to go round a vertex */
        return false;
    gn_uv low, extent;
    measure_rim(c, (gn_uv){1, 0}, &low, &extent);
    int sweep = extent.y > extent.x, other = !sweep;
    for (segment *s = c->rim; s < c->rim + c->rim_count; s++) {
        s->from[3] = gn_lesser(s->from[sweep], s->to[sweep]);
        s->to[3] = gn_greater(s->from[sweep], s->to[sweep]);
    }
    qsort(c->rim, c->rim_count, sizeof *c->rim, by_sweep);
    for (const segment *a = c->rim, *end = a + c->rim_count; a < end; a++) {
        float least = gn_lesser(a->from[other], a->to[other]);
        float most = gn_greater(a->from[other], a->to[other]);
        for (const segment *b = a + 1; b < end && b->from[3] <= a->to[3]; b++)
            if (gn_lesser(b->from[other], b->to[other]) <= most &&
                gn_greater(b->from[other], b->to[other]) >= least && segments_cross(a, b))
                return true;
    }
    return false;
}

/* The direction, of a few from that of the longest edge on, in which the bounds are smallest. */
static gn_uv choose_direction(const cutter *c)
{
    gn_uv direction = {1, 0}, best = direction, low, extent;
    float longest = 0, least_area = INFINITY;
    for (size_t i = 0; i < c->rim_count; i++) {
        gn_uv edge = flat(c->rim[i].to - c->rim[i].from);
        float length = sqrtf(gn_uv_dot(edge, edge));
        if (length > longest) {
            longest = length;
            direction = (gn_uv){edge.x / length, edge.y / length};
        }
    }
    const gn_uv turn = {cosf((float)GN_PI / 2 / TRIED_TURNS), sinf((float)GN_PI / 2 / TRIED_TURNS)};
    for (int i = 0; i < TRIED_TURNS; i++) {
        measure_rim(c, direction, &low, &extent);
        if (extent.x * extent.y < 0.98f * least_area) {
            least_area = extent.x * extent.y;
            best = extent.x >= extent.y ? direction : (gn_uv){-direction.y, direction.x};
        }
        direction = (gn_uv){gn_uv_dot(turn, direction), gn_uv_cross(turn, direction)};
    }
    return best;
}

static gn_status keep_chart(cutter *c)
{
    gn_sheet *sheet = c->sheet;
    gn_unwrapping *atlas = c->atlas;
    GN_TRY(GN_RESERVE(sheet->context, atlas->charts, atlas->chart_count + 1));
    GN_TRY(GN_RESERVE(sheet->context, atlas->rims, c->rims_done + c->rim_count));
    gn_island chart = {(uint32_t)c->triangles_done, (uint32_t)c->count, (uint32_t)c->rims_done,
                       (uint32_t)c->rim_count, .area = 0};
    gn_uv direction = choose_direction(c), low;
    measure_rim(c, direction, &low, &chart.extent);
    for (size_t i = 0; i < c->count; i++) {
        chart.area += sheet->facets[c->members[i]][3];
        for (uint32_t corner = 3 * c->members[i]; corner < 3 * c->members[i] + 3; corner++) {
            gn_uv point = flat(project(c, corner));
            sheet->uvs[corner] =
                (gn_uv){gn_uv_dot(direction, point) - low.x, gn_uv_cross(direction, point) - low.y};
        }
    }
    for (size_t i = 0; i < c->rim_count; i++) {
        gn_uv edge = flat(c->rim[i].to - c->rim[i].from);
        chart.perimeter += sqrtf(gn_uv_dot(edge, edge));
        atlas->rims[c->rims_done++] = c->rim[i].edge;
    }
    c->triangles_done += c->count;
    atlas->charts[atlas->chart_count++] = chart;
    return GN_OK;
}

static gn_status cut_chart(cutter *c, uint32_t seed)
{
    c->members = c->atlas->triangles + c->triangles_done;
    c->members[0] = seed;
    c->owners[seed] = (uint32_t)c->atlas->chart_count;
    c->count = 1;
    c->visited = 0;
    c->base = gn_sheet_corner(c->sheet, 3 * (size_t)seed);
    bool overlaps = false;
    for (size_t goal = FIRST_CHECK; c->visited < c->count && !overlaps; goal *= 4) {
        grow(c, goal);
        GN_TRY(trace_rim(c));
        overlaps = rim_crosses_itself(c);
    }
    while (overlaps) {
        for (size_t kept = c->count * 2 / 3; c->count > kept;)
            c->owners[c->members[--c->count]] = GN_NONE;
        GN_TRY(trace_rim(c));
        overlaps = rim_crosses_itself(c);
    }
    return keep_chart(c);
}

static gn_status cut_charts(cutter *c)
{
    const gn_sheet *sheet = c->sheet;
    size_t count = sheet->triangle_count, reported = 0;
    GN_TRY(GN_RESERVE(sheet->context, c->atlas->triangles, count));
    GN_TRY(GN_RESERVE(sheet->context, c->owners, count));
    GN_TRY(GN_RESERVE(sheet->context, c->seeds, count));
    memset(c->owners, 0xFF, count * sizeof *c->owners);
    memset(sheet->uvs, 0, 3 * count * sizeof *sheet->uvs);
    sort_seeds(sheet, c->seeds);
    for (size_t i = 0; i < count; i++) {
        if (c->owners[c->seeds[i]] != GN_NONE || !gn_sheet_has_area(sheet, c->seeds[i]))
            continue;
        GN_TRY(cut_chart(c, c->seeds[i]));
        if (c->triangles_done - reported > count / 64) {
            reported = c->triangles_done;
            GN_TRY(gn_progress(sheet->context, "charts", (double)reported / (double)count));
        }
    }
    return gn_progress(sheet->context, "charts", 1);
}

static void shrink_chart(const gn_sheet *sheet, const uint32_t *triangles, float scale,
                         gn_island *chart)
{
    chart->extent = (gn_uv){chart->extent.x * scale, chart->extent.y * scale};
    chart->area *= scale * scale;
    chart->perimeter *= scale;
    for (size_t i = 0; i < 3 * (size_t)chart->triangle_count; i++) {
        gn_uv *uv = &sheet->uvs[3 * (size_t)triangles[chart->first_triangle + i / 3] + i % 3];
        *uv = (gn_uv){uv->x * scale, uv->y * scale};
    }
}

/* A ground or a sea that reaches to the horizon would leave no texels for what stands on it. */
static void shrink_giants(const gn_sheet *sheet, const gn_unwrapping *atlas)
{
    double giants = 0, rest = 0, least_giant = sheet->area / GIANT_SHARE;
    gn_island *end = atlas->charts + atlas->chart_count;
    for (const gn_island *chart = atlas->charts; chart < end; chart++)
        *(chart->area > least_giant ? &giants : &rest) += chart->area;
    for (gn_island *chart = atlas->charts; rest > 0 && giants > GIANT_EXCESS * rest && chart < end;
         chart++)
        if (chart->area > least_giant)
            shrink_chart(sheet, atlas->triangles, (float)sqrt(fmax(rest / giants, 1e-12)), chart);
}

/* One chart that is far longer than a square of them all would leave most of the texture empty.
 * Shrinking it shrinks that square too, so this says whether to look again. */
static bool shrink_strips(const gn_sheet *sheet, const gn_unwrapping *atlas)
{
    double area = 0;
    gn_island *end = atlas->charts + atlas->chart_count;
    for (const gn_island *chart = atlas->charts; chart < end; chart++)
        area += chart->area;
    float side = (float)sqrt(area);
    bool has_shrunk = false;
    for (gn_island *chart = atlas->charts; chart < end; chart++) {
        bool is_strip = chart->extent.x > STRIP_SHAPE * chart->extent.y;
        if (chart->extent.x <= (is_strip ? LONGEST_STRIP : LONGEST_CHART) * side)
            continue;
        shrink_chart(sheet, atlas->triangles, side / chart->extent.x, chart);
        has_shrunk = true;
    }
    return has_shrunk;
}

gn_status gn_unwrapping_cut(gn_sheet *sheet, gn_unwrapping *atlas)
{
    *atlas = (gn_unwrapping){0};
    cutter c = {.sheet = sheet, .atlas = atlas};
    gn_status status = cut_charts(&c);
    if (status == GN_OK) {
        shrink_giants(sheet, atlas);
        for (int round = 0; round < STRIP_ROUNDS && shrink_strips(sheet, atlas);)
            round++;
    }
    gn_release(sheet->context, c.owners);
    gn_release(sheet->context, c.seeds);
    gn_release(sheet->context, c.rim);
    return status;
}

void gn_unwrapping_release(gn_context *context, gn_unwrapping *atlas)
{
    gn_release(context, atlas->charts);
    gn_release(context, atlas->triangles);
    gn_release(context, atlas->rims);
}
