#include "scene/emitter.h"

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
