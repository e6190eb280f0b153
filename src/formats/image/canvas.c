/* A canvas is a cairo image surface over the context's memory. */
#include "formats/image/canvas.h"

#include "base/memory.h"
#include "formats/image/image_writer.h"
#include "formats/reader/library.h"

#include <cairo.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_SIDE = 32767, /* cairo's own limit */
    LONGEST_TEXT = 1024
};

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(create) X(destroy) X(status) X(status_to_string) X(save) X(restore)                          \
    X(image_surface_create_for_data) X(surface_destroy) X(surface_flush) X(get_target)             \
    X(set_source_rgb) X(set_source_surface) X(get_source) X(pattern_set_filter)                    \
    X(pattern_set_extend) X(translate) X(scale) X(rectangle) X(move_to) X(line_to) X(fill)         \
    X(stroke) X(set_line_width) X(select_font_face) X(set_font_size) X(text_extents) X(show_text)  \
    X(get_scaled_font) X(scaled_font_text_to_glyphs) X(glyph_free)
/* clang-format on */

typedef struct functions {
#define DECLARE(name) __typeof__(cairo_##name) *name; /* NOLINT(bugprone-macro-parentheses) */
    FUNCTIONS(DECLARE)
} functions;

struct gn_canvas {
    gn_context *context;
    const char *path;
    functions cairo;
    cairo_t *pen;
    gn_status status;
    size_t width, height;
    uint32_t *pixels; /* 0xAARRGGBB */
};

static gn_status load_cairo(gn_context *context, const char *path, functions *cairo)
{
#define SYMBOL(name) {"cairo_" #name, &cairo->name},
    const gn_symbol symbols[] = {FUNCTIONS(SYMBOL)};
    return gn_library_load(&(gn_reader){.context = context, .path = path}, GN_CAIRO_LIBRARY,
                           "libcairo2", symbols, GN_COUNT(symbols));
}

gn_status gn_canvas_check_path(gn_context *context, const char *path)
{
    GN_TRY(load_cairo(context, path, &(functions){0}));
    return gn_image_check_path(context, path, NULL);
}

static cairo_surface_t *wrap(const gn_canvas *canvas, uint32_t *pixels, size_t width, size_t height)
{
    return canvas->cairo.image_surface_create_for_data((unsigned char *)pixels, CAIRO_FORMAT_ARGB32,
                                                       (int)width, (int)height, (int)(4 * width));
}

gn_status gn_canvas_create(gn_context *context, const char *path, size_t width, size_t height,
                           gn_ink background, gn_canvas **canvas)
{
    *canvas = NULL;
    if (width > MAX_SIDE || height > MAX_SIDE)
        return GN_FAIL(context, GN_ERROR_LIMIT,
                       "%s: a labelled picture of %zu x %zu is past the limit of %d a side", path,
                       width, height, MAX_SIDE);
    gn_canvas made = {.context = context, .path = path, .width = width, .height = height};
    GN_TRY(load_cairo(context, path, &made.cairo));
    made.pixels = gn_allocate(context, width * height, sizeof *made.pixels);
    *canvas = made.pixels ? gn_duplicate(context, &made, 1, sizeof made) : NULL;
    if (!*canvas) {
        gn_release(context, made.pixels);
        return GN_ERROR_MEMORY;
    }
    for (size_t i = 0; i < width * height; i++)
        made.pixels[i] = 0xff000000 | background;
    cairo_surface_t *surface = wrap(&made, made.pixels, width, height);
    (*canvas)->pen = made.cairo.create(surface);
    made.cairo.surface_destroy(surface);
    return GN_OK;
}

void gn_canvas_destroy(gn_canvas *canvas)
{
    if (!canvas)
        return;
    canvas->cairo.destroy(canvas->pen);
    gn_release(canvas->context, canvas->pixels);
    gn_release(canvas->context, canvas);
}

static void dip(gn_canvas *canvas, gn_ink ink)
{
    canvas->cairo.set_source_rgb(canvas->pen, (ink >> 16 & 255) / 255.0, (ink >> 8 & 255) / 255.0,
                                 (ink & 255) / 255.0);
}

void gn_canvas_fill(gn_canvas *canvas, gn_area area, gn_ink ink)
{
    dip(canvas, ink);
    canvas->cairo.rectangle(canvas->pen, area.x, area.y, area.width, area.height);
    canvas->cairo.fill(canvas->pen);
}

static void follow(gn_canvas *canvas, const gn_spot *spots, size_t count, gn_ink ink)
{
    dip(canvas, ink);
    for (size_t i = 0; i < count; i++)
        (i ? canvas->cairo.line_to : canvas->cairo.move_to)(canvas->pen, spots[i].x, spots[i].y);
}

void gn_canvas_polygon(gn_canvas *canvas, const gn_spot *corners, size_t count, gn_ink ink)
{
    follow(canvas, corners, count, ink);
    canvas->cairo.fill(canvas->pen);
}

void gn_canvas_line(gn_canvas *canvas, const gn_spot *spots, size_t count, double width, gn_ink ink)
{
    follow(canvas, spots, count, ink);
    canvas->cairo.set_line_width(canvas->pen, width);
    canvas->cairo.stroke(canvas->pen);
}

/* Chooses the font, copies `text` in a form that cairo takes, and gives its width. */
static double typeset(gn_canvas *canvas, const gn_lettering *lettering, const char *text,
                      char shown[LONGEST_TEXT])
{
    const functions *cairo = &canvas->cairo;
    cairo->select_font_face(canvas->pen, "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                            lettering->is_bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo->set_font_size(canvas->pen, lettering->size);

    snprintf(shown, LONGEST_TEXT, "%s", text);
    cairo_glyph_t *glyphs = NULL;
    bool is_utf8 = cairo->scaled_font_text_to_glyphs(cairo->get_scaled_font(canvas->pen), 0, 0,
                                                     shown, -1, &glyphs, &(int){0}, NULL, NULL,
                                                     NULL) == CAIRO_STATUS_SUCCESS;
    cairo->glyph_free(glyphs);
    for (char *c = shown; *c && !is_utf8; c++)
        if ((unsigned char)*c > 127)
            *c = '?';

    cairo_text_extents_t extents;
    cairo->text_extents(canvas->pen, shown, &extents);
    if (lettering->room > 0 && extents.x_advance > lettering->room) {
        cairo->set_font_size(canvas->pen, lettering->size * lettering->room / extents.x_advance);
        cairo->text_extents(canvas->pen, shown, &extents);
    }
    return extents.x_advance;
}

double gn_canvas_text_width(gn_canvas *canvas, const gn_lettering *lettering, const char *text)
{
    char shown[LONGEST_TEXT];
    return typeset(canvas, lettering, text, shown);
}

void gn_canvas_text(gn_canvas *canvas, gn_spot spot, const gn_lettering *lettering,
                    const char *text)
{
    char shown[LONGEST_TEXT];
    spot.x -= lettering->anchor * typeset(canvas, lettering, text, shown);
    follow(canvas, &spot, 1, lettering->ink);
    canvas->cairo.show_text(canvas->pen, shown);
}

/* cairo's colours are multiplied by their alpha. */
static uint32_t pack(const uint8_t *pixel, uint32_t channels)
{
    uint32_t alpha = channels == 4 ? pixel[3] : 255, packed = alpha;
    for (uint32_t i = 0; i < 3; i++)
        packed = packed << 8 | (pixel[channels == 1 ? 0 : i] * alpha + 127) / 255;
    return packed;
}

void gn_canvas_picture(gn_canvas *canvas, gn_area area, const gn_picture *picture)
{
    size_t count = picture->width * picture->height;
    uint32_t *pixels = NULL;
    if (canvas->status == GN_OK)
        canvas->status = GN_RESERVE(canvas->context, pixels, count);
    if (!pixels)
        return;
    for (size_t i = 0; i < count; i++)
        pixels[i] = pack(picture->pixels + i * picture->channels, picture->channels);

    const functions *cairo = &canvas->cairo;
    double width = (double)picture->width, height = (double)picture->height;
    cairo_surface_t *surface = wrap(canvas, pixels, picture->width, picture->height);
    cairo->save(canvas->pen);
    cairo->translate(canvas->pen, area.x, area.y);
    cairo->scale(canvas->pen, area.width / width, area.height / height);
    cairo->set_source_surface(canvas->pen, surface, 0, 0);
    cairo->pattern_set_filter(cairo->get_source(canvas->pen),
                              area.width < width ? CAIRO_FILTER_GOOD : CAIRO_FILTER_NEAREST);
    cairo->pattern_set_extend(cairo->get_source(canvas->pen), CAIRO_EXTEND_PAD);
    cairo->rectangle(canvas->pen, 0, 0, width, height);
    cairo->fill(canvas->pen);
    cairo->restore(canvas->pen);
    cairo->surface_destroy(surface);
    gn_release(canvas->context, pixels);
}

gn_status gn_canvas_read(gn_canvas *canvas, gn_picture *picture)
{
    *picture = (gn_picture){.width = canvas->width, .height = canvas->height, .channels = 4};
    GN_TRY(canvas->status);
    cairo_status_t fault = canvas->cairo.status(canvas->pen);
    if (fault != CAIRO_STATUS_SUCCESS)
        return GN_FAIL(canvas->context, GN_ERROR_FILE, "cannot draw %s: %s", canvas->path,
                       canvas->cairo.status_to_string(fault));
    canvas->cairo.surface_flush(canvas->cairo.get_target(canvas->pen));
    size_t count = canvas->width * canvas->height;
    GN_TRY(GN_RESERVE(canvas->context, picture->pixels, 4 * count));
    for (size_t i = 0; i < count; i++) {
        uint32_t pixel = canvas->pixels[i];
        const uint8_t rgba[4] = {(uint8_t)(pixel >> 16), (uint8_t)(pixel >> 8), (uint8_t)pixel,
                                 255};
        memcpy(picture->pixels + 4 * i, rgba, sizeof rgba);
    }
    return GN_OK;
}

gn_status gn_canvas_write(gn_canvas *canvas)
{
    gn_picture picture;
    GN_TRY(gn_canvas_read(canvas, &picture));
    gn_status status = gn_png_write(canvas->context, canvas->path, &picture);
    gn_release(canvas->context, picture.pixels);
    return status;
}
