/* Reads a PNG file back with libpng, for tests that link the tools. */
#ifndef TEST_SUPPORT_READ_PNG_H
#define TEST_SUPPORT_READ_PNG_H

#include "support/sandbox.h"

#if GN_HAVE_PNG && GN_HAVE_ZLIB
#include <png.h>
#endif

/* The file must have just this size and number of channels. Skips the test without libpng. */
static inline const uint8_t *test_sandbox_get_png(const char *name, size_t width, size_t height,
                                                  size_t channels)
{
    uint8_t *pixels = test_sandbox_allocate(width * height * channels);
#if GN_HAVE_PNG && GN_HAVE_ZLIB
    png_image image = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_file(&image, name));
    assert_int_equal(image.width, width);
    assert_int_equal(image.height, height);
    assert_int_equal(PNG_IMAGE_PIXEL_SIZE(image.format), channels);
    assert_true(png_image_finish_read(&image, NULL, pixels, 0, NULL));
    assert_int_equal(image.warning_or_error, 0);
#else
    (void)name;
    skip();
#endif
    return pixels;
}

static inline void test_skip_without_png_writer(void)
{
    if (!GN_HAVE_ZLIB)
        skip();
}

#endif
