/* .bpt files: the number of Bezier patches, then for each its two degrees and its control points,
 * all as text. */
#include "formats/io/scan.h"
#include "formats/reader/reader.h"

#include <gnomon/patches.h>

#include <string.h>

#define LEAST_POINT_BYTES 6 /* "0 0 0\n" */

typedef struct patch_body {
    size_t count;
    gn_bounds bounds;
    uint8_t degrees[][2];
} patch_body;

typedef struct parser {
    gn_reader *reader;
    const char *start, *text, *end;
    size_t patch, count;
    gn_model_mesh mesh;
} parser;

static size_t count_patches(const gn_model_mesh *mesh)
{
    return ((const patch_body *)mesh->body)->count;
}

static gn_bounds bound_patches(const gn_model_mesh *mesh)
{
    return ((const patch_body *)mesh->body)->bounds;
}

static gn_status add_patches(const gn_model_mesh *mesh, gn_scene *scene)
{
    const patch_body *body = mesh->body;
    gn_patches patches = {.positions = mesh->positions,
                          .point_count = mesh->vertex_count,
                          .degrees = body->degrees[0],
                          .patch_count = body->count,
                          .is_prototype = true};
    return gn_scene_add_patches(scene, &patches, NULL);
}

static const gn_body_kind patch_kind = {.name = "patches",
                                        .count = count_patches,
                                        .bounds = bound_patches,
                                        .add_to_scene = add_patches};

static size_t line_of(const parser *p)
{
    return gn_scan_line_number(p->start, p->text);
}

/* Passes over spaces, commas and comments. */
static void skip_gaps(parser *p)
{
    p->text += strspn(p->text, " \t\r\n,");
    while (*p->text == '#') {
        p->text += strcspn(p->text, "\r\n");
        p->text += strspn(p->text, " \t\r\n,");
    }
}

static gn_status read_number(parser *p, const char *what, double *value)
{
    skip_gaps(p);
    if (!*p->text)
        return GN_DAMAGED(p->reader, "the file ends where %s should be, after %zu of %zu patches",
                          what, p->patch, p->count);
    const char *end = gn_scan_number(p->text, value, NULL);
    if (!end || !strchr(" \t\r\n,#", *end))
        return GN_DAMAGED(p->reader, "line %zu: %s should be a number", line_of(p), what);
    if (!gn_is_coordinate(*value))
        return GN_DAMAGED(p->reader, "line %zu: %s " GN_NOT_A_COORDINATE, line_of(p), what);
    p->text = end;
    return GN_OK;
}

static gn_status read_whole(parser *p, const char *what, size_t least, size_t most, size_t *whole)
{
    double value;
    GN_TRY(read_number(p, what, &value));
    if (value < (double)least || value > (double)most || value != floor(value))
        return GN_DAMAGED(p->reader, "line %zu: %s is %g, not a whole number from %zu to %zu",
                          line_of(p), what, value, least, most);
    *whole = (size_t)value;
    return GN_OK;
}

/* The first point is the origin, so that floats can hold map coordinates. */
static gn_status read_point(parser *p, patch_body *body)
{
    gn_model_mesh *mesh = &p->mesh;
    gn_vec3 point;
    GN_TRY(read_number(p, "a coordinate", &point.x));
    GN_TRY(read_number(p, "a coordinate", &point.y));
    GN_TRY(read_number(p, "a coordinate", &point.z));
    if (!mesh->vertex_count)
        mesh->origin = point;
    GN_TRY(GN_RESERVE(p->reader->context, mesh->positions, 3 * (mesh->vertex_count + 1)));
    float *position = mesh->positions + 3 * mesh->vertex_count++;
    gn_vec3_to_floats(gn_vec3_sub(point, mesh->origin), position);
    body->bounds = gn_bounds_include(body->bounds, gn_vec3_from_floats(position));
    return GN_OK;
}

static gn_status read_patch(parser *p, patch_body *body)
{
    size_t points = 1;
    for (int side = 0; side < 2; side++) {
        size_t degree;
        GN_TRY(read_whole(p, "a patch's degree", 1, GN_MAX_PATCH_DEGREE, &degree));
        body->degrees[p->patch][side] = (uint8_t)degree;
        points *= degree + 1;
    }
    for (size_t i = 0; i < points; i++)
        GN_TRY(read_point(p, body));
    return GN_OK;
}

static gn_status read_patches(parser *p)
{
    GN_TRY(read_whole(p, "the number of patches", 0, GN_MAX_PATCHES, &p->count));
    if (p->count * 4 * LEAST_POINT_BYTES > (size_t)(p->end - p->text))
        return GN_DAMAGED(p->reader, "it claims %zu patches, but only %zu bytes follow", p->count,
                          (size_t)(p->end - p->text));
    patch_body *body = p->mesh.body =
        gn_allocate(p->reader->context, 1, sizeof *body + p->count * sizeof *body->degrees);
    if (!body)
        return GN_ERROR_MEMORY;
    *body = (patch_body){p->count, gn_bounds_empty()};
    for (; p->patch < p->count; p->patch++)
        GN_TRY(read_patch(p, body));
    skip_gaps(p);
    if (*p->text)
        return GN_DAMAGED(p->reader, "line %zu: more follows the %zu patches that the file claims",
                          line_of(p), p->count);
    return gn_reader_show_mesh(p->reader, &p->mesh);
}

gn_status gn_bpt_read(gn_reader *reader)
{
    gn_file file;
    GN_TRY(gn_file_read_text(reader->context, reader->path, &file));
    const char *text = gn_file_text(&file);
    parser p = {reader, text, text, file.bytes + file.size,
                .mesh = {.material = GN_NONE, .kind = &patch_kind}};
    gn_status status = read_patches(&p);
    gn_model_mesh_release(reader->context, &p.mesh);
    gn_release(reader->context, file.bytes);
    return status;
}
