/* Poses a model and its scene. For a shutter, the armatures are first played at the very instants
 * that shadows will take, and those poses become time keys, so curves and jumps come out as the
 * file has them. Only a large mesh gets fewer keys than there are steps, and moves straight between
 * them. */
#include "base/maths.h"
#include "base/memory.h"
#include "model/animation/animation.h"
#include "model/model.h"

#include <string.h>

#define MOST_KEY_BYTES ((size_t)64 << 20)

enum {
    FEWEST_KEYS = 9,
    BYTES_A_TRIANGLE = 40, /* of a key, in the scene */
    BYTES_A_VERTEX = 24,   /* there and here */
    SWEEP_STEPS = 64
};

typedef struct poser {
    gn_model *model;
    gn_animation *animation;
    gn_scene *scene;
    bool has_edits;

    size_t key_count;
    gn_transform_key *transforms; /* `key_count` for each follower */
    float *vertices;              /* for each key, those of all deformers in turn */
    size_t vertex_count;          /* of one key */
    gn_vertex_key *vertex_keys;   /* of one deformer */
} poser;

static void evaluate(const gn_animation *animation, double time)
{
    for (size_t i = 0; i < animation->armature_count; i++)
        gn_armature_evaluate(animation->armatures[i], time);
}

static gn_transform place_of(const gn_follower *follower)
{
    gn_transform node = gn_transform_compose(&follower->outer, &follower->node->world);
    return gn_transform_compose(&node, &follower->inner);
}

static bool is_same(const void *a, const void *b, size_t bytes)
{
    return memcmp(a, b, bytes) == 0;
}

static bool is_same_light(const gn_light *a, const gn_light *b)
{
    return is_same(&a->position, &b->position, sizeof(gn_vec3)) &&
           is_same(&a->toward, &b->toward, sizeof(gn_vec3)) &&
           is_same(&a->target, &b->target, sizeof(gn_vec3));
}

/* A node that is scaled to nothing has no direction, and its light keeps the one that it has. */
static gn_light light_at(const gn_model *model, size_t index, const gn_transform *place)
{
    gn_light light = model->lights[index];
    gn_light_follow(&light, place);
    return gn_light_check(NULL, &light) == GN_OK ? light : model->lights[index];
}

static gn_status move_follower(poser *self, const gn_follower *follower)
{
    gn_model *model = self->model;
    gn_transform place = place_of(follower);
    if (follower->kind == GN_FOLLOWER_CAMERA) {
        gn_camera *camera = &model->cameras[follower->index].camera, moved = *camera;
        gn_camera_follow(&moved, &place);
        *camera = gn_camera_check(NULL, &moved) == GN_OK ? moved : *camera;
        return GN_OK;
    }
    if (follower->kind == GN_FOLLOWER_LIGHT) {
        gn_light light = light_at(model, follower->index, &place);
        self->animation->shadows_changed |= !is_same_light(&light, &model->lights[follower->index]);
        model->lights[follower->index] = light;
        return GN_OK;
    }
    gn_model_instance *instance = &model->instances[follower->index];
    if (self->animation->is_intact && is_same(&instance->transform, &place, sizeof place))
        return GN_OK;
    instance->transform = place;
    self->has_edits = true;
    return self->scene ? gn_scene_move_instance(self->scene, (uint32_t)follower->index, &place)
                       : GN_OK;
}

/* Remembers a puppet's pose, and says whether it is new. */
static bool take_pose(gn_puppet *puppet)
{
    const gn_pose *pose = &puppet->pose;
    size_t weight_bytes = pose->weight_count * sizeof *pose->weights;
    size_t joint_bytes = pose->joint_count * sizeof *pose->joints;
    double *joints = puppet->shown + pose->weight_count;
    bool is_new = !is_same(puppet->shown, pose->weights, weight_bytes) ||
                  !is_same(joints, pose->joints, joint_bytes);
    memcpy(puppet->shown, pose->weights, weight_bytes);
    memcpy(joints, pose->joints, joint_bytes);
    return is_new;
}

static gn_status deform_mesh(poser *self, const gn_deformer *deformer, const gn_pose *pose)
{
    gn_context *context = self->model->context;
    gn_model_mesh *mesh = &self->model->meshes[deformer->mesh];
    GN_TRY(gn_deform(context, deformer, pose, mesh->positions,
                     deformer->normals ? mesh->normals : NULL));
    size_t bad = gn_coordinates_find_bad(mesh->positions, 3 * mesh->vertex_count) / 3;
    if (bad < mesh->vertex_count)
        return GN_FAIL(context, GN_ERROR_FORMAT,
                       "the animation takes vertex %zu of mesh %u beyond the limit of %g", bad,
                       deformer->mesh, GN_MAX_COORDINATE);
    self->has_edits = true;
    gn_mesh vertices = {.positions = mesh->positions, .vertex_count = mesh->vertex_count};
    return self->scene ? gn_scene_update_vertices(self->scene, deformer->mesh, &vertices) : GN_OK;
}

static gn_status apply_pose(poser *self, double time)
{
    gn_animation *animation = self->animation;
    evaluate(animation, time);
    for (size_t i = 0; i < animation->follower_count; i++)
        GN_TRY(move_follower(self, &animation->followers[i]));
    for (size_t r = 0; r < animation->armature_count; r++) {
        const gn_armature *armature = animation->armatures[r];
        for (size_t p = 0; p < armature->puppet_count; p++) {
            gn_puppet *puppet = &armature->puppets[p];
            bool is_new = take_pose(puppet) || !animation->is_intact;
            for (size_t i = 0; is_new && i < puppet->deformer_count; i++)
                GN_TRY(deform_mesh(self, &armature->deformers[puppet->first_deformer + i],
                                   &puppet->pose));
        }
    }
    return GN_OK;
}

static gn_status reserve_keys(poser *self, uint32_t steps)
{
    gn_animation *animation = self->animation;
    gn_context *context = self->model->context;
    size_t bytes = 1 + 2 * animation->follower_count * sizeof(gn_transform_key);
    for (size_t r = 0; r < animation->armature_count; r++)
        for (size_t i = 0; i < animation->armatures[r]->deformer_count; i++) {
            const gn_model_mesh *mesh =
                &self->model->meshes[animation->armatures[r]->deformers[i].mesh];
            self->vertex_count += mesh->vertex_count;
            bytes += BYTES_A_VERTEX * mesh->vertex_count + BYTES_A_TRIANGLE * mesh->triangle_count;
        }
    size_t affordable = MOST_KEY_BYTES / bytes, lights = 0;
    size_t count = gn_size_min(affordable > FEWEST_KEYS ? affordable : FEWEST_KEYS, steps);
    for (size_t i = 0; i < animation->follower_count; i++)
        if (animation->followers[i].kind == GN_FOLLOWER_LIGHT)
            lights = animation->followers[i].index + 1;

    GN_TRY(GN_RESERVE(context, self->transforms, count * animation->follower_count));
    GN_TRY(GN_RESERVE(context, self->vertices, count * 3 * self->vertex_count));
    GN_TRY(GN_RESERVE(context, self->vertex_keys, count));
    GN_TRY(GN_RESERVE(context, animation->light_keys, count * lights));
    GN_TRY(GN_RESERVE(context, animation->light_moves, lights));
    for (size_t i = 0; i < lights; i++)
        animation->light_moves[i] = false;
    animation->keyed_lights = lights;
    self->key_count = animation->key_count = count;
    return GN_OK;
}

/* From the middle of the shutter's first step to that of its last. */
static double key_time(const poser *self, size_t key)
{
    const gn_shutter *shutter = &self->animation->shutter;
    double step = key ? (double)key * (shutter->steps - 1) / (double)(self->key_count - 1) : 0;
    return shutter->open + (shutter->close - shutter->open) * ((step + 0.5) / shutter->steps);
}

static gn_status record_key(const poser *self, size_t key)
{
    const gn_animation *animation = self->animation;
    double time = key_time(self, key);
    evaluate(animation, time);
    for (size_t i = 0; i < animation->follower_count; i++)
        self->transforms[i * self->key_count + key] =
            (gn_transform_key){time, place_of(&animation->followers[i])};
    float *positions = self->vertices + key * 3 * self->vertex_count;
    for (size_t r = 0; r < animation->armature_count; r++) {
        const gn_armature *armature = animation->armatures[r];
        for (size_t p = 0; p < armature->puppet_count; p++)
            for (size_t i = 0; i < armature->puppets[p].deformer_count; i++) {
                const gn_deformer *deformer =
                    &armature->deformers[armature->puppets[p].first_deformer + i];
                GN_TRY(gn_deform(armature->context, deformer, &armature->puppets[p].pose, positions,
                                 NULL));
                positions += 3 * deformer->vertex_count;
            }
    }
    return GN_OK;
}

static gn_status key_follower(const poser *self, size_t index)
{
    gn_animation *animation = self->animation;
    const gn_follower *follower = &animation->followers[index];
    const gn_transform_key *keys =
        self->key_count ? self->transforms + index * self->key_count : NULL;
    gn_transform posed = place_of(follower);
    bool moves = false;
    for (size_t k = 0; k < self->key_count; k++)
        moves |= !is_same(&keys[k].transform, &posed, sizeof posed);

    if (follower->kind == GN_FOLLOWER_CAMERA)
        return GN_OK;
    animation->has_keys |= moves;
    if (follower->kind == GN_FOLLOWER_INSTANCE)
        return gn_scene_set_instance_keys(self->scene, (uint32_t)follower->index, keys,
                                          moves ? self->key_count : 0);
    for (size_t k = 0; k < self->key_count; k++) {
        animation->light_moves[follower->index] = moves;
        animation->light_keys[follower->index * self->key_count + k] = (gn_light_key){
            keys[k].time, light_at(self->model, follower->index, &keys[k].transform)};
    }
    return GN_OK;
}

/* `first` counts the vertices of the deformers before this one. */
static gn_status key_mesh(const poser *self, uint32_t index, size_t first)
{
    const gn_model_mesh *mesh = &self->model->meshes[index];
    bool moves = false;
    for (size_t k = 0; k < self->key_count; k++) {
        const float *positions = self->vertices + 3 * (k * self->vertex_count + first);
        self->vertex_keys[k] = (gn_vertex_key){key_time(self, k), .positions = positions};
        moves |= !is_same(positions, mesh->positions, 3 * mesh->vertex_count * sizeof(float));
    }
    self->animation->has_keys |= moves;
    return gn_scene_set_vertex_keys(self->scene, index, self->vertex_keys,
                                    moves ? self->key_count : 0);
}

/* What stands still while the shutter is open gets no keys, and so is traced only once. */
static gn_status give_keys(poser *self)
{
    gn_animation *animation = self->animation;
    self->has_edits |= animation->has_keys;
    animation->has_keys = false;
    for (size_t i = 0; i < animation->follower_count; i++)
        GN_TRY(key_follower(self, i));
    size_t first = 0;
    for (size_t r = 0; r < animation->armature_count; r++)
        for (size_t i = 0; i < animation->armatures[r]->deformer_count; i++) {
            const gn_deformer *deformer = &animation->armatures[r]->deformers[i];
            GN_TRY(key_mesh(self, deformer->mesh, first));
            first += deformer->vertex_count;
        }
    self->has_edits |= animation->has_keys;
    return GN_OK;
}

static gn_status record_shutter(poser *self, const gn_playback *playback)
{
    gn_animation *animation = self->animation;
    gn_shutter *shutter = &animation->shutter;
    *shutter = (gn_shutter){playback->time - playback->shutter / 2,
                            .close = playback->time + playback->shutter / 2};
    shutter->steps = gn_shutter_steps(shutter, playback->technique);
    animation->has_shutter = playback->shutter > 0;
    animation->keyed_lights = 0;

    /* So short a shutter has no distinct times, and blurs nothing. */
    if (playback->shutter <= fabs(playback->time) * 1e-10 + 1e-100)
        return GN_OK;
    GN_TRY(reserve_keys(self, shutter->steps));
    for (size_t key = 0; key < self->key_count; key++) {
        GN_TRY(gn_progress(self->model->context, "pose", (double)key / (double)self->key_count));
        GN_TRY(record_key(self, key));
    }
    return gn_progress(self->model->context, "pose", 1);
}

static gn_status pose(poser *self, const gn_playback *playback)
{
    self->animation->shadows_changed = false;
    if (self->scene)
        GN_TRY(record_shutter(self, playback));
    GN_TRY(apply_pose(self, playback->time));
    if (self->scene)
        GN_TRY(give_keys(self));
    self->animation->shadows_changed |= self->has_edits;
    return self->scene && self->has_edits ? gn_scene_commit(self->scene) : GN_OK;
}

gn_status gn_model_pose(gn_model *model, gn_scene *scene, const gn_playback *playback)
{
    if (!model || !playback || !(fabs(playback->time) <= GN_MAX_COORDINATE) ||
        !(playback->shutter >= 0 && playback->shutter <= GN_MAX_COORDINATE))
        return GN_FAIL(model ? model->context : NULL, GN_ERROR_ARGUMENT,
                       "a pose needs a model, a finite time, and a shutter of 0 or more");
    gn_clip playing;
    GN_TRY(gn_model_playing(model, playback->clip, &playing));
    GN_TRY(gn_model_need_animation(model));
    poser self = {model, model->animation, .scene = scene};
    gn_status status = pose(&self, playback);
    model->animation->is_intact = status == GN_OK;
    gn_release(model->context, self.transforms);
    gn_release(model->context, self.vertices);
    gn_release(model->context, self.vertex_keys);
    return status;
}

/* `movers` is a shallow copy of the model, with room for all its instances. */
static gn_status sweep(gn_model *model, gn_playback playback, double seconds, const bool *can_move,
                       gn_model *movers, gn_bounds *bounds)
{
    double start = playback.time;
    for (int step = SWEEP_STEPS; step >= 0; step--) {
        playback.time = start + seconds * step / SWEEP_STEPS;
        GN_TRY(gn_model_pose(model, NULL, &playback));
        movers->instance_count = 0;
        for (size_t i = 0; i < model->instance_count; i++)
            if (can_move[i])
                movers->instances[movers->instance_count++] = model->instances[i];
        *bounds = gn_bounds_union(*bounds, gn_model_bounds(movers));
    }
    return GN_OK;
}

gn_status gn_model_sweep(gn_model *model, const gn_playback *playback, double seconds,
                         gn_bounds *bounds)
{
    if (!model || !playback || !bounds)
        return GN_FAIL(model ? model->context : NULL, GN_ERROR_ARGUMENT,
                       "gn_model_sweep: an argument is NULL");
    *bounds = gn_bounds_empty();
    gn_model movers = *model;
    bool *can_move = gn_allocate(model->context, model->instance_count, sizeof *can_move);
    movers.instances =
        can_move ? gn_allocate(model->context, model->instance_count, sizeof *movers.instances)
                 : NULL;
    gn_status status = GN_ERROR_MEMORY;
    if (movers.instances) {
        gn_model_find_movers(model, can_move);
        status = sweep(model, *playback, seconds, can_move, &movers, bounds);
    }
    gn_release(model->context, movers.instances);
    gn_release(model->context, can_move);
    return status;
}
