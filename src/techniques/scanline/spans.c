#include "techniques/scanline/spans.h"

#include "base/memory.h"
#include "base/parallel.h"

enum {
    SLOT_BITS = 11 /* twice as many slots as a cell has pixels */
};

/* A receiver within this share of a pixel, beyond its leeway, stands for the pixel's own point. */
#define PIXEL_SHARE 0.125

/* The pixels see a plane just in front of their polygon. Where two polygons meet in a crease,
 * that keeps them on the open side of both, whichever the rounding of the view chose. */
static gn_footing footing_of_polygon(const gn_query *query, gn_triangle_ref polygon)
{
    const gn_lens *lens = &query->lens;
    gn_vec3 corners[3];
    gn_sheaf_triangle((gn_sheaf){polygon.placement, polygon.leaf}, polygon.member, corners);
    gn_footing f = {.normal = gn_vec3_normalize(gn_triangle_normal(corners))};
    f.level = gn_vec3_dot(f.normal, corners[0]);

    gn_ray first = gn_lens_ray(lens, 0.5, 0.5);
    double height = gn_vec3_dot(f.normal, first.origin) - f.level;
    double lift = (gn_vec3_length(lens->eye) + query->world->magnitude) * 0x1p-22;
    if (lens->is_perspective) {
        const gn_vec3 directions[] = {first.direction, lens->across, lens->down};
        double distance = fabs(height) * (1 - 0x1p-20) - lift;
        for (int i = 0; i < 3; i++) {
            f.w[i] = -copysign(1, height) * gn_vec3_dot(f.normal, directions[i]);
            f.p[i] = gn_vec3_step(gn_vec3_scale(lens->eye, f.w[i]), directions[i], distance);
        }
        return f;
    }
    const gn_vec3 origins[] = {first.origin, lens->across, lens->down};
    double approach = gn_vec3_dot(f.normal, lens->forward);
    for (int i = 0; i < 3; i++) {
        double rise = i ? gn_vec3_dot(f.normal, origins[i]) : height + copysign(2 * lift, approach);
        f.p[i] = gn_vec3_step(origins[i], lens->forward, -rise / approach);
    }
    f.w[0] = 1;
    return f;
}

static size_t first_pixel(const gn_spans *view, const gn_cell *cell, gn_piece piece)
{
    gn_span span = cell->spans[piece.first_span];
    return (cell->y + span.row) * view->query->receivers.width + cell->x + span.first;
}

gn_footing gn_piece_footing(const gn_spans *view, const gn_cell *cell, gn_piece piece)
{
    size_t pixel = first_pixel(view, cell, piece);
    gn_footing f = {.level = 0};
    if (piece.kind != GN_PIECE_POINT_IN_AIR)
        f = footing_of_polygon(view->query, view->polygons[pixel]);
    if (piece.kind != GN_PIECE_OF_SPANS)
        f = (gn_footing){
            {gn_vec3_from_floats(view->receivers[pixel].position)}, {1}, f.normal, f.level};
    if (piece.is_back) {
        f.normal = gn_vec3_scale(f.normal, -1);
        f.level = -f.level;
    }
    return f;
}

static bool is_same_polygon(gn_triangle_ref a, gn_triangle_ref b)
{
    return a.placement == b.placement && a.leaf == b.leaf && a.member == b.member;
}

/* A receiver's side of its polygon is the one that its normal points to, or else the seen one. */
static gn_piece classify(const gn_spans *view, const gn_footing *f, size_t x, size_t y)
{
    const gn_lens *lens = &view->query->lens;
    const gn_receiver *receiver = &view->receivers[y * view->query->receivers.width + x];
    gn_vec3 position = gn_vec3_from_floats(receiver->position);
    if (gn_vec3_dot(f->normal, f->normal) == 0 ||
        fabs(gn_vec3_dot(f->normal, position) - f->level) > receiver->leeway)
        return (gn_piece){.kind = GN_PIECE_POINT_IN_AIR};

    gn_vec3 from_eye = lens->is_perspective ? gn_vec3_sub(position, lens->eye) : lens->forward;
    double side = gn_vec3_dot(f->normal, gn_vec3_from_floats(receiver->normal));
    double pixel = gn_vec3_length(lens->down) * gn_vec3_dot(from_eye, lens->forward);
    double allowed = receiver->leeway + PIXEL_SHARE * pixel;
    gn_vec3 miss = gn_vec3_sub(gn_footing_point(f, x, y), position);
    bool is_in_front = f->w[0] + f->w[1] * (double)x + f->w[2] * (double)y > 0;
    return (gn_piece){.kind = is_in_front && gn_vec3_dot(miss, miss) <= allowed * allowed
                                  ? GN_PIECE_OF_SPANS
                                  : GN_PIECE_POINT_ON_PLANE,
                      .is_back = side == 0 ? gn_vec3_dot(f->normal, from_eye) > 0 : side < 0};
}

/* Gathers one cell's spans into pieces, through a hash table of their polygons. */
typedef struct gatherer {
    const gn_spans *view;
    gn_cell *cell;
    size_t span_count;
    uint16_t slots[1 << SLOT_BITS]; /* a piece's number + 1, or 0 */
} gatherer;

static gn_piece *find_piece(gatherer *self, gn_triangle_ref polygon, gn_piece like)
{
    gn_cell *cell = self->cell;
    if (like.kind == GN_PIECE_OF_SPANS) {
        uint64_t key = (uintptr_t)polygon.placement + polygon.leaf + (uint64_t)polygon.member;
        size_t slot = key * 0x9e3779b97f4a7c15u >> (64 - SLOT_BITS);
        for (; self->slots[slot]; slot = (slot + 1) % GN_COUNT(self->slots)) {
            gn_piece *piece = &cell->pieces[self->slots[slot] - 1];
            if (piece->is_back == like.is_back &&
                is_same_polygon(self->view->polygons[first_pixel(self->view, cell, *piece)],
                                polygon))
                return piece;
        }
        self->slots[slot] = (uint16_t)(cell->piece_count + 1);
    }
    like.first_span = GN_NO_SPAN;
    cell->pieces[cell->piece_count] = like;
    return &cell->pieces[cell->piece_count++];
}

static void gather_row(gatherer *self, uint8_t row)
{
    const gn_spans *view = self->view;
    gn_cell *cell = self->cell;
    size_t width = view->query->receivers.width, y = cell->y + row;
    size_t columns = gn_size_min(GN_CELL_WIDTH, width - cell->x);
    gn_triangle_ref known = {0};
    gn_footing footing = {.level = 0};
    const gn_piece *open = NULL; /* whose newest span may go on */
    for (size_t column = 0; column < columns; column++) {
        size_t pixel = y * width + cell->x + column;
        if (!view->wanted[pixel]) {
            open = NULL;
            continue;
        }
        gn_triangle_ref polygon = view->polygons[pixel];
        if (!is_same_polygon(polygon, known)) {
            footing = polygon.placement ? footing_of_polygon(view->query, polygon)
                                        : (gn_footing){.level = 0};
            known = polygon;
            open = NULL;
        }
        gn_piece like = classify(view, &footing, cell->x + column, y);
        if (open && like.kind == GN_PIECE_OF_SPANS && like.is_back == open->is_back) {
            cell->spans[open->first_span].last = (uint8_t)column;
            continue;
        }
        gn_piece *piece = find_piece(self, polygon, like);
        cell->spans[self->span_count] =
            (gn_span){row, (uint8_t)column, (uint8_t)column, piece->first_span};
        piece->first_span = (uint16_t)self->span_count++;
        open = like.kind == GN_PIECE_OF_SPANS ? piece : NULL;
    }
}

static void gather_cell(void *data, size_t index, void *scratch)
{
    const gn_spans *view = data;
    gn_cell *cell = &view->cells[index];
    cell->x = index % view->columns * GN_CELL_WIDTH;
    cell->y = index / view->columns * GN_CELL_HEIGHT;
    cell->piece_count = 0;
    gatherer *self = scratch;
    *self = (gatherer){.view = view, .cell = cell};
    size_t rows = gn_size_min(GN_CELL_HEIGHT, view->query->receivers.height - cell->y);
    for (size_t row = 0; row < rows; row++)
        gather_row(self, (uint8_t)row);
}

gn_status gn_spans_find(const gn_device *device, const gn_query *query, gn_spans *view)
{
    gn_context *context = query->world->context;
    size_t width = query->receivers.width, height = query->receivers.height;
    view->query = query;
    view->columns = gn_divide_up(width, GN_CELL_WIDTH);
    view->rows = gn_divide_up(height, GN_CELL_HEIGHT);
    GN_TRY(GN_RESERVE(context, view->receivers, width * height));
    GN_TRY(GN_RESERVE(context, view->polygons, width * height));
    GN_TRY(GN_RESERVE(context, view->wanted, width * height));
    GN_TRY(GN_RESERVE(context, view->cells, view->columns * view->rows));

    GN_TRY(device->read_receivers(query, view->receivers, view->wanted));
    GN_TRY(device->trace_polygons(query, view->wanted, view->polygons));
    return gn_parallel_for(context, &(gn_loop){gather_cell, view, view->columns * view->rows,
                                               sizeof(gatherer), "spans"});
}

void gn_spans_release(gn_spans *view)
{
    gn_context *context = view->query->world->context;
    gn_release(context, view->receivers);
    gn_release(context, view->polygons);
    gn_release(context, view->wanted);
    gn_release(context, view->cells);
}
