/* An engine's side: its own context and textures, and state that must be left as it was. */
#include "gl/agree.h"
#include "gl/headless.h"
#include "support/depth.h"

#include <epoxy/egl.h>
#include <epoxy/gl.h>

static gn_gl_headless engine;

static int set_up(void **state)
{
    assert_ok(gn_gl_headless_create(NULL, &engine));
    assert_ok(gn_gl_headless_enter(NULL, &engine, &(gn_gl_previous){0}));
    twins *pair = *state = twins_create(gn_gl_current_device());
    pair->view.camera.near_plane = 0.5;
    pair->view.camera.far_plane = 100;
    twins_build(pair, 0);
    return 0;
}

static int tear_down(void **state)
{
    twins_destroy(*state);
    return glGetError() != GL_NO_ERROR;
}

static GLuint make_texture(GLenum format, GLenum layout, GLenum type, const void *texels)
{
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, format, WIDTH, HEIGHT);
    if (texels)
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, WIDTH, HEIGHT, layout, type, texels);
    return texture;
}

static void read_mask(GLuint mask, float *values)
{
    glBindTexture(GL_TEXTURE_2D, mask);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RED, GL_FLOAT, values);
}

/* The view as a depth buffer, both in memory and in a texture that is set up for comparisons. */
typedef struct frame {
    gn_receivers in_memory;
    gn_gl_receivers in_textures;
    GLuint mask;
} frame;

static frame draw_frame(const twins *pair, gn_depth_format format, gn_depth_convention convention)
{
    static test_probe probes[PIXELS];
    for (size_t i = 0; i < PIXELS; i++)
        probes[i] = (test_probe){{pair->hits[i].position[0]}, .depth = pair->hits[i].distance};
    const gn_camera *camera = &pair->view.camera;
    gn_depth_image image =
        test_depth_image(&(test_probes){probes, WIDTH, HEIGHT, *camera}, format, convention);
    GLuint depth =
        format == GN_DEPTH_FLOAT32
            ? make_texture(GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT, GL_FLOAT, image.values)
            : make_texture(GL_DEPTH24_STENCIL8, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8,
                           image.values);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    return (frame){{WIDTH, HEIGHT, .depth = image, .camera = camera},
                   {WIDTH, HEIGHT, depth, .convention = convention, .camera = camera},
                   make_texture(GL_R16F, 0, 0, NULL)};
}

static void check_frame(const twins *pair, const frame *f, const char *light, const char *spec)
{
    static float expected[PIXELS], found[PIXELS];
    gn_shadow *shadow = twins_shadow(pair, pair->on_cpu, light, spec);
    assert_ok(gn_shadow_query(shadow, &f->in_memory, expected));
    gn_shadow_destroy(shadow);
    shadow = twins_shadow(pair, pair->on_gpu, light, spec);
    assert_ok(gn_gl_shadow_query(shadow, &f->in_textures, f->mask));
    gn_shadow_destroy(shadow);
    read_mask(f->mask, found);
    check_agreement(expected, found, PIXELS, spec);
}

static void a_depth_texture_gives_a_mask_by_every_technique(void **state)
{
    frame f = draw_frame(*state, GN_DEPTH_UNORM24_HIGH, GN_DEPTH_OPENGL);
    check_frame(*state, &f, SUN, "ray");
    check_frame(*state, &f, SUN, "map:size=256");
    check_frame(*state, &f, LAMP ":radius=0.3", "volume:samples=3");
    if (!IS_BRIEF) {
        check_frame(*state, &f, SUN ":angle=5", "ray:samples=100");
        check_frame(*state, &f, SUN ":angle=5", "planar:samples=3");
        check_frame(*state, &f, SUN, "deep:size=128");
        check_frame(*state, &f, "sky:up=0,0,1", "map:size=128:samples=6");
    }
    free((void *)f.in_memory.depth.values);
    f = draw_frame(*state, GN_DEPTH_FLOAT32, GN_DEPTH_REVERSED);
    check_frame(*state, &f, LAMP, "ray");
    free((void *)f.in_memory.depth.values);
}

static void so_do_positions_and_packed_normals(void **state)
{
    const twins *pair = *state;
    static float positions[PIXELS][3], normals[PIXELS][3];
    for (size_t i = 0; i < 3 * (size_t)PIXELS; i++) {
        positions[i / 3][i % 3] = (float)pair->hits[i / 3].position[i % 3] - 2;
        normals[i / 3][i % 3] = 0.5f * pair->hits[i / 3].normal[i % 3] + 0.5f;
    }
    frame f = {pair->receivers,
               {WIDTH, HEIGHT, .positions = make_texture(GL_RGB32F, GL_RGB, GL_FLOAT, positions),
                .origin = {2, 2, 2},
                .normals = make_texture(GL_RGB10_A2, GL_RGB, GL_FLOAT, normals)},
               make_texture(GL_RGBA8, 0, 0, NULL)};
    check_frame(pair, &f, SUN, "ray");
}

/* As unlike what the library needs as can be. */
static void set_awkward_state(void)
{
    GLuint buffer, array, framebuffer, sampler, texture = make_texture(GL_RGBA8, 0, 0, NULL);
    glGenBuffers(1, &buffer);
    glGenVertexArrays(1, &array);
    glGenFramebuffers(1, &framebuffer);
    glGenSamplers(1, &sampler);
    glBindVertexArray(array);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, 4096, NULL, GL_STATIC_DRAW);
    for (GLuint i = 0; i < 8; i++) {
        glBindBufferRange(GL_SHADER_STORAGE_BUFFER, i, buffer, 256 * (GLintptr)i, 64);
        glBindBufferRange(GL_UNIFORM_BUFFER, i, buffer, 256 * (GLintptr)i, 32);
        glBindImageTexture(i, texture, 0, GL_FALSE, 0, GL_READ_ONLY, GL_RGBA8);
        glBindSampler(i, sampler);
        glActiveTexture(GL_TEXTURE0 + i);
        glBindTexture(GL_TEXTURE_2D, texture);
    }
    static const GLenum targets[] = {GL_COPY_READ_BUFFER,         GL_COPY_WRITE_BUFFER,
                                     GL_ELEMENT_ARRAY_BUFFER,     GL_DRAW_INDIRECT_BUFFER,
                                     GL_DISPATCH_INDIRECT_BUFFER, GL_PIXEL_UNPACK_BUFFER};
    for (size_t i = 0; i < GN_COUNT(targets); i++)
        glBindBuffer(targets[i], buffer);
    static const GLenum switches[] = {
        GL_SCISSOR_TEST,       GL_CULL_FACE,           GL_STENCIL_TEST,      GL_BLEND,
        GL_RASTERIZER_DISCARD, GL_POLYGON_OFFSET_FILL, GL_PRIMITIVE_RESTART, GL_CLIP_DISTANCE1};
    for (size_t i = 0; i < GN_COUNT(switches); i++)
        glEnable(switches[i]);
    glScissor(1, 1, 2, 2);
    glViewport(3, 4, 5, 6);
    glDepthRange(0.25, 0.5);
    glDepthMask(GL_FALSE);
    glDepthFunc(GL_NEVER);
    glFrontFace(GL_CW);
    glCullFace(GL_FRONT_AND_BACK);
    glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    glPolygonOffset(50, 50);
    glStencilFuncSeparate(GL_BACK, GL_NEVER, 0, 5);
    glStencilMask(6);
    glBlendFuncSeparate(GL_ZERO, GL_SRC_ALPHA, GL_DST_COLOR, GL_ONE);
    glBlendEquationSeparate(GL_MAX, GL_FUNC_SUBTRACT);
    glColorMask(GL_FALSE, GL_TRUE, GL_FALSE, GL_TRUE);
    glStencilOp(GL_ZERO, GL_INVERT, GL_REPLACE);
}

enum {
    LAST_NAME = 0x9400, /* of state, in OpenGL 4.6 */
    UNITS = 8
};

typedef struct snapshot {
    GLint plain[LAST_NAME][4], indexed[UNITS][LAST_NAME];
} snapshot;

/* Asks for every name that there could be. Those that name nothing leave zeros. */
static snapshot *take_snapshot(void)
{
    static const GLenum of_units[] = {GL_TEXTURE_BINDING_2D, GL_TEXTURE_BINDING_2D_ARRAY,
                                      GL_TEXTURE_BINDING_BUFFER, GL_SAMPLER_BINDING};
    snapshot *all = test_array(1, sizeof *all);
    static GLint values[4096];
    for (GLenum name = 1; name < LAST_NAME; name++) {
        memset(values, 0, 4 * sizeof *values);
        if (name != GL_TIMESTAMP && (name < 0x2000 || name >= 0x8000 || name / 256 == 0x30))
            glGetIntegerv(name, values);
        memcpy(all->plain[name], values, sizeof *all->plain);
    }
    GLint active;
    glGetIntegerv(GL_ACTIVE_TEXTURE, &active);
    for (GLuint unit = 0; unit < UNITS; unit++) {
        for (GLenum name = 0x8A00; name < 0x9100; name++) {
            *values = 0;
            glGetIntegeri_v(name, unit, values);
            all->indexed[unit][name] = *values;
        }
        glActiveTexture(GL_TEXTURE0 + unit);
        for (size_t i = 0; i < GN_COUNT(of_units); i++)
            glGetIntegerv(of_units[i], &all->indexed[unit][i]);
    }
    glActiveTexture((GLenum)active);
    while (glGetError())
        continue;
    return all;
}

static void the_engines_state_neither_matters_nor_changes(void **state)
{
    twins *pair = *state;
    frame f = draw_frame(pair, GN_DEPTH_FLOAT32, GN_DEPTH_OPENGL);
    set_awkward_state();
    static const char *const specs[] = {"map:size=200", "volume", "ray"};
    for (size_t i = 0; i < GN_COUNT(specs); i++) {
        snapshot *before = take_snapshot();
        twins_build(pair, 0);
        gn_shadow *shadow = twins_shadow(pair, pair->on_gpu, LAMP, specs[i]);
        assert_ok(gn_gl_shadow_query(shadow, &f.in_textures, f.mask));
        gn_shadow_destroy(shadow);
        assert_int_equal(glGetError(), GL_NO_ERROR);
        snapshot *after = take_snapshot();
        for (GLenum name = 0; name < LAST_NAME; name++)
            if (memcmp(before->plain[name], after->plain[name], sizeof *after->plain) != 0)
                fail_msg("%s changed the state 0x%x", specs[i], name);
        assert_memory_equal(before->indexed, after->indexed, sizeof after->indexed);
        free(before);
        free(after);
        check_frame(pair, &f, LAMP, specs[i]);
    }
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    free((void *)f.in_memory.depth.values);
}

static void maps_can_be_bound_or_only_fitted(void **state)
{
    enum {
        SIZE = 64
    };
    const twins *pair = *state;
    gn_shadow *shadow = twins_shadow(pair, pair->on_gpu, SUN, "map:size=64:filter=evsm");
    gn_gl_map names;
    assert_ok(gn_gl_shadow_map(shadow, 2, &names));
    static float bound[SIZE * SIZE], expected[SIZE * SIZE];
    glBindTexture(GL_TEXTURE_2D_ARRAY, names.depths);
    glGetTexImage(GL_TEXTURE_2D_ARRAY, 0, GL_RED, GL_FLOAT, bound);
    assert_ok(gn_shadow_map_read(shadow, 2, GN_MAP_NEARNESS, expected));
    for (size_t i = 0; i < GN_COUNT(bound); i++)
        assert_true(bound[i] == fmaxf(expected[i], -1e18f));
    GLint layers;
    glBindTexture(GL_TEXTURE_2D_ARRAY, names.layers);
    glGetTexLevelParameteriv(GL_TEXTURE_2D_ARRAY, 0, GL_TEXTURE_DEPTH, &layers);
    assert_int_equal(layers, 4);
    assert_fails(gn_gl_shadow_map(shadow, 9, &names), GN_ERROR_ARGUMENT, "no map 9");

    gn_map before, after;
    assert_ok(gn_shadow_map(shadow, 0, &before));
    assert_ok(gn_shadow_map_fit(shadow, &(gn_focus){0}));
    assert_ok(gn_shadow_map(shadow, 0, &after));
    assert_int_equal(after.draw_count, before.draw_count);
    assert_true(after.biases.texel > before.biases.texel);
    assert_near(
        after.biases.texel *
            gn_vec3_length((gn_vec3){after.matrix[0][0], after.matrix[0][1], after.matrix[0][2]}),
        1.25, 0.25001);
    gn_shadow_destroy(shadow);
}

static void mistakes_are_named(void **state)
{
    const twins *pair = *state;
    frame f = draw_frame(pair, GN_DEPTH_FLOAT32, GN_DEPTH_OPENGL);
    gn_shadow *shadow = twins_shadow(pair, pair->on_gpu, SUN, "ray");
    gn_gl_receivers r = f.in_textures;
    assert_fails(gn_gl_shadow_query(shadow, &r, 9999), GN_ERROR_ARGUMENT, "`mask`, 9999, is not");
    assert_fails(gn_gl_shadow_query(shadow, &r, r.depth), GN_ERROR_ARGUMENT,
                 "`mask` has the format");
    GLuint incomplete;
    glGenTextures(1, &incomplete);
    glBindTexture(GL_TEXTURE_2D, incomplete);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, WIDTH, HEIGHT, 0, GL_RED, GL_FLOAT, NULL);
    assert_fails(gn_gl_shadow_query(shadow, &r, incomplete), GN_ERROR_ARGUMENT, "MIN_FILTER");
    r.width++;
    assert_fails(gn_gl_shadow_query(shadow, &r, f.mask), GN_ERROR_ARGUMENT, "72 x 41 texels");
    r = (gn_gl_receivers){WIDTH, HEIGHT, r.depth};
    assert_fails(gn_gl_shadow_query(shadow, &r, f.mask), GN_ERROR_ARGUMENT, "camera");

    eglMakeCurrent(engine.display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    assert_fails(gn_gl_shadow_query(shadow, &f.in_textures, f.mask), GN_ERROR_ARGUMENT,
                 "not current");
    eglMakeCurrent(engine.display, EGL_NO_SURFACE, EGL_NO_SURFACE, engine.context);
    gn_shadow_destroy(shadow);
    free((void *)f.in_memory.depth.values);

    /* The headless device gives the thread's context back. */
    gn_context_destroy(
        test_context_create(&(gn_context_options){.device = gn_gl_headless_device()}));
    assert_ptr_equal(eglGetCurrentContext(), engine.context);
}

/* An argument is a pattern for the names of the tests to run. */
int main(int count, char **words)
{
    if (count > 1)
        cmocka_set_test_filter(words[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_depth_texture_gives_a_mask_by_every_technique),
        cmocka_unit_test(so_do_positions_and_packed_normals),
        cmocka_unit_test(maps_can_be_bound_or_only_fitted),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(the_engines_state_neither_matters_nor_changes),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
