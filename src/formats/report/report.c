/* Writes a comparison in the form that its path names. The page is drawn by pages/compare.js, from
 * the figures and grey pictures that are written here. */
#include "formats/report/sheet.h"

#include "base/memory.h"
#include "formats/export/page.h"
#include "formats/io/file.h"

#include <stdio.h>

static const char style[] = {
#include "src/formats/pages/compare.css.inc"
};
static const char body[] = {
#include "src/formats/pages/compare.html.inc"
};
static const char script[] = {
#include "src/formats/pages/compare.js.inc"
};

static void add_grey(gn_page *page, const char *key, const gn_subject *subject, uint8_t *pixels)
{
    gn_page_picture(page, key, &(gn_picture){subject->width, subject->height, 1, pixels});
}

static void add_subject(gn_page *page, const gn_subject *subject)
{
    char spec[GN_SPEC_SIZE];
    gn_page_string(page, "name", subject->name);
    gn_page_number(page, "width", (double)subject->width);
    gn_page_number(page, "height", (double)subject->height);
    gn_camera_format(&subject->camera, spec);
    gn_page_string(page, "camera", spec);
    gn_page_open(page, "lights", '[');
    for (size_t i = 0; i < subject->light_count; i++) {
        gn_light_format(&subject->lights[i], spec);
        gn_page_string(page, NULL, spec);
    }
    gn_page_close(page, ']');
}

static void add_measurement(gn_page *page, const gn_subject *subject, const gn_measurement *entry)
{
    const struct {
        const char *key;
        double value;
    } figures[] = {
        {"runs", entry->runs},
        {"prepare", entry->prepare_ms},
        {"query", entry->query_ms},
        {"memory", (double)entry->memory_bytes},
        {"error", entry->errors.mean},
        {"lit", entry->errors.false_lit},
        {"dark", entry->errors.false_dark},
        {"penumbra", entry->errors.penumbra},
        {"flicker", entry->flicker},
    };
    for (size_t i = 0; i < GN_COUNT(figures); i++)
        gn_page_number(page, figures[i].key, figures[i].value);
    gn_page_flag(page, "front", entry->is_on_front);
    const size_t worst[] = {entry->worst.x, entry->worst.y, entry->worst.width,
                            entry->worst.height};
    gn_page_open(page, "worst", '[');
    for (size_t i = 0; i < GN_COUNT(worst); i++)
        gn_page_number(page, NULL, (double)worst[i]);
    gn_page_close(page, ']');
    add_grey(page, "mask", subject, entry->mask);
}

static gn_status write_page(const gn_comparison *comparison, gn_palette *palettes, const char *path)
{
    const gn_subject *subject = &comparison->subject;
    char title[GN_SPEC_SIZE];
    snprintf(title, sizeof title, "Shadow techniques on %s", subject->name);
    gn_page *page;
    GN_TRY(gn_page_create(comparison->context, path, &(gn_page_parts){title, style, body, script},
                          &page));
    add_subject(page, subject);
    gn_page_string(page, "version", GN_VERSION);
    gn_page_string(page, "device", comparison->device);
    gn_page_string(page, "truthSpec", comparison->truth_spec);
    gn_page_number(page, "truthTime", comparison->truth_ms);
    gn_page_number(page, "falseBeyond", GN_FALSE_BEYOND);
    add_grey(page, "truth", subject, comparison->truth);
    add_grey(page, "relief", subject, comparison->relief);
    gn_page_picture(page, "palettes",
                    &(gn_picture){256, (size_t)256 * GN_PALETTE_COUNT, 3, (uint8_t *)palettes});

    gn_page_open(page, "techniques", '[');
    for (size_t i = 0; i < comparison->count; i++) {
        const gn_measurement *entry = &comparison->measurements[i];
        gn_page_open(page, NULL, '{');
        gn_page_string(page, "spec", entry->spec);
        if (*entry->refusal)
            gn_page_string(page, "refusal", entry->refusal);
        else
            add_measurement(page, subject, entry);
        gn_page_close(page, '}');
    }
    gn_page_close(page, ']');
    gn_status status = gn_page_finish(page);
    gn_page_destroy(page);
    return status;
}

gn_status gn_comparison_check_path(gn_context *context, const char *path)
{
    if (gn_page_is_path(path))
        return gn_page_check_path(context, path);
    if (gn_path_has_extension(path, "png"))
        return gn_sheet_check_path(context, path);
    return GN_FAIL(context, GN_ERROR_ARGUMENT, "%s: a report's name must end in .html or .png",
                   path ? path : "NULL");
}

gn_status gn_comparison_write(const gn_comparison *comparison, const char *path)
{
    gn_context *context = comparison ? comparison->context : NULL;
    if (!comparison || !comparison->truth)
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "a report needs a comparison that was made with `keeps_pictures`");
    GN_TRY(gn_comparison_check_path(context, path));
    gn_palette *palettes = NULL;
    GN_TRY(GN_RESERVE(context, palettes, GN_PALETTE_COUNT));
    for (gn_palette_kind kind = 0; kind < GN_PALETTE_COUNT; kind++)
        gn_palette_fill(kind, palettes[kind]);
    gn_status status =
        (gn_page_is_path(path) ? write_page : gn_sheet_write)(comparison, palettes, path);
    gn_release(context, palettes);
    return status;
}
