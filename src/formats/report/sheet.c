/* The sheet is a grid of cards, the truth's first. A technique's card has its picture, and under
 * that its error map, and its worst crop beside the truth's. */
#include "formats/report/sheet.h"

#include "base/maths.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/text.h"
#include "formats/image/canvas.h"
#include "formats/io/file.h"

#include <stdarg.h>

#if GN_HAVE_CAIRO

enum {
    MARGIN = 24,
    GAP = 16,
    PADDING = 12,
    LINE = 19,
    HEADING = 84,
    PICTURE_WIDTH = 480,
    TALLEST_PICTURE = 480,
    CARD_WIDTH = PICTURE_WIDTH + 2 * PADDING,
    CARD_TEXT = 3 * LINE + 6, /* above the picture */
    SMALL_GAP = 6,
    SMALL_WIDTH = (PICTURE_WIDTH - 2 * SMALL_GAP) / 3,
    SMALL_HEIGHT = SMALL_WIDTH * 5 / 8,
    MOST_COLUMNS = 4
};

enum {
    PAPER = 0xf6f4ef,
    CARD = 0xffffff,
    INK = 0x1d2129,
    FAINT = 0x676d79,
    ACCENT = 0xc2610c
};

static const gn_lettering title = {.size = 24, .ink = INK, .is_bold = true};
static const gn_lettering name = {.size = 15, .ink = INK, .room = PICTURE_WIDTH, .is_bold = true};
static const gn_lettering figures = {.size = 12, .ink = FAINT, .room = PICTURE_WIDTH};
static const gn_lettering caption = {.size = 11, .ink = FAINT, .anchor = 0.5};

typedef struct sheet {
    const gn_comparison *comparison;
    gn_palette *palettes;
    gn_canvas *canvas;
    gn_crop whole;
    size_t columns, picture_height, card_height;

    /* What is being painted. Each pixel of `picture` is the mean of `shrink` squared. */
    const uint8_t *mask;
    gn_palette_kind palette;
    gn_crop crop;
    size_t shrink;
    gn_picture picture;
} sheet;

GN_PRINTF(4, 5)
static void print(const sheet *s, gn_spot spot, const gn_lettering *lettering, const char *format,
                  ...)
{
    char text[2 * GN_SPEC_SIZE];
    va_list values;
    va_start(values, format);
    gn_text_vformat(text, sizeof text, format, values);
    va_end(values);
    gn_canvas_text(s->canvas, spot, lettering, text);
}

static const uint8_t *color_at(const sheet *s, size_t x, size_t y)
{
    const gn_comparison *comparison = s->comparison;
    size_t i = (s->crop.y + y) * s->whole.width + s->crop.x + x;
    int column = s->palette == GN_PALETTE_SHADED ? s->mask[i]
                                                 : 128 + (s->mask[i] - comparison->truth[i]) / 2;
    return s->palettes[s->palette][comparison->relief[i]][column];
}

static void paint_row(void *data, size_t row, void *scratch)
{
    (void)scratch;
    const sheet *s = data;
    uint8_t *pixel = s->picture.pixels + 3 * row * s->picture.width;
    for (size_t column = 0; column < s->picture.width; column++) {
        size_t sums[3] = {0};
        for (size_t y = row * s->shrink; y < (row + 1) * s->shrink; y++)
            for (size_t x = column * s->shrink; x < (column + 1) * s->shrink; x++)
                for (size_t i = 0; i < 3; i++)
                    sums[i] += color_at(s, x, y)[i];
        for (size_t i = 0; i < 3; i++)
            *pixel++ = (uint8_t)(sums[i] / (s->shrink * s->shrink));
    }
}

/* Centres the crop in `area`, which it leaves as the part that was covered. */
static gn_status paint(sheet *s, const uint8_t *mask, gn_palette_kind palette, gn_crop crop,
                       gn_area *area)
{
    double zoom = fmin(area->width / (double)crop.width, area->height / (double)crop.height);
    double width = ceil(zoom * (double)crop.width), height = ceil(zoom * (double)crop.height);
    *area = (gn_area){area->x + floor((area->width - width) / 2),
                      area->y + floor((area->height - height) / 2), width, height};
    s->mask = mask;
    s->palette = palette;
    s->crop = crop;
    s->shrink = gn_size_min((size_t)fmax(1 / zoom, 1), gn_size_min(crop.width, crop.height));
    s->picture.width = crop.width / s->shrink;
    s->picture.height = crop.height / s->shrink;
    gn_context *context = s->comparison->context;
    GN_TRY(GN_RESERVE(context, s->picture.pixels, 3 * s->picture.width * s->picture.height));
    GN_TRY(gn_parallel_for(context,
                           &(gn_loop){.body = paint_row, .data = s, .count = s->picture.height}));
    gn_canvas_picture(s->canvas, *area, &s->picture);
    return GN_OK;
}

static void outline_crop(const sheet *s, gn_area picture, gn_crop crop)
{
    double zoom = picture.width / (double)s->whole.width;
    double left = picture.x + zoom * (double)crop.x, right = left + zoom * (double)crop.width;
    double top = picture.y + zoom * (double)crop.y, bottom = top + zoom * (double)crop.height;
    const gn_spot corners[] = {
        {left, top}, {right, top}, {right, bottom}, {left, bottom}, {left, top}};
    gn_canvas_line(s->canvas, corners, GN_COUNT(corners), 1.5, ACCENT);
}

/* Draws a card with its name and picture. Gives the corner within its padding, and that picture. */
static gn_status draw_card(sheet *s, size_t index, const char *spec, const uint8_t *mask,
                           gn_spot *corner, gn_area *picture)
{
    size_t column = index % s->columns, row = index / s->columns;
    gn_area card = {(double)(MARGIN + column * (CARD_WIDTH + GAP)),
                    (double)(HEADING + row * (s->card_height + GAP)), CARD_WIDTH,
                    (double)s->card_height};
    gn_canvas_fill(s->canvas, card, CARD);
    *corner = (gn_spot){card.x + PADDING, card.y + PADDING};
    print(s, (gn_spot){corner->x, corner->y + LINE - 5}, &name, "%s", spec);
    *picture =
        (gn_area){corner->x, corner->y + CARD_TEXT, PICTURE_WIDTH, (double)s->picture_height};
    return paint(s, mask, GN_PALETTE_SHADED, s->whole, picture);
}

static gn_spot line_of(gn_spot corner, int line)
{
    return (gn_spot){corner.x, corner.y + (line + 1) * LINE - 4};
}

static gn_status draw_truth(sheet *s)
{
    const gn_comparison *comparison = s->comparison;
    gn_spot corner;
    gn_area picture;
    GN_TRY(draw_card(s, 0, "The truth", comparison->truth, &corner, &picture));
    print(s, line_of(corner, 1), &figures, "%s, in %.1f ms", comparison->truth_spec,
          comparison->truth_ms);
    corner.y += (double)(CARD_TEXT + s->picture_height + GAP);
    const char *const meanings[] = {"too bright: leaks, and shadows that have come off",
                                    "too dark: acne, and shadows that have spread"};
    for (int i = 0; i < 2; i++) {
        uint8_t rgb[3];
        gn_error_color(1 - 2 * i, rgb);
        gn_spot spot = line_of(corner, i);
        gn_canvas_fill(s->canvas, (gn_area){spot.x, spot.y - 11, 13, 13},
                       (gn_ink)(rgb[0] << 16 | rgb[1] << 8 | rgb[2]));
        print(s, (gn_spot){spot.x + LINE, spot.y}, &figures, "%s", meanings[i]);
    }
    return GN_OK;
}

static gn_status draw_measurement(sheet *s, size_t index, const gn_measurement *entry)
{
    gn_spot corner;
    gn_area picture;
    GN_TRY(draw_card(s, index, entry->spec, entry->mask, &corner, &picture));
    if (entry->errors.mean > 0)
        outline_crop(s, picture, entry->worst);
    print(s, line_of(corner, 1), &figures, "prepare %.1f ms   query %.1f ms   memory %.1f MB%s",
          entry->prepare_ms, entry->query_ms, (double)entry->memory_bytes / 1e6,
          entry->is_on_front ? "   on the Pareto front" : "");
    print(s, line_of(corner, 2), &figures, "mean error %.5f   falsely lit %.2f%%   dark %.2f%%",
          entry->errors.mean, 100 * entry->errors.false_lit, 100 * entry->errors.false_dark);

    const char *const captions[] = {"errors", "where it is worst", "the truth there"};
    double top = corner.y + (double)(CARD_TEXT + s->picture_height + SMALL_GAP);
    for (int i = 0; i < 3; i++) {
        gn_area area = {corner.x + i * (SMALL_WIDTH + SMALL_GAP), top, SMALL_WIDTH, SMALL_HEIGHT};
        print(s, (gn_spot){area.x + area.width / 2, top + SMALL_HEIGHT + LINE - 4}, &caption, "%s",
              captions[i]);
        GN_TRY(paint(s, i < 2 ? entry->mask : s->comparison->truth,
                     i ? GN_PALETTE_SHADED : GN_PALETTE_ERRORS, i ? entry->worst : s->whole,
                     &area));
    }
    return GN_OK;
}

static gn_status draw(sheet *s, size_t width, size_t cards_end)
{
    const gn_comparison *comparison = s->comparison;
    gn_lettering heading = title, note = figures;
    heading.room = note.room = (double)(width - 2 * (size_t)MARGIN);
    print(s, (gn_spot){MARGIN, MARGIN + LINE}, &heading, "Shadow techniques on %s",
          comparison->subject.name);
    print(s, (gn_spot){MARGIN, MARGIN + 2 * LINE + 4}, &note, "%zu x %zu, timed on %s",
          s->whole.width, s->whole.height, comparison->device);
    GN_TRY(draw_truth(s));

    size_t cards = 1;
    int lines = 0;
    for (size_t i = 0; i < comparison->count; i++) {
        const gn_measurement *entry = &comparison->measurements[i];
        if (*entry->refusal)
            print(s, line_of((gn_spot){MARGIN, (double)cards_end}, lines++), &note,
                  "Skipped %s: %s", entry->spec, entry->refusal);
        else
            GN_TRY(draw_measurement(s, cards++, entry));
    }
    return gn_canvas_write(s->canvas);
}

gn_status gn_sheet_write(const gn_comparison *comparison, gn_palette *palettes, const char *path)
{
    const gn_subject *subject = &comparison->subject;
    size_t skipped = 0;
    for (size_t i = 0; i < comparison->count; i++)
        skipped += *comparison->measurements[i].refusal != '\0';
    size_t cards = 1 + comparison->count - skipped, rows = gn_divide_up(cards, MOST_COLUMNS);
    sheet s = {.comparison = comparison,
               .palettes = palettes,
               .whole = {0, 0, subject->width, subject->height},
               .columns = gn_divide_up(cards, rows),
               .picture_height = gn_size_min(
                   gn_divide_up(PICTURE_WIDTH * subject->height, subject->width), TALLEST_PICTURE),
               .picture.channels = 3};
    s.card_height =
        s.picture_height + CARD_TEXT + SMALL_GAP + SMALL_HEIGHT + LINE + PADDING * 3 / 2;

    size_t width = s.columns * (CARD_WIDTH + GAP) - GAP + 2 * (size_t)MARGIN;
    size_t cards_end = HEADING + rows * (s.card_height + GAP);
    GN_TRY(gn_canvas_create(comparison->context, path, width,
                            cards_end + skipped * LINE + MARGIN / 2, PAPER, &s.canvas));
    gn_status status = draw(&s, width, cards_end);
    gn_release(comparison->context, s.picture.pixels);
    gn_canvas_destroy(s.canvas);
    return status;
}

gn_status gn_sheet_check_path(gn_context *context, const char *path)
{
    return gn_canvas_check_path(context, path);
}

#else

gn_status gn_sheet_check_path(gn_context *context, const char *path)
{
    return GN_FAIL_WITHOUT(context, path, "contact sheets", "libcairo2-dev");
}

gn_status gn_sheet_write(const gn_comparison *comparison, gn_palette *palettes, const char *path)
{
    (void)palettes;
    return gn_sheet_check_path(comparison->context, path);
}

#endif
