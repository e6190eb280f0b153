/* Maps that are blurred before they are compared. Each kind stores some functions of distance, a
 * layer each, and estimates V from their means. Distances run from -1 to 1, away from the light.
 * Texel (x, y) of a layer is the mean over `width` x `width` texels from there, so one bilinear tap
 * weighs them just as gn_filter_pcf does. */
#ifndef GN_KERNELS_MAP_PREFILTERED_H
#define GN_KERNELS_MAP_PREFILTERED_H

#include "kernels/map/compare.h"

/* Casters beyond 1 look like the background, so receivers must stay well short of it. */
#define GN_FARTHEST_RECEIVER 0.9f

/* Powers of two for a unit of distance. The warps' squares must fit in a float. */
#define GN_EXPONENTIAL_RATE 512.0f
#define GN_RISING_WARP_RATE 56.0f
#define GN_FALLING_WARP_RATE 8.0f

/* About the rounding of a mean of floats, relative to its size. */
#define GN_MOMENT_ROUNDING 2.5e-7f

/* Turns of the first Fourier term for a unit of distance. With 0.25 the step would come round. */
#define GN_FOURIER_RATE 0.1875f

GN_KERNEL lanes gn_map_distance(gn_map_frame frame, lanes x, lanes y, lanes nearness)
{
    lanes3 point = lanes3_make(x, y, nearness);
    lanes scaled = gn_row_at(frame.numerator, point);
    if (!frame.is_affine)
        scaled /= gn_row_at(frame.denominator, point);
    return lanes_select(lanes_less(lanes_splat(GN_EMPTY_TEXEL), nearness),
                        lanes_clamp(scaled, -1.0f, 1.0f), lanes_splat(1.0f));
}

GN_KERNEL lanes gn_layer_mean(gn_texel_array layers, int layer, gn_footprint at)
{
    lanes4 top = gn_texels(layers, layer, at.corner, 0, 0);
    lanes4 bottom = gn_texels(layers, layer, at.corner, 0, 1);
    return lanes_mix(lanes_mix(top.x, top.y, at.x), lanes_mix(bottom.x, bottom.y, at.x), at.y);
}

/* Cuts off the tail of an estimate, where light bleeds, and stretches the rest. */
GN_KERNEL lanes gn_reduce_bleeding(lanes visibility, float bleed)
{
    return lanes_clamp((visibility - bleed) / (1.0f - bleed), 0.0f, 1.0f);
}

/* Variance shadow maps (Donnelly and Lauritzen, 2006) and moment shadow maps store powers. */
GN_KERNEL lanes gn_encode_power(lanes t, int layer)
{
    lanes power = t;
    for (int i = 0; i < layer; i++)
        power *= t;
    return power;
}

/* Chebyshev's bound on the share of texels that lie beyond t. */
GN_KERNEL lanes gn_chebyshev(gn_texel_array layers, int layer, gn_footprint at, lanes t)
{
    lanes mean = gn_layer_mean(layers, layer, at), square = gn_layer_mean(layers, layer + 1, at);
    lanes variance = lanes_max(square - mean * mean, GN_MOMENT_ROUNDING * square), gap = t - mean;
    return lanes_select(lanes_less(mean, t), variance / (variance + gap * gap), lanes_splat(1.0f));
}

GN_KERNEL lanes gn_filter_variance(gn_texel_array layers, gn_footprint at, lanes t)
{
    return gn_chebyshev(layers, 0, at, t);
}

/* Exponential shadow maps (Annen and others, 2008): V is the mean of 2^(rate (texel - t)). The
 * layer holds the logarithm of that mean, so the rate is not limited by the range of a float. */
GN_KERNEL lanes gn_encode_exponential(lanes t)
{
    return GN_EXPONENTIAL_RATE * t;
}

GN_KERNEL lanes gn_filter_exponential(gn_texel_array layers, gn_footprint at, lanes t)
{
    lanes4 top = gn_texels(layers, 0, at.corner, 0, 0),
           bottom = gn_texels(layers, 0, at.corner, 0, 1);
    lanes own = gn_encode_exponential(t);
    lanes upper = (1.0f - at.x) * lanes_exp2(top.x - own) + at.x * lanes_exp2(top.y - own);
    lanes lower = (1.0f - at.x) * lanes_exp2(bottom.x - own) + at.x * lanes_exp2(bottom.y - own);
    return lanes_min((1.0f - at.y) * upper + at.y * lower, lanes_splat(1.0f));
}

/* Exponential variance shadow maps (Lauritzen and McCool, 2008): the lesser of Chebyshev's bounds
 * under two warps of distance. */
GN_KERNEL lanes gn_encode_evsm(lanes t, int layer)
{
    lanes warped =
        layer < 2 ? lanes_exp2(GN_RISING_WARP_RATE * t) : -lanes_exp2(-GN_FALLING_WARP_RATE * t);
    return gn_encode_power(warped, layer % 2);
}

GN_KERNEL lanes gn_filter_evsm(gn_texel_array layers, gn_footprint at, lanes t)
{
    return lanes_min(gn_chebyshev(layers, 0, at, gn_encode_evsm(t, 0)),
                     gn_chebyshev(layers, 2, at, gn_encode_evsm(t, 2)));
}

/* Convolution shadow maps (Annen and others, 2007): the comparison is a square wave,
 * 1/2 + the sum over odd k of 2 / (pi k) sin(k (texel - t)). Layers alternate sine and cosine. */
GN_KERNEL lanes gn_encode_convolution(lanes t, int layer)
{
    lanes turns = (t + 2.0f) * (GN_FOURIER_RATE * float_from_int(layer | 1));
    return layer % 2 == 0 ? lanes_sine(turns) : lanes_cosine(turns);
}

GN_KERNEL lanes gn_filter_convolution(gn_texel_array layers, gn_footprint at, lanes t, int terms)
{
    /* The series is 1/2 on the surface itself, and first reaches 1 this far in front of it. */
    t -= 0.16f / (GN_FOURIER_RATE * float_from_int(terms));
    lanes sum = lanes_splat(0.5f);
    for (int layer = 0; layer < 2 * terms; layer += 2)
        sum += (gn_layer_mean(layers, layer, at) * gn_encode_convolution(t, layer + 1) -
                gn_layer_mean(layers, layer + 1, at) * gn_encode_convolution(t, layer)) *
               (0.63661977f / float_from_int(layer + 1));
    return sum / 0.94f; /* the deepest ripple on the lit side */
}

/* Hamburger four-moment shadow maps (Peters and Klein, 2015): the tightest bound that four moments
 * allow. It is met by three spikes, one at t and two at the roots of a quadratic. */
GN_KERNEL lanes gn_filter_moment(gn_texel_array layers, gn_footprint at, lanes t)
{
    /* A trace of a broad distribution keeps rounded moments possible. */
    lanes trace = lanes_splat(8.0f * GN_MOMENT_ROUNDING), zero = lanes_splat(0.0f);
    lanes m1 = lanes_mix(gn_layer_mean(layers, 0, at), zero, trace);
    lanes m2 = lanes_mix(gn_layer_mean(layers, 1, at), zero + 0.375f, trace);
    lanes m3 = lanes_mix(gn_layer_mean(layers, 2, at), zero, trace);
    lanes m4 = lanes_mix(gn_layer_mean(layers, 3, at), zero + 0.375f, trace);

    /* Solve Hankel(m) c = (1, t, t^2) as L D L^T. */
    lanes least = zero + GN_MOMENT_ROUNDING;
    lanes d1 = lanes_max(m2 - m1 * m1, least), l21 = (m3 - m1 * m2) / d1;
    lanes d2 = lanes_max(m4 - m2 * m2 - l21 * l21 * d1, least);
    lanes c2 = (t * t - m2 - l21 * (t - m1)) / d2;
    lanes c1 = (t - m1) / d1 - l21 * c2, c0 = 1.0f - c1 * m1 - c2 * m2;

    /* The roots of c0 + c1 z + c2 z^2, in the form that does not cancel. */
    lanes root = lanes_sqrt(lanes_max(c1 * c1 - 4.0f * c0 * c2, zero));
    lanes q = -0.5f * (c1 + lanes_select(lanes_less(c1, zero), -root, root));
    lanes a = lanes_clamp(q / c2, -1e6f, 1e6f), b = lanes_clamp(c0 / q, -1e6f, 1e6f);
    lanes first = lanes_min(a, b), second = lanes_max(a, b);

    /* Spikes in front of t are shadow. A spike's weight is the mean of its Lagrange polynomial. */
    lanes at_first = (m2 - m1 * (t + second) + t * second) / ((first - t) * (first - second));
    lanes at_t = (m2 - m1 * (first + second) + first * second) / ((t - first) * (t - second));
    lanes lit = lanes_select(lanes_less(second, t), at_t,
                             1.0f - lanes_or_zero(lanes_less(first, t), at_first));
    return lit * 1.001f; /* the trace itself must cast no shadow */
}

#endif
