/* One table ties each need to a capability, so advice follows the techniques' own rows. */
#include "jobs/advise/needs.h"

#include "base/maths.h"
#include "base/text.h"
#include "scene/census.h"

#include <inttypes.h>
#include <string.h>

/* A world is large if one map of 2048 would have texels of half a metre. A file that states no
 * units is taken to be in metres, unless it is too simple to be a town or a landscape. */
#define LARGE_WORLD_METRES 1000
#define LEAST_LANDSCAPE_TRIANGLES 10000

/* The share of its edges that may be open or tangled in a well-formed mesh: a floor's rim, say. */
#define MOST_FLAWED_EDGES 0.02
#define FEW_EDGES 16

/* In the order of their bits. */
static const struct {
    const char *name;
    uint32_t capabilities;
} needs_table[GN_NEED_COUNT] = {
    {"hard", 0},
    {"soft", GN_CAN_SOFTEN},
    {"transparent", GN_CAN_TRANSMIT},
    {"hair", GN_CAN_HAIR},
    {"atmosphere", GN_CAN_FOG},
    {"motion-blur", GN_CAN_BLUR_MOTION},
    {"global-illumination", GN_CAN_BOUNCE},
    {"voxels", GN_CAN_VOXELS},
    {"points", GN_CAN_POINT_CLOUDS},
    {"patches", GN_CAN_PATCHES},
    {"heightfield", GN_CAN_HEIGHT_FIELDS},
    {"large-world", 0},
    {"planar-only", 0},
    {"static", 0},
};

const char *gn_need_name(gn_need need)
{
    for (size_t i = 0; i < GN_NEED_COUNT; i++)
        if (need == 1u << i)
            return needs_table[i].name;
    return "unknown";
}

gn_status gn_needs_parse(gn_context *context, const char *text, uint32_t *needs)
{
    if (!text || !needs)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "gn_needs_parse: an argument is NULL");
    const char *names[GN_NEED_COUNT + 1] = {NULL}, *const between = ", \t";
    for (size_t i = 0; i < GN_NEED_COUNT; i++)
        names[i] = needs_table[i].name;
    uint32_t found = 0;
    for (text += strspn(text, between); *text; text += strspn(text, between)) {
        size_t length = strcspn(text, between), index;
        gn_words word = gn_words_of("%.*s", (int)gn_size_min(length, GN_NUMBER_SIZE), text);
        GN_TRY(gn_name_find(context, "need", word.text, names, &index));
        found |= 1u << index;
        text += length;
    }
    *needs |= found;
    return GN_OK;
}

static const char *need_name(uint32_t bit)
{
    return gn_need_name((gn_need)bit);
}

static const char *capability_name(uint32_t bit)
{
    return gn_capability_name((gn_capability)bit);
}

gn_words gn_needs_words(uint32_t needs)
{
    return gn_set_words(needs, need_name);
}

uint32_t gn_needs_capabilities(uint32_t needs)
{
    uint32_t capabilities = 0;
    for (size_t i = 0; i < GN_NEED_COUNT; i++)
        capabilities |= needs >> i & 1 ? needs_table[i].capabilities : 0;
    return capabilities;
}

static uint32_t kinds_without(uint32_t capability)
{
    uint32_t kinds = 0;
    for (gn_technique_kind kind = 0; kind < GN_TECHNIQUE_KIND_COUNT; kind++)
        kinds |= gn_technique_describe(kind)->capabilities & capability ? 0 : GN_KIND_BIT(kind);
    return kinds;
}

void gn_counsel_require(gn_counsel *counsel, uint32_t capabilities)
{
    for (uint32_t rest = capabilities; rest; rest &= rest - 1)
        if (kinds_without(rest & -rest))
            gn_counsel_say(counsel, "The capability '%s' is needed, which rules out %s.",
                           capability_name(rest & -rest),
                           gn_kinds_words(kinds_without(rest & -rest)).text);
    for (gn_technique_kind kind = 0; kind < GN_TECHNIQUE_KIND_COUNT; kind++) {
        uint32_t lacking = capabilities & ~gn_technique_describe(kind)->capabilities;
        if (lacking)
            gn_counsel_drop(counsel, GN_KIND_BIT(kind),
                            gn_words_of("it lacks the %s %s",
                                        lacking & (lacking - 1) ? "capabilities" : "capability",
                                        gn_set_words(lacking, capability_name).text)
                                .text);
    }
}

static bool is_large(const gn_subject *subject, const gn_census *census, uint32_t needs)
{
    bool may_be_landscape = census->triangles >= LEAST_LANDSCAPE_TRIANGLES ||
                            needs & (GN_NEED_HEIGHT_FIELD | GN_NEED_POINTS);
    double metres = subject->metres_per_unit > 0 ? subject->metres_per_unit : may_be_landscape;
    gn_bounds bounds = gn_scene_bounds(subject->scene);
    return !gn_bounds_is_empty(bounds) &&
           metres * gn_vec3_length(gn_bounds_size(bounds)) > LARGE_WORLD_METRES;
}

static bool is_well_formed(const gn_census *census)
{
    return (double)(census->open_edges + census->tangled_edges) <=
           FEW_EDGES + MOST_FLAWED_EDGES * (double)census->edges;
}

static void describe_meshes(gn_counsel *counsel, const gn_census *census)
{
    if (census->edges)
        gn_counsel_say(counsel,
                       "The scene has %" PRIu64 " triangles. Of its meshes' %" PRIu64
                       " edges, %" PRIu64 " are open and %" PRIu64
                       " are non-manifold or flipped, which is %s.",
                       census->triangles, census->edges, census->open_edges, census->tangled_edges,
                       is_well_formed(census) ? "well formed" : "not well formed");
    else if (census->triangles)
        gn_counsel_say(counsel, "The scene has %" PRIu64 " triangles.", census->triangles);
}

gn_status gn_counsel_examine(gn_counsel *counsel, const gn_subject *subject, gn_findings *found)
{
    gn_census census;
    GN_TRY(gn_scene_census(subject->scene, &census));
    uint32_t contents = gn_scene_needs(subject->scene);
    uint32_t needs = counsel->lights.has_size ? GN_NEED_SOFT : GN_NEED_HARD;
    for (size_t i = 0; i < GN_NEED_COUNT; i++)
        needs |= contents & needs_table[i].capabilities ? 1u << i : 0;
    needs |= contents & GN_CAN_SMOKE ? GN_NEED_ATMOSPHERE : 0;
    needs |= is_large(subject, &census, needs) ? GN_NEED_LARGE_WORLD : 0;
    *found = (gn_findings){
        .needs = needs,
        .suits_volumes = census.triangles <= GN_SMALL_SCENE_TRIANGLES && is_well_formed(&census) &&
                         !counsel->lights.has_size,
    };
    describe_meshes(counsel, &census);
    gn_counsel_say(counsel, "Its size, geometry, materials and lights show the %s %s.",
                   needs & (needs - 1) ? "needs" : "need", gn_needs_words(needs).text);
    return GN_OK;
}
