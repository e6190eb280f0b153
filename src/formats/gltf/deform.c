/* Reads what deforms a primitive, and poses it as its node is at rest. The armature keeps all of
 * that if clips can change the pose. */
#include "formats/gltf/gltf.h"

#include <stdio.h>

static gn_status read_targets(gn_gltf *gltf, const gn_gltf_vertices *vertices,
                              const gn_puppet *puppet, gn_deformer *deformer)
{
    const gn_pose *pose = &puppet->pose;
    size_t count = gn_size_min(pose->weight_count, gn_json_count(vertices->primitive, "targets"));
    GN_TRY(gn_allowance_spend(gltf->reader, count, sizeof *deformer->targets));
    deformer->targets = gn_allocate_zeroed(gltf->reader->context, count, sizeof *deformer->targets);
    if (!deformer->targets)
        return GN_ERROR_MEMORY;
    deformer->target_count = count;
    for (size_t i = 0; i < count; i++) {
        gn_json json = gn_json_element(vertices->primitive, "targets", i);
        gn_morph_target *target = &deformer->targets[i];
        if (!puppet->weights && pose->weights[i] == 0)
            continue;
        GN_TRY(gn_gltf_attribute(gltf, vertices, json, "POSITION", 3, &target->positions));
        if (deformer->normals)
            GN_TRY(gn_gltf_attribute(gltf, vertices, json, "NORMAL", 3, &target->normals));
    }
    return gltf->document.status;
}

static gn_status read_influences(gn_gltf *gltf, const gn_gltf_vertices *vertices,
                                 size_t joint_count, gn_deformer *deformer)
{
    gn_json attributes = gn_json_object(vertices->primitive, "attributes");
    for (size_t set = 0; joint_count && set < GN_MAX_INFLUENCE_SETS; deformer->set_count = ++set) {
        float **joints = &deformer->joints[set], **weights = &deformer->weights[set];
        char name[32];
        snprintf(name, sizeof name, "JOINTS_%zu", set);
        GN_TRY(gn_gltf_attribute(gltf, vertices, attributes, name, GN_SET_SIZE, joints));
        snprintf(name, sizeof name, "WEIGHTS_%zu", set);
        GN_TRY(gn_gltf_attribute(gltf, vertices, attributes, name, GN_SET_SIZE, weights));
        if (!*joints || !*weights)
            break;
        for (size_t i = 0; i < GN_SET_SIZE * vertices->count; i++) {
            double joint = (*joints)[i];
            if ((*weights)[i] != 0 && !(joint >= 0 && joint < (double)joint_count))
                return GN_JSON_DAMAGED(vertices->primitive,
                                       "the joint index %g is out of range: its skin has %zu",
                                       joint, joint_count);
        }
    }
    return GN_OK;
}

static gn_status read_and_pose(gn_gltf *gltf, const gn_gltf_vertices *vertices,
                               const gn_puppet *puppet, gn_deformer *deformer, gn_model_mesh *mesh)
{
    gn_context *context = gltf->reader->context;
    GN_TRY(read_targets(gltf, vertices, puppet, deformer));
    GN_TRY(read_influences(gltf, vertices, puppet->pose.joint_count, deformer));
    GN_TRY(gn_model_mesh_allocate(context, mesh, deformer->normals, false, false));
    return gn_deform(context, deformer, &puppet->pose, mesh->positions, mesh->normals);
}

static bool has_effect(const gn_puppet *puppet)
{
    bool is_morphed = puppet->weights;
    for (size_t i = 0; i < puppet->pose.weight_count; i++)
        is_morphed |= puppet->pose.weights[i] != 0;
    return is_morphed || puppet->pose.joint_count;
}

gn_status gn_gltf_deform(gn_gltf *gltf, const gn_gltf_vertices *vertices, const gn_puppet *puppet,
                         gn_model_mesh *mesh)
{
    if (!has_effect(puppet))
        return GN_OK;
    gn_armature *armature = gltf->armature;
    GN_TRY(GN_RESERVE(armature->context, armature->deformers, armature->deformer_count + 1));
    gn_deformer deformer = {.mesh = (uint32_t)gltf->reader->model->mesh_count,
                            .vertex_count = mesh->vertex_count,
                            .positions = mesh->positions,
                            .normals = mesh->normals};
    mesh->positions = mesh->normals = NULL;
    gn_status status = read_and_pose(gltf, vertices, puppet, &deformer, mesh);
    if (status == GN_OK && puppet->shown)
        armature->deformers[armature->deformer_count++] = deformer;
    else
        gn_deformer_release(armature->context, &deformer);
    return status;
}
