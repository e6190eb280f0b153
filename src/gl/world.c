#include "gl/world.h"

#include "scene/kinds/heights.h"

enum {
    CLUSTER_TRIANGLES = 512
};

/* The pseudo-placement of the world's own tree, the real ones, and then the nodes. */
typedef struct loaded_world {
    gn_gl_block block;
    uint64_t move_count; /* of the pool, when the addresses in it were written; 0 if never */
} loaded_world;

static uint32_t count_levels(const gn_tree *tree, uint32_t link)
{
    if (gn_link_is_leaf(link))
        return 0;
    uint32_t most = 0;
    GN_EACH_BIT (child, gn_node_children(&tree->nodes[link])) {
        uint32_t levels = count_levels(tree, tree->nodes[link].links[child]);
        most = levels > most ? levels : most;
    }
    return most + 1;
}

static void pack_tree(const gn_tree *tree, gn_gl_texel *texels)
{
    for (const gn_node *node = tree->nodes; node != tree->nodes + tree->node_count; node++)
        for (int child = 0; child < GN_GROUP; child++, texels += 2) {
            texels[0].words[3] = node->links[child];
            for (int axis = 0; axis < 3 && node->links[child] != GN_NONE; axis++) {
                texels[0].floats[axis] = node->centre[axis].at[child];
                texels[1].floats[axis] = node->extent[axis].at[child];
            }
        }
}

static size_t height_count(const gn_height_field *field)
{
    return field->row_length * (gn_divide_up(field->squares[1], GN_BLOCK_SIDE) * GN_BLOCK_SIDE + 1);
}

static gn_gl_shape lay_out(const gn_shape *shape)
{
    gn_gl_shape laid = {.items = NODE_TEXELS * (size_t)shape->tree.node_count};
    if (shape->kind == GN_KIND_HEIGHTS) {
        const gn_height_field *field = shape->data;
        laid.block.size =
            laid.items + FIELD_HEADER + gn_gl_texels_for(height_count(field) * sizeof(float));
        laid.cluster_count = gn_divide_up(field->squares[0], CLUSTER_SIDE) *
                             gn_divide_up(field->squares[1], CLUSTER_SIDE);
        return laid;
    }
    size_t corners = 3 * (size_t)shape->triangle_count;
    laid.uvs = laid.items + corners;
    laid.indices = laid.uvs + (shape->alpha_map ? corners : 0);
    laid.block.size = laid.indices + gn_gl_texels_for(corners * sizeof(uint32_t));
    laid.cluster_count = gn_divide_up(shape->triangle_count, CLUSTER_TRIANGLES);
    return laid;
}

/* Each corner has a texel, for the tracers. So that the rasteriser still shares vertices, a
 * corner's index is that of the first corner at the same vertex. `first_corners` counts those
 * from 1. */
static void pack_leaf(const gn_shape *shape, uint32_t leaf, gn_gl_shape *laid, gn_gl_texel *texels,
                      uint32_t *first_corners)
{
    uint32_t *indices = (uint32_t *)(texels + laid->indices);
    for (uint32_t i = 0; i < 3 * gn_leaf_count(leaf); i++) {
        uint32_t corner = 3 * gn_leaf_first(leaf) + i, vertex = shape->indices[corner / 3][i % 3];
        float *xyz = texels[laid->items + corner].floats;
        gn_vec3_to_floats(gn_shape_corner(shape, leaf, (int)(i / 3), (int)(i % 3)), xyz);
        if (shape->alpha_map)
            memcpy(texels[laid->uvs + corner].floats, shape->uvs[vertex], sizeof *shape->uvs);
        if (!first_corners[vertex])
            first_corners[vertex] = corner + 1;
        indices[corner] = first_corners[vertex] - 1;

        gn_gl_cluster *cluster = &laid->clusters[corner / (3 * CLUSTER_TRIANGLES)];
        cluster->box = gn_box_include(cluster->box, quad_load(xyz));
        cluster->count++;
    }
}

static void pack_triangles(const gn_shape *shape, gn_gl_shape *laid, gn_gl_texel *texels,
                           uint32_t *first_corners)
{
    for (uint32_t i = 0; i < laid->cluster_count; i++)
        laid->clusters[i] = (gn_gl_cluster){gn_box_empty(), i * 3 * CLUSTER_TRIANGLES, 0};
    const gn_tree *tree = &shape->tree;
    for (const gn_node *node = tree->nodes; node != tree->nodes + tree->node_count; node++)
        GN_EACH_BIT (child, gn_node_children(node))
            if (gn_link_is_leaf(node->links[child]))
                pack_leaf(shape, node->links[child], laid, texels, first_corners);
}

static void pack_field(const gn_shape *shape, gn_gl_shape *laid, gn_gl_texel *header)
{
    const gn_height_field *field = shape->data;
    const gn_ruler *rulers = field->rulers;
    header[0] = (gn_gl_texel){
        .floats = {rulers[0].step, rulers[1].step, rulers[0].per_unit, rulers[1].per_unit}};
    header[1] = (gn_gl_texel){.words = {(uint32_t)rulers[0].zero, (uint32_t)rulers[1].zero,
                                        field->blocks_across, field->is_flat}};
    header[2] =
        (gn_gl_texel){.words = {(uint32_t)field->row_length, field->squares[0], field->squares[1]}};

    uint32_t vertices = CLUSTER_SIDE * CLUSTER_SIDE * (field->is_flat ? 18 : 6);
    for (uint32_t i = 0; i < laid->cluster_count; i++)
        laid->clusters[i] = (gn_gl_cluster){gn_box_empty(), i * vertices, vertices};
    size_t across = gn_divide_up(field->squares[0], CLUSTER_SIDE);
    const gn_tree *tree = &shape->tree;
    for (const gn_node *node = tree->nodes; node != tree->nodes + tree->node_count; node++)
        GN_EACH_BIT (child, gn_node_children(node)) {
            if (!gn_link_is_leaf(node->links[child]))
                continue;
            size_t block = gn_leaf_first(node->links[child]), side = CLUSTER_SIDE / GN_BLOCK_SIDE;
            gn_gl_cluster *cluster = &laid->clusters[block / field->blocks_across / side * across +
                                                     block % field->blocks_across / side];
            cluster->box = gn_box_union(cluster->box, gn_node_box(node, child));
        }
}

/* `texels` has room for all but a field's heights, and then a word for each vertex. */
static gn_status write_shape(gn_gl *gl, const gn_shape *shape, gn_gl_texel *texels, size_t count)
{
    gn_gl_shape plan = lay_out(shape);
    gn_gl_shape *laid = gn_gl_block_create(
        gl, plan.block.size, sizeof plan + plan.cluster_count * sizeof(gn_gl_cluster));
    if (!laid)
        return GN_ERROR_MEMORY;
    plan.block = laid->block;
    plan.levels = count_levels(&shape->tree, shape->tree.node_count - 1);
    *laid = plan;
    pack_tree(&shape->tree, texels);
    if (shape->kind == GN_KIND_HEIGHTS) {
        const gn_height_field *field = shape->data;
        pack_field(shape, laid, texels + laid->items);
        gn_gl_block_write(gl, &laid->block, count, field->heights,
                          height_count(field) * sizeof(float));
    } else {
        pack_triangles(shape, laid, texels, (uint32_t *)(texels + count));
    }
    gn_gl_block_write(gl, &laid->block, 0, texels, count * sizeof *texels);
    return gn_gl_block_keep(gl, &laid->block, &shape->resident);
}

static gn_status load_shape(gn_gl *gl, const gn_shape *shape)
{
    gn_gl_shape plan = lay_out(shape);
    size_t count = shape->kind == GN_KIND_HEIGHTS ? plan.items + FIELD_HEADER : plan.block.size;
    gn_gl_texel *texels = gn_allocate_zeroed(
        gl->context, count + gn_gl_texels_for(shape->vertex_count * sizeof(uint32_t)),
        sizeof *texels);
    if (!texels)
        return GN_ERROR_MEMORY;
    gn_status status = write_shape(gl, shape, texels, count);
    gn_release(gl->context, texels);
    return status;
}

static size_t alpha_texels(const gn_alpha_map *map)
{
    return ALPHA_HEADER + gn_gl_texels_for((size_t)map->width * map->height);
}

static gn_status load_alpha_map(gn_gl *gl, const gn_alpha_map *map)
{
    GN_TRY(gn_gl_pool_reserve(gl, alpha_texels(map)));
    gn_gl_block *block = gn_gl_block_create(gl, alpha_texels(map), sizeof *block);
    if (!block)
        return GN_ERROR_MEMORY;
    gn_gl_texel header[ALPHA_HEADER] = {
        {.words = {map->width, map->height, map->wrap_u, map->wrap_v}},
        {.floats = {map->threshold, map->nearest}}};
    gn_gl_block_write(gl, block, 0, header, sizeof header);
    gn_gl_block_write(gl, block, ALPHA_HEADER, map->alpha, (size_t)map->width * map->height);
    return gn_gl_block_keep(gl, block, &map->resident);
}

static uint32_t shape_code(const gn_shape *shape)
{
    if (shape->kind == GN_KIND_HEIGHTS)
        return SHAPE_HEIGHTS;
    return shape->alpha_map ? SHAPE_CUT_OUT : SHAPE_TRIANGLES;
}

static void pack_placement(const gn_placement *placement, gn_gl_texel *texels)
{
    const gn_shape *shape = placement->shape;
    const gn_gl_shape *laid = gn_gl_shape_of(placement);
    uint32_t address = laid->block.address;
    memcpy(texels, placement->to_local, sizeof placement->to_local);
    texels[PLACEMENT_TREE] =
        (gn_gl_texel){.words = {shape->tree.node_count - 1, address,
                                address + (uint32_t)laid->items, shape_code(shape)}};
    if (shape->alpha_map)
        texels[PLACEMENT_CUTOUT] =
            (gn_gl_texel){.words = {gn_gl_address_of(shape->alpha_map->resident),
                                    (uint32_t)(laid->uvs - laid->items)}};
    for (int row = 0; row < 3; row++) {
        const float *m = placement->to_shape[row];
        texels[PLACEMENT_INVERSE + row] =
            (gn_gl_texel){.floats = {m[0], m[1], m[2], placement->to_shape_scale}};
    }
}

/* A world of nothing gets one node with no children. */
static size_t world_texels(const gn_world *world)
{
    return PLACEMENT_TEXELS * ((size_t)world->placement_count + 1) +
           NODE_TEXELS * ((size_t)world->tree.node_count + !world->tree.node_count);
}

uint32_t gn_gl_placement_address(const gn_world *world, uint32_t index)
{
    return gn_gl_address_of(world->resident) + PLACEMENT_TEXELS * (index + 1);
}

static gn_status write_world(gn_gl *gl, const gn_world *world)
{
    loaded_world *loaded = (loaded_world *)world->resident;
    gn_gl_texel *texels = gn_allocate_zeroed(gl->context, loaded->block.size, sizeof *texels);
    if (!texels)
        return GN_ERROR_MEMORY;
    gn_node childless;
    gn_node_fill(&childless, NULL, NULL, 0);
    gn_tree tree = world->tree.node_count ? world->tree : (gn_tree){&childless, 1};
    memcpy(texels, gn_tree_to_local(NULL), 3 * sizeof *texels);
    texels[PLACEMENT_TREE] = (gn_gl_texel){
        .words = {tree.node_count - 1, gn_gl_placement_address(world, world->placement_count),
                  gn_gl_placement_address(world, 0), SHAPE_WORLD}};
    gn_gl_texel *next = texels + PLACEMENT_TEXELS;
    for (uint32_t i = 0; i < world->placement_count; i++, next += PLACEMENT_TEXELS) {
        pack_placement(&world->placements[i], next);
        next[PLACEMENT_CUTOUT].words[2] = gn_gl_placement_address(world, i);
    }
    pack_tree(&tree, next);
    gn_gl_block_write(gl, &loaded->block, 0, texels, loaded->block.size * sizeof *texels);
    gn_release(gl->context, texels);
    GN_TRY(gn_gl_check(gl, "copying the scene"));
    loaded->move_count = gl->pool.move_count;
    return GN_OK;
}

static gn_status load_shapes(gn_gl *gl, const gn_world *world)
{
    size_t lacking = world_texels(world);
    for (size_t i = 0; i < world->shape_count; i++) {
        const gn_shape *shape = world->shapes[i];
        bool is_drawable = shape->kind == GN_KIND_TRIANGLES || shape->kind == GN_KIND_HEIGHTS;
        if (!is_drawable)
            continue;
        if (shape->alpha_map && !shape->alpha_map->resident)
            GN_TRY(load_alpha_map(gl, shape->alpha_map));
        lacking += shape->resident ? 0 : lay_out(shape).block.size;
    }
    GN_TRY(gn_gl_pool_reserve(gl, lacking));
    uint32_t levels = 0;
    for (uint32_t i = 0; i < world->placement_count; i++) {
        const gn_placement *placement = &world->placements[i];
        if (!placement->shape->resident)
            GN_TRY(load_shape(gl, placement->shape));
        if (gn_gl_shape_of(placement)->levels > levels)
            levels = gn_gl_shape_of(placement)->levels;
    }
    if (levels && levels + count_levels(&world->tree, world->tree.node_count - 1) > MOST_LEVELS)
        return GN_FAIL(gl->context, GN_ERROR_LIMIT,
                       "the scene's trees are past the GPU's limit of %d levels; use device 'cpu'",
                       MOST_LEVELS);
    return GN_OK;
}

gn_status gn_gl_world_load(gn_gl *gl, const gn_world *world, size_t more)
{
    if (!world->resident) {
        GN_TRY(load_shapes(gl, world));
        loaded_world *made = gn_gl_block_create(gl, world_texels(world), sizeof *made);
        if (!made)
            return GN_ERROR_MEMORY;
        GN_TRY(gn_gl_block_keep(gl, &made->block, &world->resident));
    }
    GN_TRY(gn_gl_pool_reserve(gl, more));
    bool is_current = ((const loaded_world *)world->resident)->move_count == gl->pool.move_count;
    return is_current ? GN_OK : write_world(gl, world);
}
