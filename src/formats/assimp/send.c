/* The side that runs in the child process: assimp's scene, written out as records. */
#include "formats/assimp/records.h"

#include "base/text.h"

#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(struct aiVector3D) == sizeof(float[3]), "assimp is built for floats");

typedef struct sender {
    const gn_assimp_request *assimp;
    const struct aiScene *scene;
    FILE *output;
} sender;

/* What a format fixes, or assimp does to it unasked. */
typedef struct convention {
    const char *extension;
    gn_up_axis up;        /* unless the root is turned, which means z */
    bool root_is_turned;  /* assimp may turn the root node from z up to y up */
    bool root_has_metres; /* and scale it from the file's units to metres */
} convention;

static const convention conventions[] = {
    {"ifc", GN_UP_Z, true, true},        {"ifczip", GN_UP_Z, true, true},
    {"dae", GN_UP_Y, true, true},        {"zae", GN_UP_Y, true, true},
    {"3ds", GN_UP_Z, true, false},       {"dxf", GN_UP_Z, true, false},
    {"3mf", GN_UP_Z, false, false},      {"amf", GN_UP_Z, false, false},
    {"x3d", GN_UP_Y, false, false},      {"blend", GN_UP_Z, true, false},
    {NULL, GN_UP_UNKNOWN, false, false},
};

static void send(const sender *s, const void *bytes, size_t size)
{
    if (size)
        fwrite(bytes, 1, size, s->output);
}

static void send_record(const sender *s, gn_assimp_kind kind, const void *record, size_t size)
{
    send(s, &kind, sizeof kind);
    send(s, record, size);
}

static const char *file_name(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '/' && name[-1] != '\\')
        name--;
    return name;
}

/* An image is embedded if it is called "*index", or by the name of one in the scene. */
static const struct aiTexture *embedded_image(const struct aiScene *scene, const char *name)
{
    for (unsigned i = 0; i < scene->mNumTextures; i++) {
        const struct aiTexture *image = scene->mTextures[i];
        bool named = *name == '*' ? strtoul(name + 1, NULL, 10) == i
                                  : strcmp(file_name(image->mFilename.data), file_name(name)) == 0;
        if (named && image->mHeight == 0) /* which means that it is still a file's bytes */
            return image;
    }
    return NULL;
}

static gn_wrap wrap_of(enum aiTextureMapMode mode)
{
    if (mode == aiTextureMapMode_Mirror)
        return GN_WRAP_MIRROR;
    return mode == aiTextureMapMode_Wrap ? GN_WRAP_REPEAT : GN_WRAP_CLAMP;
}

static void send_material(const sender *s, const struct aiMaterial *material)
{
    static const enum aiTextureType types[GN_ASSIMP_IMAGES] = {aiTextureType_DIFFUSE,
                                                               aiTextureType_OPACITY};
    gn_assimp_material record = {.material = gn_material_plain()};
    const void *images[GN_ASSIMP_IMAGES] = {NULL};
    for (int i = 0; i < GN_ASSIMP_IMAGES; i++) {
        struct aiString name;
        enum aiTextureMapMode modes[3] = {aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
        if (s->assimp->aiGetMaterialTexture(material, types[i], 0, &name, NULL, NULL, NULL, NULL,
                                            modes, NULL) != aiReturn_SUCCESS)
            continue;
        snprintf(record.images[i].name, sizeof record.images[i].name, "%s", name.data);
        record.material.wrap_u = wrap_of(modes[0]);
        record.material.wrap_v = wrap_of(modes[1]);
        const struct aiTexture *image = embedded_image(s->scene, name.data);
        record.images[i].size = image ? image->mWidth : 0;
        images[i] = image ? image->pcData : NULL;
    }
    /* In these formats a texture takes the colour's place, and does not multiply it. */
    struct aiColor4D color;
    if (!*record.images[GN_ASSIMP_COLOR].name &&
        s->assimp->aiGetMaterialColor(material, AI_MATKEY_COLOR_DIFFUSE, &color) ==
            aiReturn_SUCCESS)
        memcpy(record.material.color, &color, sizeof(float[3]));
    /* Exporters disagree on which end of the scale is opaque, and none means to draw nothing. */
    float opacity = 1;
    s->assimp->aiGetMaterialFloatArray(material, AI_MATKEY_OPACITY, &opacity, NULL);
    for (int channel = 0; channel < 3 && opacity > 0; channel++)
        record.material.transmittance[channel] = 1 - gn_share_of(opacity);
    send_record(s, GN_ASSIMP_MATERIAL, &record, sizeof record);
    for (int i = 0; i < GN_ASSIMP_IMAGES; i++)
        send(s, images[i], record.images[i].size);
}

static void send_uvs(const sender *s, const struct aiMesh *mesh, size_t set)
{
    for (unsigned i = 0; i < mesh->mNumVertices; i++)
        send(s, (float[]){mesh->mTextureCoords[set][i].x, 1 - mesh->mTextureCoords[set][i].y},
             sizeof(float[2]));
}

static void send_mesh(const sender *s, const struct aiMesh *mesh)
{
    bool looks = !s->assimp->geometry_only;
    gn_assimp_mesh record = {.vertex_count = mesh->mNumVertices,
                             .material = mesh->mMaterialIndex,
                             .has_normals = looks && mesh->mNormals,
                             .has_uvs = mesh->mTextureCoords[0] != NULL,
                             .has_second_uvs = looks && mesh->mTextureCoords[1],
                             .has_colors = looks && mesh->mColors[0]};
    for (unsigned i = 0; i < mesh->mNumFaces; i++)
        record.triangle_count += mesh->mFaces[i].mNumIndices == 3;
    send_record(s, GN_ASSIMP_MESH, &record, sizeof record);
    send(s, mesh->mVertices, mesh->mNumVertices * sizeof *mesh->mVertices);
    if (record.has_normals)
        send(s, mesh->mNormals, mesh->mNumVertices * sizeof *mesh->mNormals);
    if (record.has_uvs)
        send_uvs(s, mesh, 0);
    if (record.has_second_uvs)
        send_uvs(s, mesh, 1);
    for (unsigned i = 0; record.has_colors && i < mesh->mNumVertices; i++) {
        struct aiColor4D c = mesh->mColors[0][i];
        send(s, (float[]){gn_color_linear(c.r), gn_color_linear(c.g), gn_color_linear(c.b)},
             sizeof(float[3]));
    }
    for (unsigned i = 0; i < mesh->mNumFaces; i++)
        if (mesh->mFaces[i].mNumIndices == 3)
            send(s, mesh->mFaces[i].mIndices, sizeof(uint32_t[3]));
}

static gn_transform transform_of(const struct aiNode *node)
{
    const struct aiMatrix4x4 *m = &node->mTransformation;
    return (gn_transform){
        {{m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}}};
}

static void send_node(const sender *s, const struct aiNode *node, const gn_transform *world)
{
    for (unsigned i = 0; i < node->mNumMeshes; i++)
        send_record(s, GN_ASSIMP_INSTANCE, &(gn_model_instance){node->mMeshes[i], *world},
                    sizeof(gn_model_instance));
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        gn_transform local = transform_of(node->mChildren[i]);
        gn_transform child = gn_transform_compose(world, &local);
        send_node(s, node->mChildren[i], &child);
    }
}

/* FBX states its axis and its units, in centimetres, and assimp hands them on. */
static void read_metadata(const struct aiMetadata *metadata, gn_assimp_end *end)
{
    for (unsigned i = 0; metadata && i < metadata->mNumProperties; i++) {
        const char *key = metadata->mKeys[i].data;
        const struct aiMetadataEntry *entry = &metadata->mValues[i];
        if (strcmp(key, "UpAxis") == 0 && entry->mType == AI_INT32)
            end->up = *(const int32_t *)entry->mData == 2 ? GN_UP_Z : GN_UP_Y;
        if (strcmp(key, "UnitScaleFactor") == 0 && entry->mType == AI_FLOAT)
            end->metres_per_unit = *(const float *)entry->mData / 100.0;
        if (strcmp(key, "UnitScaleFactor") == 0 && entry->mType == AI_DOUBLE)
            end->metres_per_unit = *(const double *)entry->mData / 100;
    }
}

/* The root's transform in the file's own coordinates. */
static gn_transform restore_root(const sender *s, gn_assimp_end *end)
{
    const convention *format = conventions;
    while (format->extension &&
           !gn_text_matches(format->extension, gn_path_extension(s->assimp->path)))
        format++;
    end->up = format->up;
    read_metadata(s->scene->mMetaData, end);

    gn_transform root = transform_of(s->scene->mRootNode);
    gn_vec3 z = gn_transform_vector(&root, (gn_vec3){0, 0, 1});
    double scale = gn_vec3_length(z);
    if (format->root_is_turned && z.y > (1 - 1e-9) * scale) {
        gn_transform back = gn_transform_upright(GN_UP_Y, GN_UP_Z);
        root = gn_transform_compose(&back, &root);
        end->up = GN_UP_Z;
        /* In floats its quarter turn is not quite one, which would tilt every floor. */
        root.m[0][2] = root.m[1][2] = root.m[2][0] = root.m[2][1] = 0;
    }
    if (format->root_has_metres && scale > 0) {
        end->metres_per_unit = scale;
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 4; column++)
                root.m[row][column] /= scale;
    }
    return root;
}

/* Units have passed through a float. Six digits give back 0.001 and 0.3048. */
static double round_units(double metres)
{
    if (!(metres > 1e-12 && metres < 1e12))
        return 0;
    double factor = pow(10, 5 - floor(log10(metres)));
    return round(metres * factor) / factor;
}

static void send_scene(const sender *s, gn_assimp_end *end)
{
    for (unsigned i = 0; i < s->scene->mNumMaterials; i++)
        send_material(s, s->scene->mMaterials[i]);
    for (unsigned i = 0; i < s->scene->mNumMeshes; i++)
        send_mesh(s, s->scene->mMeshes[i]);
    gn_transform root = restore_root(s, end);
    send_node(s, s->scene->mRootNode, &root);
    end->metres_per_unit = round_units(end->metres_per_unit);
}

/* On some damaged files assimp only logs a line, and goes on with what it has or with a guess. */
static void watch_log(const char *line, char *fault)
{
    static const char *const signs[] = {"nexpected EOF", "OFF: ", "not encounter DXF EOF"};
    bool is_complaint = strncmp(line, "Error", 5) == 0 || strncmp(line, "Warn", 4) == 0;
    const char *text = strstr(line, ": ");
    for (size_t i = 0; is_complaint && text && !*fault && i < GN_COUNT(signs); i++)
        if (strstr(text, signs[i]))
            snprintf(fault, GN_ASSIMP_FAULT_SIZE, "it is damaged or truncated; assimp says%.*s",
                     (int)strcspn(text, "\n"), text);
}

static void explain_failure(const char *error, char *fault)
{
    if (strstr(error, "STL storage representation"))
        error = "it is not text, nor as long as a binary STL file of so many triangles, so it is "
                "probably truncated";
    snprintf(fault, GN_ASSIMP_FAULT_SIZE, "assimp cannot read it: %s", error);
}

static const struct aiScene *import(const gn_assimp_request *assimp,
                                    const struct aiPropertyStore *options)
{
    unsigned steps = aiProcess_Triangulate | aiProcess_TransformUVCoords;
    const gn_file *text = &assimp->collada;
    if (text->bytes)
        return assimp->aiImportFileFromMemoryWithProperties(text->bytes, (unsigned)text->size,
                                                            steps, "dae", options);
    return assimp->aiImportFileExWithProperties(assimp->path, steps, NULL, options);
}

void gn_assimp_send(const void *request, FILE *output)
{
    const gn_assimp_request *assimp = request;
    gn_assimp_end end = {0};
    assimp->aiAttachLogStream(&(struct aiLogStream){watch_log, end.fault});
    struct aiPropertyStore *options = assimp->aiCreatePropertyStore();
    assimp->aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    assimp->aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, 0);
    sender s = {assimp, import(assimp, options), output};
    if (!s.scene || !s.scene->mRootNode)
        explain_failure(assimp->aiGetErrorString(), end.fault);
    else if (!*end.fault)
        send_scene(&s, &end);
    send_record(&s, GN_ASSIMP_END, &end, sizeof end);
}
