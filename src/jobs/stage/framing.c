/* Places cameras. An outside view is fitted to the vertices, not to their box, which would leave a
 * slanted view half empty: each side of the frustum is pushed in until it touches one. */
#include "jobs/stage/framing.h"

#include "base/maths.h"
#include "jobs/lighting.h"
#include "model/model.h"

#define MAX_FITTED_CORNERS 50000

/* Terrain with no more cells than this has nothing to show from closer up. */
#define COARSE_TERRAIN 250000

double gn_round_below(double value, double size, int digits)
{
    double exponent = floor(log10(size)) - digits, power = pow(10, fabs(exponent));
    return 0.0 + (exponent < 0 ? round(value * power) / power : round(value / power) * power);
}

gn_vec3 gn_vec3_round_below(gn_vec3 point, double size, int digits)
{
    return (gn_vec3){gn_round_below(point.x, size, digits), gn_round_below(point.y, size, digits),
                     gn_round_below(point.z, size, digits)};
}

gn_vec3 gn_frame_direction(const gn_survey *survey, gn_vec3 from, double azimuth, double elevation)
{
    gn_vec3 right = gn_vec3_cross(survey->up, from);
    gn_vec3 level = gn_vec3_step(gn_vec3_scale(from, cos(gn_radians(azimuth))), right,
                                 sin(gn_radians(azimuth)));
    return gn_vec3_step(gn_vec3_scale(level, cos(gn_radians(elevation))), survey->up,
                        sin(gn_radians(elevation)));
}

static gn_camera aim(const gn_survey *survey, gn_vec3 eye, gn_vec3 forward, double fov)
{
    double distance = gn_vec3_length(gn_vec3_sub(gn_bounds_centre(survey->bounds), eye));
    gn_vec3 target = gn_vec3_step(eye, forward, fmax(distance, survey->size / 1000));
    gn_camera camera = gn_camera_look_at(gn_vec3_round_below(eye, distance, 3),
                                         gn_vec3_round_below(target, distance, 3));
    camera.up = survey->up;
    camera.fov = fov;
    return camera;
}

/* A frustum of fixed direction and angles, whose sides move out to take in points. */
typedef struct frustum {
    gn_vec3 origin, forward;
    gn_vec3 axes[2];    /* right and up */
    double slopes[2];   /* the tangents of the half angles */
    double reach[2][2]; /* the most of (+-x - slope z), on each axis */
    gn_bounds taken;
} frustum;

static void take_in(frustum *fit, gn_vec3 point)
{
    gn_vec3 offset = gn_vec3_sub(point, fit->origin);
    fit->taken = gn_bounds_include(fit->taken, point);
    for (int axis = 0; axis < 2; axis++) {
        double x = gn_vec3_dot(offset, fit->axes[axis]);
        double room = fit->slopes[axis] * gn_vec3_dot(offset, fit->forward);
        fit->reach[axis][0] = fmax(fit->reach[axis][0], x - room);
        fit->reach[axis][1] = fmax(fit->reach[axis][1], -x - room);
    }
}

static gn_vec3 apex_of(const frustum *fit)
{
    gn_vec3 apex = fit->origin;
    double back = -INFINITY;
    for (int axis = 0; axis < 2; axis++) {
        const double *reach = fit->reach[axis];
        apex = gn_vec3_step(apex, fit->axes[axis], (reach[0] - reach[1]) / 2);
        back = fmax(back, (reach[0] + reach[1]) / (2 * fit->slopes[axis]));
    }
    return gn_vec3_step(apex, fit->forward, -back);
}

/* Takes in what stands higher than `level`, and the ground under it if there is such a level. */
static void take_in_model(const gn_survey *survey, double level, frustum *fit)
{
    const gn_model *model = survey->model;
    size_t total = 0, next = 0;
    for (size_t i = 0; i < model->instance_count; i++)
        total += gn_model_mesh_landmark_count(&model->meshes[model->instances[i].mesh]);
    size_t step = total / MAX_FITTED_CORNERS + 1;
    double bottom = gn_survey_bottom(survey);

    for (size_t i = 0; i < model->instance_count; i++) {
        const gn_model_mesh *mesh = &model->meshes[model->instances[i].mesh];
        size_t count = gn_model_mesh_landmark_count(mesh);
        /* A few corners of a box all count, however many vertices stand beside them. */
        size_t stride = mesh->vertex_count ? step : 1;
        for (next = stride == 1 ? 0 : next; next < count; next += stride) {
            gn_vec3 local = gn_model_mesh_landmark(mesh, next);
            gn_vec3 point = gn_transform_point(&model->instances[i].transform,
                                               gn_vec3_add(mesh->origin, local));
            double height = gn_vec3_dot(point, survey->up);
            if (height <= level)
                continue;
            take_in(fit, point);
            if (isfinite(level))
                take_in(fit, gn_vec3_step(point, survey->up, bottom - height));
        }
        next -= count;
    }
}

gn_camera gn_frame_from_outside(const gn_survey *survey, double aspect)
{
    bool is_room = gn_vec3_length(survey->open_side) > 0;
    double height = gn_survey_extent(survey, survey->up), fov = is_room ? 40 : 30;
    bool is_deep = gn_survey_extent(survey, survey->front) >
                   1.5 * gn_survey_extent(survey, (gn_vec3){1, 0, 0});
    gn_vec3 outward =
        gn_frame_direction(survey, survey->front, is_deep ? 55 : 35, survey->has_ground ? 32 : 24);
    double filled = survey->has_ground ? 0.88 : 0.8; /* of the picture; the rest is for shadows */
    if (survey->terrain_cells)
        filled = 0.95;
    if (is_room) {
        outward = survey->open_side;
        filled = 1;
    }
    double slope = tan(gn_radians(fov) / 2) * filled;
    gn_vec3 right = gn_vec3_normalize(gn_vec3_cross(survey->up, outward));
    frustum fit = {gn_bounds_centre(survey->bounds),
                   gn_vec3_scale(outward, -1),
                   {right, gn_vec3_cross(outward, right)},
                   {slope * aspect, slope},
                   {{-INFINITY, -INFINITY}, {-INFINITY, -INFINITY}},
                   gn_bounds_empty()};

    /* A model's own ground may be far wider than what stands on it. */
    bool may_crop =
        survey->has_ground && !(survey->terrain_cells && survey->terrain_cells <= COARSE_TERRAIN);
    if (may_crop && !is_room)
        take_in_model(survey, gn_survey_bottom(survey) + height / 10 + survey->size / 1e6, &fit);
    if (gn_bounds_is_empty(fit.taken))
        take_in_model(survey, -INFINITY, &fit);
    for (int i = 0; !gn_bounds_is_empty(survey->sweep) && i < 8; i++)
        take_in(&fit, gn_bounds_corner(survey->sweep, i));
    gn_vec3 eye = apex_of(&fit);
    if (!gn_vec3_is_finite(eye) ||
        gn_vec3_length(gn_vec3_sub(eye, fit.origin)) < survey->size / 1e6)
        eye = gn_vec3_step(fit.origin, outward, 2 * survey->size);

    /* From so far that its shadows would be specks, a town is better with its outskirts cut off. */
    double distance = gn_vec3_dot(gn_vec3_sub(eye, gn_bounds_centre(fit.taken)), outward);
    if (may_crop && height > survey->size / 1000 && distance > 15 * height)
        eye = gn_vec3_step(eye, outward, -0.35 * distance);
    return aim(survey, eye, fit.forward, fov);
}

gn_status gn_frame_from_inside(const gn_survey *survey, gn_camera cameras[GN_INSIDE_VIEWS],
                               size_t *count)
{
    *count = 0;
    gn_ray down = {gn_bounds_centre(survey->bounds), gn_vec3_scale(survey->up, -1)};
    gn_hit floor, ends[2];
    GN_TRY(gn_scene_trace(survey->scene, &down, 1, &floor));
    if (floor.mesh == GN_NONE)
        return GN_OK;

    gn_vec3 along = {1, 0, 0};
    if (gn_survey_extent(survey, survey->front) > gn_survey_extent(survey, along))
        along = survey->front;
    gn_vec3 middle = gn_vec3_step(gn_hit_position(&floor), survey->up, 0.27 * floor.distance);
    gn_ray rays[2] = {{middle, along}, {middle, gn_vec3_scale(along, -1)}};
    GN_TRY(gn_scene_trace(survey->scene, rays, 2, ends));
    if (ends[0].mesh == GN_NONE || ends[1].mesh == GN_NONE ||
        fminf(ends[0].distance, ends[1].distance) < gn_survey_extent(survey, along) / 4)
        return GN_OK;

    for (; *count < GN_INSIDE_VIEWS; ++*count) {
        const gn_ray *ray = &rays[*count / 2];
        gn_vec3 eye = gn_vec3_step(middle, ray->direction, 0.6 * ends[*count / 2].distance);
        gn_vec3 forward =
            gn_frame_direction(survey, gn_vec3_scale(ray->direction, -1), *count % 2 ? 9 : -9, 11);
        cameras[*count] = aim(survey, eye, forward, 58);
    }
    return GN_OK;
}
