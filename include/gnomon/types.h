/* The plain values that every part of the library shares. */
#ifndef GNOMON_TYPES_H
#define GNOMON_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef _WIN32
#define GN_EXPORT __attribute__((visibility("default")))
#elif defined(GN_BUILDING_LIBRARY)
#define GN_EXPORT __declspec(dllexport)
#else
#define GN_EXPORT /* so that one header serves the DLL and the static library */
#endif

#ifdef __cplusplus
#define GN_API extern "C" GN_EXPORT
#else
#define GN_API GN_EXPORT
#endif

#define GN_VERSION "0.3.0"

/* What a call returns. A failed call first hands a message to the context's `on_message`. */
typedef enum gn_status {
    GN_OK = 0,
    GN_ERROR_ARGUMENT,    /* a value is missing, out of range or not a number */
    GN_ERROR_MEMORY,      /* the allocator refused */
    GN_ERROR_CANCELLED,   /* `on_progress` returned false */
    GN_ERROR_UNSUPPORTED, /* valid, but this technique, build or machine cannot do it */
    GN_ERROR_LIMIT,       /* the input is past a documented limit */
    GN_ERROR_FILE,        /* a file could not be opened, read or written */
    GN_ERROR_FORMAT       /* a file's content is damaged */
} gn_status;

/* A few words for a status, such as "out of memory". */
GN_API const char *gn_status_name(gn_status status);

typedef struct gn_vec3 {
    double x, y, z;
} gn_vec3;

/* The points where a x + b y + c z + d = 0. */
typedef struct gn_plane {
    double a, b, c, d;
} gn_plane;

/* An axis-aligned box. It is empty when min.x > max.x. */
typedef struct gn_bounds {
    gn_vec3 min, max;
} gn_bounds;

/* An affine map, by rows: x' = m[0][0] x + m[0][1] y + m[0][2] z + m[0][3]. */
typedef struct gn_transform {
    double m[3][4];
} gn_transform;

GN_API gn_transform gn_transform_identity(void);
GN_API gn_transform gn_transform_translation(gn_vec3 offset);

/* The id of nothing: no hit, no mesh, no texture. */
#define GN_NONE UINT32_MAX

#endif
