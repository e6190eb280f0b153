/* Receivers on roofs and walls. Each triangle is cut along a square lattice in its own plane, with
 * level rows, so that the triangles of one wall share it and slivers cost no more than their area.
 * A piece is sampled at its centroid and weighs its area. The sky then says which side of each
 * triangle is out, and which pieces are buried in other geometry. */
#include "jobs/sun/receivers/samples.h"

#include "base/convex.h"
#include "base/memory.h"

#define WALL_RISE 0.342 /* a face steeper than 70 degrees is a wall */

/* Both sides of a sheet are receivers if one sees this share of the other's sky, as on a fence. */
#define BOTH_SIDES 0.3

typedef struct cutter {
    const gn_plot *plot;
    const gn_sampling *sampling;
    double area;       /* of all faces, in the site's units */
    gn_samples pieces; /* whichever way the mesh is wound */
    size_t corner_count;
    size_t *face_ends; /* for each triangle, one past its last piece */
    size_t face_count;
    float (*sky)[2];
    gn_vec3 *grounds; /* under each piece */
} cutter;

/* Twice the area, along the normal. */
static gn_vec3 fan_area(const gn_convex *polygon, size_t corner)
{
    const gn_vec3 *p = polygon->corners;
    return gn_vec3_cross(gn_vec3_sub(p[corner], p[0]), gn_vec3_sub(p[corner + 1], p[0]));
}

static double measure(const gn_convex *polygon, gn_vec3 *centroid)
{
    const gn_vec3 *p = polygon->corners;
    double area = 0;
    gn_vec3 moment = {0};
    for (size_t i = 1; i + 1 < polygon->count; i++) {
        double part = gn_vec3_length(fan_area(polygon, i)) / 2;
        moment = gn_vec3_step(moment, gn_vec3_add(p[0], gn_vec3_add(p[i], p[i + 1])), part / 3);
        area += part;
    }
    *centroid = gn_vec3_scale(moment, 1 / area);
    return area;
}

static gn_status add_piece(cutter *cut, const gn_convex *piece, gn_vec3 normal)
{
    gn_samples *pieces = &cut->pieces;
    gn_context *context = cut->plot->context;
    gn_vec3 centroid;
    double area = measure(piece, &centroid) / (cut->plot->metre * cut->plot->metre);
    if (!(area > 1e-8))
        return GN_OK;
    size_t i = pieces->count;
    if (i == GN_MAX_SUN_SAMPLES)
        return GN_FAIL(context, GN_ERROR_LIMIT,
                       "the model's surfaces give more than %u receivers; give a larger --spacing "
                       "or a smaller --area",
                       GN_MAX_SUN_SAMPLES);
    GN_TRY(GN_RESERVE(context, pieces->positions, i + 1));
    GN_TRY(GN_RESERVE(context, pieces->normals, i + 1));
    GN_TRY(GN_RESERVE(context, pieces->facets, i + 1));
    GN_TRY(GN_RESERVE(context, pieces->corners, cut->corner_count + piece->count));
    pieces->positions[i] = gn_vec3_add(centroid, pieces->origin);
    gn_vec3_to_floats(normal, pieces->normals[i]);
    pieces->facets[i] = (gn_facet){.area = (float)area,
                                   .first_corner = (uint32_t)cut->corner_count,
                                   .corner_count = (uint8_t)piece->count};
    for (size_t corner = 0; corner < piece->count; corner++)
        gn_vec3_to_floats(piece->corners[corner], pieces->corners[cut->corner_count++]);
    pieces->count++;
    return GN_OK;
}

/* Slices across each of the `axes` in turn. */
static gn_status slice(cutter *cut, const gn_convex *polygon, gn_vec3 normal, const gn_vec3 *axes,
                       int axis_count)
{
    if (polygon->count < 3)
        return GN_OK;
    if (axis_count == 0)
        return add_piece(cut, polygon, normal);
    double step = cut->pieces.spacing * cut->plot->metre, low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < polygon->count; i++) {
        low = fmin(low, gn_vec3_dot(polygon->corners[i], axes[0]));
        high = fmax(high, gn_vec3_dot(polygon->corners[i], axes[0]));
    }
    for (int64_t line = (int64_t)floor(low / step); (double)line * step < high; line++) {
        gn_convex strip = *polygon;
        gn_convex_clip(&strip, axes[0], -(double)line * step);
        gn_convex_clip(&strip, gn_vec3_scale(axes[0], -1), (double)(line + 1) * step);
        GN_TRY(slice(cut, &strip, normal, axes + 1, axis_count - 1));
    }
    return GN_OK;
}

static gn_status cut_face(cutter *cut, const gn_convex *face, gn_vec3 normal)
{
    gn_vec3 level = gn_vec3_cross(gn_plot_to_site(cut->plot, (gn_vec3){0, 0, 1}), normal);
    if (gn_vec3_length(level) < 0.2) /* nearly flat, so that its slope's direction is noise */
        level = gn_vec3_step((gn_vec3){1, 0, 0}, normal, -normal.x);
    level = gn_vec3_normalize(level);
    GN_TRY(slice(cut, face, normal, (gn_vec3[]){gn_vec3_cross(normal, level), level}, 2));
    GN_TRY(GN_RESERVE(cut->plot->context, cut->face_ends, cut->face_count + 1));
    cut->face_ends[cut->face_count++] = cut->pieces.count;
    return GN_OK;
}

static gn_status add_area(cutter *cut, const gn_convex *face, gn_vec3 normal)
{
    (void)normal;
    cut->area += measure(face, &(gn_vec3){0});
    return GN_OK;
}

static void clip_to_area(const cutter *cut, gn_convex *face)
{
    const gn_plot *plot = cut->plot;
    gn_vec3 origin = gn_plot_to_plan(plot, cut->pieces.origin);
    gn_vec3 low = gn_vec3_sub(cut->sampling->area.min, origin);
    gn_vec3 high = gn_vec3_sub(cut->sampling->area.max, origin);
    double slack = plot->tolerance; /* the outermost walls lie just on the model's bounds */
    gn_convex_clip(face, gn_plot_to_site(plot, (gn_vec3){1, 0, 0}), slack - low.x);
    gn_convex_clip(face, gn_plot_to_site(plot, (gn_vec3){-1, 0, 0}), slack + high.x);
    gn_convex_clip(face, gn_plot_to_site(plot, (gn_vec3){0, 1, 0}), slack - low.y);
    gn_convex_clip(face, gn_plot_to_site(plot, (gn_vec3){0, -1, 0}), slack + high.y);
}

/* Visits what the area holds of each triangle that may be of a wanted kind. Foliage is not. */
static gn_status each_face(cutter *cut, gn_status (*visit)(cutter *, const gn_convex *, gn_vec3))
{
    const gn_model *model = cut->plot->model;
    unsigned walls = 1u << GN_FACE_WALL;
    for (const gn_model_instance *placed = model->instances;
         placed < model->instances + model->instance_count; placed++) {
        const gn_model_mesh *mesh = &model->meshes[placed->mesh];
        if (mesh->material != GN_NONE && model->materials[mesh->material].alpha_cutoff > 0)
            continue;
        for (size_t triangle = 0; !mesh->kind && triangle < mesh->triangle_count; triangle++) {
            gn_convex face;
            face.count = 3;
            gn_sun_triangle_corners(model, placed, triangle, face.corners);
            for (size_t i = 0; i < 3; i++)
                face.corners[i] = gn_vec3_sub(face.corners[i], cut->pieces.origin);
            gn_vec3 normal = gn_vec3_normalize(fan_area(&face, 1));
            bool is_wall = fabs(gn_plot_to_plan(cut->plot, normal).z) < WALL_RISE;
            if (!(cut->sampling->kinds & (is_wall ? walls : ~walls)) || gn_vec3_length(normal) == 0)
                continue;
            clip_to_area(cut, &face);
            GN_TRY(visit(cut, &face, normal));
        }
    }
    return GN_OK;
}

gn_vec3 gn_face_plumb_point(const gn_plot *plot, gn_vec3 point, gn_vec3 normal)
{
    bool is_wall = fabs(gn_plot_to_plan(plot, normal).z) < WALL_RISE;
    return is_wall && !plot->has_raster && !plot->is_on_plane ? (gn_vec3){NAN, NAN, NAN} : point;
}

gn_face_kind gn_face_classify(const gn_plot *plot, gn_vec3 point, gn_vec3 normal, gn_vec3 ground)
{
    double rise = gn_plot_to_plan(plot, normal).z, near = 0.05 * plot->metre;
    double above = gn_plot_to_plan(plot, gn_vec3_sub(point, ground)).z;
    bool is_buried = (plot->has_raster || plot->is_on_plane) && above < -near;
    if (is_buried || rise <= -WALL_RISE)
        return GN_FACE_KIND_COUNT;
    if (rise < WALL_RISE)
        return GN_FACE_WALL;
    return above < near ? GN_FACE_GROUND : GN_FACE_ROOF;
}

static gn_status keep_side(const cutter *cut, size_t piece, int side, gn_samples *samples)
{
    gn_vec3 normal = gn_vec3_scale(gn_vec3_from_floats(cut->pieces.normals[piece]), side ? -1 : 1);
    gn_face_kind kind =
        gn_face_classify(cut->plot, cut->pieces.positions[piece], normal, cut->grounds[piece]);
    if (cut->sky[piece][side] == 0 || !(cut->sampling->kinds >> kind & 1))
        return GN_OK;
    size_t i = samples->count;
    GN_TRY(GN_RESERVE(cut->plot->context, samples->positions, i + 1));
    GN_TRY(GN_RESERVE(cut->plot->context, samples->normals, i + 1));
    GN_TRY(GN_RESERVE(cut->plot->context, samples->facets, i + 1));
    samples->positions[i] = cut->pieces.positions[piece];
    gn_vec3_to_floats(normal, samples->normals[i]);
    samples->facets[i] = cut->pieces.facets[piece];
    samples->facets[i].kind = (uint8_t)kind;
    samples->facets[i].is_turned = side;
    samples->count++;
    return GN_OK;
}

static gn_status keep_open_sides(const cutter *cut, gn_samples *samples)
{
    for (size_t face = 0, first = 0; face < cut->face_count; first = cut->face_ends[face++]) {
        double sky[2] = {0, 0};
        for (size_t i = first; i < cut->face_ends[face]; i++)
            for (int side = 0; side < 2; side++)
                sky[side] += (double)cut->sky[i][side] * cut->pieces.facets[i].area;
        for (int side = 0; side < 2; side++)
            for (size_t i = first; i < cut->face_ends[face]; i++)
                if (sky[side] >= BOTH_SIDES * sky[!side])
                    GN_TRY(keep_side(cut, i, side, samples));
    }
    return GN_OK;
}

static gn_status lay(cutter *cut, gn_samples *samples)
{
    const gn_plot *plot = cut->plot;
    gn_samples *pieces = &cut->pieces;
    GN_TRY(each_face(cut, add_area));
    GN_TRY(gn_samples_space(plot, cut->sampling, cut->area, samples));
    pieces->spacing = samples->spacing;
    GN_TRY(each_face(cut, cut_face));
    if (pieces->count == 0)
        return GN_OK;

    GN_TRY(GN_RESERVE(plot->context, cut->sky, pieces->count));
    GN_TRY(GN_RESERVE(plot->context, cut->grounds, pieces->count));
    GN_TRY(gn_plot_find_sky(plot, pieces->positions, (const float(*)[3])pieces->normals,
                            pieces->count, cut->sky));
    for (size_t i = 0; i < pieces->count; i++)
        cut->grounds[i] = gn_face_plumb_point(plot, pieces->positions[i],
                                              gn_vec3_from_floats(pieces->normals[i]));
    GN_TRY(gn_plot_find_ground(plot, cut->grounds, pieces->count, NULL));
    samples->origin = pieces->origin;
    samples->corners = pieces->corners;
    pieces->corners = NULL;
    return keep_open_sides(cut, samples);
}

gn_status gn_samples_lay_on_surfaces(const gn_plot *plot, const gn_sampling *sampling,
                                     gn_samples *samples)
{
    gn_vec3 corner = {sampling->area.min.x, sampling->area.min.y, plot->level};
    cutter cut = {
        .plot = plot, .sampling = sampling, .pieces.origin = gn_plot_to_site(plot, corner)};
    gn_status status = lay(&cut, samples);
    gn_samples_release(plot->context, &cut.pieces);
    gn_release(plot->context, cut.face_ends);
    gn_release(plot->context, cut.sky);
    gn_release(plot->context, cut.grounds);
    return status;
}
