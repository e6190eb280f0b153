/* Blurs shadows over a shutter. With s and m the visibility that still and moving things leave at a
 * beat, V is the mean of s m. Few receivers need all of that:
 *
 * - What stands still is taken once, under the whole light, which gives S. A receiver that is dark
 *   then, or that no mover passes over, is done.
 * - If S is 1, or the light has no size, V = S x the mean of m.
 * - Only where both penumbras fall does it matter which points of the light each hides. There
 *   V = S x the sum of s m over the sum of s, which joins the other cases without a seam.
 * - Riders, and all receivers of a light that moves, take s and m at every beat.
 *
 * A beat that is culled adds exactly what tracing it would, so results do not depend on tiles. */
#include "cpu/lanes/motion/huddle.h"
#include "cpu/lanes/motion/riders.h"
#include "cpu/lanes/occlude.h"
#include "cpu/lanes/operations.h"

/* Of weights, over the beats so far. Without clear things, only the first channel is kept. */
typedef struct sums {
    gn_group whole;
    gn_group lit[3];  /* that still things let by */
    gn_group lost[3]; /* of those, that movers stop */
} sums;

/* Receivers, by packet. */
typedef struct crowd {
    gn_bits members[GN_GROUP];
} crowd;

typedef struct job {
    const gn_exposure *exposure;
    const gn_emitter *light;
    int channels;
    float margin;                 /* the beats' largest */
    size_t whole_size, beat_size; /* of the kernels' scratch */
} job;

/* The scratch of the whole take follows, then that of the beats, and two blockers for each. */
typedef struct exposer {
    gn_tile work;
    gn_riders riders;
    gn_huddle huddle;
    sums sums[GN_GROUP];
    gn_group light[GN_GROUP][3]; /* a beat's weights, as far as its light has come */
    gn_query whole_query, beat_query;
    const job *job;
    bool has_begun_whole, has_begun_beats;
} exposer;

static void *whole_scratch(exposer *self)
{
    return self + 1;
}

static void *beat_scratch(exposer *self)
{
    return (char *)whole_scratch(self) + self->job->whole_size;
}

static gn_blocker *blockers_of(exposer *self)
{
    return (gn_blocker *)((char *)beat_scratch(self) + self->job->beat_size);
}

static gn_bits packets_of(const crowd *chosen)
{
    return gn_nonzero_members(chosen->members);
}

static gn_tile_kernel kernel_of(const gn_take *take)
{
    if (take->kind == GN_TAKE_MAPS)
        return gn_map_kernel(&take->maps);
    if (take->kind == GN_TAKE_DEEP_MAPS)
        return gn_deep_kernel(take->deep_maps);
    return take->samples ? gn_soft_kernel(take->samples) : gn_hard_kernel();
}

/* Makes the chosen receivers the wanted ones, but for those outside a spot's cone. */
static void want(gn_tile *tile, const gn_emitter *light, const crowd *chosen)
{
    crowd inside = *chosen;
    GN_EACH_BIT (packet, light->has_cone ? packets_of(chosen) : 0) {
        gn_bits outside = inside.members[packet];
        GN_EACH_PART (part)
            outside &= ~mask_to_bits(
                gn_is_in_cone(light, lanes3_load(tile->position[packet], part)), part);
        gn_tile_darken(tile, packet, outside);
        inside.members[packet] &= ~outside;
    }
    memcpy(tile->wanted, inside.members, sizeof tile->wanted);
    tile->packets = packets_of(&inside);
}

static void take_whole(exposer *self, gn_tile *tile, const crowd *chosen)
{
    const gn_take *take = &self->job->exposure->whole;
    const gn_query *query = tile->query;
    want(tile, take->emitter, chosen);
    if (!tile->packets)
        return;
    gn_tile_kernel kernel = kernel_of(take);
    tile->query = &self->whole_query;
    tile->starts_run = !self->has_begun_whole;
    self->has_begun_whole = true;
    kernel.run(kernel.data, tile, whole_scratch(self));
    tile->query = query;
}

/* Leaves a take's V in the work tile. `blocker` is what blocked this take's rays a tile ago. */
static void take_beat(exposer *self, const gn_take *take, const crowd *chosen, gn_blocker *blocker)
{
    gn_tile *work = &self->work;
    GN_EACH_BIT (packet, packets_of(chosen))
        GN_EACH_PART (part)
            lanes_store(work->visibility[packet].at + part, lanes_splat(1));
    work->tinted = 0;
    want(work, take->emitter, chosen);
    if (!work->packets)
        return;
    self->beat_query.world = take->world;
    self->beat_query.emitter = take->emitter;
    gn_tile_kernel kernel = kernel_of(take);
    bool is_traced = take->kind == GN_TAKE_RAYS;
    work->starts_run = !is_traced || !self->has_begun_beats;
    self->has_begun_beats = true;
    if (is_traced)
        *gn_hard_blocker(beat_scratch(self)) = *blocker;
    kernel.run(kernel.data, work, beat_scratch(self));
    if (is_traced)
        *blocker = *gn_hard_blocker(beat_scratch(self));
}

GN_INLINE lanes passed(const gn_tile *work, int packet, int channel, int part)
{
    lanes visibility = lanes_load(work->visibility[packet].at + part);
    return work->tinted >> packet & 1
               ? visibility * lanes_load(work->tint[packet][channel].at + part)
               : visibility;
}

GN_INLINE bool has_weights(const exposer *self)
{
    gn_emitter_shape shape = self->job->light->shape;
    return shape == GN_EMITTER_SKY ||
           (shape != GN_EMITTER_POINT && self->beat_query.output.is_weighted);
}

/* In proportion to the irradiance from a beat's point of the light, as in gn_fan_weigh. */
GN_INLINE lanes weight_of(const gn_emitter *light, const gn_beat *beat, lanes3 normal,
                          lanes3 toward)
{
    lanes3 unit = gn_unit_or_zero(toward);
    lanes3 facing =
        gn_normal_or(normal, light->shape == GN_EMITTER_SKY ? lanes3_splat(light->centre) : unit);
    lanes cosine = lanes_max(lanes3_dot(facing, unit), lanes_splat(0));
    if (light->shape == GN_EMITTER_SKY)
        return cosine * beat->weight;
    if (light->shape == GN_EMITTER_CAP || light->shape == GN_EMITTER_SPHERE)
        return cosine;
    float size = (float)(gn_vec3_length(gn_vec3_from_floats(light->axes[0])) +
                         gn_vec3_length(gn_vec3_from_floats(light->axes[1])));
    lanes distance = lanes3_dot(toward, unit) / size + 0x1p-20f;
    return cosine / (distance * distance * distance);
}

/* Starts the light of the chosen receivers, and drops those that face away from it. With
 * `counts`, the weights also join the sums. */
static void weigh(exposer *self, const gn_beat *beat, crowd *chosen, bool counts)
{
    const gn_tile *work = &self->work;
    bool is_weighted = has_weights(self);
    GN_EACH_BIT (packet, packets_of(chosen)) {
        gn_bits facing = 0;
        GN_EACH_PART (part) {
            lanes3 normal = lanes3_load(work->normal[packet], part);
            lanes3 toward =
                gn_toward_light(&beat->light, lanes3_load(work->position[packet], part));
            lanes zero = {0}, weight = is_weighted
                                           ? weight_of(self->job->light, beat, normal, toward)
                                           : zero + 1;
            weight = lanes_select(mask_from_bits(chosen->members[packet], part), weight, zero);
            float *whole = self->sums[packet].whole.at + part;
            if (counts)
                lanes_store(whole, lanes_load(whole) + weight);
            weight = lanes_select(gn_is_above_horizon(normal, toward), weight, zero);
            facing |= mask_to_bits(lanes_less(zero, weight), part);
            for (int channel = 0; channel < self->job->channels; channel++)
                lanes_store(self->light[packet][channel].at + part, weight);
        }
        chosen->members[packet] = facing;
    }
}

/* Dims the light by what stands still, and drops the receivers that are left with none. */
static void pass_still(exposer *self, uint32_t index, crowd *chosen)
{
    take_beat(self, &self->job->exposure->beats[index].still, chosen,
              &blockers_of(self)[2 * (size_t)index]);
    GN_EACH_BIT (packet, packets_of(chosen)) {
        gn_bits lit = 0;
        GN_EACH_PART (part)
            for (int channel = 0; channel < self->job->channels; channel++) {
                float *light = self->light[packet][channel].at + part;
                float *sum = self->sums[packet].lit[channel].at + part;
                lanes left = lanes_load(light) * passed(&self->work, packet, channel, part);
                lanes_store(light, left);
                lanes_store(sum, lanes_load(sum) + left);
                lit |= mask_to_bits(lanes_less(lanes_splat(0), left), part);
            }
        chosen->members[packet] &= lit;
    }
}

static void pass_movers(exposer *self, uint32_t index, const crowd *chosen)
{
    take_beat(self, &self->job->exposure->beats[index].moving, chosen,
              &blockers_of(self)[2 * (size_t)index + 1]);
    GN_EACH_BIT (packet, packets_of(chosen))
        GN_EACH_PART (part)
            for (int channel = 0; channel < self->job->channels; channel++) {
                float *sum = self->sums[packet].lost[channel].at + part;
                lanes stopped = 1 - passed(&self->work, packet, channel, part);
                lanes_store(sum, lanes_load(sum) +
                                     lanes_load(self->light[packet][channel].at + part) * stopped);
            }
}

GN_INLINE void keep_packets(crowd *chosen, gn_bits packets)
{
    for (int packet = 0; packet < GN_GROUP; packet++)
        chosen->members[packet] &= -(packets >> packet & 1);
}

static gn_bits packets_under(const exposer *self, const gn_beat *beat)
{
    return gn_huddle_under_world(&self->huddle, beat->movers->world, &beat->light, beat->margin);
}

/* Sums only what the movers stop, for receivers that stand still within the huddle. */
static void sum_movers(exposer *self, const crowd *chosen)
{
    const gn_exposure *exposure = self->job->exposure;
    bool is_weighted = has_weights(self);
    memset(self->sums, 0, sizeof self->sums);
    for (uint32_t i = 0; i < exposure->beat_count; i++) {
        gn_bits under = packets_under(self, &exposure->beats[i]);
        if (!under && !is_weighted)
            continue;
        crowd some = *chosen;
        keep_packets(&some, is_weighted ? GN_WHOLE_GROUP : under);
        weigh(self, &exposure->beats[i], &some, is_weighted);
        keep_packets(&some, under);
        pass_movers(self, i, &some);
    }
    GN_EACH_BIT (packet, packets_of(chosen)) {
        sums *sum = &self->sums[packet];
        for (int lane = 0; !is_weighted && lane < GN_GROUP; lane++)
            sum->whole.at[lane] = (float)exposure->beat_count;
        sum->lit[0] = sum->lit[1] = sum->lit[2] = sum->whole;
    }
}

/* Sums everything. The chosen receivers are all riders, or all within the huddle. */
static void sum_all(exposer *self, const crowd *chosen, bool ride)
{
    const gn_exposure *exposure = self->job->exposure;
    memset(self->sums, 0, sizeof self->sums);
    for (uint32_t i = 0; i < exposure->beat_count; i++) {
        const gn_beat *beat = &exposure->beats[i];
        crowd some = *chosen;
        if (ride)
            gn_riders_place(&self->riders, beat->movers, &self->work);
        weigh(self, beat, &some, true);
        pass_still(self, i, &some);
        if (!beat->movers || !packets_of(&some))
            continue;
        keep_packets(&some, ride ? GN_WHOLE_GROUP : packets_under(self, beat));
        pass_movers(self, i, &some);
    }
}

/* Multiplies the chosen receivers' V by the light that arrived: as a share of the whole or, if
 * `is_relative`, of what still things let by. */
static void apply_sums(const exposer *self, gn_tile *tile, const crowd *chosen, bool is_relative)
{
    GN_EACH_BIT (packet, packets_of(chosen))
        for (int channel = 0; channel < self->job->channels; channel++) {
            const sums *sum = &self->sums[packet];
            gn_group *result = self->job->channels == 1 ? &tile->visibility[packet]
                                                        : &gn_tile_tint(tile, packet)[channel];
            GN_EACH_PART (part) {
                lanes lit = lanes_load(sum->lit[channel].at + part), zero = {0};
                lanes whole = is_relative ? lit : lanes_load(sum->whole.at + part);
                lanes share =
                    lanes_max(lit - lanes_load(sum->lost[channel].at + part), zero) / whole;
                share = lanes_select(lanes_less(zero, whole), share, lanes_splat(is_relative));
                share =
                    lanes_select(mask_from_bits(chosen->members[packet], part), share, zero + 1);
                lanes_store(result->at + part, lanes_load(result->at + part) * share);
            }
        }
}

/* Those of the chosen whose V, in some channel, is above 0; and those where it is under 1. */
static void sort_by_light(const exposer *self, const gn_tile *tile, crowd *lit, crowd *dimmed)
{
    *dimmed = (crowd){0};
    GN_EACH_BIT (packet, packets_of(lit)) {
        gn_bits any = 0, lacking = 0;
        GN_EACH_PART (part)
            for (int channel = 0; channel < self->job->channels; channel++) {
                lanes light = passed(tile, packet, channel, part);
                any |= mask_to_bits(lanes_less(lanes_splat(0), light), part);
                lacking |= mask_to_bits(lanes_less(light, lanes_splat(1)), part);
            }
        lit->members[packet] &= any;
        dimmed->members[packet] = lit->members[packet] & lacking;
    }
}

static void start_work(exposer *self, const gn_tile *tile)
{
    self->work = *tile;
    self->work.query = &self->beat_query;
}

static void expose_under_still_light(exposer *self, gn_tile *tile, crowd chosen)
{
    const gn_exposure *exposure = self->job->exposure;
    take_whole(self, tile, &chosen);
    crowd both;
    sort_by_light(self, tile, &chosen, &both);
    if (!packets_of(&chosen))
        return;
    gn_huddle_bound(&self->huddle, tile, chosen.members);
    self->huddle.packets =
        gn_huddle_under_reel(&self->huddle, exposure->reel, self->job->light, self->job->margin);
    if (!self->huddle.packets)
        return;
    keep_packets(&chosen, self->huddle.packets);
    start_work(self, tile);
    sum_movers(self, &chosen);

    for (int packet = 0; packet < GN_GROUP; packet++) {
        gn_bits touched = 0;
        GN_EACH_PART (part)
            for (int channel = 0; exposure->splits_light && channel < self->job->channels;
                 channel++)
                touched |=
                    mask_to_bits(lanes_less(lanes_splat(0),
                                            lanes_load(self->sums[packet].lost[channel].at + part)),
                                 part);
        both.members[packet] &= touched;
        chosen.members[packet] &= ~both.members[packet];
    }
    apply_sums(self, tile, &chosen, true);
    if (!packets_of(&both))
        return;
    sum_all(self, &both, false);
    apply_sums(self, tile, &both, true);
}

/* Under the sky, even an open site sees only part of it. */
static void scale_by_open_sky(const gn_emitter *sky, gn_tile *tile, const crowd *chosen)
{
    GN_EACH_BIT (packet, packets_of(chosen))
        GN_EACH_BIT (lane, chosen->members[packet]) {
            gn_shadow_ray ray = gn_tile_ray(tile, packet, lane);
            bool is_bare = ray.normal[0] == 0 && ray.normal[1] == 0 && ray.normal[2] == 0;
            tile->visibility[packet].at[lane] *=
                gn_sky_open_share(sky, is_bare ? sky->centre : ray.normal);
        }
}

static void expose_fully(exposer *self, gn_tile *tile, const crowd *chosen, bool ride)
{
    if (!packets_of(chosen))
        return;
    start_work(self, tile);
    if (!ride)
        gn_huddle_bound(&self->huddle, tile, chosen->members);
    sum_all(self, chosen, ride);
    apply_sums(self, tile, chosen, false);
    if (self->job->light->shape == GN_EMITTER_SKY)
        scale_by_open_sky(self->job->light, tile, chosen);
}

static void expose_tile(const void *data, gn_tile *tile, void *scratch)
{
    exposer *self = scratch;
    const gn_exposure *exposure = ((const job *)data)->exposure;
    if (tile->starts_run) {
        self->job = data;
        self->whole_query = self->beat_query = *tile->query;
        self->whole_query.emitter = exposure->whole.emitter;
        self->has_begun_whole = self->has_begun_beats = false;
        memset(blockers_of(self), 0, 2 * sizeof(gn_blocker) * exposure->beat_count);
    }
    gn_riders_find(&self->riders, tile, exposure->motion);
    crowd riding, standing;
    for (int packet = 0; packet < GN_GROUP; packet++) {
        riding.members[packet] = self->riders.members[packet];
        standing.members[packet] = tile->wanted[packet] & ~riding.members[packet];
    }
    if (exposure->whole.world)
        expose_under_still_light(self, tile, standing);
    else
        expose_fully(self, tile, &standing, false);
    expose_fully(self, tile, &riding, true);
}

static size_t scratch_size_of(const gn_take *take)
{
    return take->world ? gn_kernel_room(kernel_of(take)) : 0;
}

gn_status GN_TIERED(gn_expose)(const gn_query *query, const gn_exposure *exposure)
{
    const gn_beat *first = exposure->beats;
    uint32_t needs = query->world->needs | (first->movers ? first->movers->world->needs : 0);
    size_t still_size = scratch_size_of(&first->still),
           moving_size = scratch_size_of(&first->moving);
    job work = {.exposure = exposure,
                .light = query->emitter,
                .channels = needs & (GN_CAN_TRANSMIT | GN_CAN_SMOKE) ? 3 : 1,
                .whole_size = scratch_size_of(&exposure->whole),
                .beat_size = still_size > moving_size ? still_size : moving_size};
    for (uint32_t i = 0; i < exposure->beat_count; i++)
        work.margin = fmaxf(work.margin, exposure->beats[i].margin);

    /* A cone may move, and so may a receiver, so each take applies its own. */
    gn_emitter everywhere = *query->emitter;
    everywhere.has_cone = false;
    gn_query opened = *query;
    opened.emitter = &everywhere;
    size_t size = sizeof(exposer) + work.whole_size + work.beat_size +
                  2 * sizeof(gn_blocker) * exposure->beat_count;
    return gn_each_tile(
        &opened, &(gn_tile_kernel){expose_tile, &work, size, .effort = exposure->beat_count});
}
