/* An OBJ corner indexes its point, texture coordinate and normal apart, where a mesh has one index
 * for all. So each point keeps a short chain of the vertices that have been made from it. */
#include "formats/obj/obj.h"

#include "formats/reader/polygon.h"

enum {
    LONGEST_SEARCH = 8 /* past it a vertex is repeated, which costs only memory */
};

typedef struct vertex {
    uint32_t point, uv, normal;
    uint32_t older; /* the vertex made from the same point before this one, or GN_NONE */
} vertex;

typedef struct builder {
    const gn_obj *obj;
    gn_vec3 origin;   /* one for the file, so that its meshes meet exactly */
    uint32_t *latest; /* for each point, the head of its chain */
    vertex *vertices;
    bool has_uvs, has_normals;
    gn_model_mesh mesh;
} builder;

static uint32_t vertex_of(builder *b, size_t corner)
{
    const gn_obj *obj = b->obj;
    uint32_t point = obj->corner_points[corner];
    vertex wanted = {point, b->has_uvs ? obj->corner_uvs[corner] : GN_NONE,
                     b->has_normals ? obj->corner_normals[corner] : GN_NONE, b->latest[point]};
    uint32_t index = wanted.older;
    for (int step = 0; index != GN_NONE && step < LONGEST_SEARCH; step++) {
        if (b->vertices[index].uv == wanted.uv && b->vertices[index].normal == wanted.normal)
            return index;
        index = b->vertices[index].older;
    }
    index = (uint32_t)b->mesh.vertex_count++;
    b->vertices[index] = wanted;
    b->latest[point] = index;
    return index;
}

static gn_status add_run(builder *b, const gn_obj_run *run)
{
    const gn_obj *obj = b->obj;
    size_t corner = run->first_corner;
    for (size_t face = run->first_face; face < run->first_face + run->face_count; face++) {
        size_t size = obj->face_sizes[face];
        uint32_t *indices = b->mesh.indices + 3 * b->mesh.triangle_count;
        GN_TRY(gn_polygon_triangulate(obj->reader, obj->points, obj->corner_points + corner, size,
                                      indices));
        for (size_t i = 0; i < 3 * (size - 2); i++)
            indices[i] = vertex_of(b, corner + indices[i]);
        b->mesh.triangle_count += size - 2;
        corner += size;
    }
    return GN_OK;
}

/* OBJ counts from the texture's bottom, and a model from its top. */
static void place_uv(const gn_obj_tiling *tiling, const float written[2], float uv[2])
{
    uv[0] = tiling->offset[0] + tiling->scale[0] * written[0];
    uv[1] = 1 - (tiling->offset[1] + tiling->scale[1] * written[1]);
}

static gn_status fill_vertices(builder *b, const gn_obj_tiling *tiling)
{
    const gn_obj *obj = b->obj;
    gn_model_mesh *mesh = &b->mesh;
    GN_TRY(gn_model_mesh_allocate(obj->reader->context, mesh, b->has_normals, b->has_uvs,
                                  obj->colors != NULL));
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        static const float no_uv[2] = {0, 0};
        vertex v = b->vertices[i];
        b->latest[v.point] = GN_NONE;
        gn_vec3_to_floats(gn_vec3_sub(obj->points[v.point], b->origin), mesh->positions + 3 * i);
        if (mesh->normals)
            memcpy(mesh->normals + 3 * i, obj->normals + 3 * (size_t)v.normal, sizeof(float[3]));
        if (mesh->uvs)
            place_uv(tiling, v.uv == GN_NONE ? no_uv : obj->uvs + 2 * (size_t)v.uv,
                     mesh->uvs + 2 * i);
        if (obj->colors)
            memcpy(mesh->colors + 3 * i, obj->colors + 3 * (size_t)v.point, sizeof(float[3]));
    }
    return GN_OK;
}

static gn_status make_mesh(builder *b, const gn_obj_run *runs, size_t count)
{
    const gn_obj *obj = b->obj;
    gn_reader *reader = obj->reader;
    size_t corners = 0, faces = 0;
    for (size_t i = 0; i < count; i++) {
        corners += runs[i].corner_count;
        faces += runs[i].face_count;
    }
    uint32_t material = runs->material;
    b->has_normals = runs->has_normals;
    b->has_uvs = obj->corner_uvs && obj->uv_count && material != GN_NONE &&
                 gn_material_has_texture(&reader->model->materials[material]);
    b->mesh = (gn_model_mesh){.origin = b->origin, .material = material};

    size_t triangles = corners - 2 * faces;
    bool shares_points = !b->has_normals && !b->has_uvs;
    GN_TRY(GN_RESERVE(reader->context, b->vertices,
                      shares_points ? gn_size_min(obj->point_count, corners) : 3 * triangles));
    GN_TRY(GN_RESERVE(reader->context, b->mesh.indices, 3 * triangles));
    for (size_t i = 0; i < count; i++)
        GN_TRY(add_run(b, &runs[i]));
    GN_TRY(fill_vertices(b, &runs->tiling));
    return gn_reader_show_mesh(reader, &b->mesh);
}

static gn_status make_meshes(builder *b)
{
    const gn_obj *obj = b->obj;
    GN_TRY(GN_RESERVE(obj->reader->context, b->latest, obj->point_count));
    memset(b->latest, 0xFF, obj->point_count * sizeof *b->latest);
    for (size_t first = 0, end = 0; first < obj->run_count; first = end) {
        const gn_obj_run *run = &obj->runs[first];
        while (end < obj->run_count && obj->runs[end].material == run->material &&
               obj->runs[end].has_normals == run->has_normals)
            end++;
        GN_TRY(make_mesh(b, run, end - first));
    }
    return GN_OK;
}

gn_status gn_obj_make_meshes(const gn_obj *obj)
{
    builder b = {.obj = obj,
                 .origin = gn_points_origin(obj->points, obj->corner_points, obj->corner_count)};
    gn_status status = make_meshes(&b);
    gn_model_mesh_release(obj->reader->context, &b.mesh);
    gn_release(obj->reader->context, b.latest);
    gn_release(obj->reader->context, b.vertices);
    return status;
}
