#include "techniques/map/atlas.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/system.h"

static bool needs_pyramid(gn_map_filter filter)
{
    return filter == GN_FILTER_CONTACT || gn_filter_is_prefiltered(filter);
}

/* The textures of one map, without their texels, which lie in one block in this order. */
static gn_drawn_map lay_out(const gn_shadow *shadow, size_t *floats)
{
    gn_map_filter filter = gn_map_filter_of(shadow);
    size_t size = shadow->technique.size, cells = gn_divide_up(size, GN_PYRAMID_CELL);
    size_t row = (gn_divide_up(size, GN_GROUP) + 1) * GN_GROUP;
    gn_drawn_map map = {.depths = {NULL, (int32_t)row, row * size}};
    if (needs_pyramid(filter)) {
        size_t layer = cells * cells * (size_t)gn_pyramid_level_count((int)cells);
        map.pyramid =
            (gn_texel_array){NULL, (int32_t)cells, gn_divide_up(layer, GN_GROUP) * GN_GROUP};
    }
    map.layers = map.depths;
    size_t layers = (size_t)gn_filter_layer_count(filter, (int)shadow->technique.terms);
    *floats = (1 + layers) * map.depths.layer_length + 2 * map.pyramid.layer_length;
    return map;
}

gn_status gn_atlas_check_room(const gn_shadow *shadow, size_t count)
{
    size_t floats;
    lay_out(shadow, &floats);
    double needed = (double)count * (double)floats * sizeof(float);
    double held = (double)gn_context_memory(shadow->context);
    double installed = gn_installed_memory();
    if (needed + held <= installed)
        return GN_OK;
    return GN_FAIL(shadow->context, GN_ERROR_LIMIT,
                   "map: %zu map%s of size %u would take %.1f GB, but this machine has %.1f GB of "
                   "memory and %.1f GB are in use; lower 'size'",
                   count, count == 1 ? "" : "s", shadow->technique.size, needed / 1e9,
                   installed / 1e9, held / 1e9);
}

static gn_status allocate_texels(const gn_shadow *shadow, gn_drawn_map *map)
{
    GN_TRY(gn_atlas_check_room(shadow, 1));
    size_t floats, size = shadow->technique.size;
    gn_drawn_map made = lay_out(shadow, &floats);
    float *block = gn_allocate_spare(shadow->context, floats, sizeof(float));
    if (!block)
        return GN_ERROR_MEMORY;
    made.frame = map->frame;
    made.depths.texels = block;
    made.pyramid.texels = block + made.depths.layer_length;
    made.layers.texels = made.pyramid.texels + 2 * made.pyramid.layer_length;
    for (size_t y = 0, row = (size_t)made.depths.row_length; y < size; y++)
        for (size_t x = size; x < row; x++)
            block[y * row + x] = GN_EMPTY_TEXEL;
    *map = made;
    return GN_OK;
}

static gn_status draw_on_device(const gn_shadow *shadow, const gn_depth_pass *pass, size_t index)
{
    gn_atlas *atlas = shadow->state;
    gn_map_filter filter = gn_map_filter_of(shadow);
    if (!atlas->resident) {
        atlas->room = (gn_map_room){shadow->technique.size, atlas->plans.count,
                                    gn_filter_layer_count(filter, (int)shadow->technique.terms),
                                    needs_pyramid(filter)};
        GN_TRY(shadow->device->hold_maps(shadow->context, &atlas->room, &atlas->resident));
    }
    gn_drawn_map *map = &atlas->pages[index].map;
    map->resident = atlas->resident;
    map->slot = index;
    return shadow->device->draw_map(pass, map);
}

static gn_status draw_depths(const gn_shadow *shadow, const gn_map_plan *plan, gn_drawn_map *map)
{
    static const gn_raster_faces faces[] = {[GN_FACES_BOTH] = GN_RASTER_BOTH,
                                            [GN_FACES_FRONT] = GN_RASTER_FRONT,
                                            [GN_FACES_BACK] = GN_RASTER_BACK};
    bool is_on_device = shadow->device->hold_maps;
    if (!map->depths.texels && !is_on_device)
        GN_TRY(allocate_texels(shadow, map));
    gn_depth_pass pass = {.world = shadow->world,
                          .projection = plan->fit.projection,
                          .faces = faces[shadow->technique.faces],
                          .background = GN_EMPTY_TEXEL,
                          .nearness = map->depths.texels,
                          .width = shadow->technique.size,
                          .height = shadow->technique.size,
                          .row_length = (size_t)map->depths.row_length};
    memcpy(pass.near_plane, plan->fit.near_plane, sizeof pass.near_plane);
    if (is_on_device)
        return draw_on_device(shadow, &pass,
                              (size_t)(plan - ((gn_atlas *)shadow->state)->plans.maps));
    GN_TRY(shadow->device->draw_depth(&pass));
    return map->pyramid.layer_length ? shadow->device->build_pyramid(shadow->context, map) : GN_OK;
}

/* A bound from the pyramid's first level. Only a warp makes distance depend on more than nearness,
 * and then on the row. */
static double nearest_distance(const gn_map_plan *plan, const gn_drawn_map *map)
{
    gn_distance_rows rows = gn_distance_rows_of(&plan->fit);
    double least = INFINITY;
    for (int y = 0; y < map->frame.cells; y++) {
        const float *cells = gn_texel_row(map->pyramid, GN_NEAREST_LAYER, y);
        float nearest = GN_EMPTY_TEXEL;
        for (int x = 0; x < map->frame.cells; x++)
            nearest = cells[x] > nearest ? cells[x] : nearest;
        for (int side = 0; side < 2 && nearest > GN_EMPTY_TEXEL; side++) {
            double row = fmin((y + 2 * side) * GN_PYRAMID_CELL, map->frame.size);
            least = fmin(least, gn_distance_at(&rows, (gn_vec3){0, row, nearest}));
        }
    }
    return least;
}

static gn_status find_nearest_distance(const gn_shadow *shadow, const gn_map_plan *plan,
                                       gn_drawn_map map, double *least)
{
    size_t cells = (size_t)map.frame.cells;
    float *copy = NULL;
    gn_status status = GN_OK;
    if (map.resident) {
        GN_TRY(GN_RESERVE(shadow->context, copy, cells * cells));
        status =
            shadow->device->copy_map(shadow->context, &map, (gn_map_copy){true, 0, cells, copy});
        map.pyramid = (gn_texel_array){copy, (int32_t)cells, 0};
    }
    if (status == GN_OK)
        *least = nearest_distance(plan, &map);
    gn_release(shadow->context, copy);
    return status;
}

static gn_status draw_layers(const gn_shadow *shadow, const gn_map_plan *plan, gn_drawn_map *map)
{
    gn_span distances = plan->distances;
    double nearest = -INFINITY;
    if (!plan->is_fixed)
        GN_TRY(find_nearest_distance(shadow, plan, *map, &nearest));
    distances.low = fmax(distances.low, nearest);
    gn_frame_span(&map->frame, plan, distances);
    gn_filtering filtering = gn_filtering_of(shadow);
    return shadow->device->blur_map(shadow->context, map, gn_map_filter_of(shadow), &filtering);
}

static gn_status draw_page(const gn_shadow *shadow, const gn_map_plan *plan, gn_atlas_page *page)
{
    if (!page->has_depths) {
        GN_TRY(draw_depths(shadow, plan, &page->map));
        page->has_depths = true;
        page->draw_count++;
    }
    if (!page->has_layers && gn_filter_is_prefiltered(gn_map_filter_of(shadow))) {
        GN_TRY(draw_layers(shadow, plan, &page->map));
        page->has_layers = true;
    }
    return GN_OK;
}

gn_status gn_atlas_draw(const gn_shadow *shadow, size_t index)
{
    gn_atlas *atlas = shadow->state;
    pthread_mutex_lock(&atlas->lock);
    gn_status status = draw_page(shadow, &atlas->plans.maps[index], &atlas->pages[index]);
    pthread_mutex_unlock(&atlas->lock);
    return status;
}

gn_status gn_atlas_draw_focus(const gn_shadow *shadow)
{
    const gn_atlas *atlas = shadow->state;
    for (size_t i = 0; i < atlas->plans.count; i++)
        if (atlas->plans.maps[i].is_in_focus)
            GN_TRY(gn_atlas_draw(shadow, i));
    return GN_OK;
}

gn_status gn_atlas_replan(const gn_shadow *shadow, const gn_focus *focus)
{
    gn_atlas *atlas = shadow->state;
    gn_map_plans plans;
    GN_TRY(gn_map_plan_all(shadow, focus, &plans));
    if (atlas->resident && plans.count > atlas->room.count) {
        gn_resident_drop(shadow->context, &atlas->resident);
        atlas->plans.count = 0; /* so that none is kept */
    }
    for (size_t i = 0; i < plans.count; i++) {
        const gn_map_plan *old = &atlas->plans.maps[i], *plan = &plans.maps[i];
        gn_atlas_page *page = &atlas->pages[i];
        page->has_depths &= i < atlas->plans.count && gn_fits_are_equal(&old->fit, &plan->fit);
        page->has_layers &= page->has_depths && old->distances.low == plan->distances.low &&
                            old->distances.high == plan->distances.high;
        gn_frame_place(&page->map.frame, shadow, &plans, i);
    }
    atlas->plans = plans;
    return GN_OK;
}

gn_map_lookup gn_atlas_lookup(const gn_shadow *shadow)
{
    const gn_atlas *atlas = shadow->state;
    gn_map_lookup lookup = {.filter = gn_map_filter_of(shadow),
                            .filtering = gn_filtering_of(shadow),
                            .samples = gn_map_is_soft(shadow) ? &atlas->samples : NULL};
    for (size_t i = 0; i < atlas->plans.count; i++)
        if (atlas->plans.maps[i].is_in_focus)
            lookup.maps[lookup.map_count++] = &atlas->pages[i].map;
    return lookup;
}

void gn_atlas_release(const gn_shadow *shadow)
{
    gn_atlas *atlas = shadow->state;
    for (size_t i = 0; i < GN_MAX_MAPS; i++)
        gn_release_as_spare(shadow->context, atlas->pages[i].map.depths.texels);
    gn_resident_drop(shadow->context, &atlas->resident);
    gn_release(shadow->context, atlas->samples.batches);
    pthread_mutex_destroy(&atlas->lock);
}
