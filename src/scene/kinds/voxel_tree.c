/* The tree over a voxel grid's bricks, and how commits share it.
 *
 * A node has a bit for each of the 16 parts of its region, which are told apart by four bits of a
 * brick's key, and a child for each bit that is set. An edit writes a new brick and new nodes from
 * there up to a new root, after all that the store holds, so earlier commits stay as they were
 * (path copying: Driscoll et al. 1989, "Making data structures persistent"). When the store is
 * full, what is still in use moves to a new one with room to spare in proportion. */
#include "scene/kinds/voxels.h"

#include "base/memory.h"

#include <gnomon/technique.h>

#include <stdlib.h>

enum {
    DIGIT_BITS = 4,
    SPARE_SHARE = 4 /* a new store has one part in this many to spare */
};

typedef struct region {
    gn_voxel_span span; /* of its solid voxels */
    uint16_t parts;
} region;

typedef struct counts {
    size_t nodes, bricks;
} counts;

/* Only the scene's own thread reads `used`, or anything that lies beyond a commit's root. */
typedef struct gn_voxel_store {
    atomic_uint references;
    gn_node *nodes;
    region *regions; /* of each node */
    gn_voxel_brick *bricks;
    counts used, room;
} gn_voxel_store;

/* The bits in the number of a brick along one axis. */
static int axis_bits(const gn_voxel_grid *grid, int axis)
{
    uint32_t size = grid->size[axis];
    return size > GN_BLOCK_SIDE ? 32 - __builtin_clz((size - 1) / GN_BLOCK_SIDE) : 0;
}

static int key_bits(const gn_voxel_grid *grid)
{
    return axis_bits(grid, 0) + axis_bits(grid, 1) + axis_bits(grid, 2);
}

/* The levels of nodes, of which there is always one. */
static int tree_height(const gn_voxel_grid *grid)
{
    return (key_bits(grid) - 1) / DIGIT_BITS + 1;
}

uint64_t gn_voxel_key(const gn_voxel_grid *grid, const uint32_t voxel[3])
{
    const int bits[3] = {axis_bits(grid, 0), axis_bits(grid, 1), axis_bits(grid, 2)};
    uint64_t key = 0;
    for (int bit = 0, length = 0; length < bits[0] + bits[1] + bits[2]; bit++)
        for (int axis = 0; axis < 3; axis++)
            if (bit < bits[axis])
                key |= (uint64_t)(voxel[axis] / GN_BLOCK_SIDE >> bit & 1) << length++;
    return key;
}

static void release_store(gn_context *context, gn_voxel_store *store)
{
    if (!store || atomic_fetch_sub(&store->references, 1) != 1)
        return;
    gn_release(context, store->bricks);
    gn_release(context, store->regions);
    gn_release(context, store->nodes);
    gn_release(context, store);
}

static gn_voxel_store *create_store(gn_context *context, counts room)
{
    gn_voxel_store *store = gn_allocate(context, 1, sizeof *store);
    if (!store)
        return NULL;
    *store = (gn_voxel_store){.references = 1, .room = room};
    if ((store->nodes = gn_allocate(context, room.nodes, sizeof *store->nodes)) &&
        (store->regions = gn_allocate(context, room.nodes, sizeof *store->regions)) &&
        (store->bricks = gn_allocate(context, room.bricks, sizeof *store->bricks)))
        return store;
    release_store(context, store);
    return NULL;
}

static void release_grid(gn_context *context, void *data)
{
    release_store(context, ((gn_voxel_grid *)data)->store);
    gn_release(context, data);
}

gn_shape *gn_voxel_shape_create(gn_context *context, const gn_voxel_grid *grid, gn_vec3 origin)
{
    gn_shape *shape = gn_allocate(context, 1, sizeof *shape);
    gn_voxel_grid *copy = shape ? gn_duplicate(context, grid, 1, sizeof *grid) : NULL;
    if (!copy) {
        gn_release(context, shape);
        return NULL;
    }
    copy->store = NULL;
    *shape = (gn_shape){.references = 1,
                        .kind = GN_KIND_VOXELS,
                        .needs = GN_CAN_VOXELS,
                        .data_holds_tree = true,
                        .data = copy,
                        .release_data = release_grid,
                        .origin = origin,
                        .box = gn_box_empty()};
    return shape;
}

static counts count_under(const gn_voxel_store *store, uint32_t link)
{
    if (link == GN_NONE || gn_link_is_leaf(link))
        return (counts){0, link != GN_NONE};
    counts all = {1, 0};
    GN_EACH_BIT (child, gn_node_children(&store->nodes[link])) {
        counts some = count_under(store, store->nodes[link].links[child]);
        all = (counts){all.nodes + some.nodes, all.bricks + some.bricks};
    }
    return all;
}

static uint32_t copy_under(const gn_voxel_store *from, uint32_t link, gn_voxel_store *to)
{
    if (link == GN_NONE)
        return link;
    if (gn_link_is_leaf(link)) {
        to->bricks[to->used.bricks] = from->bricks[gn_leaf_first(link)];
        return gn_leaf_link((uint32_t)to->used.bricks++, 1);
    }
    gn_node node = from->nodes[link];
    for (int child = 0; child < GN_GROUP; child++)
        node.links[child] = copy_under(from, node.links[child], to);
    to->nodes[to->used.nodes] = node;
    to->regions[to->used.nodes] = from->regions[link];
    return (uint32_t)to->used.nodes++;
}

/* Gives `grid` a store that holds the tree under `root` and has room for `more`. */
static gn_status find_room(gn_context *context, gn_voxel_store *old, counts more, uint32_t *root,
                           gn_voxel_grid *grid)
{
    if (old && old->used.nodes + more.nodes <= old->room.nodes &&
        old->used.bricks + more.bricks <= old->room.bricks) {
        atomic_fetch_add(&old->references, 1);
        grid->store = old;
        return GN_OK;
    }
    counts room = old ? count_under(old, *root) : (counts){0, 0};
    room = (counts){room.nodes + more.nodes, room.bricks + more.bricks};
    room = (counts){room.nodes + room.nodes / SPARE_SHARE, room.bricks + room.bricks / SPARE_SHARE};
    if (room.bricks > GN_MAX_MESH_TRIANGLES)
        return GN_FAIL(context, GN_ERROR_LIMIT,
                       "a voxel grid may have solid voxels in at most %u blocks of 4 x 4 x 4",
                       GN_MAX_MESH_TRIANGLES / (SPARE_SHARE + 1) * SPARE_SHARE);
    if (!(grid->store = create_store(context, room)))
        return GN_ERROR_MEMORY;
    *root = old ? copy_under(old, *root, grid->store) : GN_NONE;
    return GN_OK;
}

/* The voxels of a brick whose place along each axis is 0. */
static const uint64_t first_slices[3] = {0x1111111111111111, 0x000f000f000f000f, 0xffff};

/* Grows a box from one voxel along each axis in turn, while it stays solid. Gives its voxels. */
static uint64_t grow_box(uint64_t solid, int voxel, uint16_t *packed)
{
    uint64_t box = (uint64_t)1 << voxel;
    *packed = 0;
    for (int axis = 0; axis < 3; axis++) {
        int step = 1 << 2 * axis, first = voxel / step % GN_BLOCK_SIDE, size = 1;
        for (; first + size < GN_BLOCK_SIDE && !(box << step & ~solid); size++)
            box |= box << step;
        *packed |= (first | (size - 1) << 2) << 4 * axis;
    }
    return box;
}

static gn_voxel_brick make_brick(uint64_t bits, const uint16_t corner[3])
{
    gn_voxel_brick brick = {.bits = bits};
    for (int axis = 0; axis < 3; axis++) {
        gn_bits slices = 0;
        for (int slice = 0; slice < GN_BLOCK_SIDE; slice++)
            slices |= (gn_bits)((bits & first_slices[axis] << (slice << 2 * axis)) != 0) << slice;
        brick.span.first[axis] = corner[axis] + gn_bits_first(slices);
        brick.span.last[axis] = corner[axis] + 31 - __builtin_clz(slices);
    }
    uint64_t left = bits;
    while (left && brick.box_count < GN_GROUP)
        left &= ~grow_box(bits, gn_bits_first(left), &brick.boxes[brick.box_count++]);
    brick.box_count += left != 0;
    return brick;
}

static gn_voxel_span span_under(const gn_voxel_store *store, uint32_t link)
{
    return gn_link_is_leaf(link) ? store->bricks[gn_leaf_first(link)].span
                                 : store->regions[link].span;
}

static gn_box box_of(const gn_voxel_grid *grid, gn_voxel_span span)
{
    gn_box box = {{0}, {0}};
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = gn_ruler_place(&grid->rulers[axis], span.first[axis]);
        box.high[axis] = gn_ruler_place(&grid->rulers[axis], span.last[axis] + 1u);
    }
    return box;
}

/* Adds a node with the link of each part, some of which may be GN_NONE. */
static uint32_t add_node(const gn_voxel_grid *grid, uint32_t links[GN_GROUP])
{
    gn_voxel_store *store = grid->store;
    region whole = {.span.first = {UINT16_MAX, UINT16_MAX, UINT16_MAX}};
    gn_box boxes[GN_GROUP];
    int count = 0;
    for (int part = 0; part < GN_GROUP; part++) {
        if (links[part] == GN_NONE)
            continue;
        gn_voxel_span span = span_under(store, links[part]), *all = &whole.span;
        for (int i = 0; i < 3; i++) {
            all->first[i] = span.first[i] < all->first[i] ? span.first[i] : all->first[i];
            all->last[i] = span.last[i] > all->last[i] ? span.last[i] : all->last[i];
        }
        whole.parts |= 1u << part;
        boxes[count] = box_of(grid, span);
        links[count++] = links[part];
    }
    if (count == 0)
        return GN_NONE;
    gn_node_fill(&store->nodes[store->used.nodes], links, boxes, count);
    store->regions[store->used.nodes] = whole;
    return (uint32_t)store->used.nodes++;
}

/* Sorted edits on their way into a new shape. */
typedef struct merger {
    gn_shape *shape;
    const gn_voxel_grid *grid;
    const gn_voxel_edit *next, *end;
} merger;

static uint32_t edit_brick(merger *self, uint32_t link)
{
    gn_voxel_store *store = self->grid->store;
    const gn_voxel_edit *first = self->next;
    uint64_t before = link == GN_NONE ? 0 : store->bricks[gn_leaf_first(link)].bits, bits = before;
    for (; self->next != self->end && self->next->key == first->key; self->next++)
        bits = (bits & ~self->next->cleared) | self->next->filled;
    self->shape->item_count += (bits != 0) - (before != 0);
    if (!bits)
        return GN_NONE;
    store->bricks[store->used.bricks] = make_brick(bits, first->corner);
    return gn_leaf_link((uint32_t)store->used.bricks++, 1);
}

/* Takes the edits that lie in the same region as the next, and gives what replaces its `link`. */
static uint32_t edit_region(merger *self, uint32_t link, int height)
{
    if (height == 0)
        return edit_brick(self, link);
    const gn_voxel_store *store = self->grid->store;
    uint32_t links[GN_GROUP];
    gn_bits parts = link == GN_NONE ? 0 : store->regions[link].parts;
    for (int part = 0, child = 0; part < GN_GROUP; part++)
        links[part] = parts >> part & 1 ? store->nodes[link].links[child++] : GN_NONE;

    int shift = DIGIT_BITS * height;
    uint64_t prefix = self->next->key >> shift;
    while (self->next != self->end && self->next->key >> shift == prefix) {
        size_t part = (self->next->key >> (shift - DIGIT_BITS)) % GN_GROUP;
        links[part] = edit_region(self, links[part], height - 1);
    }
    return add_node(self->grid, links);
}

static int compare_edits(const void *first, const void *second)
{
    const gn_voxel_edit *a = first, *b = second;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->turn > b->turn) - (a->turn < b->turn);
}

/* The bricks and nodes on the paths of sorted edits. */
static counts count_paths(const gn_voxel_edit *edits, size_t count, int height)
{
    counts paths = {(size_t)height, 1};
    for (size_t i = 1; i < count; i++) {
        uint64_t difference = edits[i].key ^ edits[i - 1].key;
        paths.bricks += difference != 0;
        while (difference >>= DIGIT_BITS)
            paths.nodes++;
    }
    return paths;
}

gn_status gn_voxel_edits_apply(gn_context *context, gn_edits *edits, gn_shape **shape)
{
    gn_shape *old = *shape, *made = gn_voxel_shape_create(context, old->data, old->origin);
    if (!made)
        return GN_ERROR_MEMORY;
    gn_voxel_grid *grid = made->data;
    gn_voxel_edit *records = edits->records;
    qsort(records, edits->count, sizeof *records, compare_edits);
    uint32_t root = old->tree.node_count ? old->tree.node_count - 1 : GN_NONE;
    gn_status status =
        find_room(context, ((gn_voxel_grid *)old->data)->store,
                  count_paths(records, edits->count, tree_height(grid)), &root, grid);
    if (status != GN_OK) {
        gn_shape_release(context, made);
        return status;
    }
    grid->bricks = grid->store->bricks;
    made->item_count = old->item_count;
    root = edit_region(&(merger){made, grid, records, records + edits->count}, root,
                       tree_height(grid));
    if (root != GN_NONE) {
        made->tree = (gn_tree){grid->store->nodes, root + 1};
        gn_shape_set_box(made, box_of(grid, grid->store->regions[root].span));
    }
    gn_shape_release(context, old);
    *shape = made;
    return GN_OK;
}
