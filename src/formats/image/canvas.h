/* Pictures with labels, drawn by cairo. That library brings X11 and fontconfig with it, so it is
 * opened only when a canvas is made. Lengths are in pixels, from the top left corner.
 * A build without cairo has none of these functions: call them under `#if GN_HAVE_CAIRO`.
 *
 * The drawing calls return nothing: a failure is kept, and reported when the canvas is read. */
#ifndef GN_FORMATS_IMAGE_CANVAS_H
#define GN_FORMATS_IMAGE_CANVAS_H

#include "jobs/image.h"

typedef struct gn_canvas gn_canvas;

/* An opaque sRGB colour, as 0xRRGGBB. */
typedef uint32_t gn_ink;

typedef struct gn_spot {
    double x, y;
} gn_spot;

typedef struct gn_area {
    double x, y, width, height;
} gn_area;

typedef struct gn_lettering {
    double size;
    gn_ink ink;
    double anchor; /* the share of the text that lies left of its spot: 0.5 centres it */
    double room;   /* a wider text is set smaller, to fit; 0 is no limit */
    bool is_bold;
} gn_lettering;

/* Fails if no canvas could be made and written at `path`, and changes nothing. */
gn_status gn_canvas_check_path(gn_context *context, const char *path);

/* `path` is where gn_canvas_write puts it, and names it in messages. */
gn_status gn_canvas_create(gn_context *context, const char *path, size_t width, size_t height,
                           gn_ink background, gn_canvas **canvas);
void gn_canvas_destroy(gn_canvas *canvas);

void gn_canvas_fill(gn_canvas *canvas, gn_area area, gn_ink ink);
void gn_canvas_polygon(gn_canvas *canvas, const gn_spot *corners, size_t count, gn_ink ink);
void gn_canvas_line(gn_canvas *canvas, const gn_spot *spots, size_t count, double width,
                    gn_ink ink);

/* `spot` is on the baseline. Any bytes will do: of text that is not UTF-8, the ASCII is shown. */
void gn_canvas_text(gn_canvas *canvas, gn_spot spot, const gn_lettering *lettering,
                    const char *text);
double gn_canvas_text_width(gn_canvas *canvas, const gn_lettering *lettering, const char *text);

/* Stretches the picture over `area`: with sharp pixels if it grows, and averaged if it shrinks. */
void gn_canvas_picture(gn_canvas *canvas, gn_area area, const gn_picture *picture);

/* Gives the canvas as it stands, in four channels. The caller frees the pixels with gn_release. */
gn_status gn_canvas_read(gn_canvas *canvas, gn_picture *picture);

/* Writes a PNG file, whole or not at all. */
gn_status gn_canvas_write(gn_canvas *canvas);

#endif
