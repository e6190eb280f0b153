/* Depth images as graphics interfaces store them, made from a view's true depths. */
#ifndef TEST_SUPPORT_DEPTH_H
#define TEST_SUPPORT_DEPTH_H

#include "support/oracle.h"

/* Packed, in the convention's order of rows. Release `values` with free. Where a format leaves
 * bits to the stencil, they are set. */
gn_depth_image test_depth_image(const test_probes *view, gn_depth_format format,
                                gn_depth_convention convention);

bool test_depth_is_bottom_up(gn_depth_convention convention);

#endif
