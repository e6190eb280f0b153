/* The stencil pass. A bin knows one test, "nearer than the pixel", so to count what lies behind the
 * receivers it is given their nearness and the volume's with the sign turned. */
#include "base/parallel.h"
#include "cpu/lanes/beam.h"
#include "cpu/lanes/facing.h"
#include "cpu/lanes/operations.h"
#include "cpu/lanes/raster/faces.h"

#include <float.h>

/* Snapping moves a face by up to half a subpixel each way, and so its depth by that much of its
 * slope. Faces are put twice that far from the eye, so that none hides a receiver that lies on it.
 */
#define SLOPE_OFFSET (1.0f / GN_SUBPIXELS)

typedef struct job {
    const gn_count_pass *pass;
    gn_projection far;
    size_t first_column, first_row, bins_across;
} job;

typedef struct counter {
    gn_bin bin;
    gn_stencil stencil;
    const job *work;
    size_t x, y;    /* of the bin, in the picture */
    gn_rect window; /* the part of the bin that the pass has */
    gn_volume_view view;
    const gn_bin_projection *cap_projection;
} counter;

/* `sign` is 1 to count what is in front, and -1 for what is behind. */
static void aim(counter *c, float sign)
{
    const gn_count_pass *pass = c->work->pass;
    gn_projection near = pass->projection, far = c->work->far;
    for (int i = 0; i < 4; i++) {
        near.z[i] *= sign;
        far.z[i] *= sign;
    }
    const gn_world *world = pass->volume->world;
    c->view =
        (gn_volume_view){&c->bin, pass->volume, gn_bin_project(&near, NULL, world, c->x, c->y),
                         gn_bin_project(&far, NULL, world, c->x, c->y)};
    c->view.far.least_w = c->view.near.least_w;
    c->bin.stencil = &c->stencil;
    c->stencil.slope_offset = -sign * SLOPE_OFFSET;
    c->stencil.ignores_signs = pass->counting == GN_COUNT_SIDES;
    memset(c->bin.is_stale, 0, sizeof c->bin.is_stale);
}

static float *row_of(const counter *c, int y)
{
    const gn_count_pass *pass = c->work->pass;
    return pass->pixels + (c->y + (size_t)y - pass->y) * pass->row_length +
           (c->x + (size_t)c->window.left - pass->x);
}

/* Readies a cell whose nearness is set. Gives whether it has any receiver. */
static bool start_cell(counter *c, int cell)
{
    gn_group negated[GN_GROUP], *most = &c->stencil.block_most[cell];
    for (int block = 0; block < GN_GROUP; block++)
        GN_EACH_PART (part) {
            lanes z = lanes_load(c->bin.nearness[cell][block].at + part);
            lanes_store(negated[block].at + part,
                        lanes_select(lanes_less(z, lanes_splat(INFINITY)), -z, z));
        }
    gn_gather_least(negated, most);
    GN_EACH_PART (part)
        lanes_store(most->at + part, -lanes_load(most->at + part));
    gn_bin_refresh(&c->bin, cell);
    memset(c->stencil.pixels[cell], 0, sizeof c->stencil.pixels[cell]);
    c->stencil.blocks[cell] = (gn_int_group){{0}};
    return c->bin.cell_least[cell / GN_GROUP].at[cell % GN_GROUP] < INFINITY;
}

static void read_row(counter *c, int y, float sign)
{
    gn_rect window = c->window;
    float line[GN_BIN_SIDE];
    memset(line, 0xff, sizeof line); /* NaN */
    if (y >= window.top && y <= window.bottom)
        memcpy(line + window.left, row_of(c, y), (window.right + 1 - window.left) * sizeof *line);
    for (int x = window.left & -GN_CELL_SIDE; x <= (window.right | 15); x += GN_BLOCK_SIDE) {
        quad z = quad_min(sign * quad_load(line + x), INFINITY - (quad){0});
        memcpy(&c->bin.nearness[gn_cell_at(x, y)][gn_block_at(x, y)].at[y % 4 * 4], &z, sizeof z);
    }
}

/* Uses only the cells that have receivers, and gives whether there are any. */
static bool read_receivers(counter *c, float sign)
{
    gn_rect window = c->window, used = {GN_BIN_SIDE, GN_BIN_SIDE, -1, -1};
    for (int top = window.top & -GN_CELL_SIDE; top <= window.bottom; top += GN_CELL_SIDE) {
        for (int y = top; y < top + GN_CELL_SIDE; y++)
            read_row(c, y, sign);
        for (int x = window.left & -GN_CELL_SIDE; x <= window.right; x += GN_CELL_SIDE)
            if (start_cell(c, gn_cell_at(x, top)))
                used = (gn_rect){x < used.left ? x : used.left, top < used.top ? top : used.top,
                                 x + 15 > used.right ? x + 15 : used.right, top + 15};
    }
    c->bin.used = used;
    return used.left <= used.right;
}

static void draw_cap(void *data, const gn_placement *placement, uint32_t link)
{
    counter *c = data;
    gn_leaf leaf;
    gn_int_group facings;
    gn_bits casting = gn_leaf_face_light(&leaf, placement, link, &c->view.volume->light, &facings);
    gn_bin_draw_caps(&c->view, c->cap_projection, &leaf, casting, &facings);
}

static void draw_caps(counter *c, const gn_bin_projection *projection)
{
    c->cap_projection = projection;
    gn_bin_walk(&c->bin, c->view.volume->world, projection, draw_cap, c);
}

/* With the sign that `aim` was given, a face adds what it does to the receiver's count. */
static void draw_volume(counter *c)
{
    gn_bin_draw_sides(&c->view);
    if (c->work->pass->counting == GN_COUNT_SIDES)
        return;
    draw_caps(c, &c->view.near);
    if (!c->view.volume->light.is_distant)
        draw_caps(c, &c->view.far);
}

static int32_t count_sign(const counter *c)
{
    return c->stencil.ignores_signs || gn_projection_determinant(&c->view.near.exact) > 0 ? 1 : -1;
}

/* That of a receiver at the eye itself: all that one pixel's ray meets. It is the same for every
 * ray, unless the eye lies on the volume. */
static int32_t count_at_eye(counter *c)
{
    aim(c, -1);
    for (int block = 0; block < GN_GROUP; block++)
        GN_EACH_PART (part)
            lanes_store(c->bin.nearness[0][block].at + part, lanes_splat(-FLT_MAX));
    start_cell(c, 0);
    c->bin.used = (gn_rect){0, 0, 0, 0};
    draw_volume(c);
    return count_sign(c) * (c->stencil.pixels[0][0].at[0] + c->stencil.blocks[0].at[0]);
}

static void write_counts(const counter *c, int32_t start)
{
    gn_rect window = c->window;
    int32_t sign = count_sign(c);
    for (int y = window.top; y <= window.bottom; y++) {
        float line[GN_BIN_SIDE];
        for (int x = window.left & -GN_BLOCK_SIDE; x <= window.right; x += GN_BLOCK_SIDE) {
            int cell = gn_cell_at(x, y), block = gn_block_at(x, y);
            int_quad counts;
            memcpy(&counts, &c->stencil.pixels[cell][block].at[y % 4 * 4], sizeof counts);
            counts = (counts + c->stencil.blocks[cell].at[block]) * sign + start;
            counts &= quad_load(&c->bin.nearness[cell][block].at[y % 4 * 4]) < INFINITY;
            quad values = __builtin_convertvector(counts, quad);
            memcpy(line + x, &values, sizeof values);
        }
        memcpy(row_of(c, y), line + window.left, (window.right + 1 - window.left) * sizeof *line);
    }
}

static void count_faces(counter *c, float sign)
{
    aim(c, sign);
    if (read_receivers(c, sign))
        draw_volume(c);
}

static void count_prisms(counter *c)
{
    aim(c, -1);
    gn_lens lens = c->work->pass->lens;
    lens.left = (double)c->x;
    lens.top = (double)c->y;
    if (read_receivers(c, -1))
        gn_bin_count_prisms(&c->view, &lens, count_sign(c));
}

/* Gives the count that every receiver starts from. */
static int32_t count_silhouettes(counter *c)
{
    gn_counting counting = c->work->pass->counting;
    c->bin.is_cut_at_eye = false;
    int32_t start = counting == GN_COUNT_IN_FRONT ? count_at_eye(c) : 0;
    count_faces(c, counting == GN_COUNT_BEHIND ? -1 : 1);
    if (counting != GN_COUNT_IN_FRONT || !c->bin.is_cut_at_eye)
        return start;
    /* An eye that lies on the volume has no count of its own, so only z-fail has an answer. */
    count_faces(c, -1);
    return 0;
}

static int within_bin(size_t pixel, size_t first)
{
    return pixel < first ? 0 : (int)gn_size_min(pixel - first, GN_BIN_SIDE - 1);
}

static void count_bin(void *data, size_t index, void *scratch)
{
    const job *work = data;
    const gn_count_pass *pass = work->pass;
    counter *c = scratch;
    c->work = work;
    c->x = (work->first_column + index % work->bins_across) * GN_BIN_SIDE;
    c->y = (work->first_row + index / work->bins_across) * GN_BIN_SIDE;
    c->window = (gn_rect){within_bin(pass->x, c->x), within_bin(pass->y, c->y),
                          within_bin(pass->x + pass->width - 1, c->x),
                          within_bin(pass->y + pass->height - 1, c->y)};
    int32_t start = 0;
    if (pass->volume->is_in_prisms)
        count_prisms(c);
    else
        start = count_silhouettes(c);
    write_counts(c, start);
}

gn_status GN_TIERED(gn_draw_counts)(const gn_count_pass *pass)
{
    job work = {pass, gn_volume_project_shadows(pass->volume, pass->projection),
                .first_column = pass->x / GN_BIN_SIDE, .first_row = pass->y / GN_BIN_SIDE};
    work.bins_across = gn_divide_up(pass->x + pass->width, GN_BIN_SIDE) - work.first_column;
    size_t bins_down = gn_divide_up(pass->y + pass->height, GN_BIN_SIDE) - work.first_row;
    return gn_parallel_for(pass->volume->world->context,
                           &(gn_loop){.body = count_bin,
                                      .data = &work,
                                      .count = work.bins_across * bins_down,
                                      .scratch_size = sizeof(counter),
                                      .phase = "stencil pass"});
}
