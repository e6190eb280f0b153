/* From the polygons and double-precision vertices of OBJ and PLY to triangles and floats. */
#ifndef GN_FORMATS_READER_POLYGON_H
#define GN_FORMATS_READER_POLYGON_H

#include "formats/reader/reader.h"

#define GN_MAX_CONCAVE_CORNERS 20000

/* Splits a polygon of `count` >= 3 corners into count - 2 triangles that cover it, and keep its
 * winding. `corners` index `points`; the triangles index `corners`. */
gn_status gn_polygon_triangulate(const gn_reader *reader, const gn_vec3 *points,
                                 const uint32_t *corners, size_t count, uint32_t *triangles);

/* An origin for the points that `corners` name. Unused ones may lie anywhere. */
gn_vec3 gn_points_origin(const gn_vec3 *points, const uint32_t *corners, size_t count);

#endif
