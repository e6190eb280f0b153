/* Keeps a model's armatures and followers, and answers what can be asked without posing. */
#include "model/animation/animation.h"

#include "base/maths.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

gn_status gn_model_need_animation(gn_model *model)
{
    if (!model->animation)
        model->animation = gn_allocate_zeroed(model->context, 1, sizeof *model->animation);
    return model->animation ? GN_OK : GN_ERROR_MEMORY;
}

gn_status gn_model_add_armature(gn_model *model, gn_armature *armature)
{
    GN_TRY(gn_model_need_animation(model));
    gn_animation *animation = model->animation;
    for (size_t i = animation->armature_count; i--;)
        if (animation->armatures[i] == armature)
            return GN_OK;
    GN_TRY(gn_grow(model->context, &animation->armatures, animation->armature_count + 1,
                   sizeof(gn_armature *)));
    animation->armatures[animation->armature_count++] = armature;
    armature->references++;
    return GN_OK;
}

gn_status gn_model_add_follower(gn_model *model, const gn_follower *follower)
{
    gn_animation *animation = model->animation;
    GN_TRY(GN_RESERVE(model->context, animation->followers, animation->follower_count + 1));
    animation->followers[animation->follower_count++] = *follower;
    return GN_OK;
}

gn_status gn_model_place_animation(gn_model *model, const gn_model *part,
                                   const gn_transform *transform, bool with_cameras)
{
    const gn_animation *placed = part->animation;
    for (size_t i = 0; placed && i < placed->armature_count; i++)
        GN_TRY(gn_model_add_armature(model, placed->armatures[i]));
    const size_t firsts[] = {[GN_FOLLOWER_INSTANCE] = model->instance_count,
                             [GN_FOLLOWER_LIGHT] = model->light_count,
                             [GN_FOLLOWER_CAMERA] = model->camera_count};
    for (size_t i = 0; placed && i < placed->follower_count; i++) {
        gn_follower follower = placed->followers[i];
        follower.index += firsts[follower.kind];
        follower.outer = gn_transform_compose(transform, &follower.outer);
        if (with_cameras || follower.kind != GN_FOLLOWER_CAMERA)
            GN_TRY(gn_model_add_follower(model, &follower));
    }
    return GN_OK;
}

void gn_model_shift_camera_followers(gn_model *model)
{
    gn_animation *animation = model->animation;
    for (size_t i = 0; animation && i < animation->follower_count; i++)
        animation->followers[i].index += animation->followers[i].kind == GN_FOLLOWER_CAMERA;
}

void gn_animation_destroy(gn_context *context, gn_animation *animation)
{
    if (!animation)
        return;
    for (size_t i = 0; i < animation->armature_count; i++)
        gn_armature_release(animation->armatures[i]);
    gn_release(context, (void *)animation->armatures);
    gn_release(context, animation->followers);
    gn_release(context, animation->light_keys);
    gn_release(context, animation->light_moves);
    gn_release(context, animation);
}

static size_t armature_count(const gn_model *model)
{
    return model && model->animation ? model->animation->armature_count : 0;
}

size_t gn_model_clip_count(const gn_model *model)
{
    size_t count = 0;
    for (size_t i = 0; i < armature_count(model); i++)
        count += model->animation->armatures[i]->clip_count;
    return count;
}

gn_clip gn_model_clip(const gn_model *model, size_t index)
{
    for (size_t i = 0; i < armature_count(model); i++) {
        const gn_armature *armature = model->animation->armatures[i];
        if (index < armature->clip_count)
            return armature->clips[index].about;
        index -= armature->clip_count;
    }
    return (gn_clip){0};
}

static gn_status find_clip(const gn_model *model, const char *name, const char **found)
{
    size_t count = gn_model_clip_count(model), index;
    if (count == 0)
        return GN_FAIL(model->context, GN_ERROR_ARGUMENT,
                       "the scene has no animation, so no clip is named '%s'", name);
    const char **names = gn_allocate_zeroed(model->context, count + 1, sizeof *names);
    if (!names)
        return GN_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        names[i] = gn_model_clip(model, i).name;
    gn_status status = gn_name_find(model->context, "clip", name, names, &index);
    if (status == GN_OK)
        *found = names[index];
    gn_release(model->context, (void *)names);
    return status;
}

gn_status gn_model_playing(const gn_model *model, const char *clip, gn_clip *playing)
{
    if (!model || !playing)
        return GN_FAIL(model ? model->context : NULL, GN_ERROR_ARGUMENT,
                       "gn_model_playing: an argument is NULL");
    if (clip)
        GN_TRY(find_clip(model, clip, &clip));
    *playing = (gn_clip){0};
    for (size_t i = 0; i < armature_count(model); i++) {
        gn_armature *armature = model->animation->armatures[i];
        gn_armature_choose(armature, clip);
        for (const gn_armature_clip *each = armature->clips;
             each < armature->clips + armature->clip_count; each++) {
            if (!each->is_playing)
                continue;
            if (each->fault)
                return GN_FAIL(model->context, GN_ERROR_FORMAT, "%s", each->fault);
            if (!playing->name)
                *playing = each->about;
            playing->start = fmin(playing->start, each->about.start);
            playing->end = fmax(playing->end, each->about.end);
        }
    }
    playing->name = clip ? clip : playing->name;
    return GN_OK;
}

static int compare_meshes(const void *mesh, const void *deformer)
{
    uint32_t a = *(const uint32_t *)mesh, b = ((const gn_deformer *)deformer)->mesh;
    return (a > b) - (a < b);
}

/* An armature's deformers are in the order of their meshes. */
bool gn_model_mesh_deforms(const gn_model *model, uint32_t mesh)
{
    for (size_t i = 0; i < armature_count(model); i++) {
        const gn_armature *armature = model->animation->armatures[i];
        if (armature->deformer_count &&
            bsearch(&mesh, armature->deformers, armature->deformer_count,
                    sizeof *armature->deformers, compare_meshes))
            return true;
    }
    return false;
}

void gn_model_find_movers(const gn_model *model, bool *can_move)
{
    for (size_t i = 0; i < model->instance_count; i++)
        can_move[i] = gn_model_mesh_deforms(model, model->instances[i].mesh);
    const gn_animation *animation = model->animation;
    for (size_t i = 0; animation && i < animation->follower_count; i++)
        if (animation->followers[i].kind == GN_FOLLOWER_INSTANCE)
            can_move[animation->followers[i].index] = true;
}

size_t gn_model_count_moving_lights(const gn_model *model)
{
    size_t count = 0;
    for (size_t i = 0; model->animation && i < model->animation->follower_count; i++)
        count += model->animation->followers[i].kind == GN_FOLLOWER_LIGHT;
    return count;
}

void gn_model_remove_lights(gn_model *model)
{
    model->light_count = 0;
    gn_animation *animation = model->animation;
    if (!animation)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < animation->follower_count; i++)
        if (animation->followers[i].kind != GN_FOLLOWER_LIGHT)
            animation->followers[kept++] = animation->followers[i];
    animation->follower_count = kept;
    animation->keyed_lights = 0;
}

bool gn_model_shadows_changed(const gn_model *model)
{
    return model->animation && model->animation->shadows_changed;
}

bool gn_model_shutter(const gn_model *model, size_t light, gn_shutter *shutter)
{
    const gn_animation *animation = model->animation;
    if (!animation || !animation->has_shutter)
        return false;
    *shutter = animation->shutter;
    if (light < animation->keyed_lights && animation->light_moves[light]) {
        shutter->light_keys = animation->light_keys + light * animation->key_count;
        shutter->light_key_count = animation->key_count;
    }
    return true;
}

static gn_vec3 forward_of(const gn_transform *world)
{
    return gn_vec3_normalize(gn_transform_vector(world, (gn_vec3){0, 0, -1}));
}

void gn_light_follow(gn_light *light, const gn_transform *world)
{
    gn_vec3 zero = {0, 0, 0};
    if (light->kind == GN_LIGHT_SUN)
        light->toward = gn_vec3_sub(zero, forward_of(world));
    else
        light->position = gn_transform_point(world, zero);
    if (light->kind == GN_LIGHT_SPOT)
        light->target = gn_vec3_add(light->position, forward_of(world));
}

void gn_camera_follow(gn_camera *camera, const gn_transform *world)
{
    camera->eye = gn_transform_point(world, (gn_vec3){0, 0, 0});
    camera->target = gn_vec3_add(camera->eye, forward_of(world));
    camera->up = gn_vec3_normalize(gn_transform_vector(world, (gn_vec3){0, 1, 0}));
}
