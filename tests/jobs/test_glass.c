/* Pictures of clear surfaces: their shadows, and what is seen through them. */
#include "jobs/studio.h"

#define GREY 0.8      /* a mesh without a material */
#define MIRRORED 0.04 /* by glass that is seen squarely */

static const gn_vec3 red = {0.9, 0.2, 0.2}, blue = {0.5, 0.5, 1};

/* Black, so that it adds no colour of its own. */
static void add_pane(studio *set, gn_vec3 centre, gn_vec3 transmittance)
{
    test_shape shape = {0};
    test_add_plate(&shape, centre, 2);
    studio_add(set, &shape, NULL, NULL);
    gn_material glass = {.color = {0, 0, 0, 1}, .texture = GN_NONE};
    gn_vec3_to_floats(transmittance, glass.transmittance);
    gn_model *model = set->model;
    assert_ok(gn_model_add_material(model, &glass, &model->meshes[model->mesh_count - 1].material));
}

/* A floor under a sun that moves shadows 3 toward -x from a height of 4, in black surroundings. */
static studio open_yard(gn_context *context)
{
    studio set = studio_open(&(gn_context_options){.threads = 2, .simd = gn_context_simd(context)});
    studio_add_floor(&set, 100);
    gn_light sun = gn_light_sun((gn_vec3){3, 0, 4}, 0);
    assert_ok(gn_model_add_light(set.model, &sun));
    set.options.ambient = set.options.background = (gn_vec3){0, 0, 0};
    return set;
}

static void assert_pixel(const studio *set, double x, double y, gn_vec3 color, double scale)
{
    for (int channel = 0; channel < 3; channel++)
        assert_near(studio_plan_pixel(set, x, y)[channel], gn_vec3_get(color, channel) * scale,
                    1e-4);
}

static void panes_tint_their_shadows_and_the_view(void **state)
{
    studio set = open_yard(*state);
    add_pane(&set, (gn_vec3){2, 0, 4}, red);
    add_pane(&set, (gn_vec3){2.3, 1, 4.4}, blue);
    studio_add_box(&set, (gn_vec3){4, 0.6, 3}, (gn_vec3){6, 0.9, 3.1});
    studio_render(&set);
    const gn_vec3 both = {0.45, 0.1, 0.2};
    double lit = GREY * 0.8;
    assert_pixel(&set, -1.05, -0.55, red, lit);
    assert_pixel(&set, -1.05, 0.55, both, lit);
    assert_pixel(&set, 2.05, 1.55, blue, lit * (1 - MIRRORED));
    assert_pixel(&set, 2.05, 0.25, both, lit * pow(1 - MIRRORED, 2));
    assert_pixel(&set, 2.05, 0.75, both, 0); /* the box's shadow, through both */

    set.options.pass = GN_PASS_CATCHER;
    studio_render(&set);
    assert_near(*studio_plan_pixel(&set, -1.05, -0.55), 0.2126 * 0.1 + 0.7874 * 0.8, 1e-5);
    studio_close(&set);
}

static void the_background_shows_through_and_is_mirrored(void **state)
{
    studio set = open_yard(*state);
    set.model->instance_count = 0;
    add_pane(&set, (gn_vec3){0, 0, 4}, red);
    set.options.background = (gn_vec3){1, 1, 1};
    set.options.exposure = 0;
    studio_render(&set);
    const float *pixel = studio_plan_pixel(&set, 0.05, 0.05);
    assert_near(pixel[0] - pixel[1], (red.x - red.y) * (1 - MIRRORED), 1e-5);
    assert_true(pixel[1] > red.y * (1 - MIRRORED) + MIRRORED / 4);
    studio_close(&set);
}

/* Whichever of the two is met first, the floor is not lost. */
static void glass_that_lies_on_the_floor_hides_no_part_of_it(void **state)
{
    studio set = open_yard(*state);
    add_pane(&set, (gn_vec3){0.3, 0.1, 0}, (gn_vec3){1, 1, 1});
    set.options.camera = gn_camera_look_at((gn_vec3){1, 3, 4}, (gn_vec3){0, 0, 0});
    studio_render(&set);
    for (size_t i = 0; i < set.options.width * set.options.height; i++)
        assert_true(set.pixels[3 * i] > GREY * 0.8 * 0.85);
    studio_close(&set);
}

static void layers_do_not_depend_on_the_bands(void **state)
{
    studio set = open_yard(*state);
    for (int i = 0; i < 5; i++)
        add_pane(&set, (gn_vec3){0.3 * i, -0.2 * i, 0.5 + 0.4 * i}, i % 2 ? red : blue);
    set.model->lights[0].angle = 5;
    set.options.camera = gn_camera_look_at((gn_vec3){1, 3, 7}, (gn_vec3){0, 0, 0});
    set.options.pixel_samples = 5;
    studio_render(&set);
    float *whole = set.pixels;
    set.pixels = NULL;
    set.options.band_rows = 7;
    studio_render(&set);
    assert_memory_equal(whole, set.pixels,
                        set.options.width * set.options.height * sizeof(float[3]));
    free(whole);
    studio_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(panes_tint_their_shadows_and_the_view),
        test_with_context(the_background_shows_through_and_is_mirrored),
        test_with_context(glass_that_lies_on_the_floor_hides_no_part_of_it),
        test_with_context(layers_do_not_depend_on_the_bands),
    };
    return test_run_on_every_tier(tests, sizeof tests / sizeof *tests);
}
