/* Image layouts, and the sRGB curve of IEC 61966-2-1 as tables. */
#include "jobs/image.h"

#include "base/maths.h"

uint32_t gn_image_channels(gn_image_content content)
{
    return content == GN_IMAGE_COLOR || content == GN_IMAGE_VECTOR ? 3 : 1;
}

gn_status gn_image_check_layout(gn_context *context, const gn_image_layout *layout)
{
    if (!layout || (unsigned)layout->content > GN_IMAGE_VECTOR || !layout->width || !layout->height)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "an image needs a width, a height and content");
    if (layout->width > GN_MAX_IMAGE_SIDE || layout->height > GN_MAX_IMAGE_SIDE)
        return GN_FAIL(context, GN_ERROR_LIMIT,
                       "an image of %zu x %zu is past the limit of %d a side", layout->width,
                       layout->height, GN_MAX_IMAGE_SIDE);
    return GN_OK;
}

static double decode(double code)
{
    double share = code / 255;
    return share <= 0.04045 ? share / 12.92 : pow((share + 0.055) / 1.055, 2.4);
}

void gn_srgb_tabulate(gn_srgb *srgb)
{
    int step = 0;
    for (int code = 0; code < 256; code++) {
        srgb->linear[code] = (float)decode(code);
        double next_code_from = decode(code + 0.5) * GN_SRGB_STEPS;
        for (; step <= GN_SRGB_STEPS && step < next_code_from; step++)
            srgb->code[step] = (uint8_t)code;
    }
}

static void spread_over_range(const gn_image_layout *layout, const float *row, uint8_t *bytes)
{
    size_t channels = layout->content == GN_IMAGE_VECTOR ? 3 : 1;
    for (size_t channel = 0; channel < channels; channel++) {
        double low = gn_vec3_get(layout->range.min, (int)channel);
        double span = gn_vec3_get(layout->range.max, (int)channel) - low;
        for (size_t i = channel; i < layout->width * channels; i += channels)
            bytes[i] = (uint8_t)gn_quantize((float)((row[i] - low) / span), 255);
    }
}

void gn_image_encode_row(const gn_image_layout *layout, const gn_srgb *srgb, const float *row,
                         uint8_t *restrict bytes)
{
    size_t count = layout->width * gn_image_channels(layout->content);
    switch (layout->content) {
    case GN_IMAGE_COLOR:
        for (size_t i = 0; i < count; i++)
            bytes[i] = gn_srgb_encode(srgb, row[i]);
        break;
    case GN_IMAGE_SHARE:
        for (size_t i = 0; i < count; i++)
            bytes[i] = (uint8_t)gn_quantize(row[i], 255);
        break;
    case GN_IMAGE_ALPHA:
        for (size_t i = 0; i < count; i++)
            bytes[4 * i + 3] = (uint8_t)gn_quantize(row[i], 255);
        break;
    default:
        spread_over_range(layout, row, bytes);
    }
}
