/* A mesh's pose: its morph targets are added by weight, and then its skin is applied. */
#ifndef GN_MODEL_ANIMATION_DEFORM_H
#define GN_MODEL_ANIMATION_DEFORM_H

#include "base/context.h"

enum {
    GN_MAX_INFLUENCE_SETS = 8,
    GN_SET_SIZE = 4 /* joints */
};

typedef struct gn_pose {
    double *weights; /* of the morph targets */
    size_t weight_count;
    gn_transform *joints;
    size_t joint_count; /* 0 without a skin */
} gn_pose;

typedef struct gn_morph_target {
    float *positions, *normals; /* offsets; either may be NULL */
} gn_morph_target;

/* What a mesh is made from in any pose. Joint indices have been checked where they have weight. */
typedef struct gn_deformer {
    uint32_t mesh;
    size_t vertex_count;
    float *positions, *normals; /* the latter may be NULL */
    gn_morph_target *targets;
    size_t target_count; /* at most the pose's weights */
    float *joints[GN_MAX_INFLUENCE_SETS], *weights[GN_MAX_INFLUENCE_SETS];
    size_t set_count;
} gn_deformer;

/* `normals` may be NULL, and must be if the deformer has none. */
gn_status gn_deform(gn_context *context, const gn_deformer *deformer, const gn_pose *pose,
                    float *positions, float *normals);

void gn_deformer_release(gn_context *context, gn_deformer *deformer);

#endif
