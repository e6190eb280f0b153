/* Every triangle, turned to face the light, casts a closed prism. Where prisms meet at an edge
 * their sides cancel or add up, and what is left is the edge's multiplicity (Bergeron, 1986;
 * Aldridge and Woods, 2004). Each triangle is judged once, for its three edges and its caps, so the
 * sum is closed whatever the mesh is like and whatever rounding does to that judgement. */
#include "techniques/volume/silhouette.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "scene/edges.h"

#include <gnomon/volume.h>

enum {
    TRIANGLES_PER_REPORT = 1 << 18
};

static gn_status add_side(gn_volume *volume, const gn_placement *placement, const gn_edges *edges,
                          gn_edge_use use, int32_t multiplicity)
{
    gn_context *context = volume->world->context;
    size_t group = volume->side_count / GN_GROUP, member = volume->side_count % GN_GROUP;
    if (volume->side_count == GN_MAX_SILHOUETTE_EDGES)
        return GN_FAIL(context, GN_ERROR_LIMIT,
                       "the silhouettes are past the limit of %u edges for a shadow volume; use "
                       "'ray' or 'map'",
                       GN_MAX_SILHOUETTE_EDGES);
    if (member == 0) {
        GN_TRY(GN_RESERVE(context, volume->sides, group + 1));
        memset(&volume->sides[group], 0, sizeof *volume->sides);
    }
    gn_side_group *sides = &volume->sides[group];
    for (int end = 0; end < 2; end++) {
        uint32_t vertex = placement->shape->indices[use.triangle][(use.corner + end) % 3];
        float xyz[3];
        memcpy(xyz, edges->positions[vertex], sizeof xyz);
        gn_placement_move(placement, xyz);
        for (int axis = 0; axis < 3; axis++)
            sides->ends[end][axis].at[member] = xyz[axis];
    }
    sides->multiplicity.at[member] = multiplicity;
    volume->side_count++;
    return GN_OK;
}

/* `facings` is room that the calls share. */
static gn_status add_placement(gn_volume *volume, const gn_placement *placement, size_t most_sides,
                               int8_t **facings)
{
    gn_context *context = volume->world->context;
    const gn_edges *edges;
    GN_TRY(gn_shape_edges(context, volume->world->shapes[placement->mesh], &edges));
    GN_TRY(GN_RESERVE(context, *facings, placement->shape->triangle_count));
    gn_context_cpu(context)->face_light(placement, &volume->light, *facings);

    const int8_t *facing = *facings;
    int32_t sum = 0;
    for (size_t i = 0, count = edges->use_count; i < count; i++) {
        gn_edge_use use = edges->uses[i];
        int32_t direction = 1 - 2 * (int32_t)use.is_reversed, if_last = -(int32_t)use.is_last;
        sum += direction * facing[use.triangle];
        if (sum & if_last) {
            if (volume->side_count > most_sides)
                break;
            GN_TRY(add_side(volume, placement, edges, use, direction * sum));
        }
        sum &= ~if_last;
    }
    return GN_OK;
}

static gn_status add_placements(gn_volume *volume, size_t most_sides, int8_t **facings)
{
    const gn_world *world = volume->world;
    uint64_t done = 0, next_report = 0;
    for (uint32_t i = 0; i < world->placement_count && volume->side_count <= most_sides; i++) {
        if (done >= next_report) {
            GN_TRY(gn_progress(world->context, "silhouettes",
                               (double)done / (double)world->triangle_count));
            next_report = done + TRIANGLES_PER_REPORT;
        }
        GN_TRY(add_placement(volume, &world->placements[i], most_sides, facings));
        done += world->placements[i].shape->triangle_count;
    }
    return gn_progress(world->context, "silhouettes", 1);
}

static gn_box group_box(const gn_side_group *sides)
{
    gn_box box = gn_box_empty();
    for (int member = 0; member < GN_GROUP && sides->multiplicity.at[member]; member++)
        for (int end = 0; end < 2; end++) {
            const gn_group *xyz = sides->ends[end];
            box = gn_box_include(box,
                                 (quad){xyz[0].at[member], xyz[1].at[member], xyz[2].at[member]});
        }
    return box;
}

/* The sides are already in the order of the scene's trees, so each node just takes the next 16. */
static gn_status build_tree(gn_volume *volume)
{
    size_t count = gn_divide_up(volume->side_count, GN_GROUP), first = 0;
    gn_tree *tree = &volume->tree;
    for (bool are_leaves = true; count > !are_leaves; are_leaves = false) {
        size_t parents = gn_divide_up(count, GN_GROUP);
        GN_TRY(GN_RESERVE(volume->world->context, tree->nodes, tree->node_count + parents));
        gn_node *nodes = memset(tree->nodes + tree->node_count, 0, parents * sizeof *nodes);
        for (size_t i = 0; i < parents * GN_GROUP; i++) {
            uint32_t link = are_leaves ? gn_leaf_link((uint32_t)i, 1) : (uint32_t)(first + i);
            nodes[i / GN_GROUP].links[i % GN_GROUP] = i < count ? link : GN_NONE;
            if (are_leaves && i < count)
                gn_node_set_box(&nodes[i / GN_GROUP], (int)(i % GN_GROUP),
                                group_box(&volume->sides[i]));
        }
        first = tree->node_count;
        tree->node_count += (uint32_t)parents;
        count = parents;
    }
    if (tree->node_count)
        gn_tree_fit_inner_nodes(tree);
    return GN_OK;
}

gn_status gn_volume_build(const gn_world *world, const gn_emitter *light, size_t most_sides,
                          gn_volume *volume)
{
    *volume = (gn_volume){.world = world, .light = *light};
    int8_t *facings = NULL;
    gn_status status = add_placements(volume, most_sides, &facings);
    gn_release(world->context, facings);
    GN_TRY(status);
    if (volume->side_count <= most_sides)
        return build_tree(volume);
    gn_volume_release(world->context, volume);
    *volume = (gn_volume){.world = world, .light = *light, .is_in_prisms = true};
    return GN_OK;
}

void gn_volume_release(gn_context *context, gn_volume *volume)
{
    gn_resident_drop(context, &volume->resident);
    gn_release(context, volume->tree.nodes);
    gn_release(context, volume->sides);
}
