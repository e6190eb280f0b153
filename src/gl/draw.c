/* The depth pass. Clusters outside the map are culled, and the rest are drawn nearest first, by a
 * few indirect draws that need no fragment shader unless they are cut out. */
#include "gl/draw.h"

#include <stdlib.h>

enum {
    BOX_PLANES = 6,
    VIEW_PLANES = 5,
    ATTRIBUTE_CUTOUT = 3,
    ATTRIBUTE_CORNER = 4,
    MOST_SORTED_CLUSTERS = 1 << 15, /* past this, a placement of a mesh is drawn whole */
    MOST_VERTICES_A_DRAW = 1 << 25
};

/* Of the range of depths, left free at the far end so that no caster looks empty. */
#define FAR_MARGIN 0x1p-10

/* Pieces of a kind share a draw. */
typedef enum piece_kind {
    PIECE_IS_MIRRORED = 1, /* only where that matters */
    PIECE_IS_CUT_OUT = 2,
    PIECE_IS_FIELD = 4
} piece_kind;

/* It starts with a command of glMultiDrawElementsIndirect or, for a field, of glMultiDrawArrays-
 * Indirect. */
typedef struct piece {
    uint32_t count, instance_count, first, words[2];
    uint32_t kind;
    float nearness;
} piece;

typedef struct painter {
    const gn_depth_pass *pass;
    double planes[VIEW_PLANES + BOX_PLANES][4]; /* what is drawn is where none is negative */
    piece *pieces;
    size_t count;
} painter;

static void find_planes(painter *p)
{
    const gn_depth_pass *pass = p->pass;
    const gn_projection *m = &pass->projection;
    for (int i = 0; i < 4; i++) {
        p->planes[0][i] = m->x[i];
        p->planes[1][i] = m->y[i];
        p->planes[2][i] = (double)pass->width * m->w[i] - m->x[i];
        p->planes[3][i] = (double)pass->height * m->w[i] - m->y[i];
        p->planes[4][i] = pass->near_plane[i];
    }
    const gn_world *world = pass->world;
    double room = gn_world_reach(world) * 0x1p-16;
    for (int axis = 0; axis < 3; axis++) {
        double origin = gn_vec3_get(world->origin, axis);
        double *low = p->planes[VIEW_PLANES + 2 * axis],
               *high = p->planes[VIEW_PLANES + 2 * axis + 1];
        low[axis] = 1;
        low[3] = room + origin - gn_vec3_get(world->bounds.min, axis);
        high[axis] = -1;
        high[3] = room - origin + gn_vec3_get(world->bounds.max, axis);
    }
}

/* Where three planes meet; not finite if they do not. */
static gn_vec3 meet(const double a[4], const double b[4], const double c[4])
{
    gn_vec3 u = gn_row_direction(a), v = gn_row_direction(b), w = gn_row_direction(c);
    gn_vec3 sum = gn_vec3_scale(gn_vec3_cross(v, w), a[3]);
    sum = gn_vec3_step(gn_vec3_step(sum, gn_vec3_cross(w, u), b[3]), gn_vec3_cross(u, v), c[3]);
    return gn_vec3_scale(sum, -1 / gn_vec3_dot(u, gn_vec3_cross(v, w)));
}

static bool is_drawn(const painter *p, gn_vec3 point)
{
    double room = gn_world_reach(p->pass->world) * 0x1p-40;
    for (size_t i = 0; i < GN_COUNT(p->planes); i++)
        if (!(gn_row_apply(p->planes[i], point) >=
              -room * gn_vec3_length(gn_row_direction(p->planes[i]))))
            return false;
    return gn_vec3_is_finite(point) && gn_row_apply(p->pass->projection.w, point) > 0;
}

/* Nearness is at its least and its most at corners of the part of the world's box that is drawn. */
static gn_gl_range_of_depths find_range(const painter *p)
{
    const gn_projection *m = &p->pass->projection;
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < GN_COUNT(p->planes); i++)
        for (size_t j = 0; j < i; j++)
            for (size_t k = 0; k < j; k++) {
                gn_vec3 corner = meet(p->planes[i], p->planes[j], p->planes[k]);
                if (!is_drawn(p, corner))
                    continue;
                double nearness = gn_row_apply(m->z, corner) / gn_row_apply(m->w, corner);
                least = fmin(least, nearness);
                most = fmax(most, nearness);
            }
    if (!(least <= most))
        return (gn_gl_range_of_depths){0, 1};
    /* The nearness of a lamp's casters is 1 / distance, which floats hold best from 0. */
    bool is_inverse = gn_vec3_length(gn_row_direction(m->z)) == 0 && least > 0;
    double margin = fmax(most - least, fmax(fabs(least), fabs(most))) * FAR_MARGIN;
    double start = is_inverse ? 0 : least - margin;
    return (gn_gl_range_of_depths){(float)start, (float)(most + margin - start)};
}

/* The most that a row gives for any point of a placed box. */
static double most_of(const double row[4], const gn_placement *placement, gn_box box)
{
    gn_row_range range = gn_row_over_box(row, placement, box);
    return range.middle + range.half;
}

static bool is_in_view(const painter *p, const gn_placement *placement, gn_box box)
{
    for (size_t i = 0; i < VIEW_PLANES; i++)
        if (most_of(p->planes[i], placement, box) < 0)
            return false;
    return box.low[0] <= box.high[0];
}

static gn_status add_piece(painter *p, uint32_t index, gn_gl_cluster cluster)
{
    const gn_depth_pass *pass = p->pass;
    const gn_placement *placement = &pass->world->placements[index];
    if (!is_in_view(p, placement, cluster.box))
        return GN_OK;
    GN_TRY(GN_RESERVE(pass->world->context, p->pieces, p->count + 1));
    double toward[4]; /* one of the two rows is constant, unless there is a warp */
    bool has_z = gn_vec3_length(gn_row_direction(pass->projection.z)) > 0;
    for (int i = 0; i < 4; i++)
        toward[i] = has_z ? pass->projection.z[i] : -pass->projection.w[i];
    piece *made = &p->pieces[p->count++];
    *made = (piece){cluster.count,  1,
                    cluster.first,  {index},
                    PIECE_IS_FIELD, (float)most_of(toward, placement, cluster.box)};
    if (placement->shape->kind == GN_KIND_HEIGHTS)
        return GN_OK;
    const gn_gl_shape *laid = gn_gl_shape_of(placement);
    made->first += 4 * (laid->block.address + (uint32_t)laid->indices);
    made->words[0] = laid->block.address + (uint32_t)laid->items;
    made->words[1] = index;
    made->kind = placement->shape->alpha_map ? PIECE_IS_CUT_OUT : 0;
    made->kind |= pass->faces != GN_RASTER_BOTH && gn_placement_is_mirror(placement);
    return GN_OK;
}

static gn_status add_placement(painter *p, uint32_t index)
{
    const gn_world *world = p->pass->world;
    const gn_placement *placement = &world->placements[index];
    const gn_shape *shape = placement->shape;
    const gn_gl_shape *laid = gn_gl_shape_of(placement);
    if (shape->kind == GN_KIND_HEIGHTS) {
        if (laid->cluster_count > INT32_MAX / laid->clusters->count)
            return GN_FAIL(world->context, GN_ERROR_LIMIT,
                           "a height field of %u cells is past what the GPU draws into a map; use "
                           "'ray', or device 'cpu'",
                           shape->item_count);
    } else if (p->count > MOST_SORTED_CLUSTERS &&
               3 * shape->triangle_count <= MOST_VERTICES_A_DRAW) {
        return add_piece(p, index, (gn_gl_cluster){shape->box, 0, 3 * shape->triangle_count});
    }
    for (size_t i = is_in_view(p, placement, shape->box) ? 0 : SIZE_MAX; i < laid->cluster_count;
         i++)
        GN_TRY(add_piece(p, index, laid->clusters[i]));
    return GN_OK;
}

static int compare_pieces(const void *first, const void *second)
{
    const piece *a = first, *b = second;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return (a->nearness < b->nearness) - (a->nearness > b->nearness);
}

void gn_gl_set_projection(GLint location, const gn_projection *projection, double x, double y,
                          double width, double height)
{
    float rows[4][4];
    for (int i = 0; i < 4; i++) {
        rows[0][i] = (float)((projection->x[i] - (x + width / 2) * projection->w[i]) * (2 / width));
        rows[1][i] =
            (float)((projection->y[i] - (y + height / 2) * projection->w[i]) * (2 / height));
        rows[2][i] = (float)projection->z[i];
        rows[3][i] = (float)projection->w[i];
    }
    glUniformMatrix4fv(location, 1, GL_TRUE, *rows);
}

void gn_gl_feed_placements(const gn_gl *gl, const gn_world *world, GLuint attribute, int texel)
{
    GLintptr address = gn_gl_placement_address(world, 0);
    GLuint offset = (GLuint)texel * sizeof(gn_gl_texel);
    glBindVertexBuffer(0, gl->pool.buffer, address * (GLintptr)sizeof(gn_gl_texel),
                       PLACEMENT_TEXELS * sizeof(gn_gl_texel));
    glVertexBindingDivisor(0, 1);
    if (texel == PLACEMENT_CUTOUT)
        glVertexAttribIFormat(attribute, 3, GL_INT, offset);
    else
        glVertexAttribFormat(attribute, 4, GL_FLOAT, GL_FALSE, offset);
    glVertexAttribBinding(attribute, 0);
    glEnableVertexAttribArray(attribute);
}

void gn_gl_stop_feeding(void)
{
    for (GLuint attribute = 0; attribute <= ATTRIBUTE_CORNER; attribute++)
        glDisableVertexAttribArray(attribute);
    glBindVertexBuffer(0, 0, 0, 0);
    glBindVertexBuffer(1, 0, 0, 0);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, 0);
}

static void feed_vertices(const gn_gl *gl, const gn_world *world)
{
    for (int row = 0; row < 3; row++)
        gn_gl_feed_placements(gl, world, (GLuint)row, row);
    gn_gl_feed_placements(gl, world, ATTRIBUTE_CUTOUT, PLACEMENT_CUTOUT);
    glBindVertexBuffer(1, gl->pool.buffer, 0, sizeof(gn_gl_texel));
    glVertexAttribFormat(ATTRIBUTE_CORNER, 3, GL_FLOAT, GL_FALSE, 0);
    glVertexAttribBinding(ATTRIBUTE_CORNER, 1);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, gl->pool.buffer);
}

static gn_status prepare_kind(gn_gl *gl, const gn_depth_pass *pass, gn_gl_range_of_depths range,
                              uint32_t kind)
{
    gn_projection m = pass->projection;
    bool is_field = kind & PIECE_IS_FIELD;
    gn_gl_shaders shaders = {"depth.vert", .variant = !gl->has_clip_control};
    shaders.features =
        (is_field ? GN_GL_HEIGHTS : 0) | (kind & PIECE_IS_CUT_OUT ? GN_GL_CUTOUTS : 0);
    if (!gl->has_clip_control && gn_vec3_length(gn_row_direction(m.w)) > 0)
        shaders.features |= GN_GL_WRITES_DEPTH;
    shaders.fragment = shaders.features & ~GN_GL_HEIGHTS ? "depth.frag" : NULL;
    GN_TRY(gn_gl_use(gl, shaders));

    bool is_reversed = (gn_projection_determinant(&m) > 0) == (kind & PIECE_IS_MIRRORED);
    (pass->faces == GN_RASTER_BOTH || is_field ? glDisable : glEnable)(GL_CULL_FACE);
    glCullFace((pass->faces == GN_RASTER_FRONT) != is_reversed ? GL_BACK : GL_FRONT);
    (is_field ? glDisableVertexAttribArray : glEnableVertexAttribArray)(ATTRIBUTE_CORNER);
    for (int i = 0; i < 4; i++)
        m.z[i] = (m.z[i] - range.start * m.w[i]) / range.length;
    gn_gl_set_projection(0, &m, 0, 0, (double)pass->width, (double)pass->height);
    const double *near = pass->near_plane;
    glUniform4f(1, (float)near[0], (float)near[1], (float)near[2], (float)near[3]);
    glUniform1f(2, 128 * (float)pass->width);
    return GN_OK;
}

static gn_status draw_pieces(gn_gl *gl, const painter *p, gn_gl_range_of_depths range)
{
    GN_TRY(gn_gl_fill(gl, GN_GL_COMMANDS, p->pieces, p->count * sizeof *p->pieces));
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_GREATER);
    glEnable(GL_DEPTH_CLAMP);
    glEnable(GL_CLIP_DISTANCE0);
    for (size_t first = 0, end = 0; first < p->count; first = end) {
        uint32_t kind = p->pieces[first].kind;
        for (size_t vertices = 0;
             end < p->count && p->pieces[end].kind == kind && vertices < MOST_VERTICES_A_DRAW;
             end++)
            vertices += p->pieces[end].count;
        GN_TRY(prepare_kind(gl, p->pass, range, kind));
        const void *offset = gn_gl_offset(first * sizeof(piece));
        if (kind & PIECE_IS_FIELD)
            glMultiDrawArraysIndirect(GL_TRIANGLES, offset, (GLsizei)(end - first), sizeof(piece));
        else
            glMultiDrawElementsIndirect(GL_TRIANGLES, GL_UNSIGNED_INT, offset,
                                        (GLsizei)(end - first), sizeof(piece));
        if (end < p->count) {
            glFlush();
            GN_TRY(gn_progress(gl->context, "depth pass", (double)end / (double)p->count));
        }
    }
    return GN_OK;
}

static gn_status paint(gn_gl *gl, painter *p, const gn_gl_texture *target, GLint layer,
                       gn_gl_range_of_depths range)
{
    const gn_world *world = p->pass->world;
    for (uint32_t i = 0; i < world->placement_count; i++)
        GN_TRY(add_placement(p, i));
    gn_status status = gn_gl_begin_drawing(gl, target, layer);
    if (status == GN_OK && p->count) {
        qsort(p->pieces, p->count, sizeof *p->pieces, compare_pieces);
        feed_vertices(gl, world);
        status = draw_pieces(gl, p, range);
        gn_gl_stop_feeding();
    }
    gn_gl_end_drawing();
    return status;
}

gn_status gn_gl_draw_depth(gn_gl *gl, const gn_depth_pass *pass, const gn_gl_texture *target,
                           GLint layer, gn_gl_range_of_depths *range)
{
    painter p = {.pass = pass};
    find_planes(&p);
    *range = find_range(&p);
    gn_status status = paint(gl, &p, target, layer, *range);
    gn_release(gl->context, p.pieces);
    return status;
}
