/* A file is turned to the model's up axis and brought to its units, then scaled, rotated about
 * the up axis and moved, in that order. */
#include "formats/load/placement.h"

#include <string.h>

#define FIELD(name) offsetof(gn_placement, name)
#define FAR GN_MAX_COORDINATE

const char *const gn_up_names[] = {"auto", "y", "z", NULL};
const char *const gn_unit_names[] = {"auto", "mm", "cm", "m", "km", "in", "ft", "yd", NULL};
static const char *const point_shapes[] = {"auto", "discs", "spheres", "particles", NULL};

static const char *const cell_names[] = {"interpolated", "flat", NULL};
static const char *const role_names[] = {"surface", "terrain", "above", "canopy", "trunks", NULL};
static const char *const base_names[] = {"auto", "ground", "zero", NULL};

static const gn_option options[] = {
    {"at", GN_OPTION_VECTOR, FIELD(at), "0,0,0", -FAR, FAR, NULL, "where its origin goes, X,Y,Z"},
    {"rotate", GN_OPTION_NUMBER, FIELD(rotate), "0", -1e6, 1e6, NULL,
     "degrees about the up axis, anticlockwise from above"},
    {"scale", GN_OPTION_NUMBER, FIELD(scale), "1", 1e-9, 1e9, NULL, "a factor on its size"},
    {"up", GN_OPTION_CHOICE, FIELD(up), "auto", 0, 0, gn_up_names, "the file's up axis"},
    {"units", GN_OPTION_CHOICE, FIELD(units), "auto", 0, 0, gn_unit_names, "the file's units"},
    {"density", GN_OPTION_NUMBER, FIELD(read.density), "1", 0, 1e12, NULL,
     "a factor on a volume's extinction"},
    {"radius", GN_OPTION_AUTO, FIELD(read.radius), "auto", 1e-12, FAR, NULL,
     "of points or strands, in the file's units"},
    {"opacity", GN_OPTION_AUTO, FIELD(read.opacity), "auto", 0, 1, NULL, "of each strand of hair"},
    {"points", GN_OPTION_CHOICE, FIELD(read.points), "auto", 0, 0, point_shapes,
     "what a cloud's points are drawn as"},
    {"cells", GN_OPTION_CHOICE, FIELD(read.cells), "interpolated", 0, 0, cell_names,
     "a raster's surface: through its cells' centres, or level in each"},
    {"cell", GN_OPTION_AUTO, FIELD(read.cell), "auto", 1e-9, 1e9, NULL,
     "the size of a raster's cells, in place of its georeferencing"},
    {"zscale", GN_OPTION_AUTO, FIELD(read.zscale), "auto", 1e-12, 1e12, NULL,
     "the height of one unit of a raster's values"},
    {"nodata", GN_OPTION_NUMBER, FIELD(read.nodata), "1e38", -1e38, 1e38, NULL,
     "a further value that marks a raster's holes"},
    {"role", GN_OPTION_CHOICE, FIELD(read.role), "surface", 0, 0, role_names,
     "what a raster holds; the last three are heights above the ground"},
    {"reach", GN_OPTION_AUTO, FIELD(read.reach), "auto", 0, 1e7, NULL,
     "the metres beyond a sun study's grid up to which a raster casts shade"},
    {"gap", GN_OPTION_AUTO, FIELD(read.gap), "auto", 0, 1000, NULL,
     "the metres of open air under a canopy"},
    {"trunk", GN_OPTION_NUMBER, FIELD(read.trunk), "0.25", 0, 1, NULL,
     "or that gap as a share of its height"},
    {"transmittance", GN_OPTION_NUMBER, FIELD(read.transmittance), "0", 0, 1, NULL,
     "the share of light that passes a canopy"},
    {"height", GN_OPTION_TEXT, FIELD(read.height), "auto", 0, 0, NULL,
     "the field with footprints' heights or levels, or one height for all"},
    {"storey", GN_OPTION_NUMBER, FIELD(read.storey), "3", 0.1, 100, NULL, "the metres in a level"},
    {"missing", GN_OPTION_AUTO, FIELD(read.missing), "auto", 0, 10000, NULL,
     "the metres for footprints with no height; 0 leaves them out"},
    {"layer", GN_OPTION_TEXT, FIELD(read.layer), "auto", 0, 0, NULL,
     "the layer that holds footprints"},
    {"base", GN_OPTION_CHOICE, FIELD(read.base), "auto", 0, 0, base_names,
     "what the z of `at`, a canopy or footprints count from"},
    {"zunits", GN_OPTION_CHOICE, FIELD(read.zunits), "auto", 0, 0, gn_unit_names,
     "the unit of a map's heights"},
    {"epsg", GN_OPTION_INTEGER, FIELD(read.epsg), "0", 0, 1e6, NULL,
     "the code of a map's coordinate system, in place of its own"},
};

static const gn_option_table table = {"placement", "where an input stands", options,
                                      GN_COUNT(options)};

const gn_option_table *gn_placement_options(void)
{
    return &table;
}

double gn_unit_metres(size_t unit)
{
    static const double metres[] = {0, 0.001, 0.01, 1, 1000, 0.0254, 0.3048, 0.9144};
    return metres[unit];
}

/* Paths may hold colons too, so the longest one that exists wins. If none does, the path ends
 * before the first `:key=`, which serves the message that it is missing. */
static size_t path_length(char *input)
{
    size_t length = strlen(input), likely = length;
    if (gn_file_exists(input))
        return length;
    while (length--) {
        if (input[length] != ':')
            continue;
        input[length] = '\0';
        bool exists = gn_file_exists(input);
        input[length] = ':';
        if (exists)
            return length;
        const char *key = input + length + 1;
        if (key[strcspn(key, "=:/")] == '=')
            likely = length;
    }
    return likely;
}

gn_status gn_placement_split(const gn_reader *reader, char *input, gn_placement *placement)
{
    char *keys = input + path_length(input);
    if (*keys)
        *keys++ = '\0';
    return gn_placement_parse(reader, input, keys, placement);
}

gn_status gn_placement_parse(const gn_reader *reader, const char *name, const char *keys,
                             gn_placement *placement)
{
    memset(placement, 0, sizeof *placement); /* its keys are compared as bytes */
    gn_relay relay;
    GN_TRY(gn_options_parse(gn_relay_open(&relay, reader, "%s", name), &table, keys, placement));
    char *texts[] = {placement->read.height, placement->read.layer};
    for (size_t i = 0; i < GN_COUNT(texts); i++)
        if (strcmp(texts[i], "auto") == 0)
            *texts[i] = '\0';
    return GN_OK;
}

gn_frame gn_placement_frame(const gn_placement *placement, gn_frame stated)
{
    return (gn_frame){placement->up ? placement->up : stated.up,
                      placement->units ? gn_unit_metres(placement->units) : stated.metres_per_unit};
}

/* Quarter turns are exact, so that walls stay square to the axes. */
static gn_transform rotation(gn_up_axis up, double degrees, double scale)
{
    double c = cos(gn_radians(degrees)), s = sin(gn_radians(degrees));
    if (fmod(degrees, 90) == 0) {
        c = round(c);
        s = round(s);
    }
    c *= scale;
    s *= scale;
    if (up == GN_UP_Z)
        return (gn_transform){{{c, -s, 0, 0}, {s, c, 0, 0}, {0, 0, scale, 0}}};
    return (gn_transform){{{c, 0, s, 0}, {0, scale, 0, 0}, {-s, 0, c, 0}}};
}

gn_transform gn_placement_transform(const gn_placement *placement, gn_frame from, gn_frame to)
{
    gn_up_axis up = to.up ? to.up : GN_UP_Y;
    gn_transform upright = gn_transform_upright(from.up ? from.up : up, up);
    double scale = placement->scale;
    if (from.metres_per_unit > 0)
        scale *= from.metres_per_unit / (to.metres_per_unit > 0 ? to.metres_per_unit : 1);
    gn_transform turn = rotation(up, placement->rotate, scale);
    gn_transform move = gn_transform_translation(placement->at);
    turn = gn_transform_compose(&turn, &upright);
    return gn_transform_compose(&move, &turn);
}
