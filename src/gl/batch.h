/* Runs shaders over a query's receivers, in batches that are each short work for a GPU. Reading
 * every kind of receiver and writing the results are dealt with here and in shaders/receivers.glsl.
 */
#ifndef GN_GL_BATCH_H
#define GN_GL_BATCH_H

#include "gl/world.h"
#include "scene/query.h"

#include <gnomon/gl.h>

/* What a query's `on_device` points to. */
typedef struct gn_gl_textures {
    GLuint points, normals, mask;
    GLenum mask_format;
    bool has_unsigned_normals;
} gn_gl_textures;

/* A vec3 and the word that std140 packs behind it. */
#define GN_GL_ROW(vector, type, scalar)                                                            \
    float(vector)[3];                                                                              \
    type scalar

/* The block in shaders/receivers.glsl. Vectors are in the local frame. */
typedef struct gn_gl_settings {
    GN_GL_ROW(light_centre, uint32_t, light_shape);
    GN_GL_ROW(light_u, float, light_radius);
    GN_GL_ROW(light_v, float, cap_height);
    GN_GL_ROW(light_w, uint32_t, is_distant);
    GN_GL_ROW(cone_apex, uint32_t, has_cone);
    GN_GL_ROW(cone_axis, float, cone_chord);

    GN_GL_ROW(eye, uint32_t, has_camera);
    GN_GL_ROW(forward, uint32_t, is_perspective);
    GN_GL_ROW(whole_corner, float, near_plane);
    GN_GL_ROW(across, float, far_plane);
    GN_GL_ROW(down, float, depth_step);
    float lens_corner[2]; /* of the batch */
    uint32_t has_depths, far_is_one;

    /* Positions are moved to the local frame in two steps, which together carry a double's worth.
     */
    GN_GL_ROW(coarse_shift, float, tolerance);
    GN_GL_ROW(fine_shift, float, world_magnitude);
    float contact_slack, contact_range;
    uint32_t world; /* its address */
    uint32_t is_linear;

    uint32_t has_normals, has_unsigned_normals, uses_textures, channels;
    uint32_t texture_corner[2], batch_size[2];
    uint32_t window_corner[2]; /* of the batch, in the whole set */
    uint32_t first_place[2];   /* the same as one number: its low word, then its high one */

    uint32_t row_length; /* of the whole set */
    uint32_t first_sum;  /* where the batch's sums start */
    uint32_t term, term_count;
    uint32_t is_weighted;
    uint32_t fan_size, pattern_count;
    uint32_t receivers_a_group;       /* of lone.comp */
    uint32_t most_rounds, most_turns; /* after which tile.comp gives up on a tile, or a receiver */
    float light_reach, term_weight;
    GN_GL_ROW(sky_up, uint32_t, is_sky);
} gn_gl_settings;

/* What one shader of a batch may have written, as the next step reads or replaces it. */
#define GN_GL_BATCH_BARRIERS                                                                       \
    (GL_SHADER_STORAGE_BARRIER_BIT | GL_COMMAND_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT |       \
     GL_SHADER_IMAGE_ACCESS_BARRIER_BIT | GL_TEXTURE_FETCH_BARRIER_BIT)

/* What shaders count in the block of leftovers. */
typedef struct gn_gl_tally {
    uint32_t loops_were_cut, leftover_count;
} gn_gl_tally;

typedef struct gn_gl_batch {
    gn_query query; /* of this batch alone */
    size_t tile_count;
    gn_gl_settings settings;
} gn_gl_batch;

typedef struct gn_gl_pass {
    gn_status (*prepare)(gn_gl *gl, const gn_query *query, const void *data); /* may be NULL */
    gn_status (*run)(gn_gl *gl, gn_gl_batch *batch, const void *data);
    const void *data;
    uint32_t effort;  /* roughly, in hard shadow rays a receiver */
    bool has_terms;   /* it sets `term_count` */
    bool has_colours; /* its three channels may differ */
} gn_gl_pass;

gn_status gn_gl_each_batch(const gn_query *query, const gn_gl_pass *pass);

/* Hands the batch's settings to the shaders. Starting also empties the list of leftovers. */
gn_status gn_gl_batch_update(gn_gl *gl, const gn_gl_batch *batch);
gn_status gn_gl_batch_start(gn_gl *gl, const gn_gl_batch *batch);

/* Runs a shader that has a group for each tile, and lets what follows see what it wrote. */
gn_status gn_gl_batch_dispatch(gn_gl *gl, const gn_gl_batch *batch, gn_gl_shaders shaders);

/* Waits for the GPU. */
gn_gl_tally gn_gl_tally_read(const gn_gl *gl);

/* The receivers from (x, y) on, as a query of their own that gives the same results. */
gn_query gn_gl_query_part(const gn_query *query, size_t x, size_t y, size_t width, size_t height);

#endif
