/* Turns snapped triangles into pixels. A large one tests sixteen cells, then sixteen blocks, then
 * sixteen pixels at a time (Abrash, "Rasterization on Larrabee", 2009). Small ones, which in a
 * detailed scene are nearly all, try their few blocks side by side, a triangle to a lane.
 *
 * Each step only appends to a list for the next, so that hardly a branch depends on geometry. */
#include "cpu/lanes/alpha.h"
#include "cpu/lanes/raster/setup.h"

enum {
    SMALL = 16,       /* the most pixels across the blocks of a small triangle */
    MOST_LAYERS = 32, /* that wait to be drawn; small triangles take up to (SMALL / 4)^2 */
    MOST_CELLS = 2 * GN_BIN_CELLS
};

typedef enum action {
    KEEP,
    KEEP_WHERE_SOLID,
    COUNT
} action;

/* Blocks to draw. They come in layers of sixteen, of which only some are listed. Floats hold an
 * edge's function exactly wherever it is small enough to change sign within a block. */
typedef struct block_list {
    _Alignas(64) float edges[3][MOST_LAYERS * GN_GROUP]; /* at the block's first pixel */
    float z[MOST_LAYERS * GN_GROUP];
    int32_t
        entries[(MOST_LAYERS + 1) * GN_GROUP]; /* place in a layer << 16 | block << 4 | member */
    int32_t covered[MOST_LAYERS + 1];          /* the same for whole layers that fill a cell */
} block_list;

typedef struct list_ends {
    int layers, entries, covered;
} list_ends;

typedef struct filler {
    gn_setup setup;
    block_list blocks;
    gn_bin *bin;
    const gn_shape *cutout;
    uint32_t numbers[GN_GROUP];          /* in the cutout */
    gn_vec3 corner_weights[GN_GROUP][3]; /* for the alpha test: each is a function of (x, y, 1) */
} filler;

/* Triangles over squares of pixels, one of each to a lane. */
typedef struct squares {
    int_lanes edges[3]; /* at the first pixel */
    lanes z;
    lane_mask is_touched, is_covered;
    lanes z_least, z_most;
} squares;

enum {
    EACH_MEMBER = -1
};

GN_INLINE int_lanes pick_ints(const gn_int_group *group, int member, int part)
{
    return member == EACH_MEMBER ? int_group_load(group, part) : int_lanes_splat(group->at[member]);
}

GN_INLINE lanes pick(const gn_group *group, int member, int part)
{
    return member == EACH_MEMBER ? lanes_load(group->at + part) : lanes_splat(group->at[member]);
}

GN_INLINE lanes within_range(const gn_setup *t, int member, int part, lanes z)
{
    return lanes_min(lanes_max(z, pick(&t->z_least, member, part)), pick(&t->z_most, member, part));
}

/* The squares have their first pixels at (x, y). */
GN_INLINE squares survey(const gn_setup *t, int member, int part, int_lanes x, int_lanes y,
                         int side)
{
    const int_lanes none = {0};
    const lanes zero = {0};
    squares found;
    int_lanes best = (pick_ints(&t->right, member, part) - x) |
                     (pick_ints(&t->bottom, member, part) - y) |
                     (x + (side - 1) - pick_ints(&t->left, member, part)) |
                     (y + (side - 1) - pick_ints(&t->top, member, part));
    int_lanes worst = none;
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        int_lanes a = pick_ints(&t->a[i], member, part), b = pick_ints(&t->b[i], member, part);
        int_lanes rise = int_lanes_max(a, none) + int_lanes_max(b, none);
        found.edges[i] = pick_ints(&t->c[i], member, part) + a * x + b * y;
        best |= found.edges[i] + (side - 1) * rise;
        worst |= found.edges[i] + (side - 1) * (a + b - rise);
    }
    found.is_touched = int_lanes_at_most(none, best);
    found.is_covered = int_lanes_at_most(none, worst);

    lanes across = pick(&t->z_across, member, part), down = pick(&t->z_down, member, part);
    found.z = across * (lanes_from_ints(x) - pick(&t->x, member, part)) +
              down * (lanes_from_ints(y) - pick(&t->y, member, part)) + pick(&t->z, member, part);
    float last = (float)(side - 1);
    found.z_least = within_range(
        t, member, part, found.z + (last * lanes_min(across, zero) + last * lanes_min(down, zero)));
    found.z_most = within_range(
        t, member, part, found.z + (last * lanes_max(across, zero) + last * lanes_max(down, zero)));
    return found;
}

/* Where the members of a group lie in its square. */
GN_INLINE int_lanes lane_columns(int part)
{
    return (int_lanes_count() + part) & 3;
}

GN_INLINE int_lanes lane_rows(int part)
{
    return (int_lanes_count() + part) >> 2;
}

GN_INLINE void add_counts(gn_int_group *counts, int part, lane_mask where, int32_t weight)
{
    int_lanes old = int_group_load(counts, part);
    int_group_store(counts, part, int_lanes_select(where, old + weight, old));
}

/* Olano and Greer's weights (1997), which are right in perspective and whatever was clipped. */
static void set_up_alpha_test(filler *f, const gn_batch *batch, int member, int source)
{
    gn_vec3 corners[3];
    for (int i = 0; i < 3; i++) {
        gn_homogeneous p = gn_batch_corner(batch, source, i);
        corners[i] = (gn_vec3){p.x, p.y, p.w};
    }
    for (int i = 0; i < 3; i++)
        f->corner_weights[member][i] = gn_vec3_cross(corners[(i + 1) % 3], corners[(i + 2) % 3]);
    f->numbers[member] = batch->first + (uint32_t)source;
}

static gn_bits solid_pixels(const filler *f, size_t member, int block, gn_bits pixels)
{
    const gn_vec3 *weights = f->corner_weights[member];
    int left = (block & 0xf0) + (block & 3) * 4, top = (block >> 4 & 0xf0) + (block & 12);
    gn_group u = {{0}}, v = {{0}};
    GN_EACH_BIT (pixel, pixels) {
        gn_vec3 at = {left + (pixel & 3), top + (pixel >> 2), 1};
        double second = gn_vec3_dot(weights[1], at), third = gn_vec3_dot(weights[2], at);
        double sum = gn_vec3_dot(weights[0], at) + second + third;
        u.at[pixel] = (float)(second / sum);
        v.at[pixel] = (float)(third / sum);
        pixels &= ~((gn_bits)(sum == 0) << pixel);
    }
    gn_bits solid = 0;
    GN_EACH_PART (part)
        solid |= gn_solid_at(f->cutout, f->numbers[member], lanes_load(u.at + part),
                             lanes_load(v.at + part), lanes_of_part(pixels, part))
                 << part;
    return solid;
}

/* From a block's first pixel to each. */
GN_INLINE lanes z_steps(const gn_setup *t, size_t member, int part)
{
    return t->z_across.at[member] * lanes_from_ints(lane_columns(part)) +
           t->z_down.at[member] * lanes_from_ints(lane_rows(part));
}

GN_INLINE void draw_block(const filler *f, gn_bin *bin, uint32_t entry, action what)
{
    const gn_setup *t = &f->setup;
    size_t member = entry % GN_GROUP, block = (entry & 0xffff) >> 4, place = entry >> 16;
    GN_EACH_PART (part) {
        lanes x = lanes_from_ints(lane_columns(part)), y = lanes_from_ints(lane_rows(part));
        lanes edges[3];
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++)
            edges[i] = lanes_mul_add(lanes_splat(t->edge_across[i].at[member]), x,
                                     lanes_mul_add(lanes_splat(t->edge_down[i].at[member]), y,
                                                   lanes_splat(f->blocks.edges[i][place])));
        lane_mask is_covered = lanes_at_most((lanes){0}, lanes_min3(edges[0], edges[1], edges[2]));
        float *pixels = ((gn_group *)bin->nearness)[block].at + part;
        lanes z = f->blocks.z[place] + z_steps(t, member, part), old = lanes_load(pixels);
        if (what == COUNT)
            z = within_range(t, (int)member, part, z);
        if (what != KEEP)
            is_covered &= lanes_less(old, z);
        if (what == KEEP_WHERE_SOLID)
            is_covered = mask_from_bits(
                solid_pixels(f, member, (int)block, mask_to_bits(is_covered, part)), part);
        if (what == COUNT)
            add_counts((gn_int_group *)bin->stencil->pixels + block, part, is_covered,
                       t->weights.at[member]);
        else
            lanes_store(pixels, lanes_select(is_covered, lanes_max(z, old), old));
    }
    if (what != COUNT)
        bin->is_stale[block / GN_GROUP] = true;
}

GN_INLINE void keep_cell(const filler *f, gn_bin *bin, uint32_t entry)
{
    size_t cell = (entry & 0xffff) >> 8;
    const float *z = f->blocks.z + (entry >> 16);
    GN_EACH_PART (part) {
        lanes steps = z_steps(&f->setup, entry % GN_GROUP, part);
#pragma GCC unroll 16
        for (int block = 0; block < GN_GROUP; block++) {
            float *pixels = bin->nearness[cell][block].at + part;
            lanes_store(pixels, lanes_max(z[block] + steps, lanes_load(pixels)));
        }
    }
    bin->is_stale[cell] = true;
}

GN_INLINE void draw_blocks(const filler *f, list_ends *ends, action what)
{
    gn_bin *bin = f->bin;
    for (int i = 0; what == KEEP && i < ends->covered; i++)
        keep_cell(f, bin, (uint32_t)f->blocks.covered[i]);
    for (int i = 0; i < ends->entries; i++)
        draw_block(f, bin, (uint32_t)f->blocks.entries[i], what);
    *ends = (list_ends){0};
}

/* Stores one part of the next layer, and gives its entries. */
GN_INLINE int_lanes store_layer(filler *f, const list_ends *ends, int part, const squares *found,
                                int_lanes blocks, int_lanes members)
{
    int place = ends->layers * GN_GROUP + part;
    for (int i = 0; i < 3; i++)
        lanes_store(f->blocks.edges[i] + place, lanes_from_ints(found->edges[i]));
    lanes_store(f->blocks.z + place, found->z);
    return (int_lanes_count() + place) << 16 | blocks << 4 | members;
}

GN_INLINE void list_layer(filler *f, list_ends *ends, const gn_int_group *entries, gn_bits chosen)
{
    ends->entries += int_group_pack(entries, chosen, f->blocks.entries + ends->entries);
    ends->layers++;
}

/* Those whose pixels reach `length` past the start of their first block. */
GN_INLINE gn_bits reaching(const gn_int_group *low, const gn_int_group *high, int length)
{
    gn_bits members = 0;
    GN_EACH_PART (part)
        members |=
            mask_to_bits(int_lanes_at_most((int_group_load(low, part) & -GN_BLOCK_SIDE) + length,
                                           int_group_load(high, part)),
                         part);
    return members;
}

/* Lists, for each of `members`, the block that is `across` and `down` pixels from its first. */
GN_INLINE void list_small(filler *f, list_ends *ends, gn_bits members, int across, int down)
{
    const gn_setup *t = &f->setup;
    gn_int_group entries;
    gn_bits touched = 0;
    GN_EACH_PART (part) {
        int_lanes x = (int_group_load(&t->left, part) + across) & (GN_BIN_SIDE - GN_BLOCK_SIDE);
        int_lanes y = (int_group_load(&t->top, part) + down) & (GN_BIN_SIDE - GN_BLOCK_SIDE);
        squares found = survey(t, EACH_MEMBER, part, x, y, GN_BLOCK_SIDE);
        int_lanes blocks = (y & 0xf0) << 4 | (x & 0xf0) | (y & 12) | (x & 12) >> 2;
        int_group_store(&entries, part,
                        store_layer(f, ends, part, &found, blocks, int_lanes_count() + part));
        touched |= mask_to_bits(found.is_touched, part);
    }
    list_layer(f, ends, &entries, touched & members);
}

GN_INLINE void list_all_small(filler *f, list_ends *ends, gn_bits tall)
{
    const gn_setup *t = &f->setup;
    for (int down = 0; tall; down += GN_BLOCK_SIDE, tall &= reaching(&t->top, &t->bottom, down)) {
        gn_bits wide = tall;
        for (int across = 0; wide;
             across += GN_BLOCK_SIDE, wide &= reaching(&t->left, &t->right, across))
            list_small(f, ends, wide, across, down);
    }
}

/* Lists the blocks of one cell of a large triangle. */
GN_INLINE void list_cell(filler *f, list_ends *ends, int member, int cell, action what)
{
    gn_bin *bin = f->bin;
    gn_int_group entries;
    gn_bits touched = 0, covered = 0;
    GN_EACH_PART (part) {
        int_lanes x = (cell & 15) * GN_CELL_SIDE + lane_columns(part) * GN_BLOCK_SIDE;
        int_lanes y = (cell >> 4) * GN_CELL_SIDE + lane_rows(part) * GN_BLOCK_SIDE;
        squares found = survey(&f->setup, member, part, x, y, GN_BLOCK_SIDE);
        found.is_touched &= lanes_less(lanes_load(bin->block_least[cell].at + part), found.z_most);
        if (what == COUNT) {
            lanes most = lanes_load(bin->stencil->block_most[cell].at + part);
            found.is_covered &= lanes_less(most, found.z_least);
            add_counts(&bin->stencil->blocks[cell], part, found.is_covered,
                       f->setup.weights.at[member]);
        }
        int_group_store(&entries, part,
                        store_layer(f, ends, part, &found,
                                    cell * GN_GROUP + part + int_lanes_count(),
                                    int_lanes_splat(member)));
        touched |= mask_to_bits(found.is_touched, part);
        covered |= mask_to_bits(found.is_covered, part);
    }
    if (what == KEEP) {
        bool is_whole = (covered == GN_WHOLE_GROUP) & (touched != 0);
        f->blocks.covered[ends->covered] = ends->layers * GN_GROUP << 16 | cell << 8 | member;
        ends->covered += is_whole;
        touched &= is_whole - 1u;
    }
    list_layer(f, ends, &entries, what == COUNT ? touched & ~covered : touched);
}

/* Appends cell << 4 | member for each cell where a large triangle may pass, and gives how many. */
GN_INLINE int find_cells(const filler *f, int member, int32_t *cells)
{
    const gn_setup *t = &f->setup;
    const int last = GN_GROUP - 4;
    int count = 0;
    for (int row = t->top.at[member] >> 4; row <= t->bottom.at[member] >> 4; row += 4)
        for (int column = t->left.at[member] >> 4; column <= t->right.at[member] >> 4;
             column += 4) {
            /* Four by four cells, moved back where they would leave the bin. */
            int left = column < last ? column : last, top = row < last ? row : last;
            gn_int_group entries;
            gn_bits touched = 0;
            GN_EACH_PART (part) {
                int_lanes x = left + lane_columns(part), y = top + lane_rows(part);
                squares found =
                    survey(t, member, part, x * GN_CELL_SIDE, y * GN_CELL_SIDE, GN_CELL_SIDE);
                lanes least = lanes_load_quads(
                    (const char *)&f->bin->cell_least[top + part / 4].at[left], sizeof(gn_group));
                lane_mask is_new = int_lanes_at_most((int_lanes){0}, (x - column) | (y - row));
                touched |=
                    mask_to_bits(found.is_touched & is_new & lanes_less(least, found.z_most), part);
                int_group_store(&entries, part, y << 8 | x << 4 | member);
            }
            count += int_group_pack(&entries, touched, cells + count);
        }
    return count;
}

GN_INLINE void fill(filler *f, gn_bits members, action what)
{
    const gn_setup *t = &f->setup;
    list_ends ends = {0};
    gn_bits large =
        members & (reaching(&t->left, &t->right, SMALL) | reaching(&t->top, &t->bottom, SMALL));
    list_all_small(f, &ends, members & ~large);
    do {
        int32_t cells[MOST_CELLS + GN_GROUP];
        int count = 0;
        for (; large && count <= MOST_CELLS - GN_BIN_CELLS; large &= large - 1)
            count += find_cells(f, gn_bits_first(large), cells + count);
        int done = 0;
        do {
            for (; done < count && ends.layers < MOST_LAYERS; done++)
                list_cell(f, &ends, cells[done] & 15, cells[done] >> 4, what);
            draw_blocks(f, &ends, what);
        } while (done < count);
    } while (large);
}

void gn_bin_fill(gn_bin *bin, const gn_batch *batch, const gn_snapped *snapped, gn_bits members)
{
    filler f;
    members &= gn_setup_bounds(&f.setup, snapped, bin->used);
    if (!members)
        return;
    gn_bits wanted = 0;
    GN_EACH_PART (part)
        wanted |= gn_setup_planes(&f.setup, snapped, batch->turns, part);
    members &= wanted;
    f.bin = bin;
    f.cutout = batch->cutout;
    if (bin->stencil) {
        gn_setup_counting(&f.setup, bin->stencil);
        fill(&f, members, COUNT);
    } else if (batch->cutout) {
        GN_EACH_BIT (member, members)
            set_up_alpha_test(&f, batch, member, snapped->sources.at[member]);
        fill(&f, members, KEEP_WHERE_SOLID);
    } else {
        fill(&f, members, KEEP);
    }
}
