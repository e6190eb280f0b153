/* Filling a model without copies, for the file readers. A call that takes an object owns its
 * arrays from then on, also when it fails. It trusts the caller to have checked them. */
#ifndef GN_MODEL_MODEL_H
#define GN_MODEL_MODEL_H

#include "base/context.h"

#include <gnomon/model.h>

/* White, opaque and untextured. */
static inline gn_material gn_material_plain(void)
{
    return (gn_material){.color = {1, 1, 1, 1}, .texture = GN_NONE};
}

gn_status gn_model_take_mesh(gn_model *model, gn_model_mesh *mesh, uint32_t *id);
gn_status gn_model_take_texture(gn_model *model, gn_texture *texture, uint32_t *id);
void gn_model_mesh_release(gn_context *context, gn_model_mesh *mesh);

/* The first of `count` indices that is not below `limit`, or `count`. */
size_t gn_indices_find_bad(const uint32_t *indices, size_t count, size_t limit);

/* The first of `count` floats that is NaN or beyond GN_MAX_COORDINATE, or `count`. */
size_t gn_coordinates_find_bad(const float *coordinates, size_t count);

#endif
