/* A density volume as a body of a model. */
#ifndef GN_MODEL_SMOKE_H
#define GN_MODEL_SMOKE_H

#include "model/model.h"

/* The volume is settled and checked. The model takes its densities, which are one block. */
gn_status gn_model_take_smoke(gn_model *model, const gn_smoke *smoke, uint32_t material,
                              uint32_t *id);

#endif
