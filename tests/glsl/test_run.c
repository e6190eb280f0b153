/* Runs the printed shaders in OpenGL ES 3.0, as their manuals say, on the depths that the CPU has
 * drawn. They must give what the CPU gives. */
#include "techniques/map/atlas.h"
#include "techniques/maps.h"

#include <epoxy/egl.h>
#include <epoxy/gl.h>

#include <stdio.h>

enum {
    MAP_SIZE = 256,
    DEPTH_UNIT = 0,
    POSITION_UNIT,
    NORMAL_UNIT,
    ACROSS_UNIT,
    MOMENT_UNIT,
    RESULT_UNIT
};

static int open_gl(void **state)
{
    (void)state;
    static const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
    setenv("LIBGL_ALWAYS_SOFTWARE", "1", 1);
    EGLDisplay display = eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_ES_API))
        return -1;
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    if (!context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
        return -1;
    GLuint framebuffer;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    return 0;
}

static void attach(GLuint program, GLenum stage, const char *const *parts, int count)
{
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, count, parts, NULL);
    glCompileShader(shader);
    GLint is_compiled;
    char log[4096];
    glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    if (!is_compiled)
        fail_msg("%s", log);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

/* A pass that covers its target with an expression. */
static GLuint make_pass(const gn_glsl *glsl, const char *uniforms, const char *expression)
{
    static const char *const cover = "#version 300 es\n"
                                     "void main() { gl_Position = vec4(gl_VertexID / 2 * 4 - 1, "
                                     "gl_VertexID % 2 * 4 - 1, 0, 1); }";
    const char *parts[] = {"#version 300 es\n",
                           glsl->text,
                           uniforms,
                           "uniform highp sampler2D depths, positions, normals;\n"
                           "uniform mat4 to_map; uniform vec4 light; uniform float radius;\n"
                           "uniform int layer; out vec4 result;\n"
                           "#define AT ivec2(gl_FragCoord.xy)\n"
                           "#define POINT to_map, light, texelFetch(positions, AT, 0).xyz, "
                           "texelFetch(normals, AT, 0).xyz\n"
                           "void main() { result = vec4(",
                           expression,
                           "); }"};
    GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, &cover, 1);
    attach(program, GL_FRAGMENT_SHADER, parts, GN_COUNT(parts));
    glLinkProgram(program);
    glUseProgram(program);
    static const char *const samplers[] = {"depths", "positions", "normals", "across", "moments"};
    for (int unit = 0; unit < (int)GN_COUNT(samplers); unit++)
        glUniform1i(glGetUniformLocation(program, samplers[unit]), unit);
    return program;
}

/* With no layers, it is not an array. */
static GLuint make_texture(int unit, GLenum format, int width, int height, int layers)
{
    GLuint texture;
    GLenum target = layers ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_2D;
    glGenTextures(1, &texture);
    glActiveTexture(GL_TEXTURE0 + (GLenum)unit);
    glBindTexture(target, texture);
    if (layers)
        glTexStorage3D(target, 1, format, width, height, layers);
    else
        glTexStorage2D(target, 1, format, width, height);
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    return texture;
}

typedef struct inputs {
    float to_map[4][4]; /* by rows */
    float light[4], radius;
} inputs;

static void run_pass(GLuint program, const inputs *given, GLuint target, int layers)
{
    glUseProgram(program);
    glUniformMatrix4fv(glGetUniformLocation(program, "to_map"), 1, GL_TRUE, given->to_map[0]);
    glUniform4fv(glGetUniformLocation(program, "light"), 1, given->light);
    glUniform1f(glGetUniformLocation(program, "radius"), given->radius);
    for (int layer = 0; layer == 0 || layer < layers; layer++) {
        if (layers)
            glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, target, 0, layer);
        else
            glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, target, 0);
        glUniform1i(glGetUniformLocation(program, "layer"), layer);
        glDrawArrays(GL_TRIANGLES, 0, 3);
    }
}

static double nearness_at(const gn_map_frame *frame, double distance)
{
    return (distance * frame->denominator.w - frame->numerator.w) /
           (frame->numerator.z - distance * frame->denominator.z);
}

/* The nearness of the far and near planes: those that the CPU's prefiltered map has, or else a
 * loose fit, as an engine's would be. */
static gn_span choose_planes(const gn_shadow *shadow, const float *texels)
{
    const gn_map_frame *frame = &((const gn_atlas *)shadow->state)->pages[0].map.frame;
    if (gn_filter_is_prefiltered(shadow->technique.filter))
        return (gn_span){nearness_at(frame, 0.6), nearness_at(frame, -1)};
    gn_span span = gn_span_empty();
    for (int i = 0; i < MAP_SIZE * MAP_SIZE; i++)
        if (isfinite(texels[i]))
            span = gn_span_include(span, texels[i]);
    double room = gn_span_length(span) / 4;
    return (gn_span){span.low - room, span.high + room};
}

/* Turns the CPU's map into what an engine would have. */
static inputs upload_map(const gn_shadow *shadow)
{
    float *texels = test_array(MAP_SIZE * MAP_SIZE, sizeof *texels);
    assert_int_equal(gn_shadow_map_count(shadow), 1);
    assert_ok(gn_shadow_map_read(shadow, 0, GN_MAP_NEARNESS, texels));
    gn_span planes = choose_planes(shadow, texels);
    for (int i = 0; i < MAP_SIZE * MAP_SIZE; i++)
        texels[i] = (float)fmax(0, fmin((planes.high - texels[i]) / gn_span_length(planes), 1));
    make_texture(DEPTH_UNIT, GL_DEPTH_COMPONENT32F, MAP_SIZE, MAP_SIZE, 0);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, MAP_SIZE, MAP_SIZE, GL_DEPTH_COMPONENT, GL_FLOAT,
                    texels);
    free(texels);

    const gn_light *light = &shadow->light;
    bool is_sun = light->kind == GN_LIGHT_SUN;
    inputs made = {.light[3] = is_sun ? 0 : 1,
                   .radius = (float)(is_sun ? tan(light->angle * M_PI / 360) : light->radius)};
    gn_vec3_to_floats(is_sun ? gn_vec3_normalize(light->toward) : light->position, made.light);
    gn_map map = map_describe(shadow, 0);
    for (int i = 0; i < 4; i++) {
        made.to_map[0][i] = (float)(map.matrix[0][i] / MAP_SIZE);
        made.to_map[1][i] = (float)(map.matrix[1][i] / MAP_SIZE);
        made.to_map[2][i] =
            (float)((planes.high * map.matrix[3][i] - map.matrix[2][i]) / gn_span_length(planes));
        made.to_map[3][i] = (float)map.matrix[3][i];
    }
    return made;
}

static void upload_probes(const test_probes *probes)
{
    int width = (int)probes->width, height = (int)probes->height;
    float(*vectors)[3] = test_array(test_probe_count(probes), sizeof *vectors);
    for (int unit = POSITION_UNIT; unit <= NORMAL_UNIT; unit++) {
        for (size_t i = 0; i < test_probe_count(probes); i++) {
            const test_probe *probe = &probes->items[i];
            gn_vec3_to_floats(unit == POSITION_UNIT ? probe->position
                                                    : gn_vec3_from_floats(probe->normal),
                              vectors[i]);
        }
        make_texture(unit, GL_RGB32F, width, height, 0);
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGB, GL_FLOAT, vectors);
    }
    free(vectors);
}

typedef struct passes {
    gn_glsl_maps maps;
    GLuint across, down, shade;
    GLenum format;
    int layers;
} passes;

static passes make_passes(gn_context *context, const gn_technique *technique)
{
    gn_glsl *glsl;
    assert_ok(gn_glsl_create(context, technique, GN_GLSL_DEPTH_TEXTURE, &glsl));
    uint32_t count = glsl->moment_count;
    bool has_arrays = technique->filter == GN_FILTER_CONVOLUTION;
    passes made = {.format =
                       (const GLenum[]){GL_R32F, GL_RG32F, GL_RGBA32F}[count > 2 ? 2 : count / 2],
                   .layers = has_arrays ? (int)(count + 3) / 4 : 0};
    const char *uniforms = has_arrays ? "uniform highp sampler2DArray across, moments;\n"
                                      : "uniform highp sampler2D across, moments;\n";
    const char *call = count ? "gn_shadow(moments, POINT)" : "gn_shadow(depths, POINT)";
    if (technique->filter == GN_FILTER_POISSON)
        call = "gn_shadow(depths, POINT, gl_FragCoord.xy)";
    if (technique->filter == GN_FILTER_CONTACT)
        call = "gn_shadow(depths, POINT, gl_FragCoord.xy, radius)";
    made.shade = make_pass(glsl, uniforms, call);
    if (count) {
        made.across = make_pass(glsl, uniforms,
                                has_arrays ? "gn_shadow_blur_across(depths, to_map, AT, layer)"
                                           : "gn_shadow_blur_across(depths, to_map, AT)");
        made.down = make_pass(glsl, uniforms,
                              has_arrays ? "gn_shadow_blur_down(across, AT, layer)"
                                         : "gn_shadow_blur_down(across, AT)");
    }
    gn_glsl_destroy(glsl);
    return made;
}

/* Gnomon's own depths take the place of `across`, and its pyramid or layers that of `moments`. */
static passes make_pass_for_gnomon_maps(gn_context *context, const gn_technique *technique)
{
    gn_glsl *glsl;
    assert_ok(gn_glsl_create(context, technique, GN_GLSL_GNOMON_MAPS, &glsl));
    bool is_contact = technique->filter == GN_FILTER_CONTACT;
    char call[256];
    snprintf(call, sizeof call,
             "gn_shadow(frame, filtering, across, %s P, N, light.xyz - P * light.w%s)",
             is_contact || glsl->moment_count ? "moments," : "",
             is_contact || technique->filter == GN_FILTER_POISSON ? ", gl_FragCoord.xy" : "");
    GLuint program =
        make_pass(glsl,
                  "uniform highp sampler2DArray across, moments;\n"
                  "layout(std140) uniform Map { gn_map_frame frame; gn_filtering filtering; };\n"
                  "#define P texelFetch(positions, AT, 0).xyz\n"
                  "#define N texelFetch(normals, AT, 0).xyz\n",
                  call);
    gn_glsl_destroy(glsl);
    return (passes){GN_GLSL_GNOMON_MAPS, .shade = program};
}

static void upload_layers(int unit, gn_texel_array source, int width, int height, int count)
{
    make_texture(unit, GL_R32F, width, height, count);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, source.row_length);
    for (int i = 0; i < count; i++)
        glTexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, 0, 0, i, width, height, 1, GL_RED, GL_FLOAT,
                        gn_texel_row(source, i, 0));
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
}

static void upload_gnomon_map(const gn_shadow *shadow)
{
    gn_map_uniforms uniforms;
    assert_ok(gn_shadow_map_uniforms(shadow, 0, &uniforms));
    assert_true(gn_vec3_length(uniforms.origin) == 0);
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffer);
    glBufferData(GL_UNIFORM_BUFFER, sizeof uniforms.block, uniforms.block, GL_STATIC_DRAW);

    const gn_drawn_map *map = &((const gn_atlas *)shadow->state)->pages[0].map;
    int cells = map->frame.cells;
    int count = gn_filter_layer_count(shadow->technique.filter, (int)shadow->technique.terms);
    upload_layers(ACROSS_UNIT, map->depths, MAP_SIZE, MAP_SIZE, 1);
    if (count)
        upload_layers(MOMENT_UNIT, map->layers, MAP_SIZE, MAP_SIZE, count);
    else if (shadow->technique.filter == GN_FILTER_CONTACT)
        upload_layers(MOMENT_UNIT, map->pyramid, cells, cells * gn_pyramid_level_count(cells), 2);
}

/* Four floats a probe, as a new array to free. */
static float *shade(const passes *programs, const gn_shadow *shadow, const test_probes *probes)
{
    inputs given = upload_map(shadow);
    upload_probes(probes);
    if (programs->maps == GN_GLSL_GNOMON_MAPS)
        upload_gnomon_map(shadow);
    glViewport(0, 0, MAP_SIZE, MAP_SIZE);
    for (int unit = ACROSS_UNIT; programs->across && unit <= MOMENT_UNIT; unit++)
        run_pass(unit == ACROSS_UNIT ? programs->across : programs->down, &given,
                 make_texture(unit, programs->format, MAP_SIZE, MAP_SIZE, programs->layers),
                 programs->layers);

    int width = (int)probes->width, height = (int)probes->height;
    glViewport(0, 0, width, height);
    run_pass(programs->shade, &given, make_texture(RESULT_UNIT, GL_RGBA32F, width, height, 0), 0);
    float *pixels = test_array(test_probe_count(probes), 4 * sizeof *pixels);
    glReadPixels(0, 0, width, height, GL_RGBA, GL_FLOAT, pixels);
    assert_int_equal(glGetError(), GL_NO_ERROR);
    return pixels;
}

typedef struct difference {
    double share;            /* of the probes, where the shader is off the CPU by 0.05 */
    double error, cpu_error; /* mean, from `ray` */
} difference;

static difference measure(const passes *programs, const gn_shadow *shadow,
                          const test_probes *probes)
{
    float *cpu = map_query(shadow, probes), *gpu = shade(programs, shadow, probes);
    float *shares = map_shares(shadow, 0, probes);
    difference sums = {0};
    double count = 0, dark = 0;
    for (size_t i = 0; i < test_probe_count(probes); i++) {
        if (isnan(probes->items[i].position.x) || shares[i] < 1)
            continue;
        count++;
        dark += cpu[i] < 0.5;
        sums.share += !(fabsf(gpu[4 * i] - cpu[i]) < 0.05);
        sums.error += fabs(gpu[4 * i] - probes->items[i].expected);
        sums.cpu_error += fabs(cpu[i] - probes->items[i].expected);
    }
    assert_true(count > 5000 && dark > 300);
    free(cpu);
    free(gpu);
    free(shares);
    return (difference){sums.share / count, sums.error / count, sums.cpu_error / count};
}

/* The CPU may trace a probe that is within a few texels of a caster, and a shader cannot. */
static void drop_probes_near_creases(const gn_scene *scene, gn_vec3 toward, test_probes *probes)
{
    const gn_vec3 turns[] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 0}};
    for (test_probe *p = probes->items; p != probes->items + test_probe_count(probes); p++)
        for (size_t i = 0; i < GN_COUNT(turns) && !isnan(p->position.x); i++) {
            gn_ray ray = {gn_vec3_step(p->position, gn_vec3_from_floats(p->normal), 1e-3),
                          gn_vec3_normalize(gn_vec3_step(toward, turns[i], 0.7))};
            gn_hit hit;
            assert_ok(gn_scene_trace(scene, &ray, 1, &hit));
            if (hit.mesh != GN_NONE && hit.distance < 0.5)
                p->position.x = NAN;
        }
}

static void check(gn_context *context, const char *keys, bool is_soft, bool is_warped)
{
    test_shape shape = test_still_life();
    gn_scene *scene = test_scene_build(context, &shape);
    gn_view view = {.camera = test_still_life_camera(), .width = 160, .height = 120};
    const gn_vec3 toward[] = {{-0.6, 0.3, 0.7}, {9, -6, 24}};
    const gn_light lights[] = {gn_light_sun(toward[0], is_soft ? 8 : 0),
                               gn_light_point(toward[1], is_soft ? 2 : 0)};
    passes programs[2] = {0};
    for (size_t i = 0; i < (is_warped ? 1 : GN_COUNT(lights)); i++) {
        gn_shadow *shadow = map_create(scene, lights[i], "size=%d:cascades=1:%s", MAP_SIZE, keys);
        if (is_warped)
            map_focus_on_view(shadow, view);
        if (i == 0) {
            programs[0] = make_passes(context, &shadow->technique);
            programs[1] = make_pass_for_gnomon_maps(context, &shadow->technique);
        }
        test_probes probes = map_truth(scene, lights[i], view);
        drop_probes_near_creases(scene, gn_vec3_normalize(toward[i]), &probes);
        for (size_t k = 0; k < GN_COUNT(programs); k++) {
            /* With no pyramid the soft filter searches by taps, so its grain differs. */
            difference found = measure(&programs[k], shadow, &probes);
            assert_near(found.share, 0, is_soft && k == 0 ? 0.01 : 0.001);
            assert_near(found.error, found.cpu_error, 0.05 * found.cpu_error);
        }
        test_probes_free(&probes);
        gn_shadow_destroy(shadow);
    }
    gn_scene_destroy(scene);
    test_shape_free(&shape);
}

static void every_filter_gives_what_the_cpu_does(void **state)
{
    static const char *const keys[] = {"filter=nearest",
                                       "filter=bilinear:bias=0.2:normal=1:slope=1",
                                       "filter=pcf:width=5",
                                       "filter=poisson:width=6",
                                       "filter=variance",
                                       "filter=exponential:width=4",
                                       "filter=evsm",
                                       "filter=convolution:terms=5",
                                       "filter=moment:bleed=0.1"};
    for (size_t i = 0; i < GN_COUNT(keys); i++)
        check(*state, keys[i], false, false);
}

static void any_projection_will_do(void **state)
{
    check(*state, "warp=lispsm", false, true);
}

static void soft_shadows_are_as_true_as_the_cpus(void **state)
{
    check(*state, "filter=contact", true, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_context(every_filter_gives_what_the_cpu_does),
        test_with_context(any_projection_will_do),
        test_with_context(soft_shadows_are_as_true_as_the_cpus),
    };
    return cmocka_run_group_tests(tests, open_gl, NULL);
}
