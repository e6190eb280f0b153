/* Asks for V at a few points along each ray of a thumbnail. Only neighbours at about the same depth
 * are compared, since between the others it is an outline that changes the air in view. */
#include "jobs/stage/shafts.h"

#include "base/memory.h"
#include "jobs/lighting.h"
#include "scene/camera.h"

enum {
    STEPS = 8
};

typedef struct air {
    gn_vec3 points[STEPS * GN_THUMBNAIL_PIXELS];
    float visibility[STEPS * GN_THUMBNAIL_PIXELS];
} air;

static double lit_share(const air *probed, size_t pixel)
{
    double sum = 0;
    for (size_t step = 0; step < STEPS; step++)
        sum += probed->visibility[pixel * STEPS + step];
    return sum / STEPS;
}

static gn_status judge(const gn_thumbnail *picture, const gn_shadow *shadow, air *probed,
                       double *contrast)
{
    gn_lens lens = gn_view_lens(&picture->view);
    size_t width = picture->view.width;
    for (size_t pixel = 0; pixel < picture->count; pixel++) {
        size_t x = pixel % width, y = pixel / width;
        gn_ray ray = gn_lens_ray(&lens, (double)x + 0.5, (double)y + 0.5);
        for (size_t step = 0; step < STEPS; step++)
            probed->points[pixel * STEPS + step] =
                gn_vec3_step(ray.origin, ray.direction,
                             picture->hits[pixel].distance * ((double)step + 0.5) / STEPS);
    }
    gn_receivers points = {picture->count * STEPS, 1, .positions_double = &probed->points->x};
    GN_TRY(gn_shadow_query(shadow, &points, probed->visibility));
    double veil = 0; /* a camera that stands in the light sees everything through it */
    for (size_t pixel = 1; pixel < picture->count; pixel++) {
        veil += probed->visibility[pixel * STEPS] / (double)picture->count;
        float depth = picture->hits[pixel].distance, before = picture->hits[pixel - 1].distance;
        if (pixel % width && fabsf(depth - before) < 0.1f * fminf(depth, before))
            *contrast += fabs(lit_share(probed, pixel) - lit_share(probed, pixel - 1));
    }
    *contrast /= 1 + 10 * veil;
    return GN_OK;
}

gn_status gn_shafts_judge(const gn_survey *survey, const gn_light *light, double *contrast)
{
    gn_context *context = survey->model->context;
    gn_light hard = *light;
    hard.angle = 0;
    gn_shadow *shadow;
    GN_TRY(gn_shadow_create(survey->scene, &hard, NULL, &shadow));
    *contrast = 0;
    air *probed = gn_allocate(context, 1, sizeof *probed);
    gn_status status =
        probed ? judge(survey->thumbnail, shadow, probed, contrast) : GN_ERROR_MEMORY;
    gn_release(context, probed);
    gn_shadow_destroy(shadow);
    return status;
}
