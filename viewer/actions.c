/* What keys and gestures do to the settings. */
#include "app.h"

#include <stdarg.h>

#define NOTICE_SECONDS 4

void show_notice(viewer *app, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(app->notice, sizeof app->notice, format, values);
    va_end(values);
    app->notice_end = now() + NOTICE_SECONDS;
    app->needs_drawing = true;
}

static gn_status notice_failure(viewer *app, gn_status status)
{
    if (status != GN_OK)
        show_notice(app, ALARM "%s", last_message());
    return status;
}

static void change_shadows(viewer *app)
{
    app->chosen->shadow_edits++;
    app->is_changed = true;
}

const gn_option_table *keys_in_use(const viewer *app)
{
    return &gn_technique_describe(app->chosen->technique.kind)->table;
}

gn_light *chosen_light(const viewer *app)
{
    return &app->chosen->lights[app->chosen->chosen_light];
}

gn_light *first_sun(const viewer *app)
{
    for (size_t i = 0; i < app->chosen->light_count; i++)
        if (app->chosen->lights[i].kind == GN_LIGHT_SUN)
            return &app->chosen->lights[i];
    return NULL;
}

static void use_technique(viewer *app, gn_technique technique)
{
    settings *chosen = app->chosen;
    app->techniques[chosen->technique.kind] = chosen->technique;
    if (technique.kind != chosen->technique.kind)
        app->chosen_key = 0;
    chosen->technique = technique;
    gn_technique_kind needed;
    if (mode_needs_technique(chosen->mode, &needed) && needed != technique.kind)
        chosen->mode = SHOW_SHADED;
    change_shadows(app);
}

void choose_technique(viewer *app, gn_technique_kind kind)
{
    if (kind != app->chosen->technique.kind)
        use_technique(app, app->techniques[kind]);
}

void choose_mode(viewer *app, view_mode mode)
{
    gn_technique_kind needed;
    if (mode_needs_technique(mode, &needed))
        choose_technique(app, needed);
    app->chosen->mode = mode;
    app->is_changed = true;
}

void adjust_key(viewer *app, int direction)
{
    const gn_option_table *keys = keys_in_use(app);
    if (app->chosen_key >= keys->count)
        return;
    const gn_option *key = &keys->options[app->chosen_key];
    if (key->type == GN_OPTION_VECTOR || key->type == GN_OPTION_PLANE) {
        show_notice(app, "Press Enter, and type :%s= and its numbers.", key->key);
        return;
    }
    key_adjust(&app->chosen->technique, key, direction, app->scene_size);
    change_shadows(app);
}

void choose_next_light(viewer *app)
{
    app->chosen->chosen_light = (app->chosen->chosen_light + 1) % app->chosen->light_count;
    app->is_changed |= app->chosen->mode == SHOW_MAPS;
}

static gn_light *take_light(viewer *app)
{
    gn_light *light = chosen_light(app);
    if (light == first_sun(app))
        sundial_let_go(&app->day, light);
    change_shadows(app);
    return light;
}

void drag_light(viewer *app, drag by)
{
    light_drag(take_light(app), &app->chosen->render.camera, app->up, by);
}

void resize_light(viewer *app, int direction)
{
    light_resize(chosen_light(app), &app->chosen->render.camera, direction);
    change_shadows(app);
}

gn_status advance_time(viewer *app, double seconds)
{
    if (!first_sun(app))
        return notice_failure(
            app, FAIL(GN_ERROR_ARGUMENT, "the time of day needs a sun among the lights"));
    change_shadows(app);
    return notice_failure(app, sundial_advance(&app->day, seconds, first_sun(app)));
}

void set_time_of_day(viewer *app, double hours)
{
    if (!first_sun(app))
        return;
    change_shadows(app);
    notice_failure(app, sundial_set_hours(&app->day, hours, first_sun(app)));
}

void change_exposure(viewer *app, int direction)
{
    double *exposure = &app->chosen->render.exposure;
    double next = clamp(*exposure * pow(2, direction / 3.0), 1e-20, 1e20);
    *exposure = rounded(next, next / 100);
    show_notice(app, "Exposure %g", *exposure);
    app->is_changed = true;
}

/* It is printed too, since on X11 a clipboard is lost when its window closes. */
void copy_command(viewer *app, bool reopens)
{
    char *line = settings_command(app->chosen, app->setup, reopens);
    if (!line) {
        show_notice(app, ALARM "out of memory");
        return;
    }
    glfw.SetClipboardString(app->display.window, line);
    puts(line);
    fflush(stdout);
    show_notice(app, STRONG "Copied, and printed: " PLAIN "%s", line);
    free(line);
}

void open_prompt(viewer *app, prompt question)
{
    app->asking = question;
    app->held = 0;
    if (question == PROMPT_LIGHT)
        gn_light_format(chosen_light(app), app->typed);
    else
        gn_technique_format(&app->chosen->technique, app->typed);
}

/* The prompt stays if the spec is wrong, so that it can be mended. */
void answer_prompt(viewer *app)
{
    gn_context *context = app->setup->model->context;
    gn_technique technique;
    gn_light light;
    gn_status status = app->asking == PROMPT_LIGHT
                           ? gn_light_parse(context, app->typed, &light)
                           : gn_technique_parse(context, app->typed, &technique);
    if (notice_failure(app, status) != GN_OK)
        return;
    if (app->asking == PROMPT_LIGHT) {
        if (light.kind == GN_LIGHT_SKY && length(light.up) == 0)
            light.up = app->up;
        if (first_sun(app))
            sundial_let_go(&app->day, first_sun(app));
        *take_light(app) = light;
    } else {
        use_technique(app, technique);
    }
    app->asking = PROMPT_NONE;
    app->notice_end = 0;
}
