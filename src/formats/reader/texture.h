/* A file's textures. They get their ids at once, and are decoded together once it is read. */
#ifndef GN_FORMATS_READER_TEXTURE_H
#define GN_FORMATS_READER_TEXTURE_H

#include "formats/io/catalog.h"
#include "formats/reader/reader.h"

typedef enum gn_texture_use {
    GN_TEXTURE_COLOR,
    GN_TEXTURE_OPACITY, /* it may cut holes: losing it gets a note that says so */
    GN_TEXTURE_CUTOUT   /* it cuts holes: losing it is a failure */
} gn_texture_use;

typedef struct gn_texture_source {
    const char *name;  /* a path, or what messages call an embedded image */
    const void *bytes; /* an embedded image, or NULL */
    size_t size;
    const char *fault; /* why there is no image, if the reader knows already */
    gn_texture_use use;
} gn_texture_source;

typedef struct gn_texture_queue {
    struct gn_queued_texture *textures;
    size_t texture_count;
    struct gn_queued_mask *masks;
    size_t mask_count;
    gn_catalog names; /* to indices of textures */
    gn_catalog pairs; /* from the ids of a colour and a mask to that of the two merged */
} gn_texture_queue;

/* Gives GN_NONE for a texture that is not needed, or that cannot be read and is no cutout. */
gn_status gn_textures_add(gn_reader *reader, const gn_texture_source *source, uint32_t *id);

/* Adds a material whose colour and opacity are separate images. Either may have no name. */
gn_status gn_textures_add_material(gn_reader *reader, gn_material material, gn_texture_source color,
                                   gn_texture_source mask, uint32_t *id);

gn_status gn_textures_decode(gn_reader *reader);
void gn_textures_release(gn_reader *reader);

#endif
