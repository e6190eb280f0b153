/* Written images are read back with libpng and OpenEXR, and compared with what went in. */
#include "support/host.h"
#include "support/read_png.h"

#include <gnomon/image.h>

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#if GN_HAVE_OPENEXR
#include <openexr.h>
#endif

enum {
    WIDTH = 331,
    HEIGHT = 157
};

static const char *const names[] = {
    "a.npy",
#if GN_HAVE_ZLIB
    "a.png",
#endif
#if GN_HAVE_OPENEXR
    "a.exr",
#endif
};

/* Flat rows, then ramps, then noise that does not compress; from -0.25 to 1.25. */
static const float *make_picture(size_t channels)
{
    test_random random = {7};
    size_t count = channels * WIDTH * HEIGHT;
    float *values = test_sandbox_allocate(count * sizeof(float));
    for (size_t i = count / 3; i < count; i++)
        values[i] =
            (float)(i < count / 2 ? (double)(i % 1000) / 5000 : test_uniform(&random, -0.25, 1.25));
    return values;
}

/* Appends the rows in pieces of changing height. */
static gn_status write_image(gn_context *context, const char *name, gn_image_content content,
                             const float *values)
{
    gn_image_layout layout = {WIDTH, HEIGHT, content, {{-1, 0, 0}, {1, 1, 2}}};
    gn_image_writer *writer;
    gn_status status = gn_image_writer_create(context, name, &layout, &writer);
    for (size_t y = 0, rows = 1; status == GN_OK && y < HEIGHT; y += rows, rows = 3 * rows + 1)
        status = gn_image_writer_append(writer, values + y * WIDTH * gn_image_channels(content),
                                        gn_size_min(rows, HEIGHT - y));
    if (status == GN_OK)
        status = gn_image_writer_finish(writer);
    gn_image_writer_destroy(writer);
    return status;
}

static double clamp(double value)
{
    return fmin(fmax(value, 0), 1);
}

static void npy_keeps_every_float(void **state)
{
    const float *color = make_picture(3), *grey = make_picture(1);
    assert_ok(write_image(*state, "color.npy", GN_IMAGE_COLOR, color));
    assert_ok(write_image(*state, "grey.NPY", GN_IMAGE_ALPHA, grey));
    assert_memory_equal(test_sandbox_get_npy("color.npy", "(157, 331, 3)"), color,
                        sizeof(float[HEIGHT][WIDTH][3]));
    assert_memory_equal(test_sandbox_get_npy("grey.NPY", "(157, 331)"), grey,
                        sizeof(float[HEIGHT][WIDTH]));
}

static void png_color_follows_the_srgb_curve(void **state)
{
    test_skip_without_png_writer();
    const float *values = make_picture(3);
    assert_ok(write_image(*state, "a.png", GN_IMAGE_COLOR, values));
    const uint8_t *codes = test_sandbox_get_png("a.png", WIDTH, HEIGHT, 3);
    for (size_t i = 0; i < 3 * WIDTH * HEIGHT; i++) {
        double v = clamp(values[i]);
        assert_near(codes[i], 255 * (v <= 0.0031308 ? 12.92 * v : 1.055 * pow(v, 1 / 2.4) - 0.055),
                    0.61);
    }
}

static void png_data_has_no_curve(void **state)
{
    test_skip_without_png_writer();
    const float *values = make_picture(1), *vectors = make_picture(3);
    assert_ok(write_image(*state, "share.png", GN_IMAGE_SHARE, values));
    assert_ok(write_image(*state, "alpha.png", GN_IMAGE_ALPHA, values));
    assert_ok(write_image(*state, "vector.png", GN_IMAGE_VECTOR, vectors));
    const uint8_t *share = test_sandbox_get_png("share.png", WIDTH, HEIGHT, 1);
    const uint8_t *alpha = test_sandbox_get_png("alpha.png", WIDTH, HEIGHT, 4);
    const uint8_t *vector = test_sandbox_get_png("vector.png", WIDTH, HEIGHT, 3);
    for (size_t i = 0; i < WIDTH * HEIGHT; i++) {
        assert_near(share[i], 255 * clamp(values[i]), 0.501);
        assert_memory_equal(alpha + 4 * i, ((uint8_t[]){0, 0, 0, share[i]}), 4);
        assert_near(vector[3 * i], 255 * clamp((vectors[3 * i] + 1) / 2), 0.501);
        assert_near(vector[3 * i + 2], 255 * clamp(vectors[3 * i + 2] / 2), 0.501);
    }
}

#if GN_HAVE_OPENEXR
/* Reads the channels that `order` names, interleaved in that order. */
static const float *read_exr(const char *name, const char *order)
{
    size_t count = strlen(order);
    float *values = test_sandbox_allocate(count * sizeof(float[HEIGHT][WIDTH]));
    exr_context_t exr;
    assert_int_equal(exr_start_read(&exr, name, NULL), 0);
    for (int y = 0; y < HEIGHT; y += 16) {
        exr_chunk_info_t chunk;
        exr_decode_pipeline_t decoder = EXR_DECODE_PIPELINE_INITIALIZER;
        assert_int_equal(exr_read_scanline_chunk_info(exr, 0, y, &chunk), 0);
        assert_int_equal(exr_decoding_initialize(exr, 0, &chunk, &decoder), 0);
        assert_int_equal(decoder.channel_count, count);
        for (size_t i = 0; i < count; i++) {
            exr_coding_channel_info_t *channel = &decoder.channels[i];
            size_t place = strcspn(order, channel->channel_name);
            assert_true(place < count);
            channel->decode_to_ptr = (uint8_t *)(values + (size_t)y * WIDTH * count + place);
            channel->user_pixel_stride = (int32_t)(count * sizeof(float));
            channel->user_line_stride = WIDTH * channel->user_pixel_stride;
        }
        assert_int_equal(exr_decoding_choose_default_routines(exr, 0, &decoder), 0);
        assert_int_equal(exr_decoding_run(exr, 0, &decoder), 0);
        exr_decoding_destroy(exr, &decoder);
    }
    exr_finish(&exr);
    return values;
}

static void exr_keeps_every_float(void **state)
{
    const float *color = make_picture(3), *grey = make_picture(1);
    assert_ok(write_image(*state, "color.exr", GN_IMAGE_COLOR, color));
    assert_ok(write_image(*state, "depth.exr", GN_IMAGE_DEPTH, grey));
    assert_ok(write_image(*state, "alpha.exr", GN_IMAGE_ALPHA, grey));
    assert_memory_equal(read_exr("color.exr", "RGB"), color, sizeof(float[HEIGHT][WIDTH][3]));
    assert_memory_equal(read_exr("depth.exr", "Z"), grey, sizeof(float[HEIGHT][WIDTH]));
    const float *rgba = read_exr("alpha.exr", "RGBA");
    for (size_t i = 0; i < WIDTH * HEIGHT; i++)
        assert_memory_equal(rgba + 4 * i, ((float[]){0, 0, 0, grey[i]}), 4 * sizeof(float));
}
#endif

static void assert_only_the_older_file(const char *name)
{
    assert_int_equal(test_sandbox_count(), 1);
    assert_string_equal(test_sandbox_get(name, NULL), "older");
}

static void an_unfinished_image_leaves_the_older_file(void **state)
{
    for (size_t i = 0; i < GN_COUNT(names); i++) {
        test_write_text(names[i], "older");
        gn_image_writer *writer;
        gn_image_layout layout = {.width = WIDTH, .height = HEIGHT, .content = GN_IMAGE_SHARE};
        assert_ok(gn_image_writer_create(*state, names[i], &layout, &writer));
        assert_ok(gn_image_writer_append(writer, make_picture(1), 100));
        assert_fails(gn_image_writer_append(writer, make_picture(1), 100), GN_ERROR_ARGUMENT,
                     "rows");
        assert_fails(gn_image_writer_finish(writer), GN_ERROR_ARGUMENT, "lacks rows");
        gn_image_writer_destroy(writer);
        assert_only_the_older_file(names[i]);
        unlink(names[i]);
    }
}

static void a_full_disk_leaves_the_older_file(void **state)
{
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < GN_COUNT(names); i++) {
        test_write_text(names[i], "older");
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){20000, usual.rlim_max});
        gn_status status = write_image(*state, names[i], GN_IMAGE_COLOR, make_picture(3));
        setrlimit(RLIMIT_FSIZE, &usual);
        assert_fails(status, GN_ERROR_FILE, names[i]);
        assert_only_the_older_file(names[i]);
        unlink(names[i]);
    }
}

static void a_failed_allocation_leaves_nothing(void **state)
{
    (void)state;
    test_heap heap = {0};
    gn_context *context =
        test_context_create(&(gn_context_options){.allocator = test_heap_allocator(&heap)});
    const float *values = make_picture(1);
    for (size_t i = 0; i < GN_COUNT(names); i++) {
        for (size_t request = 1;; request++) {
            heap.refused_request = heap.requests + request;
            gn_status status = write_image(context, names[i], GN_IMAGE_SHARE, values);
            if (status == GN_OK)
                break;
            assert_int_equal(status, GN_ERROR_MEMORY);
            assert_int_equal(test_sandbox_count(), i);
        }
    }
    test_context_destroy(context);
}

static void a_replaced_file_keeps_its_links_and_permissions(void **state)
{
    test_write_text("real.npy", "older");
    assert_int_equal(chmod("real.npy", 0600) | symlink("real.npy", "link.npy"), 0);
    assert_ok(write_image(*state, "link.npy", GN_IMAGE_SHARE, make_picture(1)));
    test_sandbox_get_npy("real.npy", "(157, 331)");
    struct stat about;
    assert_true(stat("real.npy", &about) == 0 && (about.st_mode & 0777) == 0600);
    assert_true(lstat("link.npy", &about) == 0 && S_ISLNK(about.st_mode));
}

static void bad_paths_and_sizes_are_refused(void **state)
{
    assert_int_equal(mkdir("folder.npy", 0777) | mkfifo("pipe.npy", 0666), 0);
    assert_fails(gn_image_check_path(*state, "a.jpg", NULL), GN_ERROR_ARGUMENT,
                 ".png, .exr or .npy");
    assert_fails(gn_image_check_path(*state, "no/a.npy", NULL), GN_ERROR_FILE, "does not exist");
    assert_fails(gn_image_check_path(*state, "folder.npy", NULL), GN_ERROR_FILE, "is a folder");
    assert_fails(gn_image_check_path(*state, "pipe.npy", NULL), GN_ERROR_FILE, "regular");
    assert_ok(gn_image_check_path(*state, "a.npy", NULL));
    gn_image_writer *writer;
    assert_fails(gn_image_writer_create(*state, "a.npy",
                                        &(gn_image_layout){.width = 65537, .height = 1}, &writer),
                 GN_ERROR_LIMIT, "65536");
    assert_int_equal(test_sandbox_count(), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandboxed_test(npy_keeps_every_float),
        sandboxed_test(png_color_follows_the_srgb_curve),
        sandboxed_test(png_data_has_no_curve),
#if GN_HAVE_OPENEXR
        sandboxed_test(exr_keeps_every_float),
#endif
        sandboxed_test(an_unfinished_image_leaves_the_older_file),
        sandboxed_test(a_full_disk_leaves_the_older_file),
        sandboxed_test(a_failed_allocation_leaves_nothing),
        sandboxed_test(a_replaced_file_keeps_its_links_and_permissions),
        sandboxed_test(bad_paths_and_sizes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
