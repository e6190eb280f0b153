/* Corners are rounded to whole steps, so that shared edges are equal and can be found by sorting.
 */
#include "jobs/outline.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* The picture's x or y of a point p is (gradient . (p - eye)) / w, where w is its depth in
 * perspective and 1 otherwise, plus that of the view's axis. */
static gn_vec3 gradient_of(gn_vec3 pixel_step)
{
    return gn_vec3_scale(pixel_step, 1 / gn_vec3_dot(pixel_step, pixel_step));
}

static double middle_of(const gn_lens *lens, gn_vec3 pixel_step)
{
    return -gn_vec3_dot(gn_lens_offset(lens, 0, 0), gradient_of(pixel_step));
}

/* Keeps what is at most `reach` pixels from the view's axis, in the direction of `pixel_step`. */
static void crop_side(const gn_lens *lens, gn_vec3 pixel_step, double reach, gn_convex *polygon)
{
    double spreads = lens->is_perspective;
    gn_vec3 inward =
        gn_vec3_sub(gn_vec3_scale(lens->forward, spreads * reach), gradient_of(pixel_step));
    gn_convex_clip(polygon, inward, (1 - spreads) * reach - gn_vec3_dot(inward, lens->eye));
}

void gn_outline_crop(const gn_outline *outline, const gn_vec3 *corners, size_t count,
                     gn_convex *cropped)
{
    const gn_lens *lens = &outline->lens;
    memcpy(cropped->corners, corners, count * sizeof *corners);
    cropped->count = count;
    double eye_depth = gn_vec3_dot(lens->forward, lens->eye);
    gn_convex_clip(cropped, lens->forward, -eye_depth - lens->near_plane);
    if (isfinite(lens->far_plane))
        gn_convex_clip(cropped, gn_vec3_scale(lens->forward, -1), eye_depth + lens->far_plane);
    for (int axis = 0; axis < 2; axis++) {
        gn_vec3 step = axis ? lens->down : lens->across;
        double middle = middle_of(lens, step);
        crop_side(lens, step, (double)(axis ? outline->height : outline->width) - middle, cropped);
        crop_side(lens, gn_vec3_scale(step, -1), middle, cropped);
    }
}

/* A point at the eye itself has no place in the picture, and goes to its corner. */
static int32_t steps_along(const gn_lens *lens, gn_vec3 pixel_step, size_t size, gn_vec3 point)
{
    gn_vec3 offset = gn_vec3_sub(point, lens->eye);
    double w = lens->is_perspective ? gn_vec3_dot(offset, lens->forward) : 1;
    double pixels = middle_of(lens, pixel_step) + gn_vec3_dot(offset, gradient_of(pixel_step)) / w;
    return (int32_t)lround(GN_STEPS_PER_PIXEL * fmin(fmax(pixels, 0), (double)size));
}

gn_status gn_outline_add(gn_outline *outline, const gn_convex *cropped)
{
    const gn_lens *lens = &outline->lens;
    GN_TRY(GN_RESERVE(outline->context, outline->strokes, outline->count + cropped->count));
    gn_dot dots[GN_COUNT(cropped->corners)];
    for (size_t i = 0; i < cropped->count; i++)
        dots[i] = (gn_dot){steps_along(lens, lens->across, outline->width, cropped->corners[i]),
                           steps_along(lens, lens->down, outline->height, cropped->corners[i])};
    for (size_t i = 0; i < cropped->count; i++) {
        gn_stroke stroke = {dots[i], dots[(i + 1) % cropped->count]};
        if (!gn_dot_equals(stroke.from, stroke.to))
            outline->strokes[outline->count++] = stroke;
    }
    return GN_OK;
}

static uint64_t key_of(gn_dot dot)
{
    return (uint64_t)dot.y << 32 | (uint64_t)dot.x;
}

static bool runs_forward(gn_stroke stroke)
{
    return key_of(stroke.from) < key_of(stroke.to);
}

static gn_stroke reversed(gn_stroke stroke)
{
    return (gn_stroke){stroke.to, stroke.from};
}

static int compare_strokes(const void *first, const void *second)
{
    const gn_stroke *a = first, *b = second;
    bool start_together = gn_dot_equals(a->from, b->from);
    uint64_t left = key_of(start_together ? a->to : a->from);
    uint64_t right = key_of(start_together ? b->to : b->from);
    return (left > right) - (left < right);
}

/* Opposite strokes are equal. */
static int compare_edges(const void *first, const void *second)
{
    const gn_stroke *a = first, *b = second;
    const gn_stroke forward[] = {runs_forward(*a) ? *a : reversed(*a),
                                 runs_forward(*b) ? *b : reversed(*b)};
    return compare_strokes(&forward[0], &forward[1]);
}

static void cancel_opposites(gn_outline *outline)
{
    gn_stroke *strokes = outline->strokes;
    qsort(strokes, outline->count, sizeof *strokes, compare_edges);
    size_t kept = 0;
    for (size_t i = 0; i < outline->count; i++) {
        gn_stroke opposite = reversed(strokes[i]);
        if (kept && compare_strokes(&strokes[kept - 1], &opposite) == 0)
            kept--;
        else
            strokes[kept++] = strokes[i];
    }
    outline->count = kept;
}

/* The first of the sorted strokes that starts at or after `dot`. */
static size_t first_from(const gn_stroke *strokes, size_t count, gn_dot dot)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (key_of(strokes[middle].from) < key_of(dot))
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* As many strokes leave each dot as reach it, so a walk can get stuck only where it began. */
static void walk_loops(gn_outline *outline, const gn_stroke *sorted, size_t *taken)
{
    size_t count = outline->count, done = 0;
    for (size_t start = 0; start < count; start++)
        for (gn_dot at = sorted[start].from;;) {
            size_t first = first_from(sorted, count, at), next = first + taken[first];
            if (next == count || !gn_dot_equals(sorted[next].from, at))
                break;
            taken[first]++;
            outline->strokes[done++] = sorted[next];
            at = sorted[next].to;
        }
}

gn_status gn_outline_join(gn_outline *outline)
{
    if (!outline->count)
        return GN_OK;
    gn_context *context = outline->context;
    cancel_opposites(outline);
    qsort(outline->strokes, outline->count, sizeof *outline->strokes, compare_strokes);
    gn_stroke *sorted = gn_duplicate(context, outline->strokes, outline->count, sizeof *sorted);
    size_t *taken = sorted ? gn_allocate_zeroed(context, outline->count, sizeof *taken) : NULL;
    if (taken)
        walk_loops(outline, sorted, taken);
    gn_status status = taken ? GN_OK : GN_ERROR_MEMORY;
    gn_release(context, taken);
    gn_release(context, sorted);
    return status;
}
