#include "maps.h"

#include "terminal.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The farthest caster is this grey, so that only empty texels are white. */
#define FARTHEST_GREY 0.9

static gn_status name_map(const char *folder, size_t light, const char *map, char path[PATH_MAX])
{
    if (snprintf(path, PATH_MAX, "%s/light%zu-%s.png", folder, light, map) < PATH_MAX)
        return GN_OK;
    return FAIL(GN_ERROR_FILE, "%s: %s", folder, strerror(ENAMETOOLONG));
}

static gn_status make_folder(const char *folder, bool *is_new)
{
    *is_new = mkdir(folder, 0777) == 0;
    return *is_new || errno == EEXIST ? GN_OK
                                      : FAIL(GN_ERROR_FILE, "%s: %s", folder, strerror(errno));
}

gn_status check_map_folder(gn_context *context, const arguments *given)
{
    const char *folder = given->map_folder;
    if (given->technique.kind != GN_TECHNIQUE_MAP)
        return FAIL(GN_ERROR_ARGUMENT, "--dump-maps needs -t map");
    if (!gn_pass_describe(given->render.pass)->needs_lights)
        return FAIL(GN_ERROR_ARGUMENT, "--dump-maps needs a pass that has shadows");
    char path[PATH_MAX];
    bool is_new;
    TRY(name_map(folder, 0, "map0", path));
    TRY(make_folder(folder, &is_new));
    gn_status status = gn_image_check_path(context, path, NULL);
    if (is_new)
        rmdir(folder);
    return status;
}

static gn_status write_map(gn_context *context, const char *path, const float *texels, size_t size)
{
    float nearest = INFINITY, farthest = -INFINITY;
    for (size_t i = 0; i < size * size; i++) {
        nearest = texels[i] < nearest ? texels[i] : nearest;
        farthest = texels[i] > farthest && texels[i] < INFINITY ? texels[i] : farthest;
    }
    gn_image_layout layout = {size, size, GN_IMAGE_DEPTH, {{0, 0, 0}, {1, 0, 0}}};
    if (nearest <= farthest) {
        /* One plane square to the light differs only by rounding, and must not show that. */
        double span = fmax(farthest - nearest, 1e-3 * fabsf(farthest) + 1e-30);
        layout.range = (gn_bounds){{nearest, 0, 0}, {nearest + span / FARTHEST_GREY, 0, 0}};
    }
    gn_image_writer *writer;
    TRY(gn_image_writer_create(context, path, &layout, &writer));
    gn_status status = gn_image_writer_append(writer, texels, size);
    if (status == GN_OK)
        status = gn_image_writer_finish(writer);
    gn_image_writer_destroy(writer);
    return status;
}

static gn_status dump_map(gn_context *context, const gn_shadow *shadow, size_t light, size_t index,
                          const char *folder)
{
    static const char *const faces[] = {"px", "nx", "py", "ny", "pz", "nz"};
    gn_map map;
    TRY(gn_shadow_map(shadow, index, &map));
    char name[32], path[PATH_MAX];
    if (map.kind == GN_MAP_CUBE_FACE)
        snprintf(name, sizeof name, "face-%s", faces[index]);
    else
        snprintf(name, sizeof name, "map%zu", index);
    TRY(name_map(folder, light, name, path));

    float *texels = malloc((size_t)map.size * map.size * sizeof *texels);
    if (!texels)
        return FAIL(GN_ERROR_MEMORY, "%s: out of memory", path);
    gn_status status = gn_shadow_map_read(shadow, index, GN_MAP_DISTANCE, texels);
    if (status == GN_OK)
        status = write_map(context, path, texels, map.size);
    free(texels);
    return status;
}

gn_status dump_maps(gn_context *context, const gn_lighting *lighting, const char *folder)
{
    enter_phase("write");
    bool is_new;
    gn_status status = make_folder(folder, &is_new);
    const gn_shadow *shadow;
    for (size_t light = 0; status == GN_OK && (shadow = gn_lighting_shadow(lighting, light));
         light++)
        for (size_t index = 0; status == GN_OK && index < gn_shadow_map_count(shadow); index++)
            status = dump_map(context, shadow, light, index, folder);
    if (status != GN_OK && is_new)
        rmdir(folder); /* which leaves one that holds finished maps */
    return status;
}
