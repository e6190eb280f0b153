/* The nearest surface along rays that have nothing in common, one by one. */
#include "base/parallel.h"
#include "cpu/lanes/hit.h"
#include "cpu/lanes/operations.h"
#include "cpu/lanes/place.h"
#include "cpu/lanes/single.h"

enum {
    RAYS_PER_RUN = 512
};

typedef struct nearest_ray {
    gn_single walk;
    float origin[3], direction[3];
    gn_finds *found;
    int lane; /* of `found` */
} nearest_ray;

static void cross_triangles(nearest_ray *self, const gn_placement *placement, uint32_t link)
{
    gn_single *walk = &self->walk;
    gn_leaf leaf;
    gn_leaf_load(&leaf, placement, link, walk->frame.axes);
    GN_EACH_PART (part) {
        if (!part_has_any(leaf.members, part))
            continue;
        gn_crossing c = gn_triangles_cross(gn_leaf_part(&leaf, part), walk->line);
        lanes depths = c.rise / c.area * walk->frame.axes.sign;
        lane_mask is_hit = gn_crossing_is_met(&c) & lanes_less(lanes_splat(0), depths);
        GN_EACH_BIT (member, leaf.members & mask_to_bits(is_hit, part)) {
            float depth = depths[member - part];
            bool is_nearer =
                depth < walk->reach ||
                (depth == walk->reach &&
                 gn_triangle_precedes((gn_triangle_ref){placement, link, member},
                                      gn_finds_triangle(self->found, walk->world, self->lane)));
            if (!is_nearer || !gn_crossing_is_solid(&c, member - part, &leaf, member))
                continue;
            walk->reach = depth;
            self->found->placement[self->lane] = (uint32_t)(placement - walk->world->placements);
            self->found->leaf[self->lane] = link;
            self->found->member[self->lane] = (uint32_t)member;
        }
    }
}

static void visit(gn_single *walk, const gn_placement *placement, uint32_t leaf)
{
    nearest_ray *self = (nearest_ray *)walk;
    if (!gn_shape_is_probed(placement->shape)) {
        cross_triangles(self, placement, leaf);
        return;
    }
    float z_per_t = fabsf(self->direction[walk->frame.axes.z]);
    gn_probe probe;
    probe.mode = GN_PROBE_NEAREST;
    probe.slack = 0;
    GN_EACH_PART (part)
        gn_probe_place(&probe, placement, part, lanes3_splat(self->origin),
                       lanes3_splat(self->direction), lanes_splat(0),
                       lanes_splat(walk->reach / z_per_t));
    gn_probe_run(&probe, placement, leaf, gn_leaf_members(leaf), 1u << self->lane);
    if (probe.found) {
        walk->reach = probe.far.at[self->lane] * z_per_t;
        gn_finds_take(self->found, walk->world, placement, &probe, probe.found);
    }
}

typedef struct rays_job {
    const gn_world *world;
    const gn_ray *rays;
    size_t count;
    gn_hit *hits;
} rays_job;

/* `ray` is in the local frame. */
static void find_nearest(const gn_world *world, const gn_ray *ray, gn_finds *found, int lane)
{
    /* Floats would lose a far origin's aim, so the ray starts where the world does. */
    double enter, leave;
    gn_world_span(world, ray, &enter, &leave);
    nearest_ray self = {.walk = {.world = world, .visit = visit}, .found = found, .lane = lane};
    gn_vec3_to_floats(gn_vec3_step(ray->origin, ray->direction, enter > 0 ? enter : 0),
                      self.origin);
    gn_vec3_to_floats(gn_vec3_normalize(ray->direction), self.direction);
    gn_single_aim(&self.walk, self.origin, self.direction);
    gn_single_walk(&self.walk);
}

static void trace_ray_run(void *data, size_t index, void *scratch)
{
    (void)scratch;
    const rays_job *job = data;
    size_t end = gn_size_min((index + 1) * RAYS_PER_RUN, job->count);
    gn_exact_rays rays = {0};
    gn_finds found;
    for (size_t first = index * RAYS_PER_RUN; first < end; first += GN_GROUP) {
        gn_bits wanted = (1u << gn_size_min(end - first, GN_GROUP)) - 1;
        gn_finds_clear(&found);
        GN_EACH_BIT (lane, wanted) {
            gn_ray ray = job->rays[first + lane];
            ray.origin = gn_vec3_sub(ray.origin, job->world->origin);
            gn_exact_rays_set(&rays, lane, ray);
            find_nearest(job->world, &ray, &found, lane);
        }
        gn_hits_describe(job->world, &rays, &found, wanted, job->hits + first, 4);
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
