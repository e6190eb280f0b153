/* The Stanford polygon format: a header that declares elements and their properties, then the
 * values, as text or in either byte order. */
#ifndef GN_FORMATS_PLY_PLY_H
#define GN_FORMATS_PLY_PLY_H

#include "formats/reader/reader.h"

#define GN_PLY_NAME_SIZE 64

typedef enum gn_ply_encoding {
    GN_PLY_ASCII,
    GN_PLY_LITTLE_ENDIAN,
    GN_PLY_BIG_ENDIAN
} gn_ply_encoding;

typedef enum gn_ply_type {
    GN_PLY_INT8,
    GN_PLY_UINT8,
    GN_PLY_INT16,
    GN_PLY_UINT16,
    GN_PLY_INT32,
    GN_PLY_UINT32,
    GN_PLY_FLOAT,
    GN_PLY_DOUBLE
} gn_ply_type;

/* What a property means to us. */
typedef enum gn_ply_role {
    GN_PLY_X,
    GN_PLY_Y,
    GN_PLY_Z,
    GN_PLY_NX,
    GN_PLY_NY,
    GN_PLY_NZ,
    GN_PLY_RED,
    GN_PLY_GREEN,
    GN_PLY_BLUE,
    GN_PLY_U,
    GN_PLY_V,
    GN_PLY_RADIUS,
    GN_PLY_CORNERS,
    GN_PLY_UNUSED
} gn_ply_role;

typedef struct gn_ply_property {
    gn_ply_role role;
    gn_ply_type type, length_type;
    bool is_list;
} gn_ply_property;

typedef struct gn_ply_element {
    char name[GN_PLY_NAME_SIZE];
    size_t count;
    size_t first_property, property_count;
    unsigned roles; /* a bit for each that its properties have */
} gn_ply_element;

typedef struct gn_ply_header {
    gn_ply_encoding encoding;
    gn_ply_element *elements;
    size_t element_count;
    gn_ply_property *properties;
    size_t property_count;
    char texture[PATH_MAX]; /* from "comment TextureFile"; empty if there is none */
    const char *body;
} gn_ply_header;

static inline size_t gn_ply_type_size(gn_ply_type type)
{
    static const uint8_t sizes[] = {1, 1, 2, 2, 4, 4, 4, 8};
    return sizes[type];
}

/* Also checks that the file is long enough for the counts. The caller frees the header's arrays,
 * even after a failure. */
gn_status gn_ply_read_header(const gn_reader *reader, const gn_file *file, gn_ply_header *header);

#endif
