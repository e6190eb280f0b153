#include "classic/peer.h"

#include <stdlib.h>

enum {
    PIXELS = BENCH_WIDTH * BENCH_HEIGHT
};

static const char vertex_stage[] = "layout(location = 0) in vec3 position;\n"
                                   "layout(location = 0) uniform mat4 to_clip;\n"
                                   "layout(location = 1) uniform vec4 above_plane;\n"
                                   "void main() {\n"
                                   "    gl_Position = to_clip * vec4(position, 1);\n"
                                   "    gl_ClipDistance[0] = dot(above_plane, vec4(position, 1));\n"
                                   "}\n";

static const char fragment_stage[] = "out vec4 shadow;\n"
                                     "void main() { shadow = vec4(1); }\n";

void planar_peer_load(planar_peer *peer, const float *depths)
{
    const bench_scene *scene = peer->scene;
    bool has_color = peer->target == PEER_COLOR;
    uint32_t *packed = bench_allocate(PIXELS, sizeof *packed);
    for (size_t i = 0; i < PIXELS; i++)
        packed[i] = (uint32_t)lround(depths[i] * 16777215.0) << 8;
    peer->depth = bench_gl_texture(GL_DEPTH24_STENCIL8, BENCH_WIDTH, BENCH_HEIGHT);
    glTextureSubImage2D(peer->depth, 0, 0, 0, BENCH_WIDTH, BENCH_HEIGHT, GL_DEPTH_STENCIL,
                        GL_UNSIGNED_INT_24_8, packed);
    free(packed);
    peer->mask = has_color ? bench_gl_texture(GL_R8, BENCH_WIDTH, BENCH_HEIGHT) : 0;

    glBindFramebuffer(GL_FRAMEBUFFER, bench_gl_framebuffer(peer->mask, peer->depth));
    glViewport(0, 0, BENCH_WIDTH, BENCH_HEIGHT);
    glUseProgram(bench_gl_program(vertex_stage, has_color ? fragment_stage : NULL));
    glBindVertexArray(bench_gl_mesh(
        bench_gl_buffer(scene->positions, 3 * sizeof(float) * scene->vertex_count), 3,
        bench_gl_buffer(scene->indices, 3 * sizeof(uint32_t) * scene->triangle_count)));
    glEnable(GL_CLIP_DISTANCE0);
    glEnable(GL_DEPTH_TEST);
    glDepthMask(GL_FALSE);
    (has_color ? glDisable : glEnable)(GL_STENCIL_TEST);
    glStencilFunc(GL_ALWAYS, 255, 255);
    glStencilOp(GL_KEEP, GL_KEEP, GL_REPLACE);
    bench_gl_finish();
}

/* What lies beyond a point light comes out with its whole clip position negated, and so is cut off
 * with no clip distance of its own. */
static bench_matrix shadow_to_clip(const planar_peer *peer, const gn_light *light)
{
    double shadow[4][4];
    bench_require(gn_planar_matrix(NULL, light, peer->plane, shadow));
    gn_camera camera = peer->scene->camera;
    camera.near_plane *= 1.002; /* a depth offset that leaves small triangles alone too */
    bench_matrix view = bench_gl_camera(&camera, BENCH_WIDTH, BENCH_HEIGHT), product;
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++) {
            double sum = 0;
            for (int k = 0; k < 4; k++)
                sum += view.m[row][k] * shadow[k][column];
            product.m[row][column] = (float)sum;
        }
    return product;
}

void planar_peer_draw(const planar_peer *peer, const gn_light *light)
{
    gn_plane p = peer->plane;
    bench_matrix matrix = shadow_to_clip(peer, light);
    double clearance = 1e-6 * gn_vec3_length(gn_bounds_size(peer->scene->bounds));
    glUniformMatrix4fv(0, 1, GL_TRUE, matrix.m[0]);
    glUniform4f(1, (float)p.a, (float)p.b, (float)p.c, (float)(p.d - clearance));
    glClear(peer->target == PEER_COLOR ? GL_COLOR_BUFFER_BIT : GL_STENCIL_BUFFER_BIT);
    glDrawElements(GL_TRIANGLES, (GLsizei)(3 * peer->scene->triangle_count), GL_UNSIGNED_INT, NULL);
    bench_gl_finish();
}

void planar_peer_read(const planar_peer *peer, float *visibility)
{
    uint8_t *mask = bench_allocate(PIXELS, 1);
    glReadPixels(0, 0, BENCH_WIDTH, BENCH_HEIGHT,
                 peer->target == PEER_COLOR ? GL_RED : GL_STENCIL_INDEX, GL_UNSIGNED_BYTE, mask);
    for (size_t i = 0; i < PIXELS; i++)
        visibility[i] = mask[i] ? 0 : 1;
    free(mask);
}
