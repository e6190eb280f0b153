/* Finds the sides of a shadow volume. */
#ifndef GN_TECHNIQUES_VOLUME_SILHOUETTE_H
#define GN_TECHNIQUES_VOLUME_SILHOUETTE_H

#include "cpu/cpu.h"

/* For the light's centre. A volume with more than `most_sides` is left in prisms. It must be
 * released even if this fails. */
gn_status gn_volume_build(const gn_world *world, const gn_emitter *light, size_t most_sides,
                          gn_volume *volume);
void gn_volume_release(gn_context *context, gn_volume *volume);

#endif
