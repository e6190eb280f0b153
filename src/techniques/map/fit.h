/* Where one map looks. */
#ifndef GN_TECHNIQUES_MAP_FIT_H
#define GN_TECHNIQUES_MAP_FIT_H

#include "techniques/map/warp.h"

/* All that decides a map's texels. It holds only doubles, and is compared as an array of them. */
typedef struct gn_map_fit {
    gn_projection projection;
    double near_plane[4];
    double distance[4];      /* a row: along the light's axis */
    double texel_x, texel_y; /* as in gn_map_frame */
    double border;           /* likewise */
} gn_map_fit;

static inline bool gn_fits_are_equal(const gn_map_fit *a, const gn_map_fit *b)
{
    for (size_t i = 0; i < sizeof *a / sizeof(double); i++)
        if (((const double *)a)[i] != ((const double *)b)[i])
            return false;
    return true;
}

/* What every map of a shadow must allow for. */
typedef struct gn_fit_rules {
    double size;     /* texels a side */
    double border;   /* texels that receivers keep from its edge */
    double rounding; /* how far floats may misplace a surface */
} gn_fit_rules;

/* A rectangle of the light's plane, after a warp (x, y) -> (x - shear, y - start) / divisor, where
 * divisor = 1 + growth (y - start). All zeros is no warp. */
typedef struct gn_map_window {
    gn_span x, y;
    double shear, start, growth;
} gn_map_window;

/* The window fills the map but for its border. */
gn_map_fit gn_fit_window(const gn_fit_rules *rules, const gn_light_space *space,
                         const gn_map_window *window);

/* The smallest window around an outline that is not empty, with texels of at least `least_texel`.
 */
gn_map_fit gn_fit_outline(const gn_fit_rules *rules, const gn_light_space *space,
                          const gn_outline *outline, double least_texel);

/* The same under a warp, which is weakened as far as that sharpens the important patches of `body`.
 */
gn_map_fit gn_fit_warped(const gn_fit_rules *rules, const gn_light_space *space,
                         const gn_outline *outline, gn_body body, gn_warp warp, double least_texel);

/* A sun's map of a ball, whose texels keep their size and their places as the ball moves. */
gn_map_fit gn_fit_ball(const gn_fit_rules *rules, const gn_light_space *space, gn_vec3 centre,
                       double radius);

#endif
