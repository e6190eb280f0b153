/* The scenes, lights and camera that the command line names, loaded. */
#ifndef CLI_WORLD_H
#define CLI_WORLD_H

#include "cli.h"

typedef struct world {
    gn_model *model; /* with the lights of --light, if any, in place of its own */
    gn_scene *scene;
    gn_lighting *lighting;
    const gn_camera *camera; /* the one that --camera names, or NULL */
    gn_camera own_camera;    /* holds one that is given as a spec */

    /* If the command line asks for any time of the animation. */
    gn_playback playback;
    gn_clip playing;
    gn_bounds sweep; /* of what moves, through all frames */
    bool has_sweep;
} world;

/* `loaded` must be zero at first. Release it whether or not these succeed. */
gn_status world_load(gn_context *context, const arguments *given, bool geometry_only,
                     world *loaded);
gn_status world_light(const arguments *given, world *loaded);
void world_release(world *loaded);

/* Guesses the up axis, and says so, unless it is known. */
gn_status world_settle_up(const arguments *given, world *loaded);

/* The length of the path in a scene argument, without any placement after it. */
size_t scene_path_length(const char *scene);

/* Fails if writing `path` would replace one of the files that the command line gives as input. */
gn_status check_not_an_input(const arguments *given, const char *path);

/* Gives the status of a call that read the user's files. A value that it refused came from them,
 * and so is bad input, not bad usage. */
gn_status blame_input(gn_status status);

const char *up_name(gn_up_axis up);

/* A map such as Web Mercator stretches the heights that users type. This one undoes that, and so do
 * the three calls after it, so that what they print can be pasted back. */
gn_model_map typed_coordinates(const gn_model *model);
void format_light(const gn_model *model, gn_light light, char spec[GN_SPEC_SIZE]);
void format_camera(const gn_model *model, gn_camera camera, char spec[GN_SPEC_SIZE]);
void note_lights(const gn_model *model, const gn_light *lights, size_t count);

#endif
