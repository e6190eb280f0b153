/* A side can enter a bin's frustum only if its edge meets the convex hull of that frustum and the
 * light. The hull's planes are those of the frustum that have the light inside, and one through the
 * light for each pair of which just one has. */
#include "cpu/lanes/frame.h"
#include "cpu/lanes/raster/faces.h"

enum {
    FRUSTUM_SIDES = 4,
    MOST_PLANES = 6
};

typedef struct sweeper {
    gn_side_batch passed;
    const gn_volume_view *view;
    float planes[MOST_PLANES][4], magnitudes[MOST_PLANES][4];
    int plane_count;
} sweeper;

/* Adds s a + t b, moved out by what floats may lose. */
static void add_plane(sweeper *w, double s, const double a[4], double t, const double b[4])
{
    double plane[4], size = 0;
    for (int i = 0; i < 4; i++)
        plane[i] = s * a[i] + t * b[i];
    for (int i = 0; i < 3; i++)
        size += fabs(plane[i]);
    if (!(size > 0))
        return;
    double slack =
        GN_FRAME_SLACK * (fabs(plane[3]) / size + gn_world_reach(w->view->volume->world));
    for (int i = 0; i < 4; i++) {
        w->planes[w->plane_count][i] = (float)(plane[i] / size + (i == 3 ? slack : 0));
        w->magnitudes[w->plane_count][i] = i == 3 ? 0 : (float)(fabs(plane[i]) / size);
    }
    w->plane_count++;
}

static void find_hull(sweeper *w)
{
    const gn_projection *p = &w->view->near.exact;
    const gn_emitter *light = &w->view->volume->light;
    gn_rect used = w->view->bin->used;
    const double toward[] = {light->centre[0], light->centre[1], light->centre[2],
                             !light->is_distant};
    double frustum[FRUSTUM_SIDES][4], at_light[FRUSTUM_SIDES] = {0};
    for (int i = 0; i < 4; i++) {
        frustum[0][i] = p->x[i] - (used.left - 0.5) * p->w[i];
        frustum[1][i] = p->y[i] - (used.top - 0.5) * p->w[i];
        frustum[2][i] = (used.right + 0.5) * p->w[i] - p->x[i];
        frustum[3][i] = (used.bottom + 0.5) * p->w[i] - p->y[i];
        for (int side = 0; side < FRUSTUM_SIDES; side++)
            at_light[side] += frustum[side][i] * toward[i];
    }
    for (int in = 0; in < FRUSTUM_SIDES; in++) {
        if (at_light[in] < 0)
            continue;
        add_plane(w, 1, frustum[in], 0, frustum[in]);
        for (int out = 0; out < FRUSTUM_SIDES; out++)
            if (at_light[out] < 0)
                add_plane(w, at_light[in], frustum[out], -at_light[out], frustum[in]);
    }
}

static void sweep_group(sweeper *w, const gn_side_group *sides)
{
    gn_bits meeting = 0;
    GN_EACH_PART (part) {
        lanes3 a = lanes3_load(sides->ends[0], part), b = lanes3_load(sides->ends[1], part);
        lane_mask is_in = int_lanes_nonzero(int_group_load(&sides->multiplicity, part));
        for (int i = 0; i < w->plane_count; i++)
            is_in &= lanes_at_most((lanes){0}, lanes_max(lanes3_apply_row(w->planes[i], a),
                                                         lanes3_apply_row(w->planes[i], b)));
        meeting |= mask_to_bits(is_in, part);
    }
    GN_EACH_BIT (member, meeting)
        gn_side_batch_add(&w->passed, sides->ends[0], sides->ends[1], member,
                          sides->multiplicity.at[member]);
}

static void sweep_node(sweeper *w, uint32_t index)
{
    const gn_volume *volume = w->view->volume;
    const gn_node *node = &volume->tree.nodes[index];
    gn_bits children = gn_node_children(node), meeting = 0;
    GN_EACH_PART (part) {
        lanes3 centre = lanes3_load(node->centre, part), extent = lanes3_load(node->extent, part);
        lane_mask is_in = mask_from_bits(children, part);
        for (int i = 0; i < w->plane_count; i++)
            is_in &= lanes_at_most((lanes){0}, lanes3_apply_row(w->planes[i], centre) +
                                                   lanes3_apply_row(w->magnitudes[i], extent));
        meeting |= mask_to_bits(is_in, part);
    }
    GN_EACH_BIT (child, meeting)
        if (gn_link_is_leaf(node->links[child]))
            sweep_group(w, &volume->sides[gn_leaf_first(node->links[child])]);
        else
            sweep_node(w, node->links[child]);
}

void gn_bin_draw_sides(const gn_volume_view *view)
{
    if (!view->volume->side_count)
        return;
    sweeper w = {.passed.view = view, .view = view};
    find_hull(&w);
    sweep_node(&w, view->volume->tree.node_count - 1);
    gn_side_batch_draw(&w.passed);
}
