/* One thread's walk through the trees, to the leaves that touch a box in a sheared frame: a stretch
 * of a ray, or the surroundings of a point. Instances are met in that frame, so no matrix is ever
 * inverted, and one that is squashed flat needs no care. */
#ifndef WALK_GLSL
#define WALK_GLSL

#include "gl/shaders/triangle.glsl"

struct region {
    int face;
    vec3 origin; /* turned */
    vec2 slopes;
    vec3 low, high; /* sheared, from the origin */
};

region walked;
int walk_placement;
tree walk_tree;
affine walk_map;        /* from the tree, turned */
mat3x4 walk_frame;      /* from the tree, sheared */
mat3x4 walk_magnitudes; /* carry a half-size, and add room for rounding */

/* The node being visited, and the children of it that are left; likewise for those above it. */
ivec2 walk_node, walk_stack[MOST_LEVELS];
int walk_level, walk_level_of_placement;

void walk_enter(int placement)
{
    walk_placement = placement;
    walk_tree = tree_of(placement);
    walk_map = turn(affine_at(placement), walked.face);
    vec3 shift = vec3(walk_map.x.w, walk_map.y.w, walk_map.z.w), offset = shift - walked.origin;
    vec4 z = vec4(walk_map.z.xyz, offset.z);
    walk_frame = mat3x4(vec4(walk_map.x.xyz, offset.x) - walked.slopes.x * z,
                        vec4(walk_map.y.xyz, offset.y) - walked.slopes.y * z, z);
    float room = (magnitude_of(shift) + magnitude_of(walked.origin)) * FRAME_SLACK;
    walk_magnitudes = mat3x4(vec4(abs(walk_frame[0].xyz), room), vec4(abs(walk_frame[1].xyz), room),
                             vec4(abs(z.xyz), room));
}

bool walk_touches(int child)
{
    uvec4 words = words_at(child);
    vec3 middle = vec4(uintBitsToFloat(words.xyz), 1.0) * walk_frame;
    vec3 half_size = vec4(floats_at(child + 1).xyz, 1.0) * walk_magnitudes;
    return words.w != NO_LINK && all(greaterThanEqual(middle + half_size, walked.low)) &&
           all(lessThanEqual(middle - half_size, walked.high));
}

/* Four children at a time, whose reads wait for memory together. */
ivec2 walk_open(uint link)
{
    int node = walk_tree.nodes + NODE_TEXELS * int(link), children = 0;
    for (int first = 0; first < 16 && words_at(node + 2 * first).w != NO_LINK; first += 4)
        for (int i = 0; i < 4; i++)
            children |= int(walk_touches(node + 2 * (first + i))) << first + i;
    return ivec2(node, children);
}

void walk_begin(region wanted)
{
    walked = wanted;
    walk_level = 0;
    walk_level_of_placement = -1;
    walk_enter(world);
    walk_node = walk_open(walk_tree.root);
}

/* The next leaf, which is of `walk_placement`; or NO_LINK. */
uint walk_on()
{
    for (;;) {
        uint link = NO_LINK;
        int placement = walk_placement;
        if (walk_node.y != 0) {
            link = words_at(walk_node.x + 2 * findLSB(walk_node.y)).w;
            walk_node.y &= walk_node.y - 1;
            if (is_leaf(link) && placement != world)
                return link;
            if (is_leaf(link)) {
                placement = walk_tree.items + PLACEMENT_TEXELS * leaf_first(link);
                walk_level_of_placement = walk_level;
            }
            walk_stack[walk_level++] = walk_node;
        } else if (walk_level > 0) {
            walk_node = walk_stack[--walk_level];
            placement = walk_level == walk_level_of_placement ? world : placement;
        } else {
            return NO_LINK;
        }
        if (placement != walk_placement)
            walk_enter(placement);
        if (link != NO_LINK)
            walk_node = walk_open(is_leaf(link) ? walk_tree.root : link);
    }
}

#endif
