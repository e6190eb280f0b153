/* The last step of every reader of point clouds. */
#ifndef GN_FORMATS_POINTS_CLOUD_H
#define GN_FORMATS_POINTS_CLOUD_H

#include "formats/reader/reader.h"

typedef struct gn_cloud_draft {
    gn_vec3 *points; /* those that are NaN, as scanners mark a miss, are left out */
    size_t count;
    float *normals, *colors, *radii; /* each may be NULL */
    bool is_survey;                  /* if it is also wide and low, it is its own ground */
} gn_cloud_draft;

/* Adds the cloud to the reader's model. It may take arrays from the draft, which the caller
 * releases afterwards in any case. */
gn_status gn_cloud_add(const gn_reader *reader, gn_cloud_draft *draft);

/* Likewise, but adds no instance of it. */
gn_status gn_cloud_take(const gn_reader *reader, gn_cloud_draft *draft, uint32_t *id);
void gn_cloud_release(gn_context *context, gn_cloud_draft *draft);

/* Makes linear colours of ones that run to 1, 255 or 65535, as the largest suggests: LAS asks for
 * the last, and often gets the second. Drops them if all are black. */
void gn_cloud_scale_colors(gn_context *context, gn_cloud_draft *draft);

/* Fails if a cloud cannot have so many points. */
gn_status gn_cloud_check_count(const gn_reader *reader, uint64_t count);

#endif
