/* A gn_draco is a draco::Mesh. */
#include "formats/gltf/draco.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

static const draco::Mesh &mesh_of(const gn_draco *draco)
{
    return *reinterpret_cast<const draco::Mesh *>(draco);
}

/* A mesh's data opens with its counts of faces and points, in either order. Edgebreaker puts a byte
 * before them, and up to version 2.1 a third count. */
size_t gn_draco_claimed_count(const uint8_t *bytes, size_t size)
try {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(bytes), size);
    draco::DracoHeader header;
    draco::GeometryMetadata metadata;
    if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok() ||
        ((header.flags & METADATA_FLAG_MASK) != 0 &&
         !draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata)))
        return 0;
    int version = 10 * header.version_major + header.version_minor;
    bool is_edgebreaker = header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING;
    bool has_varints = version >= (is_edgebreaker ? 20 : 22);
    buffer.Advance(is_edgebreaker ? 1 : 0);
    size_t sum = 0;
    for (int left = is_edgebreaker && version < 22 ? 3 : 2; left > 0; left--) {
        uint32_t count;
        if (has_varints ? draco::DecodeVarint(&count, &buffer) : buffer.Decode(&count))
            sum += count;
    }
    return sum;
} catch (...) {
    return 0;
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
