/* A sun job as a GLB file: its receivers with a layer's colours at their vertices, among plain
 * buildings. The file is unlit, so that viewers show the very colours of the legend. */
#include "formats/sun/files.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "jobs/sun/views/paint.h"
#include "model/model.h"

#include <gnomon/glb.h>

enum {
    GRID_VERTICES = 500000
};

typedef struct builder {
    const gn_sun_job *job;
    gn_sun_key key;
    gn_srgb srgb;
    gn_model_mesh mesh;
    gn_model *model;
} builder;

static gn_status add_vertex(builder *build, gn_vec3 position, uint8_t paint, uint8_t relief)
{
    gn_model_mesh *mesh = &build->mesh;
    size_t first = 3 * mesh->vertex_count;
    GN_TRY(GN_RESERVE(build->job->context, mesh->positions, first + 3));
    GN_TRY(GN_RESERVE(build->job->context, mesh->colors, first + 3));
    gn_vec3_to_floats(gn_vec3_sub(position, mesh->origin), mesh->positions + first);
    uint8_t rgb[3];
    gn_sun_paint_rgb(&build->key, paint, relief, rgb);
    for (size_t i = 0; i < 3; i++)
        mesh->colors[first + i] = build->srgb.linear[rgb[i]];
    mesh->vertex_count++;
    return GN_OK;
}

static gn_status add_triangle(builder *build, size_t a, size_t b, size_t c)
{
    gn_model_mesh *mesh = &build->mesh;
    GN_TRY(GN_RESERVE(build->job->context, mesh->indices, 3 * mesh->triangle_count + 3));
    uint32_t *corners = mesh->indices + 3 * mesh->triangle_count++;
    corners[0] = (uint32_t)a;
    corners[1] = (uint32_t)b;
    corners[2] = (uint32_t)c;
    return GN_OK;
}

/* Results float a little over the model, so that the two do not flicker through each other. */
static double clearance(const gn_sun_job *job)
{
    return 0.02 * job->samples.spacing * job->plots[0].metre;
}

static uint8_t paint_sample(const builder *build, size_t sample)
{
    const gn_sun_job *job = build->job;
    return gn_sun_key_paint(&build->key,
                            job->values[job->shown_layer * job->samples.count + sample]);
}

static gn_status add_facets(builder *build)
{
    const gn_samples *samples = &build->job->samples;
    for (size_t i = 0; i < samples->count; i++) {
        gn_facet facet = samples->facets[i];
        gn_vec3 origin = gn_vec3_step(samples->origin, gn_vec3_from_floats(samples->normals[i]),
                                      clearance(build->job) / 4);
        size_t first = build->mesh.vertex_count;
        for (size_t corner = 0; corner < facet.corner_count; corner++) {
            size_t index = facet.is_turned ? facet.corner_count - 1 - corner : corner;
            gn_vec3 offset = gn_vec3_from_floats(samples->corners[facet.first_corner + index]);
            GN_TRY(add_vertex(build, gn_vec3_add(origin, offset), paint_sample(build, i), 255));
            if (corner >= 2)
                GN_TRY(add_triangle(build, first, first + corner - 1, first + corner));
        }
    }
    return GN_OK;
}

/* An octahedron for each point. */
static gn_status add_markers(builder *build)
{
    const gn_sun_job *job = build->job;
    double size = gn_vec3_length(gn_bounds_size(job->sites[0]->bounds));
    double radius = fmin(fmax(size / 400, 0.15 * job->plots[0].metre), size / 50);
    for (size_t i = 0; i < job->samples.count; i++) {
        if (!gn_vec3_is_finite(job->samples.positions[i]))
            continue;
        size_t first = build->mesh.vertex_count;
        for (int tip = 0; tip < 6; tip++) {
            gn_vec3 axis = {tip / 2 == 0, tip / 2 == 1, tip / 2 == 2};
            gn_vec3 p = gn_vec3_step(job->samples.positions[i], axis, tip % 2 ? -radius : radius);
            GN_TRY(add_vertex(build, p, paint_sample(build, i), 255));
        }
        for (size_t face = 0; face < 8; face++) {
            size_t x = first + (face & 1), y = first + 2 + (face >> 1 & 1),
                   z = first + 4 + face / 4;
            bool is_mirrored = (face ^ face >> 1 ^ face >> 2) & 1;
            GN_TRY(add_triangle(build, x, is_mirrored ? z : y, is_mirrored ? y : z));
        }
    }
    return GN_OK;
}

/* `numbers` has room for the vertices of two rows. */
static gn_status add_plan_rows(builder *build, size_t step, uint32_t *numbers)
{
    const gn_sun_job *job = build->job;
    const gn_sun_view *view = &job->views[0];
    const float *values = view->values + job->shown_layer * view->width * view->height;
    gn_transform to_site = gn_transform_invert(&view->from_site);
    size_t columns = gn_divide_up(view->width, step);
    for (size_t y = 0; y < view->height; y += step) {
        uint32_t *row = numbers + y / step % 2 * columns,
                 *above = numbers + (y / step + 1) % 2 * columns;
        for (size_t column = 0; column < columns; column++) {
            size_t i = y * view->width + column * step;
            row[column] = GN_NONE;
            if (view->stages[0].cover[i] != GN_SUN_COVER_RECEIVER)
                continue;
            row[column] = (uint32_t)build->mesh.vertex_count;
            gn_vec3 pixel = {(double)(column * step) + 0.5, (double)y + 0.5,
                             view->heights[i] + clearance(job)};
            GN_TRY(add_vertex(build, gn_transform_point(&to_site, pixel),
                              gn_sun_key_paint(&build->key, values[i]), 255));
            if (y == 0 || column == 0 || above[column - 1] == GN_NONE)
                continue;
            if (row[column - 1] != GN_NONE)
                GN_TRY(add_triangle(build, above[column - 1], row[column - 1], row[column]));
            if (above[column] != GN_NONE)
                GN_TRY(add_triangle(build, above[column - 1], row[column], above[column]));
        }
    }
    return GN_OK;
}

static gn_status add_plan(builder *build)
{
    const gn_sun_view *view = &build->job->views[0];
    size_t step = (size_t)ceil(sqrt((double)(view->width * view->height) / GRID_VERTICES));
    uint32_t *numbers = gn_allocate(build->job->context, 2 * view->width, sizeof *numbers);
    gn_status status = numbers ? add_plan_rows(build, step, numbers) : GN_ERROR_MEMORY;
    gn_release(build->job->context, numbers);
    return status;
}

/* With no light in the viewer, each face is shaded by its slope and direction here. */
static gn_status add_instance(builder *build, const gn_model *model, size_t instance, uint8_t paint)
{
    const gn_model_instance *placed = &model->instances[instance];
    const gn_model_mesh *mesh = &model->meshes[placed->mesh];
    for (size_t triangle = 0; !mesh->kind && triangle < mesh->triangle_count; triangle++) {
        gn_vec3 p[3];
        gn_sun_triangle_corners(model, placed, triangle, p);
        gn_vec3 normal = gn_vec3_cross(gn_vec3_sub(p[1], p[0]), gn_vec3_sub(p[2], p[0]));
        normal = gn_plot_to_plan(&build->job->plots[0], gn_vec3_normalize(normal));
        double light = 0.74 + 0.26 * fabs(normal.z) + 0.14 * fabs(0.9 * normal.x + 0.4 * normal.y);
        size_t first = build->mesh.vertex_count;
        for (size_t i = 0; i < 3; i++)
            GN_TRY(add_vertex(build, p[i], paint, (uint8_t)(255 * fmin(light, 1))));
        GN_TRY(add_triangle(build, first, first + 1, first + 2));
    }
    return GN_OK;
}

static gn_status add_buildings(builder *build)
{
    const gn_sun_job *job = build->job;
    size_t stage = gn_sun_layer_scenery(&job->layers[job->shown_layer]);
    const gn_model *model = job->sites[stage]->model;
    size_t existing = stage ? job->sites[1]->first_proposed_instance : model->instance_count;
    bool is_all_coloured = job->face_kinds == GN_ALL_FACE_KINDS;
    for (size_t i = is_all_coloured ? existing : 0; i < model->instance_count; i++)
        GN_TRY(add_instance(build, model, i,
                            GN_PAINT_COVERS +
                                (i < existing ? GN_SUN_COVER_OTHER : GN_SUN_COVER_PROPOSED)));
    return GN_OK;
}

static gn_status add_part(builder *build, gn_status (*fill)(builder *build))
{
    gn_vec3 origin = gn_bounds_local_origin(build->job->sites[0]->bounds);
    build->mesh = (gn_model_mesh){.origin = origin, .material = GN_NONE};
    gn_status status = fill(build);
    if (status != GN_OK || build->mesh.triangle_count == 0) {
        gn_model_mesh_release(build->job->context, &build->mesh);
        return status;
    }
    uint32_t id;
    GN_TRY(gn_model_take_mesh(build->model, &build->mesh, &id));
    return gn_model_add_instance(build->model, id, NULL);
}

static gn_status write_model(builder *build, const char *path)
{
    static gn_status (*const receivers[])(builder *) = {add_plan, add_plan, add_facets,
                                                        add_markers};
    const gn_sun_job *job = build->job;
    GN_TRY(gn_model_create(job->context, &build->model));
    build->model->up = job->plots[0].is_y_up ? GN_UP_Y : GN_UP_Z;
    build->model->metres_per_unit = 1 / job->plots[0].metre;
    GN_TRY(add_part(build, receivers[job->target]));
    GN_TRY(add_part(build, add_buildings));
    GN_TRY(gn_glb_write(build->model, path, &(gn_glb_options){.is_unlit = true}));

    const gn_sun_layer *layer = &job->layers[job->shown_layer];
    char low[GN_PHRASE_SIZE], high[GN_PHRASE_SIZE];
    gn_sun_phrase_value(layer, build->key.low, low);
    gn_sun_phrase_value(layer, build->key.high, high);
    gn_report(job->context, GN_OK, "the colours of %s show %s, from %s to %s", path, layer->name,
              low, high);
    return GN_OK;
}

static gn_status write_glb(const gn_sun_job *job, gn_sun_output *output)
{
    builder build = {.job = job};
    gn_sun_key_make(job, NULL, job->shown_layer, &build.key);
    gn_srgb_tabulate(&build.srgb);
    gn_status status = write_model(&build, output->path);
    gn_model_destroy(build.model);
    return status;
}

const gn_sun_format gn_sun_glb = {
    {"glb"}, GN_SUN_NEEDS_MESH | GN_SUN_NEEDS_VALUES, gn_glb_check_path, .finish = write_glb};
