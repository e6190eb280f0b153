#include "device/planes.h"

/* The step between two values of a depth image, which run from 0 to 1 unless they are linear. */
static double depth_step(const gn_depth_image *image)
{
    if (!image->values || image->convention == GN_DEPTH_LINEAR)
        return 0;
    return image->format == GN_DEPTH_UNORM16 ? 0x1p-16 : 0x1p-22;
}

gn_leeway gn_leeway_of(const gn_query *query)
{
    const gn_receivers *r = &query->receivers;
    const gn_lens *lens = &query->lens;
    double least = 4 * r->tolerance + 2 * gn_contact_slack(query->world);
    if (r->positions)
        least += gn_vec3_length(query->to_local) * 0x1p-20;
    gn_leeway leeway = {.per_size = 0x1p-18f};
    if (r->camera && (r->depth.values || !r->normals)) {
        double pixel_share = gn_vec3_length(lens->down) / 8, step = depth_step(&r->depth);
        gn_vec3_to_floats(lens->eye, leeway.eye);
        leeway.per_distance = (float)(0x1p-19 + (lens->is_perspective ? pixel_share : 0));
        if (!lens->is_perspective)
            least += pixel_share + (step > 0 ? 2 * step * (lens->far_plane - lens->near_plane) : 0);
        else if (step > 0) /* the largest coordinate squared is at least a third of the whole */
            leeway.per_square_distance = (float)(6 * step / lens->near_plane);
    }
    leeway.least = (float)least;
    return leeway;
}

bool gn_projector_aim(const gn_query *query, const gn_floor *floor, gn_projector *m)
{
    const gn_emitter *emitter = query->emitter;
    gn_vec3 light = gn_vec3_from_floats(emitter->centre);
    double weight = !emitter->is_distant, slack = gn_contact_slack(query->world);
    double height = gn_vec3_dot(floor->normal, light) + weight * floor->offset;
    if (fabs(height) <= weight * (floor->thickness + slack) + (1 - weight) * 0x1p-22)
        return false;
    gn_vec3 up = gn_vec3_scale(floor->normal, copysign(1, height));
    double offset = floor->offset * copysign(1, height);
    height = fabs(height);

    *m = (gn_projector){.height[3] = (float)offset,
                        .k = (float)(weight / height),
                        .thickness = (float)floor->thickness,
                        .lowest = (float)(floor->thickness + slack),
                        .highest = (float)(weight ? height * (1 - 0x1p-16) - slack : 0x1p42),
                        .patch.centre = gn_vec3_scale(up, -offset)};
    gn_vec3 *axes = m->patch.axes;
    gn_vec3_basis(up, &axes[0], &axes[1]);
    gn_vec3_to_floats(axes[0], m->across);
    gn_vec3_to_floats(axes[1], m->along);
    gn_vec3_to_floats(up, m->height);
    m->s = (float)(gn_vec3_dot(axes[0], light) / height);
    m->t = (float)(gn_vec3_dot(axes[1], light) / height);

    const gn_lens *lens = &query->lens;
    if (query->receivers.camera)
        m->hides_eye = lens->is_perspective ? gn_vec3_dot(up, lens->eye) + offset < 0
                                            : gn_vec3_dot(up, lens->forward) > 0;
    return true;
}
