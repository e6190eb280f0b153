/* Where an input stands among the others: "tower.glb:at=40,0,25:rotate=90:up=y:units=mm". */
#ifndef GN_FORMATS_LOAD_PLACEMENT_H
#define GN_FORMATS_LOAD_PLACEMENT_H

#include "formats/reader/reader.h"

/* What a set of coordinates means. Either part may be unknown: 0. */
typedef struct gn_frame {
    gn_up_axis up;
    double metres_per_unit;
} gn_frame;

typedef struct gn_placement {
    gn_vec3 at;
    double rotate, scale;
    gn_up_axis up;
    uint32_t units; /* an index into gn_unit_names */
    gn_read_keys read;
} gn_placement;

/* Both lists start with "auto" and end with NULL. */
extern const char *const gn_up_names[];
extern const char *const gn_unit_names[];

double gn_unit_metres(size_t unit);

/* Cuts `input` short at the end of its path, and reads the rest. */
gn_status gn_placement_split(const gn_reader *reader, char *input, gn_placement *placement);
gn_status gn_placement_parse(const gn_reader *reader, const char *name, const char *keys,
                             gn_placement *placement);

/* What the placement says of its file, and otherwise what the file says. */
gn_frame gn_placement_frame(const gn_placement *placement, gn_frame stated);

/* The map from a file's coordinates to the model's. A model is y-up and in metres where `to` does
 * not say, and a file is like the model where `from` does not. */
gn_transform gn_placement_transform(const gn_placement *placement, gn_frame from, gn_frame to);

#endif
