/* Blocks of the pool. One is the resident of a shape, an alpha map, a world, a volume or a deep
 * map, and releasing it calls no OpenGL, so any thread may destroy a scene. */
#ifndef GN_GL_POOL_H
#define GN_GL_POOL_H

#include "gl/session.h"

typedef union gn_gl_texel {
    float floats[4];
    uint32_t words[4];
} gn_gl_texel;

typedef struct gn_gl_block {
    gn_resident resident;
    struct gn_gl_block *previous, *next;
    uint32_t address; /* in texels; it changes when the pool's `move_count` does */
    size_t size;
} gn_gl_block;

static inline size_t gn_gl_texels_for(size_t bytes)
{
    return gn_divide_up(bytes, sizeof(gn_gl_texel));
}

static inline uint32_t gn_gl_address_of(const gn_resident *resident)
{
    return ((const gn_gl_block *)resident)->address;
}

/* Makes room for blocks of this many texels in all, which may move those that exist, and binds the
 * pool's texture. */
gn_status gn_gl_pool_reserve(gn_gl *gl, size_t texels);

/* A block within the room that was reserved. It starts a zeroed struct of `bytes`. */
void *gn_gl_block_create(gn_gl *gl, size_t texels, size_t bytes);

/* `offset` is in texels. */
void gn_gl_block_write(const gn_gl *gl, const gn_gl_block *block, size_t offset, const void *data,
                       size_t bytes);

/* Hands a block to its owner if OpenGL has raised no error since, and otherwise releases it. An
 * owner is constant to everything but its device, which holds the lock. */
gn_status gn_gl_block_keep(gn_gl *gl, gn_gl_block *block, gn_resident *const *owner);

#endif
