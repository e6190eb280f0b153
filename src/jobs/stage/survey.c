/* Judges a model from its elevations: small orthographic views of its bounds along each axis. */
#include "jobs/stage/survey.h"

#include "base/maths.h"
#include "base/memory.h"

/* What one side shows. Shares are of the whole side, and depths of the bounds' own. */
typedef struct elevation {
    double cover;      /* the share in which anything is seen */
    double depth;      /* the mean depth of that */
    double near_level; /* the share that faces the viewer squarely, in the nearest quarter */
    double far_level;  /* the same in the farthest quarter */
} elevation;

gn_status gn_survey_begin(const gn_model *model, const gn_scene *scene, gn_survey *survey)
{
    *survey = (gn_survey){.model = model,
                          .scene = scene,
                          .bounds = gn_model_bounds(model),
                          .sweep = gn_bounds_empty()};
    if (gn_bounds_is_empty(survey->bounds))
        survey->bounds = (gn_bounds){{0, 0, 0}, {0, 0, 0}};
    double diagonal = gn_vec3_length(gn_bounds_size(survey->bounds));
    survey->size = diagonal > 0 ? diagonal : 1;
    survey->thumbnail = gn_allocate(model->context, 1, sizeof *survey->thumbnail);
    return survey->thumbnail ? GN_OK : GN_ERROR_MEMORY;
}

void gn_survey_end(gn_survey *survey)
{
    gn_release(survey->model->context, survey->thumbnail);
}

double gn_survey_extent(const gn_survey *survey, gn_vec3 axis)
{
    return fabs(gn_vec3_dot(gn_bounds_size(survey->bounds), axis));
}

double gn_survey_bottom(const gn_survey *survey)
{
    return gn_vec3_dot(survey->bounds.min, survey->up);
}

static gn_status take_elevation(gn_survey *survey, gn_vec3 outward, elevation *side)
{
    gn_vec3 up = {outward.z, outward.x, outward.y}, across = {outward.y, outward.z, outward.x};
    double width = gn_survey_extent(survey, across), height = gn_survey_extent(survey, up);
    double depth = gn_survey_extent(survey, outward), gap = survey->size / 100;
    *side = (elevation){0};
    if (width == 0 || height == 0)
        return GN_OK;

    gn_vec3 centre = gn_bounds_centre(survey->bounds);
    gn_camera camera = gn_camera_look_at(gn_vec3_step(centre, outward, depth / 2 + gap), centre);
    camera.up = up;
    camera.ortho = height;
    const gn_thumbnail *picture = survey->thumbnail;
    GN_TRY(gn_thumbnail_take(survey->scene, &camera, width / height, survey->thumbnail));

    double pixel = 1 / (double)picture->count, slack = gap / 100;
    for (const gn_hit *hit = picture->hits; hit < picture->hits + picture->count; hit++) {
        if (hit->mesh == GN_NONE)
            continue;
        double within = hit->distance - gap;
        bool is_level = gn_vec3_dot(gn_vec3_from_floats(hit->normal), outward) > 0.95;
        side->cover += pixel;
        side->depth += within / (depth + slack) / (double)picture->hit_count;
        side->near_level += is_level && within < depth / 4 + slack ? pixel : 0;
        side->far_level += is_level && within > depth * 3 / 4 - slack ? pixel : 0;
    }
    return GN_OK;
}

/* The shorter side of the bounds' footprint. */
static double breadth(const gn_survey *survey, gn_vec3 up)
{
    return fmin(gn_survey_extent(survey, (gn_vec3){up.z, up.x, up.y}),
                gn_survey_extent(survey, (gn_vec3){up.y, up.z, up.x}));
}

/* A terrain is wide, covers its footprint, and is one sheet: its top and underside coincide. */
static bool is_terrain(const gn_survey *survey, gn_vec3 up, elevation top, elevation bottom)
{
    return top.cover > 0.7 && top.depth + bottom.depth > 0.8 &&
           gn_survey_extent(survey, up) < breadth(survey, up) / 2;
}

/* How much speaks for `up` being up. */
static gn_status score_up(gn_survey *survey, gn_vec3 up, const gn_camera *camera, double *score)
{
    elevation top, bottom;
    GN_TRY(take_elevation(survey, up, &top));
    GN_TRY(take_elevation(survey, gn_vec3_scale(up, -1), &bottom));
    *score = bottom.near_level + top.far_level / 4 + is_terrain(survey, up, top, bottom);

    /* A scan has no base: a flat side is a wall. It is hollow below, and more often has z up. */
    const gn_model *model = survey->model;
    if (model->mesh_count && model->meshes[0].kind && model->meshes[0].kind->is_scan)
        *score += bottom.depth - top.depth - bottom.near_level + 0.15 * up.z;

    /* Modellers stand things on the origin, and cameras and lights above them. */
    double low = gn_vec3_dot(survey->bounds.min, up);
    *score += fabs(low) < survey->size / 1000 ? 0.25 : 0;
    if (camera) {
        *score += 1.5 * (gn_vec3_dot(gn_vec3_normalize(camera->up), up) > 0.9 && top.cover > 0 &&
                         gn_vec3_dot(camera->eye, up) > low);
        *score -= gn_vec3_dot(camera->eye, up) < low ? 0.3 : 0;
    }
    if (survey->model->light_count && survey->model->lights->kind != GN_LIGHT_SKY) {
        const gn_light *light = survey->model->lights;
        bool is_above = light->kind == GN_LIGHT_SUN ? gn_vec3_dot(light->toward, up) > 0
                                                    : gn_vec3_dot(light->position, up) > low;
        *score += is_above ? 0.5 : 0;
    }
    return GN_OK;
}

gn_status gn_survey_guess_up(gn_survey *survey, const gn_camera *camera, gn_up_axis *up)
{
    double y, z;
    GN_TRY(score_up(survey, (gn_vec3){0, 1, 0}, camera, &y));
    GN_TRY(score_up(survey, (gn_vec3){0, 0, 1}, camera, &z));
    *up = z > y + 0.15 ? GN_UP_Z : GN_UP_Y; /* y is the more common among files that do not say */
    return GN_OK;
}

/* A room with a wall left out, as on a stage, is hollow from that side and shut from the others. */
static gn_status find_open_side(gn_survey *survey)
{
    const gn_vec3 sides[] = {
        survey->front, gn_vec3_scale(survey->front, -1), {1, 0, 0}, {-1, 0, 0}};
    gn_vec3 open_side = {0, 0, 0};
    size_t shut = 0;
    for (size_t i = 0; i < GN_COUNT(sides); i++) {
        elevation side;
        GN_TRY(take_elevation(survey, sides[i], &side));
        if (side.cover < 0.9)
            return GN_OK;
        shut += side.depth < 0.15;
        if (side.depth > 0.4)
            open_side = sides[i];
    }
    if (shut == GN_COUNT(sides) - 1)
        survey->open_side = open_side;
    return GN_OK;
}

static size_t count_terrain_cells(const gn_model *model)
{
    size_t cells = 0;
    for (size_t i = 0; i < model->mesh_count; i++)
        if (model->meshes[i].kind && model->meshes[i].kind->is_ground)
            cells += model->meshes[i].kind->count(&model->meshes[i]);
    return cells;
}

gn_status gn_survey_study(gn_survey *survey)
{
    bool is_z_up = survey->model->up == GN_UP_Z;
    gn_vec3 up = survey->up = is_z_up ? (gn_vec3){0, 0, 1} : (gn_vec3){0, 1, 0};
    survey->front = is_z_up ? (gn_vec3){0, -1, 0} : (gn_vec3){0, 0, 1};
    elevation top, bottom;
    GN_TRY(take_elevation(survey, up, &top));
    GN_TRY(take_elevation(survey, gn_vec3_scale(up, -1), &bottom));
    if (bottom.near_level > 0.9)
        GN_TRY(find_open_side(survey));

    /* A box has a base too, but only a floor can be seen from above. A cup is not squat. */
    bool is_squat = gn_survey_extent(survey, up) < 0.8 * breadth(survey, up);
    bool has_floor = bottom.near_level > 0.5 && top.far_level > (is_squat ? 0.01 : 0.5);
    survey->terrain_cells = count_terrain_cells(survey->model);
    survey->has_ground = has_floor || survey->terrain_cells ||
                         is_terrain(survey, up, top, bottom) ||
                         gn_vec3_length(survey->open_side) > 0;
    return GN_OK;
}
