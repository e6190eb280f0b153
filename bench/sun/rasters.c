/* Sun hours on the cells of rasters: through the library, and as whole runs of the command. */
#include "embree/triangulate.h"
#include "sun/day.h"
#include "sun/process.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SIDE 1000
#define GRASS_TARGET 100
#define EMBREE_TARGET 5
#define YEAR_TARGET 100 /* days */
#define LEAST_AGREEMENT 0.999
#define MOST_HOURS_FROM_GRASS 0.4
#define LARGE_COLUMNS 16000
#define LARGE_ROWS 14000
#define LARGE_MEMORY 2e9

/* A surface in a GeoTIFF of its own, so that every program reads the same. */
typedef struct surface {
    const bench_options *options;
    const char *name;
    gn_context *context;
    gn_loaded_site *loaded;
    float *heights;
    char folder[PATH_MAX], path[PATH_MAX], output[PATH_MAX];
} surface;

static gn_loaded_site *load_site(gn_context *context, const char *const *inputs, size_t count)
{
    gn_site_options options = gn_site_options_default();
    options.inputs = inputs;
    options.input_count = count;
    gn_loaded_site *site;
    bench_require(gn_site_load(context, &options, &site));
    return site;
}

static float *read_heights(const gn_site *site)
{
    gn_cells all = {0, 0, site->grid.columns, site->grid.rows};
    float *heights = bench_allocate(all.columns * all.rows, sizeof *heights);
    bench_require(site->surface.read(site->surface.user, all, heights, all.columns));
    return heights;
}

static size_t mirror(size_t index, size_t count)
{
    index %= 2 * count;
    return index < count ? index : 2 * count - 1 - index;
}

/* Cuts the site's surface to a size, or mirrors it until it has that size. */
static void write_resized(const gn_loaded_site *site, size_t columns, size_t rows, const char *path)
{
    gn_grid whole = site->site.grid, grid = whole;
    grid.columns = columns ? columns : whole.columns;
    grid.rows = rows ? rows : whole.rows;
    float *heights = read_heights(&site->site), *row = bench_allocate(grid.columns, sizeof *row);
    gn_geotiff_writer *writer;
    bench_require(
        gn_geotiff_writer_create(site, &grid, &(gn_geotiff_band){"height", "m"}, 1, path, &writer));
    for (size_t y = 0; y < grid.rows; y++) {
        for (size_t x = 0; x < grid.columns; x++)
            row[x] = heights[mirror(y, whole.rows) * whole.columns + mirror(x, whole.columns)];
        bench_require(gn_geotiff_writer_add(writer, 0, (gn_cells){0, y, grid.columns, 1}, row));
    }
    bench_require(gn_geotiff_writer_finish(writer));
    gn_geotiff_writer_destroy(writer);
    free(heights);
    free(row);
}

static void join(char path[PATH_MAX], const char *folder, const char *name)
{
    if (snprintf(path, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX)
        bench_fail("the path %s is too long", folder);
}

/* Bilbao is its buildings on its terrain. Zero keeps a surface's own size. */
static void surface_open(surface *self, const bench_options *options, const char *name,
                         size_t columns, size_t rows)
{
    *self = (surface){options, name, bench_context_create(1, options->simd),
                      .folder = P_tmpdir "/gnomon-XXXXXX"};
    if (!mkdtemp(self->folder))
        bench_fail("cannot make a folder in %s", P_tmpdir);
    join(self->path, self->folder, "surface.tif");
    join(self->output, self->folder, "hours.tif");
    bool is_bilbao = strcmp(name, "bilbao") == 0;
    char first[PATH_MAX], second[PATH_MAX];
    join(first, options->data,
         is_bilbao ? "terrain/bilbao-bdsm.tif:role=above" : "terrain/gothenburg-dsm.tif");
    join(second, options->data, "terrain/bilbao-dem.tif:role=terrain");
    gn_loaded_site *source =
        load_site(self->context, (const char *[]){first, second}, 1 + is_bilbao);
    write_resized(source, columns, rows, self->path);
    gn_site_destroy(source);
    self->loaded = load_site(self->context, (const char *[]){self->path}, 1);
}

static void surface_close(surface *self)
{
    gn_site_destroy(self->loaded);
    gn_context_destroy(self->context);
    free(self->heights);
    remove(self->path);
    remove(self->output);
    rmdir(self->folder);
}

static bench_process run_command(const surface *self, const char *when, int repeats)
{
    const char *words[] = {GNOMON_COMMAND, "sun",    self->path,  "--when", when,
                           "--step",       SUN_STEP, "--threads", "1",      "-o",
                           self->output,   NULL};
    bench_process best = {.seconds = INFINITY};
    for (int i = 0; i < repeats; i++) {
        bench_process process = bench_process_run(words);
        if (!process.succeeded)
            bench_fail("gnomon sun failed on %s", self->path);
        best = process.seconds < best.seconds ? process : best;
    }
    return best;
}

/* Embree's packets are 4 x 4 cells, so its rays start from a whole number of those. */
static embree_day run_embree(surface *self, sun_study *study)
{
    const gn_grid *grid = &self->loaded->site.grid;
    self->heights = read_heights(&self->loaded->site);
    gn_heights field = {(uint32_t)grid->columns, (uint32_t)grid->rows, self->heights,
                        .column_step = grid->column_step.x, .row_step = grid->row_step.y};
    gn_vec3 shift = {-field.column_step * field.columns / 2, -field.row_step * field.rows / 2, 0};
    bench_scene triangles = {0};
    bench_triangulate_heights(&field, shift, &triangles);
    float *positions = bench_allocate(study->count + 1, 3 * sizeof(float));
    float *normals = bench_allocate(study->count + 1, 3 * sizeof(float));
    for (size_t row = 0, i = 0; row < grid->rows; row++)
        for (size_t column = 0; column < grid->columns; column++, i++) {
            gn_vec3 centre = {((double)column + 0.5) * field.column_step,
                              ((double)row + 0.5) * field.row_step, self->heights[i]};
            gn_vec3_to_floats(gn_vec3_add(centre, shift), positions + 3 * i);
            normals[3 * i + 2] = 1;
        }
    gn_receivers cells = {grid->columns, grid->rows, positions, .normals = normals};
    embree_day day = embree_day_time(study, &triangles, &cells, self->options->seconds);
    bench_receivers_free(&cells);
    bench_scene_free(&triangles);
    return day;
}

static bool print_agreement(const embree_day *day)
{
    bool agrees = day->agreement >= LEAST_AGREEMENT;
    printf("  agree %.4f%%%s, at worst %.4f%%", 100 * day->agreement, mark_check(agrees),
           100 * day->worst_agreement);
    return agrees;
}

/* Prints how r.sun compares with a study that has been run, and gives whether they agree. */
static bool compare_with_grass(const surface *self, const sun_study *study, double our_seconds)
{
    const char *words[] = {"grass",    "--tmp-location", self->path,   "--exec", GRASS_SCRIPT,
                           self->path, SUN_DAY_NUMBER,   self->output, NULL};
    remove(self->output);
    bench_process process = bench_process_run(words);
    FILE *file = process.succeeded ? fopen(self->output, "rb") : NULL;
    if (!file) {
        printf("%-10s GRASS did not run; install grass-core\n", self->name);
        return true;
    }
    double distance = 0, count = 0, seconds = strtod(process.output, NULL);
    float hours;
    for (size_t i = 0; i < study->count && fread(&hours, sizeof hours, 1, file) == 1; i++)
        if (!isnan(hours - study->hours[i])) {
            distance += fabsf(hours - study->hours[i]);
            count++;
        }
    fclose(file);
    bool agrees = distance / count <= MOST_HOURS_FROM_GRASS;
    printf("%-10s r.sun %7.2f s", self->name, seconds);
    if (our_seconds > 0)
        printf("  %5.0fx%s", seconds / our_seconds,
               mark_target(seconds / our_seconds >= GRASS_TARGET));
    printf("  %.3f h apart on average%s\n", distance / count, mark_check(agrees));
    return agrees;
}

/* Embree's side has its tracing and its quickest build, but no start-up and no files. */
static bool time_day(const bench_options *options, const char *name)
{
    surface self;
    surface_open(&self, options, name, SIDE, SIDE);
    sun_study study = sun_study_create(self.context, &self.loaded->site, SUN_DAY, NULL);
    double call = sun_study_time(&study, options->seconds),
           whole = run_command(&self, SUN_DAY, 3).seconds;
    printf("%-10s %d x %d cells   Gnomon %.3f s in the call, %.3f s in all\n", name, SIDE, SIDE,
           call, whole);
    bool agrees = true;
    if (options->has_peer && bench_is_chosen(options->works, "cells")) {
        embree_day day = run_embree(&self, &study);
        double ratio = (day.tracing + day.building) / whole;
        printf(
            "%-10s Embree %.3f s for %zu suns, and %.3f s to build  %.2fx the call, %.2fx%s in all",
            name, day.tracing, day.suns, day.building, day.tracing / call, ratio,
            mark_target(ratio >= EMBREE_TARGET));
        agrees = print_agreement(&day);
        printf("  (%s)\n", day.mode);
    }
    if (options->has_peer && bench_is_chosen(options->works, "grass"))
        agrees &= compare_with_grass(&self, &study, whole);
    if (bench_is_chosen(options->works, "year")) {
        double year = run_command(&self, "2027", 1).seconds;
        printf("%-10s a year %.2f s: %.0f days%s\n", name, year, year / whole,
               mark_target(year / whole < YEAR_TARGET));
    }
    sun_study_free(&study);
    surface_close(&self);
    return agrees;
}

/* Gothenburg as it is, less the cells that do not fill Embree's packets. */
static bool check_agreement(const bench_options *options)
{
    surface self;
    surface_open(&self, options, "gothenburg", 232, 220);
    sun_study study = sun_study_create(self.context, &self.loaded->site, SUN_DAY, NULL);
    embree_day day = run_embree(&self, &study);
    printf("%-10s 232 x 220 cells, Embree", self.name);
    bool agrees = print_agreement(&day);
    putchar('\n');
    agrees &= compare_with_grass(&self, &study, 0);
    sun_study_free(&study);
    surface_close(&self);
    return agrees;
}

static bool time_large(const bench_options *options)
{
    surface self;
    surface_open(&self, options, "bilbao", LARGE_COLUMNS, LARGE_ROWS);
    bench_process process = run_command(&self, SUN_DAY, 1);
    printf("large      %d x %d cells   %.0f s in %.2f GB%s\n", LARGE_COLUMNS, LARGE_ROWS,
           process.seconds, process.peak_bytes / 1e9,
           mark_check(process.peak_bytes <= LARGE_MEMORY));
    surface_close(&self);
    return process.peak_bytes <= LARGE_MEMORY;
}

bool bench_rasters(const bench_options *options)
{
    const char *works = options->works;
    bool agrees = true;
    if (bench_is_chosen(works, "cells") || bench_is_chosen(works, "grass") ||
        bench_is_chosen(works, "year"))
        agrees &= time_day(options, "bilbao");
    if (options->has_peer && bench_is_chosen(works, "agree"))
        agrees &= check_agreement(options);
    if (bench_is_chosen(works, "large"))
        agrees &= time_large(options);
    return agrees;
}
