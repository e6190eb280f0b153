/* PNG, JPEG and WebP to 8-bit RGBA, told apart by their first bytes and not by their names. */
#include "formats/reader/texture_codec.h"

#include "formats/reader/png_header.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#if GN_HAVE_JPEG
#include <jpeglib.h>

#include <jerror.h>
#endif
#if GN_HAVE_WEBP
#include <webp/decode.h>
#endif

typedef gn_status decoder(const gn_file *image, gn_texture *texture, char *fault);

static gn_status damaged(char *fault, const char *cause)
{
    snprintf(fault, GN_CODEC_FAULT_SIZE, "%s", cause);
    return GN_ERROR_FORMAT;
}

#if GN_HAVE_PNG
static bool run_png(png_structp png, png_infop info, gn_file *unread, gn_texture *texture,
                    char *fault)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    gn_png_read_header(png, info, unread, fault);
    texture->width = png_get_image_width(png, info);
    texture->height = png_get_image_height(png, info);
    if (!texture->rgba)
        return true;
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT8_MAX, PNG_FILLER_AFTER);
    for (int passes = png_set_interlace_handling(png); passes > 0; passes--)
        for (size_t row = 0; row < texture->height; row++)
            png_read_row(png, texture->rgba + 4 * row * texture->width, NULL);
    return true;
}

static gn_status decode_png(const gn_file *image, gn_texture *texture, char *fault)
{
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    gn_file unread = *image;
    bool read = info && run_png(png, info, &unread, texture, fault);
    if (!info)
        damaged(fault, "libpng has no memory");
    png_destroy_read_struct(&png, &info, NULL);
    return read ? GN_OK : GN_ERROR_FORMAT;
}
#else
#define decode_png NULL
#endif

#if GN_HAVE_JPEG
/* A scan may take a few bytes, and visits the whole image. Encoders write about ten. */
#define MAX_JPEG_SCANS 100

typedef struct jpeg_reader {
    struct jpeg_decompress_struct jpeg; /* first, so that the handlers find the rest */
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
} jpeg_reader;

/* The library's own handlers would print and exit. */
static void escape_jpeg(j_common_ptr jpeg)
{
    longjmp(((jpeg_reader *)jpeg)->escape, 1);
}

static void escape_jpeg_if_cut_short(j_common_ptr jpeg, int level)
{
    if (level < 0 &&
        (jpeg->err->msg_code == JWRN_JPEG_EOF || jpeg->err->msg_code == JWRN_HIT_MARKER))
        escape_jpeg(jpeg);
}

static void limit_scans(j_common_ptr jpeg)
{
    if (((jpeg_reader *)jpeg)->jpeg.input_scan_number > MAX_JPEG_SCANS)
        escape_jpeg(jpeg);
}

static bool run_jpeg(jpeg_reader *reader, const gn_file *image, gn_texture *texture)
{
    struct jpeg_decompress_struct *jpeg = &reader->jpeg;
    if (setjmp(reader->escape))
        return false;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &reader->progress;
    jpeg_mem_src(jpeg, (const unsigned char *)image->bytes, image->size);
    jpeg_read_header(jpeg, TRUE);
    texture->width = jpeg->image_width;
    texture->height = jpeg->image_height;
    if (!texture->rgba)
        return true;
    jpeg->out_color_space = JCS_EXT_RGBA;
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = texture->rgba + 4 * (size_t)texture->width * jpeg->output_scanline;
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    return true;
}

static gn_status decode_jpeg(const gn_file *image, gn_texture *texture, char *fault)
{
    _Static_assert(JMSG_LENGTH_MAX <= GN_CODEC_FAULT_SIZE, "room for libjpeg's messages");
    jpeg_reader reader = {.progress.progress_monitor = limit_scans};
    reader.jpeg.err = jpeg_std_error(&reader.errors);
    reader.errors.error_exit = escape_jpeg;
    reader.errors.emit_message = escape_jpeg_if_cut_short;
    bool read = run_jpeg(&reader, image, texture);
    if (!read && reader.jpeg.input_scan_number > MAX_JPEG_SCANS)
        snprintf(fault, GN_CODEC_FAULT_SIZE, "it has over %d scans", MAX_JPEG_SCANS);
    else if (!read)
        reader.errors.format_message((j_common_ptr)&reader.jpeg, fault);
    jpeg_destroy_decompress(&reader.jpeg);
    return read ? GN_OK : GN_ERROR_FORMAT;
}
#else
#define decode_jpeg NULL
#endif

#if GN_HAVE_WEBP
static gn_status decode_webp(const gn_file *image, gn_texture *texture, char *fault)
{
    const uint8_t *bytes = (const uint8_t *)image->bytes;
    int width = 0, height = 0;
    bool read = WebPGetInfo(bytes, image->size, &width, &height);
    texture->width = (uint32_t)width;
    texture->height = (uint32_t)height;
    if (read && texture->rgba)
        read = WebPDecodeRGBAInto(bytes, image->size, texture->rgba,
                                  4 * (size_t)width * (size_t)height, 4 * width);
    return read ? GN_OK : damaged(fault, "the WebP image is damaged or cut short");
}
#else
#define decode_webp NULL
#endif

gn_status gn_texture_decode(const gn_file *image, gn_texture *texture,
                            char fault[GN_CODEC_FAULT_SIZE])
{
    static const struct {
        const char *signature, *package;
        decoder *decode;
    } codecs[] = {
        {"\x89PNG", "libpng-dev", decode_png},
        {"\xFF\xD8\xFF", "libjpeg-dev", decode_jpeg},
        {"RIFF", "libwebp-dev", decode_webp},
    };
    for (size_t i = 0; i < GN_COUNT(codecs); i++) {
        size_t length = strlen(codecs[i].signature);
        if (image->size < length || memcmp(image->bytes, codecs[i].signature, length) != 0)
            continue;
        if (codecs[i].decode)
            return codecs[i].decode(image, texture, fault);
        snprintf(fault, GN_CODEC_FAULT_SIZE,
                 "this build cannot decode it; install %s and build again", codecs[i].package);
        return GN_ERROR_UNSUPPORTED;
    }
    return damaged(fault, "it is not a PNG, JPEG or WebP image");
}
