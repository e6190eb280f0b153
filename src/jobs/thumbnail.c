/* A view of a few thousand pixels, in the shape of the real picture. */
#include "jobs/thumbnail.h"

#include "base/maths.h"

gn_status gn_thumbnail_take(const gn_scene *scene, const gn_camera *camera, double aspect,
                            gn_thumbnail *thumbnail)
{
    size_t height = (size_t)fmin(fmax(GN_THUMBNAIL_SIDE / sqrt(aspect), 1), GN_THUMBNAIL_PIXELS);
    size_t width = GN_THUMBNAIL_PIXELS / height;
    thumbnail->view = (gn_view){.camera = *camera, .width = width, .height = height};
    thumbnail->count = width * height;
    thumbnail->hit_count = 0;
    GN_TRY(gn_scene_view(scene, &thumbnail->view, thumbnail->hits));
    for (size_t i = 0; i < thumbnail->count; i++)
        thumbnail->hit_count += thumbnail->hits[i].mesh != GN_NONE;
    return GN_OK;
}
