/* A scene is the set of occluders: meshes, and instances that place them.
 *
 * Edits take effect at the next commit. One thread at a time may edit or commit a scene. Between
 * edits, any number may trace it or make shadows from it. A shadow keeps the commit that it was
 * made from, and stays valid while the scene is edited, committed again or destroyed. */
#ifndef GNOMON_SCENE_H
#define GNOMON_SCENE_H

#include <gnomon/context.h>

typedef struct gn_scene gn_scene;

#define GN_MAX_MESH_TRIANGLES 134217727u /* 2^27 - 1 */
#define GN_MAX_INSTANCES 134217727u
#define GN_MAX_COORDINATE 1e12

typedef enum gn_wrap {
    GN_WRAP_REPEAT,
    GN_WRAP_CLAMP,
    GN_WRAP_MIRROR
} gn_wrap;

/* An alpha channel that cuts holes in meshes. Texture coordinate (0, 0) is the first texel's outer
 * corner and (1, 1) the last one's. */
typedef struct gn_cutout {
    const uint8_t *alpha;
    uint32_t width, height;
    size_t stride, row_stride; /* a stride of 4 reads the alpha of RGBA texels */
    float cutoff;              /* the surface exists where alpha / 255 >= cutoff */
    gn_wrap wrap_u, wrap_v;
    bool blends;  /* alpha is the share of the surface that exists, and `cutoff` is not used */
    bool nearest; /* take the nearest texel, not a bilinear blend */
} gn_cutout;

/* Triangles, which cast from both sides. A mesh may be open, unwelded or non-manifold, and may
 * hold triangles of no area or none at all. */
typedef struct gn_mesh {
    const float *positions;         /* x, y, z of each vertex; or */
    const double *positions_double; /* the same in doubles, for map coordinates */
    size_t position_stride;
    size_t vertex_count;
    const uint32_t *indices; /* three a triangle; NULL takes the vertices in order */
    size_t index_stride;     /* from one triangle to the next */
    size_t triangle_count;

    const float *uvs; /* u, v of each vertex; if given, the mesh is alpha-tested against `cutout` */
    size_t uv_stride;
    uint32_t cutout;

    /* The share of red, green and blue light that passes each triangle; zeros are opaque. */
    float transmittance[3];

    bool is_prototype; /* appears only where instances place it, not where its vertices are */
} gn_mesh;

GN_API gn_status gn_scene_create(gn_context *context, gn_scene **scene);
GN_API void gn_scene_destroy(gn_scene *scene);

/* Meshes, instances and cutouts are each numbered from 0 in the order added. `id` may be NULL. */
GN_API gn_status gn_scene_add_mesh(gn_scene *scene, const gn_mesh *mesh, uint32_t *id);
GN_API gn_status gn_scene_add_cutout(gn_scene *scene, const gn_cutout *cutout, uint32_t *id);

/* Places a mesh, or geometry of another kind, once more. It is not copied. */
GN_API gn_status gn_scene_add_instance(gn_scene *scene, uint32_t mesh,
                                       const gn_transform *transform, uint32_t *id);

/* Moves or hides an instance. The commit leaves the trees of all meshes as they are. */
GN_API gn_status gn_scene_move_instance(gn_scene *scene, uint32_t instance,
                                        const gn_transform *transform);
GN_API gn_status gn_scene_show_instance(gn_scene *scene, uint32_t instance, bool shown);

/* Replaces a mesh's vertices with as many new ones, reading only the position fields and
 * `vertex_count` of `vertices`. The commit refits that mesh's tree, and rebuilds it only once the
 * mesh has changed so much that queries would slow down. */
GN_API gn_status gn_scene_update_vertices(gn_scene *scene, uint32_t mesh, const gn_mesh *vertices);

/* After a failed commit the scene holds all its edits, and must be committed again before use. */
GN_API gn_status gn_scene_commit(gn_scene *scene);

/* The bounds of the last commit; empty if there is none. */
GN_API gn_bounds gn_scene_bounds(const gn_scene *scene);

/* The set of gn_capability that a technique must have for the last commit. */
GN_API uint32_t gn_scene_needs(const gn_scene *scene);

#endif
