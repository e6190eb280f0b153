/* Embeds the library: prints the soft edge of a roof's shadow on the ground.
 *
 *     cc embed.c $(pkg-config --cflags --libs gnomon) */
#include <gnomon/gnomon.h>

#include <stdio.h>

enum {
    POINTS = 5
};

static void print_message(void *user, gn_status status, const char *text)
{
    (void)user;
    fprintf(stderr, "%s: %s\n", gn_status_name(status), text);
}

int main(void)
{
    /* A roof, 10 m up, that ends above x = 0; and points on the ground across that line. */
    const float roof[] = {-9, 10, -9, 0, 10, -9, 0, 10, 9, -9, 10, 9};
    const uint32_t corners[] = {0, 1, 2, 0, 2, 3};
    float points[3 * POINTS] = {0}, visibility[POINTS];
    for (size_t i = 0; i < POINTS; i++)
        points[3 * i] = 0.03f * ((float)i - 2);

    gn_mesh mesh = {.positions = roof, .vertex_count = 4, .indices = corners, .triangle_count = 2};
    gn_light sun = gn_light_sun((gn_vec3){0, 1, 0}, 0.53); /* toward the sun; degrees across */
    gn_receivers receivers = {.positions = points, .width = POINTS, .height = 1};
    gn_context_options options = gn_context_options_default();
    options.on_message = print_message;

    gn_context *context = NULL;
    gn_scene *scene = NULL;
    gn_shadow *shadow = NULL;
    gn_technique technique;
    bool ok = gn_context_create(&options, &context) == GN_OK &&
              gn_scene_create(context, &scene) == GN_OK &&
              gn_scene_add_mesh(scene, &mesh, NULL) == GN_OK && gn_scene_commit(scene) == GN_OK &&
              gn_technique_parse(context, "ray:samples=1024", &technique) == GN_OK &&
              gn_shadow_create(scene, &sun, &technique, &shadow) == GN_OK &&
              gn_shadow_query(shadow, &receivers, visibility) == GN_OK;
    for (size_t i = 0; ok && i < POINTS; i++)
        printf("x = %5.2f sees %.1f of the sun\n", points[3 * i], visibility[i]);

    gn_shadow_destroy(shadow);
    gn_scene_destroy(scene);
    gn_context_destroy(context);
    return ok ? 0 : 1;
}
