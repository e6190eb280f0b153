/* Spherical interpolation (Shoemake, "Animating rotation with quaternion curves", 1985). A map is
 * split into a rotation and a triangular matrix by Gram and Schmidt's process. */
#include "base/rotation.h"

gn_transform gn_rotation_matrix(gn_rotation rotation)
{
    double x = rotation.vector.x, y = rotation.vector.y, z = rotation.vector.z, w = rotation.scalar;
    double square = x * x + y * y + z * z + w * w, k = square == 0 ? 0 : 2 / square;
    return (gn_transform){{
        {1 - k * (y * y + z * z), k * (x * y - z * w), k * (x * z + y * w), 0},
        {k * (x * y + z * w), 1 - k * (x * x + z * z), k * (y * z - x * w), 0},
        {k * (x * z - y * w), k * (y * z + x * w), 1 - k * (x * x + y * y), 0},
    }};
}

static double rotation_dot(gn_rotation a, gn_rotation b)
{
    return gn_vec3_dot(a.vector, b.vector) + a.scalar * b.scalar;
}

/* The weight of the unit vector that is approached, when two of them are `cosine` apart. */
static double arc_weight(double cosine, double share)
{
    double angle = acos(fmin(cosine, 1));
    return angle < 1e-6 ? share : sin(share * angle) / sin(angle);
}

gn_rotation gn_rotation_blend(gn_rotation from, gn_rotation to, double share)
{
    double from_length = sqrt(rotation_dot(from, from)), to_length = sqrt(rotation_dot(to, to));
    if (from_length == 0 || to_length == 0)
        return share < 0.5 ? from : to;
    double cosine = rotation_dot(from, to) / (from_length * to_length);
    double a = arc_weight(fabs(cosine), 1 - share) / from_length;
    double b = arc_weight(fabs(cosine), share) / (cosine < 0 ? -to_length : to_length);
    return (gn_rotation){gn_vec3_step(gn_vec3_scale(from.vector, a), to.vector, b),
                         a * from.scalar + b * to.scalar};
}

gn_vec3 gn_vec3_swing(gn_vec3 from, gn_vec3 to, double share)
{
    double from_length = gn_vec3_length(from), to_length = gn_vec3_length(to);
    gn_vec3 start = gn_vec3_normalize(from), end = gn_vec3_normalize(to), spare;
    double cosine = gn_vec3_dot(start, end);
    if (from_length == 0 || to_length == 0 || cosine > 1 - 1e-12)
        return gn_vec3_step(from, gn_vec3_sub(to, from), share);
    gn_vec3 aside = gn_vec3_normalize(gn_vec3_step(end, start, -cosine));
    if (cosine < -1 + 1e-12) /* any way round is as short */
        gn_vec3_basis(start, &aside, &spare);
    double angle = share * acos(fmax(cosine, -1));
    return gn_vec3_scale(gn_vec3_step(gn_vec3_scale(start, cos(angle)), aside, sin(angle)),
                         from_length + share * (to_length - from_length));
}

/* Of a right-handed orthonormal basis. Each row below is the quaternion times four times one of its
 * own components, so the one with the largest such component is the most exact. */
static gn_rotation rotation_of_basis(gn_vec3 x, gn_vec3 y, gn_vec3 z)
{
    const gn_rotation multiples[] = {
        {{1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x}, y.z - z.y},
        {{x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y}, z.x - x.z},
        {{x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z}, x.y - y.x},
        {{y.z - z.y, z.x - x.z, x.y - y.x}, 1 + x.x + y.y + z.z},
    };
    gn_rotation best = multiples[0];
    for (size_t i = 1; i < GN_COUNT(multiples); i++)
        if (rotation_dot(multiples[i], multiples[i]) > rotation_dot(best, best))
            best = multiples[i];
    return best;
}

/* False for a map that flattens its x and y axes to a line or a point. */
static bool find_rotation(const gn_transform *map, gn_rotation *rotation)
{
    gn_vec3 x = gn_vec3_normalize(gn_transform_vector(map, (gn_vec3){1, 0, 0}));
    gn_vec3 y = gn_vec3_normalize(gn_transform_vector(map, (gn_vec3){0, 1, 0}));
    gn_vec3 z = gn_vec3_cross(x, y), unit_z = gn_vec3_normalize(z);
    *rotation = rotation_of_basis(x, gn_vec3_cross(unit_z, x), unit_z);
    return gn_vec3_length(z) > 1e-9;
}

static gn_transform without_rotation(const gn_transform *map, gn_rotation rotation)
{
    rotation.scalar = -rotation.scalar;
    gn_transform back = gn_rotation_matrix(rotation);
    return gn_transform_compose(&back, map);
}

gn_transform gn_transform_blend(const gn_transform *from, const gn_transform *to, double share)
{
    gn_rotation start, end;
    bool has_start = find_rotation(from, &start), has_end = find_rotation(to, &end);
    if (!has_start || !has_end || share == 0)
        start = end = (gn_rotation){.scalar = 1};
    gn_transform a = without_rotation(from, start), b = without_rotation(to, end);
    for (int i = 0; i < 9; i++)
        a.m[i / 3][i % 3] += share * (b.m[i / 3][i % 3] - a.m[i / 3][i % 3]);
    gn_transform turn = gn_rotation_matrix(gn_rotation_blend(start, end, share));
    gn_transform blend = gn_transform_compose(&turn, &a);
    for (int row = 0; row < 3; row++)
        blend.m[row][3] = from->m[row][3] + share * (to->m[row][3] - from->m[row][3]);
    return blend;
}
