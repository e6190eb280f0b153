/* Flags may stand anywhere among the scenes, as `--flag value` or `--flag=value`. */
#include "flags.h"

#include "mistakes.h"
#include "terminal.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_THREADS = 1024,
    NAME_SIZE = 64
};

/* The command never sets LC_NUMERIC, so strtod takes a decimal point. */
size_t read_numbers(const char *text, char separator, double low, double high, double *numbers,
                    size_t room)
{
    for (size_t count = 0; count < room; count++) {
        char *end;
        numbers[count] = strtod(text, &end);
        if (end == text || !(numbers[count] >= low && numbers[count] <= high))
            return 0;
        end += strspn(end, " ");
        if (*end == '\0')
            return count + 1;
        if (tolower((unsigned char)*end) != separator)
            return 0;
        text = end + 1;
    }
    return 0;
}

bool read_quantity(const char *text, const unit *units, double *quantity)
{
    char *end;
    double number = strtod(text, &end);
    for (end += strspn(end, " "); units->name; units++)
        if (strcasecmp(end, units->name) == 0) {
            *quantity = number * units->size;
            return *quantity > 0 && isfinite(*quantity);
        }
    return false;
}

/* A small number with no unit is surely not meant as bytes. */
gn_status read_bytes(const char *name, const char *text, size_t *bytes)
{
    static const unit units[] = {{"", 1},      {"B", 1},        {"k", 1e3},      {"kB", 1e3},
                                 {"M", 1e6},   {"MB", 1e6},     {"G", 1e9},      {"GB", 1e9},
                                 {"TB", 1e12}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30},
                                 {NULL, 0}};
    double size;
    if (!read_quantity(text, units, &size) || size < 1000 || size > 1e15)
        return FAIL(GN_ERROR_ARGUMENT,
                    "%s needs a size of 1kB or more, such as 64MB or 2GiB, not '%s'", name, text);
    *bytes = (size_t)size;
    return GN_OK;
}

static gn_status read_light(gn_context *context, const char *text, arguments *given)
{
    return gn_light_parse(context, text, &given->lights[given->light_count++]);
}

static gn_status read_technique(gn_context *context, const char *text, arguments *given)
{
    given->has_technique = true;
    return gn_technique_parse(context, text, &given->technique);
}

static gn_status read_camera(gn_context *context, const char *text, arguments *given)
{
    given->has_camera = strchr(text, '=') != NULL;
    given->camera_name = given->has_camera ? NULL : text;
    return given->has_camera ? gn_camera_parse(context, text, &given->camera) : GN_OK;
}

static gn_status read_size(gn_context *context, const char *text, arguments *given)
{
    (void)context;
    double sides[2];
    if (read_numbers(text, 'x', 1, GN_MAX_IMAGE_SIDE, sides, 2) != 2 ||
        sides[0] != floor(sides[0]) || sides[1] != floor(sides[1]))
        return FAIL(GN_ERROR_ARGUMENT,
                    "--size needs a width and a height from 1 to %d, as in 1920x1080, not '%s'",
                    GN_MAX_IMAGE_SIDE, text);
    given->render.width = (size_t)sides[0];
    given->render.height = (size_t)sides[1];
    return GN_OK;
}

static gn_status read_up(gn_context *context, const char *text, arguments *given)
{
    size_t index;
    TRY(gn_name_find(context, "up axis", text, (const char *[]){"y", "z", NULL}, &index));
    given->up = index ? GN_UP_Z : GN_UP_Y;
    return GN_OK;
}

static gn_status read_device(gn_context *context, const char *text, arguments *given)
{
    size_t index;
    TRY(gn_name_find(context, "device", text, (const char *[]){"cpu", "gpu", NULL}, &index));
    given->wants_gpu = index == 1;
    return GN_OK;
}

static gn_status read_shading(gn_context *context, const char *text, arguments *given)
{
    static const char *const names[] = {[GN_SHADING_CENTRE] = "centre",
                                        [GN_SHADING_SAMPLED] = "sampled",
                                        [GN_SHADING_AUTO] = "auto",
                                        "center",
                                        NULL};
    size_t index;
    TRY(gn_name_find(context, "shading", text, names, &index));
    given->render.shading = index > GN_SHADING_AUTO ? GN_SHADING_CENTRE : (gn_shading)index;
    return GN_OK;
}

const flag shading_flag = {"--shading", NULL, "auto|centre|sampled",
                           "sampled integrates n.l x V over a light [auto: if it is large]",
                           .read = read_shading};
const flag bounces_flag = {"--bounces",
                           NULL,
                           "N",
                           "diffuse bounces of light; with any, materials emit [0]",
                           ARGUMENT(render.bounces),
                           .low = 0,
                           .high = GN_MAX_BOUNCES};
const flag paths_flag = {"--paths",
                         NULL,
                         "N",
                         "paths from each point, for --bounces [64]",
                         ARGUMENT(render.paths),
                         .low = 1,
                         .high = GN_MAX_PATHS};
const flag light_flag = {"--light",
                         NULL,
                         "SPEC",
                         "a light, in place of the file's; repeat it for more",
                         .read = read_light,
                         .repeats = true};
const flag technique_flag = {"--technique", "-t", "SPEC", "how shadows are computed [ray]",
                             .read = read_technique};
const flag camera_flag = {"--camera", NULL, "SPEC|NAME", "a camera, or the name of one in the file",
                          .read = read_camera};
const flag size_flag = {"--size", NULL, "WxH", "the camera's pixels [1920x1080]",
                        .read = read_size};
const flag up_flag = {"--up", NULL, "y|z", "the first scene's up axis [the file's, else a guess]",
                      .read = read_up};
const flag threads_flag = {"--threads",
                           NULL,
                           "N",
                           "how many threads work [0: one for each core]",
                           ARGUMENT(threads),
                           .low = 0,
                           .high = MAX_THREADS};
const flag device_flag = {"--device", NULL, "cpu|gpu", "where shadows are computed [cpu]",
                          .read = read_device};
const flag json_flag = {"--json", NULL, NULL, "print one JSON object", ARGUMENT(json)};
const flag stats_flag = {"--stats", NULL, NULL, "print the time of each phase, and peak memory",
                         ARGUMENT(stats)};
const flag help_flag = {"--help", "-h", NULL, "print this help", ARGUMENT(help)};

/* Gives the flag that `word` begins with, and the value that is joined to it, if any. */
static gn_status find_flag(gn_context *context, const command *chosen, const char *word,
                           size_t *index, const char **value)
{
    const char *names[MAX_FLAGS + 1] = {NULL};
    size_t length = strcspn(word, "=");
    *value = word[length] ? word + length + 1 : NULL;
    for (*index = 0; chosen->flags[*index]; ++*index) {
        const flag *known = chosen->flags[*index];
        names[*index] = known->name;
        if (known->letter && length == 2 && strncmp(word, known->letter, length) == 0)
            return GN_OK;
    }
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)length, word);
    TRY(check_flag_is_here(chosen, name));
    return gn_name_find(context, "flag", name, names, index);
}

static gn_status store_number(const flag *found, const char *text, void *field)
{
    if (found->may_be_auto && strcmp(text, "auto") == 0)
        return GN_OK;
    double number;
    if (!read_numbers(text, ',', found->low, found->high, &number, 1) ||
        (!found->number && number != floor(number)))
        return FAIL(GN_ERROR_ARGUMENT, "%s needs %s from %.8g to %.8g%s, not '%s'", found->name,
                    found->number ? found->number : "a whole number", found->low, found->high,
                    found->may_be_auto ? ", or 'auto'" : "", text);
    if (found->number)
        *(double *)field = number;
    else
        *(uint32_t *)field = (uint32_t)number;
    return GN_OK;
}

static gn_status apply_flag(gn_context *context, const flag *found, const char *value,
                            arguments *given)
{
    if (!found->value && value)
        return FAIL(GN_ERROR_ARGUMENT, "%s takes no value", found->name);
    if (found->value && (!value || !*value))
        return FAIL(GN_ERROR_ARGUMENT, "%s needs a value: %s", found->name, found->value);
    if (found->read)
        return found->read(context, value, given);
    void *field = (char *)(found->is_setting ? given->settings : given) + found->offset;
    if (!value)
        *(bool *)field = true;
    else if (found->high > found->low)
        return store_number(found, value, field);
    else
        *(const char **)field = value;
    return GN_OK;
}

static gn_status read_words(gn_context *context, const command *chosen, char *const *words,
                            size_t count, arguments *given)
{
    bool seen[MAX_FLAGS] = {false}, flags_have_ended = false;
    for (size_t i = 0; i < count && !given->help; i++) {
        if (!flags_have_ended)
            TRY(check_word(chosen, words[i]));
        if (flags_have_ended || words[i][0] != '-') {
            given->scenes[given->scene_count++] = words[i];
            continue;
        }
        flags_have_ended = strcmp(words[i], "--") == 0;
        if (flags_have_ended)
            continue;

        size_t index;
        const char *value;
        TRY(find_flag(context, chosen, words[i], &index, &value));
        const flag *found = chosen->flags[index];
        if (seen[index] && found->value && !found->repeats)
            return FAIL(GN_ERROR_ARGUMENT, "%s is given twice", found->name);
        seen[index] = true;
        if (found->value && !value && i + 1 < count && strncmp(words[i + 1], "--", 2) != 0)
            value = words[++i];
        given->values[index] = value;
        TRY(apply_flag(context, found, value, given));
    }
    return GN_OK;
}

gn_status arguments_read(gn_context *context, const command *chosen, char *const *words,
                         size_t count, arguments *given)
{
    *given = (arguments){
        .scenes = calloc(count + 1, sizeof *given->scenes),
        .lights = calloc(count + 1, sizeof *given->lights),
        .technique = gn_technique_default(GN_TECHNIQUE_RAY),
        .render = gn_render_options_default(),
        .settings = calloc(chosen->settings_size + 1, 1),
    };
    given->render.exposure = given->render.ambient.x = given->render.fill.x = GN_AUTO;
    if (!given->scenes || !given->lights || !given->settings)
        return FAIL(GN_ERROR_MEMORY, "out of memory");
    if (chosen->reset)
        chosen->reset(given->settings);
    return read_words(context, chosen, words, count, given);
}

void arguments_release(arguments *given)
{
    free((void *)given->scenes);
    free(given->lights);
    free(given->settings);
}
