/* A gn_draco is a draco::Mesh. Draco allocates what its data claims before it checks that, so the
 * caller is asked first: for the faces and points, and then for the attributes. */
#include "formats/gltf/draco.h"

#include <draco/compression/mesh/mesh_edgebreaker_decoder.h>
#include <draco/compression/mesh/mesh_sequential_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

static const draco::Mesh &mesh_of(const gn_draco *draco)
{
    return *reinterpret_cast<const draco::Mesh *>(draco);
}

namespace
{

/* About what the decoder holds for each face or point. */
const size_t working_bytes = 32;

int version_of(const draco::DracoHeader &header)
{
    return 10 * header.version_major + header.version_minor;
}

/* A mesh's data opens with its counts of faces and points, in either order. Edgebreaker puts a byte
 * before them, and up to version 2.1 a third count. Gives their sum. */
size_t claimed_count(const draco::DracoHeader &header, draco::DecoderBuffer &buffer)
{
    int version = version_of(header);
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
}

template <class Decoder> class asking_decoder : Decoder
{
  public:
    explicit asking_decoder(gn_draco_budget given) : budget(given)
    {
    }

    gn_status decode(draco::DecoderBuffer &buffer, gn_draco **draco)
    {
        auto mesh = std::make_unique<draco::Mesh>();
        if (!Decoder::Decode(draco::DecoderOptions(), &buffer, mesh.get()).ok())
            return answer == GN_OK ? GN_ERROR_FORMAT : answer;
        *draco = reinterpret_cast<gn_draco *>(mesh.release());
        return GN_OK;
    }

  private:
    gn_draco_budget budget;
    gn_status answer = GN_OK;

    bool DecodeAllAttributes() override
    {
        const draco::PointCloud &points = *this->point_cloud();
        size_t point_size = 0;
        for (int i = 0; i < points.num_attributes(); i++)
            point_size += static_cast<size_t>(points.attribute(i)->byte_stride());
        answer = budget.spend(budget.user, points.num_points(), point_size);
        return answer == GN_OK && Decoder::DecodeAllAttributes();
    }
};

} // namespace

gn_status gn_draco_decode(const uint8_t *bytes, size_t size, gn_draco_budget budget,
                          gn_draco **draco)
try {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(bytes), size);
    draco::DecoderBuffer ahead = buffer;
    draco::DracoHeader header;
    draco::GeometryMetadata metadata;
    if (!draco::PointCloudDecoder::DecodeHeader(&ahead, &header).ok() ||
        header.encoder_method > draco::MESH_EDGEBREAKER_ENCODING ||
        (version_of(header) >= 13 && (header.flags & METADATA_FLAG_MASK) != 0 &&
         !draco::MetadataDecoder().DecodeGeometryMetadata(&ahead, &metadata)))
        return GN_ERROR_FORMAT;
    gn_status status = budget.spend(budget.user, claimed_count(header, ahead), working_bytes);
    if (status != GN_OK)
        return status;
    return header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING
               ? asking_decoder<draco::MeshEdgebreakerDecoder>(budget).decode(buffer, draco)
               : asking_decoder<draco::MeshSequentialDecoder>(budget).decode(buffer, draco);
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
