/* Times `ray` on hair and on point clouds against Embree's curves and discs, and checks in the same
 * run that the two agree. Both get the same strands or discs, standing on the same floor.
 *
 * Embree knows nothing of clouds, whose discs do not shade the surface that they sample. So the
 * discs are separate ones here, which both sides trace alike, and the cloud is timed beside them.
 */
#include "embree/peer.h"
#include "harness/report.h"
#include "model/strands.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TARGET 1.5
#define LEAST_AGREEMENT 0.999
#define SAMPLING_NOISE 0.25
#define SOFT_ANGLE 2.0

typedef struct recipe {
    const char *file;
    const char *camera;
    gn_vec3 sun;
} recipe;

static const char *const work_names[] = {"hair", "building", "lidar", "soft", NULL};

/* clang-format off */
static const recipe recipes[] = {
    {"mohawk.hair", "eye=0.75,1.05,0.2:target=0,0.68,-0.1:up=0,1,0:fov=40", {0.5, 0.75, -0.35}},
    {"building-points.ply", "eye=34,-30,27:target=0,-8,3:up=0,0,1:fov=40", {0.35, 0.6, 0.6}},
    {"autzen-thin.las", "eye=1500,-2000,1700:target=0,-300,0:up=0,0,1:fov=40", {0.5, 0.5, 0.4}},
};
/* clang-format on */

/* A file's strands or discs, in arrays that both sides read. */
typedef struct subject {
    bench_scene floor;
    size_t count;
    float (*balls)[4]; /* x, y, z and radius */
    float *normals;    /* of discs; NULL for hair */
    uint32_t *strand_sizes, *segments;
    size_t strand_count, segment_count;
} subject;

static void lay_floor(bench_scene *floor, gn_bounds bounds)
{
    static const uint32_t corners[] = {0, 2, 1, 1, 2, 3};
    gn_vec3 up = floor->camera.up, u, v, centre = gn_bounds_centre(bounds);
    gn_vec3_basis(up, &u, &v);
    centre = gn_vec3_step(centre, up, gn_vec3_dot(gn_vec3_sub(bounds.min, centre), up));
    double reach = 2 * gn_vec3_length(gn_bounds_size(bounds));
    floor->positions = bench_allocate(16, sizeof(float));
    floor->indices = memcpy(bench_allocate(1, sizeof corners), corners, sizeof corners);
    floor->triangle_count = 2;
    floor->bounds = bounds;
    for (; floor->vertex_count < 4; floor->vertex_count++) {
        size_t i = floor->vertex_count;
        gn_vec3 corner = gn_vec3_step(gn_vec3_step(centre, u, i & 1 ? reach : -reach), v,
                                      i & 2 ? reach : -reach);
        gn_vec3_to_floats(corner, floor->positions + 3 * i);
    }
}

static void take_strands(subject *s, const gn_hair_body *hair, float *radii)
{
    memcpy(radii, hair->radii, s->count * sizeof *radii);
    s->strand_count = hair->strand_count;
    s->strand_sizes = bench_allocate(s->strand_count, sizeof(uint32_t));
    s->segments = bench_allocate(s->count, sizeof(uint32_t));
    for (uint32_t strand = 0, point = 0; strand < s->strand_count; strand++, point++) {
        s->strand_sizes[strand] = hair->strand_sizes[strand];
        for (uint32_t i = 1; i < hair->strand_sizes[strand]; i++)
            s->segments[s->segment_count++] = point++;
    }
}

/* Embree has only floats, so map coordinates are brought to the origin. */
static subject subject_load(const bench_options *options, const recipe *plan)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/other/%s", options->data, plan->file);
    gn_context *context = bench_context_create(0, GN_SIMD_AUTO);
    gn_model *model;
    bench_require(gn_model_load(context, (const char *[]){path}, 1, NULL, &model));
    const gn_model_mesh *mesh = model->meshes;
    subject s = {.floor = {.name = plan->file, .sun = plan->sun}, .count = mesh->vertex_count};
    float *radii = bench_allocate(s.count, sizeof *radii);
    if (strcmp(mesh->kind->name, "strands") == 0) {
        take_strands(&s, mesh->body, radii);
    } else {
        s.normals = bench_allocate(3 * s.count + 1, sizeof(float));
        gn_points points = {mesh->positions, .count = s.count, .normals = mesh->normals};
        bench_require(gn_points_fit(context, &points, radii, s.normals));
    }
    gn_bounds bounds = mesh->kind->bounds(mesh);
    gn_vec3 shift = gn_vec3_length(mesh->origin) > 0 ? gn_bounds_centre(bounds) : (gn_vec3){0};
    s.balls = bench_allocate(s.count, sizeof *s.balls);
    for (size_t i = 0; i < s.count; i++) {
        gn_vec3_to_floats(gn_vec3_sub(gn_vec3_from_floats(mesh->positions + 3 * i), shift),
                          s.balls[i]);
        s.balls[i][3] = radii[i];
    }
    bench_require(gn_camera_parse(context, plan->camera, &s.floor.camera));
    lay_floor(&s.floor,
              (gn_bounds){gn_vec3_sub(bounds.min, shift), gn_vec3_sub(bounds.max, shift)});
    free(radii);
    gn_model_destroy(model);
    gn_context_destroy(context);
    return s;
}

static void subject_free(subject *s)
{
    bench_scene_free(&s->floor);
    free(s->balls);
    free(s->normals);
    free(s->strand_sizes);
    free(s->segments);
}

static gn_scene *build(gn_context *context, const subject *s, bool are_separate)
{
    gn_scene *scene = bench_scene_build(context, &s->floor, NULL);
    gn_hair hair = {.positions = s->balls[0],
                    .position_stride = sizeof *s->balls,
                    .point_count = s->count,
                    .strand_sizes = s->strand_sizes,
                    .strand_count = s->strand_count,
                    .radii = s->balls[0] + 3,
                    .radius_stride = sizeof *s->balls,
                    .varies_along = true};
    gn_points points = {.positions = s->balls[0],
                        .position_stride = sizeof *s->balls,
                        .count = s->count,
                        .normals = s->normals,
                        .radii = s->balls[0] + 3,
                        .radius_stride = sizeof *s->balls,
                        .are_separate = are_separate};
    bench_require(s->normals ? gn_scene_add_points(scene, &points, NULL)
                             : gn_scene_add_hair(scene, &hair, NULL));
    bench_require(gn_scene_commit(scene));
    return scene;
}

static double time_gnomon(gn_context *context, const subject *s, bool are_separate,
                          workload_run *run, double seconds)
{
    run->scene = build(context, s, are_separate);
    double spent =
        bench_time(&(bench_task){NULL, workload_run_frame, run, run->work->frame_count}, seconds);
    gn_scene_destroy(run->scene);
    return spent;
}

static embree_timing time_embree(gn_context *context, const subject *s, enum RTCGeometryType type,
                                 const workload *work, double seconds, float *visibility)
{
    embree_peer *peer = embree_peer_create(context, &s->floor);
    RTCGeometry geometry = rtcNewGeometry(embree_peer_device(peer), type);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT4, s->balls, 0,
                               sizeof *s->balls, s->count);
    if (s->normals)
        rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_NORMAL, 0, RTC_FORMAT_FLOAT3,
                                   s->normals, 0, 3 * sizeof(float), s->count);
    else
        rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT, s->segments,
                                   0, sizeof(uint32_t), s->segment_count);
    rtcCommitGeometry(geometry);
    embree_peer_add_geometry(peer, geometry,
                             s->normals ? RTC_FEATURE_FLAG_ORIENTED_DISC_POINT
                                        : RTC_FEATURE_FLAG_LINEAR_CURVES);
    embree_timing timing = embree_peer_time(peer, work, seconds, visibility);
    embree_peer_destroy(peer);
    return timing;
}

static void compare(bench_report *report, const bench_options *options, gn_context *context,
                    const subject *s, const workload_run *run, double ours)
{
    static const struct {
        const char *name;
        enum RTCGeometryType type;
    } peers[] = {{"oriented discs", RTC_GEOMETRY_TYPE_ORIENTED_DISC_POINT},
                 {"round linear curves", RTC_GEOMETRY_TYPE_ROUND_LINEAR_CURVE},
                 {"flat linear curves", RTC_GEOMETRY_TYPE_FLAT_LINEAR_CURVE}};
    const workload *work = run->work;
    size_t count = workload_receiver_count(work);
    float *theirs = bench_allocate(work->frame_count * count, sizeof(float));
    for (size_t i = s->normals ? 0 : 1; i < (s->normals ? 1 : GN_COUNT(peers)); i++) {
        embree_timing timing =
            time_embree(context, s, peers[i].type, work, options->seconds, theirs);
        double least = workload_agreement(work, run->visibility, theirs, SAMPLING_NOISE);
        double ratio = timing.seconds / ours;
        printf("    Embree's %-20s %8.2f ms %6.2fx (target %.1f, %s)  agree %.4f%%%s  (%s)\n",
               peers[i].name, 1e3 * timing.seconds, ratio, TARGET,
               ratio >= TARGET ? "met" : "MISSED", 100 * least,
               bench_report_check(report, least >= LEAST_AGREEMENT), timing.mode);
    }
    free(theirs);
}

/* Embree's round curves shade points that are only a few roundings above them, so both sides get
 * points that are well clear. */
static void lift(gn_receivers *view, gn_bounds bounds)
{
    float *positions = (float *)view->positions;
    float height = 1e-5f * (float)gn_vec3_length(gn_bounds_size(bounds));
    for (size_t i = 0; i < 3 * view->width * view->height; i++)
        positions[i] += height * view->normals[i];
}

static void time_work(bench_report *report, const bench_options *options, const subject *s,
                      uint32_t threads, bool is_soft)
{
    gn_context *context = bench_context_create(threads, options->simd);
    gn_scene *scene = build(context, s, true);
    gn_receivers view = bench_receivers_view(scene, &s->floor.camera);
    gn_scene_destroy(scene);
    lift(&view, s->floor.bounds);
    workload work = {&s->floor, TREE_KEPT, is_soft ? SOFT_SAMPLES : 1,
                     .frame_count = is_soft ? 1 : 3};
    for (size_t i = 0; i < work.frame_count; i++)
        work.frames[i] =
            (frame){bench_scene_sun(&s->floor, i, is_soft ? SOFT_ANGLE : 0), view, NULL};
    workload_run run = {
        .work = &work,
        .visibility = bench_allocate(work.frame_count * view.width * view.height, sizeof(float))};
    double cloud = s->normals ? time_gnomon(context, s, false, &run, options->seconds) : 0;
    double ours = time_gnomon(context, s, true, &run, options->seconds);
    printf("  %s sun, %s, %s: Gnomon %.2f ms", is_soft ? "2-degree" : "hard",
           gn_simd_name(gn_context_simd(context)), bench_threads_name(threads), 1e3 * ours);
    printf(s->normals ? ", or %.2f ms as a cloud\n" : "\n", 1e3 * cloud);
    if (options->has_peer)
        compare(report, options, context, s, &run, ours);
    bench_write_picture(options, s->floor.name, is_soft ? "soft" : "sun", &view, run.visibility);
    free(run.visibility);
    bench_receivers_free(&view);
    gn_context_destroy(context);
}

int main(int argc, char **argv)
{
    bench_options options = bench_options_parse(argc, argv, work_names);
    bench_report report = {0};
    /* Embree takes many seconds over soft shadows, so they are timed only when they are named. */
    bool is_soft = options.works && bench_is_chosen(options.works, "soft");
    for (size_t i = 0; i < GN_COUNT(recipes) && !options.scenes; i++) {
        if (!bench_is_chosen(options.works, work_names[i]))
            continue;
        subject s = subject_load(&options, &recipes[i]);
        printf("%s, %zu %s\n", s.floor.name, s.normals ? s.count : s.segment_count,
               s.normals ? "discs" : "segments");
        for (uint32_t threads = 0; bench_next_threads(&options, &threads);)
            time_work(&report, &options, &s, threads, is_soft);
        subject_free(&s);
    }
    return bench_report_finish(&report);
}
