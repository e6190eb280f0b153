/* A frame is made as a program would make it: a lighting is created, focused, queried and freed. */
#include "jobs/compare/rig.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/watch.h"
#include "jobs/compare/errors.h"
#include "jobs/lighting.h"
#include "scene/camera.h"

#include <gnomon/map.h>

#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    TRUTH_SAMPLES = 1024,
    SKY_TRUTH_SAMPLES = 256, /* each is four rays, at every pixel */
    BAND_ROWS = 128,
    PANS_ACROSS = 640 /* a frame's pan is this share of the width: about a tenth of a degree */
};

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static gn_view view_of(const gn_subject *subject, size_t pan)
{
    gn_view view = {.camera = subject->camera, .width = subject->width, .height = subject->height};
    view.camera.shift_x += (double)pan;
    return view;
}

gn_status gn_subject_check(gn_context *context, const gn_subject *subject)
{
    if (!context || !subject || !subject->scene || !subject->lights || !subject->light_count)
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "measuring needs a scene and at least one light");
    if (!subject->width || !subject->height)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "measuring needs a width and a height");
    if (subject->width > GN_MAX_MEASURED_PIXELS / subject->height)
        return GN_FAIL(context, GN_ERROR_LIMIT,
                       "a view of %zu x %zu is past the limit of %d pixels that can be measured",
                       subject->width, subject->height, GN_MAX_MEASURED_PIXELS);
    for (size_t i = 0; i < subject->light_count; i++)
        GN_TRY(gn_light_check(context, &subject->lights[i]));
    gn_view view = view_of(subject, 0);
    return gn_view_check(context, &view);
}

static bool has_size(const gn_light *light)
{
    return light->kind == GN_LIGHT_SKY || gn_source_of(light).radius > 0;
}

gn_light_traits gn_subject_traits(const gn_subject *subject)
{
    gn_light_traits traits = {0};
    for (size_t i = 0; i < subject->light_count; i++) {
        const gn_light *light = &subject->lights[i];
        traits.has_sun |= light->kind == GN_LIGHT_SUN;
        traits.has_sky |= light->kind == GN_LIGHT_SKY;
        traits.has_size |= has_size(light);
        traits.needs_cube |= light->kind != GN_LIGHT_SUN && light->kind != GN_LIGHT_SKY &&
                             (light->kind != GN_LIGHT_SPOT || light->cone > GN_WIDEST_SPOT);
    }
    traits.can_warp = !traits.needs_cube && !traits.has_sky && subject->camera.ortho == 0;
    return traits;
}

uint32_t gn_subject_needs(const gn_subject *subject)
{
    uint32_t needs = gn_scene_needs(subject->scene);
    for (size_t i = 0; i < subject->light_count; i++)
        needs |= gn_light_needs(&subject->lights[i]);
    return needs;
}

uint32_t gn_subject_truth_samples(const gn_subject *subject)
{
    return gn_subject_traits(subject).has_sky ? SKY_TRUTH_SAMPLES : TRUTH_SAMPLES;
}

static void count_maps(const gn_lighting *lighting, gn_run *run)
{
    for (size_t light = 0; light < lighting->count; light++) {
        const gn_shadow *shadow = lighting->lamps[light].shadow; /* NULL has no maps */
        size_t count = 0;
        gn_map map;
        for (size_t i = 0; i < gn_shadow_map_count(shadow); i++)
            count += gn_shadow_map(shadow, i, &map) == GN_OK && map.is_in_focus;
        run->most_maps = count > run->most_maps ? count : run->most_maps;
    }
}

static gn_status time_frame(const gn_rig *rig, const gn_technique *technique, size_t frame,
                            float *mask, gn_run *run)
{
    const gn_subject *subject = &rig->subject;
    gn_view view = view_of(subject, frame * rig->pan);
    gn_receivers receivers = {.width = subject->width,
                              .height = subject->height,
                              .positions = rig->positions[frame * rig->pan],
                              .position_row_stride = rig->row_length * sizeof *rig->positions,
                              .origin = rig->origin,
                              .normals = rig->normals[frame * rig->pan],
                              .normal_row_stride = rig->row_length * sizeof *rig->normals,
                              .camera = &view.camera};

    double start = milliseconds();
    gn_lighting *lighting;
    GN_TRY((rig->stays_on_cpu ? gn_lighting_create_on_cpu : gn_lighting_create)(
        rig->context, subject->scene, subject->lights, subject->light_count, technique, &lighting));
    gn_status status = gn_lighting_focus(lighting, &(gn_focus){.view = &view});
    gn_context_finish(rig->context);
    double prepared = milliseconds();
    if (status == GN_OK)
        status = gn_lighting_query(lighting, &receivers, 1, mask);
    run->query_ms = milliseconds() - prepared;
    run->prepare_ms = prepared - start;
    count_maps(lighting, run);
    gn_lighting_destroy(lighting);
    return status;
}

gn_status gn_rig_run(const gn_rig *rig, const gn_technique *technique, size_t frame, float *mask,
                     gn_run *run)
{
    *run = (gn_run){0};
    gn_watch_begin(rig->context, run->refusal, sizeof run->refusal);
    gn_status status = time_frame(rig, technique, frame, mask, run);
    run->memory_bytes = gn_watch_end(rig->context);
    return gn_is_refusal(status) && *run->refusal ? GN_OK : status;
}

/* A V between 0 and 1 may also come from glass, or from one light of two. So each light that has a
 * size is tried alone, and a penumbra is where that light is partly seen. */
static gn_status find_penumbras(gn_rig *rig)
{
    const gn_subject *subject = &rig->subject;
    size_t pixels = subject->width * subject->height;
    if (subject->light_count == 1 && has_size(subject->lights))
        return GN_OK;
    rig->is_penumbra = gn_allocate_zeroed(rig->context, pixels, sizeof(bool));
    if (!rig->is_penumbra)
        return GN_ERROR_MEMORY;
    gn_rig alone = *rig;
    alone.subject.light_count = 1;
    for (size_t light = 0; light < subject->light_count; light++) {
        alone.subject.lights = &subject->lights[light];
        if (!has_size(alone.subject.lights))
            continue;
        GN_TRY(time_frame(&alone, NULL, 0, rig->truth, &(gn_run){0}));
        for (size_t i = 0; i < pixels; i++)
            rig->is_penumbra[i] |= rig->truth[i] > 0 && rig->truth[i] < 1;
    }
    return GN_OK;
}

typedef struct band {
    const gn_rig *rig;
    gn_view view;
    gn_hit *hits;
} band;

static void pack_row(void *data, size_t row, void *scratch)
{
    (void)scratch;
    const band *job = data;
    const gn_rig *rig = job->rig;
    const gn_hit *hit = job->hits + row * rig->row_length;
    size_t first = (job->view.window.y + row) * rig->row_length;
    for (size_t i = first; i < first + rig->row_length; i++, hit++) {
        gn_vec3_to_floats(gn_vec3_sub(gn_hit_position(hit), rig->origin), rig->positions[i]);
        memcpy(rig->normals[i], hit->normal, sizeof hit->normal);
    }
}

static gn_status trace_wide_picture(const gn_rig *rig)
{
    const gn_subject *subject = &rig->subject;
    band job = {.rig = rig, .view = view_of(subject, 0)};
    job.view.camera.shift_x += (double)(rig->row_length - subject->width) / 2;
    job.view.width = rig->row_length;
    job.view.window = (gn_window){0, 0, rig->row_length, subject->height};
    gn_status status = GN_RESERVE(rig->context, job.hits,
                                  rig->row_length * gn_size_min(BAND_ROWS, subject->height));
    for (; status == GN_OK && job.view.window.y < subject->height; job.view.window.y += BAND_ROWS) {
        job.view.height = gn_size_min(BAND_ROWS, subject->height - job.view.window.y);
        status = gn_scene_view(subject->scene, &job.view, job.hits);
        if (status == GN_OK)
            status = gn_parallel_for(
                rig->context, &(gn_loop){.body = pack_row, .data = &job, .count = job.view.height});
    }
    gn_release(rig->context, job.hits);
    return status;
}

gn_status gn_rig_allocate_mask(const gn_rig *rig, float **mask)
{
    *mask =
        gn_allocate_zeroed(rig->context, rig->subject.width * rig->subject.height, sizeof **mask);
    return *mask ? GN_OK : GN_ERROR_MEMORY;
}

gn_status gn_rig_prepare(gn_context *context, const gn_subject *subject, size_t frame_count,
                         uint32_t truth_samples, gn_rig *rig)
{
    *rig = (gn_rig){.context = context,
                    .subject = *subject,
                    .stays_on_cpu = true,
                    .pan = gn_divide_up(subject->width, PANS_ACROSS),
                    .truth_technique = gn_technique_default(GN_TECHNIQUE_RAY)};
    if (gn_subject_traits(subject).has_size)
        rig->truth_technique.samples = truth_samples;
    rig->row_length = subject->width + (frame_count - 1) * rig->pan;
    rig->origin = gn_bounds_local_origin(gn_scene_bounds(subject->scene));
    GN_TRY(GN_RESERVE(context, rig->positions, rig->row_length * subject->height));
    GN_TRY(GN_RESERVE(context, rig->normals, rig->row_length * subject->height));
    GN_TRY(gn_rig_allocate_mask(rig, &rig->truth));
    GN_TRY(trace_wide_picture(rig));
    GN_TRY(find_penumbras(rig));
    gn_run run = {0};
    GN_TRY(time_frame(rig, &rig->truth_technique, 0, rig->truth, &run));
    rig->truth_ms = run.prepare_ms + run.query_ms;
    rig->stays_on_cpu = false;
    return GN_OK;
}

void gn_rig_release(gn_rig *rig)
{
    gn_release(rig->context, rig->positions);
    gn_release(rig->context, rig->normals);
    gn_release(rig->context, rig->truth);
    gn_release(rig->context, rig->is_penumbra);
}

gn_status gn_rig_errors(const gn_rig *rig, const float *mask, gn_errors *errors)
{
    gn_mask_pair pair = {rig->truth, mask, rig->subject.width, rig->subject.height,
                         rig->is_penumbra};
    return gn_mask_errors(rig->context, &pair, errors);
}

gn_status gn_rig_change(const gn_rig *rig, const float *before, const float *after, double *change)
{
    size_t width = rig->subject.width;
    gn_mask_pair shared = {before + rig->pan, after, width - rig->pan, rig->subject.height, NULL};
    gn_errors errors = {.mean = NAN};
    if (shared.width)
        GN_TRY(gn_mask_errors_within(rig->context, &shared, width, &errors));
    *change = errors.mean;
    return GN_OK;
}

void gn_device_text(const gn_context *context, char text[GN_DEVICE_TEXT_SIZE])
{
    gn_device_info device = gn_context_device_info(context);
    uint32_t threads = gn_context_threads(context);
    if (device.is_gpu)
        snprintf(text, GN_DEVICE_TEXT_SIZE, "%s (%s%s)", device.name, device.renderer,
                 device.is_software ? ", in software" : "");
    else
        snprintf(text, GN_DEVICE_TEXT_SIZE, "%s (%s, %u thread%s)", device.name,
                 gn_simd_name(gn_context_simd(context)), threads, threads == 1 ? "" : "s");
}
