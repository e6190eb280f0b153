#include "cpu/lanes/motion/huddle.h"

#include "cpu/lanes/beam.h"

/* Room for rounding, relative to the coordinates and distances involved. */
#define SLACK 0x1p-16

void gn_huddle_bound(gn_huddle *huddle, const gn_tile *tile, const gn_bits chosen[GN_GROUP])
{
    huddle->packets = gn_nonzero_members(chosen);
    double centre[3], square = 0;
    for (int axis = 0; axis < 3; axis++) {
        gn_group values[2][GN_GROUP], low, high;
        for (int packet = 0; packet < GN_GROUP; packet++)
            GN_EACH_PART (part) {
                lanes x = lanes_load(tile->position[packet][axis].at + part),
                      none = lanes_splat(INFINITY);
                lane_mask is_chosen = mask_from_bits(chosen[packet], part);
                lanes_store(values[0][packet].at + part, lanes_select(is_chosen, x, none));
                lanes_store(values[1][packet].at + part, lanes_select(is_chosen, -x, none));
            }
        double least = gn_gather_least(values[0], &low), most = -gn_gather_least(values[1], &high);
        centre[axis] = (least + most) / 2;
        square += (most - least) * (most - least) / 4;
        GN_EACH_PART (part) {
            lanes from = lanes_load(low.at + part), to = -lanes_load(high.at + part);
            lanes_store(huddle->boxes.centre[axis].at + part, (from + to) * 0.5f);
            lanes_store(huddle->boxes.extent[axis].at + part, (to - from) * 0.5f);
        }
    }
    huddle->centre = (gn_vec3){centre[0], centre[1], centre[2]};
    huddle->radius = sqrt(square);
}

/* Boxes round the rays, in the frame of the one from the huddle's centre. */
typedef struct shafts {
    gn_frame frame;
    gn_group low[3], high[3]; /* of each packet */
    float all_low[3], all_high[3];
} shafts;

/* The bounds of a huddle's worth of rays, in the frame: straight on for a sun, and for a lamp as
 * far as the point (0, 0, top). */
GN_INLINE gn_boxes toward_light(gn_boxes box, bool is_distant, float top, float room)
{
    lanes zero = {0}, apex = lanes_splat(top);
    if (is_distant)
        box.high.z = lanes_splat(INFINITY);
    else
        box = (gn_boxes){
            {lanes_min(box.low.x, zero), lanes_min(box.low.y, zero), lanes_min(box.low.z, apex)},
            {lanes_max(box.high.x, zero), lanes_max(box.high.y, zero),
             lanes_max(box.high.z, apex)}};
    lanes3 padding = lanes3_splat((float[]){2 * room, 2 * room, room}); /* slopes reach 1 */
    return (gn_boxes){lanes3_sub(box.low, padding), lanes3_add(box.high, padding)};
}

/* False if the light is at the centre, and gives no direction. */
GN_INLINE bool aim_shafts(shafts *self, const gn_huddle *huddle, const gn_world *world,
                          const gn_emitter *light, double margin)
{
    float direction[3], centre[3];
    gn_vec3_to_floats(huddle->centre, centre);
    for (int i = 0; i < 3; i++)
        direction[i] = light->centre[i] - (light->is_distant ? 0 : centre[i]);
    gn_axes axes = gn_face_axes(gn_face_of(direction));
    float top = fabsf(direction[axes.z]), inverse = 1 / direction[axes.z];
    if (top < 1e-30f)
        return false;
    self->frame = gn_frame_through(axes, (gn_vec3){centre[axes.x], centre[axes.y], centre[axes.z]},
                                   direction[axes.x] * inverse, direction[axes.y] * inverse);
    float size =
        fabsf(centre[0]) + fabsf(centre[1]) + fabsf(centre[2]) + (light->is_distant ? 0 : top);
    float room = (float)(margin + (size + huddle->radius + world->magnitude) * SLACK);

    gn_framed_tree plain = gn_frame_tree(&self->frame, world, NULL);
    lanes3 far = lanes3_splat((float[]){INFINITY, INFINITY, INFINITY}), low = far, high = far;
    GN_EACH_PART (part) {
        gn_boxes box = toward_light(gn_frame_children(&plain, &huddle->boxes, part),
                                    light->is_distant, top, room);
        lanes3_store(self->low, part, box.low);
        lanes3_store(self->high, part, box.high);
        lane_mask is_used = mask_from_bits(huddle->packets, part);
        low = (lanes3){lanes_select(is_used, lanes_min(box.low.x, low.x), low.x),
                       lanes_select(is_used, lanes_min(box.low.y, low.y), low.y), low.z};
        high = (lanes3){lanes_select(is_used, lanes_min(-box.high.x, high.x), high.x),
                        lanes_select(is_used, lanes_min(-box.high.y, high.y), high.y), high.z};
    }
    memcpy(self->all_low, (float[]){lanes_least(low.x), lanes_least(low.y), -INFINITY},
           sizeof self->all_low);
    memcpy(self->all_high, (float[]){-lanes_least(high.x), -lanes_least(high.y), INFINITY},
           sizeof self->all_high);
    return true;
}

/* Those of `packets` that may meet a node. It looks no deeper than the root of a shape's tree. */
static gn_bits under_node(const shafts *self, const gn_world *world, const gn_framed_tree *tree,
                          const gn_node *node, gn_bits packets)
{
    gn_group low[3], high[3];
    gn_bits children = gn_node_children(node), met = 0;
    GN_EACH_PART (part) {
        gn_boxes box = gn_frame_children(tree, node, part);
        lanes3_store(low, part, box.low);
        lanes3_store(high, part, box.high);
        children &= ~gn_boxes_apart(
            box, (gn_boxes){lanes3_splat(self->all_low), lanes3_splat(self->all_high)}, part);
    }
    GN_EACH_BIT (child, children) {
        gn_boxes box = {lanes3_member(low, child), lanes3_member(high, child)};
        gn_bits under = packets & ~met;
        GN_EACH_PART (part)
            under &= ~gn_boxes_apart(
                box, (gn_boxes){lanes3_load(self->low, part), lanes3_load(self->high, part)}, part);
        uint32_t link = node->links[child];
        if (under && world && !gn_link_is_leaf(link)) {
            under = under_node(self, world, tree, &tree->nodes[link], under);
        } else if (under && world) {
            gn_framed_tree shape =
                gn_frame_tree(&self->frame, world, &world->placements[gn_leaf_first(link)]);
            under = under_node(self, NULL, &shape, &shape.nodes[shape.root], under);
        }
        met |= under;
    }
    return met;
}

gn_bits gn_huddle_under_world(const gn_huddle *huddle, const gn_world *world,
                              const gn_emitter *light, float margin)
{
    shafts rays;
    if (!aim_shafts(&rays, huddle, world, light, margin))
        return huddle->packets;
    gn_framed_tree tree = gn_frame_tree(&rays.frame, world, NULL);
    return under_node(&rays, world, &tree, &tree.nodes[tree.root], huddle->packets);
}

gn_bits gn_huddle_under_reel(const gn_huddle *huddle, const gn_reel *reel, const gn_emitter *light,
                             float margin)
{
    /* How far a ray to any point of the light strays from that to its centre. */
    double stray = 0;
    for (int i = 0; i < 3; i++)
        stray += gn_vec3_length(gn_vec3_from_floats(light->axes[i]));
    if (light->is_distant)
        stray = light->radius *
                (gn_vec3_length(gn_vec3_sub(gn_bounds_centre(reel->bounds), huddle->centre)) +
                 gn_vec3_length(gn_bounds_size(reel->bounds)) / 2 + huddle->radius);
    const gn_world *world = reel->steps->world;
    shafts rays;
    if (!aim_shafts(&rays, huddle, world, light, margin + stray))
        return huddle->packets;
    gn_framed_tree tree = gn_frame_tree(&rays.frame, world, NULL);
    return under_node(&rays, NULL, &tree, &reel->sweep, huddle->packets);
}
