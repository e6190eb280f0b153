/* The numbers that C and GLSL must agree on. */
#ifndef GN_GL_SHADERS_LAYOUT_H
#define GN_GL_SHADERS_LAYOUT_H

/* Texture units. */
#define UNIT_POOL 0
#define UNIT_POINTS 1 /* the caller's depths or positions */
#define UNIT_NORMALS 2
#define UNIT_DEPTHS 3
#define UNIT_PYRAMID 4
#define UNIT_LAYERS 5
#define UNIT_COUNT 6

/* Image units. */
#define IMAGE_MASK 0
#define IMAGE_TARGET 1
#define IMAGE_COUNT 2

/* Storage blocks. */
#define STORAGE_RECEIVERS 0
#define STORAGE_RESULTS 1
#define STORAGE_SUMS 2
#define STORAGE_LEFTOVERS 3
#define STORAGE_SAMPLES 4
#define STORAGE_SCRATCH 5
#define STORAGE_COUNT 6

/* Uniform blocks. */
#define BLOCK_QUERY 0
#define BLOCK_PASS 1
#define BLOCK_COUNT 2

/* Receivers are numbered tile by tile, and within a tile packet by packet. */
#define TILE_SIDE 16
#define TILE_SIZE 256

/* Samples of a light that are traced together, and threads in a group that traces lone rays. */
#define FAN_SIZE 64

/* Leftovers are traced in spans, each one dispatch of at most this many groups. */
#define SPAN_GROUPS 32768
#define MOST_SPANS 64

#define MOST_PLANES 32
#define MOST_MAPS 8

/* As in gn_map_filter, and one more that gives a map's share. */
#define FILTER_NEAREST 1
#define FILTER_PCF 3
#define FILTER_POISSON 4
#define FILTER_CONTACT 5
#define FILTER_VARIANCE 6
#define FILTER_EXPONENTIAL 7
#define FILTER_EVSM 8
#define FILTER_CONVOLUTION 9
#define FILTER_MOMENT 10
#define FILTER_SHARE 11

/* Of texels.comp. */
#define STEP_RESOLVE 0
#define STEP_CELLS 1
#define STEP_WIDEN 2
#define STEP_BLUR_ACROSS 3
#define STEP_BLUR_DOWN 4
#define STEP_COPY 5

/* The faces that a volume's pass counts. */
#define COUNT_BEHIND 0
#define COUNT_IN_FRONT 1
#define COUNT_ALL 2

/* Of the world's tree and a shape's together. */
#define MOST_LEVELS 40

/* A placement in the pool, by texels. The world's own tree has one too, whose items are the others.
 * The first three are the rows of the map to the local frame. */
#define PLACEMENT_TREE 3    /* the root's link; the addresses of nodes and of items; a SHAPE_ */
#define PLACEMENT_CUTOUT 4  /* the alpha map's address; from a corner to its uv; its own address */
#define PLACEMENT_INVERSE 5 /* three rows, each with the most that it stretches a length */
#define PLACEMENT_TEXELS 8

#define SHAPE_WORLD 0
#define SHAPE_TRIANGLES 1 /* a texel for each corner */
#define SHAPE_CUT_OUT 2
#define SHAPE_HEIGHTS 3

/* Each child has its centre and link, and then its half-size. */
#define NODE_TEXELS 32

/* Steps and their inverses; zero planes, blocks across, is flat; row length and squares. */
#define FIELD_HEADER 3

/* A height field is drawn in squares of this many cells a side. */
#define CLUSTER_SIDE 32

/* Width, height and wrap modes; threshold and is nearest. */
#define ALPHA_HEADER 2

#endif
