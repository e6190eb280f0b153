/* Finds a bin's triangles by walking the world's tree, nearest first. A box is passed over if it
 * lies outside the bin, between pixel centres, or behind what is drawn already. */
#include "cpu/lanes/frame.h"
#include "cpu/lanes/raster/draw.h"

/* Snapping moves a corner by less than this many pixels. */
#define SNAP_MARGIN (1.0f / GN_SUBPIXELS)

#define HUGE_NEARNESS 1e38f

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
    gn_counts left, top, right, bottom;
    gn_group nearness;
    gn_group order; /* minus the nearness, with the child's number in its lowest bits */
} footprints;

GN_INLINE quad quad_abs(quad a)
{
    return quad_max(a, -a);
}

static void project_tree(const walk *w, const gn_placement *placement, projected_tree *tree)
{
    static const float identity[3][4] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};
    const float(*m)[4] = placement ? placement->to_local : identity;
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
GN_INLINE lane_mask find_pixels(interval range, int first, int last, int32_t *low, int32_t *high)
{
    lanes least = lanes_splat((float)first), most = lanes_splat((float)last);
    lanes from = lanes_min(lanes_max(range.low + (0.5f - SNAP_MARGIN), least), most + 1);
    lanes to = lanes_max(lanes_min(range.high - (0.5f - SNAP_MARGIN), most), least - 1);
    from = lanes_round_to(from, 1);
    to = lanes_round_to(to, 1);
    const int_lanes pixels[] = {__builtin_convertvector(from, int_lanes),
                                __builtin_convertvector(to, int_lanes)};
    memcpy(low, &pixels[0], sizeof *pixels);
    memcpy(high, &pixels[1], sizeof *pixels);
    return lanes_at_most(from, to);
}

/* Gives the children that cover a pixel. */
static gn_bits find_footprints(const walk *w, const projected_tree *tree, const gn_node *node,
                               footprints *found)
{
    const gn_bin *bin = w->bin;
    const lanes zero = {0}, huge = lanes_splat(HUGE_NEARNESS);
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
            interval inverse = {1 / depth.high,
                                lanes_select(lanes_less(zero, depth.low), 1 / depth.low, huge)};
            is_seen &= lanes_less(zero, depth.high);
            x = divide(x, inverse);
            y = divide(y, inverse);
            z = divide(z, inverse);
        }
        is_seen &=
            find_pixels(x, bin->left, bin->right, found->left.at + part, found->right.at + part) &
            find_pixels(y, bin->top, bin->bottom, found->top.at + part, found->bottom.at + part);
        lanes_store(found->nearness.at + part, z.high);
        int_lanes order = (int_lanes)lanes_max(lanes_min(-z.high, huge), -huge);
        lanes_store(found->order.at + part,
                    (lanes)((order & -GN_GROUP) | (int_lanes_count() + part)));
        covering |= mask_to_bits(is_seen, part);
    }
    return covering;
}

GN_INLINE int nearest_child(const footprints *found, gn_bits children)
{
    lanes least = lanes_splat(INFINITY);
    GN_EACH_PART (part)
        least = lanes_select(mask_from_bits(children, part),
                             lanes_min(least, lanes_load(found->order.at + part)), least);
    return ((int_lanes)lanes_splat(lanes_least(least)))[0] & (GN_GROUP - 1);
}

static void walk_tree(const walk *w, const gn_placement *placement);

static void walk_node(const walk *w, const projected_tree *tree, uint32_t index)
{
    const gn_node *node = &tree->nodes[index];
    footprints found;
    for (gn_bits left = find_footprints(w, tree, node, &found); left;) {
        int child = nearest_child(&found, left);
        left &= ~(1u << child);
        gn_rect rect = {found.left.at[child], found.top.at[child], found.right.at[child],
                        found.bottom.at[child]};
        if (!gn_bin_may_show(w->bin, rect, found.nearness.at[child]))
            continue;
        uint32_t link = node->links[child];
        if (!gn_link_is_leaf(link))
            walk_node(w, tree, link);
        else if (tree->placement)
            w->visit(w->data, tree->placement, link);
        else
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
