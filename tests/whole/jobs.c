#include "whole/jobs.h"

#include "base/context.h"

/* A job that a build without optional libraries leaves out. */
#define OPTIONAL static __attribute__((unused))

enum {
    WIDTH = 8,
    HEIGHT = 6
};

/* All that a job may make, so that it can return at any failure. */
struct belongings {
    gn_context *context;
    gn_technique technique;
    gn_model *model;
    gn_scene *scene;
    gn_stage stage;
    gn_lighting *lighting;
    gn_looks *looks;
    gn_image_writer *image;
    gn_film_writer *film;
    gn_table *table;
    gn_comparison *comparison;
    gn_bake *bake;
    gn_sun_job *sun;
};

static gn_status load(const job *asked, belongings *own)
{
    gn_light light;
    const char *input = asked->input ? asked->input : "yard.obj:up=z";
    GN_TRY(gn_technique_parse(own->context, asked->technique ? asked->technique : "ray:samples=2",
                              &own->technique));
    GN_TRY(gn_model_load(own->context, &input, 1, NULL, &own->model));
    GN_TRY(gn_light_parse(own->context, asked->light ? asked->light : "sun:toward=1,2,2", &light));
    GN_TRY(gn_model_add_light(own->model, &light));
    return gn_model_build_scene(own->model, &own->scene);
}

static gn_status light(belongings *own)
{
    return gn_lighting_create_for_model(own->model, own->scene, &own->technique, &own->lighting);
}

static gn_camera camera(void)
{
    return gn_camera_look_at((gn_vec3){5, 4, 6}, (gn_vec3){0, 0, 0});
}

static gn_status take_rows(void *user, const float *rows, size_t count)
{
    belongings *own = user;
    return own->film    ? gn_film_writer_add_rows(own->film, rows, count, 0.1)
           : own->image ? gn_image_writer_append(own->image, rows, count)
                        : GN_OK;
}

static gn_status shoot(const job *asked, belongings *own)
{
    gn_render_options options = asked->render;
    options.camera = camera();
    options.width = WIDTH;
    options.height = HEIGHT;
    options.exposure = 1;
    options.pixel_samples += !options.pixel_samples;
    options.paths = 2;
    options.looks = own->looks;
    gn_image_layout layout;
    GN_TRY(gn_render_layout(own->model, own->scene, &options, &layout));
    if (asked->output && !own->film)
        GN_TRY(gn_image_writer_create(own->context, asked->output, &layout, &own->image));
    GN_TRY(
        gn_render(own->model, own->scene, own->lighting, &options, &(gn_row_sink){take_rows, own}));
    return own->image ? gn_image_writer_finish(own->image) : GN_OK;
}

static gn_status render(const job *asked, belongings *own)
{
    GN_TRY(load(asked, own));
    GN_TRY(light(own));
    return shoot(asked, own);
}

static gn_status stage(const job *asked, belongings *own)
{
    GN_TRY(gn_model_load(own->context, &asked->input, 1, NULL, &own->model));
    GN_TRY(gn_model_build_scene(own->model, &own->scene));
    return gn_stage_prepare(own->model, own->scene,
                            &(gn_stage_options){.aspect = 1, .has_fog = true}, &own->stage);
}

OPTIONAL gn_status film(const job *asked, belongings *own)
{
    GN_TRY(load(asked, own));
    gn_playback playback = {.time = 0.25, .shutter = 0.2, .technique = &own->technique};
    GN_TRY(gn_model_pose(own->model, own->scene, &playback));
    GN_TRY(gn_model_sweep(own->model, &playback, 0.5, &(gn_bounds){0}));
    GN_TRY(gn_looks_create(own->model, &own->looks));
    if (asked->output)
        GN_TRY(gn_film_writer_create(own->context, asked->output,
                                     &(gn_film_options){.layout = {WIDTH, HEIGHT}}, &own->film));
    playback.time = 0.5;
    GN_TRY(gn_model_pose(own->model, own->scene, &playback));
    GN_TRY(gn_looks_follow_pose(own->looks));
    GN_TRY(light(own));
    GN_TRY(shoot(asked, own));
    return own->film ? gn_film_writer_finish(own->film) : GN_OK;
}

static gn_status draw(const job *asked, belongings *own)
{
    GN_TRY(load(asked, own));
    GN_TRY(light(own));
    return gn_drawing_write(own->scene, own->lighting, &(gn_view){camera(), WIDTH, HEIGHT},
                            asked->output);
}

static gn_status query(const job *asked, belongings *own)
{
    float results[2];
    gn_light lamp = gn_light_point((gn_vec3){0, 0, 5}, 0.1);
    GN_TRY(gn_table_read(own->context, "spots.csv", &own->table));
    GN_TRY(load(asked, own));
    GN_TRY(gn_model_add_light(own->model, &lamp));
    GN_TRY(light(own));
    GN_TRY(gn_lighting_focus_on_points(own->lighting, &own->table->points, NULL));
    GN_TRY(gn_lighting_query(own->lighting, &own->table->points, 1, results));
    return gn_table_write(own->table, results, 1, asked->output);
}

static gn_subject subject(const belongings *own)
{
    return (gn_subject){own->scene, own->model->lights, 1, camera(), WIDTH, HEIGHT, "yard"};
}

OPTIONAL gn_status compare(const job *asked, belongings *own)
{
    GN_TRY(load(asked, own));
    gn_subject yard = subject(own);
    gn_compare_options options = {&own->technique, 1, .runs = 2, .keeps_pictures = true};
    GN_TRY(gn_compare(own->context, &yard, &options, &own->comparison));
    return gn_comparison_write(own->comparison, asked->output);
}

/* Advice for a GPU that is not there counts work, and so takes the same course every time. */
static gn_status advise(const job *asked, belongings *own)
{
    static _Thread_local gn_advice advice;
    GN_TRY(load(asked, own));
    gn_subject yard = subject(own);
    gn_advise_options options = {.platform = GN_PLATFORM_MOBILE, .work = {.texels = 1 << 17}};
    return gn_advise(own->context, &yard, &options, &advice);
}

static gn_status bake(const job *asked, belongings *own)
{
    GN_TRY(load(asked, own));
    GN_TRY(gn_bake_create(own->model, &(gn_bake_layout){asked->target, 16, 2, 1}, &own->bake));
    gn_bake_options options = {.technique = own->technique,
                               .bounces = asked->render.bounces,
                               .paths = 2,
                               .texel_samples = 2};
    GN_TRY(gn_bake_run(own->bake, own->scene, &options));
    return gn_bake_write(own->bake, asked->output, &(gn_bake_output){asked->input});
}

/* Reads what an earlier job wrote. */
OPTIONAL gn_status use_bake(const job *asked, belongings *own)
{
    own->technique = gn_technique_default(GN_TECHNIQUE_RAY);
    GN_TRY(gn_model_load(own->context, &asked->input, 1, &(gn_load_options){.separates_bake = true},
                         &own->model));
    GN_TRY(gn_model_build_scene(own->model, &own->scene));
    GN_TRY(light(own));
    GN_TRY(gn_lighting_use_bake(own->lighting, own->model, own->scene));
    return shoot(asked, own);
}

OPTIONAL gn_status study(const job *asked, belongings *own)
{
    gn_sun_options options = asked->sun, usual = gn_sun_options_default();
    const char *input = asked->input ? asked->input : "yard.obj:up=z";
    options.site.inputs = &input;
    options.site.input_count = 1;
    options.site.place = strstr(input, "geojson") ? NULL : &(gn_place){1, 0, 0};
    options.period.when = options.period.when ? options.period.when : "2027-03-21";
    options.period.step = "4h";
    options.outputs = &asked->output;
    options.output_count = asked->output != NULL;
    options.level = usual.level;
    options.memory = usual.memory;
    GN_TRY(gn_sun_job_create(own->context, &options, &own->sun));
    return gn_sun_job_run(own->sun, NULL);
}

#define PANEL "rect:at=0,0,5:u=3,0,0:v=0,-3,0"
#define HILL "hill.npy:cell=1"
#define WITH_SHED .proposed = (const char *const[]){"shed.obj:up=z"}, .proposed_count = 1

const job jobs[] = {
    {"staging", stage, .input = "shed.obj"},
    {"anti-aliasing", render, "a.npy", .light = PANEL,
     .render = {.pixel_samples = 4, .shading = GN_SHADING_SAMPLED}},
    {"bounces", render, .light = "sky", .render = {.bounces = 2}},
    {"fog", render, .technique = "map:size=16", .render = {.fog = 0.1}},
    {"glass", render, .input = "glass.obj", .technique = "deep:size=16"},
    {"smoke", render, .input = "haze.nrrd"},
    {"points", render, .input = "dots.xyz"},
    {"catcher", render, .technique = "scanline", .render = {.pass = GN_PASS_CATCHER}},
    {"cascades", render, .technique = "map:size=16", .render = {.pass = GN_PASS_CASCADES}},
    {"volumes", render, .technique = "volume", .render = {.pass = GN_PASS_VOLUMES}},
    {"drawing", draw, "a.svg", .technique = "planar"},
    {"query", query, "a.csv", .technique = "map:size=16"},
    {"advice", advise},
    {"baked light", bake, "a.npy", .render = {.bounces = 1}},
#if GN_HAVE_ZLIB
    {"picture", render, "a.png", .render = {.pass = GN_PASS_DEPTH}},
    {"comparison page", compare, "a.html", .technique = "map:size=16"},
#endif
#if GN_HAVE_OPENEXR
    {"linear picture", render, "a.exr", .render = {.pass = GN_PASS_SHADOW}},
#endif
#if GN_HAVE_CAIRO && GN_HAVE_ZLIB
    {"contact sheet", compare, "a.png"},
#endif
#if GN_HAVE_JANSSON
    {"shutter", film, .input = "play.gltf", .technique = "map:size=16:samples=2"},
    {"baked vertices", bake, "a.glb", .target = GN_BAKE_INTO_VERTICES},
#endif
#if GN_HAVE_JANSSON && GN_HAVE_WEBP && GN_HAVE_WEBPMUX
    {"film", film, "a.webp", .input = "play.gltf"},
#endif
#if GN_HAVE_JANSSON && GN_HAVE_ZLIB && GN_HAVE_PNG
    {"baked atlas", bake, "baked.glb", .is_read_later = true, .input = "play.gltf"},
    {"use of a bake", use_bake, .input = "baked.glb"},
#endif
#if GN_HAVE_ERFA
    {"sun on points", study, "a.csv",
     .sun = {.points = "spots.csv", WITH_SHED, .period.zone = "Europe/London"}},
    {"sun on a canopy", study, "a.npy", .input = HILL,
     .sun = {.canopy = HILL, .weather = "day.epw", .period.when = "2027-03-21..2027-03-22"}},
#if GN_HAVE_JANSSON
    {"sun on surfaces", study, "a.glb", .sun = {.spacing = 4}},
    {"sun on a town", study, .input = "town.city.json", .sun = {.spacing = 4}},
#endif
#if GN_HAVE_ZLIB
    {"sun page", study, "a.html", .input = HILL},
    {"sun page of a model", study, "a.html", .is_slow = true,
     .sun = {.spacing = 4, .receivers = "surfaces"}},
#endif
#if GN_HAVE_CAIRO && GN_HAVE_ZLIB && GN_HAVE_WEBP && GN_HAVE_WEBPMUX
    {"sun map", study, "a.png", .input = HILL},
    {"sun film", study, "a.webp", .is_slow = true, .input = HILL},
#endif
#if GN_HAVE_GDAL
    {"sun on footprints", study, "a.tif", .input = "plan.geojson", .sun = {.spacing = 8}},
#endif
#endif
    {NULL},
};

gn_status job_run(gn_context *context, const job *asked)
{
    belongings own = {context};
    gn_status status = asked->run(asked, &own);
    gn_sun_job_destroy(own.sun);
    gn_bake_destroy(own.bake);
    gn_comparison_destroy(own.comparison);
    gn_table_destroy(own.table);
    gn_film_writer_destroy(own.film);
    gn_image_writer_destroy(own.image);
    gn_looks_destroy(own.looks);
    gn_lighting_destroy(own.lighting);
    gn_scene_destroy(own.scene);
    gn_model_destroy(own.model);
    return status;
}
