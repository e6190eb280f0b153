/* Plays clips, by the rules of glTF 2.0's appendix C, "Animation sampler interpolation modes". */
#include "model/animation/armature.h"

#include "base/memory.h"
#include "base/rotation.h"

#include <string.h>

gn_status gn_armature_create(gn_context *context, gn_armature **armature)
{
    gn_armature empty = {.context = context, .references = 1};
    *armature = gn_duplicate(context, &empty, 1, sizeof empty);
    size_t unused;
    return *armature ? gn_armature_add_values(*armature, (double[]){0}, 1, &unused)
                     : GN_ERROR_MEMORY;
}

void gn_armature_release(gn_armature *armature)
{
    if (!armature || --armature->references)
        return;
    gn_context *context = armature->context;
    for (size_t i = 0; i < armature->deformer_count; i++)
        gn_deformer_release(context, &armature->deformers[i]);
    for (size_t i = 0; i < armature->block_count; i++)
        gn_release(context, armature->blocks[i]);
    void *const arrays[] = {armature->rest,    armature->values,    armature->is_claimed,
                            armature->puppets, armature->deformers, (void *)armature->blocks};
    for (size_t i = 0; i < GN_COUNT(arrays); i++)
        gn_release(context, arrays[i]);
    gn_release(context, armature);
}

void *gn_armature_allocate(gn_armature *armature, size_t count, size_t size)
{
    if (GN_RESERVE(armature->context, armature->blocks, armature->block_count + 1) != GN_OK)
        return NULL;
    return armature->blocks[armature->block_count++] =
               gn_allocate_zeroed(armature->context, count, size);
}

gn_status gn_armature_add_values(gn_armature *armature, const double *rest, size_t count,
                                 size_t *first)
{
    size_t total = armature->value_count + count;
    GN_TRY(GN_RESERVE(armature->context, armature->rest, total));
    GN_TRY(GN_RESERVE(armature->context, armature->values, total));
    GN_TRY(GN_RESERVE(armature->context, armature->is_claimed, total));
    *first = armature->value_count;
    memcpy(armature->rest + *first, rest, count * sizeof *rest);
    memcpy(armature->values + *first, rest, count * sizeof *rest);
    armature->value_count = total;
    return GN_OK;
}

static bool is_named(const gn_armature_clip *clip, const char *name)
{
    return name && strcmp(clip->about.name, name) == 0;
}

void gn_armature_choose(gn_armature *armature, const char *name)
{
    bool has_name = false;
    for (size_t i = 0; i < armature->clip_count; i++)
        has_name |= is_named(&armature->clips[i], name);
    memset(armature->is_claimed, 0, armature->value_count * sizeof *armature->is_claimed);
    for (gn_armature_clip *clip = armature->clips; clip < armature->clips + armature->clip_count;
         clip++) {
        clip->is_playing = !has_name || is_named(clip, name);
        for (size_t i = 0; i < clip->channel_count; i++)
            clip->is_playing &= !armature->is_claimed[clip->channels[i].first];
        for (size_t i = 0; clip->is_playing && i < clip->channel_count; i++)
            armature->is_claimed[clip->channels[i].first] = true;
    }
}

/* The last key that is not after `time`, or the first. */
static size_t find_key(const gn_channel *channel, double time)
{
    size_t low = 0, high = channel->key_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(channel->times[middle] <= (float)time ? &low : &high) = middle;
    }
    return low;
}

static void turn_between(const float *from, const float *to, double share, double *quaternion)
{
    gn_rotation turned = gn_rotation_blend((gn_rotation){{from[0], from[1], from[2]}, from[3]},
                                           (gn_rotation){{to[0], to[1], to[2]}, to[3]}, share);
    memcpy(quaternion, &turned, sizeof turned);
}

static void play(const gn_channel *channel, double time, double *values)
{
    size_t key = find_key(channel, time), width = channel->width;
    bool is_cubic = channel->interpolation == GN_INTERPOLATE_CUBIC;
    size_t stride = is_cubic ? 3 * width : width;
    const float *from = channel->keys + key * stride + (is_cubic ? width : 0);
    if (key + 1 == channel->key_count || time <= channel->times[key] ||
        channel->interpolation == GN_INTERPOLATE_STEP) {
        for (size_t i = 0; i < width; i++)
            values[i] = from[i];
        return;
    }
    const float *to = from + stride;
    double span = (double)channel->times[key + 1] - channel->times[key];
    double t = (time - channel->times[key]) / span;
    if (is_cubic) { /* Hermite's basis */
        double rise = t * t * (3 - 2 * t), leave = span * t * (1 - t) * (1 - t);
        double arrive = span * t * t * (t - 1);
        const float *out_tangent = from + width, *in_tangent = to - width;
        for (size_t i = 0; i < width; i++)
            values[i] = from[i] + rise * ((double)to[i] - from[i]) + leave * out_tangent[i] +
                        arrive * in_tangent[i];
    } else if (channel->is_rotation) {
        turn_between(from, to, t, values);
    } else {
        for (size_t i = 0; i < width; i++)
            values[i] = from[i] + t * ((double)to[i] - from[i]);
    }
}

gn_transform gn_transform_from_trs(const double trs[GN_TRS_SIZE])
{
    const double *q = trs + GN_TRS_ROTATION;
    gn_transform made = gn_rotation_matrix((gn_rotation){{q[0], q[1], q[2]}, q[3]});
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            made.m[row][column] *= trs[GN_TRS_SCALE + column];
        made.m[row][3] = trs[GN_TRS_TRANSLATION + row];
    }
    return made;
}

void gn_armature_pose_puppet(const gn_armature *armature, gn_puppet *puppet)
{
    gn_pose *pose = &puppet->pose;
    if (puppet->weights)
        memcpy(pose->weights, armature->values + puppet->weights,
               pose->weight_count * sizeof(double));
    gn_transform back = gn_transform_translation(gn_vec3_scale(puppet->origin, -1));
    for (size_t i = 0; i < pose->joint_count; i++) {
        gn_transform joint =
            gn_transform_compose(&back, &armature->nodes[puppet->joint_nodes[i]].world);
        pose->joints[i] = gn_transform_compose(&joint, &puppet->binds[i]);
    }
}

void gn_armature_evaluate(gn_armature *armature, double time)
{
    memcpy(armature->values, armature->rest, armature->value_count * sizeof *armature->values);
    for (const gn_armature_clip *clip = armature->clips;
         clip < armature->clips + armature->clip_count; clip++)
        for (size_t i = 0; clip->is_playing && i < clip->channel_count; i++)
            play(&clip->channels[i], time, armature->values + clip->channels[i].first);

    for (size_t i = 0; i < armature->node_count; i++) {
        gn_armature_node *node = &armature->nodes[armature->order[i]];
        if (!node->can_move)
            continue;
        node->world = node->trs ? gn_transform_from_trs(armature->values + node->trs) : node->local;
        if (node->parent != SIZE_MAX)
            node->world = gn_transform_compose(&armature->nodes[node->parent].world, &node->world);
    }
    for (size_t i = 0; i < armature->puppet_count; i++)
        gn_armature_pose_puppet(armature, &armature->puppets[i]);
}
