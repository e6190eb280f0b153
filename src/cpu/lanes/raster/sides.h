/* Draws the sides of a shadow volume into a bin. */
#ifndef GN_CPU_LANES_RASTER_SIDES_H
#define GN_CPU_LANES_RASTER_SIDES_H

#include "cpu/lanes/raster/draw.h"
#include "device/volume.h"

/* A volume as a bin sees it. */
typedef struct gn_volume_view {
    gn_bin *bin;
    const gn_volume *volume;
    gn_bin_projection near; /* takes a point to its place in the picture */
    gn_bin_projection far;  /* and to that of its shadow at infinity */
} gn_volume_view;

#define gn_bin_draw_sides GN_TIERED(gn_bin_draw_sides)
void gn_bin_draw_sides(const gn_volume_view *view);

#endif
