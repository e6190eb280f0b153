/* Decides, at each node of a soft shadow's walk, which packets go on into it.
 *
 * A packet passes over a node that none of its open samples meets. And where a node is so small,
 * as the packet sees it, that most of its leaves lie between the samples, the beam would visit
 * those for nothing. The few rays that meet such a node go through it as strays. */
#include "cpu/lanes/window.h"

#include <float.h>

/* Rays stray at a node that is expected to meet fewer of a receiver's samples than this, */
#define FEW_SAMPLES 64.0f

/* and does meet no more of a packet's rays than this. */
#define MOST_RAYS 100

GN_INLINE void read_box(const gn_branch *branch, float low[3], float high[3])
{
    for (int i = 0; i < 3; i++) {
        low[i] = branch->boxes->low[i].at[branch->box];
        high[i] = branch->boxes->high[i].at[branch->box];
    }
}

GN_INLINE void find_box_windows(const gn_penumbra *self, int packet, const gn_branch *branch,
                                gn_windows *w)
{
    float low[3], high[3];
    read_box(branch, low, high);
    gn_find_windows(self, packet, low, high, w);
}

GN_INLINE uint64_t samples_through(const gn_penumbra *self, const gn_windows *w, int packet,
                                   int lane)
{
    return self->open[packet][lane] & gn_samples_in_window(w, lane, self->fan_of[packet][lane]);
}

static bool sees_box(const gn_penumbra *self, int packet, const gn_branch *branch)
{
    gn_bits under = gn_beam_receivers_under(&self->beam, packet, &branch->boxes->keys, branch->box);
    if (!under || under & ~self->has_fan[packet])
        return under;
    gn_windows w;
    find_box_windows(self, packet, branch, &w);
    GN_EACH_BIT (lane, under)
        if (samples_through(self, &w, packet, lane))
            return true;
    return false;
}

GN_INLINE gn_stray_ray sample_ray(const gn_penumbra *self, int packet, int lane, int sample)
{
    const gn_fan *fan = self->fan_of[packet][lane];
    const gn_group *p = self->tile->position[packet];
    gn_axes axes = self->beam.frame.axes;
    float z = fan->reach[sample] * axes.sign;
    float x = fan->slope_x[sample] * z, y = fan->slope_y[sample] * z;
    quad direction = axes.z == 2   ? (quad){x, y, z}
                     : axes.z == 1 ? (quad){y, z, x}
                                   : (quad){z, x, y};
    return (gn_stray_ray){{p[0].at[lane], p[1].at[lane], p[2].at[lane]},
                          direction,
                          self->tile->query->emitter->is_distant ? FLT_MAX : 2 - GN_SHORT_OF_LIGHT,
                          (uint32_t)((packet * GN_GROUP + lane) * GN_BATCH + sample)};
}

/* A sample's number is that of its bit in `open`. */
static void start_strays(gn_penumbra *self)
{
    gn_strays_start(&self->strays, gn_penumbra_block_strays, self, self->open, self->stray_room,
                    GN_COUNT(self->stray_room));
    self->has_strays = true;
}

/* Makes strays of a packet's rays through a node, unless they turn out to be too many. */
static bool shed_samples(gn_penumbra *self, int packet, const gn_branch *branch)
{
    gn_bits under = gn_beam_receivers_under(&self->beam, packet, &branch->boxes->keys, branch->box);
    gn_penumbra_need_fans(self, packet, under);
    gn_windows w;
    find_box_windows(self, packet, branch, &w);
    uint64_t samples[GN_GROUP];
    gn_bits lanes_left = 0;
    int count = 0;
    GN_EACH_BIT (lane, under) {
        samples[lane] = samples_through(self, &w, packet, lane);
        lanes_left |= (gn_bits)(samples[lane] != 0) << lane;
        count += gn_bits_count(samples[lane]);
    }
    if (count > MOST_RAYS)
        return false;
    if (!self->has_strays)
        start_strays(self);
    while (lanes_left) {
        int lane = gn_bits_first(lanes_left), sample = gn_bits_first(samples[lane]);
        samples[lane] &= samples[lane] - 1;
        lanes_left &= lanes_left - (samples[lane] == 0);
        gn_strays_add(&self->strays, sample_ray(self, packet, lane, sample), branch->placement,
                      branch->link);
    }
    return true;
}

/* The packets that lie wholly short of a node, and see it among few samples. */
static gn_bits find_straying(const gn_penumbra *self, const gn_branch *branch)
{
    if (!branch->placement || gn_shape_is_probed(branch->placement->shape))
        return 0;
    float low[3], high[3];
    read_box(branch, low, high);
    lanes area = lanes_splat((high[0] - low[0]) * (high[1] - low[1]));
    gn_bits straying = 0;
    GN_EACH_PART (part) {
        lanes z = lanes_load(self->beam.packets.key[GN_KEY_Z].at + part);
        lanes distance = (low[2] + high[2]) / 2 - z;
        lanes per_sample = distance * distance * lanes_load(self->sample_area.at + part);
        straying |= mask_to_bits(
            lanes_less(area, per_sample * FEW_SAMPLES) & lanes_less(z, lanes_splat(low[2])), part);
    }
    return straying;
}

gn_bits gn_penumbra_narrow(gn_beam *beam, const gn_branch *branch, gn_bits packets)
{
    gn_penumbra *self = (gn_penumbra *)beam;
    if (gn_link_is_leaf(branch->link))
        return packets;
    gn_bits straying = packets & find_straying(self, branch), kept = 0;
    GN_EACH_BIT (packet, straying)
        kept |= (gn_bits)!shed_samples(self, packet, branch) << packet;
    GN_EACH_BIT (packet, packets & ~straying)
        kept |= (gn_bits)sees_box(self, packet, branch) << packet;
    return kept;
}
