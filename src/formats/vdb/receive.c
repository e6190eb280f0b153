/* OpenVDB takes far longer to load than the command does to start, so the code that uses it is a
 * module, which is opened when a file needs it. It trusts its files, so it runs in a child. */
#include "formats/reader/isolate.h"
#include "formats/reader/library.h"
#include "formats/smoke/grid.h"
#include "formats/vdb/records.h"

#if GN_HAVE_OPENVDB

#define BASE_SECONDS 20
#define SECONDS_PER_BYTE 1e-7
#define BASE_MEMORY ((size_t)4 << 30)
#define MEMORY_PER_BYTE 64

/* What is left of the module's output. */
typedef struct receiver {
    const gn_reader *reader;
    gn_file rest;
} receiver;

static gn_status take(receiver *r, void *record, size_t size)
{
    if (size > r->rest.size)
        return GN_DAMAGED(r->reader, "OpenVDB stopped before the end of its grid");
    memcpy(record, r->rest.bytes, size);
    r->rest.bytes += size;
    r->rest.size -= size;
    return GN_OK;
}

static gn_status receive_block(receiver *r, const gn_vdb_block *block, const size_t size[3],
                               float *densities)
{
    for (int axis = 0; axis < 3; axis++)
        if ((size_t)block->first[axis] + block->size[axis] > size[axis])
            return GN_DAMAGED(r->reader, "OpenVDB gave voxels outside their grid");
    float uniform = 0;
    if (block->is_uniform)
        GN_TRY(take(r, &uniform, sizeof uniform));
    for (size_t z = block->first[2]; z < block->first[2] + block->size[2]; z++)
        for (size_t y = block->first[1]; y < block->first[1] + block->size[1]; y++) {
            float *row = densities + (z * size[1] + y) * size[0] + block->first[0];
            for (size_t x = 0; block->is_uniform && x < block->size[0]; x++)
                row[x] = uniform;
            if (!block->is_uniform)
                GN_TRY(take(r, row, block->size[0] * sizeof *row));
        }
    return GN_OK;
}

static gn_status receive_blocks(receiver *r, const gn_vdb_head *head, float *densities)
{
    for (size_t i = 0; i < head->size[0] * head->size[1] * head->size[2]; i++)
        densities[i] = head->background;
    for (gn_vdb_block block = {.size = {1}}; block.size[0];) {
        GN_TRY(take(r, &block, sizeof block));
        GN_TRY(receive_block(r, &block, head->size, densities));
    }
    return GN_OK;
}

static gn_status receive(receiver *r)
{
    gn_vdb_head head;
    GN_TRY(take(r, &head, sizeof head));
    if (*head.fault)
        return GN_DAMAGED(r->reader, "%.*s", (int)sizeof head.fault, head.fault);
    if (*head.note)
        gn_reader_report(r->reader, GN_OK, "%.*s", (int)sizeof head.note, head.note);
    gn_smoke smoke = {.origin = head.origin};
    memcpy(smoke.edges, head.edges, sizeof smoke.edges);
    float *densities;
    GN_TRY(gn_grid_reserve(r->reader, head.size, &smoke, &densities));
    gn_status status = receive_blocks(r, &head, densities);
    if (status == GN_OK)
        return gn_grid_take(r->reader, &smoke, densities);
    gn_release(r->reader->context, densities);
    return status;
}

gn_status gn_vdb_read(gn_reader *reader)
{
    size_t size = 0;
    GN_TRY(gn_file_measure(reader->context, reader->path, &size));
    gn_isolated_job job = {NULL, reader->path, "OpenVDB",
                           BASE_SECONDS + SECONDS_PER_BYTE * (double)size,
                           BASE_MEMORY + MEMORY_PER_BYTE * size};
    GN_TRY(gn_library_load(reader, GN_VDB_MODULE, "libopenvdb10.0",
                           &(gn_symbol){"gn_vdb_send", (void *)&job.run}, 1));
    gn_file output;
    gn_status status = gn_isolate(reader, &job, &output);
    if (status == GN_OK)
        status = receive(&(receiver){reader, output});
    gn_release(reader->context, output.bytes);
    return status;
}

#else

gn_status gn_vdb_read(gn_reader *reader)
{
    return GN_FAIL_WITHOUT(reader->context, reader->path, "OpenVDB files", "libopenvdb-dev");
}

#endif
