/* How a model hangs on the armatures of its files. */
#ifndef GN_MODEL_ANIMATION_ANIMATION_H
#define GN_MODEL_ANIMATION_ANIMATION_H

#include "model/animation/armature.h"

typedef enum gn_follower_kind {
    GN_FOLLOWER_INSTANCE,
    GN_FOLLOWER_LIGHT,
    GN_FOLLOWER_CAMERA
} gn_follower_kind;

/* Something of the model that stands at outer x its node's world x inner. */
typedef struct gn_follower {
    gn_follower_kind kind;
    size_t index; /* among the model's of that kind */
    const gn_armature_node *node;
    gn_transform outer, inner;
} gn_follower;

typedef struct gn_animation {
    gn_armature **armatures;
    size_t armature_count;
    gn_follower *followers;
    size_t follower_count;

    /* Of the last pose. Each of the first `keyed_lights` has `key_count` keys. */
    gn_shutter shutter;
    bool has_shutter;
    gn_light_key *light_keys;
    bool *light_moves;
    size_t keyed_lights, key_count;
    bool has_keys, shadows_changed;
    bool is_intact; /* false before the first pose and after a failure: then all is applied */
} gn_animation;

/* Gives the model an animation if it has none. */
gn_status gn_model_need_animation(gn_model *model);

/* Adding an armature retains it, once. A follower's armature must have been added. */
gn_status gn_model_add_armature(gn_model *model, gn_armature *armature);
gn_status gn_model_add_follower(gn_model *model, const gn_follower *follower);

/* For gn_model_place, before it appends anything of the part's. */
gn_status gn_model_place_animation(gn_model *model, const gn_model *part,
                                   const gn_transform *transform, bool with_cameras);

/* For when a camera has been put before all that follow nodes. */
void gn_model_shift_camera_followers(gn_model *model);

void gn_animation_destroy(gn_context *context, gn_animation *animation);

/* Whether any clip changes the mesh's vertices. */
bool gn_model_mesh_deforms(const gn_model *model, uint32_t mesh);

/* How many lights follow a node that a clip can move. */
size_t gn_model_count_moving_lights(const gn_model *model);

/* Lights and cameras look down their node's -z, whatever its scale. */
void gn_light_follow(gn_light *light, const gn_transform *world);
void gn_camera_follow(gn_camera *camera, const gn_transform *world);

#endif
