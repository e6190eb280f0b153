/* Writes a model as a binary glTF 2.0 file, which appears whole or not at all.
 * Part of libgnomon-tools. */
#ifndef GNOMON_GLB_H
#define GNOMON_GLB_H

#include <gnomon/model.h>

typedef struct gn_glb_options {
    bool is_unlit; /* viewers show the colours as they are, with no lighting of their own */
} gn_glb_options;

/* Fails if no GLB file could be written at `path`, and changes nothing. */
GN_API gn_status gn_glb_check_path(gn_context *context, const char *path);

/* Writes the triangles with their normals, texture coordinates, vertex colours and materials, the
 * cameras, and the sun, point and spot lights. Other geometry is left out, with a note. Each
 * instance becomes a node, whose translation holds map coordinates in full, under a root that turns
 * the model to glTF's y-up and metres. `options` may be NULL. A GLB file holds at most 4 GiB. */
GN_API gn_status gn_glb_write(const gn_model *model, const char *path,
                              const gn_glb_options *options);

#endif
