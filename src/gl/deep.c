/* Look-ups in deep maps, which the CPU has drawn and which are copied to the pool. */
#include "cpu/cpu.h"
#include "gl/operations.h"
#include "gl/trace.h"

/* As in shaders/deep.comp. */
typedef struct deep_block {
    gn_packed_frame frames[2 * MOST_MAPS];
    gn_packed_filtering filtering;
    uint32_t addresses[2 * MOST_MAPS][4];
    uint32_t map_counts[2], are_complete[2];
} deep_block;

enum {
    PARTS = 4 /* texels, knots, and two layers of depths */
};

typedef struct parts {
    const void *data[PARTS];
    size_t bytes[PARTS], offsets[PARTS + 1]; /* the offsets are in texels of the pool */
} parts;

typedef struct deep_job {
    const gn_deep_lookup *lookup;
    size_t *stray_count;
} deep_job;

static bool can_trace(const gn_world *world)
{
    return !(world->needs & ~GN_GL_KINDS);
}

static parts parts_of(const gn_deep_map *map)
{
    size_t count = (size_t)map->frame.size * (size_t)map->frame.size;
    const float *depths = map->depths.texels;
    size_t layer = depths ? count * sizeof(float) : 0;
    parts all = {
        {map->texels, map->knots, depths, depths ? depths + count : NULL},
        .bytes = {count * sizeof *map->texels, map->knot_count * sizeof *map->knots, layer, layer}};
    for (size_t i = 0; i < PARTS; i++)
        all.offsets[i + 1] = all.offsets[i] + gn_gl_texels_for(all.bytes[i]);
    return all;
}

static gn_status load_map(gn_gl *gl, const gn_deep_map *map)
{
    parts all = parts_of(map);
    gn_gl_block *block = gn_gl_block_create(gl, all.offsets[PARTS], sizeof *block);
    if (!block)
        return GN_ERROR_MEMORY;
    for (size_t i = 0; i < PARTS && all.bytes[i]; i++)
        gn_gl_block_write(gl, block, all.offsets[i], all.data[i], all.bytes[i]);
    return gn_gl_block_keep(gl, block, &map->resident);
}

/* The maps of surfaces, and from MOST_MAPS on those of media; NULL where there is none. */
static const gn_deep_map *map_at(const gn_deep_lookup *lookup, size_t index)
{
    const gn_deep_maps *set = index < MOST_MAPS ? &lookup->surfaces : &lookup->media;
    return index % MOST_MAPS < set->count ? &set->maps[index % MOST_MAPS] : NULL;
}

static gn_status prepare(gn_gl *gl, const gn_query *query, const void *data)
{
    const gn_deep_lookup *lookup = ((const deep_job *)data)->lookup;
    deep_block block = {
        .filtering = gn_filtering_pack(&lookup->filtering),
        .map_counts = {(uint32_t)lookup->surfaces.count, (uint32_t)lookup->media.count},
        .are_complete = {lookup->surfaces.is_complete, lookup->media.is_complete}};
    size_t lacking = 0;
    for (size_t i = 0; i < GN_COUNT(block.frames); i++)
        if (map_at(lookup, i) && !map_at(lookup, i)->resident)
            lacking += parts_of(map_at(lookup, i)).offsets[PARTS];
    GN_TRY(can_trace(query->world) ? gn_gl_world_load(gl, query->world, lacking)
                                   : gn_gl_pool_reserve(gl, lacking));
    for (size_t i = 0; i < GN_COUNT(block.frames); i++) {
        const gn_deep_map *map = map_at(lookup, i);
        if (!map)
            continue;
        if (!map->resident)
            GN_TRY(load_map(gl, map));
        block.frames[i] = gn_frame_pack(&map->frame);
        for (size_t part = 0; part < PARTS; part++)
            block.addresses[i][part] =
                gn_gl_address_of(map->resident) + (uint32_t)parts_of(map).offsets[part];
    }
    return gn_gl_fill(gl, GN_GL_BLOCK + BLOCK_PASS, &block, sizeof block);
}

static gn_status look_up_batch(gn_gl *gl, gn_gl_batch *batch, const void *data)
{
    const deep_job *job = data;
    if (can_trace(batch->query.world))
        return gn_gl_look_up_or_trace(gl, batch, (gn_gl_shaders){.first = "deep.comp"}, NULL);
    GN_TRY(gn_gl_batch_start(gl, batch));
    GN_TRY(gn_gl_batch_dispatch(gl, batch, (gn_gl_shaders){"deep.comp", .variant = 1}));
    if (!job->lookup->surfaces.is_complete || !job->lookup->media.is_complete)
        *job->stray_count += gn_gl_tally_read(gl).leftover_count;
    return GN_OK;
}

static bool is_stray(const gn_query *query, size_t x, size_t y)
{
    const gn_output *out = &query->output;
    float value;
    memcpy(&value, gn_element(out->values, out->stride, out->row_stride, x, y), sizeof value);
    return value < 0;
}

/* The rays that drew the maps were the CPU's, and so are these. */
static gn_status trace_strays(const gn_query *query)
{
    gn_context *context = query->world->context;
    gn_gl *gl = context->device_state;
    if (!atomic_exchange(&gl->has_noted_strays, true))
        gn_report(context, GN_OK,
                  "some receivers lie outside the deep maps, and are traced on the CPU: the GPU "
                  "cannot trace this scene's occluders");
    for (size_t y = 0; y < query->receivers.height; y++)
        for (size_t x = 0, end; x < query->receivers.width; x = end + 1) {
            for (end = x; end < query->receivers.width && is_stray(query, end, y);)
                end++;
            if (end == x)
                continue;
            gn_query run = gn_gl_query_part(query, x, y, end - x, 1);
            GN_TRY(gn_context_cpu(context)->trace_hard(&run));
        }
    return GN_OK;
}

gn_status gn_gl_look_up_deep_maps(const gn_query *query, const gn_deep_lookup *lookup)
{
    size_t stray_count = 0;
    GN_TRY(gn_gl_each_batch(query,
                            &(gn_gl_pass){prepare, look_up_batch, &(deep_job){lookup, &stray_count},
                                          .effort = 1, .has_colours = true}));
    if (!stray_count)
        return GN_OK;
    if (!query->on_device)
        return trace_strays(query);
    return GN_FAIL(query->world->context, GN_ERROR_UNSUPPORTED,
                   "%zu receivers lie outside the deep maps, and the GPU cannot trace this scene's "
                   "occluders; focus the shadow on bounds that hold them all",
                   stray_count);
}
