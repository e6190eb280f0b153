/* One ray's walk is a chain of loads and of branches that cannot be predicted. So each ray has a
 * stack of its own, and all take one step in turn: the steps have no branch, and overlap. */
#include "cpu/lanes/single.h"

#include "base/lanes_ints.h"
#include "cpu/lanes/slabs.h"

enum {
    STACK_SIZE = 80
};

/* Added to the bits of a float, this keeps it from being subnormal, which is slow. */
#define SMALLEST_NORMAL 0x00800000

/* A ray's place in the trees. GN_NONE on its stack marks where a tree was entered. */
typedef struct walker {
    gn_slabs framed;
    gn_single *ray;
    const gn_placement *placement; /* NULL in the world's own tree */
    const gn_node *nodes;
    int top; /* the index of the next link */
    uint32_t links[STACK_SIZE];
    int32_t entries[STACK_SIZE]; /* the bits of the t at which the ray enters each */
} walker;

static void move_into(walker *self, const gn_placement *placement)
{
    const float *from = self->ray->origin, *along = self->ray->direction;
    self->framed = gn_slabs_in(placement, (quad){from[0], from[1], from[2]},
                               (quad){along[0], along[1], along[2]});
    self->placement = placement;
    self->nodes = (placement ? &placement->shape->tree : &self->ray->world->tree)->nodes;
}

static void push(walker *self, uint32_t link)
{
    self->links[++self->top] = link;
    self->entries[self->top] = 0;
}

static void enter_tree(walker *self, const gn_placement *placement)
{
    move_into(self, placement);
    push(self, GN_NONE);
    push(self, (placement ? &placement->shape->tree : &self->ray->world->tree)->node_count - 1);
}

/* What a ray has found in a node. */
typedef struct opening {
    gn_group entries;
    const gn_node *node;
    gn_bits children;
    int nearest;
} opening;

GN_INLINE void open_node(const walker *self, opening *found)
{
    found->node = &self->nodes[self->links[self->top]];
    found->children = gn_slabs_meet(&self->framed, self->ray->reach, found->node, &found->entries);
}

/* Floats that are not negative are in the order of their bits, so the last four can name them. */
GN_INLINE void find_nearest_child(opening *found)
{
    lanes least = lanes_splat(FLT_MAX);
    GN_EACH_PART (part) {
        int_lanes entry = (int_lanes)lanes_load(found->entries.at + part) & ~(GN_GROUP - 1);
        lanes named = (lanes)((entry | (int_lanes_count() + part)) + SMALLEST_NORMAL);
        least = lanes_select(mask_from_bits(found->children, part), lanes_min(named, least), least);
    }
    found->nearest = ((int_quad)(quad){lanes_least(least)})[0] & (GN_GROUP - 1);
}

/* Replaces the node on top with the children that the ray meets, the nearest on top. */
GN_INLINE void push_children(walker *self, const opening *found)
{
    gn_int_group links, entries;
    memcpy(&links, found->node->links, sizeof links);
    memcpy(&entries, &found->entries, sizeof entries);
    gn_bits others = found->children & ~(1u << found->nearest);
    int top = self->top;
    int_group_pack(&links, others, (int32_t *)self->links + top);
    top += int_group_pack(&entries, others, self->entries + top);
    self->links[top] = found->node->links[found->nearest];
    self->entries[top] = 0;
    self->top = top - (found->children == 0);
}

static void walk_together(walker *walkers, size_t count);

/* With its stack nearly full, a walker hands the node on top to a fresh one. */
static __attribute__((noinline)) void hand_over(walker *self)
{
    walker fresh = *self;
    fresh.top = -1;
    push(&fresh, GN_NONE);
    push(&fresh, self->links[self->top--]);
    walk_together(&fresh, 1);
}

GN_INLINE bool is_at_node(const walker *self)
{
    return !gn_link_is_leaf(self->links[self->top]) & (self->top <= STACK_SIZE - GN_GROUP - 2);
}

/* Takes any step but the opening of a node. Says whether the walk goes on. */
GN_INLINE bool take_other_step(walker *self)
{
    gn_single *ray = self->ray;
    uint32_t link = self->links[self->top];
    if (!gn_link_is_leaf(link)) {
        hand_over(self);
    } else if (self->top-- == 0) {
        return false;
    } else if (link == GN_NONE) {
        move_into(self, NULL);
    } else if (self->placement) {
        ray->visit(ray, self->placement, link);
    } else {
        enter_tree(self, &ray->world->placements[gn_leaf_first(link)]);
    }
    if (ray->reach < 0)
        return false;
    int32_t reach = ((int_quad)(quad){ray->reach})[0] & INT32_MAX;
    while (self->entries[self->top] > reach)
        self->top--;
    return self->top > 0;
}

static void walk_together(walker *walkers, size_t count)
{
    walker *at_nodes[GN_MAX_SINGLES + 1], *others[GN_MAX_SINGLES + 1];
    for (size_t i = 0; i < count; i++)
        at_nodes[i] = &walkers[i];
    while (count) {
        size_t kept = 0, waiting = 0;
        opening found[GN_MAX_SINGLES];
        for (size_t i = 0; i < count; i++)
            open_node(at_nodes[i], &found[i]);
        for (size_t i = 0; i < count; i++)
            find_nearest_child(&found[i]);
        for (size_t i = 0; i < count; i++)
            push_children(at_nodes[i], &found[i]);
        for (size_t i = 0; i < count; i++) {
            walker *self = at_nodes[kept] = others[waiting] = at_nodes[i];
            bool stays = is_at_node(self);
            kept += stays;
            waiting += !stays;
        }
        count = kept;
        for (size_t i = 0; i < waiting; i++)
            gn_link_prefetch(others[i]->placement, others[i]->links[others[i]->top]);
        while (waiting) {
            size_t again = 0;
            for (size_t i = 0; i < waiting; i++) {
                walker *self = at_nodes[count] = others[again] = others[i];
                if (!take_other_step(self))
                    continue;
                bool returns = is_at_node(self);
                count += returns;
                again += !returns;
            }
            waiting = again;
        }
    }
}

void gn_singles_walk(gn_single *rays, size_t count, size_t stride)
{
    if (!count || !rays->world->placement_count)
        return;
    const gn_world *world = rays->world;
    walker walkers[GN_MAX_SINGLES];
    for (size_t i = 0; i < count; i++) {
        walkers[i].ray = (gn_single *)((char *)rays + i * stride);
        walkers[i].top = -1;
        enter_tree(&walkers[i], world->placement_count == 1 ? world->placements : NULL);
    }
    walk_together(walkers, count);
}
