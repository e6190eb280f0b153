/* Shadow maps on the GPU. Depth is drawn into a framebuffer, and read where it lies. All else
 * is computed: the pyramid, the blurred layers and the look-ups. */
#include "gl/maps.h"

#include "gl/operations.h"
#include "gl/trace.h"

enum {
    MOST_COPIED_TEXELS = 1 << 22
};

_Static_assert(MOST_MAPS == GN_MAX_MAPS && FILTER_PCF == GN_FILTER_PCF &&
                   FILTER_VARIANCE == GN_FILTER_VARIANCE && FILTER_MOMENT == GN_FILTER_MOMENT,
               "see shaders/layout.h");

/* `places` in shaders/texels.comp. */
typedef struct gn_gl_step {
    GLint width, height, source_layer, target_layer;
    GLint source_row, target_row, argument, is_pyramid;
} gn_gl_step;

/* As in shaders/lookup.comp. */
typedef struct lookup_block {
    gn_packed_frame frames[MOST_MAPS];
    gn_packed_filtering filtering;
    int32_t slots[MOST_MAPS][4];
    float ranges[MOST_MAPS][4];
    int32_t map_count, shown, is_blurred, padding;
} lookup_block;

typedef struct map_job {
    const gn_drawn_map *map;
    const gn_depth_pass *pass;
    gn_map_filter filter;
    const gn_filtering *filtering;
    gn_map_copy copy;
    gn_gl_map *names;
} map_job;

static gn_status give_textures_back(gn_gl *gl, const void *data)
{
    gn_gl_maps *maps = *(gn_gl_maps *const *)data;
    glDeleteTextures(GN_MAX_MAPS * GN_GL_MAP_PARTS, *maps->views);
    for (size_t part = 0; part < GN_GL_MAP_PARTS; part++)
        gn_gl_texture_give_back(gl, &maps->textures[part]);
    for (size_t slot = 0; slot < GN_MAX_MAPS; slot++)
        gn_gl_texture_give_back(gl, &maps->nearness[slot]);
    return GN_OK;
}

static void release_maps(gn_context *context, gn_resident *resident)
{
    gn_gl_call(context, give_textures_back, &(gn_gl_maps *){(gn_gl_maps *)resident});
    gn_release(context, resident);
}

static gn_status take_textures(gn_gl *gl, const void *data)
{
    gn_gl_maps *maps = *(gn_gl_maps *const *)data;
    for (size_t part = 0; part < GN_GL_MAP_PARTS; part++)
        if (maps->layers_a_map[part])
            GN_TRY(gn_gl_texture_take(gl, &maps->textures[part]));
    return GN_OK;
}

gn_status gn_gl_hold_maps(gn_context *context, const gn_map_room *room, gn_resident **resident)
{
    gn_gl_maps *maps = gn_allocate_zeroed(context, 1, sizeof *maps);
    if (!maps)
        return GN_ERROR_MEMORY;
    GLsizei size = (GLsizei)room->size, count = (GLsizei)room->count;
    GLsizei cells = (GLsizei)gn_divide_up(room->size, GN_PYRAMID_CELL);
    /* One more layer holds what has been blurred across but not yet down. */
    *maps = (gn_gl_maps){{release_maps},
                         {{0, GL_DEPTH_COMPONENT32F, size, size, count},
                          {0, GL_R32F, cells, cells * gn_pyramid_level_count(cells), 2 * count},
                          {0, GL_R32F, size, size, room->layer_count * count + 1}},
                         .layers_a_map = {1, room->has_pyramid ? 2 : 0, room->layer_count}};
    *resident = &maps->resident;
    gn_status status = gn_gl_call(context, take_textures, &maps);
    if (status != GN_OK)
        gn_resident_drop(context, resident);
    return status;
}

static GLint first_layer(const gn_drawn_map *map, gn_gl_map_part part)
{
    return (GLint)map->slot * gn_gl_maps_of(map)->layers_a_map[part];
}

static GLuint texture_of(const gn_drawn_map *map, gn_gl_map_part part)
{
    return gn_gl_maps_of(map)->textures[part].name;
}

static void bind_textures(const gn_drawn_map *map)
{
    for (GLuint part = 0; part < GN_GL_MAP_PARTS; part++)
        gn_gl_bind_texture(UNIT_DEPTHS + part, GL_TEXTURE_2D_ARRAY, texture_of(map, part));
}

static gn_status begin_steps(gn_gl *gl, const map_job *job)
{
    struct {
        gn_packed_frame frame;
        gn_packed_filtering filtering;
        gn_gl_range_of_depths range;
    } block = {gn_frame_pack(&job->map->frame),
               .range = gn_gl_maps_of(job->map)->ranges[job->map->slot]};
    if (job->filtering)
        block.filtering = gn_filtering_pack(job->filtering);
    bind_textures(job->map);
    GN_TRY(gn_gl_fill(gl, GN_GL_STORAGE + STORAGE_SCRATCH, NULL, 0));
    return gn_gl_fill(gl, GN_GL_BLOCK + BLOCK_PASS, &block, sizeof block);
}

static gn_status choose_step(gn_gl *gl, const map_job *job, int step, GLuint target)
{
    glBindImageTexture(IMAGE_TARGET, target, 0, GL_TRUE, 0, GL_READ_WRITE, GL_R32F);
    return gn_gl_use(gl,
                     (gn_gl_shaders){"texels.comp", .variant = step, .width = (int)job->filter});
}

static void run_step(gn_gl_step step)
{
    glUniform4iv(0, 2, &step.width);
    glDispatchCompute((GLuint)gn_divide_up((size_t)step.width, TILE_SIDE),
                      (GLuint)gn_divide_up((size_t)step.height, TILE_SIDE), 1);
    glMemoryBarrier(GL_SHADER_IMAGE_ACCESS_BARRIER_BIT | GL_TEXTURE_FETCH_BARRIER_BIT |
                    GL_TEXTURE_UPDATE_BARRIER_BIT);
}

/* Single cells go where level 1 will be, which nothing needs until level 0 is made from them. */
static gn_status build_pyramid(gn_gl *gl, const map_job *job)
{
    GLint cells = job->map->frame.cells, layer = first_layer(job->map, GN_GL_PYRAMID);
    GN_TRY(begin_steps(gl, job));
    GN_TRY(choose_step(gl, job, STEP_CELLS, texture_of(job->map, GN_GL_PYRAMID)));
    run_step((gn_gl_step){cells, cells, first_layer(job->map, GN_GL_DEPTHS), layer,
                          .target_row = cells});
    GN_TRY(choose_step(gl, job, STEP_WIDEN, texture_of(job->map, GN_GL_PYRAMID)));
    run_step((gn_gl_step){cells, cells, layer, layer, cells, 0, .argument = 1});
    for (GLint level = 1; level < gn_pyramid_level_count(cells); level++)
        run_step((gn_gl_step){cells, cells, layer, layer, (level - 1) * cells, level * cells,
                              .argument = 1 << (level - 1)});
    return GN_OK;
}

static gn_status draw(gn_gl *gl, const void *data)
{
    const map_job *job = data;
    gn_gl_maps *maps = gn_gl_maps_of(job->map);
    size_t slot = job->map->slot;
    maps->has_nearness[slot] = false;
    GN_TRY(gn_gl_world_load(gl, job->pass->world, 0));
    GN_TRY(gn_gl_draw_depth(gl, job->pass, &maps->textures[GN_GL_DEPTHS], (GLint)slot,
                            &maps->ranges[slot]));
    return maps->layers_a_map[GN_GL_PYRAMID] ? build_pyramid(gl, job) : GN_OK;
}

gn_status gn_gl_draw_map(const gn_depth_pass *pass, const gn_drawn_map *map)
{
    return gn_gl_call(pass->world->context, draw, &(map_job){map, .pass = pass});
}

static gn_status blur(gn_gl *gl, const void *data)
{
    const map_job *job = data;
    const gn_gl_maps *maps = gn_gl_maps_of(job->map);
    GLint size = (GLint)job->map->frame.size, blurred = size - job->filtering->width + 1;
    GLint between = maps->textures[GN_GL_LAYERS].layers - 1;
    GN_TRY(begin_steps(gl, job));
    for (GLint layer = 0; layer < maps->layers_a_map[GN_GL_LAYERS]; layer++) {
        GN_TRY(choose_step(gl, job, STEP_BLUR_ACROSS, texture_of(job->map, GN_GL_LAYERS)));
        run_step((gn_gl_step){blurred, size, first_layer(job->map, GN_GL_DEPTHS), between,
                              .argument = layer});
        GN_TRY(choose_step(gl, job, STEP_BLUR_DOWN, texture_of(job->map, GN_GL_LAYERS)));
        run_step((gn_gl_step){blurred, blurred, between,
                              .target_layer = first_layer(job->map, GN_GL_LAYERS) + layer});
        glFlush();
    }
    return GN_OK;
}

gn_status gn_gl_blur_map(gn_context *context, const gn_drawn_map *map, gn_map_filter filter,
                         const gn_filtering *filtering)
{
    return gn_gl_call(context, blur, &(map_job){map, .filter = filter, .filtering = filtering});
}

/* Through a buffer, which unlike a pixel transfer depends on none of the caller's state. */
static gn_status copy_rows(gn_gl *gl, const void *data)
{
    const map_job *job = data;
    const gn_map_copy *copy = &job->copy;
    gn_gl_map_part part = copy->is_of_pyramid ? GN_GL_PYRAMID : GN_GL_DEPTHS;
    size_t width = (size_t)gn_gl_maps_of(job->map)->textures[part].width;
    GN_TRY(begin_steps(gl, job));
    GN_TRY(choose_step(gl, job, STEP_COPY, 0));
    for (size_t done = 0, rows; done < copy->row_count; done += rows) {
        rows = gn_size_min(MOST_COPIED_TEXELS / width, copy->row_count - done);
        size_t bytes = rows * width * sizeof(float);
        GN_TRY(gn_gl_fill(gl, GN_GL_STORAGE + STORAGE_SCRATCH, NULL, bytes));
        run_step((gn_gl_step){(GLint)width, (GLint)rows, first_layer(job->map, part),
                              .source_row = (GLint)(copy->first_row + done),
                              .is_pyramid = copy->is_of_pyramid});
        gn_gl_read(gl, GN_GL_STORAGE + STORAGE_SCRATCH, copy->texels + done * width, bytes);
    }
    return GN_OK;
}

gn_status gn_gl_copy_map(gn_context *context, const gn_drawn_map *map, gn_map_copy copy)
{
    return gn_gl_call(context, copy_rows, &(map_job){map, .copy = copy});
}

static GLuint view_of(const gn_drawn_map *map, gn_gl_map_part part)
{
    gn_gl_maps *maps = gn_gl_maps_of(map);
    GLuint *view = &maps->views[map->slot][part];
    if (*view || !maps->layers_a_map[part])
        return *view;
    glGenTextures(1, view);
    glTextureView(*view, GL_TEXTURE_2D_ARRAY, texture_of(map, part), GL_R32F, 0, 1,
                  (GLuint)first_layer(map, part), (GLuint)maps->layers_a_map[part]);
    gn_gl_bind_texture(UNIT_LAYERS, GL_TEXTURE_2D_ARRAY, *view);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    return *view;
}

static gn_status lend(gn_gl *gl, const void *data)
{
    const map_job *job = data;
    gn_gl_maps *maps = gn_gl_maps_of(job->map);
    GLsizei size = maps->textures[GN_GL_DEPTHS].width;
    gn_gl_texture *nearness = &maps->nearness[job->map->slot];
    if (!nearness->name) {
        *nearness = (gn_gl_texture){0, GL_R32F, size, size, 1};
        GN_TRY(gn_gl_texture_take(gl, nearness));
    }
    if (!maps->has_nearness[job->map->slot]) {
        GN_TRY(begin_steps(gl, job));
        GN_TRY(choose_step(gl, job, STEP_RESOLVE, nearness->name));
        run_step((gn_gl_step){size, size, .source_layer = first_layer(job->map, GN_GL_DEPTHS)});
        maps->has_nearness[job->map->slot] = true;
    }
    *job->names = (gn_gl_map){nearness->name, view_of(job->map, GN_GL_PYRAMID),
                              view_of(job->map, GN_GL_LAYERS)};
    return GN_OK;
}

gn_status gn_gl_lend_map(gn_context *context, const gn_drawn_map *map, gn_gl_map *names)
{
    return gn_gl_call(context, lend, &(map_job){map, .names = names});
}

typedef struct lookup_job {
    const gn_map_lookup *lookup;
    gn_gl_shaders shaders;
    size_t shown;
} lookup_job;

static gn_status prepare_lookup(gn_gl *gl, const gn_query *query, const void *data)
{
    const lookup_job *job = data;
    const gn_map_lookup *lookup = job->lookup;
    lookup_block block = {.filtering = gn_filtering_pack(&lookup->filtering),
                          .map_count = (int32_t)lookup->map_count,
                          .shown = (int32_t)job->shown,
                          .is_blurred = gn_filter_is_prefiltered(lookup->filter)};
    for (size_t i = 0; i < lookup->map_count; i++) {
        const gn_drawn_map *map = lookup->maps[i];
        block.frames[i] = gn_frame_pack(&map->frame);
        for (gn_gl_map_part part = 0; part < GN_GL_MAP_PARTS; part++)
            block.slots[i][part] = first_layer(map, part);
        memcpy(block.ranges[i], &gn_gl_maps_of(map)->ranges[map->slot],
               sizeof(gn_gl_range_of_depths));
        block.slots[i][GN_GL_MAP_PARTS] = gn_pyramid_level_count(map->frame.cells) - 1;
    }
    if (lookup->map_count)
        bind_textures(lookup->maps[0]);
    GN_TRY(gn_gl_fill(gl, GN_GL_BLOCK + BLOCK_PASS, &block, sizeof block));
    return gn_gl_world_load(gl, query->world, 0);
}

static gn_status look_up_batch(gn_gl *gl, gn_gl_batch *batch, const void *data)
{
    const lookup_job *job = data;
    if (job->shaders.variant != FILTER_SHARE)
        return gn_gl_look_up_or_trace(gl, batch, job->shaders, job->lookup->samples);
    GN_TRY(gn_gl_batch_start(gl, batch));
    return gn_gl_batch_dispatch(gl, batch, job->shaders);
}

gn_status gn_gl_look_up_maps(const gn_query *query, const gn_map_lookup *lookup)
{
    int width = lookup->filtering.width;
    lookup_job job = {lookup, .shaders = {"lookup.comp", .variant = (int)lookup->filter}};
    if (lookup->filter == GN_FILTER_BILINEAR)
        job.shaders = (gn_gl_shaders){"lookup.comp", .variant = FILTER_PCF, .width = 1};
    else if (width == 3 && (lookup->filter == GN_FILTER_PCF || lookup->filter == GN_FILTER_CONTACT))
        job.shaders.width = width;
    return gn_gl_each_batch(
        query, &(gn_gl_pass){prepare_lookup, look_up_batch, &job,
                             .effort = (uint32_t)(width * width + 4 * lookup->filtering.pairs) / 32,
                             .has_terms = lookup->samples && lookup->samples->batch_count > 1});
}

gn_status gn_gl_share_maps(const gn_query *query, const gn_map_lookup *lookup, size_t shown)
{
    lookup_job job = {lookup, {"lookup.comp", .variant = FILTER_SHARE}, shown};
    return gn_gl_each_batch(query, &(gn_gl_pass){prepare_lookup, look_up_batch, .data = &job});
}
