/* Cem Yuksel's HAIR format: a header of 128 bytes, then some of five arrays, all little-endian. The
 * header has a default for each that is left out. */
#include "formats/io/bytes.h"
#include "formats/reader/reader.h"
#include "model/strands.h"

typedef struct header {
    char signature[4];
    uint32_t strand_count, point_count;
    uint32_t arrays; /* a bit for each that the file has */
    uint32_t segments;
    float thickness, transparency, color[3];
    char information[88];
} header;

/* In the order of their bits, and of the file. Only the first is by strand. */
enum {
    SEGMENTS,
    POINTS,
    THICKNESS,
    TRANSPARENCY,
    COLORS,
    ARRAY_COUNT
};

typedef struct parser {
    gn_reader *reader;
    header head;
    const char *arrays[ARRAY_COUNT]; /* NULL if left out */
    gn_model_mesh mesh;
} parser;

static gn_status find_arrays(parser *p, const gn_file *file)
{
    static const size_t sizes[ARRAY_COUNT] = {2, 12, 4, 4, 12};
    if (strncmp(file->bytes, "HAIR", 4) != 0)
        return GN_DAMAGED(p->reader, "this is no HAIR file: it does not begin with 'HAIR'");
    if (file->size < sizeof p->head)
        return GN_DAMAGED(p->reader, "the file is truncated: it ends in its header");
    memcpy(&p->head, file->bytes, sizeof p->head);
    const header *head = &p->head;
    if (!(head->arrays >> POINTS & 1))
        return GN_DAMAGED(p->reader, "it has no array of points");
    size_t offset = sizeof *head;
    for (int array = 0; array < ARRAY_COUNT; array++) {
        if (!(head->arrays >> array & 1))
            continue;
        p->arrays[array] = file->bytes + gn_size_min(offset, file->size);
        offset += sizes[array] * (array == SEGMENTS ? head->strand_count : head->point_count);
    }
    if (offset > file->size)
        return GN_DAMAGED(p->reader,
                          "the file is truncated: %u strands and %u points take %zu bytes, but it "
                          "has %zu",
                          head->strand_count, head->point_count, offset, file->size);
    if (head->point_count > GN_MAX_HAIR_POINTS)
        return GN_READ_FAIL(p->reader, GN_ERROR_LIMIT, "it has %u points; the limit is %u",
                            head->point_count, GN_MAX_HAIR_POINTS);
    if (head->strand_count > head->point_count)
        return GN_DAMAGED(p->reader, "its header gives %u strands but only %u points",
                          head->strand_count, head->point_count);
    return GN_OK;
}

static gn_status read_sizes(const parser *p, gn_hair_body *hair)
{
    uint64_t total = 0;
    for (size_t i = 0; i < hair->strand_count; i++) {
        uint32_t segments =
            p->arrays[SEGMENTS] ? gn_load_u16(p->arrays[SEGMENTS] + 2 * i) : p->head.segments;
        hair->strand_sizes[i] = segments + 1;
        total += (uint64_t)segments + 1;
    }
    if (total != p->head.point_count)
        return GN_DAMAGED(p->reader, "its strands have %llu points, but its header says %u",
                          (unsigned long long)total, p->head.point_count);
    return GN_OK;
}

static float value_at(const parser *p, int array, size_t index, float preset)
{
    if (p->arrays[array])
        memcpy(&preset, p->arrays[array] + index * sizeof preset, sizeof preset);
    return preset;
}

static gn_status read_points(parser *p, gn_hair_body *hair)
{
    gn_model_mesh *mesh = &p->mesh;
    const gn_read_keys *keys = &p->reader->keys;
    size_t count = mesh->vertex_count;
    memcpy(mesh->positions, p->arrays[POINTS], 3 * count * sizeof(float));
    size_t bad = gn_coordinates_find_bad(mesh->positions, 3 * count) / 3;
    if (bad < count)
        return GN_DAMAGED(p->reader, "point %zu " GN_NOT_A_COORDINATE, bad);

    bool is_visible = count == 0;
    for (size_t i = 0; i < count; i++) {
        float thickness = value_at(p, THICKNESS, i, p->head.thickness);
        float transparency = value_at(p, TRANSPARENCY, i, p->head.transparency);
        hair->radii[i] = keys->radius == GN_AUTO ? thickness / 2 : (float)keys->radius;
        transparency = keys->opacity == GN_AUTO ? transparency : (float)(1 - keys->opacity);
        if (hair->radii[i] < 0 || !gn_is_coordinate(hair->radii[i]) || isnan(transparency))
            return GN_DAMAGED(p->reader, "point %zu has a thickness of %g and a transparency of %g",
                              i, thickness, transparency);
        hair->transmittances[i] = fminf(fmaxf(transparency, 0), 1);
        is_visible |= hair->radii[i] > 0;
    }
    if (!is_visible)
        return GN_DAMAGED(p->reader, "its strands have no thickness; give them one with :radius=R");
    for (size_t i = 0; mesh->colors && i < 3 * count; i++)
        mesh->colors[i] = gn_color_linear(value_at(p, COLORS, i, 0));
    for (size_t i = 0; i < 3; i++)
        hair->color[i] = gn_color_linear(p->head.color[i]);
    return GN_OK;
}

static gn_status parse(parser *p, const gn_file *file)
{
    gn_reader *reader = p->reader;
    gn_context *context = reader->context;
    GN_TRY(find_arrays(p, file));
    size_t count = p->mesh.vertex_count = p->head.point_count;
    GN_TRY(gn_model_mesh_allocate(context, &p->mesh, false, false,
                                  p->arrays[COLORS] && !reader->geometry_only));
    gn_hair_body *hair = p->mesh.body = gn_allocate_zeroed(context, 1, sizeof *hair);
    if (!hair ||
        !(hair->strand_sizes = gn_allocate(context, p->head.strand_count, sizeof(uint32_t))) ||
        !(hair->radii = gn_allocate(context, count, sizeof(float))) ||
        !(hair->transmittances = gn_allocate(context, count, sizeof(float))))
        return GN_ERROR_MEMORY;
    hair->strand_count = p->head.strand_count;
    GN_TRY(read_sizes(p, hair));
    GN_TRY(read_points(p, hair));
    return gn_reader_show_mesh(reader, &p->mesh);
}

gn_status gn_hair_read(gn_reader *reader)
{
    gn_file file;
    GN_TRY(gn_file_read(reader->context, reader->path, &file));
    parser p = {reader, .mesh = {.material = GN_NONE, .kind = &gn_hair_kind}};
    gn_status status = parse(&p, &file);
    gn_model_mesh_release(reader->context, &p.mesh);
    gn_release(reader->context, file.bytes);
    return status;
}
