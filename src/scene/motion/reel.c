#include "scene/motion/reel.h"

#include "base/memory.h"
#include "base/parallel.h"

enum {
    NODES_A_SLICE = 512
};

typedef struct blending {
    const gn_node *from, *to;
    gn_tree tree;
    float share;
} blending;

static void blend_groups(gn_group from[3], const gn_group to[3], float share)
{
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < GN_GROUP; i++)
            from[axis].at[i] += (to[axis].at[i] - from[axis].at[i]) * share;
}

static void blend_nodes(void *data, size_t slice, void *scratch)
{
    (void)scratch;
    const blending *job = data;
    size_t end = gn_size_min((slice + 1) * NODES_A_SLICE, job->tree.node_count);
    for (size_t i = slice * NODES_A_SLICE; i < end; i++) {
        gn_node node = job->from[i];
        blend_groups(node.centre, job->to[i].centre, job->share);
        blend_groups(node.extent, job->to[i].extent, job->share);
        job->tree.nodes[i] = node;
    }
}

/* Points that move in straight lines stay within boxes whose sides do. */
static gn_status blend_shapes(gn_reel *reel, const gn_shape *from, const gn_shape *to, float share,
                              gn_shape **made)
{
    gn_context *context = reel->context;
    GN_TRY(gn_grow(context, &reel->blends, reel->blend_count + 1, sizeof(gn_shape *)));
    gn_shape *shape = gn_allocate(context, 1, sizeof *shape);
    if (!shape)
        return GN_ERROR_MEMORY;
    *made = reel->blends[reel->blend_count++] = shape;
    gn_shape_borrow(from, shape);
    shape->later_corners = to->corners;
    shape->share = share;
    shape->box = (gn_box){from->box.low + (to->box.low - from->box.low) * share,
                          from->box.high + (to->box.high - from->box.high) * share};
    shape->tree.nodes = gn_allocate(context, from->tree.node_count, sizeof(gn_node));
    if (!shape->tree.nodes)
        return GN_ERROR_MEMORY;
    blending job = {from->tree.nodes, to->tree.nodes, shape->tree, share};
    size_t slices = gn_divide_up(shape->tree.node_count, NODES_A_SLICE);
    return gn_parallel_for(context, &(gn_loop){.body = blend_nodes, .data = &job, .count = slices});
}

static gn_status shape_at(gn_reel *reel, const gn_moving_mesh *mesh, double time, gn_shape **shape)
{
    *shape = mesh->pose;
    if (mesh->key_count == 0)
        return GN_OK;
    gn_key_span span = gn_keys_find(GN_KEYED(mesh->keys, mesh->key_count), time);
    gn_shape_key *key = &mesh->keys[span.first];
    *shape = &key->shape;
    return span.share > 0
               ? blend_shapes(reel, &key[0].shape, &key[1].shape, (float)span.share, shape)
               : GN_OK;
}

static void find_sweep(gn_reel *reel, gn_vec3 origin)
{
    gn_bounds parts[GN_GROUP];
    uint32_t count = reel->step_count < GN_GROUP ? reel->step_count : GN_GROUP;
    for (uint32_t i = 0; i < count; i++)
        parts[i] = gn_bounds_empty();
    for (uint32_t step = 0; step < reel->step_count; step++) {
        gn_bounds *part = &parts[step * count / reel->step_count];
        *part = gn_bounds_union(*part, reel->steps[step].world->bounds);
    }
    reel->bounds = gn_bounds_empty();
    memset(reel->sweep.links, 0xff, sizeof reel->sweep.links);
    for (uint32_t i = 0; i < count; i++) {
        gn_vec3 low = gn_vec3_sub(parts[i].min, origin), high = gn_vec3_sub(parts[i].max, origin);
        reel->bounds = gn_bounds_union(reel->bounds, (gn_bounds){low, high});
        reel->sweep.links[i] = gn_leaf_link(i, 1);
        gn_node_set_box(&reel->sweep, (int)i, (gn_box){quad_from_vec3(low), quad_from_vec3(high)});
    }
}

static gn_status place_steps(gn_reel *reel, const gn_world *world, const gn_shutter *shutter,
                             gn_shape **shapes, gn_instance *instances)
{
    const gn_motion *motion = world->motion;
    for (uint32_t step = 0; step < shutter->steps; step++) {
        GN_TRY(gn_progress(reel->context, "shutter", (double)step / shutter->steps));
        double time = gn_step_time(shutter, step);
        for (uint32_t i = 0; i < motion->mesh_count; i++)
            GN_TRY(shape_at(reel, &motion->meshes[i], time, &shapes[i]));
        for (uint32_t i = 0; i < motion->mover_count; i++) {
            const gn_mover *mover = &motion->movers[i];
            instances[i] = mover->pose;
            if (mover->path.count)
                instances[i].transform =
                    gn_keys_transform(mover->path.keys, mover->path.count, time);
        }
        GN_TRY(gn_troupe_place(world, shapes, instances, &reel->steps[reel->step_count++]));
    }
    find_sweep(reel, world->origin);
    return gn_progress(reel->context, "shutter", 1);
}

static gn_status create(const gn_world *world, const gn_shutter *shutter, gn_reel **reel)
{
    gn_context *context = world->context;
    gn_reel *made = *reel = gn_allocate(context, 1, sizeof *made);
    if (!made)
        return GN_ERROR_MEMORY;
    *made = (gn_reel){
        .references = 1, .context = context, .open = shutter->open, .close = shutter->close};
    gn_shape **shapes = NULL;
    gn_instance *instances = NULL;
    gn_status status = GN_ERROR_MEMORY;
    if ((made->steps = gn_allocate_zeroed(context, shutter->steps, sizeof *made->steps)) &&
        (shapes = gn_allocate(context, world->motion->mesh_count, sizeof(gn_shape *))) &&
        (instances = gn_allocate(context, world->motion->mover_count, sizeof *instances)))
        status = place_steps(made, world, shutter, shapes, instances);
    gn_release(context, (void *)shapes);
    gn_release(context, instances);
    if (status != GN_OK) {
        gn_reel_release(made);
        *reel = NULL;
    }
    return status;
}

gn_status gn_reel_acquire(const gn_world *world, const gn_shutter *shutter, gn_reel **reel)
{
    gn_reel *shared = atomic_load(&world->motion->reel);
    if (shared && shared->open == shutter->open && shared->close == shutter->close &&
        shared->step_count == shutter->steps) {
        atomic_fetch_add(&shared->references, 1);
        *reel = shared;
        return GN_OK;
    }
    GN_TRY(create(world, shutter, reel));
    if (!shared && atomic_compare_exchange_strong(&world->motion->reel, &shared, *reel))
        atomic_fetch_add(&(*reel)->references, 1);
    return GN_OK;
}

void gn_reel_release(gn_reel *reel)
{
    if (!reel || atomic_fetch_sub(&reel->references, 1) != 1)
        return;
    gn_context *context = reel->context;
    for (uint32_t i = 0; i < reel->step_count; i++)
        gn_troupe_release(context, &reel->steps[i]);
    for (size_t i = 0; i < reel->blend_count; i++) {
        gn_release(context, reel->blends[i]->tree.nodes);
        gn_release(context, reel->blends[i]);
    }
    gn_release(context, (void *)reel->blends);
    gn_release(context, reel->steps);
    gn_release(context, reel);
}
