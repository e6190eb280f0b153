/* These only choose a better message than that of an unknown flag or a missing file. */
#include "mistakes.h"

#include "terminal.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* A hint's word may be followed by a value, as in "cells=flat" or "--epw=a.epw". */
gn_status check_word(const command *chosen, const char *word)
{
    if ((starts_with(word, u8"\u2013") || starts_with(word, u8"\u2014")) && access(word, F_OK) != 0)
        return FAIL(GN_ERROR_ARGUMENT, "%s starts with a long dash; type hyphens instead", word);
    size_t length = strcspn(word, "=");
    for (size_t i = 0; chosen->hints && chosen->hints[i][0]; i++) {
        const char *tried = chosen->hints[i][0];
        if (strlen(tried) == length && strncmp(word, tried, length) == 0 &&
            (word[0] == '-' || word[length]))
            return FAIL(GN_ERROR_ARGUMENT, "instead of %s, %s", word, chosen->hints[i][1]);
    }
    return GN_OK;
}

static bool has_key(const gn_option_table *table, const char *key)
{
    for (size_t i = 0; i < table->count; i++)
        if (strcmp(table->options[i].key, key) == 0)
            return true;
    return false;
}

static gn_status refuse_key(const char *key, const char *flag_name, const char *spec)
{
    return FAIL(GN_ERROR_ARGUMENT, "'%s' is a key, not a flag: write %s%s:%s=VALUE", key, flag_name,
                spec, key);
}

static gn_status check_not_a_key(unsigned topics, const char *key)
{
    if (topics & TOPIC_PLACEMENT && has_key(gn_placement_options(), key))
        return refuse_key(key, "", "SCENE");
    if (topics & TOPIC_CAMERA && has_key(gn_camera_options(), key))
        return refuse_key(key, "--camera ", "...");
    for (gn_light_kind kind = 0; topics & TOPIC_LIGHTS && gn_light_options(kind); kind++)
        if (has_key(gn_light_options(kind), key))
            return refuse_key(key, "--light ", gn_light_options(kind)->name);
    for (gn_technique_kind kind = 0; topics & TOPIC_TECHNIQUES && gn_technique_describe(kind);
         kind++)
        if (has_key(&gn_technique_describe(kind)->table, key))
            return refuse_key(key, "-t ", gn_technique_describe(kind)->table.name);
    return GN_OK;
}

/* Its place among the subcommand's flags, or -1. */
static int index_of_flag(const command *chosen, const char *name)
{
    for (int i = 0; chosen->flags[i]; i++) {
        const flag *known = chosen->flags[i];
        if (strcasecmp(known->name, name) == 0 || (known->letter && !strcmp(known->letter, name)))
            return i;
    }
    return -1;
}

gn_status check_flag_is_here(const command *chosen, const char *name)
{
    if (index_of_flag(chosen, name) >= 0)
        return GN_OK;
    if (starts_with(name, "--"))
        TRY(check_not_a_key(chosen->topics, name + 2));
    for (const command *const *other = commands; *other; other++)
        if (index_of_flag(*other, name) >= 0)
            return FAIL(GN_ERROR_ARGUMENT, "%s takes no %s; that is a flag of 'gnomon %s'",
                        chosen->name, name, (*other)->name);
    return GN_OK;
}

void note_missing_output_flag(const command *chosen, const arguments *given)
{
    int output = index_of_flag(chosen, "--output");
    if (output < 0 || given->values[output] || given->scene_count < 2)
        return;
    const char *last = given->scenes[given->scene_count - 1];
    if (strchr(last, '.') && !strchr(last, '=') && access(last, F_OK) != 0)
        NOTE("if %s is to be the output, put -o before it", last);
}
