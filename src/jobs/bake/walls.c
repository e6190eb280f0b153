/* Filtering blends texels that a wall stands between. Wherever neighbours differ much, a ray from
 * the darker to the brighter looks for one.
 *
 * If the darker lies inside the wall, nobody sees it, and it takes the light from outside, so no
 * shadow leaks out. Otherwise the brighter gives way, so no
 * light leaks in. A room whose faces point outward looks just like a solid block, so only shapes
 * that are too narrow or too low to be rooms count as walls. */
#include "jobs/bake/coverage.h"

#include "base/parallel.h"

#include <string.h>

#define CLEARANCE 0.02f    /* of a texel: how far rays keep off the surface, and overshoot */
#define FARTHEST_LINK 3.0f /* texels; neighbours that are further apart are of different charts */
#define FLATTEST_WALL 0.8f /* the cosine between its normal and the surface's */
#define LOWEST_ROOM 2.0f   /* texels */
#define SHADOW_EDGE 0.25f  /* of white: the least step that is worth anti-aliasing */

enum {
    BATCH = 4096,
    ROWS_A_TASK = 16,
    PROBE_THROUGH = GN_WAYS, /* two more rays measure a wall from within */
    PROBE_UP,
    PROBES
};

/* A dark texel, and what its rays found. */
typedef struct suspect {
    uint32_t texel;
    gn_locus site;
    float texel_length;
    uint8_t blocked, shut;    /* the ways on which a wall hides a bright neighbour, and any */
    gn_float4 walls[GN_WAYS]; /* the normal of each, on this side */
    int back_way;             /* one that meets a wall from behind, or -1 */
    float depth, height;      /* of that wall from within, or NaN where it is not closed */
    bool sees_front;
} suspect;

typedef struct change {
    uint32_t texel;
    bool only_darkens;
    float value[3];
} change;

typedef struct guard {
    const gn_mending *mending;
    const gn_sheet *sheet;
    uint8_t sources; /* the marks of the bright texels that are looked at */
    gn_locus_facet facet;
    suspect *suspects;
    size_t suspect_count;
    gn_ray *rays;
    gn_hit *hits;
    uint32_t *askers; /* of each ray: its suspect x PROBES + its probe */
    size_t ray_count;
    change *changes;
    size_t change_count, rim_count;
} guard;

/* NaN, which marks texels without an owner and the texture's sides, is never darker or brighter. */
static void read_row(const gn_mending *mending, size_t y, float *restrict row)
{
    size_t size = mending->texels->size;
    const gn_bake_layer layer = *mending->layer;
    row[0] = row[size + 1] = NAN;
    if (y >= size)
        memset(row, 0xFF, (size + 2) * sizeof *row);
    else if (layer.channels == 1)
        memcpy(row + 1, layer.values + y * size, size * sizeof *row);
    else
        for (size_t x = 0; x < size; x++)
            row[x + 1] = gn_layer_brightness(&layer, y * size + x);
    const uint32_t *owners = mending->texels->owners;
    for (size_t x = 0; y < size && x < size; x++)
        row[x + 1] = owners[y * size + x] == GN_NONE ? NAN : row[x + 1];
}

static void mark_row(const float *above, const float *row, const float *below, size_t size,
                     float edge, uint8_t *restrict marks)
{
    for (size_t x = 0; x < size; x++) {
        float own = row[x + 1], low = own, high = own;
        for (size_t i = x; i < x + 3; i++) {
            low = gn_lesser(above[i], gn_lesser(row[i], gn_lesser(below[i], low)));
            high = gn_greater(above[i], gn_greater(row[i], gn_greater(below[i], high)));
        }
        marks[x] = (uint8_t)((marks[x] & ~GN_TEXEL_DARK) | gn_outshines(high, own) * GN_TEXEL_DARK |
                             (gn_outshines(high, low) & (high - low > edge)) * GN_TEXEL_ON_EDGE);
    }
}

static void mark_rows(void *data, size_t task, void *scratch)
{
    const gn_mending *mending = data;
    size_t size = mending->texels->size, first = task * ROWS_A_TASK;
    float *rows[3];
    for (size_t i = 0; i < 3; i++)
        rows[i] = (float *)scratch + i * (size + 2);
    read_row(mending, first - 1, rows[0]);
    read_row(mending, first, rows[1]);
    for (size_t i = 0; i < ROWS_A_TASK && first + i < size; i++) {
        read_row(mending, first + i + 1, rows[(i + 2) % 3]);
        mark_row(rows[i % 3], rows[(i + 1) % 3], rows[(i + 2) % 3], size,
                 SHADOW_EDGE * (float)mending->layer->white, mending->marks + (first + i) * size);
    }
}

static gn_ray ray_from(const gn_sheet *sheet, gn_float4 origin, gn_float4 direction)
{
    return (gn_ray){gn_vec3_add(sheet->origin, gn_float4_to_vec3(origin)),
                    gn_float4_to_vec3(direction)};
}

static gn_float4 clear_of_surface(const gn_sheet *sheet, const gn_locus *site, float texel_length)
{
    return site->position + site->normal * (CLEARANCE * texel_length + sheet->reach * 0x1p-20f);
}

/* It overshoots both ends, since either may lie in the wall's very plane. */
gn_ray gn_walls_link(const gn_sheet *sheet, const gn_locus *from, const gn_locus *to,
                     float texel_length)
{
    gn_float4 start = clear_of_surface(sheet, from, texel_length);
    gn_float4 step = clear_of_surface(sheet, to, texel_length) - start;
    if (!(gn_float4_dot(step, step) > 0))
        step = from->normal * 0x1p-30f;
    return ray_from(sheet, start - step * (CLEARANCE / 8), step * (1 + CLEARANCE / 4));
}

bool gn_walls_block(const gn_hit *hit, gn_float4 normal)
{
    return hit->mesh != GN_NONE && hit->distance <= 1 &&
           fabsf(gn_float4_dot(gn_float4_load(hit->normal), normal)) < FLATTEST_WALL;
}

static bool is_from_behind(const gn_sheet *sheet, const gn_hit *hit)
{
    if (hit->mesh == GN_NONE || hit->instance == GN_NONE ||
        sheet->starts[hit->instance].triangle == GN_NONE)
        return false;
    gn_float4 facet = sheet->facets[sheet->starts[hit->instance].triangle + hit->triangle];
    return gn_float4_dot(facet, gn_float4_load(hit->normal)) < 0;
}

static gn_locus site_of(guard *g, uint32_t texel)
{
    const gn_coverage *texels = g->mending->texels;
    return gn_locus_find(g->sheet, texels->owners[texel], gn_texel_centre(texels, texel),
                         &g->facet);
}

static void ask(guard *g, const suspect *s, int probe, gn_ray ray)
{
    g->askers[g->ray_count] = (uint32_t)((s - g->suspects) * PROBES + probe);
    g->rays[g->ray_count++] = ray;
}

/* Looks toward the neighbours that outshine the suspect, or toward the others. */
static void ask_neighbours(guard *g, suspect *s, bool brighter)
{
    const gn_mending *m = g->mending;
    float own = gn_layer_brightness(m->layer, s->texel), farthest = FARTHEST_LINK * s->texel_length;
    for (int way = 0; way < GN_WAYS; way++) {
        uint32_t next = gn_texel_step(m->texels, s->texel, way);
        if (next == GN_NONE || gn_outshines(gn_layer_brightness(m->layer, next), own) != brighter ||
            m->texels->owners[next] == GN_NONE ||
            (brighter && (m->marks[next] & g->sources) != g->sources))
            continue;
        gn_locus other = site_of(g, next);
        gn_float4 step = other.position - s->site.position;
        if (gn_float4_dot(step, step) < farthest * farthest)
            ask(g, s, way, gn_walls_link(g->sheet, &s->site, &other, s->texel_length));
    }
}

static gn_status find_walls(guard *g)
{
    g->ray_count = 0;
    for (suspect *s = g->suspects; s < g->suspects + g->suspect_count; s++) {
        s->site = site_of(g, s->texel);
        s->texel_length = g->facet.texel_length;
        ask_neighbours(g, s, true);
    }
    GN_TRY(gn_scene_trace(g->mending->scene, g->rays, g->ray_count, g->hits));
    for (size_t i = 0; i < g->ray_count; i++) {
        suspect *s = &g->suspects[g->askers[i] / PROBES];
        int way = (int)(g->askers[i] % PROBES);
        if (!gn_walls_block(&g->hits[i], s->site.normal))
            continue;
        s->blocked |= 1 << way;
        s->shut = s->blocked;
        s->walls[way] = gn_float4_load(g->hits[i].normal);
        if (is_from_behind(g->sheet, &g->hits[i]))
            s->back_way = way;
        else
            s->sees_front = true;
    }
    return GN_OK;
}

/* Looks for the far side and the top of a wall, and for walls before the dark neighbours. */
static gn_status measure_walls(guard *g)
{
    g->ray_count = 0;
    for (suspect *s = g->suspects; s < g->suspects + g->suspect_count; s++) {
        if (s->blocked)
            ask_neighbours(g, s, false);
        if (s->back_way < 0)
            continue;
        gn_float4 start = clear_of_surface(g->sheet, &s->site, s->texel_length),
                  up = s->site.normal;
        gn_float4 wall = s->walls[s->back_way];
        ask(g, s, PROBE_THROUGH,
            ray_from(g->sheet, start, gn_float4_normalize(wall - up * gn_float4_dot(wall, up))));
        ask(g, s, PROBE_UP, ray_from(g->sheet, start, up));
    }
    GN_TRY(gn_scene_trace(g->mending->scene, g->rays, g->ray_count, g->hits));
    for (size_t i = 0; i < g->ray_count; i++) {
        suspect *s = &g->suspects[g->askers[i] / PROBES];
        uint32_t probe = g->askers[i] % PROBES;
        if (probe >= GN_WAYS) {
            *(probe == PROBE_UP ? &s->height : &s->depth) =
                is_from_behind(g->sheet, &g->hits[i]) ? g->hits[i].distance : NAN;
        } else if (gn_walls_block(&g->hits[i], s->site.normal)) {
            s->shut |= 1 << probe;
            s->walls[probe] = gn_float4_load(g->hits[i].normal);
        }
    }
    return GN_OK;
}

static void note_change(guard *g, uint32_t texel, uint32_t source, bool only_darkens)
{
    const gn_mending *m = g->mending;
    if (texel == GN_NONE || m->texels->owners[texel] == GN_NONE)
        return;
    change *made = &g->changes[g->change_count++];
    *made = (change){.texel = texel, .only_darkens = only_darkens};
    memcpy(made->value, m->layer->values + (size_t)source * m->layer->channels,
           m->layer->channels * sizeof(float));
    m->marks[texel] |= GN_TEXEL_GUARDED;
}

static void light_from_outside(guard *g, const suspect *s)
{
    const gn_mending *m = g->mending;
    uint32_t dimmest = gn_texel_step(m->texels, s->texel, s->back_way);
    for (int way = 0; way < GN_WAYS; way++) {
        uint32_t next = gn_texel_step(m->texels, s->texel, way);
        if (!(s->blocked >> way & 1))
            continue;
        m->marks[next] |= GN_TEXEL_GUARDED;
        if (gn_layer_brightness(m->layer, next) < gn_layer_brightness(m->layer, dimmest))
            dimmest = next;
    }
    note_change(g, s->texel, dimmest, false);
}

/* Where the walls on two ways differ, a room's corner may poke out between those neighbours. */
static void darken_outside(guard *g, const suspect *s)
{
    const gn_coverage *texels = g->mending->texels;
    g->mending->marks[s->texel] |= GN_TEXEL_GUARDED;
    for (int way = 0; way < GN_WAYS; way++) {
        int after = (way + 1) % GN_WAYS, straight = way % 2 ? after : way;
        if (!(s->shut >> way & 1))
            continue;
        uint32_t next = gn_texel_step(texels, s->texel, way);
        note_change(g, next, s->texel, true);
        if (!(s->shut >> after & 1) || gn_float4_dot(s->walls[way], s->walls[after]) > 0.5f)
            continue;
        note_change(g, gn_texel_step(texels, next, straight), s->texel, true);
        note_change(g, gn_texel_step(texels, gn_texel_step(texels, s->texel, after), straight),
                    s->texel, true);
    }
}

static bool is_buried(gn_enclosures enclosures, const suspect *s)
{
    if (s->back_way < 0 || enclosures == GN_BACKS_ARE_UNSEEN)
        return s->back_way >= 0;
    if (s->shut != s->blocked) /* the light would go on to a dark place beyond another wall */
        return false;
    if (s->height < LOWEST_ROOM * s->texel_length)
        return true;
    if (s->sees_front || isnan(s->depth + s->height))
        return false;
    return enclosures == GN_SHAPES_ARE_SOLID || s->depth < s->height / 2 ||
           s->height < s->depth / 20;
}

static gn_status try_suspects(guard *g)
{
    GN_TRY(find_walls(g));
    GN_TRY(measure_walls(g));
    for (const suspect *s = g->suspects; s < g->suspects + g->suspect_count; s++) {
        if (!s->blocked)
            continue;
        GN_TRY(GN_RESERVE(g->sheet->context, g->changes, g->change_count + 3 * (size_t)GN_WAYS));
        if (is_buried(g->mending->enclosures, s)) {
            light_from_outside(g, s);
        } else {
            darken_outside(g, s);
            g->rim_count += is_buried(GN_SHAPES_ARE_SOLID, s);
        }
    }
    g->suspect_count = 0;
    return GN_OK;
}

/* All changes were decided on the values as they were. Darkening has the last word. */
static void apply_changes(const guard *g, bool darkening)
{
    const gn_bake_layer *layer = g->mending->layer;
    for (const change *c = g->changes; c < g->changes + g->change_count; c++)
        for (size_t i = 0; c->only_darkens == darkening && i < layer->channels; i++) {
            float *value = &layer->values[(size_t)c->texel * layer->channels + i];
            *value = darkening ? gn_lesser(*value, c->value[i]) : c->value[i];
        }
}

static gn_status guard_layer(guard *g)
{
    const gn_coverage *texels = g->mending->texels;
    gn_context *context = g->sheet->context;
    size_t batch = gn_size_min(BATCH, texels->count);
    GN_TRY(GN_RESERVE(context, g->suspects, batch));
    GN_TRY(GN_RESERVE(context, g->rays, batch * PROBES));
    GN_TRY(GN_RESERVE(context, g->hits, batch * PROBES));
    GN_TRY(GN_RESERVE(context, g->askers, batch * PROBES));
    GN_TRY(GN_RESERVE(context, g->changes, 1));
    for (size_t i = 0; i < texels->count; i++) {
        if (!(g->mending->marks[texels->order[i]] & GN_TEXEL_DARK))
            continue;
        g->suspects[g->suspect_count++] = (suspect){.texel = texels->order[i], .back_way = -1};
        if (g->suspect_count == batch)
            GN_TRY(try_suspects(g));
    }
    GN_TRY(try_suspects(g));
    apply_changes(g, false);
    apply_changes(g, true);
    return GN_OK;
}

gn_status gn_walls_guard(const gn_mending *mending, uint8_t marks, size_t *rim_count)
{
    const gn_sheet *sheet = mending->texels->sheet;
    size_t size = mending->texels->size;
    GN_TRY(gn_parallel_for(sheet->context,
                           &(gn_loop){.body = mark_rows,
                                      .data = (void *)mending,
                                      .count = gn_divide_up(size, ROWS_A_TASK),
                                      .scratch_size = 3 * (size + 2) * sizeof(float)}));
    guard g = {mending, sheet, marks, .facet.triangle = GN_NONE};
    gn_status status = guard_layer(&g);
    *rim_count += g.rim_count;
    void *blocks[] = {g.suspects, g.rays, g.hits, g.askers, g.changes};
    for (size_t i = 0; i < GN_COUNT(blocks); i++)
        gn_release(sheet->context, blocks[i]);
    return status;
}
