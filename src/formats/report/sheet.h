/* A comparison as one labelled picture: a contact sheet. */
#ifndef GN_FORMATS_REPORT_SHEET_H
#define GN_FORMATS_REPORT_SHEET_H

#include "jobs/compare/pictures.h"

gn_status gn_sheet_check_path(gn_context *context, const char *path);

/* `palettes` holds one of each gn_palette_kind. */
gn_status gn_sheet_write(const gn_comparison *comparison, gn_palette *palettes, const char *path);

#endif
