#include "base/maths.h"

gn_transform gn_transform_translation(gn_vec3 offset)
{
    return (gn_transform){{{1, 0, 0, offset.x}, {0, 1, 0, offset.y}, {0, 0, 1, offset.z}}};
}

gn_transform gn_transform_identity(void)
{
    return gn_transform_translation((gn_vec3){0, 0, 0});
}

gn_transform gn_transform_compose(const gn_transform *outer, const gn_transform *inner)
{
    gn_transform both;
    for (int row = 0; row < 3; row++) {
        const double *r = outer->m[row];
        for (int column = 0; column < 4; column++)
            both.m[row][column] = r[0] * inner->m[0][column] + r[1] * inner->m[1][column] +
                                  r[2] * inner->m[2][column];
        both.m[row][3] += r[3];
    }
    return both;
}

gn_transform gn_transform_invert(const gn_transform *t)
{
    gn_vec3 columns[4];
    for (int i = 0; i < 4; i++)
        columns[i] = (gn_vec3){t->m[0][i], t->m[1][i], t->m[2][i]};
    gn_transform inverse;
    for (int i = 0; i < 3; i++) {
        gn_vec3 row = gn_vec3_cross(columns[(i + 1) % 3], columns[(i + 2) % 3]);
        row = gn_vec3_scale(row, 1 / gn_vec3_dot(row, columns[i]));
        for (int j = 0; j < 4; j++)
            inverse.m[i][j] = j < 3 ? gn_vec3_get(row, j) : -gn_vec3_dot(row, columns[3]);
    }
    return inverse;
}

/* The cofactor matrix is the inverse transpose times the determinant, and always exists. */
gn_vec3 gn_transform_normal(const gn_transform *t, gn_vec3 normal)
{
    gn_vec3 x = {t->m[0][0], t->m[1][0], t->m[2][0]};
    gn_vec3 y = {t->m[0][1], t->m[1][1], t->m[2][1]};
    gn_vec3 z = {t->m[0][2], t->m[1][2], t->m[2][2]};
    gn_vec3 carried = gn_vec3_scale(gn_vec3_cross(y, z), normal.x);
    carried = gn_vec3_step(carried, gn_vec3_cross(z, x), normal.y);
    carried = gn_vec3_step(carried, gn_vec3_cross(x, y), normal.z);
    return gn_vec3_dot(x, gn_vec3_cross(y, z)) < 0 ? gn_vec3_scale(carried, -1) : carried;
}

gn_bounds gn_transform_bounds(const gn_transform *t, gn_bounds box)
{
    if (gn_bounds_is_empty(box))
        return box;
    gn_bounds moved = gn_bounds_empty();
    for (int corner = 0; corner < 8; corner++)
        moved = gn_bounds_include(moved, gn_transform_point(t, gn_bounds_corner(box, corner)));
    return moved;
}

void gn_vec3_basis(gn_vec3 axis, gn_vec3 *u, gn_vec3 *v)
{
    gn_vec3 aside = fabs(axis.y) < 0.9 ? (gn_vec3){0, 1, 0} : (gn_vec3){0, 0, -1};
    *u = gn_vec3_normalize(gn_vec3_cross(aside, axis));
    *v = gn_vec3_cross(axis, *u);
}

static double round_origin(double centre, double size)
{
    if (fabs(centre) <= 2 * size)
        return 0;
    if (size == 0)
        return centre;
    double step = exp2(floor(log2(size)));
    double steps = round(centre / step);
    return isfinite(steps) ? steps * step : centre; /* the size may be subnormal */
}

gn_vec3 gn_bounds_local_origin(gn_bounds box)
{
    if (gn_bounds_is_empty(box))
        return (gn_vec3){0, 0, 0};
    gn_vec3 centre = gn_bounds_centre(box), sides = gn_bounds_size(box);
    double size = gn_vec3_get(sides, gn_vec3_major_axis(sides));
    return (gn_vec3){round_origin(centre.x, size), round_origin(centre.y, size),
                     round_origin(centre.z, size)};
}
