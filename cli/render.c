/* gnomon render: scenes in, a picture out. */
#include "render.h"

#include "flags.h"
#include "frames.h"
#include "maps.h"
#include "staging.h"
#include "terminal.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_BRIGHTNESS 1e30

static gn_status read_pass(gn_context *context, const char *text, arguments *given)
{
    const char *names[GN_PASS_COUNT + 1] = {NULL};
    for (gn_pass pass = 0; pass < GN_PASS_COUNT; pass++)
        names[pass] = gn_pass_describe(pass)->name;
    size_t index;
    TRY(gn_name_find(context, "pass", text, names, &index));
    given->render.pass = (gn_pass)index;
    return GN_OK;
}

static gn_status read_color(const char *name, const char *text, gn_vec3 *color)
{
    double rgb[3];
    size_t count = read_numbers(text, ',', 0, MAX_BRIGHTNESS, rgb, 3);
    if (count != 1 && count != 3)
        return FAIL(GN_ERROR_ARGUMENT, "%s needs a grey level or R,G,B, of 0 or more, not '%s'",
                    name, text);
    *color = (gn_vec3){rgb[0], rgb[count / 2], rgb[count - 1]};
    return GN_OK;
}

static gn_status read_fill(gn_context *context, const char *text, arguments *given)
{
    (void)context;
    return read_color("--fill", text, &given->render.fill);
}

static gn_status read_ambient(gn_context *context, const char *text, arguments *given)
{
    (void)context;
    return read_color("--ambient", text, &given->render.ambient);
}

static gn_status read_background(gn_context *context, const char *text, arguments *given)
{
    (void)context;
    return read_color("--background", text, &given->render.background);
}

/* NAME.EXT in the current folder. A file of that name may well be the model's texture, so one that
 * exists is left alone, and the picture gets a number. */
static void name_after_scene(const char *scene, const char *extension, char path[PATH_MAX])
{
    size_t length = scene_path_length(scene);
    const char *slash = memrchr(scene, '/', length), *name = slash ? slash + 1 : scene;
    const char *dot = memrchr(name, '.', (size_t)(scene + length - name));
    int stem = (int)((dot && dot > name ? dot : scene + length) - name);
    snprintf(path, PATH_MAX, "%.*s.%s", stem, name, extension);
    struct stat existing;
    for (unsigned number = 2; lstat(path, &existing) == 0; number++)
        snprintf(path, PATH_MAX, "%.*s-%u.%s", stem, name, number, extension);
}

/* Prints what was not given, as flags that can be pasted back. */
static void note_shading(const arguments *given, const gn_stage *stage,
                         const gn_render_options *options)
{
    if (options->pass != GN_PASS_SHADED)
        return;
    if (given->render.exposure == GN_AUTO && options->exposure != 1)
        NOTE("--exposure %g", options->exposure);
    if (stage->fill.x > 0)
        NOTE("--ambient %g,%g,%g --fill %g,%g,%g", options->ambient.x, options->ambient.y,
             options->ambient.z, options->fill.x, options->fill.y, options->fill.z);
}

gn_status stage_picture(const arguments *given, bool is_linear, world *loaded,
                        gn_render_options *options)
{
    gn_stage stage;
    TRY(world_stage(given, gn_pass_describe(options->pass)->needs_lights, loaded, &stage));
    options->camera = stage.camera;
    if (options->exposure == GN_AUTO) /* linear files keep the lights' own units */
        options->exposure = is_linear ? 1 : stage.exposure;
    if (options->ambient.x == GN_AUTO)
        options->ambient = stage.ambient;
    if (options->fill.x == GN_AUTO)
        options->fill = stage.fill;
    note_shading(given, &stage, options);
    return GN_OK;
}

/* A vector drawing can only be of planar shadows, so that is its default technique. */
static gn_status draw_to(gn_context *context, arguments given, const char *path, world *loaded)
{
    if (!given.has_technique)
        given.technique = gn_technique_default(GN_TECHNIQUE_PLANAR);
    if (given.technique.kind != GN_TECHNIQUE_PLANAR)
        return FAIL(GN_ERROR_ARGUMENT, "%s: only the technique 'planar' makes a vector drawing",
                    path);
    if (given.render.pass != GN_PASS_SHADED && given.render.pass != GN_PASS_SHADOW)
        return FAIL(GN_ERROR_ARGUMENT, "%s: a vector drawing shows shadows, not the %s pass", path,
                    gn_pass_describe(given.render.pass)->name);
    if (given.frames.are_given)
        return FAIL(GN_ERROR_ARGUMENT, "%s: a vector drawing has no --frames; give --time", path);
    if (given.map_folder)
        return FAIL(GN_ERROR_ARGUMENT, "%s: a vector drawing has no maps for --dump-maps", path);
    TRY(gn_drawing_check_path(context, path));

    gn_render_options options = given.render;
    options.pass = GN_PASS_SHADOW;
    TRY(world_load(context, &given, true, loaded));
    TRY(stage_picture(&given, true, loaded, &options));
    TRY(world_light(&given, loaded));
    enter_phase("write");
    defer_interrupts();
    gn_view view = {options.camera, options.width, .height = options.height};
    return gn_drawing_write(loaded->scene, loaded->lighting, &view, path);
}

static gn_status render_to(gn_context *context, arguments *given, const char *path, world *loaded)
{
    bool is_linear;
    TRY(check_not_an_input(given, path));
    if (given->frames.rate > 0 && !given->frames.are_given)
        return FAIL(GN_ERROR_ARGUMENT, "--fps needs --frames");
    if (gn_drawing_is_path(path))
        return draw_to(context, *given, path, loaded);
    TRY(check_pictures(context, given, path, &is_linear));

    if (given->map_folder)
        TRY(check_map_folder(context, given));

    gn_render_options options = given->render;
    const gn_pass_info *pass = gn_pass_describe(options.pass);
    TRY(load_for_pictures(context, given, !pass->needs_looks, loaded));
    TRY(stage_picture(given, is_linear, loaded, &options));
    TRY(write_pictures(context, given, loaded, &options, path, is_linear));
    if (given->map_folder && loaded->lighting)
        TRY(dump_maps(context, loaded->lighting, given->map_folder));
    if (!given->output)
        NOTE("wrote %s", path);
    return GN_OK;
}

static gn_status run_render(gn_context *context, const arguments *given)
{
    char path[PATH_MAX];
    if (!given->output)
        name_after_scene(given->scenes[0], given->frames.are_given ? "webp" : "png", path);
    world loaded = {0};
    arguments completed = *given;
    gn_status status =
        render_to(context, &completed, given->output ? given->output : path, &loaded);
    world_release(&loaded);
    return status;
}

const flag exposure_flag = {"--exposure",
                            NULL,
                            "X",
                            "multiplies the lights [auto: metered for PNG, else 1]",
                            ARGUMENT(render.exposure),
                            .low = 0,
                            .high = MAX_BRIGHTNESS,
                            .number = "a factor",
                            .may_be_auto = true};
const flag ambient_flag = {"--ambient", NULL, "X|R,G,B",
                           "the light in shadows [0.16,0.19,0.24; less indoors]",
                           .read = read_ambient};
const flag fill_flag = {"--fill", NULL, "X|R,G,B",
                        "light from the camera [0, unless it was put indoors]", .read = read_fill};
const flag background_flag = {"--background", NULL, "X|R,G,B",
                              "the colour of the sky [0.42,0.56,0.78]", .read = read_background};
const flag fog_flag = {"--fog",
                       NULL,
                       "DENSITY",
                       "the share of light that fog scatters in a unit of length [0]",
                       ARGUMENT(render.fog),
                       .low = 0,
                       .high = GN_MAX_FOG,
                       .number = "a density"};
const flag anisotropy_flag = {"--anisotropy",
                              NULL,
                              "G",
                              "forward scattering [auto: 0.4 in fog, 0 in smoke]",
                              ARGUMENT(render.anisotropy),
                              .low = -GN_MAX_ANISOTROPY,
                              .high = GN_MAX_ANISOTROPY,
                              .number = "a number",
                              .may_be_auto = true};

static const flag *const flags[] = {
    &(const flag){"--output", "-o", "FILE", ".png, .exr, .npy, .svg or .webp [the scene's name]",
                  ARGUMENT(output)},
    &(const flag){"--pass", NULL, "NAME", "what the picture shows [shaded]", .read = read_pass},
    &size_flag,
    &light_flag,
    &technique_flag,
    &camera_flag,
    &up_flag,
    &time_flag,
    &clip_flag,
    &shutter_flag,
    &frames_flag,
    &fps_flag,
    &ground_flag,
    &(const flag){"--aa", NULL, "N", "samples in a pixel, for shaded and catcher [5]",
                  ARGUMENT(render.pixel_samples), .low = 1, .high = GN_MAX_PIXEL_SAMPLES},
    &exposure_flag,
    &ambient_flag,
    &fill_flag,
    &background_flag,
    &shading_flag,
    &bounces_flag,
    &paths_flag,
    &fog_flag,
    &anisotropy_flag,
    &(const flag){"--baked", NULL, NULL,
                  "take still shadows from the first scene, a GLB from 'gnomon bake'",
                  ARGUMENT(uses_bake)},
    &(const flag){"--dump-maps", NULL, "DIR",
                  "with -t map, write each light's maps there as pictures", ARGUMENT(map_folder)},
    &threads_flag,
    &device_flag,
    &stats_flag,
    &help_flag,
    NULL,
};

static const char *const hints[][2] = {
    {"--width", "write --size WxH"},
    {"--height", "write --size WxH"},
    {"--resolution", "write --size WxH"},
    {"--sun", "write --light sun:toward=X,Y,Z"},
    {NULL},
};

const command render_command = {
    .name = "render",
    .summary = "make a picture of a scene and its shadows",
    .usage = "SCENE... [-o FILE] [FLAGS]",
    .details =
        "Makes a picture with the file's camera and lights. What the file lacks is chosen, and "
        "printed as flags that can be pasted back. A scene may be followed by a placement, as in "
        "tower.glb:at=40,0,25:rotate=90:up=y:units=mm.",
    .examples =
        "  gnomon render model.glb\n"
        "  gnomon render sponza.glb --light sun:toward=0.3,1,0.22:angle=0.53 -o sponza.png\n"
        "  gnomon render room.obj --light rect:at=0,2.4,0:u=1,0,0:v=0,0,1 -t ray:samples=256\n"
        "  gnomon render city.ply --camera eye=0,-400,200:target=0,0,0 --pass shadow -o v.npy\n"
        "  gnomon render fox.glb --clip Run --frames all --shutter 1/24 -o run.webp\n"
        "  gnomon render product.glb --pass catcher --size 3840x2160 -o shadow.png\n",
    .flags = flags,
    .hints = hints,
    .topics = TOPIC_PLACEMENT | TOPIC_PASSES | TOPIC_LIGHTS | TOPIC_CAMERA | TOPIC_TECHNIQUES,
    .needs_scene = true,
    .run = run_render,
};
