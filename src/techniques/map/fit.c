#include "techniques/map/fit.h"

/* Of a texel's sides. Longer texels would make a filter a streak. */
#define GREATEST_ASPECT 8.0

/* A ball's map moves in steps of this share of its side, so that small moves draw nothing. */
#define STABLE_STEP (1.0 / 32)

/* Casters this many roundings from a lamp may be the surface that it stands on. */
#define NEAR_ROUNDINGS 32

/* Room for the rounding of a receiver's place in the map, in texels. */
#define SPARE_BORDER 0.25

/* The strengths of a warp that are tried. */
#define WARP_STEPS 12

static void set_row(double row[4], gn_vec3 direction, gn_vec3 origin, double constant)
{
    row[0] = direction.x;
    row[1] = direction.y;
    row[2] = direction.z;
    row[3] = constant - gn_vec3_dot(direction, origin);
}

static double inner_texels(const gn_fit_rules *rules)
{
    return rules->size - 2 * (rules->border + SPARE_BORDER);
}

gn_map_fit gn_fit_window(const gn_fit_rules *rules, const gn_light_space *space,
                         const gn_map_window *window)
{
    gn_map_fit fit = {.texel_x = gn_span_length(window->x) / inner_texels(rules),
                      .texel_y = gn_span_length(window->y) / inner_texels(rules),
                      .border = rules->border};
    const gn_vec3 none = {0, 0, 0};
    gn_projection *rows = &fit.projection;
    double x[4], y[4], w[4];
    set_row(x, space->u, space->origin, 0);
    set_row(y, space->v, space->origin, 0);
    set_row(fit.distance, space->axis, space->origin, 0);
    if (space->is_perspective) {
        set_row(w, space->axis, space->origin, 0);
        set_row(rows->z, none, none, 1);
        set_row(fit.near_plane, space->axis, space->origin, -NEAR_ROUNDINGS * rules->rounding);
    } else {
        set_row(w, none, none, 1);
        set_row(rows->z, gn_vec3_scale(space->axis, -1), space->origin, 0);
    }
    double edge = rules->border + SPARE_BORDER;
    for (int i = 0; i < 4; i++) {
        double across = x[i] - window->shear * w[i], along = y[i] - window->start * w[i];
        rows->w[i] = w[i] + window->growth * along;
        rows->x[i] = (across - window->x.low * rows->w[i]) / fit.texel_x + edge * rows->w[i];
        rows->y[i] = (along - window->y.low * rows->w[i]) / fit.texel_y + edge * rows->w[i];
    }
    return fit;
}

static void enclose(gn_map_window *window, const gn_outline *outline)
{
    window->x = window->y = gn_span_empty();
    for (size_t i = 0; i < outline->count; i++) {
        double along = outline->corners[i].y - window->start, divisor = 1 + window->growth * along;
        window->x = gn_span_include(window->x, (outline->corners[i].x - window->shear) / divisor);
        window->y = gn_span_include(window->y, along / divisor);
    }
}

static double width_with_shear(gn_map_window window, const gn_outline *outline, double shear)
{
    window.shear = shear;
    enclose(&window, outline);
    return gn_span_length(window.x);
}

/* The width is convex in the shear, so a ternary search finds its least. */
static double best_shear(const gn_map_window *window, const gn_outline *outline)
{
    gn_span range = gn_outline_span(outline, (gn_vec2){1, 0});
    for (int i = 0; i < 24; i++) {
        double third = gn_span_length(range) / 3;
        if (width_with_shear(*window, outline, range.low + third) <
            width_with_shear(*window, outline, range.high - third))
            range.high -= third;
        else
            range.low += third;
    }
    return (range.low + range.high) / 2;
}

static gn_span at_least(gn_span span, double length)
{
    double lacking = fmax(length - gn_span_length(span), 0);
    return (gn_span){span.low - lacking / 2, span.high + lacking / 2};
}

static gn_map_window window_around(const gn_outline *outline, double ratio, double least_side)
{
    gn_span along = gn_outline_span(outline, (gn_vec2){0, 1});
    gn_map_window window = {.growth = 0};
    if (ratio > 1) {
        window.start = along.low;
        window.growth = (ratio - 1) / gn_span_length(along);
        window.shear = best_shear(&window, outline);
    }
    enclose(&window, outline);
    window.x = at_least(window.x, fmax(least_side, gn_span_length(window.y) / GREATEST_ASPECT));
    if (ratio <= 1)
        window.y = at_least(window.y, fmax(least_side, gn_span_length(window.x) / GREATEST_ASPECT));
    return window;
}

static gn_map_fit fit_turned(const gn_fit_rules *rules, const gn_light_space *space,
                             const gn_outline *outline, gn_warp warp, double least_texel)
{
    gn_light_space turned_space = gn_light_space_turn(space, warp.direction);
    gn_outline turned = gn_outline_turn(outline, warp.direction);
    gn_map_window window = window_around(&turned, warp.ratio, least_texel * inner_texels(rules));
    return gn_fit_window(rules, &turned_space, &window);
}

gn_map_fit gn_fit_outline(const gn_fit_rules *rules, const gn_light_space *space,
                          const gn_outline *outline, double least_texel)
{
    return fit_turned(rules, space, outline, (gn_warp){gn_outline_best_turn(outline), 1},
                      least_texel);
}

/* The sides of the texels at the patches, summed by importance. A side is one over the gradient of
 * its coordinate. */
static double blur_of(const gn_map_fit *fit, gn_body body)
{
    const gn_projection *rows = &fit->projection;
    double blur = 0;
    for (size_t i = 0; i < body.count; i++) {
        gn_vec3 p = body.patches[i].centre;
        double w = gn_row_apply(rows->w, p);
        for (int side = 0; side < 2 && w > 0; side++) {
            const double *row = side ? rows->y : rows->x;
            gn_vec3 gradient = gn_vec3_step(gn_row_direction(row), gn_row_direction(rows->w),
                                            -gn_row_apply(row, p) / w);
            blur += body.patches[i].importance * w / gn_vec3_length(gradient);
        }
    }
    return blur;
}

gn_map_fit gn_fit_warped(const gn_fit_rules *rules, const gn_light_space *space,
                         const gn_outline *outline, gn_body body, gn_warp warp, double least_texel)
{
    /* The nearest texels must not be too small, and the map's border must stay short of the warp's
     * horizon. */
    double length = gn_span_length(gn_outline_span(outline, warp.direction));
    double strongest = fmin(warp.ratio, length / (least_texel * inner_texels(rules)));
    strongest = fmin(strongest, inner_texels(rules) / (4 * (rules->border + 1)));

    gn_map_fit best = gn_fit_outline(rules, space, outline, least_texel);
    double least_blur = blur_of(&best, body);
    for (int step = 1; step <= WARP_STEPS && strongest > 1; step++) {
        warp.ratio = pow(strongest, (double)step / WARP_STEPS);
        gn_map_fit fit = fit_turned(rules, space, outline, warp, least_texel);
        double blur = blur_of(&fit, body);
        if (blur < least_blur) {
            best = fit;
            least_blur = blur;
        }
    }
    return best;
}

/* To seven bits, which hides the rounding of the turns that went into it. */
static double round_up_coarsely(double value)
{
    int exponent;
    double fraction = frexp(value, &exponent);
    return ldexp(floor(fraction * 128 + 1.0137), exponent - 7);
}

gn_map_fit gn_fit_ball(const gn_fit_rules *rules, const gn_light_space *space, gn_vec3 centre,
                       double radius)
{
    double inner = inner_texels(rules), step_texels = ceil(inner * STABLE_STEP);
    double texel = round_up_coarsely(2 * radius / fmax(inner - step_texels, inner / 4));
    texel = fmax(texel, rules->rounding);
    gn_vec3 p = gn_light_space_locate(space, centre);
    double step = step_texels * texel, half = inner * texel / 2;
    double x = step * round(p.x / step), y = step * round(p.y / step);
    gn_map_window window = {.x = {x - half, x + half}, .y = {y - half, y + half}};
    return gn_fit_window(rules, space, &window);
}
