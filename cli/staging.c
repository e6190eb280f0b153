#include "staging.h"

#include "terminal.h"

#include <string.h>

static gn_status read_ground(gn_context *context, const char *text, arguments *given)
{
    static const char *const names[] = {
        [GN_GROUND_AUTO] = "auto", [GN_GROUND_ON] = "on", [GN_GROUND_OFF] = "off", NULL};
    size_t index;
    TRY(gn_name_find(context, "choice of ground", text, names, &index));
    given->ground = (gn_ground)index;
    return GN_OK;
}

const flag ground_flag = {"--ground", NULL, "auto|on|off",
                          "add a ground [auto: if the model has none]", .read = read_ground};

gn_status world_stage(const arguments *given, bool lists_lights, world *loaded, gn_stage *stage)
{
    enter_phase("stage");
    TRY(world_settle_up(given, loaded));
    gn_stage_options wishes = {
        .camera = loaded->camera,
        .aspect = (double)given->render.width / (double)given->render.height,
        .ground = given->ground,
        .sweep = loaded->has_sweep ? &loaded->sweep : NULL,
        .bounces = given->render.pass == GN_PASS_SHADED ? given->render.bounces : 0,
        .has_fog = given->render.pass == GN_PASS_SHADED && given->render.fog > 0};
    TRY(blame_input(gn_stage_prepare(loaded->model, loaded->scene, &wishes, stage)));

    char spec[GN_SPEC_SIZE];
    format_camera(loaded->model, stage->camera, spec);
    if (!given->has_camera)
        NOTE("--camera %s", spec);
    if (lists_lights && !given->light_count)
        note_lights(loaded->model, loaded->model->lights, loaded->model->light_count);
    if (stage->has_added_ground && given->ground == GN_GROUND_AUTO)
        NOTE("--ground on");
    return GN_OK;
}

gn_status world_load_subject(gn_context *context, const arguments *given, world *loaded,
                             gn_subject *subject)
{
    gn_stage stage;
    TRY(world_load(context, given, true, loaded));
    TRY(world_stage(given, true, loaded, &stage));
    const char *slash = memrchr(given->scenes[0], '/', scene_path_length(given->scenes[0]));
    *subject = (gn_subject){.scene = loaded->scene,
                            .lights = loaded->model->lights,
                            .light_count = loaded->model->light_count,
                            .camera = stage.camera,
                            .width = given->render.width,
                            .height = given->render.height,
                            .name = slash ? slash + 1 : given->scenes[0],
                            .metres_per_unit = loaded->model->metres_per_unit};
    return GN_OK;
}
