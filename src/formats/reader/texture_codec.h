/* The image formats that textures come in. */
#ifndef GN_FORMATS_READER_TEXTURE_CODEC_H
#define GN_FORMATS_READER_TEXTURE_CODEC_H

#include "formats/io/file.h"

#include <gnomon/model.h>

#define GN_CODEC_FAULT_SIZE 200

/* Decodes a PNG, JPEG or WebP image or, if `texture->rgba` is NULL, only sets its size. Safe on
 * any thread. If it fails, `fault` says why. */
gn_status gn_texture_decode(const gn_file *image, gn_texture *texture,
                            char fault[GN_CODEC_FAULT_SIZE]);

#endif
