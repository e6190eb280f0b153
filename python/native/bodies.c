/* Each body is the core's own struct, pointing into arrays that its world keeps. */
#include "bodies.h"

#include "call.h"
#include "record.h"

#include <string.h>

typedef struct body {
    union {
        gn_hair hair;
        gn_points points;
        gn_voxels voxels;
        gn_heights heights;
        gn_patches patches;
        gn_smoke smoke;
    };
    gn_vec3 shift; /* the mesh's origin */
    gn_bounds bounds;
    size_t count;
    uint32_t material;
} body;

/* The keys leave out the union's member, as the table is read into the start of a body. */
#define HAIR(member, kind) FIELD(gn_hair, member, kind)
static const field hair_fields[] = {
    HAIR(positions, ARRAY),     HAIR(point_count, SIZES),   HAIR(strand_sizes, ARRAY),
    HAIR(strand_count, SIZES),  HAIR(radii, ARRAY),         HAIR(transmittances, ARRAY),
    HAIR(varies_along, SWITCH), HAIR(is_prototype, SWITCH), {0}};

#define POINTS(member, kind) FIELD(gn_points, member, kind)
static const field point_fields[] = {POINTS(positions, ARRAY),     POINTS(count, SIZES),
                                     POINTS(normals, ARRAY),       POINTS(radii, ARRAY),
                                     POINTS(are_spheres, SWITCH),  POINTS(are_separate, SWITCH),
                                     POINTS(is_prototype, SWITCH), {0}};

#define VOXELS(member, kind) FIELD(gn_voxels, member, kind)
static const field voxel_fields[] = {VOXELS(size, WORDS),
                                     VOXELS(values, ARRAY),
                                     VOXELS(voxel_size, DOUBLES),
                                     VOXELS(is_prototype, SWITCH),
                                     {0}};

#define HEIGHTS(member, kind) FIELD(gn_heights, member, kind)
static const field height_fields[] = {HEIGHTS(columns, WORDS),       HEIGHTS(rows, WORDS),
                                      HEIGHTS(values, ARRAY),        HEIGHTS(column_step, DOUBLES),
                                      HEIGHTS(row_step, DOUBLES),    HEIGHTS(is_flat, SWITCH),
                                      HEIGHTS(is_prototype, SWITCH), {0}};

#define PATCHES(member, kind) FIELD(gn_patches, member, kind)
static const field patch_fields[] = {PATCHES(positions, ARRAY),     PATCHES(point_count, SIZES),
                                     PATCHES(degrees, ARRAY),       PATCHES(patch_count, SIZES),
                                     PATCHES(is_prototype, SWITCH), {0}};

#define SMOKE(member, kind) FIELD(gn_smoke, member, kind)
static const field smoke_fields[] = {SMOKE(densities, ARRAY),
                                     SMOKE(size, WORDS),
                                     SMOKE(origin, DOUBLES),
                                     SMOKE(edges, DOUBLES),
                                     {0}};

static const field body_fields[] = {FIELD(body, shift, DOUBLES),
                                    FIELD(body, bounds, DOUBLES),
                                    FIELD(body, count, SIZES),
                                    FIELD(body, material, WORDS),
                                    {0}};

static const body *body_of(const gn_model_mesh *mesh)
{
    return mesh->body;
}

static size_t count_items(const gn_model_mesh *mesh)
{
    return body_of(mesh)->count;
}

static gn_bounds bound(const gn_model_mesh *mesh)
{
    return body_of(mesh)->bounds;
}

static void leave_to_world(gn_context *context, void *memory)
{
    (void)context, (void)memory;
}

#define ADDER(member)                                                                              \
    static gn_status add_##member(const gn_model_mesh *mesh, gn_scene *scene)                      \
    {                                                                                              \
        return gn_scene_add_##member(scene, &body_of(mesh)->member, NULL);                         \
    }

ADDER(hair)
ADDER(points)
ADDER(voxels)
ADDER(heights)
ADDER(patches)

typedef struct body_type {
    const field *fields;
    gn_body_kind kind;
} body_type;

#define KIND(member)                                                                               \
    .name = #member, .count = count_items, .bounds = bound, .add_to_scene = add_##member,          \
    .release = leave_to_world

/* Smoke comes last, and is a kind that the library has ready. */
static const body_type types[] = {
    {hair_fields, {KIND(hair)}},     {point_fields, {KIND(points), .is_scan = true}},
    {voxel_fields, {KIND(voxels)}},  {height_fields, {KIND(heights), .is_ground = true}},
    {patch_fields, {KIND(patches)}}, {smoke_fields, {0}}};

bool body_add(const handle *world, const char *kind, PyObject *given, uint32_t *id)
{
    const body_type *type = types;
    while (type->kind.name && strcmp(type->kind.name, kind) != 0)
        type++;
    body *made = kept_memory(world->kept, 1, sizeof *made);
    if (!made)
        return false;
    made->material = GN_NONE;
    if (!record_read(given, type->fields, made, world->kept) ||
        !record_read(given, body_fields, made, NULL))
        return false;
    if (!type->kind.name)
        return CALL(gn_model_add_smoke(world->model, &made->smoke, made->material, id));
    gn_model_mesh mesh = {
        .origin = made->shift, .material = made->material, .kind = &type->kind, .body = made};
    return CALL(gn_model_add_mesh(world->model, &mesh, id));
}
