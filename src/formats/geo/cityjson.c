/* CityJSON 1.0 to 2.0: objects whose geometries are arrays of rings, nested to a depth that depends
 * on their type, of indices into one list of vertices. Each object's most detailed ones are read.
 * A sequence (CityJSONSeq) has a heading, then a feature with its own vertices on each line. */
#include "formats/geo/faces.h"
#include "formats/geo/georef.h"
#include "formats/io/scan.h"
#include "formats/reader/allowance.h"
#include "formats/reader/json.h"

#include <string.h>

#define RECORD_SEPARATOR '\x1e' /* before each part of a sequence, in RFC 7464 */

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
    const gn_json_value *root;
    double scale[3], translate[3];
    gn_crs crs;
    gn_vec3 *points;
    size_t point_count;
    struct surface {
        const gn_json_value *rings;
        size_t first, count; /* the points that its indices count among */
        size_t look;
        const char *object;
    } * surfaces, next;
    size_t surface_count;
    gn_faces faces;
} parser;

static gn_status add_points(parser *p, const gn_json_value *list, const gn_transform *transform)
{
    size_t count = gn_json_length(list);
    if (p->point_count + count > GN_MAX_MESH_TRIANGLES)
        return GN_READ_FAIL(p->reader, GN_ERROR_LIMIT, "it has over %u vertices",
                            GN_MAX_MESH_TRIANGLES);
    GN_TRY(gn_allowance_spend(p->reader, count, sizeof *p->points));
    GN_TRY(GN_RESERVE(p->reader->context, p->points, p->point_count + count));
    p->next.first = p->point_count;
    p->next.count = count;
    for (size_t i = 0; i < count; i++) {
        double at[3];
        if (!gn_json_unpack(gn_json_item(list, i), at, 3))
            return GN_DAMAGED(p->reader, "vertex %zu must be three numbers", i);
        p->points[p->point_count++] = gn_transform_point(transform, (gn_vec3){at[0], at[1], at[2]});
    }
    return GN_OK;
}

/* A surface is an array of arrays of numbers, however deep it lies. */
static gn_status add_surfaces(parser *p, const gn_json_value *boundaries)
{
    GN_TRY(gn_allowance_spend(p->reader, 1, sizeof *p->surfaces));
    if (gn_json_is(gn_json_item(gn_json_item(boundaries, 0), 0), GN_JSON_NUMBER)) {
        GN_TRY(GN_RESERVE(p->reader->context, p->surfaces, p->surface_count + 1));
        p->next.rings = boundaries;
        p->surfaces[p->surface_count++] = p->next;
        return GN_OK;
    }
    for (size_t i = 0; i < gn_json_length(boundaries); i++)
        GN_TRY(add_surfaces(p, gn_json_item(boundaries, i)));
    return GN_OK;
}

static const char *text_at(const gn_json_value *object, const char *key)
{
    return gn_json_string_or(gn_json_find(object, key), "");
}

static gn_status index_in(const parser *p, const struct surface *s, const gn_json_value *value,
                          size_t *point)
{
    double index = gn_json_number_or(value, -1);
    if (!(index >= 0 && index < (double)s->count))
        return GN_DAMAGED(p->reader, "object '%.80s' names a vertex that does not exist",
                          s->object);
    *point = s->first + (size_t)index;
    return GN_OK;
}

/* A template, transformed by a 4 x 4 matrix and moved to a vertex. */
static gn_status add_instance(parser *p, const gn_json_value *geometry)
{
    const gn_json_value *all = gn_json_find(p->root, "geometry-templates");
    double number = gn_json_number_or(gn_json_find(geometry, "template"), 0), matrix[16];
    const gn_json_value *shape = number >= 0 && number < UINT32_MAX
                                     ? gn_json_item(gn_json_find(all, "templates"), (size_t)number)
                                     : NULL;
    if (!shape || !gn_json_unpack(gn_json_find(geometry, "transformationMatrix"), matrix, 16))
        return GN_DAMAGED(p->reader, "object '%.80s' lacks its template or its matrix",
                          p->next.object);
    size_t anchor;
    GN_TRY(index_in(p, &p->next, gn_json_item(gn_json_find(geometry, "boundaries"), 0), &anchor));
    gn_transform transform;
    memcpy(transform.m, matrix, sizeof transform.m);
    for (int row = 0; row < 3; row++)
        transform.m[row][3] += gn_vec3_get(p->points[anchor], row);
    struct surface owner = p->next;
    GN_TRY(add_points(p, gn_json_find(all, "vertices-templates"), &transform));
    GN_TRY(add_surfaces(p, gn_json_find(shape, "boundaries")));
    p->next = owner;
    return GN_OK;
}

/* Points and lines have none, and a template counts as the most detailed. */
static double detail_of(const gn_json_value *geometry)
{
    const char *type = text_at(geometry, "type");
    if (!strstr(type, "Surface") && !strstr(type, "Solid"))
        return strcmp(type, "GeometryInstance") == 0 ? INFINITY : NAN;
    double level = gn_json_number_or(gn_json_find(geometry, "lod"), 0);
    gn_scan_number(text_at(geometry, "lod"), &level, NULL);
    return level;
}

static gn_status add_object(parser *p, const gn_json_value *object)
{
    const gn_json_value *geometries = gn_json_find(object, "geometry");
    const char *type = text_at(object, "type");
    for (p->next.look = 0;
         p->next.look + 1 < GN_COUNT(looks) && !strstr(looks[p->next.look].types, type);)
        p->next.look++;
    double best = NAN;
    for (size_t i = 0; i < gn_json_length(geometries); i++)
        best = fmax(best, detail_of(gn_json_item(geometries, i)));
    if (best < 1 && gn_json_length(gn_json_find(object, "children")))
        return GN_OK; /* the outline of parts that are objects of their own */
    for (size_t i = 0; i < gn_json_length(geometries); i++) {
        const gn_json_value *geometry = gn_json_item(geometries, i);
        if (detail_of(geometry) == best)
            GN_TRY(isinf(best) ? add_instance(p, geometry)
                               : add_surfaces(p, gn_json_find(geometry, "boundaries")));
    }
    return GN_OK;
}

static gn_status add_objects(parser *p, const gn_json_value *part)
{
    const gn_json_value *objects = gn_json_find(part, "CityObjects");
    const gn_json_value *vertices = gn_json_find(part, "vertices");
    if (!gn_json_is(objects, GN_JSON_OBJECT) || !gn_json_is(vertices, GN_JSON_ARRAY))
        return GN_DAMAGED(p->reader, "CityJSON needs \"CityObjects\" and \"vertices\"");
    gn_transform unpack = {{{p->scale[0], 0, 0, p->translate[0]},
                            {0, p->scale[1], 0, p->translate[1]},
                            {0, 0, p->scale[2], p->translate[2]}}};
    GN_TRY(add_points(p, vertices, &unpack));
    for (size_t i = 0; i < objects->count; i++) {
        p->next.object = objects->items[i].key;
        GN_TRY(add_object(p, &objects->items[i]));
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
    const char *name = text_at(gn_json_find(p->root, "metadata"), "referenceSystem");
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
    for (size_t i = 0; i < gn_json_length(s->rings); i++) {
        const gn_json_value *ring = gn_json_item(s->rings, i);
        GN_TRY(gn_allowance_spend(p->reader, 1 + gn_json_length(ring), sizeof(uint32_t[3])));
        for (size_t j = 0, point; j < gn_json_length(ring); j++) {
            GN_TRY(index_in(p, s, gn_json_item(ring, j), &point));
            GN_TRY(gn_faces_add_corner(p->reader, &p->faces, (uint32_t)point));
        }
        GN_TRY(gn_faces_end_ring(p->reader, &p->faces));
    }
    return gn_faces_end_polygon(p->reader, &p->faces);
}

static gn_status parse(parser *p, const gn_json_value *parts)
{
    GN_TRY(read_heading(p));
    for (size_t i = 0; i < gn_json_length(parts); i++)
        GN_TRY(add_objects(p, gn_json_item(parts, i)));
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

gn_status gn_cityjson_parse(gn_reader *reader, char *text)
{
    for (char *c = text; (c = strchr(c, RECORD_SEPARATOR));)
        *c = ' ';
    gn_json_document parts;
    gn_status status = gn_json_parse(reader, text, strlen(text), GN_JSON_SEQUENCE, &parts);
    parser p = {reader, gn_json_item(parts.root, 0), .scale = {1, 1, 1}};
    if (status == GN_OK)
        status = parse(&p, parts.root);
    gn_faces_release(reader->context, &p.faces);
    gn_release(reader->context, p.points);
    gn_release(reader->context, p.surfaces);
    gn_json_release(&parts);
    return status;
}
