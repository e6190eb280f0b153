/* Several lights as one: their shadows are prepared together, and their V blended by brightness. */
#include "jobs/lighting.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "jobs/baked.h"
#include "jobs/holding.h"
#include "model/baked.h"
#include "scene/world.h"

#include <gnomon/animation.h>
#include <gnomon/bake.h>

enum {
    BLOCK_SIZE = 4096
};

#define BUDGET (192.0 * (1 << 20)) /* bytes: about three lamps' maps */

/* Lights that are all black then still count, and equally. */
#define LEAST_WEIGHT 1e-200

/* A light whose angular radius has a smaller sine than this changes no shading by over 2%. */
#define WIDEST_CENTRED 0.087

/* `model` may be NULL. If its pose has a shutter, the shadows get that. */
static gn_status add_lamps(const gn_model *model, const gn_light *lights, size_t count,
                           gn_lighting *lighting)
{
    for (size_t i = 0; i < count; i++) {
        GN_TRY(gn_light_check(lighting->context, &lights[i]));
        gn_lamp *lamp = &lighting->lamps[lighting->count++];
        lamp->light = lights[i];
        lamp->emitter = gn_source_of(&lights[i]);
        gn_shutter *shutter = &lamp->shutter;
        lamp->is_blurred = model && gn_model_shutter(model, i, shutter);
        if (!shutter->light_keys)
            continue;
        shutter->light_keys = gn_duplicate(lighting->context, shutter->light_keys,
                                           shutter->light_key_count, sizeof(gn_light_key));
        if (!shutter->light_keys)
            return GN_ERROR_MEMORY;
    }
    return gn_lighting_hold(lighting, 0, &(size_t){0});
}

static gn_status create(gn_context *context, const gn_model *model, const gn_scene *scene,
                        const gn_light *lights, size_t count, const gn_technique *technique,
                        bool is_on_cpu, gn_lighting **lighting)
{
    *lighting = NULL;
    if (count ? !lights : !(model && gn_model_has_light_map(model)))
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "a lighting needs at least one light");
    gn_world *world;
    GN_TRY(gn_scene_world(scene, &world));
    gn_lighting *made = gn_allocate_zeroed(context, 1, sizeof *made + count * sizeof(gn_lamp));
    if (!made)
        return GN_ERROR_MEMORY;
    made->context = context;
    made->world = gn_world_retain(world);
    made->bounds = gn_scene_bounds(scene);
    made->technique = technique ? *technique : gn_technique_default(GN_TECHNIQUE_RAY);
    made->is_on_cpu = is_on_cpu;
    made->budget = BUDGET;
    pthread_mutex_init(&made->lock, NULL);
    gn_status status = add_lamps(model, lights, count, made);
    if (status != GN_OK) {
        gn_lighting_destroy(made);
        return status;
    }
    const gn_technique_info *info = gn_technique_describe(made->technique.kind);
    made->needs_view = info && !(info->capabilities & GN_CAN_QUERY_POINTS);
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
    for (size_t i = 0; i < lighting->count; i++) {
        gn_shadow_destroy(lighting->lamps[i].shadow);
        gn_release(lighting->context, (void *)lighting->lamps[i].shutter.light_keys);
    }
    gn_world_release(lighting->world);
    pthread_mutex_destroy(&lighting->lock);
    gn_bake_use_destroy(lighting->context, lighting->bake);
    gn_release(lighting->context, lighting);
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
    return gn_lighting_query_shadow(lighting, light, receivers, output);
}

static gn_status blend_lamps(const gn_lighting *lighting, blend *job)
{
    gn_loop loop = {
        .body = blend_block, .data = job, .count = gn_divide_up(job->count, BLOCK_SIZE)};
    gn_output output = {job->added, .channels = (uint32_t)job->channels};
    for (size_t i = 0; i < lighting->count; i++) {
        GN_TRY(gn_progress(lighting->context, "lights", (double)i / (double)lighting->count));
        GN_TRY(gn_lighting_query_lamp(lighting, i, job->points, &output));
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
        return gn_lighting_query_lamp(lighting, 0, points,
                                      &(gn_output){visibility, .channels = channels});

    size_t count = points->width * points->height;
    blend job = {.points = points, .count = count, .channels = channels, .mean = visibility};
    job.weights = gn_allocate_zeroed(context, count, sizeof(double));
    job.added = job.weights ? gn_allocate(context, count, channels * sizeof(float)) : NULL;
    gn_status status = job.added ? blend_lamps(lighting, &job) : GN_ERROR_MEMORY;
    gn_release(context, job.weights);
    gn_release(context, job.added);
    return status;
}
