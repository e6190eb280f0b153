/* Rays that have nothing in common, one by one: their nearest surfaces, or the light that gets
 * along them. */
#include "base/parallel.h"
#include "cpu/lanes/hit.h"
#include "cpu/lanes/operations.h"
#include "cpu/lanes/place.h"
#include "cpu/lanes/single.h"

enum {
    RAYS_PER_RUN = 512
};

/* A crossing's z is uncertain by this share of its triangle's extent along z. */
#define CROSSING_ROUNDING 0x1p-20f

/* One part of a leaf's triangles that a ray may meet ahead of it, with their `t`. A ray that leaves
 * a surface passes what only rounding has put ahead. */
GN_INLINE gn_bits members_ahead(const gn_single *ray, const gn_crossing *c, bool leaves_surface,
                                int part, lanes *t)
{
    *t = c->rise / c->area * ray->t_per_z;
    lanes near = {0};
    if (leaves_surface)
        near = lanes3_magnitude((lanes3){c->corners[0].z, c->corners[1].z, c->corners[2].z}) *
               (CROSSING_ROUNDING * fabsf(ray->t_per_z));
    return mask_to_bits(gn_crossing_is_met(c), part) &
           mask_to_bits(lanes_less(near, *t) & lanes_at_most(*t, lanes_splat(ray->reach)), part);
}

GN_INLINE void place_probe(const gn_single *ray, const gn_placement *placement, gn_probe *probe)
{
    GN_EACH_PART (part)
        gn_probe_place(probe, placement, part, lanes3_splat(ray->origin),
                       lanes3_splat(ray->direction), lanes_splat(0), lanes_splat(ray->reach));
}

typedef struct nearest_ray {
    gn_single walk;
    bool leaves_surface;
    gn_finds *found;
    int lane; /* of `found` */
} nearest_ray;

static void cross_triangles(nearest_ray *self, const gn_placement *placement, uint32_t link)
{
    gn_single *walk = &self->walk;
    gn_leaf leaf;
    gn_leaf_load(&leaf, placement, link, walk->axes);
    GN_EACH_PART (part) {
        if (!part_has_any(leaf.members, part))
            continue;
        gn_crossing c = gn_triangles_cross(gn_leaf_part(&leaf, part), walk->line);
        lanes ts;
        GN_EACH_BIT (member,
                     leaf.members & members_ahead(walk, &c, self->leaves_surface, part, &ts)) {
            float t = ts[member - part];
            bool is_nearer =
                t < walk->reach ||
                (t == walk->reach &&
                 gn_triangle_precedes((gn_triangle_ref){placement, link, member},
                                      gn_finds_triangle(self->found, walk->world, self->lane)));
            if (!is_nearer || !gn_crossing_is_solid(&c, member - part, &leaf, member))
                continue;
            walk->reach = t;
            self->found->placement[self->lane] = (uint32_t)(placement - walk->world->placements);
            self->found->leaf[self->lane] = link;
            self->found->member[self->lane] = (uint32_t)member;
        }
    }
}

static __attribute__((noinline)) void probe_nearest(nearest_ray *self,
                                                    const gn_placement *placement, uint32_t leaf)
{
    gn_probe probe;
    probe.mode = GN_PROBE_NEAREST;
    probe.slack = 0;
    place_probe(&self->walk, placement, &probe);
    gn_probe_run(&probe, placement, leaf, gn_leaf_members(leaf), 1u << self->lane);
    if (probe.found) {
        self->walk.reach = probe.far.at[self->lane];
        gn_finds_take(self->found, self->walk.world, placement, &probe, probe.found);
    }
}

static void visit_nearest(gn_single *walk, const gn_placement *placement, uint32_t leaf)
{
    if (gn_shape_is_probed(placement->shape))
        probe_nearest((nearest_ray *)walk, placement, leaf);
    else
        cross_triangles((nearest_ray *)walk, placement, leaf);
}

/* Floats would lose a far origin's aim, so the ray starts where the world does. */
static gn_ray brought_near(const gn_world *world, gn_ray ray)
{
    double enter, leave;
    gn_world_span(world, &ray, &enter, &leave);
    return (gn_ray){gn_vec3_step(ray.origin, ray.direction, enter > 0 ? enter : 0),
                    gn_vec3_normalize(ray.direction)};
}

static void find_some_nearest(const gn_world *world, const gn_ray *given, size_t count,
                              bool leave_surfaces, gn_hit *hits)
{
    gn_exact_rays exact[GN_MAX_SINGLES / GN_GROUP] = {0};
    gn_finds found[GN_MAX_SINGLES / GN_GROUP];
    nearest_ray rays[GN_MAX_SINGLES];
    for (size_t i = 0; i < count; i++) {
        gn_ray ray = {gn_vec3_sub(given[i].origin, world->origin), given[i].direction};
        rays[i].leaves_surface = leave_surfaces;
        rays[i].found = &found[i / GN_GROUP];
        rays[i].lane = (int)(i % GN_GROUP);
        if (rays[i].lane == 0)
            gn_finds_clear(rays[i].found);
        gn_exact_rays_set(&exact[i / GN_GROUP], rays[i].lane, ray);
        gn_single_aim(&rays[i].walk, world, leave_surfaces ? ray : brought_near(world, ray),
                      INFINITY);
        rays[i].walk.visit = visit_nearest;
    }
    gn_singles_walk(&rays->walk, count, sizeof *rays);
    for (size_t i = 0; i < count; i += GN_GROUP)
        gn_hits_describe(world, &exact[i / GN_GROUP], &found[i / GN_GROUP],
                         (1u << gn_size_min(count - i, GN_GROUP)) - 1, hits + i, 4);
}

static void find_nearest(const gn_world *world, const gn_ray *rays, size_t count,
                         bool leave_surfaces, gn_hit *hits)
{
    for (size_t first = 0; first < count; first += GN_MAX_SINGLES)
        find_some_nearest(world, rays + first, gn_size_min(count - first, GN_MAX_SINGLES),
                          leave_surfaces, hits + first);
}

void GN_TIERED(gn_follow_rays)(const gn_world *world, const gn_ray *rays, size_t count,
                               gn_hit *hits)
{
    find_nearest(world, rays, count, true, hits);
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
    size_t first = index * RAYS_PER_RUN;
    find_nearest(job->world, job->rays + first, gn_size_min(RAYS_PER_RUN, job->count - first),
                 false, job->hits + first);
}

gn_status GN_TIERED(gn_trace_rays)(const gn_world *world, const gn_ray *rays, size_t count,
                                   gn_hit *hits)
{
    rays_job job = {world, rays, count, hits};
    return gn_parallel_for(
        world->context,
        &(gn_loop){trace_ray_run, &job, gn_divide_up(count, RAYS_PER_RUN), .phase = "rays"});
}

typedef struct light_ray {
    gn_single walk;
    quad light;
} light_ray;

static __attribute__((noinline)) bool probe_blocks(light_ray *self, const gn_placement *placement,
                                                   uint32_t leaf)
{
    gn_probe probe;
    probe.mode = GN_PROBE_SHADOW;
    probe.slack = 0;
    place_probe(&self->walk, placement, &probe);
    GN_EACH_PART (part)
        lanes3_store(probe.transmittance, part, lanes3_splat((float[]){1, 1, 1}));
    gn_probe_run(&probe, placement, leaf, gn_leaf_members(leaf), 1);
    self->light *= (quad){probe.transmittance[0].at[0], probe.transmittance[1].at[0],
                          probe.transmittance[2].at[0]};
    return !probe.live;
}

static bool triangles_block(const gn_single *walk, const gn_placement *placement, uint32_t link)
{
    gn_leaf leaf;
    gn_leaf_load(&leaf, placement, link, walk->axes);
    GN_EACH_PART (part) {
        if (!part_has_any(leaf.members, part))
            continue;
        gn_crossing c = gn_triangles_cross(gn_leaf_part(&leaf, part), walk->line);
        lanes ts;
        GN_EACH_BIT (member, leaf.members & members_ahead(walk, &c, true, part, &ts))
            if (gn_crossing_is_solid(&c, member - part, &leaf, member))
                return true;
    }
    return false;
}

static void visit_any(gn_single *walk, const gn_placement *placement, uint32_t leaf)
{
    if (gn_shape_is_probed(placement->shape) ? probe_blocks((light_ray *)walk, placement, leaf)
                                             : triangles_block(walk, placement, leaf))
        walk->reach = -1;
}

void GN_TIERED(gn_dim_segments)(const gn_world *world, gn_segment *segments, size_t count)
{
    light_ray rays[GN_MAX_SINGLES];
    for (size_t first = 0; first < count; first += GN_MAX_SINGLES) {
        gn_segment *some = segments + first;
        size_t size = gn_size_min(count - first, GN_MAX_SINGLES);
        for (size_t i = 0; i < size; i++) {
            gn_ray ray = {gn_vec3_sub(some[i].ray.origin, world->origin), some[i].ray.direction};
            gn_single_aim(&rays[i].walk, world, ray, some[i].length);
            rays[i].walk.visit = visit_any;
            rays[i].light = some[i].light;
        }
        gn_singles_walk(&rays->walk, size, sizeof *rays);
        for (size_t i = 0; i < size; i++)
            some[i].light = rays[i].walk.reach < 0 ? (quad){0} : rays[i].light;
    }
}
