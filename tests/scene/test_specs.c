/* Lights, cameras and techniques as text. */
#include "support/test.h"

static void assert_same_vector(gn_vec3 a, gn_vec3 b)
{
    assert_true(a.x == b.x && a.y == b.y && a.z == b.z);
}

static void a_spec_gives_the_same_light_as_its_constructor(void **state)
{
    const gn_vec3 a = {1, 2, 3}, b = {0, -1, 0.5}, c = {4, 0, 0};
    const struct {
        const char *spec;
        gn_light light;
    } pairs[] = {
        {"sun:toward=1,2,3:angle=0.53", gn_light_sun(a, 0.53)},
        {"point:at=1,2,3", gn_light_point(a, 0)},
        {"spot:at=1,2,3:target=0,-1,0.5:cone=30:radius=0.1", gn_light_spot(a, b, 30, 0.1)},
        {"rect:at=1,2,3:u=0,-1,0.5:v=4,0,0", gn_light_rect(a, b, c)},
        {"disc:at=1,2,3:normal=0,-1,0.5:radius=2", gn_light_disc(a, b, 2)},
    };
    for (size_t i = 0; i < GN_COUNT(pairs); i++) {
        gn_light parsed;
        char spec[GN_SPEC_SIZE];
        assert_ok(gn_light_parse(*state, pairs[i].spec, &parsed));
        gn_light_format(&parsed, spec);
        assert_string_equal(spec, pairs[i].spec);
        gn_light_format(&pairs[i].light, spec);
        assert_string_equal(spec, pairs[i].spec);
    }
}

static void a_sphere_is_a_point_with_a_radius(void **state)
{
    gn_light light;
    assert_ok(
        gn_light_parse(*state, " Sphere:at=0,2,0:radius=0.5:color=1,0.5,0:intensity=9", &light));
    assert_int_equal(light.kind, GN_LIGHT_POINT);
    assert_true(light.radius == 0.5 && light.intensity == 9);
    assert_same_vector(light.color, (gn_vec3){1, 0.5, 0});
}

static void a_bad_light_is_explained(void **state)
{
    static const char *const mistakes[][2] = {
        {"snu:toward=0,1,0", "did you mean 'sun'?"},
        {"", "unknown light"},
        {"sun", "'toward' is missing"},
        {"sun:toward=0,0,0", "no direction"},
        {"sun:toward=0,1,0:angel=1", "did you mean 'angle'?"},
        {"sun:toward=0,1,0:angle=181", "'angle' must be from 0 to 180"},
        {"point:at=0,0,0:radius=-1", "'radius' must be from 0"},
        {"point:at=0,0,0:angle=1", "unknown point key 'angle'"},
        {"spot:at=1,1,1:target=1,1,1", "no direction"},
        {"disc:at=0,0,0:normal=0,0,0", "no direction"},
        {"rect:at=0,0,0:u=1,0,0", "'v' is missing"},
    };
    gn_light light;
    for (size_t i = 0; i < GN_COUNT(mistakes); i++)
        assert_fails(gn_light_parse(*state, mistakes[i][0], &light), GN_ERROR_ARGUMENT,
                     mistakes[i][1]);
    assert_fails(gn_light_parse(*state, NULL, &light), GN_ERROR_ARGUMENT, "NULL");
}

static void a_camera_reads_back_exactly(void **state)
{
    test_random random = {3};
    for (int i = 0; i < 100; i++) {
        gn_vec3 eye = test_point(&random, 1e7);
        gn_camera camera = gn_camera_look_at(eye, gn_vec3_add(eye, test_point(&random, 1))), parsed;
        camera.up = test_direction(&random);
        camera.fov = test_uniform(&random, 1, 170);
        camera.ortho = i % 2 ? test_uniform(&random, 1, 9) : 0;
        char spec[GN_SPEC_SIZE];
        gn_camera_format(&camera, spec);
        assert_ok(gn_camera_parse(*state, spec, &parsed));
        assert_same_vector(parsed.eye, camera.eye);
        assert_same_vector(parsed.target, camera.target);
        assert_same_vector(parsed.up, camera.up);
        assert_true(parsed.fov == camera.fov && parsed.ortho == camera.ortho);
    }
}

static void a_bad_camera_is_explained(void **state)
{
    static const char *const mistakes[][2] = {
        {"eye=0,0,1", "'target' is missing"},
        {"eye=0,0,1:target=0,0,1", "no direction"},
        {"eye=0,0,1:target=0,0,0:fov=0", "'fov' or 'ortho'"},
        {"eye=0,0,1:target=0,0,0:fov=180", "'fov' must be from"},
        {"eye=0,0,1:target=0,0,0:near=2:far=1", "'far' must be beyond 'near'"},
    };
    gn_camera camera;
    for (size_t i = 0; i < GN_COUNT(mistakes); i++)
        assert_fails(gn_camera_parse(*state, mistakes[i][0], &camera), GN_ERROR_ARGUMENT,
                     mistakes[i][1]);
}

static void every_technique_is_described_and_found_by_name(void **state)
{
    for (gn_technique_kind kind = 0; kind < GN_TECHNIQUE_KIND_COUNT; kind++) {
        const gn_option_table *table = &gn_technique_describe(kind)->table;
        gn_technique technique = gn_technique_default(kind);
        char spec[GN_SPEC_SIZE];
        gn_technique_format(&technique, spec);
        assert_string_equal(spec, table->name);
        assert_ok(gn_technique_parse(*state, spec, &technique));
        assert_int_equal(technique.kind, kind);
        for (size_t i = 0; i < table->count; i++)
            assert_true(strlen(table->options[i].help) > 0);
    }
    assert_null(gn_technique_describe(GN_TECHNIQUE_KIND_COUNT));
}

static void ray_takes_any_count_of_samples_from_one_up(void **state)
{
    gn_technique technique;
    char spec[GN_SPEC_SIZE];
    assert_int_equal(gn_technique_default(GN_TECHNIQUE_RAY).samples, 64);
    assert_ok(gn_technique_parse(*state, "ray:samples=1001", &technique));
    gn_technique_format(&technique, spec);
    assert_string_equal(spec, "ray:samples=1001");
    assert_fails(gn_technique_parse(*state, "ray:samples=0", &technique), GN_ERROR_ARGUMENT,
                 "'samples' must be from 1");
    assert_fails(gn_technique_parse(*state, "ray:sample=4", &technique), GN_ERROR_ARGUMENT,
                 "did you mean 'samples'?");
    assert_fails(gn_technique_parse(*state, "rays", &technique), GN_ERROR_ARGUMENT,
                 "did you mean 'ray'?");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(a_spec_gives_the_same_light_as_its_constructor),
        test_with_context(a_sphere_is_a_point_with_a_radius),
        test_with_context(a_bad_light_is_explained),
        test_with_context(a_camera_reads_back_exactly),
        test_with_context(a_bad_camera_is_explained),
        test_with_context(every_technique_is_described_and_found_by_name),
        test_with_context(ray_takes_any_count_of_samples_from_one_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
