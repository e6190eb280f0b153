/* Height fields and voxel models as bodies. */
#ifndef GN_MODEL_GRIDS_H
#define GN_MODEL_GRIDS_H

#include "base/context.h"
#include "model/model.h"

/* Takes a field of packed, checked heights with no step left 0. They lie in `block`, which the
 * model owns from now on, also after a failure. */
gn_status gn_model_take_heights(gn_model *model, const gn_heights *heights, void *block,
                                uint32_t *id);

/* NULL for a mesh of another kind. */
GN_SHARED const gn_heights *gn_model_mesh_heights(const gn_model_mesh *mesh);

typedef struct gn_painted_voxel {
    uint8_t at[3];
    uint8_t paint; /* an index into the palette; 0 is no voxel */
} gn_painted_voxel;

#define GN_PALETTE_SIZE 256

/* Copies voxels of size 1 whose grid starts at the mesh's origin. The palette is linear. */
gn_status gn_model_add_painted_voxels(gn_model *model, const gn_painted_voxel *voxels, size_t count,
                                      const float (*palette)[3], uint32_t *id);

/* Of a mesh that was added so: a voxel's paint, or 0 where there is none. */
GN_SHARED uint8_t gn_model_mesh_paint(const gn_model_mesh *mesh, int x, int y, int z);

#endif
