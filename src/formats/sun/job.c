/* A sun job from its files to its files. All that can be refused is, before the study starts. */
#include "formats/sun/files.h"

#include "base/memory.h"
#include "formats/geo/site.h"
#include "jobs/sun/views/views.h"
#include "model/cloud.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define CACHE_SHARE 8                 /* GDAL gets one part in so many of the memory */
#define GDAL_BYTES ((size_t)48 << 20) /* beside that: its code, tables and buffers */

static const gn_sun_format *const formats[] = {&gn_sun_geotiff, &gn_sun_csv, &gn_sun_npy,
                                               &gn_sun_glb,     &gn_sun_png, &gn_sun_webp,
                                               &gn_sun_html};

static const gn_sun_format *find_format(const char *path)
{
    for (size_t i = 0; i < GN_COUNT(formats); i++)
        for (size_t j = 0; j < 2 && formats[i]->extensions[j]; j++)
            if (gn_path_has_extension(path, formats[i]->extensions[j]))
                return formats[i];
    return NULL;
}

/* A name may itself hold colons, so the longest part that names a file is the path. */
static void drop_keys(const char *input, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s", input);
    while (!gn_file_exists(path) && strrchr(path, ':'))
        *strrchr(path, ':') = '\0';
}

static bool is_among(const struct stat *file, const char *const *inputs, size_t count)
{
    for (size_t i = 0; inputs && i < count; i++) {
        char path[PATH_MAX];
        struct stat other;
        drop_keys(inputs[i] ? inputs[i] : "", path);
        if (stat(path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino)
            return true;
    }
    return false;
}

static bool is_an_input(const gn_sun_options *options, const char *path)
{
    const char *lone[] = {options->canopy, options->weather, options->points};
    struct stat file;
    return stat(path, &file) == 0 &&
           (is_among(&file, options->site.inputs, options->site.input_count) ||
            is_among(&file, options->proposed, options->proposed_count) ||
            is_among(&file, lone, GN_COUNT(lone)));
}

static gn_status check_outputs(gn_sun_job *job, unsigned *needs)
{
    gn_sun_files *files = job->files;
    files->outputs =
        gn_allocate_zeroed(job->context, job->options.output_count, sizeof *files->outputs);
    if (!files->outputs)
        return GN_ERROR_MEMORY;
    for (size_t i = 0; i < job->options.output_count; i++) {
        gn_sun_output *output = &files->outputs[files->output_count++];
        output->path = job->options.outputs[i];
        output->format = find_format(output->path);
        if (!output->format)
            return GN_FAIL(job->context, GN_ERROR_ARGUMENT,
                           "%s: an output's name must end in .tif, .csv, .npy, .glb, .png, .webp "
                           "or .html",
                           output->path);
        if (is_an_input(&job->options, output->path))
            return GN_FAIL(job->context, GN_ERROR_ARGUMENT,
                           "%s is an input; give the output another name", output->path);
        GN_TRY(output->format->check(job->context, output->path));
        *needs |= output->format->needs;
    }
    return GN_OK;
}

void gn_sun_name_site(const gn_sun_job *job, char text[GN_PHRASE_SIZE])
{
    const gn_site_options *site = &job->options.site;
    const char *input = site->raster_count ? site->rasters[0].name : site->inputs[0];
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", input ? input : "raster");
    if (!site->raster_count && input)
        drop_keys(input, path);
    const char *slash = strrchr(path, '/');
    snprintf(text, GN_PHRASE_SIZE, "%.200s", slash ? slash + 1 : path);
}

static gn_bounds bound_proposed_rasters(const gn_loaded_site *site)
{
    gn_bounds box = gn_bounds_empty();
    for (size_t i = 0; site && i < site->parts->stack.sheet_count; i++) {
        const gn_sheet *sheet = &site->parts->stack.sheets[i];
        box = sheet->is_proposed ? gn_bounds_union(box, gn_grid_bounds(&sheet->grid)) : box;
    }
    return box;
}

static gn_bounds bound_proposed_models(const gn_loaded_site *site)
{
    if (!site || site->first_proposed_instance >= site->model->instance_count)
        return gn_bounds_empty();
    gn_model proposed = *site->model;
    proposed.instances += site->first_proposed_instance;
    proposed.instance_count -= site->first_proposed_instance;
    return gn_model_bounds(&proposed);
}

static gn_status load_sites(gn_sun_job *job)
{
    const gn_sun_options *options = &job->options;
    gn_site_options site = options->site;
    site.load.geometry_only = true;
    job->stage_count = options->proposed_count ? 2 : 1;
    if (!site.cache_memory)
        site.cache_memory = job->study.memory / CACHE_SHARE / job->stage_count;
    char canopy[PATH_MAX + GN_SPEC_SIZE];
    const char **inputs = NULL;
    if (options->canopy) {
        GN_TRY(GN_RESERVE(job->context, inputs, site.input_count + 1));
        for (size_t i = 0; i < site.input_count; i++)
            inputs[i] = site.inputs[i];
        snprintf(canopy, sizeof canopy, "%s:role=canopy", options->canopy);
        inputs[site.input_count++] = canopy;
        site.inputs = inputs;
    }
    gn_status status = gn_site_load(job->context, &site, &job->sites[0]);
    gn_release(job->context, (void *)inputs);
    GN_TRY(status);
    job->sites[0]->site.known = options->known;
    job->report.site = job->sites[0];
    if (options->proposed_count)
        GN_TRY(gn_site_propose(job->sites[0], options->proposed, options->proposed_count,
                               &job->sites[1]));
    job->proposed_rasters = bound_proposed_rasters(job->sites[1]);
    if (job->sites[0]->parts->georef.gdal.child.id)
        job->study.memory = gn_sun_memory_left(job->study.memory,
                                               GDAL_BYTES + job->stage_count * site.cache_memory);
    return GN_OK;
}

static gn_status survey_sites(gn_sun_job *job)
{
    const double *area = job->options.area;
    bool is_y_up = gn_vec3_major_axis(job->sites[0]->site.footing.up) == 1;
    bool has_area = area[0] != 0 || area[1] != 0 || area[2] != 0 || area[3] != 0;
    if (has_area && !(fabs(area[2] - area[0]) > 0 && fabs(area[3] - area[1]) > 0))
        return GN_FAIL(job->context, GN_ERROR_ARGUMENT, "the corners of --area enclose nothing");
    if (has_area && job->target == GN_SUN_ON_POINTS)
        return GN_FAIL(job->context, GN_ERROR_ARGUMENT, "give --points or --area, not both");

    double level = job->options.level, scale = job->sites[0]->to_map.m[2][2];
    for (size_t stage = 0; stage < job->stage_count; stage++)
        GN_TRY(gn_plot_survey(job->sites[stage], gn_site_surface_heights,
                              job->sites[0]->crs ? level / scale : level, &job->plots[stage]));
    job->proposed_models =
        gn_plot_bounds_to_plan(&job->plots[0], bound_proposed_models(job->sites[1]));
    job->area = gn_bounds_empty();
    for (size_t i = 0; i < 4 && has_area; i += 2) {
        gn_vec3 corner = {area[i], is_y_up ? 0 : area[i + 1], is_y_up ? area[i + 1] : 0};
        GN_TRY(gn_site_import_points(job->sites[0], NULL, &corner, NULL, 1));
        job->area = gn_bounds_include(job->area, gn_plot_to_plan(&job->plots[0], corner));
    }
    return GN_OK;
}

static gn_status repeat(gn_sun_job *job, const gn_assumptions *assumptions)
{
    for (size_t i = 0; i < assumptions->count; i++)
        GN_TRY(GN_SUN_ASSUME(job, "%s", assumptions->lines[i]));
    return GN_OK;
}

static gn_status make_period(gn_sun_job *job, const gn_place *place)
{
    GN_TRY(gn_period_create(job->context, place, &job->options.period, &job->period));
    job->report.period = job->period;
    GN_TRY(gn_sun_plan_layers(job));
    if (job->options.weather)
        GN_TRY(gn_period_read_weather(job->period, job->options.weather));
    GN_TRY(repeat(job, &job->period->assumptions));
    if (job->options.require && job->period->spans_days)
        GN_TRY(GN_SUN_ASSUME(job, "--require is about the whole period, not each of its days"));
    return gn_sun_survey_sky(job);
}

static bool has_triangles(const gn_model *model)
{
    for (size_t i = 0; i < model->instance_count; i++)
        if (!model->meshes[model->instances[i].mesh].kind)
            return true;
    return false;
}

static gn_status note_clouds(gn_sun_job *job)
{
    const gn_model *model = job->sites[job->stage_count - 1]->model;
    for (size_t i = 0; i < model->mesh_count; i++)
        if (model->meshes[i].kind == &gn_cloud_kind || model->meshes[i].kind == &gn_survey_kind)
            return GN_SUN_ASSUME(
                job, "a point cloud casts shade only where it has points, so light passes under "
                     "roofs whose walls were not scanned; a surface raster of it is solid");
    return GN_OK;
}

static gn_status choose_receivers(gn_sun_job *job, unsigned needs)
{
    static const char *const names[] = {"cells", "ground", "surfaces", "points"};
    if (job->target == GN_SUN_ON_CELLS && !job->options.receivers && !job->plots[0].has_raster) {
        bool suits_surfaces =
            (needs & (GN_SUN_NEEDS_MESH | GN_SUN_NEEDS_GRID)) == GN_SUN_NEEDS_MESH &&
            job->options.height == 0 && has_triangles(job->sites[0]->model);
        job->target = suits_surfaces ? GN_SUN_ON_SURFACES : GN_SUN_ON_GROUND;
        job->face_kinds = suits_surfaces ? GN_ALL_FACE_KINDS : 1u << GN_FACE_GROUND;
    }
    job->report.receivers = names[job->target];
    bool is_grid = job->target == GN_SUN_ON_CELLS || job->target == GN_SUN_ON_GROUND;
    if (needs & GN_SUN_NEEDS_GRID && !is_grid)
        return GN_FAIL(job->context, GN_ERROR_ARGUMENT,
                       "a GeoTIFF holds a grid, and these receivers are %s; write a .csv or .glb "
                       "file instead",
                       job->report.receivers);
    if (!isnan(job->bearing) && job->target != GN_SUN_ON_SURFACES && job->plots[0].has_raster)
        return GN_FAIL(job->context, GN_ERROR_ARGUMENT,
                       "a raster is shown only as a plan; leave out --view");
    job->wants_plan = needs & GN_SUN_NEEDS_MESH && is_grid;
    job->wants_view = needs & GN_SUN_NEEDS_VIEW;
    job->wants_all_views = needs & GN_SUN_NEEDS_ALL_VIEWS;
    job->wants_values = needs & GN_SUN_NEEDS_VALUES;
    job->wants_frames = needs & GN_SUN_NEEDS_FRAMES;
    return job->target == GN_SUN_ON_POINTS ? gn_sun_import_points(job) : gn_sun_lay_receivers(job);
}

static gn_status prepare_sky(gn_sun_job *job)
{
    const gn_sun_options *options = &job->options;
    if (options->output_count || options->canopy || options->proposed_count || options->measures ||
        options->weather || options->require || options->receivers ||
        job->target == GN_SUN_ON_POINTS)
        return GN_FAIL(job->context, GN_ERROR_ARGUMENT,
                       "a study needs an input, such as a GeoTIFF or a model; with none, there is "
                       "only the sun's position");
    if (!options->site.place)
        return GN_FAIL(job->context, GN_ERROR_ARGUMENT,
                       "say where: give an input, or --at LAT,LON for the sun's position");
    GN_TRY(make_period(job, options->site.place));
    job->report.layer_count = 0;
    return GN_OK;
}

static gn_status prepare(gn_sun_job *job)
{
    GN_TRY(gn_sun_read_settings(job));
    job->files = gn_allocate_zeroed(job->context, 1, sizeof *job->files);
    if (!job->files)
        return GN_ERROR_MEMORY;
    if (job->options.site.input_count + job->options.site.raster_count == 0)
        return prepare_sky(job);

    unsigned needs = 0;
    GN_TRY(check_outputs(job, &needs));
    GN_TRY(load_sites(job));
    for (size_t stage = 0; stage < job->stage_count; stage++)
        GN_TRY(repeat(job, &job->sites[stage]->assumptions));
    GN_TRY(note_clouds(job));
    GN_TRY(make_period(job, &job->sites[0]->site.footing.place));
    GN_TRY(survey_sites(job));
    return choose_receivers(job, needs);
}

gn_status gn_sun_job_create(gn_context *context, const gn_sun_options *options, gn_sun_job **job)
{
    gn_sun_job *made = *job = gn_allocate_zeroed(context, 1, sizeof *made);
    if (!made)
        return GN_ERROR_MEMORY;
    made->context = context;
    made->options = *options;
    gn_status status = prepare(made);
    if (status != GN_OK) {
        gn_sun_job_destroy(made);
        *job = NULL;
    }
    return status;
}

typedef struct relay {
    gn_sun_job *job;
    const gn_sun_sink *sink;
} relay;

static gn_status relay_band(void *user, const gn_sun_band *band)
{
    const relay *to = user;
    const gn_sun_files *files = to->job->files;
    gn_sun_views_take(to->job, band);
    for (gn_sun_output *each = files->outputs; each < files->outputs + files->output_count; each++)
        if (each->format->take)
            GN_TRY(each->format->take(to->job, each, band));
    return to->sink ? to->sink->take(to->sink->user, band) : GN_OK;
}

static gn_status run_study(gn_sun_job *job, const gn_sun_sink *sink)
{
    gn_sun_output *outputs = job->files->outputs, *end = outputs + job->files->output_count;
    for (gn_sun_output *each = outputs; each < end; each++)
        if (each->format->begin)
            GN_TRY(each->format->begin(job, each));
    GN_TRY(gn_sun_views_make(job));
    GN_TRY(gn_sun_run_bands(job, &(gn_sun_sink){relay_band, &(relay){job, sink}}));
    GN_TRY(gn_sun_state_findings(job));
    for (gn_sun_output *each = outputs; each < end; each++)
        GN_TRY(each->format->finish(job, each));
    return GN_OK;
}

gn_status gn_sun_job_run(gn_sun_job *job, const gn_sun_sink *sink)
{
    if (job->has_run)
        return GN_FAIL(job->context, GN_ERROR_ARGUMENT, "a sun job runs only once");
    job->has_run = true;
    if (!job->report.site)
        return gn_sun_state_findings(job);
    gn_status status = run_study(job, sink);
    for (size_t i = 0; i < job->files->output_count; i++) {
        gn_sun_output *output = &job->files->outputs[i];
        if (output->is_open)
            gn_output_close(&output->file);
        gn_geotiff_writer_destroy(output->geotiff);
    }
    gn_sun_views_release(job);
    return status;
}

gn_status gn_sun_job_halo(const gn_sun_job *job, gn_cells cells, double relief, gn_cells *halo)
{
    gn_study_options options = job->study;
    options.area = cells;
    return gn_study_halo(job->context, job->sites[0] ? &job->sites[0]->site : NULL, job->period,
                         &options, relief, halo);
}

const gn_sun_report *gn_sun_job_report(const gn_sun_job *job)
{
    return &job->report;
}

void gn_sun_job_destroy(gn_sun_job *job)
{
    if (!job)
        return;
    gn_context *context = job->context;
    if (job->files) {
        gn_release(context, job->files->outputs);
        gn_table_destroy(job->files->table);
        gn_release(context, job->files->labels.text);
        gn_release(context, (void *)job->files->label_cells);
        gn_release(context, job->files);
    }
    gn_assumptions_release(context, &job->report.assumptions);
    gn_assumptions_release(context, &job->report.findings);
    gn_samples_release(context, &job->samples);
    gn_release(context, job->points);
    gn_release(context, job->intervals[0]);
    gn_release(context, job->intervals[1]);
    gn_release(context, job->values);
    gn_release(context, job->surveys[0].highest);
    gn_release(context, job->surveys[1].highest);
    gn_site_destroy(job->sites[1]);
    gn_site_destroy(job->sites[0]);
    gn_period_destroy(job->period);
    gn_release(context, job);
}
