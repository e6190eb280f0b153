/* A shadow volume, and the rasteriser's pass that counts its faces. */
#ifndef GN_DEVICE_VOLUME_H
#define GN_DEVICE_VOLUME_H

#include "base/lanes_ints.h"
#include "device/raster.h"
#include "scene/query.h"

/* Silhouette edges, in the local frame. An edge's multiplicity is the number of triangles that run
 * along it from its first end to its second, less those that run back, when all are turned to face
 * the light. It is 0 only in the unused members of the last group. */
typedef struct gn_side_group {
    gn_group ends[2][3];
    gn_int_group multiplicity;
} gn_side_group;

/* The sides sweep the edges away from the light's centre, to infinity. The caps are not stored:
 * they are the world's own triangles, where they stand and at infinity. */
typedef struct gn_volume {
    const gn_world *world;
    gn_emitter light;
    gn_side_group *sides;
    size_t side_count;
    gn_tree tree;      /* each leaf is one group */
    bool is_in_prisms; /* it would have too many sides, so each triangle casts its own */
    gn_resident *resident;
} gn_volume;

/* Takes a point to where `projection` puts its shadow at infinity. */
GN_SHARED gn_projection gn_volume_project_shadows(const gn_volume *volume,
                                                  gn_projection projection);

/* The first two both give the number of triangles between a receiver and the light. */
typedef enum gn_counting {
    GN_COUNT_BEHIND,   /* z-fail: exits less entries, from the receiver to infinity */
    GN_COUNT_IN_FRONT, /* z-pass: the count at the eye, and entries less exits from there */
    GN_COUNT_SIDES     /* just how many sides are in front */
} gn_counting;

typedef struct gn_count_pass {
    const gn_volume *volume;
    gn_lens lens; /* of the whole picture; an orthographic eye is level with the origin */
    gn_projection projection; /* of that, as a perspective */
    gn_counting counting;

    /* Before the pass, each receiver's nearness, or NaN for none. After it, their counts, or 0;
     * prisms count no further than 1. There is room for whole groups of rows and columns. */
    float *pixels;
    size_t x, y, width, height; /* of this window of the picture */
    size_t row_length;
} gn_count_pass;

/* How far from its pixel's ray a receiver may be, relative to its coordinates. */
#define GN_STRAY_SHARE 0x1p-18f

/* How far a receiver may be from its ray, whatever its depth. */
GN_SHARED float gn_volume_stray_tolerance(const gn_query *query, const gn_count_pass *pass);

/* Reports receivers that are further off than that. */
GN_SHARED gn_status gn_volume_refuse_strays(const gn_context *context);

#endif
