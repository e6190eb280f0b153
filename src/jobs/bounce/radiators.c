/* Points are picked in proportion to the light that they emit, as nearly as a texture's value at
 * the middle of each triangle tells. */
#include "jobs/bounce/radiators.h"

#include "base/memory.h"
#include "jobs/lighting.h"
#include "model/model.h"

/* A triangle whose middle is dark may be bright elsewhere, so it keeps this share of its picks. */
#define LEAST_SHARE 0.05f

/* An instance is mounted if this many points of one side all have a surface within this share of
 * its width, and its other side faces something further off, as a ceiling lamp does. Light that
 * left it behind would come out of the gap as a halo. */
#define MOUNT_PROBES 8
#define WIDEST_GAP 0.015

typedef struct triangle {
    gn_vec3 corner, first, second; /* one corner, and the edges from it */
} triangle;

static triangle triangle_of(const gn_model_mesh *mesh, size_t index, const gn_transform *transform)
{
    gn_vec3 corners[3];
    for (size_t i = 0; i < 3; i++)
        corners[i] =
            gn_vec3_from_floats(mesh->positions + 3 * (size_t)mesh->indices[3 * index + i]);
    return (triangle){gn_transform_point(transform, gn_vec3_add(mesh->origin, corners[0])),
                      gn_transform_vector(transform, gn_vec3_sub(corners[1], corners[0])),
                      gn_transform_vector(transform, gn_vec3_sub(corners[2], corners[0]))};
}

static double area_of(triangle t)
{
    return gn_vec3_length(gn_vec3_cross(t.first, t.second)) / 2;
}

static gn_status sum_triangles(gn_radiators *radiators, uint32_t id)
{
    const gn_model *model = radiators->looks->model;
    const gn_model_mesh *mesh = &model->meshes[id];
    double *sums = gn_allocate(model->context, mesh->triangle_count, sizeof *sums), sum = 0;
    if (!sums)
        return GN_ERROR_MEMORY;
    radiators->triangle_sums[id] = sums;
    gn_float4 least = gn_float4_load(model->materials[mesh->material].emission) * LEAST_SHARE;
    gn_transform identity = gn_transform_identity();
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        gn_hit middle = {.u = 1.0f / 3, .v = 1.0f / 3, .mesh = id, .triangle = i};
        gn_float4 emission = gn_emission_at(radiators->looks, &middle) + least;
        sums[i] = sum += area_of(triangle_of(mesh, i, &identity)) * gn_float4_greatest(emission);
    }
    return GN_OK;
}

/* About what a transform multiplies areas by. */
static double area_scale(const gn_transform *transform)
{
    double sum = 0;
    for (int axis = 0; axis < 3; axis++)
        sum += gn_vec3_length(
            gn_transform_normal(transform, (gn_vec3){axis == 0, axis == 1, axis == 2}));
    return sum / 3;
}

static gn_status sum_instances(const gn_looks *looks, gn_radiators *radiators)
{
    const gn_model *model = looks->model;
    radiators->looks = looks;
    radiators->triangle_sums =
        gn_allocate_zeroed(model->context, model->mesh_count, sizeof(double *));
    if (!radiators->triangle_sums)
        return GN_ERROR_MEMORY;
    for (uint32_t i = 0; i < model->mesh_count; i++)
        if (model->meshes[i].triangle_count && gn_model_mesh_emits(model, &model->meshes[i]))
            GN_TRY(sum_triangles(radiators, i));

    double *sums = gn_allocate(model->context, model->instance_count, sizeof *sums), sum = 0;
    if (!sums)
        return GN_ERROR_MEMORY;
    for (size_t i = 0; i < model->instance_count; i++) {
        const gn_model_instance *instance = &model->instances[i];
        const double *own = radiators->triangle_sums[instance->mesh];
        if (own)
            sum += own[model->meshes[instance->mesh].triangle_count - 1] *
                   area_scale(&instance->transform);
        sums[i] = sum;
    }
    if (sum > 0)
        radiators->instance_sums = sums;
    else
        gn_release(model->context, sums);
    return GN_OK;
}

void gn_radiators_release(gn_radiators *radiators)
{
    if (!radiators->triangle_sums)
        return;
    const gn_model *model = radiators->looks->model;
    for (size_t i = 0; i < model->mesh_count; i++)
        gn_release(model->context, radiators->triangle_sums[i]);
    gn_release(model->context, (void *)radiators->triangle_sums);
    gn_release(model->context, radiators->instance_sums);
    gn_release(model->context, radiators->mountings);
}

static double term_of(const double *sums, size_t index)
{
    return sums[index] - (index ? sums[index - 1] : 0);
}

/* The term that `*share` of the whole falls in. It becomes the place within that term. */
static uint32_t pick_term(const double *sums, size_t count, double *share)
{
    double goal = fmin(*share, 1 - 0x1p-40) * sums[count - 1];
    size_t low = 0, high = count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (sums[middle] > goal)
            high = middle;
        else
            low = middle + 1;
    }
    *share = fmax(1 - (sums[low] - goal) / term_of(sums, low), 0);
    return (uint32_t)low;
}

/* The normal on the side from which the corners run counter-clockwise before any mirroring. */
static gn_vec3 front_of(const gn_model *model, const gn_hit *hit)
{
    gn_transform identity = gn_transform_identity();
    triangle t = triangle_of(&model->meshes[hit->mesh], hit->triangle, &identity);
    return gn_transform_normal(&model->instances[hit->instance].transform,
                               gn_vec3_cross(t.first, t.second));
}

static gn_hit pick_on(const gn_radiators *radiators, uint32_t index, double a, double b)
{
    const gn_model *model = radiators->looks->model;
    gn_hit hit = {.instance = index};
    const gn_model_instance *instance = &model->instances[hit.instance];
    const gn_model_mesh *mesh = &model->meshes[instance->mesh];
    hit.mesh = instance->mesh;
    hit.triangle = pick_term(radiators->triangle_sums[hit.mesh], mesh->triangle_count, &a);
    hit.u = (float)(sqrt(a) * b);
    hit.v = (float)(sqrt(a) * (1 - b));

    triangle t = triangle_of(mesh, hit.triangle, &instance->transform);
    gn_vec3 point = gn_vec3_step(gn_vec3_step(t.corner, t.first, hit.u), t.second, hit.v);
    for (int axis = 0; axis < 3; axis++)
        hit.position[axis] = gn_vec3_get(point, axis);
    gn_vec3_to_floats(gn_vec3_normalize(gn_vec3_cross(t.first, t.second)), hit.normal);
    return hit;
}

gn_hit gn_radiators_pick(const gn_radiators *radiators, double a, double b)
{
    uint32_t index =
        pick_term(radiators->instance_sums, radiators->looks->model->instance_count, &a);
    return pick_on(radiators, index, a, b);
}

static gn_status find_mounting(const gn_scene *scene, gn_radiators *radiators, uint32_t index,
                               int8_t side)
{
    const gn_model *model = radiators->looks->model;
    gn_ray rays[2 * MOUNT_PROBES];
    gn_hit hits[2 * MOUNT_PROBES];
    for (int i = 0; i < MOUNT_PROBES; i++) {
        gn_hit on = pick_on(radiators, index, (i + 0.5) / MOUNT_PROBES,
                            (i * 3 % MOUNT_PROBES + 0.5) / MOUNT_PROBES);
        const double *sums = radiators->triangle_sums[on.mesh];
        double area = area_of(
            triangle_of(&model->meshes[on.mesh], on.triangle, &model->instances[index].transform));
        double whole =
            area * sums[model->meshes[on.mesh].triangle_count - 1] / term_of(sums, on.triangle);
        gn_vec3 gap =
            gn_vec3_scale(gn_vec3_normalize(front_of(model, &on)), side * WIDEST_GAP * sqrt(whole));
        if (!isnormal(gn_vec3_dot(gap, gap)))
            return GN_OK;
        rays[i] = (gn_ray){gn_vec3_step(gn_hit_position(&on), gap, 0.01), gap};
        rays[MOUNT_PROBES + i] =
            (gn_ray){gn_vec3_step(gn_hit_position(&on), gap, -0.01), gn_vec3_scale(gap, -1)};
    }
    GN_TRY(gn_scene_trace(scene, rays, GN_COUNT(rays), hits));
    for (const gn_hit *hit = hits; hit < hits + MOUNT_PROBES; hit++)
        if (!(hit->distance < 1) || hit->instance == index || !(hit[MOUNT_PROBES].distance > 1) ||
            hit[MOUNT_PROBES].mesh == GN_NONE ||
            gn_float4_greatest(gn_matter_at(radiators->looks, hit).passes) > 0)
            return GN_OK;
    radiators->mountings[index] = side;
    return GN_OK;
}

gn_status gn_radiators_find(const gn_looks *looks, const gn_scene *scene, gn_radiators *radiators)
{
    const gn_model *model = looks->model;
    GN_TRY(sum_instances(looks, radiators));
    radiators->mountings =
        gn_allocate_zeroed(model->context, model->instance_count, sizeof(int8_t));
    if (!radiators->mountings)
        return GN_ERROR_MEMORY;
    for (uint32_t i = 0; radiators->instance_sums && i < model->instance_count; i++)
        for (int side = -1; side <= 1; side += 2)
            if (term_of(radiators->instance_sums, i) > 0 && !radiators->mountings[i])
                GN_TRY(find_mounting(scene, radiators, i, (int8_t)side));
    return GN_OK;
}

gn_float4 gn_radiators_emission(const gn_radiators *radiators, const gn_hit *hit, gn_vec3 toward)
{
    int8_t side = radiators->mountings[hit->instance];
    if (side && side * gn_vec3_dot(front_of(radiators->looks->model, hit),
                                   gn_vec3_sub(toward, gn_hit_position(hit))) >
                    0)
        return (gn_float4){0};
    return gn_emission_at(radiators->looks, hit);
}

double gn_radiators_density(const gn_radiators *radiators, const gn_hit *hit)
{
    const gn_model *model = radiators->looks->model;
    const gn_model_mesh *mesh = &model->meshes[hit->mesh];
    const double *sums = radiators->triangle_sums[hit->mesh], *instances = radiators->instance_sums;
    if (!sums || !instances)
        return 0;
    double chance = term_of(instances, hit->instance) / instances[model->instance_count - 1] *
                    term_of(sums, hit->triangle) / sums[mesh->triangle_count - 1];
    double area =
        area_of(triangle_of(mesh, hit->triangle, &model->instances[hit->instance].transform));
    return chance > 0 && area > 0 ? chance / area : 0;
}
