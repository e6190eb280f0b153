/* Times `planar` against projected polygons on llvmpipe, measures the time and memory of
 * `scanline`, and checks both against `ray` at 1080p.
 *
 * For `planar` both sides are given the plane and the view's depth image, and end with a mask.
 * Gnomon's times include making and destroying its shadow, since each frame has a new light. */
#include "classic/peer.h"
#include "harness/report.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_AGREEMENT 0.999
#define LEAST_AGREEMENT_WITH_PEER 0.995 /* it snaps corners, and its depth test has a bias */

enum {
    PIXELS = BENCH_WIDTH * BENCH_HEIGHT,
    FRAMES = 3
};

static const char *const work_names[] = {"planar", "scanline", "agree", NULL};
static const char *const light_names[] = {"sun", "point light"};

typedef struct session {
    bench_options options;
    bench_report report;
    size_t scene_index;
    bench_scene scene;
    gn_receivers view;   /* positions and normals, with the camera */
    gn_receivers ground; /* the same, with holes wherever it is not the ground */
    gn_plane plane;
    float *ours, *theirs;
} session;

typedef struct run {
    const session *session;
    size_t light;
    gn_scene *scene;
    gn_technique technique;
    const gn_receivers *receivers;
    float *visibility;
    planar_peer peer;
} run;

static gn_light light_of(const run *r, size_t frame)
{
    const bench_scene *scene = &r->session->scene;
    return r->light ? bench_scene_lamp(scene, frame) : bench_scene_sun(scene, frame, 0);
}

static void run_gnomon(void *data, size_t frame)
{
    const run *r = data;
    gn_light light = light_of(r, frame);
    bench_query(r->scene, &light, &r->technique, r->receivers, r->visibility);
}

static void run_peer(void *data, size_t frame)
{
    const run *r = data;
    gn_light light = light_of(r, frame);
    planar_peer_draw(&r->peer, &light);
}

static double time_frames(run *r, void (*frame)(void *, size_t))
{
    return bench_time(&(bench_task){.run = frame, .data = r, .frame_count = FRAMES},
                      r->session->options.seconds);
}

static run run_of(const session *s, gn_scene *scene, gn_technique_kind kind, size_t light)
{
    return (run){s, light, scene, gn_technique_default(kind), &s->view, .visibility = s->ours};
}

/* Copies the positions that lie in a level plane, makes holes of the rest, and counts them. */
static size_t keep_ground(const session *s, gn_plane plane, float *kept)
{
    gn_vec3 normal = {plane.a, plane.b, plane.c};
    double within = 1e-6 * gn_vec3_length(gn_bounds_size(s->scene.bounds));
    bool is_level = gn_vec3_dot(normal, s->scene.camera.up) > 0.99;
    size_t count = 0;
    for (size_t i = 0; i < 3 * PIXELS; i += 3) {
        gn_vec3 position = gn_vec3_from_floats(s->view.positions + i);
        bool is_on = is_level && fabs(gn_vec3_dot(normal, position) + plane.d) < within &&
                     gn_vec3_dot(normal, gn_vec3_from_floats(s->view.normals + i)) > 0.99;
        gn_vec3_to_floats(is_on ? position : (gn_vec3){NAN, NAN, NAN}, kept + i);
        count += is_on;
    }
    return count;
}

/* The ground is the level plane, of those that `planar` finds, that fills most of the view. */
static void find_ground(session *s, const gn_scene *scene)
{
    gn_light lamp = bench_scene_lamp(&s->scene, 0);
    gn_technique technique = gn_technique_default(GN_TECHNIQUE_PLANAR);
    gn_shadow *shadow;
    gn_plane planes[GN_MAX_PLANES];
    size_t count, most = 0;
    bench_require(gn_shadow_create(scene, &lamp, &technique, &shadow));
    bench_require(gn_planar_planes(shadow, planes, &count));
    gn_shadow_destroy(shadow);

    float *kept = bench_allocate(3 * PIXELS, sizeof *kept);
    for (size_t i = 0; i < count; i++) {
        size_t pixels = keep_ground(s, planes[i], kept);
        if (pixels > most) {
            most = pixels;
            s->plane = planes[i];
        }
    }
    if (!most)
        bench_fail("planar found no ground in the view of %s", s->scene.name);
    keep_ground(s, s->plane, kept);
    s->ground = s->view;
    s->ground.positions = kept;
}

static float *make_depths(const session *s)
{
    const gn_camera *camera = &s->scene.camera;
    gn_vec3 forward = gn_vec3_normalize(gn_vec3_sub(camera->target, camera->eye));
    double far = camera->far_plane > 0 ? camera->far_plane : INFINITY;
    float *depths = bench_allocate(PIXELS, sizeof *depths);
    for (size_t i = 0; i < PIXELS; i++) {
        gn_vec3 offset = gn_vec3_sub(gn_vec3_from_floats(s->view.positions + 3 * i), camera->eye);
        double nearness = camera->near_plane / gn_vec3_dot(offset, forward);
        depths[i] = (float)fmin((1 - nearness) / (1 - camera->near_plane / far), 1);
    }
    return depths;
}

/* Gives the time of the peer's better mode, and leaves its first frame in `theirs`. */
static double time_peer(run *r, const float *depths, uint32_t threads)
{
    const session *s = r->session;
    double best = INFINITY;
    bench_gl_open(threads);
    for (peer_target target = 0; target < PEER_TARGET_COUNT; target++) {
        r->peer = (planar_peer){&s->scene, s->plane, .target = target};
        planar_peer_load(&r->peer, depths);
        double seconds = time_frames(r, run_peer);
        if (seconds < best) {
            best = seconds;
            run_peer(r, 0);
            planar_peer_read(&r->peer, s->theirs);
        }
    }
    bench_gl_close();
    return best;
}

static void time_planar(session *s, gn_scene *scene, uint32_t threads)
{
    float *depths = make_depths(s);
    gn_receivers image = {BENCH_WIDTH, BENCH_HEIGHT, .camera = &s->scene.camera,
                          .depth = {depths, .convention = GN_DEPTH_DIRECT3D}};
    for (size_t light = 0; light < GN_COUNT(light_names); light++) {
        run r = run_of(s, scene, GN_TECHNIQUE_PLANAR, light);
        r.technique.plane = s->plane;
        r.receivers = &image;
        double ours = time_frames(&r, run_gnomon);
        run_gnomon(&r, 0);
        bench_write_picture(&s->options, s->scene.name, "planar", &s->view, s->ours);
        printf("  planar,   %-11s %2u threads %7.1f ms", light_names[light], threads, 1e3 * ours);
        if (s->options.has_peer) {
            double theirs = time_peer(&r, depths, threads);
            double share = bench_agreement(&s->ground, s->ours, s->theirs, 0);
            printf("; llvmpipe %7.1f ms, %5.1fx; agree on %.3f%% of the ground%s", 1e3 * theirs,
                   theirs / ours, 100 * share,
                   bench_report_check(&s->report, share >= LEAST_AGREEMENT_WITH_PEER));
            char section[64];
            snprintf(section, sizeof section, "planar against llvmpipe, %u threads", threads);
            bench_report_row(&s->report, section, light_names[light], (bench_target){4, 1})
                ->ratios[s->scene_index] = theirs / ours;
        }
        putchar('\n');
    }
    free(depths);
}

typedef struct memory_watch {
    gn_context *context;
    size_t most;
} memory_watch;

static bool note_memory(void *user, const char *phase, double done)
{
    (void)phase;
    (void)done;
    memory_watch *watch = user;
    size_t held = gn_context_memory(watch->context);
    watch->most = held > watch->most ? held : watch->most;
    return true;
}

/* With the scene. Every step of a query reports progress while it holds its memory. */
static double peak_megabytes(run r)
{
    memory_watch watch = {0};
    gn_context_options options = {.on_progress = note_memory, .user = &watch};
    bench_require(gn_context_create(&options, &watch.context));
    r.scene = bench_scene_build(watch.context, &r.session->scene, NULL);
    run_gnomon(&r, 0);
    gn_scene_destroy(r.scene);
    gn_context_destroy(watch.context);
    return (double)watch.most / 1e6;
}

static void time_scanline(const session *s, gn_scene *scene, uint32_t threads)
{
    for (size_t light = 0; light < GN_COUNT(light_names); light++) {
        run r = run_of(s, scene, GN_TECHNIQUE_SCANLINE, light);
        double seconds = time_frames(&r, run_gnomon);
        printf("  scanline, %-11s %2u threads %7.1f ms, %.0f MB\n", light_names[light], threads,
               1e3 * seconds, peak_megabytes(r));
        bench_write_picture(&s->options, s->scene.name, "scanline", &s->view, s->ours);
    }
}

static void check_against_ray(session *s, gn_scene *scene)
{
    for (size_t light = 0; light < GN_COUNT(light_names); light++) {
        run truth = run_of(s, scene, GN_TECHNIQUE_RAY, light);
        run scanline = run_of(s, scene, GN_TECHNIQUE_SCANLINE, light);
        run planar = run_of(s, scene, GN_TECHNIQUE_PLANAR, light);
        truth.visibility = s->theirs;
        run_gnomon(&truth, 0);
        run_gnomon(&scanline, 0);
        double of_view = bench_agreement(&s->view, s->ours, s->theirs, 0);
        run_gnomon(&planar, 0);
        double of_ground = bench_agreement(&s->ground, s->ours, s->theirs, 0);
        printf(
            "  as ray,   %-11s scanline on %.4f%% of the view, planar on %.4f%% of the ground%s\n",
            light_names[light], 100 * of_view, 100 * of_ground,
            bench_report_check(&s->report, fmin(of_view, of_ground) >= LEAST_AGREEMENT));
    }
}

static void run_on_threads(session *s, uint32_t threads, bool is_timed, bool is_first)
{
    const char *works = s->options.works;
    gn_context *context = bench_context_create(threads, s->options.simd);
    gn_scene *scene = bench_scene_build(context, &s->scene, NULL);
    if (is_first)
        find_ground(s, scene);
    if (is_first && bench_is_chosen(works, "agree"))
        check_against_ray(s, scene);
    if (is_timed && bench_is_chosen(works, "planar"))
        time_planar(s, scene, threads);
    if (is_timed && bench_is_chosen(works, "scanline"))
        time_scanline(s, scene, threads);
    gn_scene_destroy(scene);
    gn_context_destroy(context);
}

static void run_scene(session *s, bool is_timed)
{
    printf("%s, %zu triangles\n", s->scene.name, s->scene.triangle_count);
    s->view = bench_receivers_create(&s->scene, NULL);
    s->view.camera = &s->scene.camera;
    bool is_first = true;
    for (uint32_t threads = 0; bench_next_threads(&s->options, &threads); is_first = false)
        run_on_threads(s, threads, is_timed, is_first);
    free((void *)s->ground.positions);
    bench_receivers_free(&s->view);
    bench_scene_free(&s->scene);
}

/* Too small to time, but its walls meet exactly on pixels' centres. */
static bench_scene load_cornell_box(const bench_options *options)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/meshes/cornell_box.obj", options->data);
    bench_scene scene;
    bench_require(bench_scene_load_file(path, &scene));
    bench_require(
        gn_camera_parse(NULL, "eye=278,273,-800:target=278,273,0:up=0,1,0:fov=39", &scene.camera));
    scene.name = "cornell_box.obj";
    scene.sun = (gn_vec3){0.2, 0.5, -1};
    scene.lamp = (gn_vec3){278, 500, 279};
    return scene;
}

int main(int argc, char **argv)
{
    session s = {.options = bench_options_parse(argc, argv, work_names),
                 .ours = bench_allocate(PIXELS, sizeof(float)),
                 .theirs = bench_allocate(PIXELS, sizeof(float))};
    for (; s.scene_index < BENCH_SCENE_COUNT; s.scene_index++)
        if (bench_is_chosen(s.options.scenes, bench_scene_names[s.scene_index])) {
            s.scene = bench_scene_load(&s.options, s.scene_index);
            run_scene(&s, true);
        }
    if (!s.options.scenes && bench_is_chosen(s.options.works, "agree")) {
        s.scene = load_cornell_box(&s.options);
        run_scene(&s, false);
    }
    free(s.ours);
    free(s.theirs);
    return bench_report_finish(&s.report);
}
