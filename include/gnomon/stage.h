/* Staging chooses what a picture needs and a file leaves out: the up axis, a camera, a sun, a
 * ground and the exposure. It looks at the model through a few thumbnails, and takes milliseconds.
 * `scene` is always the model's, from gn_model_build_scene. Nothing else may use either during
 * gn_stage_prepare. Part of libgnomon-tools. */
#ifndef GNOMON_STAGE_H
#define GNOMON_STAGE_H

#include <gnomon/model.h>

typedef enum gn_ground {
    GN_GROUND_AUTO, /* where the model has none, unless it would hide the camera or a light */
    GN_GROUND_ON,
    GN_GROUND_OFF
} gn_ground;

typedef struct gn_stage_options {
    const gn_camera *camera; /* NULL: the model's first, else one that frames it */
    double aspect;           /* of the picture: width / height */
    gn_ground ground;

    /* Those of the picture. Any take the place of ambient light, and let materials be the only
     * lights. A sun that is added then comes with a sky. */
    uint32_t bounces;

    /* Optional: where an animation goes, which the camera and the ground allow for. */
    const gn_bounds *sweep;

    /* An added sun is then put where it makes the clearest shafts, and a view that is mostly in
     * shadow gets little ambient light and a longer exposure, so that they show. */
    bool has_fog;
} gn_stage_options;

typedef struct gn_stage {
    gn_camera camera; /* with the model's up, if it had none */
    double exposure;  /* brings well-lit surfaces to their base colour */

    /* Indoors most is in shadow, so a fill, which shows shapes, takes the place of most ambient. */
    bool is_indoors;
    gn_vec3 ambient, fill;

    bool has_added_sun, has_added_ground;
} gn_stage;

/* The axis that the model seems to stand on. Its lights, and `camera` unless NULL, are clues. */
GN_API gn_status gn_stage_guess_up(const gn_model *model, const gn_scene *scene,
                                   const gn_camera *camera, gn_up_axis *up);

/* Guesses the model's up axis if it is unknown, adds a sun if it has no light, and may add a ground
 * to both the model and the scene. Chosen numbers are rounded, so that their specs are short. */
GN_API gn_status gn_stage_prepare(gn_model *model, gn_scene *scene, const gn_stage_options *options,
                                  gn_stage *stage);

#endif
