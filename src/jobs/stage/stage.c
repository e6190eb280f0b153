/* Chooses among a few cameras and suns by how much of a thumbnail each lights, adds a ground, and
 * meters the exposure as a photographer would: on the highlights. */
#include <gnomon/stage.h>

#include "base/memory.h"
#include "jobs/float4.h"
#include "jobs/lighting.h"
#include "jobs/stage/framing.h"
#include "jobs/stage/shafts.h"
#include "model/baked.h"
#include "model/model.h"
#include "techniques/technique.h"

#include <gnomon/render.h>

#include <stdlib.h>

#define METERED_QUANTILE 0.9  /* of the lit pixels */
#define TERRAIN_LIT_SHARE 0.9 /* the most that is left in the sun */
#define SHAFT_DARKNESS 0.4    /* of the usual indoor light */
#define SHAFT_EXPOSURE 1.8    /* times the metered one */
#define FLOOR_GAP 1e-4        /* of the diagonal */
#define METERED_PATHS 16
#define METERED_LEVEL 0.85 /* what they are brought to */

static const gn_vec3 indoor_ambient = {0.03, 0.04, 0.06}, indoor_fill = {0.12, 0.135, 0.17};

typedef struct shot {
    gn_camera camera;
    gn_light sun;  /* if the model has no light */
    double cover;  /* the share of the picture that shows the model */
    double lit;    /* the share of that which direct light reaches */
    double detail; /* the share of it that shows another triangle than the pixel before */
} shot;

typedef struct stager {
    gn_survey survey;
    double aspect;
    uint32_t bounces;
    bool shows_shafts; /* of light in fog, against shadow */
    float visibility[GN_THUMBNAIL_PIXELS];
    float bounced[GN_THUMBNAIL_PIXELS][3], direct[GN_THUMBNAIL_PIXELS][3];
    double levels[GN_THUMBNAIL_PIXELS]; /* of direct light, in the last thumbnail */
} stager;

static double brightest_channel(const gn_source *emitter)
{
    return fmax(emitter->color.x, fmax(emitter->color.y, emitter->color.z));
}

static gn_status add_levels(stager *job, const gn_light *light)
{
    const gn_thumbnail *picture = job->survey.thumbnail;
    gn_technique technique = gn_technique_default(GN_TECHNIQUE_RAY);
    technique.samples = light->kind == GN_LIGHT_SKY ? 8 : 4;
    gn_shadow *shadow;
    GN_TRY(gn_shadow_create_on_cpu(job->survey.scene, light, &technique, &shadow));
    gn_receivers receivers = gn_receivers_of_view(&picture->view, picture->hits);
    gn_status status = gn_shadow_query(shadow, &receivers, job->visibility);
    gn_shadow_destroy(shadow);

    gn_source emitter = gn_source_of(light);
    for (size_t i = 0; status == GN_OK && i < picture->count; i++) {
        const gn_hit *hit = &picture->hits[i];
        if (hit->mesh != GN_NONE)
            job->levels[i] += brightest_channel(&emitter) * job->visibility[i] *
                              gn_source_irradiance(&emitter, gn_hit_position(hit),
                                                   gn_vec3_from_floats(hit->normal));
    }
    return status;
}

/* Fills `levels`, and counts the pixels that have any light. */
static gn_status illuminate(stager *job, const gn_light *lights, size_t count, size_t *lit)
{
    size_t pixels = job->survey.thumbnail->count;
    for (size_t i = 0; i < pixels; i++)
        job->levels[i] = 0;
    for (size_t i = 0; i < count; i++)
        GN_TRY(add_levels(job, &lights[i]));
    *lit = 0;
    for (size_t i = 0; i < pixels; i++)
        *lit += job->levels[i] > 0;
    return GN_OK;
}

static gn_light sun_at(const gn_survey *survey, gn_vec3 back, double azimuth, double elevation)
{
    gn_vec3 toward = gn_frame_direction(survey, back, azimuth, elevation);
    double angle = survey->terrain_cells ? 0.53 : 2;
    /* Smoke has soft shadows under any sun, and each sample of a wide one is a march through it. */
    if (gn_scene_needs(survey->scene) & GN_CAN_SMOKE)
        angle = 0;
    gn_light sun = gn_light_sun(gn_vec3_round_below(toward, 1, 2), angle);
    sun.color = (gn_vec3){1, 0.94, 0.84};
    return sun;
}

/* Gentle land shows its form only when the sun is low enough for its slopes to cast shadows. */
static gn_status lower_sun(stager *job, gn_vec3 back, shot *view, size_t *lit)
{
    static const double elevations[] = {35, 25, 18, 12, 8, 5, 3, 2};
    for (size_t i = 0; i < GN_COUNT(elevations); i++) {
        view->sun = sun_at(&job->survey, back, -80, elevations[i]);
        GN_TRY(illuminate(job, &view->sun, 1, lit));
        if ((double)*lit <= TERRAIN_LIT_SHARE * (double)job->survey.thumbnail->hit_count)
            break;
    }
    return GN_OK;
}

/* The level direction behind a camera. */
static gn_vec3 level_back(const gn_survey *survey, const gn_camera *camera)
{
    gn_vec3 back = gn_vec3_sub(camera->eye, camera->target);
    back = gn_vec3_step(back, survey->up, -gn_vec3_dot(back, survey->up));
    return gn_vec3_length(back) > 0 ? gn_vec3_normalize(back) : survey->front;
}

/* Side light shows both form and shadows. The later suns reach into courtyards and rooms. */
static gn_status choose_sun(stager *job, shot *view, size_t *most_lit)
{
    static const struct {
        double azimuth, elevation; /* from the camera, to its right */
    } suns[] = {{-80, 44}, {80, 44}, {-35, 50}, {-18, 20}, {-35, 72}};
    const gn_survey *survey = &job->survey;
    gn_vec3 back = level_back(survey, &view->camera);
    if (survey->terrain_cells)
        return lower_sun(job, back, view, most_lit);
    *most_lit = 0;
    for (size_t i = 0; i < GN_COUNT(suns); i++) {
        gn_light sun = sun_at(survey, back, suns[i].azimuth, suns[i].elevation);
        size_t lit;
        GN_TRY(illuminate(job, &sun, 1, &lit));
        if (i == 0 || lit > *most_lit) {
            view->sun = sun;
            *most_lit = lit;
        }
        if (2 * lit >= survey->thumbnail->hit_count)
            break;
    }
    return GN_OK;
}

static gn_status try_camera(stager *job, const gn_camera *camera, shot *view)
{
    const gn_model *model = job->survey.model;
    const gn_thumbnail *picture = job->survey.thumbnail;
    *view = (shot){.camera = *camera};
    GN_TRY(gn_thumbnail_take(job->survey.scene, camera, job->aspect, job->survey.thumbnail));
    size_t lit, changes = 0;
    GN_TRY(model->light_count ? illuminate(job, model->lights, model->light_count, &lit)
                              : choose_sun(job, view, &lit));
    for (const gn_hit *hit = picture->hits + 1; hit < picture->hits + picture->count; hit++)
        changes += hit->mesh != GN_NONE && hit->triangle != hit[-1].triangle;

    double seen = fmax((double)picture->hit_count, 1);
    view->cover = (double)picture->hit_count / (double)picture->count;
    view->lit = (double)lit / seen;
    view->detail = (double)changes / seen;
    return GN_OK;
}

/* A building is shown from inside if light gets there, and the outside is plainer or dark. */
static gn_status choose_shot(stager *job, shot *best, bool *is_indoors)
{
    gn_camera cameras[GN_INSIDE_VIEWS] = {gn_frame_from_outside(&job->survey, job->aspect)};
    GN_TRY(try_camera(job, &cameras[0], best));
    shot outside = *best;
    size_t count;
    GN_TRY(gn_frame_from_inside(&job->survey, cameras, &count));
    for (size_t i = 0; i < count; i++) {
        shot inside;
        GN_TRY(try_camera(job, &cameras[i], &inside));
        bool is_worthwhile = inside.cover > 0.8 && inside.lit > 0.03 &&
                             (inside.detail > 1.5 * outside.detail || outside.lit < 0.01);
        if (is_worthwhile && (!*is_indoors || inside.lit > best->lit)) {
            *best = inside;
            *is_indoors = true;
        }
    }
    return GN_OK;
}

static bool wants_ground(const gn_survey *survey, const gn_camera *camera, gn_ground choice)
{
    const gn_model *model = survey->model;
    if (choice != GN_GROUND_AUTO)
        return choice == GN_GROUND_ON;
    double level = gn_survey_bottom(survey);
    bool is_clear = gn_vec3_dot(camera->eye, survey->up) > level;
    for (const gn_light *light = model->lights; light < model->lights + model->light_count; light++)
        if (light->kind != GN_LIGHT_SKY)
            is_clear &= light->kind == GN_LIGHT_SUN
                            ? gn_vec3_dot(light->toward, survey->up) > 0
                            : gn_vec3_dot(light->position, survey->up) > level;
    return is_clear && !survey->has_ground && gn_vec3_length(gn_bounds_size(survey->bounds)) > 0;
}

/* Whether the camera sees a floor at the model's foot, however small it is beside the bounds. */
static gn_status find_floor(const stager *job, const gn_camera *camera, bool *has_floor)
{
    const gn_survey *survey = &job->survey;
    const gn_thumbnail *picture = survey->thumbnail;
    GN_TRY(gn_thumbnail_take(survey->scene, camera, job->aspect, survey->thumbnail));
    double level = gn_survey_bottom(survey) + FLOOR_GAP * survey->size;
    *has_floor = survey->has_ground;
    for (const gn_hit *hit = picture->hits; hit < picture->hits + picture->count; hit++)
        *has_floor |= hit->mesh != GN_NONE &&
                      gn_vec3_dot(gn_hit_position(hit), survey->up) < level &&
                      gn_vec3_dot(gn_vec3_from_floats(hit->normal), survey->up) > 0.999;
    return GN_OK;
}

/* A square that fills a framed view, and no more: its size costs shadow maps their resolution. */
static gn_status add_ground(const stager *job, const gn_camera *camera, gn_model *model,
                            gn_scene *scene)
{
    const gn_survey *survey = &job->survey;
    bool has_floor;
    GN_TRY(find_floor(job, camera, &has_floor));
    gn_vec3 centre = gn_bounds_centre(survey->bounds);
    double reach = 5 * fmax(survey->size, gn_vec3_length(gn_vec3_sub(camera->eye, centre)));
    /* In the plane of a floor of the model's own, the two would flicker through each other. */
    double level = gn_survey_bottom(survey) - (has_floor ? FLOOR_GAP * survey->size : 0);
    centre = gn_vec3_step(centre, survey->up, level - gn_vec3_dot(centre, survey->up));

    float positions[12];
    uint32_t indices[] = {0, 2, 1, 1, 2, 3};
    for (size_t i = 0; i < 4; i++)
        gn_vec3_to_floats(gn_vec3_step((gn_vec3){i & 1 ? reach : -reach, 0, 0}, survey->front,
                                       i & 2 ? reach : -reach),
                          positions + 3 * i);
    gn_model_mesh mesh = {
        .positions = positions, .vertex_count = 4, .indices = indices, .triangle_count = 2};
    gn_material paving = {.color = {0.56f, 0.54f, 0.5f, 1}, .texture = GN_NONE};
    gn_transform place = gn_transform_translation(centre);
    uint32_t id;
    GN_TRY(gn_model_add_material(model, &paving, &mesh.material));
    GN_TRY(gn_model_add_mesh(model, &mesh, &id));
    GN_TRY(gn_model_add_instance(model, id, &place));

    gn_mesh occluder = {.positions = positions,
                        .vertex_count = 4,
                        .indices = indices,
                        .triangle_count = 2,
                        .is_prototype = true};
    GN_TRY(gn_scene_add_mesh(scene, &occluder, &id));
    GN_TRY(gn_scene_add_instance(scene, id, &place, NULL));
    return gn_scene_commit(scene);
}

static int compare_descending(const void *a, const void *b)
{
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

/* Sets `levels` to all the light, bounced or not, and counts the pixels that have any. */
static gn_status illuminate_globally(stager *job, size_t *lit)
{
    const gn_model *model = job->survey.model;
    const gn_thumbnail *picture = job->survey.thumbnail;
    gn_irradiance_options options = {GN_SHADING_AUTO, job->bounces, METERED_PATHS};
    gn_receivers receivers = gn_receivers_of_view(&picture->view, picture->hits);
    gn_lighting *lighting = NULL;
    gn_irradiance *irradiance = NULL;
    if (model->light_count)
        GN_TRY(gn_lighting_create_on_cpu(model->context, job->survey.scene, model->lights,
                                         model->light_count, NULL, &lighting));
    gn_status status =
        gn_irradiance_create(model, job->survey.scene, lighting, &options, &irradiance);
    if (status == GN_OK)
        status = gn_irradiance_query(irradiance, &receivers, job->direct[0], job->bounced[0]);
    gn_irradiance_destroy(irradiance);
    gn_lighting_destroy(lighting);
    *lit = 0;
    for (size_t i = 0; status == GN_OK && i < picture->count; i++) {
        job->levels[i] =
            gn_float4_greatest(gn_float4_load(job->direct[i]) + gn_float4_load(job->bounced[i]));
        *lit += job->levels[i] > 0;
    }
    return status;
}

/* Outdoors a lone sun needs no meter, which would also turn its evening into noon. That is
 * just what a sun needs which was lowered only to show terrain. */
static gn_status choose_exposure(stager *job, gn_stage *stage)
{
    double *exposure = &stage->exposure;
    const gn_model *model = job->survey.model;
    gn_source first = model->light_count ? gn_source_of(model->lights) : (gn_source){0};
    *exposure = 1 / brightest_channel(&first);
    if (job->bounces || job->shows_shafts || model->light_count > 1 || first.kind != GN_LIGHT_SUN ||
        stage->is_indoors || (stage->has_added_sun && job->survey.terrain_cells)) {
        size_t lit;
        GN_TRY(gn_thumbnail_take(job->survey.scene, &stage->camera, job->aspect,
                                 job->survey.thumbnail));
        GN_TRY(job->bounces ? illuminate_globally(job, &lit)
                            : illuminate(job, model->lights, model->light_count, &lit));
        qsort(job->levels, job->survey.thumbnail->count, sizeof *job->levels, compare_descending);
        if (lit)
            *exposure = METERED_LEVEL / job->levels[(size_t)((1 - METERED_QUANTILE) * (double)lit)];
    }
    if (!model->light_count && !job->bounces && gn_model_has_light_map(model))
        *exposure = METERED_LEVEL / model->baked->white;
    *exposure *= job->shows_shafts && !job->bounces ? SHAFT_EXPOSURE : 1;
    *exposure = isfinite(*exposure) ? gn_round_below(*exposure, *exposure, 2) : 1;
    return GN_OK;
}

/* Fog is brightest toward the sun, so these are all ahead of the camera. */
static gn_status choose_sun_for_fog(stager *job, shot *view)
{
    static const double azimuths[] = {150, 168, 192, 210}, elevations[] = {22, 32, 42};
    const gn_survey *survey = &job->survey;
    double best = 0;
    for (size_t i = 0; i < GN_COUNT(azimuths) * GN_COUNT(elevations); i++) {
        gn_light sun = sun_at(survey, level_back(survey, &view->camera),
                              azimuths[i % GN_COUNT(azimuths)], elevations[i / GN_COUNT(azimuths)]);
        double contrast;
        GN_TRY(gn_shafts_judge(survey, &sun, &contrast));
        if (contrast > best) {
            best = contrast;
            view->sun = sun;
        }
    }
    return GN_OK;
}

/* Settles an added sun, and says whether the view is then one of shafts in the dark. */
static gn_status stage_fog(stager *job, shot *view, bool *is_dark)
{
    const gn_model *model = job->survey.model;
    const gn_thumbnail *picture = job->survey.thumbnail;
    GN_TRY(gn_thumbnail_take(job->survey.scene, &view->camera, job->aspect, job->survey.thumbnail));
    bool is_enclosed = (double)picture->hit_count > 0.8 * (double)picture->count;
    if (!model->light_count)
        GN_TRY(choose_sun_for_fog(job, view));
    size_t lit;
    GN_TRY(model->light_count ? illuminate(job, model->lights, model->light_count, &lit)
                              : illuminate(job, &view->sun, 1, &lit));
    *is_dark = is_enclosed && 2 * lit < picture->hit_count;
    return GN_OK;
}

static gn_status add_daylight(const stager *job, const gn_light *sun, gn_model *model)
{
    gn_light sky = gn_light_sky(job->survey.up, 0);
    sky.color = (gn_vec3){0.25, 0.32, 0.45};
    GN_TRY(gn_model_add_light(model, sun));
    return job->bounces ? gn_model_add_light(model, &sky) : GN_OK;
}

/* A sky is the ambient light, with its shadows. */
static bool has_sky(const gn_model *model)
{
    for (size_t i = 0; i < model->light_count; i++)
        if (model->lights[i].kind == GN_LIGHT_SKY)
            return true;
    return false;
}

/* Two common mistakes, which would otherwise give a dark or an empty picture without a word. */
static gn_status note_mistakes(const stager *job, const gn_camera *camera)
{
    const gn_survey *survey = &job->survey;
    const gn_model *model = survey->model;
    const gn_light *light = model->lights;
    if (model->light_count == 1 && light->kind == GN_LIGHT_SUN && survey->has_ground &&
        gn_vec3_dot(light->toward, survey->up) < 0)
        gn_report(model->context, GN_OK,
                  "the sun is below the horizon: 'toward' points from the scene to the sun");
    if (!camera || gn_scene_needs(survey->scene) & GN_CAN_SMOKE || !model->instance_count)
        return GN_OK;
    GN_TRY(gn_thumbnail_take(survey->scene, camera, job->aspect, survey->thumbnail));
    if (!survey->thumbnail->hit_count)
        gn_report(model->context, GN_OK,
                  "the camera sees little or nothing of the scene, whose middle is at %g,%g,%g",
                  gn_bounds_centre(survey->bounds).x, gn_bounds_centre(survey->bounds).y,
                  gn_bounds_centre(survey->bounds).z);
    return GN_OK;
}

static gn_status choose_view(stager *job, const gn_camera *given, shot *chosen, bool *is_indoors)
{
    const gn_survey *survey = &job->survey;
    if (!given) {
        GN_TRY(choose_shot(job, chosen, is_indoors));
        *is_indoors |= !survey->model->light_count && gn_vec3_length(survey->open_side) > 0;
        return GN_OK;
    }
    gn_camera camera = *given;
    if (gn_vec3_length(camera.up) == 0)
        camera.up = survey->up;
    *chosen = (shot){.camera = camera};
    return survey->model->light_count ? GN_OK : try_camera(job, &camera, chosen);
}

static gn_status prepare(stager *job, gn_model *model, gn_scene *scene,
                         const gn_stage_options *options, gn_stage *stage)
{
    gn_survey *survey = &job->survey;
    const gn_camera *given = options->camera;
    if (!given && model->camera_count)
        given = &model->cameras[0].camera;
    if (model->up == GN_UP_UNKNOWN)
        GN_TRY(gn_survey_guess_up(survey, given, &model->up));
    gn_model_set_up(model, model->up);
    GN_TRY(gn_survey_study(survey));
    if (options->sweep && !gn_bounds_is_empty(*options->sweep)) {
        survey->sweep = *options->sweep;
        survey->bounds = gn_bounds_union(survey->bounds, survey->sweep);
        survey->size = fmax(survey->size, gn_vec3_length(gn_bounds_size(survey->bounds)));
    }

    shot chosen;
    bool is_indoors = false;
    GN_TRY(choose_view(job, given, &chosen, &is_indoors));
    GN_TRY(note_mistakes(job, given ? &chosen.camera : NULL));
    *stage = (gn_stage){
        .camera = chosen.camera,
        .is_indoors = is_indoors,
        .ambient = is_indoors ? indoor_ambient : gn_render_options_default().ambient,
        .fill = is_indoors ? indoor_fill : (gn_vec3){0, 0, 0},
        .has_added_sun = !model->light_count && !((job->bounces || gn_model_has_light_map(model)) &&
                                                  gn_model_emits(model))};
    if (options->has_fog)
        GN_TRY(stage_fog(job, &chosen, &job->shows_shafts));
    if (job->shows_shafts) {
        stage->ambient = gn_vec3_scale(indoor_ambient, SHAFT_DARKNESS);
        stage->fill = gn_vec3_scale(indoor_fill, SHAFT_DARKNESS);
    }
    if (stage->has_added_sun)
        GN_TRY(add_daylight(job, &chosen.sun, model));
    if (job->bounces || has_sky(model))
        stage->ambient = stage->fill = (gn_vec3){0, 0, 0};
    stage->has_added_ground = wants_ground(survey, &stage->camera, options->ground);
    if (stage->has_added_ground)
        GN_TRY(add_ground(job, &stage->camera, model, scene));
    return choose_exposure(job, stage);
}

gn_status gn_stage_prepare(gn_model *model, gn_scene *scene, const gn_stage_options *options,
                           gn_stage *stage)
{
    gn_context *context = model->context;
    if (!options || !(options->aspect > 0) || (unsigned)options->ground > GN_GROUND_OFF)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "staging needs an aspect and a kind of ground");
    stager *job = gn_allocate(context, 1, sizeof *job);
    if (!job)
        return GN_ERROR_MEMORY;
    job->aspect = options->aspect;
    job->bounces = options->bounces;
    job->shows_shafts = false;
    gn_status status = gn_survey_begin(model, scene, &job->survey);
    if (status == GN_OK)
        status = prepare(job, model, scene, options, stage);
    gn_survey_end(&job->survey);
    gn_release(context, job);
    return status;
}

gn_status gn_stage_guess_up(const gn_model *model, const gn_scene *scene, const gn_camera *camera,
                            gn_up_axis *up)
{
    gn_survey survey;
    GN_TRY(gn_survey_begin(model, scene, &survey));
    gn_status status = gn_survey_guess_up(&survey, camera, up);
    gn_survey_end(&survey);
    return status;
}
