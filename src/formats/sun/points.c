/* The user's own receivers, such as windows: read, carried into the site's coordinates, and stood
 * on the ground where they have no height. */
#include "formats/sun/files.h"

#include "base/memory.h"

#include <float.h>
#include <string.h>

enum {
    CHECKED_POINTS = 100000 /* more come from a program, which need not be warned */
};

static gn_status index_labels(gn_sun_job *job, size_t count)
{
    gn_sun_files *files = job->files;
    size_t columns = job->report.label_count = files->labels.column_count;
    if (columns == 0)
        return GN_OK;
    GN_TRY(GN_RESERVE(job->context, files->label_cells, (count + 1) * columns));
    const char *text = files->labels.text;
    for (size_t i = 0; i < (count + 1) * columns; i++, text += strlen(text) + 1)
        files->label_cells[i] = text;
    job->report.label_names = files->label_cells;
    for (size_t i = 0; i < count; i++)
        job->points[i].labels = files->label_cells + (i + 1) * columns;
    return GN_OK;
}

/* Fills the points, and `normals` unless that is NULL, as they were given. */
static void copy_given(gn_sun_job *job, gn_vec3 *normals)
{
    const gn_sun_options *options = &job->options;
    const gn_receivers *read = job->files->table ? &job->files->table->points : NULL;
    for (size_t i = 0; i < job->samples.count; i++) {
        gn_vec3 *position = &job->points[i].position;
        if (!read)
            *position = options->positions[i];
        else if (read->positions)
            *position = gn_vec3_from_floats(read->positions + 3 * i);
        else
            memcpy(position, read->positions_double + 3 * i, sizeof *position);
        if (normals)
            normals[i] = read ? gn_vec3_from_floats(read->normals + 3 * i) : options->normals[i];
    }
}

static gn_status choose_crs(gn_sun_job *job, const char **crs)
{
    *crs = job->options.points_crs;
    if (*crs || !job->files->labels.are_degrees)
        return GN_OK;
    *crs = "EPSG:4326";
    return GN_SUN_ASSUME(job,
                         "the longitudes and latitudes in %s are WGS 84; --points-crs "
                         "overrides that",
                         job->options.points);
}

/* A map's z is its height, whichever axis of the site is up. */
static double *height_of(const gn_plot *plot, const char *crs, gn_vec3 *position)
{
    return plot->is_y_up && !crs ? &position->y : &position->z;
}

static gn_status carry(gn_sun_job *job, const char *crs, gn_vec3 *normals)
{
    const gn_plot *plot = &job->plots[0];
    gn_samples *samples = &job->samples;
    size_t loose = 0;
    for (size_t i = 0; i < samples->count; i++) {
        gn_vec3 *position = &samples->positions[i];
        *position = job->points[i].position;
        double *height = height_of(plot, crs, position);
        if (!isnan(*height) && isfinite(position->x) && !gn_vec3_is_finite(*position))
            return GN_FAIL(job->context, GN_ERROR_FORMAT,
                           "point %zu has only two coordinates, and one of them is its height; "
                           "name the columns x and %s",
                           i + 1, height == &position->y ? "z, since y is up" : "y");
        loose += isnan(*height) && isfinite(position->x);
        *height = isnan(*height) ? 0 : *height;
    }
    GN_TRY(gn_site_import_points(job->sites[0], crs, samples->positions, normals, samples->count));
    for (size_t i = 0; i < samples->count; i++) {
        if (isnan(*height_of(plot, crs, &job->points[i].position)))
            samples->positions[i] = gn_plot_with_height(plot, samples->positions[i], NAN);
        if (normals)
            gn_vec3_to_floats(normals[i], samples->normals[i]);
    }
    if (loose == 0 && job->options.height > 0)
        return GN_FAIL(
            job->context, GN_ERROR_ARGUMENT,
            "--height raises only points that have no height, and all of these have one");
    if (loose == 0)
        return GN_OK;

    GN_TRY(gn_samples_stand(plot, job->options.height, samples));
    for (size_t i = 0; i < samples->count; i++) {
        double *height = height_of(plot, crs, &job->points[i].position);
        gn_vec3 on_map = gn_transform_point(&job->sites[0]->to_map, samples->positions[i]);
        if (isnan(*height))
            *height = round(1e4 * gn_plot_to_plan(plot, on_map).z) / 1e4;
    }
    return GN_SUN_ASSUME(job, "points with no height (%zu) stand %g m above the ground", loose,
                         job->options.height);
}

/* Points in the wrong coordinates land far away, where they would all seem to be in full sun. */
static gn_status check_nearness(gn_sun_job *job)
{
    const gn_plot *plot = &job->plots[0];
    gn_bounds site = gn_plot_bounds_to_plan(plot, job->sites[job->stage_count - 1]->bounds);
    double reach = gn_vec3_length(gn_bounds_size(site)) + 2e4 * plot->metre;
    size_t near = 0, lost = 0;
    for (size_t i = 0; i < job->samples.count; i++) {
        gn_vec3 p = gn_plot_to_plan(plot, job->samples.positions[i]);
        gn_vec3 away = gn_vec3_sub(p, gn_bounds_nearest_point(site, p));
        bool is_near = gn_vec3_is_finite(p) && hypot(away.x, away.y) < reach;
        near += is_near;
        lost += !is_near;
        if (!is_near)
            job->samples.positions[i].x = NAN;
    }
    if (near == 0 && lost > 0)
        return GN_FAIL(job->context, GN_ERROR_FORMAT,
                       "none of the points lies on the site; if they are in other coordinates, "
                       "add --points-crs, as in --points-crs EPSG:4326 for longitude, latitude");
    return lost ? GN_SUN_ASSUME(job, "points that are off the site (%zu) get no result", lost)
                : GN_OK;
}

/* Heights above the ground are often given where heights above the sea were wanted. */
static gn_status note_buried(gn_sun_job *job, gn_vec3 *copies)
{
    const gn_plot *plot = &job->plots[0];
    const gn_samples *samples = &job->samples;
    size_t size = samples->count * sizeof *copies, under = 0, indoors = 0;
    if (plot->has_raster)
        GN_TRY(gn_plot_find_ground(plot, memcpy(copies, samples->positions, size), samples->count,
                                   NULL));
    for (size_t i = 0; plot->has_raster && i < samples->count; i++)
        under += samples->positions[i].z < copies[i].z - 0.01 * plot->metre;
    GN_TRY(gn_plot_drop_enclosed(plot, GN_PERHAPS_ON_WALLS,
                                 memcpy(copies, samples->positions, size), samples->count));
    for (size_t i = 0; i < samples->count; i++)
        indoors += gn_vec3_is_finite(samples->positions[i]) && !gn_vec3_is_finite(copies[i]);
    if (under)
        gn_report(job->context, GN_OK,
                  "%zu of the points lie under the raster's surface, where there is no sun; for "
                  "heights above it, give only x and y, and --height",
                  under);
    if (indoors)
        gn_report(job->context, GN_OK, "%zu of the points lie indoors, or within a wall", indoors);
    return GN_OK;
}

/* Digits that were cut off heights and metres leave a point that far under its surface. Those of
 * degrees say nothing of the kind. */
static void set_tolerance(gn_sun_job *job)
{
    gn_samples *samples = &job->samples;
    const gn_table *table = job->files->table;
    samples->tolerance = job->plots[0].tolerance + (table ? table->points.tolerance : 0);
    double largest = 0;
    for (size_t i = 0; table && table->points.positions && i < samples->count; i++)
        largest = fmax(largest, gn_vec3_length(job->points[i].position));
    samples->tolerance += FLT_EPSILON * largest;
}

static gn_status check_table(gn_context *context, const char *path)
{
    static const char *const vectors[] = {"gpkg", "shp", "geojson", "json", "fgb", "kml", "gml"};
    for (size_t i = 0; i < GN_COUNT(vectors); i++)
        if (gn_path_has_extension(path, vectors[i]))
            return GN_FAIL(context, GN_ERROR_FORMAT,
                           "--points takes a table, which this makes (with AS_XYZ if they have "
                           "heights): ogr2ogr -lco GEOMETRY=AS_XY points.csv %s; then name their "
                           "system with --points-crs",
                           path);
    return GN_OK;
}

gn_status gn_sun_import_points(gn_sun_job *job)
{
    gn_sun_files *files = job->files;
    gn_samples *samples = &job->samples;
    if (job->options.points) {
        GN_TRY(check_table(job->context, job->options.points));
        GN_TRY(
            gn_table_read_places(job->context, job->options.points, &files->labels, &files->table));
    }
    size_t count = files->table ? files->table->points.width : job->options.position_count;
    files->has_normals =
        files->table ? files->table->points.normals != NULL : job->options.normals != NULL;
    job->report.count = samples->count = count;
    job->report.points = job->points = gn_allocate_zeroed(job->context, count, sizeof *job->points);
    if (!job->points)
        return GN_ERROR_MEMORY;
    const char *crs;
    GN_TRY(choose_crs(job, &crs));
    GN_TRY(index_labels(job, count));
    GN_TRY(GN_RESERVE(job->context, samples->positions, count + 1));

    gn_vec3 *normals = NULL;
    if (files->has_normals) {
        GN_TRY(GN_RESERVE(job->context, samples->normals, count + 1));
        GN_TRY(GN_RESERVE(job->context, normals, count + 1));
    }
    copy_given(job, normals);
    set_tolerance(job);
    gn_status status = carry(job, crs, normals);
    gn_release(job->context, normals);
    GN_TRY(status);
    GN_TRY(check_nearness(job));
    if (count > CHECKED_POINTS)
        return GN_OK;
    gn_vec3 *copies = gn_allocate(job->context, count, sizeof *copies);
    status = copies ? note_buried(job, copies) : GN_ERROR_MEMORY;
    gn_release(job->context, copies);
    return status;
}
