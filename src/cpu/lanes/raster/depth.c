/* The depth pass. */
#include "base/parallel.h"
#include "cpu/lanes/operations.h"
#include "cpu/lanes/raster/draw.h"
#include "cpu/lanes/triangle.h"

typedef struct job {
    const gn_depth_pass *pass;
    size_t bins_across;
    int turns; /* of the faces that are wanted, unless their placement is a mirror */
} job;

typedef struct painter {
    gn_bin *bin;
    gn_bin_projection projection;
    int turns;
} painter;

static void draw_leaf(void *data, const gn_placement *placement, uint32_t link)
{
    const painter *p = data;
    gn_leaf leaf;
    gn_leaf_load(&leaf, placement, link, (gn_axes){0, 1, 2, 1});
    bool is_reversed = p->turns != GN_TURN_EITHER && gn_placement_is_mirror(placement);
    gn_bin_draw(p->bin, &(gn_batch){
                            .points = {leaf.corners[0], leaf.corners[1], leaf.corners[2]},
                            .projections = {&p->projection, &p->projection, &p->projection},
                            .members = leaf.members,
                            .turns = is_reversed ? p->turns ^ GN_TURN_EITHER : p->turns,
                            .cutout = placement->shape->alpha_map ? placement->shape : NULL,
                            .first = gn_leaf_first(link),
                        });
}

static void set_groups(gn_group *groups, size_t count, float value)
{
    for (size_t i = 0; i < count; i++)
        GN_EACH_PART (part)
            lanes_store(groups[i].at + part, lanes_splat(value));
}

static void clear(gn_bin *bin, size_t width, size_t height, float background)
{
    size_t columns = gn_divide_up(width, GN_CELL_SIDE);
    for (size_t row = 0; row * GN_CELL_SIDE < height; row++) {
        for (size_t column = 0; column < columns; column++)
            set_groups(bin->nearness[row * GN_GROUP + column], GN_GROUP, background);
        set_groups(&bin->block_least[row * GN_GROUP], columns, background);
    }
    set_groups(bin->cell_least, GN_GROUP, background);
    memset(bin->is_stale, 0, sizeof bin->is_stale);
    bin->stencil = NULL;
    bin->is_cut_at_eye = false;
    bin->used = (gn_rect){0, 0, (int)width - 1, (int)height - 1};
}

/* The pixels from (x, y) on, in one row. */
GN_INLINE lanes read_pixels(const gn_bin *bin, size_t x, size_t y)
{
    const gn_group *block = &bin->nearness[gn_cell_at((int)x, (int)y)][gn_block_at((int)x, (int)y)];
    return lanes_load_quads((const char *)&block->at[y % 4 * 4], sizeof *block);
}

static void write_rows(const gn_bin *bin, float *first, size_t row_length)
{
    size_t width = (size_t)bin->used.right + 1, whole = width / GN_LANES * GN_LANES;
    for (size_t y = 0; y <= (size_t)bin->used.bottom; y++) {
        float *row = first + y * row_length;
        for (size_t x = 0; x < whole; x += GN_LANES) {
            gn_prefetch(row + x, 4 * row_length * sizeof *row);
            lanes_store(row + x, read_pixels(bin, x, y));
        }
        if (whole < width) {
            lanes rest = read_pixels(bin, whole, y);
            memcpy(row + whole, &rest, (width - whole) * sizeof *row);
        }
    }
}

static void draw_bin(void *data, size_t index, void *scratch)
{
    const job *work = data;
    const gn_depth_pass *pass = work->pass;
    size_t x = index % work->bins_across * GN_BIN_SIDE, y = index / work->bins_across * GN_BIN_SIDE;
    painter p = {scratch, gn_bin_project(&pass->projection, pass->near_plane, pass->world, x, y),
                 work->turns};
    clear(p.bin, gn_size_min(pass->width - x, GN_BIN_SIDE),
          gn_size_min(pass->height - y, GN_BIN_SIDE), pass->background);
    gn_bin_walk(p.bin, pass->world, &p.projection, draw_leaf, &p);
    write_rows(p.bin, pass->nearness + y * pass->row_length + x, pass->row_length);
}

gn_status GN_TIERED(gn_draw_depth)(const gn_depth_pass *pass)
{
    job work = {pass, gn_divide_up(pass->width, GN_BIN_SIDE), GN_TURN_EITHER};
    if (pass->faces != GN_RASTER_BOTH)
        work.turns =
            (pass->faces == GN_RASTER_FRONT) == (gn_projection_determinant(&pass->projection) > 0)
                ? GN_TURN_POSITIVE
                : GN_TURN_NEGATIVE;
    GN_TRY(gn_parallel_for(
        pass->world->context,
        &(gn_loop){.body = draw_bin,
                   .data = &work,
                   .count = work.bins_across * gn_divide_up(pass->height, GN_BIN_SIDE),
                   .scratch_size = sizeof(gn_bin),
                   .phase = "depth pass"}));
    return gn_draw_probed_shapes(pass);
}
