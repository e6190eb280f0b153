/* Decides, for a light and a focus, how many maps there are and where each looks. */
#ifndef GN_TECHNIQUES_MAP_PLAN_H
#define GN_TECHNIQUES_MAP_PLAN_H

#include "techniques/map/fit.h"

typedef struct gn_map_plan {
    gn_map_kind kind;
    gn_map_fit fit;
    bool is_in_focus;
    double fade_start, fade_end; /* depths in the view */

    /* The distances that a prefiltered map spans: from the nearest caster to the farthest
     * receiver. Unless `is_fixed`, the near end moves up to the casters that were drawn. */
    gn_span distances;
    bool is_fixed;
} gn_map_plan;

typedef struct gn_map_plans {
    gn_map_plan maps[GN_MAX_MAPS];
    size_t count;
    double view_depth[4]; /* a row: depth along the view's axis */
    gn_fit_rules rules;
} gn_map_plans;

/* With `auto` settled. */
gn_map_filter gn_map_filter_of(const gn_shadow *shadow);

/* Whether penumbras follow the light's size. */
bool gn_map_is_soft(const gn_shadow *shadow);

/* How far the filter reads from a receiver, in texels. */
double gn_map_reach_of(const gn_shadow *shadow);

/* The texels that a receiver needs around it: the filter's reach, also after a step off a cliff. */
double gn_map_border_of(const gn_shadow *shadow);

/* Whether the light shines too widely for one perspective. */
bool gn_map_needs_cube(const gn_light *light);

gn_status gn_map_plan_all(const gn_shadow *shadow, const gn_focus *focus, gn_map_plans *plans);

/* What the planning of suns and lamps shares. Everything is in the local frame. */
typedef struct gn_planner {
    const gn_shadow *shadow;
    gn_map_plans *plans;
    gn_bounds casters;
    gn_body whole;          /* all receivers in focus */
    const gn_view *view;    /* or NULL */
    gn_lens lens;           /* of the view */
    gn_view_survey *survey; /* NULL unless the fit is tight and the view sees something */
} gn_planner;

void gn_plan_sun(const gn_planner *planner);
void gn_plan_lamp(const gn_planner *planner);

gn_body gn_body_of_box(gn_bounds box, gn_patch corners[8]);

/* The span of a row over a body, whose direction has unit length. */
gn_span gn_body_span(gn_body body, const double row[4]);

/* A map of a body's outline, with the technique's warp if the body, at `depths`, is in view. */
gn_map_fit gn_plan_fit(const gn_planner *planner, const gn_light_space *space,
                       const gn_outline *outline, gn_body body, gn_span depths, double least_texel);

/* Appends a map for `body`, which serves receivers at any depth. */
gn_map_plan *gn_plan_add(const gn_planner *planner, gn_map_kind kind, const gn_map_fit *fit,
                         gn_body body);

#endif
