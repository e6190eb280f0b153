/* A host whose locale has a decimal comma reads and writes the same bytes as any other. */
#include "base/context.h"
#include "support/sandbox.h"

#include <gnomon/advise.h>
#include <gnomon/bake.h>
#include <gnomon/glb.h>
#include <gnomon/glsl.h>
#include <gnomon/sun.h>
#include <gnomon/table.h>

#include <locale.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define HAS_WRITERS                                                                                \
    (GN_HAVE_JANSSON && GN_HAVE_ZLIB && GN_HAVE_PNG && GN_HAVE_ERFA && GN_HAVE_CAIRO &&            \
     GN_HAVE_GDAL)

static const char *const study_files[] = {"sun.csv", "sun.html", "sun.png", "sun.glb"};
static const char *const other_files[] = {"texts", "model.glb", "baked.glb", "table.csv"};

/* Few systems have such a locale installed, so one is compiled. localedef ends with status 1, as
 * this one defines only numbers. */
static bool enter_comma_locale(void)
{
    test_write_text(
        "numbers",
        "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
    test_write_text("letters", "CHARMAP\n<U002C> \\x2c\n<U002E> \\x2e\nEND CHARMAP\n");
    char *words[] = {"localedef", "--quiet",   "-c",      "-f", "./letters",
                     "-i",        "./numbers", "./comma", NULL};
    pid_t child;
    if (posix_spawnp(&child, words[0], NULL, NULL, words, environ) != 0)
        return false;
    waitpid(child, NULL, 0);
    setenv("LOCPATH", ".", true);
    return setlocale(LC_NUMERIC, "comma") && *localeconv()->decimal_point == ',';
}

static void write_specs(gn_context *context, FILE *texts)
{
    char spec[GN_SPEC_SIZE];
    gn_light light;
    assert_ok(gn_light_parse(context, "sun:toward=0.25,1,0.5:angle=0.53", &light));
    gn_light_format(&light, spec);
    fputs(spec, texts);
    assert_fails(gn_light_parse(context, "sun:toward=0,1,0:angle=-0.5", &light), GN_ERROR_ARGUMENT,
                 "-0.5");

    gn_technique technique;
    gn_glsl *glsl;
    assert_ok(gn_technique_parse(context, "map:filter=evsm", &technique));
    assert_ok(gn_glsl_create(context, &technique, GN_GLSL_DEPTH_TEXTURE, &glsl));
    fputs(glsl->text, texts);
    gn_glsl_destroy(glsl);

    gn_advise_options options = gn_advise_options_default();
    options.budget_ms = 2.5;
    options.memory_bytes = 12345678;
    gn_advice *advice = test_sandbox_allocate(sizeof *advice);
    assert_ok(gn_advise(context, NULL, &options, advice));
    for (size_t i = 0; i < advice->reason_count; i++)
        fputs(advice->reasons[i], texts);
}

static void write_models(gn_context *context)
{
    const char *inputs[] = {"scene.json", "block.geojson:at=0.5,0,0:base=zero"};
    gn_model *model;
    gn_scene *scene;
    gn_bake *bake;
    gn_bake_layout layout = gn_bake_layout_default();
    layout.size = 64;
    assert_ok(gn_model_load(context, inputs, GN_COUNT(inputs), NULL, &model));
    assert_ok(gn_glb_write(model, "model.glb", NULL));
    assert_ok(gn_model_build_scene(model, &scene));
    assert_ok(gn_bake_create(model, &layout, &bake));
    assert_ok(gn_bake_run(bake, scene, NULL));
    assert_ok(gn_bake_write(bake, "baked.glb", NULL));
    gn_bake_destroy(bake);
    gn_scene_destroy(scene);
    gn_model_destroy(model);

    gn_table *table;
    assert_ok(gn_table_read(context, "points.csv", &table));
    assert_ok(gn_table_write(table, (float[]){0.125f, 1e-30f}, 1, "table.csv"));
    gn_table_destroy(table);
}

static void write_study(gn_context *context, FILE *texts)
{
    gn_place place;
    assert_ok(gn_place_parse(context, "48.14,11.57,520.5", &place));
    gn_sun_options options = gn_sun_options_default();
    options.site.inputs = (const char *[]){"scene.json"};
    options.site.input_count = 1;
    options.site.place = &place;
    options.period.when = "2027-03-21";
    options.period.step = "1.5h";
    options.receivers = "surfaces";
    options.spacing = 0.75;
    options.outputs = study_files;
    options.output_count = GN_COUNT(study_files);
    gn_sun_job *job;
    assert_ok(gn_sun_job_create(context, &options, &job));
    assert_ok(gn_sun_job_run(job, NULL));
    const gn_sun_report *report = gn_sun_job_report(job);
    for (size_t i = 0; i < report->assumptions.count; i++)
        fputs(report->assumptions.lines[i], texts);
    for (size_t i = 0; i < report->findings.count; i++)
        fputs(report->findings.lines[i], texts);
    gn_sun_job_destroy(job);
}

typedef struct written {
    const char *name, *bytes;
    size_t size;
} written;

static void write_all(gn_context *context, written *files)
{
    FILE *texts = fopen("texts", "w");
    assert_non_null(texts);
    write_specs(context, texts);
    write_models(context);
    write_study(context, texts);
    assert_int_equal(fclose(texts), 0);
    for (size_t i = 0; i < GN_COUNT(study_files) + GN_COUNT(other_files); i++) {
        size_t split = GN_COUNT(study_files);
        files[i].name = i < split ? study_files[i] : other_files[i - split];
        files[i].bytes = test_sandbox_get(files[i].name, &files[i].size);
    }
}

static void a_decimal_comma_changes_nothing(void **state)
{
    if (!HAS_WRITERS)
        skip();
    test_write_text("roof.obj", "v 0 0 0\nv 2.5 0 0\nv 0 2.5 1.2500000000000000000001\nf 1 2 3\n");
    test_write_text("points.csv", "0.5,1e-30,1.2500000000000000000001\n1,2,3\n");
    test_write_text(
        "scene.json",
        "{\"gnomon\": 1.0, \"up\": \"z\", \"units\": \"m\", \"inputs\": [\"roof.obj:scale=1.5\"],"
        "\"lights\": [\"sun:toward=0.25,0.5,1:angle=0.53\"]}");
    test_write_text(
        "block.geojson",
        "{\"type\": \"Feature\", \"properties\": {\"height\": 2.125}, \"geometry\": {\"type\": "
        "\"Polygon\","
        "\"coordinates\": [[[11.5, 48.5], [11.50001, 48.5], [11.5, 48.50001], [11.5, 48.5]]]}}");
    written plain[GN_COUNT(study_files) + GN_COUNT(other_files)], comma[GN_COUNT(plain)];
    write_all(*state, plain);
    if (!enter_comma_locale())
        skip();
    write_all(*state, comma);
    assert_string_equal(localeconv()->decimal_point, ",");
    setlocale(LC_NUMERIC, "C");
    for (size_t i = 0; i < GN_COUNT(plain); i++)
        if (plain[i].size != comma[i].size ||
            memcmp(plain[i].bytes, comma[i].bytes, plain[i].size) != 0)
            fail_msg("%s differs", plain[i].name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {sandboxed_test(a_decimal_comma_changes_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
