/* A site is a load of inputs whose rasters stay in their files, and a place on the Earth. */
#include "formats/geo/site.h"

#include "jobs/solar/assumptions.h"
#include "jobs/solar/sun.h"

#include <string.h>

gn_site_options gn_site_options_default(void)
{
    return (gn_site_options){0};
}

static void unpack_rows(const float *packed, gn_cells cells, float *heights, size_t row_length)
{
    for (size_t row = 0; row < cells.rows; row++)
        memcpy(heights + row * row_length, packed + row * cells.columns,
               cells.columns * sizeof *packed);
}

static gn_status read_surface(void *user, gn_cells cells, float *heights, size_t row_length)
{
    gn_site_parts *parts = user;
    gn_spots spots = gn_spots_of(&parts->stack.grid, cells);
    if (row_length == cells.columns)
        return gn_stack_surface(&parts->reader, &spots, heights);
    GN_TRY(GN_RESERVE(parts->reader.context, parts->rows, spots.count));
    GN_TRY(gn_stack_surface(&parts->reader, &spots, parts->rows));
    unpack_rows(parts->rows, cells, heights, row_length);
    return GN_OK;
}

static gn_status read_canopy(gn_site_parts *parts, gn_cells cells, size_t layer, float *heights,
                             size_t row_length)
{
    gn_spots spots = gn_spots_of(&parts->stack.grid, cells);
    if (spots.count && memcmp(&cells, &parts->canopy_cells, sizeof cells) != 0) {
        parts->canopy_cells = (gn_cells){0};
        GN_TRY(GN_RESERVE(parts->reader.context, parts->canopy, 2 * spots.count));
        GN_TRY(gn_stack_canopy(&parts->reader, NULL, &spots, parts->canopy,
                               parts->canopy + spots.count));
        parts->canopy_cells = cells;
    }
    if (spots.count)
        unpack_rows(parts->canopy + layer * spots.count, cells, heights, row_length);
    return GN_OK;
}

static gn_status read_bottoms(void *user, gn_cells cells, float *heights, size_t row_length)
{
    return read_canopy(user, cells, 0, heights, row_length);
}

static gn_status read_tops(void *user, gn_cells cells, float *heights, size_t row_length)
{
    return read_canopy(user, cells, 1, heights, row_length);
}

static gn_status locate(void *user, const gn_vec3 *points, size_t count, gn_footing *footings)
{
    return gn_georef_locate(&((gn_site_parts *)user)->reader, points, count, footings);
}

static void set_layers(gn_site_parts *parts, gn_site *site)
{
    const gn_stack *stack = &parts->stack;
    if (!stack->lead)
        return;
    site->grid = stack->grid;
    site->surface = (gn_layer){read_surface, parts};
    site->is_flat = stack->lead->keys.cells == GN_CELLS_FLAT;
    for (const gn_sheet *sheet = stack->sheets; sheet < stack->sheets + stack->sheet_count; sheet++)
        if (sheet->keys.role == GN_ROLE_CANOPY) {
            site->canopy_bottom = (gn_layer){read_bottoms, parts};
            site->canopy_top = (gn_layer){read_tops, parts};
            site->canopy_transmittance = sheet->keys.transmittance;
        }
}

static gn_status place_by_hand(gn_loaded_site *loaded)
{
    const gn_georef *georef = &loaded->parts->georef;
    const gn_model *model = loaded->model;
    gn_transform upright = gn_transform_upright(GN_UP_Z, model->up);
    double metre = 1 / georef->anchor_unit;
    double c = metre * cos(gn_radians(georef->north)), s = metre * sin(gn_radians(georef->north));
    loaded->site.footing =
        (gn_footing){georef->place, gn_transform_vector(&upright, (gn_vec3){c, -s, 0}),
                     gn_transform_vector(&upright, (gn_vec3){s, c, 0}),
                     gn_transform_vector(&upright, (gn_vec3){0, 0, metre})};
    loaded->to_map = gn_transform_identity();
    return gn_georef_assume(&loaded->parts->reader,
                            "the place is %.6f, %.6f; %s is up, and true north is %g degrees "
                            "clockwise from %s (--north)",
                            georef->place.latitude, georef->place.longitude,
                            model->up == GN_UP_Z ? "z" : "y", georef->north,
                            model->up == GN_UP_Z ? "+y" : "-z");
}

static gn_status check_flags(gn_loaded_site *loaded)
{
    const gn_georef *georef = &loaded->parts->georef;
    gn_place *place = &loaded->site.footing.place;
    if (georef->north != 0 ||
        (georef->has_place && gn_place_distance(place, &georef->place) > GN_ASTRAY_METRES))
        return GN_FAIL(loaded->context, GN_ERROR_ARGUMENT,
                       "the first input is in %s, which puts it at %.4f,%.4f and gives its north; "
                       "leave out --at and --north, or add :epsg= to it if that system is wrong",
                       georef->crs.name, place->latitude, place->longitude);
    if (!georef->has_place)
        return GN_OK;
    place->altitude = georef->place.altitude;
    return gn_georef_assume(&loaded->parts->reader, "the place comes from the map, not from --at");
}

static gn_status place_by_map(gn_loaded_site *loaded)
{
    gn_site_parts *parts = loaded->parts;
    gn_georef *georef = &parts->georef;
    gn_footing *footing = &loaded->site.footing;
    gn_vec3 middle =
        gn_bounds_centre(parts->stack.lead ? gn_grid_bounds(&parts->stack.grid) : georef->extent);
    GN_TRY(gn_georef_locate(&parts->reader, &middle, 1, footing));
    GN_TRY(check_flags(loaded));
    loaded->site.locate = locate;
    loaded->site.user = parts;
    loaded->to_map = georef->to_map;
    loaded->to_map.m[2][2] = 1 / (gn_georef_z_per_metre(georef) * georef->metres_per_height);

    GN_TRY(gn_gdal_ask(&parts->reader, &georef->gdal,
                       (gn_gdal_question){.verb = GN_GDAL_PRINT_CRS, .crs = georef->crs.id}, NULL));
    loaded->crs = parts->crs_text =
        gn_duplicate(loaded->context, georef->gdal.answer.bytes, georef->gdal.answer.size + 1, 1);
    loaded->crs_name = georef->crs.name;
    if (!loaded->crs)
        return GN_ERROR_MEMORY;
    GN_TRY(gn_georef_assume(&parts->reader, "the place is %.6f, %.6f, from %s",
                            footing->place.latitude, footing->place.longitude, georef->crs.name));
    if (georef->crs.degrees_per_unit > 0)
        return GN_OK;
    double bearing = round(100 * atan2(footing->north.x, footing->north.y) / gn_radians(1)) / 100;
    return gn_georef_assume(
        &parts->reader,
        "true north is %.2f degrees %s of grid north, and a metre on the ground "
        "is %.5g map units",
        fabs(bearing), bearing < 0 ? "west" : "east", gn_vec3_length(footing->north));
}

static gn_status describe_grid(const gn_loaded_site *loaded)
{
    const gn_stack *stack = &loaded->parts->stack;
    if (!stack->lead)
        return GN_OK;
    double metre = gn_vec3_length(loaded->site.footing.north);
    return gn_georef_assume(
        &loaded->parts->reader, "the grid is that of %s: %zu x %zu cells of %.4g x %.4g m, %s",
        stack->lead->name, stack->grid.columns, stack->grid.rows,
        gn_vec3_length(stack->grid.column_step) / metre,
        gn_vec3_length(stack->grid.row_step) / metre,
        loaded->site.is_flat ? "each level" : "interpolated between their centres");
}

static gn_status assemble(gn_loaded_site *loaded)
{
    gn_site_parts *parts = loaded->parts;
    GN_TRY(gn_model_create(loaded->context, &loaded->model));
    parts->reader = (gn_reader){loaded->context,
                                loaded->model,
                                .geometry_only = parts->load.geometry_only,
                                .up = parts->load.up,
                                .georef = &parts->georef,
                                .stack = &parts->stack};
    parts->georef.is_site = true;
    parts->assumptions = &loaded->assumptions;
    GN_TRY(gn_site_read_inputs(parts));
    loaded->first_proposed_instance = parts->first_proposed_instance;
    parts->georef.assumptions =
        parts->first_proposed < parts->inputs.count ? NULL : parts->assumptions;

    set_layers(parts, &loaded->site);
    GN_TRY(gn_site_is_mapped(parts) ? place_by_map(loaded) : place_by_hand(loaded));
    GN_TRY(describe_grid(loaded));
    parts->georef.assumptions = NULL;
    loaded->bounds = gn_model_bounds(loaded->model);
    if (parts->stack.lead)
        loaded->bounds = gn_bounds_union(loaded->bounds, gn_grid_bounds(&parts->stack.grid));
    gn_scene *scene = NULL;
    if (loaded->model->instance_count || !parts->stack.lead)
        GN_TRY(gn_model_build_scene(loaded->model, &scene));
    loaded->site.scene = scene;
    return GN_OK;
}

/* Makes `*text` point to a copy in the list. */
static gn_status keep_text(gn_context *context, gn_assumptions *list, const char **text)
{
    if (!*text)
        return GN_OK;
    GN_TRY(GN_RESERVE(context, list->lines, list->count + 1));
    *text = list->lines[list->count] = gn_duplicate(context, *text, strlen(*text) + 1, 1);
    list->count += *text != NULL;
    return *text ? GN_OK : GN_ERROR_MEMORY;
}

static gn_status keep_inputs(gn_context *context, gn_site_parts *parts, const char *const *inputs,
                             size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *input = inputs && inputs[i] ? inputs[i] : "";
        GN_TRY(keep_text(context, &parts->inputs, &input));
    }
    return GN_OK;
}

static gn_status keep_options(gn_context *context, gn_site_parts *parts,
                              const gn_site_options *options)
{
    if (options->input_count + options->raster_count == 0 ||
        (options->raster_count && !options->rasters) || (size_t)options->load.up > GN_UP_Z ||
        !isfinite(options->north))
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "a site needs an input, and an `up` and a `north` that make sense");
    parts->load = options->load;
    parts->source = options->source;
    parts->georef.gdal.cache_memory = options->cache_memory;
    parts->georef.north = options->north;
    parts->georef.has_place = options->place;
    if (options->place) {
        GN_TRY(gn_place_check(context, options->place));
        parts->georef.place = *options->place;
    }
    GN_TRY(GN_RESERVE(context, parts->rasters, options->raster_count));
    for (; parts->raster_count < options->raster_count; parts->raster_count++) {
        gn_raster_input *raster = &parts->rasters[parts->raster_count];
        *raster = options->rasters[parts->raster_count];
        GN_TRY(keep_text(context, &parts->raster_texts, &raster->name));
        GN_TRY(keep_text(context, &parts->raster_texts, &raster->crs));
        GN_TRY(keep_text(context, &parts->raster_texts, &raster->keys));
    }
    parts->first_proposed = options->input_count;
    return keep_inputs(context, parts, options->inputs, options->input_count);
}

static gn_status load(gn_context *context, const gn_site_options *options,
                      const char *const *proposed, size_t proposed_count, gn_loaded_site **site)
{
    gn_loaded_site *loaded = *site = gn_allocate_zeroed(context, 1, sizeof *loaded);
    if (!loaded)
        return GN_ERROR_MEMORY;
    loaded->context = context;
    loaded->parts = gn_allocate_zeroed(context, 1, sizeof *loaded->parts);
    gn_status status =
        loaded->parts ? keep_options(context, loaded->parts, options) : GN_ERROR_MEMORY;
    if (status == GN_OK)
        status = keep_inputs(context, loaded->parts, proposed, proposed_count);
    if (status == GN_OK)
        status = assemble(loaded);
    if (status != GN_OK) {
        gn_site_destroy(loaded);
        *site = NULL;
    }
    return status;
}

gn_status gn_site_load(gn_context *context, const gn_site_options *options, gn_loaded_site **site)
{
    return load(context, options ? options : &(gn_site_options){0}, NULL, 0, site);
}

gn_status gn_site_propose(const gn_loaded_site *site, const char *const *inputs, size_t count,
                          gn_loaded_site **proposal)
{
    const gn_site_parts *parts = site->parts;
    gn_site_options options = {(const char *const *)parts->inputs.lines,
                               parts->inputs.count,
                               parts->rasters,
                               parts->raster_count,
                               parts->load,
                               parts->georef.has_place ? &parts->georef.place : NULL,
                               parts->georef.north,
                               parts->source,
                               parts->georef.gdal.cache_memory};
    GN_TRY(load(site->context, &options, inputs, count, proposal));
    (*proposal)->site.footing = site->site.footing;
    (*proposal)->site.known = site->site.known;
    return GN_OK;
}

void gn_site_destroy(gn_loaded_site *site)
{
    if (!site)
        return;
    gn_context *context = site->context;
    gn_site_parts *parts = site->parts;
    if (parts) {
        gn_gdal_release(context, &parts->georef.gdal);
        gn_stack_release(context, &parts->stack);
        gn_assumptions_release(context, &parts->inputs);
        gn_assumptions_release(context, &parts->raster_texts);
        gn_release(context, parts->rasters);
        gn_release(context, parts->crs_text);
        gn_release(context, parts->canopy);
        gn_release(context, parts->rows);
    }
    gn_release(context, parts);
    gn_scene_destroy((gn_scene *)site->site.scene);
    gn_model_destroy(site->model);
    gn_assumptions_release(context, &site->assumptions);
    gn_release(context, site);
}
