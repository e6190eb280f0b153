/* A whole program on the core library: reads arrays, builds a scene, and queries a hard sun.
 *
 * usage: wide-client VERTICES TRIANGLES POINTS
 * Each file is bare triples of 32-bit numbers. client.py does the same in Python. */
#include <gnomon/gnomon.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct triples {
    void *values;
    size_t count;
} triples;

static bool read_triples(const char *path, triples *array)
{
    struct stat facts;
    FILE *file = stat(path, &facts) == 0 ? fopen(path, "rb") : NULL;
    if (!file) {
        perror(path);
        return false;
    }
    array->count = (size_t)facts.st_size / sizeof(float[3]);
    array->values = malloc((size_t)facts.st_size);
    bool is_whole =
        array->values && fread(array->values, sizeof(float[3]), array->count, file) == array->count;
    return fclose(file) == 0 && is_whole;
}

static bool query(const gn_mesh *mesh, triples points)
{
    gn_light sun = gn_light_sun((gn_vec3){0.5, 0.3, 0.8}, 0);
    gn_receivers receivers = {.positions = points.values, .width = points.count, .height = 1};
    float *visibility = calloc(points.count, sizeof *visibility);
    gn_context *context = NULL;
    gn_scene *scene = NULL;
    gn_shadow *shadow = NULL;
    bool ok = visibility && gn_context_create(NULL, &context) == GN_OK &&
              gn_scene_create(context, &scene) == GN_OK &&
              gn_scene_add_mesh(scene, mesh, NULL) == GN_OK && gn_scene_commit(scene) == GN_OK &&
              gn_shadow_create(scene, &sun, NULL, &shadow) == GN_OK &&
              gn_shadow_query(shadow, &receivers, visibility) == GN_OK;
    gn_shadow_destroy(shadow);
    gn_scene_destroy(scene);
    gn_context_destroy(context);
    free(visibility);
    return ok;
}

int main(int count, char **words)
{
    triples vertices = {0}, triangles = {0}, points = {0};
    bool ok = count == 4 && read_triples(words[1], &vertices) &&
              read_triples(words[2], &triangles) && read_triples(words[3], &points) &&
              query(&(gn_mesh){.positions = vertices.values,
                               .vertex_count = vertices.count,
                               .indices = triangles.values,
                               .triangle_count = triangles.count},
                    points);
    free(vertices.values);
    free(triangles.values);
    free(points.values);
    return ok ? 0 : 1;
}
