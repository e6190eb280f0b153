/* What `view` shares with `render`, so that both make the same picture. */
#ifndef CLI_RENDER_H
#define CLI_RENDER_H

#include "world.h"

extern const flag exposure_flag, ambient_flag, fill_flag, background_flag, fog_flag,
    anisotropy_flag;

/* Stages the world, and settles what `options` leave to that. */
gn_status stage_picture(const arguments *given, bool is_linear, world *loaded,
                        gn_render_options *options);

#endif
