#include "awkward/cases.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    SPONZA,
    MUNICH,
    DRAGON,
    TREES,
    GROVE,
    DRAGONS
};

#define ENTITLE(self, ...) snprintf((self)->title, sizeof(self)->title, __VA_ARGS__)

static void light_by_sun(awkward_case *self, double angle)
{
    self->lights[self->light_count++] = bench_scene_sun(&self->scene, 0, angle);
}

static gn_vec3 random_offset(unsigned short seed[3])
{
    double x = erand48(seed), y = erand48(seed);
    return (gn_vec3){x - 0.5, y - 0.5, erand48(seed) - 0.5};
}

/* A point of the stands, in a stadium of radius 1. Odd rows are the backs of the steps. */
static gn_vec3 stand_corner(size_t row, size_t rows, size_t seat, size_t seats)
{
    size_t outward = (row + 1) / 2, upward = row / 2;
    double radius = 0.5 + (double)outward / (double)rows, turn = 2 * GN_PI / (double)seats;
    return (gn_vec3){radius * cos(turn * (double)seat), 0.8 * (double)upward / (double)rows,
                     radius * sin(turn * (double)seat)};
}

/* The view is of the dragon, which is 0.2 long. */
static void make_stadium(const bench_options *options, size_t size, awkward_case *self)
{
    const size_t rows = 100, seats = 500;
    bench_recipe plan = bench_recipes[DRAGON];
    plan.ground = 10 * (double)size;
    self->scene = bench_scene_make(options, &plan);
    gn_vec3(*corners)[3] = bench_allocate(2 * rows * seats, sizeof *corners);
    for (size_t i = 0; i < 2 * rows * seats; i++)
        for (size_t corner = 0; corner < 3; corner++) {
            size_t of_quad = i % 2 + corner;
            corners[i][corner] = gn_vec3_scale(
                stand_corner(i / 2 / seats + of_quad / 2, rows, i / 2 % seats + of_quad % 2, seats),
                plan.ground);
        }
    bench_scene_add_triangles(&self->scene, corners, 2 * rows * seats);
    free(corners);
    light_by_sun(self, 0);
    ENTITLE(self, "a dragon in a stadium %zu times as wide", 100 * size);
}

/* They lie every way over the trees, and cover the same share of the sky at either size. */
static void make_needles(const bench_options *options, size_t size, awkward_case *self)
{
    size_t count = 2000 * size;
    self->scene = bench_scene_load(options, TREES);
    gn_vec3(*corners)[3] = bench_allocate(count, sizeof *corners);
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < count; i++) {
        gn_vec3 middle = random_offset(seed), along = gn_vec3_normalize(random_offset(seed));
        middle = (gn_vec3){12 * middle.x - 4, 4 * middle.y + 9, 12 * middle.z + 3};
        corners[i][0] = gn_vec3_step(middle, along, 2);
        corners[i][1] = gn_vec3_step(middle, along, -2);
        corners[i][2] = gn_vec3_step(corners[i][1], random_offset(seed), 0.1 / (double)size);
    }
    bench_scene_add_triangles(&self->scene, corners, count);
    free(corners);
    light_by_sun(self, 0);
    ENTITLE(self, "%zu long thin triangles", count);
}

/* The view takes in most of a forest, so each tree is a few pixels wide. */
static void make_instances(const bench_options *options, size_t size, awkward_case *self)
{
    self->place_count = 10000 * size;
    double side = 4 * sqrt((double)self->place_count);
    char camera[128];
    snprintf(camera, sizeof camera, "eye=0,%g,%g:target=0,0,%g:up=0,1,0:fov=45", 0.3 * side,
             0.5 * side, 0.15 * side);
    bench_recipe plan = bench_recipes[TREES];
    plan.ground = 0;
    self->prototype = bench_scene_make(options, &plan);
    plan.ground = side;
    plan.camera = camera;
    self->scene = bench_scene_make(options, &plan);
    self->places = bench_allocate(self->place_count, sizeof *self->places);
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < self->place_count; i++) {
        gn_vec3 random = random_offset(seed);
        double c = cos(2 * GN_PI * random.y), s = sin(2 * GN_PI * random.y);
        self->places[i] =
            (gn_transform){{{c, 0, s, side * random.x}, {0, 1, 0, 0}, {-s, 0, c, side * random.z}}};
    }
    light_by_sun(self, 0);
    ENTITLE(self, "%zu instances of %zu triangles", self->place_count,
            self->prototype.triangle_count);
}

static void make_large(const bench_options *options, size_t size, awkward_case *self)
{
    bench_recipe plan = bench_recipes[DRAGONS];
    plan.copies = 5 * size;
    plan.columns = size == 1 ? 3 : 10;
    plan.camera = size == 1 ? plan.camera : "eye=0.2,0.85,1.1:target=0,0,0.1:up=0,1,0:fov=42";
    self->scene = bench_scene_make(options, &plan);
    light_by_sun(self, 0);
    ENTITLE(self, "%zu triangles", self->scene.triangle_count);
}

static void make_lights(const bench_options *options, size_t size, awkward_case *self)
{
    self->scene = bench_scene_load(options, SPONZA);
    self->shrink = 2;
    unsigned short seed[3] = {1, 2, 3};
    while (self->light_count < 10 * size) {
        gn_vec3 random = random_offset(seed);
        self->lights[self->light_count++] =
            gn_light_point((gn_vec3){20 * random.x, 8 * random.y + 4.5, 9 * random.z}, 0);
    }
    ENTITLE(self, "%zu point lights in Sponza", self->light_count);
}

static void make_horizon(const bench_options *options, size_t size, awkward_case *self)
{
    double altitude = 10 / (double)size;
    self->scene = bench_scene_load(options, GROVE);
    self->scene.sun = (gn_vec3){-0.8, tan(gn_radians(altitude)), 0.6};
    light_by_sun(self, 0);
    ENTITLE(self, "a sun at an altitude of %g over the grove", altitude);
}

/* The light hangs in a cloud of leaves, which cover the same share of its view at either size. */
static void make_foliage(const bench_options *options, size_t size, awkward_case *self)
{
    size_t count = 20000 * size;
    const gn_vec3 centre = {-0.5, 3, 0.5};
    self->scene = bench_scene_load(options, TREES);
    gn_vec3(*corners)[3] = bench_allocate(count, sizeof *corners);
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < count; i++) {
        gn_vec3 leaf = gn_vec3_step(centre, random_offset(seed), 2);
        for (size_t corner = 0; corner < 3; corner++)
            corners[i][corner] = gn_vec3_step(leaf, random_offset(seed), 7 / sqrt((double)count));
    }
    bench_scene_add_triangles(&self->scene, corners, count);
    free(corners);
    self->lights[self->light_count++] = gn_light_point(centre, 0);
    ENTITLE(self, "a point light among %zu leaves", count);
}

static void make_wide(const bench_options *options, size_t size, awkward_case *self)
{
    self->scene = bench_scene_load(options, DRAGON);
    self->shrink = 6;
    light_by_sun(self, 6 * (double)size);
    ENTITLE(self, "a %zu-degree sun over the dragon", 6 * size);
}

/* At the larger size it cuts through the atrium's walls. */
static void make_panel(const bench_options *options, size_t size, awkward_case *self)
{
    self->scene = bench_scene_load(options, SPONZA);
    self->shrink = 6;
    self->lights[self->light_count++] = bench_scene_panel(&self->scene, 6 * (double)size);
    ENTITLE(self, "a %zu-degree rect light in Sponza", 6 * size);
}

const char *const awkward_names[] = {"stadium", "needles", "instances", "large", "lights",
                                     "horizon", "foliage", "wide",      "panel", NULL};

awkward_case awkward_case_create(const bench_options *options, size_t index, size_t size)
{
    static void (*const makers[])(const bench_options *, size_t, awkward_case *) = {
        make_stadium, make_needles, make_instances, make_large, make_lights,
        make_horizon, make_foliage, make_wide,      make_panel};
    awkward_case made = {.shrink = 1};
    makers[index](options, size, &made);
    return made;
}

void awkward_case_free(awkward_case *self)
{
    bench_scene_free(&self->scene);
    bench_scene_free(&self->prototype);
    free(self->places);
}

gn_scene *awkward_case_build(gn_context *context, const awkward_case *self)
{
    gn_scene *built = bench_scene_build(context, &self->scene, NULL);
    if (!self->place_count)
        return built;
    gn_mesh mesh = bench_scene_mesh(&self->prototype, NULL);
    mesh.is_prototype = true;
    uint32_t id;
    bench_require(gn_scene_add_mesh(built, &mesh, &id));
    for (size_t i = 0; i < self->place_count; i++)
        bench_require(gn_scene_add_instance(built, id, &self->places[i], NULL));
    bench_require(gn_scene_commit(built));
    return built;
}
