/* A world is a handle with a model and its scene. It is loaded or filled, and then built. */
#include "bodies.h"
#include "call.h"
#include "record.h"

#define MESH(member, kind) FIELD(gn_model_mesh, member, kind)
static const field mesh_fields[] = {MESH(origin, DOUBLES),
                                    MESH(positions, ARRAY),
                                    MESH(normals, ARRAY),
                                    MESH(uvs, ARRAY),
                                    MESH(second_uvs, ARRAY),
                                    MESH(colors, ARRAY),
                                    MESH(vertex_count, SIZES),
                                    MESH(indices, ARRAY),
                                    MESH(triangle_count, SIZES),
                                    MESH(material, WORDS),
                                    {0}};

#define MATERIAL(member, kind) FIELD(gn_material, member, kind)
static const field material_fields[] = {
    MATERIAL(color, FLOATS),           MATERIAL(texture, WORDS),
    MATERIAL(wrap_u, WORDS),           MATERIAL(wrap_v, WORDS),
    MATERIAL(nearest, SWITCH),         MATERIAL(alpha_cutoff, FLOATS),
    MATERIAL(blends, SWITCH),          MATERIAL(transmittance, FLOATS),
    MATERIAL(emission, FLOATS),        MATERIAL(has_emission_texture, SWITCH),
    MATERIAL(emission_texture, WORDS), {0}};

static const field texture_fields[] = {FIELD(gn_texture, rgba, ARRAY),
                                       FIELD(gn_texture, width, WORDS),
                                       FIELD(gn_texture, height, WORDS),
                                       {0}};

static const field instance_fields[] = {
    FIELD(gn_model_instance, mesh, WORDS), FIELD(gn_model_instance, transform, DOUBLES), {0}};

static const field camera_fields[] = {
    FIELD(gn_model_camera, name, TEXT), FIELD(gn_model_camera, camera, CAMERA), {0}};

#define MODEL(member, kind) FIELD(gn_model, member, kind)
static const field frame_fields[] = {MODEL(up, WORDS),
                                     MODEL(metres_per_unit, DOUBLES),
                                     MODEL(precision, DOUBLES),
                                     MODEL(map.stretch, DOUBLES),
                                     MODEL(map.is_in_degrees, SWITCH),
                                     MODEL(map.from_degrees, DOUBLES),
                                     MODEL(map.extent, DOUBLES),
                                     {0}};

static const field clip_fields[] = {
    FIELD(gn_clip, name, TEXT), FIELD(gn_clip, start, DOUBLES), FIELD(gn_clip, end, DOUBLES), {0}};

typedef struct loading {
    const char *const *inputs;
    size_t count;
    gn_load_options options;
} loading;

static const field loading_fields[] = {FIELD(loading, inputs, TEXTS),
                                       FIELD(loading, options.up, WORDS),
                                       FIELD(loading, options.separates_bake, SWITCH),
                                       {0}};

/* A world with no scene yet. With no inputs it is empty. */
FUNCTION(load)
{
    handle *context;
    PyObject *given, *progress;
    if (!PyArg_ParseTuple(args, "O&OO", handle_from, &context, &given, &progress))
        return NULL;
    loading job = {.options.guesses_up = true};
    handle *made = handle_create(context);
    if (!made || !record_read(given, loading_fields, &job, made->kept))
        return handle_finish(made, false);
    return handle_finish(
        made,
        CALL_REPORTING(progress, job.count ? gn_model_load(made->context, job.inputs, job.count,
                                                           &job.options, &made->model)
                                           : gn_model_create(made->context, &made->model)));
}

typedef union item {
    gn_model_mesh mesh;
    gn_material material;
    gn_texture texture;
    gn_model_instance instance;
    gn_model_camera camera;
    gn_light light;
} item;

static gn_status add_item(gn_model *model, const field *fields, const item *given, uint32_t *id)
{
    if (fields == mesh_fields)
        return gn_model_add_mesh(model, &given->mesh, id);
    if (fields == material_fields)
        return gn_model_add_material(model, &given->material, id);
    if (fields == texture_fields)
        return gn_model_add_texture(model, &given->texture, id);
    if (fields == instance_fields)
        return gn_model_add_instance(model, given->instance.mesh, &given->instance.transform);
    if (fields == camera_fields)
        return gn_model_add_camera(model, given->camera.name, &given->camera.camera);
    return gn_model_add_light(model, &given->light);
}

/* Adds a copy of one item, and gives its id. */
static PyObject *add(PyObject *args, const field *fields, item given)
{
    handle *world;
    PyObject *values;
    if (!PyArg_ParseTuple(args, "O&O", handle_from, &world, &values))
        return NULL;
    uint32_t id = 0;
    PyObject *kept = PyList_New(0);
    bool is_added = kept && record_read(values, fields, &given, kept) &&
                    CALL(add_item(world->model, fields, &given, &id));
    Py_XDECREF(kept);
    return is_added ? PyLong_FromUnsignedLong(id) : NULL;
}

FUNCTION(add_mesh)
{
    return add(args, mesh_fields, (item){.mesh = {.material = GN_NONE}});
}

FUNCTION(add_material)
{
    return add(args, material_fields, (item){.material = {.texture = GN_NONE}});
}

FUNCTION(add_texture)
{
    return add(args, texture_fields, (item){.texture = {0}});
}

FUNCTION(add_instance)
{
    return add(args, instance_fields, (item){.instance = {.transform = gn_transform_identity()}});
}

FUNCTION(add_camera)
{
    return add(args, camera_fields, (item){.camera = {0}});
}

FUNCTION(add_light)
{
    return add(args, each_light, (item){.light = {0}});
}

FUNCTION(add_body)
{
    handle *world;
    const char *kind;
    PyObject *given;
    uint32_t id;
    if (!PyArg_ParseTuple(args, "O&sO", handle_from, &world, &kind, &given) ||
        !body_add(world, kind, given, &id))
        return NULL;
    return PyLong_FromUnsignedLong(id);
}

/* Sets the model's axis, unit, precision or map. */
FUNCTION(set_frame)
{
    handle *world;
    PyObject *given;
    if (!PyArg_ParseTuple(args, "O&O", handle_from, &world, &given) ||
        !record_read(given, frame_fields, world->model, NULL))
        return NULL;
    gn_model_set_up(world->model, world->model->up);
    Py_RETURN_NONE;
}

FUNCTION(build)
{
    handle *world;
    PyObject *progress;
    if (!PyArg_ParseTuple(args, "O&O", handle_from, &world, &progress) ||
        !CALL_REPORTING(progress, gn_model_build_scene(world->model, &world->scene)))
        return NULL;
    Py_RETURN_NONE;
}

typedef struct posing {
    gn_playback playback;
    gn_technique technique;
} posing;

static const field posing_fields[] = {FIELD(posing, playback.clip, TEXT),
                                      FIELD(posing, playback.time, DOUBLES),
                                      FIELD(posing, playback.shutter, DOUBLES),
                                      FIELD(posing, technique, TECHNIQUE),
                                      {0}};

FUNCTION(pose)
{
    handle *world;
    PyObject *values;
    posing given = {.technique = gn_technique_default(GN_TECHNIQUE_RAY)};
    given.playback.technique = &given.technique;
    if (!PyArg_ParseTuple(args, "O&O", handle_from, &world, &values))
        return NULL;
    PyObject *kept = PyList_New(0);
    bool is_posed = kept && record_read(values, posing_fields, &given, kept) &&
                    CALL(gn_model_pose(world->model, world->scene, &given.playback));
    Py_XDECREF(kept);
    return is_posed ? Py_NewRef(Py_None) : NULL;
}

/* A scene's instance has its mesh's origin folded in. */
static gn_status move_instance(const handle *world, uint32_t index, const gn_transform *transform)
{
    gn_model_instance *instance = &world->model->instances[index];
    gn_vec3 origin = world->model->meshes[instance->mesh].origin;
    gn_transform placed = *transform;
    for (int row = 0; row < 3; row++)
        placed.m[row][3] +=
            placed.m[row][0] * origin.x + placed.m[row][1] * origin.y + placed.m[row][2] * origin.z;
    TRY(world->scene ? gn_scene_move_instance(world->scene, index, &placed) : GN_OK);
    instance->transform = *transform;
    return GN_OK;
}

static gn_status move_instances(const handle *world, const uint32_t *indices,
                                const gn_transform *transforms, size_t count)
{
    for (size_t i = 0; i < count; i++)
        TRY(move_instance(world, indices[i], &transforms[i]));
    return world->scene && count ? gn_scene_commit(world->scene) : GN_OK;
}

static bool are_instances(const gn_model *model, const uint32_t *indices, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (indices[i] >= model->instance_count)
            return PyErr_Format(PyExc_IndexError, "there is no instance %u; the scene has %zu",
                                indices[i], model->instance_count);
    return true;
}

/* Takes packed indices, and a gn_transform for each. */
FUNCTION(move)
{
    handle *world;
    Py_buffer indices, transforms;
    if (!PyArg_ParseTuple(args, "O&y*y*", handle_from, &world, &indices, &transforms))
        return NULL;
    size_t count = (size_t)indices.len / sizeof(uint32_t);
    bool is_moved = are_instances(world->model, indices.buf, count) &&
                    CALL(move_instances(world, indices.buf, transforms.buf, count));
    PyBuffer_Release(&indices);
    PyBuffer_Release(&transforms);
    return is_moved ? Py_NewRef(Py_None) : NULL;
}

FUNCTION(guess_up)
{
    handle *world;
    gn_up_axis up;
    if (!PyArg_ParseTuple(args, "O&", handle_from, &world) ||
        !CALL(gn_stage_guess_up(world->model, world->scene, NULL, &up)))
        return NULL;
    return PyLong_FromLong(up);
}

static PyObject *write_clips(const gn_model *model)
{
    PyObject *clips = PyList_New(0);
    for (size_t i = 0; clips && i < gn_model_clip_count(model); i++) {
        gn_clip clip = gn_model_clip(model, i);
        clips = list_add(clips, record_write(clip_fields, &clip));
    }
    return clips;
}

/* All about a model that is small. */
FUNCTION(describe)
{
    handle *world;
    if (!PyArg_ParseTuple(args, "O&", handle_from, &world))
        return NULL;
    const gn_model *model = world->model;
    size_t triangles = 0, bodies = 0;
    for (size_t i = 0; i < model->instance_count; i++)
        triangles += model->meshes[model->instances[i].mesh].triangle_count;
    for (size_t i = 0; i < model->mesh_count; i++)
        bodies += model->meshes[i].kind != NULL;
    gn_bounds box = gn_model_bounds(model);
    return Py_BuildValue(
        "{sN sN sN sN sn sn sn sN s((ddd)(ddd))}", "frame", record_write(frame_fields, model),
        "lights", records_write(each_light, model->lights, sizeof(gn_light), model->light_count),
        "cameras",
        records_write(camera_fields, model->cameras, sizeof(gn_model_camera), model->camera_count),
        "clips", write_clips(model), "triangles", (Py_ssize_t)triangles, "bodies",
        (Py_ssize_t)bodies, "instances", (Py_ssize_t)model->instance_count, "moves_points",
        PyBool_FromLong(gn_model_map_moves_points(&model->map)), "bounds", box.min.x, box.min.y,
        box.min.z, box.max.x, box.max.y, box.max.z);
}

static PyObject *write_mesh(const gn_model_mesh *mesh)
{
    size_t floats = mesh->vertex_count * sizeof(float);
    PyObject *record = record_write(mesh_fields, mesh);
    record = record_add(record, "positions", array_write(mesh->positions, 3 * floats));
    record = record_add(record, "normals", array_write(mesh->normals, 3 * floats));
    record = record_add(record, "colors", array_write(mesh->colors, 3 * floats));
    record = record_add(record, "uvs", array_write(mesh->uvs, 2 * floats));
    record = record_add(record, "second_uvs", array_write(mesh->second_uvs, 2 * floats));
    return record_add(record, "indices",
                      array_write(mesh->indices, 3 * mesh->triangle_count * sizeof(uint32_t)));
}

/* The rest of a model of triangles, as the functions that add items take it. */
FUNCTION(copy_out)
{
    handle *world;
    if (!PyArg_ParseTuple(args, "O&", handle_from, &world))
        return NULL;
    const gn_model *model = world->model;
    PyObject *meshes = PyList_New(0), *textures = PyList_New(0);
    for (size_t i = 0; meshes && i < model->mesh_count; i++)
        meshes = list_add(meshes, write_mesh(&model->meshes[i]));
    for (size_t i = 0; textures && i < model->texture_count; i++) {
        const gn_texture *texture = &model->textures[i];
        PyObject *rgba = array_write(texture->rgba, (size_t)4 * texture->width * texture->height);
        textures =
            list_add(textures, record_add(record_write(texture_fields, texture), "rgba", rgba));
    }
    return Py_BuildValue("{sN sN sN sN}", "meshes", meshes, "textures", textures, "materials",
                         records_write(material_fields, model->materials, sizeof(gn_material),
                                       model->material_count),
                         "instances",
                         records_write(instance_fields, model->instances, sizeof(gn_model_instance),
                                       model->instance_count));
}

PyMethodDef model_functions[] = {
    ENTRY(load),         ENTRY(add_mesh),   ENTRY(add_material), ENTRY(add_texture),
    ENTRY(add_instance), ENTRY(add_camera), ENTRY(add_light),    ENTRY(add_body),
    ENTRY(set_frame),    ENTRY(build),      ENTRY(pose),         ENTRY(move),
    ENTRY(guess_up),     ENTRY(describe),   ENTRY(copy_out),     {0}};
