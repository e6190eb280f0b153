/* The nearest surface along rays: a camera's, a tile at a time, or any others one by one. */
#include "base/parallel.h"
#include "cpu/hit.h"
#include "cpu/lanes/beam.h"
#include "cpu/lanes/operations.h"
#include "cpu/lanes/single.h"
#include "cpu/lanes/tile.h"

enum {
    TILES_PER_RUN = 32,
    RAYS_PER_RUN = 512
};

/* Surfaces that coincide are ranked by their place in the world, not by which was met first. */
static bool comes_before(gn_triangle_ref a, gn_triangle_ref b)
{
    if (!b.placement || a.placement != b.placement)
        return !b.placement || a.placement < b.placement;
    return gn_leaf_first(a.leaf) + a.member < gn_leaf_first(b.leaf) + b.member;
}

typedef struct view_job {
    const gn_world *world;
    gn_lens lens;    /* in the local frame */
    double start;    /* the depth at which rays start */
    float near, far; /* the depths, from there, between which they see */
    size_t width, height;
    gn_hit *hits;
} view_job;

/* To the beam, the eye is the light, and a receiver is the nearest hit so far. */
typedef struct view_tile {
    gn_beam beam;
    gn_group origin[GN_GROUP][3], direction[GN_GROUP][3], end[GN_GROUP][3];
    gn_group slope_x[GN_GROUP], slope_y[GN_GROUP];
    gn_group near[GN_GROUP], far[GN_GROUP]; /* along z, from the origin */
    gn_triangle_ref found[GN_GROUP][GN_GROUP];
    gn_triangle_ref last;
} view_tile;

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

static void visit_with_view(gn_beam *beam, gn_visit *visit)
{
    view_tile *self = (view_tile *)beam;
    const gn_leaf *leaf = &visit->leaf;
    gn_bits any_nearer = 0;
    GN_EACH_BIT (packet, visit->packets)
        GN_EACH_PART (part) {
            gn_lines lines = {gn_axes_load(beam->frame.axes, self->origin[packet], part),
                              lanes_load(self->slope_x[packet].at + part),
                              lanes_load(self->slope_y[packet].at + part)};
            lanes near = lanes_load(self->near[packet].at + part);
            lanes far = lanes_load(self->far[packet].at + part);
            GN_EACH_BIT (member, visit->members[packet]) {
                gn_crossing c = gn_triangles_cross(gn_leaf_member(leaf, member), lines);
                lanes depth = c.rise / c.area * -beam->frame.axes.sign;
                gn_bits hits = beam->live[packet] &
                               mask_to_bits(gn_crossing_is_met(&c) & lanes_less(near, depth) &
                                                lanes_at_most(depth, far),
                                            part);
                if (!hits)
                    continue;
                gn_triangle_ref triangle = {leaf->placement, leaf->link, member};
                lane_mask needs_care = gn_crossing_needs_care(&c, leaf) | lanes_equal(depth, far);
                GN_EACH_BIT (lane, hits & mask_to_bits(needs_care, part))
                    if (!gn_crossing_is_solid(&c, lane - part, leaf, member) ||
                        (depth[lane - part] == far[lane - part] &&
                         !comes_before(triangle, self->found[packet][lane])))
                        hits &= ~(1u << lane);
                GN_EACH_BIT (lane, hits)
                    self->found[packet][lane] = triangle;
                far = lanes_select(mask_from_bits(hits, part), depth, far);
                any_nearer |= hits;
            }
            lanes_store(self->far[packet].at + part, far);
            update_depth_keys(self, packet, part, lines.origin);
        }
    if (any_nearer) {
        self->last = (gn_triangle_ref){leaf->placement, leaf->link, 0};
        gn_beam_tighten(beam);
    }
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
    if (self->last.placement)
        gn_beam_try(beam, self->last.placement, self->last.leaf);
    gn_beam_walk(beam);
}

static void trace_view_tile(const view_job *job, view_tile *self, size_t x, size_t y)
{
    size_t columns = gn_size_min(job->width - x, GN_TILE_SIDE);
    size_t rows = gn_size_min(job->height - y, GN_TILE_SIDE);
    gn_bits waiting[GN_GROUP] = {0};
    memset(self->found, 0, sizeof self->found);
    for (int packet = 0; packet < GN_GROUP && job->near < job->far; packet++)
        GN_EACH_PART (part) {
            lanes across, down;
            gn_tile_pixels(x, y, packet, part, &across, &down);
            lanes3 offset = gn_lens_offsets(&job->lens, across, down);
            lanes3 direction = lanes3_from_vec3(job->lens.forward);
            lanes3 origin =
                lanes3_from_vec3(gn_vec3_step(job->lens.eye, job->lens.forward, job->start));
            if (job->lens.is_perspective)
                direction = lanes3_add(direction, offset);
            else
                origin = lanes3_add(origin, offset);
            lanes3_store(self->origin[packet], part, origin);
            lanes3_store(self->direction[packet], part, direction);
            lanes3_store(self->end[packet], part,
                         lanes3_step(origin, direction, lanes_splat(job->far)));
            waiting[packet] = GN_WHOLE_GROUP;
        }
    gn_goal eye = {.is_point = job->lens.is_perspective};
    gn_vec3_to_floats(eye.is_point ? job->lens.eye : gn_vec3_scale(job->lens.forward, -1), eye.xyz);
    for (gn_aim aim; gn_beam_next_face(&self->beam, self->end, eye, waiting, &aim);)
        trace_face(job, self, &aim);

    gn_hit_cache cache = {0};
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < columns; column++) {
            gn_ray ray =
                gn_lens_ray(&job->lens, (double)(x + column) + 0.5, (double)(y + row) + 0.5);
            gn_hit_describe(job->world, &ray,
                            self->found[row / 4 * 4 + column / 4][row % 4 * 4 + column % 4], &cache,
                            &job->hits[(y + row) * job->width + x + column]);
        }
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
    self->beam.visit = visit_with_view;

    self->beam.needs_order = true;
    self->last.placement = NULL;
    size_t begin = index % runs_per_row(job->width) * TILES_PER_RUN * GN_TILE_SIDE;
    size_t end = gn_size_min(begin + TILES_PER_RUN * GN_TILE_SIDE, job->width);
    for (size_t x = begin; x < end; x += GN_TILE_SIDE)
        trace_view_tile(job, self, x, index / runs_per_row(job->width) * GN_TILE_SIDE);
}

gn_status GN_TIERED(gn_trace_view)(const gn_world *world, const gn_lens *lens, size_t width,
                                   size_t height, gn_hit *hits)
{
    view_job job = {world, *lens, .width = width, .height = height, .hits = hits};
    job.lens.eye = gn_vec3_sub(lens->eye, world->origin);
    if (world->placement_count) {
        double enter, leave;
        gn_world_span(world, &(gn_ray){job.lens.eye, lens->forward}, &enter, &leave);
        job.start = lens->is_perspective ? 0 : fmax(enter, 0);
        job.near = (float)fmax(lens->near_plane - job.start, 0);
        job.far = (float)(fmin(lens->far_plane, leave) - job.start);
    }
    return gn_parallel_for(world->context,
                           &(gn_loop){trace_view_run, &job,
                                      runs_per_row(width) * gn_divide_up(height, GN_TILE_SIDE),
                                      sizeof(view_tile), "view"});
}

typedef struct nearest_ray {
    gn_single walk;
    gn_triangle_ref found;
} nearest_ray;

static void visit_with_ray(gn_single *walk, const gn_leaf *leaf)
{
    nearest_ray *self = (nearest_ray *)walk;
    GN_EACH_PART (part) {
        if (!part_has_any(leaf->members, part))
            continue;
        gn_crossing c = gn_triangles_cross(gn_leaf_part(leaf, part), walk->line);
        lanes depths = c.rise / c.area * walk->frame.axes.sign;
        lane_mask is_hit = gn_crossing_is_met(&c) & lanes_less(lanes_splat(0), depths);
        GN_EACH_BIT (member, leaf->members & mask_to_bits(is_hit, part)) {
            gn_triangle_ref triangle = {leaf->placement, leaf->link, member};
            float depth = depths[member - part];
            if ((depth < walk->reach ||
                 (depth == walk->reach && comes_before(triangle, self->found))) &&
                gn_crossing_is_solid(&c, member - part, leaf, member)) {
                walk->reach = depth;
                self->found = triangle;
            }
        }
    }
}

typedef struct rays_job {
    const gn_world *world;
    const gn_ray *rays;
    size_t count;
    gn_hit *hits;
} rays_job;

static void trace_ray_run(void *data, size_t index, void *scratch)
{
    (void)scratch;
    const rays_job *job = data;
    gn_hit_cache cache = {0};
    for (size_t i = index * RAYS_PER_RUN; i < gn_size_min((index + 1) * RAYS_PER_RUN, job->count);
         i++) {
        gn_ray ray = {gn_vec3_sub(job->rays[i].origin, job->world->origin), job->rays[i].direction};
        /* Floats would lose a far origin's aim, so the ray starts where the world does. */
        double enter, leave;
        gn_world_span(job->world, &ray, &enter, &leave);
        float origin[3], direction[3];
        gn_vec3_to_floats(gn_vec3_step(ray.origin, ray.direction, enter > 0 ? enter : 0), origin);
        gn_vec3_to_floats(gn_vec3_normalize(ray.direction), direction);

        nearest_ray self = {.walk = {.world = job->world, .visit = visit_with_ray}};
        gn_single_aim(&self.walk, origin, direction);
        self.walk.reach = INFINITY;
        gn_single_walk(&self.walk);
        gn_hit_describe(job->world, &ray, self.found, &cache, &job->hits[i]);
    }
}

gn_status GN_TIERED(gn_trace_rays)(const gn_world *world, const gn_ray *rays, size_t count,
                                   gn_hit *hits)
{
    rays_job job = {world, rays, count, hits};
    return gn_parallel_for(
        world->context,
        &(gn_loop){trace_ray_run, &job, gn_divide_up(count, RAYS_PER_RUN), .phase = "rays"});
}
