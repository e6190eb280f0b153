/* Times `deep`, with its maps drawn anew in each frame, against `ray`, on the cloud at 1080p. Both
 * have their default keys, and the sun has no size, so `ray` traces one ray from each receiver.
 *
 *   march   what a ray marcher shades: 8 points on each pixel's ray, evenly spaced over the
 *           part of the cloud that the pixel sees
 *   pixel   one point a pixel: halfway along that part, or else on a floor under the cloud */
#include "harness/report.h"
#include "scene/camera.h"
#include "scene/kinds/smoke.h"

#include <gnomon/model.h>

#include <stdio.h>
#include <stdlib.h>

#define PIXELS ((size_t)BENCH_WIDTH * BENCH_HEIGHT)
#define MARCH_POINTS 8
#define FRAMES 2
#define TARGET 5.0
#define MOST_MEAN_ERROR 0.02

/* The part that is seen runs from the first of these optical depths to the second, or to the end.
 */
#define FIRST_SEEN 0.01
#define LAST_SEEN 4.6

static const char *const work_names[] = {"march", "pixel", NULL};

typedef struct session {
    bench_options options;
    gn_view view;
    gn_lens lens;
    gn_smoke cloud;
    float (*spans)[2]; /* the depths that each pixel sees, or NaN */
    float (*points)[3];
    size_t layer_count; /* images of points */
    bench_report report;
} session;

typedef struct contender {
    const session *session;
    const gn_scene *scene;
    gn_technique technique;
    float *visibility;
} contender;

/* Steps half a cell at a time, and takes the nearest cell. */
static void find_span(const session *s, const gn_transform *to_cells, gn_ray ray, float span[2])
{
    const gn_smoke *cloud = &s->cloud;
    gn_vec3 origin = gn_transform_point(to_cells, ray.origin);
    gn_vec3 direction = gn_transform_vector(to_cells, ray.direction);
    double enter = 0, leave = INFINITY, step = 0.5 / gn_vec3_length(direction), depth = 0;
    for (int axis = 0; axis < 3; axis++) {
        double from = -gn_vec3_get(origin, axis) / gn_vec3_get(direction, axis);
        double to = from + cloud->size[axis] / gn_vec3_get(direction, axis);
        enter = fmax(enter, fmin(from, to));
        leave = fmin(leave, fmax(from, to));
    }
    span[0] = span[1] = NAN;
    double length = step * gn_vec3_length(ray.direction);
    for (int i = 1; enter + (i + 1) * step < leave && depth < LAST_SEEN; i++) {
        gn_vec3 cell = gn_vec3_step(origin, direction, enter + i * step);
        double density = *gn_smoke_cell(cloud, (size_t)cell.x, (size_t)cell.y, (size_t)cell.z);
        depth += density * length;
        if (density > 0 && depth > FIRST_SEEN) {
            span[0] = isnan(span[0]) ? (float)(enter + (i - 0.5) * step) : span[0];
            span[1] = (float)(enter + (i + 0.5) * step);
        }
    }
}

static gn_ray pixel_ray(const session *s, size_t pixel)
{
    size_t row = pixel / BENCH_WIDTH;
    return gn_lens_ray(&s->lens, (double)(pixel % BENCH_WIDTH) + 0.5, (double)row + 0.5);
}

static void find_spans(session *s)
{
    gn_transform from_cells = gn_smoke_transform(&s->cloud);
    gn_transform to_cells = gn_transform_invert(&from_cells);
    for (size_t pixel = 0; pixel < PIXELS; pixel++)
        find_span(s, &to_cells, pixel_ray(s, pixel), s->spans[pixel]);
}

/* Gives the number of points that are not holes. */
static size_t place_points(session *s, size_t layer_count)
{
    double floor_level = gn_smoke_bounds(&s->cloud).min.y;
    size_t count = 0;
    s->layer_count = layer_count;
    for (size_t i = 0; i < layer_count * PIXELS; i++) {
        size_t layer = i / PIXELS;
        const float *span = s->spans[i % PIXELS];
        gn_ray ray = pixel_ray(s, i % PIXELS);
        double t = span[0] + (span[1] - span[0]) * ((double)layer + 0.5) / (double)layer_count;
        if (isnan(t) && layer_count == 1 && ray.direction.y < 0)
            t = (floor_level - ray.origin.y) / ray.direction.y;
        gn_vec3_to_floats(gn_vec3_step(ray.origin, ray.direction, t), s->points[i]);
        count += !isnan(t);
    }
    return count;
}

static gn_receivers receivers_of(const session *s)
{
    return (gn_receivers){
        .width = BENCH_WIDTH, .height = BENCH_HEIGHT * s->layer_count, .positions = s->points[0]};
}

static void run_frame(void *data, size_t frame)
{
    const contender *c = data;
    gn_light sun = gn_light_sun((gn_vec3){-0.51 + 0.02 * (double)frame, 0.69, 0.51}, 0);
    gn_receivers receivers = receivers_of(c->session);
    gn_shadow *shadow;
    bench_require(gn_shadow_create(c->scene, &sun, &c->technique, &shadow));
    bench_require(gn_shadow_focus(shadow, &(gn_focus){.view = &c->session->view}));
    bench_require(gn_shadow_query(shadow, &receivers, c->visibility));
    gn_shadow_destroy(shadow);
}

static void run_work(session *s, const char *name, size_t layer_count, uint32_t threads)
{
    size_t count = place_points(s, layer_count), total = layer_count * PIXELS;
    gn_context *context = bench_context_create(threads, s->options.simd);
    gn_scene *scene;
    bench_require(gn_scene_create(context, &scene));
    bench_require(gn_scene_add_smoke(scene, &s->cloud, NULL));
    bench_require(gn_scene_commit(scene));
    contender both[2];
    double seconds[2] = {0}, error = 0;
    for (int i = 0; i < 2; i++) {
        both[i] =
            (contender){s, scene, gn_technique_default(i ? GN_TECHNIQUE_RAY : GN_TECHNIQUE_DEEP),
                        bench_allocate(total, sizeof(float))};
        if (i == 0 || s->options.has_peer)
            seconds[i] =
                bench_time(&(bench_task){NULL, run_frame, &both[i], FRAMES}, s->options.seconds);
    }
    for (size_t i = 0; i < total; i++)
        error += fabsf(both[0].visibility[i] - both[1].visibility[i]) / (double)count;
    printf("cloud %-5s %2u thread%s %9zu receivers: deep %7.1f ms", name, threads,
           threads == 1 ? " " : "s", count, 1e3 * seconds[0]);
    if (s->options.has_peer)
        printf(", ray %7.1f ms, %4.1fx (target %gx%s), mean error %.4f %s", 1e3 * seconds[1],
               seconds[1] / seconds[0], TARGET, seconds[1] < TARGET * seconds[0] ? ", missed" : "",
               error, bench_report_check(&s->report, error <= MOST_MEAN_ERROR));
    printf("\n");
    free(both[0].visibility);
    free(both[1].visibility);
    gn_scene_destroy(scene);
    gn_context_destroy(context);
}

static void run_works(session *s, uint32_t threads)
{
    if (bench_is_chosen(s->options.works, "march"))
        run_work(s, "march", MARCH_POINTS, threads);
    if (bench_is_chosen(s->options.works, "pixel"))
        run_work(s, "pixel", 1, threads);
}

int main(int argc, char **argv)
{
    session s = {.options = bench_options_parse(argc, argv, work_names)};
    if (s.options.scenes)
        return 0;
    char path[4096];
    snprintf(path, sizeof path, "%s/other/wdas-cloud-sixteenth.nrrd", s.options.data);
    gn_context *context = bench_context_create(0, s.options.simd);
    gn_model *model;
    bench_require(gn_model_load(context, (const char *[]){path}, 1, NULL, &model));
    s.cloud = *gn_model_mesh_smoke(&model->meshes[0]);
    s.cloud.origin = gn_vec3_add(s.cloud.origin, model->meshes[0].origin);
    s.cloud.is_prototype = false;

    s.view =
        (gn_view){.camera = gn_camera_look_at((gn_vec3){520, 200, 330}, (gn_vec3){-10, 45, -30}),
                  .width = BENCH_WIDTH,
                  .height = BENCH_HEIGHT};
    s.view.camera.up = (gn_vec3){0, 1, 0};
    s.view.camera.fov = 25;
    s.lens = gn_view_lens(&s.view);
    s.spans = bench_allocate(PIXELS, sizeof *s.spans);
    s.points = bench_allocate(MARCH_POINTS * PIXELS, sizeof *s.points);
    find_spans(&s);
    for (uint32_t threads = 0; bench_next_threads(&s.options, &threads);)
        run_works(&s, threads);
    free(s.spans);
    free(s.points);
    gn_model_destroy(model);
    gn_context_destroy(context);
    return s.report.failed_checks != 0;
}
