/* A bounding volume hierarchy, 16 wide, over items of any kind: triangles or placements. */
#ifndef GN_SCENE_TREE_H
#define GN_SCENE_TREE_H

#include "base/box.h"
#include "base/context.h"

/* A link is GN_NONE, a node's index, or a leaf: a run of 1 to 16 items in the tree's order. */
#define GN_LEAF_FLAG 0x80000000u

GN_INLINE uint32_t gn_leaf_link(uint32_t first, uint32_t count)
{
    return GN_LEAF_FLAG | first << 4 | (count - 1);
}

GN_INLINE bool gn_link_is_leaf(uint32_t link)
{
    return link & GN_LEAF_FLAG;
}

GN_INLINE uint32_t gn_leaf_first(uint32_t link)
{
    return (link & ~GN_LEAF_FLAG) >> 4;
}

GN_INLINE uint32_t gn_leaf_count(uint32_t link)
{
    return (link & 15) + 1;
}

GN_INLINE gn_bits gn_leaf_members(uint32_t link)
{
    return (1u << gn_leaf_count(link)) - 1;
}

/* Boxes are kept as centre and half-size, the form that an affine map carries cheaply. They are
 * padded for the rounding of such a map. The children in use come first. */
typedef struct gn_node {
    gn_group centre[3], extent[3];
    uint32_t links[GN_GROUP];
} gn_node;

/* No tree that is built has more levels of nodes. */
#define GN_DEEPEST_TREE 96

/* Children come before their parents, so the root is last. A tree of no items has no nodes. */
typedef struct gn_tree {
    gn_node *nodes;
    uint32_t node_count;
} gn_tree;

GN_INLINE gn_bits gn_node_children(const gn_node *node)
{
    gn_bits used = 0;
    GN_EACH_PART (part)
        used |= mask_to_bits(int_lanes_nonzero(~int_lanes_load(node->links + part)), part);
    return used;
}

GN_SHARED void gn_node_set_box(gn_node *node, int child, gn_box box);
GN_SHARED gn_box gn_node_box(const gn_node *node, int child);

/* The box round a node's children after an affine map. Under a rotation it is tighter than what
 * comes of the node's own box. */
gn_box gn_node_mapped_box(const gn_node *node, const float (*rows)[4]);

/* Given the boxes of all leaves, sets those of all inner nodes. */
void gn_tree_fit_inner_nodes(gn_tree *tree);

/* The summed area of all boxes over that of the root: about the boxes that a ray meets. */
double gn_tree_cost(const gn_tree *tree);

/* An item's box, with its number in the fourth lane of the low corner. */
typedef union gn_item {
    gn_box box;
    struct {
        float low[3];
        uint32_t number;
    };
} gn_item;

/* Its number is cleared: read as a float that is subnormal, which is slow. */
GN_INLINE gn_box gn_item_box(const gn_item *item)
{
    return (gn_box){(quad)((int_quad)item->box.low & (int_quad){-1, -1, -1, 0}), item->box.high};
}

/* Sets all boxes from those of the items, which are in the tree's order, and gives their union. */
gn_box gn_tree_fit_items(gn_tree *tree, const gn_item *items);

typedef struct gn_tree_job {
    gn_item *items; /* left in the tree's order */
    uint32_t count;
    uint32_t leaf_size; /* the most items in a leaf */
    gn_tree tree;       /* the result, with links but no boxes */
} gn_tree_job;

/* Builds many trees at once, so that small ones share the threads too. The result does not depend
 * on the number of threads. On failure no tree is left allocated. */
gn_status gn_trees_build(gn_context *context, gn_tree_job *jobs, size_t count);

#endif
