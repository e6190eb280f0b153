/* Small views, from which jobs learn what a scene is like. */
#ifndef GN_JOBS_THUMBNAIL_H
#define GN_JOBS_THUMBNAIL_H

#include <gnomon/trace.h>

#define GN_THUMBNAIL_SIDE 48
#define GN_THUMBNAIL_PIXELS (GN_THUMBNAIL_SIDE * GN_THUMBNAIL_SIDE)

/* Too large for a stack. */
typedef struct gn_thumbnail {
    gn_view view;
    size_t count;     /* of pixels */
    size_t hit_count; /* of those that see a surface */
    gn_hit hits[GN_THUMBNAIL_PIXELS];
} gn_thumbnail;

/* `aspect` is width / height. */
gn_status gn_thumbnail_take(const gn_scene *scene, const gn_camera *camera, double aspect,
                            gn_thumbnail *thumbnail);

#endif
