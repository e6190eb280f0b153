/* MagicaVoxel files: models, palettes, the scene graph, and damage. */
#include "formats/models.h"

typedef struct bytes {
    uint8_t at[2048];
    size_t size;
} bytes;

static void put(bytes *out, const void *data, size_t size)
{
    memcpy(out->at + out->size, data, size);
    out->size += size;
}

#define PUT_INTS(out, ...) put((out), (int32_t[]){__VA_ARGS__}, sizeof((int32_t[]){__VA_ARGS__}))

static void put_pair(bytes *out, const char *key, const char *value)
{
    PUT_INTS(out, (int32_t)strlen(key));
    put(out, key, strlen(key));
    PUT_INTS(out, (int32_t)strlen(value));
    put(out, value, strlen(value));
}

static void put_chunk(bytes *out, const char *name, const bytes *content)
{
    put(out, name, 4);
    PUT_INTS(out, (int32_t)content->size, 0);
    put(out, content->at, content->size);
}

static void put_model(bytes *out, int x, int y, int z, const uint8_t (*voxels)[4], int count)
{
    bytes size = {0}, list = {0};
    PUT_INTS(&size, x, y, z);
    PUT_INTS(&list, count);
    put(&list, voxels, 4 * (size_t)count);
    put_chunk(out, "SIZE", &size);
    put_chunk(out, "XYZI", &list);
}

static bytes start_node(int id, bool is_hidden)
{
    bytes node = {0};
    PUT_INTS(&node, id, 1);
    put_pair(&node, "_hidden", is_hidden ? "1" : "0");
    return node;
}

static void put_transform(bytes *out, bytes node, int child, int layer, const char *rotation,
                          const char *translation)
{
    PUT_INTS(&node, child, -1, layer, 1, 2);
    put_pair(&node, "_r", rotation);
    put_pair(&node, "_t", translation);
    put_chunk(out, "nTRN", &node);
}

#define PUT_NODE(out, name, id, is_hidden, ...)                                                    \
    do {                                                                                           \
        bytes node = start_node((id), (is_hidden));                                                \
        PUT_INTS(&node, __VA_ARGS__);                                                              \
        put_chunk((out), (name), &node);                                                           \
    } while (0)

static const char *write_vox(const bytes *chunks)
{
    bytes file = {"VOX \x96\0\0\0MAIN", 12};
    PUT_INTS(&file, 0, (int32_t)chunks->size);
    put(&file, chunks->at, chunks->size);
    return test_write_bytes("model.vox", file.at, file.size);
}

static gn_vec3 color_from_above(const gn_model *model, double x)
{
    gn_scene *scene;
    gn_hit hit;
    assert_ok(gn_model_build_scene(model, &scene));
    assert_ok(gn_scene_trace(scene, &(gn_ray){{x, 0.5, 9}, {0, 0, -1}}, 1, &hit));
    gn_scene_destroy(scene);
    assert_int_equal(hit.mesh, 0);
    gn_body_look look = {0};
    model->meshes->kind->look(model->meshes, &hit, (gn_vec3){x, 0.5, 1}, &look);
    return gn_vec3_from_floats(look.color);
}

static void voxels_have_the_colours_of_their_palette(void **state)
{
    (void)state;
    const uint8_t row[][4] = {{0, 0, 0, 9},   {1, 0, 0, 2}, {2, 0, 0, 215}, {3, 0, 0, 216},
                              {4, 0, 0, 255}, {0, 0, 0, 1}, {5, 0, 0, 0}};
    bytes chunks = {0}, palette = {{255, 0, 0, 255, 0, 255, 0, 255}, 1024};
    put_model(&chunks, 6, 2, 2, row, GN_COUNT(row));
    const gn_model *model = load(write_vox(&chunks));
    assert_int_equal(model->up, GN_UP_Z);
    assert_int_equal(model->meshes->kind->count(model->meshes), 5);
    assert_bounds(model, 0, 0, 0, 5, 1, 1);
    assert_vector(color_from_above(model, 0.5), 1, 1, 1);
    assert_vector(color_from_above(model, 1.5), 1, 1, 0.603827);               /* #ffffcc */
    assert_vector(color_from_above(model, 2.5), 0, 0, 0.033105);               /* #000033 */
    assert_vector(color_from_above(model, 3.5), 0.854993, 0, 0);               /* #ee0000 */
    assert_vector(color_from_above(model, 4.5), 0.005605, 0.005605, 0.005605); /* #111111 */

    put_chunk(&chunks, "RGBA", &palette);
    model = load(write_vox(&chunks));
    assert_vector(color_from_above(model, 0.5), 1, 0, 0);
    assert_vector(color_from_above(model, 1.5), 0, 1, 0);
}

/* The root moves a group by 100 along x. Of its four uses of one shape, one is hidden, one is on a
 * hidden layer, and one is turned a quarter about z: x' = -y, y' = x. */
static bytes make_graph(const char *rotation, int root_child)
{
    bytes chunks = {0};
    put_model(&chunks, 5, 2, 1, (const uint8_t[][4]){{0, 0, 0, 1}, {4, 1, 0, 1}}, 2);
    put_transform(&chunks, start_node(0, false), root_child, -1, "4", "100 0 0");
    PUT_NODE(&chunks, "nGRP", 1, false, 4, 2, 3, 4, 5);
    put_transform(&chunks, start_node(2, false), 6, 0, "4", "0 0 0");
    put_transform(&chunks, start_node(3, true), 6, 0, "4", "0 0 50");
    put_transform(&chunks, start_node(4, false), 6, 1, "4", "0 0 -50");
    put_transform(&chunks, start_node(5, false), 6, 0, rotation, "-20 10 3");
    PUT_NODE(&chunks, "nSHP", 6, false, 1, 0, 0);
    PUT_NODE(&chunks, "LAYR", 0, false, -1);
    PUT_NODE(&chunks, "LAYR", 1, true, -1);
    PUT_NODE(&chunks, "MATL", 1, false, 0);
    return chunks;
}

static void the_scene_graph_places_turns_and_hides(void **state)
{
    (void)state;
    bytes chunks = make_graph("17", 1);
    const gn_model *model = load(write_vox(&chunks));
    assert_int_equal(model->mesh_count, 1);
    assert_int_equal(model->instance_count, 2);
    assert_bounds(model, 79, -1, 0, 103, 13, 4);
    assert_survives_allocation_failures("model.vox");
    assert_survives_damage("model.vox");
}

static void faults_are_named(void **state)
{
    (void)state;
    bytes chunks = make_graph("0", 1);
    assert_fails(try_load(write_vox(&chunks)), GN_ERROR_FORMAT, "node 5 has a damaged rotation");
    chunks = make_graph("4", 0);
    assert_fails(try_load(write_vox(&chunks)), GN_ERROR_FORMAT, "inside itself");
    chunks = make_graph("4", 9);
    assert_fails(try_load(write_vox(&chunks)), GN_ERROR_FORMAT, "node 9 is missing");

    chunks.size = 0;
    assert_fails(try_load(write_vox(&chunks)), GN_ERROR_FORMAT, "no model");
    put_model(&chunks, 2, 2, 2, (const uint8_t[][4]){{0, 2, 0, 1}}, 1);
    assert_fails(try_load(write_vox(&chunks)), GN_ERROR_FORMAT, "(0, 2, 0), outside");
    chunks.at[chunks.size - 5] = 0x7f; /* the top byte of the number of voxels */
    assert_fails(try_load(write_vox(&chunks)), GN_ERROR_FORMAT, "byte 44 claims more");
    assert_fails(try_load(test_write_text("model.vox", "VOX 1234MAIN")), GN_ERROR_FORMAT,
                 "truncated");
    assert_fails(try_load(test_write_text("model.vox", "solid")), GN_ERROR_FORMAT, "MagicaVoxel");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(voxels_have_the_colours_of_their_palette),
        cmocka_unit_test(the_scene_graph_places_turns_and_hides),
        cmocka_unit_test(faults_are_named),
    };
    return cmocka_run_group_tests(tests, models_set_up, models_tear_down);
}
