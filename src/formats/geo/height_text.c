/* Reads heights as people write them. */
#include "formats/geo/height_text.h"

#include "base/text.h"
#include "formats/gdal/gdal.h"
#include "formats/io/scan.h"

#include <stdio.h>
#include <string.h>

#define TALLEST 10000.0 /* metres */

static bool mentions(const char *name, const char *word)
{
    while (*name && !gn_text_starts_with(name, word))
        name++;
    return *name;
}

double gn_unit_name_metres(const char *name)
{
    static const struct {
        const char *symbol, *stem; /* the stem takes either spelling, and the plural */
        double metres;
    } metric[] = {{"m", "met", 1},
                  {"dm", "decimet", 0.1},
                  {"cm", "centimet", 0.01},
                  {"mm", "millimet", 0.001}};
    if (mentions(name, "foot") || mentions(name, "feet") || mentions(name, "ft"))
        return mentions(name, "us") ? 1200.0 / 3937 : GN_METRES_PER_FOOT;
    for (size_t i = 0; i < GN_COUNT(metric); i++)
        if (gn_text_matches(name, metric[i].symbol) || gn_text_starts_with(name, metric[i].stem))
            return metric[i].metres;
    return 0;
}

bool gn_field_names_match(const char *a, const char *b)
{
    for (; *a && *b; a++, b++)
        if (gn_letter_small(*a) != gn_letter_small(*b) && !(strchr(":_", *a) && strchr(":_", *b)))
            return false;
    return *a == *b;
}

bool gn_name_means_levels(const char *name)
{
    return mentions(name, "level") || mentions(name, "floor") || mentions(name, "storey") ||
           mentions(name, "stories") || gn_field_names_match(name, "building:l");
}

double gn_height_parse(const char *given, double metres_per_number, double storey)
{
    char text[GN_NAME_SIZE];
    snprintf(text, sizeof text, "%s", given + strspn(given, " ~"));
    char *comma = strchr(text, ',');
    if (comma && strspn(comma + 1, "0123456789") < 3)
        *comma = '.';
    for (size_t length = strlen(text); length && strchr(" \t\r\n", text[length - 1]);)
        text[--length] = '\0';
    double number, inches = 0;
    const char *unit = gn_scan_number(text, &number, NULL);
    if (!unit)
        return NAN;
    unit = gn_scan_blanks(unit);
    if (*unit == '\'') {
        gn_scan_number(gn_scan_blanks(unit + 1), &inches, NULL);
        number = (number + inches / 12) * GN_METRES_PER_FOOT;
    } else if (*unit) {
        double metres = gn_name_means_levels(unit) ? storey : gn_unit_name_metres(unit);
        number *= metres > 0 ? metres : NAN;
    } else {
        number *= metres_per_number;
    }
    return number >= 0 && number <= TALLEST ? number : NAN;
}
