/* Advice in the making: the techniques that are still in the running, and the words so far. */
#ifndef GN_JOBS_ADVISE_COUNSEL_H
#define GN_JOBS_ADVISE_COUNSEL_H

#include "jobs/compare/rig.h"

#include <gnomon/advise.h>

/* Beyond this, the sides of shadow volumes cover a picture too many times over. */
#define GN_SMALL_SCENE_TRIANGLES 50000

/* A set of techniques has one bit for each kind. */
#define GN_KIND_BIT(kind) (1u << (kind))
#define GN_ALL_KINDS (GN_KIND_BIT(GN_TECHNIQUE_KIND_COUNT) - 1)

/* A ray's samples are the instants of its shutter too, and fewer show as separate copies. */
#define GN_FEWEST_INSTANTS 16

typedef struct gn_counsel {
    gn_context *context;
    gn_advice *advice;
    gn_advise_options *options; /* the advice's `settled` */
    gn_light_traits lights;     /* the scene's, or those that the needs suggest */
    uint32_t running;           /* a set of techniques */
} gn_counsel;

typedef struct gn_words {
    char text[GN_ADVICE_TEXT_SIZE];
} gn_words;

GN_PRINTF(1, 2) gn_words gn_words_of(const char *format, ...);

/* Such as "ray, map and deep". */
gn_words gn_kinds_words(uint32_t kinds);

/* Such as "soft and hair", with a name for each bit of `set`. */
gn_words gn_set_words(uint32_t set, const char *(*name_of)(uint32_t bit));

GN_PRINTF(2, 3) void gn_counsel_say(gn_counsel *counsel, const char *format, ...);

/* Gives a place in the list of the rejected, which is zero but for the spec and the reason. */
gn_candidate *gn_counsel_reject(gn_counsel *counsel, const char *spec, const char *why);

/* Rejects those of `kinds` that are in the running, unless none would be left. */
void gn_counsel_drop(gn_counsel *counsel, uint32_t kinds, const char *why);

static inline bool gn_counsel_keeps(const gn_counsel *counsel, gn_technique_kind kind)
{
    return counsel->running & GN_KIND_BIT(kind);
}

/* The techniques that have the renderer's machinery at heart; all, if none was stated. */
uint32_t gn_renderer_kin(gn_renderer renderer);

bool gn_filter_has_width(gn_map_filter filter);
bool gn_filter_has_samples(gn_map_filter filter);

/* A spec with every key that matters under these lights, default or not, and with no others. */
gn_words gn_technique_spell(const gn_technique *technique, gn_light_traits lights);

#endif
