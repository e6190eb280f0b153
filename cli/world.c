/* Loads the scenes that a subcommand works on. */
#include "world.h"

#include "playback.h"
#include "terminal.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_LISTED_LIGHTS = 16
};

const char *up_name(gn_up_axis up)
{
    return up == GN_UP_Z ? "z" : "y";
}

gn_model_map typed_coordinates(const gn_model *model)
{
    return (gn_model_map){.stretch = model->map.stretch > 0 ? 1 / model->map.stretch : 0};
}

void format_light(const gn_model *model, gn_light light, char spec[GN_SPEC_SIZE])
{
    gn_model_map to_typed = typed_coordinates(model);
    light = gn_model_map_import_light(&to_typed, light);
    gn_light_format(&light, spec);
}

void format_camera(const gn_model *model, gn_camera camera, char spec[GN_SPEC_SIZE])
{
    gn_model_map to_typed = typed_coordinates(model);
    camera = gn_model_map_import_camera(&to_typed, camera);
    gn_camera_format(&camera, spec);
}

void note_lights(const gn_model *model, const gn_light *lights, size_t count)
{
    for (size_t i = 0; i < count && i < MAX_LISTED_LIGHTS; i++) {
        char spec[GN_SPEC_SIZE];
        format_light(model, lights[i], spec);
        NOTE("--light %s", spec);
    }
    if (count > MAX_LISTED_LIGHTS)
        NOTE("'gnomon info' lists all %zu lights", count);
}

gn_status blame_input(gn_status status)
{
    return status == GN_ERROR_ARGUMENT ? GN_ERROR_FORMAT : status;
}

/* A name may itself hold colons, so the longest part that names a file is the path. */
size_t scene_path_length(const char *scene)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", scene);
    for (char *colon; access(path, F_OK) != 0; *colon = '\0') {
        colon = strrchr(path, ':');
        if (!colon)
            break;
    }
    return strlen(path);
}

static bool is_same_file(const char *path, size_t length, const struct stat *file)
{
    char cut[PATH_MAX];
    snprintf(cut, sizeof cut, "%.*s", (int)length, path);
    struct stat other;
    return stat(cut, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

gn_status check_not_an_input(const arguments *given, const char *path)
{
    struct stat output;
    if (stat(path, &output) != 0)
        return GN_OK;
    bool is_input = given->points && is_same_file(given->points, strlen(given->points), &output);
    for (size_t i = 0; i < given->scene_count; i++)
        is_input |= is_same_file(given->scenes[i], scene_path_length(given->scenes[i]), &output);
    if (is_input)
        return FAIL(GN_ERROR_ARGUMENT, "%s is an input; give the output another name", path);
    return GN_OK;
}

static void note_guess(const arguments *given, gn_up_axis up)
{
    NOTE("%.*s states no up axis, and %s is assumed; --up %s overrides that",
         (int)scene_path_length(given->scenes[0]), given->scenes[0], up_name(up),
         up == GN_UP_Z ? "y" : "z");
}

gn_status world_settle_up(const arguments *given, world *loaded)
{
    gn_model *model = loaded->model;
    if (model->up != GN_UP_UNKNOWN)
        return GN_OK;
    TRY(blame_input(gn_stage_guess_up(model, loaded->scene, loaded->camera, &model->up)));
    gn_model_set_up(model, model->up);
    note_guess(given, model->up);
    return GN_OK;
}

static gn_status find_camera(gn_context *context, const char *name, world *loaded)
{
    const gn_model *model = loaded->model;
    if (model->camera_count == 0)
        return FAIL(GN_ERROR_ARGUMENT,
                    "the scene has no cameras, so none is named '%s'; "
                    "a camera spec reads eye=X,Y,Z:target=X,Y,Z",
                    name);
    const char **names = calloc(model->camera_count + 1, sizeof *names);
    if (!names)
        return FAIL(GN_ERROR_MEMORY, "out of memory");
    for (size_t i = 0; i < model->camera_count; i++)
        names[i] = model->cameras[i].name;
    size_t index;
    gn_status status = gn_name_find(context, "camera", name, names, &index);
    free((void *)names);
    if (status == GN_OK)
        loaded->camera = &model->cameras[index].camera;
    return status;
}

/* A bad placement is bad usage here, and bad input in a scene file, so these are checked apart. */
static gn_status check_placements(gn_context *context, const arguments *given)
{
    const gn_option_table *table = gn_placement_options();
    size_t size = sizeof(gn_vec3);
    for (size_t i = 0; i < table->count; i++)
        if (table->options[i].offset + GN_OPTION_TEXT_SIZE > size)
            size = table->options[i].offset + GN_OPTION_TEXT_SIZE;
    void *placement = malloc(size);
    gn_status status = placement ? GN_OK : FAIL(GN_ERROR_MEMORY, "out of memory");
    for (size_t i = 0; status == GN_OK && i < given->scene_count; i++) {
        const char *keys = given->scenes[i] + scene_path_length(given->scenes[i]);
        if (strchr(keys, '='))
            status = gn_options_parse(context, table, keys, placement);
    }
    free(placement);
    return status;
}

/* A bake's shadows are of its own lights, so others cannot take their place. */
static gn_status check_bake(const arguments *given, const gn_model *model)
{
    if (!model->baked)
        return FAIL(GN_ERROR_FORMAT,
                    "%s holds no baked texture; with --baked, the first scene is a GLB file from "
                    "'gnomon bake'",
                    given->scenes[0]);
    for (size_t i = 0; given->light_count && i < gn_model_baked_lights(model); i++) {
        char baked[GN_SPEC_SIZE], asked[GN_SPEC_SIZE] = "";
        gn_light_format(&model->lights[i], baked);
        if (i < given->light_count)
            gn_light_format(&given->lights[i], asked);
        if (strcmp(baked, asked) != 0)
            return FAIL(
                GN_ERROR_ARGUMENT,
                "the bake's light %zu is %s; leave --light out, or give the bake's lights first",
                i + 1, baked);
    }
    return GN_OK;
}

gn_status world_load(gn_context *context, const arguments *given, bool geometry_only, world *loaded)
{
    TRY(check_placements(context, given));
    enter_phase("load");
    gn_load_options options = {.up = given->up,
                               .geometry_only = geometry_only && !given->uses_bake,
                               .separates_bake = given->separates_bake || given->uses_bake,
                               .guesses_up = true};
    TRY(blame_input(
        gn_model_load(context, given->scenes, given->scene_count, &options, &loaded->model)));
    if (loaded->model->is_up_guessed)
        note_guess(given, loaded->model->up);

    if (given->uses_bake)
        TRY(check_bake(given, loaded->model));
    if (given->light_count)
        gn_model_remove_lights(loaded->model);
    for (size_t i = 0; i < given->light_count; i++) {
        gn_light light = gn_model_map_import_light(&loaded->model->map, given->lights[i]);
        TRY(gn_model_add_light(loaded->model, &light));
    }
    loaded->own_camera = gn_model_map_import_camera(&loaded->model->map, given->camera);
    loaded->camera = given->has_camera ? &loaded->own_camera : NULL;
    if (given->camera_name)
        TRY(find_camera(context, given->camera_name, loaded));

    if (given->has_time || given->clip || given->shutter > 0) {
        TRY(world_choose_playback(given, loaded));
        TRY(world_pose(loaded));
    }
    enter_phase("build");
    TRY(blame_input(gn_model_build_scene(loaded->model, &loaded->scene)));
    if (given->shutter > 0) /* now for the scene's time keys */
        TRY(world_pose(loaded));
    for (size_t i = 0; i < given->light_count; i++)
        if (given->lights[i].kind == GN_LIGHT_SKY)
            return world_settle_up(given, loaded);
    return GN_OK;
}

gn_status world_light(const arguments *given, world *loaded)
{
    enter_phase("lights");
    TRY(gn_lighting_create_for_model(loaded->model, loaded->scene, &given->technique,
                                     &loaded->lighting));
    return given->uses_bake ? gn_lighting_use_bake(loaded->lighting, loaded->model, loaded->scene)
                            : GN_OK;
}

void world_release(world *loaded)
{
    gn_lighting_destroy(loaded->lighting);
    gn_scene_destroy(loaded->scene);
    gn_model_destroy(loaded->model);
}
