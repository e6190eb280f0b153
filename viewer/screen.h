/* The window, and drawing in it: pictures that OpenGL stretches, and panels of text from cairo.
 * Lengths are in the framebuffer's pixels, from its top left corner. */
#ifndef VIEWER_SCREEN_H
#define VIEWER_SCREEN_H

#include "libraries.h"
#include "pictures.h"

typedef struct area {
    double x, y, width, height;
} area;

static inline bool area_holds(area box, double x, double y)
{
    return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}

/* Pictures stay on the GPU until they are replaced. */
typedef enum slot {
    SLOT_MAIN = 1,
    SLOT_SECOND,
    SLOT_SCRATCH
} slot;

typedef struct screen {
    GLFWwindow *window;
    double width, height;
    double pixels_a_unit; /* of the window's coordinates, in which the pointer moves */
    double font_size, letter_width, line_height;
} screen;

gn_status screen_open(screen *display, size_t width, size_t height);

/* Reads the window's size, and says whether it has changed. */
bool screen_measure(screen *display);

/* All drawing goes between these. Only then is the window's context current, so that it never
 * stands in the way of the GPU device's. */
void screen_begin(const screen *display);
void screen_end(const screen *display);

void screen_load(slot where, const picture *source);

/* Stretches a picture over `box`, and shows the part right of the share `from` of its width. */
void screen_show(const screen *display, slot which, area box, double from);

/* `color` is 0xAARRGGBB, premultiplied. */
void screen_fill(const screen *display, area box, uint32_t color);

/* In a panel's text, these choose the ink for the rest of the line. */
#define PLAIN "\1"
#define FAINT "\2"
#define STRONG "\3"
#define ALARM "\4"

typedef struct placing {
    double x, y;
    double across, down; /* the share of the panel that lies left of x, and above y */
    double width;        /* if given, it cuts off longer lines, so the height never changes */
} placing;

/* Unless it has a width, lines that are too long for the window are broken.
 * Gives the panel's area. */
area screen_panel(const screen *display, placing place, const char *text);

/* The line of a panel that lies at a height. */
int screen_panel_line(const screen *display, area panel, double y);

#endif
