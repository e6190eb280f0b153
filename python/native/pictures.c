/* The jobs whose results are pictures: staging, rendering and baking. */
#include "call.h"
#include "handle.h"
#include "record.h"

#include <string.h>

typedef struct staging {
    gn_stage_options options;
    gn_camera camera;
    bool has_camera;
} staging;

static const field staging_fields[] = {FIELD(staging, options.aspect, DOUBLES),
                                       FIELD(staging, options.ground, WORDS),
                                       FIELD(staging, options.bounces, WORDS),
                                       FIELD(staging, camera, CAMERA),
                                       FIELD(staging, has_camera, SWITCH),
                                       FIELD(staging, options.has_fog, SWITCH),
                                       {0}};

static const field stage_fields[] = {
    FIELD(gn_stage, camera, CAMERA),           FIELD(gn_stage, exposure, DOUBLES),
    FIELD(gn_stage, ambient, DOUBLES),         FIELD(gn_stage, fill, DOUBLES),
    FIELD(gn_stage, has_added_ground, SWITCH), {0}};

FUNCTION(stage)
{
    handle *world;
    PyObject *values;
    staging given = {0};
    gn_stage chosen;
    if (!PyArg_ParseTuple(args, "O&O", handle_from, &world, &values) ||
        !record_read(values, staging_fields, &given, NULL))
        return NULL;
    given.options.camera = given.has_camera ? &given.camera : NULL;
    return CALL(gn_stage_prepare(world->model, world->scene, &given.options, &chosen))
               ? record_write(stage_fields, &chosen)
               : NULL;
}

#define RENDER(member, kind) FIELD(gn_render_options, member, kind)
static const field render_fields[] = {
    RENDER(camera, CAMERA),   RENDER(width, SIZES),         RENDER(height, SIZES),
    RENDER(pass, WORDS),      RENDER(pixel_samples, WORDS), RENDER(exposure, DOUBLES),
    RENDER(ambient, DOUBLES), RENDER(fill, DOUBLES),        RENDER(background, DOUBLES),
    RENDER(shading, WORDS),   RENDER(bounces, WORDS),       RENDER(paths, WORDS),
    RENDER(fog, DOUBLES),     RENDER(anisotropy, DOUBLES),  {0}};

static const field layout_fields[] = {FIELD(gn_image_layout, width, SIZES),
                                      FIELD(gn_image_layout, height, SIZES),
                                      FIELD(gn_image_layout, content, WORDS),
                                      FIELD(gn_image_layout, range, DOUBLES),
                                      {0}};

/* The default size of a picture. */
FUNCTION(usual_size)
{
    (void)args;
    gn_render_options options = gn_render_options_default();
    return Py_BuildValue("nn", (Py_ssize_t)options.width, (Py_ssize_t)options.height);
}

typedef struct canvas {
    char *next;
    size_t row_bytes;
} canvas;

static gn_status append_rows(void *user, const float *rows, size_t count)
{
    canvas *self = user;
    memcpy(self->next, rows, count * self->row_bytes);
    self->next += count * self->row_bytes;
    return GN_OK;
}

/* Gives the picture's layout and its floats. The handle is a lighting, or else a world. */
FUNCTION(render)
{
    handle *lit;
    PyObject *given, *progress;
    gn_render_options options = gn_render_options_default();
    if (!PyArg_ParseTuple(args, "O&OO", handle_from, &lit, &given, &progress) ||
        !record_read(given, render_fields, &options, NULL))
        return NULL;
    const handle *world = lit->lighting ? lit->parent : lit;
    gn_image_layout layout;
    if (!CALL(gn_render_layout(world->model, world->scene, &options, &layout)))
        return NULL;
    size_t row_bytes = layout.width * gn_image_channels(layout.content) * sizeof(float);
    PyObject *floats = PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)(layout.height * row_bytes));
    if (!floats)
        return NULL;
    gn_row_sink sink = {append_rows, &(canvas){PyByteArray_AsString(floats), row_bytes}};
    if (CALL_REPORTING(progress,
                       gn_render(world->model, world->scene, lit->lighting, &options, &sink)))
        return Py_BuildValue("NN", record_write(layout_fields, &layout), floats);
    Py_DECREF(floats);
    return NULL;
}

static gn_status save_image(const char *path, const gn_image_layout *layout, const float *values)
{
    gn_image_writer *writer = NULL;
    gn_status status = gn_image_writer_create(plain_context(), path, layout, &writer);
    if (status == GN_OK)
        status = gn_image_writer_append(writer, values, layout->height);
    if (status == GN_OK)
        status = gn_image_writer_finish(writer);
    gn_image_writer_destroy(writer);
    return status;
}

FUNCTION(write_image)
{
    const char *path;
    PyObject *given;
    Py_buffer values;
    gn_image_layout layout = {0};
    if (!PyArg_ParseTuple(args, "yOy*", &path, &given, &values))
        return NULL;
    bool is_written = record_read(given, layout_fields, &layout, NULL) &&
                      CALL(save_image(path, &layout, values.buf));
    PyBuffer_Release(&values);
    return is_written ? Py_NewRef(Py_None) : NULL;
}

#define LAYOUT(member) FIELD(gn_bake_layout, member, WORDS)
static const field bake_layout_fields[] = {LAYOUT(target),
                                           LAYOUT(size),
                                           LAYOUT(spacing),
                                           LAYOUT(padding),
                                           FIELD(gn_bake_layout, keeps_sides, SWITCH),
                                           {0}};

#define BAKING(member, kind) FIELD(gn_bake_options, member, kind)
static const field baking_fields[] = {BAKING(pass, WORDS),
                                      BAKING(technique, TECHNIQUE),
                                      BAKING(distance, DOUBLES),
                                      BAKING(bounces, WORDS),
                                      BAKING(paths, WORDS),
                                      BAKING(texel_samples, WORDS),
                                      BAKING(has_solid_shapes, SWITCH),
                                      BAKING(is_raw, SWITCH),
                                      {0}};

#define BAKE(member, kind) FIELD(gn_bake, member, kind)
static const field bake_fields[] = {BAKE(target, WORDS),         BAKE(size, SIZES),
                                    BAKE(coverage, DOUBLES),     BAKE(texel_length, DOUBLES),
                                    BAKE(pass, WORDS),           BAKE(result.channels, WORDS),
                                    BAKE(result.white, DOUBLES), {0}};

static const field part_fields[] = {FIELD(gn_bake_part, instance, WORDS),
                                    FIELD(gn_bake_part, vertex_count, SIZES),
                                    FIELD(gn_bake_part, first_value, SIZES),
                                    {0}};

static PyObject *write_layer(const gn_bake *bake, const gn_bake_layer *layer)
{
    size_t count = bake->size ? bake->size * bake->size : bake->point_count;
    return PyByteArray_FromStringAndSize((const char *)layer->values,
                                         (Py_ssize_t)(count * layer->channels * sizeof(float)));
}

static PyObject *write_part(const gn_model *model, const gn_bake_part *part)
{
    size_t triangles = model->meshes[model->instances[part->instance].mesh].triangle_count;
    PyObject *record = record_write(part_fields, part);
    record = record_add(record, "sources",
                        array_write(part->sources, part->vertex_count * sizeof(uint32_t)));
    record =
        record_add(record, "faces", array_write(part->indices, 3 * triangles * sizeof(uint32_t)));
    return record_add(record, "uvs",
                      array_write(part->uvs, 2 * part->vertex_count * sizeof(float)));
}

static PyObject *write_result(const gn_bake *bake)
{
    PyObject *parts = PyList_New(0), *masks = PyList_New(0);
    for (size_t i = 0; parts && i < bake->part_count; i++)
        parts = list_add(parts, write_part(bake->model, &bake->parts[i]));
    for (size_t i = 0; masks && bake->masks && i < bake->light_count; i++)
        masks = list_add(masks, write_layer(bake, &bake->masks[i]));
    PyObject *record = record_add(record_write(bake_fields, bake), "parts", parts);
    record = record_add(record, "masks", masks);
    record =
        record_add(record, "lights",
                   records_write(each_light, bake->lights, sizeof(gn_light), bake->light_count));
    return record_add(record, "values", write_layer(bake, &bake->result));
}

/* Gives a handle for writing the bake, and a copy of its results. */
FUNCTION(bake)
{
    handle *world;
    PyObject *given, *progress;
    gn_bake_layout layout = gn_bake_layout_default();
    gn_bake_options options = gn_bake_options_default();
    if (!PyArg_ParseTuple(args, "O&OO", handle_from, &world, &given, &progress) ||
        !record_read(given, bake_layout_fields, &layout, NULL) ||
        !record_read(given, baking_fields, &options, NULL))
        return NULL;
    handle *made = handle_create(world);
    if (!made || !CALL_REPORTING(progress, gn_bake_create(world->model, &layout, &made->bake)) ||
        !CALL_REPORTING(progress, gn_bake_run(made->bake, world->scene, &options)))
        return handle_finish(made, false);
    return Py_BuildValue("NN", made->capsule, write_result(made->bake));
}

FUNCTION(write_bake)
{
    static const field fields[] = {
        FIELD(gn_bake_output, source, TEXT), FIELD(gn_bake_output, slot, WORDS), {0}};
    handle *baked;
    const char *path;
    PyObject *given;
    gn_bake_output output = {0};
    if (!PyArg_ParseTuple(args, "O&yO", handle_from, &baked, &path, &given) ||
        !record_read(given, fields, &output, baked->kept) ||
        !CALL(gn_bake_write(baked->bake, path, &output)))
        return NULL;
    Py_RETURN_NONE;
}

PyMethodDef picture_functions[] = {ENTRY(stage),
                                   ENTRY(usual_size),
                                   ENTRY(render),
                                   ENTRY(write_image),
                                   ENTRY(bake),
                                   ENTRY(write_bake),
                                   {0}};
