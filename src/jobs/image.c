/* Image layouts, and the sRGB curve of IEC 61966-2-1 as tables. */
#include "jobs/image.h"

#include <math.h>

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
