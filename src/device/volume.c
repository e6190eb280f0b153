#include "device/volume.h"

/* A point's shadow at infinity is in the direction p - light, or away from a sun. */
gn_projection gn_volume_project_shadows(const gn_volume *volume, gn_projection projection)
{
    const gn_emitter *light = &volume->light;
    gn_projection far = projection;
    double *rows[] = {far.x, far.y, far.z, far.w};
    for (size_t i = 0; i < GN_COUNT(rows); i++) {
        rows[i][3] = 0;
        rows[i][3] = -gn_row_apply(rows[i], gn_vec3_from_floats(light->centre));
        if (light->is_distant) {
            rows[i][0] = rows[i][1] = rows[i][2] = 0;
            rows[i][3] *= gn_world_reach(volume->world);
        }
    }
    return far;
}

float gn_volume_stray_tolerance(const gn_query *query, const gn_count_pass *pass)
{
    double size =
        query->world->magnitude + gn_vec3_length(pass->lens.eye) + gn_vec3_length(query->to_local);
    return (float)(4 * query->receivers.tolerance + GN_STRAY_SHARE * size);
}

gn_status gn_volume_refuse_strays(const gn_context *context)
{
    return GN_FAIL(context, GN_ERROR_ARGUMENT,
                   "receivers: the positions are not what `camera` sees at its pixels; check "
                   "the camera and the order of the rows, or use 'ray'");
}
