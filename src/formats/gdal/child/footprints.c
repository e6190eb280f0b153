/* Reads the polygons of a vector layer, and finds their heights among its fields. */
#include "base/text.h"
#include "formats/gdal/child/serve.h"
#include "formats/geo/height_text.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_FIELDS = 8,
    LIST_SIZE = 400
};

/* The names that OpenStreetMap, Overture, CityGML and cities' portals use, the likeliest first.
 * Shapefiles cut names to ten letters. */
static const char *const top_names[] = {
    "height",     "building:height", "height_m",   "height_ft",   "measuredHeight",
    "measuredHe", "height_roof",     "heightroof", "roof_height", "bldg_height",
    "bldgheight", "render_height",   "hoehe",      "hauteur",     "altura",
    "hoogte",     "building:levels", "building:l", "levels",      "num_floors",
    "numfloors",  "floors",          "storeys",    "stories",     "storeysAboveGround",
    NULL};
static const char *const bottom_names[] = {"min_height", "render_min_height", "building:min_level",
                                           "min_floor", NULL};

typedef struct fields {
    struct {
        int index;
        const char *name;
        double metres; /* in a bare number */
        bool is_levels, is_used;
    } of[MOST_FIELDS];
    size_t count;
} fields;

typedef struct survey {
    gn_gdal_server *server;
    const gn_gdal_calls *gdal;
    const gn_gdal_vector *file;
    OGRLayerH layer;
    gn_gdal_layer found;
    fields tops, bottoms;
    double common_height; /* of all footprints; or NaN */
    size_t count, heightless;
    char first_heightless[GN_NAME_SIZE];
} survey;

static const char *field_name(const survey *s, int index)
{
    OGRFeatureDefnH table = s->gdal->OGR_L_GetLayerDefn(s->layer);
    return index < s->gdal->OGR_FD_GetFieldCount(table)
               ? s->gdal->OGR_Fld_GetNameRef(s->gdal->OGR_FD_GetFieldDefn(table, index))
               : NULL;
}

static double unit_of_field(const survey *s, const char *name)
{
    if (gn_name_means_levels(name))
        return s->file->keys.storey;
    if (s->file->metres_per_height > 0)
        return s->file->metres_per_height;
    const char *suffix = strrchr(name, '_');
    double named =
        suffix && strlen(suffix) <= strlen("_feet") ? gn_unit_name_metres(suffix + 1) : 0;
    return named > 0 ? named : gn_crs_height_unit(&s->found.crs);
}

static void find_fields(const survey *s, const char *const *names, fields *found)
{
    for (const char *name; *names; names++)
        for (int i = 0; (name = field_name(s, i)) && found->count < MOST_FIELDS; i++)
            if (gn_field_names_match(name, *names)) {
                found->of[found->count].index = i;
                found->of[found->count].name = name;
                found->of[found->count].is_levels = gn_name_means_levels(name);
                found->of[found->count++].metres = unit_of_field(s, name);
            }
}

static gn_status choose_fields(survey *s)
{
    const gn_read_keys *keys = &s->file->keys;
    find_fields(s, *keys->height ? (const char *const[]){keys->height, NULL} : top_names, &s->tops);
    find_fields(s, bottom_names, &s->bottoms);
    s->common_height =
        s->tops.count ? NAN : gn_height_parse(keys->height, unit_of_field(s, ""), keys->storey);
    if (s->tops.count || !isnan(s->common_height) || (!*keys->height && keys->missing != GN_AUTO))
        return GN_OK;
    char list[LIST_SIZE] = "";
    for (int i = 0; field_name(s, i); i++)
        gn_text_append(list, sizeof list, "%s%s", i ? ", " : "", field_name(s, i));
    return gn_server_refuse(s->server, GN_ERROR_UNSUPPORTED,
                            "it has no field called '%s'; add :height= with the name of a field, "
                            "or with one height for all, as in :height=12m. Its fields: %s",
                            *keys->height ? keys->height : "height", *list ? list : "none");
}

/* The first of the fields that holds a height. `text` gets one that holds something else. */
static double height_in(const survey *s, OGRFeatureH feature, fields *from, const char **text)
{
    for (size_t i = 0; i < from->count; i++) {
        const char *value = s->gdal->OGR_F_GetFieldAsString(feature, from->of[i].index);
        double height = gn_height_parse(value, from->of[i].metres, s->file->keys.storey);
        from->of[i].is_used |= !isnan(height);
        if (!isnan(height))
            return height;
        if (*value && text) {
            *text = value;
            return NAN;
        }
    }
    return NAN;
}

static void send_polygon(survey *s, OGRGeometryH polygon, gn_gdal_footprint record)
{
    const gn_gdal_calls *gdal = s->gdal;
    int rings = gdal->OGR_G_GetGeometryCount(polygon);
    for (int i = 0; i < rings; i++) {
        OGRGeometryH ring = gdal->OGR_G_GetGeometryRef(polygon, i);
        size_t count = (size_t)gdal->OGR_G_GetPointCount(ring);
        gn_gdal_footprint *sent =
            gn_server_extend(s->server, sizeof record + count * sizeof(gn_vec3));
        gn_vec3 *corners = memset(sent + 1, 0, count * sizeof *corners);
        gdal->OGR_G_GetPoints(ring, &corners->x, sizeof *corners, &corners->y, sizeof *corners,
                              NULL, 0);
        bool is_closed = count > 1 && corners[0].x == corners[count - 1].x &&
                         corners[0].y == corners[count - 1].y;
        record.corner_count = count - is_closed;
        record.hole_count = i ? 0 : (size_t)rings - 1;
        *sent = record;
        s->server->answer_size -= is_closed * sizeof *corners;
    }
}

/* Sends the polygons in a geometry unless `record` is NULL, and counts them. */
static size_t walk(survey *s, OGRGeometryH geometry, const gn_gdal_footprint *record)
{
    const gn_gdal_calls *gdal = s->gdal;
    if (gdal->OGR_GT_IsSubClassOf(gdal->OGR_G_GetGeometryType(geometry), wkbCurvePolygon)) {
        if (record)
            send_polygon(s, geometry, *record);
        return 1;
    }
    size_t count = 0;
    for (int i = 0; i < gdal->OGR_G_GetGeometryCount(geometry); i++)
        count += walk(s, gdal->OGR_G_GetGeometryRef(geometry, i), record);
    return count;
}

static void send_feature(survey *s, OGRFeatureH feature)
{
    OGRGeometryH geometry = s->gdal->OGR_F_GetGeometryRef(feature);
    if (!geometry || !walk(s, geometry, NULL))
        return;
    const char *text = "";
    gn_gdal_footprint record = {.bottom = fmax(height_in(s, feature, &s->bottoms, NULL), 0)};
    record.top = s->tops.count ? height_in(s, feature, &s->tops, &text) : s->common_height;
    s->count++;
    if (isnan(record.top) && s->heightless++ == 0)
        snprintf(s->first_heightless, GN_NAME_SIZE, "footprint %zu has '%.60s'", s->count, text);
    record.top = isnan(record.top) ? s->file->keys.missing : record.top;
    record.bottom = record.bottom < record.top ? record.bottom : 0;
    if (!(record.top > 0))
        return;
    OGRGeometryH straight = s->gdal->OGR_G_GetLinearGeometry(geometry, 0, NULL);
    if (straight)
        walk(s, straight, &record);
    s->gdal->OGR_G_DestroyGeometry(straight);
}

static gn_status choose_layer(survey *s, GDALDatasetH dataset)
{
    const gn_gdal_calls *gdal = s->gdal;
    const char *wanted = s->file->keys.layer;
    char list[LIST_SIZE] = "";
    int fitting = 0, count = gdal->GDALDatasetGetLayerCount(dataset);
    for (int i = 0; i < count; i++) {
        OGRLayerH layer = gdal->GDALDatasetGetLayer(dataset, i);
        OGRwkbGeometryType type = gdal->OGR_L_GetGeomType(layer);
        bool has_areas = type == wkbUnknown || gdal->OGR_GT_IsSurface(type) ||
                         gdal->OGR_GT_IsSubClassOf(type, wkbMultiSurface);
        gn_text_append(list, sizeof list, "%s%s", i ? ", " : "", gdal->OGR_L_GetName(layer));
        if (*wanted ? gn_field_names_match(wanted, gdal->OGR_L_GetName(layer))
                    : has_areas || count == 1) {
            s->layer = layer;
            fitting++;
        }
    }
    return fitting == 1 ? GN_OK
                        : gn_server_refuse(s->server, GN_ERROR_UNSUPPORTED,
                                           "add :layer= with the one that holds the footprints; "
                                           "its layers: %s",
                                           *list ? list : "none");
}

static void describe_heights(survey *s)
{
    char *words = s->found.heights;
    size_t size = sizeof s->found.heights;
    gn_text_append(words, size, "%zu footprints", s->count);
    if (!isnan(s->common_height))
        gn_text_append(words, size, ", all %g m high", s->common_height);
    for (size_t i = 0; i < s->tops.count; i++) {
        double metres = s->tops.of[i].metres;
        if (s->tops.of[i].is_used && (s->tops.of[i].is_levels || metres != 1))
            gn_text_append(words, size, ", '%s' x %.4g m", s->tops.of[i].name, metres);
        else if (s->tops.of[i].is_used)
            gn_text_append(words, size, ", '%s' in metres", s->tops.of[i].name);
    }
    if (s->heightless)
        gn_text_append(words, size, ", %g m for the %zu with no height", s->file->keys.missing,
                       s->heightless);
}

static gn_status send_layer(survey *s)
{
    const gn_gdal_calls *gdal = s->gdal;
    gdal->CPLErrorReset();
    for (OGRFeatureH feature; (feature = gdal->OGR_L_GetNextFeature(s->layer));) {
        send_feature(s, feature);
        gdal->OGR_F_Destroy(feature);
    }
    if (gdal->CPLGetLastErrorType() == CE_Failure)
        return gn_server_blame(s->server, GN_ERROR_FORMAT, "the file is truncated or damaged");
    if (s->count == 0)
        return gn_server_refuse(s->server, GN_ERROR_UNSUPPORTED,
                                "it has no polygons, and only those are footprints");
    if (s->heightless && s->file->keys.missing == GN_AUTO)
        return gn_server_refuse(s->server, GN_ERROR_UNSUPPORTED,
                                "%zu of its %zu footprints have no height (%s); add :missing= with "
                                "their height in metres, or :missing=0 to leave them out",
                                s->heightless, s->count, s->first_heightless);
    describe_heights(s);
    gn_server_append(s->server, &s->found, sizeof s->found);
    return GN_OK;
}

static bool has_raster(gn_gdal_server *server, const char *path)
{
    GDALDatasetH dataset = gn_server_open(server, path, GDAL_OF_RASTER);
    if (dataset)
        server->gdal->GDALClose(dataset);
    return dataset;
}

gn_status gn_server_read_footprints(gn_gdal_server *server)
{
    survey s = {.server = server, .gdal = server->gdal, .file = (gn_gdal_vector *)server->data};
    char path[PATH_MAX + sizeof "/vsizip/"];
    bool is_zip = gn_path_has_extension(s.file->path, "zip");
    snprintf(path, sizeof path, "%s%s", is_zip ? "/vsizip/" : "", s.file->path);
    GDALDatasetH dataset = gn_server_open(server, path, GDAL_OF_VECTOR);
    if (!dataset && gn_path_has_extension(path, "gpkg") && has_raster(server, path))
        return GN_OK;
    if (!dataset)
        return gn_server_blame(server, GN_ERROR_FORMAT, "it cannot be opened as a vector file");
    GN_TRY(choose_layer(&s, dataset));
    OGRSpatialReferenceH system = s.gdal->OGR_L_GetSpatialRef(s.layer);
    if (s.file->keys.epsg) {
        system = s.gdal->OSRNewSpatialReference(NULL);
        if (s.gdal->OSRImportFromEPSG(system, (int)s.file->keys.epsg) != OGRERR_NONE)
            return gn_server_blame(server, GN_ERROR_ARGUMENT, "its :epsg= is no known code");
    }
    GN_TRY(gn_server_describe(server, system, &s.found.crs));
    GN_TRY(choose_fields(&s));
    GN_TRY(send_layer(&s));
    s.gdal->GDALClose(dataset);
    return GN_OK;
}
