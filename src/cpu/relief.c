#include "device/relief.h"

#include "base/lanes.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "cpu/cpu.h"

enum {
    SPARE_LINES = GN_RELIEF_BAND + 1, /* of holes, before the first and after the last */
    TURNED_AT_ONCE = 16
};

static size_t copy_length(const gn_relief *relief, int axis)
{
    return relief->line_length[axis] * (relief->size[!axis] + 2 * (size_t)SPARE_LINES);
}

/* Fills all of a copy that is not cells with holes, and gives its first cell. */
static float *lay_margins(const gn_relief *relief, int axis, float *copy)
{
    size_t length = relief->line_length[axis], at = 0;
    float *cells = copy + SPARE_LINES * length + GN_RELIEF_MARGIN;
    for (size_t line = 0; line <= relief->size[!axis]; line++) {
        size_t end = line < relief->size[!axis] ? (size_t)(cells - copy) + line * length
                                                : copy_length(relief, axis);
        for (; at < end; at++)
            copy[at] = -INFINITY;
        at += relief->size[axis];
    }
    return cells;
}

gn_status gn_relief_allocate(gn_context *context, bool has_bottoms, gn_relief *relief)
{
    /* An odd number of groups keeps a band's lines out of each other's way in the cache. */
    for (int axis = 0; axis < 2; axis++)
        relief->line_length[axis] =
            (gn_relief_line_words(relief, axis) | 1) * GN_GROUP + 2 * (size_t)GN_RELIEF_MARGIN;
    size_t plane = copy_length(relief, 0) + copy_length(relief, 1);
    relief->block = gn_allocate(context, plane, (1 + has_bottoms) * sizeof(float));
    if (!relief->block)
        return GN_ERROR_MEMORY;
    for (int axis = 0; axis < 2; axis++) {
        float *copy = relief->block + axis * copy_length(relief, 0);
        relief->tops[axis] = lay_margins(relief, axis, copy);
        relief->bottoms[axis] = has_bottoms ? lay_margins(relief, axis, copy + plane) : NULL;
    }
    return GN_OK;
}

static void copy_turned(const gn_relief *relief, float *const copies[2])
{
    for (size_t first = 0; first < relief->size[1]; first += TURNED_AT_ONCE) {
        size_t end = gn_size_min(first + TURNED_AT_ONCE, relief->size[1]);
        for (size_t column = 0; column < relief->size[0]; column++)
            for (size_t row = first; row < end; row++)
                copies[1][column * relief->line_length[1] + row] =
                    copies[0][row * relief->line_length[0] + column];
    }
}

/* Foliage needs both of its heights, and some room between them. */
static void drop_empty_foliage(float *tops, float *bottoms, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bool is_filled = bottoms[i] < tops[i];
        tops[i] = is_filled ? tops[i] : NAN;
        bottoms[i] = is_filled ? bottoms[i] : -INFINITY;
    }
}

void gn_relief_finish(gn_relief *relief)
{
    const quad infinity = {INFINITY, INFINITY, INFINITY, INFINITY};
    quad lowest = infinity, highest = -infinity;
    for (size_t row = 0; row < relief->size[1]; row++) {
        float *tops = relief->tops[0] + row * relief->line_length[0];
        if (relief->bottoms[0])
            drop_empty_foliage(tops, relief->bottoms[0] + row * relief->line_length[0],
                               relief->size[0]);
        for (size_t i = 0; i < relief->size[0]; i += 4) {
            quad values = quad_load(tops + i);
            values += values * 0; /* NaN for infinities too */
            lowest = quad_min(values, lowest);
            values = quad_max(values, -infinity);
            highest = quad_max(values, highest);
            memcpy(tops + i, &values, sizeof values);
        }
    }
    relief->lowest = fminf(fminf(lowest[0], lowest[1]), fminf(lowest[2], lowest[3]));
    relief->highest = fmaxf(fmaxf(highest[0], highest[1]), fmaxf(highest[2], highest[3]));
    copy_turned(relief, relief->tops);
    if (relief->bottoms[0])
        copy_turned(relief, relief->bottoms);
}

void gn_relief_release(gn_context *context, gn_relief *relief)
{
    gn_release(context, relief->block);
    relief->block = NULL;
}

bool gn_relief_can_sweep(const gn_context *context)
{
    return gn_context_device(context)->sweep_relief != NULL;
}

gn_status gn_relief_sweep(const gn_sweep_pass *pass)
{
    return gn_context_device(pass->context)->sweep_relief(pass);
}

/* Transposes 16 x 16 bits, four lines to a word, by swapping ever smaller corners. */
static void turn_block(const uint16_t *source, size_t source_step, uint16_t *target,
                       size_t target_step)
{
    uint64_t lines[4] = {0};
    for (size_t line = 0; line < GN_GROUP; line++)
        lines[line / 4] |= (uint64_t)source[line * source_step] << line % 4 * GN_GROUP;
    for (int i = 0; i < 2; i++) {
        uint64_t swapped = (lines[i] >> 8 ^ lines[i + 2]) & 0x00ff00ff00ff00ff;
        lines[i] ^= swapped << 8;
        lines[i + 2] ^= swapped;
    }
    for (int i = 0; i < 4; i += 2) {
        uint64_t swapped = (lines[i] >> 4 ^ lines[i + 1]) & 0x0f0f0f0f0f0f0f0f;
        lines[i] ^= swapped << 4;
        lines[i + 1] ^= swapped;
    }
    for (int i = 0; i < 4; i++) {
        uint64_t swapped = (lines[i] ^ lines[i] >> 30) & 0x00000000cccccccc;
        lines[i] ^= swapped ^ swapped << 30;
        swapped = (lines[i] ^ lines[i] >> 15) & 0x0000aaaa0000aaaa;
        lines[i] ^= swapped ^ swapped << 15;
    }
    for (size_t line = 0; line < GN_GROUP; line++)
        target[line * target_step] = (uint16_t)(lines[line / 4] >> line % 4 * GN_GROUP);
}

static void sort_bits(void *data, size_t index, void *scratch)
{
    const gn_sweep_pass *pass = data;
    const gn_sweep *sweep = &pass->sweeps[index];
    if (gn_sweep_axis(sweep) == 0)
        return;
    size_t across = gn_relief_line_words(pass->receivers, 0);
    size_t down = gn_relief_line_words(pass->receivers, 1);
    const uint16_t *columns =
        memcpy(scratch, sweep->lit, gn_relief_words(pass->receivers) * sizeof *columns);
    for (size_t y = 0; y < down; y++)
        for (size_t x = 0; x < across; x++)
            turn_block(columns + x * GN_GROUP * down + y, down,
                       sweep->lit + y * GN_GROUP * across + x, across);
}

gn_status gn_relief_sort_bits(const gn_sweep_pass *pass)
{
    gn_loop loop = {sort_bits, (void *)pass, pass->count,
                    .scratch_size = gn_relief_words(pass->receivers) * sizeof(uint16_t)};
    return gn_parallel_for(pass->context, &loop);
}
