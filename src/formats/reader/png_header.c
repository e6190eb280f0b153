#include "formats/reader/png_header.h"

#if GN_HAVE_PNG
#include <stdio.h>
#include <string.h>

static void escape(png_structp png, const char *cause)
{
    snprintf(png_get_error_ptr(png), GN_CODEC_FAULT_SIZE, "%s", cause);
    png_longjmp(png, 1);
}

static void ignore(png_structp png, const char *warning)
{
    (void)png;
    (void)warning;
}

static void read_bytes(png_structp png, png_bytep bytes, size_t count)
{
    gn_file *unread = png_get_io_ptr(png);
    if (count > unread->size)
        png_error(png, "the file is truncated");
    memcpy(bytes, unread->bytes, count);
    unread->bytes += count;
    unread->size -= count;
}

void gn_png_read_header(png_structp png, png_infop info, gn_file *unread, char *fault)
{
    png_set_error_fn(png, fault, escape, ignore);
    /* Only the chunks that make pixels. A few megabytes of others can inflate to gigabytes. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_read_fn(png, unread, read_bytes);
    png_read_info(png, info);
}
#endif
