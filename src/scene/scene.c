/* The editable side of a scene. A commit turns it into a world. */
#include "base/maths.h"
#include "base/memory.h"
#include "scene/kind.h"
#include "scene/motion/motion.h"

typedef struct mesh_state {
    gn_vertices pending; /* not yet given to the shape; xyz is NULL otherwise */
    gn_edits edits;
    gn_mesh_keys keys;
    bool is_prototype;
} mesh_state;

typedef struct instance_state {
    gn_instance instance;
    bool is_shown;
    gn_instance_keys keys;
} instance_state;

struct gn_scene {
    gn_context *context;
    gn_shape **shapes;
    mesh_state *meshes;
    instance_state *instances;
    gn_alpha_map **alpha_maps;
    uint32_t mesh_count, instance_count, alpha_map_count;
    size_t key_count; /* of all meshes and instances */
    gn_world *world;
};

gn_status gn_scene_create(gn_context *context, gn_scene **scene)
{
    if (!context || !scene)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "gn_scene_create: `scene` is NULL");
    *scene = gn_allocate_zeroed(context, 1, sizeof **scene);
    if (!*scene)
        return GN_ERROR_MEMORY;
    (*scene)->context = context;
    return GN_OK;
}

void gn_scene_destroy(gn_scene *scene)
{
    if (!scene)
        return;
    gn_context *context = scene->context;
    gn_world_release(scene->world);
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        gn_shape_release(context, scene->shapes[i]);
        gn_release(context, scene->meshes[i].pending.xyz);
        gn_release(context, scene->meshes[i].edits.records);
        gn_mesh_keys_release(context, &scene->meshes[i].keys);
    }
    for (uint32_t i = 0; scene->key_count && i < scene->instance_count; i++)
        gn_release(context, scene->instances[i].keys.keys);
    for (uint32_t i = 0; i < scene->alpha_map_count; i++)
        gn_alpha_map_release(context, scene->alpha_maps[i]);
    gn_release(context, scene->alpha_maps);
    gn_release(context, scene->instances);
    gn_release(context, scene->meshes);
    gn_release(context, scene->shapes);
    gn_release(context, scene);
}

static gn_status check_id(const gn_scene *scene, const char *what, uint32_t id, uint32_t count)
{
    if (id < count)
        return GN_OK;
    return GN_FAIL(scene->context, GN_ERROR_ARGUMENT, "there is no %s %u: the scene has %u", what,
                   id, count);
}

/* A mesh that stands where its vertices are is placed just as an instance is. */
static gn_status check_room(const gn_scene *scene)
{
    if (scene->mesh_count + scene->instance_count < GN_MAX_INSTANCES)
        return GN_OK;
    return GN_FAIL(scene->context, GN_ERROR_LIMIT, "a scene holds at most %u meshes and instances",
                   GN_MAX_INSTANCES);
}

static gn_status count_added(uint32_t *count, uint32_t *id)
{
    if (id)
        *id = *count;
    ++*count;
    return GN_OK;
}

gn_status gn_scene_add_cutout(gn_scene *scene, const gn_cutout *cutout, uint32_t *id)
{
    if (!scene)
        return GN_ERROR_ARGUMENT;
    uint32_t next = scene->alpha_map_count;
    GN_TRY(gn_grow(scene->context, &scene->alpha_maps, next + 1, sizeof(gn_alpha_map *)));
    GN_TRY(gn_alpha_map_create(scene->context, cutout, &scene->alpha_maps[next]));
    return count_added(&scene->alpha_map_count, id);
}

gn_context *gn_scene_context(const gn_scene *scene)
{
    return scene ? scene->context : NULL;
}

uint32_t gn_scene_next_mesh(const gn_scene *scene)
{
    return scene ? scene->mesh_count : 0;
}

static gn_status reserve_mesh(gn_scene *scene)
{
    GN_TRY(check_room(scene));
    GN_TRY(gn_grow(scene->context, &scene->shapes, scene->mesh_count + 1, sizeof(gn_shape *)));
    return GN_RESERVE(scene->context, scene->meshes, scene->mesh_count + 1);
}

gn_status gn_scene_add_shape(gn_scene *scene, gn_shape *shape, bool is_prototype, uint32_t *id)
{
    gn_status status = reserve_mesh(scene);
    if (status != GN_OK) {
        gn_shape_release(scene->context, shape);
        return status;
    }
    scene->shapes[scene->mesh_count] = shape;
    scene->meshes[scene->mesh_count] = (mesh_state){.is_prototype = is_prototype};
    return count_added(&scene->mesh_count, id);
}

const gn_shape *gn_scene_shape(const gn_scene *scene, uint32_t mesh)
{
    return scene && mesh < scene->mesh_count ? scene->shapes[mesh] : NULL;
}

gn_edits *gn_scene_edits(gn_scene *scene, uint32_t mesh)
{
    return &scene->meshes[mesh].edits;
}

gn_status gn_scene_add_mesh(gn_scene *scene, const gn_mesh *mesh, uint32_t *id)
{
    gn_context *context = gn_scene_context(scene);
    if (!scene || !mesh)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "the mesh is NULL");
    if (mesh->uvs)
        GN_TRY(check_id(scene, "cutout", mesh->cutout, scene->alpha_map_count));

    uint32_t next = scene->mesh_count;
    gn_shape *shape;
    GN_TRY(gn_shape_create(context, mesh, next, mesh->uvs ? scene->alpha_maps[mesh->cutout] : NULL,
                           &shape));
    gn_vertices vertices;
    gn_status status = gn_vertices_copy(context, mesh, next, &vertices);
    if (status != GN_OK) {
        gn_shape_release(context, shape);
        return status;
    }
    status = gn_scene_add_shape(scene, shape, mesh->is_prototype, id);
    if (status == GN_OK)
        scene->meshes[next].pending = vertices;
    else
        gn_release(context, vertices.xyz);
    return status;
}

static gn_status check_has_vertices(const gn_scene *scene, uint32_t mesh)
{
    GN_TRY(check_id(scene, "mesh", mesh, scene->mesh_count));
    if (!scene->shapes[mesh]->corners)
        return GN_FAIL(scene->context, GN_ERROR_ARGUMENT, "mesh %u is not made of triangles", mesh);
    return GN_OK;
}

gn_status gn_scene_set_vertex_keys(gn_scene *scene, uint32_t mesh, const gn_vertex_key *keys,
                                   size_t count)
{
    if (!scene)
        return GN_ERROR_ARGUMENT;
    GN_TRY(check_has_vertices(scene, mesh));
    gn_mesh_keys spent, *held = &scene->meshes[mesh].keys;
    gn_status status = gn_mesh_keys_copy(scene->context, keys, count, mesh,
                                         scene->shapes[mesh]->vertex_count, &spent);
    if (status == GN_OK) {
        gn_mesh_keys copy = spent;
        spent = *held;
        *held = copy;
        scene->key_count += count - spent.count;
    }
    gn_mesh_keys_release(scene->context, &spent);
    return status;
}

gn_status gn_scene_update_vertices(gn_scene *scene, uint32_t mesh, const gn_mesh *vertices)
{
    if (!scene || !vertices)
        return GN_FAIL(scene ? scene->context : NULL, GN_ERROR_ARGUMENT, "the vertices are NULL");
    GN_TRY(check_has_vertices(scene, mesh));
    if (vertices->vertex_count != scene->shapes[mesh]->vertex_count)
        return GN_FAIL(scene->context, GN_ERROR_ARGUMENT, "mesh %u has %u vertices, not %zu", mesh,
                       scene->shapes[mesh]->vertex_count, vertices->vertex_count);
    gn_vertices copy;
    GN_TRY(gn_vertices_copy(scene->context, vertices, mesh, &copy));
    gn_release(scene->context, scene->meshes[mesh].pending.xyz);
    scene->meshes[mesh].pending = copy;
    return GN_OK;
}

static gn_status check_transform(const gn_scene *scene, uint32_t id, const gn_transform *transform)
{
    bool is_valid = transform != NULL;
    for (int i = 0; is_valid && i < 12; i++)
        is_valid = fabs(transform->m[i / 4][i % 4]) <= GN_MAX_COORDINATE;
    if (is_valid)
        return GN_OK;
    return GN_FAIL(scene->context, GN_ERROR_ARGUMENT,
                   "instance %u needs a transform of finite numbers within %g", id,
                   GN_MAX_COORDINATE);
}

gn_status gn_scene_add_instance(gn_scene *scene, uint32_t mesh, const gn_transform *transform,
                                uint32_t *id)
{
    if (!scene)
        return GN_ERROR_ARGUMENT;
    uint32_t next = scene->instance_count;
    GN_TRY(check_room(scene));
    GN_TRY(check_id(scene, "mesh", mesh, scene->mesh_count));
    GN_TRY(check_transform(scene, next, transform));
    GN_TRY(GN_RESERVE(scene->context, scene->instances, next + 1));
    scene->instances[next] = (instance_state){{*transform, mesh, next}, .is_shown = true};
    return count_added(&scene->instance_count, id);
}

gn_status gn_scene_move_instance(gn_scene *scene, uint32_t instance, const gn_transform *transform)
{
    if (!scene)
        return GN_ERROR_ARGUMENT;
    GN_TRY(check_id(scene, "instance", instance, scene->instance_count));
    GN_TRY(check_transform(scene, instance, transform));
    scene->instances[instance].instance.transform = *transform;
    return GN_OK;
}

gn_status gn_scene_set_instance_keys(gn_scene *scene, uint32_t instance,
                                     const gn_transform_key *keys, size_t count)
{
    if (!scene)
        return GN_ERROR_ARGUMENT;
    GN_TRY(check_id(scene, "instance", instance, scene->instance_count));
    GN_TRY(gn_keys_check(scene->context, GN_KEYED(keys, count), "instance", instance));
    for (size_t i = 0; i < count; i++)
        GN_TRY(check_transform(scene, instance, &keys[i].transform));
    gn_transform_key *copy = count ? gn_duplicate(scene->context, keys, count, sizeof *keys) : NULL;
    if (count && !copy)
        return GN_ERROR_MEMORY;
    gn_instance_keys *held = &scene->instances[instance].keys;
    gn_release(scene->context, held->keys);
    scene->key_count += count - held->count;
    *held = (gn_instance_keys){copy, count};
    return GN_OK;
}

gn_status gn_scene_show_instance(gn_scene *scene, uint32_t instance, bool shown)
{
    if (!scene)
        return GN_ERROR_ARGUMENT;
    GN_TRY(check_id(scene, "instance", instance, scene->instance_count));
    scene->instances[instance].is_shown = shown;
    return GN_OK;
}

static gn_status update_shapes(gn_scene *scene, gn_shape_update *updates)
{
    size_t count = 0;
    for (uint32_t i = 0; i < scene->mesh_count; i++)
        if (scene->meshes[i].pending.xyz) {
            GN_TRY(gn_shape_unshare(scene->context, &scene->shapes[i]));
            gn_resident_drop(scene->context, &scene->shapes[i]->resident);
            updates[count++] = (gn_shape_update){scene->shapes[i], scene->meshes[i].pending};
        }
    GN_TRY(gn_shapes_update(scene->context, updates, count));
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        gn_release(scene->context, scene->meshes[i].pending.xyz);
        scene->meshes[i].pending.xyz = NULL;
    }
    return GN_OK;
}

static gn_status apply_edits(gn_scene *scene)
{
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        gn_edits *edits = &scene->meshes[i].edits;
        if (edits->count == 0)
            continue;
        GN_TRY(edits->apply(scene->context, edits, &scene->shapes[i]));
        gn_release(scene->context, edits->records);
        *edits = (gn_edits){0};
    }
    return GN_OK;
}

static gn_keys_of_instance keys_of(const void *user, const gn_instance *instance)
{
    const gn_scene *scene = user;
    return (gn_keys_of_instance){instance->id == GN_NONE ? (gn_instance_keys){0}
                                                         : scene->instances[instance->id].keys,
                                 scene->meshes[instance->mesh].keys};
}

static gn_status make_world(gn_scene *scene)
{
    gn_instance *shown =
        gn_allocate(scene->context, scene->mesh_count + scene->instance_count, sizeof *shown);
    if (!shown)
        return GN_ERROR_MEMORY;
    size_t count = 0;
    for (uint32_t i = 0; i < scene->mesh_count; i++)
        if (!scene->meshes[i].is_prototype)
            shown[count++] = (gn_instance){gn_transform_identity(), i, GN_NONE};
    for (uint32_t i = 0; i < scene->instance_count; i++)
        if (scene->instances[i].is_shown)
            shown[count++] = scene->instances[i].instance;
    gn_status status = gn_world_create(scene->context, scene->shapes, scene->mesh_count, shown,
                                       count, &scene->world);
    if (status == GN_OK && scene->key_count)
        status = gn_world_add_motion(scene->world, shown, count, keys_of, scene);
    if (status != GN_OK) {
        gn_world_release(scene->world);
        scene->world = NULL;
    }
    gn_release(scene->context, shown);
    return status;
}

gn_status gn_scene_commit(gn_scene *scene)
{
    if (!scene)
        return GN_ERROR_ARGUMENT;
    /* Letting go of the old world first lets shapes that no shadow holds be refitted in place. */
    gn_world_release(scene->world);
    scene->world = NULL;

    GN_TRY(apply_edits(scene));
    gn_shape_update *updates = gn_allocate(scene->context, scene->mesh_count, sizeof *updates);
    gn_status status = updates ? update_shapes(scene, updates) : GN_ERROR_MEMORY;
    gn_release(scene->context, updates);
    return status == GN_OK ? make_world(scene) : status;
}

gn_bounds gn_scene_bounds(const gn_scene *scene)
{
    return scene && scene->world ? scene->world->bounds : gn_bounds_empty();
}

gn_status gn_scene_world(const gn_scene *scene, gn_world **world)
{
    if (!scene || !scene->world)
        return GN_FAIL(scene ? scene->context : NULL, GN_ERROR_ARGUMENT,
                       "the scene is not committed: call gn_scene_commit first");
    *world = scene->world;
    return GN_OK;
}

uint32_t gn_scene_needs(const gn_scene *scene)
{
    return scene && scene->world ? scene->world->needs : 0;
}
