/* What an image format provides to gn_image_writer. */
#ifndef GN_FORMATS_IMAGE_IMAGE_WRITER_H
#define GN_FORMATS_IMAGE_IMAGE_WRITER_H

#include "formats/io/file.h"
#include "formats/io/output.h"
#include "jobs/image.h"

#include <gnomon/image.h>

struct gn_image_writer {
    const struct gn_image_encoder *encoder;
    gn_image_layout layout;
    size_t row_floats;
    size_t rows_done; /* before the call to `append` that is running */
    bool is_open;     /* false after a failure, and once finished */
    void *state;      /* the encoder's: `state_size` bytes, zero at first */
    gn_output_file file;
};

/* An encoder ends its file when it is given the last row. */
typedef struct gn_image_encoder {
    const char *extension;
    const char *missing_package; /* NULL if this build can write the format */
    bool is_linear;
    size_t state_size;
    gn_status (*begin)(gn_image_writer *writer);
    gn_status (*append)(gn_image_writer *writer, const float *rows, size_t count);
    void (*release)(gn_image_writer *writer); /* optional; called even if `begin` failed */
} gn_image_encoder;

extern const gn_image_encoder gn_png_encoder, gn_exr_encoder, gn_npy_encoder;

/* A picture as a PNG: in memory, which the caller frees with gn_release, or as a file. */
gn_status gn_png_encode(gn_context *context, const gn_picture *picture, gn_file *png);
gn_status gn_png_write(gn_context *context, const char *path, const gn_picture *picture);

#endif
