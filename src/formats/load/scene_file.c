/* Gnomon's own scene file: JSON that holds the same specs as a command line. */
#include "formats/load/load.h"
#include "formats/reader/json.h"
#include "model/animation/animation.h"

#include <string.h>

enum {
    VERSION = 1
};

static gn_status check_version(gn_json root)
{
    if (!gn_json_has(root, "gnomon"))
        return GN_JSON_FAIL(root, GN_ERROR_UNSUPPORTED,
                            "this is not a Gnomon scene file: it lacks \"gnomon\": %d", VERSION);
    size_t version = gn_json_size(root, "gnomon", VERSION);
    if (version > VERSION)
        return GN_JSON_FAIL(root, GN_ERROR_UNSUPPORTED,
                            "this scene file has version %zu, and needs a newer Gnomon: this one "
                            "reads version %d",
                            version, VERSION);
    return version ? root.document->status : GN_JSON_DAMAGED(root, "versions start at 1");
}

static gn_status check_keys(gn_json root)
{
    static const char *const keys[] = {"gnomon", "comment", "up",      "units",
                                       "inputs", "lights",  "cameras", NULL};
    gn_relay relay;
    gn_context *context = gn_relay_open(&relay, root.document->reader, "%s", "");
    for (size_t i = 0; gn_json_member(root.value, i); i++) {
        const char *key = gn_json_member(root.value, i)->key;
        size_t index;
        GN_TRY(gn_name_find(context, "key", key, keys, &index));
        if (strcmp(key, keys[index]) != 0)
            return GN_JSON_DAMAGED(root, "unknown key '%s'; did you mean '%s'?", key, keys[index]);
    }
    return GN_OK;
}

static gn_status read_choice(gn_json root, const char *key, const char *const *names, size_t *index)
{
    const char *word = gn_json_string(root, key, names[0]);
    GN_TRY(root.document->status);
    gn_relay relay;
    return gn_name_find(gn_relay_open(&relay, root.document->reader, "%s", key), "value", word,
                        names, index);
}

static gn_status spec_at(gn_json root, const char *key, size_t index, const char **spec)
{
    *spec = gn_json_string_or(gn_json_item(gn_json_find(root.value, key), index), NULL);
    return *spec ? GN_OK
                 : GN_JSON_DAMAGED(root, "%s[%zu] must be a string, as on the command line", key,
                                   index);
}

static gn_status read_inputs(gn_reader *reader, gn_json root)
{
    size_t up = 0, units = 0, count = gn_json_count(root, "inputs");
    GN_TRY(read_choice(root, "up", gn_up_names, &up));
    GN_TRY(read_choice(root, "units", gn_unit_names, &units));
    const char **inputs = gn_allocate(reader->context, count, sizeof *inputs);
    gn_status status = inputs ? GN_OK : GN_ERROR_MEMORY;
    for (size_t i = 0; status == GN_OK && i < count; i++)
        status = spec_at(root, "inputs", i, &inputs[i]);
    if (status == GN_OK)
        status = gn_inputs_load(reader, inputs, count,
                                (gn_frame){(gn_up_axis)up, gn_unit_metres(units)});
    gn_release(reader->context, inputs);
    return status;
}

static gn_status read_lights(gn_reader *reader, gn_json root)
{
    if (gn_json_has(root, "lights"))
        gn_model_remove_lights(reader->model);
    for (size_t i = 0; i < gn_json_count(root, "lights"); i++) {
        const char *spec;
        gn_light light;
        gn_relay relay;
        GN_TRY(spec_at(root, "lights", i, &spec));
        GN_TRY(gn_light_parse(gn_relay_open(&relay, reader, "lights[%zu]", i), spec, &light));
        GN_TRY(gn_model_add_light(reader->model, &light));
    }
    return root.document->status;
}

/* The scene's own cameras go before those of its inputs, since the first is the default. */
static gn_status read_cameras(gn_reader *reader, gn_json root)
{
    gn_model *model = reader->model;
    gn_json cameras = gn_json_object(root, "cameras");
    size_t inherited = model->camera_count;
    for (size_t own = 0; gn_json_member(cameras.value, own); own++) {
        const char *name = gn_json_member(cameras.value, own)->key,
                   *spec = gn_json_string(cameras, name, "");
        GN_TRY(root.document->status);
        gn_camera camera;
        gn_relay relay;
        GN_TRY(gn_camera_parse(gn_relay_open(&relay, reader, "cameras.%s", name), spec, &camera));
        GN_TRY(gn_model_add_camera(model, name, &camera));
        gn_model_camera added = model->cameras[own + inherited];
        memmove(model->cameras + own + 1, model->cameras + own, inherited * sizeof added);
        model->cameras[own] = added;
        gn_model_shift_camera_followers(model);
    }
    return root.document->status;
}

static gn_status read_scene(gn_reader *reader, gn_json root)
{
    GN_TRY(check_version(root));
    GN_TRY(check_keys(root));
    GN_TRY(read_inputs(reader, root));
    GN_TRY(read_lights(reader, root));
    return read_cameras(reader, root);
}

/* Whether some "type" is `name`. Strings in JSON escape their quotes, so no text can seem so. */
static bool has_type(const char *text, const char *name)
{
    while ((text = strstr(text, "\"type\""))) {
        text += strlen("\"type\"");
        text += strspn(text, " \t\r\n:");
        if (strncmp(text, name, strlen(name)) == 0)
            return true;
    }
    return false;
}

/* CityJSON and GeoJSON files are often called .json too. */
gn_status gn_scene_file_read(gn_reader *reader)
{
    gn_file file;
    GN_TRY(gn_file_read_text(reader->context, reader->path, &file));
    const char *text = gn_file_text(&file);
    gn_json_document document = {0};
    gn_status status;
    if (has_type(text, "\"CityJSON\""))
        status = gn_cityjson_parse(reader, file.bytes + (text - file.bytes));
    else if (has_type(text, "\"Feature") || has_type(text, "\"Topology\""))
        status = gn_footprints_read(reader);
    else
        status = gn_json_parse(reader, text, strlen(text), GN_JSON_STRICT, &document);
    gn_release(reader->context, file.bytes);
    if (status == GN_OK && document.root)
        status = read_scene(reader, gn_json_root(&document));
    gn_json_release(&document);
    return status;
}
