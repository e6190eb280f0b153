/* A mesh in the making, from polygons that may have holes. */
#ifndef GN_FORMATS_GEO_FACES_H
#define GN_FORMATS_GEO_FACES_H

#include "formats/reader/reader.h"

/* Starts as zeros but for `points`, which are the caller's. */
typedef struct gn_faces {
    const gn_vec3 *points;
    uint32_t *triangles;
    size_t triangle_count;

    /* The polygon at hand: its outline, and then its holes. */
    uint32_t *corners;
    size_t corner_count;
    struct gn_ring *rings;
    size_t ring_count;
    uint32_t *joined;
} gn_faces;

/* A polygon is corners and ends of rings, then its own end. Rings may turn either way. */
gn_status gn_faces_add_corner(const gn_reader *reader, gn_faces *faces, uint32_t point);
gn_status gn_faces_end_ring(const gn_reader *reader, gn_faces *faces);
gn_status gn_faces_end_polygon(const gn_reader *reader, gn_faces *faces);

/* Adds the triangles, if any, as a mesh with one instance, and starts again with none. */
gn_status gn_faces_take(const gn_reader *reader, gn_faces *faces, size_t point_count,
                        uint32_t material, const gn_transform *transform);
void gn_faces_release(gn_context *context, gn_faces *faces);

#endif
