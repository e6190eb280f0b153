/* Every file is read once, straight into the model that will be returned. Its meshes, materials
 * and textures stay there. What it shows (instances, lights, cameras) is split off as a part, and
 * added back for each placement. A scene file is a reader that does the same with its inputs. */
#include "formats/load.h"

#include "formats/texture.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum {
    MAX_NESTING = 16,
    MAX_LIGHTS = 1 << 20
};

typedef struct format {
    const char *extensions; /* with spaces between */
    gn_status (*read)(gn_reader *reader);
} format;

#if !GN_HAVE_JANSSON
static gn_status lack_json(gn_reader *reader)
{
    return GN_FAIL_WITHOUT(reader->context, reader->path, "glTF and scene files", "libjansson-dev");
}
#define gn_gltf_read lack_json
#define gn_scene_file_read lack_json
#endif

#if !GN_HAVE_ASSIMP
static gn_status lack_assimp(gn_reader *reader)
{
    return GN_FAIL_WITHOUT(reader->context, reader->path, "formats other than glTF, OBJ and PLY",
                           "libassimp-dev");
}
#define gn_assimp_read lack_assimp
#endif

#if !GN_HAVE_GDAL
static gn_status lack_gdal(gn_reader *reader)
{
    return GN_FAIL_WITHOUT(reader->context, reader->path, "GeoTIFF and other rasters",
                           "libgdal-dev");
}
#define gn_gdal_read lack_gdal
#endif

static const format formats[] = {
    {"obj", gn_obj_read},
    {"ply", gn_ply_read},
    {"glb gltf vrm", gn_gltf_read},
    {"json", gn_scene_file_read},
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
    {"tif tiff asc img dem hgt dt0 dt1 dt2 bil flt bt ter sdat grd rst jp2", gn_gdal_read},
    {NULL, gn_assimp_read},
};

typedef struct loaded_file {
    dev_t device;
    ino_t inode;
    gn_read_keys keys;
    gn_model *part; /* NULL while the file is being read */
    bool placed;    /* by the list of inputs at hand, which then has its cameras */
} loaded_file;

typedef struct gn_loader {
    loaded_file *files;
    size_t file_count;
    int nesting;
} gn_loader;

typedef struct placed_file {
    size_t file;
    gn_placement placement;
} placed_file;

static bool has_extension(const char *path, const char *list)
{
    const char *extension = gn_path_extension(path);
    for (size_t length; *list; list += length + (list[length] == ' ')) {
        length = strcspn(list, " ");
        if (length == strlen(extension) && strncasecmp(list, extension, length) == 0)
            return true;
    }
    return false;
}

static const format *format_of(const char *path)
{
    const format *found = formats;
    while (found->extensions && !has_extension(path, found->extensions))
        found++;
    return found;
}

static gn_status read_part(gn_reader *reader, gn_model **part)
{
    gn_texture_queue textures = {0};
    reader->textures = &textures;
    gn_status status = format_of(reader->path)->read(reader);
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

/* Gives the file's index in the loader, reading it if it is new. */
static gn_status load_file(const gn_reader *user, const char *path, const gn_placement *placement,
                           size_t *index)
{
    gn_loader *loader = user->loader;
    struct stat about;
    const char *fault = gn_file_fault(path);
    if (fault || stat(path, &about) != 0)
        return GN_READ_FAIL(user, GN_ERROR_FILE, "cannot read %s: %s", path,
                            fault ? fault : "it has just been removed");
    for (*index = 0; *index < loader->file_count; ++*index) {
        const loaded_file *file = &loader->files[*index];
        if (file->device != about.st_dev || file->inode != about.st_ino)
            continue;
        if (!file->part)
            return GN_DAMAGED(user, "%s includes itself", path);
        /* NOLINTNEXTLINE(*-suspicious-memory-comparison): a false difference costs only a read */
        if (memcmp(&file->keys, &placement->read, sizeof file->keys) == 0)
            return GN_OK;
    }
    if (loader->nesting > MAX_NESTING)
        return GN_READ_FAIL(user, GN_ERROR_LIMIT, "scene files are nested more than %d deep",
                            MAX_NESTING);
    gn_reader reader = {user->context,          user->model,   path,
                        user->geometry_only,    placement->up, .loader = loader,
                        .keys = placement->read};
    if (about.st_size == 0)
        return GN_DAMAGED(&reader, "the file is empty (0 bytes)");
    GN_TRY(GN_RESERVE(user->context, loader->files, loader->file_count + 1));
    loader->files[loader->file_count++] =
        (loaded_file){about.st_dev, about.st_ino, placement->read, NULL, false};

    gn_model *part = NULL;
    loader->nesting++;
    gn_status status = read_part(&reader, &part);
    loader->nesting--;
    loader->files[*index].part = part;
    return status;
}

static gn_status load_input(const gn_reader *reader, const char *input, gn_up_axis up,
                            placed_file *placed)
{
    if (!input || !*input || strlen(input) >= PATH_MAX)
        return GN_READ_FAIL(reader, GN_ERROR_ARGUMENT, "an input's path is empty or too long");
    char path[PATH_MAX];
    if (reader->path)
        gn_path_join(reader->path, input, path);
    else
        memcpy(path, input, strlen(input) + 1);
    GN_TRY(gn_placement_split(reader, path, &placed->placement));
    if (up)
        placed->placement.up = up;
    return load_file(reader, path, &placed->placement, &placed->file);
}

static gn_frame frame_of(const gn_loader *loader, const placed_file *placed)
{
    const gn_model *part = loader->files[placed->file].part;
    return gn_placement_frame(&placed->placement, (gn_frame){part->up, part->metres_per_unit});
}

/* Nested scene files multiply their counts, so these are checked before any is placed. */
static gn_status reserve_placed(const gn_reader *reader, const placed_file *placed, size_t count)
{
    size_t instances = 0, lights = 0;
    for (size_t i = 0; i < count; i++) {
        instances += reader->loader->files[placed[i].file].part->instance_count;
        lights += reader->loader->files[placed[i].file].part->light_count;
    }
    if (instances > GN_MAX_INSTANCES || lights > MAX_LIGHTS)
        return GN_READ_FAIL(
            reader, GN_ERROR_LIMIT,
            "the inputs make %zu instances and %zu lights; the limits are %u and %d", instances,
            lights, GN_MAX_INSTANCES, MAX_LIGHTS);
    return GN_RESERVE(reader->context, reader->model->instances, instances);
}

static gn_status place_files(gn_reader *reader, const char *const *inputs,
                             const placed_file *placed, size_t count, gn_frame frame)
{
    GN_TRY(reserve_placed(reader, placed, count));
    for (size_t i = 0; i < count; i++)
        reader->loader->files[placed[i].file].placed = false;
    for (size_t i = 0; i < count; i++) {
        gn_frame own = frame_of(reader->loader, &placed[i]);
        if (i == 0 && !frame.up)
            frame.up = own.up;
        if (i == 0 && frame.metres_per_unit == 0)
            frame.metres_per_unit = own.metres_per_unit;
        if (!frame.up && (own.up || placed[i].placement.rotate != 0)) {
            frame.up = GN_UP_Y;
            gn_reader_report(reader, GN_OK,
                             "%s does not state its up axis, so y is assumed; "
                             "if it is z, add :up=z to it",
                             inputs[0]);
        }
        loaded_file *file = &reader->loader->files[placed[i].file];
        gn_transform transform = gn_placement_transform(&placed[i].placement, own, frame);
        GN_TRY(gn_model_place(reader->model, file->part, &transform, !file->placed));
        file->placed = true;
    }
    reader->model->up = frame.up;
    reader->model->metres_per_unit = frame.metres_per_unit;
    return GN_OK;
}

gn_status gn_inputs_load(gn_reader *reader, const char *const *inputs, size_t count, gn_frame frame)
{
    placed_file *placed = gn_allocate(reader->context, count, sizeof *placed);
    gn_status status = placed ? GN_OK : GN_ERROR_MEMORY;
    for (size_t i = 0; status == GN_OK && i < count; i++) {
        gn_up_axis up = i == 0 && !frame.up ? reader->up : GN_UP_UNKNOWN;
        status = load_input(reader, inputs[i], up, &placed[i]);
        if (status == GN_OK)
            status = gn_progress(reader->context, "load", (double)(i + 1) / (double)count);
    }
    if (status == GN_OK)
        status = place_files(reader, inputs, placed, count, frame);
    gn_release(reader->context, placed);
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
    gn_loader loader = {0};
    gn_reader reader = {context, *model, NULL, chosen.geometry_only, chosen.up, .loader = &loader};
    gn_status status =
        gn_inputs_load(&reader, inputs, count, (gn_frame){count ? GN_UP_UNKNOWN : chosen.up, 0});
    for (size_t i = 0; i < loader.file_count; i++)
        gn_model_destroy(loader.files[i].part);
    gn_release(context, loader.files);
    if (status != GN_OK) {
        gn_model_destroy(*model);
        *model = NULL;
    }
    return status;
}
