/* Each node of the grid asks a light's shadow for V, so a volume is shaded by itself and by all
 * else in the scene. That alone leaves a dense cloud dark, since most of its light has been
 * scattered many times. So the light that is scattered once is also blurred and added again, which
 * is the diffusion of Stam (1995) at its coarsest, and does nothing to thin smoke. */
#include "jobs/render/glow.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "jobs/render/air.h"

enum {
    BATCH_NODES = 1 << 16
};

/* Keeps a place on the far face within the last interval between nodes. */
#define SHORT_OF_ONE 0.9999

/* What a node passes to the next: to hide the grid, and to diffuse. */
#define SMOOTHING_KEPT 0.33f
#define DIFFUSION_KEPT 0.86f

/* Makes a dense cloud's sunny side about as bright as a white surface. */
#define DIFFUSION_GAIN 8.0f

/* Keeps the tail of a blur from becoming subnormal, which is slow. */
#define NEGLIGIBLE 1e-20f

static size_t node_count(const gn_medium *medium)
{
    return (size_t)medium->counts[0] * (size_t)medium->counts[1] * (size_t)medium->counts[2];
}

size_t gn_glow_lay_out(gn_medium *medium, size_t budget)
{
    const gn_bricks *bricks = medium->bricks;
    double sides[3];
    for (int axis = 0; axis < 3; axis++)
        sides[axis] = gn_vec3_length(bricks->edges[axis]) * bricks->size[axis];
    double spacing = cbrt(sides[0] * sides[1] * sides[2] / (double)budget);
    for (;; spacing *= 1.05) { /* a flat volume has more nodes than its share, two deep */
        double counts[3];
        for (int axis = 0; axis < 3; axis++) { /* in step with the cells, or the two would beat */
            double cells = bricks->size[axis], share = sides[axis] / spacing / cells;
            counts[axis] = ceil(share < 1 ? cells / ceil(1 / share) : cells * floor(share)) + 1;
        }
        if (counts[0] * counts[1] * counts[2] > (double)budget)
            continue;
        for (int axis = 0; axis < 3; axis++) {
            medium->counts[axis] = (int32_t)counts[axis];
            medium->nodes_a_cell[axis] =
                (float)(SHORT_OF_ONE * (counts[axis] - 1) / bricks->size[axis]);
        }
        return node_count(medium);
    }
}

static gn_float4 place_of(const gn_medium *medium, size_t node)
{
    gn_float4 place = {0};
    for (int axis = 0; axis < 3; axis++) {
        uint32_t count = (uint32_t)medium->counts[axis];
        float share = (float)((uint32_t)node % count) / (float)(count - 1);
        place[axis] = 0.5f + share * (float)medium->bricks->size[axis];
        node = (uint32_t)node / count;
    }
    return place;
}

/* Whether any brick that the node's glow reaches into is filled. */
static bool is_near_smoke(const gn_medium *medium, gn_float4 place)
{
    const gn_bricks *bricks = medium->bricks;
    int32_t low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        float reach = 2 / medium->nodes_a_cell[axis];
        int32_t from = (int32_t)(place[axis] - reach), to = (int32_t)(place[axis] + reach);
        low[axis] = (from > 0 ? from : 0) / GN_BRICK_SIDE;
        high[axis] = (to < bricks->size[axis] ? to : bricks->size[axis]) / GN_BRICK_SIDE;
    }
    for (int32_t z = low[2]; z <= high[2]; z++)
        for (int32_t y = low[1]; y <= high[1]; y++)
            for (int32_t x = low[0]; x <= high[0]; x++)
                if (bricks->table[(z * bricks->counts[1] + y) * bricks->counts[0] + x] >= 0)
                    return true;
    return false;
}

typedef struct batch {
    gn_vec3 positions[BATCH_NODES];
    uint32_t nodes[BATCH_NODES];
    float visibility[BATCH_NODES][3];
    size_t count;
} batch;

static gn_status light_batch(gn_medium *medium, const gn_glow_light *lamp, const gn_glow_view *seen,
                             batch *b)
{
    gn_receivers receivers = {.width = b->count, .height = 1, .positions_double = &b->positions->x};
    GN_TRY(gn_shadow_query_into(lamp->shadow, &receivers,
                                &(gn_output){.values = b->visibility[0], .channels = 3}));
    gn_float4 power = gn_float4_from_vec3(gn_vec3_scale(lamp->emitter->color, seen->exposure));
    for (size_t i = 0; i < b->count; i++) {
        gn_arrival arrival = gn_source_arrival(lamp->emitter, b->positions[i]);
        float strength =
            (float)(arrival.falloff * gn_source_beam(lamp->emitter, arrival.direction));
        gn_float4 light = power * gn_float4_load(b->visibility[i]) * strength;
        medium->arrived[b->nodes[i]] += light;
        if (medium->arrived == medium->glow)
            continue;
        float cosine = -gn_float4_dot(gn_lens_toward_eye(&seen->lens, b->positions[i]),
                                      gn_float4_from_vec3(arrival.direction));
        medium->glow[b->nodes[i]] +=
            light * gn_air_phase(lamp->emitter, seen->anisotropy, cosine > -1 ? cosine : -1);
    }
    b->count = 0;
    return GN_OK;
}

gn_status gn_glow_add_light(gn_context *context, gn_medium *medium, const gn_glow_light *lamp,
                            const gn_glow_view *seen)
{
    batch *b = gn_allocate(context, 1, sizeof *b);
    if (!b)
        return GN_ERROR_MEMORY;
    b->count = 0;
    gn_transform to_world = gn_transform_invert(&medium->to_lattice);
    gn_status status = GN_OK;
    for (size_t node = 0, count = node_count(medium); status == GN_OK && node < count; node++) {
        gn_float4 place = place_of(medium, node);
        if (is_near_smoke(medium, place)) {
            b->positions[b->count] = gn_transform_point(&to_world, gn_float4_to_vec3(place));
            b->nodes[b->count++] = (uint32_t)node;
        }
        if (b->count == BATCH_NODES || (b->count && node + 1 == count))
            status = light_batch(medium, lamp, seen, b);
    }
    gn_release(context, b);
    return status;
}

typedef struct diffusion {
    const gn_medium *medium;
    gn_float4 *scattered;
} diffusion;

static void scatter_slice(void *data, size_t z, void *scratch)
{
    (void)scratch;
    const diffusion *job = data;
    const gn_medium *medium = job->medium;
    float spacing = (float)gn_vec3_length(medium->bricks->edges[0]) / medium->nodes_a_cell[0];
    size_t slice = (size_t)medium->counts[0] * (size_t)medium->counts[1];
    for (size_t node = z * slice; node < (z + 1) * slice; node++) {
        gn_float4 place = place_of(medium, node);
        int32_t entry = gn_medium_brick(medium, place);
        float density = entry < 0 ? 0 : gn_medium_density(medium, entry, place);
        gn_float4 depth = medium->extinction * (density * spacing);
        job->scattered[node] = medium->arrived[node] * medium->albedo * (1 - 1 / (1 + depth));
    }
}

typedef struct blur {
    gn_float4 *nodes;
    size_t stride, length; /* of a line */
    float kept;
} blur;

/* A two-sided exponential, as one recursive filter each way. */
static void blur_line(void *data, size_t line, void *scratch)
{
    (void)scratch;
    const blur job = *(blur *)data;
    gn_float4 *first = job.nodes + line / job.stride * job.stride * job.length + line % job.stride;
    gn_float4 carried = *first;
    for (size_t i = 0; i < job.length; i++)
        first[i * job.stride] = carried =
            gn_float4_mix(first[i * job.stride] + NEGLIGIBLE, carried, job.kept);
    for (size_t i = job.length; i-- > 0;)
        first[i * job.stride] = carried = gn_float4_mix(first[i * job.stride], carried, job.kept);
}

static gn_status blur_grid(gn_context *context, const gn_medium *medium, gn_float4 *nodes,
                           float kept)
{
    blur job = {nodes, .stride = 1, .kept = kept};
    for (int axis = 0; axis < 3; axis++, job.stride *= job.length) {
        job.length = (size_t)medium->counts[axis];
        gn_loop loop = {.body = blur_line, .data = &job, .count = node_count(medium) / job.length};
        GN_TRY(gn_parallel_for(context, &loop));
    }
    return GN_OK;
}

static gn_status diffuse(gn_context *context, gn_medium *medium, gn_float4 *scattered)
{
    diffusion job = {medium, scattered};
    gn_loop loop = {.body = scatter_slice, .data = &job, .count = (size_t)medium->counts[2]};
    GN_TRY(gn_parallel_for(context, &loop));
    GN_TRY(blur_grid(context, medium, scattered, DIFFUSION_KEPT));
    GN_TRY(blur_grid(context, medium, medium->glow, SMOOTHING_KEPT));
    for (size_t node = 0; node < node_count(medium); node++)
        medium->glow[node] += scattered[node] * DIFFUSION_GAIN;
    return GN_OK;
}

gn_status gn_glow_diffuse(gn_context *context, gn_medium *medium)
{
    gn_float4 *scattered = gn_allocate(context, node_count(medium), sizeof *scattered);
    gn_status status = scattered ? diffuse(context, medium, scattered) : GN_ERROR_MEMORY;
    gn_release(context, scattered);
    return status;
}
