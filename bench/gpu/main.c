/* Times the GPU device against two baselines in the same OpenGL context, with GPU timer queries.
 *
 * Both sides start from textures of positions and normals and a scene that is on the GPU already,
 * and end with a texture of V. Each frame has a new light, so maps are drawn in every one; both
 * sides are handed their fit. A software renderer gets one scene and small pictures, which check
 * the results and say nothing of any GPU's speed. */
#include "gl/headless.h"
#include "gpu/rays.h"
#include "harness/report.h"
#include "map/peer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FRAME_COUNT = 2,
    SAMPLES = 64,
    SOFTWARE_STEP = 5, /* pixels; odd, so that centres stay centres */
    SOFTWARE_SOFT_STEP = 15
};

static const char *const work_names[] = {"sun", "point", "narrow", "cascades", NULL};

typedef struct work {
    const char *title, *spec;
    bool is_lamp;
    double sun_angle, target;
    double within, least_agreement; /* of the two sides */
} work;

static const work works[] = {
    {"hard sun", "ray", .target = 2, .within = 0.5, .least_agreement = 0.999},
    {"hard point light", "ray", .is_lamp = true, .target = 2, .within = 0.5,
     .least_agreement = 0.999},
    {"0.53-degree sun, 64 samples", "ray:samples=64", .sun_angle = 0.53, .target = 5,
     .within = 0.25, .least_agreement = 0.999},
    {"four cascades, 3 x 3 PCF", "map:size=2048:cascades=4:filter=pcf:width=3", .target = 2,
     .within = 0.5, .least_agreement = 0.95}};

typedef struct session {
    bench_options options;
    bench_report report;
    gn_context *context;
    bool is_software;

    size_t scene_index;
    bench_scene scene;
    gn_scene *built;
    gn_receivers whole;
    ray_peer rays;

    /* Of the current work. */
    gn_receivers receivers;
    gn_gl_receivers textures;
    GLuint result;
    map_work maps; /* its frames hold the lights, whatever the technique */
    map_peer *map_peer;
    gn_shadow *shadow;
} session;

typedef void (*frame_task)(session *s, size_t frame);

static void prepare_gnomon(session *s, size_t frame)
{
    gn_view view = {s->scene.camera, s->receivers.width, .height = s->receivers.height};
    gn_shadow_destroy(s->shadow);
    bench_require(
        gn_shadow_create(s->built, &s->maps.frames[frame].light, &s->maps.technique, &s->shadow));
    if (s->maps.technique.kind == GN_TECHNIQUE_MAP)
        bench_require(gn_shadow_map_fit(s->shadow, &(gn_focus){.view = &view}));
}

static void run_gnomon(session *s, size_t frame)
{
    (void)frame;
    bench_require(gn_gl_shadow_query(s->shadow, &s->textures, s->result));
}

static void run_rays(session *s, size_t frame)
{
    ray_peer_run(&s->rays, &s->maps.frames[frame].light, SAMPLES, &s->textures, s->result);
}

static void run_fragments(session *s, size_t frame)
{
    map_peer_run(s->map_peer, frame, false, s->result);
}

static void run_compute(session *s, size_t frame)
{
    map_peer_run(s->map_peer, frame, true, s->result);
}

static double time_frame(session *s, frame_task run, size_t frame)
{
    if (run == run_gnomon)
        prepare_gnomon(s, frame);
    GLuint query;
    glGenQueries(1, &query);
    bench_gl_finish();
    double start = bench_now();
    glBeginQuery(GL_TIME_ELAPSED, query);
    run(s, frame);
    glEndQuery(GL_TIME_ELAPSED);
    GLuint64 nanoseconds = 0;
    glGetQueryObjectui64v(query, GL_QUERY_RESULT, &nanoseconds);
    glDeleteQueries(1, &query);
    bench_gl_finish();
    /* llvmpipe's timer leaves out compute shaders. */
    return s->is_software ? bench_now() - start : (double)nanoseconds * 1e-9;
}

/* The mean of each frame's best time. `values` gets the first frame's V. */
static double time_task(session *s, frame_task run, float *values)
{
    time_frame(s, run, 0); /* which compiles the shaders, and copies the scene */
    size_t bytes = s->receivers.width * s->receivers.height * sizeof *values;
    glGetTextureImage(s->result, 0, GL_RED, GL_FLOAT, (GLsizei)bytes, values);
    double mean = 0;
    for (size_t frame = 0; frame < FRAME_COUNT; frame++) {
        double best = INFINITY, end = bench_now() + s->options.seconds / FRAME_COUNT;
        do
            best = fmin(best, time_frame(s, run, frame));
        while (bench_now() < end);
        mean += best / FRAME_COUNT;
    }
    return mean;
}

static double time_baseline(session *s, float *values)
{
    if (s->maps.technique.kind != GN_TECHNIQUE_MAP)
        return time_task(s, run_rays, values);
    for (size_t frame = 0; frame < FRAME_COUNT; frame++) {
        prepare_gnomon(s, frame);
        map_frame_take_maps(&s->maps.frames[frame], s->shadow);
    }
    s->map_peer = map_peer_create(&s->maps);
    double in_fragments = time_task(s, run_fragments, values);
    double in_compute = time_task(s, run_compute, values);
    map_peer_destroy(s->map_peer);
    printf("  (fragment %.3f, compute %.3f)", 1e3 * in_fragments, 1e3 * in_compute);
    return fmin(in_fragments, in_compute);
}

static float *thin_out(const float *triples, size_t step)
{
    size_t width = BENCH_WIDTH / step, count = width * (BENCH_HEIGHT / step);
    float *kept = bench_allocate(count, sizeof(float[3]));
    for (size_t i = 0; i < count; i++) {
        size_t x = i % width * step + step / 2, y = i / width * step + step / 2;
        memcpy(&kept[3 * i], &triples[3 * (y * BENCH_WIDTH + x)], sizeof(float[3]));
    }
    return kept;
}

static void begin_work(session *s, const work *w)
{
    size_t step = 1;
    if (s->is_software)
        step = w->sun_angle > 0 ? SOFTWARE_SOFT_STEP : SOFTWARE_STEP;
    size_t width = BENCH_WIDTH / step, height = BENCH_HEIGHT / step;
    s->receivers = (gn_receivers){width, height, thin_out(s->whole.positions, step),
                                  .normals = thin_out(s->whole.normals, step)};
    s->textures = (gn_gl_receivers){
        width, height, .positions = bench_gl_triples(s->receivers.positions, width, height),
        .normals = bench_gl_triples(s->receivers.normals, width, height)};
    s->result = bench_gl_texture(GL_R32F, width, height);
    s->maps = (map_work){&s->scene, &s->receivers, .frame_count = FRAME_COUNT};
    bench_require(gn_technique_parse(s->context, w->spec, &s->maps.technique));
    for (size_t frame = 0; frame < FRAME_COUNT; frame++)
        s->maps.frames[frame].light = w->is_lamp ? bench_scene_lamp(&s->scene, frame)
                                                 : bench_scene_sun(&s->scene, frame, w->sun_angle);
}

static void end_work(session *s)
{
    gn_shadow_destroy(s->shadow);
    s->shadow = NULL;
    glDeleteTextures(3, (GLuint[]){s->textures.positions, s->textures.normals, s->result});
    bench_receivers_free(&s->receivers);
}

/* The share of pixels on which the CPU device gives the same. */
static double agreement_with_cpu(const session *s, const float *values, float *room)
{
    gn_context *context = bench_context_create(0, GN_SIMD_AUTO);
    gn_scene *scene = bench_scene_build(context, &s->scene, NULL);
    gn_view view = {s->scene.camera, s->receivers.width, .height = s->receivers.height};
    gn_shadow *shadow;
    bench_require(gn_shadow_create(scene, &s->maps.frames->light, &s->maps.technique, &shadow));
    bench_require(gn_shadow_focus(shadow, &(gn_focus){.view = &view}));
    bench_require(gn_shadow_query(shadow, &s->receivers, room));
    gn_shadow_destroy(shadow);
    gn_scene_destroy(scene);
    gn_context_destroy(context);
    return bench_agreement(&s->receivers, values, room, 0.02);
}

static void run_work(session *s, size_t index)
{
    const work *w = &works[index];
    begin_work(s, w);
    size_t count = s->receivers.width * s->receivers.height;
    float *ours = bench_allocate(count, sizeof *ours),
          *theirs = bench_allocate(count, sizeof *theirs);
    double seconds = time_task(s, run_gnomon, ours), with_cpu = agreement_with_cpu(s, ours, theirs);
    printf("%-8s %-28s %4zu x %-4zu %9.3f ms  as the CPU %.3f%%%s", s->scene.name, w->title,
           s->receivers.width, s->receivers.height, 1e3 * seconds, 100 * with_cpu,
           bench_report_check(&s->report, with_cpu >= 0.999));
    if (s->options.has_peer) {
        double their_seconds = time_baseline(s, theirs);
        double agreement = bench_agreement(&s->receivers, ours, theirs, w->within);
        printf("  baseline %.3f ms %.2fx  agree %.2f%%%s", 1e3 * their_seconds,
               their_seconds / seconds, 100 * agreement,
               bench_report_check(&s->report, agreement >= w->least_agreement));
        if (!s->is_software)
            bench_report_row(&s->report, "Times faster than the baseline, on the GPU", w->title,
                             (bench_target){w->target, 1})
                ->ratios[s->scene_index] = their_seconds / seconds;
    }
    putchar('\n');
    bench_write_picture(&s->options, s->scene.name, work_names[index], &s->receivers, ours);
    free(ours);
    free(theirs);
    end_work(s);
}

static void run_scene(session *s)
{
    s->scene = bench_scene_load(&s->options, s->scene_index);
    s->built = bench_scene_build(s->context, &s->scene, NULL);
    s->whole = bench_receivers_view(s->built, &s->scene.camera);
    s->rays = ray_peer_create(&s->scene);
    for (size_t i = 0; i < GN_COUNT(works); i++)
        if (bench_is_chosen(s->options.works, work_names[i]))
            run_work(s, i);
    ray_peer_destroy(&s->rays);
    bench_receivers_free(&s->whole);
    gn_scene_destroy(s->built);
    bench_scene_free(&s->scene);
}

int main(int argc, char **argv)
{
    session s = {.options = bench_options_parse(argc, argv, work_names)};
    gn_context *reporter = bench_context_create(1, GN_SIMD_AUTO);
    gn_gl_headless engine;
    bench_require(gn_gl_headless_create(reporter, &engine));
    bench_require(gn_gl_headless_enter(reporter, &engine, &(gn_gl_previous){0}));
    gn_context_options options = reporter->options;
    options =
        (gn_context_options){.on_message = options.on_message, .device = gn_gl_current_device()};
    bench_require(gn_context_create(&options, &s.context));
    gn_device_info device = gn_context_device_info(s.context);
    s.is_software = device.is_software;
    printf("On %s, OpenGL %s\n", device.renderer, device.version);
    if (s.is_software)
        puts("This is a software renderer: results are checked, but its times are not a GPU's.");

    const char *scenes = s.options.scenes || !s.is_software ? s.options.scenes : "sponza";
    for (; s.scene_index < BENCH_SCENE_COUNT; s.scene_index++)
        if (bench_is_chosen(scenes, bench_scene_names[s.scene_index]))
            run_scene(&s);
    gn_context_destroy(s.context);
    gn_context_destroy(reporter);
    return bench_report_finish(&s.report);
}
