/* A bake and the textures that it lights, as one picture. */
#ifndef GN_JOBS_BAKE_PAINT_H
#define GN_JOBS_BAKE_PAINT_H

#include "jobs/image.h"

#include <gnomon/bake.h>

/* The result times each surface's base colour texture, in sRGB. Release the pixels even if this
 * fails. */
gn_status gn_bake_paint(const gn_bake *bake, gn_picture *picture);

#endif
