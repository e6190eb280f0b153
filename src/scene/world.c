#include "scene/world.h"

#include "base/maths.h"
#include "base/memory.h"
#include "scene/motion/motion.h"

static gn_transform shape_to_caller(const gn_world *world, const gn_instance *instance)
{
    gn_transform shift = gn_transform_translation(world->shapes[instance->mesh]->origin);
    return gn_transform_compose(&instance->transform, &shift);
}

static gn_bounds instance_bounds(const gn_world *world, const gn_instance *instance)
{
    gn_box box = world->shapes[instance->mesh]->box;
    gn_transform transform = shape_to_caller(world, instance);
    return gn_transform_bounds(&transform, (gn_bounds){{box.low[0], box.low[1], box.low[2]},
                                                       {box.high[0], box.high[1], box.high[2]}});
}

/* An instance that is squashed flat still casts, so it is given a hair of thickness. */
static void set_inverse(gn_placement *placement, gn_transform transform)
{
    double size = 1e-9;
    for (int i = 0; i < 9; i++)
        size = fmax(size, fabs(transform.m[i / 3][i % 3]));
    gn_transform inverse = gn_transform_invert(&transform);
    double stretch = 0;
    for (int i = 0; i < 9; i++)
        stretch += fabs(inverse.m[i / 3][i % 3]);
    if (!(stretch * size < 1e9)) {
        for (int i = 0; i < 3; i++)
            transform.m[i][i] += size * 1e-6;
        inverse = gn_transform_invert(&transform);
    }
    for (int row = 0; row < 3; row++) {
        gn_vec3 axis = {inverse.m[row][0], inverse.m[row][1], inverse.m[row][2]};
        gn_vec3_to_floats(axis, placement->to_shape[row]);
        placement->to_shape_scale = fmaxf(placement->to_shape_scale, (float)gn_vec3_length(axis));
    }
}

static gn_placement place(const gn_world *world, const gn_instance *instance)
{
    gn_placement placement = {.shape = world->shapes[instance->mesh],
                              .is_identity = true,
                              .mesh = instance->mesh,
                              .instance = instance->id};
    gn_transform transform = shape_to_caller(world, instance);
    for (int row = 0; row < 3; row++) {
        transform.m[row][3] -= gn_vec3_get(world->origin, row);
        for (int column = 0; column < 4; column++) {
            placement.to_local[row][column] = (float)transform.m[row][column];
            placement.is_identity &= transform.m[row][column] == (row == column);
        }
    }
    set_inverse(&placement, transform);
    return placement;
}

static double placement_magnitude(const gn_placement *placement)
{
    double magnitude = 0;
    for (int row = 0; row < 3; row++) {
        const float *m = placement->to_local[row];
        double scale = gn_vec3_length(gn_vec3_from_floats(m));
        magnitude = fmax(magnitude, scale * placement->shape->magnitude + fabsf(m[3]));
    }
    return magnitude;
}

static void summarise(gn_world *world)
{
    double log_sum = 0, weight = 0;
    for (uint32_t i = 0; i < world->placement_count; i++) {
        const gn_shape *shape = world->placements[i].shape;
        double magnitude = placement_magnitude(&world->placements[i]);
        if (magnitude > 0) {
            log_sum += log2(magnitude) * shape->item_count;
            weight += shape->item_count;
        }
        world->triangle_count += shape->triangle_count;
        world->needs |= shape->needs;
        world->has_probed_shapes |= gn_shape_is_probed(shape);
    }
    world->magnitude = weight > 0 ? (float)exp2(log_sum / weight) : 0;
}

static gn_status find_bounds(gn_world *world, const gn_instance *instances, size_t count,
                             gn_bounds *each)
{
    world->bounds = gn_bounds_empty();
    for (size_t i = 0; i < count; i++) {
        each[i] = instance_bounds(world, &instances[i]);
        gn_vec3 reach = gn_bounds_include(each[i], gn_vec3_scale(each[i].min, -1)).max;
        if (!gn_bounds_is_empty(each[i]) &&
            fmax(fmax(reach.x, reach.y), reach.z) > 2 * GN_MAX_COORDINATE)
            return GN_FAIL(world->context, GN_ERROR_LIMIT,
                           "instance %u reaches past the limit of %g on coordinates",
                           instances[i].id, GN_MAX_COORDINATE);
        world->bounds = gn_bounds_union(world->bounds, each[i]);
    }
    return GN_OK;
}

static quad to_local(const gn_world *world, gn_vec3 point)
{
    return quad_from_vec3(gn_vec3_sub(point, world->origin));
}

static gn_status arrange(gn_world *world, const gn_world *whole, const gn_instance *instances,
                         size_t count, gn_bounds *bounds, gn_item *items)
{
    GN_TRY(find_bounds(world, instances, count, bounds));
    world->origin = whole ? whole->origin : gn_bounds_local_origin(world->bounds);
    gn_tree_job job = {.items = items, .leaf_size = 1};
    for (size_t i = 0; i < count; i++)
        if (!gn_bounds_is_empty(bounds[i])) {
            items[job.count].box =
                (gn_box){to_local(world, bounds[i].min), to_local(world, bounds[i].max)};
            items[job.count++].number = (uint32_t)i;
        }
    GN_TRY(gn_trees_build(world->context, &job, 1));
    world->tree = job.tree;
    world->placement_count = job.count;

    for (uint32_t i = 0; i < job.count; i++) {
        const gn_placement *placement = &world->placements[i];
        world->placements[i] = place(world, &instances[items[i].number]);
        const gn_tree *tree = &placement->shape->tree;
        items[i].box = gn_node_mapped_box(&tree->nodes[tree->node_count - 1], placement->to_local);
    }
    gn_tree_fit_items(&world->tree, items);
    summarise(world);
    world->magnitude = whole ? whole->magnitude : world->magnitude;
    return GN_OK;
}

static gn_status create(gn_context *context, const gn_world *whole, gn_shape *const *shapes,
                        size_t shape_count, const gn_instance *instances, size_t instance_count,
                        gn_world **world)
{
    gn_world *made = gn_allocate(context, 1, sizeof *made);
    if (!made)
        return GN_ERROR_MEMORY;
    *made = (gn_world){.references = 1, .context = context};

    gn_status status = GN_ERROR_MEMORY;
    gn_bounds *bounds = NULL;
    gn_item *items = NULL;
    if ((made->shapes = gn_allocate(context, shape_count, sizeof(gn_shape *))) &&
        (made->placements = gn_allocate(context, instance_count, sizeof *made->placements)) &&
        (bounds = gn_allocate(context, instance_count, sizeof *bounds)) &&
        (items = gn_allocate(context, instance_count, sizeof *items))) {
        for (; made->shape_count < shape_count; made->shape_count++)
            made->shapes[made->shape_count] = gn_shape_retain(shapes[made->shape_count]);
        status = arrange(made, whole, instances, instance_count, bounds, items);
    }
    gn_release(context, items);
    gn_release(context, bounds);
    if (status == GN_OK)
        *world = made;
    else
        gn_world_release(made);
    return status;
}

gn_status gn_world_create(gn_context *context, gn_shape *const *shapes, size_t shape_count,
                          const gn_instance *instances, size_t instance_count, gn_world **world)
{
    return create(context, NULL, shapes, shape_count, instances, instance_count, world);
}

gn_status gn_world_create_part(const gn_world *whole, gn_shape *const *shapes, size_t shape_count,
                               const gn_instance *instances, size_t instance_count,
                               gn_world **world)
{
    return create(whole->context, whole, shapes, shape_count, instances, instance_count, world);
}

gn_world *gn_world_retain(gn_world *world)
{
    atomic_fetch_add(&world->references, 1);
    return world;
}

void gn_world_release(gn_world *world)
{
    if (!world || atomic_fetch_sub(&world->references, 1) != 1)
        return;
    gn_context *context = world->context;
    gn_resident_drop(context, &world->resident);
    gn_motion_destroy(context, world->motion);
    for (size_t i = 0; i < world->shape_count; i++)
        gn_shape_release(context, world->shapes[i]);
    gn_release(context, world->tree.nodes);
    gn_release(context, world->placements);
    gn_release(context, world->shapes);
    gn_release(context, world);
}

void gn_world_span(const gn_world *world, const gn_ray *ray, double *enter, double *leave)
{
    gn_vec3 centre = gn_vec3_sub(gn_bounds_centre(world->bounds), world->origin);
    gn_vec3 offset = gn_vec3_sub(centre, ray->origin);
    double length = gn_vec3_length(ray->direction);
    double middle = gn_vec3_dot(offset, ray->direction) / length;
    double radius = 0.51 * gn_vec3_length(gn_bounds_size(world->bounds));
    *enter = (middle - radius) / length;
    *leave = (middle + radius) / length;
}

double gn_world_reach(const gn_world *world)
{
    gn_vec3 middle = gn_vec3_sub(gn_bounds_centre(world->bounds), world->origin);
    double reach = gn_vec3_length(middle) + gn_vec3_length(gn_bounds_size(world->bounds)) / 2;
    return world->placement_count && reach > 0 ? reach : 1;
}
