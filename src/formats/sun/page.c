/* A sun job as a page. Its pictures are planes of a byte a pixel, deflated, which pages/sun.js
 * colours. A plane of frames holds eight times of day, which differ little and so pack well. */
#include "formats/sun/files.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/text.h"
#include "formats/export/page.h"
#include "jobs/sun/views/paint.h"

#include <stdio.h>
#include <string.h>

#if GN_HAVE_ZLIB
#include <zlib.h>

enum {
    MOST_POINTS = 20000,
    PACKING_LEVEL = 4
};

static const char style[] = {
#include "src/formats/pages/sun.css.inc"
};
static const char body[] = {
#include "src/formats/pages/sun.html.inc"
};
static const char script[] = {
#include "src/formats/pages/sun.js.inc"
};

typedef struct author {
    const gn_sun_job *job;
    gn_page *page;
    gn_sun_key keys[GN_MAX_SUN_LAYERS];
    uint8_t *paints, *packed;
} author;

static gn_status put_plane(author *out, const char *key, const uint8_t *bytes, size_t size)
{
    uLongf packed_size = compressBound(size);
    GN_TRY(GN_RESERVE(out->job->context, out->packed, packed_size));
    if (compress2(out->packed, &packed_size, bytes, size, PACKING_LEVEL) != Z_OK)
        return GN_FAIL(out->job->context, GN_ERROR_MEMORY, "out of memory");
    gn_page_bytes(out->page, key, "application/zlib", out->packed, packed_size);
    return GN_OK;
}

static void put_pair(gn_page *page, const char *key, gn_vec3 pair)
{
    gn_page_open(page, key, '[');
    gn_page_number(page, NULL, round(1000 * pair.x) / 1000);
    gn_page_number(page, NULL, round(1000 * pair.y) / 1000);
    gn_page_close(page, ']');
}

static void put_lines(gn_page *page, const char *key, const char *const *lines, size_t count)
{
    gn_page_open(page, key, '[');
    for (size_t i = 0; i < count; i++)
        gn_page_string(page, NULL, lines[i]);
    gn_page_close(page, ']');
}

static void put_value(gn_page *page, const char *key, const gn_sun_layer *layer, double value)
{
    char text[GN_PHRASE_SIZE];
    gn_sun_phrase_value(layer, value, text);
    gn_page_string(page, key, text);
}

static void put_layer(const author *out, size_t index)
{
    gn_page *page = out->page;
    const gn_sun_layer *layer = &out->job->layers[index];
    const gn_sun_key *key = &out->keys[index];
    gn_page_open(page, NULL, '{');
    gn_page_string(page, "name", layer->name);
    gn_page_string(page, "title",
                   gn_sun_measure_title(layer->measure, out->job->period->is_instant));
    gn_page_string(page, "unit", gn_sun_key_unit(layer));
    gn_page_number(page, "stage", layer->stage);
    put_value(page, "mean", layer, layer->mean);
    const gn_sun_layer *unbuilt = out->job->report.unbuilt_layers;
    put_value(page, "max", layer, unbuilt ? unbuilt[index].max : layer->max);
    gn_page_string(page, "where", unbuilt ? " outside the proposal" : "");
    gn_page_number(page, "passing", layer->passing);
    char share[GN_PHRASE_SIZE];
    gn_sun_phrase_share(out->job, layer->nonzero, share);
    gn_page_string(page, "nonzero", share);
    gn_page_open(page, "colors", '[');
    for (size_t paint = 0; paint < GN_PAINT_COUNT; paint++)
        gn_page_number(page, NULL, key->colors[paint]);
    gn_page_close(page, ']');
    gn_page_close(page, '}');
}

/* Each view has its own, so that a tall wall's loss does not wash out that of the ground. */
static void put_legend(const author *out, const gn_sun_layer *layer, const gn_sun_key *key)
{
    gn_page *page = out->page;
    gn_page_open(page, NULL, '{');
    gn_page_number(page, "rule", (out->job->report.required - key->low) / (key->high - key->low));
    gn_page_open(page, "readings", '[');
    for (int paint = 0; paint <= GN_PAINT_TOP; paint++)
        put_value(page, NULL, layer, key->low + (key->high - key->low) * paint / GN_PAINT_TOP);
    gn_page_close(page, ']');
    gn_page_open(page, "ticks", '[');
    for (int i = 0; key->low + i * key->tick < key->high + 1e-9; i++) {
        char label[GN_PHRASE_SIZE];
        gn_sun_key_label(layer, key->low + i * key->tick, label);
        gn_page_open(page, NULL, '[');
        gn_page_number(page, NULL, i * key->tick / (key->high - key->low));
        gn_page_string(page, NULL, label);
        gn_page_close(page, ']');
    }
    gn_page_close(page, ']');
    gn_page_close(page, '}');
}

static void put_frame(const author *out, size_t frame)
{
    const gn_sun_job *job = out->job;
    char text[GN_PHRASE_SIZE];
    gn_page_open(out->page, NULL, '{');
    gn_sun_phrase_date(job->period, job->frames[frame].start, text);
    gn_page_string(out->page, "date", text);
    gn_sun_phrase_clock(job->frames[frame].clock, text);
    gn_page_string(out->page, "time", text);
    gn_page_number(out->page, "day", job->frames[frame].day);
    gn_sun_position sun;
    gn_vec3 heading = gn_sun_frame_heading(job, frame, &sun);
    gn_page_number(out->page, "azimuth", sun.azimuth);
    gn_page_number(out->page, "elevation", sun.elevation);
    gn_page_open(out->page, "headings", '[');
    for (size_t view = 0; view < job->view_count; view++)
        put_pair(out->page, NULL, gn_sun_view_direction(&job->views[view], heading));
    gn_page_close(out->page, ']');
    gn_page_close(out->page, '}');
}

static void put_intervals(const author *out, const gn_sun_point *point, size_t stage)
{
    const gn_period *period = out->job->period;
    const gn_moment *first = period->moments;
    gn_page_open(out->page, NULL, '[');
    for (size_t i = 0; i < point->interval_counts[stage]; i++) {
        gn_sun_interval interval = point->intervals[stage][i];
        char text[GN_SUN_INTERVAL_SIZE];
        gn_sun_interval_format(period, interval, text);
        gn_page_open(out->page, NULL, '[');
        gn_page_number(out->page, NULL, first->clock + (interval.start - first->start) / 3600);
        gn_page_number(out->page, NULL, first->clock + (interval.end - first->start) / 3600);
        gn_page_string(out->page, NULL, text);
        gn_page_close(out->page, ']');
    }
    gn_page_close(out->page, ']');
}

static void put_point(const author *out, size_t i)
{
    const gn_sun_job *job = out->job;
    gn_page *page = out->page;
    gn_page_open(page, NULL, '{');
    put_lines(page, "labels", job->points[i].labels, job->report.label_count);
    gn_page_open(page, "spots", '[');
    for (const gn_sun_view *view = job->views; view < job->views + job->view_count; view++) {
        gn_vec3 spot = gn_transform_point(&view->from_site, job->samples.positions[i]);
        put_pair(page, NULL, view->shown && view->shown[i] == 0 ? (gn_vec3){NAN, NAN, 0} : spot);
    }
    gn_page_close(page, ']');
    gn_page_open(page, "results", '[');
    for (size_t layer = 0; layer < job->report.layer_count; layer++) {
        float value = job->values[layer * job->samples.count + i];
        gn_page_open(page, NULL, '{');
        gn_page_number(page, "paint", gn_sun_key_paint(&out->keys[layer], value));
        put_value(page, "text", &job->layers[layer], value);
        if (!isnan(job->layers[layer].passing) && !isnan(value))
            gn_page_flag(page, "passes", gn_sun_passes(job, value));
        gn_page_close(page, '}');
    }
    gn_page_close(page, ']');
    gn_page_open(page, "intervals", '[');
    bool has_day = job->report.has_intervals && !job->period->spans_days;
    for (size_t stage = 0; has_day && stage < job->stage_count; stage++)
        put_intervals(out, &job->points[i], stage);
    gn_page_close(page, ']');
    gn_page_close(page, '}');
}

static gn_status put_scenery(author *out, const gn_sun_scenery *scenery, size_t pixels)
{
    gn_page_open(out->page, NULL, '{');
    GN_TRY(put_plane(out, "cover", scenery->cover, pixels));
    GN_TRY(put_plane(out, "relief", scenery->relief, pixels));
    GN_TRY(
        put_plane(out, "frames", scenery->frames, pixels * gn_divide_up(out->job->frame_count, 8)));
    gn_page_close(out->page, '}');
    return GN_OK;
}

static gn_status put_view(author *out, const gn_sun_view *view)
{
    const gn_sun_job *job = out->job;
    size_t pixels = view->width * view->height;
    gn_page_open(out->page, NULL, '{');
    gn_page_string(out->page, "name", view->name);
    gn_page_number(out->page, "width", (double)view->width);
    gn_page_number(out->page, "height", (double)view->height);
    gn_page_number(out->page, "pixelWidth", view->pixel_width);
    gn_page_number(out->page, "pixelHeight", view->pixel_height);
    put_pair(out->page, "north", gn_sun_view_direction(view, job->sites[0]->site.footing.north));
    gn_page_open(out->page, "stages", '[');
    for (size_t stage = 0; stage < job->stage_count; stage++)
        GN_TRY(put_scenery(out, &view->stages[stage], pixels));
    gn_page_close(out->page, ']');
    GN_TRY(GN_RESERVE(job->context, out->paints, pixels));
    gn_sun_key keys[GN_MAX_SUN_LAYERS];
    gn_page_open(out->page, "legends", '[');
    for (size_t layer = 0; layer < job->report.layer_count; layer++) {
        gn_sun_key_make(job, view, layer, &keys[layer]);
        put_legend(out, &job->layers[layer], &keys[layer]);
    }
    gn_page_close(out->page, ']');
    gn_page_open(out->page, "layers", '[');
    for (size_t layer = 0; layer < job->report.layer_count; layer++) {
        gn_sun_paint_layer(job, view, layer, &keys[layer], out->paints);
        GN_TRY(put_plane(out, NULL, out->paints, pixels));
    }
    gn_page_close(out->page, ']');
    gn_page_close(out->page, '}');
    return GN_OK;
}

static void cut_folder(char *text, const char *path)
{
    const char *slash = path ? strrchr(path, '/') : NULL;
    size_t length = slash ? (size_t)(slash + 1 - path) : 0;
    for (char *at; length > 1 && (at = memmem(text, strlen(text), path, length));)
        memmove(at, at + length, strlen(at + length) + 1);
}

/* A page is handed to others, who have no business with its author's folders. */
static void put_assumptions(const author *out)
{
    const gn_sun_options *options = &out->job->options;
    const gn_assumptions *assumptions = &out->job->report.assumptions;
    gn_page_open(out->page, "assumptions", '[');
    for (size_t line = 0; line < assumptions->count; line++) {
        char text[2 * PATH_MAX];
        snprintf(text, sizeof text, "%s", assumptions->lines[line]);
        for (size_t i = 0; i < options->site.input_count; i++)
            cut_folder(text, options->site.inputs[i]);
        for (size_t i = 0; i < options->proposed_count; i++)
            cut_folder(text, options->proposed[i]);
        cut_folder(text, options->canopy);
        cut_folder(text, options->weather);
        cut_folder(text, options->points);
        gn_page_string(out->page, NULL, text);
    }
    gn_page_close(out->page, ']');
}

static void put_facts(const author *out, const char *site)
{
    const gn_sun_job *job = out->job;
    const gn_sun_report *report = &job->report;
    gn_page *page = out->page;
    char text[GN_PHRASE_SIZE];
    gn_page_string(page, "site", site);
    gn_sun_phrase_period(job, text);
    gn_page_string(page, "when", text);
    gn_sun_phrase_place(&job->period->place, text);
    gn_page_string(page, "where", text);
    gn_sun_phrase_receivers(job, text);
    gn_page_string(page, "receivers", text);
    gn_page_number(page, "daylight", job->period->is_instant ? NAN : report->daylight);
    gn_page_number(page, "elevation", report->sun.elevation);
    gn_page_number(page, "firstView", (double)job->first_view);
    gn_page_number(page, "required", report->required);
    put_lines(page, "findings", (const char *const *)report->findings.lines,
              report->findings.count);
    put_assumptions(out);
    put_lines(page, "labelNames", report->label_names, report->label_count);
    gn_page_number(page, "pointCount", job->points ? (double)report->count : 0);

    gn_page_open(page, "paints", '{');
    gn_page_number(page, "top", GN_PAINT_TOP);
    gn_page_number(page, "covers", GN_PAINT_COVERS);
    gn_page_number(page, "frames", GN_PAINT_FRAMES);
    gn_page_number(page, "rampRelief", GN_RAMP_RELIEF);
    gn_page_close(page, '}');
}

static gn_status compose(author *out, const char *path)
{
    const gn_sun_job *job = out->job;
    char site[GN_PHRASE_SIZE], title[2 * GN_PHRASE_SIZE] = "Sun study of ";
    gn_sun_name_site(job, site);
    gn_text_append(title, sizeof title, "%s", site);
    GN_TRY(gn_page_create(job->context, path, &(gn_page_parts){title, style, body, script},
                          &out->page));
    put_facts(out, site);
    gn_page_open(out->page, "layers", '[');
    for (size_t layer = 0; layer < job->report.layer_count; layer++) {
        gn_sun_key_make(job, NULL, layer, &out->keys[layer]);
        put_layer(out, layer);
    }
    gn_page_close(out->page, ']');
    gn_page_open(out->page, "frames", '[');
    for (size_t frame = 0; frame < job->frame_count; frame++)
        put_frame(out, frame);
    gn_page_close(out->page, ']');
    gn_page_open(out->page, "points", '[');
    for (size_t i = 0; job->points && i < gn_size_min(job->samples.count, MOST_POINTS); i++)
        put_point(out, i);
    gn_page_close(out->page, ']');
    gn_page_open(out->page, "views", '[');
    for (size_t view = 0; view < job->view_count; view++)
        GN_TRY(put_view(out, &job->views[view]));
    gn_page_close(out->page, ']');
    return gn_page_finish(out->page);
}

static gn_status write_page(const gn_sun_job *job, gn_sun_output *output)
{
    author out = {.job = job};
    gn_status status = compose(&out, output->path);
    gn_page_destroy(out.page);
    gn_release(job->context, out.paints);
    gn_release(job->context, out.packed);
    return status;
}
#else
static gn_status write_page(const gn_sun_job *job, gn_sun_output *output)
{
    return GN_FAIL_WITHOUT(job->context, output->path, "pages", "zlib1g-dev");
}
#endif

const gn_sun_format gn_sun_html = {{"html", "htm"},
                                   GN_SUN_NEEDS_VIEW | GN_SUN_NEEDS_ALL_VIEWS |
                                       GN_SUN_NEEDS_FRAMES | GN_SUN_NEEDS_VALUES,
                                   gn_page_check_path,
                                   .finish = write_page};
