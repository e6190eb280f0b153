#include "techniques/charted.h"

#include "base/memory.h"

#include <inttypes.h>

static gn_status list_sheaves(const gn_world *world, gn_charted *charted)
{
    for (uint32_t i = 0; i < world->placement_count; i++) {
        const gn_placement *placement = &world->placements[i];
        const gn_tree *tree = &placement->shape->tree;
        for (const gn_node *node = tree->nodes; node < tree->nodes + tree->node_count; node++) {
            GN_TRY(GN_RESERVE(world->context, charted->sheaves, charted->sheaf_count + GN_GROUP));
            GN_EACH_BIT (child, gn_node_children(node))
                if (gn_link_is_leaf(node->links[child]))
                    charted->sheaves[charted->sheaf_count++] =
                        (gn_sheaf){placement, node->links[child]};
        }
    }
    return GN_OK;
}

/* The scene's trees, joined into one over the sheaves. What is close in space is close on the
 * chart, so they need new boxes but no new shape. `roots` has room for each placement's. */
static void join_trees(const gn_world *world, gn_tree *joined, uint32_t *roots)
{
    uint32_t sheaf = 0;
    for (uint32_t i = 0; i <= world->placement_count; i++) {
        bool is_top = i == world->placement_count;
        const gn_tree *tree = is_top ? &world->tree : &world->placements[i].shape->tree;
        uint32_t first = joined->node_count;
        for (const gn_node *node = tree->nodes; node < tree->nodes + tree->node_count; node++) {
            gn_node *copy = &joined->nodes[joined->node_count++];
            *copy = *node;
            GN_EACH_BIT (child, gn_node_children(node)) {
                uint32_t *link = &copy->links[child];
                if (!gn_link_is_leaf(*link))
                    *link += first;
                else
                    *link = is_top ? roots[gn_leaf_first(*link)] : gn_leaf_link(sheaf++, 1);
            }
        }
        if (!is_top)
            roots[i] = joined->node_count - 1;
    }
}

static gn_status prepare_chart(const gn_shadow *shadow, const gn_emitter *position, void *state)
{
    const gn_world *world = shadow->world;
    const gn_charted *charted = shadow->state;
    gn_chart *chart = state;
    *chart = (gn_chart){.light = *position, .sheaves = charted->sheaves};
    if (!charted->sheaf_count || !shadow->device->project_sheaves)
        return GN_OK;
    if (position->is_distant) {
        gn_vec3 axes[3];
        axes[2] = gn_vec3_normalize(gn_vec3_scale(gn_vec3_from_floats(position->centre), -1));
        gn_vec3_basis(axes[2], &axes[0], &axes[1]);
        for (int i = 0; i < 3; i++)
            gn_vec3_to_floats(axes[i], chart->axes[i]);
    }
    size_t node_count = world->tree.node_count;
    for (uint32_t i = 0; i < world->placement_count; i++)
        node_count += world->placements[i].shape->tree.node_count;
    GN_TRY(GN_RESERVE(shadow->context, chart->tree.nodes, node_count));
    uint32_t *roots = gn_allocate(shadow->context, world->placement_count, sizeof *roots);
    if (!roots)
        return GN_ERROR_MEMORY;
    join_trees(world, &chart->tree, roots);
    gn_release(shadow->context, roots);
    return shadow->device->project_sheaves(shadow->context, chart);
}

static void release_chart(gn_context *context, void *state)
{
    gn_chart *chart = state;
    gn_release(context, chart->tree.nodes);
}

gn_status gn_charted_prepare(gn_shadow *shadow,
                             gn_status (*query)(const void *chart, const gn_query *query,
                                                void *data))
{
    gn_charted *charted = shadow->state;
    if (shadow->world->triangle_count > GN_MAX_CHARTED_TRIANGLES)
        return GN_FAIL(shadow->context, GN_ERROR_LIMIT,
                       "technique '%s' projects every instance, and %" PRIu64
                       " triangles are past its limit of %u; use 'ray'",
                       shadow->row->info.table.name, shadow->world->triangle_count,
                       GN_MAX_CHARTED_TRIANGLES);
    GN_TRY(list_sheaves(shadow->world, charted));
    charted->method = (gn_hard_method){sizeof(gn_chart), prepare_chart, release_chart, query};
    return gn_positions_prepare(shadow, &charted->method, &charted->positions);
}

void gn_charted_release(gn_shadow *shadow)
{
    gn_charted *charted = shadow->state;
    gn_positions_release(&charted->positions);
    gn_release(shadow->context, charted->sheaves);
}
