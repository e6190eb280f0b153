/* A sun's maps: one for the bounds in focus, or cascades that split a view by depth (Zhang and
 * others, 2006). They have no near or far plane, so every caster on a receiver's ray is drawn. */
#include "techniques/map/plan.h"
#include "techniques/map/splits.h"

/* Of a cascade's depth: what it holds beyond its two ends. */
#define SPARE_SHARE 0.03

/* A stable view starts no nearer than this share of its depth, or the second if it has no near
 * plane to say where it starts. */
#define NEAREST_SHARE 1e-5
#define UNKNOWN_NEAREST_SHARE 1e-3

/* Of the casters' width: the empty rim that a map keeps around them. */
#define RIM_SHARE 0.05

#define LEAST_TEXEL_ROUNDINGS 4

static gn_light_space space_at(const gn_planner *planner, gn_vec3 origin)
{
    return gn_light_space_make(origin, gn_vec3_scale(planner->shadow->light.toward, -1), false);
}

/* Half the widest penumbra on a body. A ray to the sun has met its casters by the time it leaves
 * any slab of their box. */
static double penumbra_reach(const gn_planner *planner, gn_body body)
{
    if (!gn_map_is_soft(planner->shadow) || !body.count)
        return 0;
    gn_vec3 toward = gn_vec3_normalize(planner->shadow->light.toward);
    double longest = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        double row[4] = {0}, speed = gn_vec3_get(toward, axis);
        row[axis] = 1;
        gn_span span = gn_body_span(body, row);
        double way = speed > 0 ? gn_vec3_get(planner->casters.max, axis) - span.low
                               : span.high - gn_vec3_get(planner->casters.min, axis);
        if (speed != 0)
            longest = fmin(longest, fmax(way, 0) / fabs(speed));
    }
    return longest * fmin(planner->shadow->emitter.radius, 1);
}

/* Receivers beside all casters are lit, and need no texels. */
static gn_outline outline_of(const gn_planner *planner, const gn_light_space *space, gn_body body)
{
    const int half_turn = GN_OUTLINE_SIDES / 2;
    gn_patch corners[8];
    gn_reaches casters = gn_reaches_of(space, gn_body_of_box(planner->casters, corners));
    gn_reaches reaches = gn_reaches_of(space, body);
    double penumbra = penumbra_reach(planner, body), rounding = planner->plans->rules.rounding;
    for (int side = 0; side < GN_OUTLINE_SIDES; side++) {
        double width = casters.toward[side] + casters.toward[side ^ half_turn];
        double rim = casters.toward[side] + RIM_SHARE * width + penumbra;
        reaches.toward[side] = fmin(reaches.toward[side], rim) + penumbra + rounding;
    }
    return gn_outline_within(&reaches);
}

static gn_map_plan *add_fitted(const gn_planner *planner, gn_body body, gn_span depths)
{
    /* A warp tilts the planes of equal nearness, and least so near the origin. */
    gn_patch origin = {gn_bounds_centre(planner->casters), .depth = INFINITY};
    for (size_t i = 0; planner->survey && i < body.count; i++)
        origin = body.patches[i].depth < origin.depth ? body.patches[i] : origin;
    gn_light_space space = space_at(planner, origin.centre);
    gn_outline outline = outline_of(planner, &space, body);
    bool is_in_focus = outline.count > 0;
    gn_patch corners[8];
    if (!is_in_focus) {
        body = gn_body_of_box(planner->casters, corners);
        outline = outline_of(planner, &space, body);
    }
    double least_texel = LEAST_TEXEL_ROUNDINGS * planner->plans->rules.rounding;
    gn_map_fit fit = gn_plan_fit(planner, &space, &outline, body, depths, least_texel);
    gn_map_plan *plan = gn_plan_add(planner, GN_MAP_ORTHOGRAPHIC, &fit, body);
    plan->is_in_focus = is_in_focus;
    return plan;
}

static void set_fade(const gn_splits *splits, uint32_t cascade, gn_map_plan *plan)
{
    if (cascade + 1 == splits->count)
        return;
    gn_span fade = gn_splits_fade(splits, cascade);
    plan->fade_start = fade.low;
    plan->fade_end = fade.high;
}

static void plan_tight(const gn_planner *planner)
{
    gn_light_space space = space_at(planner, planner->lens.eye);
    gn_splits splits = gn_splits_fitted(
        planner->survey, &space, planner->shadow->technique.cascades, planner->lens.is_perspective);
    for (uint32_t i = 0; i < splits.count; i++) {
        gn_span slab = gn_splits_slab(&splits, i);
        double spare = SPARE_SHARE * gn_span_length(slab);
        double from = i ? fmax(slab.low - spare, slab.low * (1 - SPARE_SHARE)) : -1;
        gn_body body = gn_view_survey_slice(planner->survey, from, slab.high + spare);
        set_fade(&splits, i, add_fitted(planner, body, slab));
    }
}

/* Depths that hold all receivers, and change only when the camera's distance from them doubles. */
static gn_span stable_depths(const gn_planner *planner)
{
    const gn_lens *lens = &planner->lens;
    gn_bounds box = gn_bounds_empty();
    double farthest = 0;
    for (size_t i = 0; i < planner->whole.count; i++) {
        gn_vec3 corner = planner->whole.patches[i].centre;
        box = gn_bounds_include(box, corner);
        farthest = fmax(farthest, gn_vec3_length(gn_vec3_sub(corner, lens->eye)));
    }
    double far = fmax(gn_vec3_length(gn_bounds_size(box)), planner->plans->rules.rounding);
    far = fmin(far * exp2(fmax(ceil(log2(farthest / far)), 0)), lens->far_plane);
    double near = lens->near_plane > 0 ? fmax(lens->near_plane, far * NEAREST_SHARE)
                                       : far * UNKNOWN_NEAREST_SHARE;
    return (gn_span){near, fmax(far, 2 * near)};
}

/* The smallest ball around a slab of the view, among those centred on its axis. Its size does not
 * change as the camera moves and turns (Valient, 2008). */
static gn_patch ball_around(const gn_planner *planner, gn_span slab)
{
    const gn_lens *lens = &planner->lens;
    double spread = 0; /* of the widest corner, from the axis */
    for (size_t i = 0; i < 4; i++) {
        gn_ray ray = gn_lens_ray(lens, i & 1 ? (double)planner->view->width : 0,
                                 i & 2 ? (double)planner->view->height : 0);
        gn_vec3 offset = gn_vec3_sub(gn_vec3_add(ray.origin, ray.direction), lens->eye);
        spread = fmax(spread, gn_vec3_length(gn_vec3_sub(offset, lens->forward)));
    }
    double depth = (slab.low + slab.high) / 2, half_width = spread;
    if (lens->is_perspective) {
        depth = fmin(depth * (1 + spread * spread), slab.high);
        half_width = spread * slab.high;
    }
    return (gn_patch){gn_vec3_step(lens->eye, lens->forward, depth),
                      hypot(slab.high - depth, half_width), depth, 0};
}

static void plan_stable(const gn_planner *planner)
{
    gn_map_plans *plans = planner->plans;
    gn_span depths = stable_depths(planner);
    gn_span occupied = gn_body_span(planner->whole, plans->view_depth);
    gn_light_space space = space_at(planner, gn_bounds_centre(planner->casters));
    double penumbra = penumbra_reach(planner, planner->whole);
    const gn_map_plan whole = *add_fitted(planner, planner->whole, depths);
    plans->count = 0;
    gn_splits splits =
        gn_splits_even(depths, planner->shadow->technique.cascades, planner->lens.is_perspective);
    for (uint32_t i = 0; i < splits.count; i++) {
        gn_span slab = gn_splits_slab(&splits, i);
        slab.low = i ? slab.low : planner->lens.near_plane;
        gn_patch ball = ball_around(planner, slab);
        gn_map_fit fit = gn_fit_ball(&plans->rules, &space, ball.centre,
                                     ball.radius + fmin(penumbra, ball.radius));
        if (fit.texel_x >= fmax(whole.fit.texel_x, whole.fit.texel_y)) {
            plans->maps[plans->count++] = whole; /* it is as fine, and needs no cascades after it */
            return;
        }
        gn_map_plan *plan = gn_plan_add(planner, GN_MAP_ORTHOGRAPHIC, &fit, planner->whole);
        plan->is_in_focus = slab.high >= occupied.low && slab.low <= occupied.high;
        set_fade(&splits, i, plan);
    }
}

void gn_plan_sun(const gn_planner *planner)
{
    if (planner->survey)
        plan_tight(planner);
    else if (planner->view && planner->shadow->technique.fit == GN_FIT_STABLE)
        plan_stable(planner);
    else
        add_fitted(planner, planner->whole, gn_span_empty());
}
