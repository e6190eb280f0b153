/* A radix sort by Morton code, from the top. Each bucket is fitted with a grid of its own, so that
 * a dense cluster inside a wide scatter is resolved as well as the rest. */
#include "device/order.h"

enum {
    PROBES = 32,
    WIDEST_FOLD = 1 << 14,
    MOST_BITS = 4, /* of a cell's index on one axis */
    DEEPEST = 8
};

static double distance_between(const gn_query *query, size_t x, size_t y, size_t x2, size_t y2)
{
    float a[3], b[3];
    gn_query_read_position(query, x, y, a);
    gn_query_read_position(query, x2, y2, b);
    return gn_vec3_length(gn_vec3_sub(gn_vec3_from_floats(a), gn_vec3_from_floats(b)));
}

/* In an image, a step down is about as short as a step across, and far shorter than many steps. */
static bool is_image(const gn_query *query)
{
    size_t width = query->receivers.width, height = query->receivers.height;
    if (width < GN_GROUP || height < GN_GROUP)
        return false;
    double steepest =
        query->is_folded ? GN_GROUP - 2 : 1e6; /* any run of a list could pass as rows */
    int votes = 0;
    for (size_t probe = 0; probe < PROBES; probe++) {
        size_t x = (width - GN_GROUP) * (probe * 13 % PROBES) / PROBES;
        size_t y = (height - GN_GROUP) * probe / PROBES;
        double across = distance_between(query, x, y, x + 1, y);
        double down = distance_between(query, x, y, x, y + 1);
        double far = distance_between(query, x, y, x + GN_GROUP - 1, y + GN_GROUP - 1);
        if (!isnan(across + down + far))
            votes += 3 * fmax(across, down) <= far && down <= steepest * across ? 1 : -1;
    }
    return votes > 0;
}

static bool fold_list(gn_query *query, size_t width)
{
    gn_query folded = *query;
    gn_receivers *r = &folded.receivers;
    folded.is_folded = true;
    r->height = r->width / width;
    r->width = width;
    r->position_row_stride = width * r->position_stride;
    r->normal_row_stride = width * r->normal_stride;
    folded.output.row_stride = width * folded.output.stride;
    if (!is_image(&folded))
        return false;
    *query = folded;
    return true;
}

bool gn_query_find_image(gn_query *query)
{
    if (query->receivers.camera || query->receivers.is_picture || is_image(query))
        return true;
    size_t count = query->receivers.height == 1 ? query->receivers.width : 0;
    for (size_t width = GN_GROUP; width <= gn_size_min(count / 64, WIDEST_FOLD); width++)
        if (count % width == 0 && fold_list(query, width))
            return true;
    return false;
}

GN_INLINE quad position_of(const gn_spot *spot)
{
    return (quad)((int_quad)quad_load(spot->xyz) & (int_quad){-1, -1, -1, 0});
}

typedef struct grid {
    quad origin;
    float scale;
} grid;

GN_INLINE uint32_t cell_of(const gn_spot *spot, grid cells)
{
    static const uint16_t spread[1 << MOST_BITS] = {0,   1,   8,   9,   64,  65,  72,  73,
                                                    512, 513, 520, 521, 576, 577, 584, 585};
    int_quad cell =
        __builtin_convertvector((position_of(spot) - cells.origin) * cells.scale, int_quad);
    return (uint32_t)(spread[cell[0]] | spread[cell[1]] << 1 | spread[cell[2]] << 2);
}

static void sort_spots(gn_spot *spots, gn_spot *spare, size_t count, int depth)
{
    gn_box box = gn_box_empty();
    for (size_t i = 0; i < count; i++)
        box = gn_box_include(box, position_of(&spots[i]));
    float size = gn_quad_magnitude(box.high - box.low);
    if (!(size > 1e-30f))
        return;
    int bits = 2 + (count > 128) + (count > 1024);
    grid cells = {box.low, (float)(1 << bits) * 0.999f / size};

    uint32_t ends[1 << 3 * MOST_BITS], cell_count = 1u << 3 * bits, start = 0;
    memset(ends, 0, cell_count * sizeof *ends);
    for (size_t i = 0; i < count; i++)
        ends[cell_of(&spots[i], cells)]++;
    for (uint32_t cell = 0; cell < cell_count; cell++) {
        uint32_t members = ends[cell];
        ends[cell] = start;
        start += members;
    }
    for (size_t i = 0; i < count; i++)
        spare[ends[cell_of(&spots[i], cells)]++] = spots[i];
    memcpy(spots, spare, count * sizeof *spots);

    start = 0;
    for (uint32_t cell = 0; cell < cell_count && depth < DEEPEST; start = ends[cell++])
        if (ends[cell] - start > 2 * GN_GROUP)
            sort_spots(spots + start, spare, ends[cell] - start, depth + 1);
}

GN_INLINE bool is_solid(const float xyz[3])
{
    return fabsf(xyz[0]) + fabsf(xyz[1]) + fabsf(xyz[2]) < 1e30f;
}

/* The spots that are passed over lie from `count` on. */
static void sort_all(gn_spot *spots, size_t count, size_t kept)
{
    memcpy(spots + kept, spots + count, (count - kept) * sizeof *spots);
    if (kept > GN_GROUP)
        sort_spots(spots, spots + count, kept, 0);
}

void gn_spots_sort(gn_spot *spots, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        gn_spot spot = spots[i];
        spots[kept] = spots[count + i - kept] = spot;
        kept += is_solid(spot.xyz);
    }
    sort_all(spots, count, kept);
}

/* Such a receiver needs no ray, so it would only thin out a tile. Rounding does no harm here. */
GN_INLINE bool faces_away(const gn_query *query, size_t x, size_t y, const float position[3])
{
    const gn_receivers *r = &query->receivers;
    float normal[3], rise = 0, is_near = query->emitter->is_distant ? 0 : 1;
    memcpy(normal, gn_element(r->normals, r->normal_stride, r->normal_row_stride, x, y),
           sizeof normal);
    for (int i = 0; i < 3; i++) {
        float shift = r->positions ? (float)gn_vec3_get(query->to_local, i) : 0;
        rise += normal[i] * (query->emitter->centre[i] - is_near * (position[i] + shift));
    }
    return rise < 0;
}

void gn_receivers_sort(const gn_query *given, size_t first, size_t count, gn_spot *spots)
{
    const gn_emitter emitter = *given->emitter; /* copies, which stores to spots cannot change */
    gn_query query = *given;
    query.emitter = &emitter;
    bool has_horizons = query.receivers.normals && emitter.shape == GN_EMITTER_POINT;
    size_t width = query.receivers.width, x = first % width, y = first / width, kept = 0;
    for (uint32_t number = 0; number < count; number++) {
        float xyz[3];
        gn_query_read_position(&query, x, y, xyz);
        /* Put together in a register: a wide load waits long for narrow stores. */
        int_quad spot =
            (int_quad)(quad){xyz[0], xyz[1], xyz[2]} | (int_quad){0, 0, 0, (int32_t)number};
        memcpy(&spots[kept], &spot, sizeof spot);
        memcpy(&spots[count + number - kept], &spot, sizeof spot);
        bool is_hidden = has_horizons && faces_away(&query, x, y, xyz);
        kept += is_solid(xyz) & !is_hidden;
        if (++x == width) {
            x = 0;
            y++;
        }
    }
    sort_all(spots, count, kept);
}
