/* What reports are made with: pages and canvases. */
#include "base/memory.h"
#include "formats/export/page.h"
#include "formats/image/canvas.h"
#include "support/read_png.h"

static const gn_page_parts parts = {"</title>&", "", "<main></main>", ""};

static void a_page_keeps_text_out_of_its_markup(void **state)
{
    gn_page *page;
    assert_ok(gn_page_create(*state, "page.html", &parts, &page));
    gn_page_string(page, "name", "</script>\"\\\n");
    gn_page_open(page, "list", '[');
    gn_page_number(page, NULL, 0.25);
    gn_page_number(page, NULL, NAN);
    gn_page_flag(page, NULL, true);
    for (size_t size = 4; size <= 6; size++) /* the examples of RFC 4648 */
        gn_page_bytes(page, NULL, "a/b", "foobar", size);
    gn_page_close(page, ']');
    assert_ok(gn_page_finish(page));
    gn_page_destroy(page);

    const char *text = test_sandbox_get("page.html", NULL);
    assert_non_null(strstr(text, "<title>&#60;/title>&#38;</title>"));
    assert_non_null(strstr(text, "{\"name\":\"\\u003c/script>\\u0022\\u005c\\u000a\","
                                 "\"list\":[0.25,null,true,\"data:a/b;base64,Zm9vYg==\","
                                 "\"data:a/b;base64,Zm9vYmE=\",\"data:a/b;base64,Zm9vYmFy\"]}"));
}

static void a_page_that_fails_leaves_nothing(void **state)
{
    test_skip_without_png_writer();
    gn_page *page;
    assert_ok(gn_page_create(*state, "page.html", &parts, &page));
    gn_page_picture(page, "empty", &(gn_picture){.channels = 1});
    assert_fails(gn_page_finish(page), GN_ERROR_ARGUMENT, "needs a width");
    gn_page_destroy(page);
    assert_int_equal(test_sandbox_count(), 0);
}

static void a_canvas_holds_what_was_drawn(void **state)
{
    (void)state;
#if GN_HAVE_CAIRO && GN_HAVE_ZLIB
    gn_canvas *canvas;
    assert_ok(gn_canvas_create(*state, "canvas.png", 40, 20, 0xffffff, &canvas));
    gn_canvas_fill(canvas, (gn_area){0, 0, 2, 2}, 0x102030);
    gn_canvas_picture(canvas, (gn_area){2, 0, 4, 2}, &(gn_picture){2, 1, 1, (uint8_t[]){7, 9}});
    gn_lettering narrow = {.size = 14, .room = 30};
    gn_canvas_text(canvas, (gn_spot){0, 16}, &narrow, "Latin-1: caf\xe9");
    assert_in_range(gn_canvas_text_width(canvas, &narrow, "far too wide"), 20, 40);
    assert_ok(gn_canvas_write(canvas));
    gn_canvas_destroy(canvas);

    const uint8_t *pixels = test_sandbox_get_png("canvas.png", 40, 20, 4);
    assert_memory_equal(pixels + 4, "\x10\x20\x30\xff\7\7\7\xff\7\7\7\xff\11\11\11\xff", 16);
    size_t inked = 0;
    for (size_t i = 40 * 4; i < 40 * 20; i++)
        inked += pixels[4 * i] < 255;
    assert_true(inked > 10);
#else
    skip();
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandboxed_test(a_page_keeps_text_out_of_its_markup),
        sandboxed_test(a_page_that_fails_leaves_nothing),
        sandboxed_test(a_canvas_holds_what_was_drawn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
