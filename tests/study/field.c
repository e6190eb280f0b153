#include "study/field.h"

#define FAR_AWAY 1e20 /* metres; so that the sun has no parallax */

static gn_status read_plane(void *user, gn_cells cells, float *heights, size_t row_length)
{
    test_plane *plane = user;
    for (size_t row = 0; row < cells.rows; row++)
        memcpy(heights + row * row_length,
               plane->values + (cells.row + row) * plane->columns + cells.column,
               cells.columns * sizeof *heights);
    return GN_OK;
}

static gn_layer make_layer(test_plane *plane, const gn_grid *grid)
{
    *plane = (test_plane){test_array(grid->columns * grid->rows, sizeof(float)), grid->columns};
    return (gn_layer){read_plane, plane};
}

test_field *test_field_create(size_t columns, size_t rows, double cell, bool has_canopy)
{
    test_field *field = test_array(1, sizeof *field);
    gn_site *site = &field->site;
    site->footing = (gn_footing){.east = {1, 0, 0}, .north = {0, 1, 0}, .up = {0, 0, 1}};
    site->grid = (gn_grid){columns, rows, {500000, 4000000, 0}, {cell, 0, 0}, {0, -cell, 0}};
    site->surface = make_layer(&field->surface, &site->grid);
    if (has_canopy) {
        site->canopy_bottom = make_layer(&field->bottom, &site->grid);
        site->canopy_top = make_layer(&field->top, &site->grid);
        site->canopy_transmittance = 0.2;
    }
    return field;
}

void test_field_free(test_field *field)
{
    free(field->surface.values);
    free(field->bottom.values);
    free(field->top.values);
    free(field);
}

void test_field_fill(test_field *field, test_random *random, double hole_share)
{
    const gn_grid *grid = &field->site.grid;
    double base = test_uniform(random, -50, 400), wave = test_uniform(random, 0.05, 0.2);
    for (size_t i = 0; i < grid->columns * grid->rows; i++) {
        size_t column = i % grid->columns, row = i / grid->columns;
        double ground = base + 3 * sin(wave * (double)column) * cos(wave * (double)row);
        bool is_block = (column / 7 * 5 + row / 5 * 3) % 13 == 0;
        double pole = test_uniform(random, 0, 1) < 0.004 ? test_uniform(random, 5, 40) : 0;
        bool is_hole = test_uniform(random, 0, 1) < hole_share;
        field->surface.values[i] = is_hole ? NAN : (float)(ground + 8 * is_block + pole);
        if (field->top.values) {
            bool is_tree = test_uniform(random, 0, 1) < 0.03;
            field->bottom.values[i] = (float)(ground + test_uniform(random, 0, 4));
            field->top.values[i] = is_tree ? (float)(ground + test_uniform(random, 3, 12)) : NAN;
        }
    }
}

gn_vec3 test_field_centre(const test_field *field, size_t column, size_t row)
{
    const gn_grid *grid = &field->site.grid;
    gn_vec3 centre = gn_vec3_step(grid->corner, grid->column_step, (double)column + 0.5);
    centre = gn_vec3_step(centre, grid->row_step, (double)row + 0.5);
    centre.z = field->surface.values[row * grid->columns + column];
    return centre;
}

gn_vec3 test_sky_direction(double azimuth, double elevation)
{
    double level = cos(gn_radians(elevation));
    return (gn_vec3){level * sin(gn_radians(azimuth)), level * cos(gn_radians(azimuth)),
                     sin(gn_radians(elevation))};
}

gn_period test_period(const gn_vec3 *directions, size_t count, double seconds)
{
    gn_period period = {.moments = test_array(count, sizeof(gn_moment)), .moment_count = count};
    for (size_t i = 0; i < count; i++) {
        gn_vec3 earth_fixed = {directions[i].z, directions[i].x, directions[i].y};
        double start = (double)i * seconds;
        period.moments[i] =
            (gn_moment){start, seconds, start / 3600, gn_vec3_scale(earth_fixed, FAR_AWAY)};
    }
    return period;
}

static gn_status take(void *user, const gn_study_part *part)
{
    test_results *all = user;
    const gn_cells *cells = &part->cells;
    for (size_t i = 0; i < part->count; i++) {
        size_t at = part->numbers ? part->numbers[i]
                                  : (cells->row + i / cells->columns) * all->columns +
                                        cells->column + i % cells->columns;
        for (int measure = 0; measure < GN_MEASURE_COUNT; measure++)
            if (part->measures[measure])
                all->measures[measure][at] = part->measures[measure][i];
        for (size_t moment = 0; part->timeline && moment < all->moments; moment++)
            all->timeline[moment * all->count + at] = part->timeline[moment * part->count + i];
    }
    all->taken += part->count;
    return GN_OK;
}

gn_status test_study(gn_context *context, const gn_site *site, const gn_period *period,
                     const gn_study_options *options, test_results *results)
{
    size_t count = options->points ? options->points->width : site->grid.columns * site->grid.rows;
    *results = (test_results){count, site->grid.columns, period->moment_count};
    for (int measure = 0; measure < GN_MEASURE_COUNT; measure++)
        results->measures[measure] = test_array(count, sizeof(float));
    results->timeline = test_array(count, options->wants_timeline ? period->moment_count : 1);
    return gn_study_run(context, site, period, options, &(gn_study_sink){take, results});
}

void test_results_free(test_results *results)
{
    for (int measure = 0; measure < GN_MEASURE_COUNT; measure++)
        free(results->measures[measure]);
    free(results->timeline);
}
