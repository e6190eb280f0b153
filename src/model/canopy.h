/* Foliage as a closed mesh of boxes, one for each cell of a raster. */
#ifndef GN_MODEL_CANOPY_H
#define GN_MODEL_CANOPY_H

#include "model/model.h"

#include <gnomon/site.h>

/* `bottom` and `top` start at the first of `cells`, in rows `row_length` floats apart. A cell has
 * foliage where top > bottom, so NaN is none. Faces between boxes are left out, and a ray crosses
 * two for each stretch of foliage. The mesh may have no triangles. Hand it to gn_model_take_mesh or
 * gn_model_mesh_release; after a failure it holds nothing. */
gn_status gn_canopy_mesh(gn_context *context, const gn_grid *grid, gn_cells cells,
                         const float *bottom, const float *top, size_t row_length,
                         gn_model_mesh *mesh);

#endif
