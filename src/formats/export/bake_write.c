/* A bake as images, or as a GLB file. */
#include "formats/export/bake_image.h"

#include "base/memory.h"
#include "formats/image/image_writer.h"
#include "jobs/bake/coverage.h"

#include <gnomon/glb.h>

#include <stdio.h>
#include <string.h>

#if GN_HAVE_JANSSON
#include "formats/glb/edit.h"
#endif

const char *const *gn_bake_slot_names(void)
{
    static const char *const names[] = {"auto", "occlusion", "color", NULL};
    return names;
}

gn_status gn_bake_picture(const gn_bake *bake, const gn_bake_layer *layer, gn_bake_coding coding,
                          gn_picture *picture)
{
    *picture =
        (gn_picture){bake->size, bake->size, coding == GN_BAKE_GREY ? 1 : layer->channels, NULL};
    size_t count = bake->size * bake->size * picture->channels;
    GN_TRY(GN_RESERVE(bake->model->context, picture->pixels, count));
    gn_srgb srgb;
    gn_srgb_tabulate(&srgb);
    float scale = (float)(1 / layer->white);
    for (size_t i = 0; i < count; i++) {
        float value =
            scale * (coding == GN_BAKE_GREY ? gn_layer_brightness(layer, i) : layer->values[i]);
        picture->pixels[i] = coding == GN_BAKE_SRGB ? gn_srgb_encode(&srgb, value)
                                                    : (uint8_t)gn_quantize(value, 255);
    }
    return GN_OK;
}

gn_status gn_bake_check_path(gn_context *context, const char *path, gn_bake_target target)
{
    if (gn_path_has_extension(path, "glb"))
        return gn_glb_check_path(context, path);
    if (!gn_path_has_extension(path, "png exr npy"))
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "%s: a bake's name must end in .glb, .png, .exr or .npy",
                       path ? path : "NULL");
    if (target == GN_BAKE_INTO_VERTICES)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "%s: only a .glb file holds vertex colours",
                       path);
    return gn_image_check_path(context, path, NULL);
}

/* In a PNG, light has the sRGB curve, and V has none. */
static gn_status write_layer(const gn_bake *bake, const gn_bake_layer *layer, const char *path)
{
    gn_context *context = bake->model->context;
    if (gn_path_has_extension(path, "png")) {
        bool is_light = bake->pass == GN_BAKE_LIGHT && layer == &bake->result;
        gn_picture picture;
        gn_status status =
            gn_bake_picture(bake, layer, is_light ? GN_BAKE_SRGB : GN_BAKE_LINEAR, &picture);
        if (status == GN_OK)
            status = gn_png_write(context, path, &picture);
        gn_release(context, picture.pixels);
        return status;
    }
    gn_image_layout layout = {bake->size, bake->size,
                              .content = layer->channels == 3 ? GN_IMAGE_COLOR : GN_IMAGE_SHARE};
    gn_image_writer *writer;
    GN_TRY(gn_image_writer_create(context, path, &layout, &writer));
    gn_status status = gn_image_writer_append(writer, layer->values, bake->size);
    if (status == GN_OK)
        status = gn_image_writer_finish(writer);
    gn_image_writer_destroy(writer);
    return status;
}

bool gn_bake_mask_path(const gn_bake *bake, const char *path, size_t light,
                       char name[GN_BAKE_PATH_SIZE])
{
    const char *extension = gn_path_extension(path);
    if (bake->pass != GN_BAKE_SHADOW || !bake->masks || light >= bake->light_count || !*extension ||
        gn_path_has_extension(path, "glb"))
        return false;
    snprintf(name, GN_BAKE_PATH_SIZE, "%.*s-%zu.%s", (int)(extension - 1 - path), path, light + 1,
             extension);
    return true;
}

static gn_status write_images(const gn_bake *bake, const char *path)
{
    char name[GN_BAKE_PATH_SIZE];
    for (size_t i = 0; gn_bake_mask_path(bake, path, i, name); i++)
        GN_TRY(write_layer(bake, &bake->masks[i], name));
    return write_layer(bake, &bake->result, path);
}

gn_status gn_bake_write(const gn_bake *bake, const char *path, const gn_bake_output *output)
{
    if (!bake || !bake->result.values)
        return GN_FAIL(bake ? bake->model->context : NULL, GN_ERROR_ARGUMENT,
                       "the bake has no result to write");
    GN_TRY(gn_bake_check_path(bake->model->context, path, bake->target));
#if GN_HAVE_JANSSON
    if (gn_path_has_extension(path, "glb"))
        return gn_glb_write_bake(bake, path, output ? output : &(gn_bake_output){0});
#endif
    (void)output;
    return write_images(bake, path);
}
