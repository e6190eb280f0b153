/* The steps are those by which an engineer would choose: rule out what cannot do the job, keep to
 * one approach, prefer what shares code with the renderer, and then do as the field does. */
#include "jobs/advise/practice.h"

#include "jobs/advise/needs.h"

enum {
    LEAST_SIZE = 256
};

#define KIND(name) GN_KIND_BIT(GN_TECHNIQUE_##name)

typedef struct custom {
    gn_technique_kind kind;
    bool applies;
    const char *reason;
} custom;

bool gn_needs_can_be_baked(uint32_t needs)
{
    return needs & GN_NEED_STATIC &&
           !(needs & (GN_NEED_ATMOSPHERE | GN_NEED_MOTION_BLUR | GN_NEEDS_OF_BODIES));
}

void gn_counsel_heed_use(gn_counsel *counsel)
{
    if (counsel->options->use != GN_USE_OFFLINE || !gn_counsel_keeps(counsel, GN_TECHNIQUE_VOLUME))
        return;
    gn_counsel_say(counsel, "Offline renderers use maps or rays, and never volumes.");
    gn_counsel_drop(counsel, KIND(VOLUME),
                    "offline scenes have too many edges, and more than opaque polygons");
}

/* With the pyramid of `contact`, and the knots of `deep`. */
static double bytes_of(const gn_technique *technique)
{
    double texels = (double)technique->size * technique->size;
    if (technique->kind == GN_TECHNIQUE_MAP)
        return 4.5 * texels * technique->cascades;
    return technique->kind == GN_TECHNIQUE_DEEP ? 32 * texels : 0;
}

static bool is_too_big(const gn_advise_options *options, const gn_technique *technique)
{
    return options->memory_bytes && bytes_of(technique) > (double)options->memory_bytes;
}

/* The usual keys for the use and the platform, with the size halved until the maps fit. */
static gn_technique usual_keys(const gn_advise_options *options, gn_technique_kind kind)
{
    bool is_offline = options->use == GN_USE_OFFLINE || gn_needs_can_be_baked(options->needs);
    bool is_mobile = options->platform == GN_PLATFORM_MOBILE && !is_offline;
    uint32_t tier = is_offline ? 2 : !is_mobile;
    gn_technique technique = gn_technique_default(kind);
    if (kind == GN_TECHNIQUE_MAP) {
        bool is_large = options->needs & GN_NEED_LARGE_WORLD;
        technique.size = 1024u << tier;
        technique.cascades = is_large ? 4 - is_mobile : 1;
        technique.fit = is_large && !is_offline ? GN_FIT_STABLE : GN_FIT_TIGHT;
        technique.filter = options->needs & GN_NEED_SOFT ? GN_FILTER_CONTACT : GN_FILTER_PCF;
        technique.samples = 16u << tier;
    } else if (kind == GN_TECHNIQUE_DEEP) {
        technique.size = 512u << tier;
    } else {
        technique.samples = (uint32_t[]){4, 16, 256}[tier];
        if (options->needs & GN_NEED_MOTION_BLUR && technique.samples < GN_FEWEST_INSTANTS)
            technique.samples = GN_FEWEST_INSTANTS;
    }
    while (is_too_big(options, &technique) && technique.size > LEAST_SIZE)
        technique.size /= 2;
    return technique;
}

static void heed_memory(gn_counsel *counsel)
{
    for (gn_technique_kind kind = 0; kind < GN_TECHNIQUE_KIND_COUNT; kind++) {
        gn_technique least = usual_keys(counsel->options, kind);
        if (!gn_counsel_keeps(counsel, kind) || !is_too_big(counsel->options, &least))
            continue;
        gn_words why =
            gn_words_of("even at size=%u it takes %.3g MB", least.size, bytes_of(&least) / 1e6);
        gn_counsel_say(counsel, "The memory of %.3g MB rules out %s: %s.",
                       (double)counsel->options->memory_bytes / 1e6,
                       gn_kinds_words(GN_KIND_BIT(kind)).text, why.text);
        gn_counsel_drop(counsel, GN_KIND_BIT(kind), why.text);
    }
}

static void prefer_one_approach(gn_counsel *counsel)
{
    bool are_several = counsel->running & (counsel->running - 1);
    gn_counsel_say(
        counsel, "One approach is less to build and to tune than two. %s %s covers all the needs.",
        are_several ? "Each of" : "Only", gn_kinds_words(counsel->running).text);
}

static void prefer_kin(gn_counsel *counsel)
{
    gn_renderer renderer = counsel->options->renderer;
    if (renderer == GN_RENDERER_UNSTATED)
        return;
    const char *name = renderer == GN_RENDERER_RASTER ? "a rasteriser" : "a ray tracer";
    uint32_t kin = gn_renderer_kin(renderer) & counsel->running;
    if (!kin) {
        gn_counsel_say(counsel,
                       "Nothing that shares code with %s meets all the needs, so %s must be added "
                       "beside it.",
                       name, gn_kinds_words(counsel->running).text);
        return;
    }
    gn_counsel_say(counsel, "Code is shared with %s by %s.", name, gn_kinds_words(kin).text);

    /* Offline, even renderers that rasterise trace the shadows that maps cannot hold. */
    const gn_advise_options *options = counsel->options;
    if (options->use == GN_USE_OFFLINE && options->needs & GN_NEED_LARGE_WORLD)
        kin |= KIND(RAY);
    gn_counsel_drop(counsel, ~kin, gn_words_of("it shares no code with %s", name).text);
}

/* The first custom that applies, of a technique that is still in the running. */
static gn_technique_kind follow_custom(gn_counsel *counsel)
{
    uint32_t needs = counsel->options->needs;
    bool is_offline = counsel->options->use == GN_USE_OFFLINE;
    bool is_large = needs & GN_NEED_LARGE_WORLD;
    const custom customs[] = {
        {GN_TECHNIQUE_PLANAR, needs & GN_NEED_PLANAR_ONLY,
         "Only a few planes receive, so project the casters on to them: that is exact, and needs "
         "no resolution or bias."},
        {GN_TECHNIQUE_RAY, is_offline && is_large,
         "Offline, a very complex scene gets rays: their cost hardly grows with it, while maps run "
         "out of texels."},
        {GN_TECHNIQUE_RAY, is_offline,
         "Offline, rays are right where maps fail: at contacts, on thin casters and in wide "
         "penumbras."},
        {GN_TECHNIQUE_RAY, needs & GN_NEED_GLOBAL_ILLUMINATION,
         "Bounced light is found by tracing rays, so the same rays may as well find the shadows."},
        {GN_TECHNIQUE_VOLUME, needs & GN_NEED_HARD && !(needs & GN_NEED_SOFT) && !is_large,
         "Volumes give hard shadows that are exact to the pixel, provided that the polygons are "
         "few and well formed. If they are not, use maps."},
        {GN_TECHNIQUE_DEEP, needs & (GN_NEED_HAIR | GN_NEED_TRANSPARENT),
         "Deep maps keep the light that is left at every depth, which hair and glass call for."},
        {GN_TECHNIQUE_MAP, is_large && !is_offline,
         "In real time a large world gets cascaded maps, which spend their texels near the camera. "
         "A stable fit keeps them from shimmering."},
        {GN_TECHNIQUE_MAP, true,
         "Maps are the usual choice: they take any geometry that can be drawn, at a cost that can "
         "be set."},
        {GN_TECHNIQUE_DEEP, true, "Deep maps are the kind of map that is left."},
        {GN_TECHNIQUE_RAY, true, "Rays are exact, for every kind of geometry and light."},
    };
    for (const custom *each = customs; each < customs + GN_COUNT(customs); each++)
        if (each->applies && gn_counsel_keeps(counsel, each->kind)) {
            gn_counsel_say(counsel, "%s", each->reason);
            return each->kind;
        }
    gn_technique_kind last = (gn_technique_kind)__builtin_ctz(counsel->running);
    gn_counsel_say(counsel, "That leaves %s.", gn_kinds_words(GN_KIND_BIT(last)).text);
    return last;
}

static void drop_the_rest(gn_counsel *counsel, gn_technique_kind chosen)
{
    static const char *const weaknesses[GN_TECHNIQUE_KIND_COUNT] = {
        [GN_TECHNIQUE_RAY] = "it needs a tree of the scene, and on most GPUs rays cost more",
        [GN_TECHNIQUE_MAP] = "its edges are only as sharp as its texels, and it needs a bias",
        [GN_TECHNIQUE_VOLUME] = "it suits only hard shadows from a small set of polygons",
        [GN_TECHNIQUE_SCANLINE] = "it is slower than rays for the same result",
        [GN_TECHNIQUE_PLANAR] = "it casts only on a few planes",
        [GN_TECHNIQUE_DEEP] = "it takes seven times a map's memory, and its edges are as blurred",
    };
    for (gn_technique_kind kind = 0; kind < GN_TECHNIQUE_KIND_COUNT; kind++)
        if (kind != chosen)
            gn_counsel_drop(counsel, GN_KIND_BIT(kind),
                            weaknesses[kind] ? weaknesses[kind] : "it is not the usual choice");
}

static void explain_keys(gn_counsel *counsel, const gn_technique *technique)
{
    const gn_advise_options *options = counsel->options;
    if (technique->kind == GN_TECHNIQUE_MAP && technique->filter == GN_FILTER_CONTACT)
        gn_counsel_say(counsel, "Of the filters, only 'contact' follows the size of the light.");
    if (bytes_of(technique) > 0)
        gn_counsel_say(counsel, "At size=%u a sun or a spot takes about %.3g MB%s.",
                       technique->size, bytes_of(technique) / 1e6,
                       options->memory_bytes ? ", which fits the memory" : "");
    if (options->platform == GN_PLATFORM_CPU && technique->kind != GN_TECHNIQUE_RAY)
        gn_counsel_say(counsel, "On a CPU, rays are often as fast. Give a scene, to measure both.");
    if (options->budget_ms > 0 || options->max_error > 0)
        gn_counsel_say(counsel, "Time and error can be measured only on a scene, so the limits on "
                                "them were not checked.");
}

void gn_counsel_reason(gn_counsel *counsel)
{
    const gn_advise_options *options = counsel->options;
    uint32_t needs = options->needs;
    counsel->lights = (gn_light_traits){.has_sun = true,
                                        .has_size = needs & (GN_NEED_SOFT | GN_NEED_MOTION_BLUR)};
    gn_counsel_require(counsel, gn_needs_capabilities(needs) |
                                    (needs & GN_NEED_PLANAR_ONLY ? 0 : GN_CAN_CAST_ANYWHERE));
    gn_counsel_heed_use(counsel);
    heed_memory(counsel);
    prefer_one_approach(counsel);

    gn_technique_kind kind = GN_TECHNIQUE_RAY;
    if (gn_needs_can_be_baked(needs)) {
        gn_counsel_say(counsel, "Nothing moves, so bake the shadows once, with rays. Any renderer "
                                "then reads them from a texture, at no cost to a frame.");
        gn_counsel_drop(counsel, ~KIND(RAY),
                        "it would find again in every frame what a bake finds once");
    } else {
        prefer_kin(counsel);
        kind = follow_custom(counsel);
        drop_the_rest(counsel, kind);
    }
    counsel->advice->technique = usual_keys(options, kind);
    counsel->advice->meets_all = true;
    explain_keys(counsel, &counsel->advice->technique);
}
