/* Chooses an image format by extension, and keeps count of the rows. */
#include "formats/image/image_writer.h"

#include "base/memory.h"
#include "formats/io/file.h"
#include "jobs/image.h"

static const gn_image_encoder *const encoders[] = {&gn_png_encoder, &gn_exr_encoder,
                                                   &gn_npy_encoder};

static gn_status find_encoder(gn_context *context, const char *path, const gn_image_encoder **found)
{
    if (!path)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "the image's path is NULL");
    for (size_t i = 0; i < GN_COUNT(encoders); i++) {
        *found = encoders[i];
        if (!gn_path_has_extension(path, encoders[i]->extension))
            continue;
        if (encoders[i]->missing_package)
            return GN_FAIL_WITHOUT(context, path, "writing this format",
                                   encoders[i]->missing_package);
        return GN_OK;
    }
    return GN_FAIL(context, GN_ERROR_ARGUMENT, "%s: an image's name must end in .png, .exr or .npy",
                   path);
}

gn_status gn_image_check_path(gn_context *context, const char *path, bool *is_linear)
{
    const gn_image_encoder *encoder;
    GN_TRY(find_encoder(context, path, &encoder));
    if (is_linear)
        *is_linear = encoder->is_linear;
    return gn_output_check(context, path);
}

static gn_status start(gn_context *context, const char *path, gn_image_writer *writer)
{
    GN_TRY(gn_output_open(context, path, &writer->file));
    writer->state = gn_allocate_zeroed(context, 1, writer->encoder->state_size);
    return writer->state ? writer->encoder->begin(writer) : GN_ERROR_MEMORY;
}

gn_status gn_image_writer_create(gn_context *context, const char *path,
                                 const gn_image_layout *layout, gn_image_writer **writer)
{
    *writer = NULL;
    const gn_image_encoder *encoder;
    GN_TRY(find_encoder(context, path, &encoder));
    GN_TRY(gn_image_check_layout(context, layout));
    gn_image_writer *made = gn_allocate_zeroed(context, 1, sizeof *made);
    if (!made)
        return GN_ERROR_MEMORY;
    made->encoder = encoder;
    made->layout = *layout;
    made->row_floats = layout->width * gn_image_channels(layout->content);
    made->is_open = true;

    gn_status status = start(context, path, made);
    if (status == GN_OK)
        *writer = made;
    else
        gn_image_writer_destroy(made);
    return status;
}

gn_status gn_image_writer_append(gn_image_writer *writer, const float *rows, size_t count)
{
    if (!writer->is_open || count > writer->layout.height - writer->rows_done)
        return GN_FAIL(writer->file.context, GN_ERROR_ARGUMENT, "%s cannot take %zu more rows",
                       writer->file.path, count);
    gn_status status = count ? writer->encoder->append(writer, rows, count) : GN_OK;
    writer->rows_done += count;
    writer->is_open = status == GN_OK;
    return status;
}

gn_status gn_image_writer_finish(gn_image_writer *writer)
{
    if (!writer->is_open || writer->rows_done < writer->layout.height)
        return GN_FAIL(writer->file.context, GN_ERROR_ARGUMENT,
                       "%s lacks rows, or was finished before", writer->file.path);
    writer->is_open = false;
    return gn_output_commit(&writer->file);
}

void gn_image_writer_destroy(gn_image_writer *writer)
{
    if (!writer)
        return;
    gn_context *context = writer->file.context;
    if (writer->state && writer->encoder->release)
        writer->encoder->release(writer);
    gn_output_close(&writer->file);
    gn_release(context, writer->state);
    gn_release(context, writer);
}
