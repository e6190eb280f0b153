/* Times the technique `ray` on awkward scenes: how building, memory and a frame grow at ten times
 * the size, and how the larger frame compares with Embree's. */
#include "awkward/cases.h"
#include "embree/peer.h"
#include "harness/report.h"

#include <stdio.h>
#include <stdlib.h>

/* Embree lifts receivers by the rounding of the scene's extent, which shifts shadows in a vast one.
 */
#define LEAST_AGREEMENT 0.995
#define SAMPLING_NOISE 0.25

typedef struct gnomon_run {
    gn_context *context;
    const awkward_case *subject;
    gn_scene *scene;
    gn_receivers receivers;
    float *visibility; /* under each light in turn */
} gnomon_run;

static size_t receiver_count(const gnomon_run *run)
{
    return run->receivers.width * run->receivers.height;
}

static void destroy_scene(void *data)
{
    gn_scene_destroy(((gnomon_run *)data)->scene);
}

static void build_scene(void *data, size_t index)
{
    (void)index;
    gnomon_run *run = data;
    run->scene = awkward_case_build(run->context, run->subject);
}

static void query_light(void *data, size_t index)
{
    gnomon_run *run = data;
    workload_query(run->scene, &run->subject->lights[index], &run->receivers,
                   run->visibility + index * receiver_count(run));
}

static void give_instances(embree_peer *peer, const awkward_case *subject)
{
    RTCGeometry array = rtcNewGeometry(embree_peer_device(peer), RTC_GEOMETRY_TYPE_INSTANCE_ARRAY);
    RTCScene prototype = embree_peer_build_prototype(peer, &subject->prototype);
    rtcSetGeometryInstancedScene(array, prototype);
    rtcReleaseScene(prototype);
    float *columns = rtcSetNewGeometryBuffer(array, RTC_BUFFER_TYPE_TRANSFORM, 0,
                                             RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, sizeof(float[12]),
                                             subject->place_count);
    for (size_t i = 0; i < 12 * subject->place_count; i++)
        columns[i] = (float)subject->places[i / 12].m[i % 3][i % 12 / 3];
    rtcCommitGeometry(array);
    embree_peer_add_geometry(peer, array, RTC_FEATURE_FLAG_INSTANCE_ARRAY);
}

static void compare(const bench_options *options, bench_report *report, const gnomon_run *run,
                    double seconds)
{
    const awkward_case *subject = run->subject;
    bool is_soft = subject->lights[0].angle > 0 || subject->lights[0].kind == GN_LIGHT_RECT;
    workload work = {.scene = &subject->scene,
                     .samples = is_soft ? SOFT_SAMPLES : 1,
                     .frame_count = subject->light_count};
    for (size_t i = 0; i < work.frame_count; i++)
        work.frames[i] = (frame){.light = subject->lights[i], .receivers = run->receivers};
    embree_peer *peer = embree_peer_create(run->context, &subject->scene);
    if (subject->place_count)
        give_instances(peer, subject);

    size_t count = receiver_count(run);
    float *theirs = bench_allocate(work.frame_count * count, sizeof(float));
    embree_timing timing = embree_peer_time(peer, &work, options->seconds, theirs);
    double agreement = 0;
    for (size_t i = 0; i < work.frame_count; i++)
        agreement += bench_agreement(&run->receivers, run->visibility + i * count,
                                     theirs + i * count, SAMPLING_NOISE) /
                     (double)work.frame_count;
    printf("    Embree %.1f ms, %.2fx  agree %.3f%%%s  (%s)\n",
           1e3 * timing.seconds * (double)work.frame_count, timing.seconds / seconds,
           100 * agreement, bench_report_check(report, agreement >= LEAST_AGREEMENT), timing.mode);
    free(theirs);
    embree_peer_destroy(peer);
}

static void measure(const bench_options *options, bench_report *report, size_t index, size_t size)
{
    awkward_case subject = awkward_case_create(options, index, size);
    gnomon_run run = {bench_context_create(options->threads ? options->threads : 1, options->simd),
                      .subject = &subject};
    build_scene(&run, 0); /* a process's first use of so much memory is slow */
    double building = bench_time(&(bench_task){destroy_scene, build_scene, &run, 1}, 0.1);
    double bytes = (double)gn_context_memory(run.context);
    gn_view view = {.camera = subject.scene.camera,
                    .width = BENCH_WIDTH / subject.shrink,
                    .height = BENCH_HEIGHT / subject.shrink};
    run.receivers = bench_receivers_sized_view(run.scene, &view);
    run.visibility = bench_allocate(subject.light_count * receiver_count(&run), sizeof(float));
    double seconds =
        bench_time(&(bench_task){NULL, query_light, &run, subject.light_count}, options->seconds);
    printf("  %-44s build %7.1f ms %7.1f MB  frame %7.1f ms\n", subject.title, 1e3 * building,
           bytes / 1e6, 1e3 * seconds * (double)subject.light_count);
    if (size > 1 && options->has_peer)
        compare(options, report, &run, seconds);
    bench_write_picture(options, "awkward", awkward_names[index], &run.receivers, run.visibility);

    free(run.visibility);
    bench_receivers_free(&run.receivers);
    gn_scene_destroy(run.scene);
    gn_context_destroy(run.context);
    awkward_case_free(&subject);
}

int main(int argc, char **argv)
{
    bench_options options = bench_options_parse(argc, argv, awkward_names);
    bench_report report = {0};
    for (size_t index = 0; awkward_names[index]; index++) {
        if (!bench_is_chosen(options.works, awkward_names[index]))
            continue;
        puts(awkward_names[index]);
        measure(&options, &report, index, 1);
        measure(&options, &report, index, 10);
    }
    return bench_report_finish(&report);
}
