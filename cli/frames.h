/* What `render` writes: one picture, or frames to numbered files or an animated WebP. */
#ifndef CLI_FRAMES_H
#define CLI_FRAMES_H

#include "world.h"

extern const flag frames_flag, fps_flag;

/* Fails if the pictures could not be written. `is_linear` is as for gn_image_check_path. */
gn_status check_pictures(gn_context *context, const arguments *given, const char *path,
                         bool *is_linear);

/* Loads the world in the pose of the first frame, and finds the room that all frames need. It fills
 * in the `frames` and `time` that were left open. */
gn_status load_for_pictures(gn_context *context, arguments *given, bool geometry_only,
                            world *loaded);

/* The world has been staged, and has no lighting yet. */
gn_status write_pictures(gn_context *context, const arguments *given, world *loaded,
                         const gn_render_options *options, const char *path, bool is_linear);

#endif
