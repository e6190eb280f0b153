/* Balls as a ray sees them: by how far to its side they lie, and how far along. Subtracting the way
 * along first keeps a small, distant ball exact, where the textbook quadratic loses it (Haines et
 * al., "Precision improvements for ray/sphere intersection", 2019). */
#ifndef GN_CPU_LANES_KINDS_ROUND_H
#define GN_CPU_LANES_KINDS_ROUND_H

#include "cpu/lanes/probe.h"

/* One part of a probe's rays. */
typedef struct gn_gaze {
    lanes3 origin, direction;
    lanes inverse_square; /* of the direction's length */
} gn_gaze;

typedef struct gn_ball {
    lanes3 aside; /* from the ray to the centre, at a right angle */
    lanes t;      /* where that is */
    lanes radius;
} gn_ball;

GN_INLINE gn_gaze gn_gaze_of(const gn_probe *probe, int part)
{
    lanes3 direction = lanes3_load(probe->direction, part);
    return (gn_gaze){lanes3_load(probe->origin, part), direction,
                     1 / lanes3_dot(direction, direction)};
}

GN_INLINE gn_ball gn_ball_seen(const gn_gaze *gaze, lanes3 centre, lanes radius)
{
    lanes3 offset = lanes3_sub(centre, gaze->origin);
    lanes t = lanes3_dot(offset, gaze->direction) * gaze->inverse_square;
    return (gn_ball){lanes3_step(offset, gaze->direction, -t), t, radius};
}

/* The square of half the chord that the ray's line cuts: negative where it misses. */
GN_INLINE lanes gn_ball_cover(gn_ball ball)
{
    return ball.radius * ball.radius - lanes3_dot(ball.aside, ball.aside);
}

GN_INLINE lane_mask gn_ball_is_met(gn_ball ball)
{
    return lanes_less(lanes_splat(0), gn_ball_cover(ball));
}

/* Half the chord, in lengths of the direction; 0 where the line misses. */
GN_INLINE lanes gn_ball_half_chord(const gn_gaze *gaze, gn_ball ball)
{
    return lanes_sqrt(lanes_max(gn_ball_cover(ball), lanes_splat(0)) * gaze->inverse_square);
}

/* The surface that lies `step` past the point nearest the centre, put back onto the ball. */
GN_INLINE gn_surfaces gn_ball_surface(const gn_gaze *gaze, gn_ball ball, lanes3 centre, lanes step)
{
    lanes3 normal = lanes3_sub(lanes3_scale(gaze->direction, step), ball.aside);
    lanes scale = ball.radius / lanes_sqrt(lanes3_dot(normal, normal));
    return (gn_surfaces){ball.t + step, lanes3_step(centre, normal, scale), .normal = normal};
}

GN_INLINE void gn_boxes_store(gn_node *boxes, int part, lanes3 centre, lanes3 extent)
{
    lanes3_store(boxes->centre, part, centre);
    lanes3_store(boxes->extent, part, extent);
}

#endif
