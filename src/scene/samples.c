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

/* A lattice's squared error at an edge of any direction: the sum of 1 / length^3 over the short
 * vectors of its dual, which Euclid's algorithm lists. Infinite if rows would repeat. */
static double unevenness(uint32_t count, uint32_t step)
{
    double sum = 0, across = 1, before = 0;
    while (step) {
        uint32_t quotient = count / step, rest = count % step;
        double square = (double)step * step + across * across, next = before + quotient * across;
        sum += 1 / (square * sqrt(square));
        before = across;
        across = next;
        count = step;
        step = rest;
    }
    return count == 1 ? sum : INFINITY;
}

/* A step such that the points (k, k step mod count) cover the square evenly. */
static uint32_t lattice_step(uint32_t count)
{
    uint32_t golden = (uint32_t)(count * GOLDEN_SECTION), best = 1;
    double least = INFINITY;
    for (uint32_t step = golden > 8 ? golden - 8 : 1; step < golden + 8 && step < count; step++)
        if (unevenness(count, step) < least) {
            least = unevenness(count, step);
            best = step;
        }
    return best;
}

double gn_samples_turn(bool is_round, uint32_t count)
{
    return is_round ? GOLDEN_SECTION : (double)lattice_step(count) / count;
}

static void set_sample(gn_sample_batch *pattern, uint32_t k, double a, double b)
{
    pattern[k / GN_BATCH].a[k % GN_BATCH] = (float)a;
    pattern[k / GN_BATCH].b[k % GN_BATCH] = (float)b;
}

/* Neighbouring strata lean opposite ways, so that a pattern's centre stays in the light's. */
static double position_in(uint32_t stratum, double inset)
{
    return stratum + (stratum % 2 ? 1 - inset : inset);
}

static void fill_disc(gn_sample_batch *pattern, uint32_t count, double inset, double turn)
{
    const double step_x = cos(2 * GN_PI * GOLDEN_SECTION), step_y = sin(2 * GN_PI * GOLDEN_SECTION);
    double x = cos(2 * GN_PI * turn), y = sin(2 * GN_PI * turn);
    for (uint32_t k = 0; k < count; k++) {
        double radius = sqrt(position_in(k, inset) / count), next_x = x * step_x - y * step_y;
        set_sample(pattern, k, radius * x, radius * y);
        y = x * step_y + y * step_x;
        x = next_x;
    }
}

/* A lattice is weakest along its own rows, so `symmetry`, from 0 to 3, mirrors and transposes it.
 */
static void fill_square(gn_sample_batch *pattern, uint32_t count, uint32_t step, double inset,
                        double shift, uint32_t symmetry)
{
    uint32_t row = (uint32_t)(shift * count);
    double row_inset = shift * count - row;
    for (uint32_t k = 0; k < count; k++, row = (row + step) % count) {
        double a = 2 * position_in(k, inset) / count - 1;
        double b = (2 * position_in(row, row_inset) / count - 1) * (symmetry & 1 ? -1 : 1);
        set_sample(pattern, k, symmetry & 2 ? b : a, symmetry & 2 ? a : b);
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
            fill_square(samples->batches + i * batches, count, step, inset, shift, i % 4);
    }
    return GN_OK;
}
