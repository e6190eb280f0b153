/* Turns a light into the form that shading uses, integrates over it, and picks points on it. */
#include "jobs/source.h"

static void set_outline(const gn_light *light, gn_source *emitter)
{
    /* A polygon of this radius has the disc's area. */
    double step = 2 * GN_PI / GN_OUTLINE_CORNERS, radius = emitter->radius * sqrt(step / sin(step));
    emitter->corner_count = light->kind == GN_LIGHT_RECT ? 4 : GN_OUTLINE_CORNERS;
    for (size_t i = 0; i < emitter->corner_count; i++) {
        if (light->kind == GN_LIGHT_RECT)
            emitter->corners[i] =
                gn_vec3_step(gn_vec3_scale(light->u, i == 1 || i == 2 ? 0.5 : -0.5), light->v,
                             i > 1 ? 0.5 : -0.5);
        else
            emitter->corners[i] = gn_vec3_scale(
                gn_vec3_around(emitter->axis, 0, (double)i / GN_OUTLINE_CORNERS), radius);
        emitter->extent = fmax(emitter->extent, gn_vec3_length(emitter->corners[i]));
    }
}

gn_source gn_source_of(const gn_light *light)
{
    gn_source emitter = {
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
        emitter.reach = light->distance;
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
    emitter.extent = emitter.radius;
    if ((emitter.kind == GN_LIGHT_RECT || emitter.kind == GN_LIGHT_DISC) && emitter.radius > 0)
        set_outline(light, &emitter);
    return emitter;
}

/* The irradiance from a cap of directions, over what it gives a surface that faces it. `sine` is of
 * its angular radius. The middle case, where the horizon cuts it, is Snyder's (1996). */
static double cap_share(double sine, double cosine)
{
    if (cosine * cosine >= sine * sine)
        return fmax(cosine, 0);
    double across = sqrt(1 - cosine * cosine), x = sqrt(1 / (sine * sine) - 1);
    double y = fmin(fmax(-x * cosine / across, -1), 1), chord = across * sqrt(1 - y * y);
    return fmax(cosine * acos(y) - x * chord + atan2(chord, x) / (sine * sine), 0) / GN_PI;
}

/* An edge's term in Lambert's formula: its angle, times the normal of its plane through 0. */
static gn_vec3 edge_term(gn_vec3 from, gn_vec3 to)
{
    gn_vec3 cross = gn_vec3_cross(from, to);
    double dot = gn_vec3_dot(from, to), square = gn_vec3_dot(cross, cross);
    if (dot > 0 && square < 0.01 * dot * dot) { /* the series of atan(t) / t */
        double t = square / (dot * dot);
        return gn_vec3_scale(cross,
                             (1 - t * (1 / 3.0 - t * (1 / 5.0 - t * (1 / 7.0 - t / 9)))) / dot);
    }
    return square > 0 ? gn_vec3_scale(cross, atan2(sqrt(square), dot) / sqrt(square)) : cross;
}

/* Lambert's formula (1760) for the part of a flat light's outline that is over the horizon. */
static double outline_irradiance(const gn_source *emitter, gn_vec3 point, gn_vec3 normal)
{
    gn_vec3 centre = gn_vec3_sub(emitter->position, point), kept[2 * GN_OUTLINE_CORNERS],
            sum = {0, 0, 0};
    size_t count = 0;
    for (size_t i = 0; i < emitter->corner_count; i++) {
        gn_vec3 from = gn_vec3_add(centre, emitter->corners[i]);
        gn_vec3 to =
            gn_vec3_add(centre, emitter->corners[i + 1 < emitter->corner_count ? i + 1 : 0]);
        double start = gn_vec3_dot(from, normal), end = gn_vec3_dot(to, normal);
        if (start > 0)
            kept[count++] = from;
        if ((start > 0) != (end > 0))
            kept[count++] = gn_vec3_step(from, gn_vec3_sub(to, from), start / (start - end));
    }
    for (size_t i = 0; i < count; i++)
        sum = gn_vec3_add(sum, edge_term(kept[i], kept[i + 1 < count ? i + 1 : 0]));
    return fabs(gn_vec3_dot(sum, normal)) / (2 * GN_PI * emitter->radius * emitter->radius);
}

double gn_source_integral(const gn_source *emitter, gn_vec3 point, gn_vec3 normal)
{
    gn_arrival arrival = gn_source_arrival(emitter, point);
    if (emitter->corner_count) /* a surface that the light lies in gets none of it */
        return fabs(gn_vec3_dot(arrival.direction, emitter->axis)) * arrival.distance >
                       0x1p-16 * emitter->radius
                   ? outline_irradiance(emitter, point, normal)
                   : 0;
    return cap_share(fmin(arrival.spread, 1), gn_vec3_dot(normal, arrival.direction)) *
           arrival.falloff * gn_source_beam(emitter, arrival.direction);
}

static gn_light_sample sample_flat(const gn_source *emitter, gn_vec3 point, gn_vec3 normal,
                                   double a, double b)
{
    gn_vec3 offset = gn_vec3_sub(emitter->position, point);
    if (emitter->kind == GN_LIGHT_DISC) {
        offset =
            gn_vec3_step(offset, gn_vec3_around(emitter->axis, 0, b), emitter->radius * sqrt(a));
    } else {
        const gn_vec3 *corners = emitter->corners;
        offset =
            gn_vec3_step(gn_vec3_add(offset, corners[0]), gn_vec3_sub(corners[1], corners[0]), a);
        offset = gn_vec3_step(offset, gn_vec3_sub(corners[3], corners[0]), b);
    }
    gn_light_sample sample = {gn_vec3_normalize(offset), .distance = gn_vec3_length(offset)};
    if (!(sample.distance > 0))
        return sample;
    /* Very near the light, one point's share has no bound, so the exact mean stands in for it. */
    if (gn_vec3_length(gn_vec3_sub(emitter->position, point)) < 2 * emitter->extent)
        sample.irradiance = gn_source_integral(emitter, point, normal);
    else
        sample.irradiance = gn_vec3_dot(sample.direction, normal) *
                            gn_source_beam(emitter, sample.direction) /
                            (sample.distance * sample.distance);
    return sample;
}

gn_light_sample gn_source_sample(const gn_source *emitter, gn_vec3 point, gn_vec3 normal, double a,
                                 double b)
{
    if (emitter->kind == GN_LIGHT_SKY) {
        gn_vec3 direction = gn_vec3_around(normal, sqrt(1 - a), b);
        return (gn_light_sample){direction, emitter->reach > 0 ? emitter->reach : INFINITY,
                                 emitter->reach > 0 || gn_vec3_dot(direction, emitter->axis) > 0};
    }
    if (emitter->corner_count)
        return sample_flat(emitter, point, normal, a, b);

    gn_arrival arrival = gn_source_arrival(emitter, point);
    gn_light_sample sample = {arrival.direction, arrival.distance,
                              arrival.falloff * gn_source_beam(emitter, arrival.direction)};
    if (arrival.spread > 0) {
        double sine = fmin(arrival.spread, 1), rim = sqrt(1 - sine * sine),
               cosine = 1 - a * (1 - rim);
        sample.direction = gn_vec3_around(arrival.direction, cosine, b);
        sample.irradiance *= 2 / (1 + rim);
        if (emitter->kind != GN_LIGHT_SUN)
            sample.distance *= cosine - sqrt(fmax(cosine * cosine - rim * rim, 0));
    }
    sample.irradiance *= gn_vec3_dot(sample.direction, normal);
    return sample;
}
