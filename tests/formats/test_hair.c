/* The HAIR format. */
#include "formats/models.h"
#include "model/strands.h"

/* Two strands, of one segment and of two. */
static const char *write_hair(uint32_t arrays, uint32_t point_count)
{
    static const uint16_t segments[] = {1, 2};
    static const float points[] = {0, 0, 0, 0, 1, 0, 2, 0, 0, 2, 1, 0, 2, 2, 3};
    static const float thickness[] = {2, 1, 1, 1, 0}, transparency[] = {0, 0, 0.25f, 0.5f, 1};
    static const float colors[15] = {[12] = 1};
    const void *contents[] = {segments, points, thickness, transparency, colors};
    const size_t sizes[] = {sizeof segments, sizeof points, sizeof thickness, sizeof transparency,
                            sizeof colors};
    char bytes[512] = "HAIR";
    memcpy(bytes + 4, (uint32_t[]){2, point_count, arrays, 1}, 16);
    memcpy(bytes + 20, (float[]){0.5f, 0.125f, 1, 0, 0}, 20);
    size_t size = 128;
    for (size_t i = 0; i < GN_COUNT(sizes); i++)
        if (arrays >> i & 1) {
            memcpy(bytes + size, contents[i], sizes[i]);
            size += sizes[i];
        }
    return test_write_bytes("a.hair", bytes, size);
}

static void each_array_replaces_its_default(void **state)
{
    (void)state;
    for (uint32_t optional = 0; optional < 8; optional++) {
        const gn_model_mesh *mesh = load(write_hair(3 | optional << 2, 5))->meshes;
        const gn_hair_body *hair = mesh->body;
        assert_int_equal(hair->strand_sizes[1], 3);
        assert_near(hair->radii[0], optional & 1 ? 1 : 0.25, 0);
        assert_near(hair->transmittances[3], optional & 2 ? 0.5 : 0.125, 0);
        gn_body_look look = {0};
        mesh->kind->look(mesh, &(gn_hit){.triangle = 3, .u = 0.25f}, (gn_vec3){0}, &look);
        assert_near(look.color[0], optional & 4 ? 0.25 : 1, 1e-6);
        assert_vector(gn_vec3_from_floats(look.tangent), 0, 1, 3);
    }
    assert_bounds(load(write_hair(2, 4)), -0.25, -0.25, -0.25, 2.25, 1.25, 0.25);
}

static void keys_replace_radius_and_opacity(void **state)
{
    (void)state;
    write_hair(31, 5);
    const gn_hair_body *hair = load("a.hair:radius=3:opacity=0.25")->meshes->body;
    assert_near(hair->radii[4], 3, 0);
    assert_near(hair->transmittances[4], 0.75, 0);
    gn_scene *scene;
    assert_ok(gn_model_build_scene(loaded(), &scene));
    assert_near(gn_scene_bounds(scene).max.z, 6, 1e-3);
    gn_scene_destroy(scene);
}

static void damage_is_named(void **state)
{
    (void)state;
    assert_fails(try_load(write_hair(3, 4000000000)), GN_ERROR_FORMAT, "truncated");
    assert_fails(try_load(write_hair(3, 4)), GN_ERROR_FORMAT, "strands have 5 points");
    assert_fails(try_load(write_hair(1, 5)), GN_ERROR_FORMAT, "no array of points");
    assert_fails(try_load(test_write_text("b.hair", "ply")), GN_ERROR_FORMAT, "no HAIR file");
    assert_survives_damage(write_hair(31, 5));
    assert_survives_allocation_failures("a.hair");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_array_replaces_its_default),
        cmocka_unit_test(keys_replace_radius_and_opacity),
        cmocka_unit_test(damage_is_named),
    };
    return cmocka_run_group_tests(tests, models_set_up, models_tear_down);
}
