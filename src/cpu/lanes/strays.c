#include "cpu/lanes/strays.h"

#include "base/lanes_ints.h"
#include "base/maths.h"

/* Leaves go first, since they end rays, but not in batches smaller than this. */
#define FEWEST_LEAVES 8

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "sets of rays are read byte by byte");

GN_INLINE bool is_live(const gn_strays *self, const gn_stray *stray)
{
    return self->live[stray->ray.number / 8] >> stray->ray.number % 8 & 1;
}

/* Moves the leaves among the nodes from `first` on to their own pile. */
GN_INLINE void sort_out_leaves(gn_herd *herd, int first, int end)
{
    gn_stray_pile *nodes = &herd->nodes, *leaves = &herd->leaves;
    int node_count = first, leaf_count = leaves->count;
    for (int i = first; i < end; i += GN_GROUP) {
        gn_int_group links, owners;
        memcpy(&links, nodes->links + i, sizeof links);
        memcpy(&owners, nodes->owners + i, sizeof owners);
        gn_bits used = (1u << gn_size_min(end - i, GN_GROUP)) - 1, is_leaf = 0;
        GN_EACH_PART (part)
            is_leaf |= lanes_negative((lanes)int_group_load(&links, part), part);
        int_group_pack(&owners, used & ~is_leaf, nodes->owners + node_count);
        node_count += int_group_pack(&links, used & ~is_leaf, nodes->links + node_count);
        int_group_pack(&owners, used & is_leaf, leaves->owners + leaf_count);
        leaf_count += int_group_pack(&links, used & is_leaf, leaves->links + leaf_count);
    }
    nodes->count = node_count;
    leaves->count = leaf_count;
}

/* Replaces the topmost nodes with the children that their rays meet. */
GN_INLINE void open_nodes(const gn_strays *self, gn_herd *herd)
{
    int node_count = herd->nodes.count;
    int count = node_count > GN_ROOMY_PILE ? 1 : (int)gn_size_min(node_count, GN_STRAY_BATCH);
    node_count -= count;
    struct {
        const gn_node *node;
        int32_t owner;
        gn_bits met;
    } opened[GN_STRAY_BATCH];
    for (int i = 0; i < count; i++) {
        const gn_stray *stray = &herd->strays[opened[i].owner = herd->nodes.owners[node_count + i]];
        gn_group entries;
        opened[i].node = &stray->nodes[herd->nodes.links[node_count + i]];
        opened[i].met = gn_slabs_meet(&stray->slabs, stray->ray.reach, opened[i].node, &entries) &
                        -(gn_bits)is_live(self, stray);
    }
    int end = node_count;
    for (int i = 0; i < count; i++) {
        gn_int_group links;
        memcpy(&links, opened[i].node->links, sizeof links);
        int_lanes owner = int_lanes_splat(opened[i].owner);
        GN_EACH_PART (part)
            memcpy(herd->nodes.owners + end + part, &owner, sizeof owner);
        end += int_group_pack(&links, opened[i].met, herd->nodes.links + end);
    }
    sort_out_leaves(herd, node_count, end);
}

GN_INLINE void visit_leaves(gn_strays *self, gn_herd *herd)
{
    gn_stray_pair pairs[GN_STRAY_BATCH];
    gn_stray_pile *pile = &herd->leaves;
    int end = pile->count, count = 0;
    pile->count = end > GN_STRAY_BATCH ? end - GN_STRAY_BATCH : 0;
    for (int i = pile->count; i < end; i++) {
        gn_stray *stray = &herd->strays[pile->owners[i]];
        pairs[count] = (gn_stray_pair){stray, (uint32_t)pile->links[i]};
        count += is_live(self, stray);
        gn_link_prefetch(stray->placement, (uint32_t)pile->links[i]);
    }
    if (herd == &self->in_shapes)
        self->block(self->user, pairs, count);
    else
        for (int i = 0; i < count; i++)
            gn_strays_add(self, pairs[i].stray->ray, NULL, pairs[i].link);
}

/* Puts a stray on its next errand. */
GN_INLINE void send(const gn_strays *self, gn_herd *herd, uint32_t index)
{
    gn_stray *stray = &herd->strays[index];
    gn_errand errand = herd->errands[herd->errands[index].next];
    herd->errands[index].next = errand.next;
    stray->placement = errand.placement;
    stray->nodes = (errand.placement ? &errand.placement->shape->tree : &self->world->tree)->nodes;
    stray->slabs = gn_slabs_in(errand.placement, stray->ray.origin, stray->ray.direction);
    gn_stray_pile *pile = gn_link_is_leaf(errand.link) ? &herd->leaves : &herd->nodes;
    pile->links[pile->count] = (int32_t)errand.link;
    pile->owners[pile->count++] = (int32_t)index;
}

static void empty(gn_herd *herd)
{
    herd->stray_end = 1;
    herd->errand_end = GN_MAX_STRAYS;
    herd->nodes.count = herd->leaves.count = 0;
}

void gn_strays_run(gn_strays *self, gn_herd *herd)
{
    uint16_t busy[GN_MAX_STRAYS];
    size_t count = 0;
    for (uint32_t index = 1; index < herd->stray_end; index++) {
        herd->index_of[herd->strays[index].ray.number] = 0;
        busy[count++] = (uint16_t)index;
    }
    while (count) {
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            uint16_t index = busy[kept] = busy[i];
            kept += is_live(self, &herd->strays[index]) & (herd->errands[index].next != 0);
        }
        count = kept;
        for (size_t i = 0; i < count; i++)
            send(self, herd, busy[i]);
        while (herd->nodes.count || herd->leaves.count)
            if (herd->leaves.count >= FEWEST_LEAVES || !herd->nodes.count)
                visit_leaves(self, herd);
            else
                open_nodes(self, herd);
    }
    empty(herd);
}

void gn_strays_start(gn_strays *self, gn_stray_blocker *block, void *user, const void *live,
                     size_t size)
{
    self->block = block;
    self->user = user;
    self->live = live;
    gn_herd *herds[] = {&self->in_world, &self->in_shapes};
    for (int i = 0; i < 2; i++) {
        memset(herds[i]->index_of, 0, 8 * size * sizeof *herds[i]->index_of);
        empty(herds[i]);
    }
}
