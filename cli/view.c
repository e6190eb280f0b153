/* gnomon view: loads and stages as `render` does, and hands over to the window. */
#include "../viewer/viewer.h"
#include "flags.h"
#include "render.h"
#include "staging.h"
#include "terminal.h"

#include <stdlib.h>
#include <string.h>

typedef struct settings {
    viewer_calendar calendar;
    view_mode mode;
    bool has_size;
} settings;

static void reset(void *fresh)
{
    ((settings *)fresh)->calendar.place.latitude = 45;
}

static settings *settings_of(const arguments *given)
{
    return given->settings;
}

static gn_status read_window_size(gn_context *context, const char *text, arguments *given)
{
    settings_of(given)->has_size = true;
    return size_flag.read(context, text, given);
}

static gn_status read_mode(gn_context *context, const char *text, arguments *given)
{
    size_t index;
    TRY(gn_name_find(context, "view", text, view_mode_names, &index));
    settings_of(given)->mode = (view_mode)index;
    return GN_OK;
}

static gn_status read_place(gn_context *context, const char *text, arguments *given)
{
    return gn_place_parse(context, text, &settings_of(given)->calendar.place);
}

static const flag *const flags[] = {
    &(const flag){"--show", NULL, "VIEW",
                  "shaded, shadow, split, error, cascades, maps or volumes [shaded]",
                  .read = read_mode},
    &(const flag){"--size", NULL, "WxH", "of the window [1280x720]", .read = read_window_size},
    &light_flag,
    &technique_flag,
    &camera_flag,
    &up_flag,
    &time_flag,
    &clip_flag,
    &ground_flag,
    &(const flag){"--when", NULL, "TIME",
                  "put the sun where it then stands: 2027-06-21T16:00+02:00",
                  SETTING(settings, calendar.when)},
    &(const flag){"--tz", NULL, "ZONE", "the clock, such as Europe/Oslo [that of --when, or solar]",
                  SETTING(settings, calendar.zone)},
    &(const flag){"--at", NULL, "LAT,LON", "where the scene is, for the time of day [45,0]",
                  .read = read_place},
    &(const flag){"--north", NULL, "DEG", "clockwise from +y, or from -z if y is up [0]",
                  SETTING(settings, calendar.north), .low = -360, .high = 360, .number = "degrees"},
    &exposure_flag,
    &ambient_flag,
    &fill_flag,
    &background_flag,
    &shading_flag,
    &bounces_flag,
    &paths_flag,
    &fog_flag,
    &anisotropy_flag,
    &threads_flag,
    &device_flag,
    &help_flag,
    NULL,
};

#if GN_HAVE_GLFW && GN_HAVE_CAIRO

/* Appends those of the flags in `names` that were given, and a NULL. Gives the place after that. */
static const char **repeat_flags(const arguments *given, const char *const *names,
                                 const char **words)
{
    for (; *names; names++)
        for (size_t i = 0; flags[i]; i++)
            if (given->values[i] && strcmp(flags[i]->name, *names) == 0) {
                *words++ = *names;
                *words++ = given->values[i];
            }
    *words = NULL;
    return words + 1;
}

/* What staging chose is spelled out, since it could choose otherwise for another camera. */
static void list_words(const arguments *given, const gn_model *model, bool has_added_ground,
                       const char **words, viewer_setup *setup)
{
    setup->subject_words = words;
    for (size_t i = 0; i < given->scene_count; i++)
        *words++ = given->scenes[i];
    const char *chosen[] = {"--up", up_name(model->up), "--ground",
                            has_added_ground ? "on" : "off"};
    words = mempcpy((void *)words, (void *)chosen, sizeof chosen);
    setup->shading_words = words =
        repeat_flags(given, (const char *[]){"--device", "--time", "--clip", NULL}, words);
    setup->window_words = words = repeat_flags(
        given, (const char *[]){"--shading", "--bounces", "--paths", "--fog", "--anisotropy", NULL},
        words);
    repeat_flags(given, (const char *[]){"--at", "--tz", "--north", NULL}, words);
}

static gn_status show(viewer *app, gn_context *context, const arguments *given, world *loaded)
{
    TRY(world_load(context, given, false, loaded));
    size_t instance_count = loaded->model->instance_count;
    viewer_setup setup = {.model = loaded->model,
                          .scene = loaded->scene,
                          .render = given->render,
                          .technique = given->technique,
                          .mode = settings_of(given)->mode,
                          .calendar = settings_of(given)->calendar,
                          .has_own_lights = !given->light_count && loaded->model->light_count,
                          .to_typed = typed_coordinates(loaded->model),
                          .divert = terminal_divert};
    TRY(stage_picture(given, false, loaded, &setup.render));
    setup.is_indoors = given->render.fill.x == GN_AUTO && setup.render.fill.x > 0;
    if (loaded->model->light_count == 0) { /* materials emit; the window needs a light to edit */
        gn_light sun = gn_light_sun((gn_vec3){1, 1, 1}, 0);
        sun.intensity = 0;
        TRY(gn_model_add_light(loaded->model, &sun));
    }
    TRY(world_light(given, loaded)); /* so that a refusal comes before any window */
    gn_lighting_destroy(loaded->lighting);
    loaded->lighting = NULL;

    const char **words = calloc(given->scene_count + 2 * COUNT(flags), sizeof *words);
    if (!words)
        return FAIL(GN_ERROR_MEMORY, "out of memory");
    list_words(given, loaded->model, loaded->model->instance_count > instance_count, words, &setup);
    char why[VIEWER_MESSAGE_SIZE];
    gn_status status = viewer_run(app, &setup, why);
    free((void *)words);
    return status == GN_OK ? GN_OK : FAIL(status, "%s", why);
}

static gn_status open_window(gn_context *context, const arguments *given)
{
    viewer *app;
    world loaded = {0};
    char why[VIEWER_MESSAGE_SIZE];
    gn_status status = viewer_create(&app, why);
    status = status == GN_OK ? show(app, context, given, &loaded) : FAIL(status, "%s", why);
    viewer_destroy(app);
    world_release(&loaded);
    return status;
}

#else

static gn_status open_window(gn_context *context, const arguments *given)
{
    (void)context;
    (void)given;
    return FAIL(
        GN_ERROR_UNSUPPORTED,
        "this build has no viewer; install libglfw3-dev and libcairo2-dev, and build again");
}

#endif

static gn_status run_view(gn_context *context, const arguments *given)
{
    arguments sized = *given;
    if (!settings_of(given)->has_size) {
        sized.render.width = 1280;
        sized.render.height = 720;
    }
    return open_window(context, &sized);
}

const command view_command = {
    .name = "view",
    .summary = "explore a scene and its shadows in a window",
    .usage = "SCENE... [FLAGS]",
    .details =
        "Opens a window on the picture that 'gnomon render' would make. Orbit or fly, drag the "
        "light or the time of day, change the technique and its keys, and hold it against the "
        "truth. The window lists its keys; 'c' copies the settings as a command line.",
    .examples =
        "  gnomon view model.glb\n"
        "  gnomon view sponza.glb -t map:filter=evsm --show split --device gpu\n"
        "  gnomon view city.ply --at 48.14,11.57 --tz Europe/Berlin --when 2027-12-21T14:00\n",
    .flags = flags,
    .topics = TOPIC_PLACEMENT | TOPIC_LIGHTS | TOPIC_CAMERA | TOPIC_TECHNIQUES,
    .needs_scene = true,
    .settings_size = sizeof(settings),
    .reset = reset,
    .run = run_view,
};
