#include "volume/stencil.h"

#include <stdlib.h>
#include <string.h>

static const char project_vertex[] = "layout(location = 0) in vec4 position;\n"
                                     "layout(location = 0) uniform mat4 camera;\n"
                                     "invariant gl_Position;\n"
                                     "void main() { gl_Position = camera * position; }";

static const char lit_fragment[] = "out float visibility; void main() { visibility = 1; }";

/* The far plane is a little beyond infinity, so that rounding never clips a far cap. */
static void set_camera(const stencil_peer *peer, gn_camera camera, gn_vec3 origin)
{
    camera.eye = gn_vec3_sub(camera.eye, origin);
    camera.target = gn_vec3_sub(camera.target, origin);
    camera.far_plane = 0;
    bench_matrix matrix = bench_gl_camera(&camera, BENCH_WIDTH, BENCH_HEIGHT);
    for (int i = 0; i < 4; i++)
        matrix.m[2][i] *= 1 - 0x1p-18f;
    glProgramUniformMatrix4fv(peer->draw, 0, 1, GL_TRUE, matrix.m[0]);
}

static void draw_depth(const stencil_peer *peer, const bench_scene *scene)
{
    GLuint vertices = bench_gl_buffer(scene->positions, scene->vertex_count * sizeof(float[3]));
    GLuint indices = bench_gl_buffer(scene->indices, scene->triangle_count * sizeof(uint32_t[3]));
    set_camera(peer, scene->camera, (gn_vec3){0, 0, 0});
    glBindVertexArray(bench_gl_mesh(vertices, 3, indices));
    glUseProgram(peer->draw);
    glEnable(GL_DEPTH_TEST);
    glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    glDepthMask(GL_TRUE);
    glClear(GL_DEPTH_BUFFER_BIT);
    glDrawElements(GL_TRIANGLES, 3 * (GLsizei)scene->triangle_count, GL_UNSIGNED_INT, NULL);
    glDepthMask(GL_FALSE);
}

static void upload_volume(stencil_peer *peer, const gn_volume_mesh *volume)
{
    const size_t size = sizeof(uint32_t[3]);
    size_t count = volume->side_count + volume->near_cap_count + volume->far_cap_count;
    uint32_t *split = bench_allocate(count, size), *singles = bench_allocate(count, size);
    size_t doubled = 0, single = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t *triangle = volume->indices + 3 * i;
        bool is_doubled = i + 1 < count && memcmp(triangle, triangle + 3, size) == 0;
        memcpy(is_doubled ? split + 3 * doubled++ : singles + 3 * single++, triangle, size);
        i += is_doubled;
    }
    memcpy(split + 3 * doubled, singles, single * size);

    GLuint vertices = bench_gl_buffer(volume->vertices, volume->vertex_count * sizeof(float[4]));
    peer->whole = bench_gl_mesh(vertices, 4, bench_gl_buffer(volume->indices, count * size));
    peer->split = bench_gl_mesh(vertices, 4, bench_gl_buffer(split, (doubled + single) * size));
    peer->whole_count = 3 * (GLsizei)count;
    peer->doubled_count = 3 * (GLsizei)doubled;
    peer->single_count = 3 * (GLsizei)single;
    free(split);
    free(singles);
}

stencil_peer stencil_peer_create(const bench_scene *scene, const gn_volume_mesh *volume)
{
    stencil_peer peer = {.mask = bench_gl_texture(GL_R32F, BENCH_WIDTH, BENCH_HEIGHT),
                         .draw = bench_gl_program(project_vertex, NULL),
                         .resolve = bench_gl_program(bench_gl_cover_vertex, lit_fragment)};
    peer.framebuffer = bench_gl_framebuffer(
        peer.mask, bench_gl_texture(GL_DEPTH24_STENCIL8, BENCH_WIDTH, BENCH_HEIGHT));
    glBindFramebuffer(GL_FRAMEBUFFER, peer.framebuffer);
    glViewport(0, 0, BENCH_WIDTH, BENCH_HEIGHT);
    glFrontFace(GL_CW); /* the picture is upside down */
    draw_depth(&peer, scene);
    set_camera(&peer, scene->camera, volume->origin);
    upload_volume(&peer, volume);

    /* llvmpipe compiles code for each state when it first meets it. */
    stencil_peer rehearsal = peer;
    rehearsal.whole_count = peer.whole_count < 300 ? peer.whole_count : 300;
    rehearsal.doubled_count = peer.doubled_count < 300 ? peer.doubled_count : 300;
    rehearsal.single_count = peer.single_count < 300 ? peer.single_count : 300;
    stencil_peer_run(&rehearsal, 0);
    rehearsal.adds_two = true;
    stencil_peer_run(&rehearsal, 0);
    return peer;
}

static void clear_stencil(GLuint bits, GLint value)
{
    glStencilMask(bits);
    glClearStencil(value);
    glClear(GL_STENCIL_BUFFER_BIT);
}

/* With the lowest bit held at 1 an increment carries and adds 2; with it at 0 a decrement takes 2.
 */
static void draw_doubled(const stencil_peer *peer)
{
    glEnable(GL_CULL_FACE);
    for (int is_entry = 0; is_entry < 2; is_entry++) {
        clear_stencil(is_entry ? 1 : 0xff, !is_entry);
        glStencilMask(0xfe);
        glCullFace(is_entry ? GL_BACK : GL_FRONT);
        glDrawElements(GL_TRIANGLES, peer->doubled_count, GL_UNSIGNED_INT, NULL);
    }
    glDisable(GL_CULL_FACE);
    glStencilMask(0xff);
}

static void count_volume(const stencil_peer *peer)
{
    glUseProgram(peer->draw);
    glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_POLYGON_OFFSET_FILL);
    glPolygonOffset(1.0f / 256, 2);
    glStencilFunc(GL_ALWAYS, 0, 0xff);
    glStencilOpSeparate(GL_BACK, GL_KEEP, GL_INCR_WRAP, GL_KEEP);
    glStencilOpSeparate(GL_FRONT, GL_KEEP, GL_DECR_WRAP, GL_KEEP);
    glBindVertexArray(peer->adds_two ? peer->split : peer->whole);
    if (peer->adds_two) {
        draw_doubled(peer);
        uintptr_t singles = (uintptr_t)peer->doubled_count * sizeof(uint32_t);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes an offset as a pointer. */
        glDrawElements(GL_TRIANGLES, peer->single_count, GL_UNSIGNED_INT, (const void *)singles);
    } else {
        clear_stencil(0xff, 0);
        glDrawElements(GL_TRIANGLES, peer->whole_count, GL_UNSIGNED_INT, NULL);
    }
    glDisable(GL_POLYGON_OFFSET_FILL);
    glDisable(GL_DEPTH_TEST);
}

void stencil_peer_run(void *peer, size_t frame)
{
    (void)frame;
    const stencil_peer *self = peer;
    glEnable(GL_STENCIL_TEST);
    glNamedFramebufferDrawBuffer(self->framebuffer, GL_NONE);
    count_volume(self);

    glNamedFramebufferDrawBuffer(self->framebuffer, GL_COLOR_ATTACHMENT0);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    glClear(GL_COLOR_BUFFER_BIT);
    glUseProgram(self->resolve);
    glStencilFunc(GL_EQUAL, 0, 0xff);
    glStencilOp(GL_KEEP, GL_KEEP, GL_KEEP);
    bench_gl_draw_cover();
    glDisable(GL_STENCIL_TEST);
    bench_gl_finish();
}

void stencil_peer_read(const stencil_peer *peer, float *visibility)
{
    glGetTextureImage(peer->mask, 0, GL_RED, GL_FLOAT, BENCH_WIDTH * BENCH_HEIGHT * sizeof(float),
                      visibility);
}
