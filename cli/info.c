/* gnomon info: what this build and machine offer and, given scenes, what they hold. */
#include "device.h"
#include "flags.h"
#include "json.h"
#include "terminal.h"
#include "world.h"

#include <math.h>
#include <string.h>

typedef struct tally {
    const char *key;
    size_t count;
} tally;

enum {
    MAX_TALLIES = 32
};

/* Adds a tally for each kind of body, and returns their new number. */
static size_t count_bodies(const gn_model *model, tally tallies[MAX_TALLIES], size_t count)
{
    for (size_t i = 0; i < model->instance_count; i++) {
        const gn_model_mesh *mesh = &model->meshes[model->instances[i].mesh];
        if (!mesh->kind)
            continue;
        size_t row = 0;
        while (row < count && strcmp(tallies[row].key, mesh->kind->name) != 0)
            row++;
        if (row == count && count < MAX_TALLIES)
            tallies[count++] = (tally){mesh->kind->name, 0};
        if (row < count)
            tallies[row].count += mesh->kind->count(mesh);
    }
    return count;
}

/* Triangles and vertices count once for each instance; stored ones once for each mesh. */
static size_t count_parts(const gn_model *model, tally tallies[MAX_TALLIES])
{
    size_t triangles = 0, vertices = 0, stored = 0;
    for (size_t i = 0; i < model->instance_count; i++) {
        const gn_model_mesh *mesh = &model->meshes[model->instances[i].mesh];
        triangles += mesh->triangle_count;
        vertices += mesh->kind ? 0 : mesh->vertex_count;
    }
    for (size_t i = 0; i < model->mesh_count; i++)
        stored += model->meshes[i].triangle_count;
    tallies[0] = (tally){"triangles", triangles};
    tallies[1] = (tally){"stored_triangles", stored};
    tallies[2] = (tally){"vertices", vertices};
    tallies[3] = (tally){"meshes", model->mesh_count};
    tallies[4] = (tally){"instances", model->instance_count};
    tallies[5] = (tally){"materials", model->material_count};
    tallies[6] = (tally){"textures", model->texture_count};
    return count_bodies(model, tallies, 7);
}

static void print_label(const char *label)
{
    printf("%-18s", label);
}

/* The GPU that --device gpu would use. */
typedef struct gpu_facts {
    bool exists, is_software;
    char renderer[256], version[256];
    char lack[512]; /* why there is none */
} gpu_facts;

static void keep_message(void *user, gn_status status, const char *text)
{
    (void)status;
    gpu_facts *facts = user;
    snprintf(facts->lack, sizeof facts->lack, "%s", text);
}

static gpu_facts find_gpu(void)
{
    gpu_facts facts = {.lack = GN_GL_NOT_BUILT};
    gn_context_options options = {
        .threads = 1, .on_message = keep_message, .user = &facts, .device = gpu_device()};
    gn_context *context;
    facts.exists = options.device && gn_context_create(&options, &context) == GN_OK;
    if (!facts.exists)
        return facts;
    gn_device_info info = gn_context_device_info(context);
    facts.is_software = info.is_software;
    snprintf(facts.renderer, sizeof facts.renderer, "%s", info.renderer);
    snprintf(facts.version, sizeof facts.version, "%s", info.version);
    gn_context_destroy(context);
    return facts;
}

static void print_machine(const gn_context *context)
{
    print_label("version");
    puts(GN_VERSION);
    print_label("threads");
    printf("%u\n", gn_context_threads(context));
    print_label("simd");
    printf("%s (available:", gn_simd_name(gn_context_simd(context)));
    for (gn_simd tier = GN_SIMD_BASELINE; tier <= GN_SIMD_AVX512; tier++)
        if (gn_simd_is_available(tier))
            printf(" %s", gn_simd_name(tier));
    puts(")");
    print_label("devices");
    gpu_facts gpu = find_gpu();
    puts(gpu.exists ? "cpu gpu" : "cpu");
    print_label("gpu");
    if (gpu.exists)
        printf("%s, OpenGL %s%s\n", gpu.renderer, gpu.version,
               gpu.is_software ? "; this is software, and slower than --device cpu" : "");
    else
        printf("none: %s\n", gpu.lack);
}

static void print_model(const gn_model *model, bool is_up_guessed)
{
    tally tallies[MAX_TALLIES];
    size_t count = count_parts(model, tallies);
    for (size_t i = 0; i < count; i++) {
        print_label(tallies[i].key);
        printf("%zu\n", tallies[i].count);
    }
    gn_bounds box = gn_model_bounds(model);
    print_label("bounds");
    if (box.min.x > box.max.x)
        puts("empty");
    else
        printf("%.10g,%.10g,%.10g to %.10g,%.10g,%.10g\n", box.min.x, box.min.y, box.min.z,
               box.max.x, box.max.y, box.max.z);
    print_label("up");
    printf("%s%s\n", up_name(model->up), is_up_guessed ? " (guessed)" : "");
    print_label("metres_per_unit");
    if (model->metres_per_unit > 0)
        printf("%g\n", model->metres_per_unit);
    else
        puts("not stated");

    char spec[GN_SPEC_SIZE];
    for (size_t i = 0; i < model->light_count; i++) {
        format_light(model, model->lights[i], spec);
        print_label("light");
        puts(spec);
    }
    for (size_t i = 0; i < model->camera_count; i++) {
        format_camera(model, model->cameras[i].camera, spec);
        print_label("camera");
        putchar('\'');
        print_plain(stdout, model->cameras[i].name);
        printf("' %s\n", spec);
    }
    for (size_t i = 0; i < gn_model_clip_count(model); i++) {
        gn_clip clip = gn_model_clip(model, i);
        print_label("clip");
        putchar('\'');
        print_plain(stdout, clip.name);
        printf("' %g to %g s\n", clip.start, clip.end);
    }
}

static void describe_machine(json *out, const gn_context *context)
{
    json_text(out, "version", GN_VERSION);
    json_number(out, "threads", gn_context_threads(context));
    json_text(out, "simd", gn_simd_name(gn_context_simd(context)));
    json_open(out, "simd_available", '[');
    for (gn_simd tier = GN_SIMD_BASELINE; tier <= GN_SIMD_AVX512; tier++)
        if (gn_simd_is_available(tier))
            json_text(out, NULL, gn_simd_name(tier));
    json_close(out, ']');
    json_open(out, "devices", '[');
    json_text(out, NULL, "cpu");
    gpu_facts gpu = find_gpu();
    if (gpu.exists)
        json_text(out, NULL, "gpu");
    json_close(out, ']');
    if (!gpu.exists) {
        json_text(out, "gpu", NULL);
        return;
    }
    json_open(out, "gpu", '{');
    json_text(out, "renderer", gpu.renderer);
    json_text(out, "version", gpu.version);
    json_bool(out, "software", gpu.is_software);
    json_close(out, '}');
}

static void describe_model(json *out, const gn_model *model, bool is_up_guessed)
{
    tally tallies[MAX_TALLIES];
    size_t count = count_parts(model, tallies);
    for (size_t i = 0; i < count; i++)
        json_number(out, tallies[i].key, (double)tallies[i].count);
    gn_bounds box = gn_model_bounds(model);
    if (box.min.x > box.max.x) {
        json_text(out, "bounds", NULL);
    } else {
        json_open(out, "bounds", '{');
        json_vector(out, "min", box.min);
        json_vector(out, "max", box.max);
        json_close(out, '}');
    }
    json_text(out, "up", up_name(model->up));
    json_bool(out, "up_is_guessed", is_up_guessed);
    json_number(out, "metres_per_unit", model->metres_per_unit > 0 ? model->metres_per_unit : NAN);

    char spec[GN_SPEC_SIZE];
    json_open(out, "lights", '[');
    for (size_t i = 0; i < model->light_count; i++) {
        format_light(model, model->lights[i], spec);
        json_text(out, NULL, spec);
    }
    json_close(out, ']');
    json_open(out, "cameras", '[');
    for (size_t i = 0; i < model->camera_count; i++) {
        format_camera(model, model->cameras[i].camera, spec);
        json_open(out, NULL, '{');
        json_text(out, "name", model->cameras[i].name);
        json_text(out, "spec", spec);
        json_close(out, '}');
    }
    json_close(out, ']');
    json_open(out, "clips", '[');
    for (size_t i = 0; i < gn_model_clip_count(model); i++) {
        gn_clip clip = gn_model_clip(model, i);
        json_open(out, NULL, '{');
        json_text(out, "name", clip.name);
        json_number(out, "start", clip.start);
        json_number(out, "end", clip.end);
        json_close(out, '}');
    }
    json_close(out, ']');
}

static void describe(const gn_context *context, const arguments *given, const gn_model *model,
                     bool is_up_guessed)
{
    json out = {0};
    json_open(&out, NULL, '{');
    describe_machine(&out, context);
    if (model) {
        json_open(&out, "files", '[');
        for (size_t i = 0; i < given->scene_count; i++)
            json_text(&out, NULL, given->scenes[i]);
        json_close(&out, ']');
        describe_model(&out, model, is_up_guessed);
    }
    json_close(&out, '}');
}

static gn_status report_on(gn_context *context, const arguments *given, world *loaded)
{
    if (given->scene_count)
        TRY(world_load(context, given, false, loaded));
    gn_model *model = loaded->model;
    bool is_up_guessed = model && (model->is_up_guessed || model->up == GN_UP_UNKNOWN);
    if (model && model->up == GN_UP_UNKNOWN)
        TRY(blame_input(gn_stage_guess_up(model, loaded->scene, NULL, &model->up)));

    if (given->json)
        describe(context, given, model, is_up_guessed);
    else if (model)
        print_model(model, is_up_guessed);
    else
        print_machine(context);
    return GN_OK;
}

static gn_status run_info(gn_context *context, const arguments *given)
{
    world loaded = {0};
    gn_status status = report_on(context, given, &loaded);
    world_release(&loaded);
    return status;
}

const command info_command = {
    .name = "info",
    .summary = "describe scenes, or this build and machine",
    .usage = "[SCENE...] [FLAGS]",
    .details =
        "Prints the counts, bounds, up axis, lights, cameras and clips of the scenes together. "
        "Without a scene, prints the version, threads, vector tier and GPU.",
    .examples = "  gnomon info\n"
                "  gnomon info model.glb\n"
                "  gnomon info city.ply tower.glb:at=40,25,0 --json\n",
    .flags = (const flag *const[]){&json_flag, &up_flag, &time_flag, &clip_flag, &threads_flag,
                                   &device_flag, &stats_flag, &help_flag, NULL},
    .topics = TOPIC_PLACEMENT,
    .run = run_info,
};
