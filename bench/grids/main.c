/* Times hard sun shadows on voxels and height fields against Embree on their triangles, compares
 * memory, and checks in the same run that the two agree. Both sides start from the same arrays of
 * positions and normals, and Gnomon's time includes making and destroying its shadow. */
#include "embree/peer.h"
#include "embree/triangulate.h"

#include <gnomon/solar.h>

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_AGREEMENT 0.999
#define SPEED_TARGET 3
#define MEMORY_TARGET 10
#define FRAMES 3

static const struct {
    const char *input;
    double zoom;      /* the eye's distance over the model's width */
    double elevation; /* of the sun, in degrees */
} subjects[] = {
    {"other/house.vox", 0.85, 40},
    {"terrain/st-helens-dem.tif", 0.55, 15},
    {"terrain/bilbao-bdsm.tif", 0.3, 30},
    {"terrain/gothenburg-dsm.tif", 0.6, 30},
    {"terrain/gothenburg-dsm.tif:cells=flat", 0.6, 30},
};

/* The subjects, then the other kinds of work. */
static const char *const work_names[] = {"house", "helens", "bilbao", "gothenburg",
                                         "flat",  "edits",  "agree",  NULL};

/* One file about the origin, where Embree's floats are at their best. */
typedef struct subject {
    gn_context *context;
    gn_scene *scene;
    size_t bytes; /* of that */
    bench_scene triangles;
} subject;

static subject subject_load(const bench_options *options, const char *path, uint32_t threads)
{
    subject self = {.context = bench_context_create(threads, options->simd)};
    gn_model *model;
    bench_require(gn_model_load(self.context, &path, 1, NULL, &model));
    gn_vec3 shift = gn_vec3_scale(gn_bounds_centre(model->meshes->kind->bounds(model->meshes)), -1);
    model->instances->transform = gn_transform_translation(shift);
    bench_triangulate(model->meshes, shift, &self.triangles);
    bench_require(gn_model_build_scene(model, &self.scene));
    gn_model_destroy(model);
    self.bytes = gn_context_memory(self.context);
    return self;
}

static void subject_free(subject *self)
{
    bench_scene_free(&self->triangles);
    gn_scene_destroy(self->scene);
    gn_context_destroy(self->context);
}

static gn_vec3 toward(double azimuth, double elevation)
{
    return gn_sun_direction((gn_sun_position){.azimuth = azimuth, .elevation = elevation}, 0,
                            false);
}

/* A view from the south-west that the subject fills, and suns from the west to the south-east. */
static workload workload_create(bench_scene *scene, size_t index)
{
    gn_vec3 size = gn_bounds_size(scene->bounds), target = {0, 0, -size.z / 4};
    scene->camera = gn_camera_look_at(
        gn_vec3_step(target, toward(205, 45), subjects[index].zoom * fmin(size.x, size.y)), target);
    scene->camera.up = (gn_vec3){0, 0, 1};
    gn_receivers view = bench_receivers_create(scene, NULL);
    workload work = {.scene = scene, .samples = 1, .frame_count = FRAMES};
    for (int i = 0; i < FRAMES; i++)
        work.frames[i] = (frame){gn_light_sun(toward(280 - 70 * i, subjects[index].elevation), 0),
                                 .receivers = view};
    return work;
}

static const char *mark(bool is_met)
{
    return is_met ? "" : " (below target)";
}

static bool compare(const bench_options *options, const subject *self, const workload_run *run,
                    double seconds)
{
    size_t count = workload_receiver_count(run->work);
    float *theirs = bench_allocate(FRAMES * count, sizeof *theirs);
    embree_peer *peer = embree_peer_create(self->context, &self->triangles);
    embree_timing timing = embree_peer_time(peer, run->work, options->seconds, theirs);
    double agreement = workload_agreement(run->work, run->visibility, theirs, 0);
    double bytes = (double)embree_peer_memory(peer);
    double speed = timing.seconds / seconds, saving = bytes / (double)self->bytes;
    printf("  Embree %7.2f ms %7.2f MB  %5.2fx%s in 1/%.0f of the memory%s  agree %.4f%%%s  (%s)",
           1e3 * timing.seconds, bytes / 1e6, speed, mark(speed >= SPEED_TARGET), saving,
           mark(saving >= MEMORY_TARGET), 100 * agreement,
           agreement >= LEAST_AGREEMENT ? "" : " FAILED", timing.mode);
    embree_peer_destroy(peer);
    free(theirs);
    return agreement >= LEAST_AGREEMENT;
}

static bool time_subject(const bench_options *options, size_t index, uint32_t threads)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", options->data, subjects[index].input);
    subject self = subject_load(options, path, threads);
    workload work = workload_create(&self.triangles, index);
    workload_run run = {self.scene, &work,
                        bench_allocate(FRAMES * workload_receiver_count(&work), sizeof(float))};
    double seconds =
        bench_time(&(bench_task){NULL, workload_run_frame, &run, FRAMES}, options->seconds);
    printf("%-10s %7zu triangles  %-6s x%-2u Gnomon %6.2f ms %5.2f MB", work_names[index],
           self.triangles.triangle_count, gn_simd_name(gn_context_simd(self.context)), threads,
           1e3 * seconds, (double)self.bytes / 1e6);
    bool agrees = !options->has_peer || compare(options, &self, &run, seconds);
    putchar('\n');
    bench_write_picture(options, work_names[index], "sun", &work.frames[0].receivers,
                        run.visibility);
    free(run.visibility);
    bench_receivers_free(&work.frames[0].receivers);
    subject_free(&self);
    return agrees;
}

typedef struct game {
    gn_scene *scene;
    gn_shadow *shadow; /* of the last commit, still in use during the next */
    uint32_t side, turn;
} game;

enum {
    GAME_HEIGHT = 16,
    GAME_TURNS = 4096 /* enough to take in the times when the tree moves to new memory */
};

static void play(void *data, size_t index)
{
    (void)index;
    game *self = data;
    gn_light sun = gn_light_sun(toward(200, 40), 0);
    for (int i = 0; i < GAME_TURNS; i++) {
        uint32_t place = ++self->turn * 0x9e3779b9u;
        bench_require(gn_scene_set_voxel(self->scene, 0, (place >> 20) % self->side,
                                         (place >> 8) % self->side, place % GAME_HEIGHT, i % 2));
        bench_require(gn_scene_commit(self->scene));
        gn_shadow_destroy(self->shadow);
        bench_require(gn_shadow_create(self->scene, &sun, NULL, &self->shadow));
    }
}

static void time_edits(const bench_options *options, uint32_t side)
{
    gn_context *context = bench_context_create(1, options->simd);
    size_t count = (size_t)side * side * GAME_HEIGHT;
    uint8_t *values = memset(bench_allocate(count, 1), 1, count / 2);
    game self = {.side = side};
    bench_require(gn_scene_create(context, &self.scene));
    bench_require(gn_scene_add_voxels(
        self.scene, &(gn_voxels){{side, side, GAME_HEIGHT}, .values = values}, NULL));
    double seconds = bench_time(&(bench_task){NULL, play, &self, 1}, options->seconds);
    printf("edits      %4u x %4u x %d voxels: %.2f microseconds to set one, commit and make a "
           "shadow\n",
           side, side, GAME_HEIGHT, 1e6 * seconds / GAME_TURNS);
    gn_shadow_destroy(self.shadow);
    gn_scene_destroy(self.scene);
    gn_context_destroy(context);
    free(values);
}

static bool check_file(const bench_options *options, const char *path)
{
    subject self = subject_load(options, path, options->threads);
    embree_peer *peer = embree_peer_create(self.context, &self.triangles);
    frame sample = {gn_light_sun(toward(153, 5), 0), bench_receivers_scatter(self.scene, 1000000),
                    NULL};
    float *ours = bench_allocate(sample.receivers.width, sizeof *ours);
    float *theirs = bench_allocate(sample.receivers.width, sizeof *theirs);
    workload_query(self.scene, &sample.light, &sample.receivers, ours);
    embree_peer_reference(peer, &sample.light, &sample.receivers, 1, 0, theirs);
    double share = bench_agreement(&sample.receivers, ours, theirs, 0);
    printf("agree      %-28s %8.4f%%%s\n", strrchr(path, '/') + 1, 100 * share,
           share >= LEAST_AGREEMENT ? "" : " FAILED");
    free(ours);
    free(theirs);
    bench_receivers_free(&sample.receivers);
    embree_peer_destroy(peer);
    subject_free(&self);
    return share >= LEAST_AGREEMENT;
}

static bool check_every_file(const bench_options *options)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/{other/*.vox,terrain/*.tif}", options->data);
    glob_t files;
    if (glob(pattern, GLOB_BRACE, NULL, &files) != 0)
        bench_fail("no file matches %s", pattern);
    bool agrees = true;
    for (size_t i = 0; i < files.gl_pathc; i++)
        agrees &= check_file(options, files.gl_pathv[i]);
    globfree(&files);
    return agrees;
}

int main(int argc, char **argv)
{
    bench_options options = bench_options_parse(argc, argv, work_names);
    bool agrees = true;
    for (size_t i = 0; i < sizeof subjects / sizeof *subjects; i++) {
        if (!bench_is_chosen(options.works, work_names[i]))
            continue;
        for (uint32_t threads = 0; bench_next_threads(&options, &threads);)
            agrees &= time_subject(&options, i, threads);
    }
    for (uint32_t side = 64; side <= 1024 && bench_is_chosen(options.works, "edits"); side *= 4)
        time_edits(&options, side);
    if (bench_is_chosen(options.works, "agree") && options.has_peer)
        agrees &= check_every_file(&options);
    return agrees ? EXIT_SUCCESS : EXIT_FAILURE;
}
