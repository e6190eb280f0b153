/* One call of gn_shadow_query, checked and with every default filled in. */
#ifndef GN_SCENE_QUERY_H
#define GN_SCENE_QUERY_H

#include "scene/camera.h"
#include "scene/emitter.h"
#include "scene/world.h"

#include <gnomon/shadow.h>

/* An output on the device may be the mean of `count` queries, which come in the order of `index`.
 */
typedef struct gn_term {
    uint32_t index, count;
    const gn_emitter *sky; /* if set, the query's light is this `sample` of it */
    gn_sky_sample sample;
} gn_term;

typedef struct gn_query {
    const gn_world *world;
    const gn_emitter *emitter;
    gn_receivers receivers; /* no stride is 0, nor is the window's whole width */
    gn_output output;       /* no stride is 0, nor is `channels` */
    bool is_folded;         /* the rows are pieces of what the caller gave as one */
    gn_vec3 to_local;       /* added to the receivers' positions */

    /* If the receivers have a camera: their pixels, in the local frame. Row 0 is the receivers'
     * first, so for a depth image that is stored bottom up, `down` points up. */
    gn_lens lens;

    /* If set, receivers and output are in the device's own memory, which this describes. The arrays
     * above then only say which of them exist. */
    const void *on_device;
    gn_term term;
} gn_query;

/* Checks receivers, and fills in their strides. */
GN_SHARED gn_status gn_receivers_settle(gn_context *context, gn_receivers *receivers);

gn_status gn_query_prepare(const gn_world *world, const gn_emitter *emitter,
                           const gn_receivers *receivers, const gn_output *output, gn_query *query);

/* A receiver's place in the whole set, which seeds its samples. */
static inline size_t gn_query_place(const gn_query *query, size_t x, size_t y)
{
    const gn_window *window = &query->receivers.window;
    size_t row_length = query->is_folded ? query->receivers.width : window->whole_width;
    return window->y * window->whole_width + window->x + y * row_length + x;
}

/* Between two values of a depth image, which run from 0 to 1; 0 for true floats. */
static inline float gn_depth_step(gn_depth_format format)
{
    if (format == GN_DEPTH_FLOAT32)
        return 0;
    return format == GN_DEPTH_UNORM16 ? 0x1p-16f : 0x1p-24f;
}

static inline bool gn_depth_far_is_one(gn_depth_convention convention)
{
    return convention <= GN_DEPTH_DIRECT3D;
}

/* Element (x, y) of a strided array. */
static inline const char *gn_element(const void *array, size_t stride, size_t row_stride, size_t x,
                                     size_t y)
{
    return (const char *)array + y * row_stride + x * stride;
}

/* A receiver's position: floats as they were given, doubles moved to the local frame. */
static inline void gn_query_read_position(const gn_query *query, size_t x, size_t y, float xyz[3])
{
    const gn_receivers *r = &query->receivers;
    if (r->positions) {
        memcpy(xyz, gn_element(r->positions, r->position_stride, r->position_row_stride, x, y),
               3 * sizeof(float));
        return;
    }
    gn_vec3 p;
    memcpy(&p, gn_element(r->positions_double, r->position_stride, r->position_row_stride, x, y),
           sizeof p);
    gn_vec3_to_floats(gn_vec3_add(p, query->to_local), xyz);
}

#endif
