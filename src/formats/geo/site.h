/* What a loaded site keeps, to read its rasters and to be loaded again with more. */
#ifndef GN_FORMATS_GEO_SITE_H
#define GN_FORMATS_GEO_SITE_H

#include "formats/geo/stack.h"

#include <gnomon/geo.h>

typedef struct gn_site_parts {
    gn_reader reader; /* with no path, and with these two */
    gn_georef georef;
    gn_stack stack;

    /* Copies. The inputs from `first_proposed` on are proposed. */
    gn_assumptions inputs;
    size_t first_proposed;
    gn_raster_input *rasters;
    size_t raster_count;
    gn_assumptions raster_texts;
    gn_load_options load;
    gn_model_source source;

    size_t first_proposed_instance;
    gn_assumptions *assumptions;
    char *crs_text;

    /* The canopy that was read last, as its two layers are asked for in turn. */
    gn_cells canopy_cells;
    float *canopy, *rows;
} gn_site_parts;

/* Whether the site's coordinates are a map's. */
static inline bool gn_site_is_mapped(const gn_site_parts *parts)
{
    return parts->georef.crs.id && !parts->georef.is_anchored;
}

/* Loads the inputs into the reader's model and stack. */
gn_status gn_site_read_inputs(gn_site_parts *parts);

#endif
