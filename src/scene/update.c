/* Gives shapes their vertices. Building a tree only orders the triangles; fitting then writes
 * their corners and the boxes, and is all that a deforming mesh needs. */
#include "base/maths.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "scene/shape.h"

enum {
    TRIANGLES_PER_SLICE = 16384
};

/* How much costlier a refitted tree may get before it is built again. */
#define TOLERATED_DECAY 2.0

/* A share of one shape's triangles or nodes: the unit of parallel work. */
typedef struct slice {
    gn_shape *shape;
    const float *xyz;
    size_t index, count;
    gn_box box;
} slice;

/* While a tree is built, its items take the place of the corners, which are written afterwards. */
static gn_item *items_of(const gn_shape *shape)
{
    _Static_assert(sizeof(gn_item) <= sizeof(float[9]), "an item fits in a triangle's corners");
    return (gn_item *)shape->corners;
}

static size_t slice_begin(const slice *self, size_t total)
{
    return total * self->index / self->count;
}

static size_t slice_end(const slice *self, size_t total)
{
    return total * (self->index + 1) / self->count;
}

GN_INLINE quad read_vertex(const float *xyz, uint32_t vertex)
{
    return quad_load(xyz + 3 * (size_t)vertex);
}

static void make_items(void *data, size_t index, void *scratch)
{
    (void)scratch;
    const slice *self = (slice *)data + index;
    gn_item *items = items_of(self->shape);
    size_t end = slice_end(self, self->shape->triangle_count);
    for (size_t i = slice_begin(self, self->shape->triangle_count); i < end; i++) {
        const uint32_t *corners = self->shape->indices[i];
        quad a = read_vertex(self->xyz, corners[0]), b = read_vertex(self->xyz, corners[1]);
        gn_box box = {quad_min(a, b), quad_max(a, b)};
        items[i].box = gn_box_include(box, read_vertex(self->xyz, corners[2]));
        items[i].number = (uint32_t)i;
    }
}

/* Once the tree is built, an item's box is spent, and holds its triangle on the way to its place.
 */
static void fetch_triangles(void *data, size_t index, void *scratch)
{
    (void)scratch;
    const slice *self = (slice *)data + index;
    gn_item *items = items_of(self->shape);
    size_t end = slice_end(self, self->shape->triangle_count);
    for (size_t i = slice_begin(self, self->shape->triangle_count); i < end; i++) {
        gn_item *item = &items[i];
        memcpy(item->low, self->shape->indices[item->number], sizeof item->low);
        item->number = self->shape->numbers[item->number];
    }
}

static void place_triangles(void *data, size_t index, void *scratch)
{
    (void)scratch;
    const slice *self = (slice *)data + index;
    gn_item *items = items_of(self->shape);
    size_t end = slice_end(self, self->shape->triangle_count);
    for (size_t i = slice_begin(self, self->shape->triangle_count); i < end; i++) {
        memcpy(self->shape->indices[i], items[i].low, sizeof items[i].low);
        self->shape->numbers[i] = items[i].number;
    }
}

static gn_box fit_leaf(gn_shape *shape, const float *xyz, uint32_t leaf)
{
    size_t first = gn_leaf_first(leaf), count = gn_leaf_count(leaf);
    gn_box box = gn_box_empty();
    for (size_t corner = 0; corner < 3; corner++) {
        float *row = shape->corners + 9 * first + 3 * corner * count;
        for (size_t i = 0; i < count; i++) {
            quad vertex = read_vertex(xyz, shape->indices[first + i][corner]);
            box = gn_box_include(box, vertex);
            row[i] = vertex[0];
            row[count + i] = vertex[1];
            row[2 * count + i] = vertex[2];
        }
    }
    return box;
}

static void fit_leaves(void *data, size_t index, void *scratch)
{
    (void)scratch;
    slice *self = (slice *)data + index;
    gn_tree *tree = &self->shape->tree;
    gn_box all = gn_box_empty();
    for (size_t i = slice_begin(self, tree->node_count); i < slice_end(self, tree->node_count); i++)
        GN_EACH_BIT (child, gn_node_children(&tree->nodes[i])) {
            uint32_t link = tree->nodes[i].links[child];
            if (!gn_link_is_leaf(link))
                continue;
            gn_box box = fit_leaf(self->shape, self->xyz, link);
            gn_node_set_box(&tree->nodes[i], child, box);
            all = gn_box_union(all, box);
        }
    self->box = all;
}

/* The geometric mean of how far a few triangles, spread through the shape, reach from its zero. */
static float typical_magnitude(const gn_shape *shape, const float *xyz)
{
    double sum = 0, count = 0;
    for (size_t i = 0; i < shape->triangle_count; i += shape->triangle_count / 32 + 1) {
        float magnitude = 0;
        for (int corner = 0; corner < 3; corner++)
            magnitude =
                fmaxf(magnitude, gn_quad_magnitude(read_vertex(xyz, shape->indices[i][corner])));
        if (magnitude > 0) {
            sum += log2f(magnitude);
            count++;
        }
    }
    return count > 0 ? (float)exp2(sum / count) : 0;
}

typedef struct batch {
    gn_context *context;
    gn_shape_update *updates;
    size_t update_count;
    slice *slices;
    size_t slice_count;
} batch;

static gn_status cut_slices(batch *work)
{
    work->slice_count = 0;
    for (size_t i = 0; i < work->update_count; i++) {
        gn_shape *shape = work->updates[i].shape;
        size_t count = gn_divide_up(shape->triangle_count, TRIANGLES_PER_SLICE);
        GN_TRY(GN_RESERVE(work->context, work->slices, work->slice_count + count));
        for (size_t index = 0; index < count; index++)
            work->slices[work->slice_count++] =
                (slice){shape, work->updates[i].vertices.xyz, index, .count = count};
    }
    return GN_OK;
}

static gn_status each_slice(const batch *work, void (*body)(void *, size_t, void *))
{
    return gn_parallel_for(
        work->context, &(gn_loop){.body = body, .data = work->slices, .count = work->slice_count});
}

static gn_status fit(batch *work)
{
    GN_TRY(cut_slices(work));
    GN_TRY(each_slice(work, fit_leaves));
    for (gn_shape_update *update = work->updates; update < work->updates + work->update_count;
         update++) {
        gn_shape *shape = update->shape;
        gn_tree_fit_inner_nodes(&shape->tree);
        shape->origin = update->vertices.origin;
        shape->magnitude = typical_magnitude(shape, update->vertices.xyz);
        shape->box = gn_box_empty();
    }
    for (const slice *part = work->slices; part < work->slices + work->slice_count; part++)
        part->shape->box = gn_box_union(part->shape->box, part->box);
    return GN_OK;
}

static gn_status order_triangles(batch *work, gn_tree_job *jobs)
{
    GN_TRY(cut_slices(work));
    GN_TRY(each_slice(work, make_items));
    for (size_t i = 0; i < work->update_count; i++) {
        const gn_shape *shape = work->updates[i].shape;
        jobs[i] = (gn_tree_job){items_of(shape), shape->triangle_count, .leaf_size = GN_GROUP};
    }
    GN_TRY(gn_trees_build(work->context, jobs, work->update_count));
    for (size_t i = 0; i < work->update_count; i++) {
        gn_shape *shape = work->updates[i].shape;
        gn_release(work->context, shape->tree.nodes);
        shape->tree = jobs[i].tree;
    }
    GN_TRY(each_slice(work, fetch_triangles));
    return each_slice(work, place_triangles);
}

static gn_status build(batch *work)
{
    gn_tree_job *jobs = gn_allocate(work->context, work->update_count, sizeof *jobs);
    gn_status status = jobs ? order_triangles(work, jobs) : GN_ERROR_MEMORY;
    gn_release(work->context, jobs);
    GN_TRY(status);
    GN_TRY(fit(work));
    for (size_t i = 0; i < work->update_count; i++)
        work->updates[i].shape->cost_when_built = gn_tree_cost(&work->updates[i].shape->tree);
    return GN_OK;
}

static bool has_tree(const gn_shape *shape)
{
    return shape->tree.node_count > 0;
}

static bool needs_tree(const gn_shape *shape)
{
    return !has_tree(shape) ||
           gn_tree_cost(&shape->tree) > TOLERATED_DECAY * shape->cost_when_built;
}

/* Moves the updates whose shapes pass `test` to the front, and makes them the batch. */
static bool choose(batch *work, size_t count, bool (*test)(const gn_shape *))
{
    work->update_count = 0;
    for (size_t i = 0; i < count; i++)
        if (test(work->updates[i].shape)) {
            gn_shape_update chosen = work->updates[i];
            work->updates[i] = work->updates[work->update_count];
            work->updates[work->update_count++] = chosen;
        }
    return work->update_count > 0;
}

gn_status gn_shapes_update(gn_context *context, gn_shape_update *updates, size_t count)
{
    for (size_t i = 0; i < count; i++)
        gn_release(context, atomic_exchange(&updates[i].shape->edges, NULL));
    batch work = {.context = context, .updates = updates};
    gn_status status = choose(&work, count, has_tree) ? fit(&work) : GN_OK;
    if (status == GN_OK && choose(&work, count, needs_tree))
        status = build(&work);
    gn_release(context, work.slices);
    return status;
}

gn_status gn_shapes_refit(gn_context *context, gn_shape_update *updates, size_t count)
{
    batch work = {context, updates, .update_count = count};
    gn_status status = fit(&work);
    gn_release(context, work.slices);
    return status;
}
