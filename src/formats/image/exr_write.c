/* Writes OpenEXR files of 32-bit floats, with lossless ZIP compression. Rows are gathered until
 * there is a chunk for each thread; the chunks are compressed together and written in order. */
#include "formats/image/image_writer.h"

#if GN_HAVE_OPENEXR

#include "base/maths.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <openexr.h>
#include <string.h>

enum {
    CHUNK_ROWS = 16, /* fixed by the format for ZIP */
    MAX_CHUNKS = 16,
    ZIP_LEVEL = 1 /* higher levels take twice as long and save a few percent on floats */
};

/* The channels' names, in the order of a pixel's floats. Channels past those are black. */
static const char *const channel_names[] = {
    [GN_IMAGE_COLOR] = "RGB", [GN_IMAGE_SHARE] = "Y",    [GN_IMAGE_ALPHA] = "ARGB",
    [GN_IMAGE_DEPTH] = "Z",   [GN_IMAGE_VECTOR] = "RGB",
};

typedef struct exr_state {
    exr_context_t exr;
    gn_status write_status;
    float *rows; /* gathered, and followed by a row of zeros */
    size_t row_room, row_count;
    size_t first_row;
    exr_encode_pipeline_t pipelines[MAX_CHUNKS];
    exr_result_t results[MAX_CHUNKS];
} exr_state;

static int64_t write_bytes(exr_const_context_t exr, void *user, const void *bytes, uint64_t size,
                           uint64_t offset, exr_stream_error_func_ptr_t report)
{
    (void)exr;
    (void)report;
    gn_image_writer *writer = user;
    exr_state *state = writer->state;
    if (state->write_status == GN_OK)
        state->write_status = gn_output_write_at(&writer->file, offset, bytes, size);
    return state->write_status == GN_OK ? (int64_t)size : -1;
}

/* The default handler prints. Every error also comes back as a result. */
static void ignore_error(exr_const_context_t exr, exr_result_t code, const char *text)
{
    (void)exr;
    (void)code;
    (void)text;
}

static gn_status check(const gn_image_writer *writer, exr_result_t result)
{
    const exr_state *state = writer->state;
    if (state->write_status != GN_OK || result == EXR_ERR_SUCCESS)
        return state->write_status;
    return GN_FAIL(writer->file.context,
                   result == EXR_ERR_OUT_OF_MEMORY ? GN_ERROR_MEMORY : GN_ERROR_FILE,
                   "cannot write %s: %s", writer->file.path, exr_get_default_error_message(result));
}

static gn_status begin_exr(gn_image_writer *writer)
{
    gn_context *context = writer->file.context;
    exr_state *state = writer->state;
    state->row_room = CHUNK_ROWS * gn_size_min(2 * gn_context_threads(context), MAX_CHUNKS);
    state->rows =
        gn_allocate_zeroed(context, (state->row_room + 1) * writer->row_floats, sizeof(float));
    if (!state->rows)
        return GN_ERROR_MEMORY;

    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.error_handler_fn = ignore_error;
    setup.write_fn = write_bytes;
    setup.user_data = writer;
    setup.zip_level = ZIP_LEVEL;
    int part;
    GN_TRY(check(writer,
                 exr_start_write(&state->exr, writer->file.path, EXR_WRITE_FILE_DIRECTLY, &setup)));
    GN_TRY(check(writer, exr_add_part(state->exr, NULL, EXR_STORAGE_SCANLINE, &part)));
    GN_TRY(check(writer, exr_initialize_required_attr_simple(
                             state->exr, part, (int32_t)writer->layout.width,
                             (int32_t)writer->layout.height, EXR_COMPRESSION_ZIP)));
    for (const char *name = channel_names[writer->layout.content]; *name; name++)
        GN_TRY(check(writer, exr_add_channel(state->exr, part, (char[]){*name, '\0'},
                                             EXR_PIXEL_FLOAT, EXR_PERCEPTUALLY_LINEAR, 1, 1)));
    return check(writer, exr_write_header(state->exr));
}

static exr_result_t do_nothing(exr_encode_pipeline_t *pipeline)
{
    (void)pipeline;
    return EXR_ERR_SUCCESS;
}

static gn_status prepare_chunk(gn_image_writer *writer, size_t index)
{
    exr_state *state = writer->state;
    exr_encode_pipeline_t *pipeline = &state->pipelines[index];
    exr_chunk_info_t chunk;
    int y = (int)(state->first_row + index * CHUNK_ROWS);
    GN_TRY(check(writer, exr_write_scanline_chunk_info(state->exr, 0, y, &chunk)));
    GN_TRY(check(writer, pipeline->channels
                             ? exr_encoding_update(state->exr, 0, &chunk, pipeline)
                             : exr_encoding_initialize(state->exr, 0, &chunk, pipeline)));

    const char *names = channel_names[writer->layout.content];
    size_t floats = gn_image_channels(writer->layout.content);
    for (int i = 0; i < pipeline->channel_count; i++) {
        exr_coding_channel_info_t *channel = &pipeline->channels[i];
        size_t place = strcspn(names, channel->channel_name);
        bool is_black = place >= floats;
        size_t row = is_black ? state->row_room : index * CHUNK_ROWS;
        channel->encode_from_ptr =
            (const uint8_t *)(state->rows + row * writer->row_floats + place % floats);
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_bytes_per_element = sizeof(float);
        channel->user_pixel_stride = (int32_t)(floats * sizeof(float));
        channel->user_line_stride = is_black ? 0 : (int32_t)(writer->row_floats * sizeof(float));
    }
    GN_TRY(check(writer, exr_encoding_choose_default_routines(state->exr, 0, pipeline)));
    pipeline->yield_until_ready_fn = pipeline->write_fn = do_nothing;
    return GN_OK;
}

static void compress_chunk(void *data, size_t index, void *scratch)
{
    (void)scratch;
    exr_state *state = data;
    state->results[index] = exr_encoding_run(state->exr, 0, &state->pipelines[index]);
}

static gn_status write_gathered(gn_image_writer *writer)
{
    exr_state *state = writer->state;
    gn_loop loop = {
        .body = compress_chunk, .data = state, .count = gn_divide_up(state->row_count, CHUNK_ROWS)};
    for (size_t i = 0; i < loop.count; i++)
        GN_TRY(prepare_chunk(writer, i));
    GN_TRY(gn_parallel_for(writer->file.context, &loop));
    for (size_t i = 0; i < loop.count; i++) {
        const exr_encode_pipeline_t *done = &state->pipelines[i];
        GN_TRY(check(writer, state->results[i]));
        /* Readers take a chunk that is no smaller than its pixels to be uncompressed. */
        bool shrank = done->compressed_bytes < done->packed_bytes;
        GN_TRY(check(writer, exr_write_scanline_chunk(
                                 state->exr, 0, done->chunk.start_y,
                                 shrank ? done->compressed_buffer : done->packed_buffer,
                                 shrank ? done->compressed_bytes : done->packed_bytes)));
    }
    state->first_row += state->row_count;
    state->row_count = 0;
    return GN_OK;
}

/* The table of chunks was written with the last one, so finishing only frees memory. */
static void release_exr(gn_image_writer *writer)
{
    exr_state *state = writer->state;
    for (size_t i = 0; i < MAX_CHUNKS; i++)
        if (state->pipelines[i].channels)
            exr_encoding_destroy(state->exr, &state->pipelines[i]);
    if (state->exr)
        exr_finish(&state->exr);
    gn_release(writer->file.context, state->rows);
}

static gn_status append_exr(gn_image_writer *writer, const float *rows, size_t count)
{
    exr_state *state = writer->state;
    for (size_t y = 0; y < count; y++) {
        memcpy(state->rows + state->row_count++ * writer->row_floats, rows + y * writer->row_floats,
               writer->row_floats * sizeof(float));
        if (state->row_count == state->row_room ||
            state->first_row + state->row_count == writer->layout.height)
            GN_TRY(write_gathered(writer));
    }
    return GN_OK;
}

const gn_image_encoder gn_exr_encoder = {
    .extension = "exr",
    .is_linear = true,
    .state_size = sizeof(exr_state),
    .begin = begin_exr,
    .append = append_exr,
    .release = release_exr,
};

#else
const gn_image_encoder gn_exr_encoder = {.extension = "exr", .missing_package = "libopenexr-dev"};
#endif
