/* The public calls that show a shadow's maps. */
#include "techniques/map/atlas.h"

size_t gn_shadow_map_count(const gn_shadow *shadow)
{
    if (!shadow || shadow->row != &gn_map_technique)
        return 0;
    return ((const gn_atlas *)shadow->state)->plans.count;
}

static gn_status check_map(const gn_shadow *shadow, size_t index, const void *result)
{
    if (!shadow || !result)
        return GN_FAIL(shadow ? shadow->context : NULL, GN_ERROR_ARGUMENT,
                       "there is nowhere to put the map");
    if (index >= gn_shadow_map_count(shadow))
        return GN_FAIL(shadow->context, GN_ERROR_ARGUMENT,
                       "there is no map %zu: this shadow, of technique '%s', has %zu", index,
                       shadow->row->info.table.name, gn_shadow_map_count(shadow));
    return GN_OK;
}

static void to_scene_row(const gn_world *world, const double local[4], double row[4])
{
    memcpy(row, local, 3 * sizeof *row);
    row[3] = gn_row_apply(local, gn_vec3_scale(world->origin, -1));
}

gn_status gn_shadow_map(const gn_shadow *shadow, size_t index, gn_map *map)
{
    GN_TRY(check_map(shadow, index, map));
    gn_atlas *atlas = shadow->state;
    const gn_map_plan *plan = &atlas->plans.maps[index];
    *map = (gn_map){.kind = plan->kind,
                    .size = shadow->technique.size,
                    .fade_start = plan->fade_start,
                    .fade_end = plan->fade_end,
                    .is_in_focus = plan->is_in_focus};
    gn_filtering filtering = gn_filtering_of(shadow);
    map->biases = (gn_map_biases){.texel = fmax(plan->fit.texel_x, plan->fit.texel_y),
                                  .constant = filtering.constant_bias,
                                  .texels = filtering.texel_bias,
                                  .slope = filtering.slope_bias,
                                  .normal = filtering.normal_offset,
                                  .reach = filtering.follows_plane ? filtering.reach : 0};
    const gn_projection *p = &plan->fit.projection;
    const double *const rows[] = {p->x, p->y, p->z, p->w};
    for (size_t i = 0; i < GN_COUNT(rows); i++)
        to_scene_row(shadow->world, rows[i], map->matrix[i]);
    to_scene_row(shadow->world, plan->fit.near_plane, map->near_plane);
    pthread_mutex_lock(&atlas->lock);
    map->draw_count = atlas->pages[index].draw_count;
    pthread_mutex_unlock(&atlas->lock);
    return GN_OK;
}

gn_status gn_shadow_map_fit(gn_shadow *shadow, const gn_focus *focus)
{
    GN_TRY(gn_focus_check(shadow, focus));
    GN_TRY(check_map(shadow, 0, focus));
    return gn_atlas_replan(shadow, focus);
}

gn_status gn_shadow_drawn_map(const gn_shadow *shadow, size_t index, const gn_drawn_map **map)
{
    GN_TRY(check_map(shadow, index, map));
    *map = &((const gn_atlas *)shadow->state)->pages[index].map;
    return gn_atlas_draw(shadow, index);
}

gn_status gn_shadow_map_uniforms(const gn_shadow *shadow, size_t index, gn_map_uniforms *uniforms)
{
    const gn_drawn_map *map;
    GN_TRY(check_map(shadow, index, uniforms));
    GN_TRY(gn_shadow_drawn_map(shadow, index, &map));
    gn_map_frame frame = map->frame;
    if (map->resident && gn_map_filter_of(shadow) == GN_FILTER_CONTACT) {
        float cells[GN_MAX_MAP_SIZE / GN_PYRAMID_CELL];
        size_t top = (size_t)(gn_pyramid_level_count(frame.cells) - 1) * (size_t)frame.cells;
        GN_TRY(shadow->device->copy_map(shadow->context, map, (gn_map_copy){true, top, 1, cells}));
        frame.nearest = *cells;
    }
    gn_filtering filtering = gn_filtering_of(shadow);
    struct {
        gn_packed_frame frame;
        gn_packed_filtering filtering;
    } block = {gn_frame_pack(&frame), gn_filtering_pack(&filtering)};
    _Static_assert(sizeof block == sizeof uniforms->block, "see gnomon/map.h");
    memcpy(uniforms->block, &block, sizeof block);
    uniforms->origin = shadow->world->origin;
    return GN_OK;
}

gn_status gn_shadow_map_read(const gn_shadow *shadow, size_t index, gn_map_content content,
                             float *texels)
{
    GN_TRY(check_map(shadow, index, texels));
    if (content != GN_MAP_NEARNESS && content != GN_MAP_DISTANCE)
        return GN_FAIL(shadow->context, GN_ERROR_ARGUMENT, "a map has no such content");
    GN_TRY(gn_atlas_draw(shadow, index));
    const gn_atlas *atlas = shadow->state;
    const gn_map_plan *plan = &atlas->plans.maps[index];
    const gn_drawn_map *map = &atlas->pages[index].map;
    gn_texel_array depths = map->depths;
    if (map->resident) { /* the caller's array is converted in place */
        gn_map_copy copy = {false, 0, shadow->technique.size, texels};
        GN_TRY(shadow->device->copy_map(shadow->context, map, copy));
        depths = (gn_texel_array){texels, (int32_t)shadow->technique.size, 0};
    }
    gn_distance_rows rows = gn_distance_rows_of(&plan->fit);
    double start = plan->kind == GN_MAP_ORTHOGRAPHIC ? plan->distances.low : 0;
    for (uint32_t y = 0; y < shadow->technique.size; y++) {
        const float *row = gn_texel_row(depths, 0, (int)y);
        for (uint32_t x = 0; x < shadow->technique.size; x++) {
            bool is_empty = row[x] <= GN_EMPTY_TEXEL;
            gn_vec3 point = {x + 0.5, y + 0.5, row[x]};
            if (content == GN_MAP_NEARNESS)
                *texels++ = is_empty ? -INFINITY : row[x];
            else
                *texels++ = is_empty ? INFINITY : (float)(gn_distance_at(&rows, point) - start);
        }
    }
    return GN_OK;
}

gn_status gn_shadow_map_share(const gn_shadow *shadow, size_t index, const gn_receivers *receivers,
                              float *shares)
{
    GN_TRY(check_map(shadow, index, shadow));
    gn_query query;
    GN_TRY(gn_query_prepare(shadow->world, &shadow->emitter, receivers,
                            &(gn_output){.values = shares}, &query));
    GN_TRY(gn_atlas_draw_focus(shadow));
    const gn_atlas *atlas = shadow->state;
    gn_map_lookup lookup = gn_atlas_lookup(shadow);
    size_t shown = 0;
    while (shown < lookup.map_count && lookup.maps[shown] != &atlas->pages[index].map)
        shown++;
    return shadow->device->share_maps(&query, &lookup, shown);
}
