/* Bezier patches against their formulas and their own fine triangulation, on every vector tier. */
#include "support/host.h"
#include "support/shapes.h"

enum {
    MAX_PATCHES = 16,
    MAX_POINTS = 1024,
    SIDE = 96,
    COUNT = SIDE * SIDE
};

typedef struct quilt {
    float points[MAX_POINTS][3];
    uint8_t degrees[MAX_PATCHES][2];
    size_t firsts[MAX_PATCHES], count, point_count;
} quilt;

static void begin_patch(quilt *made, int m, int n)
{
    made->firsts[made->count] = made->point_count;
    made->degrees[made->count][0] = (uint8_t)m;
    made->degrees[made->count++][1] = (uint8_t)n;
}

static void add_point(quilt *made, gn_vec3 point)
{
    gn_vec3_to_floats(point, made->points[made->point_count++]);
}

/* Closed and convex, within 0.001 of the unit sphere, with four patches at each pole. */
static void add_ball(quilt *made)
{
    static const double arc[4][2] = {{1, 0}, {1, 0.5523}, {0.5523, 1}, {0, 1}};
    for (int octant = 0; octant < 8; octant++) {
        double x = octant & 1 ? -1 : 1, y = octant & 2 ? -1 : 1, z = octant & 4 ? -1 : 1;
        begin_patch(made, 3, 3);
        for (int i = 0; i < 4; i++)
            for (int j = 0; j < 4; j++)
                add_point(made, (gn_vec3){x * arc[i][0] * arc[j][0], y * arc[i][0] * arc[j][1],
                                          z * arc[i][1]});
    }
}

/* A sheet two units wide, crumpled enough to fold over itself. */
static void add_rag(quilt *made, test_random *random, int m, int n, gn_vec3 corner)
{
    begin_patch(made, m, n);
    for (int i = 0; i <= m; i++)
        for (int j = 0; j <= n; j++)
            add_point(made, gn_vec3_add(gn_vec3_add(corner, test_point(random, 0.8)),
                                        (gn_vec3){2.0 * i / m, 2.0 * j / n, 0}));
}

static double bernstein(int degree, int i, double t)
{
    double weight = 1;
    for (int k = 0; k < degree; k++)
        weight *= k < i ? t * (degree - k) / (k + 1) : 1 - t;
    return weight;
}

static gn_vec3 point_on(const quilt *made, size_t patch, double u, double v)
{
    int m = made->degrees[patch][0], n = made->degrees[patch][1];
    const float(*point)[3] = made->points + made->firsts[patch];
    gn_vec3 sum = {0, 0, 0};
    for (int i = 0; i <= m; i++)
        for (int j = 0; j <= n; j++)
            sum = gn_vec3_step(sum, gn_vec3_from_floats(*point++),
                               bernstein(m, i, u) * bernstein(n, j, v));
    return sum;
}

/* Outward on the ball. At a pole it is taken a little way off. */
static gn_vec3 normal_on(const quilt *made, size_t patch, double u, double v)
{
    u = fmin(u, 1 - 1e-4);
    gn_vec3 point = point_on(made, patch, u, v);
    gn_vec3 normal = gn_vec3_cross(gn_vec3_sub(point_on(made, patch, u + 1e-6, v), point),
                                   gn_vec3_sub(point_on(made, patch, u, v + 1e-6), point));
    return gn_vec3_scale(gn_vec3_normalize(normal), gn_vec3_dot(normal, point) < 0 ? -1 : 1);
}

static gn_patches patches_of(const quilt *made)
{
    return (gn_patches){.positions = made->points[0],
                        .point_count = made->point_count,
                        .degrees = made->degrees[0],
                        .patch_count = made->count};
}

static gn_scene *scene_of(gn_context *context, const quilt *made, const gn_transform *placement)
{
    gn_patches patches = patches_of(made);
    patches.is_prototype = placement;
    gn_scene *scene;
    uint32_t id;
    assert_ok(gn_scene_create(context, &scene));
    assert_ok(gn_scene_add_patches(scene, &patches, &id));
    if (placement)
        assert_ok(gn_scene_add_instance(scene, id, placement, NULL));
    assert_ok(gn_scene_commit(scene));
    return scene;
}

static gn_scene *triangulate(gn_context *context, const quilt *made, size_t cuts)
{
    size_t row = cuts + 1;
    test_shape shape = {.vertices = test_array(made->count * row * row, sizeof(gn_vec3)),
                        .indices = test_array(made->count * cuts * cuts, sizeof(uint32_t[6]))};
    for (size_t k = 0; k < made->count * row * row; k++) {
        size_t i = k / row % row, j = k % row;
        shape.vertices[shape.vertex_count++] =
            point_on(made, k / row / row, (double)i / (double)cuts, (double)j / (double)cuts);
        if (i == cuts || j == cuts)
            continue;
        const size_t corners[] = {k, k + 1, k + row, k + row, k + 1, k + row + 1};
        for (size_t corner = 0; corner < 6; corner++)
            shape.indices[3 * shape.triangle_count + corner] = (uint32_t)corners[corner];
        shape.triangle_count += 2;
    }
    gn_scene *scene = test_scene_build(context, &shape);
    test_shape_free(&shape);
    return scene;
}

static gn_vec3 places[COUNT];
static float normals[COUNT][3], seen[COUNT], expected[COUNT];

static void shade(const gn_scene *scene, gn_light light, bool has_normals, float *visibility)
{
    gn_receivers receivers = {.width = SIDE,
                              .height = SIDE,
                              .positions_double = &places[0].x,
                              .normals = has_normals ? normals[0] : NULL};
    gn_shadow *shadow;
    assert_ok(gn_shadow_create(scene, &light, NULL, &shadow));
    assert_ok(gn_shadow_query(shadow, &receivers, visibility));
    gn_shadow_destroy(shadow);
}

static void agrees_with_its_triangulation(void **state)
{
    quilt made = {0};
    test_random random = {5};
    add_ball(&made);
    add_rag(&made, &random, 3, 3, (gn_vec3){-3, -3, 0});
    add_rag(&made, &random, 1, 1, (gn_vec3){1, -3, 0});
    add_rag(&made, &random, 2, 5, (gn_vec3){-3, 1, 0});
    add_rag(&made, &random, GN_MAX_PATCH_DEGREE, 1, (gn_vec3){1, 1, 0});
    gn_scene *curved = scene_of(*state, &made, NULL), *faceted = triangulate(*state, &made, 64);
    for (size_t i = 0; i < COUNT; i++) {
        size_t row = i / SIDE;
        places[i] =
            (gn_vec3){9.0 * (double)(i % SIDE) / SIDE - 4.5, 9.0 * (double)row / SIDE - 4.5, -1};
    }
    const gn_light lights[] = {gn_light_sun((gn_vec3){0, 0, 1}, 0),
                               gn_light_sun((gn_vec3){1, 0.4, 0.7}, 0),
                               gn_light_point((gn_vec3){0.5, -2, 3}, 0)};
    for (size_t k = 0; k < 3; k++) {
        shade(curved, lights[k], false, seen);
        shade(faceted, lights[k], false, expected);
        size_t dark = 0, wrong = 0;
        for (size_t i = 0; i < COUNT; i++) {
            dark += expected[i] == 0;
            wrong += seen[i] != expected[i];
        }
        assert_in_range(dark, COUNT / 10, COUNT / 2);
        assert_in_range(wrong, 0, COUNT / 1000);
    }
    gn_scene_destroy(curved);
    gn_scene_destroy(faceted);
}

/* The ridge z = 1 - x^2 hides a sun of slope s from the ground up to x = -(1 + s^2 / 4) / s. */
static void a_silhouette_is_within_the_tolerance(void **state)
{
    quilt made = {0};
    begin_patch(&made, 2, 1);
    for (int i = 0; i < 6; i++) {
        int row = i / 2;
        add_point(&made, (gn_vec3){row - 1, i % 2 ? 1 : -1, row == 1 ? 2 : 0});
    }
    gn_scene *scene = scene_of(*state, &made, NULL);
    test_random random = {6};
    for (int round = 0; round < 8; round++) {
        double slope = test_uniform(&random, 0.2, 1.8), edge = -(1 + slope * slope / 4) / slope;
        double gap = 2 * GN_PATCH_TOLERANCE * hypot(1, slope) / slope;
        for (size_t i = 0; i < COUNT; i++)
            places[i] = (gn_vec3){edge + (i % 2 ? gap : -gap) * test_uniform(&random, 1, 9),
                                  test_uniform(&random, -0.99, 0.99), 0};
        shade(scene, gn_light_sun((gn_vec3){1, 0, slope}, 0), false, seen);
        for (size_t i = 0; i < COUNT; i++)
            assert_near(seen[i], i % 2 == 0, 0);
    }
    gn_scene_destroy(scene);
}

/* A parameter on the border of a patch or of its pieces, very near the pole, or anywhere. */
static double awkward(test_random *random)
{
    double any = test_uniform(random, 0, 1), choice = test_uniform(random, 0, 4);
    if (choice < 2)
        return choice < 1 ? round(any) : round(32 * any) / 32;
    return choice < 3 ? 1 - pow(10, -7 * any) : any;
}

static void no_ray_slips_through_seams_or_poles(void **state)
{
    quilt made = {0};
    add_ball(&made);
    gn_scene *scene = scene_of(*state, &made, NULL);
    test_random random = {7};
    gn_vec3 lamp = {0.3, -0.5, 0.6};
    static gn_ray rays[COUNT];
    static gn_hit hits[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        double u = awkward(&random), v = awkward(&random);
        rays[i] = (gn_ray){lamp, gn_vec3_sub(point_on(&made, i % 8, u, v), lamp)};
        places[i] = gn_vec3_step(lamp, rays[i].direction, i % 3 ? 2 : 500);
    }
    shade(scene, gn_light_point(lamp, 0), false, seen);
    assert_ok(gn_scene_trace(scene, rays, COUNT, hits));
    for (size_t i = 0; i < COUNT; i++) {
        const gn_hit *hit = &hits[i];
        assert_near(seen[i], 0, 0);
        assert_near(hit->distance, 1, 1e-4);
        gn_vec3 point = point_on(&made, hit->triangle, hit->u, hit->v);
        gn_vec3 position = {hit->position[0], hit->position[1], hit->position[2]};
        assert_near(gn_vec3_length(gn_vec3_sub(point, position)), 0, 2 * GN_PATCH_TOLERANCE);
        gn_vec3 normal = normal_on(&made, hit->triangle, hit->u, hit->v);
        assert_near(gn_vec3_dot(normal, gn_vec3_from_floats(hit->normal)), -1, 1e-4);
    }
    gn_scene_destroy(scene);
}

static void a_ball_is_lit_exactly_where_it_faces_the_sun(void **state)
{
    quilt made = {0};
    add_ball(&made);
    test_random random = {8};
    for (int round = 0; round < 4; round++) {
        double scale = pow(10, test_uniform(&random, -3, 3));
        gn_transform placement = test_placement(&random, scale, test_point(&random, 1e4 * scale));
        gn_scene *scene = scene_of(*state, &made, &placement);
        gn_vec3 sun = test_direction(&random);
        for (size_t i = 0; i < COUNT; i++) {
            double u = awkward(&random), v = awkward(&random);
            gn_vec3 normal = gn_transform_vector(&placement, normal_on(&made, i % 8, u, v));
            places[i] = gn_transform_point(&placement, point_on(&made, i % 8, u, v));
            gn_vec3_to_floats(normal, normals[i]);
            expected[i] = (float)(gn_vec3_dot(normal, sun) / scale);
        }
        bool has_normals = round % 2;
        shade(scene, gn_light_sun(sun, 0), has_normals, seen);
        for (size_t i = 0; i < COUNT; i++)
            if (expected[i] > 1e-4 || expected[i] < (has_normals ? -1e-4 : -0.01))
                assert_near(seen[i], expected[i] > 0, 0);
        gn_scene_destroy(scene);
    }
}

/* One is a point, one a line, and one flat with the light in its plane. */
static void patches_of_no_area_cast_nothing(void **state)
{
    quilt made = {0};
    for (int patch = 0; patch < 3; patch++) {
        begin_patch(&made, 1, 1);
        for (int i = 0; i < 4; i++)
            add_point(&made, (gn_vec3){patch == 2 ? 5 : 0, patch * (i % 2),
                                       patch * (i > 1) * (patch - 1)});
    }
    gn_scene *scene = scene_of(*state, &made, NULL);
    test_random random = {9};
    for (size_t i = 0; i < COUNT; i++)
        places[i] = (gn_vec3){i % 2 ? 5 : test_uniform(&random, 1e-4, 1e-3),
                              test_uniform(&random, -1, 3), -1};
    shade(scene, gn_light_sun((gn_vec3){0, 0, 1}, 0), false, seen);
    for (size_t i = 0; i < COUNT; i++)
        assert_near(seen[i], 1, 0);
    gn_scene_destroy(scene);
}

static void refuses_bad_patches(void **state)
{
    quilt made = {0};
    add_ball(&made);
    gn_patches patches = patches_of(&made);
    gn_scene *scene;
    assert_ok(gn_scene_create(*state, &scene));
    assert_fails(gn_scene_add_patches(scene, NULL, NULL), GN_ERROR_ARGUMENT, "NULL");
    made.points[20][1] = NAN;
    assert_fails(gn_scene_add_patches(scene, &patches, NULL), GN_ERROR_ARGUMENT, "point 20");
    made.degrees[2][1] = 2;
    assert_fails(gn_scene_add_patches(scene, &patches, NULL), GN_ERROR_ARGUMENT, "124 control");
    made.degrees[2][1] = 0;
    assert_fails(gn_scene_add_patches(scene, &patches, NULL), GN_ERROR_ARGUMENT, "patch 2");
    patches.patch_count = GN_MAX_PATCHES + 1;
    assert_fails(gn_scene_add_patches(scene, &patches, NULL), GN_ERROR_LIMIT, "4194304");
    uint32_t id;
    assert_ok(gn_scene_add_patches(scene, &(gn_patches){0}, &id));
    assert_int_equal(id, 0);
    assert_ok(gn_scene_commit(scene));
    assert_true(gn_bounds_is_empty(gn_scene_bounds(scene)));
    gn_scene_destroy(scene);
}

static void survives_each_failed_allocation(void **state)
{
    (void)state;
    quilt made = {0};
    add_ball(&made);
    gn_patches patches = {.positions = made.points[0], .point_count = 16, .patch_count = 1};
    gn_status status = GN_ERROR_MEMORY;
    for (size_t refused = 1; status == GN_ERROR_MEMORY; refused++) {
        test_heap heap = {0};
        gn_context *context = test_context_create(
            &(gn_context_options){.threads = 1, .allocator = test_heap_allocator(&heap)});
        gn_scene *scene;
        assert_ok(gn_scene_create(context, &scene));
        heap.refused_request = heap.requests + refused;
        status = gn_scene_add_patches(scene, &patches, NULL);
        gn_scene_destroy(scene);
        test_context_destroy(context);
    }
    assert_ok(status);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(agrees_with_its_triangulation),
        test_with_context(a_silhouette_is_within_the_tolerance),
        test_with_context(no_ray_slips_through_seams_or_poles),
        test_with_context(a_ball_is_lit_exactly_where_it_faces_the_sun),
        test_with_context(patches_of_no_area_cast_nothing),
        test_with_context(refuses_bad_patches),
        cmocka_unit_test(survives_each_failed_allocation),
    };
    return test_run_on_every_tier(tests, sizeof tests / sizeof *tests);
}
