#include "cpu/lanes/strays.h"

#include "base/lanes_ints.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "sets of rays are read byte by byte");

GN_INLINE bool is_live(const gn_strays *self, const gn_stray *stray)
{
    return self->live[stray->ray.number / 8] >> stray->ray.number % 8 & 1;
}

/* Pushes the children that each ray meets. */
GN_INLINE void open_nodes(gn_stray_stack *stack, const gn_stray_pair *pairs, int count)
{
    gn_bits met[GN_STRAY_BATCH];
    for (int i = 0; i < count; i++) {
        const gn_stray *stray = pairs[i].stray;
        gn_group entries;
        met[i] =
            gn_slabs_meet(&stray->slabs, stray->ray.reach, &stray->nodes[pairs[i].link], &entries);
    }
    int top = stack->pair_count;
    for (int i = 0; i < count; i++) {
        const gn_stray *stray = pairs[i].stray;
        gn_int_group links;
        memcpy(&links, stray->nodes[pairs[i].link].links, sizeof links);
        int_lanes owner = int_lanes_splat((int32_t)(stray - stack->strays));
        GN_EACH_PART (part)
            memcpy(stack->owners + top + part, &owner, sizeof owner);
        top += int_group_pack(&links, met[i], stack->links + top);
    }
    stack->pair_count = top;
}

static void enter_shapes(gn_strays *self, const gn_stray_pair *leaves, int count)
{
    for (const gn_stray_pair *leaf = leaves; leaf < leaves + count; leaf++) {
        const gn_placement *placement = &self->world->placements[gn_leaf_first(leaf->link)];
        gn_strays_add(self, leaf->stray->ray, placement, placement->shape->tree.node_count - 1);
    }
}

void gn_strays_work_off(gn_strays *self, gn_stray_stack *stack)
{
    while (stack->pair_count) {
        int end = stack->pair_count, most = end > GN_ROOMY_STACK ? 1 : GN_STRAY_BATCH;
        int begin = stack->pair_count = end > most ? end - most : 0;
        gn_stray_pair nodes[GN_STRAY_BATCH], leaves[GN_STRAY_BATCH];
        int node_count = 0, leaf_count = 0;
        for (int i = begin; i < end; i++) {
            const gn_stray *stray = &stack->strays[stack->owners[i]];
            uint32_t link = (uint32_t)stack->links[i];
            bool is_wanted = is_live(self, stray), is_leaf = gn_link_is_leaf(link);
            nodes[node_count].stray = leaves[leaf_count].stray = stray;
            nodes[node_count].link = leaves[leaf_count].link = link;
            node_count += is_wanted & !is_leaf;
            leaf_count += is_wanted & is_leaf;
        }
        open_nodes(stack, nodes, node_count);
        if (stack == &self->in_world)
            enter_shapes(self, leaves, leaf_count);
        else
            self->block(self->user, leaves, leaf_count);
    }
    stack->stray_count = 0;
}

void gn_strays_finish(gn_strays *self)
{
    gn_strays_work_off(self, &self->in_world);
    gn_strays_work_off(self, &self->in_shapes);
}
