/* Planar shadows (Blinn, 1988): one matrix flattens every caster, from the light, on to a plane.
 * Only receivers that lie in one of a few planes get cast shadows. */
#include "techniques/planar/floors.h"

static gn_status draw_position(const void *chart, const gn_query *query, void *data)
{
    const gn_shadow *shadow = data;
    const gn_planar *planar = shadow->state;
    return shadow->device->draw_planes(query, chart, planar->floors, planar->floor_count);
}

static gn_status take_given_plane(const gn_shadow *shadow, gn_planar *planar)
{
    gn_plane plane = shadow->technique.plane;
    gn_vec3 normal = {plane.a, plane.b, plane.c};
    double length = gn_vec3_length(normal);
    if (!(fabs(plane.d) < 4 * GN_MAX_COORDINATE * length))
        return GN_FAIL(shadow->context, GN_ERROR_ARGUMENT,
                       "planar: A,B,C of 'plane' is zero or nearly so, so it has no normal");
    gn_floor *floor = &planar->floors[planar->floor_count++];
    floor->normal = gn_vec3_normalize(normal);
    floor->offset = plane.d / length + gn_vec3_dot(floor->normal, shadow->world->origin);
    gn_floor_measure(shadow->world, floor);
    return GN_OK;
}

static gn_status prepare(gn_shadow *shadow)
{
    gn_planar *planar = shadow->state;
    GN_TRY(gn_charted_prepare(shadow, draw_position));
    gn_plane plane = shadow->technique.plane;
    if (plane.a != 0 || plane.b != 0 || plane.c != 0 || plane.d != 0)
        return take_given_plane(shadow, planar);
    GN_TRY(gn_floors_find(shadow->world, planar));
    if (planar->floor_count == 0 && shadow->world->triangle_count > 0)
        return GN_FAIL(shadow->context, GN_ERROR_UNSUPPORTED,
                       "technique 'planar' found no large flat surface to cast on; give one, as in "
                       "planar:plane=0,1,0,0, or use 'ray'");
    return GN_OK;
}

static gn_status run_query(const gn_shadow *shadow, const gn_query *query)
{
    const gn_planar *planar = shadow->state;
    return gn_positions_query(&planar->charted.positions, query, (void *)shadow);
}

static const gn_option options[] = {
    {"plane", GN_OPTION_PLANE, offsetof(gn_technique, plane), "0,0,0,0", -GN_MAX_COORDINATE,
     GN_MAX_COORDINATE, NULL, "where A x + B y + C z + D = 0; zeros find the large flat surfaces"},
    GN_POSITIONS_OPTION,
};

const gn_technique_row gn_planar_technique = {
    .info = {{"planar", "projects casters on to planes; receivers off them get no cast shadow",
              options, GN_COUNT(options)},
             GN_CAN_BE_EXACT | GN_CAN_SOFTEN | GN_CAN_QUERY_POINTS | GN_CAN_AREA_LIGHTS |
                 GN_CAN_BASIC_EFFECTS | GN_CAN_WEIGH_LIGHT},
    .state_size = sizeof(gn_planar),
    .prepare = prepare,
    .release = gn_charted_release,
    .query = run_query,
};
