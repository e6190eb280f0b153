/* Times the technique `map` against the same maps on llvmpipe, and checks that the two agree.
 *
 * Each frame has a new light, so Gnomon's time includes making its shadow, fitting and drawing the
 * maps, the look-up, and destroying it all. The peer keeps its textures, and is handed the fit. */
#include "harness/report.h"
#include "map/peer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The two sides bias differently, so they may differ along the edges of shadows. */
#define AGREES_WITHIN 0.5
#define LEAST_AGREEMENT 0.95
#define WORST_RATIO 3

enum {
    PIXELS = BENCH_WIDTH * BENCH_HEIGHT,
    FRAME_COUNT = 2,
    ROW_COUNT = 5
};

/* The timed rows, then the comparison of errors. */
static const char *const work_names[] = {"pcf",     "cascades", "cube", "variance",
                                         "contact", "street",   NULL};

static const struct {
    const char *title, *spec;
    bool is_lamp;
    double sun_angle, target;
} rows[ROW_COUNT] = {
    {"one map, 3 x 3 PCF", "map:size=2048:cascades=1:filter=pcf:width=3", .target = 10},
    {"four cascades", "map:size=2048:cascades=4:filter=pcf:width=3", .target = 5},
    {"cube", "map:size=2048:filter=pcf:width=3", .is_lamp = true, .target = 5},
    {"variance", "map:size=2048:cascades=1:filter=variance:width=3", .target = 5},
    {"contact, 0.53-degree sun", "map:size=2048:cascades=1:filter=contact:samples=32",
     .sun_angle = 0.53, .target = 5},
};

typedef struct session {
    bench_options options;
    bench_report report;
    size_t scene_index;
} session;

typedef struct gnomon_run {
    const map_work *work;
    gn_scene *scene;
    float *visibility;
} gnomon_run;

static gn_shadow *focused_shadow(const gn_scene *scene, const gn_camera *camera,
                                 const gn_light *light, const gn_technique *technique)
{
    gn_shadow *shadow;
    gn_view view = {.camera = *camera, .width = BENCH_WIDTH, .height = BENCH_HEIGHT};
    bench_require(gn_shadow_create(scene, light, technique, &shadow));
    bench_require(gn_shadow_focus(shadow, &(gn_focus){.view = &view}));
    return shadow;
}

static void query(const gnomon_run *run, const gn_light *light, const gn_technique *technique,
                  float *visibility)
{
    gn_shadow *shadow = focused_shadow(run->scene, &run->work->scene->camera, light, technique);
    bench_require(gn_shadow_query(shadow, run->work->receivers, visibility));
    gn_shadow_destroy(shadow);
}

static void run_frame(void *data, size_t index)
{
    const gnomon_run *run = data;
    query(run, &run->work->frames[index].light, &run->work->technique, run->visibility);
}

static map_frame make_frame(const gnomon_run *run, size_t row, size_t index)
{
    const bench_scene *scene = run->work->scene;
    map_frame frame = {.light = rows[row].is_lamp
                                    ? bench_scene_lamp(scene, index)
                                    : bench_scene_sun(scene, index, rows[row].sun_angle)};
    gn_shadow *shadow =
        focused_shadow(run->scene, &scene->camera, &frame.light, &run->work->technique);
    map_frame_take_maps(&frame, shadow);
    gn_shadow_destroy(shadow);
    return frame;
}

static double mean_error(const float *values, const float *truth)
{
    double sum = 0;
    for (size_t i = 0; i < PIXELS; i++)
        sum += fabsf(values[i] - truth[i]);
    return sum / PIXELS;
}

static void compare(session *s, const gnomon_run *run, size_t row, uint32_t threads, double seconds)
{
    const map_work *work = run->work;
    float *theirs = bench_allocate(PIXELS, sizeof *theirs),
          *truth = bench_allocate(PIXELS, sizeof *truth);
    double their_seconds = map_peer_time(work, threads, s->options.seconds, theirs);
    query(run, &work->frames[0].light, &work->technique, run->visibility);
    query(run, &work->frames[0].light, NULL, truth);
    double agreement = bench_agreement(work->receivers, run->visibility, theirs, AGREES_WITHIN);
    printf("  llvmpipe %7.1f ms %6.2fx  agree %.2f%%%s  error %.4f against %.4f",
           1e3 * their_seconds, their_seconds / seconds, 100 * agreement,
           bench_report_check(&s->report, agreement >= LEAST_AGREEMENT),
           mean_error(run->visibility, truth), mean_error(theirs, truth));
    free(theirs);
    free(truth);

    char section[64];
    snprintf(section, sizeof section, "Times as fast as llvmpipe: %s", bench_threads_name(threads));
    bench_target target = {rows[row].target, WORST_RATIO};
    bench_report_row(&s->report, section, rows[row].title, target)->ratios[s->scene_index] =
        their_seconds / seconds;
}

static void time_row(session *s, const gnomon_run *run, map_work *work, size_t row,
                     uint32_t threads)
{
    bench_require(gn_technique_parse(NULL, rows[row].spec, &work->technique));
    for (size_t i = 0; i < work->frame_count; i++)
        work->frames[i] = make_frame(run, row, i);
    double seconds = bench_time(&(bench_task){NULL, run_frame, (void *)run, work->frame_count},
                                s->options.seconds);
    printf("  %-8s x%-2u %zu map%s Gnomon %7.2f ms", work_names[row], threads,
           work->frames[0].map_count, work->frames[0].map_count == 1 ? " " : "s", 1e3 * seconds);
    if (s->options.has_peer)
        compare(s, run, row, threads, seconds);
    putchar('\n');
    bench_write_picture(&s->options, work->scene->name, work_names[row], work->receivers,
                        run->visibility);
}

static void time_scene(session *s, const bench_scene *scene, const gn_receivers *view,
                       uint32_t threads)
{
    gn_context *context = bench_context_create(threads, s->options.simd);
    map_work work = {.scene = scene, .receivers = view, .frame_count = FRAME_COUNT};
    gnomon_run run = {&work, bench_scene_build(context, scene, NULL),
                      bench_allocate(PIXELS, sizeof(float))};
    for (size_t row = 0; row < ROW_COUNT; row++)
        if (bench_is_chosen(s->options.works, work_names[row]))
            time_row(s, &run, &work, row, threads);
    free(run.visibility);
    gn_scene_destroy(run.scene);
    gn_context_destroy(context);
}

/* From the street, where one plain map is at its worst. Every spec has 2048 x 2048 texels. */
static void compare_at_street_level(session *s, bench_scene munich)
{
    static const char *const specs[] = {"map:cascades=1", "map:cascades=1:warp=psm",
                                        "map:cascades=1:warp=lispsm", "map:cascades=4:size=1024"};
    bench_require(gn_camera_parse(NULL, "eye=85,-164,1.7:target=132,-178,1.7:up=0,0,1:fov=60",
                                  &munich.camera));
    gn_receivers view = bench_receivers_create(&munich, NULL);
    gn_context *context = bench_context_create(0, s->options.simd);
    map_work work = {.scene = &munich, .receivers = &view};
    gnomon_run run = {&work, bench_scene_build(context, &munich, NULL),
                      bench_allocate(PIXELS, sizeof(float))};
    gn_light sun = bench_scene_sun(&munich, 0, 0);
    float *truth = bench_allocate(PIXELS, sizeof *truth);
    query(&run, &sun, NULL, truth);
    puts("  Mean error against ray at street level, with equal texels");
    double plain = INFINITY;
    for (size_t i = 0; i < GN_COUNT(specs); i++) {
        bench_require(gn_technique_parse(context, specs[i], &work.technique));
        query(&run, &sun, &work.technique, run.visibility);
        double error = mean_error(run.visibility, truth);
        printf("    %-28s %.5f%s\n", specs[i], error,
               bench_report_check(&s->report, error < plain));
        plain = i == 0 ? error : plain;
    }
    bench_write_picture(&s->options, munich.name, "street", &view, run.visibility);
    free(truth);
    free(run.visibility);
    gn_scene_destroy(run.scene);
    gn_context_destroy(context);
    bench_receivers_free(&view);
}

int main(int argc, char **argv)
{
    session s = {.options = bench_options_parse(argc, argv, work_names)};
    for (; s.scene_index < BENCH_SCENE_COUNT; s.scene_index++) {
        if (!bench_is_chosen(s.options.scenes, bench_scene_names[s.scene_index]))
            continue;
        bench_scene scene = bench_scene_load(&s.options, s.scene_index);
        printf("%s, %zu triangles\n", scene.name, scene.triangle_count);
        gn_receivers view = bench_receivers_create(&scene, NULL);
        for (uint32_t threads = 0; bench_next_threads(&s.options, &threads);)
            time_scene(&s, &scene, &view, threads);
        if (strcmp(scene.name, "munich") == 0 && bench_is_chosen(s.options.works, "street"))
            compare_at_street_level(&s, scene);
        bench_receivers_free(&view);
        bench_scene_free(&scene);
    }
    return bench_report_finish(&s.report);
}
