/* The part of a shadow that a shutter adds. The shadow itself is then that of what stands still. */
#ifndef GN_TECHNIQUES_SHUTTER_H
#define GN_TECHNIQUES_SHUTTER_H

#include "techniques/technique.h"

gn_status gn_shutter_check(gn_context *context, const gn_shutter *shutter, const gn_light *light);

/* Takes the place of the technique's `prepare`. It sets the shadow's `blur`, which must be
 * destroyed even if this fails. `whole` is the commit. */
gn_status gn_blur_prepare(gn_shadow *shadow, gn_world *whole, const gn_shutter *shutter);
void gn_blur_destroy(gn_context *context, struct gn_blur *blur);

gn_status gn_blur_focus(gn_shadow *shadow, const gn_focus *focus);
gn_status gn_blur_query(const gn_shadow *shadow, const gn_query *query);

#endif
