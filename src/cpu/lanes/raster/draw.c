/* Projects sixteen triangles at a time. Floats serve for corners within the guard band. */
#include "cpu/lanes/raster/draw.h"

/* Gives the members whose corner is inside. */
GN_INLINE gn_bits snap_corner(const gn_batch *batch, int i, gn_snapped *snapped)
{
    const gn_bin_projection *rows = batch->projections[i];
    const lanes zero = {0};
    gn_bits inside = 0;
    GN_EACH_PART (part) {
        lanes3 p = lanes3_load(batch->points[i], part);
        lanes x = lanes3_apply_row(rows->x, p), y = lanes3_apply_row(rows->y, p);
        lanes z = lanes3_apply_row(rows->z, p), reach = lanes_splat(GN_GUARD_BAND - 1);
        lanes size = lanes_max(lanes_abs(x), lanes_abs(y)), scale = lanes_splat(GN_SUBPIXELS);
        if (!rows->is_affine) {
            lanes w = lanes3_apply_row(rows->w, p), inverse = 1 / w;
            reach *= w;
            scale *= inverse;
            z *= inverse;
        }
        lane_mask is_inside = lanes_less(size, reach);
        if (rows->has_near)
            is_inside &= lanes_at_most(zero, lanes3_apply_row(rows->near, p));
        int_group_store(&snapped->x[i], part,
                        int_lanes_nearest(lanes_select(is_inside, x * scale, zero)));
        int_group_store(&snapped->y[i], part,
                        int_lanes_nearest(lanes_select(is_inside, y * scale, zero)));
        lanes_store(snapped->z[i].at + part, z);
        inside |= mask_to_bits(is_inside, part);
    }
    return inside;
}

void gn_bin_draw(gn_bin *bin, const gn_batch *batch)
{
    gn_snapped snapped;
    const gn_bits inside[] = {snap_corner(batch, 0, &snapped), snap_corner(batch, 1, &snapped),
                              snap_corner(batch, 2, &snapped)};
    GN_EACH_PART (part) {
        int_group_store(&snapped.sources, part, int_lanes_count() + part);
        int_group_store(&snapped.weights, part,
                        batch->weights ? int_group_load(batch->weights, part) : (int_lanes){0});
    }
    gn_bits whole = batch->members & inside[0] & inside[1] & inside[2];
    if (whole != batch->members)
        gn_bin_clip(bin, batch, &snapped, inside, batch->members & ~whole);
    if (whole)
        gn_bin_fill(bin, batch, &snapped, whole);
}
