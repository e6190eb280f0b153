/* Paints on a thread of its own, so that the window never waits. New settings first get a picture
 * that is small enough to be quick. If they then stay, it is refined; if not, that is cancelled. */
#ifndef VIEWER_PAINTER_H
#define VIEWER_PAINTER_H

#include "pictures.h"

typedef struct painter painter;

/* `wake` is called from the painter's thread when it has a frame. Stop it even if this fails. */
gn_status painter_start(const viewer_setup *setup, void (*wake)(void), painter **made);
void painter_stop(painter *artist);

void painter_request(painter *artist, const settings *chosen);

/* Swaps `shown` for a newer frame, and gives whether there was one. */
bool painter_collect(painter *artist, frame *shown);

#endif
