/* A device does the heavy steps of techniques. The CPU has them all. Another leaves out those of
 * the capabilities that it lacks, which are refused before any step is asked of it. */
#ifndef GN_DEVICE_DEVICE_H
#define GN_DEVICE_DEVICE_H

#include "device/bundle.h"
#include "device/chart.h"
#include "device/deep.h"
#include "device/exposure.h"
#include "device/map.h"
#include "device/relief.h"
#include "device/volume.h"
#include "scene/query.h"
#include "scene/samples.h"

/* Red, green and blue light on a stretch of a ray. */
typedef struct gn_segment {
    quad light;
    gn_ray ray;
    float length;
} gn_segment;

struct gn_device {
    gn_driver driver;

    /* By technique: the capabilities that it keeps here, or 0 if it cannot run. NULL keeps all. */
    const uint32_t *capabilities;

    /* Shadow rays to a light of no size, and to `samples` of one that has a size. */
    gn_status (*trace_hard)(const gn_query *query);
    gn_status (*trace_soft)(const gn_query *query, const gn_samples *samples);
    gn_status (*trace_sky)(const gn_query *query, uint32_t samples);

    /* Nearest surfaces. The lens and the rays are in the caller's coordinates. */
    gn_status (*trace_view)(const gn_world *world, const gn_lens *lens, size_t width, size_t height,
                            const bool *wanted, gn_hit *hits);
    gn_status (*trace_rays)(const gn_world *world, const gn_ray *rays, size_t count, gn_hit *hits);

    /* For paths, on the calling thread: rays of unit direction that start just off a surface. Their
     * nearest surfaces, and the light that is left after lengths of them. */
    void (*follow_rays)(const gn_world *world, const gn_ray *rays, size_t count, gn_hit *hits);
    void (*dim_segments)(const gn_world *world, gn_segment *segments, size_t count);

    /* Whole polygons, for planar and scan-line shadows. Projecting sets the chart's boxes; a
     * device that walks the world's own trees instead leaves it out. */
    gn_status (*project_sheaves)(gn_context *context, gn_chart *chart);
    gn_status (*draw_planes)(const gn_query *query, const gn_chart *chart, const gn_floor *floors,
                             size_t count);
    void (*find_casters)(const gn_world *world, const gn_chart *chart, const gn_rectangle *patch,
                         gn_caster_list *list);

    /* Arrays with an element for each receiver. Those that are not `wanted` need no V, and their
     * elements are left alone. Writing also darkens receivers that face away from the light. */
    gn_status (*read_receivers)(const gn_query *query, gn_receiver *receivers, bool *wanted);
    gn_status (*trace_polygons)(const gn_query *query, const bool *wanted, gn_triangle_ref *seen);
    gn_status (*write_shade)(const gn_query *query, const bool *is_shaded);

    /* Many suns of no size: on any receivers, and on a raster's cells. */
    gn_status (*trace_bundle)(const gn_bundle *bundle);
    gn_status (*sweep_relief)(const gn_sweep_pass *pass);

    /* The rasteriser. */
    gn_status (*draw_depth)(const gn_depth_pass *pass);
    gn_status (*draw_counts)(const gn_count_pass *pass);

    /* Shadow volumes. A facing is 1 for a triangle that the light sees counter-clockwise, else -1,
     * or 0 if edge on. Placing fills a pass's pixels, and writes V for all but cast shadows. */
    void (*face_light)(const gn_placement *placement, const gn_emitter *light, int8_t *facings);
    gn_status (*place_receivers)(const gn_query *query, const gn_count_pass *pass);

    /* A device with memory of its own has these in place of placing and counting, and of drawing
     * depth and pyramids. The first also writes V. */
    gn_status (*count_volume)(const gn_query *query, const gn_count_pass *pass);
    gn_status (*hold_maps)(gn_context *context, const gn_map_room *room, gn_resident **resident);
    gn_status (*draw_map)(const gn_depth_pass *pass, const gn_drawn_map *map);
    gn_status (*copy_map)(gn_context *context, const gn_drawn_map *map, gn_map_copy copy);

    /* Shadow maps: what is made from the depths, and then V, or the share of one map in it. */
    gn_status (*build_pyramid)(gn_context *context, gn_drawn_map *map);
    gn_status (*blur_map)(gn_context *context, const gn_drawn_map *map, gn_map_filter filter,
                          const gn_filtering *filtering);
    gn_status (*look_up_maps)(const gn_query *query, const gn_map_lookup *lookup);
    gn_status (*share_maps)(const gn_query *query, const gn_map_lookup *lookup, size_t shown);

    /* Deep shadow maps. */
    gn_status (*draw_deep_map)(const gn_deep_pass *pass);
    gn_status (*look_up_deep_maps)(const gn_query *query, const gn_deep_lookup *lookup);

    /* The mean of V over a shutter. */
    gn_status (*expose)(const gn_query *query, const gn_exposure *exposure);
};

#endif
