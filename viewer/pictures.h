/* Makes what each mode shows, through gn_render. One thread at a time may use a studio. */
#ifndef VIEWER_PICTURES_H
#define VIEWER_PICTURES_H

#include "settings.h"

typedef struct picture {
    uint32_t *pixels; /* 0xAARRGGBB, sRGB, top row first */
    size_t width, height, room;
} picture;

typedef enum finish {
    FINISH_ROUGH, /* smaller than the window, while something moves */
    FINISH_FULL,
    FINISH_SMOOTH /* anti-aliased, as `gnomon render` would make it */
} finish;

typedef struct frame {
    view_mode mode;
    finish quality; /* a rough picture of the window's size may count as a full one */
    picture main;
    picture second; /* the truth, or the maps side by side; else it has no width */
    size_t map_count;
    gn_errors errors;
    uint32_t truth_samples;
    double seconds, truth_seconds; /* to fit and draw the shadows, and to render */
    double fitting_seconds;        /* the part that fewer pixels would not save */

    bool is_last;    /* for these settings */
    bool has_failed; /* `main` then shows only shapes */
    char message[VIEWER_MESSAGE_SIZE];
} frame;

void frame_release(frame *made);

enum {
    SRGB_STEPS = 8192
};

typedef struct studio {
    const gn_model *model;
    const gn_scene *scene;
    gn_looks *looks;
    gn_lighting *lighting;
    unsigned shadow_edits;  /* that it was made after */
    double rendering_since; /* or 0 while it is being fitted */
    uint8_t srgb[SRGB_STEPS + 1];
} studio;

gn_status studio_open(studio *room, const gn_model *model, const gn_scene *scene);
void studio_close(studio *room);

/* The frame is 1 / `shrink` of the window each way. Fails only if cancelled or out of memory: what
 * the technique refuses is said in the frame. */
gn_status studio_paint(studio *room, const settings *chosen, finish quality, size_t shrink,
                       frame *made);

#endif
