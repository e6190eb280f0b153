/* Positions that a user gives on a map. */
#include "base/maths.h"

#include <gnomon/model.h>

#define NEAR_METRES 1000.0

/* Converted points and heights are no longer exact: a millimetre, or less in feet. */
#define MAP_TOLERANCE 1e-3

static bool are_degrees(const gn_model_map *map, const gn_vec3 *positions, size_t count)
{
    gn_vec3 middle = gn_bounds_centre(map->extent);
    double reach = gn_vec3_length(gn_bounds_size(map->extent)) + NEAR_METRES;
    size_t near = 0, far = 0;
    for (size_t i = 0; i < count; i++) {
        gn_vec3 at = gn_transform_point(&map->from_degrees, positions[i]);
        double distance = hypot(at.x - middle.x, at.y - middle.y);
        near += distance <= reach;
        far += distance > reach;
    }
    return near >= far;
}

void gn_model_map_import(const gn_model_map *map, gn_vec3 *positions, size_t count)
{
    bool is_in_degrees = map->is_in_degrees && are_degrees(map, positions, count);
    for (size_t i = 0; i < count; i++) {
        if (is_in_degrees)
            positions[i] = gn_transform_point(&map->from_degrees, positions[i]);
        if (map->stretch > 0)
            positions[i].z *= map->stretch;
    }
}

gn_light gn_model_map_import_light(const gn_model_map *map, gn_light light)
{
    bool is_aimed = light.kind == GN_LIGHT_SPOT;
    gn_vec3 both[] = {light.position, light.target};
    gn_model_map_import(map, both, is_aimed ? 2 : 1);
    light.position = both[0];
    light.target = both[1];
    return light;
}

gn_camera gn_model_map_import_camera(const gn_model_map *map, gn_camera camera)
{
    gn_vec3 both[] = {camera.eye, camera.target};
    gn_model_map_import(map, both, 2);
    camera.eye = both[0];
    camera.target = both[1];
    return camera;
}

bool gn_model_map_moves_points(const gn_model_map *map)
{
    return map->is_in_degrees || (map->stretch != 0 && map->stretch != 1);
}

double gn_model_tolerance(const gn_model *model, double tolerance)
{
    if (gn_model_map_moves_points(&model->map))
        tolerance = fmax(tolerance, MAP_TOLERANCE) * fmax(model->map.stretch, 1);
    return tolerance + sqrt(3) * model->precision; /* which is that of each axis */
}
