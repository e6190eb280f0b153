/* Animations become the armature's clips. A node's numbers join the armature's values when a
 * channel first drives them. */
#include "formats/gltf/gltf.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct property {
    const char *name;
    size_t offset, width; /* in a node's translation, rotation and scale */
} property;

static const property properties[] = {{"translation", GN_TRS_TRANSLATION, 3},
                                      {"rotation", GN_TRS_ROTATION, 4},
                                      {"scale", GN_TRS_SCALE, 3}};

typedef struct clip_reader {
    gn_gltf *gltf;
    const float **numbers; /* of each accessor that has been converted */
    bool has_noted_pointers;
} clip_reader;

void gn_gltf_read_trs(gn_json node, double trs[GN_TRS_SIZE])
{
    memcpy(trs, gn_gltf_no_change, sizeof gn_gltf_no_change);
    for (size_t i = 0; i < GN_COUNT(properties); i++)
        gn_json_numbers(node, properties[i].name, trs + properties[i].offset, properties[i].width);
}

gn_status gn_gltf_read_weights(gn_gltf *gltf, gn_json node, gn_pose *pose)
{
    gn_json mesh = gn_gltf_follow(node, "mesh", "meshes");
    gn_json owner = gn_json_has(node, "weights") ? node : mesh;
    size_t given = gn_json_count(owner, "weights");
    size_t targets = gn_json_count(gn_json_element(mesh, "primitives", 0), "targets");
    GN_TRY(gltf->document.status);
    GN_TRY(gn_allowance_spend(gltf->reader, given + targets, sizeof(double)));
    pose->weight_count = targets ? targets : given;
    pose->weights =
        gn_armature_allocate(gltf->armature, given > targets ? given : targets, sizeof(double));
    if (!pose->weights)
        return GN_ERROR_MEMORY;
    gn_json_numbers(owner, "weights", pose->weights, given);
    return gltf->document.status;
}

/* Gives no node for what is not a node's own. KHR_animation_pointer can name those too. */
static gn_json find_target(clip_reader *self, gn_json target, const char **path)
{
    gn_gltf *gltf = self->gltf;
    *path = gn_json_string(target, "path", "");
    if (strcmp(*path, "pointer") != 0)
        return gn_gltf_follow(target, "node", "nodes");
    const char *pointer =
        gn_json_string(gn_gltf_extension(target, "KHR_animation_pointer"), "pointer", "");
    static const char prefix[] = "/nodes/";
    if (strncmp(pointer, prefix, strlen(prefix)) == 0) {
        char *end;
        size_t index = strtoull(pointer + strlen(prefix), &end, 10);
        *path = end + 1;
        if (*end == '/' && !strchr(*path, '/') && index < gltf->armature->node_count)
            return gn_json_element(gltf->root, "nodes", index);
    }
    if (!self->has_noted_pointers)
        gn_json_report(target, GN_OK, "only nodes are animated, and not %s", pointer);
    self->has_noted_pointers = true;
    return (gn_json){0};
}

/* Leaves the channel's width at 0 if there is nothing of that name to drive. */
static gn_status find_values(gn_gltf *gltf, gn_json json, const char *path, gn_channel *channel)
{
    gn_armature *armature = gltf->armature;
    gn_armature_node *node = &armature->nodes[json.index];
    if (strcmp(path, "weights") == 0) {
        gn_pose rest;
        GN_TRY(gn_gltf_read_weights(gltf, json, &rest));
        if (!node->weights && rest.weight_count)
            GN_TRY(
                gn_armature_add_values(armature, rest.weights, rest.weight_count, &node->weights));
        *channel = (gn_channel){node->weights, .width = rest.weight_count};
    }
    for (const property *part = properties; part < properties + GN_COUNT(properties); part++) {
        if (strcmp(path, part->name) != 0)
            continue;
        double rest[GN_TRS_SIZE];
        gn_gltf_read_trs(json, rest);
        if (!node->trs)
            GN_TRY(gn_armature_add_values(armature, rest, GN_TRS_SIZE, &node->trs));
        *channel = (gn_channel){node->trs + part->offset, part->width,
                                .is_rotation = part->offset == GN_TRS_ROTATION};
    }
    return gltf->document.status;
}

/* All the numbers of a sampler's input or output, which many samplers may share. */
static gn_status read_numbers(const clip_reader *self, gn_json sampler, const char *key,
                              const float **numbers, size_t *count)
{
    gn_gltf_accessor accessor;
    GN_TRY(gn_gltf_accessor_at(self->gltf, sampler, key, 1, &accessor));
    if (!accessor.data)
        return GN_JSON_DAMAGED(sampler, "a sampler has no '%s'", key);
    *count = accessor.count * accessor.components;
    const float **known = &self->numbers[gn_json_size(sampler, key, 0)];
    if (!*known) {
        GN_TRY(gn_allowance_spend(self->gltf->reader, *count, sizeof(float)));
        float *floats = gn_armature_allocate(self->gltf->armature, *count, sizeof *floats);
        if (!floats)
            return GN_ERROR_MEMORY;
        gn_gltf_floats(&accessor, NULL, accessor.count, accessor.components, floats);
        size_t bad = gn_coordinates_find_bad(floats, *count);
        if (bad < *count)
            return GN_JSON_DAMAGED(sampler, "number %zu of a sampler's '%s' " GN_NOT_A_COORDINATE,
                                   bad, key);
        *known = floats;
    }
    *numbers = *known;
    return GN_OK;
}

static gn_status read_sampler(const clip_reader *self, gn_json sampler, gn_channel *channel)
{
    static const char *const modes[] = {[GN_INTERPOLATE_LINEAR] = "LINEAR",
                                        [GN_INTERPOLATE_STEP] = "STEP",
                                        [GN_INTERPOLATE_CUBIC] = "CUBICSPLINE"};
    const char *mode = gn_json_string(sampler, "interpolation", "LINEAR");
    size_t index = 0, count;
    while (index < GN_COUNT(modes) && strcmp(mode, modes[index]) != 0)
        index++;
    if (index == GN_COUNT(modes))
        return GN_JSON_DAMAGED(sampler, "'%s' is no 'interpolation'", mode);
    channel->interpolation = (gn_interpolation)index;

    GN_TRY(read_numbers(self, sampler, "input", &channel->times, &channel->key_count));
    GN_TRY(read_numbers(self, sampler, "output", &channel->keys, &count));
    size_t needed = channel->key_count * channel->width * (index == GN_INTERPOLATE_CUBIC ? 3 : 1);
    if (count != needed)
        return GN_JSON_DAMAGED(sampler,
                               "a sampler's 'output' has %zu numbers; its %zu keys need %zu", count,
                               channel->key_count, needed);
    GN_TRY(gn_allowance_spend(self->gltf->reader, channel->key_count, sizeof(float)));
    for (size_t i = 1; i < channel->key_count; i++)
        if (channel->times[i] < channel->times[i - 1])
            return GN_JSON_DAMAGED(sampler, "a sampler's times fall from %g to %g at key %zu",
                                   channel->times[i - 1], channel->times[i], i);
    return GN_OK;
}

static gn_status read_channel(clip_reader *self, gn_json animation, gn_json json,
                              gn_armature_clip *clip)
{
    const char *path;
    gn_json node = find_target(self, gn_json_object(json, "target"), &path);
    gn_channel channel = {0};
    if (node.value)
        GN_TRY(find_values(self->gltf, node, path, &channel));
    if (!channel.width)
        return self->gltf->document.status;
    gn_json sampler = gn_json_follow(json, "sampler", animation, "samplers");
    GN_TRY(self->gltf->document.status);
    if (!sampler.value)
        return GN_JSON_DAMAGED(animation, "a channel has no 'sampler'");
    sampler.array = animation.array; /* messages name the animation */
    sampler.index = animation.index;
    GN_TRY(read_sampler(self, sampler, &channel));
    if (!channel.key_count)
        return GN_OK;

    double start = channel.times[0], end = channel.times[channel.key_count - 1];
    clip->about.start = clip->channel_count ? fmin(clip->about.start, start) : start;
    clip->about.end = clip->channel_count ? fmax(clip->about.end, end) : end;
    clip->channels[clip->channel_count++] = channel;
    return GN_OK;
}

static gn_status read_clip(clip_reader *self, gn_json json, gn_armature_clip *clip)
{
    gn_armature *armature = self->gltf->armature;
    char unnamed[32];
    snprintf(unnamed, sizeof unnamed, "clip%zu", armature->clip_count + 1);
    const char *name = gn_json_string(json, "name", "");
    name = *name ? name : unnamed;
    size_t count = gn_json_count(json, "channels");

    char *copy = gn_armature_allocate(armature, strlen(name) + 1, 1);
    clip->channels = copy ? gn_armature_allocate(armature, count, sizeof *clip->channels) : NULL;
    if (!clip->channels)
        return GN_ERROR_MEMORY;
    clip->about.name = memcpy(copy, name, strlen(name) + 1);
    for (size_t i = 0; i < count; i++)
        GN_TRY(read_channel(self, json, gn_json_element(json, "channels", i), clip));
    return self->gltf->document.status;
}

/* A still picture needs no animation, so damage is a note now, and an error if the clip plays. */
static gn_status read_clip_or_fault(clip_reader *self, size_t index, gn_armature_clip *clip)
{
    gn_gltf *gltf = self->gltf;
    char fault[GN_JSON_MESSAGE_SIZE] = "";
    gltf->document.held_damage = fault;
    gn_status status = read_clip(self, gn_json_element(gltf->root, "animations", index), clip);
    gltf->document.held_damage = NULL;
    if (!*fault || status == GN_ERROR_MEMORY)
        return status;
    gltf->document.status = GN_OK;
    size_t size = strlen(gltf->reader->path) + strlen(": ") + strlen(fault) + 1;
    char *copy = gn_armature_allocate(gltf->armature, size, 1);
    if (!copy)
        return GN_ERROR_MEMORY;
    snprintf(copy, size, "%s: %s", gltf->reader->path, fault);
    gn_text_disarm(copy);
    clip->fault = copy;
    if (!gltf->is_edited)
        gn_reader_report(gltf->reader, GN_OK, "%s, so the clip '%s' cannot play", fault,
                         clip->about.name);
    return GN_OK;
}

gn_status gn_gltf_read_clips(gn_gltf *gltf)
{
    gn_armature *armature = gltf->armature;
    size_t count = gn_json_count(gltf->root, "animations");
    if (count == 0)
        return gltf->document.status;
    clip_reader self = {gltf, .numbers = gn_gltf_allocate(
                                  gltf, gn_json_count(gltf->root, "accessors"), sizeof(float *))};
    armature->clips =
        self.numbers ? gn_armature_allocate(armature, count, sizeof *armature->clips) : NULL;
    if (!armature->clips)
        return GN_ERROR_MEMORY;
    for (; armature->clip_count < count; armature->clip_count++)
        GN_TRY(read_clip_or_fault(&self, armature->clip_count,
                                  &armature->clips[armature->clip_count]));
    return gn_model_add_armature(gltf->reader->model, armature);
}
