/* The way into the kernels from an engine's own depth texture and matrix. Nearness is minus the
 * engine's depth. What is declared here hides that of the kernels, and a $name is filled in. */

#if convolution
#define gn_texel_array highp sampler2DArray
#define gn_across(row) texelFetch(across, ivec3(texel.x, row, layer), 0)
#else
#define gn_texel_array highp sampler2D
#define gn_across(row) texelFetch(across, ivec2(texel.x, row), 0)
#endif

/* Texels across the filter. */
#define GN_WIDTH $width

/* Texels from a point to the farthest that is read for it, and a little more. */
#define GN_REACH $reach

/* Pairs of taps. */
#define GN_PAIRS $pairs

/* Terms of the Fourier series. */
#define GN_TERMS $terms

/* An estimate below this is taken for light that bleeds, and made 0. */
#define GN_BLEED $bleed

/* A point is moved toward the light by this length. */
#define GN_CONSTANT_BIAS $constant_bias

/* A point is moved along its normal by this many sides of a texel. */
#define GN_NORMAL_OFFSET $normal_offset

/* A point is moved toward the light by this many sides of a texel, */
#define GN_TEXEL_BIAS $texel_bias

/* and by what its surface rises over this many texels. */
#define GN_SLOPE_BIAS $slope_bias

/* The steepest slope that the bias follows. */
#define GN_STEEPEST $steepest

/* How far floats, or 24 bits, may misplace a depth. */
#define GN_DEPTH_ROUNDING 1.2e-7

/* A point has map coordinates (x, y, z) / w: its column and row in texels, and its nearness to the
 * light, which is minus its depth. Planes stay planes in them, whatever the projection is. */
struct gn_map_frame
{
    vec4 x, y, z, w; /* the rows of that matrix */
    vec4 along_x, along_y, along_z; /* the columns of its inverse */
    bool is_affine; /* w is 1 */
    bool is_perspective; /* the light is not a sun */
    float size; /* in texels */
#if prefiltered
    float far_over_near; /* the ratio of those planes' distances; 1 for a sun */
#elif contact
    vec4 spread_x, spread_y, spread_w; /* the light's radius through those rows, at a gap of 1 */
#endif
};

/* This is the same for every point, so it may be worked out once and passed in as a uniform. */
gn_map_frame gn_map_frame_of(mat4 to_map, int size, vec4 light, float radius)
{
    mat4 rows = transpose(to_map), columns = inverse(to_map);
    gn_map_frame frame;
    frame.size = float(size);
    frame.x = rows[0] * frame.size;
    frame.y = rows[1] * frame.size;
    frame.z = -rows[2];
    frame.w = rows[3];
    frame.along_x = columns[0] / frame.size;
    frame.along_y = columns[1] / frame.size;
    frame.along_z = -columns[2];
    frame.is_affine = frame.w == vec4(0.0, 0.0, 0.0, 1.0);
    frame.is_perspective = light.w != 0.0;
#if prefiltered
    frame.far_over_near = columns[3].w / (columns[3].w + columns[2].w);
#elif contact
    float spread = radius / dot(frame.z, light);
    frame.spread_x = frame.x * spread;
    frame.spread_y = frame.y * spread;
    frame.spread_w = frame.w * spread;
#endif
    return frame;
}

gn_map_scale gn_map_scale_at(gn_map_frame frame, gn_map_point point, vec3 position)
{
    vec3 across = frame.along_x.xyz - position * frame.along_x.w;
    vec3 down = frame.along_y.xyz - position * frame.along_y.w;
    float longer = max(length(across), length(down));
    gn_map_scale scale;
    scale.side = longer / point.inverse_w;
    scale.nearness = longer * length(frame.z.xyz - point.z * frame.w.xyz) + GN_DEPTH_ROUNDING;
    return scale;
}

/* Only this function reads the depth texture. */
float gn_nearness(highp sampler2D depths, ivec2 texel)
{
    float depth = texelFetch(depths, min(texel, textureSize(depths, 0) - 1), 0).x;
    return depth < 1.0 ? -depth : GN_EMPTY_TEXEL;
}

#if convolution
/* The texture packs four of the map's layers into each of its own. */
float gn_texel(gn_texel_array moments, int layer, ivec2 texel)
{
    texel = min(texel, textureSize(moments, 0).xy - 1);
    return texelFetch(moments, ivec3(texel, layer / 4), 0)[layer % 4];
}
#elif prefiltered
/* Each of the map's layers is a channel of the texture. */
float gn_texel(gn_texel_array moments, int layer, ivec2 texel)
{
    return texelFetch(moments, min(texel, textureSize(moments, 0) - 1), 0)[layer];
}
#else
#define gn_texel(depths, layer, texel) gn_nearness(depths, texel)
#endif

/* How much nearer than the point a blocker may be. Blockers lie within the reach of the nearest of
 * them, so each search gives a tighter one. Taps crowd to the middle, which suits any scale. */
float gn_widest_gap(gn_map_frame frame, highp sampler2D depths, gn_map_point point, gn_spread light,
                    float noise)
{
    float gap = min(-point.z, 0.5 / max(length(frame.spread_w.xyz), 1e-30));
    for (int search = 0; search < 2; search++) {
        float reach = gap * gn_spread_reach(light), widest = 0.0;
        for (int tap = 0; tap < GN_PAIRS; tap++) {
            float angle = GN_TURN * (noise + 0.38196601 * float(tap + search));
            float radius = reach * float(tap) / max(float(GN_PAIRS - 1), 1.0);
            vec2 offset = radius * vec2(cos(angle), sin(angle));
            widest = max(widest, gn_tap_at(frame, depths, point, offset.x, offset.y).gap);
        }
        gap = min(gap, widest);
    }
    return gap;
}

/* Distance from the light, evenly: -1 at the near plane, 0.6 at the far one, and 1 for nothing. */
float gn_map_distance(gn_map_frame frame, float nearness)
{
    float depth = clamp(-nearness, 0.0, 1.0);
    float share = depth / (depth + (1.0 - depth) * frame.far_over_near);
    return nearness > GN_EMPTY_TEXEL ? 1.6 * share - 1.0 : 1.0;
}

/* What a texel holds before it is blurred. */
vec4 gn_encode(float t, int layer)
{
#if variance
    return vec4(t, t * t, 0.0, 0.0);
#elif exponential
    return vec4(gn_encode_exponential(t));
#elif evsm
    return vec4(gn_encode_evsm(t, 0), gn_encode_evsm(t, 1),
                gn_encode_evsm(t, 2), gn_encode_evsm(t, 3));
#elif convolution
    return vec4(gn_encode_convolution(t, 4 * layer), gn_encode_convolution(t, 4 * layer + 1),
                gn_encode_convolution(t, 4 * layer + 2), gn_encode_convolution(t, 4 * layer + 3));
#else
    return vec4(gn_encode_power(t, 0), gn_encode_power(t, 1),
                gn_encode_power(t, 2), gn_encode_power(t, 3));
#endif
}

#if exponential
/* log2(2^a + 2^b), with the greater taken out so that nothing overflows. */
vec4 gn_sum(vec4 a, vec4 b)
{
    return max(a, b) + log2(1.0 + exp2(-abs(a - b)));
}

#define gn_mean(sum) ((sum) - log2(float(GN_WIDTH)))
#else
#define gn_sum(a, b) ((a) + (b))
#define gn_mean(sum) ((sum) / float(GN_WIDTH))
#endif

/* The first pass: the mean of the texels from this one to the right. */
#if convolution
vec4 gn_shadow_blur_across(highp sampler2D depths, mat4 to_map, ivec2 texel, int layer)
#else
vec4 gn_shadow_blur_across(highp sampler2D depths, mat4 to_map, ivec2 texel)
#endif
{
    gn_map_frame frame = gn_map_frame_of(to_map, textureSize(depths, 0).x, vec4(0.0), radius);
    vec4 sum = gn_encode(gn_map_distance(frame, gn_nearness(depths, texel)), layer);
    for (int i = 1; i < GN_WIDTH; i++) {
        float t = gn_map_distance(frame, gn_nearness(depths, texel + ivec2(i, 0)));
        sum = gn_sum(sum, gn_encode(t, layer));
    }
    return gn_mean(sum);
}

/* The second pass: the mean of the first's texels from this one to later rows. */
#if convolution
vec4 gn_shadow_blur_down(gn_texel_array across, ivec2 texel, int layer)
#else
vec4 gn_shadow_blur_down(gn_texel_array across, ivec2 texel)
#endif
{
    int last = textureSize(across, 0).y - 1;
    vec4 sum = gn_across(texel.y);
    for (int i = 1; i < GN_WIDTH; i++)
        sum = gn_sum(sum, gn_across(min(texel.y + i, last)));
    return gn_mean(sum);
}

/* The share of the light that reaches a point. The top of this text describes the inputs. */
#if contact
float gn_shadow(gn_texel_array depths, mat4 to_map, vec4 light, vec3 position, vec3 normal,
                vec2 pixel, float radius)
#elif poisson
float gn_shadow(gn_texel_array depths, mat4 to_map, vec4 light, vec3 position, vec3 normal,
                vec2 pixel)
#else
float gn_shadow(gn_texel_array $map, mat4 to_map, vec4 light, vec3 position, vec3 normal)
#endif
{
    vec3 toward = light.xyz - position * light.w;
    if (dot(normal, normalize(toward)) <= GN_GRAZING)
        return 0.0;
    gn_map_frame frame = gn_map_frame_of(to_map, textureSize($map, 0).x, light, radius);
    gn_map_point point = gn_map_project(frame, position);
    if (!gn_map_holds(frame, point))
        return 1.0;

    point = gn_map_bias(frame, filtering, depths, point, position, normal, false, toward);
#if contact
    gn_spread spread = gn_light_spread(frame, point);
    float noise = gn_noise(pixel), gap = gn_widest_gap(frame, depths, point, spread, noise);
    return min(gn_filter_penumbra(frame, filtering, depths, point, spread, gap, noise, true),
               gn_share_above_horizon(spread, point));
#else
    point = gn_map_step_off_cliff(point, GN_REACH);
#endif
#if nearest
    return gn_filter_nearest(frame, depths, point);
#elif bilinear pcf
    return gn_filter_pcf(depths, gn_footprint_at(frame, depths, point, GN_WIDTH), point, GN_WIDTH);
#elif poisson
    return gn_filter_poisson(frame, filtering, depths, point, gn_noise(pixel));
#elif prefiltered
    gn_footprint at = gn_footprint_at(frame, moments, point, GN_WIDTH);
    float t = gn_map_distance(frame, point.z) - 4.0 * GN_MOMENT_ROUNDING;
#endif
#if convolution
    return gn_reduce_bleeding(gn_filter_convolution(moments, at, t, GN_TERMS), GN_BLEED);
#elif prefiltered
    return gn_reduce_bleeding(gn_filter_$filter(moments, at, t), GN_BLEED);
#endif
}
