/* Bakes, read back as a viewer reads them: through each triangle's UVs, with bilinear filtering. */
#include "jobs/studio.h"
#include "support/host.h"

typedef struct baked {
    gn_scene *scene;
    gn_bake *bake;
} baked;

static gn_bake_layout sized(uint32_t size)
{
    gn_bake_layout layout = gn_bake_layout_default();
    layout.size = size;
    return layout;
}

static gn_status try_bake(const studio *set, gn_bake_layout layout, const gn_bake_options *options,
                          baked *made)
{
    *made = (baked){0};
    GN_TRY(gn_model_build_scene(set->model, &made->scene));
    GN_TRY(gn_bake_create(set->model, &layout, &made->bake));
    return gn_bake_run(made->bake, made->scene, options);
}

static baked bake(const studio *set, gn_bake_layout layout, const gn_bake_options *options)
{
    baked made;
    assert_ok(try_bake(set, layout, options, &made));
    return made;
}

static void release(baked made)
{
    gn_bake_destroy(made.bake);
    gn_scene_destroy(made.scene);
}

static void add_light(const studio *set, gn_light light, const gn_transform *placement)
{
    light = placement ? test_place_light(light, placement) : light;
    assert_ok(gn_model_add_light(set->model, &light));
}

static double filtered(const gn_bake *from, const gn_bake_layer *layer, double u, double v)
{
    double last = (double)from->size - 1, sum = 0;
    double x = fmin(fmax(u * (double)from->size - 0.5, 0), last),
           y = fmin(fmax(v * (double)from->size - 0.5, 0), last);
    for (int i = 0; i < 4; i++) {
        double column = fmin(floor(x), last - 1) + (i & 1),
               row = fmin(floor(y), last - 1) + (i >> 1);
        sum += (1 - fabs(x - column)) * (1 - fabs(y - row)) *
               layer->values[((size_t)row * from->size + (size_t)column) * layer->channels];
    }
    return sum;
}

/* What is shown where a ray first meets the model. */
static double shown_along(baked made, const gn_bake_layer *layer, gn_ray ray)
{
    gn_hit hit;
    assert_ok(gn_scene_trace(made.scene, &ray, 1, &hit));
    assert_int_not_equal(hit.mesh, GN_NONE);
    const gn_bake_part *part = &made.bake->parts[hit.instance];
    double weights[3] = {1.0 - hit.u - hit.v, hit.u, hit.v}, u = 0, v = 0;
    for (size_t i = 0; i < 3; i++) {
        const float *uv = part->uvs + 2 * (size_t)part->indices[3 * (size_t)hit.triangle + i];
        u += weights[i] * uv[0];
        v += weights[i] * uv[1];
    }
    return filtered(made.bake, layer, u, v);
}

static double ground(baked made, double x, double y)
{
    return shown_along(made, &made.bake->result, (gn_ray){{x, y, 1e-3}, {0, 0, -1}});
}

static void turn_inside_out(test_shape *shape, size_t first)
{
    for (uint32_t *t = shape->indices + 3 * first; t < shape->indices + 3 * shape->triangle_count;
         t += 3)
        memcpy(t, (uint32_t[]){t[0], t[2], t[1]}, sizeof(uint32_t[3]));
}

/* A room of 2 x 2 x 2 that is sunk a little into a ground, which runs on under its walls. */
static void add_room(studio *set, int kind, double turn, const gn_transform *placement)
{
    test_shape room = {0}, all = {0};
    test_add_box(&room, (gn_vec3){-1, -1, -0.1}, (gn_vec3){1, 1, 2});
    if (kind != 0)
        turn_inside_out(&room, 0);
    double wall = kind == 2 ? 0.01 : 0.2;
    if (kind >= 2)
        test_add_box(&room, (gn_vec3){-1 - wall, -1 - wall, -0.2},
                     (gn_vec3){1 + wall, 1 + wall, 2 + wall});
    test_add_placed(
        &all, &room,
        &(gn_transform){
            {{cos(turn), -sin(turn), 0, 0}, {sin(turn), cos(turn), 0, 0}, {0, 0, 1, 0}}});
    test_add_plate(&all, (gn_vec3){0, 0, 0}, 6);
    test_shape_free(&room);
    studio_add(set, &all, NULL, placement);
}

/* Its walls face out or in with no thickness, or are thinner or thicker than a texel. */
static void a_sealed_room_is_black_up_to_its_walls(void **state)
{
    (void)state;
    test_random random = {20};
    for (int trial = 0; trial < 24; trial++) {
        int kind = trial % 4;
        double scale = pow(10, test_uniform(&random, -3, 3)),
               turn = trial < 4 ? 0 : test_uniform(&random, 0, 2);
        gn_transform placement = test_placement(
            &random, scale, test_point(&random, trial % 3 ? scale : 1e6 * fmin(scale, 5)));
        if (trial < 4)
            placement = gn_transform_identity();
        studio set = studio_open(NULL);
        add_room(&set, kind, turn, &placement);
        add_light(&set, gn_light_sun((gn_vec3){0.3, 0.2, 1}, trial % 2 * 3), &placement);
        baked made = bake(&set, sized(96 + 7 * trial), NULL);
        for (int i = 0; i < 600;
             i++) { /* toward the feet of the walls, the corners, and anywhere */
            double along = i % 3 ? test_uniform(&random, -0.9995, 0.9995) : 0.9995,
                   across = i % 2 ? 0.9995 : -0.9995;
            double angle = turn + (i / 6 % 4) * GN_PI / 2;
            gn_vec3 foot = {along * cos(angle) - across * sin(angle),
                            along * sin(angle) + across * cos(angle), -1};
            gn_vec3 toward = kind && i % 3 == 2 ? test_direction(&random) : foot;
            gn_ray ray = {gn_transform_point(&placement, (gn_vec3){0, 0, 1}),
                          gn_transform_vector(&placement, toward)};
            assert_near(shown_along(made, &made.bake->result, ray), 0, 1e-4);
        }
        gn_ray outside = {gn_transform_point(&placement, (gn_vec3){2.5, 2.5, 1}),
                          gn_transform_vector(&placement, (gn_vec3){0, 0, -1})};
        assert_near(shown_along(made, &made.bake->result, outside), 1, 1e-6);
        release(made);
        studio_close(&set);
    }
}

static void no_shadow_leaks_from_under_a_wall(void **state)
{
    (void)state;
    studio set = studio_open(NULL);
    studio_add_floor(&set, 8);
    studio_add_box(&set, (gn_vec3){0, -2, 0}, (gn_vec3){0.4, 2, 2});
    studio_add_box(&set, (gn_vec3){2, 3, 0}, (gn_vec3){2.8, 3.8, 0.8});
    add_light(&set, gn_light_sun((gn_vec3){1, 0, 1}, 0), NULL);
    gn_bake_options options = gn_bake_options_default();
    baked made = bake(&set, sized(128), &options);
    assert_near(ground(made, 0.401, 0.3), 1, 1e-6);
    assert_near(ground(made, -0.001, 0.3), 0, 1e-6);
    assert_near(ground(made, 2.801, 3.4), 0, 1e-6); /* the cube might be a room */
    assert_true(made.bake->has_dark_rims);
    options.has_solid_shapes = true;
    assert_ok(gn_bake_run(made.bake, made.scene, &options));
    assert_false(made.bake->has_dark_rims);
    assert_near(ground(made, 2.801, 3.4), 1, 1e-6);
    release(made);
    studio_close(&set);
}

/* The rectangle from x0 to x1 and -1 to 1, with second UVs from `corner` along `u` and `v`. */
static void add_mapped_floor(const studio *set, float x0, float x1, const float corner[2],
                             const float u[2], const float v[2])
{
    float uvs[8];
    for (int i = 0; i < 8; i++)
        uvs[i] = corner[i % 2] + (float)(i / 2 & 1) * u[i % 2] + (float)(i / 2 >> 1) * v[i % 2];
    gn_model_mesh mesh = {.positions = (float[]){x0, -1, 0, x1, -1, 0, x0, 1, 0, x1, 1, 0},
                          .vertex_count = 4,
                          .indices = (uint32_t[]){0, 1, 3, 0, 3, 2},
                          .triangle_count = 2,
                          .material = GN_NONE,
                          .second_uvs = uvs};
    uint32_t id;
    assert_ok(gn_model_add_mesh(set->model, &mesh, &id));
    assert_ok(gn_model_add_instance(set->model, id, NULL));
}

/* Two charts of different turn and density, under a roof that is baked into a corner. */
static studio cut_floor(double sun_angle)
{
    studio set = studio_open(NULL);
    add_mapped_floor(&set, -1, 0, (float[]){0.031f, 0.043f}, (float[]){0.33f, 0},
                     (float[]){0, 0.71f});
    add_mapped_floor(&set, 0, 1, (float[]){0.62f, 0.1f}, (float[]){0.26f, 0.07f},
                     (float[]){-0.14f, 0.52f});
    add_mapped_floor(&set, -3, 3, (float[]){0.85f, 0.85f}, (float[]){0.1f, 0}, (float[]){0, 0.1f});
    set.model->instances[2].transform =
        (gn_transform){{{0.96, -0.28, 0, 0}, {0.28, 0.96, 0, 1.1}, {0, 0, 1, 1}}};
    add_light(&set, gn_light_sun((gn_vec3){0, 0, 1}, sun_angle), NULL);
    return set;
}

static double widest_seam(baked made)
{
    double widest = 0;
    for (int i = -990; i < 990; i++)
        widest = fmax(widest, fabs(ground(made, -1e-5, i / 1e3) - ground(made, 1e-5, i / 1e3)));
    return widest;
}

static void a_shadow_crosses_a_cut_without_a_seam(void **state)
{
    (void)state;
    for (int is_soft = 0; is_soft < 2; is_soft++) {
        studio set = cut_floor(10 * is_soft);
        gn_bake_options options = gn_bake_options_default();
        baked made = bake(&set, sized(is_soft ? 256 : 64), &options);
        assert_int_equal(made.bake->target, GN_BAKE_INTO_UV2);
        assert_int_equal(made.bake->overlap_count, 0);
        assert_near(ground(made, 0, -0.5), 1, 1e-6);
        assert_near(ground(made, 0, 0.6), 0, 1e-6);
        double stitched = widest_seam(made);
        assert_near(stitched, 0, is_soft ? 0.02 : 0.07);
        options.is_raw = true;
        assert_ok(gn_bake_run(made.bake, made.scene, &options));
        assert_true(widest_seam(made) > 2 * stitched);
        release(made);
        studio_close(&set);
    }
}

static void padding_changes_no_texel_that_is_read(void **state)
{
    (void)state;
    studio set = cut_floor(10);
    for (gn_bake_target target = GN_BAKE_INTO_UV2; target <= GN_BAKE_INTO_ATLAS; target++) {
        baked bare = bake(&set, (gn_bake_layout){target, 64, 6, 0}, NULL),
              padded = bake(&set, (gn_bake_layout){target, 64, 6, 8}, NULL);
        uint32_t *places = test_array(bare.bake->point_count, sizeof *places);
        assert_ok(gn_bake_points(bare.bake, NULL, NULL, NULL, places));
        const float *before = bare.bake->result.values, *after = padded.bake->result.values;
        for (size_t i = 0; i < bare.bake->point_count; i++)
            assert_near(after[places[i]], before[places[i]], 0);
        assert_memory_not_equal(before, after, sizeof(float[64][64]));
        free(places);
        release(bare);
        release(padded);
    }
    studio_close(&set);
}

static void overlapping_uvs_are_reported(void **state)
{
    (void)state;
    studio set = studio_open(NULL);
    add_mapped_floor(&set, -1, 0, (float[]){0, 0}, (float[]){0.5f, 0}, (float[]){0, 1});
    add_mapped_floor(&set, 0, 1, (float[]){0.25f, 0}, (float[]){0.5f, 0}, (float[]){0, 1});
    gn_bake *made;
    assert_ok(gn_bake_create(set.model, &(gn_bake_layout){GN_BAKE_INTO_UV2, 32, 2, 0}, &made));
    assert_int_equal(made->overlap_count, 8 * 32);
    assert_non_null(strstr(test_message(), "overlap on 256 texels"));
    assert_non_null(strstr(test_message(), "between instances 0 and 1"));
    gn_bake_destroy(made);
    assert_ok(gn_bake_create(set.model, NULL, &made));
    assert_int_equal(made->target, GN_BAKE_INTO_ATLAS);
    assert_non_null(strstr(test_message(), "a place of its own"));
    gn_bake_destroy(made);
    studio_add_floor(&set, 1);
    assert_fails(gn_bake_create(set.model, &(gn_bake_layout){GN_BAKE_INTO_UV2, 32, 2, 0}, &made),
                 GN_ERROR_UNSUPPORTED, "instance 2 has no second UV set");
    studio_close(&set);
}

/* Every point of every triangle reads only its own light, however small the triangle is. */
static void slivers_and_specks_are_covered(void **state)
{
    (void)state;
    test_random random = {3};
    studio set = studio_open(NULL);
    test_shape shape = {0};
    for (int i = 0; i < 200; i++) {
        gn_vec3 at = {i % 20, floor(i / 20.0), 0};
        double length = pow(10, test_uniform(&random, -2, -0.1)),
               width = length * pow(10, test_uniform(&random, -1.5, 0));
        test_add_triangle(&shape, at, (gn_vec3){at.x + length, at.y, 0},
                          (gn_vec3){at.x, at.y + width, 0});
        if (i % 2)
            turn_inside_out(&shape, (size_t)i);
    }
    studio_add(&set, &shape, NULL, NULL);
    add_light(&set, gn_light_sun((gn_vec3){0, 0, 1}, 0), NULL);
    baked made = bake(&set, (gn_bake_layout){GN_BAKE_INTO_ATLAS, 100, 2, 0}, NULL);
    const gn_bake_part *part = made.bake->parts;
    for (size_t i = 0; i < 600; i++) {
        const float *uv = part->uvs + 2 * (size_t)part->indices[i];
        assert_near(filtered(made.bake, &made.bake->result, uv[0], uv[1]), i / 3 % 2 == 0, 1e-4);
    }
    release(made);
    studio_close(&set);
}

static void each_pass_has_its_closed_form(void **state)
{
    (void)state;
    studio set = studio_open(NULL);
    studio_add_floor(&set, 8);
    studio_add_box(&set, (gn_vec3){0, -4, 0}, (gn_vec3){0.5, 4, 2});
    gn_bake_options options = gn_bake_options_default();
    options.distance = 1;
    baked made = bake(&set, sized(128), &options);
    assert_int_equal(made.bake->pass, GN_BAKE_OCCLUSION);
    assert_near(ground(made, -2, 0), 1, 1e-6);
    assert_near(ground(made, -0.5, 0), 1 - (acos(0.5) - 0.5 * sqrt(0.75)) / GN_PI, 0.03);

    add_light(&set, gn_light_sun((gn_vec3){1, 0, 1}, 0), NULL);
    add_light(&set, gn_light_point((gn_vec3){-3, 0, 2}, 0), NULL);
    assert_ok(gn_bake_run(made.bake, made.scene, NULL));
    assert_int_equal(made.bake->pass, GN_BAKE_SHADOW);
    gn_ray left = {{-1, 0, 1}, {0, 0, -1}}, right = {{1, 0, 1}, {0, 0, -1}};
    for (int light = 0; light < 2; light++) {
        assert_near(shown_along(made, &made.bake->masks[light], left), light, 1e-6);
        assert_near(shown_along(made, &made.bake->masks[light], right), 1 - light, 1e-6);
    }
    options = gn_bake_options_default();
    options.pass = GN_BAKE_LIGHT;
    assert_ok(gn_bake_run(made.bake, made.scene, &options));
    assert_near(ground(made, -3, 0), sqrt(0.5) + 0.25, 0.002);
    assert_near(ground(made, -1, 0), sqrt(0.5) / 8, 0.002);
    options.bounces = 1;
    options.paths = 16;
    assert_ok(gn_bake_run(made.bake, made.scene, &options));
    assert_true(ground(made, 1, 0) > sqrt(0.5) + 0.05);

    options = gn_bake_options_default();
    options.technique = gn_technique_default(GN_TECHNIQUE_MAP);
    options.technique.size = 256;
    assert_ok(gn_bake_run(made.bake, made.scene, &options));
    assert_near(shown_along(made, &made.bake->masks[0], left), 0, 1e-6);
    assert_near(shown_along(made, &made.bake->masks[0], right), 1, 1e-6);
    release(made);
    studio_close(&set);
}

static void vertices_get_their_own_light(void **state)
{
    (void)state;
    studio set = studio_open(NULL);
    test_shape ball = {0};
    test_add_icosphere(&ball, (gn_vec3){0, 0, 0}, 1, 2);
    studio_add(&set, &ball, &(gn_vec3){0, 0, 0}, NULL);
    add_light(&set, gn_light_sun((gn_vec3){0, 0, 1}, 0), NULL);
    gn_bake_options options = gn_bake_options_default();
    options.pass = GN_BAKE_LIGHT;
    baked made = bake(&set, (gn_bake_layout){GN_BAKE_INTO_VERTICES, 0, 2, 0}, &options);
    const gn_model_mesh *mesh = set.model->meshes;
    assert_int_equal(made.bake->point_count, mesh->vertex_count);
    for (size_t i = 0; i < mesh->vertex_count; i++)
        assert_near(made.bake->result.values[3 * i], fmaxf(mesh->positions[3 * i + 2], 0), 1e-3);
    release(made);
    studio_close(&set);
}

/* Bounces with nothing to give light take a white sky. */
static void a_clockwise_ground_is_baked_from_above(void **state)
{
    (void)state;
    studio set = studio_open(NULL);
    test_shape floor = {0};
    test_add_plate(&floor, (gn_vec3){0, 0, 0}, 8);
    turn_inside_out(&floor, 0);
    studio_add(&set, &floor, NULL, NULL);
    studio_add_box(&set, (gn_vec3){2, 2, 0}, (gn_vec3){3, 3, 1});
    gn_bake_options options = gn_bake_options_default();
    options.bounces = 1;
    options.paths = 4;
    options.technique.samples = 8;
    baked made = bake(&set, sized(48), &options);
    assert_non_null(strstr(test_message(), "its upper side is baked"));
    assert_int_equal(made.bake->lights->kind, GN_LIGHT_SKY);
    assert_near(ground(made, -3, -3), 1, 0.02);
    release(made);
    studio_close(&set);
}

static void flip_triangle(test_shape *shape, size_t triangle)
{
    turn_inside_out(shape, triangle);
    turn_inside_out(shape, triangle + 1);
}

/* A crate with a flipped lid, half of a floor, and a ball with each triangle flipped by chance. */
static studio jumbled_yard(double chance, test_random *random)
{
    studio set = studio_open(NULL);
    test_shape shape = {0};
    test_add_box(&shape, (gn_vec3){2, 2, 0}, (gn_vec3){2.5, 2.5, 0.5});
    turn_inside_out(&shape, 10);
    test_add_plate(&shape, (gn_vec3){0, 0, 0}, 8);
    flip_triangle(&shape, 12);
    test_add_icosphere(&shape, (gn_vec3){-2, 0, 2}, 1.5, 2);
    for (size_t i = 14; i < shape.triangle_count; i++)
        if (test_uniform(random, 0, 1) < chance)
            flip_triangle(&shape, i);
    studio_add(&set, &shape, NULL, NULL);
    add_light(&set, gn_light_sun((gn_vec3){0, 0, 1}, 0), NULL);
    return set;
}

static void flipped_triangles_are_baked_on_the_side_that_is_seen(void **state)
{
    (void)state;
    static const double chances[] = {0.1, 0.4, 0.65};
    static const gn_vec3 tops[] = {{2.1, 2.4},   {2.4, 2.1}, {-2, 0},  {-2.5, 0.3},
                                   {-1.4, -0.4}, {3.5, -3},  {-3, 3.5}};
    test_random random = {11};
    for (size_t trial = 0; trial < GN_COUNT(chances); trial++) {
        studio set = jumbled_yard(chances[trial], &random);
        gn_bake_layout layout = sized(160);
        for (int keeps = 0; keeps <= (trial == 0); keeps++) {
            layout.keeps_sides = keeps;
            baked made = bake(&set, layout, NULL);
            for (const gn_vec3 *top = tops; top < tops + (keeps ? 2 : GN_COUNT(tops)); top++)
                assert_near(shown_along(made, &made.bake->result,
                                        (gn_ray){{top->x, top->y, 9}, {0, 0, -1}}),
                            !keeps, 1e-3);
            release(made);
        }
        assert_non_null(strstr(test_message(), "face the wrong way"));
        studio_close(&set);
    }
}

/* It is small beside its ground, and either round, square, or without a floor and then joined to
 * the ground round it or standing on none. */
static test_shape inward_room(int kind)
{
    test_shape room = {0};
    if (kind == 0)
        test_add_icosphere(&room, (gn_vec3){0, 0, 0.5}, 1, 1);
    else
        test_add_box(&room, (gn_vec3){-1, -1, kind == 1 ? -0.1 : 0}, (gn_vec3){1, 1, 2});
    turn_inside_out(&room, 0);
    if (kind < 2) {
        test_add_plate(&room, (gn_vec3){0, 0, 0}, 30);
        return room;
    }
    memcpy(room.indices + 3 * 8, room.indices + 3 * 10, sizeof(uint32_t[6]));
    room.triangle_count = 10;
    static const gn_vec3 feet[] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}, {-1, -1}};
    for (size_t i = 0; kind == 2 && i < 4; i++) {
        gn_vec3 far = gn_vec3_scale(feet[i], 9);
        test_add_triangle(&room, feet[i + 1], feet[i], far);
        test_add_triangle(&room, feet[i + 1], far, gn_vec3_scale(feet[i + 1], 9));
    }
    return room;
}

static void a_room_keeps_its_inward_faces(void **state)
{
    (void)state;
    for (int trial = 0; trial < 8; trial++) {
        bool has_lamp = trial % 2;
        studio set = studio_open(NULL);
        test_shape room = inward_room(trial / 2);
        studio_add(&set, &room, NULL, NULL);
        gn_vec3 middle = {0, 0, 0.7};
        add_light(&set, has_lamp ? gn_light_point(middle, 0) : gn_light_sun((gn_vec3){1, 0, 1}, 0),
                  NULL);
        baked made = bake(&set, sized(96), NULL);
        static const gn_vec3 ways[] = {{1, 0.1, 0.2}, {0.2, 0.1, 1}};
        for (size_t i = 0; i < GN_COUNT(ways); i++)
            assert_near(shown_along(made, &made.bake->result, (gn_ray){middle, ways[i]}), has_lamp,
                        1e-4);
        release(made);
        studio_close(&set);
    }
}

static void no_light_bounces_through_a_thin_wall(void **state)
{
    (void)state;
    studio set = studio_open(NULL);
    test_shape rooms = {0};
    test_add_box(&rooms, (gn_vec3){-1, -1, 0}, (gn_vec3){1, 1, 2});
    turn_inside_out(&rooms, 0);
    test_add_quad(&rooms, (gn_vec3){0, 0, 1}, (gn_vec3){0, 3, 0}, (gn_vec3){0, 0, 3});
    studio_add(&set, &rooms, NULL, NULL);
    add_light(&set, gn_light_point((gn_vec3){0.3, 0, 1.5}, 0), NULL);
    gn_bake_options options = gn_bake_options_default();
    options.bounces = 2;
    options.paths = 4;
    baked made = bake(&set, sized(64), &options);
    assert_true(ground(made, 0.5, 0) > 0.1);
    for (int i = -9; i <= 9; i++) {
        assert_near(ground(made, -0.001, i / 10.0), 0, 0);
        assert_near(ground(made, -0.5, i / 10.0), 0, 0);
    }
    release(made);
    studio_close(&set);
}

static bool cancel_after(void *user, const char *phase, double done)
{
    (void)phase;
    (void)done;
    return (*(int *)user)-- != 0;
}

/* The result, if any, is copied to `values`. */
static gn_status bake_yard(const gn_context_options *options, size_t *refused, size_t request,
                           float *values)
{
    studio set = studio_open(options);
    studio_add_floor(&set, 6);
    test_shape ring = {0};
    test_add_torus(&ring, (gn_vec3){0, 0, 0.1}, 1, 0.4, 8);
    studio_add(&set, &ring, NULL, NULL);
    add_light(&set, gn_light_sun((gn_vec3){1, 0, 1}, 4), NULL);
    if (refused)
        *refused = ((test_heap *)options->allocator.user)->requests + request;
    baked made;
    gn_status status = try_bake(&set, sized(64), NULL, &made);
    if (status == GN_OK)
        memcpy(values, made.bake->result.values, sizeof(float[64][64]));
    release(made);
    studio_close(&set);
    return status;
}

static void threads_change_nothing_and_failures_leak_nothing(void **state)
{
    (void)state;
    static float first[64 * 64], other[64 * 64];
    assert_ok(bake_yard(&(gn_context_options){.threads = 1}, NULL, 0, first));
    assert_ok(bake_yard(&(gn_context_options){.threads = 3}, NULL, 0, other));
    assert_memory_equal(first, other, sizeof first);

    gn_status status = GN_ERROR_MEMORY;
    for (size_t request = 1; status == GN_ERROR_MEMORY; request++) {
        test_heap heap = {0};
        status =
            bake_yard(&(gn_context_options){.threads = 1, .allocator = test_heap_allocator(&heap)},
                      &heap.refused_request, request, other);
    }
    assert_ok(status);
    for (int reports = 0; reports == 0 || status == GN_ERROR_CANCELLED; reports += 3) {
        int left = reports;
        status = bake_yard(
            &(gn_context_options){.threads = 1, .on_progress = cancel_after, .user = &left}, NULL,
            0, other);
        assert_int_equal(status == GN_OK, left >= 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sealed_room_is_black_up_to_its_walls),
        cmocka_unit_test(no_shadow_leaks_from_under_a_wall),
        cmocka_unit_test(a_shadow_crosses_a_cut_without_a_seam),
        cmocka_unit_test(padding_changes_no_texel_that_is_read),
        cmocka_unit_test(overlapping_uvs_are_reported),
        cmocka_unit_test(a_clockwise_ground_is_baked_from_above),
        cmocka_unit_test(flipped_triangles_are_baked_on_the_side_that_is_seen),
        cmocka_unit_test(a_room_keeps_its_inward_faces),
        cmocka_unit_test(no_light_bounces_through_a_thin_wall),
        cmocka_unit_test(slivers_and_specks_are_covered),
        cmocka_unit_test(each_pass_has_its_closed_form),
        cmocka_unit_test(vertices_get_their_own_light),
        cmocka_unit_test(threads_change_nothing_and_failures_leak_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
