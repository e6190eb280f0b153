/* Loading models in tests, and measuring them. */
#ifndef TEST_FORMATS_MODELS_H
#define TEST_FORMATS_MODELS_H

#include "support/scratch.h"
#include "support/test.h"

#include <gnomon/model.h>

/* A group's set-up and tear-down: a scratch folder, and a context that must not leak. */
int models_set_up(void **state);
int models_tear_down(void **state);
gn_context *models_context(void);

/* Each load replaces the model of the one before, so tests free nothing. */
gn_status try_load_all(const char *const *inputs, size_t count, const gn_load_options *options);
gn_status try_load(const char *input);
const gn_model *loaded(void);
const gn_model *load(const char *input);

size_t triangle_count(const gn_model *model);
double surface_area(const gn_model *model);
gn_vec3 area_vector(const gn_model *model); /* the sum of normal x area, which shows winding */

void check_vector(gn_vec3 value, gn_vec3 expected, double within, const char *file, int line);

#define assert_vector(value, x, y, z)                                                              \
    check_vector((value), (gn_vec3){(x), (y), (z)}, 1e-5, __FILE__, __LINE__)

#define assert_bounds(model, x0, y0, z0, x1, y1, z1)                                               \
    do {                                                                                           \
        gn_bounds bounds = gn_model_bounds(model);                                                 \
        assert_vector(bounds.min, x0, y0, z0);                                                     \
        assert_vector(bounds.max, x1, y1, z1);                                                     \
    } while (0)

/* Makes each allocation of a load fail in turn, and checks for an error and no leak. */
void assert_survives_allocation_failures(const char *input);

/* Loads every prefix of a file, and copies with a byte changed. Each must give a sound model or
 * an error that names the file. */
void assert_survives_damage(const char *path);

#if GN_HAVE_PNG
/* A row of `width` RGBA texels. */
void write_png(const char *path, const uint8_t *rgba, uint32_t width);
#endif

#endif
