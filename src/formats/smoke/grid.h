/* What the readers of density volumes share. A reader fills in a gn_smoke, reserves it, and writes
 * the densities; the model then takes it. */
#ifndef GN_FORMATS_SMOKE_GRID_H
#define GN_FORMATS_SMOKE_GRID_H

#include "formats/io/array.h"
#include "formats/reader/reader.h"

/* Sets the size, and checks all but the densities. */
gn_status gn_grid_check(const gn_reader *reader, const size_t size[3], gn_smoke *smoke);

/* Does that, and makes room for them, packed. */
gn_status gn_grid_reserve(const gn_reader *reader, const size_t size[3], gn_smoke *smoke,
                          float **densities);

/* Adds a reserved volume and an instance of it, with `densities` scaled by the input's key. It
 * takes them, also when it fails. */
gn_status gn_grid_take(const gn_reader *reader, const gn_smoke *smoke, float *densities);

/* Both, for an array of three axes that holds all its elements. They lie along `smoke`'s edges. */
gn_status gn_grid_read_array(const gn_reader *reader, const gn_array *array, gn_smoke *smoke);

#endif
