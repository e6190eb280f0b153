/* How rasters combine. The ground is the terrain, or else the lowest surface, so that a bare model
 * beside a surface model needs no role. The surface is the highest of all that is solid. */
#include "formats/geo/stack.h"

#include <string.h>

/* Cells that are this much smaller count as finer. */
#define FINER 0.9

enum {
    PROBES_ACROSS = 20,
    PROBES = PROBES_ACROSS * PROBES_ACROSS
};

typedef float (*combiner)(float, float);

/* Like fminf and fmaxf, these pass over NaN; unlike them, they are inlined. */
static float lower(float a, float b)
{
    return b < a || isnan(a) ? b : a;
}

static float higher(float a, float b)
{
    return b > a || isnan(a) ? b : a;
}

void gn_stack_release(gn_context *context, gn_stack *stack)
{
    for (size_t i = 0; i < stack->sheet_count; i++) {
        gn_release(context, stack->sheets[i].name);
        gn_release(context, stack->sheets[i].block);
    }
    for (size_t i = 0; i < stack->plan_count; i++) {
        gn_release(context, stack->plans[i].name);
        gn_release(context, stack->plans[i].rings);
        gn_release(context, stack->plans[i].points);
    }
    gn_release(context, stack->sheets);
    gn_release(context, stack->plans);
    *stack = (gn_stack){0};
}

static size_t count_of(const gn_stack *stack, gn_role role, bool with_proposed)
{
    size_t count = 0;
    for (const gn_sheet *sheet = stack->sheets; sheet < stack->sheets + stack->sheet_count; sheet++)
        count += sheet->keys.role == role && (with_proposed || !sheet->is_proposed);
    return count;
}

static size_t ground_count(const gn_stack *stack)
{
    return count_of(stack, GN_ROLE_TERRAIN, false) + count_of(stack, GN_ROLE_SURFACE, false);
}

bool gn_stack_has_ground(const gn_stack *stack)
{
    return ground_count(stack) > 0;
}

static void fill(float *heights, size_t count, float value)
{
    for (size_t i = 0; i < count; i++)
        heights[i] = value;
}

static gn_status read_sheet(const gn_reader *reader, const gn_sheet *sheet, const gn_spots *spots,
                            float *heights)
{
    return spots->grid ? gn_sheet_read(reader, sheet, spots->grid, spots->cells, heights)
                       : gn_sheet_sample(reader, sheet, spots->points, spots->count, heights);
}

/* Each of a survey's many tiles covers only a few of the cells. */
static gn_spots narrow_to(const gn_sheet *sheet, const gn_spots *spots)
{
    if (!spots->grid)
        return *spots;
    return gn_spots_of(spots->grid,
                       gn_cells_under(spots->grid, gn_sheet_reach(sheet), spots->cells));
}

static void merge(const gn_spots *part, const float *more, combiner combine, const gn_spots *whole,
                  float *heights)
{
    size_t columns = part->grid ? part->cells.columns : part->count;
    heights += (part->cells.row - whole->cells.row) * whole->cells.columns +
               (part->cells.column - whole->cells.column);
    for (size_t row = 0; row < part->count / columns; row++) {
        float *line = heights + row * whole->cells.columns;
        for (size_t i = 0; i < columns; i++)
            line[i] = combine(line[i], *more++);
    }
}

/* Combines the sheets of one role. */
static gn_status gather(const gn_reader *reader, gn_role role, bool with_proposed, combiner combine,
                        const gn_spots *spots, float *heights)
{
    const gn_stack *stack = reader->stack;
    float *more = NULL;
    bool is_begun = false;
    gn_status status = GN_OK;
    for (size_t i = 0; status == GN_OK && i < stack->sheet_count; i++) {
        const gn_sheet *sheet = &stack->sheets[i];
        if (sheet->keys.role != role || (sheet->is_proposed && !with_proposed))
            continue;
        gn_spots part = narrow_to(sheet, spots);
        if (part.count == 0)
            continue;
        if (!is_begun && part.count == spots->count) {
            status = read_sheet(reader, sheet, spots, heights);
        } else {
            fill(heights, is_begun ? 0 : spots->count, NAN);
            status = GN_RESERVE(reader->context, more, part.count);
            if (status == GN_OK)
                status = read_sheet(reader, sheet, &part, more);
            if (status == GN_OK)
                merge(&part, more, combine, spots, heights);
        }
        is_begun = true;
    }
    fill(heights, is_begun ? 0 : spots->count, NAN);
    gn_release(reader->context, more);
    return status;
}

/* Gives the spots that have no height one from the lowest sheet of a role. */
static gn_status patch(const gn_reader *reader, gn_role role, const gn_spots *spots, float *heights)
{
    size_t first = 0;
    if (!count_of(reader->stack, role, false))
        return GN_OK;
    while (first < spots->count && !isnan(heights[first]))
        first++;
    if (first == spots->count)
        return GN_OK;
    float *other = gn_allocate(reader->context, spots->count, sizeof *other);
    gn_status status = other ? gather(reader, role, false, lower, spots, other) : GN_ERROR_MEMORY;
    for (size_t i = first; status == GN_OK && i < spots->count; i++)
        heights[i] = isnan(heights[i]) ? other[i] : heights[i];
    gn_release(reader->context, other);
    return status;
}

gn_status gn_stack_ground(const gn_reader *reader, const gn_spots *spots, float *heights)
{
    if (!gn_stack_has_ground(reader->stack)) {
        fill(heights, spots->count, 0);
        return GN_OK;
    }
    GN_TRY(gather(reader, GN_ROLE_TERRAIN, false, lower, spots, heights));
    return patch(reader, GN_ROLE_SURFACE, spots, heights);
}

/* Raises `heights` by what was proposed and by what stands on the ground. */
static gn_status add_to_surface(const gn_reader *reader, const gn_spots *spots, float *heights,
                                float *ground, float *other)
{
    const gn_stack *stack = reader->stack;
    bool is_bare = ground_count(stack) == 1; /* then `heights` are the ground's already */
    memcpy(ground, heights, spots->count * sizeof *ground);
    for (const gn_sheet *sheet = stack->sheets; sheet < stack->sheets + stack->sheet_count;
         sheet++) {
        if (!sheet->is_proposed || sheet->keys.role > GN_ROLE_TERRAIN ||
            narrow_to(sheet, spots).count == 0)
            continue;
        GN_TRY(read_sheet(reader, sheet, spots, other));
        for (size_t i = 0; i < spots->count; i++)
            heights[i] = higher(heights[i], other[i]);
    }
    if (!count_of(stack, GN_ROLE_ABOVE, true))
        return GN_OK;
    if (!is_bare)
        GN_TRY(gn_stack_ground(reader, spots, ground));
    GN_TRY(gather(reader, GN_ROLE_ABOVE, true, higher, spots, other));
    for (size_t i = 0; i < spots->count; i++)
        heights[i] = higher(heights[i], ground[i] + other[i]);
    return GN_OK;
}

gn_status gn_stack_surface(const gn_reader *reader, const gn_spots *spots, float *heights)
{
    const gn_stack *stack = reader->stack;
    GN_TRY(gather(reader, GN_ROLE_SURFACE, false, higher, spots, heights));
    GN_TRY(patch(reader, GN_ROLE_TERRAIN, spots, heights));
    if (stack->lead && !gn_sheet_is_solid(stack->lead))
        fill(heights, spots->count, 0);
    if (!stack->is_proposed && !count_of(stack, GN_ROLE_ABOVE, true))
        return GN_OK;
    float *spare = gn_allocate(reader->context, spots->count, 2 * sizeof *spare);
    gn_status status = spare ? add_to_surface(reader, spots, heights, spare, spare + spots->count)
                             : GN_ERROR_MEMORY;
    gn_release(reader->context, spare);
    return status;
}

static gn_status add_crowns(const gn_reader *reader, const gn_sheet *only, const gn_spots *spots,
                            float *spare, float *bottoms, float *tops)
{
    const gn_stack *stack = reader->stack;
    float *ground = spare, *trunks = ground + spots->count, *crowns = trunks + spots->count;
    GN_TRY(gn_stack_ground(reader, spots, ground));
    GN_TRY(gather(reader, GN_ROLE_TRUNKS, true, higher, spots, trunks));
    for (const gn_sheet *sheet = stack->sheets; sheet < stack->sheets + stack->sheet_count;
         sheet++) {
        const gn_read_keys *keys = &sheet->keys;
        if (keys->role != GN_ROLE_CANOPY || (only && sheet != only) ||
            narrow_to(sheet, spots).count == 0)
            continue;
        GN_TRY(read_sheet(reader, sheet, spots, crowns));
        float gap = keys->gap == GN_AUTO ? 0 : (float)(keys->gap * stack->z_per_metre);
        float share = keys->gap == GN_AUTO ? (float)keys->trunk : 0;
        for (size_t i = 0; i < spots->count; i++) {
            float height = keys->base == GN_BASE_ZERO ? crowns[i] - ground[i] : crowns[i];
            float clear = trunks[i] >= 0 ? trunks[i] : gap + share * height;
            if (height > 0 && ground[i] + height > ground[i] + clear) {
                bottoms[i] = lower(bottoms[i], ground[i] + clear);
                tops[i] = higher(tops[i], ground[i] + height);
            }
        }
    }
    return GN_OK;
}

gn_status gn_stack_canopy(const gn_reader *reader, const gn_sheet *only, const gn_spots *spots,
                          float *bottoms, float *tops)
{
    fill(bottoms, spots->count, NAN);
    fill(tops, spots->count, NAN);
    float *spare = gn_allocate(reader->context, spots->count, 3 * sizeof *spare);
    gn_status status =
        spare ? add_crowns(reader, only, spots, spare, bottoms, tops) : GN_ERROR_MEMORY;
    gn_release(reader->context, spare);
    return status;
}

/* The lowest of the other rasters that could be the sheet's ground. */
static gn_status probe_others(const gn_reader *reader, const gn_sheet *sheet,
                              const gn_vec3 points[PROBES], float lowest[PROBES])
{
    const gn_stack *stack = reader->stack;
    gn_spots all = gn_spots_of(&sheet->grid, gn_grid_cells(&sheet->grid));
    fill(lowest, PROBES, NAN);
    for (const gn_sheet *other = stack->sheets; other < stack->sheets + stack->sheet_count;
         other++) {
        if (other == sheet || other->is_proposed || other->keys.role > GN_ROLE_TERRAIN ||
            narrow_to(other, &all).count == 0)
            continue;
        float heights[PROBES];
        GN_TRY(gn_sheet_sample(reader, other, points, PROBES, heights));
        for (size_t i = 0; i < PROBES; i++)
            lowest[i] = lower(lowest[i], heights[i]);
    }
    return GN_OK;
}

/* Heights above the ground are exactly 0 between buildings, where the ground is higher. */
gn_status gn_sheet_check_role(const gn_reader *reader, const gn_sheet *sheet)
{
    const gn_stack *stack = reader->stack;
    if (!stack->lead || sheet->keys.role != GN_ROLE_SURFACE || !reader->georef->assumptions ||
        ground_count(stack) + sheet->is_proposed < 2)
        return GN_OK;
    gn_vec3 points[PROBES];
    for (size_t row = 0, i = 0; row < PROBES_ACROSS; row++)
        for (size_t column = 0; column < PROBES_ACROSS; column++)
            points[i++] = gn_grid_point(
                &sheet->grid, ((double)column + 0.5) / PROBES_ACROSS * (double)sheet->grid.columns,
                ((double)row + 0.5) / PROBES_ACROSS * (double)sheet->grid.rows);
    float own[PROBES], ground[PROBES];
    GN_TRY(gn_sheet_sample(reader, sheet, points, PROBES, own));
    GN_TRY(probe_others(reader, sheet, points, ground));
    size_t known = 0, zeros = 0, buried = 0;
    for (size_t i = 0; i < PROBES; i++) {
        bool is_buried = own[i] < ground[i] - stack->z_per_metre;
        known += !isnan(own[i]);
        buried += is_buried;
        zeros += is_buried && own[i] == 0;
    }
    if (3 * zeros > known)
        return GN_READ_FAIL(reader, GN_ERROR_FORMAT,
                            "much of it is 0 where the other rasters are higher. If it holds "
                            "heights above the ground, add :role=above for buildings or "
                            ":role=canopy for trees; if 0 means no data, add :nodata=0; if it is "
                            "the ground, add :role=terrain");
    if (10 * buried > 9 * known)
        gn_reader_report(reader, GN_OK,
                         "nearly all of it lies under the other rasters; if it holds heights above "
                         "the ground, add :role=above");
    return sheet->is_proposed
               ? gn_georef_assume(reader,
                                  "it raises the surface where it is higher, and lowers nothing")
               : GN_OK;
}

static double cell_area(const gn_sheet *sheet)
{
    return fabs(gn_vec3_cross(sheet->grid.column_step, sheet->grid.row_step).z);
}

/* Bare terrain and rasters in other systems lead only if nothing else can. */
static int claim_of(const gn_sheet *sheet)
{
    return 2 * !sheet->is_foreign + (sheet->keys.role != GN_ROLE_TERRAIN);
}

static const gn_sheet *choose_lead(const gn_stack *stack, bool is_alone)
{
    const gn_sheet *lead = NULL;
    for (const gn_sheet *sheet = stack->sheets; sheet < stack->sheets + stack->sheet_count; sheet++)
        if (gn_sheet_is_solid(sheet) && !sheet->is_proposed &&
            (!lead || claim_of(sheet) > claim_of(lead) ||
             (claim_of(sheet) == claim_of(lead) && cell_area(sheet) < FINER * cell_area(lead))))
            lead = sheet;
    return lead || !is_alone ? lead : stack->sheets;
}

/* Tiles of one survey share a grid, which then grows to hold them all. */
static void join(gn_grid *whole, const gn_grid *tile)
{
    ptrdiff_t offset[2];
    if (!gn_grid_is_aligned(tile, whole, offset))
        return;
    double left = fmin(0, (double)offset[0]), top = fmin(0, (double)offset[1]);
    whole->corner = gn_grid_point(whole, left, top);
    whole->columns =
        (size_t)(fmax((double)whole->columns, (double)offset[0] + (double)tile->columns) - left);
    whole->rows = (size_t)(fmax((double)whole->rows, (double)offset[1] + (double)tile->rows) - top);
}

/* Whether a sheet would lead, by far, but for its system. */
static bool is_coarsened(const gn_sheet *sheet, const gn_sheet *lead)
{
    return sheet->is_foreign && gn_sheet_is_solid(sheet) && sheet->keys.role != GN_ROLE_TERRAIN &&
           !sheet->is_proposed && 4 * cell_area(sheet) < cell_area(lead);
}

gn_status gn_stack_choose_grid(const gn_reader *reader, bool is_alone)
{
    gn_stack *stack = reader->stack;
    stack->lead = choose_lead(stack, is_alone);
    if (!stack->lead)
        return GN_OK;
    stack->grid = stack->lead->grid;
    const gn_sheet *canopy = NULL;
    bool is_noted = false;
    for (const gn_sheet *sheet = stack->sheets; sheet < stack->sheets + stack->sheet_count;
         sheet++) {
        if (!sheet->is_proposed && sheet->keys.role == stack->lead->keys.role)
            join(&stack->grid, &sheet->grid);
        if (is_coarsened(sheet, stack->lead) && reader->georef->assumptions && !is_noted) {
            gn_reader_report(reader, GN_OK,
                             "%s has finer cells than %s, whose coordinate system and grid the "
                             "study takes; name it first to keep its detail",
                             sheet->name, stack->lead->name);
            is_noted = true;
        }
        if (sheet->keys.role != GN_ROLE_CANOPY)
            continue;
        if (canopy && canopy->keys.transmittance != sheet->keys.transmittance)
            return GN_READ_FAIL(reader, GN_ERROR_UNSUPPORTED,
                                "%s and %s are one canopy, so give them the same :transmittance=",
                                canopy->name, sheet->name);
        canopy = sheet;
    }
    return GN_OK;
}
