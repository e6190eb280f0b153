/* Decides where on the texture, or in which vertices, each instance is baked. */
#include "jobs/bake/bake.h"
#include "jobs/bake/unwrap.h"

#include <gnomon/animation.h>

#include <stdio.h>
#include <string.h>

#define UV_SLACK 1e-3f /* exporters round a little past 0 and 1 */

enum {
    LEAST_CHOSEN_SIZE = 1024,
    GREATEST_CHOSEN_SIZE = 4096, /* unless there are too many charts for it */
    TEXELS_A_TRIANGLE = 8,
    TOLERATED_SHARE = 100, /* instances may share one texel in so many and keep their UVs */
    LONGEST_SEARCH = 16    /* of the copies of a vertex */
};

const char *const *gn_bake_target_names(void)
{
    static const char *const names[] = {"auto", "uv2", "atlas", "vertices", NULL};
    return names;
}

gn_bake_layout gn_bake_layout_default(void)
{
    return (gn_bake_layout){.spacing = 3, .padding = 4};
}

static gn_status check_layout(gn_context *context, const gn_bake_layout *layout)
{
    if ((size_t)layout->target > GN_BAKE_INTO_VERTICES)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "the bake's target is unknown");
    if (layout->size && (layout->size < GN_MIN_BAKE_SIZE || layout->size > GN_MAX_BAKE_SIZE))
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "a bake's size is %d to %d texels, not %u",
                       GN_MIN_BAKE_SIZE, GN_MAX_BAKE_SIZE, layout->size);
    if (layout->spacing < 2 || layout->spacing > GN_MAX_BAKE_MARGIN ||
        layout->padding > GN_MAX_BAKE_MARGIN)
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "a bake's spacing is 2 to %d texels, and its padding 0 to %d",
                       GN_MAX_BAKE_MARGIN, GN_MAX_BAKE_MARGIN);
    return GN_OK;
}

static const gn_model_mesh *mesh_of(const gn_bake *bake, const gn_bake_part *part)
{
    return &bake->model->meshes[bake->model->instances[part->instance].mesh];
}

static gn_status list_parts(gn_baker *baker)
{
    gn_bake *bake = &baker->shown;
    const gn_model *model = bake->model;
    size_t moving = 0;
    for (uint32_t i = 0; i < model->instance_count; i++) {
        const gn_model_mesh *mesh = &model->meshes[model->instances[i].mesh];
        moving += baker->can_move[i];
        if (baker->sheet.starts[i].vertex == GN_NONE)
            continue;
        GN_TRY(GN_RESERVE(model->context, bake->parts, bake->part_count + 1));
        bake->parts[bake->part_count++] =
            (gn_bake_part){i, mesh->vertex_count, .indices = mesh->indices};
    }
    if (!(baker->sheet.area > 0))
        return GN_FAIL(model->context, GN_ERROR_UNSUPPORTED, "there is nothing to bake: %s",
                       moving ? "every triangle is animated"
                              : "the model has no triangles with an area");
    if (moving)
        gn_report(model->context, GN_OK,
                  "%zu of the %zu instances are animated, and so are left out", moving,
                  model->instance_count);
    return GN_OK;
}

static gn_status lay_out_vertices(gn_baker *baker)
{
    const gn_sheet *sheet = &baker->sheet;
    gn_bake *bake = &baker->shown;
    GN_TRY(GN_RESERVE(sheet->context, baker->vertex_corners, sheet->vertex_count));
    memset(baker->vertex_corners, 0xFF, sheet->vertex_count * sizeof(uint32_t));
    for (uint32_t corner = 0; corner < 3 * sheet->triangle_count; corner++) {
        uint32_t *best = &baker->vertex_corners[sheet->indices[corner]];
        if (sheet->facets[corner / 3][3] > (*best == GN_NONE ? 0 : sheet->facets[*best / 3][3]))
            *best = corner;
    }
    for (gn_bake_part *part = bake->parts; part < bake->parts + bake->part_count; part++)
        part->first_value = sheet->starts[part->instance].vertex;
    bake->point_count = sheet->vertex_count;
    return GN_OK;
}

/* Why the part's second UVs cannot be used, or NULL. */
static const char *take_second_uvs(gn_baker *baker, const gn_bake_part *part)
{
    const gn_model_mesh *mesh = mesh_of(&baker->shown, part);
    gn_sheet *sheet = &baker->sheet;
    gn_sheet_start start = sheet->starts[part->instance];
    if (!mesh->second_uvs)
        return "has no second UV set";
    float size = (float)baker->shown.size, area = 0, surface = 0;
    for (size_t i = start.triangle; i < start.triangle + mesh->triangle_count; i++) {
        gn_uv *uvs = sheet->uvs + 3 * i;
        for (size_t j = 0; j < 3; j++) {
            const float *uv =
                mesh->second_uvs + 2 * (size_t)(sheet->indices[3 * i + j] - start.vertex);
            if (!(fabsf(uv[0] - 0.5f) < 0.5f + UV_SLACK && fabsf(uv[1] - 0.5f) < 0.5f + UV_SLACK))
                return "has second UVs outside 0 to 1";
            uvs[j] = (gn_uv){uv[0] * size, uv[1] * size};
        }
        area += fabsf(gn_uv_cross(gn_uv_sub(uvs[1], uvs[0]), gn_uv_sub(uvs[2], uvs[0])));
        surface += sheet->facets[i][3];
    }
    return area > 0 || surface == 0 ? NULL : "has second UVs that cover no area";
}

static void report_overlaps(const gn_baker *baker, const gn_overlaps *overlaps, const char *outcome)
{
    char who[64];
    if (overlaps->instances[0] == overlaps->instances[1])
        snprintf(who, sizeof who, "within instance %u", overlaps->instances[0]);
    else
        snprintf(who, sizeof who, "between instances %u and %u", overlaps->instances[0],
                 overlaps->instances[1]);
    gn_uv at = gn_texel_centre(&baker->texels, overlaps->texel);
    double size = (double)baker->shown.size;
    gn_report(
        baker->sheet.context, GN_OK,
        "the second UVs overlap on %zu texels (%.2g%% of those in use), as %s at %.4f,%.4f; %s",
        overlaps->count, 100.0 * (double)overlaps->count / (double)baker->texels.covered, who,
        at.x / size, at.y / size, outcome);
}

/* Leaves the target automatic if the UVs are passed over. */
static gn_status lay_out_second_uvs(gn_baker *baker)
{
    gn_bake *bake = &baker->shown;
    gn_context *context = baker->sheet.context;
    bool is_asked_for = bake->target == GN_BAKE_INTO_UV2, has_any = is_asked_for;
    for (size_t i = 0; i < bake->part_count; i++)
        has_any |= mesh_of(bake, &bake->parts[i])->second_uvs != NULL;
    for (size_t i = 0; i < bake->part_count; i++) {
        const char *fault = take_second_uvs(baker, &bake->parts[i]);
        gn_status status = is_asked_for ? GN_ERROR_UNSUPPORTED : GN_OK;
        if (fault && has_any)
            gn_report(context, status, "instance %u %s, so %s", bake->parts[i].instance, fault,
                      is_asked_for ? "it needs an atlas" : "an atlas is laid out");
        if (fault)
            return status;
    }
    gn_overlaps overlaps;
    GN_TRY(gn_coverage_draw(&baker->sheet, bake->size, bake->model->instance_count, &baker->texels,
                            &overlaps));
    bool is_kept =
        is_asked_for || overlaps.between_instances <= baker->texels.covered / TOLERATED_SHARE;
    if (overlaps.count)
        report_overlaps(baker, &overlaps,
                        is_kept ? "each shows only one of its surfaces, which an atlas would mend"
                                : "an atlas is laid out, to give each instance a place of its own");
    if (!is_kept)
        return GN_OK;
    bake->target = GN_BAKE_INTO_UV2;
    bake->overlap_count = overlaps.count;
    for (gn_bake_part *part = bake->parts; part < bake->parts + bake->part_count; part++)
        part->uvs = mesh_of(bake, part)->second_uvs;
    return GN_OK;
}

/* The copies of the vertices of one part, which are chained from the latest back. */
typedef struct copies {
    uint32_t *latest;  /* of each vertex of the sheet */
    uint32_t *earlier; /* of each copy */
    size_t count;
} copies;

static gn_status copy_vertex(gn_baker *baker, copies *made, uint32_t vertex, gn_uv uv,
                             uint32_t *copy)
{
    gn_context *context = baker->sheet.context;
    *copy = made->latest[vertex];
    for (int i = 0; *copy != GN_NONE && i < LONGEST_SEARCH; i++, *copy = made->earlier[*copy])
        if (baker->uvs[2 * (size_t)*copy] == uv.x && baker->uvs[2 * (size_t)*copy + 1] == uv.y)
            return GN_OK;
    GN_TRY(GN_RESERVE(context, made->earlier, made->count + 1));
    GN_TRY(GN_RESERVE(context, baker->sources, made->count + 1));
    GN_TRY(GN_RESERVE(context, baker->uvs, 2 * (made->count + 1)));
    *copy = (uint32_t)made->count++;
    made->earlier[*copy] = made->latest[vertex];
    made->latest[vertex] = *copy;
    memcpy(baker->uvs + 2 * (size_t)*copy, &uv, sizeof uv);
    return GN_OK;
}

static gn_status split_part(gn_baker *baker, copies *made, gn_bake_part *part)
{
    const gn_sheet *sheet = &baker->sheet;
    const gn_model_mesh *mesh = mesh_of(&baker->shown, part);
    gn_sheet_start start = sheet->starts[part->instance];
    size_t first_copy = made->count, first_corner = 3 * (size_t)start.triangle;
    float size = (float)baker->shown.size;
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        uint32_t vertex = start.vertex + mesh->indices[i], copy;
        size_t corner = first_corner + i;
        if (sheet->indices[corner] != vertex) /* the sheet has turned this triangle over */
            corner = first_corner + i - i % 3 + 3 - i % 3;
        gn_uv uv = {sheet->uvs[corner].x / size, sheet->uvs[corner].y / size};
        GN_TRY(copy_vertex(baker, made, vertex, uv, &copy));
        baker->sources[copy] = mesh->indices[i];
        baker->indices[first_corner + i] = (uint32_t)(copy - first_copy);
    }
    part->indices = baker->indices + first_corner;
    part->vertex_count = made->count - first_copy;
    return GN_OK;
}

static gn_status split_parts(gn_baker *baker, copies *made)
{
    gn_bake *bake = &baker->shown;
    const gn_sheet *sheet = &baker->sheet;
    GN_TRY(GN_RESERVE(sheet->context, baker->indices, 3 * sheet->triangle_count));
    GN_TRY(GN_RESERVE(sheet->context, made->latest, sheet->vertex_count));
    memset(made->latest, 0xFF, sheet->vertex_count * sizeof *made->latest);
    for (size_t i = 0; i < bake->part_count; i++)
        GN_TRY(split_part(baker, made, &bake->parts[i]));
    for (size_t i = 0, first = 0; i < bake->part_count; first += bake->parts[i++].vertex_count) {
        bake->parts[i].sources = baker->sources + first;
        bake->parts[i].uvs = baker->uvs + 2 * first;
    }
    return GN_OK;
}

static gn_status lay_out_atlas(gn_baker *baker, const gn_bake_layout *layout)
{
    gn_bake *bake = &baker->shown;
    gn_sheet *sheet = &baker->sheet;
    gn_unwrapping atlas;
    gn_status status = gn_unwrapping_cut(sheet, &atlas);
    bake->target = GN_BAKE_INTO_ATLAS;
    bake->chart_count = atlas.chart_count;
    size_t least = gn_size_min(gn_unwrapping_least_size(&atlas, layout->spacing), GN_MAX_BAKE_SIZE);
    if (!layout->size && bake->size < least)
        bake->size = least;
    if (status == GN_OK)
        status = gn_unwrapping_pack(&atlas, bake->size, layout->spacing, sheet);
    gn_unwrapping_release(sheet->context, &atlas);

    copies made = {0};
    if (status == GN_OK)
        status = split_parts(baker, &made);
    gn_release(sheet->context, made.latest);
    gn_release(sheet->context, made.earlier);
    return status == GN_OK ? gn_coverage_draw(sheet, bake->size, 0, &baker->texels, NULL) : status;
}

static gn_status lay_out_texels(gn_baker *baker, const gn_bake_layout *layout)
{
    gn_bake *bake = &baker->shown;
    bake->size = layout->size ? layout->size : LEAST_CHOSEN_SIZE;
    while (!layout->size && bake->size < GREATEST_CHOSEN_SIZE &&
           bake->size * bake->size < TEXELS_A_TRIANGLE * baker->sheet.triangle_count)
        bake->size *= 2;
    GN_TRY(gn_sheet_connect(&baker->sheet));
    if (bake->target != GN_BAKE_INTO_ATLAS)
        GN_TRY(lay_out_second_uvs(baker));
    if (bake->target != GN_BAKE_INTO_UV2)
        GN_TRY(lay_out_atlas(baker, layout));
    GN_TRY(gn_coverage_complete(&baker->texels, layout->padding));
    bake->point_count = baker->texels.count;
    bake->coverage = (double)baker->texels.covered / (double)(bake->size * bake->size);
    bake->texel_length = sqrt(baker->sheet.area / fmax((double)baker->texels.covered, 1));
    return GN_OK;
}

static gn_status lay_out(gn_baker *baker, const gn_bake_layout *layout)
{
    const gn_model *model = baker->shown.model;
    GN_TRY(GN_RESERVE(model->context, baker->can_move, model->instance_count));
    gn_model_find_movers(model, baker->can_move);
    GN_TRY(gn_sheet_gather(model, baker->can_move, &baker->sheet));
    GN_TRY(list_parts(baker));
    if (!layout->keeps_sides)
        GN_TRY(gn_sheet_orient(model, &baker->sheet));
    return layout->target == GN_BAKE_INTO_VERTICES ? lay_out_vertices(baker)
                                                   : lay_out_texels(baker, layout);
}

gn_status gn_bake_create(const gn_model *model, const gn_bake_layout *layout, gn_bake **bake)
{
    if (!model || !bake)
        return GN_FAIL(model ? model->context : NULL, GN_ERROR_ARGUMENT,
                       "gn_bake_create: an argument is NULL");
    *bake = NULL;
    gn_bake_layout chosen = layout ? *layout : gn_bake_layout_default();
    GN_TRY(check_layout(model->context, &chosen));
    gn_baker *baker = gn_allocate_zeroed(model->context, 1, sizeof *baker);
    if (!baker)
        return GN_ERROR_MEMORY;
    baker->shown = (gn_bake){.model = model, .target = chosen.target};
    gn_status status = lay_out(baker, &chosen);
    if (status == GN_OK)
        *bake = &baker->shown;
    else
        gn_bake_destroy(&baker->shown);
    return status;
}

void gn_bake_destroy(gn_bake *bake)
{
    if (!bake)
        return;
    gn_baker *baker = (gn_baker *)bake;
    gn_context *context = bake->model->context;
    gn_bake_release_result(bake);
    gn_sheet_release(&baker->sheet);
    gn_coverage_release(context, &baker->texels);
    void *blocks[] = {bake->parts,    baker->can_move, baker->vertex_corners,
                      baker->sources, baker->indices,  baker->uvs,
                      baker};
    for (size_t i = 0; i < GN_COUNT(blocks); i++)
        gn_release(context, blocks[i]);
}
