/* What an NRRD header says. */
#ifndef GN_FORMATS_SMOKE_NRRD_H
#define GN_FORMATS_SMOKE_NRRD_H

#include "formats/smoke/grid.h"

typedef enum gn_nrrd_encoding {
    GN_NRRD_UNSTATED,
    GN_NRRD_RAW,
    GN_NRRD_TEXT,
    GN_NRRD_GZIP
} gn_nrrd_encoding;

typedef struct gn_nrrd_header {
    gn_array array; /* with no elements yet */
    gn_smoke smoke; /* its origin and edges */
    gn_nrrd_encoding encoding;
    int64_t line_skip, byte_skip; /* a byte skip of -1 puts the samples at the file's end */
    const char *data_file;        /* NULL if the samples follow the header */
    size_t length;                /* of the header, in bytes */
} gn_nrrd_header;

/* Cuts the file's header into strings, and tells the model of its units and up axis. */
gn_status gn_nrrd_parse_header(const gn_reader *reader, gn_file *file, gn_nrrd_header *header);

#endif
