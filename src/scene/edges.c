/* Welds vertices and then edges, each by one pass through a hash table. Points are numbered in the
 * tree's order, and an edge first tries the slots of its later point, so that the second pass moves
 * steadily through memory. */
#include "scene/edges.h"

#include "base/maths.h"
#include "base/memory.h"

#define GOLDEN 0x9e3779b97f4a7c15u
#define MOST_OWN_SLOTS 8

typedef struct welder {
    const gn_shape *shape;
    gn_edges *edges;
    uint32_t *table; /* of vertices and then of sides; GN_NONE where free */
    int table_bits;
    uint32_t point_count; /* of different positions */
    uint32_t *welded;     /* for each vertex, the number of its position */
    uint32_t *first;      /* for each side, the first on its edge; GN_NONE if it has no length */
} welder;

/* Room for `count` entries, at most two thirds full. */
static int bits_for(size_t count)
{
    int bits = 1;
    while ((size_t)1 << bits <= count + count / 2)
        bits++;
    return bits;
}

static void clear_table(welder *w, size_t count)
{
    w->table_bits = bits_for(count);
    memset(w->table, 0xff, sizeof *w->table << w->table_bits);
}

static size_t first_slot(const welder *w, uint64_t key)
{
    key *= GOLDEN;
    return (key ^ key >> 29) * GOLDEN >> (64 - w->table_bits);
}

static size_t next_slot(const welder *w, size_t slot, size_t stride)
{
    return (slot + stride) & (((size_t)1 << w->table_bits) - 1);
}

static bool is_same_point(const float a[3], const float b[3])
{
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

static void weld_vertex(welder *w, uint32_t vertex, gn_vec3 position)
{
    float(*positions)[3] = w->edges->positions, *xyz = positions[vertex];
    uint32_t bits[3];
    gn_vec3_to_floats(gn_vec3_add(position, (gn_vec3){0, 0, 0}), xyz); /* makes 0 of -0 */
    memcpy(bits, xyz, sizeof bits);
    size_t slot = first_slot(w, ((uint64_t)bits[0] << 32 | bits[1]) + bits[2] * GOLDEN);
    while (w->table[slot] != GN_NONE && !is_same_point(positions[w->table[slot]], xyz))
        slot = next_slot(w, slot, 1);
    if (w->table[slot] == GN_NONE) {
        w->table[slot] = vertex;
        w->welded[vertex] = w->point_count++;
    }
    w->welded[vertex] = w->welded[w->table[slot]];
}

static void weld_leaf(welder *w, uint32_t leaf)
{
    for (int member = 0; member < (int)gn_leaf_count(leaf); member++)
        for (int corner = 0; corner < 3; corner++) {
            uint32_t vertex = w->shape->indices[gn_leaf_first(leaf) + member][corner];
            if (w->welded[vertex] == GN_NONE)
                weld_vertex(w, vertex, gn_shape_corner(w->shape, leaf, member, corner));
        }
}

static void weld_vertices(welder *w, size_t side_count)
{
    const gn_tree *tree = &w->shape->tree;
    clear_table(w, gn_size_min(w->shape->vertex_count, side_count));
    memset(w->welded, 0xff, w->shape->vertex_count * sizeof *w->welded);
    for (const gn_node *node = tree->nodes; node != tree->nodes + tree->node_count; node++)
        GN_EACH_BIT (child, gn_node_children(node))
            if (gn_link_is_leaf(node->links[child]))
                weld_leaf(w, node->links[child]);
}

/* Side 3 t + i of a shape runs from corner i of triangle t to the next. */
static uint32_t side_end(const welder *w, uint32_t side, uint32_t end)
{
    return w->welded[w->shape->indices[side / 3][(side + end) % 3]];
}

static uint64_t edge_key(const welder *w, uint32_t side)
{
    uint64_t from = side_end(w, side, 0), to = side_end(w, side, 1);
    return from < to ? from << 32 | to : to << 32 | from;
}

static bool is_taken(const welder *w, size_t slot, uint64_t key)
{
    return w->table[slot] != GN_NONE && edge_key(w, w->table[slot]) != key;
}

/* The slot that holds an edge, or a free one. Each point has `share` of its own. Those may be full
 * for a long way, so an edge that finds no room there goes on in long, odd strides. */
static size_t find_edge(const welder *w, uint64_t key, size_t share)
{
    size_t slot = (uint32_t)key * share;
    for (size_t end = slot + gn_size_min(share, MOST_OWN_SLOTS); slot < end; slot++)
        if (!is_taken(w, slot, key))
            return slot;
    size_t stride = first_slot(w, ~key) | 1;
    for (slot = first_slot(w, key); is_taken(w, slot, key);)
        slot = next_slot(w, slot, stride);
    return slot;
}

static void weld_sides(welder *w, size_t side_count)
{
    clear_table(w, side_count);
    size_t share = ((size_t)1 << w->table_bits) / (w->point_count + 1);
    for (uint32_t side = 0; side < side_count; side++) {
        uint64_t key = edge_key(w, side);
        w->first[side] = GN_NONE;
        if (key >> 32 == (uint32_t)key)
            continue;
        size_t slot = find_edge(w, key, share);
        if (w->table[slot] == GN_NONE)
            w->table[slot] = side;
        w->first[side] = w->table[slot];
    }
}

/* A counting sort, which fills each edge's run from its end. */
static void list_uses(welder *w, size_t side_count)
{
    uint32_t *ends = memset(w->table, 0, side_count * sizeof *ends), total = 0;
    for (uint32_t side = 0; side < side_count; side++)
        if (w->first[side] != GN_NONE)
            ends[w->first[side]]++;
    for (uint32_t side = 0; side < side_count; side++)
        ends[side] = total += ends[side];
    w->edges->use_count = total;
    for (uint32_t side = 0; side < side_count; side++)
        if (w->first[side] != GN_NONE)
            w->edges->uses[--ends[w->first[side]]] =
                (gn_edge_use){side / 3, side % 3, side_end(w, side, 0) > side_end(w, side, 1),
                              w->first[side] == side};
}

static gn_edges *find_edges(gn_context *context, const gn_shape *shape)
{
    size_t sides = 3 * (size_t)shape->triangle_count, slots = (size_t)1 << bits_for(sides);
    welder w = {.shape = shape};
    w.table = gn_allocate(context, slots + sides + shape->vertex_count, sizeof *w.table);
    if (w.table)
        w.edges = gn_allocate_zeroed(context, 1,
                                     sizeof(gn_edges) + sides * sizeof(gn_edge_use) +
                                         shape->vertex_count * sizeof *w.edges->positions);
    if (w.edges) {
        w.edges->positions = (void *)(w.edges->uses + sides);
        w.first = w.table + slots;
        w.welded = w.first + sides;
        weld_vertices(&w, sides);
        weld_sides(&w, sides);
        list_uses(&w, sides);
    }
    gn_release(context, w.table);
    return w.edges;
}

gn_status gn_shape_edges(gn_context *context, gn_shape *shape, const gn_edges **edges)
{
    gn_edges *known = atomic_load(&shape->edges);
    if (!known) {
        gn_edges *found = find_edges(context, shape);
        if (!found)
            return GN_ERROR_MEMORY;
        if (atomic_compare_exchange_strong(&shape->edges, &known, found))
            known = found;
        else
            gn_release(context, found);
    }
    *edges = known;
    return GN_OK;
}
