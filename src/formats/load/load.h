/* Several files in one model. */
#ifndef GN_FORMATS_LOAD_LOAD_H
#define GN_FORMATS_LOAD_LOAD_H

#include "formats/load/placement.h"

/* Loads inputs, named relative to the reader's file, and places them in its model. Whatever
 * `frame` leaves unknown is taken from the first. */
gn_status gn_inputs_load(gn_reader *reader, const char *const *inputs, size_t count,
                         gn_frame frame);

bool gn_path_is_gltf(const char *path);

#endif
