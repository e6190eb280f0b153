/* A primitive's pose: its morph targets are added by weight, and then its skin is applied. */
#include "formats/gltf/gltf.h"

#include <stdio.h>

enum {
    MAX_INFLUENCE_SETS = 8, /* of four joints each */
    SET_SIZE = 4
};

typedef struct influences {
    float *joints[MAX_INFLUENCE_SETS], *weights[MAX_INFLUENCE_SETS];
    size_t set_count;
} influences;

static gn_status add_target(gn_gltf *gltf, const gn_gltf_vertices *vertices, gn_json target,
                            const char *name, double weight, float *values)
{
    if (!values || weight == 0)
        return GN_OK;
    float *offsets = NULL;
    gn_status status = gn_gltf_attribute(gltf, vertices, target, name, 3, &offsets);
    for (size_t i = 0; status == GN_OK && offsets && i < 3 * vertices->count; i++)
        values[i] = (float)(values[i] + weight * offsets[i]);
    gn_release(gltf->reader->context, offsets);
    return status;
}

static gn_status read_influences(gn_gltf *gltf, const gn_gltf_vertices *vertices, influences *found)
{
    gn_json attributes = gn_json_object(vertices->primitive, "attributes");
    for (size_t set = 0; set < MAX_INFLUENCE_SETS; found->set_count = ++set) {
        char name[32];
        snprintf(name, sizeof name, "JOINTS_%zu", set);
        GN_TRY(gn_gltf_attribute(gltf, vertices, attributes, name, SET_SIZE, &found->joints[set]));
        snprintf(name, sizeof name, "WEIGHTS_%zu", set);
        GN_TRY(gn_gltf_attribute(gltf, vertices, attributes, name, SET_SIZE, &found->weights[set]));
        if (!found->joints[set] || !found->weights[set])
            break;
    }
    return GN_OK;
}

static void accumulate(gn_transform *sum, const gn_transform *term, double weight)
{
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            sum->m[row][column] += weight * term->m[row][column];
}

/* Weights are made to sum to one, and a vertex with none follows the first joint. */
static gn_status blend_joints(const gn_gltf_vertices *vertices, const influences *found,
                              const gn_gltf_pose *pose, size_t vertex, gn_transform *blend)
{
    gn_transform sum = {0};
    double total = 0;
    for (size_t i = 0; i < SET_SIZE * found->set_count; i++) {
        size_t at = SET_SIZE * vertex + i % SET_SIZE;
        double joint = found->joints[i / SET_SIZE][at], weight = found->weights[i / SET_SIZE][at];
        if (weight == 0)
            continue;
        if (!(joint >= 0 && joint < (double)pose->joint_count))
            return GN_JSON_DAMAGED(vertices->primitive,
                                   "the joint index %g is out of range: its skin has %zu", joint,
                                   pose->joint_count);
        accumulate(&sum, &pose->joints[(size_t)joint], weight);
        total += weight;
    }
    *blend = (gn_transform){0};
    accumulate(blend, total == 0 ? pose->joints : &sum, total == 0 ? 1 : 1 / total);
    return GN_OK;
}

static gn_status skin(gn_gltf *gltf, const gn_gltf_vertices *vertices, const gn_gltf_pose *pose,
                      influences *found, gn_model_mesh *mesh)
{
    GN_TRY(read_influences(gltf, vertices, found));
    for (size_t i = 0; i < vertices->count; i++) {
        gn_transform blend;
        GN_TRY(blend_joints(vertices, found, pose, i, &blend));
        float *position = mesh->positions + 3 * i;
        gn_vec3_to_floats(gn_transform_point(&blend, gn_vec3_from_floats(position)), position);
        if (mesh->normals) {
            gn_vec3 normal =
                gn_transform_normal(&blend, gn_vec3_from_floats(mesh->normals + 3 * i));
            gn_vec3_to_floats(gn_vec3_normalize(normal), mesh->normals + 3 * i);
        }
    }
    return GN_OK;
}

gn_status gn_gltf_deform(gn_gltf *gltf, const gn_gltf_vertices *vertices, const gn_gltf_pose *pose,
                         gn_model_mesh *mesh)
{
    for (size_t i = 0; i < pose->weight_count; i++) {
        gn_json target = gn_json_element(vertices->primitive, "targets", i);
        GN_TRY(add_target(gltf, vertices, target, "POSITION", pose->weights[i], mesh->positions));
        GN_TRY(add_target(gltf, vertices, target, "NORMAL", pose->weights[i], mesh->normals));
    }
    if (!pose->joint_count)
        return gltf->document.status;
    influences found = {0};
    gn_status status = skin(gltf, vertices, pose, &found, mesh);
    for (size_t set = 0; set < MAX_INFLUENCE_SETS; set++) {
        gn_release(gltf->reader->context, found.joints[set]);
        gn_release(gltf->reader->context, found.weights[set]);
    }
    return status;
}
