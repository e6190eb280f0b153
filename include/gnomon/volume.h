/* Shadow volumes as geometry: for an engine that draws them itself, or to look at. */
#ifndef GNOMON_VOLUME_H
#define GNOMON_VOLUME_H

#include <gnomon/shadow.h>

/* The most silhouette edges that one light may have, over all its positions. */
#define GN_MAX_SILHOUETTE_EDGES 67108864u /* 2^26 */

/* A closed surface round all that is in shadow. Its triangles run counter-clockwise as seen from
 * outside, so a point is in shadow if more of them face away from the eye behind it than toward the
 * eye. A triangle that counts twice is listed twice in a row. */
typedef struct gn_volume_mesh {
    gn_vec3 origin;
    const float *vertices; /* x, y, z, w of each: w is 1 for a point from `origin`, 0 at infinity */
    size_t vertex_count;

    /* Three a triangle: first the sides, then the near caps, then the far caps, of which a sun has
     * none. */
    const uint32_t *indices;
    size_t side_count, near_cap_count, far_cap_count;
} gn_volume_mesh;

/* The volume that the scene's last commit casts from a light's centre, whatever a spot's cone is.
 * Instances are written out one by one. Alpha-tested meshes are refused. */
GN_API gn_status gn_volume_mesh_create(const gn_scene *scene, const gn_light *light,
                                       gn_volume_mesh **mesh);
GN_API void gn_volume_mesh_destroy(gn_volume_mesh *mesh);

/* For a shadow made by `volume`: writes how many of its sides lie between the camera and each
 * receiver, or in all for a hole. This is what a picture of the volumes shows. */
GN_API gn_status gn_volume_layers(const gn_shadow *shadow, const gn_receivers *receivers,
                                  float *layers);

#endif
