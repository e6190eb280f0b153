#include "jobs/studio.h"

#include "jobs/lighting.h"

studio studio_open(const gn_context_options *options)
{
    studio set = {.context = test_context_create(options), .options = gn_render_options_default()};
    assert_ok(gn_model_create(set.context, &set.model));
    set.model->up = GN_UP_Z;
    set.options.width = set.options.height = 80;
    set.options.pixel_samples = 1;
    set.options.camera = studio_plan(0, 0, 8);
    return set;
}

void studio_close(studio *set)
{
    free(set->pixels);
    gn_model_destroy(set->model);
    test_context_destroy(set->context);
}

void studio_add(studio *set, test_shape *shape, const gn_vec3 *centre,
                const gn_transform *placement)
{
    float *positions = test_array(shape->vertex_count, sizeof(float[6]));
    float *normals = positions + 3 * shape->vertex_count;
    for (size_t i = 0; i < shape->vertex_count; i++) {
        gn_vec3_to_floats(shape->vertices[i], positions + 3 * i);
        if (centre)
            gn_vec3_to_floats(gn_vec3_sub(shape->vertices[i], *centre), normals + 3 * i);
    }
    gn_model_mesh mesh = {.positions = positions,
                          .normals = centre ? normals : NULL,
                          .vertex_count = shape->vertex_count,
                          .indices = shape->indices,
                          .triangle_count = shape->triangle_count,
                          .material = GN_NONE};
    uint32_t id;
    assert_ok(gn_model_add_mesh(set->model, &mesh, &id));
    assert_ok(gn_model_add_instance(set->model, id, placement));
    free(positions);
    test_shape_free(shape);
}

void studio_add_box(studio *set, gn_vec3 min, gn_vec3 max)
{
    test_shape shape = {0};
    test_add_box(&shape, min, max);
    studio_add(set, &shape, NULL, NULL);
}

void studio_add_floor(studio *set, double side)
{
    test_shape shape = {0};
    test_add_plate(&shape, (gn_vec3){0, 0, 0}, side);
    studio_add(set, &shape, NULL, NULL);
}

void studio_add_light(studio *set, gn_light light)
{
    assert_ok(gn_model_add_light(set->model, &light));
}

gn_camera studio_plan(double x, double y, double height)
{
    gn_camera camera = gn_camera_look_at((gn_vec3){x, y, 20}, (gn_vec3){x, y, 0});
    camera.ortho = height;
    return camera;
}

static size_t channel_count(const studio *set)
{
    return gn_image_channels(gn_pass_describe(set->options.pass)->content);
}

static gn_status keep_rows(void *user, const float *rows, size_t count)
{
    studio *set = user;
    size_t floats = set->options.width * channel_count(set);
    assert_true(set->rows_done + count <= set->options.height);
    memcpy(set->pixels + set->rows_done * floats, rows, count * floats * sizeof(float));
    set->rows_done += count;
    set->largest_band = count > set->largest_band ? count : set->largest_band;
    return GN_OK;
}

gn_status studio_try_render(studio *set)
{
    free(set->pixels);
    set->pixels = test_array(set->options.width * set->options.height, sizeof(float[3]));
    set->rows_done = set->largest_band = 0;
    const gn_model *model = set->model;
    gn_scene *scene;
    GN_TRY(gn_model_build_scene(model, &scene));
    static const gn_technique_kind needed[GN_PASS_COUNT + 1] = {
        [GN_PASS_CASCADES] = GN_TECHNIQUE_MAP, [GN_PASS_VOLUMES] = GN_TECHNIQUE_VOLUME};
    gn_lighting *lighting = NULL;
    gn_status status = GN_OK;
    gn_technique technique =
        gn_technique_default(set->technique ? set->technique : needed[set->options.pass]);
    technique.size = set->technique ? 256 : 64;
    if (set->options.pass == GN_PASS_VOLUMES)
        technique.samples = 2;
    if (model->light_count)
        status = gn_lighting_create(set->context, scene, model->lights, model->light_count,
                                    &technique, &lighting);
    if (lighting && set->budget > 0)
        lighting->budget = set->budget;
    if (status == GN_OK)
        status = gn_render(model, scene, lighting, &set->options, &(gn_row_sink){keep_rows, set});
    gn_lighting_destroy(lighting);
    gn_scene_destroy(scene);
    return status;
}

void studio_render(studio *set)
{
    assert_ok(studio_try_render(set));
    assert_int_equal(set->rows_done, set->options.height);
}

const float *studio_pixel(const studio *set, size_t x, size_t y)
{
    return set->pixels + (y * set->options.width + x) * channel_count(set);
}

const float *studio_plan_pixel(const studio *set, double x, double y)
{
    const gn_render_options *options = &set->options;
    double scale = (double)options->height / options->camera.ortho;
    return studio_pixel(
        set, (size_t)((double)options->width / 2 + (x - options->camera.eye.x) * scale),
        (size_t)((double)options->height / 2 - (y - options->camera.eye.y) * scale));
}
