/* Gnomon fits and draws the maps, and the engine reads them in its own shading pass, with the
 * filter's code from gn_glsl_create. */
#include "engine.h"

#include <gnomon/gl.h>

enum {
    CASCADES = 3
};

static const char look_up[] =
    "struct map { gn_map_frame frame; gn_filtering filtering; };\n"
    "layout(std140, binding = 0) uniform Maps { map maps[3]; };\n"
    "layout(binding = 0) uniform sampler2DArray depths[3];\n"
    "uniform int map_count;\n"
    "uniform vec3 origin;\n"
    "float sunlight() {\n"
    "    vec3 point = position - origin;\n"
    "    float left = 1, sum = 0;\n"
    "    for (int i = 0; i < map_count; i++) {\n"
    "        float share = left * gn_shadow_share(maps[i].frame, point);\n"
    "        if (share > 0)\n"
    "            sum += share * gn_shadow(maps[i].frame, maps[i].filtering, depths[i], point,\n"
    "                                     normal, sun);\n"
    "        left -= share;\n"
    "    }\n"
    "    return left < 1 ? sum / (1 - left) : 1;\n"
    "}\n";

static void bind_maps(const gn_shadow *shadow, GLuint program)
{
    gn_map_uniforms uniforms = {0};
    const GLsizeiptr size = sizeof uniforms.block;
    glBufferData(GL_UNIFORM_BUFFER, CASCADES * size, NULL, GL_STREAM_DRAW);
    GLint count = 0;
    for (size_t i = 0; i < gn_shadow_map_count(shadow); i++) {
        gn_map map;
        gn_gl_map textures;
        check(gn_shadow_map(shadow, i, &map));
        if (!map.is_in_focus)
            continue;
        check(gn_gl_shadow_map(shadow, i, &textures));
        check(gn_shadow_map_uniforms(shadow, i, &uniforms));
        glActiveTexture(GL_TEXTURE0 + (GLenum)count);
        glBindTexture(GL_TEXTURE_2D_ARRAY, textures.depths);
        glBufferSubData(GL_UNIFORM_BUFFER, count++ * size, size, uniforms.block);
    }
    gn_vec3 origin = uniforms.origin;
    glUseProgram(program);
    glUniform1i(glGetUniformLocation(program, "map_count"), count);
    glUniform3f(glGetUniformLocation(program, "origin"), (float)origin.x, (float)origin.y,
                (float)origin.z);
}

int main(void)
{
    engine app = engine_open("Gnomon's maps in the engine's pass");
    GLuint uniforms;
    glGenBuffers(1, &uniforms);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, uniforms);

    gn_context_options options = engine_context_options();
    options.device = gn_gl_current_device();
    gn_technique technique = gn_technique_default(GN_TECHNIQUE_MAP);
    technique.size = 1024;
    technique.cascades = CASCADES;
    technique.fit = GN_FIT_STABLE;
    technique.filter = GN_FILTER_PCF;
    gn_light sun = yard_sun();
    gn_context *context;
    gn_scene *scene;
    gn_shadow *shadow;
    gn_glsl *filter;
    check(gn_context_create(&options, &context));
    check(yard_scene(context, &scene));
    check(gn_shadow_create(scene, &sun, &technique, &shadow));
    check(gn_glsl_create(context, &technique, GN_GLSL_GNOMON_MAPS, &filter));
    GLuint shading = engine_shading_program(filter->text, look_up);
    gn_glsl_destroy(filter);

    while (engine_next_frame(&app)) {
        check(gn_shadow_focus(shadow, &(gn_focus){.view = &app.view}));
        bind_maps(shadow, shading);
        engine_shade(&app, shading);
    }

    gn_shadow_destroy(shadow);
    gn_scene_destroy(scene);
    gn_context_destroy(context);
    engine_close(&app);
    return 0;
}
