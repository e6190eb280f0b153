/* The tree of nodes: where each stands, and what it shows there. The tree is walked breadth first
 * from its roots, so depth costs no stack, and a node that is never reached lies on a cycle. */
#include "formats/gltf/gltf.h"

#include "model/baked.h"

#include <string.h>

enum {
    TRS_COUNT = 3
};

static const size_t trs_offsets[TRS_COUNT + 1] = {GN_TRS_TRANSLATION, GN_TRS_ROTATION, GN_TRS_SCALE,
                                                  GN_TRS_SIZE};

typedef struct node {
    bool has_parent, is_reached, is_in_scene, is_hidden;
} node;

typedef struct tree {
    gn_gltf *gltf;
    gn_armature *armature;
    node *nodes; /* beside the armature's */
    size_t count;
} tree;

static gn_transform from_columns(const double m[16])
{
    return (gn_transform){
        {{m[0], m[4], m[8], m[12]}, {m[1], m[5], m[9], m[13]}, {m[2], m[6], m[10], m[14]}}};
}

static gn_transform local_transform(gn_json json)
{
    if (gn_json_has(json, "matrix")) {
        double columns[16] = {0};
        gn_json_numbers(json, "matrix", columns, 16);
        return from_columns(columns);
    }
    double trs[GN_TRS_SIZE];
    gn_gltf_read_trs(json, trs);
    return gn_transform_from_trs(trs);
}

static gn_json node_at(const tree *t, size_t index)
{
    return gn_json_element(t->gltf->root, "nodes", index);
}

/* Gives the index of the node at `key[element]`. */
static gn_status listed_node(const tree *t, gn_json owner, const char *key, size_t element,
                             size_t *index)
{
    *index = gn_json_follow_element(owner, key, element, t->gltf->root, "nodes").index;
    return t->gltf->document.status;
}

static gn_status find_parents(const tree *t)
{
    for (size_t i = 0, child; i < t->count; i++) {
        gn_json json = node_at(t, i);
        for (size_t j = 0; j < gn_json_count(json, "children"); j++) {
            GN_TRY(listed_node(t, json, "children", j, &child));
            if (t->nodes[child].has_parent)
                return GN_JSON_DAMAGED(node_at(t, child), "it has two parents, so the nodes share "
                                                          "a branch or form a cycle");
            t->nodes[child].has_parent = true;
        }
    }
    return t->gltf->document.status;
}

/* A file without scenes shows all its nodes. */
static gn_status mark_scene(const tree *t)
{
    gn_json root = t->gltf->root;
    gn_json scene = gn_json_has(root, "scene") ? gn_gltf_follow(root, "scene", "scenes")
                                               : gn_json_element(root, "scenes", 0);
    for (size_t i = 0; !scene.value && i < t->count; i++)
        t->nodes[i].is_in_scene = true;
    for (size_t i = 0, index; i < gn_json_count(scene, "nodes"); i++) {
        GN_TRY(listed_node(t, scene, "nodes", i, &index));
        t->nodes[index].is_in_scene = true;
    }
    return t->gltf->document.status;
}

/* `parent` is SIZE_MAX for a root. */
static gn_status reach(const tree *t, size_t index, size_t parent)
{
    gn_json json = node_at(t, index);
    node *reached = &t->nodes[index];
    gn_armature_node *placed = &t->armature->nodes[index];
    placed->parent = parent;
    placed->world = placed->local = local_transform(json);
    placed->can_move = placed->trs;
    reached->is_reached = true;
    reached->is_hidden =
        !gn_json_flag(gn_gltf_extension(json, "KHR_node_visibility"), "visible", true);
    if (parent != SIZE_MAX) {
        placed->world = gn_transform_compose(&t->armature->nodes[parent].world, &placed->local);
        placed->can_move |= t->armature->nodes[parent].can_move;
        reached->is_in_scene |= t->nodes[parent].is_in_scene;
        reached->is_hidden |= t->nodes[parent].is_hidden;
    }
    return t->gltf->document.status;
}

static gn_status place_nodes(const tree *t)
{
    size_t *queue = t->armature->order, queued = 0;
    for (size_t i = 0; i < t->count; i++)
        if (!t->nodes[i].has_parent) {
            GN_TRY(reach(t, i, SIZE_MAX));
            queue[queued++] = i;
        }
    for (size_t done = 0; done < queued; done++) {
        gn_json json = node_at(t, queue[done]);
        for (size_t j = 0; j < gn_json_count(json, "children"); j++, queued++) {
            GN_TRY(listed_node(t, json, "children", j, &queue[queued]));
            GN_TRY(reach(t, queue[queued], queue[done]));
        }
    }
    for (size_t i = 0; i < t->count; i++)
        if (!t->nodes[i].is_reached)
            return GN_JSON_DAMAGED(node_at(t, i), "its ancestors form a cycle");
    return GN_OK;
}

/* A skinned mesh follows its joints and ignores its own node. Its origin is the first joint's. */
static gn_status read_skin(const tree *t, gn_json skin, gn_puppet *puppet, bool *can_move)
{
    gn_armature *armature = t->armature;
    size_t count = gn_json_count(skin, "joints");
    gn_gltf_accessor binds;
    GN_TRY(gn_gltf_accessor_at(t->gltf, skin, "inverseBindMatrices", 16, &binds));
    if (binds.data && binds.count < count)
        return GN_JSON_DAMAGED(skin, "it has %zu joints but %zu matrices", count, binds.count);
    GN_TRY(gn_allowance_spend(t->gltf->reader, count, 3 * sizeof(gn_transform)));
    puppet->joint_nodes = gn_armature_allocate(armature, count, sizeof *puppet->joint_nodes);
    puppet->binds = puppet->joint_nodes
                        ? gn_armature_allocate(armature, 2 * count, sizeof(gn_transform))
                        : NULL;
    if (!puppet->binds)
        return GN_ERROR_MEMORY;
    for (uint32_t i = 0; i < count; i++) {
        GN_TRY(listed_node(t, skin, "joints", i, &puppet->joint_nodes[i]));
        const gn_armature_node *joint = &armature->nodes[puppet->joint_nodes[i]];
        float stored[16] = {[0] = 1, [5] = 1, [10] = 1};
        double columns[16];
        if (binds.data)
            gn_gltf_floats(&binds, &i, 1, 16, stored);
        for (int j = 0; j < 16; j++)
            columns[j] = stored[j];
        puppet->binds[i] = from_columns(columns);
        if (i == 0)
            puppet->origin = gn_transform_point(&joint->world, puppet->origin);
        *can_move |= joint->can_move;
    }
    puppet->pose.joints = puppet->binds + count;
    puppet->pose.joint_count = count;
    return GN_OK;
}

/* The armature keeps a puppet that clips can change. */
static gn_status read_puppet(const tree *t, gn_json json, gn_json skin, gn_puppet *puppet,
                             gn_gltf_mesh *made)
{
    gn_armature *armature = t->armature;
    bool can_move = puppet->weights;
    GN_TRY(gn_gltf_read_weights(t->gltf, json, &puppet->pose));
    GN_TRY(read_skin(t, skin, puppet, &can_move));
    gn_armature_pose_puppet(armature, puppet);
    if (can_move) {
        GN_TRY(GN_RESERVE(armature->context, armature->puppets, armature->puppet_count + 1));
        puppet->shown = gn_armature_allocate(
            armature, puppet->pose.weight_count + 12 * puppet->pose.joint_count, sizeof(double));
        if (!puppet->shown)
            return GN_ERROR_MEMORY;
    }
    puppet->first_deformer = armature->deformer_count;
    GN_TRY(gn_gltf_read_mesh(t->gltf, gn_gltf_follow(json, "mesh", "meshes"), puppet, made));
    puppet->deformer_count = armature->deformer_count - puppet->first_deformer;
    if (can_move)
        armature->puppets[armature->puppet_count++] = *puppet;
    return GN_OK;
}

/* Nodes share a mesh unless they deform it in their own way. `carrier` is what places it. */
static gn_status read_posed_mesh(const tree *t, gn_json json, gn_json mesh,
                                 gn_armature_node *carrier, gn_gltf_mesh *made)
{
    gn_json first = gn_json_element(mesh, "primitives", 0);
    gn_json skin = gn_gltf_follow(json, "skin", "skins");
    if (!gn_json_has(gn_json_object(first, "attributes"), "JOINTS_0"))
        skin.value = NULL;
    gn_puppet puppet = {.weights = carrier->weights};
    bool is_shared = !skin.value && !puppet.weights && !gn_json_has(json, "weights");
    if (is_shared)
        *made = t->gltf->meshes[mesh.index];
    if (made->is_read)
        return t->gltf->document.status;
    bool is_rigid = is_shared && !gn_json_has(mesh, "weights");
    GN_TRY(is_rigid ? gn_gltf_read_mesh(t->gltf, mesh, &puppet, made)
                    : read_puppet(t, json, skin, &puppet, made));
    if (skin.value)
        *carrier = (gn_armature_node){.world = gn_transform_translation(puppet.origin)};
    if (is_shared)
        t->gltf->meshes[mesh.index] = *made;
    return GN_OK;
}

/* EXT_mesh_gpu_instancing. A node without it has one instance, with no change of its own. */
static gn_status read_instancing(gn_gltf *gltf, gn_json json, gn_gltf_accessor parts[TRS_COUNT],
                                 size_t *count)
{
    static const char *const keys[TRS_COUNT] = {"TRANSLATION", "ROTATION", "SCALE"};
    gn_json attributes =
        gn_json_object(gn_gltf_extension(json, "EXT_mesh_gpu_instancing"), "attributes");
    bool counted = false;
    *count = 1;
    for (int i = 0; i < TRS_COUNT; i++) {
        GN_TRY(gn_gltf_accessor_at(gltf, attributes, keys[i], trs_offsets[i + 1] - trs_offsets[i],
                                   &parts[i]));
        if (!parts[i].data)
            continue;
        if (counted && parts[i].count != *count)
            return GN_JSON_DAMAGED(json, "its instances' attributes differ in length");
        *count = parts[i].count;
        counted = true;
    }
    return GN_OK;
}

static gn_transform instance_transform(const gn_gltf_accessor parts[TRS_COUNT], uint32_t index)
{
    double trs[GN_TRS_SIZE];
    memcpy(trs, gn_gltf_no_change, sizeof trs);
    for (int i = 0; i < TRS_COUNT; i++) {
        if (!parts[i].data)
            continue;
        float stored[4];
        size_t size = trs_offsets[i + 1] - trs_offsets[i];
        gn_gltf_floats(&parts[i], &index, 1, size, stored);
        for (size_t j = 0; j < size; j++)
            trs[trs_offsets[i] + j] = stored[j];
    }
    return gn_transform_from_trs(trs);
}

/* Hangs the model's things of one kind, from `first` to `end`, on a node. */
static gn_status attach(const gn_gltf *gltf, size_t node_index, gn_follower_kind kind, size_t first,
                        size_t end, const gn_transform *inner)
{
    gn_follower follower = {kind, first, &gltf->armature->nodes[node_index],
                            gn_transform_identity(), inner ? *inner : gn_transform_identity()};
    for (; follower.node->can_move && follower.index < end; follower.index++)
        GN_TRY(gn_model_add_follower(gltf->reader->model, &follower));
    return GN_OK;
}

/* Of the model's last `count` instances. */
static gn_status note_origin(gn_gltf *gltf, size_t count, gn_gltf_origin origin)
{
    size_t end = gltf->reader->model->instance_count;
    if (!gltf->is_edited)
        return GN_OK;
    GN_TRY(GN_RESERVE(gltf->reader->context, gltf->origins, end));
    for (size_t i = end - count; i < end; i++)
        gltf->origins[i] = origin;
    return GN_OK;
}

static gn_status add_instances(gn_gltf *gltf, gn_json json, gn_gltf_mesh mesh,
                               const gn_armature_node *carrier)
{
    gn_model *model = gltf->reader->model;
    gn_gltf_accessor parts[TRS_COUNT];
    size_t count;
    GN_TRY(read_instancing(gltf, json, parts, &count));
    if (!mesh.count)
        return GN_OK;
    if (count > (GN_MAX_INSTANCES - model->instance_count) / mesh.count)
        return GN_JSON_FAIL(json, GN_ERROR_LIMIT,
                            "it takes the file past the limit of %u instances", GN_MAX_INSTANCES);
    GN_TRY(gn_allowance_spend(gltf->reader, count * mesh.count,
                              sizeof *model->instances +
                                  (carrier->can_move ? sizeof(gn_follower) : 0)));
    GN_TRY(
        GN_RESERVE(model->context, model->instances, model->instance_count + count * mesh.count));
    for (uint32_t i = 0; i < count; i++) {
        gn_transform local = instance_transform(parts, i);
        gn_transform transform = gn_transform_compose(&carrier->world, &local);
        if (!gn_transform_is_usable(&transform))
            return GN_JSON_DAMAGED(json, "a number in its transform " GN_NOT_A_COORDINATE);
        for (size_t j = 0; j < mesh.count; j++)
            GN_TRY(gn_model_add_instance(model, (uint32_t)(mesh.first + j), &transform));
        GN_TRY(
            note_origin(gltf, mesh.count, (gn_gltf_origin){json.index, i, i + 1 == count, local}));
        if (carrier->can_move)
            GN_TRY(attach(gltf, json.index, GN_FOLLOWER_INSTANCE,
                          model->instance_count - mesh.count, model->instance_count, &local));
    }
    return GN_OK;
}

static gn_status show_node(const tree *t, size_t index)
{
    gn_gltf *gltf = t->gltf;
    gn_json json = node_at(t, index);
    gn_armature_node carrier = t->armature->nodes[index];
    const gn_model *model = gltf->reader->model;
    size_t cameras = model->camera_count, lights = model->light_count;
    GN_TRY(gn_gltf_read_camera(gltf, json, &carrier.world));
    GN_TRY(attach(gltf, index, GN_FOLLOWER_CAMERA, cameras, model->camera_count, NULL));
    if (t->nodes[index].is_hidden)
        return GN_OK;
    if (!gltf->baked || gltf->baked->pass == GN_BAKE_OCCLUSION)
        GN_TRY(gn_gltf_read_light(gltf, json, &carrier.world));
    GN_TRY(attach(gltf, index, GN_FOLLOWER_LIGHT, lights, model->light_count, NULL));
    gn_json mesh = gn_gltf_follow(json, "mesh", "meshes");
    if (!mesh.value)
        return gltf->document.status;
    gn_gltf_mesh made = {0};
    GN_TRY(read_posed_mesh(t, json, mesh, &carrier, &made));
    return add_instances(gltf, json, made, &carrier);
}

gn_status gn_gltf_read_scene(gn_gltf *gltf)
{
    gn_armature *armature = gltf->armature;
    tree t = {gltf, armature, .count = gn_json_count(gltf->root, "nodes")};
    t.nodes = gn_gltf_allocate(gltf, t.count, sizeof *t.nodes);
    armature->nodes =
        t.nodes ? gn_armature_allocate(armature, t.count, sizeof *armature->nodes) : NULL;
    armature->order =
        armature->nodes ? gn_armature_allocate(armature, t.count, sizeof *armature->order) : NULL;
    if (!armature->order)
        return GN_ERROR_MEMORY;
    armature->node_count = t.count;
    GN_TRY(gn_gltf_read_clips(gltf));
    GN_TRY(find_parents(&t));
    GN_TRY(mark_scene(&t));
    GN_TRY(place_nodes(&t));
    for (size_t i = 0; i < t.count; i++)
        if (t.nodes[i].is_in_scene)
            GN_TRY(show_node(&t, i));
    return GN_OK;
}
