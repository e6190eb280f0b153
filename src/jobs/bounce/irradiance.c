/* Irradiance at given points: a shadow query for each light, and then paths from each point. */
#include "jobs/bounce/irradiance.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "jobs/bounce/paths.h"
#include "jobs/holding.h"
#include "scene/query.h"

enum {
    BLOCK_SIZE = 4096,
    BLOCK_PATHS = 1 << 14 /* keeps cancelling prompt */
};

struct gn_irradiance {
    gn_context *context;
    const gn_lighting *lighting;
    gn_irradiance_options options;
    gn_looks *looks; /* NULL with no bounces */
    gn_gatherer gatherer;
};

static const gn_lighting no_lights;

gn_irradiance_options gn_irradiance_options_default(void)
{
    return (gn_irradiance_options){.shading = GN_SHADING_AUTO, .paths = 64};
}

gn_status gn_irradiance_check(gn_context *context, const gn_irradiance_options *options)
{
    if (!options || (unsigned)options->shading > GN_SHADING_AUTO)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "the shading is of no known kind");
    if (options->bounces > GN_MAX_BOUNCES)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "light takes 0 to %d bounces, not %u",
                       GN_MAX_BOUNCES, options->bounces);
    if (options->bounces && (options->paths < 1 || options->paths > GN_MAX_PATHS))
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "bounces need 1 to %d paths, not %u",
                       GN_MAX_PATHS, options->paths);
    return GN_OK;
}

static gn_status prepare(const gn_model *model, const gn_scene *scene, gn_irradiance *made)
{
    if (!made->options.bounces)
        return GN_OK;
    GN_TRY(gn_looks_create(model, &made->looks));
    return gn_gatherer_prepare(made->looks, scene, made->lighting, made->options.bounces,
                               &made->gatherer);
}

gn_status gn_irradiance_create(const gn_model *model, const gn_scene *scene,
                               const gn_lighting *lighting, const gn_irradiance_options *options,
                               gn_irradiance **irradiance)
{
    if (irradiance)
        *irradiance = NULL;
    if (!model || !scene || !irradiance)
        return GN_FAIL(model ? model->context : NULL, GN_ERROR_ARGUMENT,
                       "irradiance needs a model, its scene and a place for the result");
    GN_TRY(gn_irradiance_check(model->context, options));
    gn_irradiance draft = {model->context, lighting ? lighting : &no_lights, .options = *options};
    gn_irradiance *made = gn_duplicate(model->context, &draft, 1, sizeof draft);
    if (!made)
        return GN_ERROR_MEMORY;
    gn_status status = prepare(model, scene, made);
    if (status == GN_OK)
        *irradiance = made;
    else
        gn_irradiance_destroy(made);
    return status;
}

void gn_irradiance_destroy(gn_irradiance *irradiance)
{
    if (!irradiance)
        return;
    gn_gatherer_release(&irradiance->gatherer);
    gn_looks_destroy(irradiance->looks);
    gn_release(irradiance->context, irradiance);
}

typedef struct query {
    const gn_irradiance *irradiance;
    const gn_receivers *points;
    size_t count, block_size;
    float *direct, *indirect;
    gn_source emitter;
    float *visibility; /* of that */
} query;

/* False for a hole, or a receiver with no normal. */
static bool find_station(const gn_receivers *points, size_t index, gn_station *station)
{
    size_t stride = points->normal_stride ? points->normal_stride : 3 * sizeof(float);
    size_t row_stride =
        points->normal_row_stride ? points->normal_row_stride : stride * points->width;
    float xyz[3];
    memcpy(xyz,
           gn_element(points->normals, stride, row_stride, index % points->width,
                      index / points->width),
           sizeof xyz);
    gn_vec3 given = gn_vec3_from_floats(xyz), normal = gn_vec3_normalize(given);
    *station = (gn_station){gn_receivers_position(points, index), normal, normal};
    return gn_vec3_length(station->position) < 1e3 * GN_MAX_COORDINATE &&
           isnormal(gn_vec3_dot(given, given));
}

static void add_to(float *values, size_t index, gn_float4 term)
{
    if (values)
        gn_float4_store(gn_float4_load(values + 3 * index) + term, values + 3 * index);
}

static void add_direct(void *data, size_t block, void *scratch)
{
    (void)scratch;
    const query *job = data;
    gn_float4 color = gn_float4_from_vec3(job->emitter.color);
    for (size_t i = block * BLOCK_SIZE; i < gn_size_min((block + 1) * BLOCK_SIZE, job->count);
         i++) {
        gn_float4 visible = gn_float4_load(job->visibility + 3 * i);
        gn_station at;
        if (gn_float4_greatest(visible) > 0 && find_station(job->points, i, &at))
            add_to(job->direct, i,
                   color * visible *
                       (float)gn_source_irradiance(&job->emitter, at.position, at.normal));
    }
}

static gn_status add_lights(query *job)
{
    const gn_irradiance *irradiance = job->irradiance;
    const gn_lighting *lighting = irradiance->lighting;
    GN_TRY(GN_RESERVE(irradiance->context, job->visibility, 3 * job->count));
    gn_loop loop = {add_direct, job, .count = gn_divide_up(job->count, BLOCK_SIZE)};
    for (size_t i = 0; i < lighting->count; i++) {
        job->emitter = gn_lighting_source(lighting, i, irradiance->options.shading);
        gn_output output = {job->visibility, 3, .is_weighted = job->emitter.is_weighted};
        GN_TRY(gn_lighting_query_shadow(lighting, i, job->points, &output));
        GN_TRY(gn_parallel_for(irradiance->context, &loop));
    }
    return GN_OK;
}

static void add_paths(void *data, size_t block, void *scratch)
{
    (void)scratch;
    const query *job = data;
    const gn_receivers *points = job->points;
    const gn_window *window = &points->window;
    size_t row = window->whole_width ? window->whole_width : points->width;
    size_t end = gn_size_min((block + 1) * job->block_size, job->count);
    for (size_t i = block * job->block_size; i < end; i++) {
        gn_station at;
        if (!find_station(points, i, &at))
            continue;
        double given =
            points->positions ? gn_vec3_length(gn_vec3_sub(at.position, points->origin)) : 0;
        at.position = gn_vec3_step(at.position, at.flat, points->tolerance + given * 0x1p-24);
        uint64_t place = (window->y + i / points->width) * row + window->x + i % points->width;
        gn_gathered light =
            gn_gather(&job->irradiance->gatherer, &at, place, job->irradiance->options.paths);
        add_to(job->direct, i, light.emitted);
        add_to(job->indirect, i, light.bounced);
    }
}

gn_status gn_irradiance_query(const gn_irradiance *irradiance, const gn_receivers *points,
                              float *direct, float *indirect)
{
    if (!irradiance)
        return GN_ERROR_ARGUMENT;
    gn_context *context = irradiance->context;
    if (!points || (points->width && (!points->height || !points->normals ||
                                      !points->positions == !points->positions_double)))
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "irradiance needs positions with normals; a list has height 1");
    query job = {irradiance, points, points->width * points->height, .direct = direct,
                 .indirect = indirect};
    if (direct)
        memset(direct, 0, job.count * sizeof(float[3]));
    if (indirect)
        memset(indirect, 0, job.count * sizeof(float[3]));
    gn_status status = direct ? add_lights(&job) : GN_OK;
    gn_release(context, job.visibility);
    if (status != GN_OK || !irradiance->options.bounces ||
        !(indirect || irradiance->gatherer.has_emission))
        return status;
    job.block_size = gn_divide_up(BLOCK_PATHS, irradiance->options.paths);
    return gn_parallel_for(
        context,
        &(gn_loop){add_paths, &job, gn_divide_up(job.count, job.block_size), .phase = "bounces"});
}
