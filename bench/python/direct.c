/* The C side of bench.py, which loads it: the same query through the library alone, and its time.
 */
#include <gnomon/tools.h>

#include <stdlib.h>
#include <time.h>

typedef struct direct {
    gn_context *context;
    gn_model *model;
    gn_scene *scene;
    gn_shadow *shadow;
} direct;

GN_API direct *direct_create(const char *path, const char *light_spec, uint32_t threads);
GN_API double direct_query(const direct *self, const float *points, size_t count, float *results);
GN_API void direct_destroy(direct *self);

void direct_destroy(direct *self)
{
    gn_shadow_destroy(self->shadow);
    gn_scene_destroy(self->scene);
    gn_model_destroy(self->model);
    gn_context_destroy(self->context);
    free(self);
}

/* NULL on failure. */
direct *direct_create(const char *path, const char *light_spec, uint32_t threads)
{
    direct *self = calloc(1, sizeof *self);
    gn_light light;
    if (self && (gn_context_create(&(gn_context_options){.threads = threads}, &self->context) ||
                 gn_model_load(self->context, &path, 1, NULL, &self->model) ||
                 gn_model_build_scene(self->model, &self->scene) ||
                 gn_light_parse(self->context, light_spec, &light) ||
                 gn_shadow_create(self->scene, &light, NULL, &self->shadow))) {
        direct_destroy(self);
        return NULL;
    }
    return self;
}

/* Gives the seconds that it took, or -1. */
double direct_query(const direct *self, const float *points, size_t count, float *results)
{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    gn_receivers receivers = {.positions = points, .width = count, .height = 1};
    if (gn_shadow_query(self->shadow, &receivers, results) != GN_OK)
        return -1;
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec);
}
