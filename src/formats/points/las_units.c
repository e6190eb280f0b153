/* A LAS file states its coordinate system as GeoTIFF keys or as well-known text. Its units are read
 * here, and the rest by GDAL. */
#include "formats/io/bytes.h"
#include "formats/io/scan.h"
#include "formats/points/las.h"

#include <stdio.h>

enum {
    KEY_DIRECTORY = 34735,
    WELL_KNOWN_TEXT = 2112,

    MODEL_TYPE_KEY = 1024,
    LINEAR_UNITS_KEY = 3076,
    VERTICAL_UNITS_KEY = 4099,
    GEOGRAPHIC_MODEL = 2,

    LONGEST_TEXT = 16384
};

static double metres_of(unsigned epsg_unit)
{
    static const double metres[] = {1, 0.3048, 1200.0 / 3937};
    return epsg_unit - 9001 < GN_COUNT(metres) ? metres[epsg_unit - 9001] : 0;
}

/* After a heading, each key is four words: its id, where its value is (0: here), a count, a value.
 */
static void read_keys(const char *record, size_t size, gn_las_units *units)
{
    for (size_t at = 8; at + 8 <= size; at += 8) {
        unsigned key = gn_load_u16(record + at), value = gn_load_u16(record + at + 6);
        if (gn_load_u16(record + at + 2) != 0)
            continue;
        if (key == MODEL_TYPE_KEY)
            units->is_in_degrees = value == GEOGRAPHIC_MODEL;
        else if (key == LINEAR_UNITS_KEY)
            units->across = metres_of(value);
        else if (key == VERTICAL_UNITS_KEY)
            units->up = metres_of(value);
    }
}

/* The factor in the last UNIT["name",factor], which is a system's own; earlier ones belong to its
 * parts. */
static double last_unit(const char *text)
{
    double factor = 0;
    while ((text = strstr(text, "UNIT[\"")) && (text = strchr(text + strlen("UNIT[\""), '"')))
        if (text[1] != ',' || !gn_scan_number(gn_scan_blanks(text + 2), &factor, NULL))
            factor = 0;
    return factor > 1e-6 && factor < 1e6 ? factor : 0;
}

static void read_text(const char *record, size_t size, gn_las_units *units)
{
    char text[LONGEST_TEXT];
    snprintf(text, sizeof text, "%.*s", (int)gn_size_min(size, sizeof text), record);
    char *vertical = strstr(text, "VERT_CS[");
    if (vertical || (vertical = strstr(text, "VERTCRS["))) {
        units->up = last_unit(vertical);
        *vertical = '\0';
    }
    units->is_in_degrees = strstr(text, "GEOGC") && !strstr(text, "PROJC");
    double across = last_unit(text);
    units->across = across > 0 ? across : units->across;
}

void gn_las_read_units(unsigned id, const char *record, size_t size, gn_las_units *units)
{
    if (id - KEY_DIRECTORY < GN_COUNT(units->keys)) {
        units->keys[id - KEY_DIRECTORY].bytes = record;
        units->keys[id - KEY_DIRECTORY].size = gn_size_min(size, LONGEST_TEXT);
    } else if (id == WELL_KNOWN_TEXT) {
        units->text.bytes = record;
        units->text.size = gn_size_min(size, LONGEST_TEXT);
    }
    if (id == KEY_DIRECTORY)
        read_keys(record, size, units);
    else if (id == WELL_KNOWN_TEXT)
        read_text(record, size, units);
}

typedef struct tiff_tag {
    uint16_t id, type;
    uint32_t count, value;
} tiff_tag;

/* A TIFF of one pixel, to carry the keys. Its directory starts at `tag_count`. */
typedef struct keys_file {
    char start[4];
    uint32_t directory;
    uint16_t pixel, tag_count;
    tiff_tag tags[9];
    char records[3][LONGEST_TEXT];
} keys_file;

static void wrap_keys(const gn_las_units *units, keys_file *file)
{
    enum {
        ASCII = 2,
        SHORT = 3,
        LONG = 4,
        DOUBLE = 12
    };
    static const uint16_t types[] = {SHORT, DOUBLE, ASCII}, sizes[] = {2, 8, 1};
    *file = (keys_file){"II*", offsetof(keys_file, tag_count), 0, 5,
                        .tags = {{256, SHORT, 1, 1}, /* width, height, bits */
                                 {257, SHORT, 1, 1},
                                 {258, SHORT, 1, 8},
                                 {273, LONG, 1, offsetof(keys_file, pixel)},
                                 {279, LONG, 1, 1}}};
    for (size_t i = 0; i < GN_COUNT(units->keys); i++) {
        if (units->keys[i].size <= sizeof file->tags->value)
            continue;
        memcpy(file->records[i], units->keys[i].bytes, units->keys[i].size);
        file->tags[file->tag_count++] = (tiff_tag){(uint16_t)(KEY_DIRECTORY + i), types[i],
                                                   (uint32_t)(units->keys[i].size / sizes[i]),
                                                   (uint32_t)(file->records[i] - (char *)file)};
    }
}

static gn_status decode_system(const gn_reader *reader, const gn_las_units *units, gn_crs *crs)
{
    gn_gdal *gdal = &reader->georef->gdal;
    keys_file *file = gn_allocate(reader->context, 1, sizeof *file);
    if (!file)
        return GN_ERROR_MEMORY;
    gn_gdal_question question = {GN_GDAL_DECODE_CRS, .size = sizeof *file};
    wrap_keys(units, file);
    if (units->text.size && memchr(units->text.bytes, '[', units->text.size)) {
        snprintf((char *)file, sizeof *file, "%.*s", (int)units->text.size, units->text.bytes);
        question.verb = GN_GDAL_DECODE_WKT;
    }
    gn_status status = gn_gdal_ask(reader, gdal, question, file);
    if (status == GN_OK)
        memcpy(crs, gdal->answer.bytes, sizeof *crs);
    gn_release(reader->context, file);
    return status;
}

gn_status gn_las_find_system(const gn_reader *reader, const gn_las_units *units, gn_crs *crs)
{
    *crs = (gn_crs){0};
    if (GN_HAVE_GDAL && !reader->keys.epsg && units->text.size + units->keys[0].size)
        GN_TRY(decode_system(reader, units, crs));
    if (!crs->id)
        *crs = (gn_crs){.metres_per_unit = units->across};
    if (units->up > 0)
        crs->metres_per_height = units->up;
    GN_TRY(gn_georef_apply_keys(reader, crs));
    if (units->is_in_degrees && !crs->id)
        return GN_READ_FAIL(reader, GN_ERROR_UNSUPPORTED,
                            "its x and y are degrees of no known system; add :epsg= with its code");
    double stretch = crs->metres_per_height / crs->metres_per_unit;
    if (fabs(stretch - 1) < 1e-5) /* the two kinds of foot */
        crs->metres_per_height = crs->metres_per_unit;
    else if (stretch > 0 && isfinite(stretch))
        gn_reader_report(reader, GN_OK,
                         "its heights are multiplied by %g, to be in the unit of x and y", stretch);
    return GN_OK;
}
