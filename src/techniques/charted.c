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

static gn_status build_tree(const gn_shadow *shadow, gn_chart *chart, gn_item *items, size_t count)
{
    GN_TRY(shadow->device->project_sheaves(shadow->context, chart, count, items));
    gn_tree_job job = {items, (uint32_t)count, .leaf_size = 1};
    GN_TRY(gn_trees_build(shadow->context, &job, 1));
    chart->tree = job.tree;
    for (gn_node *node = job.tree.nodes; node < job.tree.nodes + job.tree.node_count; node++)
        GN_EACH_BIT (child, gn_node_children(node)) {
            if (!gn_link_is_leaf(node->links[child]))
                continue;
            gn_item *item = &items[gn_leaf_first(node->links[child])];
            node->links[child] = gn_leaf_link(item->number, 1);
            item->number = 0;
            gn_node_set_box(node, child, item->box);
        }
    gn_tree_fit_inner_nodes(&chart->tree);
    return GN_OK;
}

static gn_status prepare_chart(const gn_shadow *shadow, const gn_emitter *position, void *state)
{
    const gn_charted *charted = shadow->state;
    gn_chart *chart = state;
    *chart = (gn_chart){.light = *position, .sheaves = charted->sheaves};
    if (!charted->sheaf_count)
        return GN_OK;
    if (position->is_distant) {
        gn_vec3 axes[3];
        axes[2] = gn_vec3_normalize(gn_vec3_scale(gn_vec3_from_floats(position->centre), -1));
        gn_vec3_basis(axes[2], &axes[0], &axes[1]);
        for (int i = 0; i < 3; i++)
            gn_vec3_to_floats(axes[i], chart->axes[i]);
    }
    gn_item *items = gn_allocate(shadow->context, charted->sheaf_count, sizeof *items);
    if (!items)
        return GN_ERROR_MEMORY;
    gn_status status = build_tree(shadow, chart, items, charted->sheaf_count);
    gn_release(shadow->context, items);
    return status;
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
