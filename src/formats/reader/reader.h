/* What every reader of scene files is given, and the steps that they share. */
#ifndef GN_FORMATS_READER_READER_H
#define GN_FORMATS_READER_READER_H

#include "base/maths.h"
#include "base/memory.h"
#include "formats/io/file.h"
#include "model/model.h"

#include <limits.h>

typedef enum gn_point_shape {
    GN_POINTS_AUTO,
    GN_POINTS_DISCS,
    GN_POINTS_SPHERES,
    GN_POINTS_PARTICLES /* spheres that are objects of their own */
} gn_point_shape;

typedef enum gn_cell_shape {
    GN_CELLS_INTERPOLATED,
    GN_CELLS_FLAT
} gn_cell_shape;

/* What a raster's values are. Those up to GN_ROLE_TERRAIN count from the map's zero. */
typedef enum gn_role {
    GN_ROLE_SURFACE,
    GN_ROLE_TERRAIN,
    GN_ROLE_ABOVE,
    GN_ROLE_CANOPY,
    GN_ROLE_TRUNKS
} gn_role;

typedef enum gn_base {
    GN_BASE_AUTO,
    GN_BASE_GROUND,
    GN_BASE_ZERO
} gn_base;

/* The keys of an input that change how its file is read. */
typedef struct gn_read_keys {
    double density;
    double radius, opacity; /* or GN_AUTO */
    gn_point_shape points;
    gn_cell_shape cells;
    double cell, zscale; /* or GN_AUTO */
    double nodata;
    gn_role role;
    gn_base base;
    uint32_t epsg;
    uint32_t zunits; /* an index into gn_unit_names */
    double gap, trunk, transmittance;
    char height[GN_OPTION_TEXT_SIZE], layer[GN_OPTION_TEXT_SIZE];
    double storey, missing;
    double reach; /* or GN_AUTO */
} gn_read_keys;

/* A reader adds its file's contents to `model`, in the file's own coordinates, and sets the up
 * axis, units and precision if it knows them. The model may hold other files' meshes, materials
 * and textures already, but has no instances, lights or cameras. */
typedef struct gn_reader {
    gn_context *context;
    gn_model *model;
    const char *path; /* NULL for the list of inputs that the host gave */
    bool geometry_only;
    gn_up_axis up;       /* what the user says the file's up axis is */
    size_t loose_points; /* vertices of points and lines, which cast no shadow */
    struct gn_texture_queue *textures;
    struct gn_loader *loader;
    gn_read_keys keys;
    struct gn_georef *georef; /* of the whole load */
    struct gn_stack *stack;   /* of the list that names the file */
    bool separates_bake;
    struct gn_allowance *allowance; /* of the whole load; or NULL for no limit */
} gn_reader;

gn_status gn_gltf_read(gn_reader *reader);
gn_status gn_obj_read(gn_reader *reader);
gn_status gn_ply_read(gn_reader *reader);
gn_status gn_hair_read(gn_reader *reader);
gn_status gn_xyz_read(gn_reader *reader);
gn_status gn_las_read(gn_reader *reader);
gn_status gn_npy_read(gn_reader *reader);
gn_status gn_nrrd_read(gn_reader *reader);
gn_status gn_vol_read(gn_reader *reader);
gn_status gn_vdb_read(gn_reader *reader);
gn_status gn_bpt_read(gn_reader *reader);
gn_status gn_vox_read(gn_reader *reader);
gn_status gn_png_heights_read(gn_reader *reader);
gn_status gn_gdal_read(gn_reader *reader);
gn_status gn_footprints_read(gn_reader *reader);
gn_status gn_cityjson_parse(gn_reader *reader, char *text); /* which it may change */
gn_status gn_assimp_read(gn_reader *reader);
gn_status gn_scene_file_read(gn_reader *reader);

/* Reports "path: text". With GN_OK it is a note. */
void gn_reader_report(const gn_reader *reader, gn_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define GN_READ_FAIL(reader, status, ...)                                                          \
    (gn_reader_report((reader), (status), __VA_ARGS__), (status))
#define GN_DAMAGED(reader, ...) GN_READ_FAIL((reader), GN_ERROR_FORMAT, __VA_ARGS__)

/* Puts the file and a place in it before the messages of calls that know neither. */
typedef struct gn_relay {
    gn_context context; /* only for calls that report but do not allocate */
    const gn_reader *reader;
    char place[256];
    bool blames_file; /* a bad argument is reported as damage */
} gn_relay;

gn_context *gn_relay_open(gn_relay *relay, const gn_reader *reader, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Replaces control characters: quoted names must not drive the user's terminal. */
void gn_text_disarm(char *text);

/* The path of what the file at `base` calls `name`. Backslashes separate folders too. */
void gn_path_join(const char *base, const char *name, char path[PATH_MAX]);

/* Likewise, but exporters often write paths from their own machine: if there is no such file, one
 * in another letter case is taken, or else a neighbour of `base` that has its name. */
void gn_path_find(const char *base, const char *name, char path[PATH_MAX]);

/* Takes a mesh with checked positions and indices. Other values that are not finite become 0. */
gn_status gn_reader_take_mesh(const gn_reader *reader, gn_model_mesh *mesh, uint32_t *id);

/* Likewise, and shows it once, where it stands. */
gn_status gn_reader_show_mesh(const gn_reader *reader, gn_model_mesh *mesh);

/* Whether every number is finite, and small enough for a scene. */
bool gn_transform_is_usable(const gn_transform *transform);

static inline bool gn_is_coordinate(double value)
{
    return fabs(value) <= GN_MAX_COORDINATE;
}

#define GN_NOT_A_COORDINATE "is NaN, infinite or beyond 1e12"

/* The nearest number from 0 to 1; NaN gives 0. */
static inline float gn_share_of(double value)
{
    return (float)fmin(fmax(value, 0), 1);
}

/* A colour from 0 to 1, as files of vertex colours store it, made linear. */
float gn_color_linear(double srgb);

#endif
