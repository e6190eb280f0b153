/* gnomon techniques: what each technique can do, and its keys. */
#include "device.h"
#include "flags.h"
#include "help.h"
#include "json.h"
#include "terminal.h"

static void print_capabilities(const char *label, uint32_t set)
{
    printf("    %s", label);
    for (uint32_t left = set; left; left &= left - 1)
        printf("%s%s", left == set ? " " : ", ", gn_capability_name((gn_capability)(left & -left)));
    putchar('\n');
}

static uint32_t gpu_capabilities(gn_technique_kind kind)
{
    return gpu_device() ? gn_device_capabilities(gpu_device(), kind) : 0;
}

static void print_technique(gn_technique_kind kind)
{
    const gn_technique_info *technique = gn_technique_describe(kind);
    printf("%s: %s\n", technique->table.name, technique->table.help);
    print_capabilities("capabilities:", technique->capabilities);
    uint32_t on_gpu = gpu_capabilities(kind), lacking = technique->capabilities & ~on_gpu;
    if (!on_gpu)
        puts("    devices: cpu only");
    else
        print_capabilities(lacking ? "devices: cpu, gpu; the gpu lacks:" : "devices: cpu, gpu",
                           lacking);
    print_keys(&terminal_layout, &technique->table);
}

static void describe_capabilities(json *out, const char *key, uint32_t set)
{
    json_open(out, key, '[');
    for (; set; set &= set - 1)
        json_text(out, NULL, gn_capability_name((gn_capability)(set & -set)));
    json_close(out, ']');
}

static void describe_key(json *out, const gn_option *key)
{
    static const char *const types[] = {[GN_OPTION_INTEGER] = "integer",
                                        [GN_OPTION_NUMBER] = "number",
                                        [GN_OPTION_AUTO] = "number or auto",
                                        [GN_OPTION_VECTOR] = "vector",
                                        [GN_OPTION_PLANE] = "plane",
                                        [GN_OPTION_CHOICE] = "choice",
                                        [GN_OPTION_TEXT] = "text"};
    json_open(out, NULL, '{');
    json_text(out, "key", key->key);
    json_text(out, "type", types[key->type]);
    json_text(out, "default", key->preset);
    if (key->type == GN_OPTION_CHOICE) {
        json_open(out, "choices", '[');
        for (const char *const *choice = key->choices; *choice; choice++)
            json_text(out, NULL, *choice);
        json_close(out, ']');
    } else {
        json_number(out, "min", key->min);
        json_number(out, "max", key->max);
    }
    json_text(out, "help", key->help);
    json_close(out, '}');
}

static void describe_technique(json *out, gn_technique_kind kind)
{
    const gn_technique_info *technique = gn_technique_describe(kind);
    json_open(out, NULL, '{');
    json_text(out, "name", technique->table.name);
    json_text(out, "help", technique->table.help);
    describe_capabilities(out, "capabilities", technique->capabilities);
    json_open(out, "devices", '[');
    json_text(out, NULL, "cpu");
    if (gpu_capabilities(kind))
        json_text(out, NULL, "gpu");
    json_close(out, ']');
    describe_capabilities(out, "gpu_capabilities", gpu_capabilities(kind));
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
            print_technique(kind);
        }
        return GN_OK;
    }
    json out = {0};
    json_open(&out, NULL, '{');
    json_open(&out, "techniques", '[');
    for (gn_technique_kind kind = 0; gn_technique_describe(kind); kind++)
        describe_technique(&out, kind);
    json_close(&out, ']');
    json_close(&out, '}');
    return GN_OK;
}

const command techniques_command = {
    .name = "techniques",
    .summary = "list the ways to compute shadows, and their keys",
    .usage = "[--json]",
    .details = "Lists each technique with what it can do on each device, and its keys for -t.",
    .examples = "  gnomon techniques\n"
                "  gnomon techniques --json | jq -r '.techniques[].name'\n",
    .flags = (const flag *const[]){&json_flag, &help_flag, NULL},
    .run = run_techniques,
};
