/* What comes before a shadow volume is counted: the facings of its triangles, and the depths of its
 * receivers. */
#include "base/parallel.h"
#include "cpu/lanes/facing.h"
#include "cpu/lanes/operations.h"

#include <float.h>

/* A receiver is moved toward the eye by these shares of its depth and of its pixel's width, for the
 * rounding of the depths that it is compared with. */
#define DEPTH_SHARE 0x1p-20f
#define PIXEL_SHARE 0x1p-10f

/* In pixels. The sides that neighbouring prisms share do not cancel, so a receiver steps further
 * off its surface than snapping can move them. */
#define PRISM_LIFT 0x1p-8f

/* The least cosine between a view ray and a normal that is taken at its word. */
#define GRAZING (1.0f / 128)

/* How far from its ray a receiver may be, in pixels. */
#define STRAY_PIXELS 2

void GN_TIERED(gn_face_light)(const gn_placement *placement, const gn_emitter *light,
                              int8_t *facings)
{
    const gn_tree *tree = &placement->shape->tree;
    for (const gn_node *node = tree->nodes; node != tree->nodes + tree->node_count; node++)
        GN_EACH_BIT (child, gn_node_children(node)) {
            uint32_t link = node->links[child];
            if (!gn_link_is_leaf(link))
                continue;
            gn_leaf leaf;
            gn_int_group found;
            gn_leaf_face_light(&leaf, placement, link, light, &found);
            for (uint32_t member = 0; member < gn_leaf_count(link); member++)
                facings[gn_leaf_first(link) + member] = (int8_t)found.at[member];
        }
}

typedef struct placer {
    const gn_count_pass *pass;
    float empty; /* the nearness where there is no receiver */
    float eye[3];
    float pixel;     /* its width, at depth 1 in perspective */
    float lift;      /* in pixels */
    float tolerance; /* how far a receiver may be from its ray, whatever its depth */
    atomic_bool *has_strays;
} placer;

/* A point that was moved off its surface has left its pixel's ray. What counts is the place where
 * that ray meets the plane that the point was moved to. */
GN_INLINE lanes find_nearness(const placer *p, const gn_tile *tile, int packet, int part,
                              lane_mask *is_stray)
{
    const gn_lens *lens = &tile->query->lens;
    const lanes zero = {0};
    lanes x, y;
    gn_tile_pixels(tile->x, tile->y, packet, part, &x, &y);
    lanes3 point = lanes3_load(tile->position[packet], part);
    lanes3 normal = lanes3_load(tile->normal[packet], part);
    lanes3 from_eye = lanes3_sub(point, lanes3_splat(p->eye));
    lanes3 direction = lanes3_from_vec3(lens->forward), offset = gn_lens_offsets(lens, x, y);
    lanes depth = lanes3_dot(from_eye, direction), pixel = lanes_splat(p->pixel);
    if (lens->is_perspective) {
        direction = lanes3_add(direction, offset);
        pixel *= depth;
    } else {
        from_eye = lanes3_sub(from_eye, offset);
    }
    lanes3 aside = lanes3_step(from_eye, direction, -depth);
    *is_stray =
        lanes_less(STRAY_PIXELS * pixel + GN_STRAY_SHARE * lanes3_magnitude(point) + p->tolerance,
                   lanes3_magnitude(aside));

    lanes cosine = -lanes3_dot(normal, direction);
    lanes rise = (lanes_max(lanes3_dot(normal, aside), zero) + p->lift * pixel) /
                 lanes_max(cosine, lanes_splat(GRAZING));
    depth -= lanes_select(lanes_less(zero, cosine), rise, zero) + DEPTH_SHARE * lanes_abs(depth) +
             PIXEL_SHARE * pixel;
    return lens->is_perspective ? 1 / lanes_max(depth, lanes_splat(FLT_MIN)) : -depth;
}

static void place_tile(const void *data, gn_tile *tile, void *scratch)
{
    (void)scratch;
    const placer *p = data;
    const gn_count_pass *pass = p->pass;
    GN_EACH_BIT (packet, tile->packets) {
        gn_group nearness;
        gn_bits facing = 0, strays = 0;
        GN_EACH_PART (part) {
            lane_mask is_stray, is_kept = mask_from_bits(tile->wanted[packet], part);
            lanes found = find_nearness(p, tile, packet, part, &is_stray);
            strays |= mask_to_bits(is_stray & is_kept, part);
            if (pass->counting != GN_COUNT_SIDES)
                is_kept &=
                    gn_is_above_horizon(lanes3_load(tile->normal[packet], part),
                                        gn_toward_light(tile->query->emitter,
                                                        lanes3_load(tile->position[packet], part)));
            lanes_store(nearness.at + part, lanes_select(is_kept, found, lanes_splat(p->empty)));
            facing |= mask_to_bits(is_kept, part);
        }
        if (strays)
            atomic_store_explicit(p->has_strays, true, memory_order_relaxed);
        gn_tile_darken(tile, packet, tile->wanted[packet] & ~facing);
        float *first = pass->pixels + (tile->y + gn_tile_row(packet, 0)) * pass->row_length +
                       tile->x + gn_tile_column(packet, 0);
        for (size_t row = 0; row < 4; row++)
            memcpy(first + row * pass->row_length, nearness.at + 4 * row, 4 * sizeof *first);
    }
}

static void empty_row(void *data, size_t y, void *scratch)
{
    (void)scratch;
    const placer *p = data;
    float *row = p->pass->pixels + y * p->pass->row_length;
    for (size_t x = 0; x < p->pass->width; x += GN_LANES)
        lanes_store(row + x, lanes_splat(p->empty));
}

gn_status GN_TIERED(gn_place_receivers)(const gn_query *query, const gn_count_pass *pass)
{
    const gn_lens *lens = &query->lens;
    gn_context *context = query->world->context;
    atomic_bool has_strays = false;
    placer p = {.pass = pass,
                .empty = pass->counting == GN_COUNT_SIDES ? -FLT_MAX : NAN,
                .pixel = (float)gn_vec3_length(lens->down),
                .lift = pass->volume->is_in_prisms ? PRISM_LIFT : 0,
                .tolerance = gn_volume_stray_tolerance(query, pass),
                .has_strays = &has_strays};
    gn_vec3_to_floats(pass->lens.eye, p.eye);

    /* Sides are seen outside a spot's cone too. */
    gn_query seen = *query;
    gn_emitter light = *query->emitter;
    light.has_cone &= pass->counting != GN_COUNT_SIDES;
    seen.emitter = &light;
    GN_TRY(gn_parallel_for(context, &(gn_loop){empty_row, &p, .count = pass->height}));
    GN_TRY(gn_each_tile(&seen, &(gn_tile_kernel){place_tile, &p, .effort = 1}));
    return has_strays ? gn_volume_refuse_strays(context) : GN_OK;
}
