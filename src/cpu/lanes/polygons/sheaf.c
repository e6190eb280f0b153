#include "cpu/lanes/polygons/sheaf.h"

#include "base/parallel.h"
#include "cpu/lanes/operations.h"

enum {
    NODES_PER_RUN = 128
};

GN_INLINE lanes3 place_on_chart(const gn_chart *chart, lanes3 points)
{
    if (chart->light.is_distant)
        return (lanes3){lanes3_dot(lanes3_splat(chart->axes[0]), points),
                        lanes3_dot(lanes3_splat(chart->axes[1]), points),
                        lanes3_dot(lanes3_splat(chart->axes[2]), points)};
    /* A corner at the light itself goes to the middle, and so widens its box to the whole. */
    lanes3 away = lanes3_sub(points, lanes3_splat(chart->light.centre));
    return lanes3_scale(away, 1 / lanes_sqrt(lanes3_dot(away, away) + 0x1p-120f));
}

/* The least of each of four vectors. */
GN_INLINE quad least_of_each(lanes a, lanes b, lanes c, lanes d)
{
    lanes least = lanes_min_of_pairs(lanes_min_of_pairs(a, b), lanes_min_of_pairs(c, d));
    for (int width = GN_LANES; width > 4; width /= 2)
        least = lanes_min_of_pairs(least, least);
    return (quad){least[0], least[1], least[2], least[3]};
}

GN_INLINE quad least_of_members(lane_mask members, lanes x, lanes y, lanes z)
{
    lanes none = lanes_splat(INFINITY);
    return least_of_each(lanes_select(members, x, none), lanes_select(members, y, none),
                         lanes_select(members, z, none), lanes_splat(0));
}

static gn_box project_sheaf(const gn_chart *chart, gn_sheaf sheaf)
{
    gn_box box = gn_box_empty();
    gn_bits all = gn_sheaf_members(sheaf);
    GN_EACH_PART (part) {
        if (!part_has_any(all, part))
            break;
        lanes3 a = place_on_chart(chart, gn_sheaf_corners(sheaf, 0, part));
        lanes3 b = place_on_chart(chart, gn_sheaf_corners(sheaf, 1, part));
        lanes3 c = place_on_chart(chart, gn_sheaf_corners(sheaf, 2, part));
        lane_mask members = mask_from_bits(all, part);
        quad low = least_of_members(members, lanes_min3(a.x, b.x, c.x), lanes_min3(a.y, b.y, c.y),
                                    lanes_min3(a.z, b.z, c.z));
        quad high = -least_of_members(members, -lanes_max3(a.x, b.x, c.x),
                                      -lanes_max3(a.y, b.y, c.y), -lanes_max3(a.z, b.z, c.z));
        box = gn_box_union(box, (gn_box){low, high});
    }
    return gn_chart_cover(chart, box);
}

static void project_run(void *data, size_t run, void *scratch)
{
    (void)scratch;
    const gn_chart *chart = data;
    size_t end = gn_size_min((run + 1) * NODES_PER_RUN, chart->tree.node_count);
    for (size_t i = run * NODES_PER_RUN; i < end; i++) {
        gn_node *node = &chart->tree.nodes[i];
        GN_EACH_BIT (child, gn_node_children(node))
            if (gn_link_is_leaf(node->links[child]))
                gn_node_set_box(
                    node, child,
                    project_sheaf(chart, chart->sheaves[gn_leaf_first(node->links[child])]));
    }
}

gn_status GN_TIERED(gn_project_sheaves)(gn_context *context, gn_chart *chart)
{
    GN_TRY(gn_parallel_for(
        context, &(gn_loop){project_run, chart,
                            .count = gn_divide_up(chart->tree.node_count, NODES_PER_RUN)}));
    gn_tree_fit_inner_nodes(&chart->tree);
    return GN_OK;
}

/* Every four lanes hold the patch's four corners. */
static gn_box project_patch(const gn_chart *chart, const gn_rectangle *patch)
{
    int_lanes corner = int_lanes_count();
    lanes along_first = __builtin_convertvector((corner & 1) * 2 - 1, lanes);
    lanes along_second = __builtin_convertvector((corner & 2) - 1, lanes);
    lanes3 corners = lanes3_step(lanes3_from_vec3(patch->centre), lanes3_from_vec3(patch->axes[0]),
                                 along_first * (float)patch->halves[0]);
    corners = lanes3_step(corners, lanes3_from_vec3(patch->axes[1]),
                          along_second * (float)patch->halves[1]);
    lanes3 p = place_on_chart(chart, corners);
    lanes zero = {0};
    gn_box box = {least_of_each(p.x, p.y, p.z, zero), -least_of_each(-p.x, -p.y, -p.z, zero)};
    return gn_chart_cover(chart, box);
}

typedef struct walk {
    const gn_chart *chart;
    gn_box box;
    gn_sheaf_visitor *visit;
    void *data;
} walk;

static bool walk_node(const walk *self, const gn_node *node)
{
    gn_bits near = gn_node_children(node);
    GN_EACH_PART (part)
        for (int axis = 0; axis < 3; axis++) {
            lanes centre = lanes_load(node->centre[axis].at + part);
            lanes extent = lanes_load(node->extent[axis].at + part);
            near &=
                ~mask_to_bits(lanes_less(centre + extent, lanes_splat(self->box.low[axis])) |
                                  lanes_less(lanes_splat(self->box.high[axis]), centre - extent),
                              part);
        }
    GN_EACH_BIT (child, near) {
        uint32_t link = node->links[child];
        if (!(gn_link_is_leaf(link) ? self->visit(self->data, gn_leaf_first(link))
                                    : walk_node(self, &self->chart->tree.nodes[link])))
            return false;
    }
    return true;
}

bool gn_chart_walk(const gn_chart *chart, const gn_rectangle *patch, gn_sheaf_visitor *visit,
                   void *data)
{
    if (!chart->tree.node_count)
        return true;
    walk self = {chart, project_patch(chart, patch), visit, data};
    if (chart->light.is_distant)
        self.box.low[2] = -INFINITY;
    return walk_node(&self, &chart->tree.nodes[chart->tree.node_count - 1]);
}
