/* The tree is split by the same surface area heuristic as Gnomon's, down to leaves of four. */
#include "gpu/rays.h"

#include "scene/split.h"

#include <stdlib.h>

enum {
    LEAF_SIZE = 4,
    LIGHTS_A_DISPATCH = 16
};

static const char shader[] = {
#include "bench/gpu/rays.comp.inc"
};

typedef struct node {
    float xy[2][4], z[2][2];
    int32_t links[4];
} node;

typedef struct builder {
    gn_item *items;
    node *nodes;
    int32_t node_count;
} builder;

static int32_t build(builder *b, uint32_t first, uint32_t count, gn_box *box)
{
    *box = gn_box_empty();
    if (count <= LEAF_SIZE && b->node_count) {
        for (uint32_t i = 0; i < count; i++)
            *box = gn_box_union(*box, gn_item_box(&b->items[first + i]));
        return ~(int32_t)(16 * first + count);
    }
    int32_t index = b->node_count++;
    uint32_t split = gn_items_split(b->items + first, count, 1);
    for (int side = 0; side < 2; side++) {
        gn_box part;
        node *made = &b->nodes[index];
        made->links[side] =
            build(b, first + (side ? split : 0), side ? count - split : split, &part);
        memcpy(made->xy[side], (float[]){part.low[0], part.high[0], part.low[1], part.high[1]},
               sizeof *made->xy);
        memcpy(made->z[side], (float[]){part.low[2], part.high[2]}, sizeof *made->z);
        *box = gn_box_union(*box, part);
    }
    return index;
}

static quad corner_of(const bench_scene *scene, size_t triangle, size_t corner)
{
    const float *xyz = &scene->positions[3 * (size_t)scene->indices[3 * triangle + corner]];
    return (quad){xyz[0], xyz[1], xyz[2]};
}

ray_peer ray_peer_create(const bench_scene *scene)
{
    size_t count = scene->triangle_count;
    builder b = {bench_allocate(count, sizeof(gn_item)),
                 .nodes = bench_allocate(count, sizeof(node))};
    for (size_t i = 0; i < count; i++) {
        b.items[i].box = gn_box_empty();
        for (size_t corner = 0; corner < 3; corner++)
            b.items[i].box = gn_box_include(b.items[i].box, corner_of(scene, i, corner));
        b.items[i].number = (uint32_t)i;
    }
    gn_box all;
    build(&b, 0, (uint32_t)count, &all);
    quad *triangles = bench_allocate(3 * count, sizeof *triangles);
    for (size_t i = 0; i < 3 * count; i++)
        triangles[i] = corner_of(scene, b.items[i / 3].number, i % 3) -
                       (i % 3 ? triangles[i - i % 3] : (quad){0});

    ray_peer peer = {bench_gl_compute_program(shader),
                     bench_gl_buffer(b.nodes, (size_t)b.node_count * sizeof(node)),
                     bench_gl_buffer(triangles, 3 * count * sizeof *triangles),
                     gn_quad_magnitude(all.high - all.low) * 1e-6f};
    free(b.items);
    free(b.nodes);
    free(triangles);
    return peer;
}

void ray_peer_destroy(const ray_peer *peer)
{
    glDeleteProgram(peer->program);
    glDeleteBuffers(2, (GLuint[]){peer->nodes, peer->triangles});
}

/* A sunflower spiral over the sun's disc. */
static void aim(const gn_light *light, uint32_t index, uint32_t count, float xyzw[4])
{
    gn_vec3 toward = light->position;
    xyzw[3] = light->kind == GN_LIGHT_SUN ? 0.0f : 1.0f;
    if (light->kind == GN_LIGHT_SUN) {
        gn_vec3 u, v;
        toward = gn_vec3_normalize(light->toward);
        gn_vec3_basis(toward, &u, &v);
        double radius = tan(gn_radians(light->angle / 2)) * sqrt((index + 0.5) / count);
        double angle = index * GN_PI * (3 - sqrt(5));
        toward = gn_vec3_step(gn_vec3_step(toward, u, radius * cos(angle)), v, radius * sin(angle));
    }
    gn_vec3_to_floats(toward, xyzw);
}

void ray_peer_run(const ray_peer *peer, const gn_light *light, uint32_t samples,
                  const gn_gl_receivers *receivers, GLuint result)
{
    samples = light->angle > 0 ? samples : 1;
    glUseProgram(peer->program);
    glBindBuffersBase(GL_SHADER_STORAGE_BUFFER, 0, 2, (GLuint[]){peer->nodes, peer->triangles});
    glBindTextures(0, 2, (GLuint[]){receivers->positions, receivers->normals});
    glBindSamplers(0, 2, NULL);
    glBindImageTexture(0, result, 0, GL_FALSE, 0, GL_READ_WRITE, GL_R32F);
    glUniform1f(0, peer->lift);
    for (uint32_t first = 0; first < samples; first += LIGHTS_A_DISPATCH) {
        float lights[LIGHTS_A_DISPATCH][4];
        GLint count = (GLint)gn_size_min(samples - first, LIGHTS_A_DISPATCH);
        for (GLint i = 0; i < count; i++)
            aim(light, first + (uint32_t)i, samples, lights[i]);
        glUniform1i(1, count);
        glUniform2f(2, first > 0 ? 1.0f : 0.0f, 1 / (float)samples);
        glUniform4fv(3, count, *lights);
        glDispatchCompute((GLuint)(receivers->width + 7) / 8, (GLuint)(receivers->height + 7) / 8,
                          1);
        glMemoryBarrier(GL_SHADER_IMAGE_ACCESS_BARRIER_BIT | GL_TEXTURE_UPDATE_BARRIER_BIT);
    }
}
