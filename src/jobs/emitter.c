/* Turns a light into the form that shading uses. */
#include "jobs/emitter.h"

gn_emitter gn_emitter_of(const gn_light *light)
{
    gn_emitter emitter = {
        .kind = light->kind,
        .position = light->position,
        .color = gn_vec3_scale(light->color, light->intensity),
        .luminance = gn_vec3_dot(light->color, GN_LUMINANCE_WEIGHTS) * light->intensity,
        .radius = light->radius,
        .cos_outer = cos(gn_radians(light->cone) / 2),
        .cos_inner = cos(gn_radians(light->inner) / 2),
    };
    switch (light->kind) {
    case GN_LIGHT_SUN:
        emitter.axis = light->toward;
        emitter.radius = sin(gn_radians(light->angle) / 2);
        break;
    case GN_LIGHT_SKY:
        emitter.axis = gn_vec3_length(light->up) > 0 ? light->up : (gn_vec3){0, 1, 0};
        emitter.radius = 1;
        break;
    case GN_LIGHT_SPOT:
        emitter.axis = gn_vec3_sub(light->target, light->position);
        break;
    case GN_LIGHT_RECT:
        emitter.axis = gn_vec3_cross(light->u, light->v);
        emitter.radius = sqrt(gn_vec3_length(emitter.axis) / GN_PI);
        break;
    case GN_LIGHT_DISC:
        emitter.axis = light->normal;
        break;
    default:
        break;
    }
    /* A rect with no area faces no way, and shines as a point does. */
    if (light->kind == GN_LIGHT_RECT && emitter.radius == 0)
        emitter.kind = GN_LIGHT_POINT;
    emitter.axis = gn_vec3_normalize(emitter.axis);
    return emitter;
}
