/* Hard shadows: one ray from each receiver to the light's centre. */
#include "cpu/lanes/beam.h"
#include "cpu/lanes/occlude.h"
#include "cpu/lanes/operations.h"

typedef struct hard_tile {
    gn_beam beam;
    gn_group slope_x[GN_GROUP], slope_y[GN_GROUP], reach[GN_GROUP];
    gn_tile *tile;
    float range;

    /* The leaf that last blocked a ray often blocks the next tile too. */
    const gn_placement *last_placement;
    uint32_t last_leaf;
} hard_tile;

GN_INLINE gn_shadow_rays load_rays(const hard_tile *self, int packet, int part)
{
    gn_axes axes = self->beam.frame.axes;
    return (gn_shadow_rays){{gn_axes_load(axes, self->tile->position[packet], part),
                             lanes_load(self->slope_x[packet].at + part),
                             lanes_load(self->slope_y[packet].at + part)},
                            lanes_load(self->reach[packet].at + part),
                            axes.sign};
}

/* The packet's receivers in the lanes, one triangle after another. */
GN_INLINE gn_bits block_by_triangles(const hard_tile *self, const gn_leaf *leaf, gn_bits members,
                                     int packet)
{
    gn_bits lit = self->beam.live[packet];
    GN_EACH_PART (part) {
        if (!part_has_any(lit, part))
            continue;
        gn_shadow_rays rays = load_rays(self, packet, part);
        GN_EACH_BIT (member, members) {
            gn_verdict verdict = gn_triangles_block(gn_leaf_member(leaf, member), rays, leaf,
                                                    self->range, lit, part);
            lit &= ~verdict.blocked;
            GN_EACH_BIT (lane, verdict.doubtful) {
                gn_shadow_ray ray = gn_tile_ray(self->tile, packet, lane);
                lit &= ~((gn_bits)gn_settle_doubt(self->tile->query, &ray, leaf, member) << lane);
            }
        }
    }
    return self->beam.live[packet] & ~lit;
}

/* The triangles in the lanes, one receiver after another. */
GN_INLINE gn_bits block_by_receivers(const hard_tile *self, const gn_leaf *leaf, gn_bits members,
                                     int packet, gn_bits receivers)
{
    gn_axes axes = self->beam.frame.axes;
    gn_bits blocked = 0;
    GN_EACH_BIT (lane, receivers) {
        gn_shadow_ray ray = gn_tile_ray(self->tile, packet, lane);
        gn_shadow_rays splat = {{gn_axes_splat(axes, ray.origin),
                                 lanes_splat(self->slope_x[packet].at[lane]),
                                 lanes_splat(self->slope_y[packet].at[lane])},
                                lanes_splat(self->reach[packet].at[lane]),
                                axes.sign};
        blocked |= (gn_bits)gn_leaf_blocks(self->tile->query, &ray, splat, leaf, members) << lane;
    }
    return blocked;
}

static void visit(gn_beam *beam, const gn_visit *visit)
{
    hard_tile *self = (hard_tile *)beam;
    gn_bits any_blocked = 0;
    GN_EACH_BIT (packet, visit->packets) {
        gn_bits members = visit->members[packet], blocked;
        if (gn_bits_count(beam->live[packet]) < gn_bits_count(members))
            blocked = block_by_receivers(self, &visit->leaf, members, packet, beam->live[packet]);
        else
            blocked = block_by_triangles(self, &visit->leaf, members, packet);
        gn_beam_retire(beam, packet, blocked);
        any_blocked |= blocked;
    }
    if (any_blocked) {
        self->last_placement = visit->leaf.placement;
        self->last_leaf = visit->leaf.link;
    }
}

/* Traces the live receivers, whose rays are all on one face. */
static void trace_face(hard_tile *self, int face)
{
    gn_tile *tile = self->tile;
    const gn_emitter *emitter = tile->query->emitter;
    gn_beam *beam = &self->beam;
    gn_axes axes = gn_face_axes(face);
    gn_aim aim = gn_aim_at(beam, tile->position, axes, emitter->centre, !emitter->is_distant);
    gn_beam_aim(beam, &aim, tile->position);

    gn_bits traced[GN_GROUP], packets = beam->live_packets;
    memcpy(traced, beam->live, sizeof traced);
    GN_EACH_BIT (packet, packets)
        GN_EACH_PART (part) {
            gn_lines lines = {.slope_x = lanes_splat(aim.slope_x),
                              .slope_y = lanes_splat(aim.slope_y)};
            lanes reach = lanes_splat(INFINITY);
            if (aim.converges) {
                lanes3 origin = gn_axes_load(axes, tile->position[packet], part);
                lanes3 direction = lanes3_sub(gn_axes_splat(axes, emitter->centre), origin);
                lines = gn_lines_along(origin, direction);
                reach = lanes_abs(direction.z) * GN_SHORT_OF_LIGHT;
            }
            lanes_store(self->slope_x[packet].at + part, lines.slope_x);
            lanes_store(self->slope_y[packet].at + part, lines.slope_y);
            lanes_store(self->reach[packet].at + part, reach);
        }
    if (self->last_placement)
        gn_beam_try(beam, self->last_placement, self->last_leaf);
    gn_beam_walk(beam);
    GN_EACH_BIT (packet, packets)
        gn_tile_darken(tile, packet, traced[packet] & ~beam->live[packet]);
}

static void trace_tile(const void *data, gn_tile *tile, void *scratch)
{
    (void)data;
    hard_tile *self = scratch;
    const gn_emitter *emitter = tile->query->emitter;
    if (tile->starts_run) {
        self->beam.world = tile->query->world;
        self->beam.visit = visit;
        self->beam.narrow = NULL;
        self->beam.needs_order = false;
        self->tile = tile;
        self->range = gn_contact_range(tile->query);
        self->last_placement = NULL;
    }
    gn_faces faces = {0};
    GN_EACH_BIT (packet, tile->packets) {
        gn_bits facing = 0;
        GN_EACH_PART (part) {
            lanes3 direction = gn_toward_light(emitter, lanes3_load(tile->position[packet], part));
            facing |= mask_to_bits(
                gn_is_above_horizon(lanes3_load(tile->normal[packet], part), direction), part);
        }
        gn_tile_darken(tile, packet, tile->wanted[packet] & ~facing);
        gn_faces_add_toward_light(&faces, tile, packet, tile->wanted[packet] & facing);
    }
    for (int face = 0; face < GN_FACES; face++)
        if (gn_beam_choose_face(&self->beam, &faces, face))
            trace_face(self, face);
}

gn_status GN_TIERED(gn_trace_hard)(const gn_query *query)
{
    return gn_each_tile(query, &(gn_tile_kernel){trace_tile, .scratch_size = sizeof(hard_tile)});
}
