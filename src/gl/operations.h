/* The GL device's entries in gn_device. */
#ifndef GN_GL_OPERATIONS_H
#define GN_GL_OPERATIONS_H

#include "device/device.h"

gn_status gn_gl_trace_hard(const gn_query *query);
gn_status gn_gl_trace_soft(const gn_query *query, const gn_samples *samples);
gn_status gn_gl_trace_sky(const gn_query *query, uint32_t samples);
gn_status gn_gl_count_volume(const gn_query *query, const gn_count_pass *pass);
gn_status gn_gl_hold_maps(gn_context *context, const gn_map_room *room, gn_resident **resident);
gn_status gn_gl_draw_map(const gn_depth_pass *pass, const gn_drawn_map *map);
gn_status gn_gl_copy_map(gn_context *context, const gn_drawn_map *map, gn_map_copy copy);
gn_status gn_gl_blur_map(gn_context *context, const gn_drawn_map *map, gn_map_filter filter,
                         const gn_filtering *filtering);
gn_status gn_gl_look_up_maps(const gn_query *query, const gn_map_lookup *lookup);
gn_status gn_gl_share_maps(const gn_query *query, const gn_map_lookup *lookup, size_t shown);
gn_status gn_gl_look_up_deep_maps(const gn_query *query, const gn_deep_lookup *lookup);
gn_status gn_gl_draw_planes(const gn_query *query, const gn_chart *chart, const gn_floor *floors,
                            size_t count);

#endif
