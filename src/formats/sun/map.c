/* A sun job as a map sheet, or as a film of such sheets: a heading, one to three panels, and under
 * each its legend, with a scale bar and an arrow to true north. */
#include "formats/sun/files.h"

#if GN_HAVE_CAIRO
#include "base/memory.h"
#include "base/text.h"
#include "formats/image/canvas.h"
#include "jobs/sun/views/paint.h"

#include <gnomon/film.h>

#include <stdio.h>

enum {
    PAPER = 0xffffff,
    INK = 0x1d2129,
    FAINT = 0x676d79,
    RULE = 0xd5d2ca,
    ACCENT = 0xe08a1e,

    MARGIN = 36,
    GAP = 28,
    HEAD = 104,
    CAPTION = 30,
    LEAST_WIDTH = 720,
    WIDEST_ENLARGEMENT = 1100
};

#define FRAME_SECONDS 0.1

typedef struct sheet {
    const gn_sun_job *job;
    const gn_sun_view *view;
    gn_canvas *canvas;
    size_t panel_count;
    gn_area panel;      /* the first */
    double width, foot; /* `foot` is where the panels end */
    uint8_t *paints;
    gn_picture picture;
    gn_film_writer *film;
} sheet;

static void write_text(const sheet *map, double x, double y, gn_lettering lettering,
                       const char *text)
{
    lettering.ink = lettering.ink ? lettering.ink : INK;
    gn_canvas_text(map->canvas, (gn_spot){x, y}, &lettering, text);
}

static void draw_disc(const sheet *map, gn_spot centre, double radius, gn_ink ink)
{
    gn_spot corners[20];
    for (size_t i = 0; i < GN_COUNT(corners); i++) {
        double turn = GN_PI * (double)i / 10;
        corners[i] = (gn_spot){centre.x + radius * cos(turn), centre.y + radius * sin(turn)};
    }
    gn_canvas_polygon(map->canvas, corners, GN_COUNT(corners), ink);
}

/* Panels fit a box of `side`. Small pictures grow by a whole factor, which keeps their cells even.
 */
static gn_status lay_out(sheet *map, const char *path, double side, double foot_room)
{
    const gn_sun_job *job = map->job;
    const gn_sun_view *view = map->view = &job->views[job->first_view];
    double wide = (double)view->width,
           high = (double)view->height * view->pixel_height / view->pixel_width;
    double scale = fmin(side / wide, 0.9 * side / high);
    scale = scale > 1 ? fmax(scale * fmin(WIDEST_ENLARGEMENT / side, 1), 1) : scale;
    scale = scale > 3 || (scale > 1 && scale < 1.35) ? floor(scale) : scale;
    double panels = (double)map->panel_count;
    map->panel = (gn_area){0, HEAD + (panels > 1 ? CAPTION : 0), fmax(round(wide * scale), 1),
                           fmax(round(high * scale), 1)};
    map->width =
        fmax(panels * (map->panel.width + GAP) - GAP + 2 * MARGIN, LEAST_WIDTH * (panels + 1) / 2);
    map->foot = map->panel.y + map->panel.height;
    map->picture = (gn_picture){.width = view->width, .height = view->height, .channels = 3};
    GN_TRY(GN_RESERVE(job->context, map->paints, view->width * view->height));
    GN_TRY(GN_RESERVE(job->context, map->picture.pixels, 3 * view->width * view->height));
    return gn_canvas_create(job->context, path, (size_t)map->width, (size_t)(map->foot + foot_room),
                            PAPER, &map->canvas);
}

/* The strip of the sheet that belongs to a panel. */
static gn_area find_column(const sheet *map, size_t panel)
{
    double pitch = (map->width - 2 * MARGIN + GAP) / (double)map->panel_count;
    return (gn_area){round(MARGIN + pitch * (double)panel), map->foot, pitch - GAP, 0};
}

static gn_area find_panel(const sheet *map, size_t panel)
{
    gn_area area = map->panel, column = find_column(map, panel);
    area.x = column.x + round((column.width - area.width) / 2);
    return area;
}

static void draw_heading(const sheet *map, const char *title, const char *when)
{
    char line[3 * GN_PHRASE_SIZE], place[GN_PHRASE_SIZE];
    gn_sun_name_site(map->job, line);
    gn_sun_phrase_place(&map->job->period->place, place);
    gn_text_append(line, sizeof line, "  \xc2\xb7  %s  \xc2\xb7  %s", place, when);
    double room = map->width - 2 * MARGIN;
    write_text(map, MARGIN, 56, (gn_lettering){.size = 28, .room = room, .is_bold = true}, title);
    write_text(map, MARGIN, 84, (gn_lettering){.size = 15, .ink = FAINT, .room = room}, line);
}

static void draw_panel(sheet *map, size_t panel, size_t stage, const gn_sun_key *key)
{
    static const char *const captions[] = {"Before", "After", "Loss"};
    const uint8_t *relief = map->view->stages[stage].relief;
    for (size_t i = 0; i < map->view->width * map->view->height; i++)
        gn_sun_paint_rgb(key, map->paints[i], relief[i], map->picture.pixels + 3 * i);
    gn_area area = find_panel(map, panel);
    gn_canvas_fill(map->canvas, (gn_area){area.x - 1, area.y - 1, area.width + 2, area.height + 2},
                   RULE);
    gn_canvas_picture(map->canvas, area, &map->picture);
    if (map->panel_count > 1)
        write_text(map, area.x, area.y - 10, (gn_lettering){.size = 17, .is_bold = true},
                   captions[panel]);
}

/* With no key, the points are only marked. */
static void draw_points(const sheet *map, size_t panel, size_t layer, const gn_sun_key *key)
{
    const gn_sun_job *job = map->job;
    const gn_sun_view *view = map->view;
    gn_area area = find_panel(map, panel);
    size_t count = job->points ? job->samples.count : 0;
    double radius = fmax(fmin(key ? 8 : 4, 250 / sqrt((double)count)), 1);
    for (size_t i = 0; i < count; i++) {
        gn_vec3 p = gn_transform_point(&view->from_site, job->samples.positions[i]);
        p.x /= (double)view->width;
        p.y /= (double)view->height;
        if (!(p.x >= 0 && p.x <= 1 && p.y >= 0 && p.y <= 1) || (view->shown && view->shown[i] == 0))
            continue;
        gn_spot spot = {area.x + p.x * area.width, area.y + p.y * area.height};
        if (radius > 3 || !key)
            draw_disc(map, spot, radius + 1.2, INK);
        if (key)
            draw_disc(map, spot, radius,
                      key->colors[gn_sun_key_paint(key, job->values[layer * count + i])]);
    }
}

static void draw_legend(const sheet *map, gn_area bar, const gn_sun_layer *layer,
                        const gn_sun_key *key)
{
    for (int x = 0; x < (int)bar.width; x++)
        gn_canvas_fill(map->canvas, (gn_area){bar.x + x, bar.y, 1, bar.height},
                       key->colors[lround(GN_PAINT_TOP * x / bar.width)]);
    double per_unit = (bar.width - 1) / (key->high - key->low);
    for (int i = 0; key->low + i * key->tick < key->high + 1e-9; i++) {
        char label[GN_PHRASE_SIZE];
        gn_sun_key_label(layer, key->low + i * key->tick, label);
        double x = round(bar.x + i * key->tick * per_unit);
        gn_canvas_fill(map->canvas, (gn_area){x, bar.y + bar.height, 1, 5}, FAINT);
        write_text(map, x, bar.y + bar.height + 20, (gn_lettering){.size = 13, .anchor = 0.5},
                   label);
    }
    write_text(map, bar.x, bar.y - 8, (gn_lettering){.size = 13, .ink = FAINT},
               gn_sun_key_unit(layer));
    double required = map->job->report.required;
    if (!isnan(layer->passing) && required <= key->high) {
        double x = round(bar.x + (required - key->low) * per_unit);
        gn_canvas_fill(map->canvas, (gn_area){x - 2, bar.y, 5, bar.height}, PAPER);
        gn_canvas_fill(map->canvas, (gn_area){x - 1, bar.y - 3, 3, bar.height + 6}, INK);
    }
}

/* Both end at the sheet's right margin. `sun` is a level direction, or zero. */
static void draw_compass_and_scale(const sheet *map, double y, gn_vec3 sun)
{
    gn_spot hub = {map->width - MARGIN - 34, y};
    gn_vec3 n = gn_sun_view_direction(map->view, map->job->sites[0]->site.footing.north);
    draw_disc(map, hub, 19, RULE);
    draw_disc(map, hub, 18, PAPER);
    gn_spot tip = {hub.x + 18 * n.x, hub.y + 18 * n.y}, notch = {hub.x - 7 * n.x, hub.y - 7 * n.y};
    for (int side = -1; side <= 1; side += 2) {
        gn_spot wing = {hub.x - 14 * n.x + side * 9 * n.y, hub.y - 14 * n.y - side * 9 * n.x};
        gn_canvas_polygon(map->canvas, (gn_spot[]){tip, wing, notch}, 3, side < 0 ? FAINT : INK);
    }
    write_text(map, hub.x + 29 * n.x, hub.y + 29 * n.y + 5,
               (gn_lettering){.size = 14, .anchor = 0.5, .is_bold = true}, "N");
    if (gn_vec3_length(sun) > 0) {
        sun = gn_sun_view_direction(map->view, sun);
        draw_disc(map, (gn_spot){hub.x + 27 * sun.x, hub.y + 27 * sun.y}, 6, ACCENT);
    }

    double per_metre = map->panel.width / ((double)map->view->width * map->view->pixel_width);
    double power = pow(10, floor(log10(170 / per_metre))), fits = 170 / per_metre / power;
    double few = fits >= 2 ? 2 : 1, metres = power * (fits >= 5 ? 5 : few),
           length = metres * per_metre;
    double left = round(hub.x - 62 - length);
    gn_canvas_fill(map->canvas, (gn_area){left, y, length, 7}, INK);
    gn_canvas_fill(map->canvas, (gn_area){left + length / 2, y + 1, length / 2 - 1, 5}, PAPER);
    char label[GN_PHRASE_SIZE];
    gn_text_format(label, sizeof label, metres < 1000 ? "%g m" : "%g km",
                   metres < 1000 ? metres : metres / 1000);
    write_text(map, left, y - 7, (gn_lettering){.size = 13, .anchor = 0.5}, "0");
    write_text(map, left + length, y - 7, (gn_lettering){.size = 13, .anchor = 0.5}, label);
}

static void draw_figures(const sheet *map, gn_area column, const gn_sun_layer *layer)
{
    char line[3 * GN_PHRASE_SIZE], mean[GN_PHRASE_SIZE];
    gn_sun_phrase_value(layer, layer->mean, mean);
    bool is_mask = layer->measure == GN_MEASURE_VISIBILITY && map->job->period->is_instant;
    if (is_mask)
        snprintf(line, sizeof line, "%s %s", mean,
                 layer->stage == GN_SUN_LOSS ? "newly shaded" : "in the sun");
    else
        snprintf(line, sizeof line, "Mean %s", mean);
    if (!isnan(layer->passing))
        gn_text_append(line, sizeof line, "  \xc2\xb7  %.1f%% gets at least %g h",
                       100 * layer->passing, map->job->report.required);
    if (layer->stage == GN_SUN_LOSS && !is_mask)
        gn_text_append(line, sizeof line, "  \xc2\xb7  %.1f%% loses some", 100 * layer->nonzero);
    write_text(map, column.x, map->foot + 112,
               (gn_lettering){.size = 16, .room = column.width, .is_bold = true}, line);
}

static gn_status draw_map(sheet *map, const char *path)
{
    const gn_sun_job *job = map->job;
    map->panel_count = job->options.show ? 1 : job->layers_per_measure;
    GN_TRY(lay_out(map, path, map->panel_count > 1 ? 800 : 1520, 160));
    size_t first = job->options.show ? job->shown_layer : 0;
    char title[GN_PHRASE_SIZE], text[2 * GN_PHRASE_SIZE];
    static const char *const stages[] = {", before", ", after", ", loss"};
    snprintf(title, sizeof title, "%s%s",
             gn_sun_measure_title(job->layers[first].measure, job->period->is_instant),
             job->stage_count == 2 && job->options.show ? stages[job->layers[first].stage] : "");
    gn_sun_phrase_period(job, text);
    draw_heading(map, title, text);
    for (size_t panel = 0; panel < map->panel_count; panel++) {
        const gn_sun_layer *layer = &job->layers[first + panel];
        gn_sun_key key;
        gn_sun_key_make(job, map->view, first + panel, &key);
        gn_sun_paint_layer(job, map->view, first + panel, &key, map->paints);
        draw_panel(map, panel, gn_sun_layer_scenery(layer), &key);
        draw_points(map, panel, first + panel, &key);
        gn_area column = find_column(map, panel);
        double width = floor(fmin(fmax(column.width - 320, 130), 480));
        draw_legend(map, (gn_area){column.x, map->foot + 42, width, 14}, layer, &key);
        draw_figures(map, column, layer);
    }
    draw_compass_and_scale(map, map->foot + 52, (gn_vec3){0});
    gn_sun_phrase_receivers(job, text);
    size_t hidden = 0;
    for (size_t i = 0; map->view->shown && i < job->samples.count; i++)
        hidden += map->view->shown[i] == 0;
    if (hidden)
        gn_text_append(text, sizeof text, ", of which %zu cannot be seen from this side", hidden);
    if (job->stage_count == 2)
        gn_text_append(text, sizeof text, ". The proposal is green.");
    write_text(map, MARGIN, map->foot + 136, (gn_lettering){.size = 13, .ink = FAINT}, text);
    return gn_canvas_write(map->canvas);
}

/* A bar that fills as the frame's day goes by. */
static void draw_progress(const sheet *map, size_t frame)
{
    const gn_moment *frames = map->job->frames;
    size_t first = frame, last = frame;
    while (first > 0 && frames[first - 1].day == frames[frame].day)
        first--;
    while (last + 1 < map->job->frame_count && frames[last + 1].day == frames[frame].day)
        last++;
    gn_area bar = {MARGIN, map->foot + 44, map->width - 2 * MARGIN - 320, 4};
    gn_canvas_fill(map->canvas, bar, RULE);
    for (int end = 0; end < 2; end++) {
        char clock[GN_PHRASE_SIZE];
        gn_sun_phrase_clock(frames[end ? last : first].clock, clock);
        write_text(map, bar.x + end * bar.width, bar.y + 26,
                   (gn_lettering){.size = 13, .ink = FAINT, .anchor = end}, clock);
    }
    bar.width *= last > first ? (double)(frame - first) / (double)(last - first) : 0;
    gn_canvas_fill(map->canvas, bar, ACCENT);
    draw_disc(map, (gn_spot){bar.x + bar.width, bar.y + 2}, 8, ACCENT);
}

static gn_status draw_frame(sheet *map, size_t frame, const gn_sun_key *key)
{
    const gn_sun_job *job = map->job;
    gn_canvas_fill(map->canvas, (gn_area){0, 0, map->width, 2 * map->foot + HEAD}, PAPER);
    char title[2 * GN_PHRASE_SIZE], date[GN_PHRASE_SIZE];
    gn_sun_phrase_clock(job->frames[frame].clock, title);
    gn_sun_phrase_date(job->period, job->frames[frame].start, date);
    gn_sun_position sun;
    gn_vec3 heading = gn_sun_frame_heading(job, frame, &sun);
    gn_text_append(title, sizeof title, "   %s%s", date,
                   sun.elevation > 0 ? "" : ": the sun is down");
    draw_heading(map, title, job->period->clock_name);
    for (size_t stage = 0; stage < job->stage_count; stage++) {
        gn_sun_paint_frame(map->view, stage, frame, map->paints);
        draw_panel(map, stage, stage, key);
        draw_points(map, stage, 0, NULL);
    }
    draw_progress(map, frame);
    draw_compass_and_scale(map, map->foot + 48, heading);

    gn_picture picture;
    GN_TRY(gn_canvas_read(map->canvas, &picture));
    bool is_last =
        frame + 1 == job->frame_count || job->frames[frame + 1].day != job->frames[frame].day;
    gn_status status =
        gn_film_writer_add_rgba(map->film, picture.pixels, FRAME_SECONDS * (is_last ? 6 : 1));
    gn_release(job->context, picture.pixels);
    return status;
}

static gn_status draw_film(sheet *map, const char *path)
{
    const gn_sun_job *job = map->job;
    double foot_room = 96;
    map->panel_count = job->stage_count;
    GN_TRY(lay_out(map, path, map->panel_count > 1 ? 620 : 820, foot_room));
    gn_film_options options = {
        .layout = {.width = (size_t)map->width, .height = (size_t)(map->foot + foot_room)}};
    GN_TRY(gn_film_writer_create(job->context, path, &options, &map->film));
    gn_sun_key key;
    gn_sun_key_make(job, NULL, 0, &key);
    for (size_t frame = 0; frame < job->frame_count; frame++) {
        GN_TRY(gn_progress(job->context, "film", (double)frame / (double)job->frame_count));
        GN_TRY(draw_frame(map, frame, &key));
    }
    GN_TRY(gn_progress(job->context, "film", 1));
    return gn_film_writer_finish(map->film);
}

static gn_status write_sheets(const gn_sun_job *job, gn_sun_output *output)
{
    sheet map = {.job = job};
    gn_status status = (output->format == &gn_sun_png ? draw_map : draw_film)(&map, output->path);
    gn_film_writer_destroy(map.film);
    gn_canvas_destroy(map.canvas);
    gn_release(job->context, map.paints);
    gn_release(job->context, map.picture.pixels);
    return status;
}

static gn_status check_sheets(gn_context *context, const char *path)
{
    return gn_film_is_path(path) ? gn_film_check_path(context, path)
                                 : gn_canvas_check_path(context, path);
}
#else
static gn_status check_sheets(gn_context *context, const char *path)
{
    return GN_FAIL_WITHOUT(context, path, "maps", "libcairo2-dev");
}

static gn_status write_sheets(const gn_sun_job *job, gn_sun_output *output)
{
    return check_sheets(job->context, output->path);
}
#endif

const gn_sun_format gn_sun_png = {
    {"png"}, GN_SUN_NEEDS_VIEW | GN_SUN_NEEDS_VALUES, check_sheets, .finish = write_sheets};
const gn_sun_format gn_sun_webp = {
    {"webp"}, GN_SUN_NEEDS_VIEW | GN_SUN_NEEDS_FRAMES, check_sheets, .finish = write_sheets};
