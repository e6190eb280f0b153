/* An armature is the moving part of one file: its tree of nodes, the clips that drive them, and the
 * meshes that they deform. Whatever a clip can drive is a run of numbers in one array of values. */
#ifndef GN_MODEL_ANIMATION_ARMATURE_H
#define GN_MODEL_ANIMATION_ARMATURE_H

#include "model/animation/deform.h"

#include <gnomon/animation.h>

/* Where a translation, a quaternion (x, y, z, w) and a scale lie in a node's values. */
enum {
    GN_TRS_TRANSLATION = 0,
    GN_TRS_ROTATION = 3,
    GN_TRS_SCALE = 7,
    GN_TRS_SIZE = 10
};

typedef struct gn_armature_node {
    gn_transform world;
    size_t parent; /* SIZE_MAX for a root */

    /* Among the values; 0 if no clip drives them. A driven node's `local` is not used. */
    size_t trs, weights;
    gn_transform local;
    bool can_move; /* it is driven, or an ancestor is */
} gn_armature_node;

typedef enum gn_interpolation {
    GN_INTERPOLATE_LINEAR,
    GN_INTERPOLATE_STEP,
    GN_INTERPOLATE_CUBIC /* each key holds an in-tangent, a value and an out-tangent */
} gn_interpolation;

typedef struct gn_channel {
    size_t first, width; /* of the values that it drives */
    bool is_rotation;
    gn_interpolation interpolation;
    const float *times, *keys; /* there is at least one key, and times do not fall */
    size_t key_count;
} gn_channel;

typedef struct gn_armature_clip {
    gn_clip about;
    gn_channel *channels;
    size_t channel_count;
    bool is_playing;
    const char *fault; /* what is wrong with a damaged clip, which fails only when it is to play */
} gn_armature_clip;

/* The meshes of one node that has a skin or morph targets. A skinned mesh is posed about `origin`,
 * where its instance then puts it, so that its floats stay small. */
typedef struct gn_puppet {
    gn_pose pose;
    size_t weights;      /* among the values, or 0 if they never change */
    size_t *joint_nodes; /* as many as the pose has joints */
    gn_transform *binds; /* from the mesh to each joint */
    gn_vec3 origin;
    size_t first_deformer, deformer_count;

    double *shown; /* the pose's numbers that the model's meshes are in, or NULL */
} gn_puppet;

/* Models share an armature, and the last to let go of it frees it. */
typedef struct gn_armature {
    gn_context *context;
    size_t references;

    gn_armature_node *nodes;
    size_t *order; /* parents before their children */
    size_t node_count;
    double *rest, *values; /* the first of each is unused */
    size_t value_count;
    bool *is_claimed; /* scratch: a flag for each value */

    gn_armature_clip *clips;
    size_t clip_count;
    gn_puppet *puppets;
    size_t puppet_count;
    gn_deformer *deformers;
    size_t deformer_count;

    void **blocks;
    size_t block_count;
} gn_armature;

gn_status gn_armature_create(gn_context *context, gn_armature **armature);
void gn_armature_release(gn_armature *armature);

/* Zeroed memory that lasts as long as the armature. NULL means failure. */
void *gn_armature_allocate(gn_armature *armature, size_t count, size_t size);

/* Appends values that clips can drive, and gives the place of the first. */
gn_status gn_armature_add_values(gn_armature *armature, const double *rest, size_t count,
                                 size_t *first);

/* Decides which clips play, as gn_playback says. */
void gn_armature_choose(gn_armature *armature, const char *name);

/* Sets the values, the nodes' `world` and the puppets' poses. */
void gn_armature_evaluate(gn_armature *armature, double time);

/* Sets a puppet's pose from the nodes and values as they are. */
void gn_armature_pose_puppet(const gn_armature *armature, gn_puppet *puppet);

/* The quaternion need not have unit length: quantised ones do not quite. */
gn_transform gn_transform_from_trs(const double trs[GN_TRS_SIZE]);

#endif
