/* Several lights as one: their shadows are prepared together, and their V blended by brightness. */
#include "jobs/lighting.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "jobs/baked.h"
#include "model/baked.h"
#include "techniques/technique.h"

#include <gnomon/animation.h>
#include <gnomon/bake.h>

enum {
    BLOCK_SIZE = 4096
};

/* Lights that are all black then still count, and equally. */
#define LEAST_WEIGHT 1e-200

/* A light whose angular radius has a smaller sine than this changes no shading by over 2%. */
#define WIDEST_CENTRED 0.087

/* `model` may be NULL. If its pose has a shutter, the shadows get that. */
static gn_status create(gn_context *context, const gn_model *model, const gn_scene *scene,
                        const gn_light *lights, size_t count, const gn_technique *technique,
                        bool is_on_cpu, gn_lighting **lighting)
{
    *lighting = NULL;
    if (count ? !lights : !(model && gn_model_has_light_map(model)))
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "a lighting needs at least one light");
    gn_lighting *made = gn_allocate_zeroed(context, 1, sizeof *made + count * sizeof(gn_lamp));
    if (!made)
        return GN_ERROR_MEMORY;
    made->context = context;
    made->bounds = gn_scene_bounds(scene);
    made->technique = technique ? *technique : gn_technique_default(GN_TECHNIQUE_RAY);
    for (; made->count < count; made->count++) {
        gn_lamp *lamp = &made->lamps[made->count];
        gn_shutter shutter;
        bool is_blurred = model && gn_model_shutter(model, made->count, &shutter);
        gn_status status =
            is_on_cpu
                ? gn_shadow_create_on_cpu(scene, &lights[made->count], technique, &lamp->shadow)
                : gn_shadow_create_blurred(scene, &lights[made->count], technique,
                                           is_blurred ? &shutter : NULL, &lamp->shadow);
        if (status != GN_OK) {
            gn_lighting_destroy(made);
            return status;
        }
        lamp->is_blurred = is_blurred;
        lamp->light = lights[made->count];
        lamp->emitter = gn_source_of(&lights[made->count]);
    }
    made->needs_view =
        technique && !(gn_technique_describe(technique->kind)->capabilities & GN_CAN_QUERY_POINTS);
    *lighting = made;
    return GN_OK;
}

gn_status gn_lighting_create(gn_context *context, const gn_scene *scene, const gn_light *lights,
                             size_t count, const gn_technique *technique, gn_lighting **lighting)
{
    return create(context, NULL, scene, lights, count, technique, false, lighting);
}

gn_status gn_lighting_create_on_cpu(gn_context *context, const gn_scene *scene,
                                    const gn_light *lights, size_t count, const gn_technique *ray,
                                    gn_lighting **lighting)
{
    return create(context, NULL, scene, lights, count, ray, true, lighting);
}

gn_status gn_lighting_create_for_model(const gn_model *model, const gn_scene *scene,
                                       const gn_technique *technique, gn_lighting **lighting)
{
    return create(model->context, model, scene, model->lights, model->light_count, technique, false,
                  lighting);
}

void gn_lighting_destroy(gn_lighting *lighting)
{
    if (!lighting)
        return;
    for (size_t i = 0; i < lighting->count; i++)
        gn_shadow_destroy(lighting->lamps[i].shadow);
    gn_bake_use_destroy(lighting->context, lighting->bake);
    gn_release(lighting->context, lighting);
}

const gn_shadow *gn_lighting_shadow(const gn_lighting *lighting, size_t light)
{
    return light < lighting->count ? lighting->lamps[light].shadow : NULL;
}

gn_source gn_lighting_source(const gn_lighting *lighting, size_t light, gn_shading shading)
{
    gn_source source = lighting->lamps[light].emitter;
    gn_vec3 nearest = gn_bounds_nearest_point(lighting->bounds, source.position);
    double distance =
        gn_source_is_distant(&source) ? 1 : gn_vec3_length(gn_vec3_sub(nearest, source.position));
    bool is_wide = source.extent > WIDEST_CENTRED * distance;
    source.is_sampled = source.kind != GN_LIGHT_SKY && source.radius > 0 &&
                        (shading == GN_SHADING_SAMPLED || (shading == GN_SHADING_AUTO && is_wide));
    source.is_weighted =
        source.is_sampled &&
        gn_context_capabilities(lighting->context, lighting->technique.kind) & GN_CAN_WEIGH_LIGHT;
    return source;
}

gn_status gn_lighting_focus(gn_lighting *lighting, const gn_focus *focus)
{
    for (size_t i = 0; i < lighting->count; i++)
        GN_TRY(gn_shadow_focus(lighting->lamps[i].shadow, focus));
    return lighting->bake && lighting->bake->live ? gn_lighting_focus(lighting->bake->live, focus)
                                                  : GN_OK;
}

gn_receivers gn_receivers_of_view(const gn_view *view, const gn_hit *hits)
{
    return (gn_receivers){
        .width = view->width,
        .height = view->height,
        .positions_double = hits->position,
        .position_stride = sizeof *hits,
        .normals = hits->normal,
        .normal_stride = sizeof *hits,
        .camera = &view->camera,
        .window = view->window,
        .hits = hits,
    };
}

static gn_status check_positions(const gn_lighting *lighting, const gn_receivers *points)
{
    if (!points || (points->width && !points->positions && !points->positions_double))
        return GN_FAIL(lighting->context, GN_ERROR_ARGUMENT, "a lighting needs positions");
    return GN_OK;
}

gn_vec3 gn_receivers_position(const gn_receivers *points, size_t index)
{
    size_t stride = points->position_stride;
    if (stride == 0)
        stride = 3 * (points->positions ? sizeof(float) : sizeof(double));
    size_t offset = index * stride;
    if (points->position_row_stride)
        offset =
            index / points->width * points->position_row_stride + index % points->width * stride;
    if (points->positions)
        return gn_vec3_add(points->origin,
                           gn_vec3_from_floats(points->positions + offset / sizeof(float)));
    const double *xyz = points->positions_double + offset / sizeof(double);
    return gn_vec3_add(points->origin, (gn_vec3){xyz[0], xyz[1], xyz[2]});
}

gn_status gn_lighting_focus_on_points(gn_lighting *lighting, const gn_receivers *points,
                                      const gn_view *view)
{
    GN_TRY(check_positions(lighting, points));
    gn_bounds bounds = gn_bounds_empty();
    for (size_t i = 0; i < points->width * points->height; i++) {
        gn_vec3 position = gn_receivers_position(points, i);
        if (gn_vec3_is_finite(position))
            bounds = gn_bounds_include(bounds, position);
    }
    return gn_lighting_focus(lighting,
                             &(gn_focus){view, gn_bounds_is_empty(bounds) ? NULL : &bounds});
}

typedef struct blend {
    const gn_receivers *points;
    const gn_source *emitter;
    size_t count, channels;
    float *mean;     /* of the lights so far */
    double *weights; /* their sum */
    float *added;
} blend;

/* A running mean stays exactly 0 or 1 where all lights agree, and so on holes. */
static void blend_block(void *data, size_t block, void *scratch)
{
    (void)scratch;
    const blend *job = data;
    size_t end = gn_size_min((block + 1) * BLOCK_SIZE, job->count);
    for (size_t i = block * BLOCK_SIZE; i < end; i++) {
        gn_arrival arrival = gn_source_arrival(job->emitter, gn_receivers_position(job->points, i));
        double weight = job->emitter->luminance * arrival.falloff + LEAST_WEIGHT;
        double share = weight / (job->weights[i] += weight);
        for (size_t k = i * job->channels; k < (i + 1) * job->channels; k++)
            job->mean[k] = share < 1
                               ? (float)(job->mean[k] + share * (job->added[k] - job->mean[k]))
                               : job->added[k];
    }
}

gn_status gn_lighting_query_lamp(const gn_lighting *lighting, size_t light,
                                 const gn_receivers *receivers, const gn_output *output)
{
    if (lighting->bake && receivers->hits && light < gn_model_baked_lights(lighting->bake->model))
        return gn_bake_use_query(lighting, light, receivers, output);
    return gn_shadow_query_into(lighting->lamps[light].shadow, receivers, output);
}

static gn_status query_lamp(const gn_lighting *lighting, size_t light, const gn_receivers *points,
                            size_t channels,
                            float *values) /* NOLINT(readability-non-const-parameter) */
{
    gn_output output = {.values = values, .channels = (uint32_t)channels};
    return gn_lighting_query_lamp(lighting, light, points, &output);
}

static gn_status blend_lamps(const gn_lighting *lighting, blend *job)
{
    gn_loop loop = {
        .body = blend_block, .data = job, .count = gn_divide_up(job->count, BLOCK_SIZE)};
    for (size_t i = 0; i < lighting->count; i++) {
        GN_TRY(gn_progress(lighting->context, "lights", (double)i / (double)lighting->count));
        GN_TRY(query_lamp(lighting, i, job->points, job->channels, job->added));
        job->emitter = &lighting->lamps[i].emitter;
        GN_TRY(gn_parallel_for(lighting->context, &loop));
    }
    return gn_progress(lighting->context, "lights", 1);
}

gn_status gn_lighting_query(const gn_lighting *lighting, const gn_receivers *points,
                            uint32_t channels, float *visibility)
{
    gn_context *context = lighting->context;
    GN_TRY(check_positions(lighting, points));
    if (channels != 1 && channels != 3)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "a query has 1 or 3 channels, not %u", channels);
    if (lighting->count == 1)
        return query_lamp(lighting, 0, points, channels, visibility);

    size_t count = points->width * points->height;
    blend job = {.points = points, .count = count, .channels = channels, .mean = visibility};
    job.weights = gn_allocate_zeroed(context, count, sizeof(double));
    job.added = job.weights ? gn_allocate(context, count, channels * sizeof(float)) : NULL;
    gn_status status = job.added ? blend_lamps(lighting, &job) : GN_ERROR_MEMORY;
    gn_release(context, job.weights);
    gn_release(context, job.added);
    return status;
}
