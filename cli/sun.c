/* gnomon sun: a site and a period in, its sunshine out; or, with no site, the sun's position. */
#include "flags.h"
#include "sun_report.h"
#include "terminal.h"
#include "world.h"

enum {
    MAX_FILES = 64 /* of one flag that repeats */
};

typedef struct settings {
    gn_sun_options options;
    gn_place place;
    const char *outputs[MAX_FILES], *proposed[MAX_FILES];
} settings;

static gn_sun_options *options_of(const arguments *given)
{
    return &((settings *)given->settings)->options;
}

static void reset(void *fresh)
{
    settings *chosen = fresh;
    chosen->options = gn_sun_options_default();
    chosen->options.outputs = chosen->outputs;
    chosen->options.proposed = chosen->proposed;
}

static gn_status append(const char *name, const char *text, const char **list, size_t *count)
{
    if (*count == MAX_FILES)
        return FAIL(GN_ERROR_ARGUMENT, "%s is given more than %d times", name, MAX_FILES);
    list[(*count)++] = text;
    return GN_OK;
}

static gn_status read_output(gn_context *context, const char *text, arguments *given)
{
    (void)context;
    settings *chosen = given->settings;
    return append("-o", text, chosen->outputs, &chosen->options.output_count);
}

static gn_status read_proposed(gn_context *context, const char *text, arguments *given)
{
    (void)context;
    settings *chosen = given->settings;
    return append("--proposed", text, chosen->proposed, &chosen->options.proposed_count);
}

static gn_status read_at(gn_context *context, const char *text, arguments *given)
{
    settings *chosen = given->settings;
    chosen->options.site.place = &chosen->place;
    return gn_place_parse(context, text, &chosen->place);
}

/* The shared flag's help promises a guess, which a study never makes. */
static gn_status read_up(gn_context *context, const char *text, arguments *given)
{
    return up_flag.read(context, text, given);
}

static gn_status read_area(gn_context *context, const char *text, arguments *given)
{
    (void)context;
    if (read_numbers(text, ',', -GN_MAX_COORDINATE, GN_MAX_COORDINATE, options_of(given)->area,
                     4) != 4)
        return FAIL(GN_ERROR_ARGUMENT, "--area needs two corners, X,Y,X,Y, not '%s'", text);
    return GN_OK;
}

static gn_status read_memory(gn_context *context, const char *text, arguments *given)
{
    (void)context;
    return read_bytes("--memory", text, &options_of(given)->memory);
}

static gn_status run_sun(gn_context *context, const arguments *given)
{
    gn_sun_options *options = options_of(given);
    options->site.inputs = given->scenes;
    options->site.input_count = given->scene_count;
    options->site.load.up = given->up;

    enter_phase("load");
    gn_sun_job *job;
    TRY(gn_sun_job_create(context, options, &job));
    const gn_sun_report *results = gn_sun_job_report(job);
    for (size_t i = 0; i < results->assumptions.count; i++)
        NOTE("assumed: %s", results->assumptions.lines[i]);

    enter_phase("study");
    defer_interrupts();
    gn_status status = gn_sun_job_run(job, NULL);
    if (status == GN_OK)
        (given->json ? print_sun_json : print_sun_report)(results, options);
    gn_sun_job_destroy(job);
    return status;
}

#define OPTION(field) SETTING(settings, options.field)

static const flag *const flags[] = {
    &(const flag){"--when", NULL, "WHEN",
                  "2027-03-21T14:00, a day, a month, a year, or a range A..B", OPTION(period.when)},
    &(const flag){"--tz", NULL, "ZONE", "the clock: Europe/Oslo, +05:30, UTC or solar",
                  OPTION(period.zone)},
    &(const flag){"--between", NULL, "HH:MM..HH:MM", "the hours of each day that count",
                  OPTION(period.between)},
    &(const flag){"--step", NULL, "TIME", "between sun positions, such as 30s or 10m [5m]",
                  OPTION(period.step)},
    &(const flag){"--at", NULL, "LAT,LON[,M]", "the place, for input with no coordinate system",
                  .read = read_at},
    &(const flag){"--north", NULL, "DEG", "true north, clockwise from y (from -z if y is up) [0]",
                  OPTION(site.north), .low = -360, .high = 360, .number = "a number of degrees"},
    &(const flag){"--up", NULL, "y|z", "the first input's up axis, where its format states none",
                  .read = read_up},
    &(const flag){"--canopy", NULL, "FILE", "a raster of the heights of trees above the ground",
                  OPTION(canopy)},
    &(const flag){"--proposed", NULL, "INPUT",
                  "a new building: gives before, after and loss; repeats", .read = read_proposed,
                  .repeats = true},
    &(const flag){"--receivers", NULL, "LIST",
                  "cells, ground, roofs, walls or surfaces [cells, else ground]",
                  OPTION(receivers)},
    &(const flag){"--points", NULL, "FILE", "a .csv or .npy file of x,y or x,y,z or x,y,z,nx,ny,nz",
                  OPTION(points)},
    &(const flag){"--points-crs", NULL, "CRS", "theirs, such as EPSG:4326 [the first input's]",
                  OPTION(points_crs)},
    &(const flag){"--height", NULL, "M", "of receivers above the cells or the ground [0]",
                  OPTION(height), .high = 1e5, .number = "a number of metres"},
    &(const flag){"--spacing", NULL, "M", "of receivers on the ground, roofs and walls [by size]",
                  OPTION(spacing), .low = 1e-3, .high = 1e6, .number = "a number of metres"},
    &(const flag){"--level", NULL, "Z", "take a plane at this height as the ground", OPTION(level),
                  .low = -1e9, .high = 1e9, .number = "a number of the input's units"},
    &(const flag){"--area", NULL, "X,Y,X,Y", "only receivers within; all the site still casts",
                  .read = read_area},
    &(const flag){"--measure", NULL, "LIST",
                  "visibility, hours, longest, first, last, sky-view, irradiation, intervals",
                  OPTION(measures)},
    &(const flag){"--weather", NULL, "FILE", "an EPW file, for irradiation", OPTION(weather)},
    &(const flag){"--min-elevation", NULL, "DEG", "a lower sun does not count [0]",
                  OPTION(min_elevation), .high = 90, .number = "a number of degrees"},
    &(const flag){"--min-spell", NULL, "TIME", "a shorter sunny spell does not count",
                  OPTION(min_spell)},
    &(const flag){"--require", NULL, "TIME", "report the share that gets this much sun, such as 2h",
                  OPTION(require)},
    &(const flag){"--output", "-o", "FILE",
                  "a .tif, .csv, .npy, .glb, .png, .webp or .html; repeats", .read = read_output,
                  .repeats = true},
    &(const flag){"--view", NULL, "plan|n|ne|e|...", "where pictures see a model from",
                  OPTION(view)},
    &(const flag){"--show", NULL, "LAYER", "what a .png or .glb shows, such as hours_loss",
                  OPTION(show)},
    &(const flag){"--pressure", NULL, "MBAR", "of the air; 0 is no refraction [by altitude]",
                  OPTION(period.pressure), .high = 1200, .number = "a number of millibars"},
    &(const flag){"--temperature", NULL, "C", "of the air [12]", OPTION(period.temperature),
                  .low = -90, .high = 60, .number = "a number of degrees Celsius"},
    &(const flag){"--memory", NULL, "SIZE", "larger rasters run in tiles [1GB]",
                  .read = read_memory},
    &json_flag,
    &threads_flag,
    &device_flag,
    &stats_flag,
    &help_flag,
    NULL,
};

static const char *const hints[][2] = {
    {"cells", "join the key to its input: dsm.tif:cells=flat"},
    {"--cells", "join the key to its input: dsm.tif:cells=flat"},
    {"--terrain", "give both as inputs: dem.tif buildings.tif:role=above"},
    {"--dem", "give both as inputs: dem.tif buildings.tif:role=above"},
    {"--footprints", "give them as an input: buildings.gpkg:height=FIELD"},
    {"--crs", "join a key to the input: dsm.tif:epsg=32633"},
    {"--units", "join a key to the input: site.obj:units=mm, or for heights dsm.tif:zunits=ft"},
    {"--transmittance", "join the key to the canopy: --canopy trees.tif:transmittance=0.1"},
    {"--trunk", "join a key to the canopy: --canopy trees.tif:gap=2"},
    {"--epw", "write --weather FILE.epw"},
    {"--date", "write --when 2027-03-21"},
    {"--lat", "write --at LAT,LON"},
    {NULL},
};

const command sun_command = {
    .name = "sun",
    .summary = "study the sunshine on terrain, streets and buildings, or find the sun",
    .usage = "[INPUT...] --when WHEN [-o FILE] [FLAGS]",
    .details =
        "An instant gives visibility, where 1 is sun, and a period gives hours of direct sun. A "
        "day is the local solar day, which needs no zone. Inputs are rasters of heights, "
        "footprints, CityJSON, point clouds and meshes. With none, it prints the sun's position. "
        "Every run says what it assumed.",
    .examples =
        "  gnomon sun --at 59.91,10.75 --when 2027-05-24T12:00 --tz Europe/Oslo\n"
        "  gnomon sun dsm.tif --when 2027-03-21T14:00 --tz Europe/Stockholm -o shade.tif\n"
        "  gnomon sun dsm.tif --canopy trees.tif --when 2027-03-21 -o hours.png\n"
        "  gnomon sun dem.tif buildings.gpkg --points windows.csv --when 2027-03-21 --require 2h\n"
        "  gnomon sun site.ply --up z --at 48.14,11.57 --proposed tower.glb:at=40,-25,0 \\\n"
        "      --when 2027-12-21 -o study.html\n",
    .flags = flags,
    .hints = hints,
    .topics = TOPIC_PLACEMENT,
    .settings_size = sizeof(settings),
    .reset = reset,
    .run = run_sun,
};
