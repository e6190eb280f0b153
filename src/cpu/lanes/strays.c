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

/* Moves the leaves that were piled among the nodes, from `first` on, to their own pile. */
GN_INLINE void sort_out_leaves(gn_strays *self, int first, int end)
{
    int node_count = first, leaf_count = self->leaf_count;
    for (int i = first; i < end; i += GN_GROUP) {
        gn_int_group links, owners;
        memcpy(&links, self->nodes + i, sizeof links);
        memcpy(&owners, self->node_owners + i, sizeof owners);
        gn_bits used = (1u << gn_size_min(end - i, GN_GROUP)) - 1, is_leaf = 0;
        GN_EACH_PART (part)
            is_leaf |= lanes_negative((lanes)int_group_load(&links, part), part);
        int_group_pack(&owners, used & ~is_leaf, self->node_owners + node_count);
        node_count += int_group_pack(&links, used & ~is_leaf, self->nodes + node_count);
        int_group_pack(&owners, used & is_leaf, self->leaf_owners + leaf_count);
        leaf_count += int_group_pack(&links, used & is_leaf, self->leaves + leaf_count);
    }
    self->node_count = node_count;
    self->leaf_count = leaf_count;
}

/* Replaces the topmost nodes with the children that their rays meet. */
GN_INLINE void open_nodes(gn_strays *self)
{
    int waiting = self->node_count;
    int count = waiting > GN_ROOMY_PILE ? 1 : (int)gn_size_min(waiting, GN_STRAY_BATCH);
    int first = waiting - count, end = first;
    struct {
        const gn_node *node;
        int32_t owner;
        gn_bits met;
    } opened[GN_STRAY_BATCH];
    for (int i = 0; i < count; i++) {
        const gn_stray *stray = &self->strays[opened[i].owner = self->node_owners[first + i]];
        gn_group entries;
        opened[i].node = &stray->nodes[self->nodes[first + i]];
        opened[i].met = gn_slabs_meet(&stray->slabs, stray->ray.reach, opened[i].node, &entries) &
                        -(gn_bits)is_live(self, stray);
    }
    for (int i = 0; i < count; i++) {
        gn_int_group links;
        memcpy(&links, opened[i].node->links, sizeof links);
        int_lanes owner = int_lanes_splat(opened[i].owner);
        GN_EACH_PART (part)
            memcpy(self->node_owners + end + part, &owner, sizeof owner);
        end += int_group_pack(&links, opened[i].met, self->nodes + end);
    }
    sort_out_leaves(self, first, end);
}

GN_INLINE void visit_leaves(gn_strays *self)
{
    gn_stray_pair pairs[GN_STRAY_BATCH];
    int end = self->leaf_count, count = 0;
    self->leaf_count = end > GN_STRAY_BATCH ? end - GN_STRAY_BATCH : 0;
    for (int i = self->leaf_count; i < end; i++) {
        gn_stray *stray = &self->strays[self->leaf_owners[i]];
        pairs[count] = (gn_stray_pair){stray, (uint32_t)self->leaves[i]};
        count += is_live(self, stray);
        gn_link_prefetch(stray->placement, (uint32_t)self->leaves[i]);
    }
    self->block(self->user, pairs, count);
}

/* Puts a stray on its next errand. */
GN_INLINE void send(gn_strays *self, int32_t index)
{
    gn_stray *stray = &self->strays[index];
    gn_errand errand = self->errands[self->errands[index].next];
    self->errands[index].next = errand.next;
    stray->placement = errand.placement;
    stray->nodes = errand.placement->shape->tree.nodes;
    stray->slabs = gn_slabs_in(errand.placement, stray->ray.origin, stray->ray.direction);
    self->nodes[self->node_count] = (int32_t)errand.link;
    self->node_owners[self->node_count++] = index;
}

static void empty(gn_strays *self)
{
    self->stray_end = 1;
    self->errand_end = GN_MAX_STRAYS;
    self->node_count = self->leaf_count = 0;
}

void gn_strays_finish(gn_strays *self)
{
    if (self->stray_end == 1)
        return;
    uint16_t busy[GN_MAX_STRAYS] = {0};
    size_t count = 0;
    for (uint32_t index = 1; index < self->stray_end; index++) {
        self->index_of[self->strays[index].ray.number] = 0;
        busy[count++] = (uint16_t)index;
    }
    while (count) {
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            uint16_t index = busy[kept] = busy[i];
            kept += is_live(self, &self->strays[index]) & (self->errands[index].next != 0);
        }
        count = kept;
        for (size_t i = 0; i < count; i++)
            send(self, busy[i]);
        sort_out_leaves(self, 0, self->node_count);
        while (self->node_count || self->leaf_count)
            if (self->leaf_count >= FEWEST_LEAVES || !self->node_count)
                visit_leaves(self);
            else
                open_nodes(self);
    }
    empty(self);
}

void gn_strays_start(gn_strays *self, gn_stray_blocker *block, void *user, const void *live,
                     uint16_t *room, size_t count)
{
    self->block = block;
    self->user = user;
    self->live = live;
    self->index_of = memset(room, 0, count * sizeof *room);
    empty(self);
}
