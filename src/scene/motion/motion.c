#include "scene/motion/motion.h"

#include "base/memory.h"
#include "scene/motion/reel.h"

gn_status gn_troupe_place(const gn_world *whole, gn_shape *const *shapes,
                          const gn_instance *instances, gn_troupe *troupe)
{
    const gn_motion *motion = whole->motion;
    GN_TRY(GN_RESERVE(whole->context, troupe->places, motion->mover_count));
    GN_TRY(gn_world_create_part(whole, shapes, motion->mesh_count, instances, motion->mover_count,
                                &troupe->world));
    for (uint32_t i = 0; i < troupe->world->placement_count; i++)
        troupe->places[troupe->world->placements[i].instance] = i;
    return GN_OK;
}

void gn_troupe_release(gn_context *context, gn_troupe *troupe)
{
    gn_world_release(troupe->world);
    gn_release(context, troupe->places);
}

/* The key borrows all that does not depend on where the vertices are. */
static gn_status start_key(gn_context *context, const gn_shape *pose, gn_shape *key)
{
    gn_shape_borrow(pose, key);
    key->corners = NULL;
    key->tree.nodes = NULL;
    size_t floats = 9 * (size_t)pose->triangle_count;
    GN_TRY(GN_RESERVE(context, key->corners, floats + GN_GROUP));
    memset(key->corners + floats, 0, GN_GROUP * sizeof(float));
    key->tree.nodes =
        gn_duplicate(context, pose->tree.nodes, pose->tree.node_count, sizeof(gn_node));
    return key->tree.nodes ? GN_OK : GN_ERROR_MEMORY;
}

static void find_slots(const gn_shape *shape, gn_slot *slots)
{
    for (const gn_node *node = shape->tree.nodes; node < shape->tree.nodes + shape->tree.node_count;
         node++)
        GN_EACH_BIT (child, gn_node_children(node)) {
            uint32_t link = node->links[child];
            GN_EACH_BIT (member, gn_link_is_leaf(link) ? gn_leaf_members(link) : 0)
                slots[shape->numbers[gn_leaf_first(link) + member]] = (gn_slot){link, member};
        }
}

typedef struct sorter {
    gn_world *world;
    gn_motion *motion;
    gn_instance *instances; /* the still ones, and later the movers */
    uint32_t *moving_mesh;  /* of each of the world's meshes, plus 1; or 0 */
    gn_shape **shapes;      /* of the moving meshes */
    gn_shape_update *updates;
    size_t still_count, update_count;
} sorter;

static gn_status add_mesh(sorter *self, gn_shape *pose, const gn_mesh_keys *given)
{
    gn_context *context = self->world->context;
    gn_motion *motion = self->motion;
    GN_TRY(GN_RESERVE(context, motion->meshes, motion->mesh_count + 1));
    GN_TRY(gn_grow(context, &self->shapes, motion->mesh_count + 1, sizeof(gn_shape *)));
    self->shapes[motion->mesh_count] = pose;
    gn_moving_mesh *mesh = &motion->meshes[motion->mesh_count++];
    *mesh = (gn_moving_mesh){.pose = pose};
    if (given->count == 0)
        return GN_OK;

    GN_TRY(GN_RESERVE(context, mesh->slots, pose->triangle_count));
    find_slots(pose, mesh->slots);
    GN_TRY(GN_RESERVE(context, mesh->keys, given->count));
    GN_TRY(GN_RESERVE(context, self->updates, self->update_count + given->count));
    for (const gn_stored_key *stored = given->keys; stored < given->keys + given->count; stored++) {
        gn_shape_key *key = &mesh->keys[mesh->key_count++];
        key->time = stored->time;
        GN_TRY(start_key(context, pose, &key->shape));
        self->updates[self->update_count++] = (gn_shape_update){&key->shape, stored->vertices};
    }
    return GN_OK;
}

static gn_status sort_instance(sorter *self, const gn_instance *instance, gn_keys_of_instance keyed)
{
    gn_context *context = self->world->context;
    gn_motion *motion = self->motion;
    gn_shape *shape = self->world->shapes[instance->mesh];
    size_t path_length = keyed.path.count;
    if (shape->tree.node_count == 0 || (path_length == 0 && keyed.vertices.count == 0)) {
        self->instances[self->still_count++] = *instance;
        return GN_OK;
    }
    uint32_t *mesh = &self->moving_mesh[instance->mesh];
    if (!*mesh) {
        GN_TRY(add_mesh(self, shape, &keyed.vertices));
        *mesh = motion->mesh_count;
    }
    GN_TRY(GN_RESERVE(context, motion->movers, motion->mover_count + 1));
    uint32_t number = motion->mover_count++;
    gn_mover *mover = &motion->movers[number];
    *mover = (gn_mover){
        {instance->transform, *mesh - 1, number}, instance->mesh, .instance = instance->id};
    if (path_length == 0)
        return GN_OK;
    mover->path = (gn_instance_keys){
        gn_duplicate(context, keyed.path.keys, path_length, sizeof(gn_transform_key)), path_length};
    return mover->path.keys ? GN_OK : GN_ERROR_MEMORY;
}

static gn_status make_worlds(sorter *self)
{
    gn_world *world = self->world;
    gn_motion *motion = self->motion;
    if (motion->mover_count == 0)
        return GN_OK;
    GN_TRY(gn_shapes_refit(world->context, self->updates, self->update_count));
    GN_TRY(gn_world_create_part(world, world->shapes, world->shape_count, self->instances,
                                self->still_count, &motion->still));
    for (uint32_t i = 0; i < motion->mover_count; i++)
        self->instances[i] = motion->movers[i].pose;
    return gn_troupe_place(world, self->shapes, self->instances, &motion->posed);
}

gn_status gn_world_add_motion(gn_world *world, const gn_instance *instances, size_t count,
                              gn_key_finder *find_keys, const void *user)
{
    gn_context *context = world->context;
    sorter self = {.world = world};
    gn_status status = GN_ERROR_MEMORY;
    if ((self.motion = world->motion = gn_allocate_zeroed(context, 1, sizeof *self.motion)) &&
        (self.instances = gn_allocate(context, count, sizeof *self.instances)) &&
        (self.moving_mesh = gn_allocate_zeroed(context, world->shape_count, sizeof(uint32_t))))
        status = GN_OK;
    for (size_t i = 0; status == GN_OK && i < count; i++)
        status = sort_instance(&self, &instances[i], find_keys(user, &instances[i]));
    if (status == GN_OK)
        status = make_worlds(&self);
    gn_release(context, self.instances);
    gn_release(context, self.moving_mesh);
    gn_release(context, (void *)self.shapes);
    gn_release(context, self.updates);
    return status;
}

void gn_motion_destroy(gn_context *context, gn_motion *motion)
{
    if (!motion)
        return;
    gn_reel_release(atomic_load(&motion->reel));
    gn_troupe_release(context, &motion->posed);
    gn_world_release(motion->still);
    for (uint32_t i = 0; i < motion->mesh_count; i++) {
        const gn_moving_mesh *mesh = &motion->meshes[i];
        for (size_t k = 0; k < mesh->key_count; k++) {
            gn_release(context, mesh->keys[k].shape.corners);
            gn_release(context, mesh->keys[k].shape.tree.nodes);
        }
        gn_release(context, mesh->keys);
        gn_release(context, mesh->slots);
    }
    for (uint32_t i = 0; i < motion->mover_count; i++)
        gn_release(context, motion->movers[i].path.keys);
    gn_release(context, motion->meshes);
    gn_release(context, motion->movers);
    gn_release(context, motion);
}
