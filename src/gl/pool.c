#include "gl/pool.h"

enum {
    SPARE_TEXELS = 1 << 16
};

static void unlink_block(gn_gl *gl, gn_gl_block *block)
{
    if (block->previous)
        block->previous->next = block->next;
    if (block->next)
        block->next->previous = block->previous;
    else
        gl->pool.last = block->previous;
    gn_release(gl->context, block);
}

static void release_block(gn_context *context, gn_resident *resident)
{
    gn_gl *gl = context->device_state;
    pthread_mutex_lock(&gl->lock);
    unlink_block(gl, (gn_gl_block *)resident);
    pthread_mutex_unlock(&gl->lock);
}

static size_t end_of(const gn_gl_pool *pool)
{
    return pool->last ? pool->last->address + pool->last->size : 0;
}

/* Closes the gaps, copying each run of neighbours at once. `end` is their sizes' sum. */
static void move_blocks(gn_gl_pool *pool, size_t end)
{
    const GLintptr texel = sizeof(gn_gl_texel);
    size_t run = 0;
    for (gn_gl_block *block = pool->last; block; block = block->previous) {
        const gn_gl_block *before = block->previous;
        run += block->size;
        end -= block->size;
        if (!before || before->address + before->size != block->address) {
            glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, block->address * texel,
                                (GLintptr)end * texel, (GLsizeiptr)run * texel);
            run = 0;
        }
        block->address = (uint32_t)end;
    }
    pool->move_count++;
}

static gn_status replace_buffer(gn_gl *gl, size_t wanted)
{
    gn_gl_pool *pool = &gl->pool;
    size_t held = 0, most = (size_t)gl->most_pool_texels;
    for (const gn_gl_block *block = pool->last; block; block = block->previous)
        held += block->size;
    if (held + wanted > most)
        return GN_FAIL(gl->context, GN_ERROR_LIMIT,
                       "the scenes would take %zu MB on the GPU, past the limit of %s, %zu MB; use "
                       "device 'cpu'",
                       (held + wanted) * sizeof(gn_gl_texel) >> 20, gl->renderer,
                       most * sizeof(gn_gl_texel) >> 20);
    size_t capacity = gn_size_min(held + held / 2 + wanted + SPARE_TEXELS, most);
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffer);
    glBufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)(capacity * sizeof(gn_gl_texel)), NULL,
                 GL_STATIC_DRAW);
    gn_status status = gn_gl_check(gl, "making room for the scene");
    if (status != GN_OK) {
        glDeleteBuffers(1, &buffer);
        return status;
    }
    glBindBuffer(GL_COPY_READ_BUFFER, pool->buffer);
    move_blocks(pool, held);
    glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32UI, buffer);
    glDeleteBuffers(1, &pool->buffer);
    pool->buffer = buffer;
    pool->capacity = capacity;
    return GN_OK;
}

gn_status gn_gl_pool_reserve(gn_gl *gl, size_t texels)
{
    gn_gl_bind_texture(UNIT_POOL, GL_TEXTURE_BUFFER, gl->pool.texture);
    return end_of(&gl->pool) + texels <= gl->pool.capacity ? GN_OK : replace_buffer(gl, texels);
}

void *gn_gl_block_create(gn_gl *gl, size_t texels, size_t bytes)
{
    gn_gl_block *block = gn_allocate_zeroed(gl->context, 1, bytes);
    if (!block)
        return NULL;
    *block =
        (gn_gl_block){{release_block}, gl->pool.last, NULL, (uint32_t)end_of(&gl->pool), texels};
    if (block->previous)
        block->previous->next = block;
    gl->pool.last = block;
    return block;
}

void gn_gl_block_write(const gn_gl *gl, const gn_gl_block *block, size_t offset, const void *data,
                       size_t bytes)
{
    glBindBuffer(GL_COPY_WRITE_BUFFER, gl->pool.buffer);
    glBufferSubData(GL_COPY_WRITE_BUFFER,
                    (GLintptr)((block->address + offset) * sizeof(gn_gl_texel)), (GLsizeiptr)bytes,
                    data);
}

gn_status gn_gl_block_keep(gn_gl *gl, gn_gl_block *block, gn_resident *const *owner)
{
    gn_status status = gn_gl_check(gl, "copying the scene");
    if (status == GN_OK)
        *(gn_resident **)owner = &block->resident;
    else
        unlink_block(gl, block);
    return status;
}
