/* NumPy's .npy format (numpy.lib.format): a magic string, a Python dictionary that gives the
 * element type, order and shape, then the elements. Arrays are read; tables and images written. */
#include "formats/table/npy.h"

#include "base/memory.h"
#include "base/text.h"
#include "formats/image/image_writer.h"
#include "formats/io/scan.h"
#include "formats/table/table.h"

#include <math.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "floats are written as they lie");

#define MAGIC "\x93NUMPY"

enum {
    MAGIC_SIZE = 6,
    HEADER_SIZE = 256, /* of those that are written: room for any shape */
    HEADER_ALIGNMENT = 64
};

gn_status gn_npy_write_header(gn_output_file *file, const size_t *shape, size_t axis_count,
                              uint32_t channels)
{
    char header[HEADER_SIZE] = MAGIC "\x01";
    char *text = header + MAGIC_SIZE + 4;
    size_t room = HEADER_SIZE - MAGIC_SIZE - 4;
    gn_text_append(text, room, "{'descr': '<f4', 'fortran_order': False, 'shape': (");
    for (size_t axis = 0; axis < axis_count; axis++)
        gn_text_append(text, room, "%s%zu", axis ? ", " : "", shape[axis]);
    if (channels > 1)
        gn_text_append(text, room, ", %u", channels);
    gn_text_append(text, room, "%s), }", axis_count == 1 && channels == 1 ? "," : "");

    size_t length = strlen(text);
    while ((MAGIC_SIZE + 4 + length + 1) % HEADER_ALIGNMENT)
        text[length++] = ' ';
    text[length++] = '\n';
    header[MAGIC_SIZE + 2] = (char)length;
    return gn_output_append(file, header, MAGIC_SIZE + 4 + length);
}

static gn_status begin_image(gn_image_writer *writer)
{
    const gn_image_layout *layout = &writer->layout;
    return gn_npy_write_header(&writer->file, (size_t[]){layout->height, layout->width}, 2,
                               gn_image_channels(layout->content));
}

static gn_status append_image(gn_image_writer *writer, const float *rows, size_t count)
{
    return gn_output_append(&writer->file, rows, count * writer->row_floats * sizeof(float));
}

const gn_image_encoder gn_npy_encoder = {
    .extension = "npy", .is_linear = true, .begin = begin_image, .append = append_image};

gn_status gn_npy_write_table(gn_output_file *file, const gn_table_results *results)
{
    const gn_table *table = results->table;
    GN_TRY(gn_npy_write_header(file, table->shape, table->axis_count, results->channels));
    return gn_output_append(file, results->values,
                            table->points.width * results->channels * sizeof(float));
}

/* Where the value of `key` starts in the header, or "" if it is missing. */
static const char *find_value(const char *header, const char *end, const char *key)
{
    const char *found = memmem(header, (size_t)(end - header), key, strlen(key));
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

static bool parse_type(const char *text, gn_array *data)
{
    if (!*text || !strchr("<>|=", text[0]) || !text[1] || !gn_is_digit(text[2]) ||
        gn_is_digit(text[3]))
        return false;
    data->is_big_endian = text[0] == '>';
    data->kind = text[1];
    data->element_size = (size_t)(text[2] - '0');
    return data->kind == 'f' ? strchr("48", text[2]) != NULL
                             : strchr("iu", data->kind) && strchr("1248", text[2]);
}

static bool parse_shape(const char *text, gn_array *data)
{
    if (*text++ != '(')
        return false;
    while (*(text += strspn(text, " ,L")) != ')') {
        int64_t size;
        text = gn_scan_integer(text, &size);
        if (!text || size < 0 || data->axis_count == GN_MAX_ARRAY_AXES)
            return false;
        data->shape[data->axis_count++] = (size_t)size;
    }
    return true;
}

/* Returns what is wrong with the header, or NULL. */
static const char *parse_header(const gn_file *file, gn_array *data)
{
    if (file->size < MAGIC_SIZE + 6 || memcmp(file->bytes, MAGIC, MAGIC_SIZE) != 0)
        return "this is not an NPY file";
    size_t length_size = file->bytes[MAGIC_SIZE] == 1 ? 2 : 4, length = 0;
    memcpy(&length, file->bytes + MAGIC_SIZE + 2, length_size);
    size_t start = MAGIC_SIZE + 2 + length_size;
    if (length > file->size - start)
        return "the file is truncated within its header";

    const char *header = file->bytes + start;
    data->elements = header + length;
    data->byte_count = file->size - start - length;
    data->is_fortran_order = *find_value(header, data->elements, "fortran_order") == 'T';
    if (!parse_type(find_value(header, data->elements, "descr"), data))
        return "its elements must be float32, float64 or integers; convert them with astype";
    if (!parse_shape(find_value(header, data->elements, "shape"), data))
        return "its shape is damaged or has too many axes";
    return NULL;
}

static gn_status open_header(gn_context *context, const char *path, const gn_file *file,
                             gn_array *array)
{
    *array = (gn_array){0};
    const char *fault = parse_header(file, array);
    return fault ? GN_FAIL(context, GN_ERROR_FORMAT, "%s: %s", path, fault) : GN_OK;
}

gn_status gn_npy_open(gn_context *context, const char *path, const gn_file *file, gn_array *array)
{
    GN_TRY(open_header(context, path, file, array));
    size_t room = array->byte_count / array->element_size;
    if (gn_array_count(array) > room)
        return GN_FAIL(context, GN_ERROR_FORMAT,
                       "%s: the file is truncated after %zu of its values", path, room);
    return GN_OK;
}

/* Where the point that is `point`th in C order comes in Fortran order. */
static size_t transpose(const gn_table *table, size_t point)
{
    size_t place = 0;
    for (size_t axis = table->axis_count; axis-- > 0; point /= table->shape[axis])
        place = place * table->shape[axis] + point % table->shape[axis];
    return place;
}

/* Float32 positions stay floats, since their format tells a query how far to trust them. */
static gn_status copy_points(const gn_array *data, size_t columns, gn_table *table)
{
    size_t count = table->points.width;
    bool is_narrow = data->kind == 'f' && data->element_size == sizeof(float);
    float *narrow = NULL, *normals = NULL;
    double *wide = NULL;
    if (is_narrow)
        table->points.positions = narrow = gn_allocate(table->context, count, 3 * sizeof *narrow);
    else
        table->points.positions_double = wide =
            gn_allocate(table->context, count, 3 * sizeof *wide);
    if (!narrow && !wide)
        return GN_ERROR_MEMORY;
    if (columns == 6) {
        table->points.normals = normals = gn_allocate(table->context, count, 3 * sizeof *normals);
        if (!normals)
            return GN_ERROR_MEMORY;
    }
    size_t step = data->is_fortran_order ? count : 1;
    for (size_t point = 0; point < count; point++) {
        size_t first = data->is_fortran_order ? transpose(table, point) : point * columns;
        for (size_t axis = 0; axis < 3; axis++) {
            double coordinate = axis < columns ? gn_array_element(data, first + axis * step) : NAN;
            if (narrow)
                narrow[3 * point + axis] = (float)coordinate;
            else
                wide[3 * point + axis] = coordinate;
            if (normals)
                normals[3 * point + axis] =
                    (float)gn_array_element(data, first + (3 + axis) * step);
        }
    }
    return GN_OK;
}

gn_status gn_npy_read_table(const char *path, const gn_file *file, bool are_places, gn_table *table)
{
    gn_array data;
    GN_TRY(open_header(table->context, path, file, &data));
    size_t columns = data.axis_count ? data.shape[data.axis_count - 1] : 1;
    if (columns != 3 && columns != 6 && !(columns == 2 && are_places))
        return GN_FAIL(table->context, GN_ERROR_FORMAT,
                       "%s: its last axis has %zu elements, but must be x,y,z or x,y,z,nx,ny,nz",
                       path, columns);

    table->shape[0] = 1; /* a lone point */
    table->axis_count = data.axis_count > 1 ? data.axis_count - 1 : 1;
    memcpy(table->shape, data.shape, (data.axis_count - 1) * sizeof(size_t));
    size_t count = gn_array_count(&data) / columns;
    size_t room = data.byte_count / (columns * data.element_size);
    if (count > room)
        return GN_FAIL(table->context, GN_ERROR_FORMAT,
                       "%s: the file is truncated after %zu of its points", path, room);
    table->points.width = count;
    return copy_points(&data, columns, table);
}
