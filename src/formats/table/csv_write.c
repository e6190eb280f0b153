/* Writes points and their results as CSV. Every number reads back as the value that it came from.
 * Printing costs more than a query does, so blocks of rows are printed on all cores. */
#include "formats/table/table.h"

#include "base/maths.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

enum {
    BLOCK_ROWS = 1024,
    BATCH_BLOCKS = 32,
    BLOCK_ROOM = BLOCK_ROWS * 9 * GN_NUMBER_SIZE,
    MAX_DECIMALS = 22 /* 10^22 is the last power of ten that a double holds exactly */
};

typedef struct batch {
    const gn_table_results *results;
    size_t first_row;
    char *text;
    size_t sizes[BATCH_BLOCKS];
} batch;

/* Prints whole / 10^decimals, and returns its end. */
static char *print_decimal(char *text, uint64_t whole, int decimals)
{
    char digits[GN_NUMBER_SIZE];
    int count = 0;
    for (; whole || count <= decimals; whole /= 10)
        digits[count++] = (char)('0' + whole % 10);
    while (count--) {
        *text++ = digits[count];
        if (count && count == decimals)
            *text++ = '.';
    }
    return text;
}

/* Up to 15 digits the test is exact, since the quotient is rounded just as a reader rounds text. */
char *gn_csv_print_number(char *text, double value, bool is_float)
{
    double size = fabs(value), scale = 1;
    for (int decimals = 0; decimals <= MAX_DECIMALS && size * scale < 1e15; decimals++) {
        double halfway_on = size * scale + 0.5;
        int64_t whole = (int64_t)halfway_on;
        double read_back = (double)whole / scale;
        if (is_float ? (float)read_back == (float)size : read_back == size) {
            *text = '-';
            text = print_decimal(text + (value < 0), (uint64_t)whole, decimals);
            *text = ',';
            return text + 1;
        }
        scale *= 10;
    }
    gn_number_format(isnan(value) ? NAN : value, text);
    return stpcpy(text + strlen(text), ",");
}

static char *print_row(char *text, const gn_table_results *results, size_t row)
{
    const gn_receivers *points = &results->table->points;
    for (size_t i = 3 * row; i < 3 * row + 3; i++)
        text = points->positions ? gn_csv_print_number(text, points->positions[i], true)
                                 : gn_csv_print_number(text, points->positions_double[i], false);
    for (size_t i = 3 * row; points->normals && i < 3 * row + 3; i++)
        text = gn_csv_print_number(text, points->normals[i], true);
    for (size_t i = 0; i < results->channels; i++)
        text = gn_csv_print_number(text, results->values[row * results->channels + i], true);
    text[-1] = '\n';
    return text;
}

static void print_block(void *data, size_t block, void *scratch)
{
    (void)scratch;
    batch *rows = data;
    size_t first = rows->first_row + block * BLOCK_ROWS;
    size_t last = gn_size_min(first + BLOCK_ROWS, rows->results->table->points.width);
    char *start = rows->text + block * BLOCK_ROOM, *text = start;
    for (size_t row = first; row < last; row++)
        text = print_row(text, rows->results, row);
    rows->sizes[block] = (size_t)(text - start);
}

static gn_status write_rows(gn_output_file *file, batch *rows)
{
    size_t count = rows->results->table->points.width;
    for (; rows->first_row < count; rows->first_row += BATCH_BLOCKS * BLOCK_ROWS) {
        GN_TRY(gn_progress(file->context, "write", (double)rows->first_row / (double)count));
        size_t left = gn_divide_up(count - rows->first_row, BLOCK_ROWS);
        gn_loop loop = {
            .body = print_block, .data = rows, .count = gn_size_min(left, BATCH_BLOCKS)};
        GN_TRY(gn_parallel_for(file->context, &loop));
        for (size_t block = 0; block < loop.count; block++)
            GN_TRY(gn_output_append(file, rows->text + block * BLOCK_ROOM, rows->sizes[block]));
    }
    return gn_progress(file->context, "write", 1);
}

gn_status gn_csv_write_table(gn_output_file *file, const gn_table_results *results)
{
    const gn_receivers *points = &results->table->points;
    char header[64];
    snprintf(header, sizeof header, "x,y,z,%s%s\n", points->normals ? "nx,ny,nz," : "",
             results->channels == 3 ? "Vr,Vg,Vb" : "V");
    GN_TRY(gn_output_append(file, header, strlen(header)));

    size_t blocks = gn_size_min(gn_divide_up(points->width, BLOCK_ROWS), BATCH_BLOCKS);
    batch rows = {.results = results, .text = gn_allocate(file->context, blocks, BLOCK_ROOM)};
    if (!rows.text)
        return GN_ERROR_MEMORY;
    gn_status status = write_rows(file, &rows);
    gn_release(file->context, rows.text);
    return status;
}
