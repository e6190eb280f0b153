/* Streams a page to its file. The page's policy forbids every request but data URIs, so it is the
 * same offline. Bytes that are not UTF-8 are left for the browser, which shows U+FFFD. */
#include "formats/export/page.h"

#include "base/memory.h"
#include "base/text.h"
#include "formats/image/image_writer.h"
#include "formats/io/file.h"

#include <math.h>
#include <stdio.h>

static const char shared_style[] = {
#include "src/formats/pages/page.css.inc"
};
static const char shared_script[] = {
#include "src/formats/pages/page.js.inc"
};

struct gn_page {
    gn_output_file file;
    gn_status status;
    const char *script;
    bool has_items; /* in the innermost open object or array */
    size_t buffered;
    char buffer[1 << 16];
};

static void flush(gn_page *page)
{
    if (page->status == GN_OK)
        page->status = gn_output_append(&page->file, page->buffer, page->buffered);
    page->buffered = 0;
}

static inline void put(gn_page *page, char character)
{
    if (page->buffered == sizeof page->buffer)
        flush(page);
    page->buffer[page->buffered++] = character;
}

static void put_text(gn_page *page, const char *text)
{
    for (; *text; text++)
        put(page, *text);
}

/* Writes by its code each character that means something to JSON or to HTML. */
static void put_escaped(gn_page *page, const char *text, bool is_json)
{
    for (; *text; text++) {
        unsigned code = (unsigned char)*text;
        char escape[8] = {*text};
        if (code < ' ' || code == '"' || code == '\\' || code == '<' || code == '&')
            snprintf(escape, sizeof escape, is_json ? "\\u%04x" : "&#%u;", code);
        put_text(page, escape);
    }
}

static void put_string(gn_page *page, const char *text)
{
    put(page, '"');
    put_escaped(page, text, true);
    put(page, '"');
}

static void begin_item(gn_page *page, const char *key)
{
    if (page->has_items)
        put(page, ',');
    page->has_items = true;
    if (key) {
        put_string(page, key);
        put(page, ':');
    }
}

bool gn_page_is_path(const char *path)
{
    return gn_path_has_extension(path, "html htm");
}

gn_status gn_page_check_path(gn_context *context, const char *path)
{
    if (gn_png_encoder.missing_package)
        return GN_FAIL_WITHOUT(context, path, "pages", gn_png_encoder.missing_package);
    return gn_output_check(context, path);
}

static void put_head(gn_page *page, const gn_page_parts *parts)
{
    put_text(page, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                   "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                   "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                   "img-src data: blob:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                   "<link rel=\"icon\" href=\"data:,\">\n<title>");
    put_escaped(page, parts->title, false);
    put_text(page, "</title>\n<style>\n");
    put_text(page, shared_style);
    put_text(page, parts->style);
    put_text(page, "</style>\n</head>\n<body>\n");
    put_text(page, parts->body);
    put_text(page, "<script type=\"application/json\" id=\"data\">{");
}

gn_status gn_page_create(gn_context *context, const char *path, const gn_page_parts *parts,
                         gn_page **page)
{
    gn_page *made = *page = gn_allocate_zeroed(context, 1, sizeof *made);
    if (!made)
        return GN_ERROR_MEMORY;
    made->script = parts->script;
    gn_status status = gn_output_open(context, path, &made->file);
    if (status == GN_OK) {
        put_head(made, parts);
    } else {
        gn_page_destroy(made);
        *page = NULL;
    }
    return status;
}

void gn_page_open(gn_page *page, const char *key, char bracket)
{
    begin_item(page, key);
    put(page, bracket);
    page->has_items = false;
}

void gn_page_close(gn_page *page, char bracket)
{
    put(page, bracket);
    page->has_items = true;
}

void gn_page_string(gn_page *page, const char *key, const char *text)
{
    begin_item(page, key);
    if (text)
        put_string(page, text);
    else
        put_text(page, "null");
}

void gn_page_number(gn_page *page, const char *key, double number)
{
    char text[GN_NUMBER_SIZE] = "null";
    if (isfinite(number))
        gn_number_format(number, text);
    begin_item(page, key);
    put_text(page, text);
}

void gn_page_flag(gn_page *page, const char *key, bool truth)
{
    begin_item(page, key);
    put_text(page, truth ? "true" : "false");
}

/* RFC 4648: four digits of six bits for each three bytes. */
static void put_base64(gn_page *page, const uint8_t *bytes, size_t size)
{
    static const char digits[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
    for (size_t first = 0; first < size; first += 3) {
        uint32_t bits = 0;
        for (size_t i = first; i < first + 3; i++)
            bits = bits << 8 | (i < size ? bytes[i] : 0);
        for (size_t i = 0; i < 4; i++)
            put(page, digits[first + i <= size ? bits >> (18 - 6 * i) & 63 : 64]);
    }
}

void gn_page_bytes(gn_page *page, const char *key, const char *media_type, const void *bytes,
                   size_t size)
{
    begin_item(page, key);
    put_text(page, "\"data:");
    put_text(page, media_type);
    put_text(page, ";base64,");
    put_base64(page, bytes, size);
    put(page, '"');
}

void gn_page_picture(gn_page *page, const char *key, const gn_picture *picture)
{
    gn_file png = {0};
    if (page->status == GN_OK)
        page->status = gn_png_encode(page->file.context, picture, &png);
    gn_page_bytes(page, key, "image/png", png.bytes, png.size);
    gn_release(page->file.context, png.bytes);
}

gn_status gn_page_finish(gn_page *page)
{
    put_text(page, "}</script>\n<script>\n");
    put_text(page, shared_script);
    put_text(page, page->script);
    put_text(page, "</script>\n</body>\n</html>\n");
    flush(page);
    return page->status == GN_OK ? gn_output_commit(&page->file) : page->status;
}

void gn_page_destroy(gn_page *page)
{
    if (!page)
        return;
    gn_output_close(&page->file);
    gn_release(page->file.context, page);
}
