/* A window needs only textured rectangles, so this keeps to OpenGL 2, which every display has:
 * the CPU device works on machines that are too old for the GPU one. */
#include "screen.h"

#define FONT_SIZE 13 /* at a content scale of 1 */

enum {
    MAX_LINES = 64
};

static cairo_t *take_pen(const screen *display, cairo_surface_t *surface)
{
    cairo_t *pen = cairo.create(surface);
    cairo.select_font_face(pen, "monospace", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo.set_font_size(pen, display->font_size);
    return pen;
}

static void measure_font(screen *display)
{
    float scale;
    glfw.GetWindowContentScale(display->window, &scale, NULL);
    display->font_size = round(FONT_SIZE * fmax(scale, 1));
    cairo_surface_t *surface = cairo.image_surface_create(CAIRO_FORMAT_ARGB32, 1, 1);
    cairo_t *pen = take_pen(display, surface);
    cairo_text_extents_t extents;
    cairo.text_extents(pen, "0", &extents);
    display->letter_width = fmax(extents.x_advance, 1);
    display->line_height = round(1.3 * display->font_size);
    cairo.destroy(pen);
    cairo.surface_destroy(surface);
}

bool screen_measure(screen *display)
{
    int width, height, units;
    glfw.GetFramebufferSize(display->window, &width, &height);
    glfw.GetWindowSize(display->window, &units, NULL);
    if (width < 1 || height < 1 || units < 1) /* it is minimised */
        return false;
    if (width == display->width && height == display->height)
        return false;
    display->width = width;
    display->height = height;
    display->pixels_a_unit = (double)width / units;
    measure_font(display);
    return true;
}

gn_status screen_open(screen *display, size_t width, size_t height)
{
    glfw.WindowHint(GLFW_DEPTH_BITS, 0);
    glfw.WindowHint(GLFW_STENCIL_BITS, 0);
    glfw.WindowHint(GLFW_ALPHA_BITS, 0);
    display->window = glfw.CreateWindow((int)width, (int)height, "Gnomon", NULL, NULL);
    if (!display->window) {
        const char *reason;
        glfw.GetError(&reason);
        return FAIL(GN_ERROR_UNSUPPORTED,
                    "cannot open a window with OpenGL; install libgl1 and libgl1-mesa-dri, or your "
                    "GPU's driver (%s)",
                    reason ? reason : "no reason given");
    }
    glfw.MakeContextCurrent(display->window);
    libraries_find_gl();
    gl.Enable(GL_TEXTURE_2D);
    gl.BlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    gl.Enable(GL_BLEND);
    glfw.MakeContextCurrent(NULL);
    screen_measure(display);
    return GN_OK;
}

void screen_begin(const screen *display)
{
    glfw.MakeContextCurrent(display->window);
    gl.Viewport(0, 0, (int)display->width, (int)display->height);
    gl.Clear(GL_COLOR_BUFFER_BIT);
}

void screen_end(const screen *display)
{
    glfw.SwapBuffers(display->window);
    glfw.MakeContextCurrent(NULL);
}

void screen_load(slot where, const picture *source)
{
    gl.BindTexture(GL_TEXTURE_2D, where);
    gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    gl.TexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, (int)source->width, (int)source->height, 0, GL_BGRA,
                  GL_UNSIGNED_INT_8_8_8_8_REV, source->pixels);
}

void screen_show(const screen *display, slot which, area box, double from)
{
    const double corners[4][2] = {{from, 0}, {1, 0}, {1, 1}, {from, 1}};
    gl.BindTexture(GL_TEXTURE_2D, which);
    gl.Begin(GL_QUADS);
    for (size_t i = 0; i < COUNT(corners); i++) {
        double u = corners[i][0], v = corners[i][1];
        gl.TexCoord2d(u, v);
        gl.Vertex2d(2 * (box.x + u * box.width) / display->width - 1,
                    1 - 2 * (box.y + v * box.height) / display->height);
    }
    gl.End();
}

void screen_fill(const screen *display, area box, uint32_t color)
{
    screen_load(SLOT_SCRATCH, &(picture){&color, .width = 1, .height = 1});
    screen_show(display, SLOT_SCRATCH, box, 0);
}

static bool is_ink(char c)
{
    return c >= *PLAIN && c <= *ALARM;
}

typedef struct paragraph {
    const char *starts[MAX_LINES + 1];
    int line_count, columns;
} paragraph;

static paragraph break_lines(const char *text, int most_columns)
{
    paragraph made = {.starts = {text}};
    while (*text && made.line_count < MAX_LINES) {
        const char *space = NULL;
        int columns = 0;
        for (; *text && *text != '\n' && columns < most_columns; text++) {
            space = *text == ' ' ? text : space;
            columns += !is_ink(*text);
        }
        if (*text && *text != '\n' && space)
            text = space + 1;
        text += *text == '\n';
        made.starts[++made.line_count] = text;
        made.columns = columns > made.columns ? columns : made.columns;
    }
    return made;
}

static void dip(cairo_t *pen, char ink)
{
    static const double inks[][3] = {
        {0.93, 0.93, 0.93}, {0.66, 0.69, 0.74}, {1, 0.8, 0.3}, {1, 0.5, 0.42}};
    const double *color = inks[ink - *PLAIN];
    cairo.set_source_rgba(pen, color[0], color[1], color[2], 1);
}

/* Messages may hold any bytes, and cairo takes only UTF-8, so all but ASCII is shown as '?'. */
static void write_line(cairo_t *pen, const char *start, const char *end)
{
    for (; start < end; start++) {
        if (is_ink(*start) || *start == '\n')
            dip(pen, *(is_ink(*start) ? start : PLAIN));
        else
            cairo.show_text(pen, *start >= ' ' && *start <= '~' ? (char[]){*start, '\0'} : "?");
    }
}

static double margin_of(const screen *display)
{
    return round(display->font_size / 2);
}

area screen_panel(const screen *display, placing place, const char *text)
{
    double margin = margin_of(display), room = place.width ? INT16_MAX : display->width * 0.9;
    paragraph lines = break_lines(text, (int)fmax((room - 2 * margin) / display->letter_width, 1));
    area box = {.width = place.width ? place.width
                                     : ceil(lines.columns * display->letter_width) + 2 * margin,
                .height = lines.line_count * display->line_height + 2 * margin};
    box.x = round(place.x - place.across * box.width);
    box.y = round(place.y - place.down * box.height);

    cairo_surface_t *surface =
        cairo.image_surface_create(CAIRO_FORMAT_ARGB32, (int)box.width, (int)box.height);
    cairo_t *pen = take_pen(display, surface);
    cairo.set_source_rgba(pen, 0.06, 0.07, 0.09, 0.8);
    cairo.paint(pen);
    dip(pen, *PLAIN);
    for (int i = 0; i < lines.line_count; i++) {
        cairo.move_to(pen, margin, margin + i * display->line_height + display->font_size);
        write_line(pen, lines.starts[i], lines.starts[i + 1]);
    }
    cairo.surface_flush(surface);
    void *pixels = cairo.image_surface_get_data(surface);
    if (pixels) {
        screen_load(SLOT_SCRATCH,
                    &(picture){pixels, .width = (size_t)box.width, .height = (size_t)box.height});
        screen_show(display, SLOT_SCRATCH, box, 0);
    }
    cairo.destroy(pen);
    cairo.surface_destroy(surface);
    return box;
}

int screen_panel_line(const screen *display, area panel, double y)
{
    return (int)floor((y - panel.y - margin_of(display)) / display->line_height);
}
