/* Writes PNG files on all cores. A deflate stream may be cut at any byte-aligned flush, so strips
 * of rows are converted, filtered and compressed independently, and their checksums are combined,
 * as in Adler's pigz. libpng compresses on one thread only, which would take longer than rendering.
 */
#include "formats/image/image_writer.h"

#include "base/memory.h"

#if GN_HAVE_ZLIB

#include "base/maths.h"
#include "base/parallel.h"
#include "jobs/image.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    STRIP_BYTES = 48 * 1024,
    DEFLATE_MEMORY = 384 * 1024, /* zconf.h: 256 KiB and a few more at these settings */
    CHUNK_HEAD = 8,              /* length and type */
    CHUNK_TAIL = 4,              /* CRC */
    FLUSH_BYTES = 64,            /* more than a flush adds to compressBound */
    FILTER_PAETH = 4,
    FILTER_SUB = 1,
    MARGIN = 4 /* zeros before a row, which stand for the pixel left of the first */
};

typedef struct strip {
    size_t chunk_size; /* 0 if zlib failed */
    size_t filtered_size;
    uLong checksum;
} strip;

typedef struct png_state {
    gn_srgb srgb;
    size_t pixel_bytes, row_bytes, strip_rows;
    size_t chunk_room;
    uLong checksum;

    const gn_picture *picture; /* if given, its bytes stand for the rows */
    const float *rows;         /* being appended */
    size_t row_count;
    strip *strips;
    uint8_t *chunks;
} png_state;

static void store_number(uint8_t *bytes, uint64_t number)
{
    uint32_t big_endian = htonl((uint32_t)number);
    memcpy(bytes, &big_endian, sizeof big_endian);
}

/* Frames the `size` bytes that stand at chunk + CHUNK_HEAD, and returns the chunk's size. */
static size_t frame_chunk(uint8_t *chunk, const char type[4], size_t size)
{
    store_number(chunk, size);
    memcpy(chunk + 4, type, 4);
    store_number(chunk + CHUNK_HEAD + size, crc32(0, chunk + 4, (uInt)size + 4));
    return CHUNK_HEAD + size + CHUNK_TAIL;
}

static gn_status write_small_chunk(gn_image_writer *writer, const char type[4], const void *data,
                                   size_t size)
{
    uint8_t chunk[32];
    memcpy(chunk + CHUNK_HEAD, data, size);
    return gn_output_append(&writer->file, chunk, frame_chunk(chunk, type, size));
}

static inline int16_t magnitude(int16_t value)
{
    int16_t negated = (int16_t)-value;
    return (int16_t)(value > negated ? value : negated);
}

/* Under a row of zeros, Paeth's predictor is the pixel to the left: the Sub filter. */
static void filter_row(const png_state *png, const uint8_t *row, const uint8_t *above,
                       uint8_t *restrict filtered)
{
    const uint8_t *left = row - png->pixel_bytes, *diagonal = above - png->pixel_bytes;
    for (size_t i = 0, count = png->row_bytes; i < count; i++) {
        uint8_t a = left[i], b = above[i], c = diagonal[i];
        int16_t from_a = magnitude((int16_t)(b - c)), from_b = magnitude((int16_t)(a - c));
        int16_t from_c = magnitude((int16_t)(a + b - 2 * c));
        uint8_t other = from_b <= from_c ? b : c;
        int16_t from_other = (int16_t)(from_b <= from_c ? from_b : from_c);
        filtered[i] = (uint8_t)(row[i] - (from_a <= from_other ? a : other));
    }
}

/* zlib allocates from the thread's scratch, since a parallel loop may not use the context. */
typedef struct arena {
    uint8_t *next, *end;
} arena;

static void *take(void *opaque, uInt count, uInt size)
{
    arena *memory = opaque;
    size_t bytes = gn_divide_up((size_t)count * size, GN_ALIGNMENT) * GN_ALIGNMENT;
    if (bytes > (size_t)(memory->end - memory->next))
        return NULL;
    memory->next += bytes;
    return memory->next - bytes;
}

static void keep(void *opaque, void *block)
{
    (void)opaque;
    (void)block;
}

/* Filtered pictures hold runs but few other repeats, so Z_RLE is both fast and small. */
static size_t compress_strip(z_stream *stream, uint8_t *chunk, size_t room)
{
    stream->zalloc = take;
    stream->zfree = keep;
    stream->next_out = chunk + CHUNK_HEAD;
    stream->avail_out = (uInt)(room - CHUNK_HEAD - CHUNK_TAIL);
    if (deflateInit2(stream, 1, Z_DEFLATED, -MAX_WBITS, 8, Z_RLE) != Z_OK ||
        deflate(stream, Z_SYNC_FLUSH) != Z_OK || stream->avail_out == 0)
        return 0;
    return frame_chunk(chunk, "IDAT", stream->total_out);
}

static void encode_strip(void *data, size_t index, void *scratch)
{
    const gn_image_writer *writer = data;
    const png_state *png = writer->state;
    arena memory = {scratch, (uint8_t *)scratch + DEFLATE_MEMORY};
    size_t line_room = MARGIN + png->row_bytes;
    uint8_t *lines = memset(memory.end, 0, 2 * line_room), *filtered = lines + 2 * line_room;

    size_t first = index * png->strip_rows, size = 0;
    size_t count = gn_size_min(png->strip_rows, png->row_count - first);
    for (size_t y = 0; y < count; y++, size += 1 + png->row_bytes) {
        uint8_t *row = lines + y % 2 * line_room + MARGIN;
        if (png->picture)
            memcpy(row, png->picture->pixels + (first + y) * png->row_bytes, png->row_bytes);
        else
            gn_image_encode_row(&writer->layout, &png->srgb,
                                png->rows + (first + y) * writer->row_floats, row);
        filtered[size] = y ? FILTER_PAETH : FILTER_SUB;
        filter_row(png, row, lines + (y + 1) % 2 * line_room + MARGIN, filtered + size + 1);
    }
    z_stream stream = {.next_in = filtered, .avail_in = (uInt)size, .opaque = &memory};
    png->strips[index] =
        (strip){compress_strip(&stream, png->chunks + index * png->chunk_room, png->chunk_room),
                size, adler32(1, filtered, (uInt)size)};
}

static gn_status end_png(gn_image_writer *writer)
{
    const png_state *png = writer->state;
    uint8_t trailer[6] = {0x03, 0x00}; /* an empty last block, then the checksum */
    store_number(trailer + 2, png->checksum);
    GN_TRY(write_small_chunk(writer, "IDAT", trailer, sizeof trailer));
    return write_small_chunk(writer, "IEND", "", 0);
}

static gn_status append_png(gn_image_writer *writer, const float *rows, size_t count)
{
    gn_context *context = writer->file.context;
    png_state *png = writer->state;
    png->rows = rows;
    png->row_count = count;
    gn_loop loop = {
        .body = encode_strip,
        .data = writer,
        .count = gn_divide_up(count, png->strip_rows),
        .scratch_size = DEFLATE_MEMORY + (png->strip_rows + 2) * (MARGIN + png->row_bytes),
    };
    GN_TRY(GN_RESERVE(context, png->strips, loop.count));
    GN_TRY(GN_RESERVE(context, png->chunks, loop.count * png->chunk_room));
    GN_TRY(gn_parallel_for(context, &loop));

    for (size_t i = 0; i < loop.count; i++) {
        const strip *part = &png->strips[i];
        if (part->chunk_size == 0)
            return GN_FAIL(context, GN_ERROR_FILE, "cannot write %s: zlib failed",
                           writer->file.path);
        png->checksum =
            adler32_combine(png->checksum, part->checksum, (z_off_t)part->filtered_size);
        GN_TRY(
            gn_output_append(&writer->file, png->chunks + i * png->chunk_room, part->chunk_size));
    }
    return writer->rows_done + count == writer->layout.height ? end_png(writer) : GN_OK;
}

static gn_status begin_png(gn_image_writer *writer)
{
    const gn_image_layout *layout = &writer->layout;
    png_state *png = writer->state;
    gn_srgb_tabulate(&png->srgb);
    png->pixel_bytes = layout->content == GN_IMAGE_ALPHA ? 4 : gn_image_channels(layout->content);
    if (png->picture)
        png->pixel_bytes = png->picture->channels;
    png->row_bytes = png->pixel_bytes * layout->width;
    png->strip_rows = gn_divide_up(STRIP_BYTES, png->row_bytes);
    png->chunk_room = compressBound(png->strip_rows * (1 + png->row_bytes)) + FLUSH_BYTES;
    png->checksum = 1;

    static const uint8_t colour_types[] = {[1] = 0, [3] = 2, [4] = 6}; /* grey, RGB, RGBA */
    uint8_t header[13] = {[8] = 8, [9] = colour_types[png->pixel_bytes]};
    store_number(header, layout->width);
    store_number(header + 4, layout->height);
    GN_TRY(gn_output_append(&writer->file, "\x89PNG\r\n\x1a\n", 8));
    GN_TRY(write_small_chunk(writer, "IHDR", header, sizeof header));
    if (layout->content == GN_IMAGE_COLOR)
        GN_TRY(write_small_chunk(writer, "sRGB", "\0", 1));
    return write_small_chunk(writer, "IDAT", "\x78\x01", 2); /* the zlib header */
}

static void release_png(gn_image_writer *writer)
{
    png_state *png = writer->state;
    gn_release(writer->file.context, png->strips);
    gn_release(writer->file.context, png->chunks);
}

const gn_image_encoder gn_png_encoder = {
    .extension = "png",
    .state_size = sizeof(png_state),
    .begin = begin_png,
    .append = append_png,
    .release = release_png,
};

/* The writer's file is open. No colour space is named, so browsers hand scripts the same bytes. */
static gn_status encode_picture(gn_image_writer *writer, const gn_picture *picture)
{
    png_state png = {.picture = picture};
    writer->layout = (gn_image_layout){
        .width = picture->width, .height = picture->height, .content = GN_IMAGE_SHARE};
    GN_TRY(gn_image_check_layout(writer->file.context, &writer->layout));
    writer->state = &png;
    gn_status status = begin_png(writer);
    if (status == GN_OK)
        status = append_png(writer, NULL, picture->height);
    release_png(writer);
    writer->state = NULL;
    return status;
}

#else
const gn_image_encoder gn_png_encoder = {.extension = "png", .missing_package = "zlib1g-dev"};

static gn_status encode_picture(gn_image_writer *writer, const gn_picture *picture)
{
    (void)picture;
    return GN_FAIL_WITHOUT(writer->file.context, writer->file.path, "PNG", "zlib1g-dev");
}
#endif

gn_status gn_png_encode(gn_context *context, const gn_picture *picture, gn_file *png)
{
    gn_image_writer writer = {.file = {.context = context, .is_in_memory = true, .path = "a PNG"}};
    gn_status status = encode_picture(&writer, picture);
    *png = status == GN_OK ? (gn_file){writer.file.memory, writer.file.size} : (gn_file){0};
    if (status != GN_OK)
        gn_release(context, writer.file.memory);
    return status;
}

gn_status gn_png_write(gn_context *context, const char *path, const gn_picture *picture)
{
    gn_image_writer writer = {0};
    gn_status status = gn_output_open(context, path, &writer.file);
    if (status == GN_OK)
        status = encode_picture(&writer, picture);
    if (status == GN_OK)
        status = gn_output_commit(&writer.file);
    gn_output_close(&writer.file);
    return status;
}
