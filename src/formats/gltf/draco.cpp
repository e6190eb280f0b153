/* A gn_draco is a draco::Mesh. */
#include "formats/gltf/draco.h"

#include <draco/compression/decode.h>

static const draco::Mesh &mesh_of(const gn_draco *draco)
{
    return *reinterpret_cast<const draco::Mesh *>(draco);
}

gn_status gn_draco_decode(const uint8_t *bytes, size_t size, gn_draco **draco)
try {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(bytes), size);
    auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!decoded.ok())
        return GN_ERROR_FORMAT;
    *draco = reinterpret_cast<gn_draco *>(std::move(decoded).value().release());
    return GN_OK;
} catch (const std::bad_alloc &) {
    return GN_ERROR_MEMORY;
} catch (...) {
    return GN_ERROR_FORMAT;
}

void gn_draco_destroy(gn_draco *draco)
{
    delete reinterpret_cast<draco::Mesh *>(draco);
}

size_t gn_draco_vertex_count(const gn_draco *draco)
{
    return mesh_of(draco).num_points();
}

size_t gn_draco_triangle_count(const gn_draco *draco)
{
    return mesh_of(draco).num_faces();
}

void gn_draco_indices(const gn_draco *draco, uint32_t *indices)
{
    const draco::Mesh &mesh = mesh_of(draco);
    for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face)
        for (draco::PointIndex corner : mesh.face(face))
            *indices++ = corner.value();
}

static int gltf_type(draco::DataType type)
{
    if (type >= draco::DT_INT8 && type <= draco::DT_UINT32 && type != draco::DT_INT32)
        return 5120 + (type - draco::DT_INT8); /* both list the whole numbers in one order */
    return type == draco::DT_FLOAT32 ? 5126 : 0;
}

bool gn_draco_find(const gn_draco *draco, uint32_t id, gn_draco_attribute *attribute,
                   uint32_t *value_indices)
{
    const draco::Mesh &mesh = mesh_of(draco);
    const draco::PointAttribute *found = mesh.GetAttributeByUniqueId(id);
    if (found == nullptr || found->size() == 0 || gltf_type(found->data_type()) == 0 ||
        (!found->is_mapping_identity() && found->indices_map_size() < mesh.num_points()))
        return false;
    *attribute = {found->GetAddress(draco::AttributeValueIndex(0)),
                  static_cast<size_t>(found->byte_stride()), found->num_components(),
                  gltf_type(found->data_type())};
    for (draco::PointIndex point(0); point < mesh.num_points(); ++point) {
        value_indices[point.value()] = found->mapped_index(point).value();
        if (value_indices[point.value()] >= found->size())
            return false;
    }
    return true;
}
