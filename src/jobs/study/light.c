/* A raster's cells are swept, and all else is traced. Each parcel is fetched once for a batch. */
#include "jobs/study/light.h"

#include "base/lanes.h"
#include "base/memory.h"
#include "device/bundle.h"

#include <string.h>

size_t gn_light_finder_cost(const gn_site *site, bool is_swept)
{
    size_t covers = site->canopy_top.read ? 2 : 1;
    size_t traced = is_swept ? site->scene != NULL : covers + 1;
    return GN_GLANCES * (covers + 32 * traced) / 8;
}

void gn_light_finder_release(gn_light_finder *finder)
{
    gn_context *context = finder->parcels->context;
    for (gn_cover cover = 0; cover < GN_COVER_COUNT; cover++) {
        gn_release(context, finder->bits[cover]);
        gn_release(context, finder->values[cover]);
    }
    gn_release(context, finder->spare);
}

static gn_vec3 toward_in_site(const gn_crowd *crowd, const gn_glance *glance)
{
    gn_transform axes = gn_footing_axes(&crowd->region.footing);
    return gn_transform_vector(&axes, glance->direction);
}

/* The room for all of a batch is claimed with its first glance, and so never moves under one. */
static gn_status claim_values(gn_light_finder *finder, const gn_crowd *crowd, gn_cover cover,
                              size_t index)
{
    GN_TRY(
        GN_RESERVE(finder->parcels->context, finder->values[cover], finder->count * crowd->count));
    finder->glances[index].traced[cover] = finder->values[cover] + index * crowd->count;
    return GN_OK;
}

/* Meshes are traced for all glances or none, so that every crowd has the same bundles of suns. */
static uint64_t all_glances(const gn_light_finder *finder)
{
    return ((uint64_t)1 << finder->count) - 1;
}

/* Traces the glances in a set. Those that have met another scene already go by way of `spare`. */
static gn_status trace(gn_light_finder *finder, const gn_crowd *crowd, const gn_scene *scene,
                       gn_cover cover, uint64_t chosen)
{
    gn_vec3 directions[GN_GLANCES] = {0};
    float *outputs[GN_GLANCES] = {0};
    size_t count = 0;
    GN_EACH_BIT (i, chosen) {
        bool is_first = !finder->glances[i].traced[cover];
        GN_TRY(is_first ? claim_values(finder, crowd, cover, i)
                        : GN_RESERVE(finder->parcels->context, finder->spare,
                                     finder->count * crowd->count));
        directions[count] = toward_in_site(crowd, &finder->glances[i]);
        outputs[count++] =
            is_first ? finder->glances[i].traced[cover] : finder->spare + i * crowd->count;
    }
    GN_TRY(gn_scene_query_suns(scene, &crowd->points, directions, outputs, count));
    count = 0;
    GN_EACH_BIT (i, chosen) {
        float *values = finder->glances[i].traced[cover], *more = outputs[count++];
        for (size_t j = 0; more != values && j < crowd->count; j++)
            values[j] *= more[j];
    }
    return GN_OK;
}

/* Receivers that nothing can shade still have their backs to some directions. */
static gn_status face(gn_light_finder *finder, const gn_crowd *crowd, size_t index)
{
    GN_TRY(claim_values(finder, crowd, GN_COVER_SOLID, index));
    gn_vec3 toward = toward_in_site(crowd, &finder->glances[index]);
    for (size_t i = 0; i < crowd->count; i++) {
        gn_vec3 normal = gn_vec3_from_floats(crowd->points.normals + 3 * i);
        bool is_bare = !(gn_vec3_dot(normal, normal) > 0);
        finder->glances[index].traced[GN_COVER_SOLID][i] =
            is_bare || gn_vec3_dot(normal, toward) > 0 ? 1.0f : 0.0f;
    }
    return GN_OK;
}

/* A batch's rays in the grid's columns and rows. */
typedef struct rays {
    gn_bounds starts, covered;
    gn_vec3 toward[GN_GLANCES];
    double lengths[GN_GLANCES];
} rays;

static void aim(const gn_light_finder *finder, const gn_crowd *crowd, rays *aimed)
{
    const gn_grid *grid = &finder->parcels->site->grid;
    const gn_footing *footing = &crowd->region.footing;
    gn_transform axes = gn_grid_axes(grid), to_cells = gn_transform_invert(&axes);
    gn_bounds starts = gn_transform_bounds(&to_cells, crowd->bounds);
    aimed->starts = aimed->covered = gn_bounds_widen(starts, 1);
    for (size_t i = 0; i < finder->count; i++) {
        gn_vec3 toward = aimed->toward[i] =
            gn_grid_direction(grid, footing, finder->glances[i].direction);
        double length = aimed->lengths[i] =
            gn_footing_reach(footing, toward.z, finder->parcels->highest - starts.min.z);
        aimed->covered =
            gn_bounds_union(aimed->covered, gn_bounds_move(aimed->starts, toward, length));
    }
}

static gn_sweep sweep_of(const gn_crowd *crowd, const rays *aimed, size_t index, uint16_t *lit)
{
    return (gn_sweep){aimed->toward[index], gn_footing_curve(&crowd->region.footing), lit};
}

/* Foliage starts from what solids have left, since it need not be looked for in their shade. */
static gn_status claim_bits(gn_light_finder *finder, const gn_crowd *crowd, gn_cover cover,
                            size_t index)
{
    gn_glance *glance = &finder->glances[index];
    size_t words = gn_relief_words(crowd->relief);
    if (glance->swept[cover])
        return GN_OK;
    GN_TRY(GN_RESERVE(finder->parcels->context, finder->bits[cover], finder->count * words));
    uint16_t *bits = finder->bits[cover] + index * words;
    if (glance->swept[GN_COVER_SOLID])
        memcpy(bits, glance->swept[GN_COVER_SOLID], words * sizeof *bits);
    else
        memset(bits, 0xff, words * sizeof *bits);
    glance->swept[cover] = bits;
    return GN_OK;
}

static gn_status shade_by_parcel(gn_light_finder *finder, const gn_crowd *crowd, const rays *aimed,
                                 gn_parcel *parcel)
{
    gn_parcels *parcels = finder->parcels;
    gn_bounds box = gn_cells_box(parcel->cells, -INFINITY, parcel->highest);
    uint64_t chosen = 0;
    for (size_t i = 0; i < finder->count; i++)
        chosen |= (uint64_t)gn_can_shade(aimed->starts, box, aimed->toward[i], aimed->lengths[i])
                  << i;
    if (!chosen)
        return GN_OK;
    if (!crowd->relief) {
        GN_TRY(gn_parcel_hold_scene(parcels, parcel, &crowd->region));
        return trace(finder, crowd, parcel->scene, parcel->cover,
                     parcel->cover == GN_COVER_FOLIAGE ? all_glances(finder) : chosen);
    }
    gn_sweep sweeps[GN_GLANCES];
    gn_sweep_pass pass = {parcels->context, &parcel->relief, crowd->relief, sweeps, 0};
    GN_EACH_BIT (i, chosen) {
        GN_TRY(claim_bits(finder, crowd, parcel->cover, i));
        sweeps[pass.count++] = sweep_of(crowd, aimed, i, finder->glances[i].swept[parcel->cover]);
    }
    GN_TRY(gn_parcel_hold_relief(parcels, parcel));
    return gn_relief_sweep(&pass);
}

/* Nearer parcels come first, since they leave fewer rays for the others. */
static gn_status shade_by_cover(gn_light_finder *finder, const gn_crowd *crowd, const rays *aimed,
                                gn_parcel *all)
{
    const gn_parcels *parcels = finder->parcels;
    gn_cells range = gn_parcels_in_box(parcels, aimed->covered);
    gn_vec3 toward = aimed->toward[finder->count / 2];
    for (size_t y = 0; y < range.rows; y++)
        for (size_t x = 0; x < range.columns; x++) {
            size_t column = range.column + (toward.x > 0 ? x : range.columns - 1 - x);
            size_t row = range.row + (toward.y > 0 ? y : range.rows - 1 - y);
            gn_parcel *parcel = &all[row * parcels->columns + column];
            if (parcel->highest > aimed->starts.min.z)
                GN_TRY(shade_by_parcel(finder, crowd, aimed, parcel));
        }
    return GN_OK;
}

static gn_status shade_by_rasters(gn_light_finder *finder, const gn_crowd *crowd)
{
    rays aimed;
    aim(finder, crowd, &aimed);
    for (gn_cover cover = 0; cover < GN_COVER_COUNT; cover++)
        if (finder->parcels->all[cover])
            GN_TRY(shade_by_cover(finder, crowd, &aimed, finder->parcels->all[cover]));

    gn_sweep sweeps[GN_COVER_COUNT * GN_GLANCES];
    gn_sweep_pass pass = {finder->parcels->context, NULL, crowd->relief, sweeps, 0};
    for (size_t i = 0; i < finder->count; i++)
        for (gn_cover cover = 0; cover < GN_COVER_COUNT; cover++)
            if (finder->glances[i].swept[cover])
                sweeps[pass.count++] = sweep_of(crowd, &aimed, i, finder->glances[i].swept[cover]);
    return pass.count ? gn_relief_sort_bits(&pass) : GN_OK;
}

static bool can_scene_shade(const gn_light_finder *finder, const gn_crowd *crowd)
{
    gn_bounds casters = gn_scene_bounds(finder->parcels->site->scene);
    for (size_t i = 0; i < finder->count; i++)
        if (gn_can_shade(crowd->bounds, casters, toward_in_site(crowd, &finder->glances[i]),
                         INFINITY))
            return true;
    return false;
}

gn_status gn_find_light(gn_light_finder *finder, const gn_crowd *crowd)
{
    const gn_scene *scene = finder->parcels->site->scene;
    for (size_t i = 0; i < finder->count; i++)
        finder->glances[i] = (gn_glance){.direction = finder->glances[i].direction};
    if (finder->count == 0 || gn_bounds_is_empty(crowd->bounds))
        return GN_OK;
    if (finder->parcels->highest > -INFINITY)
        GN_TRY(shade_by_rasters(finder, crowd));
    if (scene && can_scene_shade(finder, crowd))
        return trace(finder, crowd, scene, GN_COVER_SOLID, all_glances(finder));
    for (size_t i = 0; crowd->points.normals && i < finder->count; i++)
        if (!finder->glances[i].traced[GN_COVER_SOLID])
            GN_TRY(face(finder, crowd, i));
    return GN_OK;
}

/* Writes, for each bit, 1 if it is set and `unset` if not; or multiplies by that. */
GN_INLINE void spread_bits(const uint16_t *bits, size_t count, float unset, bool multiplies,
                           float *values)
{
#define FOUR(i)                                                                                    \
    {                                                                                              \
        (i) & 1, (i) >> 1 & 1, (i) >> 2 & 1, (i) >> 3                                              \
    }
#define SIXTEEN(i) FOUR(i), FOUR((i) + 1), FOUR((i) + 2), FOUR((i) + 3)
    static const float nibbles[16][4] = {SIXTEEN(0), SIXTEEN(4), SIXTEEN(8), SIXTEEN(12)};
    for (size_t i = 0; i < count; i += GN_GROUP)
        for (size_t part = 0; part < GN_GROUP; part += 4) {
            quad four = quad_load(nibbles[bits[i / GN_GROUP] >> part & 15]);
            if (multiplies)
                four = quad_load(values + i + part) * quad_max(four, unset - (quad){0});
            memcpy(values + i + part, &four, sizeof four);
        }
}

const float *gn_glance_read(const gn_light_finder *finder, const gn_glance *glance,
                            const gn_crowd *crowd, size_t span, size_t count, float *restrict room)
{
    size_t first = span * crowd->span;
    size_t word = crowd->relief ? span * gn_relief_line_words(crowd->relief, 0) : 0;
    const float *solid = glance->traced[GN_COVER_SOLID],
                *foliage = glance->traced[GN_COVER_FOLIAGE];
    float through = (float)finder->parcels->site->canopy_transmittance;
    if (solid && !foliage && !crowd->relief)
        return solid + first;

    if (glance->swept[GN_COVER_SOLID])
        spread_bits(glance->swept[GN_COVER_SOLID] + word, count, 0, false, room);
    else
        for (size_t i = 0; i < count + GN_GROUP - 1 - (count - 1) % GN_GROUP; i++)
            room[i] = 1;
    if (glance->swept[GN_COVER_FOLIAGE])
        spread_bits(glance->swept[GN_COVER_FOLIAGE] + word, count, through, true, room);
    for (size_t i = 0; solid && i < count; i++)
        room[i] *= solid[first + i];
    for (size_t i = 0; foliage && i < count; i++)
        room[i] *= foliage[first + i] > 0 ? 1 : through;
    return room;
}
