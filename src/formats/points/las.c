#include "formats/points/las.h"

#include "formats/io/bytes.h"
#include "formats/points/cloud.h"

/* Where the header's fields are. */
enum {
    VERSION = 24,
    HEADER_SIZE = 94,
    POINTS_START = 96,
    RECORD_COUNT = 100,
    POINT_FORMAT = 104,
    POINT_SIZE = 105,
    POINT_COUNT = 107,
    SCALES = 131,
    OFFSETS = 155,
    SHORT_HEADER = 227,
    LATE_RECORDS_START = 235, /* from version 1.4 */
    LATE_RECORD_COUNT = 243,
    LONG_POINT_COUNT = 247,
    LONG_HEADER = 375
};

enum {
    COMPRESSED = 0xc0, /* LASzip's bits in the point format */
    FIRST_WIDE_FORMAT = 6,
    LOW_NOISE = 7,
    HIGH_NOISE = 18
};

/* By point format: its least size, and where it has its colour, if anywhere. */
static const struct {
    uint8_t size, color;
} formats[] = {{20, 0}, {28, 0},  {26, 20}, {34, 28}, {57, 0}, {63, 28},
               {30, 0}, {36, 30}, {38, 30}, {59, 0},  {67, 30}};

typedef struct parser {
    gn_reader *reader;
    gn_file file, decoded;
    bool is_long, is_compressed;
    size_t format, point_size, start;
    uint64_t count;
    gn_cloud_draft draft;
} parser;

/* A compressed file's points begin with the place of the table that follows them, or with -1. */
static gn_status check_length(const parser *p)
{
    size_t room = p->file.size - gn_size_min(p->start, p->file.size);
    if (!p->is_compressed && p->count > room / p->point_size)
        return GN_DAMAGED(p->reader,
                          "the file is truncated: its header gives %llu points, but it holds %zu",
                          (unsigned long long)p->count, room / p->point_size);
    if (p->is_compressed && room < sizeof(uint64_t))
        return GN_DAMAGED(p->reader, "the file is truncated: it ends before its points");
    return gn_cloud_check_count(p->reader, p->count);
}

static gn_status read_header(parser *p)
{
    const char *bytes = p->file.bytes;
    if (strncmp(bytes, "LASF", 4) != 0)
        return GN_DAMAGED(p->reader, "this is no LAS file: it does not begin with 'LASF'");
    p->is_long = p->file.size > VERSION + 1 && bytes[VERSION + 1] >= 4;
    if (p->file.size < (p->is_long ? LONG_HEADER : SHORT_HEADER))
        return GN_DAMAGED(p->reader, "the file is truncated: it ends in its header");
    p->format = (uint8_t)bytes[POINT_FORMAT] & ~COMPRESSED;
    if (bytes[VERSION] != 1 || p->format >= GN_COUNT(formats))
        return GN_READ_FAIL(p->reader, GN_ERROR_UNSUPPORTED,
                            "it is LAS %d.%d with point format %zu; versions 1.0 to 1.4 and "
                            "formats 0 to 10 are read",
                            bytes[VERSION], bytes[VERSION + 1], p->format);
    p->is_compressed = bytes[POINT_FORMAT] & COMPRESSED;
    p->point_size = gn_load_u16(bytes + POINT_SIZE);
    p->start = gn_load_u32(bytes + POINTS_START);
    if (p->point_size < formats[p->format].size || p->start < SHORT_HEADER)
        return GN_DAMAGED(p->reader, "points of format %zu cannot be %zu bytes long from byte %zu",
                          p->format, p->point_size, p->start);
    p->count = p->is_long ? gn_load_u64(bytes + LONG_POINT_COUNT) : 0;
    p->count = p->count ? p->count : gn_load_u32(bytes + POINT_COUNT);
    return check_length(p);
}

/* A record's heading has its user from byte 2, its id at 18, and its length at 20: in two bytes, or
 * in eight if it comes after the points. */
static gn_status read_records(const parser *p, uint64_t at, uint32_t count, bool is_late,
                              gn_las_units *units)
{
    size_t heading = is_late ? 60 : 54;
    for (uint32_t i = 0; i < count; i++) {
        size_t room = at < p->file.size ? p->file.size - at : 0;
        const char *record = p->file.bytes + (p->file.size - room);
        uint64_t size = room < heading ? 0
                        : is_late      ? gn_load_u64(record + 20)
                                       : gn_load_u16(record + 20);
        if (room < heading || size > room - heading)
            return GN_DAMAGED(p->reader, "the file is truncated: it ends in record %u of %u", i + 1,
                              count);
        /* libLAS put its WKT under its own name, and its keys' false origin in the wrong unit. */
        if (memcmp(record + 2, "LASF_Projection", sizeof "LASF_Projection") == 0 ||
            memcmp(record + 2, "liblas", sizeof "liblas") == 0)
            gn_las_read_units(gn_load_u16(record + 18), record + heading, size, units);
        at += heading + size;
    }
    return GN_OK;
}

static gn_status read_system(const parser *p, gn_crs *crs)
{
    const char *bytes = p->file.bytes;
    gn_las_units units = {0};
    GN_TRY(read_records(p, gn_load_u16(bytes + HEADER_SIZE), gn_load_u32(bytes + RECORD_COUNT),
                        false, &units));
    if (p->is_long)
        GN_TRY(read_records(p, gn_load_u64(bytes + LATE_RECORDS_START),
                            gn_load_u32(bytes + LATE_RECORD_COUNT), true, &units));
    return gn_las_find_system(p->reader, &units, crs);
}

static gn_las_point point_at(const parser *p, size_t index)
{
    gn_las_point point = {0};
    if (p->is_compressed) {
        memcpy(&point, p->decoded.bytes + index * sizeof point, sizeof point);
        return point;
    }
    const char *record = p->file.bytes + p->start + index * p->point_size;
    memcpy(point.xyz, record, sizeof point.xyz);
    if (formats[p->format].color)
        memcpy(point.color, record + formats[p->format].color, sizeof point.color);
    bool is_wide = p->format >= FIRST_WIDE_FORMAT;
    point.category = (uint8_t)(is_wide ? record[16] : record[15] & 0x1f);
    point.is_withheld = record[15] & (is_wide ? 0x04 : 0x80);
    return point;
}

static gn_status read_points(parser *p)
{
    gn_context *context = p->reader->context;
    gn_cloud_draft *draft = &p->draft;
    GN_TRY(GN_RESERVE(context, draft->points, p->count));
    if (formats[p->format].color && !p->reader->geometry_only)
        GN_TRY(GN_RESERVE(context, draft->colors, 3 * p->count));
    gn_vec3 scale, offset;
    memcpy(&scale, p->file.bytes + SCALES, sizeof scale);
    memcpy(&offset, p->file.bytes + OFFSETS, sizeof offset);
    if (!gn_vec3_is_finite(scale) || !gn_vec3_is_finite(offset) || scale.x * scale.y * scale.z == 0)
        return GN_DAMAGED(p->reader, "its header has a scale of 0, or one that is not a number");

    for (size_t i = 0; i < p->count; i++) {
        gn_las_point point = point_at(p, i);
        if (point.is_withheld || point.category == LOW_NOISE || point.category == HIGH_NOISE)
            continue;
        for (size_t channel = 0; draft->colors && channel < 3; channel++)
            draft->colors[3 * draft->count + channel] = point.color[channel];
        draft->points[draft->count++] =
            (gn_vec3){point.xyz[0] * scale.x + offset.x, point.xyz[1] * scale.y + offset.y,
                      point.xyz[2] * scale.z + offset.z};
    }
    if (draft->count < p->count)
        gn_reader_report(p->reader, GN_OK,
                         "%zu points are marked as noise or withheld, and were left out",
                         (size_t)p->count - draft->count);
    return GN_OK;
}

static gn_status parse(parser *p)
{
    gn_crs crs;
    GN_TRY(read_header(p));
    GN_TRY(read_system(p, &crs));
    if (p->is_compressed)
        GN_TRY(gn_laz_decode(p->reader, p->count, &p->decoded));
    GN_TRY(read_points(p));
    GN_TRY(gn_georef_take(p->reader, &crs, p->draft.points, p->draft.count));
    gn_cloud_scale_colors(p->reader->context, &p->draft);
    return gn_cloud_add(p->reader, &p->draft);
}

gn_status gn_las_read(gn_reader *reader)
{
    parser p = {reader, .draft.is_survey = true};
    GN_TRY(gn_file_read(reader->context, reader->path, &p.file));
    gn_status status = parse(&p);
    gn_cloud_release(reader->context, &p.draft);
    gn_release(reader->context, p.decoded.bytes);
    gn_release(reader->context, p.file.bytes);
    return status;
}
