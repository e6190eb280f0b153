/* Motion-blurred shadows. Instances, vertices and lights can hold time keys, and a shadow can hold
 * a shutter: V is then the mean over the time that the shutter is open.
 *
 * Keys matter to such shadows only. All else sees the scene's pose: what gn_scene_move_instance and
 * gn_scene_update_vertices set. Receivers belong to that pose. One that lies on something that
 * moves rides along with it, so a moving thing never smears its own shadow over itself. All other
 * receivers stand still.
 *
 * Times are in any unit, and must rise from key to key. Before the first key and after the last,
 * nothing changes. Keys are copied, and take effect at the next commit. */
#ifndef GNOMON_MOTION_H
#define GNOMON_MOTION_H

#include <gnomon/shadow.h>

#define GN_MAX_KEYS 65536
#define GN_MAX_SHUTTER_STEPS 4096

/* Between two keys an instance turns evenly about its own origin, the shorter way round, while its
 * position, scale and shear change linearly. */
typedef struct gn_transform_key {
    double time;
    gn_transform transform;
} gn_transform_key;

/* A position for each of the mesh's vertices, which move in straight lines between keys. */
typedef struct gn_vertex_key {
    double time;
    const float *positions;         /* x, y, z of each vertex; or */
    const double *positions_double; /* the same in doubles */
    size_t position_stride;
} gn_vertex_key;

/* Positions and sizes change linearly between keys, and directions turn evenly. */
typedef struct gn_light_key {
    double time;
    gn_light light;
} gn_light_key;

/* Each replaces any earlier keys. With a `count` of 0 the thing stands still again, in its pose. */
GN_API gn_status gn_scene_set_instance_keys(gn_scene *scene, uint32_t instance,
                                            const gn_transform_key *keys, size_t count);
GN_API gn_status gn_scene_set_vertex_keys(gn_scene *scene, uint32_t mesh, const gn_vertex_key *keys,
                                          size_t count);

typedef struct gn_shutter {
    double open, close; /* if they are equal, the shadow is the sharp one of that instant */

    /* The interval is cut into this many equal steps, and each is taken at its middle. 0 chooses:
     * `ray` takes one for each of its samples, and `map` and `deep` take 32. */
    uint32_t steps;

    const gn_light_key *light_keys; /* optional; all of the shadow's kind of light */
    size_t light_key_count;
} gn_shutter;

/* The steps that a shadow would take. `technique` may be NULL for `ray`. */
GN_API uint32_t gn_shutter_steps(const gn_shutter *shutter, const gn_technique *technique);

/* gn_shadow_create with a shutter, which needs GN_CAN_BLUR_MOTION. With NULL it is that call. */
GN_API gn_status gn_shadow_create_blurred(const gn_scene *scene, const gn_light *light,
                                          const gn_technique *technique, const gn_shutter *shutter,
                                          gn_shadow **shadow);

#endif
