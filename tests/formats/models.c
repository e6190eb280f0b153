#include "models.h"

#include "base/memory.h"
#include "formats/io/file.h"
#include "model/model.h"

#include <stdlib.h>

#if GN_HAVE_PNG
#include <png.h>
#endif

static gn_context *context;
static gn_model *latest;

int models_set_up(void **state)
{
    context = test_context_create(NULL);
    return test_scratch_enter(state);
}

/* cmocka does not count a failure in a group's tear-down, so a leak ends the program. */
int models_tear_down(void **state)
{
    int left = test_scratch_leave(state);
    gn_model_destroy(latest);
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    test_context_destroy(context);
    return left;
}

gn_context *models_context(void)
{
    return context;
}

gn_status try_load_all(const char *const *inputs, size_t count, const gn_load_options *options)
{
    gn_model_destroy(latest);
    latest = NULL;
    return gn_model_load(context, inputs, count, options, &latest);
}

gn_status try_load(const char *input)
{
    return try_load_all(&input, 1, NULL);
}

const gn_model *loaded(void)
{
    return latest;
}

const gn_model *load(const char *input)
{
    assert_ok(try_load(input));
    return latest;
}

size_t triangle_count(const gn_model *model)
{
    size_t count = 0;
    for (size_t i = 0; i < model->instance_count; i++)
        count += model->meshes[model->instances[i].mesh].triangle_count;
    return count;
}

static double sum_areas(const gn_model *model, gn_vec3 *vector)
{
    double area = 0;
    *vector = (gn_vec3){0, 0, 0};
    for (size_t i = 0; i < model->instance_count; i++) {
        const gn_model_mesh *mesh = &model->meshes[model->instances[i].mesh];
        for (size_t t = 0; t < mesh->triangle_count; t++) {
            gn_vec3 p[3];
            for (size_t c = 0; c < 3; c++)
                p[c] = gn_transform_vector(
                    &model->instances[i].transform,
                    gn_vec3_from_floats(mesh->positions + 3 * (size_t)mesh->indices[3 * t + c]));
            gn_vec3 twice = gn_vec3_cross(gn_vec3_sub(p[1], p[0]), gn_vec3_sub(p[2], p[0]));
            area += gn_vec3_length(twice) / 2;
            *vector = gn_vec3_step(*vector, twice, 0.5);
        }
    }
    return area;
}

double surface_area(const gn_model *model)
{
    gn_vec3 vector;
    return sum_areas(model, &vector);
}

gn_vec3 area_vector(const gn_model *model)
{
    gn_vec3 vector;
    sum_areas(model, &vector);
    return vector;
}

void check_vector(gn_vec3 value, gn_vec3 expected, double within, const char *file, int line)
{
    for (int axis = 0; axis < 3; axis++)
        test_check_near(gn_vec3_get(value, axis), gn_vec3_get(expected, axis), within, file, line);
}

/* `user` counts down to the one allocation that fails. */
static void *allocate_or_fail(void *user, size_t bytes, size_t alignment)
{
    long *countdown = user;
    void *memory = NULL;
    return (*countdown)-- == 0 || posix_memalign(&memory, alignment, bytes) ? NULL : memory;
}

static void release(void *user, void *memory)
{
    (void)user;
    free(memory);
}

void assert_survives_allocation_failures(const char *input)
{
    long countdown = -1;
    gn_context *failing = test_context_create(
        &(gn_context_options){.threads = 1, .allocator = {allocate_or_fail, release, &countdown}});
    size_t held = gn_context_memory(failing);
    for (long allowed = 0; countdown < 0; allowed++) {
        countdown = allowed;
        gn_model *model;
        gn_status status = gn_model_load(failing, &input, 1, NULL, &model);
        if (countdown < 0)
            assert_fails(status, GN_ERROR_MEMORY, "out of memory");
        else
            assert_ok(status);
        gn_model_destroy(model);
        assert_int_equal(gn_context_memory(failing), held);
    }
    test_context_destroy(failing);
}

static void assert_sound_or_refused(const char *path)
{
    if (try_load(path) != GN_OK) {
        assert_non_null(strstr(test_message(), path));
        return;
    }
    for (size_t i = 0; i < latest->mesh_count; i++) {
        const gn_model_mesh *mesh = &latest->meshes[i];
        size_t corners = 3 * mesh->triangle_count, numbers = 3 * mesh->vertex_count;
        assert_int_equal(gn_indices_find_bad(mesh->indices, corners, mesh->vertex_count), corners);
        assert_int_equal(gn_coordinates_find_bad(mesh->positions, numbers), numbers);
    }
}

void assert_survives_damage(const char *path)
{
    gn_file file;
    assert_ok(gn_file_read(context, path, &file));
    test_random random = {1};
    for (size_t i = 0; i < file.size; i++) {
        static const char likely[] = "0123456789- \n\xFF";
        char kept = file.bytes[i];
        assert_sound_or_refused(test_write_bytes(path, file.bytes, i));
        file.bytes[i] = likely[(size_t)test_uniform(&random, 0, sizeof likely)];
        assert_sound_or_refused(test_write_bytes(path, file.bytes, file.size));
        file.bytes[i] = kept;
    }
    test_write_bytes(path, file.bytes, file.size);
    gn_release(context, file.bytes);
}

#if GN_HAVE_PNG
void write_png(const char *path, const uint8_t *rgba, uint32_t width)
{
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = width, .height = 1, .format = PNG_FORMAT_RGBA};
    assert_true(png_image_write_to_file(&image, path, 0, rgba, 0, NULL));
}
#endif
