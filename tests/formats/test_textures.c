/* The three image formats of textures, reached through a material of each kind of use. */
#include "models.h"

#include "base/memory.h"
#include "formats/io/file.h"

#include <stdio.h>

#if GN_HAVE_PNG
#include <png.h>
#endif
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

/* libpng writes 16 bits with a chunk that says they are linear. No such chunk may be read. */
static void takes_a_pngs_samples_as_stored(void **state)
{
    (void)state;
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = 1, .height = 1, .format = PNG_FORMAT_LINEAR_Y};
    assert_true(png_image_write_to_file(&image, "image", 0, &(uint16_t){100 * 257}, 0, NULL));
    assert_ok(try_texture("map_Kd"));
    assert_memory_equal(loaded()->textures->rgba, ((uint8_t[]){100, 100, 100, 255}), 4);
}
#endif

#if GN_HAVE_JPEG
static void write_jpeg(bool is_progressive)
{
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
    if (is_progressive)
        jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    jpeg_write_scanlines(&jpeg, &(JSAMPROW){(JSAMPROW)two_texels}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    assert_int_equal(fclose(file), 0);
}

static void decodes_jpeg(void **state)
{
    (void)state;
    for (int is_progressive = 0; is_progressive < 2; is_progressive++) {
        write_jpeg(is_progressive);
        assert_decodes(255, 3, 5);
    }
}

static void refuses_a_jpeg_that_asks_much_and_holds_little(void **state)
{
    (void)state;
    gn_file file;
    write_jpeg(true);
    assert_ok(gn_file_read(models_context(), "image", &file));
    char *end = file.bytes + file.size - 2, *last_scan = end;
    while (memcmp(last_scan, "\xFF\xDA", 2) != 0)
        last_scan--;
    FILE *longer = fopen("image", "wb");
    fwrite(file.bytes, 1, file.size - 2, longer);
    for (int i = 0; i < 100; i++)
        fwrite(last_scan, 1, (size_t)(end - last_scan), longer);
    assert_int_equal(fclose(longer), 0);
    assert_fails(try_texture("map_d"), GN_ERROR_FORMAT, "over 100 scans");

    char *frame = memmem(file.bytes, file.size, "\xFF\xC2", 2);
    frame[5] = frame[7] = 1; /* 256 more rows and columns */
    test_write_bytes("image", file.bytes, file.size);
    gn_release(models_context(), file.bytes);
    assert_fails(try_texture("map_d"), GN_ERROR_FORMAT, "premature end");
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
        cmocka_unit_test(takes_a_pngs_samples_as_stored),
#endif
#if GN_HAVE_JPEG
        cmocka_unit_test(decodes_jpeg),
        cmocka_unit_test(refuses_a_jpeg_that_asks_much_and_holds_little),
#endif
#if GN_HAVE_WEBP
        cmocka_unit_test(decodes_webp),
#endif
    };
    return cmocka_run_group_tests(tests, models_set_up, models_tear_down);
}
