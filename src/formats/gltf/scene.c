/* The tree of nodes: where each stands, and what it shows there. The tree is walked breadth first
 * from its roots, so depth costs no stack, and a node that is never reached lies on a cycle. */
#include "formats/gltf/gltf.h"

enum {
    TRANSLATION,
    ROTATION,
    SCALE,
    TRS_COUNT
};

typedef struct node {
    gn_transform world;
    bool has_parent, is_reached, is_in_scene, is_hidden;
} node;

typedef struct tree {
    gn_gltf *gltf;
    node *nodes;
    size_t count;
} tree;

typedef struct trs {
    double parts[TRS_COUNT][4];
} trs;

static const trs no_change = {{{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}};
static const size_t trs_sizes[TRS_COUNT] = {3, 4, 3};

/* The quaternion need not have unit length: quantised ones do not quite. */
static gn_transform from_trs(const trs *change)
{
    const double *t = change->parts[TRANSLATION], *q = change->parts[ROTATION];
    const double *s = change->parts[SCALE];
    double x = q[0], y = q[1], z = q[2], w = q[3], square = x * x + y * y + z * z + w * w;
    double k = square == 0 ? 0 : 2 / square;
    return (gn_transform){{
        {(1 - k * (y * y + z * z)) * s[0], k * (x * y - z * w) * s[1], k * (x * z + y * w) * s[2],
         t[0]},
        {k * (x * y + z * w) * s[0], (1 - k * (x * x + z * z)) * s[1], k * (y * z - x * w) * s[2],
         t[1]},
        {k * (x * z - y * w) * s[0], k * (y * z + x * w) * s[1], (1 - k * (x * x + y * y)) * s[2],
         t[2]},
    }};
}

static gn_transform from_columns(const double m[16])
{
    return (gn_transform){
        {{m[0], m[4], m[8], m[12]}, {m[1], m[5], m[9], m[13]}, {m[2], m[6], m[10], m[14]}}};
}

static gn_transform local_transform(gn_json json)
{
    static const char *const keys[TRS_COUNT] = {"translation", "rotation", "scale"};
    if (gn_json_has(json, "matrix")) {
        double columns[16] = {0};
        gn_json_numbers(json, "matrix", columns, 16);
        return from_columns(columns);
    }
    trs change = no_change;
    for (int i = 0; i < TRS_COUNT; i++)
        gn_json_numbers(json, keys[i], change.parts[i], trs_sizes[i]);
    return from_trs(&change);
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

static gn_status reach(const tree *t, size_t index, const node *parent)
{
    gn_json json = node_at(t, index);
    gn_transform local = local_transform(json);
    node *reached = &t->nodes[index];
    reached->world = gn_transform_compose(&parent->world, &local);
    reached->is_reached = true;
    reached->is_in_scene |= parent->is_in_scene;
    reached->is_hidden =
        parent->is_hidden ||
        !gn_json_flag(gn_gltf_extension(json, "KHR_node_visibility"), "visible", true);
    return t->gltf->document.status;
}

static gn_status place_nodes(const tree *t)
{
    size_t *queue = gn_gltf_allocate(t->gltf, t->count, sizeof *queue), queued = 0;
    if (!queue)
        return GN_ERROR_MEMORY;
    const node world = {.world = gn_transform_identity()};
    for (size_t i = 0; i < t->count; i++)
        if (!t->nodes[i].has_parent) {
            GN_TRY(reach(t, i, &world));
            queue[queued++] = i;
        }
    for (size_t done = 0; done < queued; done++) {
        gn_json json = node_at(t, queue[done]);
        for (size_t j = 0; j < gn_json_count(json, "children"); j++, queued++) {
            GN_TRY(listed_node(t, json, "children", j, &queue[queued]));
            GN_TRY(reach(t, queue[queued], &t->nodes[queue[done]]));
        }
    }
    for (size_t i = 0; i < t->count; i++)
        if (!t->nodes[i].is_reached)
            return GN_JSON_DAMAGED(node_at(t, i), "its ancestors form a cycle");
    return GN_OK;
}

/* A skinned mesh follows its joints and ignores its own node. It is posed about the first joint,
 * where `world` then puts it, so that its floats stay small. */
static gn_status read_skin(const tree *t, gn_json skin, gn_gltf_pose *pose, gn_transform *world)
{
    size_t count = gn_json_count(skin, "joints");
    gn_gltf_accessor binds;
    GN_TRY(gn_gltf_accessor_at(t->gltf, skin, "inverseBindMatrices", 16, &binds));
    if (binds.data && binds.count < count)
        return GN_JSON_DAMAGED(skin, "it has %zu joints but %zu matrices", count, binds.count);
    GN_TRY(GN_RESERVE(t->gltf->reader->context, pose->joints, count));
    gn_vec3 origin = {0, 0, 0};
    for (uint32_t i = 0; i < count; i++) {
        size_t index;
        GN_TRY(listed_node(t, skin, "joints", i, &index));
        float stored[16] = {[0] = 1, [5] = 1, [10] = 1};
        double columns[16];
        if (binds.data)
            gn_gltf_floats(&binds, &i, 1, 16, stored);
        for (int j = 0; j < 16; j++)
            columns[j] = stored[j];
        if (i == 0)
            origin = gn_transform_point(&t->nodes[index].world, origin);
        gn_transform bind = from_columns(columns);
        gn_transform back = gn_transform_translation(gn_vec3_scale(origin, -1));
        gn_transform joint = gn_transform_compose(&back, &t->nodes[index].world);
        pose->joints[i] = gn_transform_compose(&joint, &bind);
    }
    pose->joint_count = count;
    *world = gn_transform_translation(origin);
    return GN_OK;
}

static gn_status read_posed_mesh(const tree *t, gn_json json, gn_json mesh, gn_gltf_pose *pose,
                                 gn_transform *world, gn_gltf_mesh *made)
{
    gn_json first = gn_json_element(mesh, "primitives", 0);
    gn_json skin = gn_gltf_follow(json, "skin", "skins");
    bool is_skinned = skin.value && gn_json_has(gn_json_object(first, "attributes"), "JOINTS_0");
    bool has_weights = gn_json_has(json, "weights");
    if (!is_skinned && !has_weights)
        *made = t->gltf->meshes[mesh.index];
    if (made->is_read)
        return t->gltf->document.status;

    pose->weight_count = gn_json_count(has_weights ? json : mesh, "weights");
    GN_TRY(GN_RESERVE(t->gltf->reader->context, pose->weights, pose->weight_count));
    gn_json_numbers(has_weights ? json : mesh, "weights", pose->weights, pose->weight_count);
    GN_TRY(t->gltf->document.status);
    if (is_skinned)
        GN_TRY(read_skin(t, skin, pose, world));
    GN_TRY(gn_gltf_read_mesh(t->gltf, mesh, pose, made));
    if (!is_skinned && !has_weights)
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
        GN_TRY(gn_gltf_accessor_at(gltf, attributes, keys[i], trs_sizes[i], &parts[i]));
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
    trs change = no_change;
    for (int i = 0; i < TRS_COUNT; i++) {
        if (!parts[i].data)
            continue;
        float stored[4];
        gn_gltf_floats(&parts[i], &index, 1, trs_sizes[i], stored);
        for (size_t j = 0; j < trs_sizes[i]; j++)
            change.parts[i][j] = stored[j];
    }
    return from_trs(&change);
}

static gn_status add_instances(gn_gltf *gltf, gn_json json, gn_gltf_mesh mesh,
                               const gn_transform *world)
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
    GN_TRY(
        GN_RESERVE(model->context, model->instances, model->instance_count + count * mesh.count));
    for (uint32_t i = 0; i < count; i++) {
        gn_transform local = instance_transform(parts, i);
        gn_transform transform = gn_transform_compose(world, &local);
        if (!gn_transform_is_usable(&transform))
            return GN_JSON_DAMAGED(json, "a number in its transform " GN_NOT_A_COORDINATE);
        for (size_t j = 0; j < mesh.count; j++)
            GN_TRY(gn_model_add_instance(model, (uint32_t)(mesh.first + j), &transform));
    }
    return GN_OK;
}

static gn_status show_node(const tree *t, size_t index)
{
    gn_gltf *gltf = t->gltf;
    gn_json json = node_at(t, index);
    gn_transform world = t->nodes[index].world;
    GN_TRY(gn_gltf_read_camera(gltf, json, &world));
    if (t->nodes[index].is_hidden)
        return GN_OK;
    GN_TRY(gn_gltf_read_light(gltf, json, &world));
    gn_json mesh = gn_gltf_follow(json, "mesh", "meshes");
    if (!mesh.value)
        return gltf->document.status;
    gn_gltf_pose pose = {0};
    gn_gltf_mesh made = {0};
    gn_status status = read_posed_mesh(t, json, mesh, &pose, &world, &made);
    gn_release(gltf->reader->context, pose.weights);
    gn_release(gltf->reader->context, pose.joints);
    return status == GN_OK ? add_instances(gltf, json, made, &world) : status;
}

gn_status gn_gltf_read_scene(gn_gltf *gltf)
{
    tree t = {.gltf = gltf, .count = gn_json_count(gltf->root, "nodes")};
    t.nodes = gn_gltf_allocate(gltf, t.count, sizeof *t.nodes);
    if (!t.nodes)
        return GN_ERROR_MEMORY;
    GN_TRY(find_parents(&t));
    GN_TRY(mark_scene(&t));
    GN_TRY(place_nodes(&t));
    for (size_t i = 0; i < t.count; i++)
        if (t.nodes[i].is_in_scene)
            GN_TRY(show_node(&t, i));
    return GN_OK;
}
