/* Builds the sentences and the specs of an advice, in buffers of a fixed size. */
#include "jobs/advise/counsel.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

gn_words gn_words_of(const char *format, ...)
{
    gn_words words;
    va_list values;
    va_start(values, format);
    gn_text_vformat(words.text, sizeof words.text, format, values);
    va_end(values);
    return words;
}

gn_words gn_set_words(uint32_t set, const char *(*name_of)(uint32_t bit))
{
    gn_words words = {""};
    for (; set; set &= set - 1) {
        const char *joint = set & (set - 1) ? ", " : " and ";
        gn_text_append(words.text, sizeof words.text, "%s%s", *words.text ? joint : "",
                       name_of(set & -set));
    }
    return words;
}

static const char *kind_name(uint32_t bit)
{
    return gn_technique_describe((gn_technique_kind)__builtin_ctz(bit))->table.name;
}

gn_words gn_kinds_words(uint32_t kinds)
{
    return gn_set_words(kinds, kind_name);
}

void gn_counsel_say(gn_counsel *counsel, const char *format, ...)
{
    gn_advice *advice = counsel->advice;
    if (advice->reason_count == GN_MAX_REASONS)
        return;
    va_list values;
    va_start(values, format);
    gn_text_vformat(advice->reasons[advice->reason_count++], GN_ADVICE_TEXT_SIZE, format, values);
    va_end(values);
}

gn_candidate *gn_counsel_reject(gn_counsel *counsel, const char *spec, const char *why)
{
    gn_candidate *loser = &counsel->advice->rejected[counsel->advice->rejected_count++];
    snprintf(loser->spec, sizeof loser->spec, "%s", spec);
    snprintf(loser->why, sizeof loser->why, "%s", why);
    return loser;
}

void gn_counsel_drop(gn_counsel *counsel, uint32_t kinds, const char *why)
{
    if (!(counsel->running & ~kinds))
        return;
    for (uint32_t rest = kinds & counsel->running; rest; rest &= rest - 1)
        gn_counsel_reject(counsel, kind_name(rest & -rest), why);
    counsel->running &= ~kinds;
}

uint32_t gn_renderer_kin(gn_renderer renderer)
{
    if (renderer == GN_RENDERER_RAYTRACER)
        return GN_KIND_BIT(GN_TECHNIQUE_RAY);
    if (renderer == GN_RENDERER_RASTER)
        return GN_KIND_BIT(GN_TECHNIQUE_MAP) | GN_KIND_BIT(GN_TECHNIQUE_DEEP) |
               GN_KIND_BIT(GN_TECHNIQUE_VOLUME) | GN_KIND_BIT(GN_TECHNIQUE_PLANAR);
    return GN_ALL_KINDS;
}

bool gn_filter_has_width(gn_map_filter filter)
{
    return filter != GN_FILTER_NEAREST && filter != GN_FILTER_BILINEAR;
}

bool gn_filter_has_samples(gn_map_filter filter)
{
    return filter == GN_FILTER_POISSON || filter == GN_FILTER_CONTACT;
}

static bool key_matters(const gn_technique *technique, gn_light_traits lights, const char *key)
{
    bool is_map = technique->kind == GN_TECHNIQUE_MAP;
    if (strcmp(key, "samples") == 0 && is_map)
        return lights.has_sky || gn_filter_has_samples(technique->filter);
    const struct {
        const char *key;
        bool matters;
    } keys[] = {
        {"size", true},
        {"filter", true},
        {"count", true},
        {"samples", lights.has_size || technique->kind == GN_TECHNIQUE_DEEP},
        {"cascades", lights.has_sun},
        {"fit", technique->fit != GN_FIT_TIGHT},
        {"warp", technique->warp != GN_WARP_NONE},
        {"width", gn_filter_has_width(technique->filter)},
    };
    for (size_t i = 0; i < GN_COUNT(keys); i++)
        if (strcmp(key, keys[i].key) == 0)
            return keys[i].matters;
    return false;
}

/* Every key that can matter is a whole number or a choice, and both are held in 32 bits. */
gn_words gn_technique_spell(const gn_technique *technique, gn_light_traits lights)
{
    const gn_option_table *table = &gn_technique_describe(technique->kind)->table;
    gn_words spec = gn_words_of("%s", table->name);
    for (const gn_option *key = table->options; key < table->options + table->count; key++) {
        if (!key_matters(technique, lights, key->key))
            continue;
        uint32_t value;
        memcpy(&value, (const char *)technique + key->offset, sizeof value);
        gn_text_append(spec.text, sizeof spec.text, ":%s=%s", key->key,
                       key->choices ? key->choices[value] : gn_words_of("%u", value).text);
    }
    return spec;
}
