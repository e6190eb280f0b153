/* A bake that was read back from a file, for rendering with live shadows. */
#ifndef GN_MODEL_BAKED_H
#define GN_MODEL_BAKED_H

#include <gnomon/bake.h>

/* Its textures are among the model's, in sRGB, and are laid out by the second UVs of the meshes
 * that have `is_baked`. */
typedef struct gn_baked {
    gn_bake_pass pass;
    double white;
    uint32_t texture;
    size_t light_count; /* the model's first lights; none for ambient occlusion */
    uint32_t masks[];   /* the texture of each */
} gn_baked;

static inline bool gn_model_has_light_map(const gn_model *model)
{
    return model->baked && model->baked->pass == GN_BAKE_LIGHT;
}

#endif
