/* Drives `gnomon view` as a user does. After each change the copied command line is run by a shell,
 * and the window must come to show just the picture that it writes. */
#include "cli/run.h"
#include "support/read_png.h"
#include "windows/desktop.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define SCENE "yard's;$x.obj" /* a shell must not take this apart */
#define CAMERA " --up z --camera eye=1,-6,4:target=1,0,0"

static struct {
    pid_t process;
    FILE *output;
    size_t width, height;
    char line[4096]; /* the last that was copied */
} window;

static void open_window(const char *flags, size_t width, size_t height)
{
    assert_int_equal(rename("yard.obj", SCENE), 0);
    char line[1024];
    snprintf(line, sizeof line, "view " SCENE CAMERA " --size %zux%zu %s", width, height, flags);
    int ends[2], notes = open("notes", O_WRONLY | O_CREAT, 0600);
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    window.process = gnomon_start(line, ends[1], notes);
    close(ends[1]);
    close(notes);
    window.output = fdopen(ends[0], "r");
    window.width = width;
    window.height = height;
    WAIT_UNTIL (!screen_is_black(width - 2, 1))
        ;
    shell("xdotool mousemove %zu %zu", width / 2, height / 2);
}

static void close_window(void)
{
    shell("xdotool key Escape");
    pid_t process = window.process;
    window.process = 0;
    assert_int_equal(gnomon_wait(process), 0);
}

static int leave(void **state)
{
    if (window.process && kill(window.process, SIGKILL) == 0)
        gnomon_wait(window.process);
    shell("xdotool mouseup 1");
    if (window.output)
        fclose(window.output);
    memset(&window, 0, sizeof window);
    WAIT_UNTIL (screen_is_black(1, 1))
        ;
    return test_sandbox_leave(state);
}

/* Sends events, of which the last must copy the command line. */
static const char *copy_after(const char *events)
{
    shell("xdotool %s", events);
    assert_non_null(fgets(window.line, sizeof window.line, window.output));
    window.line[strcspn(window.line, "\n")] = '\0';
    return window.line;
}

static const char *value_of(const char *flag)
{
    const char *start = strstr(window.line, flag);
    assert_non_null(start);
    start += strlen(flag) + 1;
    size_t length = strcspn(start, " ");
    return memcpy(test_sandbox_allocate(length + 1), start, length);
}

static gn_camera camera_after(gn_context *context, const char *events)
{
    gn_camera camera;
    copy_after(events);
    assert_ok(gn_camera_parse(context, value_of(" --camera"), &camera));
    return camera;
}

static gn_light light_after(gn_context *context, const char *events)
{
    gn_light light;
    copy_after(events);
    assert_ok(gn_light_parse(context, value_of(" --light"), &light));
    return light;
}

static const uint8_t *picture_of(const char *line, size_t channels)
{
    assert_memory_equal(line, "gnomon render ", strlen("gnomon render "));
    shell("'%s' %s -o shot.png 2>>notes", GNOMON_COMMAND, line + strlen("gnomon "));
    const uint8_t *pixels = test_sandbox_get_png("shot.png", window.width, window.height, channels);
    uint8_t *rgb = test_sandbox_allocate(3 * window.width * window.height);
    for (size_t i = 0; i < 3 * window.width * window.height; i++)
        rgb[i] = pixels[i * channels / 3];
    return rgb;
}

static double difference(const uint8_t *rgb)
{
    return screen_difference(rgb, window.width, window.height, 0, window.width);
}

static const uint8_t *check_picture(size_t channels)
{
    const uint8_t *rgb = picture_of(window.line, channels);
    WAIT_UNTIL (difference(rgb) == 0)
        ;
    return rgb;
}

static double apart(gn_vec3 a, gn_vec3 b)
{
    return gn_vec3_length(gn_vec3_sub(a, b));
}

static void the_camera_orbits_and_flies(void **state)
{
    const gn_vec3 eye = {1, -6, 4}, pivot = {1, 0, 0};
    open_window(SUN, 320, 240);

    /* Half of the window's height is a quarter turn, in which the scene follows the pointer. */
    gn_camera camera =
        camera_after(*state, "key Tab mousedown 1 mousemove 280 120 mouseup 1 key c");
    assert_near(apart(camera.eye, (gn_vec3){-5, 0, 4}), 0, 0.01);
    assert_near(apart(camera.target, pivot), 0, 0);
    check_picture(3);

    camera = camera_after(*state, "key Home click 4 key c");
    assert_near(apart(camera.eye, pivot), 0.87 * apart(eye, pivot), 0.01);

    camera = camera_after(*state, "key Home mousedown 2 mousemove 160 120 mouseup 2 key c");
    double half_height = apart(eye, pivot) * tan(M_PI / 8);
    assert_near(apart(camera.target, (gn_vec3){1 + half_height, 0, 0}), 0, 0.01);

    camera = camera_after(*state, "key Home keydown w sleep 0.1 keyup w key c");
    double flown = apart(camera.eye, eye);
    assert_true(flown > 0.01);
    gn_vec3 forward = gn_vec3_normalize(gn_vec3_sub(pivot, eye));
    assert_near(apart(camera.eye, gn_vec3_step(eye, forward, flown)), 0, 0.01);

    camera = camera_after(*state, "key Home f mousedown 1 mousemove 170 130 mouseup 1 key c");
    assert_near(apart(camera.eye, eye), 0, 0);
    assert_true(camera.target.x > 1.1 && camera.target.z < -0.1);

    camera = camera_after(*state, "key Home mousemove 250 200 click --repeat 2 --delay 1 1 key c");
    assert_true(camera.target.x > 2 && camera.target.y < -1);
    assert_near(camera.target.z, 0, 1e-3);

    shell("xdotool search --name 'obj - ray - shaded' windowsize 400 300");
    window.width = 400;
    window.height = 300;
    WAIT_UNTIL (strstr(copy_after("key c"), "--size 400x300"))
        ;
    check_picture(3);
    close_window();
}

static bool find_knob(size_t *x, size_t *y)
{
    for (*y = SCREEN_HEIGHT * 3 / 4; *y < SCREEN_HEIGHT; ++*y)
        for (*x = SCREEN_WIDTH / 2; *x < SCREEN_WIDTH; ++*x) {
            uint8_t rgb[3];
            screen_pixel(*x, *y, rgb);
            if (rgb[0] == 0xff && rgb[1] == 0xcc && rgb[2] == 0x4d)
                return true;
        }
    return false;
}

static void the_sun_follows_the_pointer_and_the_clock(void **state)
{
    open_window("--light sun:toward=0,0,1 --at 45,0", 640, 480);

    /* A sixth of the height is 30 degrees. */
    gn_light sun =
        light_after(*state, "mousedown 3 mousemove 400 240 mouseup 3 key bracketright c");
    assert_near(apart(sun.toward, (gn_vec3){0.5, 0, sqrt(0.75)}), 0, 1e-3);
    assert_near(sun.angle, 0.25, 0);

    /* The clock starts at 14:00 on an equinox, so at noon the sun is 45 degrees up in the south. */
    sun = light_after(*state, "key --delay 1 --repeat 12 comma key c");
    assert_near(apart(sun.toward, (gn_vec3){0, -sqrt(0.5), sqrt(0.5)}), 0, 0.005);
    sun = light_after(*state, "key --delay 1 --repeat 13 greater key c");
    assert_near(asin(sun.toward.z) * 180 / M_PI, 45 + 23.44, 0.1);

    /* The slider runs from midnight to midnight, between the label and the right edge. */
    size_t x, y;
    WAIT_UNTIL (find_knob(&x, &y))
        ;
    shell("xdotool mousemove %zu %zu", x, y);
    sun = light_after(*state, "mousedown 1 mousemove 365 100 key c");
    assert_true(sun.toward.x > 0.8 && sun.toward.z > 0.2 && sun.intensity == 1);
    sun = light_after(*state, "mousemove 639 100 mouseup 1 key c");
    assert_true(sun.toward.y > 0.9 && sun.toward.z < 0 && sun.intensity == 0);
    close_window();
}

static void lamps_are_chosen_dragged_and_typed(void **state)
{
    open_window("--light point:at=1,0,0.001 --light point:at=3,3,3", 320, 240);
    gn_light lamp = light_after(*state, "key Tab mousedown 3 mousemove 40 120 mouseup 3 key c");
    assert_near(lamp.position.x, 1 - sqrt(52) * tan(M_PI / 8), 0.01);

    shell("xdotool key l shift+Return ctrl+u type spot:at=0,0,5:target=0,0,0:cone=50");
    assert_non_null(
        strstr(copy_after("key Return c"), "--light spot:at=0,0,5:target=0,0,0:cone=50 -t"));
    check_picture(3);
    close_window();
}

static void techniques_and_keys_change_live(void **state)
{
    (void)state;
    open_window(SUN, 640, 480);
    copy_after("key 2 Left Left Down Left Down Down Down Right Right c");
    assert_string_equal(value_of(" -t"), "map:size=512:cascades=3:filter=bilinear");
    shell("test \"$(xclip -o -selection clipboard)\" = \"$(cat <<'END'\n%s\nEND\n)\"", window.line);

    /* The panels, and then none of them. */
    const uint8_t *rgb = picture_of(window.line, 3);
    WAIT_UNTIL (difference(rgb) > 0.4 && difference(rgb) < 0.9)
        ;
    copy_after("mousemove 40 57 click 1 key c");
    assert_string_equal(value_of(" -t"), "volume");
    shell("xdotool key 2 Tab");
    WAIT_UNTIL (difference(rgb) == 0)
        ;

    /* A wrong spec leaves the prompt open. */
    shell("xdotool key Return type :widht");
    shell("xdotool key Return BackSpace BackSpace type th=5");
    copy_after("key Return C");
    assert_string_equal(value_of(" -t"), "map:size=512:cascades=3:filter=bilinear:width=5");
    assert_memory_equal(window.line, "gnomon view ", strlen("gnomon view "));
    close_window();
}

static double share_where(bool (*holds)(const uint8_t rgb[3]))
{
    size_t count = 0;
    for (size_t i = 0; i < window.width * window.height; i++) {
        uint8_t rgb[3];
        screen_pixel(i % window.width, i / window.width, rgb);
        count += holds(rgb);
    }
    return (double)count / (double)(window.width * window.height);
}

static bool is_orange(const uint8_t rgb[3])
{
    return rgb[0] > rgb[2] + 60;
}

static bool is_blue(const uint8_t rgb[3])
{
    return rgb[2] > rgb[0] + 60;
}

static bool is_grey(const uint8_t rgb[3])
{
    return rgb[0] == rgb[1] && rgb[1] == rgb[2];
}

static void check_views(const char *flags)
{
    open_window(flags, 320, 240);
    copy_after("key Tab c");
    const uint8_t *truth = check_picture(3);
    shell("xdotool key Return ctrl+u type map:size=32:cascades=2");
    copy_after("key Return c");
    const uint8_t *mapped = check_picture(3);
    assert_true(difference(truth) > 0.01);

    assert_memory_equal(copy_after("key x c"), "gnomon compare ", strlen("gnomon compare "));
    WAIT_UNTIL (screen_difference(mapped, 320, 240, 0, 158) == 0 &&
                screen_difference(truth, 320, 240, 162, 320) == 0)
        ;
    shell("xdotool mousedown 1 mousemove 20 120 mouseup 1");
    WAIT_UNTIL (screen_difference(truth, 320, 240, 22, 320) == 0)
        ;

    shell("xdotool key r");
    WAIT_UNTIL (share_where(is_orange) > 0.002 && share_where(is_blue) > 0.001 &&
                share_where(is_blue) < 0.05)
        ;
    shell("xdotool key 1");
    WAIT_UNTIL (share_where(is_orange) + share_where(is_blue) == 0)
        ;

    /* Two maps, each 86 pixels square, lie over the bottom of the picture. */
    shell("xdotool key m");
    WAIT_UNTIL (screen_difference(mapped, 320, 140, 0, 320) == 0 &&
                fabs(share_where(is_grey) - 2 * 84 * 86 / (320.0 * 240)) < 0.02)
        ;

    assert_non_null(strstr(copy_after("key k c"), "--pass cascades"));
    check_picture(3);
    assert_non_null(strstr(copy_after("key o c"), "-t volume"));
    check_picture(3);
    assert_non_null(strstr(copy_after("key b c"), "--pass shadow"));
    check_picture(1);
    close_window();
}

static void every_view_shows_what_it_names(void **state)
{
    (void)state;
    check_views(SUN);
}

static void the_gpu_shows_them_too(void **state)
{
    (void)state;
    if (!HAS_GPU_DEVICE)
        skip();
    check_views(SUN " --device gpu");
}

/* The GPU's `ray` would refuse the glass, and the window would be grey. */
static void the_truth_is_the_cpus(void **state)
{
    (void)state;
    if (!HAS_GPU_DEVICE)
        skip();
    test_write_text("pane.mtl", "newmtl glass\nd 0.5\n");
    test_write_text("pane.obj",
                    "mtllib pane.mtl\nusemtl glass\nv 2 2 1\nv 3 2 1\nv 3 3 1\nf 1 2 3\n");
    open_window("pane.obj" SUN " --device gpu -t deep:size=32 --show error", 320, 240);
    copy_after("key Tab c");
    WAIT_UNTIL (share_where(is_orange) > 0.002 && share_where(is_blue) > 0.001)
        ;
    close_window();
}

static bool is_alarm(const uint8_t rgb[3])
{
    return rgb[0] > 200 && rgb[0] > rgb[1] + 90;
}

static void a_refusal_is_shown_and_survived(void **state)
{
    (void)state;
    open_window(SUN " -t map:size=16", 320, 240);
    shell("xdotool key Tab Left");
    WAIT_UNTIL (share_where(is_alarm) > 0.001)
        ;
    copy_after("key Right c");
    check_picture(3);
    close_window();
}

static void materials_may_be_the_only_light(void **state)
{
    (void)state;
    test_write_text("glow.mtl", "newmtl glow\nKe 1 1 1\n");
    shell("sed -i '1i mtllib glow.mtl\\nusemtl glow' yard.obj");
    open_window("--bounces 1 --paths 4", 160, 90);
    assert_non_null(strstr(copy_after("key Tab key c"), "intensity=0"));
    check_picture(3);
    close_window();
}

static void what_is_missing_is_named(void **state)
{
    (void)state;
    assert_run("view", 2, "view needs a scene file");
    assert_run("view yard.obj --show splot", 2, "'split'");
    assert_run("view absent.obj", 1, "absent.obj");
    assert_run("view yard.obj -t map:size=2", 1, "no room for the filter");
    assert_run("view yard.obj --when noon", 2, "--when");
    assert_run("view yard.obj --light point:at=0,0,3 --when 2027-06-21", 2, "needs a sun");

    shell("env -u DISPLAY '%s' view yard.obj 2>&1 | grep -q 'there is no display'", GNOMON_COMMAND);
    shell("! LD_TRACE_LOADED_OBJECTS=1 '%s' | grep -E 'glfw|libX|libGL|cairo'", GNOMON_COMMAND);
    test_write_text("libglfw.so.3", "");
    shell("LD_LIBRARY_PATH=. '%s' view yard.obj 2>&1 | grep -q 'install libglfw3'", GNOMON_COMMAND);
}

#define window_test(function) cmocka_unit_test_setup_teardown(function, enter_yard, leave)

int main(void)
{
    const struct CMUnitTest tests[] = {
        window_test(the_camera_orbits_and_flies),
        window_test(the_sun_follows_the_pointer_and_the_clock),
        window_test(lamps_are_chosen_dragged_and_typed),
        window_test(techniques_and_keys_change_live),
        window_test(every_view_shows_what_it_names),
        window_test(the_gpu_shows_them_too),
        window_test(the_truth_is_the_cpus),
        window_test(a_refusal_is_shown_and_survived),
        window_test(materials_may_be_the_only_light),
        window_test(what_is_missing_is_named),
    };
    return cmocka_run_group_tests(tests, desktop_open, desktop_close);
}
