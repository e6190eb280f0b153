#include "gl/state.h"

#include "base/context.h"

#include <stddef.h>

/* A target, and the name under which its binding is asked for. */
typedef struct binding {
    GLenum target, query;
} binding;

static const binding buffer_bindings[] = {
    {GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING},
    {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING},
    {GL_COPY_READ_BUFFER, GL_COPY_READ_BUFFER_BINDING},
    {GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER_BINDING},
    {GL_DISPATCH_INDIRECT_BUFFER, GL_DISPATCH_INDIRECT_BUFFER_BINDING},
    {GL_DRAW_INDIRECT_BUFFER, GL_DRAW_INDIRECT_BUFFER_BINDING},
    {GL_ARRAY_BUFFER, GL_ARRAY_BUFFER_BINDING}};

static const binding texture_bindings[] = {{GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D},
                                           {GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY},
                                           {GL_TEXTURE_BUFFER, GL_TEXTURE_BINDING_BUFFER}};

/* In the order of glBindImageTexture's arguments. */
static const GLenum image_queries[] = {GL_IMAGE_BINDING_NAME,    GL_IMAGE_BINDING_LEVEL,
                                       GL_IMAGE_BINDING_LAYERED, GL_IMAGE_BINDING_LAYER,
                                       GL_IMAGE_BINDING_ACCESS,  GL_IMAGE_BINDING_FORMAT};

/* clang-format off */
static const GLenum switches[] = {
    GL_DEPTH_TEST, GL_STENCIL_TEST, GL_CULL_FACE, GL_DEPTH_CLAMP, GL_POLYGON_OFFSET_FILL,
    GL_POLYGON_SMOOTH, GL_RASTERIZER_DISCARD, GL_PRIMITIVE_RESTART, GL_COLOR_LOGIC_OP,
    GL_CLIP_DISTANCE0, GL_CLIP_DISTANCE1, GL_CLIP_DISTANCE2, GL_CLIP_DISTANCE3,
    GL_CLIP_DISTANCE4, GL_CLIP_DISTANCE5, GL_CLIP_DISTANCE6, GL_CLIP_DISTANCE7};

/* In the order of the arguments of glBlendFuncSeparatei, and then of glBlendEquationSeparatei. */
static const GLenum blend_queries[] = {
    GL_BLEND_SRC_RGB, GL_BLEND_DST_RGB, GL_BLEND_SRC_ALPHA, GL_BLEND_DST_ALPHA,
    GL_BLEND_EQUATION_RGB, GL_BLEND_EQUATION_ALPHA};
/* clang-format on */

static gn_gl_range save_range(GLuint index, GLenum buffer, GLenum start, GLenum size)
{
    gn_gl_range range = {0};
    glGetIntegeri_v(buffer, index, &range.buffer);
    if (range.buffer) {
        glGetInteger64i_v(start, index, &range.start);
        glGetInteger64i_v(size, index, &range.size);
    }
    return range;
}

static void restore_range(GLenum target, GLuint index, gn_gl_range range)
{
    if (range.size)
        glBindBufferRange(target, index, (GLuint)range.buffer, range.start, range.size);
    else
        glBindBufferBase(target, index, (GLuint)range.buffer);
}

void gn_gl_state_save(gn_gl_state *state)
{
    glGetIntegerv(GL_CURRENT_PROGRAM, &state->program);
    glGetIntegerv(GL_ACTIVE_TEXTURE, &state->active_texture);
    for (size_t i = 0; i < GN_COUNT(buffer_bindings); i++)
        glGetIntegerv(buffer_bindings[i].query, &state->buffers[i]);
    for (GLuint unit = 0; unit < UNIT_COUNT; unit++) {
        glActiveTexture(GL_TEXTURE0 + unit);
        glGetIntegerv(GL_SAMPLER_BINDING, &state->samplers[unit]);
        for (size_t i = 0; i < GN_COUNT(texture_bindings); i++)
            glGetIntegerv(texture_bindings[i].query, &state->textures[unit][i]);
    }
    for (GLuint unit = 0; unit < IMAGE_COUNT; unit++)
        for (size_t i = 0; i < GN_COUNT(image_queries); i++)
            glGetIntegeri_v(image_queries[i], unit, &state->images[unit][i]);
    for (GLuint i = 0; i < STORAGE_COUNT; i++)
        state->storage[i] =
            save_range(i, GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START,
                       GL_SHADER_STORAGE_BUFFER_SIZE);
    for (GLuint i = 0; i < BLOCK_COUNT; i++)
        state->blocks[i] = save_range(i, GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_START,
                                      GL_UNIFORM_BUFFER_SIZE);
}

/* The host may have had a map bound that the call has deleted. */
static GLuint unless_deleted(GLint texture)
{
    return texture && glIsTexture((GLuint)texture) ? (GLuint)texture : 0;
}

void gn_gl_state_restore(const gn_gl_state *state)
{
    glUseProgram((GLuint)state->program);
    for (GLuint unit = 0; unit < UNIT_COUNT; unit++) {
        glActiveTexture(GL_TEXTURE0 + unit);
        glBindSampler(unit, (GLuint)state->samplers[unit]);
        for (size_t i = 0; i < GN_COUNT(texture_bindings); i++)
            glBindTexture(texture_bindings[i].target, unless_deleted(state->textures[unit][i]));
    }
    glActiveTexture((GLenum)state->active_texture);
    for (GLuint unit = 0; unit < IMAGE_COUNT; unit++) {
        const GLint *image = state->images[unit];
        glBindImageTexture(unit, unless_deleted(image[0]), image[1], (GLboolean)image[2], image[3],
                           (GLenum)image[4], (GLenum)image[5]);
    }
    /* These also bind the target itself, so they come first. */
    for (GLuint i = 0; i < STORAGE_COUNT; i++)
        restore_range(GL_SHADER_STORAGE_BUFFER, i, state->storage[i]);
    for (GLuint i = 0; i < BLOCK_COUNT; i++)
        restore_range(GL_UNIFORM_BUFFER, i, state->blocks[i]);
    for (size_t i = 0; i < GN_COUNT(buffer_bindings); i++)
        glBindBuffer(buffer_bindings[i].target, (GLuint)state->buffers[i]);
}

static void save_blending(gn_gl_state *state)
{
    state->blends = glIsEnabledi(GL_BLEND, 0);
    glGetBooleani_v(GL_COLOR_WRITEMASK, 0, state->writes_colors);
    for (size_t i = 0; i < GN_COUNT(blend_queries); i++)
        glGetIntegeri_v(blend_queries[i], 0, &state->blending[i]);
}

static void restore_blending(const gn_gl_state *state)
{
    const GLboolean *writes = state->writes_colors;
    const GLint *b = state->blending;
    (state->blends ? glEnablei : glDisablei)(GL_BLEND, 0);
    glColorMaski(0, writes[0], writes[1], writes[2], writes[3]);
    glBlendFuncSeparatei(0, (GLenum)b[0], (GLenum)b[1], (GLenum)b[2], (GLenum)b[3]);
    if (b[4] == b[5]) /* only this call takes the advanced equations */
        glBlendEquationi(0, (GLenum)b[4]);
    else
        glBlendEquationSeparatei(0, (GLenum)b[4], (GLenum)b[5]);
}

void gn_gl_drawing_save(gn_gl_state *state, bool has_clip_control)
{
    glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &state->framebuffer);
    glGetIntegerv(GL_VERTEX_ARRAY_BINDING, &state->vertex_array);
    state->switches = 0;
    for (size_t i = 0; i < GN_COUNT(switches); i++)
        state->switches |= (uint32_t)(glIsEnabled(switches[i]) != GL_FALSE) << i;
    state->cuts_to_scissor = glIsEnabledi(GL_SCISSOR_TEST, 0);
    glGetBooleanv(GL_DEPTH_WRITEMASK, &state->writes_depth);
    glGetFloati_v(GL_VIEWPORT, 0, state->viewport);
    glGetDoublei_v(GL_DEPTH_RANGE, 0, state->depth_range);
    glGetIntegerv(GL_DEPTH_FUNC, &state->depth_function);
    glGetIntegerv(GL_CULL_FACE_MODE, &state->cull_face);
    glGetIntegerv(GL_FRONT_FACE, &state->front_face);
    state->polygon_modes[1] = 0; /* a core profile may give just one */
    glGetIntegerv(GL_POLYGON_MODE, state->polygon_modes);
    save_blending(state);
    if (has_clip_control) {
        glGetIntegerv(GL_CLIP_ORIGIN, &state->clip_origin);
        glGetIntegerv(GL_CLIP_DEPTH_MODE, &state->clip_depth);
    }
}

void gn_gl_drawing_restore(const gn_gl_state *state, bool has_clip_control)
{
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, (GLuint)state->framebuffer);
    glBindVertexArray((GLuint)state->vertex_array);
    for (size_t i = 0; i < GN_COUNT(switches); i++)
        (state->switches >> i & 1 ? glEnable : glDisable)(switches[i]);
    (state->cuts_to_scissor ? glEnablei : glDisablei)(GL_SCISSOR_TEST, 0);
    glDepthMask(state->writes_depth);
    glViewportIndexedfv(0, state->viewport);
    glDepthRangeIndexed(0, state->depth_range[0], state->depth_range[1]);
    glDepthFunc((GLenum)state->depth_function);
    glCullFace((GLenum)state->cull_face);
    glFrontFace((GLenum)state->front_face);
    glPolygonMode(GL_FRONT_AND_BACK, (GLenum)state->polygon_modes[0]);
    if (state->polygon_modes[1] && state->polygon_modes[1] != state->polygon_modes[0])
        glPolygonMode(GL_BACK, (GLenum)state->polygon_modes[1]);
    restore_blending(state);
    if (has_clip_control)
        glClipControl((GLenum)state->clip_origin, (GLenum)state->clip_depth);
}

void gn_gl_drawing_reset(bool has_clip_control)
{
    for (size_t i = 0; i < GN_COUNT(switches); i++)
        glDisable(switches[i]);
    glDisablei(GL_SCISSOR_TEST, 0);
    glDepthMask(GL_TRUE);
    glDisablei(GL_BLEND, 0);
    glColorMaski(0, GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    glDepthRangeIndexed(0, 0, 1);
    glFrontFace(GL_CCW);
    glPolygonMode(GL_FRONT_AND_BACK, GL_FILL);
    if (has_clip_control)
        glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
}
