#include "support/shapes.h"

void test_shape_free(test_shape *shape)
{
    free(shape->vertices);
    free(shape->indices);
    *shape = (test_shape){0};
}

static uint32_t add_vertex(test_shape *shape, gn_vec3 position)
{
    shape->vertices = test_array_grow(shape->vertices, shape->vertex_count, sizeof(gn_vec3));
    shape->vertices[shape->vertex_count] = position;
    return (uint32_t)shape->vertex_count++;
}

static void add_face(test_shape *shape, uint32_t a, uint32_t b, uint32_t c)
{
    shape->indices = test_array_grow(shape->indices, shape->triangle_count, 3 * sizeof(uint32_t));
    memcpy(&shape->indices[3 * shape->triangle_count++], (uint32_t[]){a, b, c}, 3 * sizeof a);
}

static void add_four_sided_face(test_shape *shape, uint32_t first, const uint32_t around[4])
{
    add_face(shape, first + around[0], first + around[1], first + around[2]);
    add_face(shape, first + around[0], first + around[2], first + around[3]);
}

void test_add_triangle(test_shape *shape, gn_vec3 a, gn_vec3 b, gn_vec3 c)
{
    uint32_t first = add_vertex(shape, a);
    add_vertex(shape, b);
    add_vertex(shape, c);
    add_face(shape, first, first + 1, first + 2);
}

void test_add_quad(test_shape *shape, gn_vec3 centre, gn_vec3 u, gn_vec3 v)
{
    uint32_t first = (uint32_t)shape->vertex_count;
    for (int corner = 0; corner < 4; corner++)
        add_vertex(shape, gn_vec3_step(gn_vec3_step(centre, u, corner & 1 ? 0.5 : -0.5), v,
                                       corner & 2 ? 0.5 : -0.5));
    add_four_sided_face(shape, first, (uint32_t[]){0, 1, 3, 2});
}

void test_add_plate(test_shape *shape, gn_vec3 centre, double side)
{
    test_add_quad(shape, centre, (gn_vec3){side, 0, 0}, (gn_vec3){0, side, 0});
}

void test_add_box(test_shape *shape, gn_vec3 min, gn_vec3 max)
{
    static const uint32_t faces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                         {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    uint32_t first = (uint32_t)shape->vertex_count;
    for (int corner = 0; corner < 8; corner++)
        add_vertex(shape, gn_bounds_corner((gn_bounds){min, max}, corner));
    for (size_t face = 0; face < 6; face++)
        add_four_sided_face(shape, first, faces[face]);
}

static void add_sphere_patch(test_shape *shape, gn_vec3 a, gn_vec3 b, gn_vec3 c, int level)
{
    if (level == 0) {
        test_add_triangle(shape, a, b, c);
        return;
    }
    gn_vec3 ab = gn_vec3_normalize(gn_vec3_add(a, b)), bc = gn_vec3_normalize(gn_vec3_add(b, c));
    gn_vec3 ca = gn_vec3_normalize(gn_vec3_add(c, a));
    add_sphere_patch(shape, a, ab, ca, level - 1);
    add_sphere_patch(shape, ab, b, bc, level - 1);
    add_sphere_patch(shape, ca, bc, c, level - 1);
    add_sphere_patch(shape, ab, bc, ca, level - 1);
}

/* An icosahedron is two poles and a zigzag of ten corners between them. */
static gn_vec3 zigzag(int corner)
{
    double turn = (corner % 10) * GN_PI / 5;
    return gn_vec3_normalize((gn_vec3){cos(turn), sin(turn), corner % 2 ? -0.5 : 0.5});
}

void test_add_icosphere(test_shape *shape, gn_vec3 centre, double radius, int level)
{
    size_t first = shape->vertex_count;
    for (int i = 0; i < 10; i += 2) {
        add_sphere_patch(shape, (gn_vec3){0, 0, 1}, zigzag(i), zigzag(i + 2), level);
        add_sphere_patch(shape, zigzag(i), zigzag(i + 1), zigzag(i + 2), level);
        add_sphere_patch(shape, zigzag(i + 1), zigzag(i + 3), zigzag(i + 2), level);
        add_sphere_patch(shape, (gn_vec3){0, 0, -1}, zigzag(i + 3), zigzag(i + 1), level);
    }
    for (size_t i = first; i < shape->vertex_count; i++)
        shape->vertices[i] = gn_vec3_step(centre, shape->vertices[i], radius);
}

void test_add_torus(test_shape *shape, gn_vec3 centre, double radius, double thickness,
                    uint32_t segments)
{
    uint32_t first = (uint32_t)shape->vertex_count, n = segments;
    for (uint32_t i = 0; i < n; i++)
        for (uint32_t j = 0; j < n; j++) {
            double around = 2 * GN_PI * i / n, through = 2 * GN_PI * j / n;
            double out = radius + thickness / 2 * cos(through);
            gn_vec3 offset = {out * cos(around), out * sin(around), thickness / 2 * sin(through)};
            add_vertex(shape, gn_vec3_add(centre, offset));
            uint32_t next_i = (i + 1) % n, next_j = (j + 1) % n;
            add_four_sided_face(
                shape, first,
                (uint32_t[]){i * n + j, next_i * n + j, next_i * n + next_j, i * n + next_j});
        }
}

void test_add_soup(test_shape *shape, test_random *random, size_t count, double reach, double size)
{
    for (size_t i = 0; i < count; i++) {
        gn_vec3 centre = test_point(random, reach), corners[3];
        double spread = size * pow(10, test_uniform(random, -1.5, 0));
        for (size_t corner = 0; corner < 3; corner++)
            corners[corner] = gn_vec3_add(centre, test_point(random, spread));
        test_add_triangle(shape, corners[0], corners[1], corners[2]);
    }
}

void test_add_placed(test_shape *shape, const test_shape *other, const gn_transform *placement)
{
    uint32_t first = (uint32_t)shape->vertex_count;
    for (size_t i = 0; i < other->vertex_count; i++)
        add_vertex(shape, gn_transform_point(placement, other->vertices[i]));
    for (size_t i = 0; i < other->triangle_count; i++) {
        const uint32_t *face = &other->indices[3 * i];
        add_face(shape, first + face[0], first + face[1], first + face[2]);
    }
}

test_shape test_still_life(void)
{
    test_shape shape = {0};
    test_add_plate(&shape, (gn_vec3){0, 0, 0}, 12);
    test_add_box(&shape, (gn_vec3){-2.5, -0.5, 0}, (gn_vec3){-1.25, 1, 2});
    test_add_icosphere(&shape, (gn_vec3){1.8, 0.6, 1}, 1, 1);
    test_add_torus(&shape, (gn_vec3){0, -1, 1.5}, 0.9, 0.5, 10);
    return shape;
}

gn_camera test_still_life_camera(void)
{
    gn_camera camera = gn_camera_look_at((gn_vec3){1.1, -6.3, 4.2}, (gn_vec3){0.03, 0.1, 0.8});
    camera.up = (gn_vec3){0, 0, 1};
    camera.near_plane = 2;
    camera.far_plane = 20;
    return camera;
}

gn_vec3 test_face_normal(const test_shape *shape, size_t triangle)
{
    gn_vec3 a = test_corner(shape, triangle, 0);
    return gn_vec3_normalize(gn_vec3_cross(gn_vec3_sub(test_corner(shape, triangle, 1), a),
                                           gn_vec3_sub(test_corner(shape, triangle, 2), a)));
}

gn_mesh test_shape_mesh(const test_shape *shape)
{
    return (gn_mesh){.positions_double = (const double *)shape->vertices,
                     .vertex_count = shape->vertex_count,
                     .indices = shape->indices,
                     .triangle_count = shape->triangle_count};
}

double test_placement_scale(const gn_transform *placement)
{
    return gn_vec3_length(gn_transform_vector(placement, (gn_vec3){1, 0, 0}));
}

gn_light test_place_light(gn_light light, const gn_transform *placement)
{
    light.toward = gn_transform_vector(placement, light.toward);
    light.position = gn_transform_point(placement, light.position);
    light.target = gn_transform_point(placement, light.target);
    light.u = gn_transform_vector(placement, light.u);
    light.v = gn_transform_vector(placement, light.v);
    light.normal = gn_transform_vector(placement, light.normal);
    light.radius *= test_placement_scale(placement);
    return light;
}

gn_camera test_place_camera(gn_camera camera, const gn_transform *placement)
{
    double scale = test_placement_scale(placement);
    camera.eye = gn_transform_point(placement, camera.eye);
    camera.target = gn_transform_point(placement, camera.target);
    camera.up = gn_transform_vector(placement, camera.up);
    camera.ortho *= scale;
    camera.near_plane *= scale;
    camera.far_plane *= scale;
    return camera;
}

gn_scene *test_scene_build(gn_context *context, const test_shape *shape)
{
    gn_mesh mesh = test_shape_mesh(shape);
    gn_scene *scene;
    assert_ok(gn_scene_create(context, &scene));
    assert_ok(gn_scene_add_mesh(scene, &mesh, NULL));
    assert_ok(gn_scene_commit(scene));
    return scene;
}
