/* Receivers in the caller's arrays are copied in the order of their numbers: an image tile by tile,
 * and anything else sorted in space, so that a tile's receivers lie close together. */
#include "device/order.h"
#include "gl/settings.h"

enum {
    MOST_TILES = 8192, /* a 1080p picture; at most MOST_SPANS x SPAN_GROUPS receivers */
    MOST_COPIED_TILES = 2048,
    MOST_SOFTWARE_TILES = 256,
    EFFORT_OF_A_BATCH = 16, /* in a whole one; those that take more are smaller */
    LONGEST_SIDE = 4096,
    TILES_A_TASK = 32
};

typedef struct given_receiver {
    float position[3];
    uint32_t column;
    float normal[3];
    uint32_t row;
} given_receiver;

typedef struct runner {
    const gn_query *query;
    const gn_gl_pass *pass;
    bool is_image;
    size_t width, height; /* of a whole batch */
    gn_gl_batch batch;

    given_receiver *given;
    gn_spot *spots;
    float *results;
} runner;

gn_query gn_gl_query_part(const gn_query *query, size_t x, size_t y, size_t width, size_t height)
{
    gn_query part = *query;
    gn_receivers *r = &part.receivers;
    r->width = width;
    r->height = height;
    r->window.x += x;
    r->window.y += y;
    part.lens.left += (double)x;
    part.lens.top += (double)y;
    if (query->on_device)
        return part;
    if (r->positions)
        r->positions = (const float *)gn_element(r->positions, r->position_stride,
                                                 r->position_row_stride, x, y);
    if (r->positions_double)
        r->positions_double = (const double *)gn_element(r->positions_double, r->position_stride,
                                                         r->position_row_stride, x, y);
    if (r->depth.values)
        r->depth.values = gn_element(r->depth.values, r->depth.stride, r->depth.row_stride, x, y);
    if (r->normals)
        r->normals =
            (const float *)gn_element(r->normals, r->normal_stride, r->normal_row_stride, x, y);
    part.output.values =
        (float *)gn_element(part.output.values, part.output.stride, part.output.row_stride, x, y);
    return part;
}

/* 0 at the far plane and 1 at the near one, unless it is linear. */
static float read_depth(const gn_depth_image *image, size_t x, size_t y)
{
    const char *element = gn_element(image->values, image->stride, image->row_stride, x, y);
    bool far_is_one = gn_depth_far_is_one(image->convention);
    if (image->format == GN_DEPTH_FLOAT32 || image->format == GN_DEPTH_FLOAT32_FROM_24) {
        float value;
        memcpy(&value, element, sizeof value);
        return far_is_one ? 1 - value : value;
    }
    uint16_t narrow;
    memcpy(&narrow, element, sizeof narrow);
    uint32_t steps = narrow, most = UINT16_MAX;
    if (image->format != GN_DEPTH_UNORM16) {
        memcpy(&steps, element, sizeof steps);
        most = 0xffffff;
        steps = steps >> (image->format == GN_DEPTH_UNORM24_HIGH ? 8 : 0) & most;
    }
    return (float)(far_is_one ? most - steps : steps) / (float)most;
}

/* As pixel_of in shaders/receivers.glsl, unless the receivers are sorted. */
static given_receiver locate(const runner *run, uint32_t number)
{
    const gn_receivers *r = &run->batch.query.receivers;
    uint32_t width = (uint32_t)r->width, x = GN_NONE, y = 0;
    if (run->is_image) {
        uint32_t tile = number / TILE_SIZE, across = (width + TILE_SIDE - 1) / TILE_SIDE;
        x = tile % across * TILE_SIDE + ((number & 3) | (number >> 2 & 4) | (number >> 3 & 8));
        y = tile / across * TILE_SIDE + ((number >> 2 & 3) | (number >> 3 & 4) | (number >> 4 & 8));
    } else if (number < r->width * r->height) {
        x = run->spots[number].number % width;
        y = run->spots[number].number / width;
    }
    return (given_receiver){.column = x < r->width && y < r->height ? x : GN_NONE, .row = y};
}

static size_t end_of_task(const runner *run, size_t task)
{
    return TILE_SIZE * gn_size_min((task + 1) * TILES_A_TASK, run->batch.tile_count);
}

static void pack_receivers(void *data, size_t task, void *scratch)
{
    (void)scratch;
    const runner *run = data;
    const gn_query *query = &run->batch.query;
    const gn_receivers *r = &query->receivers;
    for (size_t i = task * TILES_A_TASK * TILE_SIZE; i < end_of_task(run, task); i++) {
        given_receiver *given = &run->given[i];
        *given = locate(run, (uint32_t)i);
        if (given->column == GN_NONE)
            continue;
        if (r->depth.values)
            given->position[0] = read_depth(&r->depth, given->column, given->row);
        else
            gn_query_read_position(query, given->column, given->row, given->position);
        if (r->normals)
            memcpy(given->normal,
                   gn_element(r->normals, r->normal_stride, r->normal_row_stride, given->column,
                              given->row),
                   sizeof given->normal);
    }
}

static void unpack_results(void *data, size_t task, void *scratch)
{
    (void)scratch;
    const runner *run = data;
    const gn_output *out = &run->batch.query.output;
    size_t channels = run->batch.settings.channels;
    for (size_t i = task * TILES_A_TASK * TILE_SIZE; i < end_of_task(run, task); i++) {
        const given_receiver *given = &run->given[i];
        for (size_t channel = 0; given->column != GN_NONE && channel < out->channels; channel++)
            memcpy((char *)(out->values + channel) + given->row * out->row_stride +
                       given->column * out->stride,
                   &run->results[i * channels + channel % channels], sizeof(float));
    }
}

static gn_status run_on_arrays(gn_gl *gl, runner *run)
{
    gn_gl_batch *batch = &run->batch;
    const gn_receivers *r = &batch->query.receivers;
    size_t count = batch->tile_count * TILE_SIZE;
    size_t result_bytes = count * batch->settings.channels * sizeof(float);
    GN_TRY(GN_RESERVE(gl->context, run->given, count));
    GN_TRY(GN_RESERVE(gl->context, run->results, count * batch->settings.channels));
    if (!run->is_image) {
        GN_TRY(GN_RESERVE(gl->context, run->spots, 2 * count));
        gn_receivers_sort(&batch->query, 0, r->width * r->height, run->spots);
    }
    gn_loop loop = {pack_receivers, run, .count = gn_divide_up(batch->tile_count, TILES_A_TASK)};
    GN_TRY(gn_parallel_for(gl->context, &loop));
    GN_TRY(
        gn_gl_fill(gl, GN_GL_STORAGE + STORAGE_RECEIVERS, run->given, count * sizeof *run->given));
    GN_TRY(gn_gl_fill(gl, GN_GL_STORAGE + STORAGE_RESULTS, NULL, result_bytes));
    GN_TRY(run->pass->run(gl, batch, run->pass->data));
    gn_gl_read(gl, GN_GL_STORAGE + STORAGE_RESULTS, run->results, result_bytes);
    GN_TRY(gn_gl_check(gl, "computing shadows"));
    loop.body = unpack_results;
    return gn_parallel_for(gl->context, &loop);
}

static size_t count_tiles(const runner *run, size_t width, size_t height)
{
    return run->is_image ? gn_divide_up(width, TILE_SIDE) * gn_divide_up(height, TILE_SIDE)
                         : gn_divide_up(width * height, TILE_SIZE);
}

static gn_status run_batch(gn_gl *gl, runner *run, size_t x, size_t y, size_t first_sum)
{
    const gn_query *query = run->query;
    size_t width = gn_size_min(run->width, query->receivers.width - x);
    size_t height = gn_size_min(run->height, query->receivers.height - y);
    gn_gl_batch *batch = &run->batch;
    batch->query = gn_gl_query_part(query, x, y, width, height);
    batch->tile_count = count_tiles(run, width, height);
    gn_gl_settings *settings = &batch->settings;
    *settings = gn_gl_settings_of(&batch->query);
    settings->channels = run->pass->has_colours ? query->output.channels : 1;
    settings->world = query->world->resident ? gn_gl_address_of(query->world->resident) : 0;
    settings->first_sum = (uint32_t)first_sum;
    settings->texture_corner[0] = (uint32_t)x;
    settings->texture_corner[1] = (uint32_t)y;
    GN_TRY(query->on_device ? run->pass->run(gl, batch, run->pass->data) : run_on_arrays(gl, run));
    glFlush(); /* so that a driver's watchdog sees each batch end */
    if (gl->is_software && gn_gl_tally_read(gl).loops_were_cut)
        return GN_FAIL(gl->context, GN_ERROR_LIMIT,
                       "a shader has more work than %s lets one do; use device 'cpu'",
                       gl->renderer);
    return GN_OK;
}

static void size_batches(const gn_gl *gl, runner *run)
{
    size_t tiles = run->query->on_device ? MOST_TILES : MOST_COPIED_TILES;
    if (gl->is_software)
        tiles = MOST_SOFTWARE_TILES;
    tiles = gn_divide_up(tiles, run->pass->effort / EFFORT_OF_A_BATCH + 1);
    const gn_receivers *r = &run->query->receivers;
    if (run->is_image) {
        run->width = gn_size_min(r->width, gn_size_min(tiles * TILE_SIDE, LONGEST_SIDE));
        run->height =
            gn_size_min(tiles / gn_divide_up(run->width, TILE_SIDE) * TILE_SIDE, LONGEST_SIDE);
    } else {
        run->width = gn_size_min(r->width, tiles * TILE_SIZE);
        run->height = tiles * TILE_SIZE / run->width;
    }
    run->height = gn_size_min(run->height, r->height);
}

/* Every block that shaders declare is given a buffer, whether or not they use it. */
static gn_status bind_query(gn_gl *gl, const runner *run, size_t sum_count)
{
    size_t count = TILE_SIZE * count_tiles(run, run->width, run->height);
    for (gn_gl_buffer buffer = 0; buffer < GN_GL_COMMANDS; buffer++)
        GN_TRY(gn_gl_fill(gl, buffer, NULL, 0));
    GN_TRY(gn_gl_fill(gl, GN_GL_STORAGE + STORAGE_SUMS, NULL, sum_count * sizeof(float[4])));
    GN_TRY(gn_gl_fill(gl, GN_GL_STORAGE + STORAGE_LEFTOVERS, NULL,
                      sizeof(gn_gl_tally) + (3 * MOST_SPANS + count) * sizeof(uint32_t)));
    glBufferSubData(GL_SHADER_STORAGE_BUFFER, 0, sizeof(gn_gl_tally), &(gn_gl_tally){0});
    const gn_gl_textures *textures = run->query->on_device;
    gn_gl_textures none = {.mask_format = GL_R32F};
    textures = textures ? textures : &none;
    gn_gl_bind_texture(UNIT_POINTS, GL_TEXTURE_2D, textures->points);
    gn_gl_bind_texture(UNIT_NORMALS, GL_TEXTURE_2D, textures->normals);
    glBindImageTexture(IMAGE_MASK, textures->mask, 0, GL_FALSE, 0, GL_WRITE_ONLY,
                       textures->mask_format);
    return GN_OK;
}

static gn_status run_batches(gn_gl *gl, const void *data)
{
    runner *run = *(runner *const *)data;
    const gn_query *query = run->query;
    const gn_receivers *r = &query->receivers;
    size_batches(gl, run);
    size_t columns = gn_divide_up(r->width, run->width);
    size_t count = columns * gn_divide_up(r->height, run->height);

    /* The terms of a pass follow each other within a batch, but those of a query do not. */
    size_t batch_size = TILE_SIZE * count_tiles(run, run->width, run->height);
    size_t sum_step = query->term.count > 1 ? batch_size : 0;
    GN_TRY(bind_query(gl, run, count * sum_step + (run->pass->has_terms ? batch_size : 0)));
    if (run->pass->prepare)
        GN_TRY(run->pass->prepare(gl, query, run->pass->data));
    for (size_t i = 0; i < count; i++) {
        GN_TRY(gn_progress(gl->context, "shadows", (double)i / (double)count));
        GN_TRY(
            run_batch(gl, run, i % columns * run->width, i / columns * run->height, i * sum_step));
    }
    if (query->on_device)
        glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT |
                        GL_TEXTURE_UPDATE_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT);
    return gn_progress(gl->context, "shadows", 1);
}

gn_status gn_gl_each_batch(const gn_query *query, const gn_gl_pass *pass)
{
    if (!query->receivers.width)
        return GN_OK;
    gn_context *context = query->world->context;
    gn_query arranged = *query;
    runner run = {query, pass,
                  .is_image =
                      query->on_device || (gn_query_find_image(&arranged) && !arranged.is_folded)};
    gn_status status = gn_gl_call(context, run_batches, &(runner *){&run});
    gn_release(context, run.given);
    gn_release(context, run.spots);
    gn_release(context, run.results);
    return status;
}

gn_status gn_gl_batch_update(gn_gl *gl, const gn_gl_batch *batch)
{
    return gn_gl_fill(gl, GN_GL_BLOCK + BLOCK_QUERY, &batch->settings, sizeof batch->settings);
}

gn_status gn_gl_batch_start(gn_gl *gl, const gn_gl_batch *batch)
{
    uint32_t words[1 + 3 * MOST_SPANS] = {0};
    for (size_t i = 1; i < GN_COUNT(words); i++)
        words[i] = i % 3 != 1; /* no groups, by one by one */
    glBindBuffer(GL_DISPATCH_INDIRECT_BUFFER, gl->buffers[GN_GL_STORAGE + STORAGE_LEFTOVERS]);
    glBufferSubData(GL_DISPATCH_INDIRECT_BUFFER, offsetof(gn_gl_tally, leftover_count),
                    sizeof words, words);
    return gn_gl_batch_update(gl, batch);
}

gn_status gn_gl_batch_dispatch(gn_gl *gl, const gn_gl_batch *batch, gn_gl_shaders shaders)
{
    GN_TRY(gn_gl_use(gl, shaders));
    glDispatchCompute((GLuint)batch->tile_count, 1, 1);
    glMemoryBarrier(GN_GL_BATCH_BARRIERS);
    return GN_OK;
}

gn_gl_tally gn_gl_tally_read(const gn_gl *gl)
{
    gn_gl_tally tally = {0};
    gn_gl_read(gl, GN_GL_STORAGE + STORAGE_LEFTOVERS, &tally, sizeof tally);
    return tally;
}
