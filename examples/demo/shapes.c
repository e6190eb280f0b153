/* Faces use OBJ's negative indices, which count back from the last vertex, so a solid can be
 * written without knowing what came before it. */
#include "shapes.h"

#include <math.h>
#include <stdbool.h>

enum {
    MAX_CORNERS = 8,
    BALL_KNOTS = 25
};

static point sum(point a, point b)
{
    return (point){a.x + b.x, a.y + b.y, a.z + b.z};
}

point polar(double radius, double bearing, double height)
{
    return (point){radius * sin(bearing * PI / 180), height, -radius * cos(bearing * PI / 180)};
}

void use_material(FILE *obj, const char *name)
{
    fprintf(obj, "usemtl %s\n", name);
}

static void add_vertex(FILE *obj, const char *kind, point p)
{
    fprintf(obj, "%s %.5f %.5f %.5f\n", kind, p.x, p.y, p.z);
}

void add_polygon(FILE *obj, const point *corners, size_t count)
{
    for (size_t i = 0; i < count; i++)
        add_vertex(obj, "v", corners[i]);
    fputc('f', obj);
    for (size_t i = count; i > 0; i--)
        fprintf(obj, " -%zu", i);
    fputc('\n', obj);
}

/* Above 0 if the corners run anticlockwise as seen from the tip of `axis`. */
static double winding_about(const point *corners, size_t count, point axis)
{
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        point a = corners[i], b = corners[(i + 1) % count];
        total += axis.x * (a.y * b.z - a.z * b.y) + axis.y * (a.z * b.x - a.x * b.z) +
                 axis.z * (a.x * b.y - a.y * b.x);
    }
    return total;
}

/* Every face points outward, which a bake needs. */
void add_prism(FILE *obj, const point *corners, size_t count, point sweep)
{
    bool is_backward = winding_about(corners, count, sweep) < 0;
    point start[MAX_CORNERS], base[MAX_CORNERS] = {0}, swept[MAX_CORNERS] = {0};
    for (size_t i = 0; i < count; i++) {
        start[i] = base[count - 1 - i] = corners[is_backward ? count - 1 - i : i];
        swept[i] = sum(start[i], sweep);
    }
    add_polygon(obj, base, count);
    add_polygon(obj, swept, count);
    for (size_t i = 0; i < count; i++) {
        size_t next = (i + 1) % count;
        add_polygon(obj, (point[]){start[i], start[next], swept[next], swept[i]}, 4);
    }
}

void add_block(FILE *obj, point base, double bearing, double length, double width, double height)
{
    point corners[4];
    for (int i = 0; i < 4; i++)
        corners[i] = sum(base, sum(polar(i < 2 ? length / 2 : -length / 2, bearing, 0),
                                   polar(i % 3 ? width / 2 : -width / 2, bearing + 90, 0)));
    add_prism(obj, corners, 4, (point){0, height, 0});
}

void add_wedge(FILE *obj, knot inner_low, knot outer_high, double from, double to)
{
    double low = inner_low.height;
    point corners[] = {polar(inner_low.radius, from, low), polar(inner_low.radius, to, low),
                       polar(outer_high.radius, to, low), polar(outer_high.radius, from, low)};
    add_prism(obj, corners, 4, (point){0, outer_high.height - low, 0});
}

static void add_ring(FILE *obj, point base, knot at, knot tangent, turning style)
{
    for (int i = 0; i < style.segments; i++) {
        double bearing = 360.0 * i / style.segments, phase = style.flutes * bearing * PI / 180;
        double scale = 1 - style.depth * (1 - cos(phase)) / 2;
        double lean = style.depth * style.flutes * sin(phase) / 2; /* -d scale / d bearing */
        add_vertex(obj, "v", sum(base, polar(at.radius * scale, bearing, at.height)));
        add_vertex(obj, "vn",
                   sum(polar(tangent.height, bearing, -tangent.radius),
                       polar(tangent.height * lean, bearing + 90, 0)));
    }
}

void add_turned(FILE *obj, point base, const knot *outline, size_t count, turning style)
{
    for (size_t k = 0; k < count; k++) {
        knot before = outline[k - (k > 0)], after = outline[k + (k + 1 < count)];
        double length = hypot(after.radius - before.radius, after.height - before.height);
        knot tangent = {(after.radius - before.radius) / length,
                        (after.height - before.height) / length};
        add_ring(obj, base, outline[k], tangent, style);
        if (k == 0 || (before.radius == outline[k].radius && before.height == outline[k].height))
            continue;
        for (int i = 0, n = style.segments; i < n; i++) {
            int a = i - n, b = (i + 1) % n - n;
            fprintf(obj, "f %d//%d %d//%d %d//%d %d//%d\n", a - n, a - n, a, a, b, b, b - n, b - n);
        }
    }
}

void add_drum(FILE *obj, point base, double radius, double height)
{
    knot outline[] = {{radius, 0}, {radius, height}, {radius, height}, {0, height}};
    add_turned(obj, base, outline, COUNT(outline), (turning){.segments = radius > 1 ? 160 : 24});
}

void add_ball(FILE *obj, point centre, double radius)
{
    knot outline[BALL_KNOTS];
    for (int k = 0; k < BALL_KNOTS; k++) {
        double angle = PI * k / (BALL_KNOTS - 1);
        outline[k] = (knot){radius * sin(angle), -radius * cos(angle)};
    }
    add_turned(obj, centre, outline, BALL_KNOTS, (turning){.segments = 48});
}
