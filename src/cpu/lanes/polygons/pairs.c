/* The first pass of scan-line shadows: which polygons may shade a patch. Two convex outlines on
 * the sphere round the light overlap unless a great circle along a side of one parts them. Each
 * test allows for its rounding, so a caster may be listed in vain but is never left out. */
#include "cpu/lanes/operations.h"
#include "cpu/lanes/polygons/sheaf.h"

/* Of a product of a few vectors, relative to the product of their largest components. */
#define ROUNDING 0x1p-18f

/* All but `level` and `normal` is relative to `anchor`, the patch's centre. */
typedef struct search {
    const gn_chart *chart;
    gn_caster_list *list;
    float anchor[3];
    float light[3], weight; /* homogeneous: a sun has weight 0 */
    float spans[2][3];      /* from the centre to two sides */
    float sides[4][4];      /* rows of the planes through the light; the patch is below each */
    float normal[3], level;
    float slack;
} search;

/* What is certain about the sign of a linear function over the whole patch. */
typedef struct signs {
    lane_mask positive, negative;
} signs;

GN_INLINE signs signs_beyond(lanes value, lanes margin)
{
    return (signs){lanes_less(margin, value), lanes_less(value, -margin)};
}

GN_INLINE signs signs_over_patch(const search *s, lanes at_centre, lanes3 gradient, lanes error)
{
    lanes spread = lanes_abs(lanes3_dot(gradient, lanes3_splat(s->spans[0]))) +
                   lanes_abs(lanes3_dot(gradient, lanes3_splat(s->spans[1])));
    return signs_beyond(at_centre, spread + error);
}

GN_INLINE lanes3 toward_light(const search *s, lanes3 from)
{
    return lanes3_step(lanes3_splat(s->light), from, lanes_splat(-s->weight));
}

/* The side of the plane through the light and an edge on which the patch lies. */
GN_INLINE signs signs_of_edge(const search *s, lanes3 start, lanes3 edge, lanes reach)
{
    lanes3 toward = toward_light(s, start), gradient = lanes3_cross(toward, edge);
    lanes error = (lanes3_magnitude(toward) + s->weight * reach) * lanes3_magnitude(edge) * reach;
    return signs_over_patch(s, -lanes3_dot(gradient, start), gradient, error * ROUNDING);
}

GN_INLINE lane_mask is_within_sides(const search *s, const lanes3 corners[3], lanes reach)
{
    lanes outermost = lanes_splat(-INFINITY);
    for (int i = 0; i < 4; i++)
        outermost = lanes_max(outermost, lanes_min3(lanes3_apply_row(s->sides[i], corners[0]),
                                                    lanes3_apply_row(s->sides[i], corners[1]),
                                                    lanes3_apply_row(s->sides[i], corners[2])));
    return lanes_at_most(outermost, reach * ROUNDING);
}

GN_INLINE lane_mask is_above_patch(const search *s, lanes3 corner)
{
    return lanes_less(s->level + lanes3_magnitude(corner) * 0x1p-21f,
                      lanes3_dot(lanes3_splat(s->normal), corner));
}

/* Of one part of a sheaf, the members that may shade the patch. */
GN_INLINE gn_bits find_in_part(const search *s, gn_sheaf sheaf, int part)
{
    lanes3 placed[3], corners[3], edges[3];
    lanes reach =
        lanes3_magnitude(lanes3_splat(s->spans[0])) + lanes3_magnitude(lanes3_splat(s->spans[1]));
    for (int i = 0; i < 3; i++) {
        placed[i] = gn_sheaf_corners(sheaf, i, part);
        corners[i] = lanes3_sub(placed[i], lanes3_splat(s->anchor));
        reach = lanes_max(reach, lanes3_magnitude(corners[i]));
    }
    lane_mask is_above =
        is_above_patch(s, placed[0]) | is_above_patch(s, placed[1]) | is_above_patch(s, placed[2]);
    gn_bits found =
        gn_sheaf_members(sheaf) & mask_to_bits(is_above & is_within_sides(s, corners, reach), part);
    if (!found)
        return 0;

    signs by_edge[3];
    for (int i = 0; i < 3; i++) {
        edges[i] = lanes3_sub(placed[(i + 1) % 3], placed[i]);
        by_edge[i] = signs_of_edge(s, corners[i], edges[i], reach);
    }
    lanes3 normal = lanes3_cross(edges[0], edges[1]), toward = toward_light(s, corners[0]);
    lanes size = lanes3_magnitude(edges[0]) * lanes3_magnitude(edges[1]);
    signs patch =
        signs_over_patch(s, -lanes3_dot(normal, corners[0]), normal, size * reach * ROUNDING);
    lanes doubt = lanes3_magnitude(toward) * ROUNDING + s->weight * (reach * ROUNDING + s->slack);
    signs light = signs_beyond(lanes3_dot(normal, toward), size * doubt);

    lane_mask misses = (light.positive & (patch.positive | by_edge[0].negative |
                                          by_edge[1].negative | by_edge[2].negative)) |
                       (light.negative & (patch.negative | by_edge[0].positive |
                                          by_edge[1].positive | by_edge[2].positive));
    lane_mask covers = (light.positive & patch.negative & by_edge[0].positive &
                        by_edge[1].positive & by_edge[2].positive) |
                       (light.negative & patch.positive & by_edge[0].negative &
                        by_edge[1].negative & by_edge[2].negative);
    s->list->covers_all |= (found & mask_to_bits(covers, part)) != 0;
    return found & ~mask_to_bits(misses, part);
}

static bool visit(void *data, uint32_t number)
{
    const search *s = data;
    gn_caster_list *list = s->list;
    gn_sheaf sheaf = s->chart->sheaves[number];
    gn_bits members = 0;
    GN_EACH_PART (part)
        if (part_has_any(gn_sheaf_members(sheaf), part))
            members |= find_in_part(s, sheaf, part);
    if (members && list->count++ < list->room)
        list->entries[list->count - 1] = (gn_casters){number, members};
    return !list->covers_all && list->count <= list->most;
}

static void set_sides(search *s, const gn_rectangle *patch, gn_vec3 light)
{
    for (int side = 0; side < 4; side++) {
        gn_vec3 outward = gn_vec3_scale(patch->axes[side / 2], side % 2 ? 1 : -1);
        gn_vec3 middle = gn_vec3_scale(outward, patch->halves[side / 2]);
        gn_vec3 toward = gn_vec3_step(light, middle, -s->weight);
        gn_vec3 normal = gn_vec3_normalize(
            gn_vec3_step(gn_vec3_scale(outward, gn_vec3_dot(toward, patch->normal)), patch->normal,
                         -gn_vec3_dot(toward, outward)));
        gn_vec3_to_floats(normal, s->sides[side]);
        s->sides[side][3] = (float)-gn_vec3_dot(normal, middle);
    }
}

void GN_TIERED(gn_find_casters)(const gn_world *world, const gn_chart *chart,
                                const gn_rectangle *patch, gn_caster_list *list)
{
    search s = {chart, list, .weight = chart->light.is_distant ? 0.0f : 1.0f,
                .level = (float)patch->level, .slack = 4 * gn_contact_slack(world)};
    gn_vec3_to_floats(patch->centre, s.anchor);
    gn_vec3_to_floats(patch->normal, s.normal);
    gn_vec3 light = gn_vec3_step(gn_vec3_from_floats(chart->light.centre),
                                 gn_vec3_from_floats(s.anchor), -s.weight);
    gn_vec3_to_floats(light, s.light);

    /* The anchor is rounded, also off the plane, where a low light magnifies the error. */
    gn_rectangle wider = *patch;
    double size = gn_vec3_length(wider.centre) + wider.halves[0] + wider.halves[1];
    double margin = size * 0x1p-21 * gn_vec3_length(light) /
                    fmax(gn_vec3_dot(light, wider.normal), gn_vec3_length(light) * 0x1p-20);
    for (int i = 0; i < 2; i++) {
        wider.halves[i] += margin;
        gn_vec3_to_floats(gn_vec3_scale(wider.axes[i], wider.halves[i]), s.spans[i]);
    }
    set_sides(&s, &wider, light);
    gn_chart_walk(chart, &wider, visit, &s);
}
