/* Draws one triangle of any size, by testing sixteen cells, then sixteen blocks, then sixteen
 * pixels at a time (Abrash, "Rasterization on Larrabee", 2009). */
#include "cpu/lanes/raster/draw.h"

/* An edge whose function is larger than this at the bin's corner does not come near the bin. */
#define FAR_EDGE (1 << 30)

typedef enum action {
    KEEP,
    KEEP_WHERE_SOLID,
    COUNT
} action;

/* Edge functions are c + a x + b y at pixel (x, y), and are not negative inside. */
typedef struct triangle {
    int_lanes edge_steps[3][GN_GROUP / GN_LANES]; /* from a block's first pixel to each */
    lanes z_steps[GN_GROUP / GN_LANES];
    int32_t a[3], b[3], c[3];
    int32_t rise[3], fall[3]; /* the most and least change over a step of one pixel each way */
    float z_across, z_down, z_rise, z_fall;
    float z_first; /* at the first pixel of the rectangle's first cell */
    float z_most;
    gn_rect rect;
    int32_t weight;

    gn_vec3 corner_weights[3]; /* for the alpha test: each is a function of (x, y, 1) */
    const gn_shape *cutout;
    uint32_t number;
} triangle;

/* The triangle at the first pixel of each block of a cell. */
typedef struct cell_values {
    gn_counts edges[3];
    gn_group z;
} cell_values;

GN_INLINE int32_t least_of(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

GN_INLINE int32_t most_of(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

GN_INLINE float positive_part(float a)
{
    return a > 0 ? a : 0;
}

GN_INLINE lane_mask none_is_negative(int_lanes a, int_lanes b, int_lanes c)
{
    return int_lanes_nonzero(~(a | b | c) & INT32_MIN);
}

GN_INLINE gn_rect find_rect(const gn_bin *bin, const gn_corner p[3])
{
    const int32_t almost = GN_SUBPIXELS - 1;
    return (gn_rect){
        most_of(bin->left, (least_of(least_of(p[0].x, p[1].x), p[2].x) + almost) >> 8),
        most_of(bin->top, (least_of(least_of(p[0].y, p[1].y), p[2].y) + almost) >> 8),
        least_of(bin->right, most_of(most_of(p[0].x, p[1].x), p[2].x) >> 8),
        least_of(bin->bottom, most_of(most_of(p[0].y, p[1].y), p[2].y) >> 8),
    };
}

/* Pixel centres are whole multiples of 256 subpixels, so dividing the function by 256 and rounding
 * down keeps its sign at each of them. */
GN_INLINE void set_up_edge(triangle *t, int i, gn_corner from, gn_corner to, int32_t turn)
{
    int32_t a = (from.y - to.y) * turn, b = (to.x - from.x) * turn;
    bool is_owned = (a > 0) | ((a == 0) & (b > 0));
    int64_t c = (-(int64_t)a * from.x - (int64_t)b * from.y - !is_owned) >> 8;
    c = c > FAR_EDGE ? FAR_EDGE : c;
    t->a[i] = a;
    t->b[i] = b;
    t->c[i] = (int32_t)(c < -FAR_EDGE ? -FAR_EDGE : c);
    t->rise[i] = most_of(a, 0) + most_of(b, 0);
    t->fall[i] = a + b - t->rise[i];
    GN_EACH_PART (part) {
        int_lanes lane = int_lanes_count() + part;
        t->edge_steps[i][part / GN_LANES] = a * (lane & 3) + b * (lane >> 2);
    }
}

GN_INLINE void set_up_plane(triangle *t, const gn_corner p[3], int64_t area)
{
    double second = p[1].z - p[0].z, third = p[2].z - p[0].z, scale = GN_SUBPIXELS / (double)area;
    double across = (second * (p[2].y - p[0].y) - third * (p[1].y - p[0].y)) * scale;
    double down = (third * (p[1].x - p[0].x) - second * (p[2].x - p[0].x)) * scale;
    int32_t x = (t->rect.left & -GN_CELL_SIDE) * GN_SUBPIXELS - p[0].x;
    int32_t y = (t->rect.top & -GN_CELL_SIDE) * GN_SUBPIXELS - p[0].y;
    t->z_first = (float)(p[0].z + (across * x + down * y) / GN_SUBPIXELS);
    t->z_across = (float)across;
    t->z_down = (float)down;
    t->z_rise = positive_part(t->z_across) + positive_part(t->z_down);
    t->z_fall = -positive_part(-t->z_across) - positive_part(-t->z_down);
    double most = p[0].z > p[1].z ? p[0].z : p[1].z;
    t->z_most = (float)(most > p[2].z ? most : p[2].z);
    GN_EACH_PART (part) {
        int_lanes lane = int_lanes_count() + part;
        t->z_steps[part / GN_LANES] =
            t->z_across * lanes_from_ints(lane & 3) + t->z_down * lanes_from_ints(lane >> 2);
    }
}

/* Olano and Greer's weights (1997), which are right in perspective and whatever was clipped. */
static void set_up_alpha_test(triangle *t, const gn_batch *batch, int member)
{
    gn_vec3 corners[3];
    for (int i = 0; i < 3; i++) {
        gn_homogeneous p = gn_batch_corner(batch, member, i);
        corners[i] = (gn_vec3){p.x, p.y, p.w};
    }
    for (int i = 0; i < 3; i++)
        t->corner_weights[i] = gn_vec3_cross(corners[(i + 1) % 3], corners[(i + 2) % 3]);
    t->cutout = batch->cutout;
    t->number = batch->first + (uint32_t)member;
}

static gn_bits solid_pixels(const triangle *t, int cell, int block, gn_bits pixels)
{
    int left = cell % GN_GROUP * GN_CELL_SIDE + block % 4 * GN_BLOCK_SIDE;
    int top = cell / GN_GROUP * GN_CELL_SIDE + block / 4 * GN_BLOCK_SIDE;
    gn_bits solid = 0;
    GN_EACH_BIT (pixel, pixels) {
        gn_vec3 at = {left + (pixel & 3), top + (pixel >> 2), 1};
        double u = gn_vec3_dot(t->corner_weights[1], at), v = gn_vec3_dot(t->corner_weights[2], at);
        double sum = gn_vec3_dot(t->corner_weights[0], at) + u + v;
        if (sum != 0 && gn_shape_is_solid(t->cutout, t->number, (float)(u / sum), (float)(v / sum)))
            solid |= 1u << pixel;
    }
    return solid;
}

GN_INLINE void fill_block(gn_bin *bin, const triangle *t, const cell_values *values, int cell,
                          int block, action what)
{
    GN_EACH_PART (part) {
        int step = part / GN_LANES;
        float *nearness = bin->nearness[cell][block].at + part;
        lane_mask is_covered =
            none_is_negative(values->edges[0].at[block] + t->edge_steps[0][step],
                             values->edges[1].at[block] + t->edge_steps[1][step],
                             values->edges[2].at[block] + t->edge_steps[2][step]);
        lanes z = values->z.at[block] + t->z_steps[step];
        if (what != KEEP)
            is_covered &= lanes_less(lanes_load(nearness), z);
        if (what == KEEP_WHERE_SOLID)
            is_covered =
                mask_from_bits(solid_pixels(t, cell, block, mask_to_bits(is_covered, part)), part);
        if (what == COUNT)
            gn_counts_add(bin->stencil->pixels[cell][block].at + part, is_covered, t->weight);
        else
            gn_block_keep(nearness, is_covered, z);
    }
}

/* A cell that is covered all over. */
GN_INLINE void keep_cell(gn_bin *bin, const triangle *t, const cell_values *values, int cell)
{
#pragma GCC unroll 16
    for (int block = 0; block < GN_GROUP; block++)
        GN_EACH_PART (part) {
            float *nearness = bin->nearness[cell][block].at + part;
            lanes_store(nearness, lanes_max(values->z.at[block] + t->z_steps[part / GN_LANES],
                                            lanes_load(nearness)));
        }
}

GN_INLINE void fill_cell(gn_bin *bin, const triangle *t, int column, int row, action what)
{
    const int last = GN_BLOCK_SIDE - 1;
    int cell = row * GN_GROUP + column, x = column * GN_CELL_SIDE, y = row * GN_CELL_SIDE;
    float z_cell = t->z_first + t->z_across * (float)(x - (t->rect.left & -GN_CELL_SIDE)) +
                   t->z_down * (float)(y - (t->rect.top & -GN_CELL_SIDE));
    cell_values values;
    gn_bits touched = 0, covered = 0;
    GN_EACH_PART (part) {
        int_lanes best[3], worst[3];
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++) {
            int_lanes edge = t->c[i] + t->a[i] * x + t->b[i] * y +
                             GN_BLOCK_SIDE * t->edge_steps[i][part / GN_LANES];
            memcpy(values.edges[i].at + part, &edge, sizeof edge);
            best[i] = edge + last * t->rise[i];
            worst[i] = edge + last * t->fall[i];
        }
        lanes z = z_cell + GN_BLOCK_SIDE * t->z_steps[part / GN_LANES];
        lanes z_best = lanes_min(z + last * t->z_rise, lanes_splat(t->z_most));
        lanes z_worst = z + last * t->z_fall;
        lanes_store(values.z.at + part, z);
        lanes least = lanes_load(bin->block_least[cell].at + part);
        lane_mask is_touched =
            none_is_negative(best[0], best[1], best[2]) & lanes_less(least, z_best);
        lane_mask is_covered = none_is_negative(worst[0], worst[1], worst[2]);
        if (what == COUNT) {
            is_covered &= lanes_less(lanes_load(bin->stencil->block_most[cell].at + part), z_worst);
            gn_counts_add(bin->stencil->blocks[cell].at + part, is_covered, t->weight);
        }
        touched |= mask_to_bits(is_touched, part);
        covered |= mask_to_bits(is_covered, part);
    }
    if (what != COUNT)
        bin->is_stale[cell] |= touched != 0;
    if (what == KEEP && (covered & touched) == GN_WHOLE_GROUP) {
        keep_cell(bin, t, &values, cell);
        return;
    }
    touched &= gn_cell_blocks(t->rect, column, row) & (what == COUNT ? ~covered : GN_WHOLE_GROUP);
    GN_EACH_BIT (block, touched)
        fill_block(bin, t, &values, cell, block, what);
}

/* The cells of a row where the triangle may pass. */
GN_INLINE gn_bits cells_touched(const gn_bin *bin, const triangle *t, int row)
{
    const int last = GN_CELL_SIDE - 1;
    int y = row * GN_CELL_SIDE;
    float z_row =
        t->z_first + t->z_down * (float)(y - (t->rect.top & -GN_CELL_SIDE)) + last * t->z_rise;
    gn_bits touched = 0;
    GN_EACH_PART (part) {
        int_lanes x = (int_lanes_count() + part) * GN_CELL_SIDE, best[3];
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++)
            best[i] = t->c[i] + t->b[i] * y + last * t->rise[i] + t->a[i] * x;
        lanes z = z_row + t->z_across * lanes_from_ints(x - (t->rect.left & -GN_CELL_SIDE));
        lanes least = lanes_load(bin->cell_least[row].at + part);
        touched |= mask_to_bits(none_is_negative(best[0], best[1], best[2]) &
                                    lanes_less(least, lanes_min(z, lanes_splat(t->z_most))),
                                part);
    }
    return touched;
}

GN_INLINE void fill(gn_bin *bin, const gn_batch *batch, int member, const gn_corner p[3],
                    action what)
{
    triangle t;
    t.rect = find_rect(bin, p);
    int64_t area = (int64_t)(p[1].x - p[0].x) * (p[2].y - p[0].y) -
                   (int64_t)(p[2].x - p[0].x) * (p[1].y - p[0].y);
    int32_t turn = area > 0 ? 1 : -1;
    if (t.rect.left > t.rect.right || t.rect.top > t.rect.bottom || area == 0 ||
        !(batch->turns & (area > 0 ? GN_TURN_POSITIVE : GN_TURN_NEGATIVE)))
        return;
    set_up_edge(&t, 0, p[0], p[1], turn);
    set_up_edge(&t, 1, p[1], p[2], turn);
    set_up_edge(&t, 2, p[2], p[0], turn);
    set_up_plane(&t, p, area);
    if (what == KEEP_WHERE_SOLID)
        set_up_alpha_test(&t, batch, member);
    t.weight = what == COUNT ? turn * batch->weights->at[member] : 0;

    gn_bits columns = gn_bits_between(t.rect.left / GN_CELL_SIDE, t.rect.right / GN_CELL_SIDE);
    for (int row = t.rect.top / GN_CELL_SIDE; row <= t.rect.bottom / GN_CELL_SIDE; row++)
        GN_EACH_BIT (column, columns & cells_touched(bin, &t, row))
            fill_cell(bin, &t, column, row, what);
}

void gn_bin_fill(gn_bin *bin, const gn_batch *batch, int member, const gn_corner corners[3])
{
    if (bin->stencil)
        fill(bin, batch, member, corners, COUNT);
    else if (batch->cutout)
        fill(bin, batch, member, corners, KEEP_WHERE_SOLID);
    else
        fill(bin, batch, member, corners, KEEP);
}
