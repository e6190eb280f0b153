#include "harness/scenes.h"

#include <gnomon/model.h>

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const bench_scene_names[] = {"sponza", "munich",  "dragon", "trees",
                                         "grove",  "dragons", NULL};

/* clang-format off */
const bench_recipe bench_recipes[BENCH_SCENE_COUNT] = {
    {"sponza.glb", 1, 1, 0, 0, "eye=-7.5,2,-0.3:target=4,3.2,-0.3:up=0,1,0:fov=60",
     {0.3, 1, 0.22}, {1, 5, 0.2}},
    {"munich.ply", 1, 1, 0, 0, "eye=-330,-170,210:target=-140,70,0:up=0,0,1:fov=45",
     {0.6, -0.45, 0.55}, {0, -60, 260}},
    {"dragon.ply", 1, 1, 0, 1, "eye=0.03,0.22,0.21:target=0,0.122,0:up=0,1,0:fov=42",
     {-0.6, 0.75, 0.45}, {-0.25, 0.45, 0.25}},
    {"rocks-trees.glb", 1, 1, 0, 30, "eye=-0.5,4.6,3.2:target=-0.5,1.5,-0.6:up=0,1,0:fov=48",
     {-0.5, 0.8, 0.4}, {-4, 8, 4}},
    {"rocks-trees.glb", 44, 7, 4.5, 100, "eye=9,11,19:target=0,0,3:up=0,1,0:fov=45",
     {-0.5, 0.8, 0.4}, {-10, 22, 12}},
    {"dragon.ply", 6, 3, 0.21, 2, "eye=0.08,0.34,0.42:target=0,0.09,0:up=0,1,0:fov=42",
     {-0.6, 0.75, 0.45}, {-0.45, 0.75, 0.45}},
};
/* clang-format on */

static float *allocate_positions(size_t count)
{
    return bench_allocate(3 * count + 4, sizeof(float));
}

static void append_vertex(bench_scene *scene, gn_vec3 position)
{
    gn_vec3_to_floats(position, &scene->positions[3 * scene->vertex_count++]);
    scene->bounds = gn_bounds_include(scene->bounds, position);
}

static void append_triangles(bench_scene *scene, const uint32_t *indices, size_t count)
{
    for (size_t i = 0; i < 3 * count; i++)
        scene->indices[3 * scene->triangle_count + i] = (uint32_t)scene->vertex_count + indices[i];
    scene->triangle_count += count;
}

static void append_model(bench_scene *scene, const gn_model *model, const gn_transform *placement)
{
    for (size_t i = 0; i < model->instance_count; i++) {
        const gn_model_mesh *mesh = &model->meshes[model->instances[i].mesh];
        gn_transform to_world = gn_transform_compose(placement, &model->instances[i].transform);
        append_triangles(scene, mesh->indices, mesh->triangle_count);
        for (size_t v = 0; v < mesh->vertex_count; v++) {
            gn_vec3 local = gn_vec3_add(mesh->origin, gn_vec3_from_floats(&mesh->positions[3 * v]));
            append_vertex(scene, gn_transform_point(&to_world, local));
        }
    }
}

static void append_ground(bench_scene *scene, double half_side)
{
    double y = scene->bounds.min.y;
    append_triangles(scene, (const uint32_t[]){0, 2, 1, 1, 2, 3}, 2);
    for (int corner = 0; corner < 4; corner++)
        append_vertex(scene, (gn_vec3){corner & 1 ? half_side : -half_side, y,
                                       corner & 2 ? half_side : -half_side});
}

/* Each copy is turned by the golden angle from the last, so no two cast the same shadow. */
static gn_transform place_copy(const bench_recipe *plan, size_t copy)
{
    size_t row = copy / plan->columns, last_row = (plan->copies - 1) / plan->columns;
    double x = ((double)(copy % plan->columns) - (double)(plan->columns - 1) / 2) * plan->spacing;
    double z = ((double)row - (double)last_row / 2) * plan->spacing;
    double turn = gn_radians(137.508) * (double)copy, c = cos(turn), s = sin(turn);
    return (gn_transform){{{c, 0, s, x}, {0, 1, 0, 0}, {-s, 0, c, z}}};
}

static gn_status read_geometry(const char *path, const bench_recipe *plan, bench_scene *scene)
{
    gn_context *context = bench_context_create(0, GN_SIMD_AUTO);
    gn_model *model;
    gn_status status =
        gn_model_load(context, &path, 1, &(gn_load_options){.geometry_only = true}, &model);
    if (status != GN_OK) {
        gn_context_destroy(context);
        return status;
    }

    size_t vertices = 4, triangles = 2; /* the ground's */
    for (size_t i = 0; i < model->instance_count; i++) {
        vertices += plan->copies * model->meshes[model->instances[i].mesh].vertex_count;
        triangles += plan->copies * model->meshes[model->instances[i].mesh].triangle_count;
    }
    *scene = (bench_scene){
        .positions = allocate_positions(vertices),
        .indices = bench_allocate(3 * triangles, sizeof(uint32_t)),
        .bounds = gn_bounds_empty(),
    };
    /* The peers have only floats, so map coordinates are brought near the origin. */
    gn_transform recentre =
        gn_transform_translation(gn_vec3_scale(gn_bounds_local_origin(gn_model_bounds(model)), -1));
    for (size_t copy = 0; copy < plan->copies; copy++) {
        gn_transform placement = plan->camera ? place_copy(plan, copy) : recentre;
        append_model(scene, model, &placement);
    }
    if (plan->ground > 0)
        append_ground(scene, plan->ground);
    gn_model_destroy(model);
    gn_context_destroy(context);
    return GN_OK;
}

static double view_distance(const bench_scene *scene)
{
    return gn_vec3_length(gn_vec3_sub(scene->camera.target, scene->camera.eye));
}

bench_scene bench_scene_make(const bench_options *options, const bench_recipe *plan)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/meshes/%s", options->data, plan->file);
    bench_scene scene;
    if (read_geometry(path, plan, &scene) != GN_OK)
        bench_fail("name the folder that holds meshes/%s with --data, or DATA for make",
                   plan->file);
    bench_require(gn_camera_parse(NULL, plan->camera, &scene.camera));
    scene.camera.near_plane = view_distance(&scene) / 50;
    scene.camera.far_plane = view_distance(&scene) + gn_vec3_length(gn_bounds_size(scene.bounds));
    scene.name = plan->file;
    scene.sun = plan->sun;
    scene.lamp = plan->lamp;
    return scene;
}

bench_scene bench_scene_load(const bench_options *options, size_t index)
{
    bench_scene scene = bench_scene_make(options, &bench_recipes[index]);
    scene.name = bench_scene_names[index];
    return scene;
}

void bench_scene_add_triangles(bench_scene *scene, gn_vec3 (*corners)[3], size_t count)
{
    bench_scene old = *scene;
    scene->positions = allocate_positions(old.vertex_count + 3 * count);
    scene->indices = bench_allocate(old.triangle_count + count, sizeof(uint32_t[3]));
    memcpy(scene->positions, old.positions, old.vertex_count * sizeof(float[3]));
    memcpy(scene->indices, old.indices, old.triangle_count * sizeof(uint32_t[3]));
    bench_scene_free(&old);
    for (size_t i = 0; i < count; i++) {
        append_triangles(scene, (const uint32_t[]){0, 1, 2}, 1);
        for (int corner = 0; corner < 3; corner++)
            append_vertex(scene, corners[i][corner]);
    }
}

static gn_vec3 point_within(gn_bounds box, gn_vec3 share)
{
    gn_vec3 size = gn_bounds_size(box);
    return gn_vec3_add(box.min, (gn_vec3){share.x * size.x, share.y * size.y, share.z * size.z});
}

gn_status bench_scene_load_file(const char *path, bench_scene *scene)
{
    GN_TRY(read_geometry(path, &(bench_recipe){.copies = 1}, scene));
    scene->name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    scene->sun = (gn_vec3){0.27, 0.74, 0.41}; /* above the horizon whether y or z is up */
    scene->lamp = point_within(scene->bounds, (gn_vec3){0.53, 0.57, 0.61});
    return GN_OK;
}

void bench_scene_free(bench_scene *scene)
{
    free(scene->positions);
    free(scene->indices);
}

gn_mesh bench_scene_mesh(const bench_scene *scene, const float *positions)
{
    return (gn_mesh){.positions = positions ? positions : scene->positions,
                     .vertex_count = scene->vertex_count,
                     .indices = scene->indices,
                     .triangle_count = scene->triangle_count};
}

gn_scene *bench_scene_build(gn_context *context, const bench_scene *scene, const float *positions)
{
    gn_mesh mesh = bench_scene_mesh(scene, positions);
    gn_scene *built;
    bench_require(gn_scene_create(context, &built));
    bench_require(gn_scene_add_mesh(built, &mesh, NULL));
    bench_require(gn_scene_commit(built));
    return built;
}

static const gn_vec3 drift = {0.031, -0.007, -0.019};

gn_light bench_scene_sun(const bench_scene *scene, size_t frame, double angle)
{
    return gn_light_sun(gn_vec3_step(scene->sun, drift, (double)frame), angle);
}

gn_light bench_scene_lamp(const bench_scene *scene, size_t frame)
{
    return gn_light_point(gn_vec3_step(scene->lamp, drift, (double)frame * view_distance(scene)),
                          0);
}

gn_light bench_scene_panel(const bench_scene *scene, double angle)
{
    gn_vec3 up = scene->camera.up, floor = scene->camera.target, u, v;
    floor = gn_vec3_step(floor, up, gn_vec3_dot(gn_vec3_sub(scene->bounds.min, floor), up));
    gn_vec3 offset = gn_vec3_sub(scene->lamp, floor);
    double side = 2 * gn_vec3_length(offset) * tan(gn_radians(angle) / 2);
    gn_vec3_basis(gn_vec3_normalize(offset), &u, &v);
    return gn_light_rect(scene->lamp, gn_vec3_scale(u, side), gn_vec3_scale(v, side));
}

float *bench_scene_deform(const bench_scene *scene, size_t frame)
{
    double wavelength = view_distance(scene) / 2, amplitude = wavelength / 50;
    float *positions = allocate_positions(scene->vertex_count);
    for (size_t i = 0; i < scene->vertex_count; i++) {
        gn_vec3 p = gn_vec3_from_floats(&scene->positions[3 * i]);
        gn_vec3 phase = gn_vec3_scale(p, 2 * GN_PI / wavelength);
        double time = (double)frame;
        gn_vec3 sway = {sin(phase.y + time), sin(phase.z + time), sin(phase.x + time)};
        gn_vec3_to_floats(gn_vec3_step(p, sway, amplitude), &positions[3 * i]);
    }
    return positions;
}

/* Takes over `hits`. */
static gn_receivers receivers_from_hits(gn_hit *hits, size_t width, size_t height)
{
    float *points = allocate_positions(width * height),
          *normals = allocate_positions(width * height);
    for (size_t i = 0; i < 3 * width * height; i++) {
        points[i] = (float)hits[i / 3].position[i % 3];
        normals[i] = hits[i / 3].normal[i % 3];
    }
    free(hits);
    return (gn_receivers){
        .width = width, .height = height, .positions = points, .normals = normals};
}

gn_receivers bench_receivers_sized_view(const gn_scene *built, const gn_view *view)
{
    gn_hit *hits = bench_allocate(view->width * view->height, sizeof *hits);
    bench_require(gn_scene_view(built, view, hits));
    return receivers_from_hits(hits, view->width, view->height);
}

gn_receivers bench_receivers_view(const gn_scene *built, const gn_camera *camera)
{
    gn_view view = {.camera = *camera, .width = BENCH_WIDTH, .height = BENCH_HEIGHT};
    return bench_receivers_sized_view(built, &view);
}

gn_receivers bench_receivers_create(const bench_scene *scene, const float *positions)
{
    gn_context *context = bench_context_create(0, GN_SIMD_AUTO);
    gn_scene *built = bench_scene_build(context, scene, positions);
    gn_receivers receivers = bench_receivers_view(built, &scene->camera);
    gn_scene_destroy(built);
    gn_context_destroy(context);
    return receivers;
}

static gn_vec3 random_point(gn_bounds box, unsigned short seed[3])
{
    double x = erand48(seed), y = erand48(seed);
    return point_within(box, (gn_vec3){x, y, erand48(seed)});
}

gn_receivers bench_receivers_scatter(const gn_scene *built, size_t count)
{
    gn_bounds box = gn_scene_bounds(built);
    gn_bounds around = {point_within(box, (gn_vec3){-0.1, -0.1, -0.1}),
                        point_within(box, (gn_vec3){1.1, 1.1, 1.1})};
    gn_ray *rays = bench_allocate(count, sizeof *rays);
    gn_hit *hits = bench_allocate(count, sizeof *hits);
    unsigned short seed[3] = {4, 5, 6};
    for (size_t i = 0; i < count; i++) {
        rays[i].origin = random_point(around, seed);
        rays[i].direction = gn_vec3_sub(random_point(box, seed), rays[i].origin);
    }
    bench_require(gn_scene_trace(built, rays, count, hits));
    free(rays);
    return receivers_from_hits(hits, count, 1);
}

gn_receivers bench_receivers_shuffle(const gn_receivers *receivers)
{
    size_t count = receivers->width * receivers->height;
    float *points = allocate_positions(count), *normals = allocate_positions(count);
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < count; i++) { /* Fisher and Yates, inside out */
        size_t other = (size_t)(erand48(seed) * (double)(i + 1));
        for (size_t axis = 0; axis < 3; axis++) {
            points[3 * i + axis] = points[3 * other + axis];
            normals[3 * i + axis] = normals[3 * other + axis];
            points[3 * other + axis] = receivers->positions[3 * i + axis];
            normals[3 * other + axis] = receivers->normals[3 * i + axis];
        }
    }
    return (gn_receivers){.width = count, .height = 1, .positions = points, .normals = normals};
}

void bench_receivers_free(gn_receivers *receivers)
{
    free((void *)receivers->positions);
    free((void *)receivers->normals);
}
