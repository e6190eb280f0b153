/* Errors are summed as whole numbers of 2^-24, so that the sums vectorise and do not depend on the
 * number of threads. */
#include "jobs/compare/errors.h"

#include "base/maths.h"
#include "base/parallel.h"
#include "jobs/image.h"

#include <string.h>

#define ONE 0x1p24f

enum {
    RUN_LENGTH = 128, /* the errors of so many pixels fit in 32 bits */
    BLOCK_PIXELS = 1 << 15
};

typedef enum total {
    ERROR,
    FALSE_LIT,
    FALSE_DARK,
    PENUMBRA_ERROR,
    PENUMBRA_PIXELS,
    TOTAL_COUNT
} total;

typedef struct tally {
    const gn_mask_pair *pair;
    size_t row_length, block_rows;
    atomic_uint_least64_t totals[TOTAL_COUNT];
} tally;

static void add_run(const gn_mask_pair *pair, size_t first, size_t count,
                    uint64_t totals[TOTAL_COUNT])
{
    const float *truth = pair->truth + first, *mask = pair->mask + first;
    uint8_t is_penumbra[RUN_LENGTH];
    if (pair->is_penumbra)
        memcpy(is_penumbra, pair->is_penumbra + first, count);
    else
        for (size_t i = 0; i < count; i++)
            is_penumbra[i] = (truth[i] > 0) & (truth[i] < 1);

    uint32_t error = 0, lit = 0, dark = 0, penumbra_error = 0, penumbra_pixels = 0;
    for (size_t i = 0; i < count; i++) {
        float difference = mask[i] - truth[i], size = fabsf(difference);
        uint32_t steps = (uint32_t)(int32_t)((size < 1 ? size : 1) * ONE);
        error += steps;
        lit += difference > (float)GN_FALSE_BEYOND;
        dark += difference < -(float)GN_FALSE_BEYOND;
        penumbra_error += steps & -(uint32_t)is_penumbra[i];
        penumbra_pixels += is_penumbra[i];
    }
    const uint32_t sums[TOTAL_COUNT] = {error, lit, dark, penumbra_error, penumbra_pixels};
    for (size_t i = 0; i < TOTAL_COUNT; i++)
        totals[i] += sums[i];
}

static void add_block(void *data, size_t block, void *scratch)
{
    (void)scratch;
    tally *job = data;
    const gn_mask_pair *pair = job->pair;
    uint64_t totals[TOTAL_COUNT] = {0};
    size_t end = gn_size_min((block + 1) * job->block_rows, pair->height);
    for (size_t y = block * job->block_rows; y < end; y++)
        for (size_t x = 0; x < pair->width; x += RUN_LENGTH)
            add_run(pair, y * job->row_length + x, gn_size_min(RUN_LENGTH, pair->width - x),
                    totals);
    for (size_t i = 0; i < TOTAL_COUNT; i++)
        atomic_fetch_add(&job->totals[i], totals[i]);
}

gn_status gn_mask_errors_within(gn_context *context, const gn_mask_pair *pair, size_t row_length,
                                gn_errors *errors)
{
    tally job = {.pair = pair,
                 .row_length = row_length,
                 .block_rows = gn_divide_up(BLOCK_PIXELS, pair->width)};
    GN_TRY(
        gn_parallel_for(context, &(gn_loop){.body = add_block,
                                            .data = &job,
                                            .count = gn_divide_up(pair->height, job.block_rows)}));
    double pixels = (double)pair->width * (double)pair->height;
    double in_penumbras = (double)job.totals[PENUMBRA_PIXELS];
    *errors = (gn_errors){
        .mean = (double)job.totals[ERROR] / ONE / pixels,
        .false_lit = (double)job.totals[FALSE_LIT] / pixels,
        .false_dark = (double)job.totals[FALSE_DARK] / pixels,
        .penumbra =
            in_penumbras > 0 ? (double)job.totals[PENUMBRA_ERROR] / ONE / in_penumbras : NAN,
    };
    return GN_OK;
}

gn_status gn_mask_errors(gn_context *context, const gn_mask_pair *pair, gn_errors *errors)
{
    if (!context || !pair || !errors || !pair->truth || !pair->mask || !pair->width ||
        !pair->height)
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "errors need two masks of at least one pixel, and somewhere to go");
    return gn_mask_errors_within(context, pair, pair->width, errors);
}

/* The square root brings out small errors. Orange and blue suit most colour-blind readers. */
void gn_error_color(double difference, uint8_t rgb[3])
{
    static const float right[3] = {44, 47, 55}, bright[3] = {255, 150, 30},
                       dark[3] = {60, 175, 255};
    const float *wrong = difference > 0 ? bright : dark;
    float share = sqrtf(gn_saturate(fabsf((float)difference)));
    for (size_t i = 0; i < 3; i++)
        rgb[i] = (uint8_t)lrintf(right[i] + share * (wrong[i] - right[i]));
}
