/* Times `volume` against z-fail stencil volumes on llvmpipe, and checks both against `ray`.
 *
 * Gnomon's time runs from a committed scene and arrays of positions and normals to one float a
 * pixel, and so includes finding the silhouettes, which the peer gets for nothing. Which triangles
 * share an edge is found once for a mesh, and is on neither clock. */
#include "harness/report.h"
#include "volume/stencil.h"

#include <stdio.h>
#include <stdlib.h>

#define LEAST_AGREEMENT 0.999

/* The peer has only 24 bits of depth. */
#define LEAST_PEER_AGREEMENT 0.99

static const char *const work_names[] = {"sun", "point", NULL};
static const char *const titles[] = {"volume, sun", "volume, point light"};

typedef struct session {
    bench_options options;
    bench_report report;
    size_t scene_index;
    bench_scene scene;
    gn_receivers receivers;
    float *exact, *result;
} session;

typedef struct frame_job {
    const gn_scene *scene;
    gn_light light;
    gn_technique technique;
    const gn_receivers *receivers;
    float *visibility;
} frame_job;

static void run_frame(void *data, size_t frame)
{
    (void)frame;
    const frame_job *job = data;
    bench_query(job->scene, &job->light, &job->technique, job->receivers, job->visibility);
}

static void print_result(session *s, const char *who, double seconds, double least)
{
    double share = bench_agreement(&s->receivers, s->exact, s->result, 0);
    printf("  %s %7.1f ms, %.4f%%%s", who, 1000 * seconds, 100 * share,
           bench_report_check(&s->report, share >= least));
}

static double time_gnomon(session *s, frame_job *job, gn_volume_count count)
{
    job->technique = gn_technique_default(GN_TECHNIQUE_VOLUME);
    job->technique.count = count;
    job->visibility = s->result;
    run_frame(job, 0);
    double seconds = bench_time(&(bench_task){NULL, run_frame, job, 1}, s->options.seconds);
    print_result(s, count == GN_VOLUME_ZFAIL ? "zfail" : "zpass", seconds, LEAST_AGREEMENT);
    return seconds;
}

/* The faster of its two ways. */
static double time_peer(session *s, const frame_job *job, uint32_t threads)
{
    gn_volume_mesh *volume;
    bench_require(gn_volume_mesh_create(job->scene, &job->light, &volume));
    bench_gl_open(threads);
    stencil_peer peer = stencil_peer_create(&s->scene, volume);
    gn_volume_mesh_destroy(volume);
    double best = INFINITY;
    for (int way = 0; way < 2; way++) {
        peer.adds_two = way;
        double seconds =
            bench_time(&(bench_task){NULL, stencil_peer_run, &peer, 1}, s->options.seconds);
        if (seconds < best)
            stencil_peer_read(&peer, s->result);
        best = fmin(best, seconds);
    }
    bench_gl_close();
    print_result(s, "llvmpipe", best, LEAST_PEER_AGREEMENT);
    return best;
}

static void time_work(session *s, const gn_scene *scene, size_t work, uint32_t threads)
{
    frame_job job = {scene,
                     work ? bench_scene_lamp(&s->scene, 0) : bench_scene_sun(&s->scene, 0, 0),
                     gn_technique_default(GN_TECHNIQUE_RAY), &s->receivers, s->exact};
    run_frame(&job, 0);
    const char *section = bench_threads_name(threads);
    printf("  %-10s %-6s", section, work_names[work]);
    time_gnomon(s, &job, GN_VOLUME_ZPASS);
    double ours = time_gnomon(s, &job, GN_VOLUME_ZFAIL);
    bench_write_picture(&s->options, s->scene.name, work ? "volume-point" : "volume-sun",
                        &s->receivers, s->result);
    if (s->options.has_peer)
        bench_report_row(&s->report, section, titles[work], (bench_target){.mean = 4})
            ->ratios[s->scene_index] = time_peer(s, &job, threads) / ours;
    putchar('\n');
}

static void time_threads(session *s, uint32_t threads)
{
    gn_context *context = bench_context_create(threads, s->options.simd);
    gn_scene *scene = bench_scene_build(context, &s->scene, NULL);
    for (size_t work = 0; work_names[work]; work++)
        if (bench_is_chosen(s->options.works, work_names[work]))
            time_work(s, scene, work, threads);
    gn_scene_destroy(scene);
    gn_context_destroy(context);
}

int main(int argc, char **argv)
{
    session s = {.options = bench_options_parse(argc, argv, work_names),
                 .exact = bench_allocate(BENCH_WIDTH * BENCH_HEIGHT, sizeof(float)),
                 .result = bench_allocate(BENCH_WIDTH * BENCH_HEIGHT, sizeof(float))};
    puts("Shadow volumes at 1080p: the time of a frame, and the pixels that equal those of `ray`");
    for (; s.scene_index < BENCH_SCENE_COUNT; s.scene_index++) {
        if (!bench_is_chosen(s.options.scenes, bench_scene_names[s.scene_index]))
            continue;
        s.scene = bench_scene_load(&s.options, s.scene_index);
        s.receivers = bench_receivers_create(&s.scene, NULL);
        s.receivers.camera = &s.scene.camera;
        printf("%s, %zu triangles\n", s.scene.name, s.scene.triangle_count);
        for (uint32_t threads = 0; bench_next_threads(&s.options, &threads);)
            time_threads(&s, threads);
        bench_receivers_free(&s.receivers);
        bench_scene_free(&s.scene);
    }
    free(s.exact);
    free(s.result);
    return bench_report_finish(&s.report);
}
