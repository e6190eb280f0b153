#include "scene/kind.h"

#include "base/memory.h"

void gn_shape_set_box(gn_shape *shape, gn_box box)
{
    shape->box = box;
    if (box.low[0] <= box.high[0])
        shape->magnitude = gn_quad_magnitude(quad_max(-box.low, box.high)) / 2;
}

void gn_shape_fit_items(gn_shape *shape, const gn_item *items)
{
    gn_shape_set_box(shape, gn_tree_fit_items(&shape->tree, items));
}

gn_status gn_shape_from_items(gn_context *context, const gn_shape_plan *plan, gn_shape **shape)
{
    gn_shape *made = gn_allocate(context, 1, sizeof *made);
    if (!made)
        return GN_ERROR_MEMORY;
    gn_tree_job job = {plan->items, plan->count, .leaf_size = plan->leaf_size};
    gn_status status = gn_trees_build(context, &job, 1);
    if (status != GN_OK) {
        gn_release(context, made);
        return status;
    }
    *made = (gn_shape){.references = 1,
                       .kind = plan->kind,
                       .needs = plan->needs,
                       .item_count = plan->count,
                       .tree = job.tree,
                       .origin = plan->origin};
    gn_shape_fit_items(made, plan->items);
    *shape = made;
    return GN_OK;
}
