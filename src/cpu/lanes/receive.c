/* A point that was meant to be on a surface is a little to one side of it. Each is moved to the
 * open side by no more than its rounding: along its normal, toward its camera, or failing both,
 * toward the light. What that leaves, device/contact.c settles. */
#include "cpu/lanes/receive.h"

/* A few roundings of a float, relative to its size. */
#define ROUNDING 0x1p-22f

/* Rasterisers snap corners to 1/256 of a pixel, which moves a slanted surface's depth by more. */
#define PIXEL_SHARE (1.0f / 32)

/* Beyond this, squares overflow. Such a point is outside every scene, and counts as a hole. */
#define FARTHEST 1e15f

/* A packet's x, y, z triples, in four rows of four. */
typedef struct block {
    const char *first;
    size_t row_stride;
} block;

GN_INLINE lanes3 block_load(block triples, int part)
{
    return lanes3_load_quads(triples.first + part / 4 * triples.row_stride, triples.row_stride);
}

static bool is_in_place(const gn_tile *tile, gn_bits present, size_t stride, size_t packed)
{
    return !tile->spots && present == GN_WHOLE_GROUP && stride == packed;
}

GN_INLINE block block_in_place(const gn_tile *tile, int packet, const float *array,
                               size_t row_stride)
{
    size_t x = tile->x + gn_tile_column(packet, 0), y = tile->y + gn_tile_row(packet, 0);
    block triples = {gn_element(array, 3 * sizeof(float), row_stride, x, y), row_stride};
    /* Sixteen rows are more streams than the processor follows by itself. */
    for (size_t row = 0; row < 4; row++)
        gn_prefetch(triples.first, row * row_stride + 2 * GN_TILE_SIDE * 3 * sizeof(float));
    return triples;
}

/* The packets whose triples cannot be read where they are, and copies of those. */
typedef struct gathered {
    gn_bits used, with_positions, with_normals;
    float positions[GN_GROUP][GN_GROUP][3], normals[GN_GROUP][GN_GROUP][3];
} gathered;

/* In loops of their own, so that the misses of the cache overlap. */
static void copy_triples(const gn_tile *tile, const gn_bits present[GN_GROUP],
                         gathered *restrict spare)
{
    const gn_receivers r = tile->query->receivers;
    GN_EACH_BIT (packet, spare->with_positions | spare->with_normals)
        if (present[packet] != GN_WHOLE_GROUP) {
            memset(spare->positions[packet], 0, sizeof *spare->positions);
            memset(spare->normals[packet], 0, sizeof *spare->normals);
        }
    GN_EACH_BIT (packet, spare->with_normals)
        GN_EACH_BIT (lane, present[packet]) {
            size_t x, y;
            gn_tile_locate(tile, packet, lane, &x, &y);
            memcpy(spare->normals[packet][lane],
                   gn_element(r.normals, r.normal_stride, r.normal_row_stride, x, y),
                   sizeof(float[3]));
        }
    GN_EACH_BIT (packet, spare->with_positions)
        GN_EACH_BIT (lane, present[packet]) {
            float *xyz = spare->positions[packet][lane];
            if (tile->spots)
                memcpy(xyz, tile->spots[packet * GN_GROUP + lane].xyz, sizeof(float[3]));
            else
                gn_query_read_position(tile->query, tile->x + gn_tile_column(packet, lane),
                                       tile->y + gn_tile_row(packet, lane), xyz);
        }
}

GN_INLINE void gather(const gn_tile *tile, const gn_bits present[GN_GROUP], bool has_depths,
                      bool has_normals, gathered *spare)
{
    const gn_receivers *r = &tile->query->receivers;
    gn_bits used = 0, ragged = tile->spots ? GN_WHOLE_GROUP : 0;
    GN_EACH_PART (part) {
        int_lanes sets = int_lanes_load(present + part);
        used |= mask_to_bits(int_lanes_nonzero(sets), part);
        ragged |= mask_to_bits(int_lanes_nonzero(sets ^ (int32_t)GN_WHOLE_GROUP), part);
    }
    bool packs_positions = r->positions && r->position_stride == sizeof(float[3]);
    bool packs_normals = r->normal_stride == sizeof(float[3]);
    spare->used = used;
    spare->with_positions = has_depths ? 0 : packs_positions ? used & ragged : used;
    spare->with_normals = !has_normals ? 0 : packs_normals ? used & ragged : used;
    if (spare->with_positions | spare->with_normals)
        copy_triples(tile, present, spare);
}

GN_INLINE block block_gathered(float triples[GN_GROUP][3])
{
    return (block){(const char *)triples, 4 * sizeof *triples};
}

/* A packet's stored depths, widened to 32 bits each. */
GN_INLINE block find_depths(const gn_tile *tile, const gn_depth_image *image, int packet,
                            gn_bits present, uint32_t spare[GN_GROUP])
{
    size_t x = tile->x + gn_tile_column(packet, 0), y = tile->y + gn_tile_row(packet, 0);
    const char *first = gn_element(image->values, image->stride, image->row_stride, x, y);
    bool is_narrow = image->format == GN_DEPTH_UNORM16;
    if (!is_narrow && is_in_place(tile, present, image->stride, sizeof *spare)) {
        gn_prefetch(first, packet % 4 * image->row_stride + 2 * GN_TILE_SIDE * sizeof *spare);
        return (block){first, image->row_stride};
    }
    memset(spare, 0, GN_GROUP * sizeof *spare);
    GN_EACH_BIT (lane, present) {
        const char *element = gn_element(first, image->stride, image->row_stride,
                                         gn_tile_column(0, lane), gn_tile_row(0, lane));
        uint16_t narrow;
        memcpy(&narrow, element, sizeof narrow);
        spare[lane] = narrow;
        if (!is_narrow)
            memcpy(&spare[lane], element, sizeof *spare);
    }
    return (block){(const char *)spare, 4 * sizeof *spare};
}

/* Stored values as 0 at the far plane and 1 at the near one, unless they are linear. */
GN_INLINE lanes decode_depths(const gn_depth_image *image, lanes stored)
{
    bool far_is_one = gn_depth_far_is_one(image->convention);
    if (image->format == GN_DEPTH_FLOAT32 || image->format == GN_DEPTH_FLOAT32_FROM_24)
        return far_is_one ? 1 - stored : stored;
    int32_t most = image->format == GN_DEPTH_UNORM16 ? 0xffff : 0xffffff;
    int_lanes steps = (int_lanes)stored >> (image->format == GN_DEPTH_UNORM24_HIGH ? 8 : 0) & most;
    return __builtin_convertvector(far_is_one ? most - steps : steps, lanes) / (float)most;
}

/* Depths along the view's axis, at the near end of what each value may stand for; NaN for holes. */
GN_INLINE lanes read_depths(const gn_query *query, block stored, int part)
{
    const gn_depth_image *image = &query->receivers.depth;
    const gn_lens *lens = &query->lens;
    bool far_is_one = gn_depth_far_is_one(image->convention);
    float near = (float)lens->near_plane, far = (float)lens->far_plane;
    lanes value = decode_depths(
        image, lanes_load_quads(stored.first + part / 4 * stored.row_stride, stored.row_stride));
    lanes depth = value;
    lanes nearness = value + gn_depth_step(image->format) +
                     (far_is_one ? lanes_splat(ROUNDING / 2) : value * ROUNDING);
    if (image->convention != GN_DEPTH_LINEAR)
        depth = lens->is_perspective ? 1 / (1 / far + nearness * (1 / near - 1 / far))
                                     : far - nearness * (far - near);
    return lanes_select(lanes_less(lanes_splat(0), value), depth, lanes_splat(NAN));
}

/* Puts a depth image's points in the tile, not yet moved off their surfaces. */
static void unproject(gn_tile *tile, const gn_bits present[GN_GROUP])
{
    const gn_query query = *tile->query; /* a copy, which stores to the tile cannot change */
    const gn_lens *lens = &query.lens;
    for (int packet = 0; packet < GN_GROUP; packet++) {
        if (!present[packet])
            continue;
        uint32_t spare[GN_GROUP];
        block stored = find_depths(tile, &query.receivers.depth, packet, present[packet], spare);
        GN_EACH_PART (part) {
            lanes x, y, depth = read_depths(&query, stored, part);
            gn_tile_pixels(tile->x, tile->y, packet, part, &x, &y);
            lanes3 offset = gn_lens_offsets(lens, x, y);
            offset = lanes3_step(lens->is_perspective ? lanes3_scale(offset, depth) : offset,
                                 lanes3_from_vec3(lens->forward), depth);
            lanes3_store(tile->position[packet], part,
                         lanes3_add(lanes3_from_vec3(lens->eye), offset));
        }
    }
}

/* Toward the eye is the open side of every surface that meets in a crease. */
GN_INLINE lanes3 move_toward_eye(const gn_query *query, lanes3 point, lanes rounding,
                                 lane_mask is_bare)
{
    const gn_lens *lens = &query->lens;
    lanes3 to_eye = lanes3_from_vec3(gn_vec3_scale(lens->forward, -1));
    lanes margin = lanes_splat((float)gn_vec3_length(lens->down) * PIXEL_SHARE);
    if (lens->is_perspective) {
        lanes3 offset = lanes3_sub(lanes3_from_vec3(lens->eye), point);
        margin *= lanes3_dot(offset, to_eye);
        to_eye = gn_unit_or_zero(offset);
    }
    if (!query->receivers.depth.values)
        margin = lanes_select(is_bare, margin, lanes_splat(0));
    return lanes3_step(point, to_eye, 4 * rounding + margin + (float)query->receivers.tolerance);
}

/* `given` is how large each coordinate was in the caller's floats. */
GN_INLINE lanes3 move_off_surface(const gn_query *query, lanes3 point, lanes3 given, lanes3 normal,
                                  bool has_normals)
{
    float tolerance = (float)query->receivers.tolerance;
    lanes rounding = (lanes3_magnitude(point) + query->world->magnitude) * ROUNDING;
    lanes lift = rounding + lanes3_dot(lanes3_abs(normal), given) * (ROUNDING / 4) + tolerance;
    lane_mask is_bare = lanes_equal(lanes3_magnitude(normal), lanes_splat(0));
    if (has_normals)
        point = lanes3_step(point, normal, lift);
    if (query->receivers.camera)
        return move_toward_eye(query, point, rounding + lanes3_magnitude(given) * (ROUNDING / 8),
                               is_bare);
    if (!mask_to_bits(is_bare, 0))
        return point;
    lanes slide = lanes_select(is_bare, 4 * rounding + tolerance, lanes_splat(0));
    return lanes3_step(point, gn_unit_or_zero(gn_toward_light(query->emitter, point)), slide);
}

/* Most normals have unit length already, and are spared a root and a quotient. */
GN_INLINE lanes3 as_unit(lanes3 normal)
{
    lanes excess = lanes_abs(lanes3_dot(normal, normal) - 1);
    lane_mask is_unit = lanes_less(excess, lanes_splat(4 * ROUNDING));
    if (gn_bits_count(mask_to_bits(is_unit, 0)) == GN_LANES)
        return normal;
    lanes3 unit = gn_unit_or_zero(normal);
    return (lanes3){lanes_select(is_unit, normal.x, unit.x),
                    lanes_select(is_unit, normal.y, unit.y),
                    lanes_select(is_unit, normal.z, unit.z)};
}

GN_INLINE void read_normals(gn_tile *tile, const gn_receivers *r, gathered *spare)
{
    GN_EACH_BIT (packet, spare->used) {
        block normals = spare->with_normals >> packet & 1
                            ? block_gathered(spare->normals[packet])
                            : block_in_place(tile, packet, r->normals, r->normal_row_stride);
        GN_EACH_PART (part)
            lanes3_store(tile->normal[packet], part, as_unit(block_load(normals, part)));
    }
}

GN_INLINE void read_packets(gn_tile *tile, const gn_query *query, const gn_bits present[GN_GROUP],
                            bool has_depths, bool has_normals)
{
    const gn_receivers *r = &query->receivers;

    /* Floats are moved to the local frame in two steps, which together carry a double's worth. */
    float coarse[3] = {0}, fine[3] = {0};
    if (r->positions) {
        gn_vec3_to_floats(query->to_local, coarse);
        gn_vec3_to_floats(gn_vec3_sub(query->to_local, gn_vec3_from_floats(coarse)), fine);
    }
    gathered spare;
    gather(tile, present, has_depths, has_normals, &spare);
    if (has_normals)
        read_normals(tile, r, &spare);
    tile->packets = tile->tinted = 0;
    for (int packet = 0; packet < GN_GROUP; packet++) {
        tile->wanted[packet] = 0;
        if (!present[packet])
            continue;
        block positions = {0};
        if (!has_depths)
            positions = spare.with_positions >> packet & 1
                            ? block_gathered(spare.positions[packet])
                            : block_in_place(tile, packet, r->positions, r->position_row_stride);

        gn_bits wanted = 0;
        GN_EACH_PART (part) {
            lanes3 given = has_depths ? lanes3_load(tile->position[packet], part)
                                      : block_load(positions, part);
            lanes3 point = given, normal = {0}, size = lanes3_abs(given);
            if (!has_depths)
                point = lanes3_add(lanes3_add(given, lanes3_splat(coarse)), lanes3_splat(fine));
            if (has_normals)
                normal = lanes3_load(tile->normal[packet], part);
            else
                lanes3_store(tile->normal[packet], part, normal);
            lane_mask is_wanted = lanes_less(size.x + size.y + size.z, lanes_splat(FARTHEST));
            lanes visibility = lanes_splat(1);
            if (query->emitter->has_cone) {
                lane_mask is_solid = is_wanted;
                is_wanted &= gn_is_in_cone(query->emitter, point);
                visibility = lanes_select(is_solid ^ is_wanted, lanes_splat(0), visibility);
            }
            lanes3_store(tile->position[packet], part,
                         move_off_surface(query, point, size, normal, has_normals));
            lanes_store(tile->visibility[packet].at + part, visibility);
            wanted |= mask_to_bits(is_wanted, part);
        }
        tile->wanted[packet] = wanted & present[packet];
        tile->packets |= (gn_bits)(tile->wanted[packet] != 0) << packet;
    }
}

/* The loops are compiled for what the receivers have, on a copy of the query, which stores to the
 * tile cannot change. */
void gn_tile_read(gn_tile *tile, const gn_bits present[GN_GROUP])
{
    const gn_query query = *tile->query;
    const gn_receivers *r = &query.receivers;
    if (r->depth.values)
        unproject(tile, present);
    if (r->depth.values && r->normals)
        read_packets(tile, &query, present, true, true);
    else if (r->depth.values)
        read_packets(tile, &query, present, true, false);
    else if (r->normals)
        read_packets(tile, &query, present, false, true);
    else
        read_packets(tile, &query, present, false, false);
}

/* A single channel gets the mean of the three. */
static void apply_tint(const gn_tile *tile, int packet, gn_group channels[3])
{
    GN_EACH_PART (part) {
        lanes3 light = lanes3_scale(lanes3_load(tile->tint[packet], part),
                                    lanes_load(tile->visibility[packet].at + part));
        if (tile->query->output.channels == 1)
            light.x += (light.y - light.x + (light.z - light.x)) / 3;
        lanes3_store(channels, part, light);
    }
}

void gn_tile_write(const gn_tile *tile, const gn_bits present[GN_GROUP])
{
    const gn_output out = tile->query->output;
    for (int packet = 0; packet < GN_GROUP; packet++) {
        gn_group tinted[3];
        size_t is_tinted = tile->tinted >> packet & 1;
        if (is_tinted)
            apply_tint(tile, packet, tinted);
        const float *values = is_tinted ? (const float *)tinted : tile->visibility[packet].at;
        size_t x, y;
        if (out.channels == 1 && is_in_place(tile, present[packet], out.stride, sizeof(float))) {
            gn_tile_locate(tile, packet, 0, &x, &y);
            char *first = (char *)out.values + y * out.row_stride + x * sizeof(float);
            for (size_t row = 0; row < 4; row++)
                memcpy(first + row * out.row_stride, values + 4 * row, 4 * sizeof(float));
            gn_prefetch(first, packet % 4 * out.row_stride + 2 * GN_TILE_SIDE * sizeof(float));
            continue;
        }
        GN_EACH_BIT (lane, present[packet]) {
            gn_tile_locate(tile, packet, lane, &x, &y);
            char *element = (char *)out.values + y * out.row_stride + x * out.stride;
            for (size_t channel = 0; channel < out.channels; channel++)
                memcpy(element + channel * sizeof(float),
                       &values[is_tinted * channel * GN_GROUP + lane], sizeof(float));
        }
    }
}
