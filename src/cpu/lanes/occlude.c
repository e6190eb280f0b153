#include "cpu/lanes/occlude.h"

#include "cpu/lanes/place.h"
#include "cpu/lanes/single.h"

bool gn_settle_doubt(const gn_query *query, const gn_shadow_ray *ray, const gn_leaf *leaf,
                     gn_bits members)
{
    gn_axes axes = gn_face_axes(gn_face_of(ray->direction));
    gn_lines line =
        gn_lines_along(gn_axes_splat(axes, ray->origin), gn_axes_splat(axes, ray->direction));
    GN_EACH_BIT (member, members) {
        gn_crossing c = gn_triangles_cross(gn_leaf_member(leaf, member), line);
        gn_triangle_ref triangle = {leaf->placement, leaf->link, member};
        if (gn_crossing_is_solid(&c, 0, leaf, member) &&
            (float)gn_contact_side(query, ray, triangle) * axes.sign * c.area[0] > 0)
            return true;
    }
    return false;
}

typedef struct any_hit {
    gn_single walk;
    const gn_query *query;
    const gn_shadow_ray *ray;
    gn_group light[3]; /* in the first lane */
} any_hit;

static bool triangles_block(const any_hit *self, const gn_placement *placement, uint32_t link)
{
    const gn_single *walk = &self->walk;
    gn_leaf leaf;
    gn_group doubts;
    gn_leaf_load(&leaf, placement, link, walk->frame.axes);
    gn_leaf_doubts(self->query, &leaf, &doubts);
    gn_shadow_rays splat = {walk->line, lanes_splat(walk->reach), walk->frame.axes.sign};
    gn_verdict verdict = gn_leaf_blocks(&leaf, &doubts, leaf.members, splat);
    return verdict.blocked ||
           (verdict.doubtful && gn_settle_doubt(self->query, self->ray, &leaf, verdict.doubtful));
}

static bool probe_blocks(any_hit *self, const gn_placement *placement, uint32_t leaf)
{
    gn_probe probe;
    GN_EACH_PART (part)
        gn_probe_place_shadow(&probe, self->query, placement, part, lanes3_splat(self->ray->origin),
                              lanes3_splat(self->ray->normal), lanes3_splat(self->ray->direction));
    gn_probe_run(&probe, placement, leaf, gn_leaf_members(leaf), 1);
    return !probe.live || gn_probe_dim(&probe, (float *)self->light, GN_GROUP) & 1;
}

static void visit(gn_single *walk, const gn_placement *placement, uint32_t leaf)
{
    any_hit *self = (any_hit *)walk;
    if (gn_shape_is_probed(placement->shape) ? probe_blocks(self, placement, leaf)
                                             : triangles_block(self, placement, leaf))
        walk->reach = -1;
}

quad gn_ray_light(const gn_query *query, const gn_shadow_ray *ray)
{
    any_hit self = {{.world = query->world, .visit = visit}, query, ray, {{{1}}, {{1}}, {{1}}}};
    gn_single_aim(&self.walk, ray->origin, ray->direction);
    self.walk.reach = query->emitter->is_distant ? INFINITY : self.walk.reach * GN_SHORT_OF_LIGHT;
    gn_single_walk(&self.walk);
    if (self.walk.reach < 0)
        return (quad){0};
    return (quad){self.light[0].at[0], self.light[1].at[0], self.light[2].at[0], 1};
}
