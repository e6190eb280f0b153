/* What a technique is to the rest of the library: one row in the table of techniques. */
#ifndef GN_TECHNIQUES_TECHNIQUE_H
#define GN_TECHNIQUES_TECHNIQUE_H

#include "cpu/cpu.h"

/* Every occluder that lets no light through. */
#define GN_CAN_OPAQUE_KINDS                                                                        \
    (GN_CAN_CUT_OUT | GN_CAN_HAIR | GN_CAN_VOXELS | GN_CAN_POINT_CLOUDS | GN_CAN_PATCHES |         \
     GN_CAN_HEIGHT_FIELDS)

/* What follows from being able to shade a surface under a hard sun. */
#define GN_CAN_BASIC_EFFECTS (GN_CAN_SKY | GN_CAN_BOUNCE)

typedef struct gn_technique_row gn_technique_row;

struct gn_shadow {
    gn_context *context;
    const gn_device *device;
    gn_world *world;
    gn_light light;
    gn_emitter emitter;
    gn_technique technique;
    const gn_technique_row *row;
    void *state;          /* the technique's own: `state_size` bytes that start as zeros */
    struct gn_blur *blur; /* NULL unless something moves while its shutter is open */
};

/* Arguments are checked, and capabilities too, before any of these is called. */
struct gn_technique_row {
    gn_technique_info info;
    size_t state_size;
    gn_status (*prepare)(gn_shadow *shadow);
    void (*release)(gn_shadow *shadow); /* also called after `prepare` fails */
    gn_status (*focus)(gn_shadow *shadow, const gn_focus *focus); /* may be NULL */
    gn_status (*query)(const gn_shadow *shadow, const gn_query *query);

    /* With GN_CAN_BLUR_MOTION: gets ready as for a query, and completes a take of the shadow. */
    gn_status (*take)(const gn_shadow *shadow, gn_take *take);
};

/* A sharp shadow of any world, on the CPU. The arguments have been checked. */
gn_status gn_shadow_of_world(gn_world *world, const gn_light *light, const gn_technique *technique,
                             gn_shadow **shadow);

extern const gn_technique_row gn_map_technique, gn_deep_technique;
extern const gn_technique_row gn_ray_technique;
extern const gn_technique_row gn_volume_technique;
extern const gn_technique_row gn_scanline_technique, gn_planar_technique;

/* A shadow of the technique `ray` that uses the CPU whatever the context's device. It is for what
 * must be the same on every device: staging a scene, and the truth that techniques are judged by.
 */
GN_SHARED gn_status gn_shadow_create_on_cpu(const gn_scene *scene, const gn_light *light,
                                            const gn_technique *ray, gn_shadow **shadow);

/* gn_shadow_create_blurred for a commit that the caller has retained. */
GN_SHARED gn_status gn_shadow_create_in(gn_world *world, const gn_light *light,
                                        const gn_technique *technique, const gn_shutter *shutter,
                                        bool is_on_cpu, gn_shadow **shadow);

/* gn_shadow_query_into, for receivers and an output that may be `on_device`: see gn_query. */
GN_SHARED gn_status gn_shadow_query_on(const gn_shadow *shadow, const gn_receivers *receivers,
                                       const gn_output *output, const void *on_device);

/* Stands in for `map` and `deep` under a sky. */
extern const gn_technique_row gn_sky_maps_technique;

gn_status gn_focus_check(const gn_shadow *shadow, const gn_focus *focus);

/* Fails if the kind is unknown or a key is out of range. */
gn_status gn_technique_find(gn_context *context, const gn_technique *technique,
                            const gn_technique_row **row);

/* Fails, naming the techniques that can, unless this one has all of `needed` on the device. */
gn_status gn_technique_require(gn_context *context, const gn_device *device, gn_technique_kind kind,
                               uint32_t needed);

#endif
