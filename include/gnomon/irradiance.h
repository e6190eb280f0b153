/* How much light arrives at surfaces: straight from the lights, and after diffuse bounces.
 *
 * Values are in the lights' units, in red, green and blue. A white sun of intensity 1 gives 1 to a
 * surface that faces it, and a surface shows its base colour times the sum of the two results. A
 * material's `emission` is in the units of what is shown, so surroundings that all emit 1 give 1.
 * Part of libgnomon-tools. */
#ifndef GNOMON_IRRADIANCE_H
#define GNOMON_IRRADIANCE_H

#include <gnomon/lighting.h>
#include <gnomon/model.h>

/* How a light that has a size shades a surface. */
typedef enum gn_shading {
    GN_SHADING_CENTRE,  /* n.l toward its centre, times V */
    GN_SHADING_SAMPLED, /* the integral of n.l x V over it */
    GN_SHADING_AUTO     /* sampled for each light that is large enough, or near enough, to differ */
} gn_shading;

#define GN_MAX_BOUNCES 64
#define GN_MAX_PATHS 65536

typedef struct gn_irradiance_options {
    gn_shading shading;
    uint32_t bounces; /* reflections on the way to a receiver; with 0, materials emit nothing */
    uint32_t paths;   /* from each receiver, if there are bounces */
} gn_irradiance_options;

/* Automatic shading, no bounces and 64 paths. */
GN_API gn_irradiance_options gn_irradiance_options_default(void);

typedef struct gn_irradiance gn_irradiance;

/* `scene` is the model's, from gn_model_build_scene. `lighting` holds the lights, and its technique
 * gives their direct shadows; it may be NULL where materials emit all the light. Bounces are always
 * traced. All three must outlive the result and, but for focusing, stay as they are. */
GN_API gn_status gn_irradiance_create(const gn_model *model, const gn_scene *scene,
                                      const gn_lighting *lighting,
                                      const gn_irradiance_options *options,
                                      gn_irradiance **irradiance);
GN_API void gn_irradiance_destroy(gn_irradiance *irradiance);

/* Writes three packed floats for each receiver to `direct`, from lights and emissive surfaces, and
 * to `indirect`. Either may be NULL. The receivers must be positions with normals; a hole, or one
 * whose normal is zero, gets 0. Paths are seeded by a receiver's place in the whole set. Any number
 * of threads may query at once. */
GN_API gn_status gn_irradiance_query(const gn_irradiance *irradiance, const gn_receivers *points,
                                     float *direct, float *indirect);

#endif
