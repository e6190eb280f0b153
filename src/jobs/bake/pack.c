/* Packs charts by their outlines, so that small ones fill the holes and bays of large ones. The
 * texture is a bit for each texel, and a chart is the runs of texels that it takes with its margin.
 * Charts go in from the highest down, each at the first place that is free. The search for a small
 * one goes on from where the last of its size went, which keeps the time linear. */
#include "jobs/bake/unwrap.h"

#include "base/parallel.h"

#include <stdlib.h>
#include <string.h>

enum {
    WORD = 64,
    SMALLEST_OUTLINE = 40, /* texels; a chart of fewer is packed as its rectangle */
    SIZE_CLASSES = 32,
    LARGE_SHARE = 256, /* a chart that takes more than one such part is searched for from the top */
    MOST_TRIALS = 40,
    FEW_CHARTS = 500
};

typedef struct span {
    int row;
    gn_texel_run columns;
} span;

typedef struct corner {
    int x, y;
} corner;

typedef struct entry {
    const gn_island *chart;
    corner trial, best;
} entry;

typedef struct packer {
    const gn_unwrapping *atlas;
    gn_sheet *sheet;
    int size, height; /* a trial may run on below the square, to show by how much it failed */
    size_t row_words;
    float margin, inset; /* the inset puts a chart's first row and column on texel centres */
    uint64_t *taken, *outline, *crossings;
    entry *entries;
    corner cursors[SIZE_CLASSES][SIZE_CLASSES];

    /* The chart at hand. */
    corner extent;
    span *spans;
    size_t span_count;
} packer;

static void set_bits(uint64_t *row, gn_texel_run run)
{
    for (int x = run.first; x < run.end; x = (x / WORD + 1) * WORD) {
        int count = run.end - x < WORD ? run.end - x : WORD;
        row[x / WORD] |= ~(uint64_t)0 >> (WORD - count) << x % WORD;
    }
}

/* The first bit from `x` on that is `wanted`, or at least `end` if none before that is. */
static int find_bit(const uint64_t *row, int x, int end, bool wanted)
{
    for (; x < end; x = (x / WORD + 1) * WORD) {
        uint64_t bits = (wanted ? row[x / WORD] : ~row[x / WORD]) >> x % WORD;
        if (bits)
            return x + __builtin_ctzll(bits);
    }
    return x;
}

static gn_uv scaled(const packer *p, gn_uv point, float scale)
{
    return (gn_uv){point.x * scale + p->inset, point.y * scale + p->inset};
}

/* Sets the texels near an edge, and flips a crossing where it passes each row's centres. */
static void draw_edge(const packer *p, gn_uv a, gn_uv b, size_t words)
{
    gn_texel_run rows = gn_texels_near(a.y, b.y, p->margin, p->extent.y);
    for (int y = rows.first; y < rows.end; y++) {
        set_bits(p->outline + (size_t)y * words,
                 gn_texels_near_segment(a, b, y, p->margin, p->extent.x));
        float middle = (float)y + 0.5f;
        if ((a.y < middle) != (b.y < middle)) {
            size_t x = (size_t)gn_uv_mix(a, b, (middle - a.y) / (b.y - a.y)).x;
            p->crossings[(size_t)y * words + x / WORD] ^= (uint64_t)1 << x % WORD;
        }
    }
}

/* A texel is inside if an odd number of crossings lie before it. */
static void fill_row(uint64_t *outline, const uint64_t *crossings, size_t words)
{
    uint64_t carry = 0;
    for (size_t i = 0; i < words; i++) {
        uint64_t inside = crossings[i];
        for (int shift = 1; shift < WORD; shift *= 2)
            inside ^= inside << shift;
        inside ^= carry;
        carry = -(inside >> (WORD - 1));
        outline[i] |= inside;
    }
}

static gn_status add_span(packer *p, int row, gn_texel_run columns)
{
    GN_TRY(GN_RESERVE(p->sheet->context, p->spans, p->span_count + 1));
    p->spans[p->span_count++] = (span){row, columns};
    return GN_OK;
}

static gn_status find_spans(packer *p, const gn_island *chart, float scale)
{
    gn_uv far = scaled(p, chart->extent, scale);
    p->extent = (corner){gn_texels_near(0, far.x, p->margin, p->size).end,
                         gn_texels_near(0, far.y, p->margin, p->size).end};
    p->span_count = 0;
    int width = p->extent.x, height = p->extent.y;
    if (width * height < SMALLEST_OUTLINE) {
        for (int y = 0; y < height; y++)
            GN_TRY(add_span(p, y, (gn_texel_run){0, width}));
        return GN_OK;
    }
    size_t words = gn_divide_up((size_t)width, WORD);
    memset(p->outline, 0, words * (size_t)height * sizeof *p->outline);
    memset(p->crossings, 0, words * (size_t)height * sizeof *p->crossings);
    for (size_t i = 0; i < chart->rim_count; i++) {
        uint32_t edge = p->atlas->rims[chart->first_rim + i];
        draw_edge(p, scaled(p, p->sheet->uvs[edge], scale),
                  scaled(p, p->sheet->uvs[gn_edge_next(edge)], scale), words);
    }
    for (int y = 0; y < height; y++) {
        uint64_t *row = p->outline + (size_t)y * words;
        fill_row(row, p->crossings + (size_t)y * words, words);
        for (gn_texel_run run = {0, 0};
             (run.first = find_bit(row, run.end, width, true)) < width;) {
            run.end = find_bit(row, run.first, width, false);
            run.end = run.end < width ? run.end : width;
            GN_TRY(add_span(p, y, run));
        }
    }
    return GN_OK;
}

/* Slides the chart to the right, past whatever each span meets, until all are free in a row. The
 * spans are visited in long strides, since neighbours mostly give the same answer. */
static bool slide(const packer *p, corner *at)
{
    size_t count = p->span_count, stride = count > 7 && count % 7 ? 7 : 1, i = count / 2;
    for (size_t free_spans = 0; free_spans < count;) {
        if (at->x + p->extent.x > p->size)
            return false;
        const span *s = &p->spans[i];
        const uint64_t *row = p->taken + (size_t)(at->y + s->row) * p->row_words;
        int end = at->x + s->columns.end;
        int blocked = find_bit(row, at->x + s->columns.first, end, true);
        if (blocked < end) {
            at->x = find_bit(row, blocked, p->size, false) - s->columns.first;
            free_spans = 0;
        } else {
            free_spans++;
            i = i + stride < count ? i + stride : i + stride - count;
        }
    }
    return true;
}

/* Two classes for each doubling, and one for each of the smallest sizes. */
static int size_class(int texels)
{
    return texels < 8 ? texels : 32 - __builtin_clz((unsigned)(texels * texels)) + 1;
}

static bool place(packer *p, corner *at)
{
    corner *cursor = &p->cursors[size_class(p->extent.x)][size_class(p->extent.y)];
    *at = p->extent.x * p->extent.y > p->size * p->size / LARGE_SHARE ? (corner){0, 0} : *cursor;
    for (; at->y + p->extent.y <= p->height; *at = (corner){0, at->y + 1 + p->extent.y / 16}) {
        if (!slide(p, at))
            continue;
        for (const span *s = p->spans; s < p->spans + p->span_count; s++)
            set_bits(p->taken + (size_t)(at->y + s->row) * p->row_words,
                     (gn_texel_run){at->x + s->columns.first, at->x + s->columns.end});
        *cursor = *at;
        return true;
    }
    return false;
}

/* Gives the rows that the charts take, or more than the trial has. */
static gn_status try_scale(packer *p, float scale, int *rows)
{
    memset(p->taken, 0, p->row_words * (size_t)p->height * sizeof *p->taken);
    memset(p->cursors, 0, sizeof p->cursors);
    *rows = 0;
    for (size_t i = 0; i < p->atlas->chart_count && *rows <= p->height; i++) {
        entry *e = &p->entries[i];
        GN_TRY(find_spans(p, e->chart, scale));
        int bottom = place(p, &e->trial) ? e->trial.y + p->extent.y : p->height + 1;
        *rows = bottom > *rows ? bottom : *rows;
    }
    return GN_OK;
}

/* At scale s the charts and their margins take about a s^2 + b s + c texels. */
typedef struct demand {
    double a, b, c;
} demand;

static double scale_for(demand d, double texels)
{
    return (sqrt(d.b * d.b + 4 * d.a * fmax(texels - d.c, 0)) - d.b) / (2 * d.a);
}

/* Each trial corrects the last by the rows that it took, within the scales known to fit and not. */
static gn_status find_scale(packer *p, float *best)
{
    size_t count = p->atlas->chart_count;
    demand d = {0, 0, (double)count * 4 * p->margin * p->margin};
    double fits = 0, fails = INFINITY, size = p->size;
    for (const gn_island *chart = p->atlas->charts; chart < p->atlas->charts + count; chart++) {
        d.a += chart->area;
        d.b += chart->perimeter * p->margin;
        fails = fmin(fails, (size - p->inset - p->margin) / chart->extent.x);
    }
    double scale = fmin(scale_for(d, 0.9 * size * size), 0.999 * fails);
    double enough = count > FEW_CHARTS ? 0.96 : 0.995;
    for (int trial = 0; trial < MOST_TRIALS && scale > 0 && fits < enough * fails; trial++) {
        GN_TRY(gn_progress(p->sheet->context, "packing", 1 - pow(0.5, trial)));
        int rows;
        GN_TRY(try_scale(p, (float)scale, &rows));
        *(rows <= p->size ? &fits : &fails) = scale;
        for (size_t i = 0; rows <= p->size && i < count; i++)
            p->entries[i].best = p->entries[i].trial;
        if (rows <= p->size && rows >= enough * size)
            break;
        double taken = (d.a * scale + d.b) * scale + d.c, room = fails - fits;
        scale = scale_for(d, taken * (1 + enough) / 2 * size / rows);
        if (!(scale > fits + room / 200 && scale < fails - room / 200))
            scale = fits + room / 2;
    }
    *best = (float)fits;
    return gn_progress(p->sheet->context, "packing", 1);
}

static int highest_first(const void *a, const void *b)
{
    const gn_island *first = ((const entry *)a)->chart, *second = ((const entry *)b)->chart;
    if (first->extent.y != second->extent.y)
        return first->extent.y > second->extent.y ? -1 : 1;
    return (first > second) - (first < second);
}

static void move_charts(const packer *p, float scale)
{
    for (const entry *e = p->entries; e < p->entries + p->atlas->chart_count; e++)
        for (size_t i = 0; i < 3 * (size_t)e->chart->triangle_count; i++) {
            size_t triangle = p->atlas->triangles[e->chart->first_triangle + i / 3];
            gn_uv *uv = &p->sheet->uvs[3 * triangle + i % 3], within = scaled(p, *uv, scale);
            *uv = (gn_uv){within.x + (float)e->best.x, within.y + (float)e->best.y};
        }
}

size_t gn_unwrapping_least_size(const gn_unwrapping *atlas, uint32_t spacing)
{
    size_t size = 1, side = spacing + 4;
    while (size * size < atlas->chart_count * side * side)
        size *= 2;
    return size;
}

static gn_status pack(packer *p, uint32_t spacing)
{
    gn_context *context = p->sheet->context;
    size_t count = p->atlas->chart_count, words = p->row_words * (size_t)p->height;
    GN_TRY(GN_RESERVE(context, p->taken, 3 * words));
    p->outline = p->taken + words;
    p->crossings = p->outline + words;
    GN_TRY(GN_RESERVE(context, p->entries, count));
    for (size_t i = 0; i < count; i++)
        p->entries[i] = (entry){.chart = &p->atlas->charts[i]};
    qsort(p->entries, count, sizeof *p->entries, highest_first);
    float scale;
    GN_TRY(find_scale(p, &scale));
    if (!(scale > 0))
        return GN_FAIL(context, GN_ERROR_LIMIT,
                       "%zu charts do not fit in %d x %d texels; they need a size of about %zu, or "
                       "bake into vertices",
                       count, p->size, p->size, gn_unwrapping_least_size(p->atlas, spacing));
    move_charts(p, scale);
    return GN_OK;
}

gn_status gn_unwrapping_pack(const gn_unwrapping *atlas, size_t size, uint32_t spacing,
                             gn_sheet *sheet)
{
    float margin = (float)spacing / 2;
    packer p = {atlas,
                sheet,
                (int)size,
                (int)(size + size / 2),
                gn_divide_up(size, WORD),
                margin,
                .inset = ceilf(margin) - 0.5f};
    gn_status status = pack(&p, spacing);
    gn_release(sheet->context, p.taken);
    gn_release(sheet->context, p.entries);
    gn_release(sheet->context, p.spans);
    return status;
}
