/* Several threads query one shadow at once, by every technique, and each must get what a lone
 * caller does. Under ThreadSanitizer this also finds what they share unguarded. */
#include "support/oracle.h"

#include <pthread.h>

enum {
    WIDTH = 40,
    HEIGHT = 24,
    PIXELS = WIDTH * HEIGHT,
    CALLERS = 3
};

typedef struct caller {
    pthread_t thread;
    const gn_shadow *shadow;
    const gn_receivers *receivers;
    gn_status status;
    float visibility[PIXELS];
} caller;

typedef struct trial {
    const char *technique, *light;
    bool is_blurred;
    bool is_unfocused; /* so that the callers race to make what the technique leaves until asked */
} trial;

#define SUN "sun:toward=0.5,-0.3,0.6"
#define LAMP "point:at=0.4,-1.7,3.1"
#define PANEL "rect:at=0.4,-1.7,3.1:u=1.5,0,0.3:v=0,1,0"
#define SKY "sky:up=0,0,1"

static const trial trials[] = {
    {"ray", LAMP},
    {"ray:samples=4", SUN ":angle=5"},
    {"ray:samples=4", PANEL},
    {"ray:samples=2", SKY},
    {"ray:samples=2", SKY ":distance=1"},
    {"ray:samples=4", SUN, .is_blurred = true},
    {"ray:samples=2", SKY, .is_blurred = true},
    {"map:size=64", SUN},
    {"map:size=32", LAMP, .is_unfocused = true},
    {"map:size=32:filter=evsm", LAMP},
    {"map:size=64:filter=contact", SUN ":angle=5"},
    {"map:size=32:samples=3", SKY},
    {"map:size=32", SUN, .is_blurred = true},
    {"deep:size=32", SUN},
    {"deep:size=16", LAMP, .is_unfocused = true},
    {"deep:size=16:samples=2", SKY},
    {"deep:size=16", SUN, .is_blurred = true},
    {"volume", SUN},
    {"volume:count=zpass:samples=2", PANEL},
    {"volume:samples=2", SKY},
    {"scanline", LAMP},
    {"scanline:samples=2", SKY},
    {"planar", SUN},
    {"planar:samples=2", PANEL},
    {"planar:samples=2", SKY},
};

static void *call(void *argument)
{
    caller *c = argument;
    c->status = gn_shadow_query(c->shadow, c->receivers, c->visibility);
    return NULL;
}

/* The still life, and a ring that flies over it. */
static gn_scene *build_scene(gn_context *context)
{
    test_shape life = test_still_life(), ring = {0};
    test_add_torus(&ring, (gn_vec3){0, 0, 0}, 0.8, 0.2, 6);
    gn_scene *scene = test_scene_build(context, &life);
    gn_mesh mesh = test_shape_mesh(&ring);
    mesh.is_prototype = true;
    gn_transform_key keys[] = {{0, gn_transform_translation((gn_vec3){-1, -2, 2})},
                               {1, gn_transform_translation((gn_vec3){1, -2, 2})}};
    uint32_t id;
    assert_ok(gn_scene_add_mesh(scene, &mesh, &id));
    assert_ok(gn_scene_add_instance(scene, id, &keys[0].transform, &id));
    assert_ok(gn_scene_set_instance_keys(scene, id, keys, 2));
    assert_ok(gn_scene_commit(scene));
    test_shape_free(&life);
    test_shape_free(&ring);
    return scene;
}

static gn_shadow *create_shadow(gn_context *context, const gn_scene *scene, const gn_view *view,
                                const trial *tried)
{
    gn_light light;
    gn_technique technique;
    gn_shadow *shadow;
    gn_shutter shutter = {0, 1, .steps = 2};
    assert_ok(gn_light_parse(context, tried->light, &light));
    assert_ok(gn_technique_parse(context, tried->technique, &technique));
    assert_ok(gn_shadow_create_blurred(scene, &light, &technique,
                                       tried->is_blurred ? &shutter : NULL, &shadow));
    if (!tried->is_unfocused)
        assert_ok(gn_shadow_focus(shadow, &(gn_focus){.view = view}));
    return shadow;
}

static void callers_at_once_get_what_one_does(void **state)
{
    static gn_hit hits[PIXELS];
    static caller callers[CALLERS];
    static float expected[PIXELS];
    gn_view view = {test_still_life_camera(), WIDTH, HEIGHT};
    gn_receivers receivers = test_hits_receivers(hits, WIDTH, HEIGHT);
    receivers.camera = &view.camera;
    for (const trial *tried = trials; tried < trials + GN_COUNT(trials); tried++) {
        /* A new scene has none of what is made on first use. */
        gn_scene *scene = build_scene(*state);
        if (tried == trials)
            assert_ok(gn_scene_view(scene, &view, hits));
        gn_shadow *shadow = create_shadow(*state, scene, &view, tried);
        for (caller *c = callers; c < callers + CALLERS; c++) {
            *c = (caller){.shadow = shadow, .receivers = &receivers};
            assert_int_equal(pthread_create(&c->thread, NULL, call, c), 0);
        }
        /* Meanwhile, a second shadow is made from the same scene. */
        gn_shadow *lone = create_shadow(*state, scene, &view, tried);
        gn_status status = gn_shadow_query(lone, &receivers, expected);
        for (caller *c = callers; c < callers + CALLERS; c++)
            pthread_join(c->thread, NULL);
        assert_ok(status);
        for (caller *c = callers; c < callers + CALLERS; c++) {
            assert_ok(c->status);
            assert_memory_equal(c->visibility, expected, sizeof expected);
        }
        gn_shadow_destroy(lone);
        gn_shadow_destroy(shadow);
        gn_scene_destroy(scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(callers_at_once_get_what_one_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
