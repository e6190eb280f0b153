/* Rasterisers snap corners to 1/256 of a pixel. Some then interpolate between the corners as they
 * were, which gives a sliver depths far beyond its own, so corners are handed over snapped. */
#ifndef SNAP_GLSL
#define SNAP_GLSL

#include "gl/shaders/layout.h"

/* From the viewport's middle to its edges. */
layout(location = SUBPIXELS_LOCATION) uniform vec2 subpixels;

vec2 snap(vec4 clip)
{
    if (any(greaterThanEqual(abs(clip.xy), vec2(4.0 * clip.w))))
        return clip.xy;
    precise vec2 snapped = roundEven(clip.xy * (subpixels / clip.w)) * (clip.w / subpixels);
    return snapped;
}

#endif
