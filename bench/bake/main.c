/* Times a bake of a soft sun's shadows against Embree on the same texels.
 *
 * Gnomon's time is all of gn_bake_run: it also finds each texel's point, stores the results and
 * pads them. Embree gets the points ready made and in Z-order, so that its packets are 4 x 4
 * texels, and only traces. */
#include "embree/peer.h"
#include "harness/report.h"

#include <gnomon/bake.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SUN_ANGLE 0.53
#define TARGET 8.0
#define SAMPLING_NOISE 0.15
#define LEAST_AGREEMENT 0.99

enum {
    SIZE = 2048,
    PACKET = 16
};

/* The scenes after these have about as many triangles as there are texels, and run only by name. */
enum {
    BAKED_SCENES = 4
};

static const char *const work_names[] = {"sun", NULL};

typedef struct job {
    gn_model *model;
    gn_scene *scene;
    gn_bake *bake;
    gn_bake_options options;
} job;

static void lay_out(void *data, size_t frame_index)
{
    (void)frame_index;
    job *j = data;
    gn_bake_layout layout = gn_bake_layout_default();
    layout.size = SIZE;
    gn_bake_destroy(j->bake);
    bench_require(gn_bake_create(j->model, &layout, &j->bake));
}

static void run(void *data, size_t frame_index)
{
    (void)frame_index;
    job *j = data;
    bench_require(gn_bake_run(j->bake, j->scene, &j->options));
}

static job job_create(gn_context *context, const bench_scene *scene, const gn_light *sun)
{
    job j = {.options = gn_bake_options_default()};
    j.options.technique.samples = SOFT_SAMPLES;
    gn_model_mesh mesh = {.positions = scene->positions,
                          .vertex_count = scene->vertex_count,
                          .indices = scene->indices,
                          .triangle_count = scene->triangle_count,
                          .material = GN_NONE};
    bench_require(gn_model_create(context, &j.model));
    bench_require(gn_model_add_mesh(j.model, &mesh, NULL));
    bench_require(gn_model_add_instance(j.model, 0, NULL));
    bench_require(gn_model_add_light(j.model, sun));
    bench_require(gn_model_build_scene(j.model, &j.scene));
    return j;
}

static size_t texel_in_z_order(size_t rank)
{
    size_t x = 0, y = 0;
    for (size_t bit = 0; rank; bit++, rank >>= 2) {
        x |= (rank & 1) << bit;
        y |= (rank >> 1 & 1) << bit;
    }
    return y * SIZE + x;
}

/* The bake's points and its results, in whole packets. */
static gn_receivers list_texels(const gn_bake *bake, float **results)
{
    size_t count = bake->point_count, width = (count + PACKET - 1) / PACKET * PACKET, done = 0;
    float *points = bench_allocate(count, sizeof(float[6]));
    uint32_t *places = bench_allocate(count, sizeof *places);
    uint32_t *numbers = bench_allocate((size_t)SIZE * SIZE, sizeof *numbers);
    gn_vec3 origin;
    bench_require(gn_bake_points(bake, &origin, points, points + 3 * count, places));
    for (uint32_t i = 0; i < count; i++)
        numbers[places[i]] = i + 1;

    float *positions =
        memset(bench_allocate(width, sizeof(float[3])), 0xFF, width * sizeof(float[3]));
    float *normals = bench_allocate(width, sizeof(float[3]));
    *results = bench_allocate(width, sizeof(float));
    for (size_t rank = 0; done < count; rank++) {
        size_t texel = texel_in_z_order(rank), number = numbers[texel];
        if (!number--)
            continue;
        gn_vec3_to_floats(gn_vec3_add(origin, gn_vec3_from_floats(points + 3 * number)),
                          positions + 3 * done);
        memcpy(normals + 3 * done, points + 3 * (count + number), sizeof(float[3]));
        (*results)[done++] = bake->result.values[texel];
    }
    free(points);
    free(places);
    free(numbers);
    return (gn_receivers){.width = width, .height = 1, .positions = positions, .normals = normals};
}

static double time_embree(bench_report *report, const bench_options *options, gn_context *context,
                          const bench_scene *scene, const gn_bake *bake)
{
    float *ours;
    workload work = {scene, TREE_KEPT, SOFT_SAMPLES, .frame_count = 1};
    work.frames[0] = (frame){*bake->lights, list_texels(bake, &ours), NULL};
    float *theirs = bench_allocate(workload_receiver_count(&work), sizeof(float));
    embree_peer *peer = embree_peer_create(context, scene);
    embree_timing timing = embree_peer_time(peer, &work, options->seconds, theirs);
    embree_peer_destroy(peer);
    double agreement = bench_agreement(&work.frames[0].receivers, ours, theirs, SAMPLING_NOISE);
    printf("    Embree %.0f ms  agree %.3f%%%s  (%s)\n", 1e3 * timing.seconds, 100 * agreement,
           bench_report_check(report, agreement >= LEAST_AGREEMENT), timing.mode);
    bench_receivers_free(&work.frames[0].receivers);
    free(ours);
    free(theirs);
    return timing.seconds;
}

static void time_scene(bench_report *report, const bench_options *options, const bench_scene *scene,
                       size_t index, uint32_t threads)
{
    gn_context *context = bench_context_create(threads, options->simd);
    gn_light sun = bench_scene_sun(scene, 0, SUN_ANGLE);
    job j = job_create(context, scene, &sun);
    double layout = bench_time(&(bench_task){NULL, lay_out, &j, 1}, 0);
    double mended = bench_time(&(bench_task){NULL, run, &j, 1}, options->seconds);
    j.options.is_raw = true;
    double raw = bench_time(&(bench_task){NULL, run, &j, 1}, options->seconds);

    char section[sizeof report->rows->section];
    snprintf(section, sizeof section, "%s, %s", gn_simd_name(gn_context_simd(context)),
             bench_threads_name(threads));
    printf("%s, %s: %zu charts cover %.0f%%, laid out in %.0f ms\n"
           "    Gnomon %.1f ms for %zu texels; %.1f ms with wall guards, anti-aliasing and "
           "stitching\n",
           scene->name, section, j.bake->chart_count, 100 * j.bake->coverage, 1e3 * layout,
           1e3 * raw, j.bake->point_count, 1e3 * mended);
    if (options->has_peer)
        bench_report_row(report, section, "soft-sun bake", (bench_target){.mean = TARGET})
            ->ratios[index] = time_embree(report, options, context, scene, j.bake) / raw;
    gn_bake_destroy(j.bake);
    gn_scene_destroy(j.scene);
    gn_model_destroy(j.model);
    gn_context_destroy(context);
}

int main(int argc, char **argv)
{
    bench_options options = bench_options_parse(argc, argv, work_names);
    bench_report report = {0};
    for (size_t i = 0; i < BENCH_SCENE_COUNT && bench_is_chosen(options.works, "sun"); i++) {
        if (options.scenes ? !bench_is_chosen(options.scenes, bench_scene_names[i])
                           : i >= BAKED_SCENES)
            continue;
        bench_scene scene = bench_scene_load(&options, i);
        for (uint32_t threads = 0; bench_next_threads(&options, &threads);)
            time_scene(&report, &options, &scene, i, threads);
        bench_scene_free(&scene);
    }
    return bench_report_finish(&report);
}
