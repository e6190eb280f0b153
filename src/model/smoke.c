/* The body is a gn_smoke that owns its densities. Its positions are a sample of the cells that can
 * be seen, so that a camera frames the smoke and not the empty corners of its grid. */
#include "model/smoke.h"

#include "base/memory.h"
#include "scene/kinds/smoke.h"

#define LANDMARKS_A_SIDE 32

/* Of the densest cell: fainter ones are left out of the frame. */
#define FAINT_SHARE 0.01f

static size_t count_cells(const gn_model_mesh *mesh)
{
    const gn_smoke *smoke = mesh->body;
    return (size_t)smoke->size[0] * smoke->size[1] * smoke->size[2];
}

static gn_bounds bound(const gn_model_mesh *mesh)
{
    return gn_smoke_bounds(mesh->body);
}

static gn_status add_to_scene(const gn_model_mesh *mesh, gn_scene *scene)
{
    return gn_scene_add_smoke(scene, mesh->body, NULL);
}

static void release(gn_context *context, void *body)
{
    gn_release(context, (float *)((gn_smoke *)body)->densities);
    gn_release(context, body);
}

static const gn_body_kind kind = {.name = "volume_cells",
                                  .count = count_cells,
                                  .bounds = bound,
                                  .add_to_scene = add_to_scene,
                                  .release = release};

const gn_smoke *gn_model_mesh_smoke(const gn_model_mesh *mesh)
{
    return mesh->kind == &kind ? mesh->body : NULL;
}

/* The density at one point of a lattice that spans the grid from face to face. */
static float sample_lattice(const gn_smoke *smoke, size_t index, gn_vec3 *place)
{
    double along[3];
    size_t cell[3];
    for (int axis = 0; axis < 3; axis++, index /= LANDMARKS_A_SIDE) {
        along[axis] =
            (double)(index % LANDMARKS_A_SIDE) / (LANDMARKS_A_SIDE - 1) * smoke->size[axis];
        cell[axis] = gn_size_min((size_t)along[axis], smoke->size[axis] - 1);
    }
    *place = (gn_vec3){along[0], along[1], along[2]};
    return *gn_smoke_cell(smoke, cell[0], cell[1], cell[2]);
}

static gn_status find_landmarks(gn_context *context, const gn_smoke *smoke, gn_model_mesh *mesh)
{
    const size_t count = (size_t)LANDMARKS_A_SIDE * LANDMARKS_A_SIDE * LANDMARKS_A_SIDE;
    gn_transform transform = gn_smoke_transform(smoke);
    gn_vec3 place;
    float densest = 0;
    for (size_t i = 0; i < count; i++)
        densest = fmaxf(densest, sample_lattice(smoke, i, &place));
    for (size_t i = 0; i < count; i++) {
        if (sample_lattice(smoke, i, &place) <= FAINT_SHARE * densest)
            continue;
        GN_TRY(GN_RESERVE(context, mesh->positions, 3 * (mesh->vertex_count + 1)));
        gn_vec3_to_floats(gn_transform_point(&transform, place),
                          mesh->positions + 3 * mesh->vertex_count++);
    }
    return GN_OK;
}

gn_status gn_model_take_smoke(gn_model *model, const gn_smoke *smoke, uint32_t material,
                              uint32_t *id)
{
    gn_smoke *body = gn_duplicate(model->context, smoke, 1, sizeof *smoke);
    if (!body) {
        gn_release(model->context, (float *)smoke->densities);
        return GN_ERROR_MEMORY;
    }
    gn_model_mesh mesh = {.origin = gn_bounds_local_origin(gn_smoke_bounds(smoke)),
                          .material = material,
                          .kind = &kind,
                          .body = body};
    body->origin = gn_vec3_sub(body->origin, mesh.origin);
    body->is_prototype = true;
    gn_status status = find_landmarks(model->context, body, &mesh);
    if (status == GN_OK)
        return gn_model_take_mesh(model, &mesh, id);
    gn_model_mesh_release(model->context, &mesh);
    return status;
}

gn_status gn_model_add_smoke(gn_model *model, const gn_smoke *smoke, uint32_t material,
                             uint32_t *id)
{
    gn_context *context = model->context;
    if (!smoke || !smoke->densities || (material != GN_NONE && material >= model->material_count))
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "a volume needs densities, and a material of the model's or GN_NONE");
    gn_smoke given = gn_smoke_settled(smoke), packed = given;
    GN_TRY(gn_smoke_check(context, &given));
    GN_TRY(gn_smoke_check_densities(context, &given));
    float *cell = gn_allocate(context, count_cells(&(gn_model_mesh){.body = &given}), sizeof *cell);
    if (!cell)
        return GN_ERROR_MEMORY;
    packed.densities = cell;
    packed.strides[0] = packed.strides[1] = packed.strides[2] = 0;
    packed = gn_smoke_settled(&packed);
    for (size_t z = 0; z < given.size[2]; z++)
        for (size_t y = 0; y < given.size[1]; y++)
            for (size_t x = 0; x < given.size[0]; x++)
                *cell++ = *gn_smoke_cell(&given, x, y, z);
    return gn_model_take_smoke(model, &packed, material, id);
}
