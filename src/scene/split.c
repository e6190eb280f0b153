/* The binned surface area heuristic (Wald, "On fast construction of SAH-based bounding volume
 * hierarchies", 2007). A long run is judged by an even sample of its items, so that the upper
 * levels of a tree cost little more than moving the items. */
#include "scene/split.h"

enum {
    BLOCK = 64,
    MAX_BINS = 16,
    MAX_SAMPLES = 128,
    FEW_SAMPLES = 48, /* of a short run */
    SHORT_RUN = 2048,
    FEWEST_TO_SORT_BY_SIZE = 2048
};

/* An item is large from this share of the width that all centres span. */
#define LARGE_SHARE 0.09f

/* Maps twice an item's centre to a bin on each axis. */
typedef struct binning {
    quad origin, scale;
    int bins;
} binning;

/* The bins of one number, on each axis. */
typedef struct slab {
    gn_box boxes[3];
    quad counts;
} slab;

GN_INLINE slab empty_slab(void)
{
    return (slab){{gn_box_empty(), gn_box_empty(), gn_box_empty()}, {0}};
}

/* Of twice the centre of every `step`th item. */
static gn_box bound_centres(const gn_item *items, uint32_t count, uint32_t step)
{
    gn_box centres = gn_box_empty();
    for (uint32_t i = 0; i < count; i += step) {
        gn_box box = gn_item_box(&items[i]);
        centres = gn_box_include(centres, box.low + box.high);
    }
    return centres;
}

static binning fit_bins(const gn_item *items, uint32_t count, uint32_t step)
{
    gn_box centres = bound_centres(items, count, step);
    binning fit = {.origin = centres.low, .bins = count > 64 ? MAX_BINS : MAX_BINS / 2};
    quad size = centres.high - centres.low;
    for (int axis = 0; axis < 3; axis++)
        fit.scale[axis] = size[axis] > 1e-30f ? (float)fit.bins * 0.999f / size[axis] : 0;
    return fit;
}

typedef struct plane {
    int axis; /* -1 if all centres coincide */
    float position;
} plane;

/* For each axis, the half area of its box times its count. Leaves cost the same however full they
 * are, so a count is charged half a leaf more. */
GN_INLINE quad costs_of(const gn_box boxes[3], quad counts, float half_leaf)
{
    quad a = boxes[0].high - boxes[0].low, b = boxes[1].high - boxes[1].low;
    quad c = boxes[2].high - boxes[2].low;
    quad xy = __builtin_shufflevector(a, b, 0, 4, 1, 5),
         zw = __builtin_shufflevector(a, b, 2, 6, 3, 7);
    quad x = __builtin_shufflevector(xy, c, 0, 1, 4, 4),
         y = __builtin_shufflevector(xy, c, 2, 3, 5, 5);
    quad z = __builtin_shufflevector(zw, c, 0, 1, 6, 6);
    return (x * y + (x + y) * z) * (counts + half_leaf);
}

GN_INLINE void add_slab(slab *side, const slab *next)
{
    for (int axis = 0; axis < 3; axis++)
        side->boxes[axis] = gn_box_union(side->boxes[axis], next->boxes[axis]);
    side->counts += next->counts;
}

/* Judges the planes of all three axes at once. */
static plane sweep(const slab *slabs, const binning *fit, float half_leaf)
{
    quad costs_above[MAX_BINS] = {0}, least = gn_box_empty().low;
    slab side = empty_slab();
    for (int i = fit->bins - 1; i > 0; i--) {
        add_slab(&side, &slabs[i]);
        costs_above[i] = costs_of(side.boxes, side.counts, half_leaf);
    }
    side = empty_slab();
    int_quad chosen = {0};
    for (int i = 1; i < fit->bins; i++) {
        add_slab(&side, &slabs[i - 1]);
        quad costs = costs_of(side.boxes, side.counts, half_leaf) + costs_above[i];
        int_quad is_less = costs < least;
        chosen = (is_less & i) | (chosen & ~is_less);
        least = quad_min(costs, least);
    }
    int best = -1;
    float best_cost = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        bool is_better = (fit->scale[axis] > 0) & (least[axis] < best_cost);
        best = is_better ? axis : best;
        best_cost = is_better ? least[axis] : best_cost;
    }
    quad positions = fit->origin + __builtin_convertvector(chosen, quad) / fit->scale;
    return (plane){best, best < 0 ? 0 : positions[best]};
}

static plane choose_plane(const gn_item *items, uint32_t count, uint32_t step, uint32_t leaf_size)
{
    binning fit = fit_bins(items, count, step);
    slab slabs[MAX_BINS];
    for (int i = 0; i < fit.bins; i++)
        slabs[i] = empty_slab();

    for (uint32_t i = 0; i < count; i += step) {
        gn_box box = gn_item_box(&items[i]);
        int_quad index =
            __builtin_convertvector((box.low + box.high - fit.origin) * fit.scale, int_quad);
        for (int axis = 0; axis < 3; axis++) {
            slab *target = &slabs[index[axis]];
            target->boxes[axis] = gn_box_union(target->boxes[axis], box);
            target->counts[axis] += (float)step;
        }
    }
    return sweep(slabs, &fit, (float)leaf_size / 2);
}

GN_INLINE bool is_below(const gn_item *item, plane cut)
{
    return item->box.low[cut.axis] + item->box.high[cut.axis] < cut.position;
}

/* Lomuto's scheme, swapping always so that there is no branch to mispredict. */
static uint32_t partition_short(gn_item *items, uint32_t count, plane cut)
{
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        bool moves = is_below(&items[i], cut);
        gn_item item = items[i];
        items[i] = items[below];
        items[below] = item;
        below += moves;
    }
    return below;
}

/* Lists the items of a block that are, or are not, below the plane. */
GN_INLINE uint32_t list_items(const gn_item *block, plane cut, bool below, uint8_t list[BLOCK])
{
    uint32_t count = 0;
#pragma GCC unroll 8
    for (uint32_t i = 0; i < BLOCK; i++) {
        list[count] = (uint8_t)i;
        count += is_below(&block[i], cut) == below;
    }
    return count;
}

/* Hoare's scheme, a block at a time from each end (Edelkamp and Weiss, "BlockQuicksort", 2016). It
 * moves only the items that are on the wrong side, which in most meshes are few. */
static uint32_t partition(gn_item *items, uint32_t count, plane cut)
{
    uint8_t left[BLOCK], right[BLOCK];
    uint32_t begin = 0, end = count, left_count = 0, right_count = 0;
    while (end - begin >= 2 * BLOCK) {
        gn_item *first = items + begin, *last = items + end - BLOCK;
        left_count = left_count ? left_count : list_items(first, cut, false, left);
        right_count = right_count ? right_count : list_items(last, cut, true, right);
        while (left_count && right_count) {
            gn_item *a = &first[left[--left_count]], *b = &last[right[--right_count]], item = *a;
            *a = *b;
            *b = item;
        }
        begin += left_count ? 0 : BLOCK;
        end -= right_count ? 0 : BLOCK;
    }
    return begin + partition_short(items + begin, end - begin, cut);
}

uint32_t gn_items_split(gn_item *items, uint32_t count, uint32_t leaf_size)
{
    uint32_t samples = count > SHORT_RUN ? MAX_SAMPLES : FEW_SAMPLES;
    /* An odd step, since meshes often repeat with an even period. */
    plane cut = choose_plane(items, count, count / samples | 1, leaf_size);
    if (cut.axis < 0)
        cut = choose_plane(items, count, 1, leaf_size);
    uint32_t below = cut.axis < 0 ? 0 : partition(items, count, cut);
    return below > 0 && below < count ? below : count / 2;
}

/* A building's floors and walls would otherwise swell the boxes above many leaves of fine detail.
 */
uint32_t gn_items_split_off_large(gn_item *items, uint32_t count)
{
    if (count < FEWEST_TO_SORT_BY_SIZE)
        return 0;
    gn_box centres = bound_centres(items, count, count / (4 * MAX_SAMPLES) | 1);
    float limit = gn_quad_magnitude(centres.high - centres.low) / 2 * LARGE_SHARE;
    uint32_t large = 0;
    for (uint32_t i = 0; i < count; i++) {
        gn_box box = gn_item_box(&items[i]);
        if (!(gn_quad_magnitude(box.high - box.low) > limit))
            continue;
        if (large == count / 8)
            return 0;
        gn_item item = items[i];
        items[i] = items[large];
        items[large++] = item;
    }
    return large;
}
