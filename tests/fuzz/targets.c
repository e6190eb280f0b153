#include "fuzz/targets.h"

#include "formats/geo/height_text.h"
#include "formats/load/placement.h"
#include "formats/table/table.h"

#include <gnomon/advise.h>
#include <gnomon/animation.h>
#include <gnomon/solar.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Small inputs that ask for more memory are refused it, which keeps each run short. */
#define MOST_BYTES ((size_t)16 << 20)

#define REQUIRE(condition) require((condition), #condition)

static const gn_place place = {48.14, 11.57, 520};
static gn_context *context;
static char message[2048];

static void require(bool holds, const char *condition)
{
    if (holds)
        return;
    fprintf(stderr, "this does not hold: %s\nthe last failure: %s\n", condition, message);
    abort();
}

static void keep_message(void *user, gn_status status, const char *text)
{
    (void)user;
    if (status != GN_OK)
        snprintf(message, sizeof message, "%s", text);
}

const char *fuzz_message(void)
{
    return message;
}

static void *allocate(void *user, size_t bytes, size_t alignment)
{
    (void)user;
    void *memory;
    bool fits = !context || gn_context_memory(context) + bytes <= MOST_BYTES;
    return fits && posix_memalign(&memory, alignment, bytes) == 0 ? memory : NULL;
}

static void release(void *user, void *memory)
{
    (void)user;
    free(memory);
}

static void save(const char *path, const void *bytes, size_t size)
{
    remove(path); /* file systems flush a file that is cut short and written again */
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

static void check_model(const gn_model *model)
{
    for (size_t i = 0; i < model->mesh_count; i++) {
        const gn_model_mesh *mesh = &model->meshes[i];
        size_t corners = 3 * mesh->triangle_count;
        REQUIRE(gn_indices_find_bad(mesh->indices, corners, mesh->vertex_count) == corners);
        REQUIRE(mesh->material == GN_NONE || mesh->material < model->material_count);
    }
    gn_bounds bounds = gn_model_bounds(model);
    REQUIRE(gn_bounds_is_empty(bounds) || gn_vec3_is_finite(gn_bounds_size(bounds)));
}

static gn_status parse_scene(const char *path)
{
    gn_model *model;
    GN_TRY(gn_model_load(context, &path, 1, &(gn_load_options){.separates_bake = true}, &model));
    check_model(model);
    gn_scene *scene = NULL;
    gn_status status = gn_model_build_scene(model, &scene);
    for (size_t i = 0; status == GN_OK && i < gn_model_clip_count(model); i++) {
        gn_playback playback = {gn_model_clip(model, i).name, .time = 0.7, .shutter = 0.1};
        status = gn_model_pose(model, scene, &playback);
    }
    gn_scene_destroy(scene);
    gn_model_destroy(model);
    return status;
}

static gn_status parse_materials(const char *path)
{
    char text[256];
    int size = snprintf(text, sizeof text,
                        "mtllib %s\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 1\n"
                        "usemtl a\nf 1/1 2/1 3/1\nusemtl b\nf 1 2 3\n",
                        path);
    save("input.obj", text, (size_t)size);
    return parse_scene("input.obj");
}

static gn_status parse_table(const char *path)
{
    gn_table *table;
    gn_status as_points = gn_table_read(context, path, &table);
    gn_table_destroy(table);
    gn_place_labels labels = {0};
    gn_status as_places = gn_table_read_places(context, path, &labels, &table);
    size_t cells = 0;
    for (size_t i = 0; i < labels.size; i++)
        cells += labels.text[i] == '\0';
    REQUIRE(!table || cells == (table->points.width + 1) * labels.column_count);
    gn_table_destroy(table);
    gn_release(context, labels.text);
    return as_points == GN_OK ? GN_OK : as_places;
}

static gn_status parse_array(const char *path)
{
    gn_status as_table = parse_table(path), as_scene = parse_scene(path);
    return as_table == GN_OK ? GN_OK : as_scene;
}

static gn_status use_period(const gn_place *where, const char *const texts[4], const char *weather)
{
    gn_period_options options = gn_period_options_default();
    options.when = texts[0];
    options.zone = texts[1];
    options.between = texts[2];
    options.step = texts[3];
    gn_period *period;
    GN_TRY(gn_period_create(context, where, &options, &period));
    REQUIRE(period->moment_count > 0 && gn_vec3_is_finite(period->moments->sun));
    char time[GN_TIME_SIZE];
    gn_period_format_time(period, period->moments->start, time);
    gn_status status = weather ? gn_period_read_weather(period, weather) : GN_OK;
    gn_period_destroy(period);
    return status;
}

static gn_status parse_weather(const char *path)
{
    return use_period(&place, (const char *[]){"2027-03-21T10:00..12:00", "+01:00", NULL, "1h"},
                      path);
}

static gn_status parse_zone(const char *path)
{
    setenv("TZDIR", ".", true);
    gn_status status =
        use_period(&place, (const char *[]){"2027-03-28", path, "01:00..15:00", "6h"}, NULL);
    unsetenv("TZDIR");
    return status;
}

static gn_status parse_times(char *text)
{
    const char *lines[5];
    for (size_t i = 0; i < GN_COUNT(lines); i++) {
        const char *line = strsep(&text, "\n");
        lines[i] = line && *line ? line : NULL;
    }
    gn_place where = place;
    if (lines[4])
        GN_TRY(gn_place_parse(context, lines[4], &where));
    return use_period(&where, lines, NULL);
}

/* What Gnomon prints can be pasted back. */
static gn_status parse_spec(char *text)
{
    char printed[GN_SPEC_SIZE];
    gn_light light;
    gn_camera camera;
    gn_technique technique;
    if (gn_light_parse(context, text, &light) == GN_OK) {
        gn_light_format(&light, printed);
        REQUIRE(gn_light_parse(context, printed, &light) == GN_OK);
    } else if (gn_camera_parse(context, text, &camera) == GN_OK) {
        gn_camera_format(&camera, printed);
        REQUIRE(gn_camera_parse(context, printed, &camera) == GN_OK);
    } else if (gn_technique_parse(context, text, &technique) == GN_OK) {
        gn_technique_format(&technique, printed);
        REQUIRE(gn_technique_parse(context, printed, &technique) == GN_OK);
    } else if (gn_needs_parse(context, text, &(uint32_t){0}) != GN_OK) {
        return gn_placement_split(&(gn_reader){context}, text, &(gn_placement){0});
    }
    return GN_OK;
}

static gn_status parse_height(char *text)
{
    double metres = gn_height_parse(text, 1, 3);
    REQUIRE(isnan(metres) || (metres >= 0 && isfinite(metres)));
    return isnan(metres) ? GN_FAIL(context, GN_ERROR_FORMAT, "no height") : GN_OK;
}

static gn_status parse_copy(gn_status (*parse)(char *text), const void *bytes, size_t size)
{
    char *text = strndup(bytes, size);
    REQUIRE(text);
    gn_status status = parse(text);
    free(text);
    return status;
}

static gn_status dispatch(const char *extension, const void *bytes, size_t size)
{
    static const struct {
        const char *extension;
        gn_status (*parse_file)(const char *path);
        gn_status (*parse_text)(char *text);
    } targets[] = {{"csv", parse_table},
                   {"npy", parse_array},
                   {"mtl", parse_materials},
                   {"epw", parse_weather},
                   {"tzif", parse_zone},
                   {"when", .parse_text = parse_times},
                   {"spec", .parse_text = parse_spec},
                   {"height", .parse_text = parse_height},
                   {NULL, parse_scene}};
    size_t i = 0;
    while (targets[i].extension && strcmp(extension, targets[i].extension) != 0)
        i++;
    if (targets[i].parse_text)
        return parse_copy(targets[i].parse_text, bytes, size);
    char path[64];
    snprintf(path, sizeof path, "input.%s", extension);
    save(path, bytes, size);
    return targets[i].parse_file(path);
}

gn_status fuzz_parse(const char *extension, const void *bytes, size_t size)
{
    gn_context_options options = {
        .threads = 1, .on_message = keep_message, .allocator = {allocate, release}};
    REQUIRE(gn_context_create(&options, &context) == GN_OK);
    size_t held = gn_context_memory(context);
    *message = '\0';
    gn_status status = dispatch(extension, bytes, size);
    REQUIRE(status == GN_OK || *message);
    REQUIRE(gn_context_memory(context) == held);
    gn_context_destroy(context);
    context = NULL;
    return status;
}
