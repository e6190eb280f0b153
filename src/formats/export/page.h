/* One HTML page that holds all it needs. Its markup, style and script are files in pages/, which
 * the build embeds. All that varies is one JSON object, which the script finds as `data` and turns
 * into elements, so no text from a user's file is ever parsed as markup.
 *
 * The calls that add data return nothing: the first failure is reported and kept, and
 * gn_page_finish returns it. `key` names a value within an object, and is NULL within an array. */
#ifndef GN_FORMATS_EXPORT_PAGE_H
#define GN_FORMATS_EXPORT_PAGE_H

#include "jobs/image.h"

typedef struct gn_page gn_page;

/* pages/page.css and pages/page.js come before a page's own style and script. */
typedef struct gn_page_parts {
    const char *title; /* any text */
    const char *style, *body, *script;
} gn_page_parts;

/* Whether the name ends in .html or .htm. */
bool gn_page_is_path(const char *path);

/* Fails if no page with pictures could be written at `path`, and changes nothing. */
gn_status gn_page_check_path(gn_context *context, const char *path);

/* Begins the page, and opens its data object. The script must last until the page is finished. */
gn_status gn_page_create(gn_context *context, const char *path, const gn_page_parts *parts,
                         gn_page **page);

/* `bracket` is one of {[]}. */
void gn_page_open(gn_page *page, const char *key, char bracket);
void gn_page_close(gn_page *page, char bracket);

/* NULL, and a number that is not finite, become null. */
void gn_page_string(gn_page *page, const char *key, const char *text);
void gn_page_number(gn_page *page, const char *key, double number);
void gn_page_flag(gn_page *page, const char *key, bool truth);

/* Both add a data URI. A picture becomes a PNG. */
void gn_page_bytes(gn_page *page, const char *key, const char *media_type, const void *bytes,
                   size_t size);
void gn_page_picture(gn_page *page, const char *key, const gn_picture *picture);

/* Ends the page, and puts it in place of any older one. */
gn_status gn_page_finish(gn_page *page);

/* A page that was not finished leaves nothing behind. */
void gn_page_destroy(gn_page *page);

#endif
