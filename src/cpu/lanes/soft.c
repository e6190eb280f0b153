/* Soft shadows. The tree is walked once for all samples of all receivers in a tile, and each
 * receiver keeps a bit for every sample that it still sees. Most receivers see all of the light or
 * none, and for those no sample is ever made. */
#include "cpu/lanes/operations.h"
#include "cpu/lanes/penumbra.h"

#include <float.h>

/* A light is too wide for one beam if its depth along z is more than this share of its distance, or
 * its rays' slopes stray further than this from the middle. */
#define DEEPEST_LIGHT 0.6f
#define WIDEST_CONE 2.0f

void gn_penumbra_add_fans(gn_penumbra *self, int packet, gn_bits receivers)
{
    const gn_emitter *emitter = self->tile->query->emitter;
    self->has_fan[packet] |= receivers;
    GN_EACH_BIT (lane, receivers) {
        uint32_t pattern = gn_tile_pattern(self->tile, self->samples, packet, lane);
        gn_fan *fan =
            &self->fans[emitter->is_distant ? pattern : (uint32_t)(packet * GN_GROUP + lane)];
        self->fan_of[packet][lane] = fan;
        if (emitter->is_distant && self->sun_fans_filled >> pattern & 1)
            continue;
        self->sun_fans_filled |= (uint64_t)1 << pattern;
        gn_fan_fill(fan, emitter, gn_tile_ray(self->tile, packet, lane).direction,
                    &self->samples->batches[pattern * self->samples->batch_count + self->batch],
                    self->beam.frame.axes);
    }
}

/* How far the light reaches from its centre along `direction`, times that vector's length. */
GN_INLINE lanes light_extent(const gn_emitter *emitter, gn_axes axes, lanes3 direction)
{
    lanes3 along = {lanes3_dot(gn_axes_splat(axes, emitter->axes[0]), direction),
                    lanes3_dot(gn_axes_splat(axes, emitter->axes[1]), direction),
                    lanes3_dot(gn_axes_splat(axes, emitter->axes[2]), direction)};
    lanes extent = emitter->shape == GN_EMITTER_RECT ? lanes_abs(along.x) + lanes_abs(along.y)
                                                     : lanes_sqrt(lanes3_dot(along, along));
    return extent * (1 + 0x1p-12f);
}

/* The light's half-sizes in the frame of lines with these slopes. */
GN_INLINE lanes3 sheared_extents(const gn_emitter *emitter, gn_axes axes, lanes slope_x,
                                 lanes slope_y)
{
    lanes zero = {0}, one = lanes_splat(1);
    return (lanes3){light_extent(emitter, axes, (lanes3){one, zero, -slope_x}),
                    light_extent(emitter, axes, (lanes3){zero, one, -slope_y}),
                    light_extent(emitter, axes, (lanes3){zero, zero, one})};
}

typedef struct survey {
    gn_bits wide[GN_GROUP];    /* traced face by face */
    gn_bits setting[GN_GROUP]; /* the horizon may cut the light */
} survey;

/* Finds the live receivers' cones, and drops those that the beam need not or cannot trace. */
static void survey_receivers(gn_penumbra *self, gn_tile *tile, gn_axes axes, survey *found)
{
    const gn_emitter *emitter = tile->query->emitter;
    gn_lines centre = {0};
    lanes3 half = {0};
    lane_mask is_narrow = {0};
    bool is_known = false;
    for (int packet = 0; packet < GN_GROUP; packet++) {
        gn_bits live = self->beam.live[packet], narrow = 0, risen = 0, set = 0;
        GN_EACH_PART (part) {
            if (!live)
                break;
            if (!is_known) {
                lanes3 direction = gn_axes_splat(axes, emitter->centre);
                if (!emitter->is_distant)
                    direction =
                        lanes3_sub(direction, gn_axes_load(axes, tile->position[packet], part));
                centre = gn_lines_along(direction, direction);
                half = sheared_extents(emitter, axes, centre.slope_x, centre.slope_y);
                lanes distance = lanes_abs(direction.z), inverse = 1 / (distance - half.z);
                half.x = half.x * inverse + GN_FRAME_SLACK;
                half.y = half.y * inverse + GN_FRAME_SLACK;
                is_narrow = lanes_less(half.z, distance * DEEPEST_LIGHT) &
                            lanes_less(lanes_max(half.x, half.y), lanes_splat(WIDEST_CONE));
                is_known = emitter->is_distant;
            }
            gn_cones *cones = &self->cones[packet];
            lanes_store(cones->middle_x.at + part, centre.slope_x);
            lanes_store(cones->middle_y.at + part, centre.slope_y);
            lanes_store(cones->half_x.at + part, half.x);
            lanes_store(cones->half_y.at + part, half.y);

            lanes3 n = gn_axes_load(axes, tile->normal[packet], part);
            lanes height = (n.x * centre.slope_x + n.y * centre.slope_y + n.z) * axes.sign;
            lanes swing = lanes_abs(n.x) * half.x + lanes_abs(n.y) * half.y;
            narrow |= mask_to_bits(is_narrow, part);
            risen |= mask_to_bits(lanes_at_most(swing, height), part);
            set |= mask_to_bits(lanes_less(height, -swing), part);
        }
        found->wide[packet] = live & ~narrow;
        found->setting[packet] = live & narrow & ~risen & ~set;
        self->beam.live[packet] = live & narrow & ~set;
        if (live)
            gn_tile_darken(tile, packet, live & narrow & set);
    }
}

/* For a light that is not distant, the apex lies at its far end along z, and the spread covers
 * where any ray through it crosses that plane. */
static gn_aim widen_aim(const gn_penumbra *self, gn_aim aim)
{
    const gn_emitter *emitter = self->tile->query->emitter;
    gn_axes axes = aim.axes;
    lanes stray = {0};
    for (int packet = 0; packet < GN_GROUP; packet++)
        GN_EACH_PART (part) {
            if (!self->beam.live[packet])
                break;
            const gn_cones *cones = &self->cones[packet];
            lanes x = lanes_abs(lanes_load(cones->middle_x.at + part) - aim.slope_x);
            lanes y = lanes_abs(lanes_load(cones->middle_y.at + part) - aim.slope_y);
            lanes most = lanes_max(x + lanes_load(cones->half_x.at + part),
                                   y + lanes_load(cones->half_y.at + part));
            stray = lanes_select(mask_from_bits(self->beam.live[packet], part),
                                 lanes_max(most, stray), stray);
        }
    aim.spread = -lanes_least(-stray);
    if (aim.converges) {
        lanes3 half =
            sheared_extents(emitter, axes, lanes_splat(aim.slope_x), lanes_splat(aim.slope_y));
        aim.apex =
            gn_vec3_step(aim.apex, (gn_vec3){aim.slope_x, aim.slope_y, 1}, half.z[0] * axes.sign);
        aim.spread = fmaxf(half.x[0], half.y[0]) + aim.spread * 2 * half.z[0];
    }
    return aim;
}

static void hide_below_horizon(gn_penumbra *self, int packet, gn_bits receivers)
{
    gn_axes axes = self->beam.frame.axes;
    gn_penumbra_need_fans(self, packet, receivers);
    GN_EACH_BIT (lane, receivers) {
        const gn_fan *fan = self->fan_of[packet][lane];
        lanes3 n = gn_axes_splat(axes, gn_tile_ray(self->tile, packet, lane).normal);
        uint64_t above = 0;
        GN_EACH_SAMPLE_PART (part) {
            lanes3 direction = {lanes_load(fan->slope_x + part), lanes_load(fan->slope_y + part),
                                lanes_splat(1)};
            lane_mask is_above =
                gn_is_above_horizon(n, lanes3_scale(direction, lanes_splat(axes.sign)));
            above |= (uint64_t)mask_to_bits(is_above, 0) << part;
        }
        self->open[packet][lane] &= above;
        if (!self->open[packet][lane])
            gn_beam_retire(&self->beam, packet, 1u << lane);
    }
}

/* Gives the live receivers all of the current batch's samples, and no fans yet. */
static void open_batch(gn_penumbra *self, gn_axes axes)
{
    self->beam.frame.axes = axes;
    memset(self->has_fan, 0, sizeof self->has_fan);
    memset(self->is_dimmed, 0, sizeof self->is_dimmed);
    if (self->samples->batch_count > 1)
        self->sun_fans_filled = 0;
    uint64_t members = gn_batch_members(self->samples, self->batch);
    GN_EACH_BIT (packet, self->beam.live_packets)
        for (int lane = 0; lane < GN_GROUP; lane++)
            self->open[packet][lane] = members;
}

/* One receiver stands for each packet. */
static void measure_samples(gn_penumbra *self)
{
    self->sample_area = (gn_group){{0}};
    GN_EACH_BIT (packet, self->beam.live_packets) {
        const gn_cones *cones = &self->cones[packet];
        int lane = gn_bits_first(self->beam.live[packet]);
        self->sample_area.at[packet] = 4 * cones->half_x.at[lane] * cones->half_y.at[lane] /
                                       (float)gn_bits_count(self->open[packet][lane]);
    }
}

/* Leaves live those that see any of the batch. */
static void walk(gn_penumbra *self, gn_tile *tile, const gn_aim *aim)
{
    if (!self->beam.live_packets)
        return;
    gn_beam_aim(&self->beam, aim, tile->position);
    measure_samples(self);
    if (self->last_placement)
        gn_beam_try(&self->beam, self->last_placement, self->last_leaf);
    gn_beam_walk(&self->beam);
    if (self->has_strays)
        gn_strays_finish(&self->strays);
}

static void weigh_batch(const gn_penumbra *self, uint32_t batch, int packet, int lane,
                        float weights[GN_BATCH])
{
    const gn_samples *samples = self->samples;
    gn_shadow_ray ray = gn_tile_ray(self->tile, packet, lane);
    uint32_t pattern = gn_tile_pattern(self->tile, samples, packet, lane);
    gn_fan_weigh(self->tile->query->emitter, &ray,
                 &samples->batches[pattern * samples->batch_count + batch], weights);
}

/* Over the batch's open samples: the red, green and blue that arrive, and their weight. */
GN_INLINE quad light_arrived(const gn_penumbra *self, int packet, int lane)
{
    uint64_t open = self->open[packet][lane];
    bool is_dimmed = self->is_dimmed[packet] >> lane & 1;
    bool is_weighted = self->tile->query->output.is_weighted;
    if (!is_dimmed && !is_weighted)
        return (quad){1, 1, 1, 1} * (float)gn_bits_count(open);
    float weights[GN_BATCH];
    if (is_weighted)
        weigh_batch(self, self->batch, packet, lane, weights);
    const float(*light)[GN_BATCH] = self->light[packet][lane];
    quad sum = {0};
    GN_EACH_BIT (sample, open)
        sum += (is_dimmed ? (quad){light[0][sample], light[1][sample], light[2][sample], 1}
                          : (quad){1, 1, 1, 1}) *
               (is_weighted ? weights[sample] : 1);
    return sum;
}

/* Of all a receiver's samples, open or not. */
static float whole_weight(const gn_penumbra *self, int packet, int lane)
{
    if (!self->tile->query->output.is_weighted)
        return (float)self->samples->count;
    float sum = FLT_MIN, weights[GN_BATCH];
    for (uint32_t batch = 0; batch < self->samples->batch_count; batch++) {
        weigh_batch(self, batch, packet, lane, weights);
        GN_EACH_BIT (sample, gn_batch_members(self->samples, batch))
            sum += weights[sample];
    }
    return sum;
}

/* Sets a receiver's result from the sum of light_arrived over its batches. */
static void set_result(const gn_penumbra *self, gn_tile *tile, int packet, int lane, quad arrived)
{
    float share = arrived[3] > 0 ? arrived[3] / whole_weight(self, packet, lane) : 0;
    tile->visibility[packet].at[lane] = share < 1 ? share : 1;
    for (int channel = 0; channel < 3; channel++)
        if (arrived[channel] < arrived[3])
            gn_tile_tint(tile, packet)[channel].at[lane] = arrived[channel] / arrived[3];
}

/* Fits a receiver's cone to its open samples. */
static void fit_cone(gn_penumbra *self, int packet, int lane)
{
    const gn_fan *fan = self->fan_of[packet][lane];
    lanes low_x = lanes_splat(INFINITY), low_y = low_x, high_x = -low_x, high_y = -low_x;
    GN_EACH_SAMPLE_PART (part) {
        lane_mask is_open = mask_from_bits(self->open[packet][lane] >> part & GN_WHOLE_GROUP, 0);
        lanes x = lanes_select(is_open, lanes_load(fan->slope_x + part), lanes_splat(NAN));
        lanes y = lanes_select(is_open, lanes_load(fan->slope_y + part), lanes_splat(NAN));
        low_x = lanes_min(x, low_x);
        low_y = lanes_min(y, low_y);
        high_x = lanes_max(x, high_x);
        high_y = lanes_max(y, high_y);
    }
    float left = lanes_least(low_x), right = -lanes_least(-high_x);
    float bottom = lanes_least(low_y), top = -lanes_least(-high_y);
    gn_cones *cones = &self->cones[packet];
    cones->middle_x.at[lane] = (left + right) / 2;
    cones->middle_y.at[lane] = (bottom + top) / 2;
    cones->half_x.at[lane] = (right - left) / 2 + GN_FRAME_SLACK;
    cones->half_y.at[lane] = (top - bottom) / 2 + GN_FRAME_SLACK;
}

/* How far along z the live receivers' rays go to a lamp, at most. */
static float longest_rise(const gn_penumbra *self, gn_axes axes)
{
    const gn_emitter *emitter = self->tile->query->emitter;
    lanes top = light_extent(emitter, axes, lanes3_splat((float[]){0, 0, 1})) +
                emitter->centre[axes.z] * axes.sign;
    float longest = 0;
    GN_EACH_BIT (packet, self->beam.live_packets)
        GN_EACH_BIT (lane, self->beam.live[packet])
            longest =
                fmaxf(longest, top[0] - self->tile->position[packet][axes.z].at[lane] * axes.sign);
    return longest + fabsf(top[0]) * GN_FRAME_SLACK;
}

/* Traces the current batch's rays that are on one face, for the live receivers. */
static void trace_wide_face(gn_penumbra *self, gn_tile *tile, gn_axes axes)
{
    gn_beam *beam = &self->beam;
    open_batch(self, axes);
    self->sun_fans_filled = 0;
    gn_aim aim = {.axes = axes};
    GN_EACH_BIT (packet, beam->live_packets) {
        gn_penumbra_need_fans(self, packet, beam->live[packet]);
        GN_EACH_BIT (lane, beam->live[packet])
            self->open[packet][lane] &= self->fan_of[packet][lane]->on_face;
        hide_below_horizon(self, packet, beam->live[packet]);
        GN_EACH_BIT (lane, beam->live[packet]) {
            fit_cone(self, packet, lane);
            aim.slope_x = self->cones[packet].middle_x.at[lane];
            aim.slope_y = self->cones[packet].middle_y.at[lane];
        }
    }
    aim = widen_aim(self, aim);
    aim.reach = tile->query->emitter->is_distant ? 0 : longest_rise(self, axes);
    walk(self, tile, &aim);
}

/* Makes live those of `wide` from which some of the light may lie on a face: on its side of each
 * of the four planes that bound it. Says whether there are any. */
static bool choose_facing(gn_penumbra *self, const gn_bits wide[GN_GROUP], gn_axes axes)
{
    const gn_emitter *emitter = self->tile->query->emitter;
    gn_bits facing[GN_GROUP];
    memcpy(facing, wide, sizeof facing);
    for (int side = 0; side < 4; side++) {
        float lean = side % 2 ? 1 : -1;
        lanes3 inward =
            lanes3_splat((float[]){side < 2 ? lean : 0, side < 2 ? 0 : lean, axes.sign});
        lanes extent = light_extent(emitter, axes, inward);
        GN_EACH_BIT (packet, gn_nonzero_members(facing))
            GN_EACH_PART (part) {
                lanes3 toward = gn_axes_splat(axes, emitter->centre);
                if (!emitter->is_distant)
                    toward =
                        lanes3_sub(toward, gn_axes_load(axes, self->tile->position[packet], part));
                lanes room = extent + lanes3_magnitude(toward) * GN_FRAME_SLACK;
                facing[packet] &= ~lanes_negative(lanes3_dot(toward, inward) + room, part);
            }
    }
    return gn_beam_choose(&self->beam, facing);
}

/* A light that fills much of a receiver's sky gets a beam for each face of the cube. */
static void trace_wide(gn_penumbra *self, gn_tile *tile, gn_bits wide[GN_GROUP])
{
    const gn_emitter *emitter = tile->query->emitter;
    gn_beam *beam = &self->beam;
    quad arrived[GN_GROUP][GN_GROUP] = {0};
    for (int packet = 0; packet < GN_GROUP && emitter->shape == GN_EMITTER_SPHERE; packet++)
        GN_EACH_BIT (lane, wide[packet]) {
            gn_vec3 to_centre = gn_vec3_from_floats(gn_tile_ray(tile, packet, lane).direction);
            wide[packet] &= ~((gn_bits)(gn_vec3_length(to_centre) <= emitter->radius) << lane);
        }
    for (self->batch = 0; self->batch < self->samples->batch_count; self->batch++)
        for (int face = 0; face < GN_FACES; face++) {
            if (!choose_facing(self, wide, gn_face_axes(face)))
                continue;
            trace_wide_face(self, tile, gn_face_axes(face));
            GN_EACH_BIT (packet, beam->live_packets)
                GN_EACH_BIT (lane, beam->live[packet])
                    arrived[packet][lane] += light_arrived(self, packet, lane);
        }
    for (int packet = 0; packet < GN_GROUP; packet++)
        GN_EACH_BIT (lane, wide[packet])
            set_result(self, tile, packet, lane, arrived[packet][lane]);
}

/* Traces the live receivers, which all see the light's centre on the face of `aim`. */
static void trace_narrow(gn_penumbra *self, gn_tile *tile, gn_aim aim, const survey *found)
{
    gn_beam *beam = &self->beam;
    gn_bits traced[GN_GROUP];
    memcpy(traced, beam->live, sizeof traced);
    aim = widen_aim(self, aim);

    quad arrived[GN_GROUP][GN_GROUP];
    for (self->batch = 0; self->batch < self->samples->batch_count && gn_beam_choose(beam, traced);
         self->batch++) {
        gn_bits packets = beam->live_packets;
        open_batch(self, aim.axes);
        GN_EACH_BIT (packet, packets)
            hide_below_horizon(self, packet, found->setting[packet] & traced[packet]);
        walk(self, tile, &aim);
        GN_EACH_BIT (packet, packets) {
            if (self->batch == 0) {
                /* Those with no fan saw all of the light or none, as they would in any batch. */
                gn_tile_darken(tile, packet, traced[packet] & ~beam->live[packet]);
                traced[packet] = self->has_fan[packet];
                GN_EACH_BIT (lane, traced[packet])
                    arrived[packet][lane] = (quad){0};
            }
            GN_EACH_BIT (lane, traced[packet] & beam->live[packet])
                arrived[packet][lane] += light_arrived(self, packet, lane);
        }
    }
    for (int packet = 0; packet < GN_GROUP; packet++)
        GN_EACH_BIT (lane, traced[packet])
            set_result(self, tile, packet, lane, arrived[packet][lane]);
}

static void visit(gn_beam *beam, gn_visit *visit)
{
    if (gn_shape_is_probed(visit->leaf.placement->shape))
        gn_penumbra_probe((gn_penumbra *)beam, visit);
    else
        gn_penumbra_cover((gn_penumbra *)beam, visit);
}

static void trace_tile(const void *data, gn_tile *tile, void *scratch)
{
    gn_penumbra *self = scratch;
    const gn_query *query = tile->query;
    if (tile->starts_run) {
        gn_beam_start(&self->beam, query->world, visit, GN_ORDER_FROM_RECEIVERS);
        self->beam.narrow = gn_penumbra_narrow;
        self->has_strays = false;
        self->tile = tile;
        self->samples = data;
        self->doubt = gn_contact_range(query);
        self->last_placement = NULL;
        self->sun_fans_filled = 0;
    }
    gn_bits waiting[GN_GROUP];
    memcpy(waiting, tile->wanted, sizeof waiting);
    for (gn_aim aim; gn_beam_next_face(&self->beam, tile->position, gn_goal_of(query->emitter),
                                       waiting, &aim);) {
        survey found;
        survey_receivers(self, tile, aim.axes, &found);
        if (gn_beam_choose(&self->beam, self->beam.live))
            trace_narrow(self, tile, aim, &found);
        if (gn_beam_choose(&self->beam, found.wide))
            trace_wide(self, tile, found.wide);
    }
}

gn_tile_kernel gn_soft_kernel(const gn_samples *samples)
{
    return (gn_tile_kernel){trace_tile, samples, sizeof(gn_penumbra),
                            .effort = samples->batch_count * 16};
}

gn_status GN_TIERED(gn_trace_soft)(const gn_query *query, const gn_samples *samples)
{
    gn_tile_kernel kernel = gn_soft_kernel(samples);
    return gn_each_tile(query, &kernel);
}
