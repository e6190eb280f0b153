/* Finds the sides of a shadow volume. */
#ifndef GN_TECHNIQUES_VOLUME_SILHOUETTE_H
#define GN_TECHNIQUES_VOLUME_SILHOUETTE_H

#include "cpu/cpu.h"

/* For the light's centre. `volume` must be released even if this fails. */
gn_status gn_volume_build(const gn_world *world, const gn_emitter *light, gn_volume *volume);
void gn_volume_release(gn_context *context, gn_volume *volume);

#endif
