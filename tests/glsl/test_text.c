/* The printed shaders, as text: glslangValidator must take them for each of the three targets. */
#include "support/host.h"
#include "support/sandbox.h"

#include <stdio.h>

static const struct {
    const char *keys;
    const char *own, *gnomon; /* the arguments that each manual promises */
} variants[] = {
#define AFTER "m, l, p, n"
    {"filter=nearest", "d, " AFTER, "p, n, p"},
    {"filter=bilinear:bias=0.01", "d, " AFTER, "p, n, p"},
    {"width=7:normal=1.5:slope=0.3", "d, " AFTER, "p, n, p"},
    {"filter=poisson:samples=1", "d, " AFTER ", p.xy", "p, n, p, p.xy"},
    {"filter=contact", "d, " AFTER ", p.xy, l.x", "a, p, n, p, p.xy"},
    {"filter=contact:bias=1e-9", "d, " AFTER ", p.xy, l.x", "a, p, n, p, p.xy"},
    {"filter=variance:bleed=0", "d, " AFTER, "a, p, n, p"},
    {"filter=exponential:width=1", "d, " AFTER, "a, p, n, p"},
    {"filter=evsm:bias=0", "d, " AFTER, "a, p, n, p"},
    {"filter=convolution:terms=3", "a, " AFTER, "a, p, n, p"},
    {"filter=moment:width=64", "d, " AFTER, "a, p, n, p"},
};

static gn_glsl *print(gn_context *context, const char *keys, gn_glsl_maps maps)
{
    char spec[GN_SPEC_SIZE];
    snprintf(spec, sizeof spec, "map:%s", keys);
    gn_technique technique;
    assert_ok(gn_technique_parse(context, spec, &technique));
    gn_glsl *glsl;
    assert_ok(gn_glsl_create(context, &technique, maps, &glsl));
    return glsl;
}

/* With gn_ and GN_ changed, many shaders fit in one file: if they have no other names. */
static void write_renamed(FILE *file, const char *text, size_t number)
{
    for (; *text; text++)
        if (strncmp(text, "gn_", 3) == 0 || strncmp(text, "GN_", 3) == 0)
            fprintf(file, "%c%zu", *text, number);
        else
            fputc(*text, file);
}

static void write_all(gn_context *context, const char *version, const char *first,
                      const char *second)
{
    FILE *file = fopen("all.frag", "w");
    assert_non_null(file);
    fprintf(file, "#version %s\n", version);
    for (size_t i = 0; i < 2 * GN_COUNT(variants); i++) {
        gn_glsl *glsl = print(context, variants[i / 2].keys, (gn_glsl_maps)(i % 2));
        write_renamed(file, glsl->text, i);
        gn_glsl_destroy(glsl);
    }
    fprintf(file, "%s uniform highp sampler2D d;\n%s uniform highp sampler2DArray a;\n", first,
            second);
    fputs("layout(location = 0) out float v;\nvoid main() {\n"
          "vec4 l = gl_FragCoord; vec3 p = l.xyz, n = l.yzw; mat4 m = mat4(l.x); v = 0.0;\n",
          file);
    for (size_t i = 0; i < 2 * GN_COUNT(variants); i += 2) {
        fprintf(file, "v += g%zun_shadow(%s);\n", i, variants[i / 2].own);
        fprintf(file,
                "{ g%1$zun_map_frame f; g%1$zun_filtering k;\n"
                "v += g%1$zun_shadow_share(f, p) * g%1$zun_shadow(f, k, a, %2$s); }\n",
                i + 1, variants[i / 2].gnomon);
    }
    fputs("}\n", file);
    fclose(file);
}

static void every_filter_is_valid_for_every_target(void **state)
{
#ifndef GLSLANG
#define GLSLANG ""
    skip();
#endif
    write_all(*state, "330 core", "", "");
    assert_int_equal(system(GLSLANG " -l all.frag"), 0);
    write_all(*state, "300 es", "", "");
    assert_int_equal(system(GLSLANG " -l all.frag"), 0);
    write_all(*state, "450", "layout(binding = 0)", "layout(binding = 1)");
    assert_int_equal(system(GLSLANG " -V all.frag -o all.spv"), 0);
}

static void nothing_of_the_dialect_is_left(void **state)
{
    static const char *const traces[] = {"lanes_", "lanes ", "lanes3",   "mask",   "GN_KERNEL",
                                         "$",      "#if",    "#include", ".0f",    "\1",
                                         "\2",     " \n",    "\n\n\n",   "static", "gn_row"};
    for (size_t i = 0; i < 2 * GN_COUNT(variants); i++) {
        gn_glsl *glsl = print(*state, variants[i / 2].keys, (gn_glsl_maps)(i % 2));
        for (size_t k = 0; k < GN_COUNT(traces); k++)
            for (const char *at = glsl->text; (at = strstr(at, traces[k])); at++)
                if (at[-1] != 'p' && at[-1] != 'P') /* but for "planes" */
                    fail_msg("%s: %.60s", variants[i / 2].keys, at);
        for (const char *line = glsl->text; *line; line = strchr(line, '\n') + 1)
            assert_in_range(strcspn(line, "\n"), 0, 100);
        gn_glsl_destroy(glsl);
    }
}

static void a_shader_holds_its_numbers_and_no_other_filter(void **state)
{
    gn_glsl *glsl = print(*state, "width=5:normal=2", GN_GLSL_DEPTH_TEXTURE);
    assert_int_equal(glsl->moment_count, 0);
    assert_non_null(strstr(glsl->text, "#define GN_WIDTH 5\n"));
    assert_non_null(strstr(glsl->text, "#define GN_NORMAL_OFFSET 2.0\n"));
    assert_non_null(strstr(glsl->text, "-t map:filter=pcf:width=5:normal=2\n"));
    assert_null(strstr(glsl->text, "gn_find_blockers"));
    assert_null(strstr(glsl->text, "gn_filtering"));
    assert_null(strstr(glsl->text, "moments"));
    gn_glsl_destroy(glsl);

    glsl = print(*state, "filter=convolution:terms=5", GN_GLSL_DEPTH_TEXTURE);
    assert_int_equal(glsl->moment_count, 10);
    assert_non_null(strstr(glsl->text, "of 3 RGBA32F layers"));
    assert_null(strstr(glsl->text, "gn_filter_pcf("));
    gn_glsl_destroy(glsl);
}

static void what_has_no_shader_is_refused(void **state)
{
    gn_glsl *glsl;
    gn_technique technique = gn_technique_default(GN_TECHNIQUE_VOLUME);
    assert_fails(gn_glsl_create(*state, &technique, 0, &glsl), GN_ERROR_UNSUPPORTED, "'volume'");
    assert_null(glsl);
    technique = gn_technique_default(GN_TECHNIQUE_MAP);
    technique.filter = 99;
    assert_fails(gn_glsl_create(*state, &technique, 0, &glsl), GN_ERROR_ARGUMENT, "filter");

    technique.filter = GN_FILTER_PCF;
    for (size_t refused = 1; refused <= 2; refused++) {
        test_heap heap = {0};
        gn_context *context = test_context_create(
            &(gn_context_options){.threads = 1, .allocator = test_heap_allocator(&heap)});
        heap.refused_request = heap.requests + refused;
        assert_int_equal(gn_glsl_create(context, &technique, 0, &glsl), GN_ERROR_MEMORY);
        test_context_destroy(context);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandboxed_test(every_filter_is_valid_for_every_target),
        sandboxed_test(nothing_of_the_dialect_is_left),
        sandboxed_test(a_shader_holds_its_numbers_and_no_other_filter),
        sandboxed_test(what_has_no_shader_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
