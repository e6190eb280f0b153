/* Geometry for tests, in doubles, with z up. Start from a zeroed shape and add to it. */
#ifndef TEST_SUPPORT_SHAPES_H
#define TEST_SUPPORT_SHAPES_H

#include "support/test.h"

typedef struct test_shape {
    gn_vec3 *vertices;
    uint32_t *indices;
    size_t vertex_count, triangle_count;
} test_shape;

void test_shape_free(test_shape *shape);

void test_add_triangle(test_shape *shape, gn_vec3 a, gn_vec3 b, gn_vec3 c);

/* `u` and `v` are whole edges. The corners come in the order -u-v, +u-v, -u+v, +u+v. */
void test_add_quad(test_shape *shape, gn_vec3 centre, gn_vec3 u, gn_vec3 v);

/* A level square; at z = 0 it serves as the ground. */
void test_add_plate(test_shape *shape, gn_vec3 centre, double side);

void test_add_box(test_shape *shape, gn_vec3 min, gn_vec3 max);

/* 20 x 4^level faces, which share positions but not vertices. */
void test_add_icosphere(test_shape *shape, gn_vec3 centre, double radius, int level);

/* A welded ring that lies level, of 2 x segments^2 faces. */
void test_add_torus(test_shape *shape, gn_vec3 centre, double radius, double thickness,
                    uint32_t segments);

/* Triangles of many sizes up to `size`, scattered over the cube from -reach to reach. */
void test_add_soup(test_shape *shape, test_random *random, size_t count, double reach, double size);

/* A copy of another shape. */
void test_add_placed(test_shape *shape, const test_shape *other, const gn_transform *placement);

/* Closed objects on a 12 x 12 ground, with a camera that sees them, their shadows and some sky. */
test_shape test_still_life(void);
gn_camera test_still_life_camera(void);

static inline gn_vec3 test_corner(const test_shape *shape, size_t triangle, size_t corner)
{
    return shape->vertices[shape->indices[3 * triangle + corner]];
}

/* Of unit length, by the right-hand rule; outward for the closed shapes above. */
gn_vec3 test_face_normal(const test_shape *shape, size_t triangle);

gn_mesh test_shape_mesh(const test_shape *shape);

/* A committed scene of that one mesh. */
gn_scene *test_scene_build(gn_context *context, const test_shape *shape);

/* What a rotation, an even scaling and a move make of a light or a camera. */
double test_placement_scale(const gn_transform *placement);
gn_light test_place_light(gn_light light, const gn_transform *placement);
gn_camera test_place_camera(gn_camera camera, const gn_transform *placement);

#endif
