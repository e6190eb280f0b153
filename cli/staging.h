/* Completing a loaded world for a picture: its camera, a sun and a ground. */
#ifndef CLI_STAGING_H
#define CLI_STAGING_H

#include "world.h"

extern const flag ground_flag;

/* Prints what was not given as flags that can be pasted back; the lights only if `lists_lights`. */
gn_status world_stage(const arguments *given, bool lists_lights, world *loaded, gn_stage *stage);

/* Loads and stages the scenes, as `render` does, for techniques to be measured on. */
gn_status world_load_subject(gn_context *context, const arguments *given, world *loaded,
                             gn_subject *subject);

#endif
