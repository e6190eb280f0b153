#include "techniques/map/outline.h"

/* Texels that line up with the scene's own axes are worth this much more area. */
#define TURN_PENALTY 1.1

gn_light_space gn_light_space_make(gn_vec3 origin, gn_vec3 axis, bool is_perspective)
{
    gn_light_space space = {
        .origin = origin, .axis = gn_vec3_normalize(axis), .is_perspective = is_perspective};
    gn_vec3_basis(space.axis, &space.u, &space.v);
    return space;
}

gn_vec3 gn_light_space_locate(const gn_light_space *space, gn_vec3 point)
{
    gn_vec3 d = gn_vec3_sub(point, space->origin);
    return (gn_vec3){gn_vec3_dot(space->u, d), gn_vec3_dot(space->v, d),
                     gn_vec3_dot(space->axis, d)};
}

gn_light_space gn_light_space_turn(const gn_light_space *space, gn_vec2 direction)
{
    gn_light_space turned = *space;
    turned.u = gn_vec3_step(gn_vec3_scale(space->u, direction.y), space->v, -direction.x);
    turned.v = gn_vec3_step(gn_vec3_scale(space->u, direction.x), space->v, direction.y);
    return turned;
}

static double dot(gn_vec2 a, gn_vec2 b)
{
    return a.x * b.x + a.y * b.y;
}

static double corner_along(const gn_outline *outline, size_t corner, gn_vec2 direction)
{
    return dot(direction, (gn_vec2){outline->corners[corner].x, outline->corners[corner].y});
}

static gn_vec2 right_of(gn_vec2 direction)
{
    return (gn_vec2){direction.y, -direction.x};
}

/* Exact on the axes, so that a symmetric outline stays so. */
static gn_vec2 side_direction(int side)
{
    const int quarter = GN_OUTLINE_SIDES / 4;
    double angle = 2 * GN_PI * (side % quarter) / GN_OUTLINE_SIDES;
    gn_vec2 direction = {cos(angle), sin(angle)};
    for (int i = 0; i < side / quarter; i++)
        direction = (gn_vec2){-direction.y, direction.x};
    return direction;
}

gn_reaches gn_reaches_of(const gn_light_space *space, gn_body body)
{
    gn_reaches reaches;
    gn_vec2 directions[GN_OUTLINE_SIDES];
    for (int side = 0; side < GN_OUTLINE_SIDES; side++) {
        reaches.toward[side] = -INFINITY;
        directions[side] = side_direction(side);
    }
    for (size_t i = 0; i < body.count; i++) {
        gn_vec3 p = gn_light_space_locate(space, body.patches[i].centre);
        gn_vec2 centre = {p.x, p.y};
        double radius = body.patches[i].radius;
        if (space->is_perspective && p.z > radius) {
            centre = (gn_vec2){p.x / p.z, p.y / p.z};
            radius *= sqrt(1 + dot(centre, centre)) / (p.z - radius);
        } else if (space->is_perspective) {
            radius = INFINITY;
        }
        for (int side = 0; side < GN_OUTLINE_SIDES; side++) {
            double reach = dot(directions[side], centre) + radius;
            reaches.toward[side] = reach > reaches.toward[side] ? reach : reaches.toward[side];
        }
    }
    return reaches;
}

gn_outline gn_outline_within(const gn_reaches *reaches)
{
    const int quarter = GN_OUTLINE_SIDES / 4;
    double right = reaches->toward[0], top = reaches->toward[quarter];
    double left = -reaches->toward[2 * quarter], bottom = -reaches->toward[3 * quarter];
    gn_outline outline = {{{left, bottom, 0}, {right, bottom, 0}, {right, top, 0}, {left, top, 0}},
                          left <= right && bottom <= top ? 4 : 0};
    for (int side = 0; side < GN_OUTLINE_SIDES; side++) {
        gn_vec2 outward = side_direction(side);
        if (side % quarter != 0)
            gn_convex_clip(&outline, (gn_vec3){-outward.x, -outward.y, 0}, reaches->toward[side]);
    }
    return outline;
}

gn_span gn_outline_span(const gn_outline *outline, gn_vec2 direction)
{
    gn_span span = gn_span_empty();
    for (size_t i = 0; i < outline->count; i++)
        span = gn_span_include(span, corner_along(outline, i, direction));
    return span;
}

gn_outline gn_outline_turn(const gn_outline *outline, gn_vec2 direction)
{
    gn_outline turned = {.count = outline->count};
    for (size_t i = 0; i < outline->count; i++)
        turned.corners[i] = (gn_vec3){corner_along(outline, i, right_of(direction)),
                                      corner_along(outline, i, direction), 0};
    return turned;
}

gn_vec2 gn_outline_best_turn(const gn_outline *outline)
{
    const int quarter = GN_OUTLINE_SIDES / 4;
    gn_vec2 best = {0, 1};
    double least = INFINITY;
    for (int side = quarter; side < 2 * quarter; side++) {
        gn_vec2 direction = side_direction(side);
        double area = gn_span_length(gn_outline_span(outline, direction)) *
                      gn_span_length(gn_outline_span(outline, right_of(direction))) *
                      (side == quarter ? 1 : TURN_PENALTY);
        if (area < least) {
            least = area;
            best = direction;
        }
    }
    return best;
}
