/* Walks the tree for one point, nearest box first, and shrinks the search as better neighbours turn
 * up. The point before it in the leaf is near by, so its neighbours bound the search from the
 * start.
 */
#include "scene/kinds/neighbours.h"

/* A search ends once it has met this many points again, so that piles do not take quadratic time.
 */
#define MOST_REPEATS 1024

typedef struct search {
    const gn_point_rows *points;
    float x, y, z;
    float limit; /* the square of the distance within which the rest must lie */
    int repeats;

    /* The nearest so far, in rising order, after an entry for the point itself. */
    int count;
    float squares[GN_GROUP + 2];
    uint32_t at[GN_GROUP + 2];
} search;

static bool is_same_place(const gn_point_rows *points, uint32_t a, uint32_t b)
{
    return points->x[a] == points->x[b] && points->y[a] == points->y[b] &&
           points->z[a] == points->z[b];
}

static void offer(search *self, uint32_t point, float square)
{
    if (square >= self->limit)
        return;
    int before = self->count;
    while (self->squares[before] > square)
        before--;
    for (int i = before; i >= 0 && self->squares[i] == square; i--)
        if (is_same_place(self->points, self->at[i], point)) {
            self->limit = ++self->repeats < MOST_REPEATS ? self->limit : 0;
            return;
        }
    for (int i = self->count; i > before; i--) {
        self->squares[i + 1] = self->squares[i];
        self->at[i + 1] = self->at[i];
    }
    self->squares[before + 1] = square;
    self->at[before + 1] = point;
    self->count += self->count < GN_GROUP;
    if (self->count == GN_GROUP)
        self->limit = self->squares[GN_GROUP];
}

static void search_leaf(search *self, uint32_t leaf)
{
    const gn_point_rows *points = self->points;
    uint32_t first = gn_leaf_first(leaf);
    gn_group squares;
    gn_bits near = 0;
    GN_EACH_PART (part) {
        lanes3 offset = {lanes_load(points->x + first + part) - self->x,
                         lanes_load(points->y + first + part) - self->y,
                         lanes_load(points->z + first + part) - self->z};
        lanes square = lanes3_dot(offset, offset);
        lanes_store(squares.at + part, square);
        near |= lanes_negative(square - self->limit, part);
    }
    GN_EACH_BIT (member, near & ((1u << gn_leaf_count(leaf)) - 1))
        offer(self, first + member, squares.at[member]);
}

static void search_node(search *self, const gn_node *node)
{
    lanes3 point = lanes3_splat((float[]){self->x, self->y, self->z});
    gn_group squares;
    gn_bits near = 0;
    GN_EACH_PART (part) {
        lanes3 gap = lanes3_sub(lanes3_abs(lanes3_sub(lanes3_load(node->centre, part), point)),
                                lanes3_load(node->extent, part));
        lanes zero = {0};
        gap = (lanes3){lanes_max(gap.x, zero), lanes_max(gap.y, zero), lanes_max(gap.z, zero)};
        lanes square = lanes3_dot(gap, gap);
        lanes_store(squares.at + part, square);
        near |= lanes_negative(square - self->limit, part);
    }
    for (near &= gn_node_children(node); near;) {
        int nearest = gn_bits_first(near);
        GN_EACH_BIT (child, near)
            nearest = squares.at[child] < squares.at[nearest] ? child : nearest;
        if (squares.at[nearest] >= self->limit)
            return;
        near &= ~(1u << nearest);
        uint32_t link = node->links[nearest];
        if (gn_link_is_leaf(link))
            search_leaf(self, link);
        else
            search_node(self, &self->points->tree->nodes[link]);
    }
}

static float square_to(const search *self, uint32_t point)
{
    const gn_point_rows *points = self->points;
    float x = points->x[point] - self->x, y = points->y[point] - self->y;
    float z = points->z[point] - self->z;
    return x * x + y * y + z * z;
}

/* A point and a whole group of its neighbours are at enough different places to supply any other.
 */
static float limit_from(const search *self, uint32_t point, const gn_neighbours *known)
{
    float limit = square_to(self, point);
    for (int i = 0; i < GN_GROUP; i++) {
        float square = square_to(self, known->at[i]);
        limit = square > limit ? square : limit;
    }
    return limit * 1.001f;
}

/* The first member of a leaf that is at a point's place. Rounded coordinates make many such. */
static uint32_t first_twin(const gn_point_rows *points, uint32_t leaf, uint32_t point)
{
    uint32_t member = 0;
    while (!is_same_place(points, gn_leaf_first(leaf) + member, point))
        member++;
    return member;
}

void gn_neighbours_find(const gn_point_rows *points, uint32_t leaf, gn_neighbours found[GN_GROUP])
{
    for (uint32_t member = 0; member < gn_leaf_count(leaf); member++) {
        uint32_t point = gn_leaf_first(leaf) + member;
        uint32_t twin = first_twin(points, leaf, point);
        if (twin < member) {
            found[member] = found[twin];
            continue;
        }
        search self = {points,           points->x[point], points->y[point],
                       points->z[point], INFINITY,         .at = {point}};
        if (member > 0 && found[member - 1].count == GN_GROUP)
            self.limit = limit_from(&self, point - 1, &found[member - 1]);
        search_node(&self, &points->tree->nodes[points->tree->node_count - 1]);
        found[member].count = self.count;
        memcpy(found[member].at, self.at + 1, sizeof found[member].at);
    }
}
