/* The engine hands over its depth texture and camera, and gets a shadow mask back, all on the GPU.
 * Any technique will do, so name one: example-mask map:filter=evsm */
#include "engine.h"

#include <gnomon/gl.h>

static GLuint make_texture(const engine *app, GLenum format)
{
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, format, app->width, app->height);
    return texture;
}

int main(int count, char **words)
{
    engine app = engine_open("A mask from the engine's depth");
    GLuint depth = make_texture(&app, GL_DEPTH_COMPONENT32F),
           normals = make_texture(&app, GL_RGBA16F);
    GLuint mask = make_texture(&app, GL_R8), framebuffer;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, depth, 0);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, normals, 0);
    GLuint prepass = engine_program("out vec4 stored; void main() { stored = vec4(normal, 0); }");
    GLuint shading = engine_shading_program(
        "", "layout(binding = 0) uniform sampler2D mask;\n"
            "float sunlight() { return texelFetch(mask, ivec2(gl_FragCoord.xy), 0).r; }\n");
    glBindTexture(GL_TEXTURE_2D, mask); /* once: Gnomon leaves all state as it was */

    gn_context_options options = engine_context_options();
    options.device = gn_gl_current_device();
    gn_context *context;
    gn_scene *scene;
    gn_technique technique;
    gn_light sun = yard_sun();
    gn_shadow *shadow;
    check(gn_context_create(&options, &context));
    check(yard_scene(context, &scene));
    check(gn_technique_parse(context, count > 1 ? words[1] : "ray:samples=16", &technique));
    check(gn_shadow_create(scene, &sun, &technique, &shadow));

    while (engine_next_frame(&app)) {
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        engine_draw(&app, prepass, &app.to_clip);

        gn_gl_receivers receivers = {.width = app.view.width,
                                     .height = app.view.height,
                                     .depth = depth,
                                     .normals = normals,
                                     .camera = &app.view.camera};
        check(gn_shadow_focus(shadow, &(gn_focus){.view = &app.view}));
        check(gn_gl_shadow_query(shadow, &receivers, mask));

        engine_shade(&app, shading);
    }

    gn_shadow_destroy(shadow);
    gn_scene_destroy(scene);
    gn_context_destroy(context);
    engine_close(&app);
    return 0;
}
