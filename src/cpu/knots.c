/* Each ray's layers are multiplied out into a function, the functions are averaged two at a time,
 * and the mean is cut down to the knots that its tolerance needs (Lokovic and Veach, 2000). */
#include "cpu/knots.h"

#include "base/box.h"

#include <float.h>

/* Each two groups in a row lose more than this much light, of the 3 that all channels have. So a
 * compacted list has at most 193 layers. */
#define COMPACTED_LOSS (1.0f / 32)

#define DEEPEST_SPLIT 12

typedef struct function {
    gn_knot *knots;
    size_t count;
} function;

GN_INLINE gn_knot with_key(gn_knot knot, float key)
{
    return __builtin_shufflevector(knot, (gn_knot){key}, 4, 1, 2, 3);
}

GN_INLINE gn_knot all_light(float key)
{
    return (gn_knot){key, 1, 1, 1};
}

/* What is left of `light` at the end of a layer. */
GN_INLINE gn_knot pass_through(gn_knot light, gn_knot layer_end)
{
    return with_key(light, 1) * layer_end;
}

GN_INLINE float greatest_channel(gn_knot a)
{
    return gn_quad_magnitude(__builtin_shufflevector(a, a, 1, 2, 3, 3));
}

GN_INLINE float channel_sum(gn_knot a)
{
    return a[1] + a[2] + a[3];
}

/* By insertion, since tracers report mostly from front to back. */
static void sort_layers(gn_ray_layers *ray)
{
    gn_layer *layers = ray->layers;
    for (uint32_t i = 1; i < ray->count; i++) {
        if (layers[i - 1].end[0] >= layers[i].end[0])
            continue;
        gn_layer moved = layers[i];
        uint32_t place = i;
        for (; place && layers[place - 1].end[0] < moved.end[0]; place--)
            layers[place] = layers[place - 1];
        layers[place] = moved;
    }
}

void gn_layers_compact(gn_ray_layers *ray)
{
    sort_layers(ray);
    gn_layer *group = ray->layers;
    gn_knot before = all_light(0);
    for (const gn_layer *next = group + 1; next < ray->layers + ray->count; next++) {
        gn_knot joined = pass_through(group->end, next->end);
        if (channel_sum(before - pass_through(before, joined)) > COMPACTED_LOSS) {
            before = pass_through(before, group->end);
            *++group = *next;
        } else {
            group->end = joined;
        }
    }
    ray->count = (uint32_t)(group + 1 - ray->layers);
}

/* Adds knots up to `to`, on the exponential from the last one. Halfway along, a straight line has
 * the arithmetic mean of the ends, and the exponential their geometric mean. */
/* NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_SPLIT deep */
static void follow_curve(function *f, gn_knot to, float tolerance, int depth, size_t *splits_left)
{
    gn_knot from = f->knots[f->count - 1], straight = (from + to) / 2, product = from * to;
    gn_knot curved = {straight[0], sqrtf(product[1]), sqrtf(product[2]), sqrtf(product[3])};
    if (depth == DEEPEST_SPLIT || !*splits_left ||
        greatest_channel(straight - curved) <= tolerance) {
        f->knots[f->count++] = to;
        return;
    }
    --*splits_left;
    follow_curve(f, curved, tolerance, depth + 1, splits_left);
    follow_curve(f, to, tolerance, depth + 1, splits_left);
}

/* Where volumes overlap, a layer starts no sooner than the one before it has ended. */
static void multiply_media(const gn_ray_layers *ray, float tolerance, function *f)
{
    size_t splits_left = GN_MAX_RAY_KNOTS - 2 * GN_MAX_RAY_LAYERS - 2;
    gn_knot light = all_light(INFINITY);
    for (const gn_layer *layer = ray->layers; layer < ray->layers + ray->count; layer++) {
        if (layer->start < light[0])
            f->knots[f->count++] = light = with_key(light, layer->start);
        gn_knot after = pass_through(light, layer->end);
        /* The two means differ by at most loss^2 / (8 x what is left). */
        gn_knot loss = light - after, excess = loss * loss - after * (8 * tolerance);
        if ((excess[1] > 0) | (excess[2] > 0) | (excess[3] > 0))
            follow_curve(f, after, tolerance, 0, &splits_left);
        else
            f->knots[f->count++] = after;
        light = after;
    }
}

static void multiply_surfaces(const gn_ray_layers *ray, function *f)
{
    gn_knot light = all_light(0);
    for (uint32_t i = 0; i < ray->count && channel_sum(light) > 0; i++)
        f->knots[f->count++] = light = pass_through(light, ray->layers[i].end);
}

/* A function has a knot before its first and one after its last, at the two ends of all depths, so
 * that merging needs no branches. */
GN_INLINE void add_ends(function f)
{
    f.knots[-1] = all_light(FLT_MAX / 4);
    f.knots[f.count] = with_key(f.knots[(ptrdiff_t)f.count - 1], -FLT_MAX / 4);
}

GN_INLINE function average(function a, function b, bool is_linear, gn_knot *room)
{
    const gn_knot *own = a.knots, *other = b.knots;
    for (size_t i = 0; i < a.count + b.count; i++, own++) {
        ptrdiff_t swap = (other - own) & -(ptrdiff_t)((*own)[0] < (*other)[0]);
        own += swap;
        other -= swap;
        gn_knot before = other[-1];
        if (is_linear)
            before +=
                (*other - before) * ((before[0] - (*own)[0]) / (before[0] - (*other)[0] + FLT_MIN));
        room[i] = with_key((*own + before) / 2, (*own)[0]);
    }
    return (function){room, a.count + b.count};
}

/* Each line runs to the last knot whose slope keeps all those that it passes within tolerance. */
static size_t simplify_lines(function f, float tolerance, gn_knot *kept)
{
    const gn_knot unbounded = {INFINITY, INFINITY, INFINITY, INFINITY};
    gn_knot start = kept[0] = f.knots[0], least = -unbounded, most = unbounded;
    size_t count = 1;
    for (size_t i = 1; i < f.count; i++) {
        gn_knot change = f.knots[i] - start;
        float inverse = 1 / (FLT_MIN - change[0]);
        int_quad is_outside = (change * inverse < least) | (change * inverse > most);
        if (is_outside[1] | is_outside[2] | is_outside[3]) {
            start = kept[count++] = f.knots[i - 1];
            change = f.knots[i] - start;
            inverse = 1 / (FLT_MIN - change[0]);
            least = -unbounded;
            most = unbounded;
        }
        least = quad_max(least, (change - tolerance) * inverse);
        most = quad_min(most, (change + tolerance) * inverse);
    }
    kept[count] = f.knots[f.count - 1];
    return count + 1;
}

/* Steps that lie close together, or that take little light together, become one at their centre of
 * mass. That is what makes one slanted surface one step. */
static size_t simplify_steps(function f, const gn_knot_rules *rules, gn_knot *kept)
{
    size_t count = 1;
    kept[0] = all_light(FLT_MAX);
    for (size_t i = 0; i < f.count;) {
        float first = f.knots[i][0], gap = rules->gap + rules->gap_share * first, moment = 0;
        gn_knot before = kept[count - 1], light = before;
        do {
            moment += channel_sum(light - f.knots[i]) * (f.knots[i][0] - first);
            light = f.knots[i++];
        } while (i < f.count && (first - f.knots[i][0] <= gap ||
                                 greatest_channel(before - f.knots[i]) <= rules->tolerance));
        float loss = channel_sum(before - light);
        if (loss > 0)
            kept[count++] = with_key(light, fmaxf(first + moment / loss, light[0]));
    }
    return count;
}

size_t gn_knots_of_rays(const gn_knot_rules *rules, gn_ray_layers *const *rays, size_t count,
                        gn_knot *knots, gn_knot *spare)
{
    /* The two arrays take turns, such that the mean ends up in the spare one. */
    gn_knot *const rooms[2] = {spare, knots};
    int turn = gn_bits_first(count) % 2;
    function functions[GN_MAX_TEXEL_RAYS];
    gn_knot *room = rooms[turn];
    size_t filled = 0;
    do {
        function *f = &functions[filled];
        *f = (function){room + 1, 0};
        sort_layers(rays[filled]);
        if (rules->is_of_media)
            multiply_media(rays[filled], GN_BENDING_SHARE * rules->tolerance, f);
        else
            multiply_surfaces(rays[filled], f);
        add_ends(*f);
        room += f->count + 2;
    } while (++filled < count);
    for (; filled > 1; filled /= 2) {
        room = rooms[turn ^= 1];
        for (size_t i = 0; i < filled / 2; room += functions[i++].count + 2) {
            function a = functions[2 * i], b = functions[2 * i + 1];
            functions[i] =
                rules->is_of_media ? average(a, b, true, room + 1) : average(a, b, false, room + 1);
            add_ends(functions[i]);
        }
    }
    if (!rules->is_of_media || !functions[0].count)
        return simplify_steps(functions[0], rules, knots);
    return simplify_lines(functions[0], GN_DROPPING_SHARE * rules->tolerance, knots);
}
