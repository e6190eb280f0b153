/* Planar shadows as a vector drawing. Part of libgnomon-tools. */
#ifndef GNOMON_DRAWING_H
#define GNOMON_DRAWING_H

#include <gnomon/lighting.h>

/* Whether a path names a drawing: whether it ends in .svg, in either case. */
GN_API bool gn_drawing_is_path(const char *path);

/* Fails if no drawing could be written at `path`, and changes nothing. */
GN_API gn_status gn_drawing_check_path(gn_context *context, const char *path);

/* Writes an SVG file, whole or not at all, of the planes that `view` shows and on each the shadow
 * from every light's centre. The lighting must be of `scene`, by the technique `planar`. */
GN_API gn_status gn_drawing_write(const gn_scene *scene, const gn_lighting *lighting,
                                  const gn_view *view, const char *path);

#endif
