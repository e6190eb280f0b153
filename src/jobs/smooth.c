/* A scan or a terrain samples a smooth surface, and its triangles should not show. A building or a
 * low-polygon model is made of flat faces, which should. They are told apart by how many vertices
 * lie on a gentle bend. Even a smooth surface stays flat around its creases. */
#include "jobs/smooth.h"

#include "base/memory.h"
#include "jobs/float4.h"

#include <string.h>

/* Cosines of the widest angle between a vertex's normal and those of its triangles. */
#define GENTLE 0.94f /* 20 degrees */
#define CREASE 0.77f /* 40 degrees: under the 45 that any right angle reaches */

/* Its length is twice the triangle's area. */
static gn_vec3 area_normal(const gn_model_mesh *mesh, const uint32_t corners[3])
{
    gn_vec3 first = gn_vec3_from_floats(mesh->positions + 3 * (size_t)corners[0]);
    gn_vec3 second = gn_vec3_from_floats(mesh->positions + 3 * (size_t)corners[1]);
    gn_vec3 third = gn_vec3_from_floats(mesh->positions + 3 * (size_t)corners[2]);
    return gn_vec3_cross(gn_vec3_sub(second, first), gn_vec3_sub(third, first));
}

static void average_normals(const gn_model_mesh *mesh, float *normals)
{
    for (size_t first = 0; first < 3 * mesh->triangle_count; first += 3) {
        gn_float4 added = gn_float4_from_vec3(area_normal(mesh, mesh->indices + first));
        for (size_t corner = first; corner < first + 3; corner++) {
            float *sum = normals + 3 * (size_t)mesh->indices[corner];
            gn_float4_store(gn_float4_load(sum) + added, sum);
        }
    }
    for (float *normal = normals; normal < normals + 3 * mesh->vertex_count; normal += 3)
        gn_vec3_to_floats(gn_vec3_normalize(gn_vec3_from_floats(normal)), normal);
}

static void measure_bends(const gn_model_mesh *mesh, const float *normals, float *cosines)
{
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        cosines[vertex] = INFINITY;
    for (size_t first = 0; first < 3 * mesh->triangle_count; first += 3) {
        gn_float4 facet =
            gn_float4_normalize(gn_float4_from_vec3(area_normal(mesh, mesh->indices + first)));
        for (size_t corner = first; corner < first + 3; corner++) {
            size_t vertex = mesh->indices[corner];
            float cosine = gn_float4_dot(facet, gn_float4_load(normals + 3 * vertex));
            cosines[vertex] = cosine < cosines[vertex] ? cosine : cosines[vertex];
        }
    }
}

/* Zeroes the normals on creases, and says whether most of the bends are gentle. */
static bool keep_gentle_bends(size_t vertex_count, const float *cosines, float *normals)
{
    size_t bent = 0, gentle = 0;
    for (size_t vertex = 0; vertex < vertex_count; vertex++) {
        bool is_bent = cosines[vertex] < 0.999999f;
        bent += is_bent;
        gentle += is_bent && cosines[vertex] > GENTLE;
        if (cosines[vertex] < CREASE)
            memset(normals + 3 * vertex, 0, 3 * sizeof *normals);
    }
    return 2 * gentle > bent;
}

gn_status gn_smooth_normals(gn_context *context, const gn_model_mesh *mesh, float **normals)
{
    /* Three floats a vertex for the normals, then one for the cosines. */
    *normals = gn_allocate_zeroed(context, mesh->vertex_count, 4 * sizeof(float));
    if (!*normals)
        return GN_ERROR_MEMORY;
    float *cosines = *normals + 3 * mesh->vertex_count;
    average_normals(mesh, *normals);
    measure_bends(mesh, *normals, cosines);
    if (!keep_gentle_bends(mesh->vertex_count, cosines, *normals)) {
        gn_release(context, *normals);
        *normals = NULL;
    }
    return GN_OK;
}
