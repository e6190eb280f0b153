#include <gnomon/light.h>

#include "base/maths.h"
#include "base/options.h"

#include <gnomon/scene.h>

#define FIELD(name) offsetof(gn_light, name)
#define FAR GN_MAX_COORDINATE

/* clang-format off */
#define VECTOR(key, field, help) {key, GN_OPTION_VECTOR, FIELD(field), NULL, -FAR, FAR, NULL, help}
#define NUMBER(key, field, preset, max, help)                                                      \
    {key, GN_OPTION_NUMBER, FIELD(field), preset, 0, max, NULL, help}
#define AT VECTOR("at", position, "its centre, X,Y,Z")
#define RADIUS NUMBER("radius", radius, "0", FAR, "its radius; 0 gives hard shadows")
#define BRIGHTNESS                                                                                 \
    {"color", GN_OPTION_VECTOR, FIELD(color), "1,1,1", 0, 1e6, NULL, "linear R,G,B"},              \
    NUMBER("intensity", intensity, "1", 1e30, "irradiance; for a lamp, at distance 1")
/* clang-format on */

static const gn_option sun_options[] = {
    VECTOR("toward", toward, "the direction toward the sun, X,Y,Z"),
    NUMBER("angle", angle, "0", 180, "degrees across; the real sun has 0.53"),
    BRIGHTNESS,
};

static const gn_option point_options[] = {AT, RADIUS, BRIGHTNESS};

static const gn_option spot_options[] = {
    AT,
    VECTOR("target", target, "a point that it aims at, X,Y,Z"),
    NUMBER("cone", cone, "45", 360, "degrees across"),
    NUMBER("inner", inner, "360", 360, "degrees across beyond which its shading fades"),
    RADIUS,
    BRIGHTNESS,
};

static const gn_option rect_options[] = {
    AT,
    VECTOR("u", u, "one whole edge, X,Y,Z"),
    VECTOR("v", v, "the other whole edge, X,Y,Z"),
    BRIGHTNESS,
};

static const gn_option disc_options[] = {
    AT,
    VECTOR("normal", normal, "the direction that it faces, X,Y,Z"),
    RADIUS,
    BRIGHTNESS,
};

static const gn_option sky_options[] = {
    NUMBER("distance", distance, "0", FAR, "above 0: ambient occlusion by what is this near"),
    {"up", GN_OPTION_VECTOR, FIELD(up), "0,0,0", -FAR, FAR, NULL, "zeros take the scene's up axis"},
    BRIGHTNESS,
};

static const gn_option_table tables[GN_LIGHT_KIND_COUNT] = {
    {"sun", "a light infinitely far away", sun_options, GN_COUNT(sun_options)},
    {"point", "a point or, with a radius, a sphere", point_options, GN_COUNT(point_options)},
    {"spot", "a point or sphere that shines within a cone", spot_options, GN_COUNT(spot_options)},
    {"rect", "a rectangle that shines from both sides", rect_options, GN_COUNT(rect_options)},
    {"disc", "a disc that shines from both sides", disc_options, GN_COUNT(disc_options)},
    {"sky", "an even sky over the horizon, or ambient occlusion", sky_options,
     GN_COUNT(sky_options)},
};

const gn_option_table *gn_light_options(gn_light_kind kind)
{
    return (size_t)kind < GN_LIGHT_KIND_COUNT ? &tables[kind] : NULL;
}

static gn_light white(gn_light light)
{
    light.color = (gn_vec3){1, 1, 1};
    light.intensity = 1;
    return light;
}

gn_light gn_light_sun(gn_vec3 toward, double angle)
{
    return white((gn_light){.kind = GN_LIGHT_SUN, .toward = toward, .angle = angle});
}

gn_light gn_light_point(gn_vec3 position, double radius)
{
    return white((gn_light){.kind = GN_LIGHT_POINT, .position = position, .radius = radius});
}

gn_light gn_light_spot(gn_vec3 position, gn_vec3 target, double cone, double radius)
{
    return white((gn_light){.kind = GN_LIGHT_SPOT,
                            .position = position,
                            .target = target,
                            .cone = cone,
                            .inner = 360,
                            .radius = radius});
}

gn_light gn_light_rect(gn_vec3 centre, gn_vec3 u, gn_vec3 v)
{
    return white((gn_light){.kind = GN_LIGHT_RECT, .position = centre, .u = u, .v = v});
}

gn_light gn_light_disc(gn_vec3 centre, gn_vec3 normal, double radius)
{
    return white(
        (gn_light){.kind = GN_LIGHT_DISC, .position = centre, .normal = normal, .radius = radius});
}

gn_light gn_light_sky(gn_vec3 up, double distance)
{
    return white((gn_light){.kind = GN_LIGHT_SKY, .up = up, .distance = distance});
}

gn_status gn_light_check(gn_context *context, const gn_light *light)
{
    if (!light || !gn_light_options(light->kind))
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "the light is NULL or of no known kind");
    const gn_option_table *table = &tables[light->kind];
    GN_TRY(gn_options_check(context, table, light));

    const char *fault = NULL;
    if (light->kind == GN_LIGHT_SUN && gn_vec3_length(light->toward) == 0)
        fault = "'toward' is zero";
    if (light->kind == GN_LIGHT_DISC && gn_vec3_length(light->normal) == 0)
        fault = "'normal' is zero";
    if (light->kind == GN_LIGHT_SPOT &&
        gn_vec3_length(gn_vec3_sub(light->target, light->position)) == 0)
        fault = "'target' equals 'at'";
    if (fault)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "%s: %s, so the light has no direction",
                       table->name, fault);
    return GN_OK;
}

gn_status gn_light_parse(gn_context *context, const char *spec, gn_light *light)
{
    const char *names[GN_LIGHT_KIND_COUNT + 2] = {[GN_LIGHT_KIND_COUNT] = "sphere"};
    for (size_t i = 0; i < GN_LIGHT_KIND_COUNT; i++)
        names[i] = tables[i].name;
    size_t index;
    const char *keys;
    GN_TRY(gn_spec_split(context, "light", spec, names, &index, &keys));

    gn_light parsed = {.kind = index < GN_LIGHT_KIND_COUNT ? (gn_light_kind)index : GN_LIGHT_POINT};
    GN_TRY(gn_options_parse(context, &tables[parsed.kind], keys, &parsed));
    GN_TRY(gn_light_check(context, &parsed));
    *light = parsed;
    return GN_OK;
}

void gn_light_format(const gn_light *light, char spec[GN_SPEC_SIZE])
{
    gn_spec_format(gn_light_options(light->kind), light, spec);
}
