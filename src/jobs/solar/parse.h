/* Times as people type them. */
#ifndef GN_JOBS_SOLAR_PARSE_H
#define GN_JOBS_SOLAR_PARSE_H

#include "base/context.h"

/* A time of day on a date; or the whole days of a date, a month or a year. */
typedef struct gn_stamp {
    double from, to; /* clock readings; equal for a time of day */
    bool has_offset;
    int offset;
} gn_stamp;

typedef struct gn_when {
    gn_stamp first, last; /* the same, unless it is a range */
    bool is_range;
} gn_when;

static inline bool gn_stamp_is_instant(const gn_stamp *stamp)
{
    return stamp->from == stamp->to;
}

gn_status gn_when_parse(gn_context *context, const char *text, gn_when *when);

/* Gives seconds since midnight. */
gn_status gn_between_parse(gn_context *context, const char *text, double between[2]);

/* Whether the text is an offset: "+05:30", "-7", "Z", "UTC", "GMT+2". */
bool gn_offset_parse(const char *text, int *offset);

#endif
