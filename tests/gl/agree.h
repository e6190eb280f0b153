/* A scene that is built on both devices, so that their results can be held against each other. */
#ifndef TEST_GL_AGREE_H
#define TEST_GL_AGREE_H

#include "support/oracle.h"

#include <gnomon/gl.h>

enum {
    WIDTH = 72, /* neither is a whole number of tiles */
    HEIGHT = 41,
    PIXELS = WIDTH * HEIGHT
};

/* Under a sanitizer, tests try fewer settings: each costs a shader's compilation. */
#ifdef __SANITIZE_ADDRESS__
#define IS_BRIEF true
#else
#define IS_BRIEF false
#endif

/* What stands on the ground beside the still life and its mirrored, tilted instance. */
typedef enum extra {
    WITH_CUTOUT = 1 << 0,
    WITH_SLOPES = 1 << 1,
    WITH_STEPS = 1 << 2, /* a height field of flat cells */
    WITH_GLASS = 1 << 3
} extra;

typedef struct twins {
    gn_context *cpu, *gpu;
    gn_scene *on_cpu, *on_gpu;
    gn_view view;
    gn_hit hits[PIXELS];
    gn_receivers receivers;
} twins;

twins *twins_create(const gn_device *device);
void twins_destroy(twins *pair);

/* Replaces the scenes, and finds what the view sees of them. */
void twins_build(twins *pair, unsigned extras);

/* Focused on the view. */
gn_shadow *twins_shadow(const twins *pair, const gn_scene *scene, const char *light,
                        const char *spec);

/* All but a thousandth of the values agree within 0.02, and some are in shadow and some not. */
void check_agreement(const float *expected, const float *found, size_t count, const char *what);

/* Queries the pair's receivers on both devices. `output` needs no `values`. */
void twins_check(const twins *pair, const char *light, const char *spec, gn_output output);

#define SUN "sun:toward=0.5,-0.3,0.6"
#define LAMP "point:at=0.4,-1.7,3.1"

#endif
