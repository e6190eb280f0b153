/* Finds which triangles are neighbours, by where their corners lie, whatever their indices say. */
#include "jobs/bake/sheet.h"

#include <string.h>

enum {
    WELD_BITS = 20,     /* vertices in one cell of so fine a grid are one */
    LONGEST_SEARCH = 64 /* of the edges at a vertex */
};

/* Triangles that meet more sharply than this cosine share neither a chart nor their light. */
#define LEAST_TWIN_COSINE 0.1f

/* The odd offset keeps round coordinates, which rounding may have split, off the cells' sides. */
static uint64_t cell_of(const gn_sheet *sheet, size_t vertex)
{
    const double half = 1 << (WELD_BITS - 1), scale = half / sheet->reach;
    uint64_t cell = 0;
    for (size_t axis = 0; axis < 3; axis++)
        cell = cell << (WELD_BITS + 1) |
               (uint64_t)(int64_t)(sheet->positions[3 * vertex + axis] * scale + half + 0.618);
    return cell;
}

gn_status gn_sheet_weld(gn_sheet *sheet)
{
    GN_TRY(GN_RESERVE(sheet->context, sheet->welds, sheet->vertex_count));
    int bits = 4;
    while ((size_t)1 << bits < 2 * sheet->vertex_count)
        bits++;
    size_t mask = ((size_t)1 << bits) - 1;
    uint32_t *table = gn_allocate(sheet->context, mask + 1, sizeof *table);
    if (!table)
        return GN_ERROR_MEMORY;
    memset(table, 0xFF, (mask + 1) * sizeof *table);
    for (uint32_t vertex = 0; vertex < sheet->vertex_count; vertex++) {
        uint64_t cell = cell_of(sheet, vertex);
        size_t slot = (cell ^ cell >> 29) * 0x9E3779B97F4A7C15u >> (64 - bits);
        while (table[slot] != GN_NONE && cell_of(sheet, table[slot]) != cell)
            slot = (slot + 1) & mask;
        if (table[slot] == GN_NONE)
            table[slot] = vertex;
        sheet->welds[vertex] = table[slot];
    }
    gn_release(sheet->context, table);
    return GN_OK;
}

/* Each edge is listed at its end that has fewer corners, so the hub of a large fan costs no more.
 * Those at vertex v are edges[starts[v]] up to edges[starts[v + 1]]. */
typedef struct fans {
    const gn_sheet *sheet;
    uint32_t *corner_counts, *starts, *edges;
} fans;

static uint32_t listed_end(const fans *all, uint32_t edge)
{
    uint32_t from = gn_edge_origin(all->sheet, edge);
    uint32_t to = gn_edge_origin(all->sheet, gn_edge_next(edge));
    if (all->corner_counts[from] == all->corner_counts[to])
        return from < to ? from : to;
    return all->corner_counts[from] < all->corner_counts[to] ? from : to;
}

/* Release `corner_counts` when done. */
static gn_status list_fans(const gn_sheet *sheet, fans *all)
{
    uint32_t count = 3 * (uint32_t)sheet->triangle_count;
    uint32_t *block =
        gn_allocate_zeroed(sheet->context, 2 * sheet->vertex_count + 1 + count, sizeof *block);
    if (!block)
        return GN_ERROR_MEMORY;
    *all = (fans){sheet, block, block + sheet->vertex_count, block + 2 * sheet->vertex_count + 1};
    for (uint32_t edge = 0; edge < count; edge++)
        all->corner_counts[gn_edge_origin(sheet, edge)]++;
    for (uint32_t edge = 0; edge < count; edge++)
        all->starts[listed_end(all, edge)]++;
    for (size_t vertex = 0; vertex < sheet->vertex_count; vertex++)
        all->starts[vertex + 1] += all->starts[vertex];
    for (uint32_t edge = count; edge--;)
        all->edges[--all->starts[listed_end(all, edge)]] = edge;
    return GN_OK;
}

/* Lists the edges of other triangles with an area that join the same two vertices, either way. */
static size_t find_coincident(const fans *all, uint32_t edge, uint32_t others[LONGEST_SEARCH])
{
    const gn_sheet *sheet = all->sheet;
    uint32_t ends = gn_edge_origin(sheet, edge) ^ gn_edge_origin(sheet, gn_edge_next(edge));
    uint32_t vertex = listed_end(all, edge), first = all->starts[vertex];
    size_t count = 0;
    for (uint32_t i = first; ends && i < all->starts[vertex + 1] && i < first + LONGEST_SEARCH;
         i++) {
        uint32_t other = all->edges[i];
        if ((gn_edge_origin(sheet, other) ^ gn_edge_origin(sheet, gn_edge_next(other))) == ends &&
            other / 3 != edge / 3 && gn_sheet_has_area(sheet, other / 3))
            others[count++] = other;
    }
    return count;
}

static void pair(uint32_t *partners, uint32_t edge, uint32_t other)
{
    partners[edge] = other;
    partners[other] = edge;
}

static void find_mate(const fans *all, uint32_t edge, uint32_t *mates)
{
    uint32_t others[LONGEST_SEARCH];
    if (find_coincident(all, edge, others) == 1 && mates[others[0]] == GN_NONE)
        pair(mates, edge, others[0]);
}

/* Of the free edges that run the other way, takes the one on which the surface bends least. */
static void find_twin(const fans *all, uint32_t edge, uint32_t *twins)
{
    const gn_sheet *sheet = all->sheet;
    uint32_t others[LONGEST_SEARCH], best = GN_NONE;
    float best_cosine = LEAST_TWIN_COSINE;
    for (size_t i = 0, count = find_coincident(all, edge, others); i < count; i++) {
        float cosine = gn_float4_dot(sheet->facets[edge / 3], sheet->facets[others[i] / 3]);
        if (cosine > best_cosine && twins[others[i]] == GN_NONE &&
            gn_edge_origin(sheet, others[i]) != gn_edge_origin(sheet, edge)) {
            best_cosine = cosine;
            best = others[i];
        }
    }
    if (best != GN_NONE)
        pair(twins, edge, best);
}

static gn_status pair_edges(const gn_sheet *sheet,
                            void (*find)(const fans *all, uint32_t edge, uint32_t *partners),
                            uint32_t *partners)
{
    fans all;
    GN_TRY(list_fans(sheet, &all));
    memset(partners, 0xFF, 3 * sheet->triangle_count * sizeof *partners);
    for (uint32_t edge = 0; edge < 3 * sheet->triangle_count; edge++)
        if (partners[edge] == GN_NONE && gn_sheet_has_area(sheet, edge / 3))
            find(&all, edge, partners);
    gn_release(sheet->context, all.corner_counts);
    return GN_OK;
}

gn_status gn_sheet_find_mates(const gn_sheet *sheet, uint32_t *mates)
{
    return pair_edges(sheet, find_mate, mates);
}

gn_status gn_sheet_connect(gn_sheet *sheet)
{
    GN_TRY(GN_RESERVE(sheet->context, sheet->twins, 3 * sheet->triangle_count));
    GN_TRY(GN_RESERVE(sheet->context, sheet->uvs, 3 * sheet->triangle_count));
    return pair_edges(sheet, find_twin, sheet->twins);
}
