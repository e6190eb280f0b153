/* Shadow volumes (Crow, "Shadow algorithms for computer graphics", 1977), counted in a stencil
 * buffer (Heidmann, 1991), with caps and sides that reach to infinity (Everitt and Kilgard,
 * "Practical and robust stenciled shadow volumes", 2002). */
#include <gnomon/volume.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "techniques/positions.h"
#include "techniques/volume/silhouette.h"

/* An orthographic view has no place for points at infinity, so it is drawn as a perspective from
 * this many times the scene's size away, which floats cannot tell from it. */
#define ORTHOGRAPHIC_DISTANCE 0x1p24

/* Past this many sides, the CPU counts the triangles' own prisms faster. */
#define MOST_SIDES_DRAWN (1u << 17)

/* All positions have about as many sides as the first, so a job of hours ends after that one. */
static gn_status prepare_position(const gn_shadow *shadow, const gn_emitter *position, void *state)
{
    const gn_positions *positions = shadow->state;
    const gn_volume *volume = state;
    size_t most_sides = shadow->device->count_volume ? SIZE_MAX : MOST_SIDES_DRAWN;
    GN_TRY(gn_volume_build(shadow->world, position, most_sides, state));
    if (state != gn_positions_state(positions, 0) ||
        volume->side_count <= GN_MAX_SILHOUETTE_EDGES / positions->count)
        return GN_OK;
    return GN_FAIL(
        shadow->context, GN_ERROR_LIMIT,
        "volume: %u positions on the light, with %zu silhouette edges each, are past the "
        "limit of %u edges; lower 'samples' to %zu, or use 'ray' or 'map'",
        positions->count, volume->side_count, GN_MAX_SILHOUETTE_EDGES,
        GN_MAX_SILHOUETTE_EDGES / volume->side_count);
}

static void release_position(gn_context *context, void *state)
{
    gn_volume_release(context, state);
}

typedef struct result {
    const gn_count_pass *pass;
    const gn_output *output;
} result;

/* The output already has what the light's horizon and cone leave lit. */
static void write_row(void *data, size_t y, void *scratch)
{
    (void)scratch;
    const gn_count_pass *pass = ((const result *)data)->pass;
    const gn_output out = *((const result *)data)->output;
    const float *counts = pass->pixels + y * pass->row_length;
    bool shows_counts = pass->counting == GN_COUNT_SIDES;
    for (size_t channel = 0; channel < out.channels; channel++) {
        char *element = (char *)(out.values + channel) + y * out.row_stride;
        for (size_t x = 0; x < pass->width; x++, element += out.stride)
            if (shows_counts || counts[x] > 0)
                memcpy(element, &(float){shows_counts ? counts[x] : 0}, sizeof(float));
    }
}

static gn_status count_volume(const gn_volume *volume, const gn_query *query, gn_count_pass *pass)
{
    gn_context *context = query->world->context;
    const gn_device *device = gn_context_device(context);
    pass->volume = volume;
    if (device->count_volume)
        return device->count_volume(query, pass);
    GN_TRY(device->place_receivers(query, pass));
    GN_TRY(device->draw_counts(pass));
    return gn_parallel_for(
        context, &(gn_loop){write_row, &(result){pass, &query->output}, .count = pass->height});
}

/* A picture of the sides needs them, however many there are. */
static gn_status query_position(const void *state, const gn_query *query, void *data)
{
    const gn_volume *volume = state;
    gn_count_pass *pass = data;
    if (!volume->is_in_prisms || pass->counting != GN_COUNT_SIDES)
        return count_volume(volume, query, pass);
    gn_volume whole;
    gn_status status = gn_volume_build(volume->world, &volume->light, SIZE_MAX, &whole);
    if (status == GN_OK)
        status = count_volume(&whole, query, pass);
    gn_volume_release(query->world->context, &whole);
    return status;
}

static const gn_hard_method method = {sizeof(gn_volume), prepare_position, release_position,
                                      query_position};

static gn_status prepare(gn_shadow *shadow)
{
    return gn_positions_prepare(shadow, &method, shadow->state);
}

static void release(gn_shadow *shadow)
{
    gn_positions_release(shadow->state);
}

/* Of the whole view, so that a pixel is drawn alike in whatever window it lies. Orthographic depth
 * counts from the local origin, where floats hold it best. */
static void aim(const gn_query *query, gn_count_pass *pass)
{
    gn_lens *lens = &pass->lens;
    *lens = query->lens;
    lens->left = lens->top = 0;
    if (!lens->is_perspective)
        lens->eye = gn_vec3_step(lens->eye, lens->forward, -gn_vec3_dot(lens->eye, lens->forward));
    pass->projection = gn_lens_projection(lens);
    for (int i = 0; i < 3 && !lens->is_perspective; i++)
        pass->projection.w[i] =
            -pass->projection.z[i] / (ORTHOGRAPHIC_DISTANCE * gn_world_reach(query->world));
}

static gn_status count(const gn_shadow *shadow, const gn_query *query, gn_counting counting)
{
    const gn_receivers *r = &query->receivers;
    gn_count_pass pass = {.counting = counting,
                          .x = r->window.x,
                          .y = r->window.y,
                          .width = r->width,
                          .height = r->height,
                          .row_length = gn_divide_up(r->width, GN_GROUP) * GN_GROUP};
    aim(query, &pass);
    size_t rows = shadow->device->count_volume ? 0 : gn_divide_up(r->height, GN_GROUP) * GN_GROUP;
    pass.pixels = gn_allocate(shadow->context, rows * pass.row_length, sizeof *pass.pixels);
    if (!pass.pixels)
        return GN_ERROR_MEMORY;
    gn_status status = gn_positions_query(shadow->state, query, &pass);
    gn_release(shadow->context, pass.pixels);
    return status;
}

static gn_status run_query(const gn_shadow *shadow, const gn_query *query)
{
    return count(shadow, query,
                 shadow->technique.count == GN_VOLUME_ZFAIL ? GN_COUNT_BEHIND : GN_COUNT_IN_FRONT);
}

gn_status gn_volume_layers(const gn_shadow *shadow, const gn_receivers *receivers,
                           float *layers) /* NOLINT(readability-non-const-parameter) */
{
    if (!shadow)
        return GN_ERROR_ARGUMENT;
    if (shadow->row != &gn_volume_technique)
        return GN_FAIL(shadow->context, GN_ERROR_ARGUMENT,
                       "technique '%s' has no shadow volumes; use 'volume'",
                       shadow->row->info.table.name);
    gn_query query;
    GN_TRY(gn_query_prepare(shadow->world, &shadow->emitter, receivers,
                            &(gn_output){.values = layers}, &query));
    if (!receivers->camera)
        return GN_FAIL(shadow->context, GN_ERROR_ARGUMENT,
                       "gn_volume_layers: the receivers need their `camera`");
    return receivers->width ? count(shadow, &query, GN_COUNT_SIDES) : GN_OK;
}

static const char *const counts[] = {"zfail", "zpass", NULL};

static const gn_option options[] = {
    {"count", GN_OPTION_CHOICE, offsetof(gn_technique, count), "zfail", 0, 0, counts,
     "count the volume's faces behind each receiver, or in front of it"},
    GN_POSITIONS_OPTION,
};

const gn_technique_row gn_volume_technique = {
    .info = {{"volume", "counts shadow volumes in a stencil buffer: exact, for a camera's view",
              options, GN_COUNT(options)},
             GN_CAN_BE_EXACT | GN_CAN_SOFTEN | GN_CAN_AREA_LIGHTS | GN_CAN_BASIC_EFFECTS |
                 GN_CAN_WEIGH_LIGHT | GN_CAN_CAST_ANYWHERE},
    .state_size = sizeof(gn_positions),
    .prepare = prepare,
    .release = release,
    .query = run_query,
};
