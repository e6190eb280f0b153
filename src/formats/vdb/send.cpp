/* The module that links OpenVDB. Fog is sent as it is, and a level set as the solid inside it. */
#include "formats/vdb/records.h"

#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>

#include <algorithm>
#include <fstream>
#include <stdexcept>

namespace
{

using openvdb::CoordBBox;
using openvdb::FloatGrid;

/* The float grid called "density", or else the first. */
FloatGrid::Ptr read_grid(const char *path, gn_vdb_head &head)
{
    openvdb::initialize();
    std::ifstream file(path, std::ios::binary);
    file.exceptions(std::ios::failbit | std::ios::badbit); /* OpenVDB does not check its reads */
    openvdb::GridPtrVecPtr grids = openvdb::io::Stream(file, false).getGrids();
    FloatGrid::Ptr chosen;
    for (const openvdb::GridBase::Ptr &grid : *grids)
        if (grid->isType<FloatGrid>() && (!chosen || grid->getName() == "density"))
            chosen = openvdb::gridPtrCast<FloatGrid>(grid);
    if (!chosen)
        throw std::runtime_error("it has no grid of floats");
    if (grids->size() > 1 && chosen->getName() != "density")
        snprintf(head.note, sizeof head.note, "no grid is called 'density', so '%.80s' is used",
                 chosen->getName().c_str());
    return chosen;
}

float density_of(const FloatGrid &grid, bool is_level_set, float value)
{
    return is_level_set ? std::clamp(0.5F - value / (2 * grid.background()), 0.0F, 1.0F) : value;
}

gn_vec3 to_vec3(const openvdb::Vec3d &v)
{
    return {v.x(), v.y(), v.z()};
}

void describe(const FloatGrid &grid, const CoordBBox &box, gn_vdb_head &head)
{
    if (box.empty())
        throw std::runtime_error("its grid has no active voxels");
    if (!grid.transform().isLinear())
        throw std::runtime_error("its grid is a frustum; resample it to a regular one");
    const openvdb::math::MapBase &map = *grid.transform().baseMap();
    head.origin = to_vec3(map.applyMap(box.min().asVec3d() - 0.5));
    for (int axis = 0; axis < 3; axis++) {
        openvdb::Vec3d step(0.0);
        step[axis] = 1;
        head.edges[axis] = to_vec3(map.applyJacobian(step));
        head.size[axis] = size_t(int64_t(box.max()[axis]) - box.min()[axis] + 1);
    }
}

/* Sends the part of `block` that is within `box`, and returns it. */
CoordBBox send_block(CoordBBox block, const CoordBBox &box, bool is_uniform, FILE *output)
{
    block.intersect(box);
    if (block.empty())
        return block;
    gn_vdb_block record = {};
    for (int axis = 0; axis < 3; axis++) {
        record.first[axis] = uint32_t(block.min()[axis]) - uint32_t(box.min()[axis]);
        record.size[axis] = uint32_t(block.dim()[axis]);
    }
    record.is_uniform = is_uniform ? 1 : 0;
    fwrite(&record, sizeof record, 1, output);
    return block;
}

void send_values(const FloatGrid &grid, bool is_level_set, const CoordBBox &box, FILE *output)
{
    auto tile = grid.cbeginValueAll();
    tile.setMaxDepth(FloatGrid::ValueAllCIter::LEAF_DEPTH - 1);
    for (; tile; ++tile) {
        float value = density_of(grid, is_level_set, *tile);
        if (*tile != grid.background() &&
            !send_block(tile.getBoundingBox(), box, true, output).empty())
            fwrite(&value, sizeof value, 1, output);
    }
    for (auto leaf = grid.tree().cbeginLeaf(); leaf; ++leaf) {
        CoordBBox block = send_block(leaf->getNodeBoundingBox(), box, false, output);
        float values[FloatGrid::TreeType::LeafNodeType::SIZE];
        size_t count = 0;
        for (auto cell = block.beginXYZ(); !block.empty() && cell; ++cell)
            values[count++] = density_of(grid, is_level_set, leaf->getValue(*cell));
        fwrite(values, sizeof *values, count, output);
    }
    gn_vdb_block end = {};
    fwrite(&end, sizeof end, 1, output);
}

} // namespace

void gn_vdb_send(const void *path, FILE *output)
{
    gn_vdb_head head = {};
    try {
        FloatGrid::Ptr grid = read_grid(static_cast<const char *>(path), head);
        bool is_level_set = grid->getGridClass() == openvdb::GRID_LEVEL_SET;
        CoordBBox box = grid->evalActiveVoxelBoundingBox();
        describe(*grid, box, head);
        head.background = density_of(*grid, is_level_set, grid->background());
        fwrite(&head, sizeof head, 1, output);
        send_values(*grid, is_level_set, box, output);
    } catch (const std::exception &error) {
        bool has_ended = dynamic_cast<const std::ios::failure *>(&error) != nullptr;
        snprintf(head.fault, sizeof head.fault, "%s",
                 has_ended ? "the file is truncated or damaged" : error.what());
        fwrite(&head, sizeof head, 1, output);
    }
}
