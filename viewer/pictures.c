#include "pictures.h"

enum {
    ROUGH_TRUTH_SAMPLES = 32,
    TRUTH_SAMPLES = 256,
    MOST_TRUTH_SAMPLES = 4096,
    THUMBNAIL_SIZE = 256,
    LIT_LIFT = 36 /* of 255, toward white */
};

/* The farthest caster in a map is this grey, so that only empty texels are white. */
#define FARTHEST_GREY 0.85

gn_status studio_open(studio *room, const gn_model *model, const gn_scene *scene)
{
    *room = (studio){.model = model, .scene = scene};
    for (size_t i = 0; i <= SRGB_STEPS; i++) {
        double linear = (double)i / SRGB_STEPS;
        double encoded = linear > 0.0031308 ? 1.055 * pow(linear, 1 / 2.4) - 0.055 : 12.92 * linear;
        room->srgb[i] = (uint8_t)lround(255 * encoded);
    }
    return gn_looks_create(model, &room->looks);
}

static void forget_lighting(studio *room)
{
    gn_lighting_destroy(room->lighting);
    room->lighting = NULL;
}

void studio_close(studio *room)
{
    forget_lighting(room);
    gn_looks_destroy(room->looks);
}

void frame_release(frame *made)
{
    free(made->main.pixels);
    free(made->second.pixels);
}

static gn_status resize(picture *target, size_t width, size_t height)
{
    if (width * height > target->room) {
        free(target->pixels);
        target->pixels = malloc(width * height * sizeof *target->pixels);
        target->room = target->pixels ? width * height : 0;
    }
    target->width = target->pixels ? width : 0;
    target->height = height;
    return target->pixels ? GN_OK : FAIL(GN_ERROR_MEMORY, "out of memory");
}

static uint32_t opaque(uint32_t red, uint32_t green, uint32_t blue)
{
    return 0xff000000 | red << 16 | green << 8 | blue;
}

/* Of `steps`, for a value from 0 to 1. NaN gets 0. */
static uint32_t step_of(float value, float steps)
{
    value = value > 0 ? value : 0;
    return (uint32_t)lrintf((value < 1 ? value : 1) * steps);
}

static uint32_t grey(float value)
{
    uint32_t level = step_of(value, 255);
    return opaque(level, level, level);
}

/* Where the rows of a pass go: to pixels, or if those are NULL to floats. */
typedef struct outlet {
    const studio *room;
    const gn_render_options *options;
    uint32_t *pixels;
    float *values;
} outlet;

static gn_status take_rows(void *user, const float *rows, size_t row_count)
{
    outlet *out = user;
    size_t count = row_count * out->options->width;
    if (!out->pixels) {
        out->values = mempcpy(out->values, rows, count * sizeof *rows);
        return GN_OK;
    }
    const uint8_t *srgb = out->room->srgb;
    gn_pass pass = out->options->pass;
    for (size_t i = 0; i < count; i++) {
        const float *value = rows + (pass == GN_PASS_SHADOW ? i : 3 * i);
        if (pass == GN_PASS_SHADOW)
            out->pixels[i] = grey(*value);
        else if (pass == GN_PASS_NORMAL)
            out->pixels[i] = grey(0.25f + 0.04f * value[0] + 0.1f * value[1] + 0.14f * value[2]);
        else
            out->pixels[i] =
                opaque(srgb[step_of(value[0], SRGB_STEPS)], srgb[step_of(value[1], SRGB_STEPS)],
                       srgb[step_of(value[2], SRGB_STEPS)]);
    }
    out->pixels += count;
    return GN_OK;
}

/* Into `target`, or if that is NULL into `values`. */
static gn_status render(const studio *room, gn_lighting *lighting, const gn_render_options *options,
                        picture *target, float *values)
{
    if (target)
        TRY(resize(target, options->width, options->height));
    outlet out = {room, options, .pixels = target ? target->pixels : NULL};
    out.values = values;
    return gn_render(room->model, room->scene, lighting, options, &(gn_row_sink){take_rows, &out});
}

static gn_status render_truth(const studio *room, const settings *chosen,
                              const gn_render_options *options, frame *made, float *values)
{
    double start = now();
    gn_technique truth = gn_technique_default(GN_TECHNIQUE_RAY);
    truth.samples = made->truth_samples;
    gn_lighting *lighting;
    TRY(gn_lighting_create_on_cpu(room->model->context, room->scene, chosen->lights,
                                  chosen->light_count, &truth, &lighting));
    gn_status status = render(room, lighting, options, values ? NULL : &made->second, values);
    gn_lighting_destroy(lighting);
    made->truth_seconds = now() - start;
    return status;
}

/* The colours of `gnomon compare`, a little paler in the light so that the scene can be made out.
 */
static void color_errors(const float *mask, const float *truth, picture *target)
{
    uint8_t palette[2 * 255 + 1][3];
    for (int i = 0; i <= 2 * 255; i++)
        gn_error_color((i - 255) / 255.0, palette[i]);
    for (size_t i = 0; i < target->width * target->height; i++) {
        const uint8_t *color = palette[255 + step_of(mask[i], 255) - step_of(truth[i], 255)];
        uint32_t lift = step_of(fminf(mask[i], truth[i]), LIT_LIFT), lifted[3];
        for (size_t k = 0; k < 3; k++)
            lifted[k] = color[k] + lift * (255u - color[k]) / 255;
        target->pixels[i] = opaque(lifted[0], lifted[1], lifted[2]);
    }
}

static gn_status paint_errors(const studio *room, const settings *chosen,
                              const gn_render_options *options, frame *made)
{
    size_t count = options->width * options->height;
    TRY(resize(&made->main, options->width, options->height));
    float *mask = malloc(2 * count * sizeof *mask);
    if (!mask)
        return FAIL(GN_ERROR_MEMORY, "out of memory");
    float *truth = mask + count;
    gn_status status = render(room, room->lighting, options, NULL, mask);
    if (status == GN_OK)
        status = render_truth(room, chosen, options, made, truth);
    gn_mask_pair pair = {truth, mask, options->width, .height = options->height};
    if (status == GN_OK)
        status = gn_mask_errors(room->model->context, &pair, &made->errors);
    if (status == GN_OK)
        color_errors(mask, truth, &made->main);
    free(mask);
    return status;
}

/* From black at the nearest caster. `tile` is a square of a picture whose rows are `stride` long.
 */
static void shrink_map(const float *texels, size_t size, uint32_t *tile, size_t stride)
{
    float nearest = INFINITY, farthest = -INFINITY;
    for (int pass = 0; pass < 2; pass++)
        for (size_t y = 0; y < THUMBNAIL_SIZE; y++)
            for (size_t x = 0; x < THUMBNAIL_SIZE; x++) {
                float distance =
                    texels[y * size / THUMBNAIL_SIZE * size + x * size / THUMBNAIL_SIZE];
                if (pass == 1) {
                    float span = fmaxf(farthest - nearest, 1e-3f * fabsf(farthest) + 1e-30f);
                    tile[y * stride + x] = grey(
                        isinf(distance) ? 1 : (float)FARTHEST_GREY * (distance - nearest) / span);
                } else if (!isinf(distance)) {
                    nearest = fminf(nearest, distance);
                    farthest = fmaxf(farthest, distance);
                }
            }
}

static gn_status paint_maps(const gn_shadow *shadow, size_t size, frame *made)
{
    size_t shown[GN_MAX_MAPS] = {0};
    for (size_t i = 0; i < gn_shadow_map_count(shadow); i++) {
        gn_map map;
        TRY(gn_shadow_map(shadow, i, &map));
        if (map.is_in_focus)
            shown[made->map_count++] = i;
    }
    if (made->map_count == 0)
        return GN_OK;
    TRY(resize(&made->second, made->map_count * THUMBNAIL_SIZE, THUMBNAIL_SIZE));
    float *texels = malloc(size * size * sizeof *texels);
    gn_status status = texels ? GN_OK : FAIL(GN_ERROR_MEMORY, "out of memory");
    for (size_t i = 0; i < made->map_count && status == GN_OK; i++) {
        status = gn_shadow_map_read(shadow, shown[i], GN_MAP_DISTANCE, texels);
        if (status == GN_OK)
            shrink_map(texels, size, made->second.pixels + i * THUMBNAIL_SIZE, made->second.width);
    }
    free(texels);
    return status;
}

static gn_status fit_lighting(studio *room, const settings *chosen,
                              const gn_render_options *options)
{
    if (room->shadow_edits != chosen->shadow_edits)
        forget_lighting(room);
    room->shadow_edits = chosen->shadow_edits;
    if (!room->lighting)
        TRY(gn_lighting_create(room->model->context, room->scene, chosen->lights,
                               chosen->light_count, &chosen->technique, &room->lighting));
    gn_view view = {options->camera, options->width, .height = options->height};
    TRY(gn_lighting_focus(room->lighting, &(gn_focus){.view = &view}));
    gn_context_finish(room->model->context);
    return GN_OK;
}

static gn_status paint_mode(studio *room, const settings *chosen, const gn_render_options *options,
                            finish quality, frame *made)
{
    double start = now();
    TRY(fit_lighting(room, chosen, options));
    room->rendering_since = now();
    made->fitting_seconds = room->rendering_since - start;
    if (chosen->mode == SHOW_ERROR)
        TRY(paint_errors(room, chosen, options, made));
    else
        TRY(render(room, room->lighting, options, &made->main, NULL));
    made->seconds = now() - start - made->truth_seconds;

    if (chosen->mode == SHOW_SPLIT)
        return render_truth(room, chosen, options, made, NULL);
    if (chosen->mode == SHOW_MAPS && quality == FINISH_SMOOTH) /* reading them is slow */
        return paint_maps(gn_lighting_shadow(room->lighting, chosen->chosen_light),
                          chosen->technique.size, made);
    return GN_OK;
}

static uint32_t truth_samples_for(const gn_technique *technique, finish quality)
{
    double rivals = technique->kind == GN_TECHNIQUE_RAY ? 4.0 * technique->samples : 0;
    return quality == FINISH_ROUGH ? ROUGH_TRUTH_SAMPLES
                                   : (uint32_t)clamp(rivals, TRUTH_SAMPLES, MOST_TRUTH_SAMPLES);
}

gn_status studio_paint(studio *room, const settings *chosen, finish quality, size_t shrink,
                       frame *made)
{
    gn_render_options options = chosen->render;
    options.width = (options.width + shrink - 1) / shrink;
    options.height = (options.height + shrink - 1) / shrink;
    options.pass = mode_pass(chosen->mode);
    options.looks = room->looks;
    if (quality != FINISH_SMOOTH)
        options.pixel_samples = 1;

    if (quality == FINISH_ROUGH && shrink == 1 && !mode_needs_truth(chosen->mode))
        quality = FINISH_FULL;
    bool can_smooth = gn_pass_describe(options.pass)->needs_looks;
    *made = (frame){.mode = chosen->mode,
                    .quality = quality,
                    .main = made->main,
                    .second = {made->second.pixels, .room = made->second.room},
                    .truth_samples = truth_samples_for(&chosen->technique, quality),
                    .is_last = quality == (can_smooth ? FINISH_SMOOTH : FINISH_FULL)};
    room->rendering_since = 0;
    set_message("%s", "");
    gn_status status = paint_mode(room, chosen, &options, quality, made);
    snprintf(made->message, sizeof made->message, "%s", last_message());
    if (status == GN_OK || status == GN_ERROR_CANCELLED)
        return status;

    forget_lighting(room);
    made->has_failed = true;
    made->is_last = quality != FINISH_ROUGH;
    made->second.width = 0;
    options.pass = GN_PASS_NORMAL;
    return render(room, NULL, &options, &made->main, NULL);
}
