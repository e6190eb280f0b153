/* The formats that have no reader of ours go through assimp, which crashes on some files and so
 * runs in a child process. Its records are checked like any file: it may have damaged them. */
#include "formats/assimp/records.h"

#include "formats/reader/isolate.h"
#include "formats/reader/library.h"
#include "formats/reader/texture.h"

#include <float.h>
#include <string.h>

/* Many times what assimp needs for the slowest and the most tightly packed formats. */
#define BASE_SECONDS 20
#define SECONDS_PER_BYTE 5e-6
#define BASE_MEMORY ((size_t)2 << 30)
#define MEMORY_PER_BYTE 256

#define VISIBLE_ROUNDING 1e-4 /* of a model's size */

typedef struct received_material {
    gn_assimp_material record;
    const char *images[GN_ASSIMP_IMAGES];
    uint32_t id; /* GN_NONE until a mesh uses it */
} received_material;

typedef struct receiver {
    gn_reader *reader;
    gn_file records;
    size_t at;
    received_material *materials;
    size_t material_count, first_mesh;
    gn_model_mesh mesh;
} receiver;

static gn_status garbled(const receiver *r)
{
    return GN_DAMAGED(r->reader, "assimp gave no usable result; the file is probably damaged");
}

static gn_status skip(receiver *r, size_t size)
{
    if (size > r->records.size - r->at)
        return garbled(r);
    r->at += size;
    return GN_OK;
}

static gn_status take(receiver *r, void *target, size_t size)
{
    GN_TRY(skip(r, size));
    if (size)
        memcpy(target, r->records.bytes + r->at - size, size);
    return GN_OK;
}

static gn_status receive_material(receiver *r)
{
    GN_TRY(GN_RESERVE(r->reader->context, r->materials, r->material_count + 1));
    received_material *material = &r->materials[r->material_count++];
    material->id = GN_NONE;
    GN_TRY(take(r, &material->record, sizeof material->record));
    for (int i = 0; i < GN_ASSIMP_IMAGES; i++) {
        material->record.images[i].name[MAXLEN - 1] = '\0';
        material->images[i] = r->records.bytes + r->at;
        GN_TRY(skip(r, material->record.images[i].size));
    }
    return GN_OK;
}

static gn_status make_material(const receiver *r, received_material *material)
{
    char paths[GN_ASSIMP_IMAGES][PATH_MAX];
    gn_texture_source sources[GN_ASSIMP_IMAGES] = {[GN_ASSIMP_MASK].use = GN_TEXTURE_OPACITY};
    for (int i = 0; i < GN_ASSIMP_IMAGES; i++) {
        const char *name = material->record.images[i].name;
        size_t size = material->record.images[i].size;
        if (size) {
            sources[i].name = name;
            sources[i].bytes = material->images[i];
            sources[i].size = size;
        } else if (*name) {
            gn_path_find(r->reader->path, name, paths[i]);
            sources[i].name = paths[i];
        }
    }
    return gn_textures_add_material(r->reader, material->record.material, sources[GN_ASSIMP_COLOR],
                                    sources[GN_ASSIMP_MASK], &material->id);
}

static gn_status check_mesh(const receiver *r)
{
    const gn_model_mesh *mesh = &r->mesh;
    size_t number = r->reader->model->mesh_count - r->first_mesh;
    size_t bad = gn_indices_find_bad(mesh->indices, 3 * mesh->triangle_count, mesh->vertex_count);
    if (bad < 3 * mesh->triangle_count)
        return GN_DAMAGED(r->reader,
                          "mesh %zu: triangle %zu has the vertex index %u, which is out of range: "
                          "there are %zu",
                          number, bad / 3, mesh->indices[bad], mesh->vertex_count);
    bad = gn_coordinates_find_bad(mesh->positions, 3 * mesh->vertex_count) / 3;
    if (bad < mesh->vertex_count)
        return GN_DAMAGED(r->reader, "mesh %zu: vertex %zu " GN_NOT_A_COORDINATE, number, bad);
    return GN_OK;
}

static gn_status receive_mesh(receiver *r)
{
    gn_assimp_mesh record;
    GN_TRY(take(r, &record, sizeof record));
    size_t vertices = record.vertex_count, triangles = record.triangle_count;
    if ((vertices + triangles) * sizeof(float[3]) > r->records.size - r->at)
        return garbled(r);
    gn_model_mesh *mesh = &r->mesh;
    *mesh =
        (gn_model_mesh){.vertex_count = vertices, .triangle_count = triangles, .material = GN_NONE};
    GN_TRY(gn_model_mesh_allocate(r->reader->context, mesh, record.has_normals, record.has_uvs,
                                  record.has_colors));
    GN_TRY(GN_RESERVE(r->reader->context, mesh->indices, 3 * triangles));
    GN_TRY(take(r, mesh->positions, vertices * sizeof(float[3])));
    GN_TRY(take(r, mesh->normals, mesh->normals ? vertices * sizeof(float[3]) : 0));
    GN_TRY(take(r, mesh->uvs, mesh->uvs ? vertices * sizeof(float[2]) : 0));
    if (record.has_second_uvs) {
        GN_TRY(GN_RESERVE(r->reader->context, mesh->second_uvs, 2 * vertices));
        GN_TRY(take(r, mesh->second_uvs, vertices * sizeof(float[2])));
    }
    GN_TRY(take(r, mesh->colors, mesh->colors ? vertices * sizeof(float[3]) : 0));
    GN_TRY(take(r, mesh->indices, triangles * sizeof(uint32_t[3])));
    GN_TRY(check_mesh(r));
    if (!triangles) {
        r->reader->loose_points += vertices;
    } else if (record.material < r->material_count) {
        received_material *material = &r->materials[record.material];
        if (material->id == GN_NONE)
            GN_TRY(make_material(r, material));
        mesh->material = material->id;
    }
    return gn_reader_take_mesh(r->reader, mesh, NULL);
}

static gn_status receive_instance(receiver *r)
{
    gn_model *model = r->reader->model;
    gn_model_instance instance;
    GN_TRY(take(r, &instance, sizeof instance));
    size_t mesh = r->first_mesh + instance.mesh;
    if (mesh >= model->mesh_count)
        return garbled(r);
    if (!gn_transform_is_usable(&instance.transform))
        return GN_DAMAGED(r->reader, "mesh %u: a number in its transform " GN_NOT_A_COORDINATE,
                          instance.mesh);
    if (!model->meshes[mesh].triangle_count)
        return GN_OK;
    return gn_model_add_instance(model, (uint32_t)mesh, &instance.transform);
}

/* assimp works in floats, which cannot hold a building at its map coordinates. */
static void note_rounding(const gn_reader *reader)
{
    gn_bounds box = gn_model_bounds(reader->model);
    double step = gn_vec3_length(gn_bounds_centre(box)) * FLT_EPSILON;
    double size = gn_vec3_length(gn_bounds_size(box));
    if (!gn_bounds_is_empty(box) && step > VISIBLE_ROUNDING * size)
        gn_reader_report(reader, GN_OK,
                         "so far from the origin, assimp rounds coordinates by up to %.1g; OBJ and "
                         "PLY keep every digit",
                         step / 2);
}

static gn_status receive_end(receiver *r)
{
    gn_assimp_end end;
    GN_TRY(take(r, &end, sizeof end));
    if (*end.fault)
        return GN_DAMAGED(r->reader, "%.*s", (int)sizeof end.fault, end.fault);
    r->reader->model->up = end.up;
    r->reader->model->metres_per_unit = end.metres_per_unit;
    if (!r->reader->model->instance_count && !r->reader->loose_points)
        gn_reader_report(r->reader, GN_OK, "assimp finds no surfaces in it");
    note_rounding(r->reader);
    return GN_OK;
}

static gn_status receive(receiver *r)
{
    static gn_status (*const receivers[])(receiver *) = {receive_material, receive_mesh,
                                                         receive_instance, receive_end};
    for (gn_assimp_kind kind = GN_ASSIMP_MATERIAL; kind != GN_ASSIMP_END;) {
        GN_TRY(take(r, &kind, sizeof kind));
        GN_TRY((size_t)kind < GN_COUNT(receivers) ? receivers[kind](r) : garbled(r));
    }
    return GN_OK;
}

static gn_status load_library(const gn_reader *reader, gn_assimp_request *request)
{
#define ENTRY(name) {#name, &request->name},
    const gn_symbol symbols[] = {GN_ASSIMP_FUNCTIONS(ENTRY)};
    return gn_library_load(reader, GN_ASSIMP_LIBRARY, "libassimp5", symbols, GN_COUNT(symbols));
}

static gn_status check_extension(const gn_reader *reader, const gn_assimp_request *request)
{
    char extension[32];
    snprintf(extension, sizeof extension, ".%s", gn_path_extension(reader->path));
    if (extension[1] && request->aiIsExtensionSupported(extension))
        return GN_OK;
    return GN_READ_FAIL(reader, GN_ERROR_UNSUPPORTED,
                        "its extension names no scene format; the usual ones are .glb, .gltf, "
                        ".obj, .ply, .stl, .fbx, .dae, .3ds, .off, .ifc, .json, .hair, .las, .laz, "
                        ".xyz, .vox, .bpt, .tif, .png, .npy, .nrrd, .vol and .vdb");
}

/* assimp 5.2 reads no COLLADA in UTF-16, nor a colour that has blanks before it. */
static gn_status read_collada(const gn_reader *reader, gn_file *file)
{
    GN_TRY(gn_file_read_text(reader->context, reader->path, file));
    size_t size = 0;
    for (const char *c = file->bytes; *c; c += 1 + (*c == '>' ? strspn(c + 1, " \t\r\n") : 0))
        file->bytes[size++] = *c;
    file->size = size;
    return GN_OK;
}

gn_status gn_assimp_read(gn_reader *reader)
{
    gn_assimp_request request = {.path = reader->path, .geometry_only = reader->geometry_only};
    size_t size = 0;
    GN_TRY(gn_file_measure(reader->context, reader->path, &size));
    GN_TRY(load_library(reader, &request));
    GN_TRY(check_extension(reader, &request));
    if (gn_path_has_extension(reader->path, "dae") && size <= UINT_MAX / 2)
        GN_TRY(read_collada(reader, &request.collada));

    gn_isolated_job job = {gn_assimp_send, &request, "assimp",
                           BASE_SECONDS + SECONDS_PER_BYTE * (double)size,
                           BASE_MEMORY + MEMORY_PER_BYTE * size};
    receiver r = {.reader = reader, .first_mesh = reader->model->mesh_count};
    gn_status status = gn_isolate(reader, &job, &r.records);
    if (status == GN_OK)
        status = receive(&r);
    gn_model_mesh_release(reader->context, &r.mesh);
    gn_release(reader->context, request.collada.bytes);
    gn_release(reader->context, r.materials);
    gn_release(reader->context, r.records.bytes);
    return status;
}
