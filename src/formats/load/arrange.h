/* A list of inputs, once they are open: whose coordinates hold, and where each then stands. */
#ifndef GN_FORMATS_LOAD_ARRANGE_H
#define GN_FORMATS_LOAD_ARRANGE_H

#include "formats/geo/site.h"

typedef struct gn_placed_input {
    const char *name; /* NULL until it is open */
    gn_placement placement;
    gn_frame stated;
    const gn_model *part;   /* NULL for a caller's array */
    bool is_mapped;         /* it was brought into the load's gn_georef */
    bool is_repeat;         /* of a file whose cameras the list has already */
    gn_transform transform; /* into the model */
} gn_placed_input;

typedef struct gn_input_list {
    const char *const *inputs;
    size_t count, opened; /* a site's arrays count too, and come first */
    size_t number;        /* among the lists of the load, from 1 */
    gn_frame frame;
    gn_up_axis guess;    /* at the first input's up axis, if one was made */
    gn_site_parts *site; /* or NULL */
    gn_placed_input *placed;
} gn_input_list;

/* Says which input is at hand. A proposal keeps assumptions only about those that are proposed. */
void gn_input_list_enter(const gn_reader *reader, const gn_input_list *list, size_t index);

/* If a site's first input is open and has no coordinate system, ties later ones to its place. */
void gn_input_list_anchor(const gn_reader *reader, const gn_input_list *list);

/* Makes the guess if the first input, which is the only one open, has no up axis. */
gn_status gn_input_list_guess_up(const gn_reader *reader, gn_input_list *list);

gn_status gn_input_list_place(gn_reader *reader, gn_input_list *list);

#endif
