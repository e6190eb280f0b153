/* The panels: techniques and keys at the top left, help at the top right, and from the bottom up
 * the status line, the time of day, the maps and any notice. */
#include "app.h"

#include <stdarg.h>

#define AMBER 0xffffcc4d
#define WHITE 0xffffffff
#define SMOKE 0xcc0c0e12

static const char *const help[][2] = {
    {"drag, f", "orbit or look, switch which"},
    {"Shift drag, wheel", "pan, zoom"},
    {"double click, Home", "aim there, go back"},
    {"w a s d, q e", "fly, down up; Shift hurries"},
    {"", ""},
    {"right or Ctrl drag", "move the light"},
    {"[ ], l", "its size, the next light"},
    {", .  < >", "time of day, time of year"},
    {"- +", "exposure"},
    {"", ""},
    {"1 to 6", "technique"},
    {"arrows", "choose and change its keys"},
    {"Enter, Shift Enter", "type a technique, a light"},
    {"", ""},
    {"x, r", "split against truth, error"},
    {"k, m, o", "cascades, maps, volumes"},
    {"b, v", "shadow alone, the next view"},
    {"", ""},
    {"c, C", "copy a render, a view command"},
    {"h, Tab, Esc", "help, all panels, quit"},
};

typedef struct words {
    char text[4096];
} words;

__attribute__((format(printf, 2, 3))) static void say(words *page, const char *format, ...)
{
    size_t used = strlen(page->text);
    va_list values;
    va_start(values, format);
    vsnprintf(page->text + used, sizeof page->text - used, format, values);
    va_end(values);
}

static double gap_of(const viewer *app)
{
    return round(0.6 * app->display.font_size);
}

static void draw_help(const viewer *app)
{
    words page = {""};
    for (size_t i = 0; i < COUNT(help); i++)
        say(&page, STRONG "%-19s" PLAIN "%s\n", help[i][0], help[i][1]);
    placing corner = {app->display.width - gap_of(app), gap_of(app), .across = 1};
    screen_panel(&app->display, corner, page.text);
}

static void draw_techniques(viewer *app)
{
    const gn_technique *technique = &app->chosen->technique;
    words page = {""};
    for (gn_technique_kind kind = 0; kind < GN_TECHNIQUE_KIND_COUNT; kind++)
        say(&page, FAINT "%d %s%s\n", kind + 1, kind == technique->kind ? STRONG : PLAIN,
            gn_technique_describe(kind)->table.name);
    const gn_option_table *keys = keys_in_use(app);
    for (size_t i = 0; i < keys->count; i++) {
        char value[40];
        key_format(technique, &keys->options[i], value, sizeof value);
        bool is_chosen = i == app->chosen_key;
        say(&page, "\n%s%-10s%s%-11s", is_chosen ? STRONG "> " : FAINT "  ", keys->options[i].key,
            is_chosen ? "" : PLAIN, value);
    }
    app->technique_panel =
        screen_panel(&app->display, (placing){gap_of(app), .y = gap_of(app)}, page.text);
}

static void say_time(words *page, double seconds)
{
    say(page, "%.*f ms", seconds < 0.1, 1000 * seconds);
}

/* Files give their numbers in 16 digits. A line has room for about four after the point. */
static void say_briefly(words *page, const char *spec)
{
    while (*spec) {
        char *end;
        double number = strtod(spec, &end);
        bool is_long = end - spec > 10 && strchr("-0123456789", *spec);
        if (is_long)
            say(page, fabs(number) < 1 ? "%.4g" : "%.10g",
                fabs(number) < 1 ? number : rounded(number, 2e-4));
        else
            say(page, "%c", *spec);
        spec = is_long ? end : spec + 1;
    }
}

static area draw_status(const viewer *app)
{
    const frame *shown = &app->shown;
    gn_device_info device = gn_context_device_info(app->setup->model->context);
    char spec[GN_SPEC_SIZE];
    gn_technique_format(&app->chosen->technique, spec);
    words page = {""};
    say(&page, STRONG "%s  " PLAIN "%s  ", spec, view_mode_names[app->chosen->mode]);
    if (shown->main.width && !shown->has_failed) {
        say_time(&page, shown->seconds);
        say(&page, FAINT " at %zux%zu ", shown->main.width, shown->main.height);
    }
    say(&page, FAINT "on the %s%s%s%s\n", device.name, device.is_software ? " (software)" : "",
        shown->is_last ? "" : ", refining", app->shows_help ? "" : "  " PLAIN "h: help");

    gn_light_format(chosen_light(app), spec);
    if (app->chosen->light_count > 1)
        say(&page, FAINT "light %zu of %zu  ", app->chosen->chosen_light + 1,
            app->chosen->light_count);
    say(&page, PLAIN);
    say_briefly(&page, spec);
    const gn_option_table *keys = keys_in_use(app);
    if (app->chosen_key < keys->count)
        say(&page, FAINT "  %s: %s", keys->options[app->chosen_key].key,
            keys->options[app->chosen_key].help);
    const screen *display = &app->display;
    return screen_panel(display, (placing){0, display->height, .down = 1, .width = display->width},
                        page.text);
}

/* These take the height that is free, and give what they leave. */
static double draw_slider(viewer *app, double bottom)
{
    const screen *display = &app->display;
    const sundial *day = &app->day;
    words label = {""};
    if (day->leads)
        say(&label, STRONG "%.10s %.5s" FAINT " sun %3.0f deg", day->text, day->text + 11,
            day->position.elevation);
    else
        say(&label, FAINT "%-28s", "drag for the time of day");
    area box =
        screen_panel(display, (placing){gap_of(app), bottom - gap_of(app), .down = 1}, label.text);

    double left = box.x + box.width, room = display->width - gap_of(app) - left;
    double line = round(display->font_size / 8), middle = box.y + round(box.height / 2);
    screen_fill(display, (area){left, box.y, room, box.height}, SMOKE);
    area track = app->slider =
        (area){left + gap_of(app), box.y, room - 3 * gap_of(app), box.height};
    screen_fill(display, (area){track.x, middle - line / 2, track.width, line}, 0xff6e737d);
    for (int hour = 0; hour <= 24; hour++) {
        double reach = hour % 6 ? 2 * line : 4 * line;
        area tick = {round(track.x + track.width * hour / 24), middle - reach, line / 2, 2 * reach};
        screen_fill(display, tick, 0xffa8b0bd);
    }
    if (day->leads) {
        double x = round(track.x + track.width * sundial_hours(day) / 24);
        screen_fill(display, (area){x - 2 * line, middle - 5 * line, 4 * line, 10 * line}, AMBER);
    }
    return box.y;
}

static double draw_maps(const viewer *app, double bottom)
{
    const screen *display = &app->display;
    double gap = gap_of(app), count = (double)app->map_count;
    double side = floor(fmin((display->width - 2 * gap) / count, 0.36 * display->height));
    area strip = {round((display->width - count * side) / 2), bottom - gap - side, count * side,
                  side};
    screen_show(display, SLOT_SECOND, strip, 0);
    for (size_t i = 0; i <= app->map_count; i++)
        screen_fill(display, (area){strip.x + (double)i * side - 1, strip.y, 2, side}, AMBER);
    return strip.y;
}

static double draw_line(const viewer *app, double bottom, const char *text)
{
    placing middle = {app->display.width / 2, bottom - gap_of(app), 0.5, .down = 1};
    return screen_panel(&app->display, middle, text).y;
}

static double draw_errors(const viewer *app, double bottom)
{
    const gn_errors *errors = &app->shown.errors;
    words page = {""};
    say(&page,
        "%.2f%% too bright" FAINT " (orange)  " PLAIN "%.2f%% too dark" FAINT " (blue)  " PLAIN
        "mean error %.4f" FAINT " from ray:samples=%u",
        100 * errors->false_lit, 100 * errors->false_dark, errors->mean, app->shown.truth_samples);
    return draw_line(app, bottom, page.text);
}

static double draw_split_labels(const viewer *app, double bottom)
{
    double x = round(app->divider * app->display.width), gap = gap_of(app);
    words left = {""}, right = {""};
    say(&left, "%s  " FAINT, keys_in_use(app)->name);
    say_time(&left, app->shown.seconds);
    say(&right, "truth, ray:samples=%u  " FAINT, app->shown.truth_samples);
    say_time(&right, app->shown.truth_seconds);
    screen_panel(&app->display, (placing){x - gap, bottom - gap, 1, .down = 1}, left.text);
    return screen_panel(&app->display, (placing){x + gap, bottom - gap, .down = 1}, right.text).y;
}

static void draw_lamp(const viewer *app)
{
    const screen *display = &app->display;
    const gn_light *light = chosen_light(app);
    drag at;
    if (light->kind == GN_LIGHT_SUN || light->kind == GN_LIGHT_SKY ||
        !camera_project(&app->chosen->render.camera, light->position, &at))
        return;
    double x = round(display->width / 2 + at.x * display->height);
    double y = round((0.5 + at.y) * display->height), half = round(display->font_size / 3);
    screen_fill(display, (area){x - half - 1, y - half - 1, 2 * half + 2, 2 * half + 2}, SMOKE);
    screen_fill(display, (area){x - half, y - half, 2 * half, 2 * half}, AMBER);
}

static double draw_panels(viewer *app)
{
    draw_lamp(app);
    double bottom = draw_status(app).y;
    if (first_sun(app))
        bottom = draw_slider(app, bottom);
    if (app->shown.mode == SHOW_ERROR && !app->shown.has_failed)
        bottom = draw_errors(app, bottom);
    if (app->shown.mode == SHOW_SPLIT && !app->shown.has_failed)
        bottom = draw_split_labels(app, bottom);
    return bottom;
}

void overlay_draw(viewer *app)
{
    const screen *display = &app->display;
    if (app->shown.mode == SHOW_SPLIT && app->shown.second.width) {
        screen_show(display, SLOT_SECOND, (area){0, 0, display->width, display->height},
                    app->divider);
        screen_fill(display,
                    (area){round(app->divider * display->width) - 1, 0, 2, display->height}, WHITE);
    }
    app->slider = (area){0};
    double bottom = app->shows_panels ? draw_panels(app) : display->height;
    if (app->map_count)
        bottom = draw_maps(app, bottom);
    if (app->shows_panels)
        draw_techniques(app);
    if (app->shows_panels && app->shows_help)
        draw_help(app);

    words page = {""};
    if (*app->shown.message)
        say(&page, "%s%s\n", app->shown.has_failed ? ALARM : "", app->shown.message);
    if (now() < app->notice_end && (app->shows_panels || app->asking))
        say(&page, "%s\n", app->notice);
    if (app->asking)
        say(&page, STRONG "%s " PLAIN "%s" STRONG "_" FAINT "   Enter, Esc; Ctrl U clears",
            app->asking == PROMPT_LIGHT ? "--light" : "-t", app->typed);
    if (*page.text)
        draw_line(app, bottom, page.text);
}
