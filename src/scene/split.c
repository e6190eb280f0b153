/* The binned surface area heuristic (Wald, "On fast construction of SAH-based bounding volume
 * hierarchies", 2007). A long run is judged by an even sample of its items, so that the upper
 * levels of a tree cost little more than moving the items. */
#include "scene/split.h"

enum {
    MAX_BINS = 16,
    MAX_SAMPLES = 128,
    FEWEST_TO_SORT_BY_SIZE = 2048
};

/* An item is large from this share of the width that all centres span. */
#define LARGE_SHARE 0.09f

/* Maps twice an item's centre to a bin on each axis. */
typedef struct binning {
    quad origin, scale;
    int bins;
} binning;

typedef struct bin {
    gn_box box;
    uint32_t count;
} bin;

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
    float cost;
} plane;

/* Leaves cost the same however full they are, so a count is charged half a leaf more. */
static void sweep(const bin *bins, const binning *fit, int axis, float half_leaf, plane *best)
{
    float cost_above[MAX_BINS] = {0};
    bin side = {gn_box_empty(), 0};
    for (int i = fit->bins - 1; i > 0; i--) {
        /* NOLINTNEXTLINE(*UndefinedBinaryOperatorResult): the caller set `fit->bins` of them */
        side = (bin){gn_box_union(side.box, bins[i].box), side.count + bins[i].count};
        cost_above[i] = gn_box_half_area(side.box) * ((float)side.count + half_leaf);
    }
    side = (bin){gn_box_empty(), 0};
    float least = INFINITY;
    int chosen = 0;
    for (int i = 1; i < fit->bins; i++) {
        side = (bin){gn_box_union(side.box, bins[i - 1].box), side.count + bins[i - 1].count};
        float cost = gn_box_half_area(side.box) * ((float)side.count + half_leaf) + cost_above[i];
        chosen = cost < least ? i : chosen;
        least = cost < least ? cost : least;
    }
    if (least < best->cost)
        *best = (plane){axis, fit->origin[axis] + (float)chosen / fit->scale[axis], least};
}

static plane choose_plane(const gn_item *items, uint32_t count, uint32_t step, uint32_t leaf_size)
{
    binning fit = fit_bins(items, count, step);
    bin bins[3][MAX_BINS];
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < fit.bins; i++)
            bins[axis][i] = (bin){gn_box_empty(), 0};

    for (uint32_t i = 0; i < count; i += step) {
        gn_box box = gn_item_box(&items[i]);
        int_quad index =
            __builtin_convertvector((box.low + box.high - fit.origin) * fit.scale, int_quad);
        for (int axis = 0; axis < 3; axis++) {
            bin *target = &bins[axis][index[axis]];
            target->box = gn_box_union(target->box, box);
            target->count += step;
        }
    }
    plane best = {.axis = -1, .cost = INFINITY};
    for (int axis = 0; axis < 3; axis++)
        if (fit.scale[axis] > 0)
            sweep(bins[axis], &fit, axis, (float)leaf_size / 2, &best);
    return best;
}

/* Lomuto's scheme, swapping always so that there is no branch to mispredict. */
static uint32_t partition(gn_item *items, uint32_t count, plane cut)
{
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        bool is_below = items[i].box.low[cut.axis] + items[i].box.high[cut.axis] < cut.position;
        gn_item item = items[i];
        items[i] = items[below];
        items[below] = item;
        below += is_below;
    }
    return below;
}

uint32_t gn_items_split(gn_item *items, uint32_t count, uint32_t leaf_size)
{
    /* An odd step, since meshes often repeat with an even period. */
    plane cut = choose_plane(items, count, count / MAX_SAMPLES | 1, leaf_size);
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
