/* NRRD ("nearly raw raster data", from the Teem toolkit): a text header, then samples, which may
 * be in a file of their own. */
#include "formats/smoke/nrrd.h"

#include "formats/io/scan.h"

#if GN_HAVE_ZLIB
#define ZLIB_CONST
#include <zlib.h>
#endif

static gn_status truncated(const gn_reader *reader, const gn_array *array, size_t count)
{
    return GN_DAMAGED(reader,
                      "the data is truncated: it holds at most %zu of %zu x %zu x %zu samples",
                      count, array->shape[0], array->shape[1], array->shape[2]);
}

static void skip_bytes(gn_array *array, size_t count)
{
    count = gn_size_min(count, array->byte_count);
    array->elements += count;
    array->byte_count -= count;
}

static void skip_lines(gn_array *array, int64_t count)
{
    for (; count > 0 && array->byte_count; count--) {
        const char *end = memchr(array->elements, '\n', array->byte_count);
        skip_bytes(array, end ? (size_t)(end + 1 - array->elements) : SIZE_MAX);
    }
}

static gn_status read_raw(const gn_reader *reader, gn_nrrd_header *header)
{
    gn_array *array = &header->array;
    size_t count = gn_array_count(array);
    if (header->byte_skip > 0)
        skip_bytes(array, (size_t)header->byte_skip);
    if (count > array->byte_count / array->element_size)
        return truncated(reader, array, array->byte_count / array->element_size);
    if (header->byte_skip < 0)
        skip_bytes(array, array->byte_count - count * array->element_size);
    return gn_grid_read_array(reader, array, &header->smoke);
}

static gn_status scan_samples(const gn_reader *reader, const gn_array *array, float *densities)
{
    const char *text = array->elements;
    for (size_t i = 0, count = gn_array_count(array); i < count; i++) {
        double value;
        text += strspn(text, " \t\r\n\v\f,");
        if (!*text)
            return truncated(reader, array, i);
        text = gn_scan_number(text, &value, NULL);
        if (!text)
            return GN_DAMAGED(reader, "sample %zu is not a number", i + 1);
        densities[i] = (float)value;
    }
    return GN_OK;
}

static gn_status read_text(const gn_reader *reader, gn_nrrd_header *header)
{
    gn_array *array = &header->array;
    skip_bytes(array, (size_t)header->byte_skip);
    size_t most = (array->byte_count + 1) / 2; /* a digit and a blank each */
    if (gn_array_count(array) > most)
        return truncated(reader, array, most);
    float *densities;
    GN_TRY(gn_grid_reserve(reader, array->shape, &header->smoke, &densities));
    gn_status status = scan_samples(reader, array, densities);
    if (status == GN_OK)
        return gn_grid_take(reader, &header->smoke, densities);
    gn_release(reader->context, densities);
    return status;
}

#if GN_HAVE_ZLIB

#define INFLATE_STEP ((size_t)1 << 18)
#define MOST_SKIPPED (64 << 20) /* bytes, which are inflated and held all the same */
#define GZIP_OR_ZLIB (MAX_WBITS + 32)

/* The output grows as it comes, since the header may claim far more than there is. It goes on to
 * the checksum unless it is past `wanted` by then. */
static gn_status inflate_samples(const gn_reader *reader, z_stream *stream, gn_array *packed,
                                 size_t wanted, gn_file *output)
{
    while (output->size <= wanted) {
        GN_TRY(gn_progress(reader->context, "load", 0));
        GN_TRY(GN_RESERVE(reader->context, output->bytes, output->size + INFLATE_STEP));
        uInt offered = (uInt)gn_size_min(packed->byte_count, INFLATE_STEP);
        stream->next_in = (const Bytef *)packed->elements;
        stream->avail_in = offered;
        stream->next_out = (Bytef *)output->bytes + output->size;
        stream->avail_out = INFLATE_STEP;
        int result = inflate(stream, Z_NO_FLUSH);
        skip_bytes(packed, offered - stream->avail_in);
        output->size += INFLATE_STEP - stream->avail_out;
        if (result == Z_STREAM_END && (output->size == wanted || !packed->byte_count))
            break;
        if (result == Z_STREAM_END) /* parallel compressors write several members */
            result = inflateReset(stream);
        if (result == Z_BUF_ERROR)
            return GN_DAMAGED(reader, "its gzip data is truncated");
        if (result != Z_OK)
            return GN_READ_FAIL(reader, result == Z_MEM_ERROR ? GN_ERROR_MEMORY : GN_ERROR_FORMAT,
                                "its gzip data cannot be read: %s",
                                stream->msg ? stream->msg : zError(result));
    }
    return GN_OK;
}

static gn_status read_gzip(const gn_reader *reader, gn_nrrd_header *header)
{
    gn_array *array = &header->array;
    GN_TRY(gn_grid_check(reader, array->shape, &header->smoke));
    if (header->byte_skip > MOST_SKIPPED)
        return GN_READ_FAIL(reader, GN_ERROR_LIMIT,
                            "its 'byte skip' is past the limit for gzip, %d", MOST_SKIPPED);
    z_stream stream = {0};
    if (inflateInit2(&stream, GZIP_OR_ZLIB) != Z_OK)
        return GN_READ_FAIL(reader, GN_ERROR_MEMORY, "zlib is out of memory");
    size_t wanted = gn_array_count(array) * array->element_size + (size_t)header->byte_skip;
    gn_file inflated = {0};
    gn_status status = inflate_samples(reader, &stream, array, wanted, &inflated);
    inflateEnd(&stream);
    array->elements = inflated.bytes;
    array->byte_count = inflated.size;
    if (status == GN_OK)
        status = read_raw(reader, header);
    gn_release(reader->context, inflated.bytes);
    return status;
}

#else

static gn_status read_gzip(const gn_reader *reader, gn_nrrd_header *header)
{
    (void)header;
    return GN_FAIL_WITHOUT(reader->context, reader->path, "gzip", "zlib1g-dev");
}

#endif

static gn_status read_samples(const gn_reader *reader, gn_nrrd_header *header, const gn_file *file,
                              size_t start)
{
    header->array.elements = file->bytes + start;
    header->array.byte_count = file->size - start;
    skip_lines(&header->array, header->line_skip);
    if (header->encoding == GN_NRRD_GZIP)
        return read_gzip(reader, header);
    return header->encoding == GN_NRRD_TEXT ? read_text(reader, header) : read_raw(reader, header);
}

static gn_status read_detached(const gn_reader *reader, gn_nrrd_header *header)
{
    char path[PATH_MAX];
    gn_path_find(reader->path, header->data_file, path);
    const char *fault = gn_file_fault(path);
    if (fault)
        return GN_READ_FAIL(reader, GN_ERROR_FILE, "cannot read its data file %s: %s", path, fault);
    gn_file file;
    GN_TRY(gn_file_read(reader->context, path, &file));
    gn_status status = read_samples(reader, header, &file, 0);
    gn_release(reader->context, file.bytes);
    return status;
}

gn_status gn_nrrd_read(gn_reader *reader)
{
    gn_file file;
    GN_TRY(gn_file_read(reader->context, reader->path, &file));
    gn_nrrd_header header;
    gn_status status = gn_nrrd_parse_header(reader, &file, &header);
    if (status == GN_OK)
        status = header.data_file ? read_detached(reader, &header)
                                  : read_samples(reader, &header, &file, header.length);
    gn_release(reader->context, file.bytes);
    return status;
}
