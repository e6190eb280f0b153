#include "formats/smoke/grid.h"

#include "model/smoke.h"
#include "scene/kinds/smoke.h"

#include <float.h>

/* A file's faults are its own, and not those of the caller's arguments. */
static gn_status run_check(const gn_reader *reader, const gn_smoke *smoke,
                           gn_status (*check)(gn_context *context, const gn_smoke *smoke))
{
    gn_relay relay;
    gn_context *context = gn_relay_open(&relay, reader, "%s", "");
    relay.blames_file = true;
    gn_status status = check(context, smoke);
    return status == GN_ERROR_ARGUMENT ? GN_ERROR_FORMAT : status;
}

static size_t cell_count(const gn_smoke *smoke)
{
    return (size_t)smoke->size[0] * smoke->size[1] * smoke->size[2];
}

gn_status gn_grid_check(const gn_reader *reader, const size_t size[3], gn_smoke *smoke)
{
    for (int axis = 0; axis < 3; axis++)
        smoke->size[axis] = (uint32_t)gn_size_min(size[axis], UINT32_MAX);
    *smoke = gn_smoke_settled(smoke);
    return run_check(reader, smoke, gn_smoke_check);
}

gn_status gn_grid_reserve(const gn_reader *reader, const size_t size[3], gn_smoke *smoke,
                          float **densities)
{
    GN_TRY(gn_grid_check(reader, size, smoke));
    *densities = gn_allocate(reader->context, cell_count(smoke), sizeof **densities);
    return *densities ? GN_OK : GN_ERROR_MEMORY;
}

/* Simulations undershoot, and scans hold air below zero. Neither can add light. */
static void scale_densities(const gn_reader *reader, float *densities, size_t count)
{
    size_t negative = 0;
    float scale = (float)reader->keys.density;
    for (size_t i = 0; i < count; i++) {
        bool is_negative = (densities[i] < 0) & (densities[i] >= -FLT_MAX);
        negative += is_negative;
        densities[i] = is_negative ? 0 : densities[i] * scale;
    }
    if (negative)
        gn_reader_report(reader, GN_OK, "%zu of its %zu cells are below zero, and count as empty",
                         negative, count);
}

gn_status gn_grid_take(const gn_reader *reader, const gn_smoke *smoke, float *densities)
{
    gn_smoke filled = *smoke;
    filled.densities = densities;
    scale_densities(reader, densities, cell_count(smoke));
    gn_status status = run_check(reader, &filled, gn_smoke_check_densities);
    if (status != GN_OK) {
        gn_release(reader->context, densities);
        return status;
    }
    uint32_t id;
    GN_TRY(gn_model_take_smoke(reader->model, &filled, GN_NONE, &id));
    return gn_model_add_instance(reader->model, id, NULL);
}

gn_status gn_grid_read_array(const gn_reader *reader, const gn_array *array, gn_smoke *smoke)
{
    float *densities;
    GN_TRY(gn_grid_reserve(reader, array->shape, smoke, &densities));
    size_t count = cell_count(smoke);
    for (size_t i = 0; i < count; i++)
        densities[i] = (float)gn_array_element(array, i);
    if (!array->is_fortran_order) {
        smoke->strides[2] = sizeof(float);
        smoke->strides[1] = smoke->strides[2] * smoke->size[2];
        smoke->strides[0] = smoke->strides[1] * smoke->size[1];
    }
    return gn_grid_take(reader, smoke, densities);
}
