/* The maps of a light that has a position: one perspective if that holds all receivers that it can
 * reach, and otherwise a cube. The faces of a cube overlap by the filter's reach, so no tap crosses
 * an edge and there are no seams. */
#include "techniques/map/plan.h"

/* The tangent of half the widest cone of receivers that gets one map in place of a cube. */
#define NARROW 0.6

/* Room for penumbras, in tangents: what a cube's faces get, and the most that one map does. */
#define CUBE_PENUMBRA 0.25
#define WIDEST_PENUMBRA 1.0

/* Keeps a texel's depth well above the rounding of a float. */
#define LEAST_TEXEL 0x1p-19
#define LEAST_TEXEL_ROUNDINGS 4

static gn_vec3 lamp_centre(const gn_planner *planner)
{
    return gn_vec3_sub(planner->shadow->light.position, planner->shadow->world->origin);
}

static gn_span distances_of(const gn_light_space *space, gn_vec3 direction, gn_body body)
{
    double row[4] = {direction.x, direction.y, direction.z, -gn_vec3_dot(direction, space->origin)};
    return gn_body_span(body, row);
}

/* Half the angle that the light spans at the nearest caster that is likely. */
static double penumbra_reach(const gn_planner *planner, double receiver_distance)
{
    if (!gn_map_is_soft(planner->shadow))
        return 0;
    const gn_emitter *emitter = &planner->shadow->emitter;
    double radius = emitter->radius;
    if (emitter->shape == GN_EMITTER_RECT)
        radius = gn_vec3_length(gn_vec3_from_floats(emitter->axes[0])) +
                 gn_vec3_length(gn_vec3_from_floats(emitter->axes[1]));
    gn_vec3 centre = lamp_centre(planner);
    gn_vec3 to_casters = gn_vec3_sub(gn_bounds_nearest_point(planner->casters, centre), centre);
    return fmin(radius / fmax(gn_vec3_length(to_casters), receiver_distance / 4), WIDEST_PENUMBRA);
}

/* `limit` is the tangent of half the cone beyond which receivers need no map. */
static void add_perspective(const gn_planner *planner, const gn_light_space *space,
                            const gn_reaches *receivers, double limit)
{
    const gn_fit_rules *rules = &planner->plans->rules;
    gn_span distances = distances_of(space, space->axis, planner->whole);
    double penumbra = penumbra_reach(planner, distances.low);
    double least_texel = LEAST_TEXEL;
    if (distances.high > rules->rounding)
        least_texel += LEAST_TEXEL_ROUNDINGS * rules->rounding / distances.high;
    least_texel = fmin(least_texel, 2 / rules->size);

    gn_reaches lit, cone;
    for (int side = 0; side < GN_OUTLINE_SIDES; side++) {
        cone.toward[side] = limit + penumbra + least_texel;
        lit.toward[side] = fmin(receivers->toward[side], limit) + penumbra + least_texel;
    }
    gn_outline outline = gn_outline_within(&lit);
    bool is_in_focus = outline.count > 0 && distances.high > 0;
    if (!is_in_focus)
        outline = gn_outline_within(&cone);
    const gn_view_survey *survey = planner->survey;
    gn_span depths = survey ? (gn_span){survey->nearest, survey->farthest} : gn_span_empty();
    gn_map_fit fit = gn_plan_fit(planner, space, &outline, planner->whole, depths, least_texel);
    gn_plan_add(planner, GN_MAP_PERSPECTIVE, &fit, planner->whole)->is_in_focus = is_in_focus;
}

/* Adds one map that is aimed at the receivers, if they lie in a cone narrower than `limit`. */
static bool add_if_narrow(const gn_planner *planner, double limit)
{
    gn_vec3 centre = lamp_centre(planner);
    gn_bounds directions = gn_bounds_empty();
    for (size_t i = 0; i < planner->whole.count; i++)
        directions = gn_bounds_include(
            directions, gn_vec3_normalize(gn_vec3_sub(planner->whole.patches[i].centre, centre)));
    gn_vec3 axis = gn_bounds_centre(directions);
    if (gn_vec3_length(axis) < 0.5)
        return false;
    gn_light_space space = gn_light_space_make(centre, axis, true);
    gn_reaches reaches = gn_reaches_of(&space, planner->whole);
    for (int side = 0; side < GN_OUTLINE_SIDES; side++)
        if (reaches.toward[side] > limit)
            return false;
    add_perspective(planner, &space, &reaches, limit);
    return true;
}

/* False if all receivers, or all of a spot's cone, lie beyond one side of the face. */
static bool is_face_in_focus(const gn_planner *planner, const gn_light_space *face)
{
    const gn_light *light = &planner->shadow->light;
    gn_vec3 aim = gn_vec3_normalize(gn_vec3_sub(light->target, light->position));
    for (int side = 0; side < 4; side++) {
        gn_vec3 inward = gn_vec3_normalize(
            gn_vec3_step(face->axis, side < 2 ? face->u : face->v, side % 2 ? -1 : 1));
        if (distances_of(face, inward, planner->whole).high < 0)
            return false;
        if (light->kind == GN_LIGHT_SPOT && light->cone < 180 &&
            gn_vec3_dot(inward, aim) < -sin(gn_radians(light->cone) / 2))
            return false;
    }
    return true;
}

static void add_cube(const gn_planner *planner)
{
    static const gn_vec3 axes[] = {{1, 0, 0},  {-1, 0, 0}, {0, 1, 0},
                                   {0, -1, 0}, {0, 0, 1},  {0, 0, -1}};
    gn_map_plans *plans = planner->plans;
    double half = 1 + (gn_map_is_soft(planner->shadow) ? CUBE_PENUMBRA : 0), farthest = 0;
    gn_map_window window = {.x = {-half, half}, .y = {-half, half}};
    for (size_t i = 0; i < GN_COUNT(axes); i++) {
        gn_light_space face = gn_light_space_make(lamp_centre(planner), axes[i], true);
        gn_map_fit fit = gn_fit_window(&plans->rules, &face, &window);
        fit.border += (half - 1) / fit.texel_x;
        gn_map_plan *plan = gn_plan_add(planner, GN_MAP_CUBE_FACE, &fit, planner->whole);
        plan->is_in_focus = is_face_in_focus(planner, &face);
        farthest = fmax(farthest, plan->distances.high);
    }

    /* One range for all faces, so that they leak alike, and one that a moving view seldom changes.
     */
    farthest = exp2(ceil(2 * log2(fmax(farthest, plans->rules.rounding))) / 2);
    for (size_t i = 0; i < plans->count; i++) {
        plans->maps[i].distances = (gn_span){0, farthest};
        plans->maps[i].is_fixed = true;
    }
}

void gn_plan_lamp(const gn_planner *planner)
{
    const gn_light *light = &planner->shadow->light;
    if (gn_map_needs_cube(light)) {
        if (!add_if_narrow(planner, NARROW))
            add_cube(planner);
        return;
    }
    gn_light_space space = gn_light_space_make(lamp_centre(planner),
                                               gn_vec3_sub(light->target, light->position), true);
    gn_reaches reaches = gn_reaches_of(&space, planner->whole);
    add_perspective(planner, &space, &reaches, tan(gn_radians(light->cone) / 2));
}
