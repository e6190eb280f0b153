#include "device/raster.h"

#include "base/maths.h"

/* The row that gives axis . (p - eye) + constant. */
static void set_row(double row[4], gn_vec3 axis, gn_vec3 eye, double constant)
{
    memcpy(row, (double[]){axis.x, axis.y, axis.z, constant - gn_vec3_dot(axis, eye)},
           4 * sizeof *row);
}

/* `step` is the lens's offset from one pixel to the next. */
static void set_pixel_row(double row[4], const gn_lens *lens, gn_vec3 step)
{
    gn_vec3 axis = gn_vec3_scale(step, 1 / gn_vec3_dot(step, step));
    double middle = -gn_vec3_dot(axis, gn_lens_offset(lens, 0, 0));
    if (lens->is_perspective)
        set_row(row, gn_vec3_step(axis, lens->forward, middle), lens->eye, 0);
    else
        set_row(row, axis, lens->eye, middle);
}

gn_projection gn_lens_projection(const gn_lens *lens)
{
    gn_projection projection = {.z = {0, 0, 0, 1}, .w = {0, 0, 0, 1}};
    set_pixel_row(projection.x, lens, lens->across);
    set_pixel_row(projection.y, lens, lens->down);
    if (lens->is_perspective)
        set_row(projection.w, lens->forward, lens->eye, 0);
    else
        set_row(projection.z, gn_vec3_scale(lens->forward, -1), lens->eye, 0);
    return projection;
}

static double minor(const double *a, const double *b, int i, int j)
{
    return a[i] * b[j] - a[j] * b[i];
}

double gn_projection_determinant(const gn_projection *p)
{
    return minor(p->x, p->y, 0, 1) * minor(p->z, p->w, 2, 3) -
           minor(p->x, p->y, 0, 2) * minor(p->z, p->w, 1, 3) +
           minor(p->x, p->y, 0, 3) * minor(p->z, p->w, 1, 2) +
           minor(p->x, p->y, 1, 2) * minor(p->z, p->w, 0, 3) -
           minor(p->x, p->y, 1, 3) * minor(p->z, p->w, 0, 2) +
           minor(p->x, p->y, 2, 3) * minor(p->z, p->w, 0, 1);
}
