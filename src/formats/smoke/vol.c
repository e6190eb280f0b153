/* Mitsuba's grid volumes: a header of 48 bytes, then little-endian samples, with the channels
 * fastest and then x, y and z. The grid fills the header's box. */
#include "formats/smoke/grid.h"

#define VERSION 3

enum {
    FLOAT32 = 1,
    UINT8 = 3 /* from 0 to 1 */
};

/* Of the extinction: a colour that varies by less goes without a note. */
#define NOTABLE_COLOR_CHANGE 0.01

typedef struct header {
    char magic[3];
    uint8_t version;
    int32_t encoding, size[3], channels;
    float low[3], high[3];
} header;

_Static_assert(sizeof(header) == 48, "it is read as it lies");

static gn_status parse_header(const gn_reader *reader, const gn_file *file, header *h)
{
    if (strncmp(file->bytes, "VOL", 3) != 0)
        return GN_DAMAGED(reader, "this is not a Mitsuba volume");
    if (file->size < sizeof *h)
        return GN_DAMAGED(reader, "the file is truncated within its header");
    memcpy(h, file->bytes, sizeof *h);
    if (h->version != VERSION || (h->encoding != FLOAT32 && h->encoding != UINT8))
        return GN_READ_FAIL(
            reader, GN_ERROR_UNSUPPORTED,
            "it is version %d in encoding %d; save it as version 3 in float32 (1) or uint8 (3)",
            h->version, h->encoding);
    if (h->channels != 1 && h->channels != 3)
        return GN_DAMAGED(reader, "it has %d channels, but a density has 1 or 3", h->channels);
    for (int axis = 0; axis < 3; axis++) {
        if (h->size[axis] < 1)
            return GN_DAMAGED(reader, "it has %d cells along %c", h->size[axis], "xyz"[axis]);
        if (!(h->low[axis] < h->high[axis]))
            return GN_DAMAGED(reader, "its box is empty along %c", "xyz"[axis]);
    }
    return GN_OK;
}

/* A volume has one colour, so three channels become their mean and their overall proportions. */
static void find_color(const gn_reader *reader, const gn_array *array, const float *densities,
                       float extinction[3])
{
    size_t count = gn_array_count(array);
    double sums[3] = {0}, change = 0;
    for (size_t i = 0; i < count; i++)
        sums[i % 3] += fmax(gn_array_element(array, i), 0);
    double total = sums[0] + sums[1] + sums[2];
    if (!(total > 0 && isfinite(total)))
        return;
    for (int channel = 0; channel < 3; channel++)
        extinction[channel] = (float)(3 * sums[channel] / total);
    for (size_t i = 0; i < count; i++)
        change += fabs(gn_array_element(array, i) - densities[i / 3] * extinction[i % 3]);
    if (change > NOTABLE_COLOR_CHANGE * total)
        gn_reader_report(reader, GN_OK, "its colour varies from cell to cell; the mean is used");
}

static gn_status read_volume(const gn_reader *reader, const gn_file *file)
{
    header h;
    GN_TRY(parse_header(reader, file, &h));
    size_t channels = (size_t)h.channels;
    gn_array array = {.kind = h.encoding == FLOAT32 ? 'f' : 'u',
                      .element_size = h.encoding == FLOAT32 ? sizeof(float) : 1,
                      .shape = {(size_t)h.size[0], (size_t)h.size[1], (size_t)h.size[2], channels},
                      .axis_count = 4,
                      .elements = file->bytes + sizeof h};
    size_t room = (file->size - sizeof h) / array.element_size;
    if (gn_array_count(&array) > room)
        return GN_DAMAGED(reader, "the file is truncated after %zu of its %d x %d x %d cells",
                          room / channels, h.size[0], h.size[1], h.size[2]);

    gn_smoke smoke = {.origin = gn_vec3_from_floats(h.low)};
    gn_vec3 box = gn_vec3_sub(gn_vec3_from_floats(h.high), smoke.origin);
    smoke.edges[0].x = box.x / h.size[0];
    smoke.edges[1].y = box.y / h.size[1];
    smoke.edges[2].z = box.z / h.size[2];
    float *densities;
    GN_TRY(gn_grid_reserve(reader, array.shape, &smoke, &densities));
    size_t count = gn_array_count(&array) / channels;
    for (size_t cell = 0; cell < count; cell++) {
        double sum = 0;
        for (size_t channel = 0; channel < channels; channel++)
            sum += gn_array_element(&array, cell * channels + channel);
        densities[cell] = (float)(sum / (double)channels);
    }
    if (channels == 3)
        find_color(reader, &array, densities, smoke.extinction);
    for (size_t cell = 0; h.encoding == UINT8 && cell < count; cell++)
        densities[cell] /= UINT8_MAX;
    return gn_grid_take(reader, &smoke, densities);
}

gn_status gn_vol_read(gn_reader *reader)
{
    gn_file file;
    GN_TRY(gn_file_read(reader->context, reader->path, &file));
    gn_status status = read_volume(reader, &file);
    gn_release(reader->context, file.bytes);
    return status;
}
