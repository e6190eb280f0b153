/* Rays against one brick of voxels. The brick's 64 bits sit in every lane, so a step reads no
 * memory, and a sun's rays, which meet a few boxes in place of the voxels, take no steps at all. */
#include "scene/kinds/voxels.h"

#include "cpu/lanes/kinds/march.h"
#include "cpu/lanes/sunbeam.h"

typedef struct brick_rays {
    gn_march axes[3];
    lanes first[3], last[3]; /* the planes round the brick's solid voxels */
    lanes enter, leave;
    lanes clear[3]; /* what is left through a face of this axis by then is the rays' own surface */
} brick_rays;

GN_INLINE void find_own_surface(const gn_voxel_grid *grid, const gn_probe *probe, lanes near,
                                brick_rays *rays)
{
    float slack = probe->slack * grid->rulers[0].per_unit;
    lanes range =
        GN_GRAZING_RANGE * lanes_min3(rays->axes[0].pace, rays->axes[1].pace, rays->axes[2].pace);
    for (int axis = 0; axis < 3; axis++)
        rays->clear[axis] = near + slack * lanes_min(rays->axes[axis].pace, range);
}

/* Where a box that ends at these planes reaches beyond the rays' own surface. */
GN_INLINE lane_mask is_ahead(const brick_rays *rays, const lanes planes[3])
{
    return lanes_less(rays->clear[0], gn_march_time(&rays->axes[0], planes[0])) &
           lanes_less(rays->clear[1], gn_march_time(&rays->axes[1], planes[1])) &
           lanes_less(rays->clear[2], gn_march_time(&rays->axes[2], planes[2]));
}

/* Whether the voxels that end at these planes are solid. */
GN_INLINE lane_mask is_solid(const gn_voxel_grid *grid, const gn_voxel_brick *brick,
                             const brick_rays *rays, const lanes planes[3])
{
    int_lanes bit = {0};
    for (int axis = 0; axis < 3; axis++) {
        int_lanes voxel = int_lanes_nearest(gn_march_cell(&rays->axes[axis], planes[axis]));
        bit |= ((voxel + grid->rulers[axis].zero) & 3) << 2 * axis;
    }
    int_lanes half =
        int_lanes_select(int_lanes_nonzero(bit & 32), int_lanes_splat((int32_t)(brick->bits >> 32)),
                         int_lanes_splat((int32_t)brick->bits));
    return int_lanes_nonzero(half >> (bit & 31) & 1);
}

/* Reports the faces through which rays enter the voxels that end at these planes. */
GN_INLINE void report_faces(const gn_voxel_grid *grid, const brick_rays *rays,
                            const lanes planes[3], lane_mask is_met, gn_probe *probe, int part)
{
    lanes times[3], point[3], normal[3], voxel[3], zero = {0};
    for (int axis = 0; axis < 3; axis++)
        times[axis] = gn_march_time(&rays->axes[axis], planes[axis] - 1);
    lanes t = lanes_max3(times[0], times[1], times[2]), is_taken = zero;
    for (int axis = 0; axis < 3; axis++) {
        const gn_march *march = &rays->axes[axis];
        lane_mask is_face = lanes_equal(times[axis], t) & lanes_equal(is_taken, zero);
        lanes start = planes[axis] - 1, place = march->origin + t * lanes_abs(march->speed);
        place = lanes_select(is_face, start, lanes_min(lanes_max(place, start), planes[axis]));
        point[axis] = lanes_flip_sign(place, march->speed) * grid->rulers[axis].step;
        normal[axis] = lanes_select(is_face, lanes_splat(1), zero);
        is_taken += normal[axis];
        voxel[axis] = gn_march_cell(march, planes[axis]) + (float)grid->rulers[axis].zero;
    }
    gn_surfaces met = {
        t,        {point[0], point[1], point[2]}, {normal[0], normal[1], normal[2]}, voxel[0],
        voxel[1], int_lanes_nearest(voxel[2])};
    gn_probe_surface(probe, probe->mode, part, is_met, &met, NULL);
}

/* Moves to the next voxel, along the first axis whose plane comes first, so that voxels which share
 * only an edge leave no gap. Gives the rays that are still in the brick. */
GN_INLINE lane_mask step(const brick_rays *rays, lanes planes[3])
{
    lanes x = gn_march_time(&rays->axes[0], planes[0]),
          y = gn_march_time(&rays->axes[1], planes[1]);
    lanes z = gn_march_time(&rays->axes[2], planes[2]), later = lanes_min(y, z);
    planes[0] = lanes_select(lanes_at_most(x, later), planes[0] + 1, planes[0]);
    planes[1] = lanes_select(lanes_less(y, x) & lanes_at_most(y, z), planes[1] + 1, planes[1]);
    planes[2] = lanes_select(lanes_less(z, lanes_min(x, y)), planes[2] + 1, planes[2]);
    lanes room =
        lanes_min3(rays->last[0] - planes[0], rays->last[1] - planes[1], rays->last[2] - planes[2]);
    return lanes_at_most(lanes_splat(0), lanes_min(room, rays->leave - lanes_min(x, later)));
}

GN_INLINE void walk_brick(const gn_voxel_grid *grid, const gn_voxel_brick *brick,
                          const brick_rays *rays, gn_bits walking, gn_probe *probe,
                          gn_probe_mode mode, int part)
{
    lanes planes[3], found[3] = {{0}};
    for (int axis = 0; axis < 3; axis++)
        planes[axis] = gn_march_find(&rays->axes[axis], rays->first[axis], rays->enter);
    gn_bits met = 0;
    do {
        lane_mask counts = is_solid(grid, brick, rays, planes);
        if (mode == GN_PROBE_SHADOW) {
            counts &= is_ahead(rays, planes);
        } else { /* a ray that starts in a voxel does not see it */
            counts &= lanes_less(rays->clear[0],
                                 lanes_max3(gn_march_time(&rays->axes[0], planes[0] - 1),
                                            gn_march_time(&rays->axes[1], planes[1] - 1),
                                            gn_march_time(&rays->axes[2], planes[2] - 1)));
            for (int axis = 0; axis < 3; axis++)
                found[axis] =
                    lanes_select(mask_from_bits(walking, part), planes[axis], found[axis]);
        }
        met |= walking & mask_to_bits(counts, part);
        walking &= ~met & mask_to_bits(step(rays, planes), part);
    } while (walking);
    if (mode == GN_PROBE_SHADOW)
        probe->live &= ~met;
    else if (met)
        report_faces(grid, rays, found, mask_from_bits(met, part), probe, part);
}

GN_INLINE void probe_brick(const gn_shape *shape, uint32_t leaf, gn_bits members, gn_probe *probe,
                           gn_probe_mode mode)
{
    (void)members;
    const gn_voxel_grid *grid = shape->data;
    const gn_voxel_brick *brick = &grid->bricks[gn_leaf_first(leaf)];
    GN_EACH_PART (part) {
        if (!part_has_any(probe->live, part))
            continue;
        lanes near = lanes_load(probe->near.at + part);
        brick_rays rays;
        rays.enter = near;
        rays.leave = lanes_load(probe->far.at + part);
        for (int axis = 0; axis < 3; axis++) {
            const gn_ruler *ruler = &grid->rulers[axis];
            float low = (float)(brick->span.first[axis] - ruler->zero);
            float high = (float)(brick->span.last[axis] + 1 - ruler->zero);
            rays.axes[axis] = gn_march_begin(probe, part, axis, ruler->per_unit);
            rays.first[axis] = gn_march_first(&rays.axes[axis], low, high);
            rays.last[axis] = rays.first[axis] + (high - low);
            gn_march_clip(&rays.axes[axis], rays.first[axis], rays.last[axis], &rays.enter,
                          &rays.leave);
        }
        gn_bits inside = probe->live & mask_to_bits(lanes_at_most(rays.enter, rays.leave), part);
        if (!inside)
            continue;
        find_own_surface(grid, probe, near, &rays);
        if (mode == GN_PROBE_SHADOW && brick->box_count == 1)
            probe->live &= ~(inside & mask_to_bits(is_ahead(&rays, rays.last), part));
        else
            walk_brick(grid, brick, &rays, inside, probe, mode, part);
    }
}

GN_DEFINE_PROBE(probe_voxels, probe_brick)

static void shade_voxels(gn_sunbeam *beam, const gn_sunbeam_visit *visit)
{
    const gn_voxel_grid *grid = beam->shape->data;
    const gn_voxel_brick *brick = &grid->bricks[gn_leaf_first(visit->leaf)];
    if (brick->box_count > GN_GROUP) {
        gn_sunbeam_probe(beam, visit);
        return;
    }
    gn_int_group packed;
    for (int box = 0; box < GN_GROUP; box++)
        packed.at[box] = brick->boxes[box];
    gn_node boxes;
    for (int axis = 0; axis < 3; axis++) {
        const gn_ruler *ruler = &grid->rulers[axis];
        int32_t corner = brick->span.first[axis] / GN_BLOCK_SIDE * GN_BLOCK_SIDE - ruler->zero;
        GN_EACH_PART (part) {
            int_lanes bits = int_group_load(&packed, part) >> 4 * axis;
            int_lanes first = bits & 3, size = (bits >> 2 & 3) + 1;
            lanes_store(boxes.centre[axis].at + part,
                        lanes_from_ints(2 * (corner + first) + size) * (ruler->step / 2));
            lanes_store(boxes.extent[axis].at + part, lanes_from_ints(size) * (ruler->step / 2));
        }
    }
    gn_sunbeam_stop_at_boxes(beam, visit->packets, &boxes, (1u << brick->box_count) - 1);
}

const gn_kind_tracer GN_TIERED(gn_voxels_tracer) = {.probe = probe_voxels, .shade = shade_voxels};
