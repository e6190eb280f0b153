/* gnomon query: scenes and points in, each point's visibility out. */
#include "flags.h"
#include "terminal.h"
#include "world.h"

#include <stdlib.h>

typedef struct query {
    world loaded;
    gn_table *table;
    gn_vec3 *positions; /* the table's, if a map moved them */
    float *results;
} query;

static gn_status focus(const arguments *given, const world *loaded, const gn_receivers *points)
{
    if (!loaded->camera)
        return gn_lighting_focus_on_points(loaded->lighting, points, NULL);
    gn_view view = {
        .camera = *loaded->camera, .width = given->render.width, .height = given->render.height};
    gn_vec3 up = view.camera.up;
    if (up.x == 0 && up.y == 0 && up.z == 0 && loaded->model->up == GN_UP_Z)
        view.camera.up.z = 1;
    return gn_lighting_focus_on_points(loaded->lighting, points, &view);
}

static gn_status import_points(query *job, gn_receivers *points)
{
    const gn_model_map *map = &job->loaded.model->map;
    if (!gn_model_map_moves_points(map))
        return GN_OK;
    job->positions = calloc(points->width + 1, sizeof *job->positions);
    if (!job->positions)
        return FAIL(GN_ERROR_MEMORY, "out of memory");
    double *numbers = &job->positions->x;
    for (size_t i = 0; i < 3 * points->width; i++)
        numbers[i] = points->positions ? points->positions[i] : points->positions_double[i];
    gn_model_map_import(map, job->positions, points->width);
    points->positions = NULL;
    points->positions_double = numbers;
    return GN_OK;
}

static gn_status answer(gn_context *context, const arguments *given, query *job)
{
    enter_phase("read");
    TRY(gn_table_read(context, given->points, &job->table));
    TRY(world_load(context, given, true, &job->loaded));
    if (job->loaded.model->light_count == 0)
        return FAIL(GN_ERROR_ARGUMENT, "the scene has no lights; give one, as in "
                                       "--light sun:toward=0.3,1,0.2");
    if (job->loaded.camera)
        TRY(world_settle_up(given, &job->loaded));
    TRY(world_light(given, &job->loaded));

    gn_receivers points = job->table->points;
    TRY(import_points(job, &points));
    points.tolerance = gn_model_tolerance(job->loaded.model, points.tolerance);
    TRY(blame_input(focus(given, &job->loaded, &points)));

    enter_phase("query");
    uint32_t channels = given->color ? 3 : 1;
    job->results = calloc(points.width + 1, channels * sizeof *job->results);
    if (!job->results)
        return FAIL(GN_ERROR_MEMORY, "out of memory");
    TRY(blame_input(gn_lighting_query(job->loaded.lighting, &points, channels, job->results)));

    enter_phase("write");
    defer_interrupts();
    return gn_table_write(job->table, job->results, channels, given->output);
}

static gn_status run_query(gn_context *context, const arguments *given)
{
    if (!given->points || !given->output)
        return FAIL(GN_ERROR_ARGUMENT, "query needs %s FILE", given->points ? "-o" : "--points");
    TRY(check_not_an_input(given, given->output));
    TRY(gn_table_check_path(context, given->output));

    query job = {0};
    gn_status status = answer(context, given, &job);
    free(job.results);
    free(job.positions);
    gn_table_destroy(job.table);
    world_release(&job.loaded);
    return status;
}

static const flag *const flags[] = {
    &(const flag){"--points", NULL, "FILE", "a .csv or .npy file of x,y,z or x,y,z,nx,ny,nz",
                  ARGUMENT(points)},
    &(const flag){"--output", "-o", "FILE", "a .csv or .npy file", ARGUMENT(output)},
    &(const flag){"--color", NULL, NULL, "give V for red, green and blue", ARGUMENT(color)},
    &light_flag,
    &technique_flag,
    &camera_flag,
    &size_flag,
    &up_flag,
    &time_flag,
    &clip_flag,
    &shutter_flag,
    &threads_flag,
    &device_flag,
    &stats_flag,
    &help_flag,
    NULL,
};

const command query_command = {
    .name = "query",
    .summary = "find how much of the light each point of a table sees",
    .usage = "SCENE... --points FILE -o FILE [FLAGS]",
    .details =
        "Writes V for each point: 1 in full light and 0 in full shadow. Give points on the "
        "surface, with no offset. With several lights, V is their mean, weighted by each one's "
        "brightness at the point. No ground is added. A camera only tells techniques that have a "
        "resolution where to spend it.",
    .examples =
        "  gnomon query city.ply --light sun:toward=1,0,1:angle=0.53 --points spots.csv -o v.csv\n"
        "  gnomon query room.glb --points desks.npy -o v.npy\n"
        "  gnomon query city.ply tower.glb:at=40,25,0 --light sun:toward=1,0,1 \\\n"
        "      --points spots.csv -o with-tower.csv\n",
    .flags = flags,
    .topics = TOPIC_PLACEMENT | TOPIC_LIGHTS | TOPIC_CAMERA | TOPIC_TECHNIQUES,
    .needs_scene = true,
    .run = run_query,
};
