/* The public calls that find surfaces. */
#include "cpu/cpu.h"

gn_status gn_scene_trace(const gn_scene *scene, const gn_ray *rays, size_t count, gn_hit *hits)
{
    gn_world *world;
    GN_TRY(gn_scene_world(scene, &world));
    if (count && (!rays || !hits))
        return GN_FAIL(world->context, GN_ERROR_ARGUMENT, "the rays or the hits are NULL");
    for (size_t i = 0; i < count; i++)
        if (!gn_vec3_is_finite(rays[i].origin) ||
            !isnormal(gn_vec3_dot(rays[i].direction, rays[i].direction)))
            return GN_FAIL(world->context, GN_ERROR_ARGUMENT,
                           "ray %zu is not finite or has no direction", i);
    return gn_context_cpu(world->context)->trace_rays(world, rays, count, hits);
}

gn_status gn_scene_view(const gn_scene *scene, const gn_view *view, gn_hit *hits)
{
    return gn_scene_view_some(scene, view, NULL, hits);
}

gn_status gn_scene_view_some(const gn_scene *scene, const gn_view *view, const bool *wanted,
                             gn_hit *hits)
{
    gn_world *world;
    GN_TRY(gn_scene_world(scene, &world));
    if (!view || !hits)
        return GN_FAIL(world->context, GN_ERROR_ARGUMENT, "the view or the hits are NULL");
    GN_TRY(gn_view_check(world->context, view));
    gn_lens lens = gn_view_lens(view);
    return gn_context_cpu(world->context)
        ->trace_view(world, &lens, view->width, view->height, wanted, hits);
}
