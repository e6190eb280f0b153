/* A height field is a sheet, and a ray that starts into a slope could leave beneath its rim. Walls
 * that hang from its rim, and from those of its holes, make it as good as solid. */
#ifndef GN_JOBS_STUDY_SKIRT_H
#define GN_JOBS_STUDY_SKIRT_H

#include <gnomon/heights.h>

/* Adds the walls of a packed field as a prototype, in the field's coordinates, down to `bottom`. */
gn_status gn_scene_add_skirt(gn_context *context, gn_scene *scene, const gn_heights *field,
                             float bottom, uint32_t *id);

#endif
