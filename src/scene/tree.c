#include "scene/tree.h"

/* Relative to a box's farthest corner: several roundings of a float. */
#define PADDING 0x1p-20f

void gn_node_set_box(gn_node *node, int child, gn_box box)
{
    quad centre = (box.low + box.high) * 0.5f;
    float padding = gn_quad_magnitude(quad_max(-box.low, box.high)) * PADDING;
    quad extent = box.high - centre + padding;
    for (int axis = 0; axis < 3; axis++) {
        node->centre[axis].at[child] = centre[axis];
        node->extent[axis].at[child] = extent[axis];
    }
}

gn_box gn_node_box(const gn_node *node, int child)
{
    quad centre = {node->centre[0].at[child], node->centre[1].at[child], node->centre[2].at[child]};
    quad extent = {node->extent[0].at[child], node->extent[1].at[child], node->extent[2].at[child]};
    return (gn_box){centre - extent, centre + extent};
}

gn_box gn_node_mapped_box(const gn_node *node, const float (*rows)[4])
{
    gn_bits children = gn_node_children(node);
    gn_box box = {0};
    for (int axis = 0; axis < 3; axis++) {
        lanes low = lanes_splat(INFINITY), high = -low;
        GN_EACH_PART (part) {
            lanes middle = lanes3_apply_row(rows[axis], lanes3_load(node->centre, part));
            lanes half =
                lanes3_dot(lanes3_abs(lanes3_splat(rows[axis])), lanes3_load(node->extent, part));
            lane_mask is_child = mask_from_bits(children, part);
            low = lanes_select(is_child, lanes_min(middle - half, low), low);
            high = lanes_select(is_child, lanes_max(middle + half, high), high);
        }
        box.low[axis] = lanes_least(low);
        box.high[axis] = -lanes_least(-high);
    }
    return box;
}

static gn_box box_of_children(const gn_node *node)
{
    gn_box box = gn_box_empty();
    GN_EACH_BIT (child, gn_node_children(node))
        box = gn_box_union(box, gn_node_box(node, child));
    return box;
}

void gn_tree_fit_inner_nodes(gn_tree *tree)
{
    for (uint32_t index = 0; index < tree->node_count; index++) {
        gn_node *node = &tree->nodes[index];
        GN_EACH_BIT (child, gn_node_children(node))
            if (!gn_link_is_leaf(node->links[child]))
                gn_node_set_box(node, child, box_of_children(&tree->nodes[node->links[child]]));
    }
}

gn_box gn_tree_fit_items(gn_tree *tree, const gn_item *items)
{
    gn_box all = gn_box_empty();
    for (uint32_t index = 0; index < tree->node_count; index++) {
        gn_node *node = &tree->nodes[index];
        GN_EACH_BIT (child, gn_node_children(node)) {
            uint32_t link = node->links[child];
            if (!gn_link_is_leaf(link))
                continue;
            gn_box box = gn_box_empty();
            for (uint32_t i = 0; i < gn_leaf_count(link); i++)
                box = gn_box_union(box, gn_item_box(&items[gn_leaf_first(link) + i]));
            gn_node_set_box(node, child, box);
            all = gn_box_union(all, box);
        }
    }
    gn_tree_fit_inner_nodes(tree);
    return all;
}

double gn_tree_cost(const gn_tree *tree)
{
    double area = 0;
    for (uint32_t i = 0; i < tree->node_count; i++)
        GN_EACH_BIT (child, gn_node_children(&tree->nodes[i]))
            area += gn_box_half_area(gn_node_box(&tree->nodes[i], child));
    return area > 0 ? area / gn_box_half_area(box_of_children(&tree->nodes[tree->node_count - 1]))
                    : 0;
}
