/* Image files, written a few rows at a time: PNG, EXR or NPY, as the path's extension says.
 * A file appears whole, when its writer finishes, or not at all. Part of libgnomon-tools. */
#ifndef GNOMON_IMAGE_H
#define GNOMON_IMAGE_H

#include <gnomon/context.h>

#define GN_MAX_IMAGE_SIDE 65536

/* What the floats of a pixel mean. EXR and NPY store them unchanged, and PNG in 8 bits. */
typedef enum gn_image_content {
    GN_IMAGE_COLOR,  /* linear red, green and blue; sRGB in a PNG */
    GN_IMAGE_SHARE,  /* one number from 0 to 1; grey in a PNG, with no curve */
    GN_IMAGE_ALPHA,  /* one number: the opacity of a black picture */
    GN_IMAGE_DEPTH,  /* one number */
    GN_IMAGE_VECTOR, /* x, y and z */
} gn_image_content;

typedef struct gn_image_layout {
    size_t width, height;
    gn_image_content content;
    gn_bounds range; /* the vectors, or in x the depths, that a PNG spreads from black to white */
} gn_image_layout;

/* The floats of one pixel: 1 or 3. */
GN_API uint32_t gn_image_channels(gn_image_content content);

/* Fails if no image could be written at `path`, and changes nothing. An extension of no known
 * format is GN_ERROR_ARGUMENT. `is_linear` says whether the format keeps floats; it may be NULL. */
GN_API gn_status gn_image_check_path(gn_context *context, const char *path, bool *is_linear);

/* One thread at a time may use a writer. */
typedef struct gn_image_writer gn_image_writer;

GN_API gn_status gn_image_writer_create(gn_context *context, const char *path,
                                        const gn_image_layout *layout, gn_image_writer **writer);

/* Appends packed rows, from the top down. */
GN_API gn_status gn_image_writer_append(gn_image_writer *writer, const float *rows, size_t count);

/* After the last row, puts the file in place of any older one. */
GN_API gn_status gn_image_writer_finish(gn_image_writer *writer);

/* A writer that did not finish leaves nothing behind. */
GN_API void gn_image_writer_destroy(gn_image_writer *writer);

#endif
