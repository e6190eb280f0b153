/* Sites from maps and models, and GeoTIFF files of their results. Messages name options as the
 * command does: --up, --at, --north. Use a site on one thread at a time.
 * Part of libgnomon-tools. */
#ifndef GNOMON_GEO_H
#define GNOMON_GEO_H

#include <gnomon/model.h>
#include <gnomon/site.h>

/* A raster that the caller holds. It is not copied, and must outlive the site. */
typedef struct gn_raster_input {
    const char *name; /* for messages; may be NULL */
    size_t columns, rows;

    /* GDAL's: x = g[0] + column g[1] + row g[2] and y = g[3] + column g[4] + row g[5], where column
     * and row count from the first cell's outer corner. x is the easting or the longitude. */
    double geotransform[6];
    const char *crs; /* "EPSG:3007", WKT or a PROJ string; or NULL */

    const float *values; /* row by row, with NaN for nodata; or NULL, and */
    gn_layer layer;      /* this gives them */
    const char *keys;    /* as after a path: "role=canopy:gap=2"; may be NULL */
} gn_raster_input;

/* A model that the caller makes. `fill` adds to an empty model, and may set its axis and unit. It
 * is called again for a proposal. */
typedef struct gn_model_source {
    gn_status (*fill)(void *user, gn_model *model);
    void *user;
} gn_model_source;

typedef struct gn_site_options {
    /* Paths with keys, as for gn_model_load: "dsm.tif", "trees.tif:role=canopy:transmittance=0.1",
     * "buildings.gpkg:height=roof", "tower.glb:at=147800,6398650,0:base=ground". */
    const char *const *inputs;
    size_t input_count;
    const gn_raster_input *rasters; /* these come before the `inputs` */
    size_t raster_count;

    gn_load_options load;

    /* For a first input with no coordinate system: where its origin is, and the way to true north,
     * in degrees clockwise from its y axis (from -z if y is up), seen from above. */
    const gn_place *place;
    double north;

    gn_model_source source; /* optional: makes the first of the `inputs`, which is then a name */

    /* The bytes of files that GDAL may keep; 0 is 128 MiB. It takes at least 4 MiB, and for files
     * that are not tiled, enough for the rows of the windows that are read, up to 128 MiB. */
    size_t cache_memory;
} gn_site_options;

GN_API gn_site_options gn_site_options_default(void);

/* A site with a coordinate system has z up, and the x and y of its first raster, or else of its
 * first input that has one. Degrees are laid flat in metres, and where a map stretches the ground,
 * as Web Mercator does, heights are stretched alike. Any other site has its first input's axes. */
typedef struct gn_loaded_site {
    gn_context *context;
    gn_site site;
    gn_model *model;  /* all that is in `site.scene`; it may have no instances */
    gn_bounds bounds; /* of the model and the grid, which counts as lying at z = 0 */

    /* The instances from this one on are proposed. */
    size_t first_proposed_instance;

    const char *crs;      /* as WKT; or NULL */
    const char *crs_name; /* such as "WGS 84 / UTM zone 33N (EPSG:32633)"; or NULL */
    gn_transform to_map;  /* from the site to that system, with heights in the input's unit */
    gn_assumptions assumptions;

    struct gn_site_parts *parts;
} gn_loaded_site;

/* Opens the inputs and brings them on to one map. Rasters are read later, as a study needs them. */
GN_API gn_status gn_site_load(gn_context *context, const gn_site_options *options,
                              gn_loaded_site **site);

/* The same site, on the same grid, with more inputs. Its assumptions are about those alone. */
GN_API gn_status gn_site_propose(const gn_loaded_site *site, const char *const *inputs,
                                 size_t count, gn_loaded_site **proposal);

GN_API void gn_site_destroy(gn_loaded_site *site);

/* Turns positions into the site's coordinates, in place. They are in `crs`, with the easting or the
 * longitude first; or, if that is NULL, in the first input's own coordinates. `normals` may be
 * NULL; with a `crs` in degrees they point east, north and up, and otherwise along its axes. */
GN_API gn_status gn_site_import_points(const gn_loaded_site *site, const char *crs,
                                       gn_vec3 *positions, gn_vec3 *normals, size_t count);

/* The z of the raster surface at the x and y of each position; NaN where there is none. */
GN_API gn_status gn_site_surface_heights(gn_context *context, const gn_site *site,
                                         const gn_vec3 *positions, size_t count, double *heights);

/* A float32 GeoTIFF that is written piece by piece, and appears whole or not at all. */
typedef struct gn_geotiff_writer gn_geotiff_writer;

typedef struct gn_geotiff_band {
    const char *name, *unit; /* the unit may be NULL */
} gn_geotiff_band;

/* NaN is written as this, and so is what was never written. */
#define GN_GEOTIFF_NODATA (-9999.0)

/* `grid` is the site's own if NULL, or any level grid in its coordinates. A site with no
 * coordinate system gives a file with none. The site must outlive the writer. */
GN_API gn_status gn_geotiff_writer_create(const gn_loaded_site *site, const gn_grid *grid,
                                          const gn_geotiff_band *bands, size_t band_count,
                                          const char *path, gn_geotiff_writer **writer);

/* Takes packed rows of one band, counted from 0. Rectangles may come in any order. */
GN_API gn_status gn_geotiff_writer_add(gn_geotiff_writer *writer, size_t band, gn_cells cells,
                                       const float *values);

/* Puts the file in place of any older one. A writer that did not finish leaves nothing behind. */
GN_API gn_status gn_geotiff_writer_finish(gn_geotiff_writer *writer);
GN_API void gn_geotiff_writer_destroy(gn_geotiff_writer *writer);

#endif
