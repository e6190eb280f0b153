/* Planar shadows as geometry, for an engine that draws them itself or for a vector drawing. */
#ifndef GNOMON_PLANAR_H
#define GNOMON_PLANAR_H

#include <gnomon/shadow.h>

/* The most planes that `planar` finds in a scene. */
#define GN_MAX_PLANES 32

/* The matrix, by rows, that projects points from a light's centre on to a plane. The result is
 * homogeneous, and its w is above 0 for points that are on the plane's side of the light. Cast only
 * those that are also on the light's side of the plane. Fails if the light lies in the plane. */
GN_API gn_status gn_planar_matrix(gn_context *context, const gn_light *light, gn_plane plane,
                                  double matrix[4][4]);

/* The planes of a shadow made by `planar`, largest first. Their normals have unit length and point
 * to the side of the light's centre. */
GN_API gn_status gn_planar_planes(const gn_shadow *shadow, gn_plane planes[GN_MAX_PLANES],
                                  size_t *count);

#define GN_MAX_POLYGON_CORNERS 16

/* Is handed flat, convex polygons that run counter-clockwise round their plane's normal. Any status
 * but GN_OK ends the call, which returns it. */
typedef struct gn_polygon_sink {
    gn_status (*add)(void *user, const gn_vec3 *corners, size_t count);
    void *user;
} gn_polygon_sink;

/* The shadow from the light's centre on one of those planes, as polygons that may overlap. They
 * include what is outside a spot's cone. Shadows can be endless, so they are cut off at a rectangle
 * of the plane that holds all of it that is `within` some bounds, or the scene's if that is
 * NULL. */
GN_API gn_status gn_planar_polygons(const gn_shadow *shadow, size_t plane, const gn_bounds *within,
                                    const gn_polygon_sink *sink);

/* The scene's own triangles that lie in one of those planes, laid flat. A plane that was given may
 * have none. */
GN_API gn_status gn_planar_surface(const gn_shadow *shadow, size_t plane,
                                   const gn_polygon_sink *sink);

#endif
