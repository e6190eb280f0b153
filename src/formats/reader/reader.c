/* The steps that the readers of scene files share: messages, paths and the last checks. */
#include "formats/reader/reader.h"

#include "base/text.h"

#include <glob.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    MESSAGE_SIZE = 1536
};

void gn_text_disarm(char *text)
{
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = '?';
}

void gn_reader_report(const gn_reader *reader, gn_status status, const char *format, ...)
{
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    gn_text_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    gn_text_disarm(text);
    gn_report(reader->context, status, "%s%s%s", reader->path ? reader->path : "",
              reader->path ? ": " : "", text);
}

static void relay_message(void *user, gn_status status, const char *text)
{
    const gn_relay *relay = user;
    if (relay->blames_file && status == GN_ERROR_ARGUMENT)
        status = GN_ERROR_FORMAT;
    gn_reader_report(relay->reader, status, "%s%s%s", relay->place, *relay->place ? ": " : "",
                     text);
}

gn_context *gn_relay_open(gn_relay *relay, const gn_reader *reader, const char *format, ...)
{
    *relay = (gn_relay){.context.options = {.on_message = relay_message, .user = relay},
                        .reader = reader};
    va_list arguments;
    va_start(arguments, format);
    gn_text_vformat(relay->place, sizeof relay->place, format, arguments);
    va_end(arguments);
    return &relay->context;
}

/* How much of `base` comes before `name` in its path. */
static size_t folder_length(const char *base, const char *name)
{
    const char *slash = *name == '/' ? NULL : strrchr(base, '/');
    return slash ? gn_size_min((size_t)(slash + 1 - base), PATH_MAX - 1) : 0;
}

void gn_path_join(const char *base, const char *name, char path[PATH_MAX])
{
    size_t folder = folder_length(base, name);
    snprintf(path, PATH_MAX, "%.*s%s", (int)folder, base, name);
    for (char *c = path + folder; *c; c++)
        if (*c == '\\')
            *c = '/';
}

/* Corrects the letter case of `path` after its first `kept` bytes, if that makes it exist. */
static bool find_in_any_case(char path[PATH_MAX], size_t kept)
{
    char pattern[4 * PATH_MAX], *end = pattern;
    for (const char *c = path; *c; c++) {
        if ((size_t)(c - path) >= kept && gn_is_letter(*c))
            end += sprintf(end, "[%c%c]", *c, *c ^ ('a' ^ 'A'));
        else
            end += sprintf(end, strchr("\\*?[", *c) ? "\\%c" : "%c", *c);
    }
    *end = '\0';
    glob_t found;
    bool exists = glob(pattern, 0, NULL, &found) == 0;
    if (exists)
        snprintf(path, PATH_MAX, "%s", found.gl_pathv[0]);
    globfree(&found);
    return exists;
}

void gn_path_find(const char *base, const char *name, char path[PATH_MAX])
{
    gn_path_join(base, name, path);
    if (gn_file_exists(path) || find_in_any_case(path, folder_length(base, name)))
        return;
    const char *slash = strrchr(path, '/');
    if (!slash)
        return;
    char neighbour[PATH_MAX];
    gn_path_join(base, slash + 1, neighbour);
    if (!gn_file_exists(neighbour))
        find_in_any_case(neighbour, folder_length(base, ""));
    if (!gn_file_fault(neighbour))
        memcpy(path, neighbour, strlen(neighbour) + 1);
}

static void zero_unless_finite(float *values, size_t count)
{
    if (!values || gn_coordinates_find_bad(values, count) == count)
        return;
    for (size_t i = 0; i < count; i++)
        values[i] = gn_is_coordinate(values[i]) ? values[i] : 0;
}

gn_status gn_reader_take_mesh(const gn_reader *reader, gn_model_mesh *mesh, uint32_t *id)
{
    size_t triangles = mesh->triangle_count;
    if (triangles > GN_MAX_MESH_TRIANGLES) {
        gn_model_mesh_release(reader->context, mesh);
        return GN_READ_FAIL(reader, GN_ERROR_LIMIT, "a mesh has %zu triangles; the limit is %u",
                            triangles, GN_MAX_MESH_TRIANGLES);
    }
    zero_unless_finite(mesh->normals, 3 * mesh->vertex_count);
    zero_unless_finite(mesh->uvs, 2 * mesh->vertex_count);
    zero_unless_finite(mesh->second_uvs, 2 * mesh->vertex_count);
    zero_unless_finite(mesh->colors, 3 * mesh->vertex_count);
    return gn_model_take_mesh(reader->model, mesh, id);
}

gn_status gn_reader_show_mesh(const gn_reader *reader, gn_model_mesh *mesh)
{
    uint32_t id;
    GN_TRY(gn_reader_take_mesh(reader, mesh, &id));
    return gn_model_add_instance(reader->model, id, NULL);
}

bool gn_transform_is_usable(const gn_transform *transform)
{
    bool usable = true;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            usable &= gn_is_coordinate(transform->m[row][column]);
    return usable;
}

float gn_color_linear(double srgb)
{
    float value = gn_share_of(srgb);
    return value <= 0.04045f ? value / 12.92f : powf((value + 0.055f) / 1.055f, 2.4f);
}
