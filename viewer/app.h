/* The state of the window, which input.c changes and overlay.c shows. */
#ifndef VIEWER_APP_H
#define VIEWER_APP_H

#include "moves.h"
#include "painter.h"
#include "screen.h"
#include "sundial.h"

typedef enum gesture {
    GESTURE_NONE,
    GESTURE_TURN,
    GESTURE_PAN,
    GESTURE_LIGHT,
    GESTURE_TIME,
    GESTURE_DIVIDER
} gesture;

typedef enum prompt {
    PROMPT_NONE,
    PROMPT_TECHNIQUE,
    PROMPT_LIGHT
} prompt;

struct viewer {
    const viewer_setup *setup;
    bool has_glfw;
    screen display;
    painter *artist;
    gn_vec3 up;
    double scene_size;

    settings *chosen;
    gn_technique techniques[GN_TECHNIQUE_KIND_COUNT]; /* each as it was left */
    gn_camera home;
    sundial day;
    bool is_changed; /* since the painter was told */

    frame shown;
    size_t map_count; /* in the screen's second picture, which stays while the camera moves */
    bool needs_drawing;
    char title[2 * GN_SPEC_SIZE];

    bool shows_panels, shows_help, flies;
    size_t chosen_key;
    double divider; /* a share of the width */
    area technique_panel, slider;
    char notice[VIEWER_MESSAGE_SIZE];
    double notice_end;

    gesture dragging;
    double pointer_x, pointer_y, last_click;
    unsigned held; /* a bit for each key that flies */
    double flown_until;
    bool is_hurried, skips_letter;
    prompt asking;
    char typed[GN_SPEC_SIZE];
};

/* actions.c: what the user can ask for. */
void show_notice(viewer *app, const char *format, ...) __attribute__((format(printf, 2, 3)));
const gn_option_table *keys_in_use(const viewer *app);
gn_light *chosen_light(const viewer *app);
gn_light *first_sun(const viewer *app); /* or NULL */
void choose_technique(viewer *app, gn_technique_kind kind);
void choose_mode(viewer *app, view_mode mode);
void adjust_key(viewer *app, int direction);
void choose_next_light(viewer *app);
void drag_light(viewer *app, drag by);
void resize_light(viewer *app, int direction);
gn_status advance_time(viewer *app, double seconds);
void set_time_of_day(viewer *app, double hours);
void change_exposure(viewer *app, int direction);
void copy_command(viewer *app, bool reopens);
void open_prompt(viewer *app, prompt question);
void answer_prompt(viewer *app);

/* input.c */
void input_attach(viewer *target);

/* Flies as far as the keys that are held have asked by now. */
void input_fly(void);

/* overlay.c: all that is drawn over the picture. */
void overlay_draw(viewer *app);

#endif
