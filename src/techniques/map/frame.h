/* Turns plans and settings into what the kernels read. */
#ifndef GN_TECHNIQUES_MAP_FRAME_H
#define GN_TECHNIQUES_MAP_FRAME_H

#include "techniques/map/plan.h"

/* Distance along the light's axis is one row over another, of a point's map coordinates. */
typedef struct gn_distance_rows {
    double numerator[4], denominator[4];
} gn_distance_rows;

gn_distance_rows gn_distance_rows_of(const gn_map_fit *fit);

static inline double gn_distance_at(const gn_distance_rows *rows, gn_vec3 in_map)
{
    return gn_row_apply(rows->numerator, in_map) / gn_row_apply(rows->denominator, in_map);
}

/* Sets all of the frame that does not depend on the texels. */
void gn_frame_place(gn_map_frame *frame, const gn_shadow *shadow, const gn_map_plans *plans,
                    size_t index);

/* Scales distances so that those in `distances` lie between -1 and a little short of 1. */
void gn_frame_span(gn_map_frame *frame, const gn_map_plan *plan, gn_span distances);

gn_filtering gn_filtering_of(const gn_shadow *shadow);

#endif
