/* On a baked surface V is the bake's times that of a second scene, which holds only what is not
 * baked. Both hide the same light, so where two shadows meet nothing gets darker. All other
 * surfaces, and the backs of baked ones, are shadowed live by everything. */
#include "jobs/baked.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "jobs/holding.h"
#include "jobs/smooth.h"
#include "model/baked.h"

#include <string.h>

enum {
    BLOCK = 4096
};

size_t gn_model_baked_lights(const gn_model *model)
{
    return model->baked ? model->baked->light_count : 0;
}

static gn_status show_baked(const gn_model *model, gn_scene *scene, bool shown)
{
    for (uint32_t i = 0; i < model->instance_count; i++)
        if (model->meshes[model->instances[i].mesh].is_baked)
            GN_TRY(gn_scene_show_instance(scene, i, shown));
    return gn_scene_commit(scene);
}

/* A shadow keeps the commit that it was made from, so the scene can be put back at once. */
static gn_status light_the_rest(const gn_lighting *lighting, gn_scene *scene, gn_bake_use *use)
{
    gn_status status = show_baked(use->model, scene, false);
    if (status == GN_OK && !gn_bounds_is_empty(gn_scene_bounds(scene)))
        status = gn_lighting_create_for_model(use->model, scene, &lighting->technique, &use->live);
    gn_status restored = show_baked(use->model, scene, true);
    return status == GN_OK ? restored : status;
}

gn_status gn_lighting_use_bake(gn_lighting *lighting, const gn_model *model, gn_scene *scene)
{
    if (!lighting || !model || !scene)
        return GN_FAIL(model ? model->context : NULL, GN_ERROR_ARGUMENT,
                       "gn_lighting_use_bake: an argument is NULL");
    if (!model->baked || lighting->bake || lighting->count != model->light_count ||
        lighting->count < model->baked->light_count)
        return GN_FAIL(model->context, GN_ERROR_ARGUMENT,
                       "the model must be loaded with `separates_bake`, and the lighting be new "
                       "and of its lights");
    gn_bake_use *use = gn_allocate_zeroed(model->context, 1, sizeof *use);
    if (!use)
        return GN_ERROR_MEMORY;
    use->model = model;
    gn_srgb_tabulate(&use->srgb);
    gn_status status = model->baked->light_count ? light_the_rest(lighting, scene, use) : GN_OK;
    if (status == GN_OK)
        lighting->bake = use;
    else
        gn_bake_use_destroy(model->context, use);
    return status;
}

void gn_bake_use_destroy(gn_context *context, gn_bake_use *use)
{
    if (use)
        gn_lighting_destroy(use->live);
    gn_release(context, use);
}

/* Whether the hit is on the front of a baked triangle, and if so where in the textures. */
static bool find_uv(const gn_model *model, const gn_hit *hit, float uv[2])
{
    const gn_model_mesh *mesh = hit->mesh == GN_NONE ? NULL : &model->meshes[hit->mesh];
    if (!mesh || !mesh->is_baked)
        return false;
    const float weights[3] = {1 - hit->u - hit->v, hit->u, hit->v};
    gn_vec3 corners[3], normals = {0, 0, 0};
    uv[0] = uv[1] = 0;
    for (size_t i = 0; i < 3; i++) {
        size_t vertex = mesh->indices[3 * (size_t)hit->triangle + i];
        corners[i] = gn_vec3_from_floats(mesh->positions + 3 * vertex);
        if (mesh->normals)
            normals = gn_vec3_add(normals, gn_vec3_from_floats(mesh->normals + 3 * vertex));
        uv[0] += weights[i] * mesh->second_uvs[2 * vertex];
        uv[1] += weights[i] * mesh->second_uvs[2 * vertex + 1];
    }
    gn_vec3 cross =
        gn_vec3_cross(gn_vec3_sub(corners[1], corners[0]), gn_vec3_sub(corners[2], corners[0]));
    gn_vec3 front = gn_transform_normal(&model->instances[hit->instance].transform, cross);
    return (gn_vec3_dot(front, gn_vec3_from_floats(hit->normal)) > 0) !=
           gn_normals_oppose(normals, cross);
}

static gn_float4 sample(const gn_bake_use *use, uint32_t texture, const float uv[2])
{
    static const gn_material clamped = {.wrap_u = GN_WRAP_CLAMP, .wrap_v = GN_WRAP_CLAMP};
    gn_mipmap one_level;
    one_level.levels[0] = use->model->textures[texture];
    one_level.level_count = 1;
    return gn_mipmap_sample(&one_level, &use->srgb, &clamped, uv[0], uv[1], 0) *
           (gn_float4){1, 1, 1, 0};
}

/* The receivers in two sets, each with holes where the other has its points. */
typedef struct split {
    const gn_bake_use *use;
    const gn_receivers *receivers;
    uint32_t mask, channels;
    size_t count, point_size;
    char *baked, *unbaked;
    float *masks, *live; /* the bake's V, or 1; and V in the second scene */
    atomic_bool has_unbaked;
} split;

static void split_block(void *data, size_t block, void *scratch)
{
    (void)scratch;
    split *job = data;
    const gn_receivers *r = job->receivers;
    const char *points =
        r->positions ? (const char *)r->positions : (const char *)r->positions_double;
    size_t size = job->point_size, stride = r->position_stride ? r->position_stride : size;
    size_t row_stride = r->position_row_stride ? r->position_row_stride : r->width * stride;
    bool has_unbaked = false;
    for (size_t i = block * BLOCK; i < gn_size_min((block + 1) * BLOCK, job->count); i++) {
        const char *point = points + i / r->width * row_stride + i % r->width * stride;
        bool is_hole = r->positions ? isnan(*(const float *)point) : isnan(*(const double *)point);
        float uv[2];
        bool is_baked = !is_hole && find_uv(job->use->model, &r->hits[i], uv);
        gn_float4 mask = is_baked ? sample(job->use, job->mask, uv) : (gn_float4){1, 1, 1};
        if (job->channels == 3)
            gn_float4_store(mask, job->masks + 3 * i);
        else
            job->masks[i] = (mask[0] + mask[1] + mask[2]) / 3;
        memset(job->baked + i * size, 0xFF, size); /* NaN */
        memset(job->unbaked + i * size, 0xFF, size);
        if (gn_float4_greatest(mask) > 0)
            memcpy((is_baked ? job->baked : job->unbaked) + i * size, point, size);
        has_unbaked |= !is_baked && !is_hole;
    }
    if (has_unbaked)
        job->has_unbaked = true;
}

/* Multiplies the masks by V at one set of points. */
static gn_status apply_shadow(const split *job, const gn_lighting *lighting, size_t light,
                              const char *points, gn_output output)
{
    gn_receivers set = *job->receivers;
    set.positions = set.positions ? (const float *)points : NULL;
    set.positions_double = set.positions ? NULL : (const double *)points;
    set.position_stride = set.position_row_stride = 0;
    output.values = job->live;
    GN_TRY(gn_lighting_query_shadow(lighting, light, &set, &output));
    for (size_t i = 0; i < job->count * job->channels; i++)
        job->masks[i] *= job->live[i];
    return GN_OK;
}

gn_status gn_bake_use_query(const gn_lighting *lighting, size_t light,
                            const gn_receivers *receivers, const gn_output *output)
{
    const gn_bake_use *use = lighting->bake;
    split job = {use,
                 receivers,
                 use->model->baked->masks[light],
                 output->channels,
                 receivers->width * receivers->height,
                 3 * (receivers->positions ? sizeof(float) : sizeof(double)),
                 .masks = output->values};
    job.baked = gn_allocate(lighting->context, job.count,
                            2 * job.point_size + job.channels * sizeof(float));
    if (!job.baked)
        return GN_ERROR_MEMORY;
    job.unbaked = job.baked + job.count * job.point_size;
    job.live = (float *)(job.unbaked + job.count * job.point_size);
    gn_status status = gn_parallel_for(
        lighting->context,
        &(gn_loop){.body = split_block, .data = &job, .count = gn_divide_up(job.count, BLOCK)});
    if (status == GN_OK && use->live)
        status = apply_shadow(&job, use->live, light, job.baked, *output);
    if (status == GN_OK && job.has_unbaked)
        status = apply_shadow(&job, lighting, light, job.unbaked, *output);
    gn_release(lighting->context, job.baked);
    return status;
}

/* What bounced is the light map less its direct light, which shading adds again, sharper. */
gn_float4 gn_bake_use_ambient(const gn_lighting *lighting, const gn_hit *hit, gn_float4 normal,
                              gn_shading shading, float exposure, gn_float4 ambient)
{
    const gn_bake_use *use = lighting->bake;
    const gn_baked *baked = use->model->baked;
    float uv[2];
    if (baked->pass == GN_BAKE_SHADOW || !find_uv(use->model, hit, uv))
        return ambient;
    gn_float4 value = sample(use, baked->texture, uv) * (float)baked->white;
    if (baked->pass == GN_BAKE_OCCLUSION)
        return ambient * value;
    for (size_t i = 0; i < baked->light_count; i++) {
        gn_source source = gn_lighting_source(lighting, i, shading);
        double direct =
            gn_source_irradiance(&source, gn_hit_position(hit), gn_float4_to_vec3(normal));
        value -= sample(use, baked->masks[i], uv) *
                 gn_float4_from_vec3(gn_vec3_scale(source.color, direct));
    }
    return ambient + gn_float4_positive_part(value) * exposure;
}
