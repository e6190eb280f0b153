/* Times ambient occlusion and sky light against Embree. Both sides trace the same rays: all pixels
 * share one set of directions, which is also what suits Embree's packets best. */
#include "embree/peer.h"
#include "harness/report.h"
#include "scene/emitter.h"

#include <stdio.h>
#include <stdlib.h>

/* Within about two rays' worth: the two sides step off a surface by different amounts. */
#define AGREE_WITHIN 0.07
#define LEAST_AGREEMENT 0.999

static const char *const work_names[] = {"near", "far", "sky", NULL};

static const struct {
    const char *title;
    double distance; /* as a share of the view's median depth */
    uint32_t samples;
} works[] = {
    {"ambient occlusion, near", 0.05, 64}, {"ambient occlusion, far", 0.5, 32}, {"sky", 0, 16}};

typedef struct session {
    bench_options options;
    bench_report report;
    size_t scene_index;
    bench_scene scene;
    double depth;
    workload work;
    const gn_scene *built;
    gn_technique technique;
    float *ours, *theirs;
} session;

static void run_frame(void *data, size_t index)
{
    const session *s = data;
    const frame *current = &s->work.frames[index];
    bench_query(s->built, &current->light, &s->technique, &current->receivers, s->ours);
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* `room` holds a float for each receiver. */
static double median_depth(const gn_receivers *receivers, gn_vec3 eye, float *room)
{
    size_t count = 0;
    for (size_t i = 0; i < receivers->width * receivers->height; i += 97)
        if (!isnan(receivers->positions[3 * i]))
            room[count++] = (float)gn_vec3_length(
                gn_vec3_sub(gn_vec3_from_floats(receivers->positions + 3 * i), eye));
    qsort(room, count, sizeof *room, compare_floats);
    return room[count / 2];
}

static void time_work(session *s, embree_peer *peer, size_t work, const char *section)
{
    frame *only = s->work.frames;
    only->light = gn_light_sky(s->scene.camera.up, works[work].distance * s->depth);
    gn_emitter sky = gn_emitter_from_light(&only->light, (gn_vec3){0, 0, 0});
    s->technique.samples = works[work].samples;
    s->work.samples = gn_sky_sample_count(&sky, works[work].samples);
    double ours = bench_time(&(bench_task){NULL, run_frame, s, 1}, s->options.seconds);
    bench_write_picture(&s->options, s->scene.name, work_names[work], &only->receivers, s->ours);
    printf("  %-10s %-5s %7.1f ms", section, work_names[work], 1000 * ours);
    if (peer) {
        embree_timing timing = embree_peer_time(peer, &s->work, s->options.seconds, s->theirs);
        double share = bench_agreement(&only->receivers, s->ours, s->theirs, AGREE_WITHIN);
        printf("  Embree %7.1f ms (%s), %.3f%% agree%s", 1000 * timing.seconds, timing.mode,
               100 * share, bench_report_check(&s->report, share >= LEAST_AGREEMENT));
        bench_report_row(&s->report, section, works[work].title, (bench_target){.mean = 1})
            ->ratios[s->scene_index] = timing.seconds / ours;
    }
    putchar('\n');
}

static void time_scene(session *s)
{
    uint32_t threads = s->options.threads ? s->options.threads : bench_core_count();
    const char *section = bench_threads_name(threads);
    gn_context *context = bench_context_create(threads, s->options.simd);
    gn_scene *built = bench_scene_build(context, &s->scene, NULL);
    embree_peer *peer = s->options.has_peer ? embree_peer_create(context, &s->scene) : NULL;
    s->built = built;
    for (size_t work = 0; work_names[work]; work++)
        if (bench_is_chosen(s->options.works, work_names[work]))
            time_work(s, peer, work, section);
    embree_peer_destroy(peer);
    gn_scene_destroy(built);
    gn_context_destroy(context);
}

int main(int argc, char **argv)
{
    session s = {.options = bench_options_parse(argc, argv, work_names),
                 .technique = gn_technique_default(GN_TECHNIQUE_RAY),
                 .ours = bench_allocate(BENCH_WIDTH * BENCH_HEIGHT, sizeof(float)),
                 .theirs = bench_allocate(BENCH_WIDTH * BENCH_HEIGHT, sizeof(float))};
    puts("Ambient occlusion and sky light at 1080p: the time of a frame");
    for (; s.scene_index < BENCH_SCENE_COUNT; s.scene_index++) {
        if (!bench_is_chosen(s.options.scenes, bench_scene_names[s.scene_index]))
            continue;
        s.scene = bench_scene_load(&s.options, s.scene_index);
        s.work = (workload){&s.scene, TREE_KEPT, .frame_count = 1};
        gn_receivers *receivers = &s.work.frames[0].receivers;
        *receivers = bench_receivers_create(&s.scene, NULL);
        s.depth = median_depth(receivers, s.scene.camera.eye, s.ours);
        printf("%s, %zu triangles, median depth %.3g\n", s.scene.name, s.scene.triangle_count,
               s.depth);
        time_scene(&s);
        bench_receivers_free(receivers);
        bench_scene_free(&s.scene);
    }
    free(s.ours);
    free(s.theirs);
    return bench_report_finish(&s.report);
}
