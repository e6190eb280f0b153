/* colour = base colour x (ambient + the sum over lights of light x (n.l) x V)
 * alpha  = the sum of light x (n.l) x (1 - V), over the sum of light x (n.l)
 *
 * Each light takes one query for the whole view, in which unwanted pixels are holes. The receivers
 * stay a camera's view, so every technique can serve. */
#include "jobs/shade.h"

#include "base/memory.h"
#include "base/parallel.h"

enum {
    TASK_ROWS = 4
};

/* A facet within this cosine of turning away from the light is lifted in part. */
#define TERMINATOR_WIDTH 0.15

typedef struct receiver {
    double position[3];
    float normal[3];
    float irradiance; /* unshadowed, as a multiple of the light's colour */
} receiver;

struct gn_shader {
    const gn_lighting *lighting;
    const gn_render_options *options;
    gn_looks *looks; /* NULL for the catcher pass */
    gn_surface *surfaces;
    receiver *receivers;
    float *visibility;
};

/* What happens between two queries. */
typedef struct step {
    const gn_shader *shader;
    const gn_view *view;
    gn_lens lens;
    const gn_hit *hits;
    const bool *wanted;
    gn_float4 *sums;
    const gn_emitter *queried; /* whose light is added; NULL in the first step */
    const gn_emitter *next;    /* whose receivers are placed; NULL in the last */
} step;

static gn_status allocate_buffers(const gn_model *model, size_t pixel_count, gn_shader *shader)
{
    gn_context *context = shader->lighting->context;
    if (shader->options->pass == GN_PASS_SHADED)
        GN_TRY(gn_looks_create(model, &shader->looks));
    GN_TRY(GN_RESERVE(context, shader->surfaces, pixel_count));
    GN_TRY(GN_RESERVE(context, shader->receivers, pixel_count));
    return GN_RESERVE(context, shader->visibility, pixel_count);
}

gn_status gn_shader_create(const gn_model *model, const gn_lighting *lighting,
                           const gn_render_options *options, size_t pixel_count, gn_shader **shader)
{
    *shader =
        gn_duplicate(lighting->context, &(gn_shader){.lighting = lighting, .options = options}, 1,
                     sizeof **shader);
    if (!*shader)
        return GN_ERROR_MEMORY;
    gn_status status = allocate_buffers(model, pixel_count, *shader);
    if (status != GN_OK) {
        gn_shader_destroy(*shader);
        *shader = NULL;
    }
    return status;
}

void gn_shader_destroy(gn_shader *shader)
{
    if (!shader)
        return;
    gn_context *context = shader->lighting->context;
    gn_looks_destroy(shader->looks);
    gn_release(context, shader->surfaces);
    gn_release(context, shader->receivers);
    gn_release(context, shader->visibility);
    gn_release(context, shader);
}

/* The light that casts no shadow. */
static gn_float4 ambient_light(const step *job, const gn_hit *hit, const gn_surface *surface)
{
    const gn_render_options *options = job->shader->options;
    gn_float4 ambient = gn_float4_from_vec3(options->ambient);
    if (options->fill == 0)
        return ambient;
    gn_vec3 toward_eye = gn_lens_toward_eye(&job->lens, gn_hit_position(hit));
    double cosine = gn_vec3_dot(gn_float4_to_vec3(surface->normal), toward_eye);
    return ambient + (gn_float4){1, 1, 1} * (float)(options->fill * fabs(cosine));
}

static void begin_pixel(const step *job, gn_facet_cache *cache, size_t pixel)
{
    const gn_shader *shader = job->shader;
    const gn_hit *hit = &job->hits[pixel];
    gn_surface *surface = &shader->surfaces[pixel];
    *surface = shader->looks ? gn_surface_at(shader->looks, cache, &job->lens, hit)
                             : (gn_surface){.normal = gn_float4_load(hit->normal)};
    job->sums[pixel] = shader->looks ? ambient_light(job, hit, surface) : (gn_float4){0};
}

/* Only a facet that is turning away from the light needs the lift. Elsewhere the receiver stays on
 * the mesh, so that cast shadows are exact. */
static void lift_receiver(const step *job, const gn_hit *hit, const gn_surface *surface,
                          receiver *placed)
{
    gn_vec3 position = gn_hit_position(hit), flat = gn_vec3_from_floats(hit->normal);
    gn_arrival arrival = gn_emitter_arrival(job->next, position);
    double clearance = gn_vec3_dot(flat, arrival.direction) - arrival.spread;
    float amount = gn_saturate((float)(1 - clearance * (1 / TERMINATOR_WIDTH)));
    if (amount == 0)
        return;

    gn_vec3 lift = gn_float4_to_vec3(surface->lift * amount);
    if (job->shader->lighting->needs_view) { /* reach the same height along the pixel's ray */
        gn_vec3 toward_eye = gn_lens_toward_eye(&job->lens, position);
        double slope = fmax(gn_vec3_dot(toward_eye, flat), 0.25);
        lift = gn_vec3_scale(toward_eye, gn_vec3_dot(lift, flat) / slope);
    }
    placed->position[0] += lift.x;
    placed->position[1] += lift.y;
    placed->position[2] += lift.z;
    gn_float4_store(gn_float4_mix(gn_float4_load(hit->normal), surface->normal, amount),
                    placed->normal);
}

static void place_receiver(const step *job, size_t pixel)
{
    const gn_hit *hit = &job->hits[pixel];
    const gn_surface *surface = &job->shader->surfaces[pixel];
    receiver *placed = &job->shader->receivers[pixel];
    double irradiance =
        gn_emitter_irradiance(job->next, gn_hit_position(hit), gn_float4_to_vec3(surface->normal));
    *placed = (receiver){
        {irradiance > 0 ? hit->position[0] : NAN, hit->position[1], hit->position[2]},
        {hit->normal[0], hit->normal[1], hit->normal[2]},
        (float)irradiance,
    };
    if (irradiance > 0 && gn_float4_dot(surface->lift, surface->normal) > 0)
        lift_receiver(job, hit, surface, placed);
}

/* `power` is the light's colour or, for the catcher pass, its luminance. That pass sums the light
 * that is hidden in red, and all light in green. */
static void add_light(const step *job, gn_float4 power, size_t pixel)
{
    const gn_shader *shader = job->shader;
    float visible = shader->visibility[pixel];
    gn_float4 share =
        shader->looks ? (gn_float4){visible, visible, visible} : (gn_float4){1 - visible, 1};
    job->sums[pixel] += power * share * shader->receivers[pixel].irradiance;
}

static gn_float4 power_of(const gn_shader *shader, const gn_emitter *emitter)
{
    if (shader->looks)
        return gn_float4_from_vec3(gn_vec3_scale(emitter->color, shader->options->exposure));
    return (gn_float4){1, 1} * (float)emitter->luminance;
}

static void finish_pixel(const step *job, size_t pixel)
{
    gn_float4 *sum = &job->sums[pixel];
    if (job->shader->looks)
        *sum *= job->shader->surfaces[pixel].color;
    else
        *sum = (gn_float4){(*sum)[1] > 0 ? (*sum)[0] / (*sum)[1] : 0};
}

static void step_rows(void *data, size_t task, void *cache)
{
    const step *job = data;
    const gn_shader *shader = job->shader;
    gn_float4 power = {0}, background = {0};
    if (job->queried)
        power = power_of(shader, job->queried);
    else
        gn_facet_cache_clear(cache);
    if (shader->looks)
        background = gn_float4_from_vec3(shader->options->background);

    size_t width = job->view->width;
    size_t end = width * gn_size_min((task + 1) * TASK_ROWS, job->view->height);
    for (size_t pixel = width * task * TASK_ROWS; pixel < end; pixel++) {
        bool is_wanted = !job->wanted || job->wanted[pixel];
        if (!is_wanted || job->hits[pixel].mesh == GN_NONE) {
            if (!job->queried)
                shader->receivers[pixel] = (receiver){.position = {NAN, NAN, NAN}};
            if (is_wanted)
                job->sums[pixel] = background;
            continue;
        }
        if (job->queried)
            add_light(job, power, pixel);
        else
            begin_pixel(job, cache, pixel);
        if (job->next)
            place_receiver(job, pixel);
        else
            finish_pixel(job, pixel);
    }
}

gn_status gn_shader_run(gn_shader *shader, const gn_view *view, const gn_hit *hits,
                        const bool *wanted, gn_float4 *colors)
{
    const gn_lighting *lighting = shader->lighting;
    step job = {shader, view, gn_view_lens(view), hits, wanted, colors, NULL, NULL};
    gn_loop loop = {.body = step_rows,
                    .data = &job,
                    .count = gn_divide_up(view->height, TASK_ROWS),
                    .scratch_size = sizeof(gn_facet_cache)};
    gn_receivers receivers = {
        .width = view->width,
        .height = view->height,
        .positions_double = shader->receivers->position,
        .position_stride = sizeof(receiver),
        .normals = shader->receivers->normal,
        .normal_stride = sizeof(receiver),
        .camera = lighting->needs_view ? &view->camera : NULL, /* else lifts leave the rays */
        .window = view->window,
    };
    for (size_t i = 0; i < lighting->count; i++) {
        job.next = &lighting->lamps[i].emitter;
        GN_TRY(gn_parallel_for(lighting->context, &loop));
        GN_TRY(gn_shadow_query(lighting->lamps[i].shadow, &receivers, shader->visibility));
        job.queried = job.next;
    }
    job.next = NULL;
    return gn_parallel_for(lighting->context, &loop);
}
