/* Writes a few kinds of solid to an OBJ file. Lengths are metres, angles degrees, and y is up. */
#ifndef DEMO_SHAPES_H
#define DEMO_SHAPES_H

#include <stddef.h>
#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PI 3.14159265358979323846

typedef struct point {
    double x, y, z;
} point;

/* A point of an outline: its distance from the axis, and its height. */
typedef struct knot {
    double radius, height;
} knot;

/* How a turned solid's radius varies around its axis. */
typedef struct turning {
    int segments;
    int flutes;   /* grooves along it */
    double depth; /* of each, as a share of the radius */
} turning;

/* The point `radius` from the y axis at `bearing`: 0 is -z, and 90 is +x. */
point polar(double radius, double bearing, double height);

void use_material(FILE *obj, const char *name);

/* A flat polygon, and the same swept along `sweep`. */
void add_polygon(FILE *obj, const point *corners, size_t count);
void add_prism(FILE *obj, const point *corners, size_t count, point sweep);

/* A block that stands on `base`, with its length along `bearing`. */
void add_block(FILE *obj, point base, double bearing, double length, double width, double height);

/* The part of a ring around the y axis between two bearings, with straight sides. */
void add_wedge(FILE *obj, knot inner_low, knot outer_high, double from, double to);

/* The solid that an outline sweeps around the upright axis through `base`. It is smooth except at
 * a knot that is given twice. */
void add_turned(FILE *obj, point base, const knot *outline, size_t count, turning style);
void add_drum(FILE *obj, point base, double radius, double height);
void add_ball(FILE *obj, point centre, double radius);

#endif
