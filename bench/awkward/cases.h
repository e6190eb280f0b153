/* Scenes and lights that suit a tree badly. Each comes in two sizes, ten times apart. */
#ifndef BENCH_AWKWARD_CASES_H
#define BENCH_AWKWARD_CASES_H

#include "harness/scenes.h"

typedef struct awkward_case {
    bench_scene scene;
    bench_scene prototype; /* stands at each of `places` */
    gn_transform *places;
    size_t place_count;

    gn_light lights[BENCH_MAX_FRAMES];
    size_t light_count;
    size_t shrink; /* the view is this many times narrower and lower than usual */
    char title[64];
} awkward_case;

/* Ends with NULL. */
extern const char *const awkward_names[];

/* `size` is 1 or 10. */
awkward_case awkward_case_create(const bench_options *options, size_t index, size_t size);
void awkward_case_free(awkward_case *self);

gn_scene *awkward_case_build(gn_context *context, const awkward_case *self);

#endif
