/* Reliefs, masks in bytes, the worst crop of each, and the palettes that colour them. */
#include "jobs/compare/pictures.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "jobs/image.h"
#include "scene/camera.h"

#include <stdlib.h>
#include <string.h>

enum {
    CELLS_DOWN = 64, /* errors are summed in square cells, and a crop is a block of them */
    LEAST_CELL = 4,
    CROP_COLUMNS = 8,
    CROP_ROWS = 5
};

typedef struct drawing {
    const gn_rig *rig;
    const float *mask;
    float lamp[3];
    uint8_t *bytes;
} drawing;

static gn_status draw(drawing *job, void (*draw_row)(void *, size_t, void *), uint8_t **bytes)
{
    const gn_subject *subject = &job->rig->subject;
    gn_context *context = job->rig->context;
    GN_TRY(GN_RESERVE(context, *bytes, subject->width * subject->height));
    job->bytes = *bytes;
    return gn_parallel_for(context,
                           &(gn_loop){.body = draw_row, .data = job, .count = subject->height});
}

static void draw_relief_row(void *data, size_t y, void *scratch)
{
    (void)scratch;
    const drawing *job = data;
    size_t width = job->rig->subject.width;
    for (size_t x = 0, i = y * job->rig->row_length; x < width; x++, i++) {
        const float *n = job->rig->normals[i], *l = job->lamp;
        float shade = 0.56f + 0.44f * (n[0] * l[0] + n[1] * l[1] + n[2] * l[2]);
        job->bytes[y * width + x] =
            isnan(job->rig->positions[i][0]) ? 0 : (uint8_t)gn_quantize(shade, 255);
    }
}

/* Lit from over the viewer's left shoulder, so that shapes show in shadow too. */
gn_status gn_rig_relief(const gn_rig *rig, uint8_t **relief)
{
    gn_lens lens = gn_view_lens(&(gn_view){.camera = rig->subject.camera, .width = 1, .height = 1});
    gn_vec3 away = gn_vec3_step(lens.forward, gn_vec3_normalize(lens.down), 1.2);
    away = gn_vec3_step(away, gn_vec3_normalize(lens.across), 0.5);
    drawing job = {.rig = rig};
    gn_vec3_to_floats(gn_vec3_scale(gn_vec3_normalize(away), -1), job.lamp);
    return draw(&job, draw_relief_row, relief);
}

static void quantize_row(void *data, size_t y, void *scratch)
{
    (void)scratch;
    const drawing *job = data;
    size_t width = job->rig->subject.width;
    const float *mask = job->mask + y * width;
    uint8_t *restrict bytes = job->bytes + y * width;
    for (size_t x = 0; x < width; x++)
        bytes[x] = (uint8_t)gn_quantize(mask[x], 255);
}

gn_status gn_rig_quantize(const gn_rig *rig, const float *mask, uint8_t **bytes)
{
    return draw(&(drawing){.rig = rig, .mask = mask}, quantize_row, bytes);
}

typedef struct grid {
    size_t cell, columns, rows;
    uint32_t *errors;
} grid;

static void sum_cells(const gn_comparison *comparison, const uint8_t *mask, grid *cells)
{
    size_t width = comparison->subject.width;
    for (size_t y = 0; y < comparison->subject.height; y++)
        for (size_t column = 0; column < cells->columns; column++) {
            size_t end = y * width + gn_size_min((column + 1) * cells->cell, width);
            uint32_t sum = 0;
            for (size_t i = y * width + column * cells->cell; i < end; i++)
                sum += (uint32_t)abs(mask[i] - comparison->truth[i]);
            cells->errors[y / cells->cell * cells->columns + column] += sum;
        }
}

/* Cells count for more toward the crop's middle, which brings a small fault there. */
static uint64_t weigh_crop(const grid *cells, size_t left, size_t top)
{
    uint64_t sum = 0;
    for (size_t y = 0; y < CROP_ROWS && top + y < cells->rows; y++)
        for (size_t x = 0; x < CROP_COLUMNS && left + x < cells->columns; x++)
            sum += (x + 2) * (CROP_COLUMNS + 1 - x) * (y + 2) * (CROP_ROWS + 1 - y) *
                   cells->errors[(top + y) * cells->columns + left + x];
    return sum;
}

gn_status gn_comparison_find_worst(const gn_comparison *comparison, const uint8_t *mask,
                                   gn_crop *worst)
{
    size_t width = comparison->subject.width, height = comparison->subject.height;
    size_t side = gn_size_min(width, height) / CELLS_DOWN;
    grid cells = {.cell = side > LEAST_CELL ? side : LEAST_CELL};
    cells.columns = gn_divide_up(width, cells.cell);
    cells.rows = gn_divide_up(height, cells.cell);
    cells.errors =
        gn_allocate_zeroed(comparison->context, cells.columns * cells.rows, sizeof *cells.errors);
    if (!cells.errors)
        return GN_ERROR_MEMORY;
    sum_cells(comparison, mask, &cells);

    worst->width = gn_size_min(CROP_COLUMNS * cells.cell, width);
    worst->height = gn_size_min(CROP_ROWS * cells.cell, height);
    worst->x = (width - worst->width) / 2;
    worst->y = (height - worst->height) / 2;
    uint64_t most = 0;
    for (size_t top = 0; top < cells.rows; top++)
        for (size_t left = 0; left < cells.columns; left++) {
            uint64_t weight = weigh_crop(&cells, left, top);
            if (weight <= most)
                continue;
            most = weight;
            worst->x = gn_size_min(left * cells.cell, width - worst->width);
            worst->y = gn_size_min(top * cells.cell, height - worst->height);
        }
    gn_release(comparison->context, cells.errors);
    return GN_OK;
}

static void shade(float relief, float visibility, uint8_t rgb[3])
{
    static const float sky[3] = {206, 219, 234}, dark[3] = {88, 101, 132}, lit[3] = {255, 246, 228};
    for (size_t i = 0; i < 3; i++) {
        float in_shadow = dark[i] * (0.1f + 0.9f * relief);
        float in_light = lit[i] * (0.45f + 0.55f * relief);
        rgb[i] = (uint8_t)(relief > 0 ? in_shadow + visibility * (in_light - in_shadow) : sky[i]);
    }
}

/* The relief shows only where the error is small. */
static void tint(float relief, float difference, uint8_t rgb[3])
{
    gn_error_color(difference, rgb);
    float gain = 1 + (1 - sqrtf(fabsf(difference))) * (1.1f * relief - 0.65f);
    for (size_t i = 0; i < 3; i++)
        rgb[i] = (uint8_t)fminf((float)rgb[i] * gain, 255);
}

void gn_palette_fill(gn_palette_kind kind, gn_palette palette)
{
    for (int row = 0; row < 256; row++)
        for (int column = 0; column < 256; column++)
            if (kind == GN_PALETTE_SHADED)
                shade((float)row / 255, (float)column / 255, palette[row][column]);
            else
                tint((float)row / 255, (float)(column - 128) / 128, palette[row][column]);
}
