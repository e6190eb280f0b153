/* Lights prepared against a world, their queries, and rays. */
#include "call.h"
#include "handle.h"
#include "record.h"

static gn_status import_lights(gn_model *model, const gn_light *lights, size_t count)
{
    gn_model_remove_lights(model);
    for (size_t i = 0; i < count; i++) {
        gn_light light = gn_model_map_import_light(&model->map, lights[i]);
        TRY(gn_model_add_light(model, &light));
    }
    return GN_OK;
}

/* Replaces the model's lights with a user's. */
FUNCTION(set_lights)
{
    handle *world;
    PyObject *specs;
    if (!PyArg_ParseTuple(args, "O&O", handle_from, &world, &specs))
        return NULL;
    size_t count;
    PyObject *kept = PyList_New(0);
    gn_light *lights = kept ? records_read(specs, each_light, sizeof *lights, &count, kept) : NULL;
    bool is_set = lights && CALL(import_lights(world->model, lights, count));
    Py_XDECREF(kept);
    return is_set ? Py_NewRef(Py_None) : NULL;
}

/* Prepares the lights of one world, which may hold nothing else, against the scene of another. */
FUNCTION(create_lighting)
{
    handle *world, *lit;
    PyObject *spec, *progress;
    gn_technique technique;
    if (!PyArg_ParseTuple(args, "O&O&OO", handle_from, &world, handle_from, &lit, &spec,
                          &progress) ||
        !record_read(spec, each_technique, &technique, NULL))
        return NULL;
    handle *made = handle_create(world);
    return handle_finish(made, made && CALL_REPORTING(progress, gn_lighting_create_for_model(
                                                                    lit->model, world->scene,
                                                                    &technique, &made->lighting)));
}

/* Takes a view of a list or a grid of vectors, whose own three numbers are packed. */
static int vectors_from(PyObject *array, void *result)
{
    Py_buffer *buffer = result;
    if (!array) {
        PyBuffer_Release(buffer);
        return true;
    }
    *buffer = (Py_buffer){0};
    if (array == Py_None)
        return true;
    return PyObject_GetBuffer(array, buffer, PyBUF_STRIDES) == 0 ? Py_CLEANUP_SUPPORTED : false;
}

static gn_receivers receivers_of(const Py_buffer *positions, const Py_buffer *normals)
{
    int across = positions->ndim - 2;
    bool are_floats = positions->itemsize == sizeof(float);
    return (gn_receivers){
        .width = (size_t)positions->shape[across],
        .height = across ? (size_t)positions->shape[0] : 1,
        .positions = are_floats ? positions->buf : NULL,
        .positions_double = are_floats ? NULL : positions->buf,
        .position_stride = (size_t)positions->strides[across],
        .position_row_stride = across ? (size_t)positions->strides[0] : 0,
        .normals = normals->buf,
        .normal_stride = normals->buf ? (size_t)normals->strides[across] : 0,
        .normal_row_stride = normals->buf && across ? (size_t)normals->strides[0] : 0,
    };
}

static const field view_fields[] = {FIELD(gn_view, camera, CAMERA),
                                    FIELD(gn_view, width, SIZES),
                                    FIELD(gn_view, height, SIZES),
                                    {0}};

/* Gives a view that is all zeros for None. */
static int view_from(PyObject *given, void *result)
{
    *(gn_view *)result = (gn_view){0};
    return given == Py_None || record_read(given, view_fields, result, NULL);
}

/* Focuses on the bounds of some points, and on a view unless that is None. */
FUNCTION(focus)
{
    handle *lit;
    Py_buffer positions;
    gn_view view;
    PyObject *progress;
    if (!PyArg_ParseTuple(args, "O&O&O&O", handle_from, &lit, vectors_from, &positions, view_from,
                          &view, &progress))
        return NULL;
    gn_receivers points = receivers_of(&positions, &(Py_buffer){0});
    bool is_done = CALL_REPORTING(
        progress, gn_lighting_focus_on_points(lit->lighting, &points, view.width ? &view : NULL));
    PyBuffer_Release(&positions);
    return is_done ? Py_NewRef(Py_None) : NULL;
}

FUNCTION(query)
{
    handle *lit;
    Py_buffer positions, normals, results;
    unsigned channels;
    double tolerance;
    Py_ssize_t window[4];
    gn_view view;
    PyObject *progress;
    if (!PyArg_ParseTuple(args, "O&O&O&w*Id(nnnn)O&O", handle_from, &lit, vectors_from, &positions,
                          vectors_from, &normals, &results, &channels, &tolerance, &window[0],
                          &window[1], &window[2], &window[3], view_from, &view, &progress))
        return NULL;
    gn_receivers points = receivers_of(&positions, &normals);
    points.tolerance = gn_model_tolerance(lit->parent->model, tolerance);
    points.window =
        (gn_window){(size_t)window[0], (size_t)window[1], (size_t)window[2], (size_t)window[3]};
    points.camera = view.width ? &view.camera : NULL;
    bool is_done =
        CALL_REPORTING(progress, gn_lighting_query(lit->lighting, &points, channels, results.buf));
    PyBuffer_Release(&positions);
    PyBuffer_Release(&normals);
    PyBuffer_Release(&results);
    return is_done ? Py_NewRef(Py_None) : NULL;
}

/* Turns packed doubles from the coordinates of the world's map into its own, in place. */
FUNCTION(import_points)
{
    handle *world;
    Py_buffer positions;
    if (!PyArg_ParseTuple(args, "O&w*", handle_from, &world, &positions))
        return NULL;
    gn_model_map_import(&world->model->map, positions.buf, (size_t)positions.len / sizeof(gn_vec3));
    PyBuffer_Release(&positions);
    Py_RETURN_NONE;
}

FUNCTION(import_camera)
{
    static const field each_camera[] = {{"", CAMERA, 0, sizeof(gn_camera)}, {0}};
    handle *world;
    PyObject *spec;
    gn_camera camera;
    if (!PyArg_ParseTuple(args, "O&O", handle_from, &world, &spec) ||
        !record_read(spec, each_camera, &camera, NULL))
        return NULL;
    camera = gn_model_map_import_camera(&world->model->map, camera);
    return record_write(each_camera, &camera);
}

/* Fills an array of gn_hit, from a view or else from an array of gn_ray. */
FUNCTION(trace)
{
    handle *world;
    gn_view view;
    Py_buffer rays, hits;
    PyObject *progress;
    if (!PyArg_ParseTuple(args, "O&O&y*w*O", handle_from, &world, view_from, &view, &rays, &hits,
                          &progress))
        return NULL;
    size_t count = (size_t)hits.len / sizeof(gn_hit);
    bool is_done = CALL_REPORTING(
        progress, view.width ? gn_scene_view(world->scene, &view, hits.buf)
                             : gn_scene_trace(world->scene, rays.buf, count, hits.buf));
    PyBuffer_Release(&rays);
    PyBuffer_Release(&hits);
    return is_done ? Py_NewRef(Py_None) : NULL;
}

/* The size of a gn_hit, and where its members lie. */
FUNCTION(hit_layout)
{
    (void)args;
#define MEMBER(name) #name, (Py_ssize_t)offsetof(gn_hit, name)
    return Py_BuildValue("n{sn sn sn sn sn sn sn sn}", (Py_ssize_t)sizeof(gn_hit), MEMBER(position),
                         MEMBER(normal), MEMBER(distance), MEMBER(u), MEMBER(v), MEMBER(mesh),
                         MEMBER(instance), MEMBER(triangle));
}

PyMethodDef query_functions[] = {ENTRY(set_lights), ENTRY(create_lighting), ENTRY(focus),
                                 ENTRY(query),      ENTRY(import_points),   ENTRY(import_camera),
                                 ENTRY(trace),      ENTRY(hit_layout),      {0}};
