/* A technique is a way to compute visibility, with its settings. */
#ifndef GNOMON_TECHNIQUE_H
#define GNOMON_TECHNIQUE_H

#include <gnomon/options.h>

typedef enum gn_technique_kind {
    GN_TECHNIQUE_RAY,
    GN_TECHNIQUE_MAP,
    GN_TECHNIQUE_VOLUME,
    GN_TECHNIQUE_SCANLINE,
    GN_TECHNIQUE_PLANAR,
    GN_TECHNIQUE_DEEP,
    GN_TECHNIQUE_KIND_COUNT
} gn_technique_kind;

typedef enum gn_map_fitting {
    GN_FIT_TIGHT, /* to the surfaces in view */
    GN_FIT_STABLE /* texels stay in place as the camera moves */
} gn_map_fitting;

typedef enum gn_map_warp {
    GN_WARP_NONE,
    GN_WARP_PSM,   /* perspective shadow maps */
    GN_WARP_LISPSM /* their light-space form */
} gn_map_warp;

typedef enum gn_map_filter {
    GN_FILTER_AUTO, /* contact for a light that has a size, else pcf */
    GN_FILTER_NEAREST,
    GN_FILTER_BILINEAR,
    GN_FILTER_PCF,
    GN_FILTER_POISSON,
    GN_FILTER_CONTACT,
    GN_FILTER_VARIANCE, /* this one and those after it blur the map before they compare */
    GN_FILTER_EXPONENTIAL,
    GN_FILTER_EVSM,
    GN_FILTER_CONVOLUTION,
    GN_FILTER_MOMENT
} gn_map_filter;

typedef enum gn_map_faces {
    GN_FACES_BOTH,
    GN_FACES_FRONT,
    GN_FACES_BACK
} gn_map_faces;

typedef enum gn_volume_count {
    GN_VOLUME_ZFAIL, /* the faces behind a receiver */
    GN_VOLUME_ZPASS  /* those in front of it, from the count at the camera */
} gn_volume_count;

typedef struct gn_technique {
    gn_technique_kind kind;
    uint32_t samples; /* positions on a light that has a size; deep: rays through a texel */

    /* map */
    uint32_t size;     /* texels a side, also of deep */
    uint32_t cascades; /* of a sun, in a view */
    gn_map_fitting fit;
    gn_map_warp warp;
    gn_map_filter filter;
    uint32_t width; /* of the filter, in texels */
    uint32_t terms; /* of GN_FILTER_CONVOLUTION */
    double bleed;   /* from 0 to 1: the V that a prefiltered map cuts to 0 */
    double bias;    /* a length toward the light, or GN_AUTO */
    double slope;   /* more bias, in texels of the receiver's slope */
    double normal;  /* an offset along the receiver's normal, in texels */
    gn_map_faces faces;

    double tolerance;      /* deep: how far compression may move V */
    gn_volume_count count; /* volume */
    gn_plane plane;        /* planar: zeros find the scene's large flat surfaces */
} gn_technique;

/* Start from this: zeros are not the defaults of the keys. */
GN_API gn_technique gn_technique_default(gn_technique_kind kind);

/* Reads a spec such as "ray:samples=256". */
GN_API gn_status gn_technique_parse(gn_context *context, const char *spec, gn_technique *technique);
GN_API void gn_technique_format(const gn_technique *technique, char spec[GN_SPEC_SIZE]);

/* What a technique can do. Asked for anything else, it refuses and names those that can. */
typedef enum gn_capability {
    GN_CAN_BE_EXACT = 1 << 0,     /* no resolution or bias limits the result */
    GN_CAN_SOFTEN = 1 << 1,       /* penumbras follow the light's real size */
    GN_CAN_QUERY_POINTS = 1 << 2, /* receivers need not be a camera's view */
    GN_CAN_AREA_LIGHTS = 1 << 3,  /* rect and disc lights */
    GN_CAN_CUT_OUT = 1 << 4,      /* alpha-tested meshes */
    GN_CAN_TRANSMIT = 1 << 5,     /* surfaces and hair that let light through, in colour */
    GN_CAN_HAIR = 1 << 6,
    GN_CAN_SMOKE = 1 << 7, /* density volumes */
    GN_CAN_VOXELS = 1 << 8,
    GN_CAN_POINT_CLOUDS = 1 << 9, /* discs and spheres */
    GN_CAN_PATCHES = 1 << 10,
    GN_CAN_HEIGHT_FIELDS = 1 << 11,
    GN_CAN_BLUR_MOTION = 1 << 12,   /* casters and lights that move while a shutter is open */
    GN_CAN_CAST_ANYWHERE = 1 << 13, /* any surface receives, not only a few planes */
    GN_CAN_SKY = 1 << 14,
    GN_CAN_AMBIENT_OCCLUSION = 1 << 15, /* a sky that has a `distance` */
    GN_CAN_WEIGH_LIGHT = 1 << 16, /* gn_output's `is_weighted`, and so sampled shading in full */
    GN_CAN_FOG = 1 << 17,         /* shades the air, for shafts of light */
    GN_CAN_BOUNCE = 1 << 18       /* gives the direct light of global illumination */
} gn_capability;

#define GN_CAPABILITY_COUNT 19

/* A word for one capability, such as "exact". */
GN_API const char *gn_capability_name(gn_capability capability);

typedef struct gn_technique_info {
    gn_option_table table; /* its name, a line about it, and its keys */
    uint32_t capabilities; /* a set of gn_capability */
} gn_technique_info;

/* NULL past the last kind. */
GN_API const gn_technique_info *gn_technique_describe(gn_technique_kind kind);

/* The capabilities that a technique has on a device, which need not be present; 0 if it cannot run
 * there. The second call asks about a context's device. */
GN_API uint32_t gn_device_capabilities(const gn_device *device, gn_technique_kind kind);
GN_API uint32_t gn_context_capabilities(const gn_context *context, gn_technique_kind kind);

#endif
