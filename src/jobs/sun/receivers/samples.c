/* Receivers that stand on the ground. */
#include "jobs/sun/receivers/samples.h"

#include "base/memory.h"

gn_receivers gn_samples_as_receivers(const gn_samples *samples)
{
    return (gn_receivers){.width = samples->count,
                          .height = 1,
                          .positions_double = (const double *)samples->positions,
                          .normals = (const float *)samples->normals,
                          .tolerance = samples->tolerance};
}

void gn_samples_release(gn_context *context, gn_samples *samples)
{
    gn_release(context, samples->positions);
    gn_release(context, samples->normals);
    gn_release(context, samples->facets);
    gn_release(context, samples->corners);
    *samples = (gn_samples){0};
}

static gn_status refuse_count(const gn_plot *plot, const gn_samples *samples, double count)
{
    return GN_FAIL(plot->context, GN_ERROR_LIMIT,
                   "a spacing of %g m gives about %.3g receivers, past the limit of %u; give a "
                   "larger --spacing or a smaller --area",
                   samples->spacing, count, GN_MAX_SUN_SAMPLES);
}

gn_status gn_samples_space(const gn_plot *plot, const gn_sampling *sampling, double area,
                           gn_samples *samples)
{
    double square_metres = area / (plot->metre * plot->metre);
    samples->tolerance = plot->tolerance;
    samples->spacing = sampling->spacing;
    if (samples->spacing == 0)
        samples->spacing =
            gn_plot_round_up(fmax(sqrt(square_metres / (double)sampling->budget), 1e-3));
    double count = square_metres / (samples->spacing * samples->spacing);
    return count <= GN_MAX_SUN_SAMPLES ? GN_OK : refuse_count(plot, samples, count);
}

static void lift(const gn_plot *plot, double metres, gn_vec3 *point)
{
    double height = gn_plot_to_plan(plot, *point).z + metres * plot->metre;
    *point = gn_plot_with_height(plot, *point, height);
}

/* The lines of the grid lie at whole multiples of the spacing, so that studies of one place agree.
 */
gn_status gn_samples_lay_on_ground(const gn_plot *plot, const gn_sampling *sampling, gn_grid *grid,
                                   gn_samples *samples)
{
    gn_bounds area = sampling->area;
    gn_vec3 size = gn_bounds_size(area);
    GN_TRY(gn_samples_space(plot, sampling, size.x * size.y, samples));
    double step = samples->spacing * plot->metre, slack = 1e-6;
    double left = floor(area.min.x / step + slack), top = ceil(area.max.y / step - slack);
    double columns = fmax(ceil(area.max.x / step - slack) - left, 1);
    double rows = fmax(top - floor(area.min.y / step + slack), 1);
    if (columns * rows > GN_MAX_SUN_SAMPLES)
        return refuse_count(plot, samples, columns * rows);
    *grid = (gn_grid){
        (size_t)columns, (size_t)rows, {left * step, top * step, 0}, {step, 0, 0}, {0, -step, 0}};

    size_t count = samples->count = grid->columns * grid->rows;
    GN_TRY(GN_RESERVE(plot->context, samples->positions, count));
    if (sampling->height == 0 && !plot->is_on_plane && !plot->has_raster) {
        samples->normals = gn_allocate_zeroed(plot->context, count, sizeof *samples->normals);
        if (!samples->normals)
            return GN_ERROR_MEMORY;
    }
    for (size_t i = 0; i < count; i++)
        samples->positions[i] =
            gn_plot_to_site(plot, gn_grid_centre(grid, i % grid->columns, i / grid->columns));
    GN_TRY(gn_plot_find_ground(plot, samples->positions, count, samples->normals));
    for (size_t i = 0; i < count; i++)
        lift(plot, sampling->height, &samples->positions[i]);
    return gn_plot_drop_enclosed(plot, GN_STANDING, samples->positions, count);
}

static bool is_loose(const gn_plot *plot, gn_vec3 point)
{
    gn_vec3 p = gn_plot_to_plan(plot, point);
    return isfinite(p.x) && isfinite(p.y) && isnan(p.z);
}

static gn_status stand(const gn_plot *plot, double height, gn_samples *samples, gn_vec3 *loose,
                       double *tops)
{
    size_t count = 0;
    for (size_t i = 0; i < samples->count; i++)
        if (is_loose(plot, samples->positions[i]))
            loose[count++] = gn_plot_with_height(plot, samples->positions[i], 0);
    if (count == 0)
        return GN_OK;
    GN_TRY(gn_plot_find_tops(plot, loose, count, tops));
    GN_TRY(gn_plot_find_ground(plot, loose, count, NULL));
    GN_TRY(gn_plot_drop_enclosed(plot, GN_STANDING, loose, count));
    for (size_t i = 0, next = 0; i < samples->count; i++) {
        if (!is_loose(plot, samples->positions[i]))
            continue;
        double off_model = plot->has_raster ? NAN : plot->level;
        double top = isnan(tops[next]) ? off_model : tops[next];
        samples->positions[i] =
            is_loose(plot, loose[next]) ? gn_plot_with_height(plot, loose[next], top) : loose[next];
        lift(plot, height, &samples->positions[i]);
        next++;
    }
    return GN_OK;
}

gn_status gn_samples_stand(const gn_plot *plot, double height, gn_samples *samples)
{
    gn_vec3 *loose = gn_allocate(plot->context, samples->count, sizeof *loose);
    double *tops = gn_allocate(plot->context, samples->count, sizeof *tops);
    gn_status status = loose && tops ? stand(plot, height, samples, loose, tops) : GN_ERROR_MEMORY;
    gn_release(plot->context, loose);
    gn_release(plot->context, tops);
    return status;
}
