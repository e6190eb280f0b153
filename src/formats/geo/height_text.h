/* Heights, their units and the names of their fields, as people write them in GIS files. */
#ifndef GN_FORMATS_GEO_HEIGHT_TEXT_H
#define GN_FORMATS_GEO_HEIGHT_TEXT_H

#include <stdbool.h>

/* The metres in a unit such as "m" or "US survey foot", or 0 if it is not known. */
double gn_unit_name_metres(const char *name);

/* In either letter case. A key cannot hold a colon, so an underscore stands for one. */
bool gn_field_names_match(const char *a, const char *b);

bool gn_name_means_levels(const char *name);

/* Reads 12, "12.5 m", "12,5", "40 ft", 40'6" or "4 levels", in metres. NaN if it is no height. */
double gn_height_parse(const char *given, double metres_per_number, double storey);

#endif
