#include "support/oracle.h"

static const test_probe hole = {
    .position = {NAN, NAN, NAN}, .triangle = SIZE_MAX, .expected = 1, .clearance = INFINITY};

test_probe *test_probes_add(test_probes *probes, gn_vec3 position, gn_vec3 normal)
{
    size_t count = probes->width++;
    probes->items = test_array_grow(probes->items, count, sizeof *probes->items);
    probes->height = 1;
    test_probe *probe = &probes->items[count];
    *probe = (test_probe){position, .triangle = SIZE_MAX, .expected = NAN, .clearance = INFINITY};
    gn_vec3_to_floats(normal, probe->normal);
    return probe;
}

void test_probes_scatter(test_probes *probes, const test_shape *shape, test_random *random,
                         size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t triangle = (size_t)test_uniform(random, 0, (double)shape->triangle_count);
        double s = sqrt(test_uniform(random, 0, 1)), t = test_uniform(random, 0, 1);
        gn_vec3 position = gn_vec3_scale(test_corner(shape, triangle, 0), 1 - s);
        position = gn_vec3_step(position, test_corner(shape, triangle, 1), s * (1 - t));
        position = gn_vec3_step(position, test_corner(shape, triangle, 2), s * t);
        double side = test_uniform(random, -1, 1) < 0 ? -1 : 1;
        gn_vec3 normal = gn_vec3_scale(test_face_normal(shape, triangle), side);
        test_probes_add(probes, position, normal)->triangle = triangle;
    }
}

gn_ray test_camera_ray(const gn_camera *camera, size_t width, size_t height, double x, double y)
{
    gn_vec3 forward = gn_vec3_normalize(gn_vec3_sub(camera->target, camera->eye));
    gn_vec3 right = gn_vec3_normalize(gn_vec3_cross(forward, camera->up));
    gn_vec3 up = gn_vec3_cross(right, forward);
    double half = camera->ortho > 0 ? camera->ortho / 2 : tan(gn_radians(camera->fov / 2));
    double across = (2 * (x + camera->shift_x) - (double)width) / (double)height;
    double above = 1 - 2 * (y + camera->shift_y) / (double)height;
    gn_vec3 offset = gn_vec3_step(gn_vec3_scale(up, half * above), right,
                                  half * (camera->left_handed ? -across : across));
    if (camera->ortho > 0)
        return (gn_ray){gn_vec3_add(camera->eye, offset), forward};
    return (gn_ray){camera->eye, gn_vec3_add(forward, offset)};
}

test_probes test_probes_view(const test_shape *shape, gn_camera camera, size_t width, size_t height)
{
    test_probes probes = {test_array(width * height, sizeof(test_probe)), width, height, camera};
    double far_plane = camera.far_plane > 0 ? camera.far_plane : INFINITY;
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++) {
            gn_ray ray = test_camera_ray(&camera, width, height, (double)x + 0.5, (double)y + 0.5);
            probes.items[y * width + x] = test_first_hit(shape, ray, camera.near_plane, far_plane);
        }
    return probes;
}

void test_probes_free(test_probes *probes)
{
    free(probes->items);
    *probes = (test_probes){0};
}

gn_receivers test_probes_receivers(const test_probes *probes)
{
    return (gn_receivers){.width = probes->width,
                          .height = probes->height,
                          .positions_double = &probes->items->position.x,
                          .position_stride = sizeof(test_probe),
                          .normals = probes->items->normal,
                          .normal_stride = sizeof(test_probe)};
}

gn_receivers test_hits_receivers(const gn_hit *hits, size_t width, size_t height)
{
    return (gn_receivers){.width = width,
                          .height = height,
                          .positions_double = hits->position,
                          .position_stride = sizeof *hits,
                          .normals = hits->normal,
                          .normal_stride = sizeof *hits};
}

/* How far a stretch of a ray would have to move to stop crossing a triangle (above 0) or, at the
 * least, to start (below 0): the smallest of its signed distances from the three edges and of its
 * two ends' from the plane. Distances below `ignored` are not worked out exactly. */
static double crossing(const test_shape *shape, size_t triangle, gn_ray ray, const double span[2],
                       double ignored, double *parameter)
{
    gn_vec3 corners[3];
    for (size_t i = 0; i < 3; i++)
        corners[i] = gn_vec3_sub(test_corner(shape, triangle, i), ray.origin);
    gn_vec3 normal =
        gn_vec3_cross(gn_vec3_sub(corners[1], corners[0]), gn_vec3_sub(corners[2], corners[0]));
    double rate = gn_vec3_dot(normal, ray.direction), side = rate < 0 ? -1 : 1;
    double area = gn_vec3_length(normal), height = side * gn_vec3_dot(normal, corners[0]);
    if (area == 0 || rate == 0)
        return area == 0 ? -INFINITY : -fabs(height) / area;
    *parameter = height / fabs(rate);

    double least = fmin(*parameter - span[0], span[1] - *parameter) * fabs(rate) / area;
    for (size_t i = 0; i < 3 && least > ignored; i++) {
        gn_vec3 inward =
            gn_vec3_cross(ray.direction, gn_vec3_sub(corners[(i + 1) % 3], corners[i]));
        least = fmin(least, -side * gn_vec3_dot(inward, corners[i]) / gn_vec3_length(inward));
    }
    return least;
}

test_probe test_first_hit(const test_shape *shape, gn_ray ray, double from, double to)
{
    test_probe hit = hole;
    double span[2] = {from, to}, parameter = 0;
    for (size_t i = 0; i < shape->triangle_count; i++)
        if (crossing(shape, i, ray, span, 0, &parameter) > 0) {
            hit.triangle = i;
            hit.depth = span[1] = parameter;
        }
    for (size_t i = 0; i < shape->triangle_count; i++) {
        span[1] = i == hit.triangle || hit.triangle == SIZE_MAX ? to : hit.depth;
        hit.clearance =
            fmin(hit.clearance, fabs(crossing(shape, i, ray, span, -hit.clearance, &parameter)));
    }
    if (hit.triangle == SIZE_MAX)
        return hit;
    gn_vec3 normal = test_face_normal(shape, hit.triangle);
    gn_vec3_to_floats(gn_vec3_scale(normal, gn_vec3_dot(normal, ray.direction) > 0 ? -1 : 1),
                      hit.normal);
    hit.position = gn_vec3_step(ray.origin, ray.direction, hit.depth);
    hit.expected = NAN;
    return hit;
}

gn_vec3 test_toward_light(const gn_light *light, gn_vec3 position)
{
    return light->kind == GN_LIGHT_SUN ? gn_vec3_normalize(light->toward)
                                       : gn_vec3_sub(light->position, position);
}

/* The greatest crossing of any triangle but the probe's own. */
static double deepest_crossing(const test_probe *probe, const test_shape *shape, gn_vec3 direction,
                               double reach)
{
    double deepest = -INFINITY, parameter;
    for (size_t i = 0; i < shape->triangle_count; i++)
        if (i != probe->triangle)
            deepest = fmax(deepest, crossing(shape, i, (gn_ray){probe->position, direction},
                                             (double[]){0, reach}, deepest, &parameter));
    return deepest;
}

/* The distance inside a spot's cone; below 0 outside it. */
static double inside_cone(const gn_light *light, gn_vec3 position)
{
    gn_vec3 offset = gn_vec3_sub(position, light->position);
    gn_vec3 axis = gn_vec3_sub(light->target, light->position);
    double angle = atan2(gn_vec3_length(gn_vec3_cross(axis, offset)), gn_vec3_dot(axis, offset));
    return gn_vec3_length(offset) * sin((gn_radians(light->cone / 2) - angle) / 2);
}

void test_solve_hard(test_probes *probes, const test_shape *shape, const gn_light *light)
{
    const double grazing = 0.01; /* nearer the horizon than this cosine, rounding may decide */
    TEST_EACH_PROBE (probe, probes) {
        if (!gn_vec3_is_finite(probe->position)) {
            probe->expected = 1;
            continue;
        }
        gn_vec3 toward = test_toward_light(light, probe->position);
        gn_vec3 normal = gn_vec3_from_floats(probe->normal);
        double hidden =
            deepest_crossing(probe, shape, toward, light->kind == GN_LIGHT_SUN ? INFINITY : 1);
        if (light->kind == GN_LIGHT_SPOT)
            hidden = fmax(hidden, -inside_cone(light, probe->position));
        double facing = gn_vec3_dot(normal, gn_vec3_normalize(toward));
        if (facing < -grazing)
            hidden = INFINITY;
        else if (facing < grazing && gn_vec3_length(normal) > 0)
            hidden = 0;
        probe->expected = hidden > 0 ? 0 : 1;
        probe->clearance = fabs(hidden);
    }
}

static gn_vec3 around(gn_vec3 axis, double turn)
{
    gn_vec3 u, v;
    gn_vec3_basis(axis, &u, &v);
    return gn_vec3_step(gn_vec3_scale(u, cos(2 * GN_PI * turn)), v, sin(2 * GN_PI * turn));
}

/* Maps the unit square evenly on to the light as seen from `from`, and gives the way there. */
static gn_vec3 toward_sample(const gn_light *light, gn_vec3 from, double a, double b)
{
    gn_vec3 centre = test_toward_light(light, from);
    if (light->kind == GN_LIGHT_RECT)
        return gn_vec3_step(gn_vec3_step(centre, light->u, a - 0.5), light->v, b - 0.5);
    if (light->kind == GN_LIGHT_DISC)
        return gn_vec3_step(centre, around(gn_vec3_normalize(light->normal), b),
                            light->radius * sqrt(a));
    bool is_sun = light->kind == GN_LIGHT_SUN;
    double distance = gn_vec3_length(centre), radius = light->radius;
    double widest = is_sun ? gn_radians(light->angle / 2) : asin(radius / distance);
    double along = 1 - a * (1 - cos(widest)), aside = sqrt(1 - along * along);
    gn_vec3 axis = gn_vec3_normalize(centre);
    gn_vec3 direction = gn_vec3_step(gn_vec3_scale(axis, along), around(axis, b), aside);
    if (is_sun)
        return direction;
    double half_chord = sqrt(radius * radius - distance * distance * aside * aside);
    return gn_vec3_scale(direction, distance * along - half_chord);
}

double test_solve_soft(const test_probe *probe, const test_shape *shape, const gn_light *light,
                       int steps)
{
    double reach = light->kind == GN_LIGHT_SUN ? INFINITY : 1, seen = 0;
    for (int i = 0; i < steps; i++)
        for (int j = 0; j < steps; j++) {
            gn_vec3 toward =
                toward_sample(light, probe->position, (i + 0.5) / steps, (j + 0.5) / steps);
            seen += gn_vec3_dot(gn_vec3_from_floats(probe->normal), toward) >= 0 &&
                    deepest_crossing(probe, shape, toward, reach) < 0;
        }
    return seen / (steps * steps);
}

double test_disc_share(double x)
{
    x = fmax(-1, fmin(x, 1));
    return 0.5 + (x * sqrt(1 - x * x) + asin(x)) / GN_PI;
}

float *test_query(const gn_scene *scene, const gn_light *light, const char *spec,
                  const gn_receivers *receivers)
{
    size_t count = receivers->width * receivers->height;
    float *visibility = test_array(count, sizeof *visibility);
    for (size_t i = 0; i < count; i++)
        visibility[i] = NAN;
    gn_technique technique;
    gn_shadow *shadow;
    assert_ok(gn_technique_parse(NULL, spec, &technique));
    assert_ok(gn_shadow_create(scene, light, &technique, &shadow));
    assert_ok(gn_shadow_query(shadow, receivers, visibility));
    gn_shadow_destroy(shadow);
    return visibility;
}

void test_check_probes(const test_probes *probes, const float *visibility, double margin)
{
    size_t checked = 0, wrong = 0;
    TEST_EACH_PROBE (probe, probes) {
        float value = visibility[probe - probes->items];
        if (!(probe->clearance > margin))
            continue;
        checked++;
        if (value != probe->expected && wrong++ == 0)
            print_error("receiver %td at %.9g %.9g %.9g, %g from any edge: V is %g, not %g\n",
                        probe - probes->items, probe->position.x, probe->position.y,
                        probe->position.z, probe->clearance, value, probe->expected);
    }
    assert_int_equal(wrong, 0);
    assert_true(checked > test_probe_count(probes) / 2);
}

void test_check_shadows(const gn_scene *scene, const test_shape *shape, const gn_light *light,
                        test_probes *probes)
{
    gn_receivers receivers = test_probes_receivers(probes);
    float *visibility = test_query(scene, light, "ray", &receivers);
    test_solve_hard(probes, shape, light);
    double size = gn_vec3_length(gn_bounds_size(gn_scene_bounds(scene)));
    test_check_probes(probes, visibility, 1e-5 * size);
    free(visibility);
}
