/* For techniques that work in plain C: receivers out of a query, and a mask of shadow into it. */
#include "cpu/lanes/operations.h"
#include "cpu/lanes/polygons/sheaf.h"

typedef struct reading {
    gn_leeway leeway;
    gn_receiver *receivers;
    bool *wanted;
} reading;

GN_INLINE size_t place_of(const gn_tile *tile, int packet, int lane)
{
    size_t x, y;
    gn_tile_locate(tile, packet, lane, &x, &y);
    return y * tile->query->receivers.width + x;
}

static void read_tile(const void *data, gn_tile *tile, void *scratch)
{
    (void)scratch;
    const reading *job = data;
    GN_EACH_BIT (packet, tile->packets) {
        const gn_group *p = tile->position[packet], *n = tile->normal[packet];
        gn_group leeway;
        GN_EACH_PART (part)
            lanes_store(leeway.at + part, gn_leeway_at(&job->leeway, lanes3_load(p, part)));
        GN_EACH_BIT (i, tile->wanted[packet]) {
            size_t place = place_of(tile, packet, i);
            job->wanted[place] = true;
            job->receivers[place] = (gn_receiver){{p[0].at[i], p[1].at[i], p[2].at[i]},
                                                  {n[0].at[i], n[1].at[i], n[2].at[i]},
                                                  leeway.at[i]};
        }
    }
}

gn_status GN_TIERED(gn_read_receivers)(const gn_query *query, gn_receiver *receivers, bool *wanted)
{
    memset(wanted, 0, query->receivers.width * query->receivers.height * sizeof *wanted);
    reading job = {gn_leeway_of(query), receivers, wanted};
    return gn_each_tile(query, &(gn_tile_kernel){read_tile, .data = &job});
}

static void write_tile(const void *data, gn_tile *tile, void *scratch)
{
    (void)scratch;
    const bool *is_shaded = data;
    GN_EACH_BIT (packet, tile->packets) {
        gn_bits dark = ~gn_packet_facing(tile, packet);
        GN_EACH_BIT (lane, tile->wanted[packet] & ~dark)
            dark |= (gn_bits)is_shaded[place_of(tile, packet, lane)] << lane;
        gn_tile_darken(tile, packet, tile->wanted[packet] & dark);
    }
}

gn_status GN_TIERED(gn_write_shade)(const gn_query *query, const bool *is_shaded)
{
    return gn_each_tile(query, &(gn_tile_kernel){write_tile, .data = is_shaded});
}
