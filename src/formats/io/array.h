/* Numbers as binary files store them, in a grid of any shape. */
#ifndef GN_FORMATS_IO_ARRAY_H
#define GN_FORMATS_IO_ARRAY_H

#include <gnomon/table.h>

#include <string.h>

#define GN_MAX_ARRAY_AXES (GN_MAX_TABLE_AXES + 1)

typedef struct gn_array {
    char kind; /* 'f', 'i' or 'u' */
    size_t element_size;
    bool is_big_endian;
    bool is_fortran_order; /* the first axis runs fastest, not the last */
    size_t shape[GN_MAX_ARRAY_AXES], axis_count;
    const char *elements;
    size_t byte_count; /* from there to the file's end */
} gn_array;

/* The product of the shape, or SIZE_MAX if that overflows. */
static inline size_t gn_array_count(const gn_array *array)
{
    size_t count = 1;
    for (size_t axis = 0; axis < array->axis_count; axis++)
        if (__builtin_mul_overflow(count, array->shape[axis], &count))
            return SIZE_MAX;
    return count;
}

static inline double gn_array_element(const gn_array *array, size_t index)
{
    const char *source = array->elements + index * array->element_size;
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } value = {0};
    if (array->element_size == sizeof(double)) /* constant sizes, so that the copies are inlined */
        memcpy(&value, source, sizeof(double));
    else if (array->element_size == sizeof(float))
        memcpy(&value, source, sizeof(float));
    else
        memcpy(&value, source, array->element_size);

    size_t spare_bits = 64 - 8 * array->element_size;
    if (array->is_big_endian)
        value.bits = __builtin_bswap64(value.bits) >> spare_bits;
    if (array->kind == 'f')
        return spare_bits ? value.narrow : value.wide;
    return array->kind == 'u' ? (double)value.bits
                              : (double)((int64_t)(value.bits << spare_bits) >> spare_bits);
}

#endif
