/* Positions that a user gives on a map. */
#include "base/maths.h"

#include <gnomon/model.h>

#define NEAR_METRES 1000.0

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
