/* Image layouts and the sRGB curve, which jobs and formats share. */
#ifndef GN_JOBS_IMAGE_H
#define GN_JOBS_IMAGE_H

#include "base/context.h"

#include <gnomon/image.h>

/* Fine enough to stay within a tenth of a code of the curve, even on its steep foot. */
#define GN_SRGB_STEPS 16384

typedef struct gn_srgb {
    float linear[256];
    uint8_t code[GN_SRGB_STEPS + 1];
} gn_srgb;

/* Packed rows of bytes, from the top down: grey, RGB or RGBA, with alpha not multiplied in. */
typedef struct gn_picture {
    size_t width, height;
    uint32_t channels; /* 1, 3 or 4 */
    uint8_t *pixels;
} gn_picture;

gn_status gn_image_check_layout(gn_context *context, const gn_image_layout *layout);

void gn_srgb_tabulate(gn_srgb *srgb);

/* Turns a row of floats into a byte each. GN_IMAGE_ALPHA sets every fourth byte only, as RGBA. */
void gn_image_encode_row(const gn_image_layout *layout, const gn_srgb *srgb, const float *row,
                         uint8_t *restrict bytes);

/* Clamps to [0, 1]. NaN gives 0. */
static inline float gn_saturate(float value)
{
    value = value > 0 ? value : 0;
    return value < 1 ? value : 1;
}

/* The nearest whole number to `steps` times the saturated value. */
static inline int gn_quantize(float value, int steps)
{
    float halfway_on = gn_saturate(value) * (float)steps + 0.5f;
    return (int)halfway_on;
}

static inline uint8_t gn_srgb_encode(const gn_srgb *srgb, float linear)
{
    return srgb->code[gn_quantize(linear, GN_SRGB_STEPS)];
}

#endif
