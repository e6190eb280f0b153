#include "base/options.h"

#include "base/maths.h"
#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_OPTIONS = 64,
    WORD_SIZE = 256
};

/* Any option's value, as up to four numbers or a text. */
typedef struct value {
    double numbers[4];
    char text[GN_OPTION_TEXT_SIZE];
} value;

static int number_count(const gn_option *option)
{
    if (option->type == GN_OPTION_PLANE)
        return 4;
    return option->type == GN_OPTION_VECTOR ? 3 : 1;
}

static bool is_whole(const gn_option *option)
{
    return option->type == GN_OPTION_INTEGER || option->type == GN_OPTION_CHOICE;
}

static bool is_auto(const gn_option *option, value v)
{
    return option->type == GN_OPTION_AUTO && v.numbers[0] == GN_AUTO;
}

static value load(const gn_option *option, const void *source)
{
    const char *field = (const char *)source + option->offset;
    value v = {0};
    if (option->type == GN_OPTION_TEXT)
        memcpy(v.text, field, sizeof v.text - 1);
    else if (is_whole(option))
        v.numbers[0] = *(const uint32_t *)field;
    else
        memcpy(v.numbers, field, (size_t)number_count(option) * sizeof(double));
    return v;
}

static void store(const gn_option *option, value v, void *target)
{
    char *field = (char *)target + option->offset;
    if (option->type == GN_OPTION_TEXT)
        memcpy(field, v.text, sizeof v.text);
    else if (is_whole(option))
        *(uint32_t *)field = (uint32_t)v.numbers[0];
    else
        memcpy(field, v.numbers, (size_t)number_count(option) * sizeof(double));
}

static gn_status check_value(gn_context *context, const gn_option_table *table,
                             const gn_option *option, value v)
{
    double min = option->min, max = option->max;
    if (option->type == GN_OPTION_CHOICE)
        for (min = max = 0; option->choices[(size_t)max + 1];)
            max++;
    for (int i = 0; i < number_count(option) && !is_auto(option, v); i++)
        if (!(v.numbers[i] >= min && v.numbers[i] <= max))
            return GN_FAIL(context, GN_ERROR_ARGUMENT,
                           "%s: '%s' must be from %.10g to %.10g, not %.10g", table->name,
                           option->key, min, max, v.numbers[i]);
    return GN_OK;
}

/* Copies `length` bytes without the spaces around them. */
static void copy_trimmed(const char *text, size_t length, char word[WORD_SIZE])
{
    for (; length && isspace((unsigned char)*text); length--)
        text++;
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    snprintf(word, WORD_SIZE, "%.*s", (int)length, text);
}

static bool parse_numbers(const char *text, int count, value *v)
{
    for (int i = 0; i < count; i++) {
        char *end;
        v->numbers[i] = gn_number_parse(text, &end);
        if (end == text)
            return false;
        end += strspn(end, " \t");
        if (*end != (i + 1 < count ? ',' : '\0'))
            return false;
        text = end + 1;
    }
    return true;
}

static gn_status parse_value(gn_context *context, const gn_option_table *table,
                             const gn_option *option, const char *text, value *v)
{
    static const char *const expected[] = {
        [GN_OPTION_INTEGER] = "a whole number",
        [GN_OPTION_NUMBER] = "a number",
        [GN_OPTION_AUTO] = "a number or 'auto'",
        [GN_OPTION_VECTOR] = "three numbers, as in 1,0.5,0",
        [GN_OPTION_PLANE] = "four numbers, as in 0,1,0,-2",
    };
    *v = (value){0};
    if (option->type == GN_OPTION_TEXT)
        return (size_t)snprintf(v->text, sizeof v->text, "%s", text) < sizeof v->text
                   ? GN_OK
                   : GN_FAIL(context, GN_ERROR_ARGUMENT, "%s: '%s' has too long a value",
                             table->name, option->key);
    v->numbers[0] = GN_AUTO;
    if (option->type == GN_OPTION_AUTO && gn_text_matches(text, "auto"))
        return GN_OK;
    if (option->type == GN_OPTION_CHOICE) {
        size_t index;
        GN_TRY(gn_name_find(context, option->key, text, option->choices, &index));
        v->numbers[0] = (double)index;
        return GN_OK;
    }
    if (!parse_numbers(text, number_count(option), v) ||
        (is_whole(option) && v->numbers[0] != floor(v->numbers[0])))
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "%s: '%s' needs %s, not '%s'", table->name,
                       option->key, expected[option->type], text);
    return check_value(context, table, option, *v);
}

static value preset_of(const gn_option_table *table, const gn_option *option)
{
    value v;
    parse_value(NULL, table, option, option->preset, &v);
    return v;
}

void gn_options_reset(const gn_option_table *table, void *target)
{
    for (const gn_option *option = table->options; option < table->options + table->count; option++)
        if (option->preset)
            store(option, preset_of(table, option), target);
}

/* Reads one `key=value` of `length` bytes, and adds its option to the set `given`. */
static gn_status parse_pair(gn_context *context, const gn_option_table *table, const char *pair,
                            size_t length, uint64_t *given, void *target)
{
    const char *keys[MAX_OPTIONS + 1] = {NULL};
    for (size_t i = 0; i < table->count; i++)
        keys[i] = table->options[i].key;

    char what[WORD_SIZE], word[WORD_SIZE];
    size_t key_length = strcspn(pair, "=:"), index;
    snprintf(what, sizeof what, "%s key", table->name);
    copy_trimmed(pair, key_length, word);
    GN_TRY(gn_name_find(context, what, word, keys, &index));

    const gn_option *option = &table->options[index];
    const char *fault = NULL;
    if (key_length == length)
        fault = "needs '=' and a value";
    else if (length >= WORD_SIZE)
        fault = "has too long a value";
    else if (*given >> index & 1)
        fault = "is given twice";
    if (fault)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "%s: '%s' %s", table->name, option->key, fault);

    value v;
    copy_trimmed(pair + key_length + 1, length - key_length - 1, word);
    GN_TRY(parse_value(context, table, option, word, &v));
    store(option, v, target);
    *given |= (uint64_t)1 << index;
    return GN_OK;
}

gn_status gn_options_parse(gn_context *context, const gn_option_table *table, const char *text,
                           void *target)
{
    if (!table || !text || !target || table->count > MAX_OPTIONS)
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "a spec needs its text, a target and a table of at most %d keys",
                       MAX_OPTIONS);
    gn_options_reset(table, target);
    uint64_t given = 0;
    for (text += strspn(text, ": \t"); *text; text += strspn(text, ": \t")) {
        size_t length = strcspn(text, ":");
        GN_TRY(parse_pair(context, table, text, length, &given, target));
        text += length;
    }
    for (size_t i = 0; i < table->count; i++)
        if (!table->options[i].preset && !(given >> i & 1))
            return GN_FAIL(context, GN_ERROR_ARGUMENT, "%s: '%s' is missing (%s)", table->name,
                           table->options[i].key, table->options[i].help);
    return GN_OK;
}

gn_status gn_options_check(gn_context *context, const gn_option_table *table, const void *source)
{
    for (const gn_option *option = table->options; option < table->options + table->count; option++)
        GN_TRY(check_value(context, table, option, load(option, source)));
    return GN_OK;
}

static bool has_preset_value(const gn_option_table *table, const gn_option *option, value v)
{
    if (!option->preset)
        return false;
    value preset = preset_of(table, option);
    for (int i = 0; i < number_count(option); i++)
        if (v.numbers[i] != preset.numbers[i])
            return false;
    return strcmp(v.text, preset.text) == 0;
}

static void append_keys(const gn_option_table *table, const void *source, char text[GN_SPEC_SIZE])
{
    for (const gn_option *option = table->options; option < table->options + table->count;
         option++) {
        value v = load(option, source);
        if (has_preset_value(table, option, v))
            continue;
        gn_text_append(text, GN_SPEC_SIZE, "%s%s=", *text ? ":" : "", option->key);
        for (int i = 0; i < number_count(option); i++) {
            char number[GN_NUMBER_SIZE];
            const char *word = is_auto(option, v) ? "auto" : number;
            gn_number_format(v.numbers[i], number);
            if (option->type == GN_OPTION_TEXT)
                word = v.text;
            if (option->type == GN_OPTION_CHOICE && check_value(NULL, table, option, v) == GN_OK)
                word = option->choices[(size_t)v.numbers[0]];
            gn_text_append(text, GN_SPEC_SIZE, "%s%s", i ? "," : "", word);
        }
    }
}

void gn_options_format(const gn_option_table *table, const void *source, char text[GN_SPEC_SIZE])
{
    text[0] = '\0';
    append_keys(table, source, text);
}

void gn_spec_format(const gn_option_table *table, const void *source, char spec[GN_SPEC_SIZE])
{
    snprintf(spec, GN_SPEC_SIZE, "%s", table ? table->name : "unknown");
    if (table)
        append_keys(table, source, spec);
}

gn_status gn_spec_split(gn_context *context, const char *what, const char *spec,
                        const char *const *names, size_t *index, const char **keys)
{
    if (!spec)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "the %s's spec is NULL", what);
    char name[WORD_SIZE];
    *keys = spec + strcspn(spec, ":");
    copy_trimmed(spec, (size_t)(*keys - spec), name);
    return gn_name_find(context, what, name, names, index);
}
