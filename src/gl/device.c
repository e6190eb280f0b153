/* The two GL devices, which differ only in where their OpenGL context comes from. */
#include "gl/operations.h"
#include "gl/world.h"

#include <gnomon/gl.h>

/* Those that are not about a kind of occluder. */
#define COMMON                                                                                     \
    (GN_CAN_BE_EXACT | GN_CAN_SOFTEN | GN_CAN_QUERY_POINTS | GN_CAN_AREA_LIGHTS |                  \
     GN_CAN_CAST_ANYWHERE | GN_CAN_SKY | GN_CAN_AMBIENT_OCCLUSION | GN_CAN_WEIGH_LIGHT |           \
     GN_CAN_FOG | GN_CAN_BOUNCE)

static const uint32_t capabilities[GN_TECHNIQUE_KIND_COUNT] = {
    [GN_TECHNIQUE_RAY] = COMMON | GN_GL_KINDS,
    [GN_TECHNIQUE_MAP] = COMMON | GN_GL_KINDS,
    [GN_TECHNIQUE_VOLUME] = COMMON,
    [GN_TECHNIQUE_PLANAR] = COMMON,
    /* The CPU draws its maps. */
    [GN_TECHNIQUE_DEEP] = COMMON | GN_GL_KINDS | GN_CAN_TRANSMIT | GN_CAN_HAIR | GN_CAN_SMOKE |
                          GN_CAN_VOXELS | GN_CAN_POINT_CLOUDS | GN_CAN_PATCHES,
};

#define DEVICE(open)                                                                               \
    {                                                                                              \
        .driver = {(open), gn_gl_close, gn_gl_finish}, .capabilities = capabilities,               \
        .trace_hard = gn_gl_trace_hard, .trace_soft = gn_gl_trace_soft,                            \
        .trace_sky = gn_gl_trace_sky, .draw_planes = gn_gl_draw_planes,                            \
        .count_volume = gn_gl_count_volume, .hold_maps = gn_gl_hold_maps,                          \
        .draw_map = gn_gl_draw_map, .copy_map = gn_gl_copy_map, .blur_map = gn_gl_blur_map,        \
        .look_up_maps = gn_gl_look_up_maps, .share_maps = gn_gl_share_maps,                        \
        .look_up_deep_maps = gn_gl_look_up_deep_maps,                                              \
    }

const gn_device *gn_gl_headless_device(void)
{
    static const gn_device device = DEVICE(gn_gl_open_headless);
    return &device;
}

const gn_device *gn_gl_current_device(void)
{
    static const gn_device device = DEVICE(gn_gl_open_current);
    return &device;
}
