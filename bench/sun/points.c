/* Sun hours on a million points of a city model. */
#include "device/order.h"
#include "sun/day.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SIDE ((size_t)1000)
#define TARGET 3

/* Streets and roofs, row by row. */
static gn_receivers look_down(const gn_scene *scene)
{
    gn_bounds box = gn_scene_bounds(scene);
    gn_vec3 centre = gn_bounds_centre(box), size = gn_bounds_size(box);
    gn_camera camera = gn_camera_look_at((gn_vec3){centre.x, centre.y, box.max.z + 1}, centre);
    camera.ortho = 0.99 * fmin(size.x, size.y);
    return bench_receivers_sized_view(scene,
                                      &(gn_view){.camera = camera, .width = SIDE, .height = SIDE});
}

/* Walls too. They are sorted in space off the clock, which only Embree needs. */
static gn_receivers scatter(const gn_scene *scene)
{
    gn_receivers hits = bench_receivers_scatter(scene, 2 * SIDE * SIDE);
    gn_spot *spots = bench_allocate(2 * SIDE * SIDE, sizeof *spots);
    size_t count = 0;
    for (size_t i = 0; i < hits.width && count < SIDE * SIDE; i++) {
        spots[count].number = (uint32_t)i;
        memcpy(spots[count].xyz, hits.positions + 3 * i, sizeof spots->xyz);
        count += !isnan(spots[count].xyz[0]);
    }
    count -= count % GN_GROUP;
    gn_spots_sort(spots, count);
    float *positions = bench_allocate(count + 1, sizeof spots->xyz);
    float *normals = bench_allocate(count + 1, sizeof spots->xyz);
    for (size_t i = 0; i < count; i++) {
        memcpy(positions + 3 * i, spots[i].xyz, sizeof spots->xyz);
        memcpy(normals + 3 * i, hits.normals + 3 * (size_t)spots[i].number, sizeof spots->xyz);
    }
    free(spots);
    bench_receivers_free(&hits);
    return (gn_receivers){.width = count, .height = 1, .positions = positions, .normals = normals};
}

static bool time_points(const bench_options *options, gn_context *context, const gn_site *site,
                        const bench_scene *triangles, const char *name, gn_receivers points)
{
    sun_study study = sun_study_create(context, site, SUN_DAY, &points);
    double seconds = sun_study_time(&study, options->seconds);
    printf("%-10s %7zu points   Gnomon %6.3f s", name, study.count, seconds);
    bool agrees = true;
    if (options->has_peer) {
        embree_day day = embree_day_time(&study, triangles, &points, options->seconds);
        agrees = day.agreement >= 0.999;
        printf("  Embree %6.3f s  %5.2fx%s  agree %.4f%%%s  (%s)", day.tracing,
               day.tracing / seconds, mark_target(day.tracing / seconds >= TARGET),
               100 * day.agreement, mark_check(agrees), day.mode);
    }
    putchar('\n');
    sun_study_free(&study);
    bench_receivers_free(&points);
    return agrees;
}

bool bench_points(const bench_options *options)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/meshes/munich.ply", options->data);
    bench_scene triangles;
    bench_require(bench_scene_load_file(path, &triangles));
    gn_context *context =
        bench_context_create(options->threads ? options->threads : 1, options->simd);
    gn_scene *scene = bench_scene_build(context, &triangles, NULL);
    gn_site site = {.footing = {{48.14, 11.57, 520}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                    .scene = scene};
    bool agrees = true;
    if (bench_is_chosen(options->works, "plan"))
        agrees &= time_points(options, context, &site, &triangles, "plan", look_down(scene));
    if (bench_is_chosen(options->works, "scattered"))
        agrees &= time_points(options, context, &site, &triangles, "scattered", scatter(scene));
    gn_scene_destroy(scene);
    gn_context_destroy(context);
    bench_scene_free(&triangles);
    return agrees;
}
