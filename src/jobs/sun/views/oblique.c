/* A parallel view of a model, in which every pixel is a receiver of its own. So shadows are as
 * sharp as the picture, however far apart the samples of the study lie. */
#include "jobs/sun/views/views.h"

#include "base/memory.h"
#include "device/bundle.h"
#include "jobs/study/region.h"

#include <stdio.h>

enum {
    WIDTH = 1400,
    HEIGHT = 1000
};

#define EYE_ELEVATION 38.0 /* in degrees */
#define SMALLER_SCALE 0.6  /* for the many suns of a long period, and for a film alone */
#define GLANCE_SCALE 0.2

typedef struct tracer {
    gn_sun_job *job;
    gn_sun_view *view;
    gn_bounds focus;
    gn_vec3 right, up, back; /* the camera's axes, in the site's coordinates */
    double pixel;            /* in the site's unit */
    gn_view camera;
    gn_hit *hits;
} tracer;

static void aim(tracer *trace, double bearing)
{
    static const char *const names[] = {"north", "north-east", "east", "south-east",
                                        "south", "south-west", "west", "north-west"};
    const gn_plot *plot = &trace->job->plots[0];
    gn_sun_view *view = trace->view;
    trace->back = gn_plot_to_site(plot, (gn_vec3){0, 0, 1});
    trace->right = (gn_vec3){1, 0, 0};
    snprintf(view->name, sizeof view->name, "Plan");
    if (!isnan(bearing)) {
        double rise = gn_radians(EYE_ELEVATION);
        gn_vec3 level = gn_footing_direction(&plot->site->footing, bearing);
        trace->right = gn_vec3_cross(trace->back, level);
        trace->back = gn_vec3_step(gn_vec3_scale(trace->back, sin(rise)), level, cos(rise));
        snprintf(view->name, sizeof view->name, "From the %s", names[lround(bearing / 45) % 8]);
    }
    trace->up = gn_vec3_cross(trace->back, trace->right);
    view->toward_eye = trace->back;
}

/* From the site to the camera's right, down and back. */
static gn_transform turn_to_camera(const tracer *trace)
{
    gn_vec3 r = trace->right, u = trace->up, b = trace->back;
    return (gn_transform){{{r.x, r.y, r.z, 0}, {-u.x, -u.y, -u.z, 0}, {b.x, b.y, b.z, 0}}};
}

/* What the camera sees of a box in the plan. */
static gn_bounds see(const tracer *trace, gn_bounds box)
{
    gn_transform turn = turn_to_camera(trace);
    gn_bounds seen = gn_bounds_empty();
    for (int corner = 0; corner < 8; corner++) {
        gn_vec3 p = gn_plot_to_site(&trace->job->plots[0], gn_bounds_corner(box, corner));
        seen = gn_bounds_include(seen, gn_transform_point(&turn, p));
    }
    return seen;
}

/* Fits what is `seen` into `scale` times the largest picture. */
static void frame(tracer *trace, gn_bounds seen, double scale)
{
    const gn_plot *plot = &trace->job->plots[trace->job->stage_count - 1];
    gn_sun_view *view = trace->view;
    gn_vec3 size = gn_vec3_scale(gn_bounds_size(seen), 1.03), middle = gn_bounds_centre(seen);
    trace->pixel = fmax(fmax(size.x / WIDTH, size.y / HEIGHT), 1e-6 * plot->metre) / scale;
    view->width = (size_t)fmax(size.x / trace->pixel, HEIGHT * scale / 2);
    view->height = (size_t)fmax(size.y / trace->pixel, HEIGHT * scale / 2);
    view->pixel_width = view->pixel_height = trace->pixel / plot->metre;

    double per_unit = 1 / trace->pixel;
    gn_transform turn = turn_to_camera(trace), unturn = gn_transform_invert(&turn);
    gn_transform to_pixels = {{{per_unit, 0, 0, (double)view->width / 2 - middle.x * per_unit},
                               {0, per_unit, 0, (double)view->height / 2 - middle.y * per_unit},
                               {0, 0, 1, 0}}};
    view->from_site = gn_transform_compose(&to_pixels, &turn);

    middle.z = see(trace, gn_bounds_union(trace->focus, plot->bounds)).max.z + plot->metre;
    gn_vec3 eye = gn_transform_point(&unturn, middle);
    gn_camera camera = gn_camera_look_at(eye, gn_vec3_step(eye, trace->back, -plot->metre));
    camera.up = trace->up;
    camera.ortho = (double)view->height * trace->pixel;
    trace->camera = (gn_view){.camera = camera, .width = view->width, .height = view->height};
}

/* A ground that is only a plane is drawn under the focus, and hides what is lower. */
static void add_plane(const tracer *trace)
{
    const gn_plot *plot = &trace->job->plots[0];
    const gn_sun_view *view = trace->view;
    gn_transform to_site = gn_transform_invert(&view->from_site);
    gn_vec3 back = gn_plot_to_plan(plot, trace->back);
    for (size_t y = 0, i = 0; y < view->height; y++)
        for (size_t x = 0; x < view->width; x++, i++) {
            gn_hit *hit = &trace->hits[i];
            gn_vec3 p =
                gn_transform_point(&to_site, (gn_vec3){(double)x + 0.5, (double)y + 0.5, 0});
            p = gn_plot_to_plan(plot, p);
            p = gn_vec3_step(p, back, (plot->level - p.z) / back.z);
            if (!gn_plan_is_within(p, trace->focus) ||
                gn_plot_to_plan(plot, gn_hit_position(hit)).z >= plot->level)
                continue;
            p = gn_plot_with_height(plot, gn_plot_to_site(plot, p), plot->level);
            *hit = (gn_hit){.position = {p.x, p.y, p.z}, .instance = GN_NONE};
            gn_vec3_to_floats(gn_plot_to_site(plot, (gn_vec3){0, 0, 1}), hit->normal);
        }
}

/* Whether a line belongs between two pixels: at a crease, or where one surface hides another. */
static bool is_edge(const tracer *trace, const gn_hit *hit, const gn_hit *other)
{
    gn_vec3 normal = gn_vec3_from_floats(hit->normal);
    double off_plane =
        gn_vec3_dot(gn_vec3_sub(gn_hit_position(other), gn_hit_position(hit)), normal);
    return !(fabs(off_plane) < trace->pixel &&
             gn_vec3_dot(normal, gn_vec3_from_floats(other->normal)) > 0.9);
}

static void draw_scenery(const tracer *trace, size_t stage)
{
    const gn_sun_view *view = trace->view;
    const gn_sun_scenery *scenery = &view->stages[stage];
    const gn_plot *plot = &trace->job->plots[0];
    gn_vec3 lamp = gn_plot_to_site(plot, (gn_vec3){0, 0, 1.5});
    lamp = gn_vec3_normalize(gn_vec3_step(gn_vec3_add(lamp, trace->back), trace->right, -0.7));
    size_t first_proposed = trace->job->sites[stage]->first_proposed_instance;
    for (size_t i = 0; i < view->width * view->height; i++) {
        const gn_hit *hit = &trace->hits[i];
        scenery->cover[i] = GN_SUN_COVER_NOTHING;
        scenery->relief[i] = 255;
        if (isnan(hit->position[0]))
            continue;
        bool is_proposed =
            stage == 1 && hit->instance != GN_NONE && hit->instance >= first_proposed;
        scenery->cover[i] = is_proposed ? GN_SUN_COVER_PROPOSED : GN_SUN_COVER_RECEIVER;
        double light = fmin(0.8 + 0.22 * gn_vec3_dot(gn_vec3_from_floats(hit->normal), lamp), 1);
        if ((i % view->width && is_edge(trace, hit, hit - 1)) ||
            (i >= view->width && is_edge(trace, hit, hit - view->width)))
            light *= 0.7;
        scenery->relief[i] = (uint8_t)(5 * lround(51 * light));
    }
}

static gn_status set_other_kinds_aside(const tracer *trace)
{
    const gn_plot *plot = &trace->job->plots[0];
    gn_sun_view *view = trace->view;
    size_t pixels = view->width * view->height;
    GN_TRY(GN_RESERVE(plot->context, view->is_aside, pixels));
    gn_vec3 *grounds = gn_allocate(plot->context, pixels, sizeof *grounds);
    if (!grounds)
        return GN_ERROR_MEMORY;
    for (size_t i = 0; i < pixels; i++)
        grounds[i] = gn_face_plumb_point(plot, gn_hit_position(&trace->hits[i]),
                                         gn_vec3_from_floats(trace->hits[i].normal));
    gn_status status = gn_plot_find_ground(plot, grounds, pixels, NULL);
    for (size_t i = 0; i < pixels; i++) {
        const gn_hit *hit = &trace->hits[i];
        gn_face_kind kind = gn_face_classify(plot, gn_hit_position(hit),
                                             gn_vec3_from_floats(hit->normal), grounds[i]);
        view->is_aside[i] = !(trace->job->face_kinds >> kind & 1);
    }
    gn_release(plot->context, grounds);
    return status;
}

static gn_status look(tracer *trace, size_t stage)
{
    const gn_scene *scene = trace->job->sites[stage]->site.scene;
    size_t pixels = trace->view->width * trace->view->height;
    GN_TRY(GN_RESERVE(trace->job->context, trace->hits, pixels));
    for (size_t i = 0; i < pixels; i++)
        trace->hits[i] = (gn_hit){.position = {NAN, NAN, NAN}};
    if (scene)
        GN_TRY(gn_scene_view(scene, &trace->camera, trace->hits));
    if (trace->job->plots[0].is_on_plane)
        add_plane(trace);
    return GN_OK;
}

/* Takes in the focus and what stands on it, then cuts off the margins that a glance finds empty. */
static gn_status compose(tracer *trace)
{
    const gn_sun_job *job = trace->job;
    gn_bounds box = trace->focus;
    gn_vec3 size = gn_bounds_size(box);
    double top = job->plots[job->stage_count - 1].bounds.max.z;
    box.max.z = fmax(box.max.z, fmin(top, box.min.z + fmax(size.x, size.y) / 2));
    gn_bounds seen = see(trace, box), filled = gn_bounds_empty();
    frame(trace, seen, GLANCE_SCALE);
    GN_TRY(look(trace, job->stage_count - 1));

    gn_transform turn = turn_to_camera(trace);
    size_t pixels = trace->view->width * trace->view->height;
    for (size_t i = 0; i < pixels + (job->points ? job->samples.count : 0); i++) {
        gn_vec3 p =
            i < pixels ? gn_hit_position(&trace->hits[i]) : job->samples.positions[i - pixels];
        if (gn_vec3_is_finite(p))
            filled = gn_bounds_include(filled, gn_transform_point(&turn, p));
    }
    gn_vec3 margin = {2 * trace->pixel, 2 * trace->pixel, 0};
    if (!gn_bounds_is_empty(filled))
        seen = (gn_bounds){gn_bounds_nearest_point(seen, gn_vec3_sub(filled.min, margin)),
                           gn_bounds_nearest_point(seen, gn_vec3_add(filled.max, margin))};
    frame(trace, seen, job->period->spans_days || !job->wants_values ? SMALLER_SCALE : 1);
    return GN_OK;
}

static gn_status trace_stage(tracer *trace, size_t stage)
{
    gn_sun_job *job = trace->job;
    gn_sun_view *view = trace->view;
    size_t pixels = view->width * view->height;
    GN_TRY(look(trace, stage));
    draw_scenery(trace, stage);
    if (stage == 0 && view->values && job->target == GN_SUN_ON_SURFACES &&
        job->face_kinds != GN_ALL_FACE_KINDS)
        GN_TRY(set_other_kinds_aside(trace));

    gn_receivers receivers = {.width = pixels,
                              .height = 1,
                              .positions_double = trace->hits->position,
                              .position_stride = sizeof(gn_hit),
                              .normals = trace->hits->normal,
                              .normal_stride = sizeof(gn_hit),
                              .tolerance = job->plots[stage].tolerance};
    gn_study_options options = job->study;
    options.points = &receivers;
    options.height = 0;
    if (view->values)
        GN_TRY(gn_sun_run_stage(job, stage, &options, pixels, view->values));
    return gn_sun_view_film(job, stage, &receivers, view);
}

/* The eye is a sun that lights the points that it sees. */
static gn_status find_shown_points(const gn_sun_job *job, gn_sun_view *view)
{
    const gn_scene *scene = job->sites[0]->site.scene;
    if (job->target != GN_SUN_ON_POINTS || !scene || job->samples.count == 0)
        return GN_OK;
    GN_TRY(GN_RESERVE(job->context, view->shown, job->samples.count));
    gn_receivers points = gn_samples_as_receivers(&job->samples);
    return gn_scene_query_suns(scene, &points, &view->toward_eye, &view->shown, 1);
}

static gn_status trace_stages(tracer *trace, bool is_plan)
{
    gn_sun_job *job = trace->job;
    gn_sun_view *view = trace->view;
    GN_TRY(compose(trace));
    GN_TRY(gn_sun_view_allocate(job, view));
    if (!is_plan)
        GN_TRY(find_shown_points(job, view));
    for (size_t stage = 0; stage < job->stage_count; stage++)
        GN_TRY(trace_stage(trace, stage));
    if (view->values)
        gn_sun_subtract(job, view->width * view->height, view->values);
    return GN_OK;
}

gn_status gn_sun_view_trace(gn_sun_job *job, gn_bounds focus, double bearing, gn_sun_view *view)
{
    tracer trace = {.job = job, .view = view, .focus = focus};
    aim(&trace, bearing);
    gn_status status = trace_stages(&trace, isnan(bearing));
    gn_release(job->context, trace.hits);
    return status;
}
