/* gnomon techniques: what each technique can do, and its keys. */
#include "flags.h"
#include "help.h"
#include "json.h"
#include "terminal.h"

/* The name of the `index`th capability if the technique has it, or NULL. */
static const char *capability_of(const gn_technique_info *technique, unsigned index)
{
    gn_capability capability = (gn_capability)(1u << index);
    return technique->capabilities & capability ? gn_capability_name(capability) : NULL;
}

static void print_technique(const gn_technique_info *technique)
{
    printf("%s: %s\n    capabilities:", technique->table.name, technique->table.help);
    const char *separator = " ";
    for (unsigned i = 0; i < GN_CAPABILITY_COUNT; i++)
        if (capability_of(technique, i)) {
            printf("%s%s", separator, capability_of(technique, i));
            separator = ", ";
        }
    putchar('\n');
    print_keys(&technique->table);
}

static void describe_key(json *out, const gn_option *key)
{
    static const char *const types[] = {
        [GN_OPTION_INTEGER] = "integer",     [GN_OPTION_NUMBER] = "number",
        [GN_OPTION_AUTO] = "number or auto", [GN_OPTION_VECTOR] = "vector",
        [GN_OPTION_PLANE] = "plane",         [GN_OPTION_CHOICE] = "choice"};
    json_open(out, NULL, '{');
    json_string(out, "key", key->key);
    json_string(out, "type", types[key->type]);
    json_string(out, "default", key->preset);
    if (key->type == GN_OPTION_CHOICE) {
        json_open(out, "choices", '[');
        for (const char *const *choice = key->choices; *choice; choice++)
            json_string(out, NULL, *choice);
        json_close(out, ']');
    } else {
        json_number(out, "min", key->min);
        json_number(out, "max", key->max);
    }
    json_string(out, "help", key->help);
    json_close(out, '}');
}

static void describe_technique(json *out, const gn_technique_info *technique)
{
    json_open(out, NULL, '{');
    json_string(out, "name", technique->table.name);
    json_string(out, "help", technique->table.help);
    json_open(out, "capabilities", '[');
    for (unsigned i = 0; i < GN_CAPABILITY_COUNT; i++)
        if (capability_of(technique, i))
            json_string(out, NULL, capability_of(technique, i));
    json_close(out, ']');
    json_open(out, "keys", '[');
    for (size_t i = 0; i < technique->table.count; i++)
        describe_key(out, &technique->table.options[i]);
    json_close(out, ']');
    json_close(out, '}');
}

static gn_status run_techniques(gn_context *context, const arguments *given)
{
    (void)context;
    if (given->scene_count)
        return FAIL(GN_ERROR_ARGUMENT, "techniques takes no argument such as '%s'",
                    given->scenes[0]);
    if (!given->json) {
        for (gn_technique_kind kind = 0; gn_technique_describe(kind); kind++) {
            fputs(kind ? "\n" : "", stdout);
            print_technique(gn_technique_describe(kind));
        }
        return GN_OK;
    }
    json out = {0};
    json_open(&out, NULL, '{');
    json_open(&out, "techniques", '[');
    for (gn_technique_kind kind = 0; gn_technique_describe(kind); kind++)
        describe_technique(&out, gn_technique_describe(kind));
    json_close(&out, ']');
    json_close(&out, '}');
    return GN_OK;
}

const command techniques_command = {
    .name = "techniques",
    .summary = "list the ways to compute shadows, and their keys",
    .usage = "[--json]",
    .details = "Lists each technique with what it can do and its keys, for use with -t.\n",
    .examples = "  gnomon techniques\n"
                "  gnomon techniques --json | jq -r '.techniques[].name'\n",
    .flags = (const flag *const[]){&json_flag, &help_flag, NULL},
    .run = run_techniques,
};
