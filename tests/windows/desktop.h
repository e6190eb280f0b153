/* A virtual X server with real key and pointer events, and what its screen shows. It has no window
 * manager, so a window lies at the top left corner and gets the keys while the pointer is in it. */
#ifndef TEST_WINDOWS_DESKTOP_H
#define TEST_WINDOWS_DESKTOP_H

#include "support/sandbox.h"

enum {
    SCREEN_WIDTH = 640,
    SCREEN_HEIGHT = 480
};

/* cmocka's group set-up and tear-down. They set DISPLAY. */
int desktop_open(void **state);
int desktop_close(void **state);

/* Runs a command of the shell, which must succeed. */
void shell(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Red, green and blue, as they are now. */
void screen_pixel(size_t x, size_t y, uint8_t rgb[3]);
bool screen_is_black(size_t x, size_t y); /* as where no window is */

/* The share of the columns from `left` to `right` in which the screen differs from a picture. */
double screen_difference(const uint8_t *rgb, size_t width, size_t height, size_t left,
                         size_t right);

/* Sleeps a little, and fails the test once it has waited for longer than any machine needs. */
void wait_a_moment(int *turns, const char *what);

#define WAIT_UNTIL(condition)                                                                      \
    for (int turns = 0; !(condition);)                                                             \
    wait_a_moment(&turns, #condition)

#endif
