/* A LAS file states its coordinate system as GeoTIFF keys or as well-known text. Shadows need only
 * its units. */
#include "formats/bytes.h"
#include "formats/points/las.h"
#include "formats/scan.h"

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
    if (id == KEY_DIRECTORY)
        read_keys(record, size, units);
    else if (id == WELL_KNOWN_TEXT)
        read_text(record, size, units);
}
