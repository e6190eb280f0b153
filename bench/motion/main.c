/* Blurred shadows with `ray`, against Embree's motion blur: 64 instants for every receiver of a
 * view. Gnomon's time includes the commit and making the shadow; Embree's trees are given to it. */
#include "harness/report.h"
#include "motion/peer.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WIDTH = 960,
    HEIGHT = 540,
    PIXELS = WIDTH * HEIGHT
};

typedef struct row {
    const char *title;
    const char *file; /* of the movers; NULL: the scene itself sways */
    bool deforms, has_lamp;
    double angle;
} row;

static const char *const work_names[] = {"instances", "soft", "deforming", "everything", NULL};
static const row rows[] = {
    {"8 dragons fly, hard sun", "dragon.ply", .angle = 0},
    {"8 dragons fly, 2-degree sun", "dragon.ply", .angle = 2},
    {"8 foxes bend, point light", "fox.glb", .deforms = true, .has_lamp = true},
    {"the scene sways, hard sun", NULL, .deforms = true},
};

typedef struct trial {
    motion_work work;
    bench_scene mesh;
    gn_scene *scene;
    gn_hit *hits;
    float *owned[6]; /* receivers at both times, vertices and results */
    float *ours, *theirs, *reference;
} trial;

static gn_vec3 corner_of(const bench_scene *mesh, const float *vertices, uint32_t triangle,
                         size_t corner)
{
    return gn_vec3_from_floats(vertices + 3 * (size_t)mesh->indices[3 * (size_t)triangle + corner]);
}

/* The hits' positions and normals on the mesh with other vertices. */
static void carry_hits(const trial *t, const bench_scene *mesh, const float *vertices,
                       float *positions, float *normals)
{
    for (size_t i = 0; i < PIXELS; i++) {
        const gn_hit *hit = &t->hits[i];
        positions[3 * i] = NAN;
        if (hit->mesh == GN_NONE)
            continue;
        gn_vec3 a = corner_of(mesh, vertices, hit->triangle, 0);
        gn_vec3 u = gn_vec3_sub(corner_of(mesh, vertices, hit->triangle, 1), a);
        gn_vec3 v = gn_vec3_sub(corner_of(mesh, vertices, hit->triangle, 2), a);
        gn_vec3 normal = gn_vec3_normalize(gn_vec3_cross(u, v));
        gn_vec3_to_floats(gn_vec3_step(gn_vec3_step(a, u, hit->u), v, hit->v), positions + 3 * i);
        gn_vec3_to_floats(
            gn_vec3_scale(normal,
                          copysign(1, gn_vec3_dot(normal, gn_vec3_from_floats(hit->normal)))),
            normals + 3 * i);
    }
}

/* Each mover hangs between the light and a point in view, is a seventh as large as the view is
 * deep, and moves by half its own size. */
static void place_movers(trial *t, const bench_scene *scene)
{
    motion_work *work = &t->work;
    double size = gn_vec3_length(gn_vec3_sub(scene->camera.target, scene->camera.eye)) / 7;
    work->scale = size / gn_vec3_length(gn_bounds_size(t->mesh.bounds));
    gn_vec3 centre = gn_vec3_scale(gn_bounds_centre(t->mesh.bounds), work->scale), across, along;
    gn_vec3_basis(scene->camera.up, &across, &along);
    for (size_t i = 1; work->mover_count < MAX_MOVERS && i < PIXELS; i++) {
        const gn_hit *hit = &t->hits[(size_t)(fmod((double)i * 0.7548777, 1) * HEIGHT) * WIDTH +
                                     (size_t)(fmod((double)i * 0.5698403, 1) * WIDTH)];
        gn_vec3 point = {hit->position[0], hit->position[1], hit->position[2]};
        gn_vec3 toward = gn_vec3_normalize(work->light.kind == GN_LIGHT_SUN
                                               ? work->light.toward
                                               : gn_vec3_sub(work->light.position, point));
        gn_hit blocker;
        gn_ray ray = {gn_vec3_step(point, toward, size / 1000), toward};
        if (hit->mesh == GN_NONE || gn_scene_trace(t->scene, &ray, 1, &blocker) != GN_OK ||
            (blocker.mesh != GN_NONE && blocker.distance < 3 * size))
            continue;
        gn_vec3 middle = gn_vec3_sub(gn_vec3_step(point, toward, size), centre);
        gn_vec3 way = gn_vec3_step(gn_vec3_scale(across, cos((double)i)), along, sin((double)i));
        for (int key = 0; key < 2; key++)
            work->offsets[work->mover_count][key] =
                gn_vec3_step(middle, way, size * (key - 0.5) / 2);
        work->mover_count++;
    }
}

static void add_movers(trial *t)
{
    const motion_work *work = &t->work;
    gn_mesh mesh = bench_scene_mesh(&t->mesh, NULL);
    mesh.is_prototype = true;
    uint32_t id, instance;
    bench_require(gn_scene_add_mesh(t->scene, &mesh, &id));
    for (size_t m = 0; m < work->mover_count; m++) {
        gn_transform_key keys[2];
        for (int key = 0; key < 2; key++) {
            keys[key] = (gn_transform_key){key, gn_transform_translation(work->offsets[m][key])};
            for (int axis = 0; axis < 3; axis++)
                keys[key].transform.m[axis][axis] = work->scale;
        }
        bench_require(gn_scene_add_instance(t->scene, id, &keys[0].transform, &instance));
        bench_require(gn_scene_set_instance_keys(t->scene, instance, keys, 2));
    }
}

static void set_up(trial *t, gn_context *context, const bench_options *options,
                   const bench_scene *scene, const row *plan)
{
    motion_work *work = &t->work;
    t->scene = bench_scene_build(context, scene, NULL);
    t->hits = bench_allocate(PIXELS, sizeof *t->hits);
    bench_require(
        gn_scene_view(t->scene, &(gn_view){scene->camera, WIDTH, .height = HEIGHT}, t->hits));
    for (size_t i = 0; i < 4; i++)
        t->owned[i] = bench_allocate(3 * (size_t)PIXELS, sizeof(float));
    carry_hits(t, scene, scene->positions, t->owned[0], t->owned[1]);
    *work = (motion_work){
        .mesh = scene,
        .scale = 1,
        .light =
            plan->has_lamp ? bench_scene_lamp(scene, 0) : bench_scene_sun(scene, 0, plan->angle),
        .receivers = {WIDTH, HEIGHT, t->owned[0], .normals = t->owned[1], .hits = t->hits}};
    if (plan->file) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/meshes/%s", options->data, plan->file);
        bench_require(bench_scene_load_file(path, &t->mesh));
        t->mesh.camera =
            gn_camera_look_at(gn_vec3_scale(gn_bounds_size(t->mesh.bounds), 3), (gn_vec3){0, 0, 0});
        work->still = scene;
        work->mesh = &t->mesh;
        place_movers(t, scene);
        add_movers(t);
    }
    work->vertices[0] = work->vertices[1] = work->mesh->positions;
    if (plan->deforms) {
        work->vertices[1] = t->owned[4] = bench_scene_deform(work->mesh, 0);
        const gn_vertex_key keys[] = {{0, .positions = work->vertices[0]},
                                      {1, .positions = work->vertices[1]}};
        bench_require(gn_scene_set_vertex_keys(t->scene, plan->file != NULL, keys, 2));
    }
    if (!plan->file) {
        work->mover_count = 1;
        carry_hits(t, scene, work->vertices[1], t->owned[2], t->owned[3]);
        for (size_t i = 0; i < 4; i++)
            work->rides[i / 2][i % 2] = t->owned[i];
    }
    t->ours = t->owned[5] = bench_allocate(3 * (size_t)PIXELS, sizeof(float));
    t->theirs = t->ours + PIXELS;
    t->reference = t->theirs + PIXELS;
}

static void run_gnomon(void *data, size_t frame_index)
{
    (void)frame_index;
    const trial *t = data;
    gn_shadow *shadow;
    bench_require(gn_scene_commit(t->scene));
    bench_require(gn_shadow_create_blurred(t->scene, &t->work.light, NULL,
                                           &(gn_shutter){.close = 1}, &shadow));
    bench_require(gn_shadow_query(shadow, &t->work.receivers, t->ours));
    gn_shadow_destroy(shadow);
}

/* The mean absolute difference from the reference, where there is one. */
static double error_of(const trial *t, const float *visibility)
{
    double sum = 0, count = 0;
    for (size_t i = 0; i < PIXELS; i++)
        if (!isnan(t->reference[i])) {
            sum += fabsf(visibility[i] - t->reference[i]);
            count++;
        }
    return sum / count;
}

static void measure(bench_report *report, const bench_options *options, const bench_scene *scene,
                    size_t scene_index, size_t row_index, uint32_t threads)
{
    gn_context *context = bench_context_create(threads, options->simd);
    trial t = {0};
    set_up(&t, context, options, scene, &rows[row_index]);
    double seconds = bench_time(&(bench_task){NULL, run_gnomon, &t, 1}, options->seconds);
    bench_write_picture(options, scene->name, work_names[row_index], &t.work.receivers, t.ours);
    const char *section = bench_threads_name(threads);
    printf("  %-28s %-10s %7.1f ms", rows[row_index].title, section, 1e3 * seconds);
    if (options->has_peer) {
        embree_timing peer =
            motion_peer_time(context, &t.work, options->seconds, t.theirs, t.reference);
        double ours = error_of(&t, t.ours), theirs = error_of(&t, t.theirs);
        bench_report_row(report, section, rows[row_index].title, (bench_target){1.5, 1})
            ->ratios[scene_index] = peer.seconds / seconds;
        printf(", Embree %7.1f ms (%s), errors %.5f and %.5f%s", 1e3 * peer.seconds, peer.mode,
               ours, theirs, bench_report_check(report, ours <= 1.25 * theirs + 0.001));
    }
    putchar('\n');
    for (size_t i = 0; i < GN_COUNT(t.owned); i++)
        free(t.owned[i]);
    free(t.hits);
    bench_scene_free(&t.mesh);
    gn_scene_destroy(t.scene);
    gn_context_destroy(context);
}

int main(int argc, char **argv)
{
    bench_options options = bench_options_parse(argc, argv, work_names);
    static bench_report report;
    for (size_t s = 0; s < BENCH_SCENE_COUNT; s++) {
        if (!bench_is_chosen(options.scenes, bench_scene_names[s]))
            continue;
        bench_scene scene = bench_scene_load(&options, s);
        printf("%s, %zu triangles\n", scene.name, scene.triangle_count);
        for (size_t r = 0; r < GN_COUNT(rows); r++)
            if (bench_is_chosen(options.works, work_names[r]))
                measure(&report, &options, &scene, s, r,
                        options.threads ? options.threads : bench_core_count());
        bench_scene_free(&scene);
    }
    return bench_report_finish(&report);
}
