/* Fills a bake's layers. Each is shaded at one point a texel, guarded against leaks, shaded again
 * more finely along shadow edges, stitched and padded. All shading is by shadow queries, so any
 * technique and device that takes loose points will serve. */
#include "jobs/bake/bake.h"

#include "base/parallel.h"
#include "jobs/holding.h"
#include "model/animation/animation.h"
#include "model/model.h"

#include <gnomon/irradiance.h>

#include <string.h>

#define OCCLUSION_REACH 0.1 /* of the diagonal of all that is baked */
#define WHITE_SHARE 0.99    /* of the lit points are no brighter than white */

enum {
    BATCH = 1 << 18,
    LARGE_BATCH = 1 << 21, /* where each batch has to make some lights' shadows anew */
    NOTICEABLE_RIM = 16,   /* texels */
    WHITE_SHIFT = 19,      /* leaves a float's exponent and four more bits */
    WHITE_CLASSES = 1 << (31 - WHITE_SHIFT)
};

typedef struct runner {
    gn_baker *baker;
    gn_context *context;
    gn_bake_options options;
    const gn_scene *scene;
    gn_scene *own_scene; /* without what moves */
    gn_lighting *lighting;
    gn_lighting *fine_lighting; /* for the samples of a texel, if they can share out its rays */
    gn_irradiance *irradiance;
    size_t layers_done, layer_count, rim_count;

    /* For a batch of points. */
    size_t batch;
    float *positions, *normals, *values, *indirect;
    uint8_t *marks;
    uint32_t *chosen; /* texels */
    bool *is_away;    /* of each triangle */
} runner;

const char *const *gn_bake_pass_names(void)
{
    static const char *const names[] = {"auto", "ao", "shadow", "light", NULL};
    return names;
}

gn_bake_options gn_bake_options_default(void)
{
    return (gn_bake_options){.technique = gn_technique_default(GN_TECHNIQUE_RAY),
                             .paths = gn_irradiance_options_default().paths,
                             .texel_samples = 8};
}

static size_t whole_bands(size_t count)
{
    return gn_divide_up(count, GN_FOLD_BAND) * GN_FOLD_BAND;
}

static gn_status query(const runner *r, const gn_lighting *lighting, const gn_bake_layer *layer,
                       const gn_receivers *points)
{
    const gn_bake *bake = &r->baker->shown;
    if (layer != &bake->result)
        return gn_lighting_query_shadow(
            lighting, (size_t)(layer - bake->masks), points,
            &(gn_output){.values = r->values, .channels = layer->channels});
    if (bake->pass != GN_BAKE_LIGHT)
        return gn_lighting_query(lighting, points, layer->channels, r->values);
    GN_TRY(gn_irradiance_query(r->irradiance, points, r->values, r->indirect));
    for (size_t i = 0; r->indirect && i < 3 * points->width * points->height; i++)
        r->values[i] += r->indirect[i];
    return GN_OK;
}

/* Gives each place the mean of its samples, of which `values` has `count` from `first` on. */
static void store(const gn_bake_layer *layer, const gn_point_list *list, size_t first, size_t count,
                  const float *values)
{
    size_t channels = layer->channels, samples = list->samples;
    if (list->texels && samples * channels == 1) {
        for (size_t i = 0; i < count; i++)
            layer->values[list->texels[first + i]] = values[gn_fold(i)];
        return;
    }
    for (size_t i = 0, number = first / samples; i < count; i += samples, number++)
        for (size_t channel = 0; channel < channels; channel++) {
            float sum = 0;
            for (size_t j = i; j < i + samples; j++)
                sum += values[gn_fold(j) * channels + channel];
            layer->values[(list->texels ? list->texels[number] : number) * channels + channel] =
                sum / (float)samples;
        }
}

static gn_status shade(const runner *r, const gn_bake_layer *layer, const uint32_t *texels,
                       size_t place_count, uint32_t samples)
{
    const gn_baker *baker = r->baker;
    gn_point_list list = {baker, texels, samples, place_count * samples, .is_folded = true};
    gn_receivers points = {.width = GN_FOLD_WIDTH,
                           .positions = r->positions,
                           .origin = baker->sheet.origin,
                           .normals = r->normals,
                           .tolerance =
                               baker->sheet.reach * 0x1p-23}; /* the sheet was rounded too */
    size_t batch = r->batch - r->batch % (GN_FOLD_BAND * samples);
    for (size_t first = 0; first < list.count; first += batch) {
        double done = samples > 1 ? 1 : (double)first / (double)list.count;
        GN_TRY(gn_progress(r->context, "bake",
                           ((double)r->layers_done + 0.99 * done) / (double)r->layer_count));
        size_t count = gn_size_min(list.count - first, batch), end = whole_bands(count);
        points.height = end / GN_FOLD_WIDTH;
        points.window = (gn_window){0, first / GN_FOLD_WIDTH, GN_FOLD_WIDTH,
                                    whole_bands(list.count) / GN_FOLD_WIDTH};
        memset(r->positions + 3 * (end - GN_FOLD_BAND), 0xFF,
               GN_FOLD_BAND * sizeof(float[3])); /* holes */
        memset(r->normals + 3 * (end - GN_FOLD_BAND), 0, GN_FOLD_BAND * sizeof(float[3]));
        GN_TRY(gn_point_list_place(&list, first, count, r->positions, r->normals));
        GN_TRY(query(r, samples > 1 && r->fine_lighting ? r->fine_lighting : r->lighting, layer,
                     &points));
        store(layer, &list, first, count, r->values);
    }
    return GN_OK;
}

/* Whether a sun is wholly below the horizon, by each normal that the triangle may be shaded with.
 */
static bool is_turned_away(const gn_sheet *sheet, size_t triangle, gn_float4 toward, float sine)
{
    bool is_away = gn_float4_dot(sheet->facets[triangle], toward) < -sine;
    for (size_t corner = 3 * triangle; is_away && corner < 3 * triangle + 3; corner++) {
        gn_float4 normal = gn_float4_load(sheet->normals + 3 * (size_t)sheet->indices[corner]);
        normal *= copysignf(1, gn_float4_dot(normal, sheet->facets[triangle]));
        is_away = gn_float4_dot(normal, toward) <= -sine * gn_float4_dot(normal, normal);
    }
    return is_away;
}

/* About half of a model faces away from a sun, and needs no points for its mask. */
static gn_status shade_sunlit(runner *r, const gn_bake_layer *layer, const gn_light *sun)
{
    const gn_coverage *texels = &r->baker->texels;
    const gn_sheet *sheet = texels->sheet;
    GN_TRY(GN_RESERVE(r->context, r->chosen, texels->count));
    GN_TRY(GN_RESERVE(r->context, r->is_away, sheet->triangle_count));
    gn_float4 toward = gn_float4_from_vec3(gn_vec3_normalize(sun->toward));
    float sine = (float)sin(gn_radians(sun->angle) / 2) + 1e-3f;
    for (size_t i = 0; i < sheet->triangle_count; i++)
        r->is_away[i] = is_turned_away(sheet, i, toward, sine);
    size_t count = 0;
    for (size_t i = 0; i < texels->count; i++) {
        r->chosen[count] = texels->order[i];
        count += !r->is_away[texels->owners[texels->order[i]]];
    }
    return shade(r, layer, r->chosen, count, 1);
}

/* A few texels next to a lamp may be far brighter than all the rest, and are left to clip. */
static double find_white(const gn_bake_layer *layer, size_t place_count)
{
    uint32_t counts[WHITE_CLASSES] = {0}, lit = 0, bits;
    for (size_t i = 0; i < place_count; i++) {
        float brightest = gn_float4_greatest(gn_float4_load(layer->values + 3 * i));
        if (!(brightest > 0 && brightest < INFINITY))
            continue;
        memcpy(&bits, &brightest, sizeof bits);
        counts[(bits - 1) >> WHITE_SHIFT]++;
        lit++;
    }
    uint32_t classes = 0;
    for (uint32_t sum = 0; sum < WHITE_SHARE * lit;)
        sum += counts[classes++];
    float white;
    bits = classes << WHITE_SHIFT;
    memcpy(&white, &bits, sizeof white);
    return lit ? white : 1;
}

static gn_status smooth_edges(runner *r, const gn_bake_layer *layer)
{
    const gn_coverage *texels = &r->baker->texels;
    size_t count = 0;
    for (size_t i = 0; i < texels->count; i++) {
        if ((r->marks[texels->order[i]] & (GN_TEXEL_ON_EDGE | GN_TEXEL_GUARDED)) !=
            GN_TEXEL_ON_EDGE)
            continue;
        GN_TRY(GN_RESERVE(r->context, r->chosen, count + 1));
        r->chosen[count++] = texels->order[i];
        if (r->marks[texels->order[i]] & GN_TEXEL_DARK)
            r->marks[texels->order[i]] |= GN_TEXEL_RAISED;
    }
    return shade(r, layer, r->chosen, count, r->options.texel_samples);
}

/* Two significant digits, so that the sky's spec is short. */
static double default_reach(const gn_sheet *sheet)
{
    double reach = OCCLUSION_REACH * gn_vec3_length(gn_bounds_size(sheet->bounds));
    double digits = 1 - floor(log10(reach)), scale = pow(10, fabs(digits));
    return digits > 0 ? round(reach * scale) / scale : round(reach / scale) * scale;
}

/* Occlusion of a short reach leaves no room dark, so it has no light to keep out of one. */
static gn_enclosures judge_enclosures(const runner *r)
{
    const gn_bake *bake = &r->baker->shown;
    if (bake->pass == GN_BAKE_OCCLUSION &&
        bake->lights->distance < 2 * default_reach(&r->baker->sheet))
        return GN_BACKS_ARE_UNSEEN;
    return r->options.has_solid_shapes ? GN_SHAPES_ARE_SOLID : GN_SHAPES_MAY_BE_ROOMS;
}

static gn_status mend(runner *r, gn_bake_layer *layer)
{
    const gn_coverage *texels = &r->baker->texels;
    GN_TRY(GN_RESERVE(r->context, r->marks, texels->size * texels->size));
    gn_mending mending = {texels, r->scene, layer, judge_enclosures(r), r->marks};
    memset(r->marks, 0, texels->size * texels->size);
    GN_TRY(gn_walls_guard(&mending, 0, &r->rim_count));
    if (r->options.texel_samples > 1)
        GN_TRY(smooth_edges(r, layer));
    GN_TRY(gn_seams_stitch(&mending));
    return gn_walls_guard(&mending, GN_TEXEL_RAISED, &r->rim_count);
}

static void pad(const gn_coverage *texels, const gn_bake_layer *layer)
{
    size_t channels = layer->channels;
    float *values = layer->values;
    for (const gn_texel_copy *copy = texels->padding;
         copy < texels->padding + texels->padding_count; copy++)
        for (size_t channel = 0; channel < channels; channel++)
            values[copy->to * channels + channel] = values[copy->from * channels + channel];
}

static gn_status fill_layer(runner *r, gn_bake_layer *layer)
{
    const gn_bake *bake = &r->baker->shown;
    bool is_light = layer == &bake->result && bake->pass == GN_BAKE_LIGHT;
    size_t count = bake->size ? bake->size * bake->size : bake->point_count;
    layer->channels = is_light || gn_scene_needs(r->scene) & GN_CAN_TRANSMIT ? 3 : 1;
    GN_TRY(GN_RESERVE(r->context, layer->values, count * layer->channels));
    memset(layer->values, 0, count * layer->channels * sizeof(float));
    const gn_light *light = bake->lights + (layer == &bake->result ? 0 : layer - bake->masks);
    if (bake->size && !is_light && (layer != &bake->result || bake->light_count == 1) &&
        light->kind == GN_LIGHT_SUN)
        GN_TRY(shade_sunlit(r, layer, light));
    else
        GN_TRY(shade(r, layer, r->baker->texels.order, bake->point_count, 1));
    layer->white = is_light ? find_white(layer, count) : 1;
    if (bake->size && !r->options.is_raw)
        GN_TRY(mend(r, layer));
    if (bake->size)
        pad(&r->baker->texels, layer);
    r->layers_done++;
    return GN_OK;
}

static bool is_occlusion(const gn_light *light)
{
    return light->kind == GN_LIGHT_SKY && light->distance > 0;
}

static gn_status choose_lights(const runner *r, gn_bake *bake)
{
    const gn_model *model = bake->model;
    const gn_bake_options *options = &r->options;
    bool has_own_sky = model->light_count == 1 && is_occlusion(model->lights);
    bake->pass = options->pass;
    if (bake->pass == GN_BAKE_AUTO && options->bounces)
        bake->pass = GN_BAKE_LIGHT;
    if (bake->pass == GN_BAKE_AUTO)
        bake->pass = model->light_count && !has_own_sky && options->distance == 0
                         ? GN_BAKE_SHADOW
                         : GN_BAKE_OCCLUSION;
    if (bake->pass != GN_BAKE_LIGHT && options->bounces)
        return GN_FAIL(r->context, GN_ERROR_ARGUMENT, "only a bake of light has bounces");
    if (bake->pass != GN_BAKE_OCCLUSION && options->distance > 0)
        return GN_FAIL(r->context, GN_ERROR_ARGUMENT,
                       "only a bake of ambient occlusion has a distance");
    if (bake->pass != GN_BAKE_OCCLUSION && !model->light_count && !options->bounces)
        return GN_FAIL(r->context, GN_ERROR_ARGUMENT,
                       "a bake of %s needs a light, and the scene has none%s",
                       gn_bake_pass_names()[bake->pass],
                       gn_model_emits(model) ? "; its materials shine only with bounces" : "");

    gn_light sky = gn_light_sky((gn_vec3){0, model->up != GN_UP_Z, model->up == GN_UP_Z}, 0);
    bool takes_sky = !model->light_count && !gn_model_emits(model);
    if (bake->pass == GN_BAKE_OCCLUSION) {
        sky.distance = options->distance > 0 ? options->distance : default_reach(&r->baker->sheet);
        takes_sky = !has_own_sky || options->distance > 0;
    }
    if (!takes_sky && gn_model_count_moving_lights(model))
        gn_report(r->context, GN_OK,
                  "%zu of the lights are animated, and are baked where they stand",
                  gn_model_count_moving_lights(model));
    bake->light_count = takes_sky ? 1 : model->light_count;
    bake->lights =
        gn_duplicate(r->context, takes_sky ? &sky : model->lights, bake->light_count, sizeof sky);
    return bake->lights ? GN_OK : GN_ERROR_MEMORY;
}

static gn_status leave_out_movers(runner *r)
{
    const gn_model *model = r->baker->shown.model;
    if (!memchr(r->baker->can_move, true, model->instance_count))
        return GN_OK;
    GN_TRY(gn_model_build_scene(model, &r->own_scene));
    r->scene = r->own_scene;
    for (uint32_t i = 0; i < model->instance_count; i++)
        GN_TRY(gn_scene_show_instance(r->own_scene, i, !r->baker->can_move[i]));
    return gn_scene_commit(r->own_scene);
}

/* Each sample of a texel takes other points of a light, so together they still have twice the rays
 * of a plain texel. A sky's directions are the same for all, and are not shared out. */
static gn_status prepare_fine_lighting(runner *r)
{
    const gn_bake *bake = &r->baker->shown;
    gn_technique fine = r->options.technique;
    bool can_share = fine.kind == GN_TECHNIQUE_RAY && r->options.texel_samples > 2;
    for (size_t i = 0; i < bake->light_count; i++)
        can_share &= bake->lights[i].kind != GN_LIGHT_SKY;
    if (!can_share)
        return GN_OK;
    fine.samples = (uint32_t)gn_divide_up(2 * (size_t)fine.samples, r->options.texel_samples);
    return gn_lighting_create(r->context, r->scene, bake->lights, bake->light_count, &fine,
                              &r->fine_lighting);
}

static gn_status prepare_lights(runner *r)
{
    const gn_bake *bake = &r->baker->shown;
    if (bake->light_count) {
        GN_TRY(gn_lighting_create(r->context, r->scene, bake->lights, bake->light_count,
                                  &r->options.technique, &r->lighting));
        GN_TRY(gn_lighting_focus(r->lighting, &(gn_focus){.bounds = &r->baker->sheet.bounds}));
        gn_lighting_set_thrifty(r->lighting, true);
        GN_TRY(prepare_fine_lighting(r));
    }
    if (bake->pass != GN_BAKE_LIGHT)
        return GN_OK;
    gn_irradiance_options options = gn_irradiance_options_default();
    options.bounces = r->options.bounces;
    options.paths = r->options.paths;
    return gn_irradiance_create(bake->model, r->scene, r->lighting, &options, &r->irradiance);
}

static gn_status run(runner *r)
{
    gn_bake *bake = &r->baker->shown;
    GN_TRY(choose_lights(r, bake));
    GN_TRY(leave_out_movers(r));
    GN_TRY(prepare_lights(r));
    r->batch = gn_lighting_holds_all(r->lighting) ? BATCH : LARGE_BATCH;
    size_t room =
        3 * gn_size_min(r->batch, whole_bands(bake->point_count * r->options.texel_samples));
    GN_TRY(GN_RESERVE(r->context, r->positions, room));
    GN_TRY(GN_RESERVE(r->context, r->normals, room));
    GN_TRY(GN_RESERVE(r->context, r->values, room));
    if (r->options.bounces)
        GN_TRY(GN_RESERVE(r->context, r->indirect, room));

    bool has_masks = bake->size && bake->light_count > (bake->pass == GN_BAKE_LIGHT ? 0 : 1);
    r->layer_count = 1 + (has_masks ? bake->light_count : 0);
    if (has_masks) {
        bake->masks = gn_allocate_zeroed(r->context, bake->light_count, sizeof *bake->masks);
        if (!bake->masks)
            return GN_ERROR_MEMORY;
    }
    GN_TRY(fill_layer(r, &bake->result));
    for (size_t i = 0, end = 0; has_masks && i < bake->light_count; i++) {
        if (i == end)
            GN_TRY(gn_lighting_hold(r->lighting, i, &end));
        GN_TRY(fill_layer(r, &bake->masks[i]));
    }
    bake->has_dark_rims = r->rim_count >= NOTICEABLE_RIM;
    return gn_progress(r->context, "bake", 1);
}

static gn_status check_options(gn_context *context, const gn_bake_options *options)
{
    if ((size_t)options->pass > GN_BAKE_LIGHT)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "the bake's pass is unknown");
    if (!(options->distance >= 0 && options->distance <= GN_MAX_COORDINATE))
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "a bake's distance must be a finite number, 0 or more");
    if (options->texel_samples < 1 || options->texel_samples > GN_MAX_TEXEL_SAMPLES)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "a texel has 1 to %d samples, not %u",
                       GN_MAX_TEXEL_SAMPLES, options->texel_samples);
    return GN_OK;
}

gn_status gn_bake_run(gn_bake *bake, const gn_scene *scene, const gn_bake_options *options)
{
    if (!bake || !scene)
        return GN_FAIL(bake ? bake->model->context : NULL, GN_ERROR_ARGUMENT,
                       "gn_bake_run: an argument is NULL");
    runner r = {(gn_baker *)bake, bake->model->context,
                options ? *options : gn_bake_options_default(), .scene = scene};
    gn_bake_release_result(bake);
    GN_TRY(check_options(r.context, &r.options));
    gn_status status = run(&r);
    if (status != GN_OK)
        gn_bake_release_result(bake);
    gn_irradiance_destroy(r.irradiance);
    gn_lighting_destroy(r.lighting);
    gn_lighting_destroy(r.fine_lighting);
    gn_scene_destroy(r.own_scene);
    void *blocks[] = {r.positions, r.normals, r.values, r.indirect, r.marks, r.chosen, r.is_away};
    for (size_t i = 0; i < GN_COUNT(blocks); i++)
        gn_release(r.context, blocks[i]);
    return status;
}

void gn_bake_release_result(gn_bake *bake)
{
    gn_context *context = bake->model->context;
    for (size_t i = 0; bake->masks && i < bake->light_count; i++)
        gn_release(context, bake->masks[i].values);
    gn_release(context, bake->masks);
    gn_release(context, bake->lights);
    gn_release(context, bake->result.values);
    bake->masks = NULL;
    bake->lights = NULL;
    bake->light_count = 0;
    bake->has_dark_rims = false;
    bake->result = (gn_bake_layer){0};
}
