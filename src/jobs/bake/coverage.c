/* Covers the texture conservatively. The rasteriser draws the triangles where their UVs put them,
 * each at a depth that is its number, so a depth pass gives every texel's owner, and one from
 * behind shows where there are two. The texels that filtering reads beyond that are all within one
 * texel of a chart's rim, and go to the triangle whose edge is nearest. */
#include "jobs/bake/coverage.h"

#include "cpu/cpu.h"

#include <string.h>

/* The bits of 2^-30. Numbers count up from here, so depths are exact, yet too small to sway the
 * tree that the rasteriser walks. */
#define FIRST_DEPTH 0x30800000u

enum {
    AT_CENTRE = 255, /* of a texel's nearness to its owner; 0 is no owner */
    NEARNESS_STEPS = 120,
    TILE = 16
};

static gn_status build_scene(const gn_sheet *sheet, gn_scene *scene)
{
    size_t count = 3 * sheet->triangle_count;
    float *corners = gn_allocate(sheet->context, count, sizeof(float[3]));
    if (!corners)
        return GN_ERROR_MEMORY;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t depth = FIRST_DEPTH + i / 3;
        gn_uv uv = sheet->uvs[gn_sheet_has_area(sheet, i / 3) ? i : i - i % 3];
        memcpy(corners + 3 * (size_t)i, &uv, sizeof uv);
        memcpy(corners + 3 * (size_t)i + 2, &depth, sizeof depth);
    }
    gn_mesh mesh = {.positions = corners, .vertex_count = count, .triangle_count = count / 3};
    gn_status status = gn_scene_add_mesh(scene, &mesh, NULL);
    gn_release(sheet->context, corners);
    return status == GN_OK ? gn_scene_commit(scene) : status;
}

/* Gives each texel the last triangle that holds its centre or, with a `sign` of -1, the first. */
static gn_status draw_owners(const gn_scene *scene, size_t size, double sign, uint32_t *owners)
{
    gn_world *world;
    GN_TRY(gn_scene_world(scene, &world));
    gn_depth_pass pass = {
        .world = world,
        .projection = {{1, 0, 0, world->origin.x},
                       {0, 1, 0, world->origin.y},
                       {0, 0, sign, 0},
                       {0, 0, 0, 1}},
        .background = -1,
        .nearness = (float *)owners,
        .width = size,
        .height = size,
        .row_length = size,
    };
    GN_TRY(gn_context_cpu(world->context)->draw_depth(&pass));
    for (size_t i = 0; i < size * size; i++) {
        uint32_t number = (owners[i] & INT32_MAX) - FIRST_DEPTH;
        owners[i] = number <= GN_MAX_MESH_TRIANGLES ? number : GN_NONE;
    }
    return GN_OK;
}

/* `instances` has room for one number a triangle. */
static void count_overlaps(const gn_coverage *texels, size_t instance_count, const uint32_t *firsts,
                           uint32_t *instances, gn_overlaps *overlaps)
{
    const gn_sheet *sheet = texels->sheet;
    for (size_t i = instance_count, end = sheet->triangle_count; i--;)
        while (sheet->starts[i].triangle < end)
            instances[--end] = (uint32_t)i;
    *overlaps = (gn_overlaps){0};
    for (uint32_t i = 0; i < texels->size * texels->size; i++) {
        if (firsts[i] == texels->owners[i])
            continue;
        uint32_t first = instances[firsts[i]], last = instances[texels->owners[i]];
        overlaps->count++;
        overlaps->between_instances += first != last;
        if (overlaps->count == 1 || (first != last && overlaps->between_instances == 1))
            *overlaps =
                (gn_overlaps){overlaps->count, overlaps->between_instances, i, {first, last}};
    }
}

static gn_status find_overlaps(const gn_coverage *texels, const gn_scene *scene,
                               size_t instance_count, gn_overlaps *overlaps)
{
    const gn_sheet *sheet = texels->sheet;
    size_t count = texels->size * texels->size;
    uint32_t *firsts = gn_allocate(sheet->context, count + sheet->triangle_count, sizeof *firsts);
    gn_status status = firsts ? draw_owners(scene, texels->size, -1, firsts) : GN_ERROR_MEMORY;
    if (status == GN_OK)
        count_overlaps(texels, instance_count, firsts, firsts + count, overlaps);
    gn_release(sheet->context, firsts);
    return status;
}

gn_status gn_coverage_draw(const gn_sheet *sheet, size_t size, size_t instance_count,
                           gn_coverage *texels, gn_overlaps *overlaps)
{
    texels->sheet = sheet;
    texels->size = size;
    GN_TRY(GN_RESERVE(sheet->context, texels->owners, size * size));
    gn_scene *scene;
    GN_TRY(gn_scene_create(sheet->context, &scene));
    gn_status status = build_scene(sheet, scene);
    if (status == GN_OK)
        status = draw_owners(scene, size, 1, texels->owners);
    if (status == GN_OK && overlaps)
        status = find_overlaps(texels, scene, instance_count, overlaps);
    gn_scene_destroy(scene);
    texels->covered = 0;
    for (size_t i = 0; status == GN_OK && i < size * size; i++)
        texels->covered += texels->owners[i] != GN_NONE;
    return status;
}

static void claim_near_edge(const gn_coverage *texels, uint32_t edge, uint8_t *nearness)
{
    gn_uv a = texels->sheet->uvs[edge], b = texels->sheet->uvs[gn_edge_next(edge)];
    gn_texel_run rows = gn_texels_near(a.y, b.y, 1, (int)texels->size);
    for (int y = rows.first; y < rows.end; y++) {
        gn_texel_run columns = gn_texels_near_segment(a, b, y, 1, (int)texels->size);
        for (int x = columns.first; x < columns.end; x++) {
            size_t texel = (size_t)y * texels->size + (size_t)x;
            if (nearness[texel] == AT_CENTRE)
                continue;
            float square; /* under 2 */
            gn_segment_nearest(a, b, (gn_uv){(float)x + 0.5f, (float)y + 0.5f}, &square);
            int near = AT_CENTRE - 1 - (int)(square * NEARNESS_STEPS);
            if (near > nearness[texel]) {
                nearness[texel] = (uint8_t)near;
                texels->owners[texel] = edge / 3;
            }
        }
    }
}

static gn_status pad_round(gn_coverage *texels, uint32_t texel, uint8_t *nearness)
{
    GN_TRY(GN_RESERVE(texels->sheet->context, texels->padding, texels->padding_count + GN_WAYS));
    for (int way = 0; way < GN_WAYS; way++) {
        uint32_t next = gn_texel_step(texels, texel, way);
        if (next == GN_NONE || nearness[next])
            continue;
        nearness[next] = 1;
        texels->padding[texels->padding_count++] = (gn_texel_copy){next, texel};
    }
    return GN_OK;
}

/* Ring by ring, so that each chart gets the unused texels that are nearest to it. */
static gn_status plan_padding(gn_coverage *texels, uint32_t rings, uint8_t *nearness)
{
    size_t size = texels->size, done = 0;
    for (size_t y = 0; rings && y < size; y++) {
        const uint8_t *row = nearness + y * size;
        const uint8_t *above = y ? row - size : row, *below = y + 1 < size ? row + size : row;
        for (size_t x = 0; x < size; x++) {
            bool is_inner =
                x && x + 1 < size && (row[x - 1] & row[x + 1] & above[x] & below[x]) == AT_CENTRE;
            if (!is_inner && texels->owners[y * size + x] != GN_NONE)
                GN_TRY(pad_round(texels, (uint32_t)(y * size + x), nearness));
        }
    }
    for (uint32_t ring = 1; ring < rings; ring++)
        for (size_t end = texels->padding_count; done < end; done++)
            GN_TRY(pad_round(texels, texels->padding[done].to, nearness));
    return GN_OK;
}

/* Numbers the charts in the order of their first triangles, and gives how many there are. */
static uint32_t find_charts(const gn_sheet *sheet, uint32_t *charts, uint32_t *stack)
{
    uint32_t count = 0;
    memset(charts, 0xFF, sheet->triangle_count * sizeof *charts);
    for (uint32_t seed = 0; seed < sheet->triangle_count; seed++) {
        if (charts[seed] != GN_NONE)
            continue;
        charts[seed] = count;
        stack[0] = seed;
        for (size_t depth = 1; depth;)
            for (uint32_t edge = 3 * stack[--depth], end = edge + 3; edge < end; edge++)
                if (!gn_sheet_is_rim(sheet, edge) && charts[sheet->twins[edge] / 3] == GN_NONE) {
                    stack[depth++] = sheet->twins[edge] / 3;
                    charts[sheet->twins[edge] / 3] = count;
                }
        count++;
    }
    return count;
}

/* Every other bit of a byte. */
static size_t even_bits(size_t bits)
{
    return (bits & 1) | (bits >> 1 & 2) | (bits >> 2 & 4) | (bits >> 3 & 8);
}

static void deal_tile(const gn_coverage *texels, size_t left, size_t top, const uint32_t *charts,
                      uint32_t *starts)
{
    size_t size = texels->size;
    for (size_t i = 0; i < (size_t)TILE * TILE; i++) {
        size_t x = left + even_bits(i), y = top + even_bits(i >> 1), texel = y * size + x;
        if (x < size && y < size && texels->owners[texel] != GN_NONE)
            texels->order[starts[charts[texels->owners[texel]]]++] = (uint32_t)texel;
    }
}

static gn_status sort_texels(gn_coverage *texels)
{
    const gn_sheet *sheet = texels->sheet;
    uint32_t *charts = gn_allocate(sheet->context, 2 * sheet->triangle_count + 1, sizeof *charts);
    if (!charts)
        return GN_ERROR_MEMORY;
    uint32_t *starts = charts + sheet->triangle_count, count = find_charts(sheet, charts, starts);
    memset(starts, 0, (count + 1) * sizeof *starts);
    for (size_t i = 0; i < texels->size * texels->size; i++)
        if (texels->owners[i] != GN_NONE)
            starts[charts[texels->owners[i]] + 1]++;
    for (size_t i = 0; i < count; i++)
        starts[i + 1] += starts[i];
    texels->count = starts[count];
    gn_status status = GN_RESERVE(sheet->context, texels->order, texels->count);
    for (size_t top = 0; status == GN_OK && top < texels->size; top += TILE)
        for (size_t left = 0; left < texels->size; left += TILE)
            deal_tile(texels, left, top, charts, starts);
    gn_release(sheet->context, charts);
    return status;
}

gn_status gn_coverage_complete(gn_coverage *texels, uint32_t padding)
{
    const gn_sheet *sheet = texels->sheet;
    size_t count = texels->size * texels->size;
    uint8_t *nearness = gn_allocate(sheet->context, count, 1);
    if (!nearness)
        return GN_ERROR_MEMORY;
    const uint32_t *owners = texels->owners;
    for (size_t i = 0; i < count; i++)
        nearness[i] = owners[i] == GN_NONE ? 0 : AT_CENTRE;
    for (uint32_t edge = 0; edge < 3 * sheet->triangle_count; edge++)
        if (gn_sheet_has_area(sheet, edge / 3) && gn_sheet_is_rim(sheet, edge))
            claim_near_edge(texels, edge, nearness);
    gn_status status = plan_padding(texels, padding, nearness);
    gn_release(sheet->context, nearness);
    return status == GN_OK ? sort_texels(texels) : status;
}

void gn_coverage_release(gn_context *context, gn_coverage *texels)
{
    gn_release(context, texels->owners);
    gn_release(context, texels->order);
    gn_release(context, texels->padding);
}
