#include "yard.h"

#include <math.h>

static yard_vertex *add_box(yard_vertex *vertex, const float centre[3], const float half[3])
{
    static const float corners[6][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}};
    for (int face = 0; face < 6; face++)
        for (int i = 0; i < 6; i++, vertex++) {
            float side = face % 2 ? -1 : 1;
            const float local[3] = {side, side * corners[i][0], corners[i][1]};
            for (int k = 0; k < 3; k++) {
                int axis = (face / 2 + k) % 3;
                vertex->position[axis] = centre[axis] + half[axis] * local[k];
                vertex->normal[axis] = k == 0 ? side : 0;
            }
        }
    return vertex;
}

void yard_build(yard_vertex vertices[YARD_VERTEX_COUNT])
{
    yard_vertex *next = add_box(vertices, (float[]){0, -0.1f, -10}, (float[]){12, 0.1f, 22});
    for (int bay = 0; bay < YARD_BAYS; bay++) {
        float z = 2 - 3 * (float)bay;
        next = add_box(next, (float[]){-2, 1.5f, z}, (float[]){0.2f, 1.5f, 0.2f});
        next = add_box(next, (float[]){2, 1.5f, z}, (float[]){0.2f, 1.5f, 0.2f});
        next = add_box(next, (float[]){0, 3.15f, z}, (float[]){2.6f, 0.15f, 0.25f});
        next = add_box(next, (float[]){-2, 0.25f, z - 1.5f}, (float[]){0.3f, 0.25f, 0.8f});
    }
}

gn_status yard_scene(gn_context *context, gn_scene **scene)
{
    yard_vertex vertices[YARD_VERTEX_COUNT];
    yard_build(vertices);
    gn_mesh mesh = {.positions = vertices->position,
                    .position_stride = sizeof *vertices,
                    .vertex_count = YARD_VERTEX_COUNT,
                    .triangle_count = YARD_VERTEX_COUNT / 3};
    gn_status status = gn_scene_create(context, scene);
    if (status == GN_OK)
        status = gn_scene_add_mesh(*scene, &mesh, NULL);
    return status == GN_OK ? gn_scene_commit(*scene) : status;
}

gn_light yard_sun(void)
{
    return gn_light_sun((gn_vec3){-0.64, 0.6, 0.48}, 0.53);
}

gn_camera yard_camera(double turn)
{
    gn_vec3 eye = {10 * sin(turn + 0.5), 4.5, 10 * cos(turn + 0.5) - 1};
    gn_camera camera = gn_camera_look_at(eye, (gn_vec3){0.5, 1, -1});
    camera.near_plane = 1;
    camera.far_plane = 60;
    return camera;
}
