/* The flags that choose a time in the scenes' animation, and posing a world at it. */
#ifndef CLI_PLAYBACK_H
#define CLI_PLAYBACK_H

#include "world.h"

/* Reads the value of the flag `name`: seconds from `least` on, as a number or a fraction. */
gn_status read_seconds(const char *name, const char *text, double least, double *seconds);

/* Fills in the world's `playback` and `playing`, and says what was chosen. */
gn_status world_choose_playback(const arguments *given, world *loaded);

/* Poses the model, and its scene if it has one yet, at the world's `playback`. */
gn_status world_pose(world *loaded);

/* Says so if nothing moves any more at that time. */
void note_if_over(const world *loaded, double time);

#endif
