#include "base/parallel.h"
#include "cpu/lanes/receive.h"

enum {
    TILE_SIZE = GN_GROUP * GN_GROUP,
    LONGEST_IMAGE_RUN = 40,     /* tiles */
    LONGEST_LIST_RUN = 1 << 19, /* receivers; each takes 32 bytes of a thread's scratch */
    SHORTEST_LIST_RUN = 1 << 10,
    FEWEST_LIST_RUNS = 8,
    MOST_EFFORT = 1 << 22 /* in one run */
};

typedef struct job {
    const gn_query *query;
    const gn_tile_kernel *kernel;
    size_t run_length;   /* tiles of an image, or receivers of a list */
    size_t runs_per_row; /* of an image */
} job;

/* A thread's scratch: this, then the kernel's, then room for sorting. */
static void *kernel_scratch(gn_tile *tile)
{
    return tile + 1;
}

static void process_tile(const job *work, gn_tile *tile)
{
    gn_tile_read(tile, tile->present);
    if (tile->packets || work->kernel->writes_results) {
        work->kernel->run(work->kernel->data, tile, kernel_scratch(tile));
        tile->starts_run = false;
    }
    if (!work->kernel->writes_results)
        gn_tile_write(tile, tile->present);
}

/* The first `count` bits, of at most `most`; none if `count` has wrapped below zero. */
static gn_bits first_bits(size_t count, size_t most)
{
    return (ptrdiff_t)count < 0 ? 0 : (1u << gn_size_min(count, most)) - 1;
}

static void run_image(void *data, size_t index, void *scratch)
{
    const job *work = data;
    const gn_receivers *receivers = &work->query->receivers;
    gn_tile *tile = scratch;
    size_t begin = index % work->runs_per_row * work->run_length * GN_TILE_SIDE;
    size_t end = gn_size_min(begin + work->run_length * GN_TILE_SIDE, receivers->width);
    tile->query = work->query;
    tile->spots = NULL;
    tile->starts_run = true;
    tile->y = index / work->runs_per_row * GN_TILE_SIDE;
    for (tile->x = begin; tile->x < end; tile->x += GN_TILE_SIDE) {
        size_t columns = end - tile->x, rows = receivers->height - tile->y;
        bool is_whole = columns >= GN_TILE_SIDE && rows >= GN_TILE_SIDE;
        for (int packet = 0; packet < GN_GROUP; packet++)
            tile->present[packet] = GN_WHOLE_GROUP;
        for (int packet = 0; !is_whole && packet < GN_GROUP; packet++)
            tile->present[packet] = first_bits(columns - gn_tile_column(packet, 0), 4) * 0x1111u &
                                    first_bits(4 * (rows - gn_tile_row(packet, 0)), GN_GROUP);
        process_tile(work, tile);
    }
}

/* Sorted receivers' normals lie anywhere in their run, so they are fetched a tile ahead. */
GN_INLINE void prefetch_normals(const gn_tile *tile, const gn_spot *spots, size_t count)
{
    const gn_receivers r = tile->query->receivers;
    for (size_t i = 0; r.normals && i < count; i++) {
        size_t x, y;
        gn_tile_locate_spot(tile, &spots[i], &x, &y);
        gn_prefetch(r.normals, y * r.normal_row_stride + x * r.normal_stride);
    }
}

static void run_list(void *data, size_t index, void *scratch)
{
    const job *work = data;
    const gn_receivers *receivers = &work->query->receivers;
    gn_tile *tile = scratch;
    gn_spot *spots = (gn_spot *)((char *)kernel_scratch(tile) + gn_kernel_room(*work->kernel));
    tile->query = work->query;
    tile->x = tile->y = 0;
    tile->first = index * work->run_length;
    tile->starts_run = true;
    size_t count =
        gn_size_min(work->run_length, receivers->width * receivers->height - tile->first);
    gn_receivers_sort(work->query, tile->first, count, spots);
    for (size_t done = 0; done < count; done += TILE_SIZE) {
        for (size_t packet = 0; packet < GN_GROUP; packet++)
            tile->present[packet] = first_bits(count - done - packet * GN_GROUP, GN_GROUP);
        size_t next = gn_size_min(done + TILE_SIZE, count);
        prefetch_normals(tile, spots + next, gn_size_min(TILE_SIZE, count - next));
        tile->spots = spots + done;
        process_tile(work, tile);
    }
}

static size_t within(size_t value, size_t least, size_t most)
{
    return gn_size_min(value > least ? value : least, most);
}

/* The longer a run, the closer the neighbours that sorting finds. But the order in which clear
 * things multiply depends on the runs, so where there may be any, the threads must have no say. */
static size_t fewest_list_runs(const gn_query *query, const gn_tile_kernel *kernel)
{
    bool is_plain = !kernel->effort && !(query->world->needs & (GN_CAN_TRANSMIT | GN_CAN_SMOKE));
    size_t threads = query->world->context->options.threads;
    if (!is_plain)
        return FEWEST_LIST_RUNS;
    return threads == 1 ? 1 : 2 * threads;
}

gn_status gn_each_tile(const gn_query *query, const gn_tile_kernel *kernel)
{
    gn_query arranged = *query;
    bool is_image = gn_query_find_image(&arranged);
    size_t width = arranged.receivers.width, height = arranged.receivers.height;
    size_t count = width * height, affordable = MOST_EFFORT / (kernel->effort ? kernel->effort : 1);
    if (count == 0)
        return GN_OK;
    job work = {.query = &arranged, .kernel = kernel};
    gn_loop loop = {.data = &work,
                    .scratch_size = sizeof(gn_tile) + gn_kernel_room(*kernel),
                    .phase = "shadows"};
    if (is_image) {
        work.run_length = within(affordable / TILE_SIZE / 16, 1, LONGEST_IMAGE_RUN);
        work.runs_per_row = gn_divide_up(width, work.run_length * GN_TILE_SIDE);
        loop.body = run_image;
        loop.count = work.runs_per_row * gn_divide_up(height, GN_TILE_SIDE);
    } else {
        size_t share = gn_divide_up(count, fewest_list_runs(query, kernel));
        work.run_length =
            within(gn_size_min(share, affordable), SHORTEST_LIST_RUN, LONGEST_LIST_RUN);
        loop.body = run_list;
        loop.count = gn_divide_up(count, work.run_length);
        loop.scratch_size += 2 * gn_size_min(work.run_length, count) * sizeof(gn_spot);
    }
    return gn_parallel_for(query->world->context, &loop);
}
