/* Projects sixteen triangles at a time, and draws the small ones, which in a detailed scene are
 * nearly all. For them every product of two snapped lengths fits a float exactly, so they are set
 * up side by side in the lanes, and each block that one touches takes a dozen operations. */
#include "cpu/lanes/raster/draw.h"

/* The most pixels across a small triangle. From a corner of a block that it touches, lengths are
 * then below 16 pixels, or 2^12 subpixels. */
#define SMALL 12.0f

#define SUBPIXEL (1.0f / GN_SUBPIXELS)

/* Edge i runs from corner i to the next. Its function is a (x - x_i) + b (y - y_i) - bias, which is
 * not negative inside. */
typedef struct small_triangles {
    gn_group a[3], b[3], bias[3];
    gn_group z_across, z_down;
    gn_group left, top, right, bottom; /* first pixels of the first and last blocks touched */
    gn_counts weights;
} small_triangles;

enum {
    QUEUE_LAYERS = 4,
    QUEUE_LENGTH = QUEUE_LAYERS * GN_GROUP
};

/* Blocks to draw, in layers of one for each triangle. One loop for several layers spares the
 * processor most of its wrong guesses at where a loop ends. */
typedef struct queue {
    _Alignas(64) float edges[3][QUEUE_LENGTH]; /* at the block's first pixel */
    float z[QUEUE_LENGTH];
    int32_t blocks[QUEUE_LENGTH];
    uint64_t entries;
    int length;
} queue;

/* Sets `inside`, and gives the members that are not wholly beyond one side of the bin. */
GN_INLINE gn_bits project(const gn_batch *batch, bool is_affine, gn_snapped *snapped)
{
    const lanes zero = {0};
    gn_bits near_bin = 0;
    memset(snapped->inside, 0, sizeof snapped->inside);
    GN_EACH_PART (part) {
        lanes reach[4];
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++) {
            const gn_bin_projection *rows = batch->projections[i];
            lanes3 p = lanes3_load(batch->points[i], part);
            lanes x = lanes3_apply_row(rows->x, p), y = lanes3_apply_row(rows->y, p);
            lanes z = lanes3_apply_row(rows->z, p);
            lanes w = is_affine ? lanes_splat(1) : lanes3_apply_row(rows->w, p);
            const lanes sides[] = {x + w, y + w, GN_BIN_SIDE * w - x, GN_BIN_SIDE * w - y};
#pragma GCC unroll 4
            for (int side = 0; side < 4; side++)
                reach[side] = i == 0 ? sides[side] : lanes_max(reach[side], sides[side]);

            lane_mask is_inside =
                lanes_less(lanes_max(lanes_abs(x), lanes_abs(y)), (GN_GUARD_BAND - 1) * w);
            if (rows->has_near)
                is_inside &= lanes_at_most(zero, lanes3_apply_row(rows->near, p));
            lanes scale = is_affine ? w : 1 / w;
            lanes_store(snapped->x[i].at + part, lanes_round_to(x * scale, SUBPIXEL));
            lanes_store(snapped->y[i].at + part, lanes_round_to(y * scale, SUBPIXEL));
            lanes_store(snapped->z[i].at + part, z * scale);
            snapped->inside[i] |= mask_to_bits(is_inside, part);
        }
        lanes least = lanes_min(lanes_min(reach[0], reach[1]), lanes_min(reach[2], reach[3]));
        near_bin |= mask_to_bits(lanes_less(zero, least), part);
    }
    return near_bin & batch->members;
}

/* For multiples of a subpixel. */
GN_INLINE lanes round_down(lanes a, float step)
{
    return lanes_round_to(a - (step - SUBPIXEL) / 2, step);
}

/* The pixels that three coordinates span, within `first` to `last`, as their blocks. Gives the
 * lanes that span any. */
GN_INLINE lane_mask find_span(const gn_group corners[3], int part, int first, int last,
                              gn_group *low, gn_group *high, lanes *length)
{
    lanes3 at = lanes3_load(corners, part);
    lanes least = lanes_min3(at.x, at.y, at.z), most = lanes_max3(at.x, at.y, at.z);
    *length = most - least;
    least = lanes_max(-round_down(-least, 1), lanes_splat((float)first));
    most = lanes_min(round_down(most, 1), lanes_splat((float)last));
    lanes_store(low->at + part, round_down(least, GN_BLOCK_SIDE));
    lanes_store(high->at + part, round_down(most, GN_BLOCK_SIDE));
    return lanes_at_most(least, most);
}

/* Gives the lanes that have an area and a turn that is wanted. */
GN_INLINE gn_bits set_up(const gn_batch *batch, const gn_snapped *snapped, int part,
                         small_triangles *small)
{
    const lanes zero = {0};
    lanes3 x = lanes3_load(snapped->x, part), y = lanes3_load(snapped->y, part);
    lanes3 z = lanes3_load(snapped->z, part);
    const lanes a[] = {y.x - y.y, y.y - y.z, y.z - y.x}, b[] = {x.y - x.x, x.z - x.y, x.x - x.z};
    lanes area = b[0] * a[2] - b[2] * a[0];
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        lanes across = lanes_flip_sign(a[i], area), down = lanes_flip_sign(b[i], area);
        lane_mask is_owned = lanes_less(zero, across + down * 0x1p-16f);
        lanes_store(small->a[i].at + part, across);
        lanes_store(small->b[i].at + part, down);
        lanes_store(small->bias[i].at + part,
                    lanes_select(is_owned, zero, lanes_splat(SUBPIXEL * SUBPIXEL)));
    }
    lanes inverse = 1 / area, second = z.y - z.x, third = z.z - z.x;
    lanes_store(small->z_across.at + part, (a[2] * second + a[0] * third) * inverse);
    lanes_store(small->z_down.at + part, (b[2] * second + b[0] * third) * inverse);

    lane_mask is_negative = lanes_less(area, zero);
    if (batch->weights) {
        int_lanes weights = int_lanes_load((const uint32_t *)batch->weights->at + part);
        lanes chosen = lanes_select(is_negative, (lanes)-weights, (lanes)weights);
        memcpy(small->weights.at + part, &chosen, sizeof chosen);
    }
    return (batch->turns & GN_TURN_POSITIVE ? mask_to_bits(lanes_less(zero, area), part) : 0) |
           (batch->turns & GN_TURN_NEGATIVE ? mask_to_bits(is_negative, part) : 0);
}

GN_INLINE void draw_queue(gn_bin *bin, const small_triangles *small, queue *waiting, bool counts)
{
    float *nearness = (float *)bin->nearness;
    int32_t *stencil = counts ? (int32_t *)bin->stencil->pixels : NULL;
    GN_EACH_BIT (entry, waiting->entries) {
        size_t member = (size_t)entry % GN_GROUP, block = (size_t)waiting->blocks[entry];
        GN_EACH_PART (part) {
            lanes x = lanes_from_ints((int_lanes_count() + part) & 3);
            lanes y = lanes_from_ints((int_lanes_count() + part) >> 2), edges[3];
#pragma GCC unroll 3
            for (int i = 0; i < 3; i++)
                edges[i] = lanes_mul_add(lanes_splat(small->a[i].at[member]), x,
                                         lanes_mul_add(lanes_splat(small->b[i].at[member]), y,
                                                       lanes_splat(waiting->edges[i][entry])));
            lane_mask is_covered =
                lanes_at_most((lanes){0}, lanes_min3(edges[0], edges[1], edges[2]));
            lanes z =
                small->z_across.at[member] * x + small->z_down.at[member] * y + waiting->z[entry];
            size_t pixel = block * GN_GROUP + (size_t)part;
            if (counts)
                gn_counts_add(stencil + pixel,
                              is_covered & lanes_less(lanes_load(nearness + pixel), z),
                              small->weights.at[member]);
            else
                gn_block_keep(nearness + pixel, is_covered, z);
        }
        if (!counts)
            bin->is_stale[block / GN_GROUP] = true;
    }
    waiting->entries = 0;
    waiting->length = 0;
}

static void flush(gn_bin *bin, const small_triangles *small, queue *waiting)
{
    if (bin->stencil)
        draw_queue(bin, small, waiting, true);
    else
        draw_queue(bin, small, waiting, false);
}

/* Queues, for each of `members`, the block that is `across` and `down` pixels from its first. */
GN_INLINE void queue_layer(const gn_snapped *snapped, const small_triangles *small, gn_bits members,
                           float across, float down, queue *waiting)
{
    const lanes zero = {0};
    gn_bits touching = 0;
    GN_EACH_PART (part) {
        int at = waiting->length + part;
        lane_mask is_member = mask_from_bits(members, part);
        lanes x = lanes_select(is_member, lanes_load(small->left.at + part) + across, zero);
        lanes y = lanes_select(is_member, lanes_load(small->top.at + part) + down, zero);
        lanes least = zero;
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++) {
            lanes a = lanes_load(small->a[i].at + part), b = lanes_load(small->b[i].at + part);
            lanes edge = a * (x - lanes_load(snapped->x[i].at + part)) +
                         b * (y - lanes_load(snapped->y[i].at + part)) -
                         lanes_load(small->bias[i].at + part);
            lanes_store(waiting->edges[i] + at, edge);
            least = lanes_min(least, edge + 3 * (lanes_max(a, zero) + lanes_max(b, zero)));
        }
        touching |= mask_to_bits(is_member & lanes_equal(least, zero), part);
        lanes_store(
            waiting->z + at,
            lanes_load(small->z_across.at + part) * (x - lanes_load(snapped->x[0].at + part)) +
                lanes_load(small->z_down.at + part) * (y - lanes_load(snapped->y[0].at + part)) +
                lanes_load(snapped->z[0].at + part));
        int_lanes column = __builtin_convertvector(x, int_lanes);
        int_lanes row = __builtin_convertvector(y, int_lanes);
        int_lanes block = (row & 0xf0) << 4 | (column & 0xf0) | (row & 12) | (column & 12) >> 2;
        memcpy(waiting->blocks + at, &block, sizeof block);
    }
    waiting->entries |= (uint64_t)touching << waiting->length;
    waiting->length += GN_GROUP;
}

/* Those whose span from `low` to `high` is at least `length`. */
GN_INLINE gn_bits spanning(const gn_group *low, const gn_group *high, float length)
{
    gn_bits members = 0;
    GN_EACH_PART (part)
        members |= mask_to_bits(
            lanes_at_most(lanes_load(low->at + part) + length, lanes_load(high->at + part)), part);
    return members;
}

static void draw_small(gn_bin *bin, const gn_batch *batch, const gn_snapped *snapped,
                       small_triangles *small, gn_bits members)
{
    gn_bits wanted = 0;
    GN_EACH_PART (part)
        wanted |= set_up(batch, snapped, part, small);
    queue waiting;
    waiting.entries = 0;
    waiting.length = 0;
    gn_bits tall = members & wanted;
    for (int down = 0; tall; tall &= spanning(&small->top, &small->bottom, (float)down)) {
        gn_bits wide = tall;
        for (int across = 0; wide; wide &= spanning(&small->left, &small->right, (float)across)) {
            if (waiting.length == QUEUE_LENGTH)
                flush(bin, small, &waiting);
            queue_layer(snapped, small, wide, (float)across, (float)down, &waiting);
            across += GN_BLOCK_SIDE;
        }
        down += GN_BLOCK_SIDE;
    }
    flush(bin, small, &waiting);
}

void gn_bin_draw(gn_bin *bin, const gn_batch *batch)
{
    gn_snapped snapped;
    bool is_affine = batch->projections[0]->is_affine && batch->projections[1]->is_affine &&
                     batch->projections[2]->is_affine;
    gn_bits members = is_affine ? project(batch, true, &snapped) : project(batch, false, &snapped);
    gn_bits whole = members & snapped.inside[0] & snapped.inside[1] & snapped.inside[2];
    GN_EACH_BIT (member, members & ~whole)
        gn_bin_clip(bin, batch, &snapped, member);

    small_triangles small;
    gn_bits covering = 0, are_small = 0;
    GN_EACH_PART (part) {
        lanes width, height;
        covering |= mask_to_bits(
            find_span(snapped.x, part, bin->left, bin->right, &small.left, &small.right, &width) &
                find_span(snapped.y, part, bin->top, bin->bottom, &small.top, &small.bottom,
                          &height),
            part);
        are_small |= mask_to_bits(lanes_less(lanes_max(width, height), lanes_splat(SMALL)), part);
    }
    covering &= whole;
    are_small &= batch->cutout ? 0 : covering;
    if (are_small)
        draw_small(bin, batch, &snapped, &small, are_small);
    GN_EACH_BIT (member, covering & ~are_small) {
        const gn_corner corners[] = {gn_snapped_corner(&snapped, member, 0),
                                     gn_snapped_corner(&snapped, member, 1),
                                     gn_snapped_corner(&snapped, member, 2)};
        gn_bin_fill(bin, batch, member, corners);
    }
}
