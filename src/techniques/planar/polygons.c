/* Planar shadows as geometry: the projection matrix, and the polygons that it makes. */
#include "base/convex.h"
#include "techniques/planar/floors.h"

enum {
    CONE_SIDES = 256,
    SHEAVES_PER_REPORT = 4096
};

/* Light l, with weight 0 for a sun, and plane p give (p . l) I - l p^T, scaled by 1 / (p . l). */
static bool make_matrix(gn_vec3 light, double weight, gn_plane plane, double matrix[4][4])
{
    const double l[] = {light.x, light.y, light.z, weight};
    const double p[] = {plane.a, plane.b, plane.c, plane.d};
    double height = p[0] * l[0] + p[1] * l[1] + p[2] * l[2] + p[3] * l[3];
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++)
            matrix[row][column] = (row == column) - l[row] * p[column] / height;
    return height != 0 && isfinite(height);
}

gn_status gn_planar_matrix(gn_context *context, const gn_light *light, gn_plane plane,
                           double matrix[4][4])
{
    GN_TRY(gn_light_check(context, light));
    bool is_sun = light->kind == GN_LIGHT_SUN;
    if (!matrix || !(gn_vec3_length((gn_vec3){plane.a, plane.b, plane.c}) > 0))
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "gn_planar_matrix needs a plane with a normal, and room for the matrix");
    if (!make_matrix(is_sun ? light->toward : light->position, !is_sun, plane, matrix))
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "the light lies in the plane, so it casts no shadows on it");
    return GN_OK;
}

static gn_status check_shadow(const gn_shadow *shadow, bool has_arguments)
{
    if (!shadow || !has_arguments)
        return GN_FAIL(shadow ? shadow->context : NULL, GN_ERROR_ARGUMENT,
                       "planar: an argument is NULL");
    if (shadow->row != &gn_planar_technique)
        return GN_FAIL(shadow->context, GN_ERROR_UNSUPPORTED,
                       "technique '%s' has no planes or shadow polygons; use 'planar'",
                       shadow->row->info.table.name);
    return GN_OK;
}

static gn_floor facing_light(const gn_shadow *shadow, size_t index)
{
    gn_floor floor = ((const gn_planar *)shadow->state)->floors[index];
    gn_vec3 foot = gn_vec3_scale(floor.normal, -floor.offset);
    if (gn_vec3_dot(floor.normal, gn_emitter_toward(&shadow->emitter, foot)) >= 0)
        return floor;
    return (gn_floor){gn_vec3_scale(floor.normal, -1), -floor.offset, floor.thickness};
}

static gn_plane plane_of(const gn_floor *floor, gn_vec3 origin)
{
    gn_vec3 n = floor->normal;
    return (gn_plane){n.x, n.y, n.z, floor->offset - gn_vec3_dot(n, origin)};
}

gn_status gn_planar_planes(const gn_shadow *shadow, gn_plane planes[GN_MAX_PLANES], size_t *count)
{
    GN_TRY(check_shadow(shadow, planes && count));
    *count = ((const gn_planar *)shadow->state)->floor_count;
    for (size_t i = 0; i < *count; i++) {
        gn_floor floor = facing_light(shadow, i);
        planes[i] = plane_of(&floor, shadow->world->origin);
    }
    return GN_OK;
}

typedef struct drawing {
    const gn_shadow *shadow;
    const gn_polygon_sink *sink;
    gn_floor floor;
    double matrix[4][4];
    gn_floor sides[4]; /* through the light and the rectangle's sides, facing in */
} drawing;

static gn_status start_drawing(const gn_shadow *shadow, size_t plane, const gn_polygon_sink *sink,
                               drawing *d)
{
    GN_TRY(check_shadow(shadow, sink && sink->add));
    size_t count = ((const gn_planar *)shadow->state)->floor_count;
    if (plane >= count)
        return GN_FAIL(shadow->context, GN_ERROR_ARGUMENT,
                       "planar: there is no plane %zu among %zu", plane, count);
    *d = (drawing){shadow, sink, .floor = facing_light(shadow, plane)};
    return GN_OK;
}

static gn_status hand_over(const drawing *d, gn_convex *polygon)
{
    if (!gn_convex_orient(polygon, d->floor.normal))
        return GN_OK;
    for (size_t i = 0; i < polygon->count; i++)
        polygon->corners[i] = gn_vec3_add(polygon->corners[i], d->shadow->world->origin);
    return d->sink->add(d->sink->user, polygon->corners, polygon->count);
}

static gn_status each_triangle(const drawing *d, gn_status (*draw)(const drawing *, gn_convex *))
{
    const gn_charted *charted = d->shadow->state;
    gn_convex polygon;
    for (size_t i = 0; i < charted->sheaf_count; i++) {
        if (i % SHEAVES_PER_REPORT == 0)
            GN_TRY(gn_progress(d->shadow->context, "polygons",
                               (double)i / (double)charted->sheaf_count));
        for (int member = 0; member < (int)gn_leaf_count(charted->sheaves[i].leaf); member++) {
            polygon.count = 3;
            gn_sheaf_triangle(charted->sheaves[i], member, polygon.corners);
            GN_TRY(draw(d, &polygon));
        }
    }
    return gn_progress(d->shadow->context, "polygons", 1);
}

static gn_status draw_surface(const drawing *d, gn_convex *triangle)
{
    if (!gn_floor_holds(&d->floor, triangle->corners))
        return GN_OK;
    for (gn_vec3 *p = triangle->corners; p < triangle->corners + 3; p++)
        *p = gn_vec3_step(*p, d->floor.normal, -gn_floor_height(&d->floor, *p));
    return hand_over(d, triangle);
}

gn_status gn_planar_surface(const gn_shadow *shadow, size_t plane, const gn_polygon_sink *sink)
{
    drawing d;
    GN_TRY(start_drawing(shadow, plane, sink, &d));
    return each_triangle(&d, draw_surface);
}

/* The sides meet at the light, so they cut off all that is beyond it too. */
static gn_status cast_polygon(const drawing *d, gn_convex *polygon)
{
    for (size_t i = 0; i < GN_COUNT(d->sides); i++)
        gn_convex_clip(polygon, d->sides[i].normal, d->sides[i].offset);
    for (gn_vec3 *p = polygon->corners; p < polygon->corners + polygon->count; p++) {
        double r[4];
        for (int i = 0; i < 4; i++)
            r[i] = d->matrix[i][0] * p->x + d->matrix[i][1] * p->y + d->matrix[i][2] * p->z +
                   d->matrix[i][3];
        if (r[3] < 0x1p-30) /* it holds the light, as a ceiling holds a lamp */
            return GN_OK;
        *p = (gn_vec3){r[0] / r[3], r[1] / r[3], r[2] / r[3]};
    }
    return hand_over(d, polygon);
}

static gn_status draw_shadow(const drawing *d, gn_convex *triangle)
{
    const gn_shadow *shadow = d->shadow;
    double slack = gn_contact_slack(shadow->world);
    gn_vec3 normal = gn_vec3_normalize(gn_triangle_normal(triangle->corners));
    if (!shadow->emitter.is_distant &&
        fabs(gn_vec3_dot(normal, gn_emitter_toward(&shadow->emitter, triangle->corners[0]))) <=
            slack)
        return GN_OK;
    gn_convex_clip(triangle, d->floor.normal, d->floor.offset - d->floor.thickness - slack);
    return cast_polygon(d, triangle);
}

/* The dark outside a spot's cone is the shadow of a shade that runs from its rim to behind it. */
static gn_status draw_shade(const drawing *d)
{
    const gn_shadow *shadow = d->shadow;
    gn_vec3 apex = gn_vec3_from_floats(shadow->emitter.centre), u, v;
    gn_vec3 axis = gn_vec3_normalize(gn_vec3_from_floats(shadow->emitter.cone_axis));
    gn_vec3_basis(axis, &u, &v);
    double size = gn_floor_height(&d->floor, apex) / 2, half = gn_radians(shadow->light.cone) / 2;
    for (int side = 0; side < CONE_SIDES; side++) {
        gn_convex polygon = {{gn_vec3_step(apex, axis, -size)}, 3};
        for (int end = 0; end < 2; end++) {
            double turn = 2 * GN_PI * ((side + end) % CONE_SIDES) / CONE_SIDES;
            gn_vec3 aside = gn_vec3_step(gn_vec3_scale(u, cos(turn)), v, sin(turn));
            polygon.corners[1 + end] =
                gn_vec3_step(gn_vec3_step(apex, axis, size * cos(half)), aside, size * sin(half));
        }
        GN_TRY(cast_polygon(d, &polygon));
    }
    return GN_OK;
}

static void set_sides(drawing *d, gn_bounds within)
{
    gn_vec3 axes[2], up = d->floor.normal;
    gn_vec3_basis(up, &axes[0], &axes[1]);
    gn_vec3 centre = gn_vec3_sub(gn_bounds_centre(within), d->shadow->world->origin);
    gn_vec3 size = gn_bounds_size(within);
    centre = gn_vec3_step(centre, up, -gn_floor_height(&d->floor, centre));
    for (int side = 0; side < 4; side++) {
        gn_vec3 in = gn_vec3_scale(axes[side / 2], side % 2 ? 1 : -1);
        double half = (fabs(in.x) * size.x + fabs(in.y) * size.y + fabs(in.z) * size.z) / 2;
        gn_vec3 middle = gn_vec3_step(centre, in, -half);
        gn_vec3 toward = gn_emitter_toward(&d->shadow->emitter, middle);
        gn_vec3 normal = gn_vec3_step(in, up, -gn_vec3_dot(toward, in) / gn_vec3_dot(toward, up));
        d->sides[side] = (gn_floor){normal, .offset = -gn_vec3_dot(normal, middle)};
    }
}

gn_status gn_planar_polygons(const gn_shadow *shadow, size_t plane, const gn_bounds *within,
                             const gn_polygon_sink *sink)
{
    drawing d;
    GN_TRY(start_drawing(shadow, plane, sink, &d));
    gn_bounds bounds = within ? *within : shadow->world->bounds;
    if (gn_bounds_is_empty(bounds))
        return GN_OK;
    if (!gn_vec3_is_finite(gn_bounds_size(bounds)))
        return GN_FAIL(shadow->context, GN_ERROR_ARGUMENT, "planar: the bounds are not finite");
    const gn_emitter *light = &shadow->emitter;
    if (!make_matrix(gn_vec3_from_floats(light->centre), !light->is_distant,
                     plane_of(&d.floor, (gn_vec3){0, 0, 0}), d.matrix))
        return GN_OK;
    set_sides(&d, bounds);
    if (light->has_cone)
        GN_TRY(draw_shade(&d));
    return each_triangle(&d, draw_shadow);
}
