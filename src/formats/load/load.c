/* Every file is read once, straight into the model that will be returned. Its meshes, materials
 * and textures stay there. What it shows (instances, lights, cameras) is split off as a part, and
 * added back for each placement. A scene file is a reader that does the same with its inputs. */
#include "formats/load/load.h"

#include "formats/load/arrange.h"
#include "formats/raster/raster.h"
#include "formats/reader/allowance.h"
#include "formats/reader/texture.h"

#include <string.h>

enum {
    MAX_NESTING = 16
};

#define GLTF_EXTENSIONS "glb gltf vrm"

typedef struct format {
    const char *extensions; /* with spaces between */
    gn_status (*read)(gn_reader *reader);
} format;

#if !GN_HAVE_JANSSON
static gn_status lack_json(gn_reader *reader)
{
    return GN_FAIL_WITHOUT(reader->context, reader->path, "glTF, CityJSON and scene files",
                           GN_JSON_PACKAGES);
}
#define gn_gltf_read lack_json
#define gn_scene_file_read lack_json
#endif

#if !GN_HAVE_ASSIMP
static gn_status lack_assimp(gn_reader *reader)
{
    return GN_FAIL_WITHOUT(reader->context, reader->path, "the formats that assimp reads",
                           "libassimp-dev");
}
#define gn_assimp_read lack_assimp
#endif

static const format formats[] = {
    {"obj", gn_obj_read},
    {"ply", gn_ply_read},
    {GLTF_EXTENSIONS, gn_gltf_read},
    {"json jsonl cityjson", gn_scene_file_read},
    {"npy", gn_npy_read},
    {"nrrd nhdr", gn_nrrd_read},
    {"vol", gn_vol_read},
    {"vdb", gn_vdb_read},
    {"hair", gn_hair_read},
    {"las laz", gn_las_read},
    {"xyz xyzn xyzrgb pts", gn_xyz_read},
    {"bpt", gn_bpt_read},
    {"vox", gn_vox_read},
    {"png", gn_png_heights_read},
    {"tif tiff asc img dem hgt dt0 dt1 dt2 bil flt bt ter sdat grd rst jp2 vrt", gn_gdal_read},
    {"geojson geojsonl geojsons topojson shp shz zip gpkg fgb gml kml kmz tab mif sqlite csv osm "
     "pbf parquet",
     gn_footprints_read},
    {NULL, gn_assimp_read},
};

typedef struct loaded_file {
    gn_model *part;
    size_t list; /* the number of the last that placed it, and so has its cameras */
    bool is_mapped;
} loaded_file;

typedef struct gn_loader {
    loaded_file *files;
    size_t file_count, list_count;
    gn_catalog
        readings; /* from a file and its keys to its index, if its part can be placed again */
    gn_file_identity open_files[MAX_NESTING + 1];
    size_t nesting;
    gn_allowance allowance;
    bool guesses_up;
} gn_loader;

bool gn_path_is_gltf(const char *path)
{
    return gn_path_has_extension(path, GLTF_EXTENSIONS);
}

static const format *format_of(const char *path)
{
    const format *found = formats;
    while (found->extensions && !gn_path_has_extension(path, found->extensions))
        found++;
    return found;
}

static gn_status read_part(gn_reader *reader, gn_model **part)
{
    gn_texture_queue textures = {0};
    reader->textures = &textures;
    size_t adoptions = reader->georef->adoptions;
    gn_status status = format_of(reader->path)->read(reader);
    if (status == GN_OK && reader->keys.epsg && reader->georef->is_site &&
        reader->georef->adoptions == adoptions && reader->model->instance_count)
        status = gn_georef_take_model(reader);
    if (status == GN_OK && reader->loose_points && !reader->model->instance_count)
        status = GN_READ_FAIL(reader, GN_ERROR_UNSUPPORTED,
                              "it has %zu points but no faces, and only faces cast shadows",
                              reader->loose_points);
    if (status == GN_OK)
        status = gn_textures_decode(reader);
    gn_textures_release(reader);
    reader->textures = NULL;
    return status == GN_OK ? gn_model_split(reader->model, part) : status;
}

static size_t stacked_count(const gn_stack *stack)
{
    return stack->sheet_count + stack->plan_count;
}

/* Adds a file to the loader, after any that it includes. */
static gn_status read_file(const gn_reader *user, const char *path, gn_file_identity identity,
                           const gn_placement *placement)
{
    gn_loader *loader = user->loader;
    for (size_t i = 0; i < loader->nesting; i++)
        if (memcmp(&loader->open_files[i], &identity, sizeof identity) == 0)
            return GN_DAMAGED(user, "%s includes itself", path);
    if (loader->nesting > MAX_NESTING)
        return GN_READ_FAIL(user, GN_ERROR_LIMIT, "scene files are nested more than %d deep",
                            MAX_NESTING);
    gn_reader reader = *user;
    reader.path = path;
    reader.up = placement->up;
    reader.keys = placement->read;
    GN_TRY(gn_allowance_count_file(&reader, path));

    gn_model *part = NULL;
    size_t adoptions = user->georef->adoptions;
    loader->open_files[loader->nesting++] = identity;
    gn_status status = read_part(&reader, &part);
    loader->nesting--;
    if (status == GN_OK)
        status = GN_RESERVE(user->context, loader->files, loader->file_count + 1);
    if (status == GN_OK)
        loader->files[loader->file_count++] =
            (loaded_file){part, .is_mapped = user->georef->adoptions > adoptions};
    else
        gn_model_destroy(part);
    return status;
}

/* Gives the file's index in the loader, reading it if it is new. */
static gn_status load_file(const gn_reader *user, const char *path, const gn_placement *placement,
                           size_t *index)
{
    gn_loader *loader = user->loader;
    struct {
        gn_file_identity identity;
        gn_read_keys keys;
    } reading;
    size_t size, *known;
    const char *fault = gn_file_inspect(path, &reading.identity, &size);
    if (fault)
        return GN_READ_FAIL(user, GN_ERROR_FILE, "cannot read %s: %s", path, fault);
    if (size == 0)
        return GN_FAIL(user->context, GN_ERROR_FORMAT, "%s: the file is empty (0 bytes)", path);
    memcpy(&reading.keys, &placement->read, sizeof reading.keys); /* with their padding */
    GN_TRY(gn_catalog_enter(user->context, &loader->readings, &reading, sizeof reading, &known));
    *index = *known;
    if (*index != GN_UNLISTED)
        return GN_OK;

    size_t stacked = stacked_count(user->stack);
    GN_TRY(read_file(user, path, reading.identity, placement));
    *index = loader->file_count - 1;
    if (stacked_count(user->stack) > stacked) /* a raster or footprints, which are in no part */
        return GN_OK;
    GN_TRY(gn_catalog_enter(user->context, &loader->readings, &reading, sizeof reading, &known));
    *known = *index;
    return GN_OK;
}

/* Splits an input into its path and its placement. */
static gn_status parse_input(const gn_reader *reader, const char *input, char path[PATH_MAX],
                             gn_placement *placement)
{
    if (!input || !*input || strlen(input) >= PATH_MAX)
        return GN_READ_FAIL(reader, GN_ERROR_ARGUMENT, "an input's path is empty or too long");
    if (reader->path)
        gn_path_join(reader->path, input, path);
    else
        memcpy(path, input, strlen(input) + 1);
    return gn_placement_split(reader, path, placement);
}

static gn_status open_file(const gn_reader *reader, const gn_input_list *list, const char *path,
                           gn_placed_input *placed)
{
    size_t index;
    GN_TRY(load_file(reader, path, &placed->placement, &index));
    loaded_file *file = &reader->loader->files[index];
    placed->part = file->part;
    placed->stated = (gn_frame){file->part->up, file->part->metres_per_unit};
    placed->is_mapped = file->is_mapped;
    placed->is_repeat = file->list == list->number;
    file->list = list->number;
    return GN_OK;
}

static gn_status open_array(const gn_reader *list, const gn_raster_input *raster,
                            gn_placed_input *placed)
{
    gn_reader reader = *list;
    placed->name = reader.path = raster->name ? raster->name : "the array";
    GN_TRY(gn_placement_parse(list, reader.path, raster->keys ? raster->keys : "",
                              &placed->placement));
    reader.keys = placed->placement.read;
    GN_TRY(gn_raster_read_input(&reader, raster));
    placed->stated = (gn_frame){GN_UP_Z, reader.model->metres_per_unit};
    placed->is_mapped = reader.stack->sheets[reader.stack->sheet_count - 1].crs.id;
    reader.model->up = GN_UP_UNKNOWN;
    reader.model->metres_per_unit = 0;
    return GN_OK;
}

/* The loader holds the caller's model as it does a file's. */
static gn_status open_source(const gn_reader *reader, const gn_input_list *list,
                             gn_placed_input *placed)
{
    gn_loader *loader = reader->loader;
    placed->name = list->inputs[0];
    GN_TRY(gn_placement_parse(reader, placed->name, "", &placed->placement));
    placed->placement.up = placed == list->placed ? reader->up : GN_UP_UNKNOWN;
    GN_TRY(GN_RESERVE(reader->context, loader->files, loader->file_count + 1));
    loaded_file *file = &loader->files[loader->file_count++];
    *file = (loaded_file){0};
    GN_TRY(list->site->source.fill(list->site->source.user, reader->model));
    GN_TRY(gn_model_split(reader->model, &file->part));
    placed->part = file->part;
    placed->stated = (gn_frame){file->part->up, file->part->metres_per_unit};
    return GN_OK;
}

/* A site takes its coordinates from a raster, whose grid its results are on, and so opens those in
 * a first round. With --at it keeps the order, since the first input may be a model. */
static gn_status open_input(const gn_reader *reader, gn_input_list *list, size_t index, int round)
{
    gn_site_parts *site = list->site;
    gn_placed_input *placed = &list->placed[index];
    size_t arrays = site ? site->raster_count : 0;
    if (placed->name)
        return GN_OK;
    gn_input_list_enter(reader, list, index);
    if (index < arrays)
        return open_array(reader, &site->rasters[index], placed);
    if (index == arrays && site && site->source.fill)
        return open_source(reader, list, placed);
    char path[PATH_MAX];
    GN_TRY(parse_input(reader, list->inputs[index - arrays], path, &placed->placement));
    if (round == 0 && site && !site->georef.has_place &&
        (format_of(path)->read != gn_gdal_read || placed->placement.read.role > GN_ROLE_ABOVE ||
         reader->stack->is_proposed))
        return GN_OK;
    placed->name = list->inputs[index - arrays];
    if (index == 0 && !list->frame.up && reader->up)
        placed->placement.up = reader->up;
    GN_TRY(open_file(reader, list, path, placed));
    return gn_progress(reader->context, "load", (double)++list->opened / (double)list->count);
}

static gn_status load_list(gn_reader *reader, gn_input_list *list)
{
    list->number = ++reader->loader->list_count;
    list->placed = gn_allocate_zeroed(reader->context, list->count, sizeof *list->placed);
    gn_status status = list->placed ? GN_OK : GN_ERROR_MEMORY;
    bool guesses_up = reader->loader->guesses_up && !reader->loader->nesting && list->count > 1;
    for (int round = 0; round < 2; round++)
        for (size_t i = 0; status == GN_OK && i < list->count; i++) {
            status = open_input(reader, list, i, round);
            if (status == GN_OK && i == 0 && list->site)
                gn_input_list_anchor(reader, list);
            if (status == GN_OK && i == 0 && round == 0 && guesses_up)
                status = gn_input_list_guess_up(reader, list);
        }
    if (status == GN_OK)
        status = gn_input_list_place(reader, list);
    gn_release(reader->context, list->placed);
    return status;
}

gn_status gn_inputs_load(gn_reader *reader, const char *const *inputs, size_t count, gn_frame frame)
{
    gn_stack stack = {0}, *outer = reader->stack;
    reader->stack = &stack;
    gn_status status =
        load_list(reader, &(gn_input_list){.inputs = inputs, .count = count, .frame = frame});
    gn_stack_release(reader->context, &stack);
    reader->stack = outer;
    return status;
}

static void release_loader(gn_context *context, gn_loader *loader)
{
    for (size_t i = 0; i < loader->file_count; i++)
        gn_model_destroy(loader->files[i].part);
    gn_release(context, loader->files);
    gn_catalog_release(context, &loader->readings);
    gn_catalog_release(context, &loader->allowance.files);
}

gn_status gn_site_read_inputs(gn_site_parts *parts)
{
    gn_loader loader = {0};
    gn_reader reader = parts->reader;
    reader.loader = &loader;
    reader.allowance = &loader.allowance;
    gn_input_list list = {.inputs = (const char *const *)parts->inputs.lines,
                          .count = parts->raster_count + parts->inputs.count,
                          .site = parts};
    gn_status status = load_list(&reader, &list);
    release_loader(reader.context, &loader);
    return status;
}

gn_status gn_model_load(gn_context *context, const char *const *inputs, size_t count,
                        const gn_load_options *options, gn_model **model)
{
    gn_load_options chosen = options ? *options : (gn_load_options){0};
    if ((count && !inputs) || (size_t)chosen.up > GN_UP_Z)
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "gn_model_load: `inputs` is NULL, or `up` is no axis");
    GN_TRY(gn_model_create(context, model));
    gn_loader loader = {.guesses_up = chosen.guesses_up};
    gn_georef georef = {0};
    gn_reader reader = {context,
                        *model,
                        NULL,
                        chosen.geometry_only,
                        chosen.up,
                        .loader = &loader,
                        .georef = &georef,
                        .separates_bake = chosen.separates_bake,
                        .allowance = &loader.allowance};
    gn_status status =
        gn_inputs_load(&reader, inputs, count, (gn_frame){count ? GN_UP_UNKNOWN : chosen.up, 0});
    release_loader(context, &loader);
    gn_gdal_release(context, &georef.gdal);
    if (status != GN_OK) {
        gn_model_destroy(*model);
        *model = NULL;
    }
    return status;
}
