/* All that decides a picture, and that the user can change. */
#ifndef VIEWER_SETTINGS_H
#define VIEWER_SETTINGS_H

#include "basics.h"

typedef struct settings {
    gn_render_options render; /* with the camera and the window's size */
    gn_technique technique;
    view_mode mode;
    unsigned shadow_edits; /* counts changes to the technique and the lights */
    size_t light_count, chosen_light;
    gn_light lights[];
} settings;

static inline size_t settings_size(size_t light_count)
{
    return sizeof(settings) + light_count * sizeof(gn_light);
}

/* As a new block to free, or NULL. */
settings *settings_create(const viewer_setup *setup);

/* The pass of gn_render that a mode is made of. */
gn_pass mode_pass(view_mode mode);

static inline bool mode_needs_truth(view_mode mode)
{
    return mode == SHOW_SPLIT || mode == SHOW_ERROR;
}

/* Whether a mode shows the insides of one technique, and so needs that `kind`. */
bool mode_needs_technique(view_mode mode, gn_technique_kind *kind);

/* Moves a key of a technique one notch up or down. `scene_size` sets the scale of lengths. */
void key_adjust(gn_technique *technique, const gn_option *key, int direction, double scene_size);
void key_format(const gn_technique *technique, const gn_option *key, char *text, size_t size);

/* A command line for a shell, as a new string to free, or NULL. It writes the same picture to a
 * file, or if it `reopens` shows it in a window again. */
char *settings_command(const settings *chosen, const viewer_setup *setup, bool reopens);

#endif
