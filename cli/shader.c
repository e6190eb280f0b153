/* gnomon shader: a filter in, GLSL out. */
#include "flags.h"
#include "terminal.h"

typedef struct settings {
    const char *spec, *maps;
} settings;

static gn_status run_shader(gn_context *context, const arguments *given)
{
    if (given->scene_count)
        return FAIL(GN_ERROR_ARGUMENT,
                    "shader takes no scene; name the filter as in -t map:filter=pcf");
    const settings *asked = given->settings;
    gn_technique technique;
    TRY(gn_technique_parse(context, asked->spec ? asked->spec : "map", &technique));
    static const char *const kinds[] = {
        [GN_GLSL_DEPTH_TEXTURE] = "own", [GN_GLSL_GNOMON_MAPS] = "gnomon", NULL};
    size_t maps;
    TRY(gn_name_find(context, "kind of maps", asked->maps ? asked->maps : "own", kinds, &maps));
    gn_glsl *glsl;
    TRY(gn_glsl_create(context, &technique, (gn_glsl_maps)maps, &glsl));
    fputs(glsl->text, stdout);
    gn_glsl_destroy(glsl);
    return GN_OK;
}

static const flag *const flags[] = {
    &(const flag){"--technique", "-t", "SPEC", "'map', with its filter and biases [map:filter=pcf]",
                  SETTING(settings, spec)},
    &(const flag){"--maps", NULL, "own|gnomon",
                  "read your own depth texture, or Gnomon's maps [own]", SETTING(settings, maps)},
    &help_flag,
    NULL,
};

const command shader_command = {
    .name = "shader",
    .summary = "print a shadow map filter as GLSL",
    .usage = "[-t SPEC] [--maps own|gnomon]",
    .details =
        "Prints a function that reads an ordinary depth texture, and needs nothing of Gnomon. It "
        "is valid for OpenGL 3.3, OpenGL ES 3.0, WebGL 2 and Vulkan, and opens with a comment on "
        "its inputs. For a prefiltered map it includes the two passes that make one.",
    .examples = "  gnomon shader -t map:filter=pcf:width=5 > shadow.glsl\n"
                "  gnomon shader -t map:filter=contact:samples=16\n"
                "  gnomon shader -t map:filter=evsm:width=7:bleed=0.1\n",
    .flags = flags,
    .topics = TOPIC_TECHNIQUES,
    .settings_size = sizeof(settings),
    .run = run_shader,
};
