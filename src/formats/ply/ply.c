/* The body of a PLY file: vertices, then faces or triangle strips, which make one mesh. Vertices
 * alone are a point cloud. */
#include "formats/ply/ply.h"

#include "base/text.h"
#include "formats/io/scan.h"
#include "formats/points/cloud.h"
#include "formats/reader/polygon.h"
#include "formats/reader/texture.h"

#include <string.h>

typedef struct parser {
    gn_reader *reader;
    gn_ply_header header;
    const char *start, *at, *end;
    const gn_ply_element *element; /* being read, with the number of its `row` */
    size_t row;
    gn_digits digits;
    bool is_cloud;
    gn_vec3 *points;
    float *radii;
    uint32_t *corners; /* of one face */
    size_t room_for_triangles;
    gn_model_mesh mesh;
} parser;

static gn_status fail_at_row(const parser *p, const char *fault)
{
    if (p->header.encoding != GN_PLY_ASCII)
        return GN_DAMAGED(p->reader, "%s %zu %s", p->element->name, p->row, fault);
    return GN_DAMAGED(p->reader, "line %zu: %s %zu %s", gn_scan_line_number(p->start, p->at),
                      p->element->name, p->row, fault);
}

static gn_status fail_truncated(const parser *p)
{
    return GN_DAMAGED(p->reader, "the file is truncated: it ends in %s %zu of %zu",
                      p->element->name, p->row, p->element->count);
}

static gn_status read_text(parser *p, gn_digits *digits, double *value)
{
    while (*p->at && (unsigned char)*p->at <= ' ')
        p->at++;
    const char *end = gn_scan_number(p->at, value, digits);
    if (!end || (unsigned char)*end > ' ') {
        if (!*p->at)
            return fail_truncated(p);
        return fail_at_row(p, end && *end == ',' ? "has a comma; PLY numbers have a decimal point"
                                                 : "has a value that is not a number");
    }
    p->at = end;
    return GN_OK;
}

static inline double decode(const char *bytes, gn_ply_type type, bool swap)
{
    union {
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
        float f32;
        double f64;
    } v;
    if (type <= GN_PLY_UINT8)
        return type == GN_PLY_INT8 ? (double)(int8_t)*bytes : (double)(uint8_t)*bytes;
    if (type <= GN_PLY_UINT16) {
        memcpy(&v.u16, bytes, sizeof v.u16);
        v.u16 = swap ? __builtin_bswap16(v.u16) : v.u16;
        return type == GN_PLY_INT16 ? (double)(int16_t)v.u16 : (double)v.u16;
    }
    if (type == GN_PLY_DOUBLE) {
        memcpy(&v.u64, bytes, sizeof v.u64);
        v.u64 = swap ? __builtin_bswap64(v.u64) : v.u64;
        return v.f64;
    }
    memcpy(&v.u32, bytes, sizeof v.u32);
    v.u32 = swap ? __builtin_bswap32(v.u32) : v.u32;
    if (type == GN_PLY_FLOAT)
        return v.f32;
    return type == GN_PLY_INT32 ? (double)(int32_t)v.u32 : (double)v.u32;
}

static inline gn_status read_value(parser *p, gn_ply_type type, gn_digits *digits, double *value)
{
    const gn_ply_encoding native =
        __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? GN_PLY_BIG_ENDIAN : GN_PLY_LITTLE_ENDIAN;
    if (p->header.encoding == GN_PLY_ASCII)
        return read_text(p, digits, value);
    if ((size_t)(p->end - p->at) < gn_ply_type_size(type))
        return fail_truncated(p);
    *value = decode(p->at, type, p->header.encoding != native);
    p->at += gn_ply_type_size(type);
    return GN_OK;
}

static gn_status read_length(parser *p, const gn_ply_property *property, size_t *length)
{
    double value = 1;
    if (property->is_list)
        GN_TRY(read_value(p, property->length_type, NULL, &value));
    if (value > (double)(p->end - p->at))
        return fail_truncated(p);
    *length = value >= 0 ? (size_t)value : 0;
    return (double)*length == value ? GN_OK : fail_at_row(p, "has a list whose length is no count");
}

static gn_status skip_property(parser *p, const gn_ply_property *property)
{
    size_t length = 0;
    GN_TRY(read_length(p, property, &length));
    for (double value; length; length--)
        GN_TRY(read_value(p, property->type, NULL, &value));
    return GN_OK;
}

static bool is_at_row_end(const parser *p)
{
    return p->header.encoding == GN_PLY_ASCII && (unsigned char)*gn_scan_blanks(p->at) < ' ';
}

/* A row of text with a value too many or too few would otherwise shift all that follow. */
static gn_status end_row(const parser *p)
{
    if (p->header.encoding != GN_PLY_ASCII || is_at_row_end(p))
        return GN_OK;
    return fail_at_row(p, "does not have as many values as the header declares");
}

static bool has_roles(const gn_ply_element *element, gn_ply_role first, gn_ply_role last)
{
    unsigned wanted = (2u << last) - (1u << first);
    return (element->roles & wanted) == wanted;
}

static double full_color(gn_ply_type type)
{
    if (type >= GN_PLY_FLOAT)
        return 1;
    return type == GN_PLY_UINT16 ? UINT16_MAX : UINT8_MAX;
}

static gn_status read_vertex(parser *p, const gn_ply_property *properties)
{
    double v[GN_PLY_UNUSED + 1] = {0};
    for (size_t i = 0; i < p->element->property_count; i++) {
        const gn_ply_property *property = &properties[i];
        gn_ply_role role = property->role;
        /* Some exporters declare the list of a face on vertices that have none. */
        if (property->is_list && !(i > 0 && is_at_row_end(p)))
            GN_TRY(skip_property(p, property));
        if (!property->is_list)
            GN_TRY(read_value(p, property->type, role <= GN_PLY_Z ? &p->digits : NULL, &v[role]));
        if (role >= GN_PLY_RED && role <= GN_PLY_BLUE && p->mesh.colors)
            p->mesh.colors[3 * p->row + role - GN_PLY_RED] =
                gn_color_linear(v[role] / full_color(property->type));
    }
    if (p->radii)
        p->radii[p->row] = (float)v[GN_PLY_RADIUS];
    if (!p->is_cloud && (!gn_is_coordinate(v[GN_PLY_X]) || !gn_is_coordinate(v[GN_PLY_Y]) ||
                         !gn_is_coordinate(v[GN_PLY_Z])))
        return fail_at_row(p, GN_NOT_A_COORDINATE);
    p->points[p->row] = (gn_vec3){v[GN_PLY_X], v[GN_PLY_Y], v[GN_PLY_Z]};
    if (p->mesh.normals)
        gn_vec3_to_floats((gn_vec3){v[GN_PLY_NX], v[GN_PLY_NY], v[GN_PLY_NZ]},
                          p->mesh.normals + 3 * p->row);
    if (p->mesh.uvs) {
        p->mesh.uvs[2 * p->row] = (float)v[GN_PLY_U];
        p->mesh.uvs[2 * p->row + 1] = (float)(1 - v[GN_PLY_V]);
    }
    return end_row(p);
}

static gn_status read_vertices(parser *p)
{
    const gn_ply_element *element = p->element;
    gn_reader *reader = p->reader;
    if (!has_roles(element, GN_PLY_X, GN_PLY_Z) || p->points)
        return GN_DAMAGED(reader, "it must have one element 'vertex', with x, y and z");
    if (element->count >= GN_NONE)
        return GN_READ_FAIL(reader, GN_ERROR_LIMIT, "it has over %u vertices", GN_NONE - 1);
    bool looks = !reader->geometry_only;
    p->mesh.vertex_count = element->count;
    GN_TRY(GN_RESERVE(reader->context, p->points, element->count));
    if (p->is_cloud && has_roles(element, GN_PLY_RADIUS, GN_PLY_RADIUS))
        GN_TRY(GN_RESERVE(reader->context, p->radii, element->count));
    GN_TRY(gn_model_mesh_allocate(
        reader->context, &p->mesh,
        (looks || p->is_cloud) && has_roles(element, GN_PLY_NX, GN_PLY_NZ),
        looks && *p->header.texture && has_roles(element, GN_PLY_U, GN_PLY_V),
        looks && has_roles(element, GN_PLY_RED, GN_PLY_BLUE)));
    for (p->row = 0; p->row < element->count; p->row++)
        GN_TRY(read_vertex(p, p->header.properties + element->first_property));
    return GN_OK;
}

/* In a strip, -1 starts a new one, and is kept as GN_NONE. */
static gn_status read_corners(parser *p, gn_ply_type type, size_t count, bool is_strip,
                              uint32_t *corners)
{
    for (size_t i = 0; i < count; i++) {
        double index;
        GN_TRY(read_value(p, type, NULL, &index));
        bool in_range = index >= 0 && index < (double)p->mesh.vertex_count;
        corners[i] = in_range ? (uint32_t)index : GN_NONE;
        if ((!in_range || corners[i] != index) && !(is_strip && index == -1)) {
            char fault[128] = "";
            gn_text_append(fault, sizeof fault,
                           "has the vertex index %.15g, which is out of range: the file has %zu",
                           index, p->mesh.vertex_count);
            return fail_at_row(p, fault);
        }
    }
    return GN_OK;
}

static void add_strips(gn_model_mesh *mesh, const uint32_t *corners, size_t count)
{
    for (size_t i = 0, length = 0; i < count; i++) {
        length = corners[i] == GN_NONE ? 0 : length + 1;
        if (length < 3)
            continue;
        uint32_t *triangle = mesh->indices + 3 * mesh->triangle_count++;
        size_t flipped = length % 2 == 0;
        triangle[0] = corners[i - 2 + flipped];
        triangle[1] = corners[i - 1 - flipped];
        triangle[2] = corners[i];
    }
}

static gn_status read_face(parser *p, const gn_ply_property *property, bool is_strip)
{
    gn_model_mesh *mesh = &p->mesh;
    size_t count = 0;
    GN_TRY(read_length(p, property, &count));
    size_t triangles = count >= 3 ? count - 2 : 0;
    if (mesh->triangle_count + triangles > p->room_for_triangles) {
        /* Enough, if the faces to come are triangles. */
        p->room_for_triangles = mesh->triangle_count + triangles + p->element->count - p->row - 1;
        GN_TRY(GN_RESERVE(p->reader->context, mesh->indices, 3 * p->room_for_triangles));
    }
    if (count == 3 && !is_strip)
        return read_corners(p, property->type, 3, false,
                            mesh->indices + 3 * mesh->triangle_count++);

    GN_TRY(GN_RESERVE(p->reader->context, p->corners, count));
    GN_TRY(read_corners(p, property->type, count, is_strip, p->corners));
    if (is_strip) {
        add_strips(mesh, p->corners, count);
    } else if (triangles) {
        uint32_t *indices = mesh->indices + 3 * mesh->triangle_count;
        GN_TRY(gn_polygon_triangulate(p->reader, p->points, p->corners, count, indices));
        for (size_t i = 0; i < 3 * triangles; i++)
            indices[i] = p->corners[indices[i]];
        mesh->triangle_count += triangles;
    }
    return GN_OK;
}

/* Reads the faces of an element if `with_faces`, and otherwise only passes over it. */
static gn_status read_rows(parser *p, bool with_faces)
{
    const gn_ply_property *properties = p->header.properties + p->element->first_property;
    const gn_ply_element *element = p->element;
    bool is_strip = gn_text_matches(element->name, "tristrips");
    for (p->row = 0; p->row < element->count; p->row++) {
        for (size_t i = 0; i < element->property_count; i++)
            GN_TRY(with_faces && properties[i].role == GN_PLY_CORNERS
                       ? read_face(p, &properties[i], is_strip)
                       : skip_property(p, &properties[i]));
        GN_TRY(end_row(p));
    }
    return GN_OK;
}

static bool holds_faces(const gn_ply_element *element)
{
    return gn_text_matches(element->name, "face") || gn_text_matches(element->name, "tristrips");
}

/* Faces need their vertices, so any that come first are read in a second pass. */
static gn_status read_elements(parser *p)
{
    const gn_ply_header *header = &p->header;
    size_t count = header->element_count, vertices = 0;
    while (vertices < count && !gn_text_matches(header->elements[vertices].name, "vertex"))
        vertices++;
    for (size_t step = 0; step < count + vertices; step++) {
        if (step % count == 0)
            p->at = header->body;
        p->element = &header->elements[step % count];
        if (!p->element->count)
            continue;
        bool has_faces = holds_faces(p->element);
        if (has_faces && !has_roles(p->element, GN_PLY_CORNERS, GN_PLY_CORNERS))
            return GN_DAMAGED(p->reader, "its faces have no list 'vertex_indices'");
        if (gn_text_matches(p->element->name, "vertex"))
            GN_TRY(read_vertices(p));
        else if (p->element->property_count)
            GN_TRY(read_rows(p, has_faces && step >= vertices));
    }
    return GN_OK;
}

static gn_status add_cloud(parser *p)
{
    gn_cloud_draft draft = {p->points, p->mesh.vertex_count, p->mesh.normals, p->mesh.colors,
                            .radii = p->radii};
    p->points = NULL;
    p->mesh.normals = p->mesh.colors = p->radii = NULL;
    gn_status status = gn_cloud_add(p->reader, &draft);
    gn_cloud_release(p->reader->context, &draft);
    return status;
}

static gn_status parse(parser *p, const gn_file *file)
{
    gn_reader *reader = p->reader;
    gn_model_mesh *mesh = &p->mesh;
    GN_TRY(gn_ply_read_header(reader, file, &p->header));
    p->is_cloud = true;
    for (size_t i = 0; i < p->header.element_count; i++)
        p->is_cloud &= !holds_faces(&p->header.elements[i]) || !p->header.elements[i].count;
    GN_TRY(read_elements(p));
    if (p->is_cloud && mesh->vertex_count)
        return add_cloud(p);
    if (!mesh->triangle_count) {
        reader->loose_points = mesh->vertex_count;
        return GN_OK;
    }
    reader->model->precision = gn_digits_precision(p->digits);
    mesh->origin = gn_points_origin(p->points, mesh->indices, 3 * mesh->triangle_count);
    for (size_t i = 0; i < mesh->vertex_count; i++)
        gn_vec3_to_floats(gn_vec3_sub(p->points[i], mesh->origin), mesh->positions + 3 * i);
    if (mesh->uvs)
        GN_TRY(gn_textures_add_material(reader, gn_material_plain(),
                                        (gn_texture_source){.name = p->header.texture},
                                        (gn_texture_source){0}, &mesh->material));
    return gn_reader_show_mesh(reader, mesh);
}

gn_status gn_ply_read(gn_reader *reader)
{
    gn_context *context = reader->context;
    gn_file file;
    GN_TRY(gn_file_read(context, reader->path, &file));
    parser p = {.reader = reader,
                .start = file.bytes,
                .end = file.bytes + file.size,
                .mesh.material = GN_NONE};
    gn_status status = parse(&p, &file);
    gn_model_mesh_release(context, &p.mesh);
    gn_release(context, p.corners);
    gn_release(context, p.radii);
    gn_release(context, p.points);
    gn_release(context, p.header.elements);
    gn_release(context, p.header.properties);
    gn_release(context, file.bytes);
    return status;
}
