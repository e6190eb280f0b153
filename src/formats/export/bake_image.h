/* A layer of a bake in 8 bits. */
#ifndef GN_FORMATS_EXPORT_BAKE_IMAGE_H
#define GN_FORMATS_EXPORT_BAKE_IMAGE_H

#include "jobs/image.h"

#include <gnomon/bake.h>

typedef enum gn_bake_coding {
    GN_BAKE_LINEAR,
    GN_BAKE_SRGB,
    GN_BAKE_GREY /* linear, and the mean of the channels */
} gn_bake_coding;

/* Values are divided by the layer's white. The caller releases the pixels. */
gn_status gn_bake_picture(const gn_bake *bake, const gn_bake_layer *layer, gn_bake_coding coding,
                          gn_picture *picture);

#endif
