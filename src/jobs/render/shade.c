/* colour = base colour x (ambient + the sum over lights of light x (n.l) x V)
 * alpha  = the sum of light x (n.l) x (1 - V), over the sum of light x (n.l)
 *
 * V has a colour where the scene lets light through, and alpha then weighs it by luminance.
 * Each light takes one query for the whole view, in which unwanted pixels are holes. The receivers
 * stay a camera's view, so every technique can serve. */
#include "jobs/render/shade.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "jobs/baked.h"
#include "jobs/render/gloss.h"
#include "jobs/render/indirect.h"
#include "jobs/render/lender.h"
#include "model/baked.h"

#include <string.h>

enum {
    TASK_ROWS = 8
};

/* A facet within this cosine of turning away from the light is lifted in part. */
#define TERMINATOR_WIDTH 0.15

struct gn_shader {
    const gn_lighting *lighting;
    const gn_render_options *options;
    const gn_looks *looks; /* NULL for the catcher pass */
    gn_looks *own_looks;   /* if the options bring none */
    gn_indirect *indirect; /* NULL with no bounces */
    gn_lender *lenders;    /* one for each light, of which the skies' are used */
    size_t first_light, end_light;
    gn_ledger *ledger; /* or NULL */
    float fog;
    gn_float4 ambient, fill;
    bool has_fill, sees_through;
    gn_surface *surfaces;

    /* The receivers of one light, packed, which is the fastest form to query. */
    gn_vec3 origin;
    float (*positions)[3], (*normals)[3];
    float *irradiances; /* unshadowed, as a multiple of the light's colour */
    float *visibility;
    uint32_t channels; /* of that */
};

/* What happens between two queries. */
typedef struct step {
    const gn_shader *shader;
    const gn_view *view;
    gn_lens lens;
    const gn_hit *hits;
    const bool *wanted;
    gn_float4 *sums;
    const gn_source *queried; /* whose light is added; NULL in the first step */
    gn_float4 power;          /* of that light; see power_of */
    const gn_source *next;    /* whose receivers are placed; NULL in the last */
} step;

static gn_status allocate_buffers(const gn_model *model, const gn_scene *scene, size_t pixel_count,
                                  gn_shader *shader)
{
    gn_context *context = shader->lighting->context;
    if (shader->options->pass != GN_PASS_CATCHER) {
        if (!shader->options->looks)
            GN_TRY(gn_looks_create(model, &shader->own_looks));
        shader->looks = shader->own_looks ? shader->own_looks : shader->options->looks;
    }
    if (shader->options->pass == GN_PASS_SHADED && shader->options->bounces)
        GN_TRY(gn_indirect_create(shader->looks, scene, shader->lighting, shader->options,
                                  &shader->indirect));
    shader->lenders = gn_allocate_zeroed(context, shader->lighting->count, sizeof(gn_lender));
    if (!shader->lenders)
        return GN_ERROR_MEMORY;
    GN_TRY(GN_RESERVE(context, shader->surfaces, pixel_count));
    GN_TRY(GN_RESERVE(context, shader->positions, pixel_count));
    GN_TRY(GN_RESERVE(context, shader->normals, pixel_count));
    GN_TRY(GN_RESERVE(context, shader->irradiances, pixel_count));
    memset(shader->normals, 0, pixel_count * sizeof *shader->normals); /* holes get none */
    return GN_RESERVE(context, shader->visibility, shader->channels * pixel_count);
}

gn_status gn_shader_create(const gn_model *model, const gn_scene *scene,
                           const gn_lighting *lighting, const gn_render_options *options,
                           size_t pixel_count, gn_shader **shader)
{
    gn_bounds bounds = gn_scene_bounds(scene);
    uint32_t needs = gn_scene_needs(scene);
    gn_shader draft = {.lighting = lighting,
                       .options = options,
                       .fog = options->pass == GN_PASS_SHADED ? (float)options->fog : 0,
                       .ambient = gn_float4_from_vec3(options->ambient),
                       .fill = gn_float4_from_vec3(options->fill),
                       .has_fill = gn_vec3_length(options->fill) > 0,
                       .sees_through = options->pass == GN_PASS_SHADED && needs & GN_CAN_TRANSMIT,
                       .channels = needs & (GN_CAN_TRANSMIT | GN_CAN_SMOKE) ? 3 : 1};
    if (!gn_bounds_is_empty(bounds))
        draft.origin = gn_bounds_local_origin(bounds);
    *shader = gn_duplicate(lighting->context, &draft, 1, sizeof draft);
    if (!*shader)
        return GN_ERROR_MEMORY;
    gn_status status = allocate_buffers(model, scene, pixel_count, *shader);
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
    gn_indirect_destroy(shader->indirect);
    gn_looks_destroy(shader->own_looks);
    for (size_t i = 0; shader->lenders && i < shader->lighting->count; i++)
        gn_lender_release(context, &shader->lenders[i]);
    gn_release(context, shader->lenders);
    gn_release(context, shader->surfaces);
    gn_release(context, shader->positions);
    gn_release(context, shader->normals);
    gn_release(context, shader->irradiances);
    gn_release(context, shader->visibility);
    gn_release(context, shader);
}

/* The light that casts no shadow. */
static gn_float4 ambient_light(const step *job, const gn_hit *hit, const gn_surface *surface)
{
    const gn_shader *shader = job->shader;
    if (!shader->has_fill)
        return shader->ambient;
    gn_float4 toward_eye = gn_lens_toward_eye(&job->lens, gn_hit_position(hit));
    float cosine = fabsf(gn_float4_dot(surface->normal, toward_eye));
    if (surface->fibre_width > 0)
        cosine = sqrtf(gn_saturate(1 - cosine * cosine));
    return shader->ambient + shader->fill * cosine;
}

/* Gives the surroundings that a glossy surface mirrors, and dims the rest of it by as much. */
static gn_float4 mirror_sky(const step *job, const gn_hit *hit, gn_surface *surface)
{
    gn_float4 toward_eye = gn_lens_toward_eye(&job->lens, gn_hit_position(hit));
    gn_float4 up = gn_float4_from_vec3(gn_vec3_normalize(job->view->camera.up));
    gn_float4 sky = gn_float4_from_vec3(job->shader->options->background);
    float share = surface->gloss * gn_gloss_share(surface->normal, toward_eye);
    surface->color *= 1 - share;
    surface->passes *= 1 - share;
    return share * gn_float4_mix(job->shader->ambient / 2, sky,
                                 gn_gloss_sky(surface->normal, toward_eye, up));
}

/* What the surface emits, and what it scatters of the light from other surfaces. */
static gn_float4 global_light(const step *job, size_t pixel)
{
    const gn_shader *shader = job->shader;
    const gn_hit *hit = &job->hits[pixel];
    const gn_surface *surface = &shader->surfaces[pixel];
    size_t place = job->view->window.y * job->view->width + pixel;
    gn_float4 light = gn_emission_at(shader->looks, hit);
    if (gn_float4_greatest(surface->color) > 0)
        light += surface->color * gn_indirect_at(shader->indirect, hit, surface, place);
    return light * (float)shader->options->exposure;
}

static void begin_pixel(const step *job, gn_facet_cache *cache, size_t pixel)
{
    const gn_shader *shader = job->shader;
    const gn_hit *hit = &job->hits[pixel];
    gn_surface *surface = &shader->surfaces[pixel];
    if (shader->looks)
        gn_surface_at(shader->looks, cache, &job->lens, hit, surface);
    else
        *surface = (gn_surface){.normal = gn_float4_load(hit->normal)};
    gn_float4 mirrored = surface->gloss > 0 ? mirror_sky(job, hit, surface) : (gn_float4){0};
    job->sums[pixel] = mirrored;
    if (shader->first_light) /* the ledger has the rest */
        return;
    gn_float4 ambient = ambient_light(job, hit, surface);
    if (shader->lighting->bake && !shader->indirect) /* which is all of that, live */
        ambient =
            gn_bake_use_ambient(shader->lighting, hit, surface->normal, shader->options->shading,
                                (float)shader->options->exposure, ambient);
    job->sums[pixel] += surface->color * ambient;
    if (shader->indirect)
        job->sums[pixel] += global_light(job, pixel);
    else if (shader->lighting->bake && shader->looks &&
             gn_model_has_light_map(shader->looks->model))
        job->sums[pixel] += gn_emission_at(shader->looks, hit) * (float)shader->options->exposure;
}

/* Only a facet that is turning away from the light needs the lift. Elsewhere the receiver stays on
 * the mesh, so that cast shadows are exact. */
static void lift_receiver(const step *job, const gn_surface *surface, gn_vec3 *position,
                          gn_float4 *normal)
{
    gn_vec3 flat = gn_float4_to_vec3(*normal);
    gn_arrival arrival = gn_source_arrival(job->next, *position);
    double clearance = gn_vec3_dot(flat, arrival.direction) - arrival.spread;
    float amount = gn_saturate((float)(1 - clearance * (1 / TERMINATOR_WIDTH)));
    if (amount == 0)
        return;

    gn_vec3 lift = gn_float4_to_vec3(surface->lift * amount);
    if (job->shader->lighting->needs_view) { /* reach the same height along the pixel's ray */
        gn_vec3 toward_eye = gn_float4_to_vec3(gn_lens_toward_eye(&job->lens, *position));
        double slope = fmax(gn_vec3_dot(toward_eye, flat), 0.25);
        lift = gn_vec3_scale(toward_eye, gn_vec3_dot(lift, flat) / slope);
    }
    *position = gn_vec3_add(*position, lift);
    *normal = gn_float4_mix(*normal, surface->normal, amount);
}

/* A fibre is thinner than a pixel, so it is shaded as a whole, by its side that faces the light
 * (the diffuse term of Kajiya and Kay 1989). The receiver steps out on that side. */
static gn_float4 face_fibre(const step *job, const gn_surface *surface, gn_vec3 *position)
{
    gn_vec3 tangent = gn_float4_to_vec3(surface->normal);
    gn_vec3 toward = gn_source_arrival(job->next, *position).direction;
    gn_vec3 side = gn_vec3_normalize(gn_vec3_step(toward, tangent, -gn_vec3_dot(toward, tangent)));
    *position = gn_vec3_step(*position, side, surface->fibre_width);
    return gn_float4_from_vec3(side);
}

static void place_receiver(const step *job, size_t pixel)
{
    const gn_shader *shader = job->shader;
    const gn_surface *surface = &shader->surfaces[pixel];
    gn_vec3 position = gn_hit_position(&job->hits[pixel]);
    gn_float4 normal = gn_float4_load(job->hits[pixel].normal), facing = surface->normal;
    if (surface->fibre_width > 0)
        normal = facing = face_fibre(job, surface, &position);
    double irradiance = gn_source_irradiance(job->next, position, gn_float4_to_vec3(facing));
    if (shader->fog > 0 && !gn_source_is_distant(job->next))
        irradiance *= exp(-shader->fog * gn_source_arrival(job->next, position).distance);
    shader->irradiances[pixel] = (float)irradiance;
    if (irradiance == 0) {
        shader->positions[pixel][0] = NAN;
        return;
    }
    if (gn_float4_dot(surface->lift, surface->normal) > 0)
        lift_receiver(job, surface, &position, &normal);
    gn_vec3_to_floats(gn_vec3_sub(position, shader->origin), shader->positions[pixel]);
    gn_float4_store(normal, shader->normals[pixel]);
}

static float gleam_at(const step *job, size_t pixel)
{
    const gn_surface *surface = &job->shader->surfaces[pixel];
    gn_vec3 position = gn_hit_position(&job->hits[pixel]);
    gn_vec3 toward_light = gn_source_arrival(job->queried, position).direction;
    return surface->gloss * gn_gloss_gleam(surface->normal,
                                           gn_lens_toward_eye(&job->lens, position),
                                           gn_float4_from_vec3(toward_light));
}

/* The catcher pass sums the light that is hidden in red, and all light in green. */
static void add_light(const step *job, size_t pixel)
{
    const gn_shader *shader = job->shader;
    const gn_surface *surface = &shader->surfaces[pixel];
    const float *v = shader->visibility + shader->channels * pixel;
    gn_float4 visible = shader->channels == 3 ? gn_float4_load(v) : (gn_float4){*v, *v, *v};
    gn_float4 light = job->power * shader->irradiances[pixel];
    if (!shader->looks)
        job->sums[pixel] +=
            (gn_float4){gn_float4_dot(light, 1 - visible), light[0] + light[1] + light[2]};
    else if (surface->gloss > 0 && job->queried->kind != GN_LIGHT_SKY)
        job->sums[pixel] += light * visible * (surface->color + gleam_at(job, pixel));
    else
        job->sums[pixel] += light * visible * surface->color;
}

/* For the catcher pass, the luminance of each channel. */
static gn_float4 power_of(const gn_shader *shader, const gn_source *emitter)
{
    gn_float4 color = gn_float4_from_vec3(emitter->color);
    if (shader->looks)
        return gn_float4_from_vec3(gn_vec3_scale(emitter->color, shader->options->exposure));
    return color * gn_float4_from_vec3(GN_LUMINANCE_WEIGHTS);
}

static void finish_catcher(gn_float4 *sum)
{
    *sum = (gn_float4){(*sum)[1] > 0 ? (*sum)[0] / (*sum)[1] : 0};
}

static void step_span(const step *job, gn_facet_cache *cache, size_t pixel, size_t end)
{
    const gn_shader *shader = job->shader;
    gn_float4 background = {0};
    if (shader->looks)
        background = gn_float4_from_vec3(shader->options->background);
    if (!job->queried) /* floats whose bits are all set are NaN: holes, until they are placed */
        memset(shader->positions + pixel, 0xff, (end - pixel) * sizeof *shader->positions);

    for (; (pixel = gn_next_wanted(job->wanted, pixel, end)) < end; pixel++) {
        if (job->hits[pixel].mesh == GN_NONE) {
            job->sums[pixel] = background;
            continue;
        }
        if (job->queried)
            add_light(job, pixel);
        else
            begin_pixel(job, cache, pixel);
        if (job->next)
            place_receiver(job, pixel);
        else if (!shader->looks && shader->end_light == shader->lighting->count)
            finish_catcher(&job->sums[pixel]);
    }
}

static void step_rows(void *data, size_t task, void *cache)
{
    const step *job = data;
    if (!job->queried)
        gn_facet_cache_clear(cache);
    size_t width = job->view->width, end = gn_size_min((task + 1) * TASK_ROWS, job->view->height);
    for (size_t y = task * TASK_ROWS; y < end; y++)
        step_span(job, cache, y * width, (y + 1) * width);
}

static gn_status query_light(const step *job, size_t light, const gn_receivers *receivers,
                             const gn_output *output)
{
    const gn_shader *shader = job->shader;
    const gn_lighting *lighting = shader->lighting;
    if (gn_lender_serves(lighting, light, shader->options)) {
        gn_loan_request request = {lighting,          light,  &job->lens,     receivers,
                                   shader->positions, output, shader->options};
        const gn_camera *own = &job->view->camera, *centred = &shader->options->camera;
        if (!job->wanted)
            return gn_lender_stock(&shader->lenders[light], &request);
        if (own->shift_x != centred->shift_x || own->shift_y != centred->shift_y)
            return gn_lender_lend(&shader->lenders[light], &request);
    }
    return gn_lighting_query_lamp(lighting, light, receivers, output);
}

gn_status gn_shader_run(gn_shader *shader, const gn_view *view, const gn_hit *hits,
                        const bool *wanted, gn_float4 *colors)
{
    const gn_lighting *lighting = shader->lighting;
    step job = {.shader = shader,
                .view = view,
                .lens = gn_view_lens(view),
                .hits = hits,
                .wanted = wanted,
                .sums = colors};
    gn_loop loop = {.body = step_rows,
                    .data = &job,
                    .count = gn_divide_up(view->height, TASK_ROWS),
                    .scratch_size = sizeof(gn_facet_cache)};
    gn_receivers receivers = {
        .width = view->width,
        .height = view->height,
        .positions = shader->positions[0],
        .origin = shader->origin,
        .normals = shader->normals[0],
        .camera = &view->camera,
        .window = view->window,
        .hits = hits,
    };
    gn_output output = {.values = shader->visibility, .channels = shader->channels};
    gn_source sources[2]; /* the last and the next */
    size_t count = view->width * view->height;
    for (size_t i = shader->first_light; i < shader->end_light; i++) {
        sources[i % 2] = gn_lighting_source(lighting, i, shader->options->shading);
        job.next = &sources[i % 2];
        output.is_weighted = job.next->is_weighted;
        GN_TRY(gn_parallel_for(lighting->context, &loop));
        if (shader->ledger && i && i == shader->first_light)
            gn_ledger_read(shader->ledger, wanted, count, colors);
        GN_TRY(query_light(&job, i, &receivers, &output));
        job.queried = job.next;
        job.power = power_of(shader, job.queried);
    }
    job.next = NULL;
    GN_TRY(gn_parallel_for(lighting->context, &loop));
    return shader->ledger
               ? gn_ledger_write(lighting->context, shader->ledger, wanted, count, colors)
               : GN_OK;
}

void gn_shader_choose_lights(gn_shader *shader, size_t first, size_t end, gn_ledger *ledger)
{
    shader->first_light = first;
    shader->end_light = end;
    shader->ledger = ledger;
}

bool gn_shader_sees_through(const gn_shader *shader)
{
    return shader->sees_through;
}

gn_float4 gn_shader_passes(const gn_shader *shader, size_t pixel)
{
    return shader->surfaces[pixel].passes;
}
