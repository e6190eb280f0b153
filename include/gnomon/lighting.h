/* A lighting is several lights with their shadows. Like a shadow, it may be queried from many
 * threads, and only focusing changes it. Part of libgnomon-tools.
 *
 * When made or focused, it prepares shadows until they take 192 MB. A query makes each of the rest
 * in turn and drops it again, with the same results. A second query in the same focus keeps them
 * all, so that many small queries stay fast. */
#ifndef GNOMON_LIGHTING_H
#define GNOMON_LIGHTING_H

#include <gnomon/model.h>

typedef struct gn_lighting gn_lighting;

/* Needs at least one light. `technique` may be NULL for `ray`. */
GN_API gn_status gn_lighting_create(gn_context *context, const gn_scene *scene,
                                    const gn_light *lights, size_t count,
                                    const gn_technique *technique, gn_lighting **lighting);

/* The same for a model's lights and its scene, with the shutter that gn_model_pose last gave it. */
GN_API gn_status gn_lighting_create_for_model(const gn_model *model, const gn_scene *scene,
                                              const gn_technique *technique,
                                              gn_lighting **lighting);

/* By `ray` on the CPU, whatever the context's device: the truth to hold a GPU's shadows against. */
GN_API gn_status gn_lighting_create_on_cpu(gn_context *context, const gn_scene *scene,
                                           const gn_light *lights, size_t count,
                                           const gn_technique *ray, gn_lighting **lighting);
GN_API void gn_lighting_destroy(gn_lighting *lighting);

/* The shadow of one light, which the lighting then keeps, and focuses, until it is destroyed. NULL
 * past the last light, or after a failure to prepare it. */
GN_API const gn_shadow *gn_lighting_shadow(const gn_lighting *lighting, size_t light);

GN_API gn_status gn_lighting_focus(gn_lighting *lighting, const gn_focus *focus);

/* Focuses on the bounds of the receivers, which must be positions, and on `view` unless NULL. */
GN_API gn_status gn_lighting_focus_on_points(gn_lighting *lighting, const gn_receivers *points,
                                             const gn_view *view);

/* Writes 1 or 3 packed floats for each receiver; the receivers must be positions. With one light
 * this is its V. With several it is the mean of their V, each weighted by the light's brightness at
 * the receiver: luminance x intensity / distance^2, whichever way the receiver faces. */
GN_API gn_status gn_lighting_query(const gn_lighting *lighting, const gn_receivers *points,
                                   uint32_t channels, float *visibility);

#endif
