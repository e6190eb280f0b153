/* Scan-line shadows (Appel, 1968; Bouknight and Kelley, 1970). The polygons are projected on to a
 * sphere round the light, once. A first pass over a view records which may shade which of the
 * visible ones, and a second splits each scan line's spans at those casters' projected edges.
 *
 * The papers keep a matrix of all pairs. Here each visible piece of a polygon has a list, and one
 * that a single caster hides wholly needs none, so memory follows the pairs that overlap. Under
 * casters that are finer than its pixels, each pixel of a piece has a list of its own instead. */
#include "base/memory.h"
#include "base/parallel.h"
#include "techniques/scanline/split.h"

enum {
    CELLS_PER_RUN = 8,
    FIRST_ROOM = 1024,
    SPARE_ENTRIES = 4 /* that a piece's list may have beyond one for each of its pixels */
};

/* Each list of casters ends with an entry that has no members, and one of these as its sheaf. */
enum {
    ENDS_PARTLY_LIT,
    ENDS_WHOLLY_DARK,
    ENDS_CROWDED /* the list is empty, and one for each pixel follows */
};

/* The pairs of a run of cells. Threads may not allocate, so a run that fills its room stops, and
 * goes on once the caller has made more. */
typedef struct pair_table {
    gn_casters *entries;
    size_t count, room;
    size_t cell, piece; /* the next to record */
    size_t room_needed; /* 0 when the run is done */
} pair_table;

typedef struct scan {
    const gn_device *device;
    gn_spans view;
    pair_table *tables;
    size_t table_count;
    bool *is_shaded; /* by pixel */
    const gn_chart *chart;
} scan;

static size_t end_of_run(const scan *job, size_t run)
{
    return gn_size_min((run + 1) * CELLS_PER_RUN, job->view.columns * job->view.rows);
}

/* Fits a rectangle, with one side along the scan lines, round the ends of some spans. */
static void enclose_spans(const gn_cell *cell, const gn_span *first, const gn_footing *footing,
                          gn_rectangle *patch)
{
    gn_vec3 along = gn_vec3_step(footing->p[1], patch->centre, -footing->w[1]);
    patch->axes[1] = gn_vec3_normalize(gn_vec3_cross(patch->normal, along));
    patch->axes[0] = gn_vec3_cross(patch->axes[1], patch->normal);
    gn_bounds box = gn_bounds_empty();
    for (const gn_span *span = first; span; span = gn_span_next(cell, span)) {
        for (int end = 0; end <= (span->last != span->first); end++) {
            gn_vec3 point = gn_footing_point(footing, cell->x + (end ? span->last : span->first),
                                             cell->y + span->row);
            point = gn_vec3_sub(point, patch->centre);
            box = gn_bounds_include(box, (gn_vec3){gn_vec3_dot(point, patch->axes[0]),
                                                   gn_vec3_dot(point, patch->axes[1]), 0});
        }
    }
    for (int i = 0; i < 2; i++) {
        patch->halves[i] = gn_vec3_get(gn_bounds_size(box), i) / 2;
        patch->centre =
            gn_vec3_step(patch->centre, patch->axes[i], gn_vec3_get(gn_bounds_centre(box), i));
    }
}

/* For a piece's spans from `first` on. */
static void list_casters(const scan *job, const gn_cell *cell, gn_piece piece, const gn_span *first,
                         gn_caster_list *list)
{
    const gn_world *world = job->view.query->world;
    gn_footing footing = gn_piece_footing(&job->view, cell, piece);
    gn_rectangle patch = {
        .centre = gn_footing_point(&footing, cell->x + first->first, cell->y + first->row),
        .normal = footing.normal,
        .level = footing.level + gn_contact_slack(world), /* its own surface casts nothing on it */
    };
    gn_vec3 toward = gn_emitter_toward(&job->chart->light, patch.centre);
    if (piece.kind == GN_PIECE_POINT_IN_AIR) {
        patch.normal = gn_vec3_normalize(toward);
        patch.level = -INFINITY;
        if (gn_vec3_dot(toward, toward) == 0)
            return;
    } else if (gn_vec3_dot(patch.normal, toward) <= 0) {
        list->covers_all = true;
        return;
    }
    if (piece.kind == GN_PIECE_OF_SPANS)
        enclose_spans(cell, first, &footing, &patch);
    else
        gn_vec3_basis(patch.normal, &patch.axes[0], &patch.axes[1]);
    job->device->find_casters(world, job->chart, &patch, list);
}

/* Appends a list and its end, and gives the kind of that. What has no room is only counted. */
static uint32_t record_list(const scan *job, const gn_cell *cell, gn_piece piece,
                            const gn_span *first, size_t most, pair_table *table)
{
    size_t start = gn_size_min(table->count, table->room);
    gn_caster_list list = {table->entries + start, table->room - start, .most = most};
    list_casters(job, cell, piece, first, &list);
    uint32_t end = list.covers_all     ? ENDS_WHOLLY_DARK
                   : list.count > most ? ENDS_CROWDED
                                       : ENDS_PARTLY_LIT;
    table->count += end == ENDS_PARTLY_LIT ? list.count : 0;
    if (table->count++ < table->room)
        table->entries[table->count - 1] = (gn_casters){.sheaf = end};
    return end;
}

static void record_piece(const scan *job, const gn_cell *cell, gn_piece piece, pair_table *table)
{
    const gn_span *first = &cell->spans[piece.first_span];
    size_t pixels = 0;
    for (const gn_span *span = first; span; span = gn_span_next(cell, span))
        pixels += span->last + 1u - span->first;
    size_t most = pixels > 1 ? pixels + SPARE_ENTRIES : SIZE_MAX;
    if (record_list(job, cell, piece, first, most, table) != ENDS_CROWDED)
        return;
    for (const gn_span *span = first; span; span = gn_span_next(cell, span))
        for (uint8_t x = span->first; x <= span->last; x++)
            record_list(job, cell, piece, &(gn_span){span->row, x, x, GN_NO_SPAN}, SIZE_MAX, table);
}

static void record_pairs(void *data, size_t run, void *scratch)
{
    (void)scratch;
    const scan *job = data;
    pair_table *table = &job->tables[run];
    for (; table->cell < end_of_run(job, run); table->cell++, table->piece = 0) {
        const gn_cell *cell = &job->view.cells[table->cell];
        for (; table->piece < cell->piece_count; table->piece++) {
            size_t start = table->count;
            record_piece(job, cell, cell->pieces[table->piece], table);
            if (table->count > table->room) {
                table->room_needed = table->count;
                table->count = start;
                return;
            }
        }
    }
    table->room_needed = 0;
}

static gn_status record_all_pairs(gn_context *context, scan *job)
{
    for (size_t run = 0; run < job->table_count; run++) {
        pair_table *table = &job->tables[run];
        *table = (pair_table){table->entries, .room = table->room, .cell = run * CELLS_PER_RUN,
                              .room_needed = FIRST_ROOM};
    }
    for (bool is_first = true;; is_first = false) {
        bool is_done = true;
        for (pair_table *table = job->tables; table < job->tables + job->table_count; table++) {
            is_done &= !table->room_needed;
            if (table->room_needed <= table->room)
                continue;
            table->room = 2 * table->room_needed;
            GN_TRY(GN_RESERVE(context, table->entries, table->room));
        }
        if (is_done)
            return GN_OK;
        GN_TRY(gn_parallel_for(context, &(gn_loop){record_pairs, job, job->table_count,
                                                   .phase = is_first ? "pairs" : "more pairs"}));
    }
}

static void spread_mask(const scan *job, const gn_cell *cell, const gn_cell_mask *dark)
{
    const gn_receivers *receivers = &job->view.query->receivers;
    size_t columns = gn_size_min(GN_CELL_WIDTH, receivers->width - cell->x);
    for (size_t row = 0; row < gn_size_min(GN_CELL_HEIGHT, receivers->height - cell->y); row++) {
        bool *line = job->is_shaded + (cell->y + row) * receivers->width + cell->x;
        for (size_t column = 0; column < columns; column++)
            line[column] = dark->rows[row] >> column & 1;
    }
}

/* Splits spans by the list that starts at `entries`, and gives what follows its end. */
static gn_casters *split_spans(const scan *job, const gn_cell *cell, gn_piece piece,
                               const gn_span *first, gn_casters *entries, gn_cell_mask *dark)
{
    gn_caster_list list = {.entries = entries};
    while (entries[list.count].members)
        list.count++;
    list.covers_all = entries[list.count].sheaf == ENDS_WHOLLY_DARK;
    gn_piece_split(&job->view, cell, piece, first, job->chart, &list, dark);
    return entries + list.count + 1;
}

static gn_casters *split_piece(const scan *job, const gn_cell *cell, gn_piece piece,
                               gn_casters *entries, gn_cell_mask *dark)
{
    const gn_span *first = &cell->spans[piece.first_span];
    entries = split_spans(job, cell, piece, first, entries, dark);
    if (entries[-1].sheaf != ENDS_CROWDED)
        return entries;
    for (const gn_span *span = first; span; span = gn_span_next(cell, span))
        for (uint8_t x = span->first; x <= span->last; x++)
            entries = split_spans(job, cell, piece, &(gn_span){span->row, x, x, GN_NO_SPAN},
                                  entries, dark);
    return entries;
}

static void split_run(void *data, size_t run, void *scratch)
{
    (void)scratch;
    const scan *job = data;
    gn_casters *next = job->tables[run].entries;
    for (size_t index = run * CELLS_PER_RUN; index < end_of_run(job, run); index++) {
        const gn_cell *cell = &job->view.cells[index];
        gn_cell_mask dark = {{0}};
        for (size_t piece = 0; piece < cell->piece_count; piece++)
            next = split_piece(job, cell, cell->pieces[piece], next, &dark);
        spread_mask(job, cell, &dark);
    }
}

static gn_status scan_position(const void *chart, const gn_query *query, void *data)
{
    gn_context *context = query->world->context;
    scan *job = data;
    job->chart = chart;
    GN_TRY(record_all_pairs(context, job));
    GN_TRY(gn_parallel_for(context,
                           &(gn_loop){split_run, job, job->table_count, .phase = "scan lines"}));
    return job->device->write_shade(query, job->is_shaded);
}

static gn_status scan_view(const gn_shadow *shadow, const gn_query *query, scan *job)
{
    const gn_charted *charted = shadow->state;
    GN_TRY(gn_spans_find(shadow->device, query, &job->view));
    GN_TRY(GN_RESERVE(shadow->context, job->is_shaded,
                      query->receivers.width * query->receivers.height));
    size_t runs = gn_divide_up(job->view.columns * job->view.rows, CELLS_PER_RUN);
    job->tables = gn_allocate_zeroed(shadow->context, runs, sizeof *job->tables);
    if (!job->tables)
        return GN_ERROR_MEMORY;
    job->table_count = runs;
    return gn_positions_query(&charted->positions, query, job);
}

static gn_status run_query(const gn_shadow *shadow, const gn_query *query)
{
    scan job = {.device = shadow->device};
    gn_status status = scan_view(shadow, query, &job);
    for (size_t run = 0; run < job.table_count; run++)
        gn_release(shadow->context, job.tables[run].entries);
    gn_release(shadow->context, job.tables);
    gn_release(shadow->context, job.is_shaded);
    gn_spans_release(&job.view);
    return status;
}

static gn_status prepare(gn_shadow *shadow)
{
    return gn_charted_prepare(shadow, scan_position);
}

static const gn_option options[] = {GN_POSITIONS_OPTION};

const gn_technique_row gn_scanline_technique = {
    .info = {{"scanline", "splits a view's scan lines at the projected edges of casters: exact",
              options, GN_COUNT(options)},
             GN_CAN_BE_EXACT | GN_CAN_SOFTEN | GN_CAN_AREA_LIGHTS | GN_CAN_BASIC_EFFECTS |
                 GN_CAN_WEIGH_LIGHT | GN_CAN_CAST_ANYWHERE},
    .state_size = sizeof(gn_charted),
    .prepare = prepare,
    .release = gn_charted_release,
    .query = run_query,
};
