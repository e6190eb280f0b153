/* Triangles that let light through. The triangle test gives a ray on a shared edge or corner to
 * exactly one triangle, so each surface dims it once. */
#include "cpu/lanes/probe.h"
#include "cpu/lanes/triangle.h"

/* Where an alpha map blends, its alpha is the share of the surface that is there to dim a ray. */
GN_INLINE lanes3 transmittance_at(const gn_shape *shape, uint32_t triangle, const gn_surfaces *met,
                                  gn_bits lanes_met)
{
    lanes3 own = lanes3_splat(shape->transmittance);
    if (!shape->alpha_map || !shape->alpha_map->blends)
        return own;
    lanes alpha = gn_alpha_at(shape, triangle, met->u, met->v, lanes_met) / 255;
    return (lanes3){1 - alpha * (1 - own.x), 1 - alpha * (1 - own.y), 1 - alpha * (1 - own.z)};
}

GN_INLINE void cross_member(gn_probe *probe, gn_probe_mode mode, const gn_leaf *leaf, int member,
                            gn_axes axes, gn_lines lines, gn_bits rays, int part)
{
    gn_triangles triangle = gn_leaf_member(leaf, member);
    gn_crossing c = gn_triangles_cross(triangle, lines);
    rays &= mask_to_bits(gn_crossing_is_met(&c), part);
    if (!rays)
        return;
    rays = gn_crossing_solid_lanes(&c, rays >> part, leaf, member) << part;

    const gn_shape *shape = leaf->placement->shape;
    uint32_t index = gn_leaf_first(leaf->link) + (uint32_t)member;
    lanes3 corner = triangle.corners[0], first = lanes3_sub(triangle.corners[1], corner);
    lanes3 second = lanes3_sub(triangle.corners[2], corner), normal = lanes3_cross(first, second);
    gn_surfaces met = {.t = c.rise / (c.area * lanes_load(probe->direction[axes.z].at + part)),
                       .normal = gn_axes_undo(axes, normal),
                       .u = c.weights[1] / c.area,
                       .v = c.weights[2] / c.area,
                       .item = (int_lanes){0} + (int32_t)shape->numbers[index]};
    met.point = gn_axes_undo(axes, lanes3_step(lanes3_step(corner, first, met.u), second, met.v));

    /* Glass that lies in an opaque surface, as a vase's base does in a table, loses the tie. */
    if (mode == GN_PROBE_NEAREST)
        met.t *= 1 + 0x1p-19f;
    lane_mask is_met = mask_from_bits(rays, part);
    if (mode == GN_PROBE_SHADOW) {
        /* A plane within the slack and the corners' rounding is the receiver's own. */
        lanes3 offset = lanes3_sub(corner, lines.origin);
        lanes rounding =
            lanes3_magnitude(offset) + lanes3_magnitude(first) + lanes3_magnitude(second);
        is_met &= lanes_less((probe->slack + rounding * 0x1p-21f) *
                                 lanes_sqrt(lanes3_dot(normal, normal)),
                             lanes_abs(lanes3_dot(normal, offset)));
    }
    lanes3 transmittance = transmittance_at(shape, index, &met, rays >> part);
    gn_probe_surface(probe, mode, part, is_met, &met, &transmittance);
}

GN_INLINE void probe_in_mode(const gn_shape *shape, uint32_t link, gn_bits members, gn_probe *probe,
                             gn_probe_mode mode)
{
    const gn_placement as_it_is = {.shape = shape, .is_identity = true};
    for (gn_bits waiting = probe->live; waiting;) {
        int first = gn_bits_first(waiting);
        gn_axes axes = gn_face_axes(
            gn_face_of((float[]){probe->direction[0].at[first], probe->direction[1].at[first],
                                 probe->direction[2].at[first]}));
        gn_leaf leaf;
        gn_leaf_load(&leaf, &as_it_is, link, axes);
        GN_EACH_PART (part) {
            lanes3 direction = gn_axes_load(axes, probe->direction, part);
            gn_bits rays = waiting & mask_to_bits(gn_is_on_face(axes, direction), part);
            gn_lines lines = gn_lines_along(gn_axes_load(axes, probe->origin, part), direction);
            GN_EACH_BIT (member, rays ? members : 0)
                cross_member(probe, mode, &leaf, member, axes, lines, rays, part);
            waiting &= ~rays;
        }
        waiting &= ~(1u << first); /* even if its direction is not a number */
    }
}

GN_DEFINE_PROBE(probe_leaf, probe_in_mode)

static void bound_members(const gn_shape *shape, uint32_t link, gn_node *boxes)
{
    const gn_placement as_it_is = {.shape = shape, .is_identity = true};
    gn_leaf leaf;
    gn_leaf_load(&leaf, &as_it_is, link, (gn_axes){0, 1, 2, 1});
    for (int axis = 0; axis < 3; axis++)
        GN_EACH_PART (part) {
            lanes a = lanes_load(leaf.corners[0][axis].at + part);
            lanes b = lanes_load(leaf.corners[1][axis].at + part);
            lanes c = lanes_load(leaf.corners[2][axis].at + part);
            lanes low = lanes_min3(a, b, c), high = lanes_max3(a, b, c);
            lanes_store(boxes->centre[axis].at + part, (low + high) * 0.5f);
            lanes_store(boxes->extent[axis].at + part, (high - low) * 0.5f);
        }
}

const gn_kind_tracer GN_TIERED(gn_glass_tracer) = {probe_leaf, .bound_members = bound_members};
