#include "scene/motion/keys.h"

#include "base/memory.h"
#include "base/rotation.h"

#include <stdio.h>

/* A time that is this near a key, as a share of the way to the next, is the key's own. */
#define ON_KEY 1e-7

static double time_of(gn_keyed keyed, size_t index)
{
    return *(const double *)((const char *)keyed.keys + index * keyed.size);
}

gn_status gn_keys_check(gn_context *context, gn_keyed keyed, const char *what, uint32_t id)
{
    size_t bad = 0;
    while (keyed.keys && keyed.count <= GN_MAX_KEYS && bad < keyed.count &&
           isfinite(time_of(keyed, bad)) &&
           (bad == 0 || time_of(keyed, bad) > time_of(keyed, bad - 1)))
        bad++;
    if (bad == keyed.count)
        return GN_OK;

    char owner[32];
    snprintf(owner, sizeof owner, id == GN_NONE ? "%s" : "%s %u", what, id);
    if (!keyed.keys)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "%s: the keys are NULL", owner);
    if (keyed.count > GN_MAX_KEYS)
        return GN_FAIL(context, GN_ERROR_LIMIT, "%s: %zu keys are past the limit of %d", owner,
                       keyed.count, GN_MAX_KEYS);
    return GN_FAIL(context, GN_ERROR_ARGUMENT,
                   "%s: key %zu has the time %g; times must be finite, and rise from key to key",
                   owner, bad, time_of(keyed, bad));
}

gn_key_span gn_keys_find(gn_keyed keyed, double time)
{
    size_t low = 0, high = keyed.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(time_of(keyed, middle) <= time ? &low : &high) = middle;
    }
    if (high == keyed.count)
        return (gn_key_span){low, 0};
    double share = (time - time_of(keyed, low)) / (time_of(keyed, high) - time_of(keyed, low));
    if (share > 1 - ON_KEY)
        return (gn_key_span){high, 0};
    return (gn_key_span){low, share > ON_KEY ? share : 0};
}

gn_transform gn_keys_transform(const gn_transform_key *keys, size_t count, double time)
{
    gn_key_span span = gn_keys_find(GN_KEYED(keys, count), time);
    const gn_transform_key *key = &keys[span.first];
    return span.share > 0 ? gn_transform_blend(&key[0].transform, &key[1].transform, span.share)
                          : key->transform;
}

static gn_vec3 slide(gn_vec3 from, gn_vec3 to, double share)
{
    return gn_vec3_step(from, gn_vec3_sub(to, from), share);
}

gn_light gn_keys_light(const gn_light_key *keys, size_t count, double time)
{
    gn_key_span span = gn_keys_find(GN_KEYED(keys, count), time);
    gn_light light = keys[span.first].light;
    double t = span.share;
    if (t == 0)
        return light;
    const gn_light *from = &keys[span.first].light, *to = &keys[span.first + 1].light;
    gn_vec3 axis = gn_vec3_swing(gn_vec3_sub(from->target, from->position),
                                 gn_vec3_sub(to->target, to->position), t);
    light.position = slide(from->position, to->position, t);
    light.target = gn_vec3_add(light.position, axis);
    light.toward = gn_vec3_swing(from->toward, to->toward, t);
    light.normal = gn_vec3_swing(from->normal, to->normal, t);
    light.u = gn_vec3_swing(from->u, to->u, t);
    light.v = gn_vec3_swing(from->v, to->v, t);
    light.angle += t * (to->angle - from->angle);
    light.radius += t * (to->radius - from->radius);
    light.cone += t * (to->cone - from->cone);
    light.inner += t * (to->inner - from->inner);
    return light;
}

static void move_origin(gn_vertices *vertices, size_t count, gn_vec3 origin)
{
    gn_vec3 shift = gn_vec3_sub(vertices->origin, origin);
    for (size_t i = 0; gn_vec3_length(shift) > 0 && i < count; i++) {
        float *xyz = vertices->xyz + 3 * i;
        gn_vec3_to_floats(gn_vec3_add(gn_vec3_from_floats(xyz), shift), xyz);
    }
    vertices->origin = origin;
}

gn_status gn_mesh_keys_copy(gn_context *context, const gn_vertex_key *keys, size_t count,
                            uint32_t id, size_t vertex_count, gn_mesh_keys *copy)
{
    *copy = (gn_mesh_keys){0};
    GN_TRY(gn_keys_check(context, GN_KEYED(keys, count), "mesh", id));
    for (; copy->count < count; copy->count++) {
        const gn_vertex_key *key = &keys[copy->count];
        gn_mesh given = {key->positions, key->positions_double, key->position_stride,
                         .vertex_count = vertex_count};
        GN_TRY(GN_RESERVE(context, copy->keys, count));
        gn_stored_key *stored = &copy->keys[copy->count];
        stored->time = key->time;
        GN_TRY(gn_vertices_copy(context, &given, id, &stored->vertices));
        move_origin(&stored->vertices, vertex_count, copy->keys->vertices.origin);
    }
    return GN_OK;
}

void gn_mesh_keys_release(gn_context *context, gn_mesh_keys *keys)
{
    for (size_t i = 0; i < keys->count; i++)
        gn_release(context, keys->keys[i].vertices.xyz);
    gn_release(context, keys->keys);
    *keys = (gn_mesh_keys){0};
}
