/* Where a ray from a cell's centre can first meet a raster. The ray runs from line to line and
 * drifts along them, by at most a cell for each. */
#ifndef GN_CPU_CROSSINGS_H
#define GN_CPU_CROSSINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GN_MAX_STEP_CROSSINGS 5

/* After t lines, the ray has drifted by `drift` t and risen by `slope` t + `curve` t^2. */
typedef struct gn_course {
    double drift, slope, curve;
    int diagonal;     /* squares are split from (line, x) to (line + 1, x + diagonal) */
    ptrdiff_t stride; /* from a cell to the one in the next line */
} gn_course;

/* An edge between two cell centres, or the way through one flat cell. */
typedef struct gn_crossing {
    int32_t from, to; /* cells, counted from the one `first` lines on from the ray's own */
    union {
        float weight;    /* of `to` where the ray crosses the edge */
        float last_rise; /* as the ray leaves the cell */
    };
    float rise;
} gn_crossing;

/* Step n leads from line n to line n + 1. Its crossings start at starts[n - first]. */
typedef struct gn_crossings {
    ptrdiff_t first, end;
    gn_crossing *list;
    uint32_t *starts; /* and one for `end` */
} gn_crossings;

void gn_crossings_list_edges(const gn_course *course, const gn_crossings *crossings);
void gn_crossings_list_cells(const gn_course *course, const gn_crossings *crossings);

#endif
