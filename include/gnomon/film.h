/* Animated WebP files, written a frame at a time. A film plays in a loop. It appears whole, when
 * its writer finishes, or not at all. Part of libgnomon-tools. */
#ifndef GNOMON_FILM_H
#define GNOMON_FILM_H

#include <gnomon/image.h>

#define GN_MAX_FILM_SIDE 16383

typedef struct gn_film_options {
    gn_image_layout layout; /* the size of every frame, and what floats mean, as in a PNG */
    uint32_t quality;       /* 0: lossless; else lossy, from 1 (smallest) to 100 */
} gn_film_options;

/* Whether the path's extension is that of a film: ".webp", in any case. */
GN_API bool gn_film_is_path(const char *path);

/* Fails if no film could be written at `path`, and changes nothing. */
GN_API gn_status gn_film_check_path(gn_context *context, const char *path);

/* One thread at a time may use a writer. It holds the compressed film in memory. */
typedef struct gn_film_writer gn_film_writer;

GN_API gn_status gn_film_writer_create(gn_context *context, const char *path,
                                       const gn_film_options *options, gn_film_writer **writer);

/* Appends a frame of packed 8-bit sRGB and straight alpha, from the top row down, which is shown
 * for `seconds`: up to an hour. The file counts milliseconds, and their rounding does not add up.
 * Browsers slow down frames of 10 ms or less. */
GN_API gn_status gn_film_writer_add_rgba(gn_film_writer *writer, const uint8_t *rgba,
                                         double seconds);

/* Appends packed rows of floats, as gn_image_writer_append does. The last row of a frame ends it,
 * to be shown for `seconds`, and the next call starts another. */
GN_API gn_status gn_film_writer_add_rows(gn_film_writer *writer, const float *rows, size_t count,
                                         double seconds);

/* After the last frame, puts the file in place of any older one. */
GN_API gn_status gn_film_writer_finish(gn_film_writer *writer);

/* A writer that did not finish leaves nothing behind. */
GN_API void gn_film_writer_destroy(gn_film_writer *writer);

#endif
