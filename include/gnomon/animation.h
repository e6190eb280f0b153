/* A model's animation: clips that move its instances, vertices, lights and cameras. A model that
 * has just been loaded is in its rest pose. Nothing else may use a model while it is posed or
 * swept. Part of libgnomon-tools. */
#ifndef GNOMON_ANIMATION_H
#define GNOMON_ANIMATION_H

#include <gnomon/model.h>

typedef struct gn_clip {
    const char *name;  /* the model's own; "clip1", "clip2" and so on where the file has none */
    double start, end; /* the times of its first and last keys, in seconds */
} gn_clip;

/* The clips of all the model's files. Past the last, `name` is NULL. */
GN_API size_t gn_model_clip_count(const gn_model *model);
GN_API gn_clip gn_model_clip(const gn_model *model, size_t index);

/* Sets a flag for each of the model's instances: whether any clip moves or deforms it. */
GN_API void gn_model_find_movers(const gn_model *model, bool *can_move);

/* Removes the model's lights together with their animation, so that others can take their place. */
GN_API void gn_model_remove_lights(gn_model *model);

typedef struct gn_playback {
    /* Plays in every file that has a clip of this name. In the others, and with NULL, the first
     * clip plays, and each later one that leaves alone what those before it drive. */
    const char *clip;
    double time; /* in seconds; outside a clip's keys, its first or last pose holds */

    /* For how many seconds the shutter is open, half before `time` and half after. With 0, shadows
     * are sharp. The technique, which may be NULL for `ray`, decides the steps. */
    double shutter;
    const gn_technique *technique;
} gn_playback;

/* The span of the clips that play for `clip`, which may be NULL, and the name of the first. All are
 * zero if there is none. A name that no clip has is an error. */
GN_API gn_status gn_model_playing(const gn_model *model, const char *clip, gn_clip *playing);

/* Puts the model's instances, vertices, lights and cameras where they are at that time.
 *
 * `scene` is the model's, from gn_model_build_scene, in the model's last pose. It gets the changes,
 * and time keys for the shutter, and is committed. What has not moved costs nothing. It may be NULL
 * if there is none yet. After a failure the pose is undefined until a call succeeds. */
GN_API gn_status gn_model_pose(gn_model *model, gn_scene *scene, const gn_playback *playback);

/* Whether the last pose changed any shadow: by moving casters or lights, or by their keys. */
GN_API bool gn_model_shadows_changed(const gn_model *model);

/* The shutter of the last pose, with one light's keys, valid until the next pose. False if that
 * pose had no shutter. */
GN_API bool gn_model_shutter(const gn_model *model, size_t light, gn_shutter *shutter);

/* The bounds of all that moves, from the playback's time until `seconds` later. The model is left
 * in the pose of that time, so a scene that was in it still is. */
GN_API gn_status gn_model_sweep(gn_model *model, const gn_playback *playback, double seconds,
                                gn_bounds *bounds);

#endif
