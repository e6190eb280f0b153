/* Turns a query into what shaders read. */
#ifndef GN_GL_SETTINGS_H
#define GN_GL_SETTINGS_H

#include "gl/batch.h"

/* All that follows from the query alone. Its world need not be loaded. */
gn_gl_settings gn_gl_settings_of(const gn_query *query);

/* Makes the light one direction of a sky. */
void gn_gl_settings_take_sky(gn_gl_settings *s, const gn_emitter *sky, gn_sky_sample sample);

#endif
