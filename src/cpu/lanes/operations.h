/* This tier's entries in gn_device. */
#ifndef GN_CPU_LANES_OPERATIONS_H
#define GN_CPU_LANES_OPERATIONS_H

#include "cpu/cpu.h"

gn_status GN_TIERED(gn_trace_hard)(const gn_query *query);
gn_status GN_TIERED(gn_trace_soft)(const gn_query *query, const gn_samples *samples);
gn_status GN_TIERED(gn_trace_sky)(const gn_query *query, uint32_t samples);
gn_status GN_TIERED(gn_trace_view)(const gn_world *world, const gn_lens *lens, size_t width,
                                   size_t height, const bool *wanted, gn_hit *hits);
gn_status GN_TIERED(gn_trace_rays)(const gn_world *world, const gn_ray *rays, size_t count,
                                   gn_hit *hits);
void GN_TIERED(gn_follow_rays)(const gn_world *world, const gn_ray *rays, size_t count,
                               gn_hit *hits);
void GN_TIERED(gn_dim_segments)(const gn_world *world, gn_segment *segments, size_t count);
gn_status GN_TIERED(gn_project_sheaves)(gn_context *context, gn_chart *chart);
gn_status GN_TIERED(gn_draw_planes)(const gn_query *query, const gn_chart *chart,
                                    const gn_floor *floors, size_t count);
void GN_TIERED(gn_find_casters)(const gn_world *world, const gn_chart *chart,
                                const gn_rectangle *patch, gn_caster_list *list);
gn_status GN_TIERED(gn_read_receivers)(const gn_query *query, gn_receiver *receivers, bool *wanted);
gn_status GN_TIERED(gn_trace_polygons)(const gn_query *query, const bool *wanted,
                                       gn_triangle_ref *seen);
gn_status GN_TIERED(gn_write_shade)(const gn_query *query, const bool *is_shaded);
gn_status GN_TIERED(gn_trace_bundle)(const gn_bundle *bundle);
gn_status GN_TIERED(gn_sweep_relief)(const gn_sweep_pass *pass);
gn_status GN_TIERED(gn_draw_depth)(const gn_depth_pass *pass);
gn_status GN_TIERED(gn_draw_counts)(const gn_count_pass *pass);
void GN_TIERED(gn_face_light)(const gn_placement *placement, const gn_emitter *light,
                              int8_t *facings);
gn_status GN_TIERED(gn_place_receivers)(const gn_query *query, const gn_count_pass *pass);

gn_status GN_TIERED(gn_build_pyramid)(gn_context *context, gn_drawn_map *map);
gn_status GN_TIERED(gn_blur_map)(gn_context *context, const gn_drawn_map *map, gn_map_filter filter,
                                 const gn_filtering *filtering);
gn_status GN_TIERED(gn_look_up_maps)(const gn_query *query, const gn_map_lookup *lookup);
gn_status GN_TIERED(gn_share_maps)(const gn_query *query, const gn_map_lookup *lookup,
                                   size_t shown);
gn_status GN_TIERED(gn_draw_deep_map)(const gn_deep_pass *pass);
gn_status GN_TIERED(gn_look_up_deep_maps)(const gn_query *query, const gn_deep_lookup *lookup);

gn_status GN_TIERED(gn_expose)(const gn_query *query, const gn_exposure *exposure);

#endif
