/* The nearest surface in each pixel of a camera's view, a tile at a time. */
#include "base/parallel.h"
#include "cpu/lanes/beam.h"
#include "cpu/lanes/hit.h"
#include "cpu/lanes/operations.h"
#include "cpu/lanes/tile.h"

enum {
    TILES_PER_RUN = 32
};

typedef struct view_job {
    const gn_world *world;
    gn_lens lens;    /* in the local frame */
    double start;    /* the depth at which rays start */
    float near, far; /* the depths, from there, between which they see */
    size_t width, height;
    const bool *wanted;
    gn_hit *hits; /* or else */
    gn_triangle_ref *polygons;
} view_job;

/* A gn_triangle_ref for each pixel of a packet. The placement is its index. */
typedef struct finds {
    _Alignas(64) uint32_t placement[GN_GROUP];
    uint32_t leaf[GN_GROUP], member[GN_GROUP];
} finds;

/* To the beam, the eye is the light, and a receiver is the nearest hit so far. */
typedef struct view_tile {
    gn_beam beam;
    gn_group origin[GN_GROUP][3], direction[GN_GROUP][3], end[GN_GROUP][3];
    gn_group slope_x[GN_GROUP], slope_y[GN_GROUP];
    gn_group near[GN_GROUP], far[GN_GROUP]; /* along z, from the origin */
    finds found[GN_GROUP];
} view_tile;

GN_INLINE gn_triangle_ref found_at(const view_tile *self, int packet, int lane)
{
    const finds *found = &self->found[packet];
    if (found->placement[lane] == GN_NONE)
        return (gn_triangle_ref){0};
    return (gn_triangle_ref){&self->beam.world->placements[found->placement[lane]],
                             found->leaf[lane], (int)found->member[lane]};
}

GN_INLINE void set_where(uint32_t *values, lane_mask mask, uint32_t value)
{
    lanes chosen =
        lanes_select(mask, (lanes)((int_lanes){0} + (int32_t)value), (lanes)int_lanes_load(values));
    memcpy(values, &chosen, sizeof chosen);
}

static void update_depth_keys(view_tile *self, int packet, int part, lanes3 origin)
{
    const gn_frame *frame = &self->beam.frame;
    lanes far = lanes_load(self->far[packet].at + part);
    lanes margin = (lanes3_magnitude(origin) + far + fabsf(frame->offset[2])) * GN_FRAME_SLACK;
    lanes_store(self->beam.receivers[GN_KEY_Z][packet].at + part,
                lanes_select(mask_from_bits(self->beam.live[packet], part),
                             gn_frame_apply(frame, origin).z - far - margin,
                             lanes_splat(INFINITY)));
}

/* Of the lanes `among`, those where a hit on an edge, in a cutout or at the very depth of the last
 * one does not count. */
static __attribute__((noinline)) gn_bits find_void_hits(const view_tile *self, const gn_leaf *leaf,
                                                        int member, gn_lines lines, int packet,
                                                        int part, gn_bits among, gn_bits tied)
{
    gn_crossing c = gn_triangles_cross(gn_leaf_member(leaf, member), lines);
    gn_triangle_ref triangle = {leaf->placement, leaf->link, member};
    gn_bits void_hits = 0;
    GN_EACH_BIT (lane, among)
        if (!gn_crossing_is_solid(&c, lane - part, leaf, member) ||
            (tied >> lane & 1 && !gn_triangle_precedes(triangle, found_at(self, packet, lane))))
            void_hits |= 1u << lane;
    return void_hits;
}

/* Returns the lanes that found a nearer triangle. */
GN_INLINE gn_bits find_nearer(view_tile *self, const gn_leaf *leaf, gn_bits members, int packet,
                              int part)
{
    const gn_beam *beam = &self->beam;
    gn_lines lines = {gn_axes_load(beam->frame.axes, self->origin[packet], part),
                      lanes_load(self->slope_x[packet].at + part),
                      lanes_load(self->slope_y[packet].at + part)};
    lanes near = lanes_load(self->near[packet].at + part);
    lanes far = lanes_load(self->far[packet].at + part), nowhere = lanes_splat(NAN);
    near = lanes_select(mask_from_bits(beam->live[packet], part), near, nowhere);
    finds *found = &self->found[packet];
    lane_mask any_nearer = {0};
    GN_EACH_BIT (member, members) {
        gn_crossing c = gn_triangles_cross(gn_leaf_member(leaf, member), lines);
        lanes depth = c.rise / c.area * -beam->frame.axes.sign;
        depth = lanes_select(gn_crossing_is_met(&c) & lanes_less(near, depth), depth, nowhere);
        lane_mask is_nearer = lanes_at_most(depth, far), is_tied = lanes_equal(depth, far);
        gn_bits careful =
            mask_to_bits((gn_crossing_needs_care(&c, leaf) & is_nearer) | is_tied, part);
        if (careful)
            is_nearer ^= mask_from_bits(find_void_hits(self, leaf, member, lines, packet, part,
                                                       careful, mask_to_bits(is_tied, part)),
                                        part);
        far = lanes_select(is_nearer, depth, far);
        set_where(found->placement + part, is_nearer,
                  (uint32_t)(leaf->placement - beam->world->placements));
        set_where(found->leaf + part, is_nearer, leaf->link);
        set_where(found->member + part, is_nearer, (uint32_t)member);
        any_nearer |= is_nearer;
    }
    lanes_store(self->far[packet].at + part, far);
    update_depth_keys(self, packet, part, lines.origin);
    return mask_to_bits(any_nearer, part);
}

static void visit(gn_beam *beam, gn_visit *visit)
{
    gn_bits any_nearer = 0;
    GN_EACH_BIT (packet, visit->packets)
        GN_EACH_PART (part)
            any_nearer |=
                find_nearer((view_tile *)beam, &visit->leaf, visit->members[packet], packet, part);
    if (any_nearer)
        gn_beam_tighten(beam);
}

/* Hits in the boxes before it may have come to hide this one. */
static gn_bits narrow(gn_beam *beam, const gn_blockers *boxes, int box, bool is_leaf,
                      gn_bits packets)
{
    (void)is_leaf;
    GN_EACH_PART (part)
        packets &= ~lanes_negative(
            boxes->high[2].at[box] - lanes_load(beam->packets.key[GN_KEY_Z].at + part), part);
    return packets;
}

static void trace_face(const view_job *job, view_tile *self, const gn_aim *aim)
{
    gn_beam *beam = &self->beam;
    gn_axes axes = aim->axes;
    gn_beam_aim(beam, aim, self->end);
    GN_EACH_BIT (packet, beam->live_packets)
        GN_EACH_PART (part) {
            lanes3 direction = gn_axes_load(axes, self->direction[packet], part);
            gn_lines lines = gn_lines_along(direction, direction);
            lanes_store(self->slope_x[packet].at + part, lines.slope_x);
            lanes_store(self->slope_y[packet].at + part, lines.slope_y);
            lanes_store(self->near[packet].at + part, lanes_abs(direction.z) * job->near);
            lanes_store(self->far[packet].at + part, lanes_abs(direction.z) * job->far);
        }
    gn_beam_walk(beam);
}

/* Finds the pixels of each packet that are to be traced, and says whether there are any. */
static bool find_wanted(const view_job *job, size_t x, size_t y, gn_bits wanted[GN_GROUP])
{
    size_t columns = gn_size_min(job->width - x, GN_TILE_SIDE);
    size_t rows = gn_size_min(job->height - y, GN_TILE_SIDE);
    gn_bits any = 0;
    for (size_t row = 0; row < rows; row++) {
        gn_bits line = (1u << columns) - 1;
        if (job->wanted) {
            uint64_t flags[2] = {0};
            memcpy(flags, job->wanted + (y + row) * job->width + x, columns);
            const uint64_t gather = 0x0102040810204080; /* bit 0 of each byte into the top byte */
            line = (gn_bits)(flags[0] * gather >> 56 | flags[1] * gather >> 56 << 8);
        }
        for (size_t quarter = 0; quarter < 4; quarter++)
            wanted[row / 4 * 4 + quarter] |= (line >> 4 * quarter & 15) << row % 4 * 4;
        any |= line;
    }
    return any;
}

static void make_rays(const view_job *job, view_tile *self, size_t x, size_t y)
{
    const gn_lens *lens = &job->lens;
    for (int packet = 0; packet < GN_GROUP; packet++)
        GN_EACH_PART (part) {
            lanes across, down;
            gn_tile_pixels(x, y, packet, part, &across, &down);
            lanes3 offset = gn_lens_offsets(lens, across, down);
            lanes3 direction = lanes3_from_vec3(lens->forward);
            lanes3 origin = lanes3_from_vec3(gn_vec3_step(lens->eye, lens->forward, job->start));
            if (lens->is_perspective)
                direction = lanes3_add(direction, offset);
            else
                origin = lanes3_add(origin, offset);
            lanes3_store(self->origin[packet], part, origin);
            lanes3_store(self->direction[packet], part, direction);
            lanes3_store(self->end[packet], part,
                         lanes3_step(origin, direction, lanes_splat(job->far)));
        }
}

static void write_hits(const view_job *job, const view_tile *self, int packet, gn_bits wanted,
                       size_t x, size_t y)
{
    if (job->polygons) {
        GN_EACH_BIT (lane, wanted)
            job->polygons[(y + lane / 4) * job->width + x + lane % 4] =
                found_at(self, packet, lane);
        return;
    }
    gn_met met;
    for (int lane = 0; lane < GN_GROUP; lane++)
        gn_met_set_ray(
            &met, lane,
            gn_lens_ray(&job->lens, (double)x + (lane & 3) + 0.5, (double)y + (lane >> 2) + 0.5));
    GN_EACH_BIT (lane, wanted)
        met.triangles[lane] = found_at(self, packet, lane);
    gn_hits_describe(job->world, &met, wanted, job->hits + y * job->width + x, job->width);
}

static void trace_view_tile(const view_job *job, view_tile *self, size_t x, size_t y)
{
    gn_bits wanted[GN_GROUP] = {0}, waiting[GN_GROUP];
    if (!find_wanted(job, x, y, wanted))
        return;
    memset(self->found, 0xff, sizeof self->found);
    if (job->near < job->far) {
        make_rays(job, self, x, y);
        gn_goal eye = {.is_point = job->lens.is_perspective};
        gn_vec3_to_floats(eye.is_point ? job->lens.eye : gn_vec3_scale(job->lens.forward, -1),
                          eye.xyz);
        memcpy(waiting, wanted, sizeof waiting);
        for (gn_aim aim; gn_beam_next_face(&self->beam, self->end, eye, waiting, &aim);)
            trace_face(job, self, &aim);
    }
    for (int packet = 0; packet < GN_GROUP; packet++)
        if (wanted[packet])
            write_hits(job, self, packet, wanted[packet], x + gn_tile_column(packet, 0),
                       y + gn_tile_row(packet, 0));
}

static size_t runs_per_row(size_t width)
{
    return gn_divide_up(width, TILES_PER_RUN * GN_TILE_SIDE);
}

static void trace_view_run(void *data, size_t index, void *scratch)
{
    const view_job *job = data;
    view_tile *self = scratch;
    self->beam.world = job->world;
    self->beam.visit = visit;
    self->beam.narrow = narrow;
    self->beam.starts_at_receivers = false;
    size_t begin = index % runs_per_row(job->width) * TILES_PER_RUN * GN_TILE_SIDE;
    size_t end = gn_size_min(begin + TILES_PER_RUN * GN_TILE_SIDE, job->width);
    for (size_t x = begin; x < end; x += GN_TILE_SIDE)
        trace_view_tile(job, self, x, index / runs_per_row(job->width) * GN_TILE_SIDE);
}

static gn_status trace(view_job job)
{
    const gn_world *world = job.world;
    const gn_lens *lens = &job.lens;
    if (world->placement_count) {
        double enter, leave;
        gn_world_span(world, &(gn_ray){job.lens.eye, lens->forward}, &enter, &leave);
        job.start = lens->is_perspective ? 0 : fmax(enter, 0);
        job.near = (float)fmax(lens->near_plane - job.start, 0);
        job.far = (float)(fmin(lens->far_plane, leave) - job.start);
    }
    return gn_parallel_for(
        world->context, &(gn_loop){trace_view_run, &job,
                                   runs_per_row(job.width) * gn_divide_up(job.height, GN_TILE_SIDE),
                                   sizeof(view_tile), "view"});
}

gn_status GN_TIERED(gn_trace_view)(const gn_world *world, const gn_lens *lens, size_t width,
                                   size_t height, const bool *wanted, gn_hit *hits)
{
    view_job job = {world, *lens, .width = width, .height = height, .wanted = wanted, .hits = hits};
    job.lens.eye = gn_vec3_sub(lens->eye, world->origin);
    return trace(job);
}

gn_status GN_TIERED(gn_trace_polygons)(const gn_query *query, const bool *wanted,
                                       gn_triangle_ref *seen)
{
    return trace((view_job){query->world, query->lens, .width = query->receivers.width,
                            .height = query->receivers.height, .wanted = wanted, .polygons = seen});
}
