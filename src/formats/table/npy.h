/* The array in an .npy file. */
#ifndef GN_FORMATS_TABLE_NPY_H
#define GN_FORMATS_TABLE_NPY_H

#include "formats/io/array.h"
#include "formats/io/file.h"

/* The array points into `file`, which is checked to hold all of its elements. */
gn_status gn_npy_open(gn_context *context, const char *path, const gn_file *file, gn_array *array);

#endif
