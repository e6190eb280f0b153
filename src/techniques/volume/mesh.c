/* A shadow volume written out as one indexed mesh. Each vertex of each placement appears as it is
 * and, unless the light is a sun, at infinity; the sides have their own copies of both. */
#include <gnomon/volume.h>

#include "base/memory.h"
#include "scene/edges.h"
#include "techniques/technique.h"
#include "techniques/volume/silhouette.h"

typedef struct builder {
    gn_volume_mesh mesh; /* first, since the caller holds its address */
    gn_context *context;
    const gn_volume *volume;
    float (*vertices)[4];
    uint32_t (*triangles)[3];
    size_t triangle_count;
    int8_t *facings;
} builder;

/* A sun's vertex 0 is the one point at infinity. */
static uint32_t at_infinity(const builder *b, uint32_t vertex)
{
    return b->volume->light.is_distant ? 0 : vertex + 1;
}

static size_t copies(const builder *b)
{
    return b->volume->light.is_distant ? 1 : 2;
}

static uint32_t add_vertex(builder *b, const float xyz[3])
{
    const gn_emitter *light = &b->volume->light;
    uint32_t vertex = (uint32_t)b->mesh.vertex_count;
    for (int axis = 0; axis < 3; axis++) {
        b->vertices[vertex][axis] = xyz[axis];
        b->vertices[at_infinity(b, vertex)][axis] =
            (light->is_distant ? 0 : xyz[axis]) - light->centre[axis];
    }
    b->vertices[vertex][3] = 1;
    b->vertices[at_infinity(b, vertex)][3] = 0;
    b->mesh.vertex_count += copies(b);
    return vertex;
}

/* A negative weight turns the triangle over. */
static gn_status add_triangle(builder *b, uint32_t p, uint32_t q, uint32_t r, int32_t weight)
{
    size_t count = (size_t)(weight < 0 ? -weight : weight);
    GN_TRY(GN_RESERVE(b->context, b->triangles, b->triangle_count + count));
    for (size_t i = 0; i < count; i++)
        memcpy(b->triangles[b->triangle_count++],
               (uint32_t[]){p, weight < 0 ? r : q, weight < 0 ? q : r}, sizeof *b->triangles);
    return GN_OK;
}

static gn_status add_sides(builder *b)
{
    for (size_t i = 0; i < b->volume->side_count; i++) {
        const gn_side_group *sides = &b->volume->sides[i / GN_GROUP];
        size_t member = i % GN_GROUP;
        uint32_t ends[2];
        for (int end = 0; end < 2; end++) {
            const gn_group *xyz = sides->ends[end];
            ends[end] =
                add_vertex(b, (float[]){xyz[0].at[member], xyz[1].at[member], xyz[2].at[member]});
        }
        int32_t weight = sides->multiplicity.at[member];
        uint32_t far_start = at_infinity(b, ends[0]), far_end = at_infinity(b, ends[1]);
        GN_TRY(add_triangle(b, ends[1], ends[0], far_start, weight));
        if (far_start != far_end)
            GN_TRY(add_triangle(b, ends[1], far_start, far_end, weight));
    }
    b->mesh.side_count = b->triangle_count;
    return GN_OK;
}

static gn_status add_near_caps(builder *b, const gn_placement *placement)
{
    const gn_shape *shape = placement->shape;
    const gn_edges *edges;
    GN_TRY(gn_shape_edges(b->context, b->volume->world->shapes[placement->mesh], &edges));
    GN_TRY(GN_RESERVE(b->context, b->facings, shape->triangle_count));
    gn_context_cpu(b->context)->face_light(placement, &b->volume->light, b->facings);

    uint32_t first = (uint32_t)b->mesh.vertex_count, step = (uint32_t)copies(b);
    for (uint32_t vertex = 0; vertex < shape->vertex_count; vertex++) {
        float xyz[3];
        memcpy(xyz, edges->positions[vertex], sizeof xyz);
        gn_placement_move(placement, xyz);
        add_vertex(b, xyz);
    }
    for (uint32_t i = 0; i < shape->triangle_count; i++) {
        const uint32_t *corners = shape->indices[i];
        GN_TRY(add_triangle(b, first + step * corners[0], first + step * corners[1],
                            first + step * corners[2], b->facings[i]));
    }
    return GN_OK;
}

static gn_status add_far_caps(builder *b)
{
    b->mesh.far_cap_count = b->volume->light.is_distant ? 0 : b->mesh.near_cap_count;
    for (size_t i = 0; i < b->mesh.far_cap_count; i++) {
        const uint32_t *near = b->triangles[b->mesh.side_count + i];
        GN_TRY(add_triangle(b, at_infinity(b, near[0]), at_infinity(b, near[1]),
                            at_infinity(b, near[2]), -1));
    }
    return GN_OK;
}

static gn_status write_mesh(builder *b)
{
    const gn_world *world = b->volume->world;
    uint64_t points = 2 * (uint64_t)b->volume->side_count;
    for (uint32_t i = 0; i < world->placement_count; i++)
        points += world->placements[i].shape->vertex_count;
    if (points * copies(b) >= UINT32_MAX)
        return GN_FAIL(b->context, GN_ERROR_LIMIT,
                       "the shadow volume has more vertices than 32-bit indices can name");
    GN_TRY(GN_RESERVE(b->context, b->vertices, points * copies(b) + 1));
    b->mesh.vertex_count = b->volume->light.is_distant && points;

    GN_TRY(add_sides(b));
    for (uint32_t i = 0; i < world->placement_count; i++)
        GN_TRY(add_near_caps(b, &world->placements[i]));
    b->mesh.near_cap_count = b->triangle_count - b->mesh.side_count;
    GN_TRY(add_far_caps(b));
    b->mesh.origin = world->origin;
    b->mesh.vertices = (const float *)b->vertices;
    b->mesh.indices = (const uint32_t *)b->triangles;
    return GN_OK;
}

gn_status gn_volume_mesh_create(const gn_scene *scene, const gn_light *light, gn_volume_mesh **mesh)
{
    if (mesh)
        *mesh = NULL;
    gn_world *world;
    GN_TRY(gn_scene_world(scene, &world));
    gn_context *context = world->context;
    if (!mesh)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "gn_volume_mesh_create: `mesh` is NULL");
    GN_TRY(gn_light_check(context, light));
    GN_TRY(gn_technique_require(context, NULL, GN_TECHNIQUE_VOLUME, world->needs));
    builder *b = gn_allocate(context, 1, sizeof *b);
    if (!b)
        return GN_ERROR_MEMORY;

    gn_volume volume;
    *b = (builder){.context = context, .volume = &volume};
    gn_emitter emitter = gn_emitter_from_light(light, world->origin);
    gn_status status = gn_volume_build(world, &emitter, SIZE_MAX, &volume);
    if (status == GN_OK)
        status = write_mesh(b);
    gn_volume_release(context, &volume);
    gn_release(context, b->facings);
    b->volume = NULL;
    if (status == GN_OK)
        *mesh = &b->mesh;
    else
        gn_volume_mesh_destroy(&b->mesh);
    return status;
}

void gn_volume_mesh_destroy(gn_volume_mesh *mesh)
{
    builder *b = (builder *)mesh;
    if (!b)
        return;
    gn_release(b->context, b->triangles);
    gn_release(b->context, b->vertices);
    gn_release(b->context, b);
}
