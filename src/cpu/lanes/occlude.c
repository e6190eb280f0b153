#include "cpu/lanes/occlude.h"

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
} any_hit;

static void visit(gn_single *walk, const gn_leaf *leaf)
{
    const any_hit *self = (any_hit *)walk;
    gn_shadow_rays splat = {walk->line, lanes_splat(walk->reach), walk->frame.axes.sign};
    gn_group doubts;
    gn_leaf_doubts(self->query, leaf, &doubts);
    gn_verdict verdict = gn_leaf_blocks(leaf, &doubts, leaf->members, splat);
    if (verdict.blocked ||
        (verdict.doubtful && gn_settle_doubt(self->query, self->ray, leaf, verdict.doubtful)))
        walk->reach = -1;
}

bool gn_ray_is_blocked(const gn_query *query, const gn_shadow_ray *ray)
{
    any_hit self = {{.world = query->world, .visit = visit}, query, ray};
    gn_single_aim(&self.walk, ray->origin, ray->direction);
    self.walk.reach = query->emitter->is_distant ? INFINITY : self.walk.reach * GN_SHORT_OF_LIGHT;
    gn_single_walk(&self.walk);
    return self.walk.reach < 0;
}
