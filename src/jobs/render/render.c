/* Cuts a picture into bands, fills each as its pass says, and hands it to the sink. */
#include <gnomon/render.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "jobs/bounce/irradiance.h"
#include "jobs/holding.h"
#include "jobs/render/antialias.h"
#include "jobs/render/cascades.h"
#include "jobs/render/volumes.h"
#include "jobs/thumbnail.h"

enum {
    TILE_ROWS = 16, /* techniques work in tiles of this height */
    BAND_PIXELS_A_THREAD = 30 * 1024,
    MAX_BAND_PIXELS = 1024 * 1024,

    /* Shadows that are not held are made once for so many pixels, or if shaded for so many samples:
     * either is all of a 1080p picture. */
    SLAB_PIXELS = 1 << 21,
    SLAB_SAMPLES = 5 << 21
};

typedef struct renderer {
    gn_context *context;
    const gn_scene *scene;
    gn_lighting *lighting;
    const gn_render_options *options;
    const gn_row_sink *sink;
    size_t band_rows;
    gn_view band;
    bool is_last_round; /* for the band */
    float *pixels;
    gn_hit *hits;        /* for passes that take each pixel's centre */
    gn_sampler *sampler; /* for the others */
} renderer;

static gn_status fill_sampled(renderer *job)
{
    return gn_sampler_run(job->sampler, &job->band, job->pixels);
}

static gn_status fill_shadow(renderer *job)
{
    GN_TRY(gn_scene_view(job->scene, &job->band, job->hits));
    gn_receivers receivers = gn_receivers_of_view(&job->band, job->hits);
    return gn_lighting_query(job->lighting, &receivers, 1, job->pixels);
}

static gn_status fill_cascades(renderer *job)
{
    GN_TRY(gn_scene_view(job->scene, &job->band, job->hits));
    return gn_tint_by_map(job->lighting, &job->band, job->hits, job->pixels);
}

static gn_status fill_volumes(renderer *job)
{
    GN_TRY(fill_sampled(job));
    if (!job->is_last_round)
        return GN_OK;
    GN_TRY(gn_scene_view(job->scene, &job->band, job->hits));
    return gn_veil_by_volumes(job->lighting, &job->band, job->hits, job->pixels);
}

static void copy_geometry_row(void *data, size_t y, void *scratch)
{
    (void)scratch;
    const renderer *job = data;
    for (size_t pixel = y * job->band.width; pixel < (y + 1) * job->band.width; pixel++) {
        const gn_hit *hit = &job->hits[pixel];
        bool is_hit = hit->mesh != GN_NONE;
        if (job->options->pass == GN_PASS_DEPTH)
            job->pixels[pixel] = is_hit ? hit->distance : INFINITY;
        else if (job->options->pass == GN_PASS_POSITION)
            gn_vec3_to_floats(gn_hit_position(hit), job->pixels + 3 * pixel);
        else
            gn_float4_store(is_hit ? gn_float4_load(hit->normal) : (gn_float4){0},
                            job->pixels + 3 * pixel);
    }
}

static gn_status fill_geometry(renderer *job)
{
    GN_TRY(gn_scene_view(job->scene, &job->band, job->hits));
    gn_loop loop = {.body = copy_geometry_row, .data = job, .count = job->band.height};
    return gn_parallel_for(job->context, &loop);
}

typedef struct pass_entry {
    gn_pass_info info;
    gn_status (*fill)(renderer *job);
} pass_entry;

static const pass_entry passes[GN_PASS_COUNT] = {
    {{"shaded", "colours and textures in light and shadow", GN_IMAGE_COLOR, true, true},
     fill_sampled},
    {{"shadow", "V at each pixel's centre; 1 on the background", GN_IMAGE_SHARE, true, false},
     fill_shadow},
    {{"catcher", "shadow as the alpha of a black picture, to lay over a photograph", GN_IMAGE_ALPHA,
      true, false},
     fill_sampled},
    {{"depth", "distance along the view's axis; infinite on the background", GN_IMAGE_DEPTH, false,
      false},
     fill_geometry},
    {{"position", "x, y and z; NaN on the background", GN_IMAGE_VECTOR, false, false},
     fill_geometry},
    {{"normal", "the geometric normal; zero on the background", GN_IMAGE_VECTOR, false, false},
     fill_geometry},
    {{"cascades", "with -t map, a tint for each map, darker in shadow", GN_IMAGE_COLOR, true,
      false},
     fill_cascades},
    {{"volumes", "with -t volume, the shadow volumes over the shaded picture", GN_IMAGE_COLOR, true,
      true},
     fill_volumes},
};

static bool is_sampled(gn_pass pass)
{
    return passes[pass].fill == fill_sampled || passes[pass].fill == fill_volumes;
}

const gn_pass_info *gn_pass_describe(gn_pass pass)
{
    return (size_t)pass < GN_PASS_COUNT ? &passes[pass].info : NULL;
}

gn_render_options gn_render_options_default(void)
{
    return (gn_render_options){
        .width = 1920,
        .height = 1080,
        .pixel_samples = 5,
        .exposure = 1,
        .ambient = {0.16, 0.19, 0.24}, /* a clear sky */
        .background = {0.42, 0.56, 0.78},
        .shading = GN_SHADING_AUTO,
        .paths = gn_irradiance_options_default().paths,
        .anisotropy = GN_AUTO,
    };
}

static bool is_amount(gn_vec3 values)
{
    return gn_vec3_is_finite(values) && values.x >= 0 && values.y >= 0 && values.z >= 0;
}

/* Gives the picture's layout, without a range. */
static gn_status check_options(gn_context *context, const gn_render_options *options,
                               gn_image_layout *layout)
{
    if (!options || !gn_pass_describe(options->pass))
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "render: the pass is of no known kind");
    if (options->pixel_samples < 1 || options->pixel_samples > GN_MAX_PIXEL_SAMPLES)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "render: a pixel takes 1 to %d samples, not %u",
                       GN_MAX_PIXEL_SAMPLES, options->pixel_samples);
    if (!is_amount((gn_vec3){options->exposure, 0, 0}) || !is_amount(options->fill) ||
        !is_amount(options->ambient) || !is_amount(options->background))
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "render: exposure, ambient, fill and background must be 0 or more");
    if (!(options->fog >= 0 && options->fog <= GN_MAX_FOG) ||
        !(fabs(options->anisotropy) <= GN_MAX_ANISOTROPY || options->anisotropy == GN_AUTO))
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "render: fog must be from 0 to %g, and anisotropy from %g to %g", GN_MAX_FOG,
                       -GN_MAX_ANISOTROPY, GN_MAX_ANISOTROPY);
    GN_TRY(gn_irradiance_check(
        context, &(gn_irradiance_options){options->shading, options->bounces, options->paths}));
    *layout = (gn_image_layout){.width = options->width,
                                .height = options->height,
                                .content = passes[options->pass].info.content};
    GN_TRY(gn_image_check_layout(context, layout));
    return gn_camera_check(context, &options->camera);
}

gn_status gn_render_layout(const gn_model *model, const gn_scene *scene,
                           const gn_render_options *options, gn_image_layout *layout)
{
    GN_TRY(check_options(model->context, options, layout));
    layout->range = (gn_bounds){{-1, -1, -1}, {1, 1, 1}};
    if (options->pass != GN_PASS_DEPTH && options->pass != GN_PASS_POSITION)
        return GN_OK;

    gn_thumbnail *picture = gn_allocate(model->context, 1, sizeof *picture);
    if (!picture)
        return GN_ERROR_MEMORY;
    double aspect = (double)options->width / (double)options->height;
    gn_status status = gn_thumbnail_take(scene, &options->camera, aspect, picture);
    gn_bounds seen = gn_bounds_empty();
    for (size_t i = 0; status == GN_OK && i < picture->count; i++) {
        const gn_hit *hit = &picture->hits[i];
        if (hit->mesh != GN_NONE && options->pass == GN_PASS_POSITION)
            seen = gn_bounds_include(seen, gn_hit_position(hit));
        else if (hit->mesh != GN_NONE) /* with room beyond, so that only the background is white */
            seen = gn_bounds_union(seen, (gn_bounds){{0, 0, 0}, {1.1 * hit->distance, 0, 0}});
    }
    if (!gn_bounds_is_empty(seen))
        layout->range = seen;
    gn_release(model->context, picture);
    return status;
}

/* Bands keep every thread busy, yet stay in the cache, and with their apron they are whole tiles.
 * A technique that needs a view goes through the scene for each, and a wide apron is shaded twice,
 * so those get fewer and larger ones. */
static size_t choose_band_rows(const renderer *job)
{
    const gn_render_options *options = job->options;
    size_t apron = is_sampled(options->pass) ? gn_sampler_apron(job->lighting, options) : 0;
    size_t pixels = BAND_PIXELS_A_THREAD * gn_context_threads(job->context);
    if (apron > 1 || (job->lighting && job->lighting->needs_view))
        pixels *= 4;
    pixels = gn_size_min(pixels, MAX_BAND_PIXELS);
    if (options->pass == GN_PASS_SHADOW && !gn_lighting_holds_all(job->lighting))
        pixels = SLAB_PIXELS;
    size_t rows = gn_divide_up(pixels, options->width * TILE_ROWS) * TILE_ROWS - 2 * apron;
    return gn_size_min(options->band_rows ? options->band_rows : rows, options->height);
}

/* Some rows of the picture, and the share of all the work before and after a round through them. */
typedef struct slab {
    size_t top, end;
    double done_before, done_after;
} slab;

static gn_status render_round(renderer *job, slab rows)
{
    const gn_render_options *options = job->options;
    for (size_t y = rows.top; y < rows.end; y += job->band_rows) {
        double share = (double)(y - rows.top) / (double)(rows.end - rows.top);
        GN_TRY(gn_progress(job->context, "render",
                           rows.done_before + share * (rows.done_after - rows.done_before)));
        job->band.height = gn_size_min(job->band_rows, rows.end - y);
        job->band.window = (gn_window){0, y, options->width, options->height};
        GN_TRY(passes[options->pass].fill(job));
        if (job->is_last_round)
            GN_TRY(job->sink->append(job->sink->user, job->pixels, job->band.height));
    }
    return GN_OK;
}

/* See gn_round. */
static gn_status render_in_groups(renderer *job, size_t top, size_t end)
{
    size_t count = job->lighting->count, stages = job->options->pixel_samples > 1 ? 2 : 1;
    double height = (double)job->options->height;
    double a_light = (double)(end - top) / height / (double)(stages * count);
    slab rows = {top, end, .done_after = (double)top / height};
    for (size_t stage = 0; stage < stages; stage++)
        for (gn_round round = {stage == 0, .takes_further = stage == 1}; round.end_light < count;) {
            round.first_light = round.end_light;
            GN_TRY(gn_lighting_hold(job->lighting, round.first_light, &round.end_light));
            gn_sampler_begin_round(job->sampler, round);
            job->is_last_round = stage + 1 == stages && round.end_light == count;
            rows.done_before = rows.done_after;
            rows.done_after += a_light * (double)(round.end_light - round.first_light);
            GN_TRY(render_round(job, rows));
        }
    return GN_OK;
}

static gn_status render_picture(const gn_model *model, renderer *job)
{
    const gn_render_options *options = job->options;
    const pass_entry *pass = &passes[options->pass];
    size_t rows = job->band_rows = choose_band_rows(job), count = rows * options->width;
    GN_TRY(GN_RESERVE(job->context, job->pixels, count * gn_image_channels(pass->info.content)));
    if (is_sampled(options->pass))
        GN_TRY(gn_sampler_create(model, job->scene, job->lighting, options, rows, &job->sampler));
    if (pass->fill != fill_sampled)
        GN_TRY(GN_RESERVE(job->context, job->hits, count));

    if (job->sampler && !gn_lighting_holds_all(job->lighting)) {
        size_t slab_rows = gn_divide_up(SLAB_SAMPLES, count * options->pixel_samples) * rows;
        for (size_t top = 0; top < options->height; top += slab_rows)
            GN_TRY(render_in_groups(job, top, gn_size_min(top + slab_rows, options->height)));
    } else {
        if (job->sampler)
            gn_sampler_begin_round(job->sampler, (gn_round){true, true, 0, job->lighting->count});
        job->is_last_round = true;
        GN_TRY(render_round(job, (slab){0, options->height, 0, 1}));
    }
    return gn_progress(job->context, "render", 1);
}

gn_status gn_render(const gn_model *model, const gn_scene *scene, gn_lighting *lighting,
                    const gn_render_options *options, const gn_row_sink *sink)
{
    gn_image_layout layout;
    GN_TRY(check_options(model->context, options, &layout));
    const gn_pass_info *pass = gn_pass_describe(options->pass);
    gn_lighting none = {model->context, .technique = gn_technique_default(GN_TECHNIQUE_RAY)};
    if (!lighting && options->bounces && options->pass == GN_PASS_SHADED)
        lighting = &none;
    bool is_lit = lighting && (lighting->count || options->pass == GN_PASS_SHADED);
    if (!sink || !sink->append)
        return GN_FAIL(model->context, GN_ERROR_ARGUMENT, "render: the %s pass lacks a sink",
                       pass->name);
    if (pass->needs_lights && !is_lit)
        return GN_FAIL(model->context, GN_ERROR_ARGUMENT,
                       "render: the %s pass needs lights, and emissive surfaces do not count",
                       pass->name);

    gn_view whole = {.camera = options->camera, .width = layout.width, .height = layout.height};
    if (!pass->needs_lights)
        lighting = NULL;
    if (lighting)
        GN_TRY(gn_lighting_focus(lighting, &(gn_focus){.view = &whole}));
    renderer job = {.context = model->context,
                    .scene = scene,
                    .lighting = lighting,
                    .options = options,
                    .sink = sink,
                    .band = whole};
    gn_lighting_set_thrifty(lighting, true);
    gn_status status = render_picture(model, &job);
    gn_lighting_set_thrifty(lighting, false);
    gn_sampler_destroy(job.sampler);
    gn_release(job.context, job.hits);
    gn_release(job.context, job.pixels);
    return status;
}
