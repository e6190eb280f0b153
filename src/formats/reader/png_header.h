/* The start of reading a PNG image from memory, for textures and height fields alike. */
#ifndef GN_FORMATS_READER_PNG_HEADER_H
#define GN_FORMATS_READER_PNG_HEADER_H

#include "formats/reader/texture_codec.h"

#if GN_HAVE_PNG
#include <png.h>

/* As png_read_info, but silent and blind to gamma, profiles and text. `unread` shrinks as this and
 * later calls read from it. An error leaves its cause in `fault`, of GN_CODEC_FAULT_SIZE bytes, and
 * goes to png_jmpbuf. */
void gn_png_read_header(png_structp png, png_infop info, gn_file *unread, char *fault);
#endif

#endif
