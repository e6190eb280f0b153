#include "jobs/study/parcels.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "jobs/study/terrain.h"

enum {
    LONGEST_SIDE = 512,
    SHORTEST_SIDE = 32,
    FEWEST_HELD = 16, /* that memory should have room for */
    BYTES_A_CELL = 10 /* in two copies, with their margins */
};

static void drop(gn_parcels *parcels, gn_parcel *parcel)
{
    gn_relief_release(parcels->context, &parcel->relief);
    gn_scene_destroy(parcel->scene);
    parcel->scene = NULL;
    parcels->bytes -= parcel->bytes;
    parcel->bytes = 0;
}

/* The newest parcel stays, however large it is. */
static void account(gn_parcels *parcels, gn_parcel *parcel, size_t bytes)
{
    parcels->bytes += bytes - parcel->bytes;
    parcel->bytes = bytes;
    while (parcels->bytes > parcels->memory && parcels->held_count > 1) {
        gn_parcel **held = parcels->held, **oldest = held;
        for (size_t i = 1; i < parcels->held_count; i++)
            oldest = held[i]->last_use < (*oldest)->last_use ? &held[i] : oldest;
        drop(parcels, *oldest);
        *oldest = held[--parcels->held_count];
    }
}

static size_t relief_bytes(const gn_parcel *parcel)
{
    size_t planes = parcel->cover == GN_COVER_FOLIAGE ? 2 : 1;
    const gn_relief *relief = &parcel->relief;
    return planes * BYTES_A_CELL * relief->line_length[0] * relief->line_length[1];
}

static gn_status read_layer(const gn_layer *layer, gn_parcel *parcel, float *values)
{
    return layer->read(layer->user, parcel->cells, values, parcel->relief.line_length[0]);
}

gn_status gn_parcel_hold_relief(gn_parcels *parcels, gn_parcel *parcel)
{
    parcel->last_use = ++parcels->uses;
    gn_relief *relief = &parcel->relief;
    if (relief->block)
        return GN_OK;
    const gn_site *site = parcels->site;
    bool is_foliage = parcel->cover == GN_COVER_FOLIAGE;
    *relief = (gn_relief){{parcel->cells.column, parcel->cells.row},
                          {parcel->cells.columns, parcel->cells.rows},
                          .is_flat = is_foliage || site->is_flat};
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the array is of pointers */
    GN_TRY(GN_RESERVE(parcels->context, parcels->held, parcels->held_count + 1));
    GN_TRY(gn_relief_allocate(parcels->context, is_foliage, relief));
    parcels->held[parcels->held_count++] = parcel;
    account(parcels, parcel, relief_bytes(parcel));
    GN_TRY(read_layer(is_foliage ? &site->canopy_top : &site->surface, parcel, relief->tops[0]));
    if (is_foliage)
        GN_TRY(read_layer(&site->canopy_bottom, parcel, relief->bottoms[0]));
    gn_relief_finish(relief);
    return GN_OK;
}

gn_status gn_parcel_hold_scene(gn_parcels *parcels, gn_parcel *parcel, const gn_region *region)
{
    GN_TRY(gn_parcel_hold_relief(parcels, parcel));
    if (parcel->scene && gn_vec3_length(gn_vec3_sub(parcel->centre, region->centre)) == 0)
        return GN_OK;
    gn_scene_destroy(parcel->scene);
    parcel->centre = region->centre;
    size_t bytes;
    GN_TRY(gn_terrain_build(parcels->context, &parcels->site->grid, &parcel->relief, region,
                            &parcel->scene, &bytes));
    account(parcels, parcel, relief_bytes(parcel) + bytes);
    return GN_OK;
}

static gn_status survey_parcel(gn_parcels *parcels, gn_cover cover, size_t index,
                               gn_raster_survey *survey)
{
    gn_cells known = parcels->known;
    size_t column = index % parcels->columns * parcels->side;
    size_t row = index / parcels->columns * parcels->side;
    gn_parcel *parcel = &parcels->all[cover][index];
    *parcel = (gn_parcel){.cover = cover,
                          .cells = {known.column + column, known.row + row,
                                    gn_size_min(parcels->side + 1, known.columns - column),
                                    gn_size_min(parcels->side + 1, known.rows - row)}};
    float *highest = &survey->highest[cover * parcels->columns * parcels->rows + index];
    if (!survey->side) {
        GN_TRY(gn_parcel_hold_relief(parcels, parcel));
        *highest = parcel->relief.highest;
    }
    parcel->highest = *highest;
    parcels->highest = fmaxf(parcels->highest, parcel->highest);
    return GN_OK;
}

static size_t count_along(size_t cells, size_t side)
{
    return cells > 1 ? gn_divide_up(cells - 1, side) : cells;
}

gn_status gn_parcels_survey(gn_context *context, const gn_site *site, size_t memory,
                            gn_raster_survey *survey, gn_parcels *parcels)
{
    size_t side = survey->side ? survey->side : LONGEST_SIDE;
    while (!survey->side && side > SHORTEST_SIDE &&
           side * side * BYTES_A_CELL * FEWEST_HELD > memory)
        side /= 2;
    gn_cells known = gn_cells_or_all(site->known, &site->grid);
    *parcels = (gn_parcels){context,
                            site,
                            known,
                            side,
                            count_along(known.columns, side),
                            count_along(known.rows, side),
                            .highest = -INFINITY,
                            .memory = memory};
    size_t count = parcels->columns * parcels->rows;
    for (gn_cover cover = 0; cover < GN_COVER_COUNT; cover++) {
        if (!(cover == GN_COVER_SOLID ? site->surface.read : site->canopy_top.read))
            continue;
        GN_TRY(GN_RESERVE(context, survey->highest, GN_COVER_COUNT * count));
        parcels->all[cover] = gn_allocate(context, count, sizeof(gn_parcel));
        if (!parcels->all[cover])
            return GN_ERROR_MEMORY;
        for (size_t i = 0; i < count; i++) {
            GN_TRY(gn_progress(context, "rasters", (double)i / (double)count));
            GN_TRY(survey_parcel(parcels, cover, i, survey));
        }
    }
    survey->side = side;
    return GN_OK;
}

void gn_parcels_release(gn_parcels *parcels)
{
    for (size_t i = 0; i < parcels->held_count; i++)
        drop(parcels, parcels->held[i]);
    gn_release(parcels->context, (void *)parcels->held);
    for (gn_cover cover = 0; cover < GN_COVER_COUNT; cover++)
        gn_release(parcels->context, parcels->all[cover]);
}

gn_cells gn_parcels_in_box(const gn_parcels *parcels, gn_bounds box)
{
    gn_vec3 first = {(double)parcels->known.column, (double)parcels->known.row, 0};
    gn_bounds scaled = {gn_vec3_scale(gn_vec3_sub(box.min, first), 1 / (double)parcels->side),
                        gn_vec3_scale(gn_vec3_sub(box.max, first), 1 / (double)parcels->side)};
    scaled.min = gn_vec3_sub(scaled.min, (gn_vec3){1, 1, 0});
    return gn_cells_in_box(scaled, (gn_cells){0, 0, parcels->columns, parcels->rows});
}
