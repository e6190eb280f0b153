/* The window of `gnomon view`. It sees only the public headers, and opens GLFW and cairo when it
 * starts, so the command runs where they are not installed. */
#ifndef VIEWER_VIEWER_H
#define VIEWER_VIEWER_H

#include <gnomon/tools.h>

typedef enum view_mode {
    SHOW_SHADED,
    SHOW_SHADOW,
    SHOW_SPLIT, /* the technique on the left, and the truth on the right */
    SHOW_ERROR,
    SHOW_CASCADES,
    SHOW_MAPS,
    SHOW_VOLUMES,
    VIEW_MODE_COUNT
} view_mode;

/* Ends with NULL. */
static const char *const view_mode_names[] = {"shaded",   "shadow", "split",   "error",
                                              "cascades", "maps",   "volumes", NULL};

/* Where and when the scene is, for the time of day. */
typedef struct viewer_calendar {
    gn_place place;
    double north;            /* degrees clockwise from +y, or from -z if y is up */
    const char *when, *zone; /* as in gn_period_options; with no `when` the sun stays as it is */
} viewer_calendar;

typedef struct viewer_setup {
    const gn_model *model; /* staged */
    const gn_scene *scene;
    gn_render_options render; /* with the first camera, and the window's size */
    gn_technique technique;
    view_mode mode;
    bool is_indoors; /* an orbit would pass through the walls, so a drag looks around */
    viewer_calendar calendar;

    /* For copied command lines: what the window cannot change. Each list ends with NULL. */
    const char *const *subject_words; /* first the scenes, then flags that `compare` takes too */
    const char *const *shading_words; /* flags of `render` and `view` */
    const char *const *window_words;  /* flags of `view` alone */
    bool has_own_lights;              /* the files', which need no flags until one is changed */
    gn_model_map to_typed;            /* turns the model's lights and camera into those of flags */

    /* Sends the context's messages and progress to these callbacks, or with NULL back again. */
    void (*divert)(const gn_context_options *listener);
} viewer_setup;

typedef struct viewer viewer;

#define VIEWER_MESSAGE_SIZE 1024

/* Finds the libraries and a display, but shows nothing yet. These two say in `why` why they fail.
 * Destroy the viewer either way. */
gn_status viewer_create(viewer **made, char why[VIEWER_MESSAGE_SIZE]);

/* Returns when the window is closed. */
gn_status viewer_run(viewer *app, const viewer_setup *setup, char why[VIEWER_MESSAGE_SIZE]);

void viewer_destroy(viewer *app);

#endif
