/* Deep shadow maps (Lokovic and Veach, 2000): each texel holds the light that is left at every
 * depth, averaged over several rays. The maps are fitted just as plain shadow maps are.
 *
 * The light at a point is the product of what surfaces and media leave of it, and each factor has
 * maps of its own. Surfaces need a bias, and as many texels as the focus can get. Media must have
 * no bias, and need no more texels than they have cells, wherever the focus is. */
#include "base/memory.h"
#include "scene/kinds/smoke.h"
#include "techniques/map/frame.h"

#include <pthread.h>

#define MAX_SIZE 8192

#define LEAST_SIZE 16

/* From this size on, the six faces of a cube have half of it. */
#define LEAST_HALVED_SIZE 1024

/* A map of media is never coarser than these, for the sharp faces of a uniform volume. */
#define LEAST_MEDIA_SHARE 0.1 /* of `size` */
#define LEAST_MEDIA_SIZE 128

/* Where the maps of surfaces, or of media, look. */
typedef struct layout {
    gn_map_plans plans;
    uint32_t size, samples;
    bool follows_focus, is_drawn;
} layout;

typedef struct deep_state {
    layout surfaces, media;
    gn_deep_lookup lookup;
    pthread_mutex_t lock; /* the first query draws, unless a focus came before it */
} deep_state;

/* The plain map with the same reach: a blend of two texels that are each a texel wide. */
static gn_shadow as_plain_map(const gn_shadow *shadow, uint32_t size)
{
    gn_shadow plain = *shadow;
    plain.technique = (gn_technique){.kind = GN_TECHNIQUE_MAP,
                                     .size = size,
                                     .cascades = 1,
                                     .filter = GN_FILTER_PCF,
                                     .width = 2,
                                     .bias = GN_AUTO,
                                     .slope = 0.5}; /* from a texel's centre to its samples */
    return plain;
}

static gn_status plan(const gn_shadow *shadow, const gn_focus *focus, layout *maps)
{
    gn_shadow plain = as_plain_map(shadow, maps->size);
    gn_map_plans plans;
    GN_TRY(gn_map_plan_all(&plain, focus, &plans));
    if (plans.count > 1 && maps->size >= LEAST_HALVED_SIZE) {
        plain.technique.size /= 2;
        GN_TRY(gn_map_plan_all(&plain, focus, &plans));
    }
    maps->is_drawn &= plans.count == maps->plans.count;
    for (size_t i = 0; maps->is_drawn && i < plans.count; i++)
        maps->is_drawn = plans.maps[i].is_in_focus == maps->plans.maps[i].is_in_focus &&
                         gn_fits_are_equal(&plans.maps[i].fit, &maps->plans.maps[i].fit);
    maps->plans = plans;
    return GN_OK;
}

/* A fit has no warp, so its x and y rows are a texel's sides plus some multiple of its w row. */
static void aim_lens(const gn_shadow *shadow, const gn_map_plan *plan, gn_deep_pass *pass)
{
    const gn_map_fit *fit = &plan->fit;
    gn_lens *lens = &pass->lens;
    *lens = (gn_lens){.forward = gn_row_direction(fit->distance),
                      .far_plane = INFINITY,
                      .is_perspective = plan->kind != GN_MAP_ORTHOGRAPHIC};
    if (lens->is_perspective) {
        lens->eye = gn_vec3_sub(shadow->light.position, shadow->world->origin);
        lens->near_plane = -gn_row_apply(fit->near_plane, lens->eye);
    } else {
        double enter, leave;
        gn_world_span(shadow->world, &(gn_ray){lens->eye, lens->forward}, &enter, &leave);
        lens->eye = gn_vec3_scale(lens->forward, enter);
        pass->eye_key = gn_row_apply(fit->projection.z, lens->eye);
    }
    const double *rows[] = {fit->projection.x, fit->projection.y};
    gn_vec3 *steps[] = {&lens->across, &lens->down};
    for (int i = 0; i < 2; i++) {
        double along = gn_vec3_dot(gn_row_direction(rows[i]), lens->forward);
        gn_vec3 aside = gn_vec3_step(gn_row_direction(rows[i]), lens->forward, -along);
        gn_vec3 side = gn_vec3_scale(aside, 1 / gn_vec3_dot(aside, aside));
        double axis_texel = lens->is_perspective ? along : gn_row_apply(rows[i], lens->eye);
        lens->whole_corner = gn_vec3_step(lens->whole_corner, side, -axis_texel);
        *steps[i] = gn_vec3_scale(side, 1 / (double)pass->grid);
    }
}

static gn_status draw_map(const gn_shadow *shadow, const layout *maps, size_t index,
                          bool is_of_media, gn_deep_map *map)
{
    size_t size = (size_t)maps->plans.rules.size;
    gn_resident_drop(shadow->context, &map->resident);
    GN_TRY(GN_RESERVE(shadow->context, map->texels, size * size));
    if (!is_of_media) {
        GN_TRY(GN_RESERVE(shadow->context, map->depths.texels, 2 * size * size));
        map->depths = (gn_texel_array){map->depths.texels, (int32_t)size, size * size};
    }
    gn_frame_place(&map->frame, shadow, &maps->plans, index);
    gn_deep_pass pass = {.world = shadow->world,
                         .is_of_media = is_of_media,
                         .size = size,
                         .grid = 1,
                         .tolerance = (float)shadow->technique.tolerance,
                         .map = map};
    while (pass.grid * pass.grid < maps->samples)
        pass.grid *= 2;
    aim_lens(shadow, &maps->plans.maps[index], &pass);
    return gn_context_cpu(shadow->context)->draw_deep_map(&pass);
}

static gn_status draw_maps(const gn_shadow *shadow, layout *maps, bool is_of_media,
                           gn_deep_maps *drawn)
{
    if (maps->is_drawn)
        return GN_OK;
    drawn->count = 0;
    drawn->is_complete = !maps->follows_focus;
    for (size_t i = 0; i < maps->plans.count; i++)
        if (maps->plans.maps[i].is_in_focus)
            GN_TRY(draw_map(shadow, maps, i, is_of_media, &drawn->maps[drawn->count++]));
    maps->is_drawn = true;
    return GN_OK;
}

static gn_status draw_all(const gn_shadow *shadow)
{
    deep_state *state = shadow->state;
    pthread_mutex_lock(&state->lock);
    gn_status status = draw_maps(shadow, &state->surfaces, false, &state->lookup.surfaces);
    if (status == GN_OK)
        status = draw_maps(shadow, &state->media, true, &state->lookup.media);
    pthread_mutex_unlock(&state->lock);
    return status;
}

typedef struct contents {
    bool has_surfaces;
    gn_bounds media; /* in the caller's coordinates */
    double finest_cell;
} contents;

static contents contents_of(const gn_world *world)
{
    contents found = {false, gn_bounds_empty(), INFINITY};
    for (uint32_t i = 0; i < world->placement_count; i++) {
        const gn_shape *shape = world->placements[i].shape;
        found.has_surfaces |= shape->kind != GN_KIND_SMOKE;
        if (shape->kind != GN_KIND_SMOKE)
            continue;
        gn_transform to_world = gn_transform_translation(world->origin);
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 4; column++)
                to_world.m[row][column] = world->placements[i].to_local[row][column] +
                                          (column == 3 ? to_world.m[row][3] : 0);
        quad low = shape->box.low, high = shape->box.high;
        gn_bounds box = {{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
        found.media = gn_bounds_union(found.media, gn_transform_bounds(&to_world, box));
        const gn_bricks *bricks = shape->data;
        for (int axis = 0; axis < 3; axis++)
            found.finest_cell =
                fmin(found.finest_cell,
                     gn_vec3_length(gn_transform_vector(&to_world, bricks->edges[axis])));
    }
    return found;
}

/* Media that are too large for a texel a cell follow the focus, as surfaces do. Within a texel
 * that is no larger than a cell there is no detail to average, and more rays would only blur. */
static gn_status plan_media(const gn_shadow *shadow, const contents *found, layout *maps)
{
    double cells = ceil(gn_vec3_length(gn_bounds_size(found->media)) / found->finest_cell);
    double most = shadow->technique.size, least = fmax(LEAST_MEDIA_SHARE * most, LEAST_MEDIA_SIZE);
    maps->size = (uint32_t)fmin(fmax(cells, least), most);
    maps->follows_focus = cells > most;
    maps->samples = maps->follows_focus ? shadow->technique.samples : 1;
    return plan(shadow, &(gn_focus){.bounds = &found->media}, maps);
}

/* Nothing is drawn yet, since a focus is likely to follow. */
static gn_status prepare(gn_shadow *shadow)
{
    deep_state *state = shadow->state;
    pthread_mutex_init(&state->lock, NULL);
    gn_shadow plain = as_plain_map(shadow, shadow->technique.size);
    state->lookup.filtering = gn_filtering_of(&plain);
    contents found = contents_of(shadow->world);
    if (!gn_bounds_is_empty(found.media))
        GN_TRY(plan_media(shadow, &found, &state->media));
    state->surfaces.size = shadow->technique.size;
    state->surfaces.samples = shadow->technique.samples;
    state->surfaces.follows_focus = found.has_surfaces;
    return found.has_surfaces ? plan(shadow, &(gn_focus){0}, &state->surfaces) : GN_OK;
}

static void release(gn_shadow *shadow)
{
    deep_state *state = shadow->state;
    for (size_t i = 0; i < 2 * (size_t)GN_MAX_MAPS; i++) {
        gn_deep_map *map = &(i % 2 ? &state->lookup.media : &state->lookup.surfaces)->maps[i / 2];
        gn_resident_drop(shadow->context, &map->resident);
        gn_release(shadow->context, map->texels);
        gn_release(shadow->context, map->knots);
        gn_release(shadow->context, map->depths.texels);
    }
    pthread_mutex_destroy(&state->lock);
}

static gn_status refocus(gn_shadow *shadow, const gn_focus *focus)
{
    deep_state *state = shadow->state;
    if (state->surfaces.follows_focus)
        GN_TRY(plan(shadow, focus, &state->surfaces));
    if (state->media.follows_focus)
        GN_TRY(plan(shadow, focus, &state->media));
    return draw_all(shadow);
}

static gn_status run_query(const gn_shadow *shadow, const gn_query *query)
{
    const deep_state *state = shadow->state;
    GN_TRY(draw_all(shadow));
    return shadow->device->look_up_deep_maps(query, &state->lookup);
}

static gn_status take(const gn_shadow *shadow, gn_take *made)
{
    made->kind = GN_TAKE_DEEP_MAPS;
    made->deep_maps = &((const deep_state *)shadow->state)->lookup;
    return draw_all(shadow);
}

#define FIELD(name) offsetof(gn_technique, name)

static const gn_option options[] = {
    {"size", GN_OPTION_INTEGER, FIELD(size), "2048", LEAST_SIZE, MAX_SIZE, NULL,
     "texels along a side of a map; a large cube's faces have half"},
    {"samples", GN_OPTION_INTEGER, FIELD(samples), "4", 1, 64, NULL,
     "rays through each texel, rounded up to 1, 4, 16 or 64"},
    {"tolerance", GN_OPTION_NUMBER, FIELD(tolerance), "0.02", 0.001, 0.5, NULL,
     "how far compression may move a texel's V at any depth"},
};

const gn_technique_row gn_deep_technique = {
    .info = {{"deep", "keeps the light left at every depth: for hair, smoke and glass", options,
              GN_COUNT(options)},
             GN_CAN_QUERY_POINTS | GN_CAN_OPAQUE_KINDS | GN_CAN_TRANSMIT | GN_CAN_SMOKE |
                 GN_CAN_BLUR_MOTION | GN_CAN_BASIC_EFFECTS | GN_CAN_FOG | GN_CAN_CAST_ANYWHERE},
    .state_size = sizeof(deep_state),
    .prepare = prepare,
    .release = release,
    .focus = refocus,
    .query = run_query,
    .take = take,
};
