/* Planar shadows as SVG 1.1. Each plane is a group: its surface, and for each light one path that
 * is clipped to that surface. One path has one tone, however many polygons overlap in it. The file
 * holds numbers and fixed words only, and nothing that came from a scene's text. */
#include <gnomon/drawing.h>
#include <gnomon/planar.h>

#include "base/group.h"
#include "base/memory.h"
#include "formats/io/file.h"
#include "formats/io/output.h"
#include "jobs/lighting.h"
#include "jobs/outline.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    BUFFER_SIZE = 1 << 16,
    LONGEST_PIECE = 512
};

/* What is left of a surface's brightness where all lights are hidden. */
#define SHADOW_TONE 0.4

/* A plane with no surface is drawn this many of the scene's diagonals to each side. */
#define BARE_PLANE_REACH 100

typedef struct sheet {
    gn_plane plane;
    gn_bounds seen; /* of its surface, within the picture */
    size_t polygon_count;
    bool is_bare;            /* the scene has no surface in it */
    uint32_t before, behind; /* the planes that some of it is on the eye's side of, or beyond */
} sheet;

typedef struct drawing {
    const gn_lighting *lighting;
    gn_bounds scene;
    sheet sheets[GN_MAX_PLANES], *current;
    size_t sheet_count;
    gn_outline outline;
    gn_output_file file;
    size_t buffered;
    char buffer[BUFFER_SIZE];
} drawing;

bool gn_drawing_is_path(const char *path)
{
    return gn_path_has_extension(path, "svg");
}

gn_status gn_drawing_check_path(gn_context *context, const char *path)
{
    if (!gn_drawing_is_path(path))
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "a drawing's name must end in .svg");
    return gn_output_check(context, path);
}

static gn_status flush(drawing *d)
{
    size_t size = d->buffered;
    d->buffered = 0;
    return gn_output_append(&d->file, d->buffer, size);
}

/* Formats no fractions, whose decimal sign would follow the host's locale. */
__attribute__((format(printf, 2, 3))) static gn_status print(drawing *d, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    d->buffered += (size_t)vsnprintf(d->buffer + d->buffered, LONGEST_PIECE, format, values);
    va_end(values);
    return d->buffered > BUFFER_SIZE - LONGEST_PIECE ? flush(d) : GN_OK;
}

static gn_status print_dot(drawing *d, const char *command, gn_dot dot)
{
    return print(d, "%s%d.%02d %d.%02d", command, dot.x / GN_STEPS_PER_PIXEL,
                 dot.x % GN_STEPS_PER_PIXEL, dot.y / GN_STEPS_PER_PIXEL,
                 dot.y % GN_STEPS_PER_PIXEL);
}

/* Ends an open path element with the outline. */
static gn_status print_outline(drawing *d)
{
    GN_TRY(print(d, " d=\""));
    const gn_stroke *loop = NULL;
    for (size_t i = 0; i < d->outline.count; i++) {
        const gn_stroke *stroke = &d->outline.strokes[i];
        GN_TRY(print_dot(d, loop ? "L" : "M", stroke->from));
        loop = loop ? loop : stroke;
        if (gn_dot_equals(stroke->to, loop->from)) {
            GN_TRY(print(d, "Z\n"));
            loop = NULL;
        }
    }
    return print(d, "\"/>\n");
}

static gn_vec3 normal_of(gn_plane plane)
{
    return (gn_vec3){plane.a, plane.b, plane.c};
}

/* Above 0 if the camera sees the side that the plane's normal points to. */
static double eye_side(const drawing *d, gn_plane plane)
{
    const gn_lens *lens = &d->outline.lens;
    return lens->is_perspective ? gn_vec3_dot(normal_of(plane), lens->eye) + plane.d
                                : -gn_vec3_dot(normal_of(plane), lens->forward);
}

static gn_status survey_polygon(void *user, const gn_vec3 *corners, size_t count)
{
    drawing *d = user;
    sheet *s = d->current;
    gn_convex cropped;
    gn_outline_crop(&d->outline, corners, count, &cropped);
    s->polygon_count++;
    double touching = 1e-6 * gn_vec3_length(gn_bounds_size(d->scene));
    for (const gn_vec3 *p = cropped.corners; p < cropped.corners + cropped.count; p++) {
        s->seen = gn_bounds_include(s->seen, *p);
        for (size_t other = 0; other < d->sheet_count; other++) {
            gn_plane plane = d->sheets[other].plane;
            double height =
                (gn_vec3_dot(normal_of(plane), *p) + plane.d) * copysign(1, eye_side(d, plane));
            s->before |= (uint32_t)(height > touching) << other;
            s->behind |= (uint32_t)(height < -touching) << other;
        }
    }
    return GN_OK;
}

static gn_status add_polygon(void *user, const gn_vec3 *corners, size_t count)
{
    gn_convex cropped;
    gn_outline *outline = &((drawing *)user)->outline;
    gn_outline_crop(outline, corners, count, &cropped);
    return gn_outline_add(outline, &cropped);
}

static gn_status draw_bare_plane(drawing *d, gn_plane plane, gn_polygon_sink sink)
{
    gn_vec3 normal = normal_of(plane), centre = gn_bounds_centre(d->scene), u, v, square[4];
    double height = gn_vec3_dot(normal, centre) + plane.d;
    double reach = BARE_PLANE_REACH * (gn_vec3_length(gn_bounds_size(d->scene)) + fabs(height));
    centre = gn_vec3_step(centre, normal, -height);
    gn_vec3_basis(normal, &u, &v);
    for (int i = 0; i < 4; i++)
        square[i] = gn_vec3_step(centre, i % 2 ? v : u, i < 2 ? reach : -reach);
    return sink.add(d, square, GN_COUNT(square));
}

static gn_status survey_sheet(drawing *d, size_t index)
{
    gn_polygon_sink sink = {survey_polygon, d};
    d->current = &d->sheets[index];
    GN_TRY(gn_planar_surface(gn_lighting_shadow(d->lighting, 0), index, &sink));
    d->current->is_bare = d->current->polygon_count == 0 && !gn_bounds_is_empty(d->scene);
    return d->current->is_bare ? draw_bare_plane(d, d->current->plane, sink) : GN_OK;
}

/* Of the sheets that are left, the one that may hide fewest others, and so is painted next. */
static size_t farthest_sheet(const drawing *d, uint32_t left)
{
    size_t best = 0, fewest = SIZE_MAX;
    GN_EACH_BIT (a, left) {
        size_t hidden = 0;
        GN_EACH_BIT (b, left & d->sheets[a].before)
            hidden += d->sheets[b].behind >> a & 1;
        if (hidden < fewest) {
            fewest = hidden;
            best = (size_t)a;
        }
    }
    return best;
}

static gn_status outline_surface(drawing *d, size_t index)
{
    d->outline.count = 0;
    gn_polygon_sink sink = {add_polygon, d};
    if (d->sheets[index].is_bare)
        GN_TRY(draw_bare_plane(d, d->sheets[index].plane, sink));
    else
        GN_TRY(gn_planar_surface(gn_lighting_shadow(d->lighting, 0), index, &sink));
    return gn_outline_join(&d->outline);
}

/* A plane that is seen from the side away from the light is all in shadow. */
static gn_status outline_shadow(drawing *d, size_t index, const gn_shadow *shadow)
{
    gn_plane planes[GN_MAX_PLANES];
    size_t count;
    GN_TRY(gn_planar_planes(shadow, planes, &count));
    if (eye_side(d, planes[index]) < 0)
        return outline_surface(d, index);
    d->outline.count = 0;
    GN_TRY(gn_planar_polygons(shadow, index, &d->sheets[index].seen,
                              &(gn_polygon_sink){add_polygon, d}));
    return gn_outline_join(&d->outline);
}

static gn_status print_sheet(drawing *d, size_t index)
{
    size_t lights = d->lighting->count;
    double facing = fabs(gn_vec3_dot(normal_of(d->sheets[index].plane), d->outline.lens.forward));
    int grey = 222 + (int)(28 * facing);
    int opacity = (int)ceil(1000 * (1 - pow(SHADOW_TONE, 1 / (double)lights)) - 1e-9);
    GN_TRY(outline_surface(d, index));
    GN_TRY(print(d, "<g id=\"plane-%zu\">\n<clipPath id=\"edge-%zu\"><path", index, index));
    GN_TRY(print_outline(d));
    GN_TRY(print(d, "</clipPath>\n<path class=\"surface\" fill=\"#%02x%02x%02x\"", grey, grey - 2,
                 grey - 8));
    GN_TRY(print_outline(d));
    for (size_t light = 0; light < lights; light++) {
        GN_TRY(outline_shadow(d, index, gn_lighting_shadow(d->lighting, light)));
        if (!d->outline.count)
            continue;
        GN_TRY(print(d,
                     "<path id=\"plane-%zu-light-%zu\" class=\"shadow\" fill=\"#101828\" "
                     "fill-opacity=\"0.%03d\" clip-path=\"url(#edge-%zu)\"",
                     index, light, opacity, index));
        GN_TRY(print_outline(d));
    }
    return print(d, "</g>\n");
}

static gn_status print_drawing(drawing *d)
{
    gn_plane planes[GN_MAX_PLANES];
    GN_TRY(gn_planar_planes(gn_lighting_shadow(d->lighting, 0), planes, &d->sheet_count));
    for (size_t i = 0; i < d->sheet_count; i++)
        d->sheets[i] = (sheet){planes[i], .seen = gn_bounds_empty()};
    uint32_t left = 0;
    for (size_t i = 0; i < d->sheet_count; i++) {
        GN_TRY(survey_sheet(d, i));
        left |= (uint32_t)!gn_bounds_is_empty(d->sheets[i].seen) << i;
    }

    size_t width = d->outline.width, height = d->outline.height;
    GN_TRY(print(d,
                 "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                 "<svg xmlns=\"http://www.w3.org/2000/svg\" version=\"1.1\" width=\"%zu\" "
                 "height=\"%zu\" viewBox=\"0 0 %zu %zu\">\n<title>Planar shadows</title>\n",
                 width, height, width, height));
    while (left) {
        size_t next = farthest_sheet(d, left);
        left &= ~(1u << next);
        GN_TRY(print_sheet(d, next));
    }
    GN_TRY(print(d, "</svg>\n"));
    GN_TRY(flush(d));
    return gn_output_commit(&d->file);
}

gn_status gn_drawing_write(const gn_scene *scene, const gn_lighting *lighting, const gn_view *view,
                           const char *path)
{
    gn_context *context = lighting ? lighting->context : NULL;
    if (!scene || !lighting || !view)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "a drawing needs a scene, lights and a view");
    GN_TRY(gn_view_check(context, view));
    GN_TRY(gn_drawing_check_path(context, path));
    drawing *d = gn_allocate_zeroed(context, 1, sizeof *d);
    if (!d)
        return GN_ERROR_MEMORY;
    d->lighting = lighting;
    d->scene = gn_scene_bounds(scene);
    d->outline = (gn_outline){context, gn_view_lens(view), view->width, .height = view->height};
    gn_status status = gn_output_open(context, path, &d->file);
    if (status == GN_OK)
        status = print_drawing(d);
    gn_output_close(&d->file);
    gn_release(context, d->outline.strokes);
    gn_release(context, d);
    return status;
}
