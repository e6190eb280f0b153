/* CityJSON 1.0 to 2.0: objects whose geometries are arrays of rings, nested to a depth that depends
 * on their type, of indices into one list of vertices. Each object's most detailed ones are read.
 * A sequence (CityJSONSeq) has a heading, then a feature with its own vertices on each line. */
#include "formats/geo/faces.h"
#include "formats/geo/georef.h"
#include "formats/io/scan.h"
#include "formats/reader/allowance.h"
#include "formats/reader/json.h"

#include <string.h>

/* Objects are gathered in one mesh for each colour. */
static const struct {
    const char *types;
    float color[4];
} looks[] = {{"Building BuildingPart BuildingInstallation", {0.8f, 0.74f, 0.68f, 1}},
             {"PlantCover SolitaryVegetationObject", {0.24f, 0.38f, 0.16f, 1}},
             {"WaterBody Waterway", {0.16f, 0.3f, 0.46f, 1}},
             {"", {0.52f, 0.52f, 0.5f, 1}}};

typedef struct parser {
    gn_reader *reader;
    json_t *root;
    double scale[3], translate[3];
    gn_crs crs;
    gn_vec3 *points;
    size_t point_count;
    struct surface {
        json_t *rings;
        size_t first, count; /* the points that its indices count among */
        size_t look;
        const char *object;
    } * surfaces, next;
    size_t surface_count;
    gn_faces faces;
} parser;

static gn_status add_points(parser *p, json_t *list, const gn_transform *transform)
{
    size_t count = json_array_size(list);
    if (p->point_count + count > GN_MAX_MESH_TRIANGLES)
        return GN_READ_FAIL(p->reader, GN_ERROR_LIMIT, "it has over %u vertices",
                            GN_MAX_MESH_TRIANGLES);
    GN_TRY(gn_allowance_spend(p->reader, count, sizeof *p->points));
    GN_TRY(GN_RESERVE(p->reader->context, p->points, p->point_count + count));
    p->next.first = p->point_count;
    p->next.count = count;
    for (size_t i = 0; i < count; i++) {
        gn_vec3 at;
        if (json_unpack(json_array_get(list, i), "[FFF]", &at.x, &at.y, &at.z) != 0)
            return GN_DAMAGED(p->reader, "vertex %zu must be three numbers", i);
        p->points[p->point_count++] = gn_transform_point(transform, at);
    }
    return GN_OK;
}

/* A surface is an array of arrays of numbers, however deep it lies. */
static gn_status add_surfaces(parser *p, json_t *boundaries)
{
    GN_TRY(gn_allowance_spend(p->reader, 1, sizeof *p->surfaces));
    if (json_is_number(json_array_get(json_array_get(boundaries, 0), 0))) {
        GN_TRY(GN_RESERVE(p->reader->context, p->surfaces, p->surface_count + 1));
        p->next.rings = boundaries;
        p->surfaces[p->surface_count++] = p->next;
        return GN_OK;
    }
    for (size_t i = 0; i < json_array_size(boundaries); i++)
        GN_TRY(add_surfaces(p, json_array_get(boundaries, i)));
    return GN_OK;
}

static const char *text_at(json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static gn_status index_in(const parser *p, const struct surface *s, json_t *value, size_t *point)
{
    double index = json_is_number(value) ? json_number_value(value) : -1;
    if (!(index >= 0 && index < (double)s->count))
        return GN_DAMAGED(p->reader, "object '%.80s' names a vertex that does not exist",
                          s->object);
    *point = s->first + (size_t)index;
    return GN_OK;
}

/* A template, transformed by a 4 x 4 matrix and moved to a vertex. */
static gn_status add_instance(parser *p, json_t *geometry)
{
    json_t *all = json_object_get(p->root, "geometry-templates");
    json_t *matrix = json_object_get(geometry, "transformationMatrix");
    json_t *shape =
        json_array_get(json_object_get(all, "templates"),
                       (size_t)json_integer_value(json_object_get(geometry, "template")));
    if (!shape || json_array_size(matrix) != 16)
        return GN_DAMAGED(p->reader, "object '%.80s' lacks its template or its matrix",
                          p->next.object);
    size_t anchor;
    GN_TRY(
        index_in(p, &p->next, json_array_get(json_object_get(geometry, "boundaries"), 0), &anchor));
    gn_transform transform;
    for (int row = 0; row < 3; row++) {
        for (size_t column = 0; column < 4; column++)
            transform.m[row][column] =
                json_number_value(json_array_get(matrix, 4 * (size_t)row + column));
        transform.m[row][3] += gn_vec3_get(p->points[anchor], row);
    }
    struct surface owner = p->next;
    GN_TRY(add_points(p, json_object_get(all, "vertices-templates"), &transform));
    GN_TRY(add_surfaces(p, json_object_get(shape, "boundaries")));
    p->next = owner;
    return GN_OK;
}

/* Points and lines have none, and a template counts as the most detailed. */
static double detail_of(json_t *geometry)
{
    const char *type = text_at(geometry, "type");
    if (!strstr(type, "Surface") && !strstr(type, "Solid"))
        return strcmp(type, "GeometryInstance") == 0 ? INFINITY : NAN;
    double level = json_number_value(json_object_get(geometry, "lod"));
    gn_scan_number(text_at(geometry, "lod"), &level, NULL);
    return level;
}

static gn_status add_object(parser *p, json_t *object)
{
    json_t *geometries = json_object_get(object, "geometry");
    const char *type = text_at(object, "type");
    for (p->next.look = 0;
         p->next.look + 1 < GN_COUNT(looks) && !strstr(looks[p->next.look].types, type);)
        p->next.look++;
    double best = NAN;
    for (size_t i = 0; i < json_array_size(geometries); i++)
        best = fmax(best, detail_of(json_array_get(geometries, i)));
    if (best < 1 && json_array_size(json_object_get(object, "children")))
        return GN_OK; /* the outline of parts that are objects of their own */
    for (size_t i = 0; i < json_array_size(geometries); i++) {
        json_t *geometry = json_array_get(geometries, i);
        if (detail_of(geometry) == best)
            GN_TRY(isinf(best) ? add_instance(p, geometry)
                               : add_surfaces(p, json_object_get(geometry, "boundaries")));
    }
    return GN_OK;
}

static gn_status add_objects(parser *p, json_t *part)
{
    json_t *objects = json_object_get(part, "CityObjects"),
           *vertices = json_object_get(part, "vertices");
    if (!json_is_object(objects) || !json_is_array(vertices))
        return GN_DAMAGED(p->reader, "CityJSON needs \"CityObjects\" and \"vertices\"");
    gn_transform unpack = {{{p->scale[0], 0, 0, p->translate[0]},
                            {0, p->scale[1], 0, p->translate[1]},
                            {0, 0, p->scale[2], p->translate[2]}}};
    GN_TRY(add_points(p, vertices, &unpack));
    for (void *at = json_object_iter(objects); at; at = json_object_iter_next(objects, at)) {
        p->next.object = json_object_iter_key(at);
        GN_TRY(add_object(p, json_object_iter_value(at)));
    }
    return GN_OK;
}

/* The system is an address or a URN, which ends in an EPSG code. */
static gn_status read_heading(parser *p)
{
    gn_json_document document = {p->reader, p->root, .status = GN_OK};
    gn_json transform = gn_json_object(gn_json_root(&document), "transform");
    gn_json_numbers(transform, "scale", p->scale, 3);
    gn_json_numbers(transform, "translate", p->translate, 3);
    GN_TRY(document.status);
    const char *name = text_at(json_object_get(p->root, "metadata"), "referenceSystem");
    const char *code = name + strlen(name);
    while (code > name && gn_is_digit(code[-1]))
        code--;
    if (GN_HAVE_GDAL && *name && !p->reader->keys.epsg)
        GN_TRY(gn_gdal_parse_crs(p->reader, &p->reader->georef->gdal,
                                 strstr(name, "EPSG") && !strchr(name, ',') ? code : name,
                                 &p->crs));
    return gn_georef_apply_keys(p->reader, &p->crs);
}

static gn_status cut_surface(parser *p, const struct surface *s)
{
    for (size_t i = 0; i < json_array_size(s->rings); i++) {
        json_t *ring = json_array_get(s->rings, i);
        GN_TRY(gn_allowance_spend(p->reader, 1 + json_array_size(ring), sizeof(uint32_t[3])));
        for (size_t j = 0, point; j < json_array_size(ring); j++) {
            GN_TRY(index_in(p, s, json_array_get(ring, j), &point));
            GN_TRY(gn_faces_add_corner(p->reader, &p->faces, (uint32_t)point));
        }
        GN_TRY(gn_faces_end_ring(p->reader, &p->faces));
    }
    return gn_faces_end_polygon(p->reader, &p->faces);
}

static gn_status parse(parser *p, json_t *parts)
{
    GN_TRY(read_heading(p));
    for (size_t i = 0; i < json_array_size(parts); i++)
        GN_TRY(add_objects(p, json_array_get(parts, i)));
    GN_TRY(gn_georef_take(p->reader, &p->crs, p->points, p->point_count));
    p->faces.points = p->points;
    for (size_t look = 0; look < GN_COUNT(looks); look++) {
        for (size_t i = 0; i < p->surface_count; i++)
            if (p->surfaces[i].look == look)
                GN_TRY(cut_surface(p, &p->surfaces[i]));
        gn_material material = gn_material_plain();
        memcpy(material.color, looks[look].color, sizeof material.color);
        uint32_t id = GN_NONE;
        if (p->faces.triangle_count)
            GN_TRY(gn_model_add_material(p->reader->model, &material, &id));
        GN_TRY(gn_faces_take(p->reader, &p->faces, p->point_count, id, NULL));
    }
    return GN_OK;
}

static gn_status parse_parts(const gn_reader *reader, const char *text, json_t *parts)
{
    const char *start = text, *end = text + strlen(text);
    while (*(text += strspn(text, " \t\r\n\x1e"))) {
        json_error_t error;
        json_t *part = json_loadb(text, (size_t)(end - text), JSON_DISABLE_EOF_CHECK, &error);
        if (!part)
            return GN_DAMAGED(reader, "line %zu: invalid or truncated JSON: %s",
                              gn_scan_line_number(start, text) + (size_t)error.line - 1,
                              error.text);
        if (json_array_append_new(parts, part) != 0)
            return GN_READ_FAIL(reader, GN_ERROR_MEMORY, "out of memory while reading its JSON");
        text += error.position;
    }
    return GN_OK;
}

gn_status gn_cityjson_parse(gn_reader *reader, const char *text)
{
    json_t *parts = json_array();
    parser p = {reader, .scale = {1, 1, 1}};
    gn_status status = parse_parts(reader, text, parts);
    p.root = json_array_get(parts, 0);
    if (status == GN_OK)
        status = parse(&p, parts);
    gn_faces_release(reader->context, &p.faces);
    gn_release(reader->context, p.points);
    gn_release(reader->context, p.surfaces);
    json_decref(parts);
    return status;
}
