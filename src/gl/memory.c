/* Buffers that are refilled, and textures that are recycled. */
#include "gl/session.h"

#include <stdio.h>

/* In bytes. Larger textures are not kept. */
#define LARGEST_SPARE (1 << 28)

/* Enough for what any shader declares of a block that it then does not use. */
#define LEAST_BUFFER_SIZE 4096

gn_status gn_gl_fill(gn_gl *gl, gn_gl_buffer buffer, const void *data, size_t bytes)
{
    GLenum target = GL_DRAW_INDIRECT_BUFFER;
    if (buffer == GN_GL_COMMANDS) {
        glBindBuffer(target, gl->buffers[buffer]);
    } else {
        bool is_block = buffer >= GN_GL_BLOCK;
        target = is_block ? GL_UNIFORM_BUFFER : GL_SHADER_STORAGE_BUFFER;
        glBindBufferBase(target, buffer - (is_block ? GN_GL_BLOCK : GN_GL_STORAGE),
                         gl->buffers[buffer]);
    }
    if (bytes > gl->buffer_sizes[buffer] || !gl->buffer_sizes[buffer]) {
        size_t size = bytes > LEAST_BUFFER_SIZE ? bytes : LEAST_BUFFER_SIZE;
        gl->buffer_sizes[buffer] = 0;
        glBufferData(target, (GLsizeiptr)size, NULL, GL_DYNAMIC_DRAW);
        GN_TRY(gn_gl_check(gl, "making room for a query"));
        gl->buffer_sizes[buffer] = size;
    }
    if (data)
        glBufferSubData(target, 0, (GLsizeiptr)bytes, data);
    return GN_OK;
}

void gn_gl_read(const gn_gl *gl, gn_gl_buffer buffer, void *data, size_t bytes)
{
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glBindBuffer(GL_COPY_READ_BUFFER, gl->buffers[buffer]);
    glGetBufferSubData(GL_COPY_READ_BUFFER, 0, (GLsizeiptr)bytes, data);
}

void gn_gl_bind_texture(GLuint unit, GLenum target, GLuint name)
{
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(target, name);
}

/* Every format in use has four bytes a texel. */
static ptrdiff_t bytes_of(const gn_gl_texture *texture)
{
    return (ptrdiff_t)4 * texture->width * texture->height * (texture->layers + !texture->layers);
}

static bool take_spare(gn_gl *gl, gn_gl_texture *texture)
{
    for (gn_gl_texture *spare = gl->spares; spare < gl->spares + GN_GL_SPARE_TEXTURES; spare++)
        if (spare->name && spare->format == texture->format && spare->width == texture->width &&
            spare->height == texture->height && spare->layers == texture->layers) {
            texture->name = spare->name;
            spare->name = 0;
            return true;
        }
    return false;
}

static gn_status create_texture(gn_gl *gl, gn_gl_texture *texture)
{
    if (texture->width > gl->largest_texture || texture->height > gl->largest_texture ||
        texture->layers > gl->most_layers)
        return GN_FAIL(gl->context, GN_ERROR_LIMIT,
                       "a texture of %d x %d is past the limit of %s: %d a side, in %d layers; "
                       "lower 'size', or use device 'cpu'",
                       texture->width, texture->height, gl->renderer, gl->largest_texture,
                       gl->most_layers);
    GLenum target = texture->layers ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_2D;
    glGenTextures(1, &texture->name);
    gn_gl_bind_texture(UNIT_LAYERS, target, texture->name);
    if (texture->layers)
        glTexStorage3D(target, 1, texture->format, texture->width, texture->height,
                       texture->layers);
    else
        glTexStorage2D(target, 1, texture->format, texture->width, texture->height);
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);

    char task[96];
    snprintf(task, sizeof task, "making %d texture%s of %d x %d",
             texture->layers + !texture->layers, texture->layers > 1 ? "s" : "", texture->width,
             texture->height);
    gn_status status = gn_gl_check(gl, task);
    if (status != GN_OK) {
        glDeleteTextures(1, &texture->name);
        texture->name = 0;
        gn_gl_textures_release(gl);
    }
    return status;
}

gn_status gn_gl_texture_take(gn_gl *gl, gn_gl_texture *texture)
{
    if (!take_spare(gl, texture))
        GN_TRY(create_texture(gl, texture));
    gn_count_device_memory(gl->context, bytes_of(texture));
    return GN_OK;
}

void gn_gl_texture_give_back(gn_gl *gl, gn_gl_texture *texture)
{
    GLuint dropped = texture->name;
    if (!dropped)
        return;
    gn_count_device_memory(gl->context, -bytes_of(texture));
    if (bytes_of(texture) <= LARGEST_SPARE) {
        size_t gap = 0;
        while (gap + 1 < GN_GL_SPARE_TEXTURES && gl->spares[gap].name)
            gap++;
        dropped = gl->spares[gap].name;
        memmove(gl->spares + 1, gl->spares, gap * sizeof *gl->spares);
        gl->spares[0] = *texture;
    }
    glDeleteTextures(1, &dropped);
    texture->name = 0;
}

void gn_gl_textures_release(gn_gl *gl)
{
    for (size_t i = 0; i < GN_GL_SPARE_TEXTURES; i++) {
        glDeleteTextures(1, &gl->spares[i].name);
        gl->spares[i].name = 0;
    }
}
