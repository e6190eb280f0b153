#include "scene/emitter.h"

#include <float.h>

/* Stands in for the tangent of a right angle. */
#define STEEPEST 1e6

static void set_round(gn_emitter *emitter, gn_emitter_shape shape, gn_vec3 normal, double radius)
{
    emitter->radius = (float)radius;
    if (emitter->radius == 0)
        return;
    gn_vec3 axes[3] = {[2] = gn_vec3_normalize(normal)};
    gn_vec3_basis(axes[2], &axes[0], &axes[1]);
    emitter->shape = shape;
    for (int i = 0; i < (shape == GN_EMITTER_SPHERE ? 3 : 2); i++)
        gn_vec3_to_floats(gn_vec3_scale(axes[i], radius), emitter->axes[i]);
}

gn_emitter gn_emitter_from_light(const gn_light *light, gn_vec3 origin)
{
    if (light->kind == GN_LIGHT_SKY) {
        gn_emitter sky = {.shape = GN_EMITTER_SKY, .is_distant = true};
        sky.reach = light->distance > 0 ? fmaxf((float)light->distance, FLT_MIN) : 0;
        gn_vec3_to_floats(gn_sky_up(light), sky.centre);
        return sky;
    }
    gn_emitter emitter = {.shape = GN_EMITTER_POINT, .is_distant = light->kind == GN_LIGHT_SUN};
    gn_vec3_to_floats(emitter.is_distant ? gn_vec3_normalize(light->toward)
                                         : gn_vec3_sub(light->position, origin),
                      emitter.centre);
    if (light->kind == GN_LIGHT_SUN) {
        double half_angle = gn_radians(light->angle) / 2;
        emitter.cap_height = (float)(2 * pow(sin(half_angle / 2), 2));
        set_round(&emitter, GN_EMITTER_CAP, light->toward, fmin(fabs(tan(half_angle)), STEEPEST));
    } else if (light->kind == GN_LIGHT_DISC) {
        set_round(&emitter, GN_EMITTER_DISC, light->normal, light->radius);
    } else if (light->kind == GN_LIGHT_RECT) {
        gn_vec3_to_floats(gn_vec3_scale(light->u, 0.5), emitter.axes[0]);
        gn_vec3_to_floats(gn_vec3_scale(light->v, 0.5), emitter.axes[1]);
        if (gn_vec3_length(light->u) + gn_vec3_length(light->v) > 0)
            emitter.shape = GN_EMITTER_RECT;
    } else {
        set_round(&emitter, GN_EMITTER_SPHERE, (gn_vec3){0, 0, 1}, light->radius);
    }
    if (light->kind == GN_LIGHT_SPOT && light->cone < 360) {
        emitter.has_cone = true;
        gn_vec3_to_floats(gn_vec3_sub(light->position, origin), emitter.cone_apex);
        emitter.cone_chord = (float)(2 * sin(gn_radians(light->cone) / 4));
        gn_vec3_to_floats(gn_vec3_normalize(gn_vec3_sub(light->target, light->position)),
                          emitter.cone_axis);
    }
    return emitter;
}

/* A Fibonacci spiral. Over a horizon its heights are u^(3/4): u would suit walls best, and u^(1/2)
 * level ground. */
gn_sky_sample gn_sky_sample_at(const gn_emitter *sky, uint32_t index, uint32_t count)
{
    double u = (index + 0.5 + sky->shift[0]) / count;
    double angle = index * GN_PI * (3 - sqrt(5)) + 2 * GN_PI * sky->shift[1];
    double height = sky->reach > 0 ? 2 * u - 1 : pow(u, 0.75), radius = sqrt(1 - height * height);
    gn_vec3 up = gn_vec3_normalize(gn_vec3_from_floats(sky->centre)), x, y;
    gn_vec3_basis(up, &x, &y);
    gn_vec3 aside = gn_vec3_step(gn_vec3_scale(x, cos(angle)), y, sin(angle));
    gn_sky_sample sample = {.weight = sky->reach > 0 ? 1 : (float)(height / u)};
    gn_vec3_to_floats(gn_vec3_step(gn_vec3_scale(up, height), aside, radius), sample.direction);
    return sample;
}
