/* Morph targets, and then linear blend skinning, as glTF 2.0 defines them. */
#include "model/animation/deform.h"

#include "base/maths.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <string.h>

enum {
    BLOCK_SIZE = 2048 /* vertices */
};

typedef struct job {
    const gn_deformer *deformer;
    const gn_pose *pose;
    float *positions, *normals;
} job;

static void add_offsets(float *values, const float *offsets, double weight, size_t first,
                        size_t end)
{
    if (!values || !offsets || weight == 0)
        return;
    for (size_t i = 3 * first; i < 3 * end; i++)
        values[i] = (float)(values[i] + weight * offsets[i]);
}

static void accumulate(gn_transform *sum, const gn_transform *term, double weight)
{
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            sum->m[row][column] += weight * term->m[row][column];
}

/* Weights are made to sum to one, and a vertex with none follows the first joint. */
static gn_transform blend_joints(const gn_deformer *deformer, const gn_pose *pose, size_t vertex)
{
    gn_transform sum = {0}, blend = {0};
    double total = 0;
    for (size_t i = 0; i < GN_SET_SIZE * deformer->set_count; i++) {
        size_t set = i / GN_SET_SIZE, at = GN_SET_SIZE * vertex + i % GN_SET_SIZE;
        double weight = deformer->weights[set][at];
        if (weight != 0)
            accumulate(&sum, &pose->joints[(size_t)deformer->joints[set][at]], weight);
        total += weight;
    }
    accumulate(&blend, total == 0 ? pose->joints : &sum, total == 0 ? 1 : 1 / total);
    return blend;
}

static void skin(const job *work, size_t vertex)
{
    gn_transform blend = blend_joints(work->deformer, work->pose, vertex);
    float *position = work->positions + 3 * vertex;
    gn_vec3_to_floats(gn_transform_point(&blend, gn_vec3_from_floats(position)), position);
    if (!work->normals)
        return;
    float *normal = work->normals + 3 * vertex;
    gn_vec3 turned = gn_transform_normal(&blend, gn_vec3_from_floats(normal));
    gn_vec3_to_floats(gn_vec3_normalize(turned), normal);
}

static void deform_block(void *data, size_t block, void *scratch)
{
    (void)scratch;
    const job *work = data;
    const gn_deformer *deformer = work->deformer;
    size_t first = block * BLOCK_SIZE;
    size_t end = gn_size_min(first + BLOCK_SIZE, deformer->vertex_count);
    size_t bytes = 3 * (end - first) * sizeof(float);
    memcpy(work->positions + 3 * first, deformer->positions + 3 * first, bytes);
    if (work->normals)
        memcpy(work->normals + 3 * first, deformer->normals + 3 * first, bytes);
    for (size_t i = 0; i < deformer->target_count; i++) {
        double weight = work->pose->weights[i];
        add_offsets(work->positions, deformer->targets[i].positions, weight, first, end);
        add_offsets(work->normals, deformer->targets[i].normals, weight, first, end);
    }
    for (size_t i = first; work->pose->joint_count && i < end; i++)
        skin(work, i);
    for (size_t i = 3 * first; work->normals && i < 3 * end; i++)
        work->normals[i] = isfinite(work->normals[i]) ? work->normals[i] : 0;
}

/* NOLINTBEGIN(readability-non-const-parameter) */
gn_status gn_deform(gn_context *context, const gn_deformer *deformer, const gn_pose *pose,
                    float *positions,
                    float *normals) /* NOLINTEND(readability-non-const-parameter) */
{
    job work = {deformer, pose, positions, normals};
    return gn_parallel_for(context,
                           &(gn_loop){.body = deform_block,
                                      .data = &work,
                                      .count = gn_divide_up(deformer->vertex_count, BLOCK_SIZE)});
}

void gn_deformer_release(gn_context *context, gn_deformer *deformer)
{
    gn_release(context, deformer->positions);
    gn_release(context, deformer->normals);
    for (size_t i = 0; i < deformer->target_count; i++) {
        gn_release(context, deformer->targets[i].positions);
        gn_release(context, deformer->targets[i].normals);
    }
    gn_release(context, deformer->targets);
    for (size_t set = 0; set < GN_MAX_INFLUENCE_SETS; set++) {
        gn_release(context, deformer->joints[set]);
        gn_release(context, deformer->weights[set]);
    }
    *deformer = (gn_deformer){0};
}
