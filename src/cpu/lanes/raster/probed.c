/* Adds to a depth pass the shapes that are not made of triangles, by tracing each pixel's line.
 *
 * Pixel (i, j) sees the points where x - i w and y - j w are both 0. All such lines meet where x, y
 * and w vanish together: at the eye, which is at infinity for a sun, however its map is warped. */
#include "base/parallel.h"
#include "cpu/lanes/raster/draw.h"
#include "cpu/lanes/sight.h"
#include "cpu/lanes/tile.h"

typedef struct job {
    const gn_depth_pass *pass;
    gn_vec3 centre; /* of the world's bounding sphere */
    double radius;
    gn_vec3 eye; /* or the unit direction toward it */
    bool is_point;
} job;

static void find_eye(job *work)
{
    const gn_projection *p = &work->pass->projection;
    gn_vec3 x = gn_row_direction(p->x), y = gn_row_direction(p->y), w = gn_row_direction(p->w);
    gn_vec3 offset = gn_vec3_scale(gn_vec3_cross(y, w), gn_row_apply(p->x, work->centre));
    offset = gn_vec3_step(offset, gn_vec3_cross(w, x), gn_row_apply(p->y, work->centre));
    offset = gn_vec3_step(offset, gn_vec3_cross(x, y), gn_row_apply(p->w, work->centre));
    double determinant = gn_vec3_dot(x, gn_vec3_cross(y, w));
    work->is_point = gn_vec3_length(offset) < 1e7 * work->radius * fabs(determinant);
    if (work->is_point) {
        work->eye = gn_vec3_step(work->centre, offset, -1 / determinant);
        return;
    }
    work->eye = gn_vec3_normalize(offset);
    if (gn_vec3_dot(gn_row_direction(p->z), work->eye) < 0)
        work->eye = gn_vec3_scale(work->eye, -1);
}

/* Its direction has unit length, and it starts at the eye or else outside the world. */
GN_INLINE gn_ray ray_through(const job *work, double i, double j)
{
    const gn_projection *p = &work->pass->projection;
    gn_vec3 w = gn_row_direction(p->w);
    gn_vec3 a = gn_vec3_step(gn_row_direction(p->x), w, -i),
            b = gn_vec3_step(gn_row_direction(p->y), w, -j);
    gn_vec3 along = gn_vec3_cross(a, b);
    double square = gn_vec3_dot(along, along);
    if (work->is_point)
        return (gn_ray){work->eye,
                        gn_vec3_scale(along, copysign(1 / sqrt(square), gn_vec3_dot(w, along)))};
    double at_centre = gn_row_apply(p->w, work->centre);
    gn_vec3 nearest = gn_vec3_step(work->centre, gn_vec3_cross(along, b),
                                   (gn_row_apply(p->x, work->centre) - i * at_centre) / square);
    nearest = gn_vec3_step(nearest, gn_vec3_cross(a, along),
                           (gn_row_apply(p->y, work->centre) - j * at_centre) / square);
    return (gn_ray){gn_vec3_step(nearest, work->eye, work->radius), gn_vec3_scale(work->eye, -1)};
}

static void set_rays(const job *work, gn_sight *sight, size_t x, size_t y)
{
    const double *cut = work->pass->near_plane;
    double reach =
        work->radius +
        (work->is_point ? gn_vec3_length(gn_vec3_sub(work->eye, work->centre)) : work->radius);
    for (int packet = 0; packet < GN_GROUP; packet++)
        for (int lane = 0; lane < GN_GROUP; lane++) {
            gn_ray ray = ray_through(work, (double)(x + gn_tile_column(packet, lane)) + 0.5,
                                     (double)(y + gn_tile_row(packet, lane)) + 0.5);
            double start = gn_row_apply(cut, ray.origin),
                   rate = gn_vec3_dot(gn_row_direction(cut), ray.direction);
            double near = start < 0 ? (rate > 0 ? -start / rate : reach) : 0;
            double far = rate < 0 && -start / rate < reach ? -start / rate : reach;
            for (int axis = 0; axis < 3; axis++) {
                sight->origin[packet][axis].at[lane] = (float)gn_vec3_get(ray.origin, axis);
                sight->direction[packet][axis].at[lane] = (float)gn_vec3_get(ray.direction, axis);
            }
            sight->near[packet].at[lane] = (float)near;
            sight->far[packet].at[lane] = (float)far;
        }
}

static void keep_nearest(const gn_depth_pass *pass, const gn_sight *sight, size_t x, size_t y)
{
    for (int packet = 0; packet < GN_GROUP; packet++)
        for (int lane = 0; lane < GN_GROUP; lane++) {
            size_t column = x + gn_tile_column(packet, lane), row = y + gn_tile_row(packet, lane);
            if (sight->found[packet].placement[lane] == GN_NONE || column >= pass->width ||
                row >= pass->height)
                continue;
            const gn_group *o = sight->origin[packet], *d = sight->direction[packet];
            gn_vec3 point = gn_vec3_step((gn_vec3){o[0].at[lane], o[1].at[lane], o[2].at[lane]},
                                         (gn_vec3){d[0].at[lane], d[1].at[lane], d[2].at[lane]},
                                         sight->far[packet].at[lane]);
            double w = gn_row_apply(pass->projection.w, point);
            float nearness = (float)(gn_row_apply(pass->projection.z, point) / w);
            float *pixel = &pass->nearness[row * pass->row_length + column];
            if (w > 0 && nearness > *pixel)
                *pixel = nearness;
        }
}

static void trace_row_of_tiles(void *data, size_t index, void *scratch)
{
    const job *work = data;
    gn_sight *sight = scratch;
    gn_sight_start(sight, work->pass->world);
    sight->beam.skips_triangles = sight->is_from_light = true;
    sight->eye.is_point = work->is_point;
    gn_vec3_to_floats(work->eye, sight->eye.xyz);
    gn_bits all[GN_GROUP];
    for (int packet = 0; packet < GN_GROUP; packet++)
        all[packet] = GN_WHOLE_GROUP;
    for (size_t x = 0; x < work->pass->width; x += GN_TILE_SIDE) {
        set_rays(work, sight, x, index * GN_TILE_SIDE);
        gn_sight_trace(sight, all);
        keep_nearest(work->pass, sight, x, index * GN_TILE_SIDE);
    }
}

gn_status gn_draw_probed_shapes(const gn_depth_pass *pass)
{
    const gn_world *world = pass->world;
    if (!world->has_probed_shapes)
        return GN_OK;
    job work = {pass, gn_vec3_sub(gn_bounds_centre(world->bounds), world->origin),
                .radius = 0.51 * gn_vec3_length(gn_bounds_size(world->bounds))};
    find_eye(&work);
    return gn_parallel_for(world->context, &(gn_loop){trace_row_of_tiles, &work,
                                                      gn_divide_up(pass->height, GN_TILE_SIDE),
                                                      sizeof(gn_sight), "depth pass"});
}
