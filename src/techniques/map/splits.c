/* A cascade blurs the shadows in it by its own width, so it costs that width times the importance
 * of its patches. The view is cut into thin layers, and dynamic programming groups them. */
#include "techniques/map/splits.h"

/* Of the depth that a cascade spans. */
#define FADE_SHARE 0.12

enum {
    LAYERS = 24
};

static double depth_at(gn_span depths, double share, bool is_perspective)
{
    return is_perspective ? depths.low * pow(depths.high / depths.low, share)
                          : depths.low + share * gn_span_length(depths);
}

gn_splits gn_splits_even(gn_span depths, uint32_t count, bool is_perspective)
{
    gn_splits splits = {.count = count};
    for (uint32_t i = 0; i <= count; i++)
        splits.depths[i] = depth_at(depths, (double)i / count, is_perspective);
    return splits;
}

typedef struct layer {
    gn_bounds box; /* in the light's space */
    double importance;
} layer;

static layer measure(const gn_light_space *space, gn_body body)
{
    layer sum = {gn_bounds_empty(), 0};
    for (size_t i = 0; i < body.count; i++) {
        sum.box = gn_bounds_include(sum.box, gn_light_space_locate(space, body.patches[i].centre));
        sum.importance += body.patches[i].importance;
    }
    return sum;
}

static double cost_of(layer group)
{
    gn_vec3 size = gn_bounds_size(group.box);
    return gn_bounds_is_empty(group.box) ? 0 : (size.x + size.y) * group.importance;
}

gn_splits gn_splits_fitted(gn_view_survey *survey, const gn_light_space *space, uint32_t count,
                           bool is_perspective)
{
    gn_span depths = {survey->nearest, survey->farthest};
    if (count == 1)
        return gn_splits_even(depths, count, is_perspective);
    double ends[LAYERS + 1] = {depths.low};
    layer layers[LAYERS];
    for (int i = 0; i < LAYERS; i++) {
        ends[i + 1] = depth_at(depths, (i + 1.0) / LAYERS, is_perspective);
        layers[i] = measure(space, gn_view_survey_slice(survey, ends[i], ends[i + 1]));
    }

    /* The least cost of the layers before `end` in `used` cascades, and where the last starts. */
    double least[GN_MAX_MAPS + 1][LAYERS + 1];
    int starts[GN_MAX_MAPS + 1][LAYERS + 1] = {{0}};
    for (int end = 0; end <= LAYERS; end++) {
        for (uint32_t used = 0; used <= count; used++)
            least[used][end] = used == 0 && end == 0 ? 0 : INFINITY;
        layer group = {gn_bounds_empty(), 0};
        for (int start = end - 1; start >= 0; start--) {
            group = (layer){gn_bounds_union(group.box, layers[start].box),
                            group.importance + layers[start].importance};
            for (uint32_t used = 1; used <= count; used++) {
                double cost = least[used - 1][start] + cost_of(group);
                starts[used][end] = cost < least[used][end] ? start : starts[used][end];
                least[used][end] = fmin(cost, least[used][end]);
            }
        }
    }
    gn_splits splits = {{depths.low}, count};
    for (int used = (int)count, end = LAYERS; used > 0; end = starts[used--][end])
        splits.depths[used] = ends[end];
    return splits;
}

gn_span gn_splits_fade(const gn_splits *splits, uint32_t cascade)
{
    double from = splits->depths[cascade], to = splits->depths[cascade + 1];
    return (gn_span){to - FADE_SHARE * (to - from), to};
}

gn_span gn_splits_slab(const gn_splits *splits, uint32_t cascade)
{
    return (gn_span){cascade ? gn_splits_fade(splits, cascade - 1).low : splits->depths[0],
                     splits->depths[cascade + 1]};
}
