/* Keys and the pointer. The keys that fly, and the digits, go by their place on the keyboard. The
 * rest go by the letter that they type, so the help is right on any layout. */
#include "app.h"

#define DOUBLE_CLICK 0.35 /* seconds */
#define FLYING_SPEED 0.6  /* distances of the pivot in a second */
#define HURRY 4
#define MINUTE 60.0
#define WEEK (7 * 24 * 60 * MINUTE)

static viewer *app; /* GLFW's callbacks are the process's, as is its one window */

static const struct {
    int key;
    gn_vec3 way; /* right, up and forward */
} flying_keys[] = {{GLFW_KEY_W, {0, 0, 1}},  {GLFW_KEY_S, {0, 0, -1}}, {GLFW_KEY_D, {1, 0, 0}},
                   {GLFW_KEY_A, {-1, 0, 0}}, {GLFW_KEY_E, {0, 1, 0}},  {GLFW_KEY_Q, {0, -1, 0}}};

/* In the order of view_mode. */
static const char mode_letters[VIEW_MODE_COUNT + 1] = " bxrkmo";

static gn_camera *moved_camera(void)
{
    app->is_changed = true;
    return &app->chosen->render.camera;
}

void input_fly(void)
{
    double time = now(), seconds = fmin(time - app->flown_until, 0.1);
    app->flown_until = time;
    gn_vec3 way = {0};
    for (size_t i = 0; i < COUNT(flying_keys); i++)
        way = step(way, flying_keys[i].way, app->held >> i & 1);
    if (length(way) > 0)
        camera_fly(moved_camera(), app->up,
                   scaled(way, seconds * FLYING_SPEED * (app->is_hurried ? HURRY : 1)));
}

/* Gives whether it is one. The briefest tap moves as far as one frame does. */
static bool hold_flying_key(int key, int action)
{
    for (size_t i = 0; i < COUNT(flying_keys); i++) {
        if (flying_keys[i].key != key)
            continue;
        input_fly();
        app->held = action == GLFW_RELEASE ? app->held & ~(1u << i) : app->held | 1u << i;
        if (action == GLFW_PRESS)
            app->flown_until -= 1 / 60.0;
        return true;
    }
    return false;
}

static void type_text(const char *text)
{
    size_t used = strlen(app->typed);
    for (; text && *text && used + 1 < sizeof app->typed; text++)
        if (*text >= ' ' && *text <= '~')
            app->typed[used++] = *text;
    app->typed[used] = '\0';
}

static void edit_prompt(int key, bool has_control)
{
    if (key == GLFW_KEY_ENTER || key == GLFW_KEY_KP_ENTER)
        answer_prompt(app);
    else if (key == GLFW_KEY_ESCAPE)
        app->asking = PROMPT_NONE;
    else if (key == GLFW_KEY_BACKSPACE && *app->typed)
        app->typed[strlen(app->typed) - 1] = '\0';
    else if (key == GLFW_KEY_U && has_control)
        *app->typed = '\0';
    else if (key == GLFW_KEY_V && has_control)
        type_text(glfw.GetClipboardString(app->display.window));
}

static void move_among_keys(int direction)
{
    size_t count = keys_in_use(app)->count;
    if (count)
        app->chosen_key = (app->chosen_key + (direction > 0 ? 1 : count - 1)) % count;
}

static void press_key(int key, int modifiers)
{
    bool has_shift = modifiers & GLFW_MOD_SHIFT;
    if (key >= GLFW_KEY_1 && key < GLFW_KEY_1 + GN_TECHNIQUE_KIND_COUNT)
        choose_technique(app, (gn_technique_kind)(key - GLFW_KEY_1));
    else if (key == GLFW_KEY_UP || key == GLFW_KEY_DOWN)
        move_among_keys(key == GLFW_KEY_DOWN ? 1 : -1);
    else if (key == GLFW_KEY_LEFT || key == GLFW_KEY_RIGHT)
        adjust_key(app, key == GLFW_KEY_RIGHT ? 1 : -1);
    else if (key == GLFW_KEY_ENTER || key == GLFW_KEY_KP_ENTER)
        open_prompt(app, has_shift ? PROMPT_LIGHT : PROMPT_TECHNIQUE);
    else if (key == GLFW_KEY_TAB && !(modifiers & GLFW_MOD_ALT))
        app->shows_panels = !app->shows_panels;
    else if (key == GLFW_KEY_F1)
        app->shows_help = !app->shows_help;
    else if (key == GLFW_KEY_HOME)
        *moved_camera() = app->home;
    else if (key == GLFW_KEY_C && modifiers & GLFW_MOD_CONTROL)
        copy_command(app, has_shift);
    else if (key == GLFW_KEY_ESCAPE)
        glfw.SetWindowShouldClose(app->display.window, GLFW_TRUE);
}

static void on_key(GLFWwindow *window, int key, int code, int action, int modifiers)
{
    (void)window;
    (void)code;
    if (key == GLFW_KEY_LEFT_SHIFT || key == GLFW_KEY_RIGHT_SHIFT)
        app->is_hurried = action != GLFW_RELEASE;
    app->skips_letter = !app->asking && hold_flying_key(key, action);
    bool repeats_closing =
        action == GLFW_REPEAT && (key == GLFW_KEY_ESCAPE || key == GLFW_KEY_ENTER);
    if (action == GLFW_RELEASE || app->skips_letter || repeats_closing)
        return;
    app->needs_drawing = true;
    if (app->asking)
        edit_prompt(key, modifiers & GLFW_MOD_CONTROL);
    else
        press_key(key, modifiers);
}

static void obey_letter(char letter)
{
    view_mode mode = app->chosen->mode;
    switch (letter) {
    case 'v':
    case 'V':
        choose_mode(app, (mode + (letter == 'v' ? 1 : VIEW_MODE_COUNT - 1)) % VIEW_MODE_COUNT);
        break;
    case 'c':
    case 'C':
        copy_command(app, letter == 'C');
        break;
    case 'h':
    case '?':
        app->shows_help = !(app->shows_help && app->shows_panels);
        app->shows_panels = true;
        break;
    case 'f':
        app->flies = !app->flies;
        show_notice(app, app->flies ? "Flying: a drag looks around." : "A drag orbits.");
        break;
    case 'l':
        choose_next_light(app);
        break;
    case '[':
    case ']':
        resize_light(app, letter == ']' ? 1 : -1);
        break;
    case ',':
    case '.':
        advance_time(app, (letter == '.' ? 10 : -10) * MINUTE);
        break;
    case '<':
    case '>':
        advance_time(app, letter == '>' ? WEEK : -WEEK);
        break;
    case '-':
    case '+':
    case '=':
        change_exposure(app, letter == '-' ? -1 : 1);
        break;
    default:
        for (view_mode other = 0; other < VIEW_MODE_COUNT; other++)
            if (mode_letters[other] == letter)
                choose_mode(app, other == mode ? SHOW_SHADED : other);
    }
}

static void on_letter(GLFWwindow *window, unsigned letter)
{
    (void)window;
    if (letter > '~' || app->skips_letter)
        return;
    app->needs_drawing = true;
    if (app->asking)
        type_text((char[]){(char)letter, '\0'});
    else
        obey_letter((char)letter);
}

static bool is_over(area box)
{
    return app->shows_panels && area_holds(box, app->pointer_x, app->pointer_y);
}

/* The panel lists the techniques, then an empty line, then the keys. Gives whether it is a key. */
static bool point_in_panel(bool clicks)
{
    int line = screen_panel_line(&app->display, app->technique_panel, app->pointer_y);
    int key = line - GN_TECHNIQUE_KIND_COUNT - 1;
    bool is_key = key >= 0 && (size_t)key < keys_in_use(app)->count;
    if (is_key)
        app->chosen_key = (size_t)key;
    else if (clicks && line >= 0 && line < GN_TECHNIQUE_KIND_COUNT)
        choose_technique(app, (gn_technique_kind)line);
    app->needs_drawing = true;
    return is_key;
}

static gesture gesture_of(int button, int modifiers)
{
    const screen *display = &app->display;
    if (button == GLFW_MOUSE_BUTTON_RIGHT || modifiers & GLFW_MOD_CONTROL)
        return GESTURE_LIGHT;
    if (button == GLFW_MOUSE_BUTTON_MIDDLE || (modifiers & GLFW_MOD_SHIFT && !app->held))
        return GESTURE_PAN;
    if (is_over(app->slider))
        return GESTURE_TIME;
    if (app->chosen->mode == SHOW_SPLIT &&
        fabs(app->pointer_x - app->divider * display->width) < display->font_size)
        return GESTURE_DIVIDER;
    return GESTURE_TURN;
}

static void move_pointer(double x, double y)
{
    const screen *display = &app->display;
    drag by = {(x - app->pointer_x) / display->height, (y - app->pointer_y) / display->height};
    app->pointer_x = x;
    app->pointer_y = y;
    if (app->dragging == GESTURE_TIME) {
        set_time_of_day(app, 24 * (x - app->slider.x) / app->slider.width);
        app->needs_drawing = true;
    }
    if (by.x == 0 && by.y == 0)
        return;
    app->last_click = 0;
    if (app->dragging == GESTURE_TURN) {
        camera_turn(moved_camera(), app->up, by, app->flies || app->held);
    } else if (app->dragging == GESTURE_PAN) {
        camera_pan(moved_camera(), by);
    } else if (app->dragging == GESTURE_LIGHT) {
        drag_light(app, by);
    } else if (app->dragging == GESTURE_DIVIDER) {
        app->divider = clamp(x / display->width, 0, 1);
        app->needs_drawing = true;
    }
}

static void on_pointer(GLFWwindow *window, double x, double y)
{
    (void)window;
    move_pointer(x * app->display.pixels_a_unit, y * app->display.pixels_a_unit);
}

static void on_button(GLFWwindow *window, int button, int action, int modifiers)
{
    (void)window;
    const screen *display = &app->display;
    app->dragging = GESTURE_NONE;
    if (action != GLFW_PRESS)
        return;
    if (is_over(app->technique_panel)) {
        if (point_in_panel(true))
            adjust_key(app, button == GLFW_MOUSE_BUTTON_LEFT ? 1 : -1);
        return;
    }
    app->dragging = gesture_of(button, modifiers);
    move_pointer(app->pointer_x, app->pointer_y);
    if (app->dragging == GESTURE_TURN && now() - app->last_click < DOUBLE_CLICK)
        camera_aim(moved_camera(), app->setup->scene,
                   (drag){(app->pointer_x - display->width / 2) / display->height,
                          app->pointer_y / display->height - 0.5});
    app->last_click = now();
}

static void on_wheel(GLFWwindow *window, double across, double notches)
{
    (void)window;
    (void)across;
    if (!is_over(app->technique_panel))
        camera_zoom(moved_camera(), notches);
    else if (point_in_panel(false) && fabs(notches) >= 0.5)
        adjust_key(app, notches > 0 ? 1 : -1);
}

static void on_exposed(GLFWwindow *window)
{
    (void)window;
    app->needs_drawing = true;
}

void input_attach(viewer *target)
{
    app = target;
    GLFWwindow *window = app->display.window;
    double x, y;
    glfw.GetCursorPos(window, &x, &y);
    on_pointer(window, x, y);
    glfw.SetKeyCallback(window, on_key);
    glfw.SetCharCallback(window, on_letter);
    glfw.SetCursorPosCallback(window, on_pointer);
    glfw.SetMouseButtonCallback(window, on_button);
    glfw.SetScrollCallback(window, on_wheel);
    glfw.SetWindowRefreshCallback(window, on_exposed);
}
