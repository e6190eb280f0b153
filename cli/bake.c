/* gnomon bake: scenes in, a texture or a GLB with their shadows out. */
#include "flags.h"
#include "json.h"
#include "terminal.h"
#include "world.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_OUTPUTS = 4
};

typedef struct bake_settings {
    gn_bake_layout layout;
    gn_bake_options options;
    gn_bake_slot slot;
    const char *outputs[MAX_OUTPUTS];
    size_t output_count;
} bake_settings;

static void reset_settings(void *settings)
{
    *(bake_settings *)settings =
        (bake_settings){.layout = gn_bake_layout_default(), .options = gn_bake_options_default()};
}

static bake_settings *settings_of(const arguments *given)
{
    return given->settings;
}

static gn_status read_output(gn_context *context, const char *text, arguments *given)
{
    (void)context;
    bake_settings *settings = settings_of(given);
    if (settings->output_count == MAX_OUTPUTS)
        return FAIL(GN_ERROR_ARGUMENT, "-o is given more than %d times", MAX_OUTPUTS);
    settings->outputs[settings->output_count++] = text;
    return GN_OK;
}

static gn_status read_pass(gn_context *context, const char *text, arguments *given)
{
    size_t index;
    TRY(gn_name_find(context, "pass", text, gn_bake_pass_names(), &index));
    settings_of(given)->options.pass = (gn_bake_pass)index;
    return GN_OK;
}

static gn_status read_target(gn_context *context, const char *text, arguments *given)
{
    size_t index;
    TRY(gn_name_find(context, "target", text, gn_bake_target_names(), &index));
    settings_of(given)->layout.target = (gn_bake_target)index;
    return GN_OK;
}

static gn_status read_slot(gn_context *context, const char *text, arguments *given)
{
    size_t index;
    TRY(gn_name_find(context, "slot", text, gn_bake_slot_names(), &index));
    settings_of(given)->slot = (gn_bake_slot)index;
    return GN_OK;
}

/* The other commands take WxH, so a square may be written that way too. */
static gn_status read_side(gn_context *context, const char *text, arguments *given)
{
    (void)context;
    double sides[2];
    size_t count = read_numbers(text, 'x', GN_MIN_BAKE_SIZE, GN_MAX_BAKE_SIZE, sides, 2);
    if (!count || sides[0] != floor(sides[0]) || sides[0] != sides[count - 1])
        return FAIL(GN_ERROR_ARGUMENT,
                    "--size needs the side of a square, from %d to %d texels, not '%s'",
                    GN_MIN_BAKE_SIZE, GN_MAX_BAKE_SIZE, text);
    settings_of(given)->layout.size = (uint32_t)sides[0];
    return GN_OK;
}

static void describe(const gn_bake *bake)
{
    json out = {0};
    json_open(&out, NULL, '{');
    json_text(&out, "pass", gn_bake_pass_names()[bake->pass]);
    json_text(&out, "into", gn_bake_target_names()[bake->target]);
    json_number(&out, "size", (double)bake->size);
    json_number(&out, "instances", (double)bake->part_count);
    json_number(&out, "points", (double)bake->point_count);
    json_number(&out, "charts", (double)bake->chart_count);
    json_number(&out, "coverage", bake->coverage);
    json_number(&out, "texel_length", bake->texel_length);
    json_number(&out, "overlapping_texels", (double)bake->overlap_count);
    json_number(&out, "white", bake->result.white);
    json_open(&out, "lights", '[');
    for (size_t i = 0; i < bake->light_count; i++) {
        char spec[GN_SPEC_SIZE];
        format_light(bake->model, bake->lights[i], spec);
        json_text(&out, NULL, spec);
    }
    json_close(&out, ']');
    json_close(&out, '}');
}

/* Prints what was chosen, as flags that can be pasted back. */
static void note_result(const arguments *given, const gn_bake *bake)
{
    const char *pass = gn_bake_pass_names()[bake->pass],
               *target = gn_bake_target_names()[bake->target];
    if (bake->size)
        NOTE("--pass %s --into %s --size %zu: surfaces cover %.0f%% of the texels, each %.3g wide",
             pass, target, bake->size, 100 * bake->coverage, bake->texel_length);
    else
        NOTE("--pass %s --into %s: %zu vertices", pass, target, bake->point_count);
    if (bake->pass == GN_BAKE_OCCLUSION)
        NOTE("--distance %g", bake->lights->distance);
    else if (!given->light_count)
        note_lights(bake->model, bake->lights, bake->light_count);
    if (bake->pass == GN_BAKE_LIGHT)
        NOTE("white is an irradiance of %g; .exr and .npy keep the numbers", bake->result.white);
    if (bake->has_dark_rims)
        NOTE("a closed shape may be a room, so a dark rim keeps light out of it; --solid removes "
             "the rim");
}

static bool is_glb(const char *path)
{
    return strcasecmp(strrchr(path, '.'), ".glb") == 0;
}

/* Also the masks that are written beside an image must not replace an input. */
static gn_status check_masks(const arguments *given, const gn_bake *bake, const char *path)
{
    char name[GN_BAKE_PATH_SIZE];
    size_t count = 0;
    for (; gn_bake_mask_path(bake, path, count, name); count++)
        TRY(check_not_an_input(given, name));
    if (count)
        NOTE("%s blends the lights; their own masks are numbered up to %s", path, name);
    return GN_OK;
}

static gn_status write_outputs(const arguments *given, const gn_bake *bake)
{
    const bake_settings *settings = settings_of(given);
    gn_bake_output output = {given->scene_count == 1 ? given->scenes[0] : NULL, settings->slot};
    bool has_glb = false;
    enter_phase("write");
    defer_interrupts();
    for (size_t i = 0; i < settings->output_count; i++) {
        has_glb |= is_glb(settings->outputs[i]);
        TRY(check_masks(given, bake, settings->outputs[i]));
        TRY(blame_input(gn_bake_write(bake, settings->outputs[i], &output)));
    }
    if (bake->target == GN_BAKE_INTO_ATLAS && !has_glb)
        NOTE("the atlas's UVs go only into a GLB: add -o NAME.glb for them");
    return GN_OK;
}

static gn_status bake_world(gn_context *context, const arguments *given, world *loaded,
                            gn_bake **bake)
{
    const bake_settings *settings = settings_of(given);
    arguments apart = *given; /* an earlier bake is no part of the materials */
    apart.separates_bake = true;
    TRY(world_load(context, &apart, false, loaded));
    TRY(world_settle_up(given, loaded));
    enter_phase("layout");
    TRY(blame_input(gn_bake_create(loaded->model, &settings->layout, bake)));

    enter_phase("bake");
    gn_bake_options options = settings->options;
    options.technique = given->technique;
    options.bounces = given->render.bounces;
    options.paths = given->render.paths;
    TRY(gn_bake_run(*bake, loaded->scene, &options));
    note_result(given, *bake);
    TRY(write_outputs(given, *bake));
    if (given->json)
        describe(*bake);
    return GN_OK;
}

static gn_status run_bake(gn_context *context, const arguments *given)
{
    const bake_settings *settings = settings_of(given);
    if (settings->output_count == 0)
        return FAIL(GN_ERROR_ARGUMENT, "bake needs -o FILE");
    for (size_t i = 0; i < settings->output_count; i++) {
        TRY(check_not_an_input(given, settings->outputs[i]));
        TRY(gn_bake_check_path(context, settings->outputs[i], settings->layout.target));
    }
    world loaded = {0};
    gn_bake *bake = NULL;
    gn_status status = bake_world(context, given, &loaded, &bake);
    gn_bake_destroy(bake);
    world_release(&loaded);
    return status;
}

static const flag *const flags[] = {
    &(const flag){"--output", "-o", "FILE", ".glb, .png, .exr or .npy; repeat it for more",
                  .read = read_output, .repeats = true},
    &(const flag){"--pass", NULL, "ao|shadow|light",
                  "what is baked [shadow if there are lights, else ao]", .read = read_pass},
    &(const flag){"--into", NULL, "uv2|atlas|vertices",
                  "where it goes [uv2 if the model's will do, else atlas]", .read = read_target},
    &(const flag){"--size", NULL, "N", "texels a side [1024 or more, by the triangles]",
                  .read = read_side},
    &light_flag,
    &technique_flag,
    &(const flag){"--distance", NULL, "D", "the reach of ambient occlusion [a tenth of the model]",
                  SETTING(bake_settings, options.distance), .low = 1e-12, .high = GN_MAX_COORDINATE,
                  .number = "a length"},
    &bounces_flag,
    &paths_flag,
    &(const flag){"--aa", NULL, "N", "samples in a texel on a shadow's edge [8]",
                  SETTING(bake_settings, options.texel_samples), .low = 1,
                  .high = GN_MAX_TEXEL_SAMPLES},
    &(const flag){"--spacing", NULL, "N", "texels between the charts of an atlas [3]",
                  SETTING(bake_settings, layout.spacing), .low = 2, .high = GN_MAX_BAKE_MARGIN},
    &(const flag){"--padding", NULL, "N", "unused texels round each chart that repeat it [4]",
                  SETTING(bake_settings, layout.padding), .low = 0, .high = GN_MAX_BAKE_MARGIN},
    &(const flag){"--keep-sides", NULL, NULL, "never turn over faces that seem to be flipped",
                  SETTING(bake_settings, layout.keeps_sides)},
    &(const flag){"--solid", NULL, NULL, "closed shapes are solid: no dark rim at their feet",
                  SETTING(bake_settings, options.has_solid_shapes)},
    &(const flag){"--raw", NULL, NULL, "no anti-aliasing, wall guards or seam stitching",
                  SETTING(bake_settings, options.is_raw)},
    &(const flag){"--slot", NULL, "auto|occlusion|color",
                  "a GLB's texture slot [auto: base colour where free]", .read = read_slot},
    &up_flag,
    &time_flag,
    &clip_flag,
    &json_flag,
    &threads_flag,
    &device_flag,
    &stats_flag,
    &help_flag,
    NULL,
};

const command bake_command = {
    .name = "bake",
    .summary = "store shadows, ambient occlusion or light in a texture or vertex colours",
    .usage = "SCENE... -o FILE [FLAGS]",
    .details =
        "Bakes the front of every surface that no animation moves. With no light given or in the "
        "file, it bakes ambient occlusion; with lights, a shadow mask for each; with --pass light "
        "or --bounces, a full light map. A GLB shows the result in any glTF viewer, keeps the "
        "input's materials, nodes and animations, and is what 'gnomon render --baked' reads.",
    .examples =
        "  gnomon bake house.glb -o house-ao.glb\n"
        "  gnomon bake house.glb --light sun:toward=1,2,1:angle=0.53 -o mask.png\n"
        "  gnomon bake room.obj --light point:at=0,2,0 --bounces 3 -o room.glb -o room.exr\n"
        "  gnomon bake scan.ply --into vertices -o scan.glb\n",
    .flags = flags,
    .topics = TOPIC_PLACEMENT | TOPIC_LIGHTS | TOPIC_TECHNIQUES,
    .needs_scene = true,
    .settings_size = sizeof(bake_settings),
    .reset = reset_settings,
    .run = run_bake,
};
