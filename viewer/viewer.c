/* The window's loop: wait for input or a frame, pass changes on to the painter, and draw. */
#include "app.h"

#define FLYING_INTERVAL (1 / 60.0)

enum {
    LARGEST_WINDOW = 16384
};

static gn_status explain(gn_status status, char why[VIEWER_MESSAGE_SIZE])
{
    snprintf(why, VIEWER_MESSAGE_SIZE, "%s", last_message());
    return status;
}

static gn_status find_display(viewer **made)
{
    *made = calloc(1, sizeof **made);
    if (!*made)
        return FAIL(GN_ERROR_MEMORY, "out of memory");
    TRY(libraries_open());
    (*made)->has_glfw = glfw.Init();
    if ((*made)->has_glfw)
        return GN_OK;
    const char *reason;
    glfw.GetError(&reason);
    return FAIL(GN_ERROR_UNSUPPORTED,
                "there is no display to open a window on (%s); 'gnomon render' writes a picture "
                "without one",
                reason ? reason : "no reason given");
}

gn_status viewer_create(viewer **made, char why[VIEWER_MESSAGE_SIZE])
{
    return explain(find_display(made), why);
}

static gn_status set_up(viewer *app, const viewer_setup *setup)
{
    if (setup->render.width > LARGEST_WINDOW || setup->render.height > LARGEST_WINDOW)
        return FAIL(GN_ERROR_ARGUMENT, "a window has at most %d pixels a side", LARGEST_WINDOW);
    gn_bounds bounds = gn_scene_bounds(setup->scene);
    app->setup = setup;
    app->up = setup->model->up == GN_UP_Z ? (gn_vec3){0, 0, 1} : (gn_vec3){0, 1, 0};
    app->scene_size = clamp(length(between(bounds.min, bounds.max)), 1e-9, GN_MAX_COORDINATE);
    app->day = (sundial){setup->model, .calendar = setup->calendar};
    app->divider = 0.5;
    app->flies = setup->is_indoors;
    app->shows_panels = app->shows_help = app->is_changed = true;
    for (gn_technique_kind kind = 0; kind < GN_TECHNIQUE_KIND_COUNT; kind++)
        app->techniques[kind] = gn_technique_default(kind);

    app->chosen = settings_create(setup);
    if (!app->chosen)
        return FAIL(GN_ERROR_MEMORY, "out of memory");
    TRY(painter_start(setup, glfw.PostEmptyEvent, &app->artist));
    camera_find_pivot(&app->chosen->render.camera, setup->scene);
    app->home = app->chosen->render.camera;
    choose_mode(app, setup->mode);
    if (setup->calendar.when)
        TRY(advance_time(app, 0));
    TRY(screen_open(&app->display, setup->render.width, setup->render.height));
    input_attach(app);
    return GN_OK;
}

static void name_window(viewer *app)
{
    char spec[GN_SPEC_SIZE], title[sizeof app->title];
    gn_technique_format(&app->chosen->technique, spec);
    const char *scene = app->setup->subject_words[0], *slash = strrchr(scene, '/');
    snprintf(title, sizeof title, "%.200s - %s - %s - Gnomon", slash ? slash + 1 : scene, spec,
             view_mode_names[app->chosen->mode]);
    if (strcmp(title, app->title) != 0)
        glfw.SetWindowTitle(app->display.window, memcpy(app->title, title, sizeof title));
}

static void draw(viewer *app, bool has_new_frame)
{
    const screen *display = &app->display;
    const frame *shown = &app->shown;
    screen_begin(display);
    if (has_new_frame && shown->main.width)
        screen_load(SLOT_MAIN, &shown->main);
    if (has_new_frame && shown->second.width)
        screen_load(SLOT_SECOND, &shown->second);
    if (has_new_frame && (shown->is_last || shown->mode != SHOW_MAPS))
        app->map_count = shown->second.width ? shown->map_count : 0;
    if (shown->main.width)
        screen_show(display, SLOT_MAIN, (area){0, 0, display->width, display->height}, 0);
    overlay_draw(app);
    screen_end(display);
    name_window(app);
    app->needs_drawing = false;
}

static void await_events(viewer *app)
{
    double notice_left = app->notice_end - now();
    if (app->held)
        glfw.WaitEventsTimeout(FLYING_INTERVAL);
    else if (notice_left > 0)
        glfw.WaitEventsTimeout(notice_left);
    else
        glfw.WaitEvents();
    app->needs_drawing |= notice_left > 0 && now() >= app->notice_end;
}

static void run_loop(viewer *app)
{
    while (!glfw.WindowShouldClose(app->display.window)) {
        input_fly();
        app->is_changed |= screen_measure(&app->display);
        if (app->is_changed) {
            app->chosen->render.width = (size_t)app->display.width;
            app->chosen->render.height = (size_t)app->display.height;
            painter_request(app->artist, app->chosen);
            app->is_changed = app->shown.is_last = false;
        }
        bool has_new_frame = painter_collect(app->artist, &app->shown);
        if (has_new_frame || app->needs_drawing)
            draw(app, has_new_frame);
        await_events(app);
    }
}

gn_status viewer_run(viewer *app, const viewer_setup *setup, char why[VIEWER_MESSAGE_SIZE])
{
    gn_status status = explain(set_up(app, setup), why);
    if (status == GN_OK)
        run_loop(app);
    painter_stop(app->artist);
    return status;
}

void viewer_destroy(viewer *app)
{
    if (!app)
        return;
    if (app->has_glfw)
        glfw.Terminate();
    frame_release(&app->shown);
    free(app->chosen);
    free(app);
}
