/* Fills the projected polygons of planar shadows, a tile of receivers at a time.
 *
 * Polygons are filled without dividing by their last coordinate (Olano and Greer, 1997), and
 * clipped by their interpolated height, as a GPU's clip distances are. */
#include "cpu/lanes/beam.h"
#include "cpu/lanes/operations.h"
#include "cpu/lanes/polygons/sheaf.h"

/* A receiver whose normal is further than this cosine from a plane's merely crosses it. */
#define LEAST_ALIGNMENT 0.7f

typedef struct planes_job {
    const gn_chart *chart;
    gn_leeway leeway;
    gn_projector projectors[GN_MAX_PLANES];
    size_t count;
} planes_job;

typedef struct projected {
    lanes x, y, w, h;
} projected;

/* Boxes in a plane. The high sides are negated, so that one minimum serves all four. */
enum {
    LOW_X,
    LOW_Y,
    MINUS_HIGH_X,
    MINUS_HIGH_Y,
    SIDES
};

typedef struct canvas {
    gn_group x[GN_GROUP], y[GN_GROUP], h[GN_GROUP]; /* the receivers, projected too */
    gn_group leeway[GN_GROUP], packet_boxes[SIDES];
    gn_group corners[3][4], boxes[SIDES]; /* of the sheaf being drawn */
    float box[SIDES];
    gn_bits lit[GN_GROUP], lit_packets;
    const gn_projector *projector;
    const gn_sheaf *sheaves;
    uint32_t last_sheaf; /* that darkened the rest of a tile, and so may well cover the next */
} canvas;

GN_INLINE projected project(const gn_projector *m, lanes3 p)
{
    lanes h = lanes3_apply_row(m->height, p);
    return (projected){lanes3_dot(lanes3_splat(m->across), p) - m->s * h,
                       lanes3_dot(lanes3_splat(m->along), p) - m->t * h, 1 - m->k * h, h};
}

/* Projects one part of a sheaf, and gives the members whose shadows may reach the tile. */
GN_INLINE gn_bits project_part(canvas *self, gn_sheaf sheaf, int part)
{
    const gn_projector *m = self->projector;
    lanes x[3], y[3], h[3];
    for (int i = 0; i < 3; i++) {
        projected p = project(m, gn_sheaf_corners(sheaf, i, part));
        const lanes values[] = {p.x, p.y, p.w, p.h};
        for (int j = 0; j < 4; j++)
            lanes_store(self->corners[i][j].at + part, values[j]);
        lanes inverse = m->k == 0 ? p.w : 1 / p.w;
        x[i] = p.x * inverse;
        y[i] = p.y * inverse;
        h[i] = p.h;
    }
    lanes top = lanes_max3(h[0], h[1], h[2]), bottom = lanes_min3(h[0], h[1], h[2]);
    lanes outside = lanes_either_negative(top - m->lowest, m->highest - bottom);

    /* The shadow of a polygon that reaches the light's height has no bounds. */
    lane_mask is_bounded = lanes_less(top, lanes_splat(m->highest));
    const lanes sides[SIDES] = {lanes_min3(x[0], x[1], x[2]), lanes_min3(y[0], y[1], y[2]),
                                -lanes_max3(x[0], x[1], x[2]), -lanes_max3(y[0], y[1], y[2])};
    for (int i = 0; i < SIDES; i++) {
        lanes side = lanes_select(is_bounded, sides[i] - lanes_abs(sides[i]) * 0x1p-22f - 0x1p-99f,
                                  lanes_splat(-0x1p99f));
        lanes_store(self->boxes[i].at + part, side);
        outside = lanes_either_negative(outside, -self->box[i ^ 2] - side);
    }
    return lanes_negative(outside, part) ^ ((1u << GN_LANES) - 1) << part;
}

/* Negative where the boxes in the lanes miss one other. */
GN_INLINE lanes gap_to_box(const float box[SIDES], const lanes sides[SIDES])
{
    lanes gap = {0};
    for (int i = 0; i < SIDES; i++)
        gap = lanes_either_negative(gap, -box[i] - sides[i ^ 2]);
    return gap;
}

GN_INLINE gn_bits packets_under(const canvas *self, const float box[SIDES])
{
    gn_bits packets = self->lit_packets;
    GN_EACH_PART (part) {
        lanes sides[SIDES];
        for (int i = 0; i < SIDES; i++)
            sides[i] = lanes_load(self->packet_boxes[i].at + part);
        packets &= ~lanes_negative(gap_to_box(box, sides), part);
    }
    return packets;
}

/* Casters that are finer than the pixels mostly fall between the lit receivers. */
GN_INLINE bool may_darken(const canvas *self, gn_bits members)
{
    float box[SIDES];
    for (int i = 0; i < SIDES; i++) {
        lanes least = lanes_splat(INFINITY);
        GN_EACH_PART (part)
            least = lanes_select(mask_from_bits(members, part),
                                 lanes_min(lanes_load(self->boxes[i].at + part), least), least);
        box[i] = lanes_least(least);
    }
    GN_EACH_BIT (packet, packets_under(self, box)) {
        gn_bits missed = 0;
        GN_EACH_PART (part) {
            lanes x = lanes_load(self->x[packet].at + part),
                  y = lanes_load(self->y[packet].at + part);
            missed |= lanes_negative(gap_to_box(box, (lanes[]){x, y, -x, -y}), part);
        }
        if (self->lit[packet] & ~missed)
            return true;
    }
    return false;
}

/* The receivers of one part of a packet that a member's shadow misses. */
GN_INLINE gn_bits fill_part(const canvas *self, int member, const float box[SIDES], int packet,
                            int part)
{
    lanes x = lanes_load(self->x[packet].at + part), y = lanes_load(self->y[packet].at + part);
    lanes dx[3], dy[3], weights[3], area = {0}, rise = {0};
    for (int i = 0; i < 3; i++) {
        const gn_group *corner = self->corners[i];
        dx[i] = corner[0].at[member] - x * corner[2].at[member];
        dy[i] = corner[1].at[member] - y * corner[2].at[member];
    }
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3, last = (i + 2) % 3;
        weights[i] = dx[next] * dy[last] - dy[next] * dx[last];
        area += weights[i];
        rise += weights[i] * self->corners[i][3].at[member];
    }
    /* Adding zero turns -0 into 0, so that an edge belongs to both of its sides. */
    lanes inside = lanes_min3(lanes_flip_sign(weights[0], area), lanes_flip_sign(weights[1], area),
                              lanes_flip_sign(weights[2], area)) +
                   0.0f;
    rise = lanes_flip_sign(rise, area);
    area = lanes_abs(area);
    lanes clipped = lanes_min(rise - lanes_load(self->h[packet].at + part) * area,
                              self->projector->highest * area - rise);
    lanes gap = gap_to_box(box, (lanes[]){x, y, -x, -y});
    return lanes_negative(
        lanes_either_negative(lanes_either_negative(inside, clipped - 0x1p-126f), gap), part);
}

GN_INLINE void fill_member(canvas *self, int member)
{
    float box[SIDES];
    for (int i = 0; i < SIDES; i++)
        box[i] = self->boxes[i].at[member];
    gn_bits darkened = 0;
    GN_EACH_BIT (packet, packets_under(self, box)) {
        gn_bits missed = 0;
        GN_EACH_PART (part)
            missed |= fill_part(self, member, box, packet, part);
        self->lit[packet] &= missed;
        darkened |= (gn_bits)!self->lit[packet] << packet;
    }
    self->lit_packets &= ~darkened;
}

static bool draw_sheaf(void *data, uint32_t number)
{
    canvas *self = data;
    gn_sheaf sheaf = self->sheaves[number];
    gn_bits members = 0;
    GN_EACH_PART (part)
        if (part_has_any(gn_sheaf_members(sheaf), part))
            members |= project_part(self, sheaf, part);
    members &= gn_sheaf_members(sheaf);
    if (gn_bits_count(members) > GN_GROUP / 4 && !may_darken(self, members))
        return true;
    GN_EACH_BIT (member, members) {
        fill_member(self, member);
        if (!self->lit_packets) {
            self->last_sheaf = number;
            return false;
        }
    }
    return true;
}

/* Moves those of the `waiting` receivers that lie in the plane to the canvas. */
static void choose_receivers(canvas *self, gn_tile *tile, gn_bits waiting[GN_GROUP])
{
    const gn_projector m = *self->projector;
    bool has_normals = tile->query->receivers.normals;
    gn_bits packets = 0;
    for (int packet = 0; packet < GN_GROUP; packet++) {
        gn_bits off = 0, bare = GN_WHOLE_GROUP;
        GN_EACH_PART (part) {
            lanes h = lanes3_apply_row(m.height, lanes3_load(tile->position[packet], part));
            lanes reach = lanes_min(m.thickness + lanes_load(self->leeway[packet].at + part),
                                    lanes_splat(m.highest));
            off |= lanes_negative(reach - lanes_abs(h), part);
        }
        if (has_normals && waiting[packet] & ~off) {
            GN_EACH_PART (part) {
                lanes3 normal = lanes3_load(tile->normal[packet], part);
                lanes alignment = lanes_abs(lanes3_dot(lanes3_splat(m.height), normal));
                bare &= ~lanes_negative(0.5f - lanes3_dot(normal, normal), part);
                off |= lanes_negative(alignment - LEAST_ALIGNMENT, part) & ~bare;
            }
        }
        gn_bits chosen = waiting[packet] & ~off;
        waiting[packet] &= off;
        if (m.hides_eye && chosen & bare) {
            gn_tile_darken(tile, packet, chosen & bare);
            chosen &= ~bare;
        }
        self->lit[packet] = chosen;
        packets |= (gn_bits)(chosen != 0) << packet;
    }
    self->lit_packets = packets;
}

static void project_receivers(canvas *self, const gn_tile *tile)
{
    const gn_projector m = *self->projector;
    gn_group sides[SIDES][GN_GROUP];
    for (int packet = 0; packet < GN_GROUP; packet++)
        GN_EACH_PART (part) {
            projected p = project(&m, lanes3_load(tile->position[packet], part));
            if (m.k != 0) {
                p.w = 1 / p.w;
                p.x *= p.w;
                p.y *= p.w;
            }
            lanes_store(self->x[packet].at + part, p.x);
            lanes_store(self->y[packet].at + part, p.y);
            lanes_store(self->h[packet].at + part, lanes_max(p.h, lanes_splat(m.lowest)));
            const lanes values[SIDES] = {p.x, p.y, -p.x, -p.y};
            for (int i = 0; i < SIDES; i++)
                lanes_store(sides[i][packet].at + part,
                            lanes_select(mask_from_bits(self->lit[packet], part), values[i],
                                         lanes_splat(INFINITY)));
        }
    for (int i = 0; i < SIDES; i++)
        self->box[i] = gn_gather_least(sides[i], &self->packet_boxes[i]);
}

static gn_rectangle patch_of_receivers(const canvas *self)
{
    const gn_projector *m = self->projector;
    gn_rectangle patch = m->patch;
    double size = gn_quad_magnitude(quad_load(self->box)) + fabsf(self->box[MINUS_HIGH_Y]);
    double rounding = (size + fabsf(m->height[3])) * (1 + fabsf(m->s) + fabsf(m->t)) * 0x1p-20;
    for (int i = 0; i < 2; i++) {
        double low = self->box[LOW_X + i], high = -self->box[MINUS_HIGH_X + i];
        patch.centre = gn_vec3_step(patch.centre, patch.axes[i], (low + high) / 2);
        patch.halves[i] = (high - low) / 2 + rounding;
    }
    return patch;
}

static void draw_plane(const planes_job *job, canvas *self, gn_tile *tile)
{
    gn_bits placed[GN_GROUP], packets = self->lit_packets;
    memcpy(placed, self->lit, sizeof placed);
    project_receivers(self, tile);
    if (self->last_sheaf == GN_NONE || draw_sheaf(self, self->last_sheaf)) {
        self->last_sheaf = GN_NONE;
        gn_rectangle patch = patch_of_receivers(self);
        gn_chart_walk(job->chart, &patch, draw_sheaf, self);
    }
    GN_EACH_BIT (packet, packets)
        gn_tile_darken(tile, packet, placed[packet] & ~self->lit[packet]);
}

static void draw_tile(const void *data, gn_tile *tile, void *scratch)
{
    const planes_job *job = data;
    canvas *self = scratch;
    if (tile->starts_run)
        *self = (canvas){.sheaves = job->chart->sheaves, .last_sheaf = GN_NONE};
    const gn_leeway leeway = job->leeway;
    gn_bits waiting[GN_GROUP] = {0};
    GN_EACH_BIT (packet, tile->packets) {
        waiting[packet] = tile->wanted[packet] & gn_packet_facing(tile, packet);
        if (waiting[packet] != tile->wanted[packet])
            gn_tile_darken(tile, packet, tile->wanted[packet] & ~waiting[packet]);
        GN_EACH_PART (part)
            lanes_store(self->leeway[packet].at + part,
                        gn_leeway_at(&leeway, lanes3_load(tile->position[packet], part)));
    }
    for (size_t i = 0; i < job->count; i++) {
        self->projector = &job->projectors[i];
        choose_receivers(self, tile, waiting);
        if (self->lit_packets)
            draw_plane(job, self, tile);
    }
}

gn_status GN_TIERED(gn_draw_planes)(const gn_query *query, const gn_chart *chart,
                                    const gn_floor *floors, size_t count)
{
    planes_job job = {chart, .leeway = gn_leeway_of(query)};
    for (size_t i = 0; i < count; i++)
        job.count += gn_projector_aim(query, &floors[i], &job.projectors[job.count]);
    return gn_each_tile(query, &(gn_tile_kernel){draw_tile, &job, .scratch_size = sizeof(canvas)});
}
