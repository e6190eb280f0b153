/* Time keys: checking them, and finding what holds between them. */
#ifndef GN_SCENE_MOTION_KEYS_H
#define GN_SCENE_MOTION_KEYS_H

#include "scene/shape.h"

#include <gnomon/motion.h>

/* An array of keys of any type that starts with its time. */
typedef struct gn_keyed {
    const void *keys;
    size_t count, size;
} gn_keyed;

#define GN_KEYED(keys, count) ((gn_keyed){(keys), (count), sizeof *(keys)})

/* Messages call the keys' owner `what` number `id`, or just `what` with GN_NONE. */
gn_status gn_keys_check(gn_context *context, gn_keyed keyed, const char *what, uint32_t id);

/* A `share` of the way from key `first` to the next. If that is 0 there may be no next. */
typedef struct gn_key_span {
    size_t first;
    double share;
} gn_key_span;

/* There must be a key. */
gn_key_span gn_keys_find(gn_keyed keyed, double time);

gn_transform gn_keys_transform(const gn_transform_key *keys, size_t count, double time);
gn_light gn_keys_light(const gn_light_key *keys, size_t count, double time);

/* A mesh's vertices at one time. */
typedef struct gn_stored_key {
    double time;
    gn_vertices vertices;
} gn_stored_key;

/* What a scene holds for one mesh, and for one instance. Zeros stand still. */
typedef struct gn_mesh_keys {
    gn_stored_key *keys;
    size_t count;
} gn_mesh_keys;

typedef struct gn_instance_keys {
    gn_transform_key *keys;
    size_t count;
} gn_instance_keys;

/* Checks and copies the keys of mesh `id`, all about one origin. Release `copy` either way. */
gn_status gn_mesh_keys_copy(gn_context *context, const gn_vertex_key *keys, size_t count,
                            uint32_t id, size_t vertex_count, gn_mesh_keys *copy);
void gn_mesh_keys_release(gn_context *context, gn_mesh_keys *keys);

#endif
