/* Fills the layers of a prefiltered map: encodes each texel, then takes means across and down. A
 * strip of rows is done at a time, with the rows between the two passes kept in the cache. */
#include "base/maths.h"
#include "base/parallel.h"
#include "cpu/lanes/operations.h"
#include "kernels/map/prefiltered.h"

enum {
    STRIP_ROWS = 64
};

typedef struct blur_job {
    const gn_drawn_map *map;
    gn_map_filter filter;
    int width, layer_count;
    size_t blurred;    /* rows and columns that have a whole filter under them */
    size_t strip_rows; /* of the result */
    size_t row_length; /* in the scratch */
} blur_job;

GN_INLINE lanes encode(gn_map_filter filter, lanes t, int layer)
{
    switch (filter) {
    case GN_FILTER_EXPONENTIAL:
        return gn_encode_exponential(t);
    case GN_FILTER_EVSM:
        return gn_encode_evsm(t, layer);
    case GN_FILTER_CONVOLUTION:
        return gn_encode_convolution(t, layer);
    default:
        return gn_encode_power(t, layer);
    }
}

GN_INLINE lanes plain_mean(const float *first, size_t step, int count)
{
    lanes sum = lanes_load(first);
    for (int i = 1; i < count; i++)
        sum += lanes_load(first + (size_t)i * step);
    return sum * (1 / (float)count);
}

/* log2 of the mean of 2^value, with the greatest taken out so that nothing overflows. */
GN_INLINE lanes log_mean(const float *first, size_t step, int count)
{
    lanes greatest = lanes_load(first), sum = {0};
    for (int i = 1; i < count; i++)
        greatest = lanes_max(greatest, lanes_load(first + (size_t)i * step));
    for (int i = 0; i < count; i++)
        sum += lanes_exp2(
            lanes_max(lanes_load(first + (size_t)i * step) - greatest, lanes_splat(-64)));
    return greatest + lanes_log2(sum / (float)count);
}

GN_INLINE void take_means(const blur_job *job, const float *source, size_t step, int count,
                          float *target)
{
    size_t end = job->blurred;
    if (job->filter == GN_FILTER_EXPONENTIAL)
        for (size_t x = 0; x < end; x += GN_LANES)
            lanes_store(target + x, log_mean(source + x, step, count));
    else
        for (size_t x = 0; x < end; x += GN_LANES)
            lanes_store(target + x, plain_mean(source + x, step, count));
}

static void read_distances(const blur_job *job, size_t y, float *distances)
{
    gn_map_frame frame = job->map->frame;
    const float *texels = gn_texel_row(job->map->depths, 0, (int)y);
    lanes columns = lanes_from_int(int_lanes_count()) + 0.5f, row = lanes_splat((float)y + 0.5f);
    for (size_t x = 0, end = job->row_length; x < end; x += GN_LANES, columns += GN_LANES)
        lanes_store(distances + x, gn_map_distance(frame, columns, row, lanes_load(texels + x)));
}

/* The scratch has a row of distances, a row of encoded values, and for each layer a ring of the
 * last `width` rows, blurred across. */
GN_INLINE void blur_rows(const blur_job *job, size_t first, size_t end, float *scratch, int width)
{
    size_t length = job->row_length, lag = (size_t)width - 1;
    float *distances = scratch, *encoded = scratch + length, *rings = encoded + length;
    gn_map_filter filter = job->filter;
    for (size_t y = first; y < end + lag; y++) {
        read_distances(job, y, distances);
        for (int layer = 0; layer < job->layer_count; layer++) {
            for (size_t x = 0; x < length; x += GN_LANES)
                lanes_store(encoded + x, encode(filter, lanes_load(distances + x), layer));
            float *ring = rings + (size_t)(layer * width) * length;
            take_means(job, encoded, 1, width, ring + y % (size_t)width * length);
            if (y >= first + lag)
                take_means(job, ring, length, width,
                           (float *)gn_texel_row(job->map->layers, layer, (int)(y - lag)));
        }
    }
}

static void blur_strip(void *data, size_t strip, void *scratch)
{
    const blur_job *job = data;
    size_t first = strip * job->strip_rows,
           end = gn_size_min(first + job->strip_rows, job->blurred);
    if (job->width == 3)
        blur_rows(job, first, end, scratch, 3);
    else
        blur_rows(job, first, end, scratch, job->width);
}

gn_status GN_TIERED(gn_blur_map)(gn_context *context, const gn_drawn_map *map, gn_map_filter filter,
                                 const gn_filtering *filtering)
{
    size_t size = (size_t)map->frame.size, width = (size_t)filtering->width;
    blur_job job = {.map = map,
                    .filter = filter,
                    .width = filtering->width,
                    .layer_count = gn_filter_layer_count(filter, filtering->terms),
                    .blurred = size - width + 1,
                    .strip_rows = STRIP_ROWS + 4 * width,
                    .row_length = (size_t)map->depths.row_length};
    size_t rows = 2 + (size_t)job.layer_count * width;
    return gn_parallel_for(context,
                           &(gn_loop){.body = blur_strip,
                                      .data = &job,
                                      .count = gn_divide_up(job.blurred, job.strip_rows),
                                      .scratch_size = rows * job.row_length * sizeof(float),
                                      .phase = "blur"});
}
