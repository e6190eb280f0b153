/* Times the technique `ray` against Embree, and checks in the same run that the two agree.
 *
 * Both sides start from the same arrays of positions and normals and end with one float a pixel.
 * Gnomon's time includes making and destroying its shadow, since each frame has a new light. */
#include "embree/peer.h"
#include "harness/report.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_AGREEMENT 0.9999
#define SAMPLING_NOISE 0.25 /* no two sets of 64 well-spread samples differ by more */
#define WORST_RATIO 1.2

typedef enum work_kind {
    SUN,
    POINT,
    NARROW_SUN,
    WIDE_SUN,
    RECT,
    FIRST_FRAME,
    DEFORMING,
    SHUFFLED,
    TIMED_WORK_COUNT
} work_kind;

/* The timed kinds of work, then the two that are not timed. */
static const char *const work_names[] = {"sun",    "point",  "narrow", "wide",  "rect", "first",
                                         "deform", "random", "memory", "agree", NULL};

static const struct {
    const char *title;
    double target;
} rows[TIMED_WORK_COUNT] = {
    [SUN] = {"hard sun", 3},
    [POINT] = {"hard point light", 2},
    [NARROW_SUN] = {"0.53-degree sun, 64 samples", 20},
    [WIDE_SUN] = {"4-degree sun, 64 samples", 5},
    [RECT] = {"rect light, 64 samples", 5},
    [FIRST_FRAME] = {"first frame", 2},
    [DEFORMING] = {"deforming mesh", 1.2},
    [SHUFFLED] = {"receivers in random order", 2},
};

/* A number of threads and a vector tier, on which every workload is run. */
typedef struct setting {
    uint32_t threads;
    gn_simd simd;
    bool has_peer;
    bool is_held_back; /* to a lower tier than the best, where the target is only to be ahead */
} setting;

typedef struct session {
    bench_options options;
    bench_report report;
    size_t scene_index;
    double single_thread_seconds[TIMED_WORK_COUNT];
} session;

typedef struct gnomon_run {
    gn_context *context;
    const workload *work;
    gn_scene *scene;
    float *visibility;
} gnomon_run;

static gn_light light_for(work_kind kind, const bench_scene *scene, size_t index)
{
    switch (kind) {
    case POINT:
        return bench_scene_lamp(scene, index);
    case NARROW_SUN:
        return bench_scene_sun(scene, index, 0.53);
    case WIDE_SUN:
        return bench_scene_sun(scene, index, 4);
    case RECT:
        return bench_scene_panel(scene, 4);
    default:
        return bench_scene_sun(scene, index, 0);
    }
}

static workload workload_create(work_kind kind, const bench_scene *scene, const gn_receivers *view)
{
    bool is_soft = kind == NARROW_SUN || kind == WIDE_SUN || kind == RECT;
    workload work = {.scene = scene, .samples = is_soft ? SOFT_SAMPLES : 1};
    work.frame_count = kind == SUN || kind == POINT || kind == DEFORMING ? 3 : 1;
    if (kind == FIRST_FRAME || kind == DEFORMING)
        work.tree = kind == DEFORMING ? TREE_UPDATED : TREE_BUILT;
    for (size_t i = 0; i < work.frame_count; i++) {
        frame *current = &work.frames[i];
        current->light = light_for(kind, scene, i);
        current->receivers = kind == SHUFFLED ? bench_receivers_shuffle(view) : *view;
        if (kind == DEFORMING) {
            current->vertices = bench_scene_deform(scene, i);
            current->receivers = bench_receivers_create(scene, current->vertices);
        }
    }
    return work;
}

static void workload_free(workload *work, const gn_receivers *view)
{
    for (size_t i = 0; i < work->frame_count; i++) {
        if (work->frames[i].receivers.positions != view->positions)
            bench_receivers_free(&work->frames[i].receivers);
        free(work->frames[i].vertices);
    }
}

static void prepare_frame(void *data)
{
    gnomon_run *run = data;
    if (run->work->tree == TREE_BUILT)
        gn_scene_destroy(run->scene);
}

static void run_frame(void *data, size_t index)
{
    gnomon_run *run = data;
    const workload *work = run->work;
    const frame *current = &work->frames[index];
    if (work->tree == TREE_BUILT)
        run->scene = bench_scene_build(run->context, work->scene, NULL);
    if (work->tree == TREE_UPDATED) {
        gn_mesh mesh = bench_scene_mesh(work->scene, current->vertices);
        bench_require(gn_scene_update_vertices(run->scene, 0, &mesh));
        bench_require(gn_scene_commit(run->scene));
    }
    workload_query(run->scene, &current->light, &current->receivers,
                   run->visibility + index * workload_receiver_count(work));
}

static void check_agreement(session *s, const workload *work, const float *ours,
                            const float *theirs)
{
    double least = workload_agreement(work, ours, theirs, SAMPLING_NOISE);
    printf("  agree %.4f%%%s", 100 * least,
           bench_report_check(&s->report, least >= LEAST_AGREEMENT));
}

static double add_squares(double sum, const float *values, const float *truth, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sum += (values[i] - truth[i]) * (values[i] - truth[i]) / (double)count;
    return sum;
}

/* Compares each side's RMS error, on a sample of the penumbra, with Embree's converged result.
 * The points are lifted well clear of their surfaces, so that neither side's way of leaving a
 * surface counts, and Embree's one set of samples is turned several ways, so that its luck with
 * the scene's main directions does not count either. */
static void check_soft(session *s, embree_peer *peer, const gnomon_run *run, const float *theirs)
{
    enum {
        PICKS = 8192,
        TURNS = 8,
        CONVERGED_SAMPLES = 2048
    };
    const double noise = 1.05; /* an RMS over so few pixels is itself uncertain */
    const frame *current = &run->work->frames[0];
    const gn_receivers *all = &current->receivers;
    size_t count = 0, *penumbra = bench_allocate(all->width * all->height, sizeof *penumbra);
    for (size_t i = 0; i < all->width * all->height; i++)
        if ((theirs[i] > 0 && theirs[i] < 1) || theirs[i] != run->visibility[i])
            penumbra[count++] = i;

    float lift = 1e-5f * (float)gn_vec3_length(gn_bounds_size(run->work->scene->bounds));
    float positions[3 * PICKS], normals[3 * PICKS], truth[PICKS], values[PICKS];
    for (size_t i = 0; i < 3 * (size_t)PICKS; i++) {
        size_t source = 3 * penumbra[i / 3 * count / PICKS] + i % 3;
        normals[i] = all->normals[source];
        positions[i] = all->positions[source] + lift * normals[i];
    }
    free(penumbra);
    gn_receivers picks = {.width = PICKS, .height = 1, .positions = positions, .normals = normals};
    embree_peer_reference(peer, &current->light, &picks, CONVERGED_SAMPLES, 0, truth);

    workload_query(run->scene, &current->light, &picks, values);
    double our_error = sqrt(add_squares(0, values, truth, PICKS)), their_error = 0;
    gn_light light = current->light;
    for (int turn = 0; turn < TURNS; turn++) {
        embree_peer_reference(peer, &light, &picks, SOFT_SAMPLES, turn / (TURNS + 1.0), values);
        /* The same rect, with its lattice mirrored, and every other time transposed. */
        gn_vec3 u = light.u;
        light.u = turn % 2 ? light.v : gn_vec3_scale(u, -1);
        light.v = turn % 2 ? u : light.v;
        their_error = add_squares(their_error, values, truth, PICKS);
    }
    their_error = sqrt(their_error / TURNS);
    printf("  error %.4f against %.4f%s", our_error, their_error,
           bench_report_check(&s->report, our_error <= noise * their_error));
}

static void record(session *s, const char *section, const char *title, bench_target target,
                   double ratio)
{
    bench_report_row(&s->report, section, title, target)->ratios[s->scene_index] = ratio;
}

static void compare(session *s, const setting *on, embree_peer *peer, work_kind kind,
                    const gnomon_run *run, double seconds)
{
    const workload *work = run->work;
    float *theirs =
        bench_allocate(work->frame_count * workload_receiver_count(work), sizeof(float));
    embree_timing timing = embree_peer_time(peer, work, s->options.seconds, theirs);
    printf("  Embree %8.2f ms %6.2fx", 1e3 * timing.seconds, timing.seconds / seconds);
    check_agreement(s, work, run->visibility, theirs);
    if (work->samples > 1)
        check_soft(s, peer, run, theirs);
    printf("  (%s)", timing.mode);
    free(theirs);

    char section[64];
    snprintf(section, sizeof section, "Times as fast as Embree: %s, %s",
             gn_simd_name(gn_context_simd(run->context)), bench_threads_name(on->threads));
    bench_target target =
        on->is_held_back ? (bench_target){1, 1} : (bench_target){rows[kind].target, WORST_RATIO};
    record(s, section, rows[kind].title, target, timing.seconds / seconds);
}

static void time_work(session *s, const setting *on, gn_context *context, embree_peer *peer,
                      work_kind kind, const workload *work)
{
    gnomon_run run = {
        .context = context,
        .work = work,
        .scene = bench_scene_build(context, work->scene, NULL),
        .visibility =
            bench_allocate(work->frame_count * workload_receiver_count(work), sizeof(float)),
    };
    double seconds = bench_time(&(bench_task){prepare_frame, run_frame, &run, work->frame_count},
                                s->options.seconds);
    printf("  %-6s %-6s x%-2u Gnomon %8.2f ms", work_names[kind],
           gn_simd_name(gn_context_simd(context)), on->threads, 1e3 * seconds);
    if (peer)
        compare(s, on, peer, kind, &run, seconds);
    putchar('\n');

    if (on->threads == 1)
        s->single_thread_seconds[kind] = seconds;
    if (on->threads == 2 && s->single_thread_seconds[kind] > 0)
        record(s, "Two threads against one", rows[kind].title, (bench_target){1.8, 0},
               s->single_thread_seconds[kind] / seconds);
    if (kind != SHUFFLED)
        bench_write_picture(&s->options, work->scene->name, work_names[kind],
                            &work->frames[0].receivers, run.visibility);
    gn_scene_destroy(run.scene);
    free(run.visibility);
}

static size_t list_settings(const bench_options *options, setting settings[4])
{
    uint32_t cores = bench_core_count();
    bool has_peer = options->has_peer;
    gn_simd simd = options->simd;
    bool is_held_back = simd != GN_SIMD_AUTO && gn_simd_is_available(simd + 1);
    size_t count = 0;
    settings[count++] =
        (setting){options->threads ? options->threads : 1, simd, has_peer, is_held_back};
    if (options->threads)
        return count;
    if (cores > 2)
        settings[count++] = (setting){2, simd, false, is_held_back};
    if (cores > 1)
        settings[count++] = (setting){cores, simd, has_peer, is_held_back};
    if (simd == GN_SIMD_AUTO && gn_simd_is_available(GN_SIMD_AVX512))
        settings[count++] = (setting){1, GN_SIMD_AVX2, has_peer, true};
    return count;
}

static void time_scene(session *s, const bench_scene *scene)
{
    gn_receivers view = bench_receivers_create(scene, NULL);
    workload works[TIMED_WORK_COUNT] = {0};
    for (work_kind kind = 0; kind < TIMED_WORK_COUNT; kind++)
        if (bench_is_chosen(s->options.works, work_names[kind]))
            works[kind] = workload_create(kind, scene, &view);

    setting settings[4];
    size_t setting_count = list_settings(&s->options, settings);
    for (const setting *on = settings; on < settings + setting_count; on++) {
        gn_context *context = bench_context_create(on->threads, on->simd);
        embree_peer *peer = on->has_peer ? embree_peer_create(context, scene) : NULL;
        for (work_kind kind = 0; kind < TIMED_WORK_COUNT; kind++)
            if (works[kind].frame_count)
                time_work(s, on, context, peer, kind, &works[kind]);
        embree_peer_destroy(peer);
        gn_context_destroy(context);
    }
    for (work_kind kind = 0; kind < TIMED_WORK_COUNT; kind++)
        workload_free(&works[kind], &view);
    bench_receivers_free(&view);
}

static void measure_memory(session *s, const bench_scene *scene)
{
    gn_context *context = bench_context_create(s->options.threads, s->options.simd);
    gn_scene *built = bench_scene_build(context, scene, NULL);
    double ours = (double)gn_context_memory(context);
    printf("  %-17s Gnomon %8.2f MB", "memory", ours / 1e6);
    if (s->options.has_peer) {
        embree_peer *peer = embree_peer_create(context, scene);
        double theirs = (double)embree_peer_memory(peer);
        printf("  Embree %8.2f MB %6.2fx", theirs / 1e6, theirs / ours);
        record(s, "Embree's memory over Gnomon's", "a committed scene", (bench_target){1, 1},
               theirs / ours);
        embree_peer_destroy(peer);
    }
    putchar('\n');
    gn_scene_destroy(built);
    gn_context_destroy(context);
}

static void check_file(session *s, const bench_scene *scene)
{
    gn_context *context = bench_context_create(s->options.threads, s->options.simd);
    gn_scene *built = bench_scene_build(context, scene, NULL);
    embree_peer *peer = embree_peer_create(context, scene);
    gn_receivers points = bench_receivers_scatter(built, 1000000);
    float *ours = bench_allocate(points.width, sizeof *ours);
    float *theirs = bench_allocate(points.width, sizeof *theirs);
    printf("  %-28s", scene->name);
    for (work_kind kind = SUN; kind <= POINT; kind++) {
        gn_light light = light_for(kind, scene, 0);
        workload_query(built, &light, &points, ours);
        embree_peer_reference(peer, &light, &points, 1, 0, theirs);
        double share = bench_agreement(&points, ours, theirs, 0);
        printf("  %s %8.4f%%%s", work_names[kind], 100 * share,
               bench_report_check(&s->report, share >= LEAST_AGREEMENT));
    }
    putchar('\n');
    free(ours);
    free(theirs);
    bench_receivers_free(&points);
    embree_peer_destroy(peer);
    gn_scene_destroy(built);
    gn_context_destroy(context);
}

static void check_every_file(session *s)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/meshes/*.{glb,gltf,obj,ply,stl,ifc}", s->options.data);
    glob_t files;
    if (glob(pattern, GLOB_BRACE, NULL, &files) != 0)
        bench_fail("no file matches %s", pattern);
    puts("\nReceivers on which hard shadows agree with Embree's");
    for (size_t i = 0; i < files.gl_pathc; i++) {
        bench_scene scene;
        if (bench_scene_load_file(files.gl_pathv[i], &scene) != GN_OK) {
            printf("  %s was not read%s\n", files.gl_pathv[i],
                   bench_report_check(&s->report, false));
            continue;
        }
        check_file(s, &scene);
        bench_scene_free(&scene);
    }
    globfree(&files);
}

static bool times_anything(const bench_options *options)
{
    for (work_kind kind = 0; kind < TIMED_WORK_COUNT; kind++)
        if (bench_is_chosen(options->works, work_names[kind]))
            return true;
    return false;
}

int main(int argc, char **argv)
{
    session s = {.options = bench_options_parse(argc, argv, work_names)};
    bool is_timed = times_anything(&s.options);
    bool wants_memory = bench_is_chosen(s.options.works, "memory");
    for (; s.scene_index < BENCH_SCENE_COUNT && (is_timed || wants_memory); s.scene_index++) {
        if (!bench_is_chosen(s.options.scenes, bench_scene_names[s.scene_index]))
            continue;
        bench_scene scene = bench_scene_load(&s.options, s.scene_index);
        printf("%s, %zu triangles\n", scene.name, scene.triangle_count);
        if (is_timed)
            time_scene(&s, &scene);
        if (wants_memory)
            measure_memory(&s, &scene);
        bench_scene_free(&scene);
    }
    if (bench_is_chosen(s.options.works, "agree") && s.options.has_peer && !s.options.scenes)
        check_every_file(&s);
    return bench_report_finish(&s.report);
}
