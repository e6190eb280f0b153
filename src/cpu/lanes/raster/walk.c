/* Finds a bin's triangles by walking the world's tree, nearest first. A box is passed over if it
 * lies outside the bin, between pixel centres, or behind what is drawn already. */
#include "cpu/lanes/frame.h"
#include "cpu/lanes/raster/draw.h"

#include <float.h>

/* Snapping moves a corner by less than this many pixels. */
#define SNAP_MARGIN (1.0f / GN_SUBPIXELS)

enum {
    ROW_X,
    ROW_Y,
    ROW_Z,
    ROW_W,
    ROW_NEAR,
    ROWS
};

typedef struct walk {
    gn_bin *bin;
    const gn_world *world;
    const gn_bin_projection *projection;
    gn_leaf_visitor *visit;
    void *data;
} walk;

/* A tree, and the projection from its coordinates. */
typedef struct projected_tree {
    quad rows[ROWS], magnitudes[ROWS]; /* the fourth magnitude is room for rounding */
    const gn_node *nodes;
    const gn_placement *placement; /* NULL for the world's own tree */
} projected_tree;

typedef struct interval {
    lanes low, high;
} interval;

/* A node's children in the picture. */
typedef struct footprints {
    gn_int_group left, top, right, bottom;
    gn_group nearness; /* the greatest */
    gn_group middle;   /* twice that of the centre, which is the better guide to the order */
    int order[GN_GROUP], count; /* of those that cover a pixel, nearest first */
} footprints;

static void project_tree(const walk *w, const gn_placement *placement, projected_tree *tree)
{
    const float(*m)[4] = gn_tree_to_local(placement);
    const gn_bin_projection *p = w->projection;
    const float *rows[] = {p->x, p->y, p->z, p->w, p->near};
    tree->nodes = placement ? placement->shape->tree.nodes : w->world->tree.nodes;
    tree->placement = placement;
    for (int i = 0; i < ROWS; i++) {
        quad sum = {0, 0, 0, rows[i][3]}, size = quad_abs(sum);
        for (int axis = 0; axis < 3; axis++) {
            quad term = rows[i][axis] * quad_load(m[axis]);
            sum += term;
            size += quad_abs(term);
        }
        tree->rows[i] = sum;
        tree->magnitudes[i] = quad_abs(sum) * (quad){1, 1, 1, 0} + size * GN_FRAME_SLACK;
    }
}

GN_INLINE interval row_range(const projected_tree *tree, int row, lanes3 centre, lanes3 extent)
{
    lanes middle = lanes3_apply_row((const float *)&tree->rows[row], centre);
    lanes half = lanes3_apply_row((const float *)&tree->magnitudes[row], extent);
    return (interval){middle - half, middle + half};
}

/* `inverse` is the range of 1 / w, whose top is huge if the box reaches the eye's plane. */
GN_INLINE interval divide(interval a, interval inverse)
{
    return (interval){lanes_min(a.low * inverse.low, a.low * inverse.high),
                      lanes_max(a.high * inverse.low, a.high * inverse.high)};
}

/* Gives the lanes whose range holds the centre of a pixel from `first` to `last`. */
GN_INLINE lane_mask find_pixels(interval range, int first, int last, gn_int_group *low,
                                gn_int_group *high, int part)
{
    lanes least = lanes_splat((float)first), most = lanes_splat((float)last);
    int_lanes from =
        int_lanes_nearest(lanes_min(lanes_max(range.low + (0.5f - SNAP_MARGIN), least), most + 1));
    int_lanes to =
        int_lanes_nearest(lanes_max(lanes_min(range.high - (0.5f - SNAP_MARGIN), most), least - 1));
    int_group_store(low, part, from);
    int_group_store(high, part, to);
    return int_lanes_at_most(from, to);
}

/* Gives the children that cover a pixel. */
static gn_bits find_footprints(const walk *w, const projected_tree *tree, const gn_node *node,
                               footprints *found)
{
    const gn_rect used = w->bin->used;
    const lanes zero = {0}, tiny = lanes_splat(FLT_MIN);
    gn_bits children = gn_node_children(node), covering = 0;
    GN_EACH_PART (part) {
        lanes3 centre = lanes3_load(node->centre, part), extent = lanes3_load(node->extent, part);
        interval x = row_range(tree, ROW_X, centre, extent);
        interval y = row_range(tree, ROW_Y, centre, extent);
        interval z = row_range(tree, ROW_Z, centre, extent);
        lane_mask is_seen = mask_from_bits(children, part);
        if (w->projection->has_near)
            is_seen &= lanes_at_most(zero, row_range(tree, ROW_NEAR, centre, extent).high);
        if (!w->projection->is_affine) {
            interval depth = row_range(tree, ROW_W, centre, extent);
            interval inverse = {1 / lanes_max(depth.high, tiny), 1 / lanes_max(depth.low, tiny)};
            is_seen &= lanes_less(zero, depth.high);
            x = divide(x, inverse);
            y = divide(y, inverse);
            z = divide(z, inverse);
        }
        is_seen &= find_pixels(x, used.left, used.right, &found->left, &found->right, part) &
                   find_pixels(y, used.top, used.bottom, &found->top, &found->bottom, part);
        lanes_store(found->nearness.at + part, z.high);
        lanes_store(found->middle.at + part, z.high + z.low);
        covering |= mask_to_bits(is_seen, part);
    }
    return covering;
}

/* A child's place is the number that are nearer. Its own number settles ties. */
GN_INLINE void sort_children(footprints *found, gn_bits children)
{
    gn_int_group keys;
    GN_EACH_PART (part) {
        int_lanes bits = (int_lanes)lanes_load(found->middle.at + part);
        int_lanes rising = bits ^ (bits >> 31 & INT32_MAX);
        int_group_store(&keys, part, (rising & -GN_GROUP) | (int_lanes_count() + part));
    }
    GN_EACH_BIT (child, children) {
        gn_bits nearer = 0;
        GN_EACH_PART (part)
            nearer |= mask_to_bits(
                int_lanes_at_most(int_lanes_splat(keys.at[child]), int_group_load(&keys, part)),
                part);
        found->order[gn_bits_count(nearer & children) - 1] = child;
    }
    found->count = gn_bits_count(children);
}

static void walk_tree(const walk *w, const gn_placement *placement);

static void walk_node(const walk *w, const projected_tree *tree, uint32_t index)
{
    const gn_node *node = &tree->nodes[index];
    footprints found;
    sort_children(&found, find_footprints(w, tree, node, &found));
    for (int i = 0; i < found.count; i++) {
        int child = found.order[i];
        gn_rect rect = {found.left.at[child], found.top.at[child], found.right.at[child],
                        found.bottom.at[child]};
        if (!gn_bin_may_show(w->bin, rect, found.nearness.at[child]))
            continue;
        uint32_t link = node->links[child];
        if (i + 1 < found.count)
            gn_link_prefetch(tree->placement, node->links[found.order[i + 1]]);
        if (!gn_link_is_leaf(link))
            walk_node(w, tree, link);
        else if (tree->placement)
            w->visit(w->data, tree->placement, link);
        else if (!gn_shape_is_probed(w->world->placements[gn_leaf_first(link)].shape))
            walk_tree(w, &w->world->placements[gn_leaf_first(link)]);
    }
}

static void walk_tree(const walk *w, const gn_placement *placement)
{
    projected_tree tree;
    project_tree(w, placement, &tree);
    walk_node(w, &tree, (placement ? &placement->shape->tree : &w->world->tree)->node_count - 1);
}

void gn_bin_walk(gn_bin *bin, const gn_world *world, const gn_bin_projection *projection,
                 gn_leaf_visitor *visit, void *data)
{
    if (world->placement_count)
        walk_tree(&(walk){bin, world, projection, visit, data}, NULL);
}
