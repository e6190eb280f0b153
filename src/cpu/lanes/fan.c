#include "cpu/lanes/fan.h"

/* A light as one receiver sees it. A sample (a, b) lies toward centre + a u + b v. */
typedef struct outline {
    float centre[3], u[3], v[3];
    float cap_height; /* above 0 for a sun or a sphere, whose three vectors have unit length */
    float distance, radius; /* of a sphere */
} outline;

GN_INLINE outline outline_of(const gn_emitter *emitter, const float to_centre[3])
{
    outline seen = {.cap_height = emitter->cap_height};
    memcpy(seen.centre, to_centre, sizeof seen.centre);
    memcpy(seen.u, emitter->axes[0], sizeof seen.u);
    memcpy(seen.v, emitter->axes[1], sizeof seen.v);
    if (emitter->shape != GN_EMITTER_CAP && emitter->shape != GN_EMITTER_SPHERE)
        return seen;

    gn_vec3 axis = gn_vec3_from_floats(to_centre), u, v;
    double distance = gn_vec3_length(axis);
    axis = gn_vec3_scale(axis, 1 / distance);
    gn_vec3_basis(axis, &u, &v);
    gn_vec3_to_floats(axis, seen.centre);
    gn_vec3_to_floats(u, seen.u);
    gn_vec3_to_floats(v, seen.v);
    if (emitter->shape == GN_EMITTER_SPHERE) {
        double sine = emitter->radius / distance;
        seen.cap_height = (float)(sine * sine / (1 + sqrt(1 - sine * sine)));
        seen.distance = (float)distance;
        seen.radius = emitter->radius;
    }
    return seen;
}

/* The vectors to one part of a batch: the whole way to the light, or of unit length for a sun.
 * A cap takes the disc's areas to solid angles, by 1 - cos(angle) = (a^2 + b^2) x its height. */
GN_INLINE lanes3 directions_to(const outline *seen, bool is_cap, const gn_sample_batch *batch,
                               int part)
{
    lanes a = lanes_load(batch->a + part), b = lanes_load(batch->b + part);
    lanes3 aside = lanes3_step(lanes3_scale(lanes3_splat(seen->u), a), lanes3_splat(seen->v), b);
    if (!is_cap)
        return lanes3_add(lanes3_splat(seen->centre), aside);

    lanes drop = (a * a + b * b) * seen->cap_height;
    lanes3 direction = lanes3_step(lanes3_scale(aside, lanes_sqrt(seen->cap_height * (2 - drop))),
                                   lanes3_splat(seen->centre), 1 - drop);
    if (seen->radius == 0)
        return direction;
    lanes miss_squared = seen->distance * seen->distance * drop * (2 - drop);
    lanes half_chord =
        lanes_sqrt(lanes_max(seen->radius * seen->radius - miss_squared, lanes_splat(0)));
    return lanes3_scale(direction, seen->distance * (1 - drop) - half_chord);
}

static bool is_cap(const gn_emitter *emitter)
{
    return emitter->shape == GN_EMITTER_CAP || emitter->shape == GN_EMITTER_SPHERE;
}

GN_INLINE void turn(float xyz[3], gn_axes axes)
{
    memcpy(xyz, (float[]){xyz[axes.x], xyz[axes.y], xyz[axes.z]}, 3 * sizeof(float));
}

void gn_fan_fill(gn_fan *fan, const gn_emitter *emitter, const float to_centre[3],
                 const gn_sample_batch *batch, gn_axes axes)
{
    outline seen = outline_of(emitter, to_centre);
    turn(seen.centre, axes);
    turn(seen.u, axes);
    turn(seen.v, axes);
    fan->on_face = 0;
    GN_EACH_SAMPLE_PART (part) {
        lanes3 direction = directions_to(&seen, is_cap(emitter), batch, part);
        gn_lines lines = gn_lines_along(direction, direction);
        lanes_store(fan->slope_x + part, lines.slope_x);
        lanes_store(fan->slope_y + part, lines.slope_y);
        lanes_store(fan->reach + part, lanes_abs(direction.z));
        fan->on_face |= (uint64_t)mask_to_bits(gn_is_on_face(axes, direction), 0) << part;
    }
}

/* A cap's samples have equal solid angles. Those of a flat light have equal areas, and the cosine
 * at the light is in proportion to 1 / distance. */
void gn_fan_weigh(const gn_emitter *emitter, const gn_shadow_ray *to_centre,
                  const gn_sample_batch *batch, float weights[GN_BATCH])
{
    outline seen = outline_of(emitter, to_centre->direction);
    lanes3 normal = lanes3_splat(to_centre->normal);
    lanes unit =
        1 / (lanes3_magnitude(lanes3_splat(seen.centre)) + lanes3_magnitude(lanes3_splat(seen.u)) +
             lanes3_magnitude(lanes3_splat(seen.v)));
    seen.radius = 0;
    GN_EACH_SAMPLE_PART (part) {
        lanes3 direction = lanes3_scale(directions_to(&seen, is_cap(emitter), batch, part), unit);
        lanes square = lanes3_dot(direction, direction) + 0x1p-40f;
        lanes rise = lanes_select(lanes_equal(lanes3_magnitude(normal), lanes_splat(0)),
                                  lanes_sqrt(square), lanes3_dot(normal, direction));
        lanes_store(weights + part, lanes_max(rise / (square * square), lanes_splat(0)));
    }
}
