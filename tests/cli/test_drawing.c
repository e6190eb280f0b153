/* render -o x.svg: the paths are read back and filled here, by the nonzero rule. */
#include "cli/run.h"

#define PLAN " --up z --camera eye=0,0,9:target=0,0,0:up=0,1,0:ortho=16 --size 160x160"

/* Whether the path that follows `marker` holds a point of the picture. */
static bool path_holds(const char *svg, const char *marker, double x, double y)
{
    const char *element = strstr(svg, marker);
    assert_non_null(element);
    char *text = strstr(element, " d=\"") + 4;
    double first[2] = {0}, from[2] = {0};
    int winding = 0;
    while (*text != '"') {
        char command = *text++;
        double to[2] = {first[0], first[1]};
        for (int i = 0; i < 2 && command != 'Z'; i++)
            to[i] = strtod(text, &text);
        if (command == 'M')
            memcpy(first, to, sizeof to);
        else if ((from[1] < y) != (to[1] < y) &&
                 x < from[0] + (to[0] - from[0]) * (y - from[1]) / (to[1] - from[1]))
            winding += to[1] > from[1] ? 1 : -1;
        memcpy(from, to, sizeof to);
        text += *text == '\n';
    }
    return winding != 0;
}

/* The same for a point of the ground in the plan. */
static bool plan_holds(const char *svg, const char *marker, double x, double y)
{
    return path_holds(svg, marker, 80 + 10 * x, 80 - 10 * y);
}

static void a_plan_has_one_path_for_the_shadow_clipped_to_the_floor(void **state)
{
    (void)state;
    assert_run("render yard.obj -o plan.SVG" SUN PLAN, 0, "");
    const char *svg = test_sandbox_get("plan.SVG", NULL), *shadow = "id=\"plane-0-light-0\"";
    assert_non_null(strstr(svg, "viewBox=\"0 0 160 160\""));
    assert_non_null(strstr(svg, "fill-opacity=\"0.600\" clip-path=\"url(#edge-0)\""));
    assert_null(strstr(strstr(svg, "class=\"shadow\"") + 1, "class=\"shadow\""));
    assert_true(plan_holds(svg, "id=\"edge-0\"", 5.99, -5.99));
    assert_false(plan_holds(svg, "id=\"edge-0\"", 6.01, 0));
    assert_true(plan_holds(svg, shadow, 1.01, 0.01) && plan_holds(svg, shadow, 2.72, 0.99));
    assert_false(plan_holds(svg, shadow, 2.74, 0.5) || plan_holds(svg, shadow, 2, -0.01));
}

/* The floor runs behind the camera, and the lamp's shadow of the cube is endless. */
static void a_perspective_drawing_matches_the_traced_mask(void **state)
{
    (void)state;
#define VIEW                                                                                       \
    " --up z --camera eye=4,3,1.6:target=2.6,1.4,0:fov=80 --size 40x30 --light "                   \
    "spot:at=-1,0.4,0.9:target=3,1,0:cone=70"
    assert_run("render yard.obj -o a.svg -t planar:plane=0,0,1,0" VIEW, 0, "");
    assert_run("render yard.obj -o v.npy --pass shadow" VIEW, 0, "");
    assert_run("render yard.obj -o p.npy --pass position" VIEW, 0, "");
    const char *svg = test_sandbox_get("a.svg", NULL);
    const float *truth = test_sandbox_get_npy("v.npy", "(30, 40)");
    const float *position = test_sandbox_get_npy("p.npy", "(30, 40, 3)");
    size_t counts[2] = {0}, wrong = 0;
    for (int y = 0; y < 30; y++)
        for (int x = 0; x < 40; x++, truth++, position += 3)
            if (fabsf(position[2]) < 1e-6f) {
                counts[*truth == 0]++;
                assert_true(path_holds(svg, "class=\"surface\"", x + 0.5, y + 0.5));
                wrong += path_holds(svg, "class=\"shadow\"", x + 0.5, y + 0.5) != (*truth == 0);
            }
    assert_true(counts[0] > 100 && counts[1] > 100);
    assert_in_range(wrong, 0, 2); /* corners are rounded to 1/100 of a pixel */
}

static void a_plane_with_no_surface_is_drawn_whole(void **state)
{
    (void)state;
    assert_run("render yard.obj -o a.svg -t planar:plane=0,0,1,-0.5" SUN PLAN, 0, "");
    const char *svg = test_sandbox_get("a.svg", NULL);
    assert_true(plan_holds(svg, "class=\"surface\"", 7.9, 7.9));
    assert_true(plan_holds(svg, "class=\"shadow\"", 1.86, 0.5));
    assert_false(plan_holds(svg, "class=\"shadow\"", 1.87, 0.5));
}

static void a_scenes_names_do_not_reach_the_markup(void **state)
{
    (void)state;
    test_write_text("<b>&.obj", "o <script>\nv 0 0 0\nv 4 0 0\nv 0 4 0\nf 1 2 3\n");
    assert_run("render <b>&.obj -o a.svg" SUN PLAN, 0, "");
    const char *svg = test_sandbox_get("a.svg", NULL);
    assert_true(!strstr(svg, "script") && !strstr(svg, "<b>") && !strchr(svg, '&'));
}

static void other_techniques_and_passes_are_refused(void **state)
{
    (void)state;
    size_t files = test_sandbox_count();
    assert_run("render yard.obj -o a.svg -t ray", 2, "only the technique 'planar'");
    assert_run("render yard.obj -o a.svg --pass depth", 2, "not the depth pass");
    assert_run("render yard.obj -o nowhere/a.svg", 1, "nowhere");
    assert_int_equal(test_sandbox_count(), files);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        yard_test(a_plan_has_one_path_for_the_shadow_clipped_to_the_floor),
        yard_test(a_perspective_drawing_matches_the_traced_mask),
        yard_test(a_plane_with_no_surface_is_drawn_whole),
        yard_test(a_scenes_names_do_not_reach_the_markup),
        yard_test(other_techniques_and_passes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
