/* Time zones. An offset is the seconds by which a clock is ahead of UTC. */
#ifndef GN_JOBS_SOLAR_ZONE_H
#define GN_JOBS_SOLAR_ZONE_H

#include "base/context.h"

#define GN_ZONE_NAME_SIZE 64

typedef struct gn_clock_change {
    double time;
    int offset; /* from then on */
} gn_clock_change;

typedef struct gn_zone {
    char name[GN_ZONE_NAME_SIZE];
    int first_offset;
    gn_clock_change *changes; /* in order; the caller releases them, also after a failure */
    size_t change_count;
} gn_zone;

gn_zone gn_zone_fixed(int offset);

/* Finds an IANA name, in any letter case, in the system's database. */
gn_status gn_zone_load(gn_context *context, const char *name, gn_zone *zone);

int gn_zone_offset(const gn_zone *zone, double time);

/* How many times the zone's clock shows `reading`: 0, 1 or 2. `offsets` gets the one in force the
 * day before and the day after; if the count is 1, both are the one in force then. */
int gn_zone_resolve(const gn_zone *zone, double reading, int offsets[2]);

/* Writes "+05:30". */
void gn_offset_format(int offset, char text[16]);

#endif
