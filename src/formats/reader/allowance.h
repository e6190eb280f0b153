/* A file can use one thing many times: an accessor, an image, a template, another file. So a few
 * bytes can describe more than any memory holds, while each part is within its own limit. A load
 * therefore has an allowance for all such things, which grows with the size of its files. */
#ifndef GN_FORMATS_READER_ALLOWANCE_H
#define GN_FORMATS_READER_ALLOWANCE_H

#include "formats/io/catalog.h"
#include "formats/reader/reader.h"

typedef struct gn_allowance {
    double spent, file_bytes;
    gn_catalog files; /* the load releases it */
} gn_allowance;

/* Call it before making `count` things of `size` bytes. It fails once the allowance is used up. */
gn_status gn_allowance_spend(const gn_reader *reader, size_t count, size_t size);

/* Call it before reading a file. The first time adds to the allowance, and any other spends it. */
gn_status gn_allowance_count_file(const gn_reader *reader, const char *path);

#endif
