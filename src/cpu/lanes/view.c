/* The nearest surface in each pixel of a camera's view, a tile at a time. */
#include "base/parallel.h"
#include "cpu/lanes/operations.h"
#include "cpu/lanes/sight.h"
#include "cpu/lanes/tile.h"

enum {
    TILES_PER_RUN = 32
};

typedef struct view_job {
    const gn_world *world;
    gn_lens lens; /* in the local frame */
    size_t width, height;
    const bool *wanted;
    gn_hit *hits; /* or else */
    gn_triangle_ref *polygons;
} view_job;

/* Finds the pixels of each packet that are to be traced, and says whether there are any. */
static bool find_wanted(const view_job *job, size_t x, size_t y, gn_bits wanted[GN_GROUP])
{
    size_t columns = gn_size_min(job->width - x, GN_TILE_SIDE);
    size_t rows = gn_size_min(job->height - y, GN_TILE_SIDE);
    gn_bits any = 0;
    for (size_t row = 0; row < rows; row++) {
        gn_bits line = (1u << columns) - 1;
        if (job->wanted) {
            uint64_t flags[2] = {0};
            memcpy(flags, job->wanted + (y + row) * job->width + x, columns);
            const uint64_t gather = 0x0102040810204080; /* bit 0 of each byte into the top byte */
            line = (gn_bits)(flags[0] * gather >> 56 | flags[1] * gather >> 56 << 8);
        }
        for (size_t quarter = 0; quarter < 4; quarter++)
            wanted[row / 4 * 4 + quarter] |= (line >> 4 * quarter & 15) << row % 4 * 4;
        any |= line;
    }
    return any;
}

static void write_hits(const view_job *job, const gn_finds *found, gn_bits wanted, size_t x,
                       size_t y)
{
    if (job->polygons) {
        GN_EACH_BIT (lane, wanted)
            job->polygons[(y + lane / 4) * job->width + x + lane % 4] =
                gn_finds_triangle(found, job->world, lane);
        return;
    }
    gn_exact_rays rays;
    for (int lane = 0; lane < GN_GROUP; lane++)
        gn_exact_rays_set(
            &rays, lane,
            gn_lens_ray(&job->lens, (double)x + (lane & 3) + 0.5, (double)y + (lane >> 2) + 0.5));
    gn_hits_describe(job->world, &rays, found, wanted, job->hits + y * job->width + x, job->width);
}

static void trace_view_tile(const view_job *job, gn_sight *sight, size_t x, size_t y)
{
    gn_bits wanted[GN_GROUP] = {0};
    if (!find_wanted(job, x, y, wanted))
        return;
    gn_sight_look(sight, &job->lens, x, y);
    gn_sight_trace(sight, wanted);
    for (int packet = 0; packet < GN_GROUP; packet++)
        if (wanted[packet])
            write_hits(job, &sight->found[packet], wanted[packet], x + gn_tile_column(packet, 0),
                       y + gn_tile_row(packet, 0));
}

static size_t runs_per_row(size_t width)
{
    return gn_divide_up(width, TILES_PER_RUN * GN_TILE_SIDE);
}

static void trace_view_run(void *data, size_t index, void *scratch)
{
    const view_job *job = data;
    gn_sight_start(scratch, job->world);
    size_t begin = index % runs_per_row(job->width) * TILES_PER_RUN * GN_TILE_SIDE;
    size_t end = gn_size_min(begin + TILES_PER_RUN * GN_TILE_SIDE, job->width);
    for (size_t x = begin; x < end; x += GN_TILE_SIDE)
        trace_view_tile(job, scratch, x, index / runs_per_row(job->width) * GN_TILE_SIDE);
}

static gn_status trace(view_job job)
{
    return gn_parallel_for(
        job.world->context,
        &(gn_loop){trace_view_run, &job,
                   runs_per_row(job.width) * gn_divide_up(job.height, GN_TILE_SIDE),
                   sizeof(gn_sight), "view"});
}

gn_status GN_TIERED(gn_trace_view)(const gn_world *world, const gn_lens *lens, size_t width,
                                   size_t height, const bool *wanted, gn_hit *hits)
{
    view_job job = {world, *lens, .width = width, .height = height, .wanted = wanted, .hits = hits};
    job.lens.eye = gn_vec3_sub(lens->eye, world->origin);
    return trace(job);
}

gn_status GN_TIERED(gn_trace_polygons)(const gn_query *query, const bool *wanted,
                                       gn_triangle_ref *seen)
{
    return trace((view_job){query->world, query->lens, .width = query->receivers.width,
                            .height = query->receivers.height, .wanted = wanted, .polygons = seen});
}
