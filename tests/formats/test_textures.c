/* The three image formats of textures, reached through a material of each kind of use. */
#include "models.h"

#include "base/memory.h"
#include "formats/io/file.h"

#include <stdio.h>

#if GN_HAVE_JPEG
#include <jpeglib.h>
#endif
#if GN_HAVE_WEBP
#include <webp/encode.h>
#endif

static gn_status try_texture(const char *statement)
{
    char text[128];
    snprintf(text, sizeof text, "newmtl a\n%s image\n", statement);
    test_write_text("a.mtl", text);
    return try_load(
        test_write_text("a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nvt 0 0\nf 1/1 1/1 1/1\n"));
}

static void notes_an_unknown_format(void **state)
{
    (void)state;
    test_write_text("image", "GIF89a");
    assert_fails(try_texture("map_Kd"), GN_OK, "not a PNG, JPEG or WebP");
    assert_int_equal(loaded()->materials->texture, GN_NONE);
    assert_fails(try_texture("map_d"), GN_ERROR_FORMAT, "not a PNG, JPEG or WebP");
}

#if GN_HAVE_PNG || GN_HAVE_JPEG || GN_HAVE_WEBP
static const uint8_t two_texels[8] = {200, 100, 50, 255, 200, 100, 50, 128};

static void assert_decodes(int last_alpha, int within, size_t cut)
{
    assert_ok(try_texture("map_Kd"));
    const gn_texture *texture = loaded()->textures;
    assert_int_equal(texture->width, 2);
    assert_int_equal(texture->height, 1);
    for (size_t i = 0; i < 7; i++)
        assert_near(texture->rgba[i], two_texels[i], within);
    assert_int_equal(texture->rgba[7], last_alpha);

    gn_file file;
    assert_ok(gn_file_read(models_context(), "image", &file));
    test_write_bytes("image", file.bytes, file.size - cut);
    gn_release(models_context(), file.bytes);
    assert_fails(try_texture("map_Kd"), GN_OK, "going on without the texture image");
    assert_fails(try_texture("map_d"), GN_ERROR_FORMAT, "cannot read the texture image");
}
#endif

#if GN_HAVE_PNG
static void decodes_png(void **state)
{
    (void)state;
    write_png("image", two_texels, 2);
    assert_decodes(128, 0, 24);
}
#endif

#if GN_HAVE_JPEG
static void decodes_jpeg(void **state)
{
    (void)state;
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    FILE *file = fopen("image", "wb");
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, file);
    jpeg.image_width = 2;
    jpeg.image_height = 1;
    jpeg.input_components = 4;
    jpeg.in_color_space = JCS_EXT_RGBA;
    jpeg_set_defaults(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    jpeg_write_scanlines(&jpeg, &(JSAMPROW){(JSAMPROW)two_texels}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    assert_int_equal(fclose(file), 0);
    assert_decodes(255, 3, 5);
}
#endif

#if GN_HAVE_WEBP
static void decodes_webp(void **state)
{
    (void)state;
    uint8_t *bytes;
    size_t size = WebPEncodeLosslessRGBA(two_texels, 2, 1, 8, &bytes);
    test_write_bytes("image", bytes, size);
    WebPFree(bytes);
    assert_decodes(128, 0, 6);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(notes_an_unknown_format),
#if GN_HAVE_PNG
        cmocka_unit_test(decodes_png),
#endif
#if GN_HAVE_JPEG
        cmocka_unit_test(decodes_jpeg),
#endif
#if GN_HAVE_WEBP
        cmocka_unit_test(decodes_webp),
#endif
    };
    return cmocka_run_group_tests(tests, models_set_up, models_tear_down);
}
