/* Lights. V is the share of a light's area (of its solid angle, for a sun or a sphere) that a
 * receiver sees. Colour and intensity matter for shading only. A lamp is any light but a sun or the
 * sky.
 *
 * The sky is weighted by the cosine at the receiver, so its V is the sky view factor: 1 on open
 * ground and 0.5 on an open wall. With a `distance` it is ambient occlusion: the sky surrounds the
 * scene and only what is that near hides it, so open walls and undersides get 1 too. For both, a
 * receiver with no normal faces up. */
#ifndef GNOMON_LIGHT_H
#define GNOMON_LIGHT_H

#include <gnomon/options.h>

typedef enum gn_light_kind {
    GN_LIGHT_SUN,
    GN_LIGHT_POINT, /* a sphere, when it has a radius */
    GN_LIGHT_SPOT,
    GN_LIGHT_RECT, /* shines from both sides */
    GN_LIGHT_DISC, /* likewise */
    GN_LIGHT_SKY,
    GN_LIGHT_KIND_COUNT
} gn_light_kind;

typedef struct gn_light {
    gn_light_kind kind;
    gn_vec3 toward;   /* sun: from the scene toward it, of any length */
    double angle;     /* sun: degrees across, up to 180 */
    gn_vec3 position; /* all others: the centre */
    double radius;    /* point, spot, disc */
    gn_vec3 target;   /* spot: a point on its axis */
    double cone;      /* spot: degrees across, seen from its centre; V is 0 outside */
    double inner;     /* spot: degrees across within which shading has full brightness */
    gn_vec3 u, v;     /* rect: its two whole edges */
    gn_vec3 normal;   /* disc */
    gn_vec3 color;    /* linear RGB */
    double intensity; /* irradiance on a surface that faces it; for a lamp, at distance 1 */
    gn_vec3 up;       /* sky: zero means its model's up axis, or +y if it is in none */
    double distance;  /* sky: above 0, the reach of ambient occlusion */
} gn_light;

/* White lights of intensity 1. */
GN_API gn_light gn_light_sun(gn_vec3 toward, double angle);
GN_API gn_light gn_light_point(gn_vec3 position, double radius);
GN_API gn_light gn_light_spot(gn_vec3 position, gn_vec3 target, double cone, double radius);
GN_API gn_light gn_light_rect(gn_vec3 centre, gn_vec3 u, gn_vec3 v);
GN_API gn_light gn_light_disc(gn_vec3 centre, gn_vec3 normal, double radius);
GN_API gn_light gn_light_sky(gn_vec3 up, double distance);

/* Reads a spec such as "sun:toward=0.3,1,0.2:angle=0.53". `sphere` is another name for `point`. */
GN_API gn_status gn_light_parse(gn_context *context, const char *spec, gn_light *light);
GN_API void gn_light_format(const gn_light *light, char spec[GN_SPEC_SIZE]);

/* Fails if a field is out of range or a direction is zero. Every call that takes a light checks. */
GN_API gn_status gn_light_check(gn_context *context, const gn_light *light);

/* The name and keys of a kind of light, or NULL past the last. */
GN_API const gn_option_table *gn_light_options(gn_light_kind kind);

#endif
