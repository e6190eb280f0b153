/* The nearest surface along rays that have nothing in common, one by one. */
#include "base/parallel.h"
#include "cpu/lanes/hit.h"
#include "cpu/lanes/operations.h"
#include "cpu/lanes/single.h"

enum {
    RAYS_PER_RUN = 512
};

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
                 (depth == walk->reach && gn_triangle_precedes(triangle, self->found))) &&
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

/* `ray` is in the local frame. */
static gn_triangle_ref find_nearest(const gn_world *world, const gn_ray *ray)
{
    /* Floats would lose a far origin's aim, so the ray starts where the world does. */
    double enter, leave;
    gn_world_span(world, ray, &enter, &leave);
    float origin[3], direction[3];
    gn_vec3_to_floats(gn_vec3_step(ray->origin, ray->direction, enter > 0 ? enter : 0), origin);
    gn_vec3_to_floats(gn_vec3_normalize(ray->direction), direction);

    nearest_ray self = {.walk = {.world = world, .visit = visit_with_ray}};
    gn_single_aim(&self.walk, origin, direction);
    self.walk.reach = INFINITY;
    gn_single_walk(&self.walk);
    return self.found;
}

static void trace_ray_run(void *data, size_t index, void *scratch)
{
    (void)scratch;
    const rays_job *job = data;
    size_t end = gn_size_min((index + 1) * RAYS_PER_RUN, job->count);
    gn_met met = {0};
    for (size_t first = index * RAYS_PER_RUN; first < end; first += GN_GROUP) {
        gn_bits wanted = (1u << gn_size_min(end - first, GN_GROUP)) - 1;
        GN_EACH_BIT (lane, wanted) {
            gn_ray ray = job->rays[first + lane];
            ray.origin = gn_vec3_sub(ray.origin, job->world->origin);
            gn_met_set_ray(&met, lane, ray);
            met.triangles[lane] = find_nearest(job->world, &ray);
        }
        gn_hits_describe(job->world, &met, wanted, job->hits + first, 4);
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
