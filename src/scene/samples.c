/* The disc gets a sunflower spiral (Vogel) and the square a rank-1 lattice. Both put exactly one
 * point in each of `count` equal rings or columns. Patterns differ by a turn or a shift, and by
 * where in its ring or column each point sits, so that their mean is unbiased at any count. */
#include "scene/samples.h"

#include "base/maths.h"
#include "base/memory.h"

/* 2 - the golden ratio */
#define GOLDEN_SECTION 0.3819660112501051

enum {
    FEWEST_PATTERNS = 4,
    MOST_BATCHES = 256 /* in all patterns, unless that would leave too few */
};

/* The sum of the continued fraction of step / count; the smaller, the more even the lattice. */
static uint32_t unevenness(uint32_t count, uint32_t step)
{
    uint32_t sum = 0;
    while (step) {
        uint32_t rest = count % step;
        sum += count / step;
        count = step;
        step = rest;
    }
    return count == 1 ? sum : UINT32_MAX;
}

/* A step such that the points (k, k step mod count) cover the square evenly. */
static uint32_t lattice_step(uint32_t count)
{
    uint32_t golden = (uint32_t)(count * GOLDEN_SECTION), best = 1;
    for (uint32_t step = golden > 16 ? golden - 16 : 1; step < golden + 16 && step < count; step++)
        if (unevenness(count, step) <= unevenness(count, best))
            best = step;
    return best;
}

static void set_sample(gn_sample_batch *pattern, uint32_t k, double a, double b)
{
    pattern[k / GN_BATCH].a[k % GN_BATCH] = (float)a;
    pattern[k / GN_BATCH].b[k % GN_BATCH] = (float)b;
}

static void fill_disc(gn_sample_batch *pattern, uint32_t count, double inset, double turn)
{
    const double step_x = cos(2 * GN_PI * GOLDEN_SECTION), step_y = sin(2 * GN_PI * GOLDEN_SECTION);
    double x = cos(2 * GN_PI * turn), y = sin(2 * GN_PI * turn);
    for (uint32_t k = 0; k < count; k++) {
        double radius = sqrt((k + inset) / count), next_x = x * step_x - y * step_y;
        set_sample(pattern, k, radius * x, radius * y);
        y = x * step_y + y * step_x;
        x = next_x;
    }
}

static void fill_square(gn_sample_batch *pattern, uint32_t count, uint32_t step, double inset,
                        double shift)
{
    double row = shift * count;
    for (uint32_t k = 0; k < count; k++) {
        set_sample(pattern, k, 2 * (k + inset) / count - 1, 2 * row / count - 1);
        row += row + step < count ? step : (double)step - count;
    }
}

gn_status gn_samples_create(gn_context *context, bool is_round, uint32_t count, gn_samples *samples)
{
    uint32_t batches = (count + GN_BATCH - 1) / GN_BATCH, patterns = GN_MAX_PATTERNS;
    while (patterns > FEWEST_PATTERNS && patterns * batches > MOST_BATCHES)
        patterns /= 2;
    *samples =
        (gn_samples){count, batches, patterns,
                     gn_allocate_zeroed(context, patterns * batches, sizeof(gn_sample_batch))};
    if (!samples->batches)
        return GN_ERROR_MEMORY;

    uint32_t pattern_step = lattice_step(patterns), step = lattice_step(count);
    for (uint32_t i = 0; i < patterns; i++) {
        double inset = (i + 0.5) / patterns;
        double shift = (i * pattern_step % patterns + fmod(0.5 + i * GOLDEN_SECTION, 1)) / patterns;
        if (is_round)
            fill_disc(samples->batches + i * batches, count, inset, shift);
        else
            fill_square(samples->batches + i * batches, count, step, inset, shift);
    }
    return GN_OK;
}
