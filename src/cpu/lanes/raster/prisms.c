/* Counts a volume that has too many sides to draw them all: a forest's may be longer, end to end,
 * than a thousand pictures. Each triangle's own prism is a closed volume, which adds nothing to a
 * receiver outside it and never takes from the count. So a cell draws only the prisms that may hold
 * one of its lit receivers, and only over those (the culling and scissoring of Lloyd, Wendt,
 * Govindaraju and Manocha, "CC shadow volumes", 2004). A beam from the receivers finds them. */
#include "cpu/lanes/beam.h"
#include "cpu/lanes/facing.h"
#include "cpu/lanes/raster/faces.h"

/* Snapping and the slope offset move a face by less than this, in pixels, also in the beam's
 * sheared frame. So a prism that is left out would have added nothing, whoever shares the cell. */
#define FACE_MARGIN (1.0f / 32)

typedef struct prism_counter {
    gn_beam beam;
    gn_side_batch sides;
    gn_group points[GN_GROUP][3]; /* the cell's receivers, by block */
    gn_bits dark[GN_GROUP];
    const gn_volume_view *view;
    const gn_lens *lens;
    int cell;
    int32_t sign;
} prism_counter;

/* Finds the points that the cell's nearness stands for, and gives the largest margin they need. */
static float place_receivers(prism_counter *self, gn_bits present[GN_GROUP])
{
    const gn_lens *lens = self->lens;
    const lanes3 eye = lanes3_from_vec3(lens->eye), forward = lanes3_from_vec3(lens->forward);
    lanes least_negated = {0}; /* of the depths */
    for (int block = 0; block < GN_GROUP; block++) {
        present[block] = 0;
        GN_EACH_PART (part) {
            lanes farness = lanes_load(self->view->bin->nearness[self->cell][block].at + part), x,
                  y;
            lane_mask is_present = lanes_less(farness, lanes_splat(INFINITY));
            gn_tile_pixels((size_t)self->cell % GN_GROUP * GN_CELL_SIDE,
                           (size_t)self->cell / GN_GROUP * GN_CELL_SIDE, block, part, &x, &y);
            lanes3 offset = gn_lens_offsets(lens, x, y);
            lanes depth =
                lanes_select(is_present, lens->is_perspective ? -1 / farness : farness, (lanes){0});
            lanes3_store(self->points[block], part,
                         lens->is_perspective
                             ? lanes3_step(eye, lanes3_add(forward, offset), depth)
                             : lanes3_step(lanes3_add(eye, offset), forward, depth));
            least_negated = lanes_min(least_negated, -depth);
            present[block] |= mask_to_bits(is_present, part);
        }
    }
    double pixel = gn_vec3_length(lens->down);
    pixel *= lens->is_perspective ? -lanes_least(least_negated) : 1;
    return (float)(FACE_MARGIN * pixel + GN_FRAME_SLACK * gn_vec3_length(lens->eye));
}

/* Makes the beam's receivers balls, which the divide by w enlarges toward a lamp. */
static void widen_beam(gn_beam *beam, float margin)
{
    lanes least_negated = {0}; /* of the radii */
    GN_EACH_BIT (packet, beam->live_packets)
        GN_EACH_PART (part) {
            lanes w =
                1 - lanes_load(beam->receivers[GN_KEY_Z][packet].at + part) * beam->convergence;
            lanes radius =
                lanes_select(mask_from_bits(beam->live[packet], part),
                             margin / lanes_max(w, lanes_splat(beam->least_w)), (lanes){0});
            for (int key = 0; key < GN_KEYS; key++) {
                float *keys = beam->receivers[key][packet].at + part;
                lanes_store(keys,
                            lanes_load(keys) - (key < GN_KEY_Z ? radius : lanes_splat(margin)));
            }
            least_negated = lanes_min(least_negated, -radius);
        }
    for (int key = 0; key < GN_KEYS; key++)
        beam->tile[key] = gn_gather_least(beam->receivers[key], &beam->packets.key[key]);
    for (int axis = 0; axis < 2; axis++)
        GN_EACH_PART (part)
            lanes_store(beam->half[axis].at + part,
                        lanes_load(beam->half[axis].at + part) - lanes_least(least_negated));
}

/* The triangles on an edge must draw the very same side, so its ends go in a fixed order. */
static void add_prism_sides(gn_side_batch *sides, const gn_leaf *leaf, int member, int32_t facing)
{
    for (int corner = 0; corner < 3; corner++) {
        const gn_group *from = leaf->corners[corner], *to = leaf->corners[(corner + 1) % 3];
        int axis = from[0].at[member] != to[0].at[member]   ? 0
                   : from[1].at[member] != to[1].at[member] ? 1
                                                            : 2;
        bool is_reversed = from[axis].at[member] > to[axis].at[member];
        gn_side_batch_add(sides, is_reversed ? to : from, is_reversed ? from : to, member,
                          is_reversed ? -facing : facing);
    }
}

/* The least rectangle of a cell's blocks that holds those in `blocks`. */
static gn_rect rect_of_blocks(int cell, gn_bits blocks)
{
    gn_bits columns = (blocks | blocks >> 4 | blocks >> 8 | blocks >> 12) & 15;
    int x = cell % GN_GROUP * GN_CELL_SIDE, y = cell / GN_GROUP * GN_CELL_SIDE;
    return (gn_rect){x + gn_bits_first(columns) * GN_BLOCK_SIDE, y + (gn_bits_first(blocks) & 12),
                     x + (32 - __builtin_clz(columns)) * GN_BLOCK_SIDE - 1,
                     y + ((31 - __builtin_clz(blocks)) | 3)};
}

/* Retires the receivers that have a count, and clears the stencil for the next leaf. */
static void collect_counts(prism_counter *self)
{
    gn_bin *bin = self->view->bin;
    for (int y = bin->used.top; y <= bin->used.bottom; y += GN_BLOCK_SIDE)
        for (int x = bin->used.left; x <= bin->used.right; x += GN_BLOCK_SIDE) {
            int block = gn_block_at(x, y);
            gn_int_group *counts = &bin->stencil->pixels[self->cell][block];
            gn_bits dark = 0;
            GN_EACH_PART (part) {
                dark |= mask_to_bits(int_lanes_at_most(int_lanes_splat(1),
                                                       int_group_load(counts, part) * self->sign),
                                     part);
                int_group_store(counts, part, (int_lanes){0});
            }
            self->dark[block] |= dark & self->beam.live[block];
            gn_beam_retire(&self->beam, block, dark);
        }
}

static void draw_prisms(gn_beam *beam, gn_visit *visit)
{
    prism_counter *self = (prism_counter *)beam;
    gn_bits members = 0, blocks = 0;
    for (gn_bits packets = visit->packets; packets;) {
        int packet, member = gn_take_pair(&packets, visit->members, &packet);
        gn_bits is_met = gn_beam_receivers_under(beam, packet, &visit->boxes.keys, member) != 0;
        members |= is_met << member;
        blocks |= is_met << packet;
    }
    if (!members)
        return;
    const gn_volume_view *view = self->view;
    gn_leaf leaf;
    gn_int_group facings;
    members &= gn_leaf_face_light(&leaf, visit->leaf.placement, visit->leaf.link,
                                  &view->volume->light, &facings);
    view->bin->used = rect_of_blocks(self->cell, blocks);
    GN_EACH_BIT (member, members)
        add_prism_sides(&self->sides, &leaf, member, facings.at[member]);
    gn_side_batch_draw(&self->sides);
    gn_bin_draw_caps(view, &view->near, &leaf, members, &facings);
    if (!view->volume->light.is_distant)
        gn_bin_draw_caps(view, &view->far, &leaf, members, &facings);
    collect_counts(self);
}

static void count_cell(prism_counter *self)
{
    gn_bits waiting[GN_GROUP];
    float margin = place_receivers(self, waiting);
    memset(self->dark, 0, sizeof self->dark);
    gn_goal light = gn_goal_of(&self->view->volume->light);
    for (gn_aim aim; gn_beam_next_face(&self->beam, self->points, light, waiting, &aim);) {
        gn_beam_aim(&self->beam, &aim, self->points);
        widen_beam(&self->beam, margin);
        gn_beam_walk(&self->beam);
    }
    for (int block = 0; block < GN_GROUP; block++)
        GN_EACH_PART (part)
            int_group_store(&self->view->bin->stencil->pixels[self->cell][block], part,
                            int_lanes_select(mask_from_bits(self->dark[block], part),
                                             int_lanes_splat(self->sign), (int_lanes){0}));
}

void gn_bin_count_prisms(const gn_volume_view *view, const gn_lens *lens, int32_t sign)
{
    prism_counter self = {.sides.view = view, .view = view, .lens = lens, .sign = sign};
    gn_beam_start(&self.beam, view->volume->world, draw_prisms, GN_ORDER_FROM_RECEIVERS);
    const gn_rect used = view->bin->used;
    for (int y = used.top; y <= used.bottom; y += GN_CELL_SIDE)
        for (int x = used.left; x <= used.right; x += GN_CELL_SIDE) {
            self.cell = gn_cell_at(x, y);
            if (view->bin->cell_least[y / GN_CELL_SIDE].at[x / GN_CELL_SIDE] < INFINITY)
                count_cell(&self);
        }
}
