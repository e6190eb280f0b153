#include "techniques/map/plan.h"

/* Receivers more than this many scene sizes away are left to rays. */
#define FARTHEST_FOCUS 1e3

gn_map_filter gn_map_filter_of(const gn_shadow *shadow)
{
    if (shadow->technique.filter != GN_FILTER_AUTO)
        return shadow->technique.filter;
    return shadow->emitter.shape == GN_EMITTER_POINT ? GN_FILTER_PCF : GN_FILTER_CONTACT;
}

bool gn_map_is_soft(const gn_shadow *shadow)
{
    return gn_map_filter_of(shadow) == GN_FILTER_CONTACT &&
           shadow->emitter.shape != GN_EMITTER_POINT;
}

double gn_map_reach_of(const gn_shadow *shadow)
{
    gn_map_filter filter = gn_map_filter_of(shadow);
    if (filter == GN_FILTER_NEAREST)
        return 0.5;
    return filter == GN_FILTER_BILINEAR ? 1 : (shadow->technique.width + 1) / 2.0;
}

double gn_map_border_of(const gn_shadow *shadow)
{
    return 2 * gn_map_reach_of(shadow) + 0.25;
}

bool gn_map_needs_cube(const gn_light *light)
{
    return light->kind != GN_LIGHT_SUN &&
           (light->kind != GN_LIGHT_SPOT || light->cone > GN_WIDEST_SPOT);
}

gn_body gn_body_of_box(gn_bounds box, gn_patch corners[8])
{
    for (int i = 0; i < 8; i++)
        corners[i] = (gn_patch){.centre = gn_bounds_corner(box, i)};
    return (gn_body){corners, 8};
}

gn_span gn_body_span(gn_body body, const double row[4])
{
    gn_span span = gn_span_empty();
    for (size_t i = 0; i < body.count; i++) {
        double value = gn_row_apply(row, body.patches[i].centre), radius = body.patches[i].radius;
        span = gn_span_include(gn_span_include(span, value - radius), value + radius);
    }
    return span;
}

static gn_viewer viewer_of(const gn_planner *planner, gn_span depths)
{
    const gn_lens *lens = &planner->lens;
    double pixel = gn_vec3_dot(lens->down, lens->down);
    return (gn_viewer){
        .eye = lens->eye,
        .forward = lens->forward,
        .right = gn_vec3_scale(lens->across, 2 / (pixel * (double)planner->view->width)),
        .down = gn_vec3_scale(lens->down, 2 / (pixel * (double)planner->view->height)),
        .near = depths.low,
        .far = depths.high};
}

gn_map_fit gn_plan_fit(const gn_planner *planner, const gn_light_space *space,
                       const gn_outline *outline, gn_body body, gn_span depths, double least_texel)
{
    const gn_fit_rules *rules = &planner->plans->rules;
    gn_map_warp kind = planner->shadow->technique.warp;
    if (kind == GN_WARP_NONE || !planner->survey || !planner->lens.is_perspective)
        return gn_fit_outline(rules, space, outline, least_texel);
    gn_viewer viewer = viewer_of(planner, depths);
    gn_warp warp = gn_warp_choose(kind, space, &viewer, outline);
    return gn_fit_warped(rules, space, outline, body, warp, least_texel);
}

gn_map_plan *gn_plan_add(const gn_planner *planner, gn_map_kind kind, const gn_map_fit *fit,
                         gn_body body)
{
    gn_patch corners[8];
    gn_span casters = gn_body_span(gn_body_of_box(planner->casters, corners), fit->distance);
    double diagonal = gn_vec3_length(gn_bounds_size(planner->casters));
    double farthest = fmin(gn_body_span(body, fit->distance).high, casters.high + diagonal);
    gn_map_plan *plan = &planner->plans->maps[planner->plans->count++];
    *plan = (gn_map_plan){
        .kind = kind,
        .fit = *fit,
        .is_in_focus = body.count > 0,
        .fade_start = INFINITY,
        .fade_end = INFINITY,
        .distances = {kind == GN_MAP_ORTHOGRAPHIC ? casters.low : fmax(casters.low, 0), farthest},
        .is_fixed = planner->shadow->technique.fit == GN_FIT_STABLE};
    return plan;
}

static gn_bounds moved(gn_bounds box, gn_vec3 low, gn_vec3 high)
{
    return (gn_bounds){gn_vec3_add(box.min, low), gn_vec3_add(box.max, high)};
}

static gn_bounds to_local(const gn_world *world, gn_bounds box)
{
    gn_vec3 shift = gn_vec3_scale(world->origin, -1);
    return moved(box, shift, shift);
}

static double magnitude(gn_vec3 a)
{
    return fabs(gn_vec3_get(a, gn_vec3_major_axis(a)));
}

static gn_bounds caster_box(const gn_world *world)
{
    if (gn_bounds_is_empty(world->bounds) || magnitude(gn_bounds_size(world->bounds)) == 0)
        return (gn_bounds){{-1, -1, -1}, {1, 1, 1}};
    return to_local(world, world->bounds);
}

static gn_bounds receiver_box(const gn_world *world, gn_bounds casters, const gn_bounds *given)
{
    if (!given || gn_bounds_is_empty(*given))
        return casters;
    double far = FARTHEST_FOCUS * magnitude(gn_bounds_size(casters));
    gn_bounds limits = moved(casters, (gn_vec3){-far, -far, -far}, (gn_vec3){far, far, far});
    gn_bounds box = to_local(world, *given);
    return (gn_bounds){gn_bounds_nearest_point(limits, box.min),
                       gn_bounds_nearest_point(limits, box.max)};
}

static gn_fit_rules rules_of(const gn_shadow *shadow, gn_bounds casters)
{
    double largest = fmax(magnitude(casters.min), magnitude(casters.max));
    if (!shadow->emitter.is_distant)
        largest = fmax(largest, magnitude(gn_vec3_from_floats(shadow->emitter.centre)));
    return (gn_fit_rules){shadow->technique.size, gn_map_border_of(shadow), largest * 0x1p-22};
}

static void set_view(gn_planner *planner, const gn_view *view)
{
    planner->view = view;
    planner->lens = gn_view_lens(view);
    planner->lens.eye = gn_vec3_sub(planner->lens.eye, planner->shadow->world->origin);
    gn_vec3 forward = planner->lens.forward;
    memcpy(planner->plans->view_depth,
           (double[]){forward.x, forward.y, forward.z, -gn_vec3_dot(forward, planner->lens.eye)},
           sizeof planner->plans->view_depth);
}

static gn_status survey_view(gn_planner *planner, gn_bounds receivers, gn_view_survey *survey)
{
    const gn_shadow *shadow = planner->shadow;
    GN_TRY(gn_view_survey_take(shadow, planner->view, receivers, survey));
    if (!survey->patch_count)
        return GN_OK;

    /* Depths that can be divided by each other, and by their difference. */
    survey->nearest =
        fmax(survey->nearest, fmax(survey->farthest * 1e-5, planner->plans->rules.rounding));
    survey->farthest = fmax(survey->farthest, survey->nearest * 1.01);
    planner->survey = survey;
    planner->whole = (gn_body){survey->patches, survey->patch_count};
    bool has_cascades = shadow->emitter.is_distant && shadow->technique.cascades > 1;
    if (has_cascades || shadow->technique.warp != GN_WARP_NONE)
        return gn_view_survey_weigh(shadow, survey);
    return GN_OK;
}

gn_status gn_map_plan_all(const gn_shadow *shadow, const gn_focus *focus, gn_map_plans *plans)
{
    gn_bounds casters = caster_box(shadow->world);
    gn_bounds receivers = receiver_box(shadow->world, casters, focus->bounds);
    *plans = (gn_map_plans){.rules = rules_of(shadow, casters)};
    gn_patch corners[8];
    gn_planner planner = {shadow, plans, casters, .whole = gn_body_of_box(receivers, corners)};
    if (focus->view && focus->view->width && focus->view->height)
        set_view(&planner, focus->view);

    gn_view_survey survey = {0};
    gn_status status = GN_OK;
    if (planner.view && shadow->technique.fit == GN_FIT_TIGHT)
        status = survey_view(&planner, receivers, &survey);

    if (status == GN_OK)
        (shadow->emitter.is_distant ? gn_plan_sun : gn_plan_lamp)(&planner);
    gn_view_survey_release(shadow->context, &survey);
    return status;
}
