/* Writes animated WebP files. A frame keeps only the rectangle in which it differs from the one
 * before, and if it can, only the pixels there that changed. So frames compress independently,
 * several at once on the context's threads, and the file has exactly the frames that it was given.
 */
#include "base/maths.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "formats/io/file.h"
#include "formats/io/output.h"
#include "jobs/image.h"

#include <gnomon/film.h>

#include <string.h>

#if GN_HAVE_WEBP && GN_HAVE_WEBPMUX
#include <webp/encode.h>
#include <webp/mux.h>
#define HAS_WEBP 1
#else
#define HAS_WEBP 0
#endif

enum {
    MAX_WAITING = 8, /* frames that are compressed together */
    MAX_SECONDS = 3600,
    LOSSLESS_EFFORT = 1 /* of 9; more takes several times as long, for a few percent */
};

typedef struct film_frame {
    uint8_t *rgba;
    size_t left, top, width, height; /* of what changed */
    bool is_overlay;                 /* what did not change is transparent */
    int milliseconds;
    uint8_t *packed; /* libwebp's memory; NULL if compression failed */
    size_t packed_size;
} film_frame;

struct gn_film_writer {
    gn_film_options options;
    gn_srgb srgb;
    film_frame frames[MAX_WAITING + 1]; /* the last that was stored, then those that wait */
    size_t waiting, most_waiting;
    size_t frame_count, rows_done;
    double seconds; /* of all frames so far */
    bool is_open;   /* false after a failure, and once finished */
    struct WebPMux *mux;
    gn_output_file file;
};

#if HAS_WEBP

/* Clears the pixels that are as they were, if they are most of an opaque picture. */
static bool make_overlay(WebPPicture *picture, const uint8_t *now, const uint8_t *before,
                         size_t row_bytes)
{
    size_t width = (size_t)picture->width, height = (size_t)picture->height;
    size_t changed = 0, clear = 0;
    for (size_t y = 0; y < height; y++)
        for (size_t i = y * row_bytes; i < y * row_bytes + 4 * width; i += 4) {
            changed += memcmp(now + i, before + i, 4) != 0;
            clear += now[i + 3] != 255;
        }
    if (clear || 2 * changed > width * height)
        return false;
    for (size_t y = 0; y < height; y++, now += row_bytes, before += row_bytes) {
        uint32_t *row = picture->argb + y * (size_t)picture->argb_stride;
        for (size_t x = 0; x < width; x++)
            row[x] = memcmp(now + 4 * x, before + 4 * x, 4) != 0 ? row[x] : 0;
    }
    return true;
}

/* `before` is the last frame's pixels, or NULL. */
static void compress(film_frame *frame, const uint8_t *before, size_t row_bytes, uint32_t quality)
{
    WebPConfig config;
    WebPPicture picture;
    if (!WebPConfigInit(&config) || !WebPPictureInit(&picture))
        return;
    if (quality)
        config.quality = (float)quality;
    else
        WebPConfigLosslessPreset(&config, LOSSLESS_EFFORT);
    config.exact = !quality;

    WebPMemoryWriter memory;
    WebPMemoryWriterInit(&memory);
    picture.use_argb = !quality;
    picture.width = (int)frame->width;
    picture.height = (int)frame->height;
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = &memory;
    size_t corner = frame->top * row_bytes + 4 * frame->left;
    bool is_imported = WebPPictureImportRGBA(&picture, frame->rgba + corner, (int)row_bytes);
    frame->is_overlay = is_imported && before && !quality &&
                        make_overlay(&picture, frame->rgba + corner, before + corner, row_bytes);
    if (is_imported && WebPEncode(&config, &picture)) {
        frame->packed = memory.mem;
        frame->packed_size = memory.size;
    } else {
        WebPMemoryWriterClear(&memory);
    }
    WebPPictureFree(&picture);
}

/* Hands a compressed frame to the container. */
static bool store(gn_film_writer *writer, film_frame *frame)
{
    WebPMuxFrameInfo info = {.bitstream = {frame->packed, frame->packed_size},
                             .x_offset = (int)frame->left,
                             .y_offset = (int)frame->top,
                             .duration = frame->milliseconds,
                             .id = WEBP_CHUNK_ANMF,
                             .dispose_method = WEBP_MUX_DISPOSE_NONE,
                             .blend_method =
                                 frame->is_overlay ? WEBP_MUX_BLEND : WEBP_MUX_NO_BLEND};
    writer->mux = writer->mux ? writer->mux : WebPMuxNew();
    bool is_stored = frame->packed && WebPMuxPushFrame(writer->mux, &info, 1) == WEBP_MUX_OK;
    WebPFree(frame->packed);
    frame->packed = NULL;
    return is_stored;
}

static gn_status assemble(gn_film_writer *writer)
{
    const gn_image_layout *layout = &writer->options.layout;
    WebPMuxAnimParams forever = {.bgcolor = 0, .loop_count = 0};
    WebPData whole = {0};
    if (WebPMuxSetCanvasSize(writer->mux, (int)layout->width, (int)layout->height) != WEBP_MUX_OK ||
        WebPMuxSetAnimationParams(writer->mux, &forever) != WEBP_MUX_OK ||
        WebPMuxAssemble(writer->mux, &whole) != WEBP_MUX_OK)
        return GN_FAIL(writer->file.context, GN_ERROR_LIMIT,
                       "cannot write %s: it is too large for memory or for WebP's 4 GB",
                       writer->file.path);
    gn_status status = gn_output_append(&writer->file, whole.bytes, whole.size);
    WebPDataClear(&whole);
    return status;
}

#else
#define compress(frame, before, row_bytes, quality) (void)0
#define store(writer, frame) false
#define assemble(writer) GN_ERROR_UNSUPPORTED
#define WebPMuxDelete(mux) (void)0
#endif

/* WebP wants even offsets, and at least one pixel. */
static void find_change(film_frame *frame, const uint8_t *before, size_t width, size_t height)
{
    size_t left = width, right = 0, top = height, bottom = 0;
    for (size_t y = 0; y < height; y++) {
        const uint8_t *now = frame->rgba + 4 * y * width, *then = before + 4 * y * width;
        if (memcmp(now, then, 4 * width) == 0)
            continue;
        size_t first = 0, end = width;
        while (first < left && memcmp(now + 4 * first, then + 4 * first, 4) == 0)
            first++;
        while (end > right && memcmp(now + 4 * (end - 1), then + 4 * (end - 1), 4) == 0)
            end--;
        left = first;
        right = end;
        top = gn_size_min(top, y);
        bottom = y + 1;
    }
    frame->left = bottom ? left / 2 * 2 : 0;
    frame->top = bottom ? top / 2 * 2 : 0;
    frame->width = bottom ? right - frame->left : 1;
    frame->height = bottom ? bottom - frame->top : 1;
}

static void compress_waiting(void *data, size_t index, void *scratch)
{
    (void)scratch;
    gn_film_writer *writer = data;
    const gn_image_layout *layout = &writer->options.layout;
    film_frame *frame = &writer->frames[1 + index];
    const uint8_t *before = writer->frame_count - writer->waiting + index ? frame[-1].rgba : NULL;
    if (before)
        find_change(frame, before, layout->width, layout->height);
    compress(frame, before, 4 * layout->width, writer->options.quality);
}

static gn_status store_waiting(gn_film_writer *writer)
{
    gn_context *context = writer->file.context;
    GN_TRY(gn_parallel_for(
        context, &(gn_loop){.body = compress_waiting, .data = writer, .count = writer->waiting}));
    bool are_stored = true;
    for (size_t i = 1; i <= writer->waiting; i++)
        are_stored &= store(writer, &writer->frames[i]);

    film_frame last = writer->frames[writer->waiting];
    writer->frames[writer->waiting] = writer->frames[0];
    writer->frames[0] = last;
    writer->waiting = 0;
    return are_stored ? GN_OK
                      : GN_FAIL(context, GN_ERROR_MEMORY,
                                "cannot write %s: libwebp ran out of memory", writer->file.path);
}

/* The pixels of the frame that is being added, from its next row on. */
static gn_status next_rows(gn_film_writer *writer, size_t count, double seconds, uint8_t **rgba)
{
    gn_context *context = writer->file.context;
    const gn_image_layout *layout = &writer->options.layout;
    if (!writer->is_open || count > layout->height - writer->rows_done)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "%s cannot take %zu more rows",
                       writer->file.path, count);
    if (!(seconds > 0 && seconds <= MAX_SECONDS))
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "%s: a frame must last more than 0 and at most %d seconds, not %g",
                       writer->file.path, MAX_SECONDS, seconds);
    film_frame *frame = &writer->frames[1 + writer->waiting];
    GN_TRY(GN_RESERVE(context, frame->rgba, 4 * layout->width * layout->height));
    *rgba = frame->rgba + 4 * layout->width * writer->rows_done;
    return GN_OK;
}

static gn_status end_rows(gn_film_writer *writer, size_t count, double seconds)
{
    const gn_image_layout *layout = &writer->options.layout;
    writer->rows_done += count;
    if (writer->rows_done < layout->height)
        return GN_OK;
    film_frame *frame = &writer->frames[1 + writer->waiting];
    double start = round(1000 * writer->seconds);
    writer->seconds += seconds;
    *frame = (film_frame){.rgba = frame->rgba,
                          .width = layout->width,
                          .height = layout->height,
                          .milliseconds = (int)(round(1000 * writer->seconds) - start)};
    writer->rows_done = 0;
    writer->frame_count++;
    gn_status status = ++writer->waiting < writer->most_waiting ? GN_OK : store_waiting(writer);
    writer->is_open = status == GN_OK;
    return status;
}

gn_status gn_film_writer_add_rgba(gn_film_writer *writer, const uint8_t *rgba, double seconds)
{
    const gn_image_layout *layout = &writer->options.layout;
    uint8_t *pixels;
    GN_TRY(next_rows(writer, layout->height, seconds, &pixels));
    memcpy(pixels, rgba, 4 * layout->width * layout->height);
    return end_rows(writer, layout->height, seconds);
}

/* Spreads grey or RGB pixels to RGBA in place, from the end. */
static void widen(uint8_t *bytes, size_t width, size_t channels)
{
    size_t step = channels / 3;
    for (size_t x = width; x-- > 0;) {
        const uint8_t *from = bytes + channels * x;
        uint8_t pixel[4] = {from[0], from[step], from[2 * step], 255};
        memcpy(bytes + 4 * x, pixel, sizeof pixel);
    }
}

gn_status gn_film_writer_add_rows(gn_film_writer *writer, const float *rows, size_t count,
                                  double seconds)
{
    const gn_image_layout *layout = &writer->options.layout;
    size_t channels = gn_image_channels(layout->content);
    uint8_t *pixels;
    GN_TRY(next_rows(writer, count, seconds, &pixels));
    memset(pixels, 0, 4 * layout->width * count);
    for (size_t y = 0; y < count; y++, pixels += 4 * layout->width) {
        gn_image_encode_row(layout, &writer->srgb, rows + y * channels * layout->width, pixels);
        if (layout->content != GN_IMAGE_ALPHA)
            widen(pixels, layout->width, channels);
    }
    return end_rows(writer, count, seconds);
}

gn_status gn_film_writer_finish(gn_film_writer *writer)
{
    if (!writer->is_open || !writer->frame_count || writer->rows_done)
        return GN_FAIL(writer->file.context, GN_ERROR_ARGUMENT,
                       "%s lacks a frame or some of its rows, or was finished before",
                       writer->file.path);
    writer->is_open = false;
    GN_TRY(store_waiting(writer));
    GN_TRY(assemble(writer));
    return gn_output_commit(&writer->file);
}

bool gn_film_is_path(const char *path)
{
    return gn_path_has_extension(path, "webp");
}

gn_status gn_film_check_path(gn_context *context, const char *path)
{
    if (!gn_film_is_path(path))
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "%s: an animation's name must end in .webp",
                       path ? path : "NULL");
    if (!HAS_WEBP)
        return GN_FAIL_WITHOUT(context, path, "writing animations", "libwebp-dev");
    return gn_output_check(context, path);
}

gn_status gn_film_writer_create(gn_context *context, const char *path,
                                const gn_film_options *options, gn_film_writer **writer)
{
    *writer = NULL;
    GN_TRY(gn_film_check_path(context, path));
    GN_TRY(gn_image_check_layout(context, options ? &options->layout : NULL));
    if (options->layout.width > GN_MAX_FILM_SIDE || options->layout.height > GN_MAX_FILM_SIDE)
        return GN_FAIL(context, GN_ERROR_LIMIT, "%s: WebP allows at most %d pixels a side", path,
                       GN_MAX_FILM_SIDE);
    if (options->quality > 100)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "%s: the quality must be from 0 to 100", path);

    gn_film_writer *made = gn_allocate_zeroed(context, 1, sizeof *made);
    if (!made)
        return GN_ERROR_MEMORY;
    made->options = *options;
    made->most_waiting = gn_size_min(gn_context_threads(context), MAX_WAITING);
    made->is_open = true;
    gn_srgb_tabulate(&made->srgb);
    gn_status status = gn_output_open(context, path, &made->file);
    if (status == GN_OK)
        *writer = made;
    else
        gn_film_writer_destroy(made);
    return status;
}

void gn_film_writer_destroy(gn_film_writer *writer)
{
    if (!writer)
        return;
    gn_context *context = writer->file.context;
    gn_output_close(&writer->file);
    WebPMuxDelete(writer->mux);
    for (size_t i = 0; i < GN_COUNT(writer->frames); i++)
        gn_release(context, writer->frames[i].rgba);
    gn_release(context, writer);
}
