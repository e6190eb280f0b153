#include "cpu/lanes/single.h"

void gn_single_aim(gn_single *ray, const float origin[3], const float direction[3])
{
    gn_axes axes = gn_face_axes(gn_face_of(direction));
    ray->line = gn_lines_along(gn_axes_splat(axes, origin), gn_axes_splat(axes, direction));
    ray->frame = gn_frame_through(axes, (gn_vec3){origin[axes.x], origin[axes.y], origin[axes.z]},
                                  ray->line.slope_x[0], ray->line.slope_y[0]);
    ray->reach = INFINITY;
}

static void visit_node(gn_single *ray, const gn_framed_tree *tree, uint32_t index, float margin)
{
    const gn_node *node = &tree->nodes[index];
    gn_group nearness;
    gn_bits children = 0;
    GN_EACH_PART (part) {
        gn_boxes box = gn_frame_children(tree, node, part);
        lanes room = lanes_mul_add(box.high.z, lanes_splat(GN_FRAME_SLACK), lanes_splat(margin));
        lanes outside = lanes_max3(lanes_max(box.low.x, -box.high.x),
                                   lanes_max(box.low.y, -box.high.y), -box.high.z);
        lanes_store(nearness.at + part, room - box.low.z);
        children |= mask_to_bits(lanes_at_most(outside, room) &
                                     lanes_at_most(box.low.z - room, lanes_splat(ray->reach)),
                                 part);
    }
    for (children &= gn_node_children(node); children;) {
        int child = gn_greatest_member(&nearness, children);
        if (-nearness.at[child] > ray->reach)
            return;
        children &= ~(1u << child);
        uint32_t link = node->links[child];
        if (!gn_link_is_leaf(link)) {
            visit_node(ray, tree, link, margin);
        } else if (tree->placement) {
            ray->visit(ray, tree->placement, link);
        } else {
            gn_framed_tree inner = gn_frame_tree(&ray->frame, ray->world,
                                                 &ray->world->placements[gn_leaf_first(link)]);
            visit_node(ray, &inner, inner.root, margin);
        }
    }
}

void gn_single_walk(gn_single *ray)
{
    const gn_world *world = ray->world;
    if (world->placement_count == 0)
        return;
    gn_framed_tree tree =
        gn_frame_tree(&ray->frame, world, world->placement_count == 1 ? world->placements : NULL);
    visit_node(ray, &tree, tree.root, lanes3_magnitude(ray->line.origin)[0] * GN_FRAME_SLACK);
}
