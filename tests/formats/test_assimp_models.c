/* Debian's assimp-testmodels, in the formats that Gnomon lists. Each gives the bounds that assimp
 * finds, or is named here with the reason why not. */
#include "models.h"

#include "formats/io/file.h"

#include <ftw.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#define FOLDER "/usr/share/assimp/models/"

#if GN_HAVE_ASSIMP && GN_HAVE_JANSSON && GN_HAVE_DRACO
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

/* The starts of paths, and words of their errors. */
static const char *const refused[][2] = {
    {"invalid/", ""},
    {"glTF/", "version"},                    /* glTF 1.0 */
    {"FBX/transparentTest", "out of range"}, /* its zero bytes have become spaces */
    {"PLY/pond.0", "truncated"},             /* its CR LF pairs have become LF */
    {"OFF/invalid", "damaged"},
    {"OBJ/testline", "no faces"},
    {"glTF2/BoxWithInfinites", "infinite"},
    {"glTF2/IncorrectVertexArrays/", "whole triangles"},
    {"glTF2/IndexOutOfRange/", "out of range"},
    {"glTF2/MissingBin/", "No such file"},
    {"glTF2/RecursiveNodes/", "cycle"},
    {"glTF2/SchemaFailures/", "must be"},
    {"glTF2/TestNoRootNode/NoScene", "0 scenes"},
    {"glTF2/wrongTypes/", "must be"},
};

/* Where assimp fails, poses no skin or makes up a shape, these come from the files' numbers. */
static const struct {
    const char *path;
    gn_bounds bounds;
} known[] = {
    {"OBJ/box_UTF16BE.obj", {{-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}}},
    {"OBJ/point_cloud.obj", {{-0.275607, -0.965401, 2.54153}, {-0.207717, -0.953997, 2.55411}}},
    {"Collada/cube_UTF16LE.dae", {{-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}}},
    {"Collada/library_animation_clips.dae", {{-1, -1, -2.92897}, {1, 7, 1}}},
    {"Collada/cameras.dae", {{1, 1, 1}, {0, 0, 0}}},
    {"Collada/lights.dae", {{1, 1, 1}, {0, 0, 0}}},
    {"glTF2/issue_3269/texcoord_crash.gltf", {{-1.2, -1.2, -0.0525912}, {1.2, 1.2, 0}}},
    {"PLY/issue623.ply", {{4.188113, -2.321275, -0.927566}, {7.941798, 1.43241, 2.826117}}},
    {"PLY/points.ply", {{0, 0, 0}, {0, 1, 1}}},
    {"glTF2/simple_skin/simple_skin.gltf", {{-0.5, 0, 0}, {0.5, 2, 0}}},
};

static size_t checked, wrong;

static bool is_among(const char *path, const char *const *extensions)
{
    while (*extensions && strcasecmp(*extensions, gn_path_extension(path)) != 0)
        extensions++;
    return *extensions;
}

static gn_vec3 vector_of(struct aiVector3D v)
{
    return (gn_vec3){v.x, v.y, v.z};
}

/* Gives the bounds of its faces, and widens `all` to hold its points and lines too. */
static gn_bounds bounds_by_assimp(const char *path, gn_bounds *all)
{
    const struct aiScene *scene = aiImportFile(path, aiProcess_PreTransformVertices);
    gn_bounds bounds = gn_bounds_empty();
    for (unsigned m = 0; scene && m < scene->mNumMeshes; m++) {
        const struct aiMesh *mesh = scene->mMeshes[m];
        for (unsigned i = 0; i < mesh->mNumVertices; i++)
            *all = gn_bounds_include(*all, vector_of(mesh->mVertices[i]));
        for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces;
             face++)
            for (unsigned i = 0; face->mNumIndices >= 3 && i < face->mNumIndices; i++) {
                bounds = gn_bounds_include(bounds, vector_of(mesh->mVertices[face->mIndices[i]]));
            }
    }
    aiReleaseImport(scene);
    return bounds;
}

/* assimp turns some formats to y-up, and scales some to metres. */
static gn_bounds bounds_as_in_assimp(const char *path, const gn_model *model)
{
    gn_bounds b = gn_model_bounds(model);
    if (model->up == GN_UP_Z && is_among(path, (const char *[]){"dae", "ifc", "3ds", "dxf", NULL}))
        b = (gn_bounds){{b.min.x, b.min.z, -b.max.y}, {b.max.x, b.max.z, -b.min.y}};
    double unit = is_among(path, (const char *[]){"dae", "ifc", NULL}) ? model->metres_per_unit : 1;
    return (gn_bounds){gn_vec3_scale(b.min, unit), gn_vec3_scale(b.max, unit)};
}

/* What is wrong, or NULL. */
static const char *check(const char *path)
{
    gn_status status = try_load_all(&path, 1, &(gn_load_options){.geometry_only = true});
    const char *name = path + strlen(FOLDER);
    for (size_t i = 0; i < GN_COUNT(refused); i++)
        if (strncmp(name, refused[i][0], strlen(refused[i][0])) == 0)
            return status != GN_OK && strstr(test_message(), refused[i][1])
                       ? NULL
                       : "it is not refused as it should be";
    gn_bounds all = gn_bounds_empty(), expected = bounds_by_assimp(path, &all);
    if (status == GN_OK && loaded()->mesh_count && loaded()->meshes->kind) /* a point cloud */
        expected = all;
    for (size_t i = 0; i < GN_COUNT(known); i++)
        if (strcmp(name, known[i].path) == 0)
            expected = known[i].bounds;
    if (status != GN_OK)
        return !gn_bounds_is_empty(all) && gn_bounds_is_empty(expected) &&
                       strstr(test_message(), "no faces")
                   ? NULL
                   : test_message();
    gn_bounds found = bounds_as_in_assimp(path, loaded());
    double error = gn_vec3_length(gn_vec3_sub(found.min, expected.min)) +
                   gn_vec3_length(gn_vec3_sub(found.max, expected.max));
    if (gn_bounds_is_empty(found) ? gn_bounds_is_empty(expected)
                                  : error <= 1e-4 * gn_vec3_length(gn_bounds_size(found)))
        return NULL;
    return "its bounds differ";
}

static int visit(const char *path, const struct stat *about, int kind)
{
    static const char *const listed[] = {"obj", "ply", "gltf", "glb", "stl", "off", "fbx",
                                         "dae", "3ds", "dxf",  "3mf", "amf", "ifc", NULL};
    (void)about;
    if (kind != FTW_F || !is_among(path, listed))
        return 0;
    const char *fault = check(path);
    if (fault)
        print_error("%s: %s\n", path, fault);
    checked++;
    wrong += fault != NULL;
    return 0;
}

static void models_load_or_are_refused(void **state)
{
    (void)state;
    if (access(FOLDER, R_OK) != 0)
        skip();
    assert_int_equal(ftw(FOLDER, visit, 16), 0);
    assert_true(checked >= 150);
    assert_int_equal(wrong, 0);
}
#else
static void models_load_or_are_refused(void **state)
{
    (void)state;
    skip();
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(models_load_or_are_refused)};
    return cmocka_run_group_tests(tests, models_set_up, models_tear_down);
}
