#include "scene/census.h"

#include "scene/edges.h"
#include "scene/world.h"

static void count_edges(const gn_edges *edges, gn_census *census)
{
    size_t uses = 0, reversed = 0;
    for (size_t i = 0; i < edges->use_count; i++) {
        uses++;
        reversed += edges->uses[i].is_reversed;
        if (!edges->uses[i].is_last)
            continue;
        census->edges++;
        census->open_edges += uses == 1;
        census->tangled_edges += uses > 2 || (uses == 2 && reversed != 1);
        uses = reversed = 0;
    }
}

gn_status gn_scene_census(const gn_scene *scene, gn_census *census)
{
    gn_world *world;
    GN_TRY(gn_scene_world(scene, &world));
    *census = (gn_census){.triangles = world->triangle_count};
    uint64_t stored = 0;
    for (size_t i = 0; i < world->shape_count; i++)
        stored += world->shapes[i]->triangle_count;
    for (size_t i = 0; i < world->shape_count && stored <= GN_MOST_TRIANGLES_TO_WELD; i++) {
        if (world->shapes[i]->triangle_count == 0)
            continue;
        const gn_edges *edges;
        GN_TRY(gn_shape_edges(world->context, world->shapes[i], &edges));
        count_edges(edges, census);
    }
    return GN_OK;
}
