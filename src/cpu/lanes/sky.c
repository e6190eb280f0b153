/* Sky light and ambient occlusion. Rays that each go their own way cost ten times as much as a
 * beam's, so all receivers share one set of directions, and each direction is a hard sun. A tile
 * stays in the cache for all of them.
 *
 * V is the weight of the directions that are open, over that of all above the horizon, times the V
 * of an open site. So a receiver with nothing in its way gets the exact answer. */
#include "base/memory.h"
#include "cpu/lanes/operations.h"
#include "cpu/lanes/tile.h"

enum {
    REMEMBERED = 512, /* directions that keep their last blocker from tile to tile */
    RUN = 256 /* directions that are summed before they join the total, to keep its digits */
};

typedef struct sky_job {
    gn_tile_kernel hard;
    const gn_sky_sample *samples;
    uint32_t count;
} sky_job;

typedef struct sums {
    gn_group whole, open;
    gn_group absorbed[3]; /* of what is open, by clear things */
} sums;

/* The hard kernel's scratch follows. */
typedef struct sky_tile {
    gn_group facing[GN_GROUP][3]; /* the normal, or else up */
    gn_group weights[GN_GROUP];   /* of the current direction */
    sums run[GN_GROUP], total[GN_GROUP];
    gn_blocker blockers[REMEMBERED];
    gn_query query;
    gn_emitter sun;
} sky_tile;

static void find_facings(sky_tile *self, const gn_tile *tile)
{
    lanes3 up = lanes3_splat(tile->query->emitter->centre);
    GN_EACH_BIT (packet, tile->packets)
        GN_EACH_PART (part)
            lanes3_store(self->facing[packet], part,
                         gn_normal_or(lanes3_load(tile->normal[packet], part), up));
}

/* Leaves wanted, of `wanted`, the receivers that face the sample. Says whether there are any. */
static bool face_sample(sky_tile *self, gn_tile *tile, const gn_bits wanted[GN_GROUP],
                        gn_sky_sample sample)
{
    lanes3 direction = lanes3_splat(sample.direction);
    tile->packets = tile->tinted = 0;
    for (int packet = 0; packet < GN_GROUP; packet++) {
        gn_bits facing = 0;
        GN_EACH_PART (part) {
            if (!wanted[packet])
                break;
            lanes cosine = lanes3_dot(lanes3_load(self->facing[packet], part), direction);
            facing |= mask_to_bits(lanes_less(lanes_splat(0), cosine), part);
            lanes_store(self->weights[packet].at + part,
                        lanes_max(cosine * sample.weight, lanes_splat(0)));
            lanes_store(tile->visibility[packet].at + part, lanes_splat(1));
        }
        tile->wanted[packet] = wanted[packet] & facing;
        tile->packets |= (gn_bits)(tile->wanted[packet] != 0) << packet;
    }
    return tile->packets;
}

GN_INLINE void add_to(gn_group *sum, int part, lanes term)
{
    lanes_store(sum->at + part, lanes_load(sum->at + part) + term);
}

static void add_sample(sky_tile *self, const gn_tile *tile)
{
    GN_EACH_BIT (packet, tile->packets)
        GN_EACH_PART (part) {
            sums *run = &self->run[packet];
            lanes weight = lanes_load(self->weights[packet].at + part);
            lanes open = weight * lanes_load(tile->visibility[packet].at + part);
            add_to(&run->whole, part, weight);
            add_to(&run->open, part, open);
            for (int channel = 0; tile->tinted >> packet & 1 && channel < 3; channel++)
                add_to(&run->absorbed[channel], part,
                       open * (1 - lanes_load(tile->tint[packet][channel].at + part)));
        }
}

static void close_run(sky_tile *self)
{
    const gn_group *run = &self->run->whole;
    gn_group *total = &self->total->whole;
    for (size_t i = 0; i < GN_GROUP * sizeof(sums) / sizeof(gn_group); i++)
        GN_EACH_PART (part)
            add_to(&total[i], part, lanes_load(run[i].at + part));
    memset(self->run, 0, sizeof self->run);
}

static void trace_samples(const sky_job *job, sky_tile *self, gn_tile *tile,
                          const gn_bits wanted[GN_GROUP])
{
    gn_blocker *last = gn_hard_blocker(self + 1);
    for (uint32_t i = 0; i < job->count; i++) {
        if (face_sample(self, tile, wanted, job->samples[i])) {
            memcpy(self->sun.centre, job->samples[i].direction, sizeof self->sun.centre);
            *last = self->blockers[i % REMEMBERED];
            job->hard.run(job->hard.data, tile, self + 1);
            self->blockers[i % REMEMBERED] = *last;
            add_sample(self, tile);
        }
        if ((i + 1) % RUN == 0 || i + 1 == job->count)
            close_run(self);
    }
}

static void set_results(const sky_tile *self, gn_tile *tile, int packet)
{
    const sums *total = &self->total[packet];
    const gn_group *facing = self->facing[packet];
    for (int lane = 0; lane < GN_GROUP; lane++)
        tile->visibility[packet].at[lane] = 1;
    GN_EACH_BIT (lane, tile->wanted[packet]) {
        float normal[] = {facing[0].at[lane], facing[1].at[lane], facing[2].at[lane]};
        float whole = total->whole.at[lane], open = total->open.at[lane];
        tile->visibility[packet].at[lane] =
            gn_sky_open_share(tile->query->emitter, normal) *
            (whole > 0 ? open / whole : (float)(self->sun.reach > 0));
        for (int channel = 0; channel < 3; channel++)
            if (total->absorbed[channel].at[lane] > 0)
                gn_tile_tint(tile, packet)[channel].at[lane] =
                    1 - total->absorbed[channel].at[lane] / open;
    }
}

static void trace_tile(const void *data, gn_tile *tile, void *scratch)
{
    const sky_job *job = data;
    sky_tile *self = scratch;
    const gn_query *query = tile->query;
    if (tile->starts_run) {
        memset(self->blockers, 0, sizeof self->blockers);
        self->sun = *query->emitter;
        self->sun.shape = GN_EMITTER_POINT;
        self->query = *query;
        self->query.emitter = &self->sun;
    }
    gn_bits wanted[GN_GROUP], packets = tile->packets;
    memcpy(wanted, tile->wanted, sizeof wanted);
    memset(self->run, 0, sizeof self->run);
    memset(self->total, 0, sizeof self->total);
    find_facings(self, tile);

    tile->query = &self->query;
    if (tile->starts_run) { /* the hard kernel must see the start, even if no sample needs it */
        tile->packets = 0;
        job->hard.run(job->hard.data, tile, self + 1);
        tile->starts_run = false;
    }
    trace_samples(job, self, tile, wanted);
    tile->query = query;
    tile->packets = packets;
    tile->tinted = 0;
    memcpy(tile->wanted, wanted, sizeof wanted);
    GN_EACH_BIT (packet, packets)
        set_results(self, tile, packet);
}

gn_status GN_TIERED(gn_trace_sky)(const gn_query *query, uint32_t samples)
{
    gn_context *context = query->world->context;
    uint32_t count = gn_sky_sample_count(query->emitter, samples);
    gn_sky_sample *list = gn_allocate(context, count, sizeof *list);
    if (!list)
        return GN_ERROR_MEMORY;
    for (uint32_t i = 0; i < count; i++)
        list[i] = gn_sky_sample_at(query->emitter, i, count);
    sky_job job = {gn_hard_kernel(), list, count};
    gn_tile_kernel kernel = {trace_tile, &job, sizeof(sky_tile) + job.hard.scratch_size,
                             .effort = count};
    gn_status status = gn_each_tile(query, &kernel);
    gn_release(context, list);
    return status;
}
