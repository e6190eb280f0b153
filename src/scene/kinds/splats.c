/* A point's plane is the one that best fits its nearest neighbours (Hoppe et al., "Surface
 * reconstruction from unorganized points", 1992). In that plane it owns all that is nearer to it
 * than to them, its Voronoi cell. Cells leave no gaps, so nor do discs that cover them, however
 * uneven the spacing.
 *
 * That holds where the neighbours lie flat and all round. On a rim, in foliage or among stray
 * points there is no surface to close, and the radius stays modest. */
#include "scene/kinds/splats.h"

#include "base/maths.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "scene/kinds/neighbours.h"

#include <stdlib.h>

/* A cell is measured in 16 directions, which may pass its farthest corner by; and discs tilt. */
#define OVERLAP 1.25f

/* In distances of the farthest neighbour: a wider cell is open, and neighbours that stand farther
 * off the plane on average are no surface. */
#define WIDEST_CELL 0.75f
#define ROUGHEST 0.2f

/* Any other point gets this share of the distance to its fourth neighbour, */
#define LOOSE_SHARE 0.75f
#define LOOSE_NEIGHBOUR 3

/* and at most this many times the cloud's median radius. */
#define LOOSE_LIMIT 2.0f

/* Neighbours whose planes are turned further than this cosine belong to another surface. */
#define SAME_SHEET 0.7f

/* In radii: what stands farther off a plane is relief, and casts. */
#define DEEPEST 0.75f

typedef struct fitting {
    gn_point_rows points;
    gn_cloud *cloud;
    gn_neighbours *neighbours;
    float *cells; /* each point's radius, negated if it is loose; NULL if radii are given */
    float loose_limit;
    float (*results)[2]; /* each point's radius and depth */
} fitting;

GN_INLINE float dot(quad a, quad b)
{
    quad product = a * b;
    return product[0] + product[1] + product[2];
}

GN_INLINE quad centre_of(const gn_splat *splat)
{
    return quad_load((const float *)splat);
}

GN_INLINE quad normal_of(const gn_splat *splat)
{
    return quad_load((const float *)splat + 4);
}

static gn_vec3 apply(const gn_vec3 rows[3], gn_vec3 a)
{
    return (gn_vec3){gn_vec3_dot(rows[0], a), gn_vec3_dot(rows[1], a), gn_vec3_dot(rows[2], a)};
}

/* The direction in which points spread least is the main axis of their covariance's adjugate, which
 * a few multiplications bring out. Zero if they lie on a line. */
static gn_vec3 thinnest_direction(const gn_vec3 covariance[3])
{
    gn_vec3 adjugate[3];
    for (int i = 0; i < 3; i++)
        adjugate[i] = gn_vec3_cross(covariance[(i + 1) % 3], covariance[(i + 2) % 3]);
    gn_vec3 diagonal = {adjugate[0].x, adjugate[1].y, adjugate[2].z};
    gn_vec3 direction = adjugate[gn_vec3_major_axis(diagonal)];
    for (int i = 0; i < 3; i++)
        direction = apply(adjugate, direction);
    return gn_vec3_normalize(direction);
}

/* `offsets` are in lengths of the longest, so that products of many stay in range. */
static gn_vec3 fit_plane(const quad *offsets, uint32_t count)
{
    quad sum = {0}, moments[3] = {{0}};
    for (uint32_t i = 0; i < count; i++) {
        sum += offsets[i];
        for (int axis = 0; axis < 3; axis++)
            moments[axis] += offsets[i] * offsets[i][axis];
    }
    gn_vec3 covariance[3];
    for (int axis = 0; axis < 3; axis++) {
        quad row = moments[axis] - sum * (sum[axis] / (float)(count + 1));
        covariance[axis] = (gn_vec3){row[0], row[1], row[2]};
    }
    gn_vec3 normal = thinnest_direction(covariance), other;
    if (gn_vec3_dot(normal, normal) > 0)
        return normal;
    gn_vec3 line =
        count ? (gn_vec3){offsets[0][0], offsets[0][1], offsets[0][2]} : (gn_vec3){.x = 1};
    gn_vec3_basis(gn_vec3_normalize(line), &normal, &other);
    return normal;
}

/* The radius of a point's cell, with the farthest neighbour at a distance of 1. Along a unit vector
 * d, a neighbour at v ends the cell at v.v / (2 v.d). */
static float measure_cell(const quad *offsets, uint32_t count, const float normal[3])
{
    static const float cosines[GN_GROUP + 4] = {
        1,         0.92388f, 0.70711f,  0.38268f,  0,         -0.38268f, -0.70711f,
        -0.92388f, -1,       -0.92388f, -0.70711f, -0.38268f, 0,         0.38268f,
        0.70711f,  0.92388f, 1,         0.92388f,  0.70711f,  0.38268f};
    gn_vec3 u, v;
    gn_vec3_basis(gn_vec3_from_floats(normal), &u, &v);
    gn_group closeness = {{0}};
    for (uint32_t i = 0; i < count; i++) {
        float square = dot(offsets[i], offsets[i]), scale = 2 / square;
        float x = dot(offsets[i], quad_from_vec3(u)) * scale,
              y = dot(offsets[i], quad_from_vec3(v)) * scale;
        GN_EACH_PART (part)
            lanes_store(closeness.at + part, lanes_max(x * lanes_load(cosines + part) +
                                                           y * lanes_load(cosines + 4 + part),
                                                       lanes_load(closeness.at + part)));
    }
    lanes least = lanes_splat(INFINITY);
    GN_EACH_PART (part)
        least = lanes_min(lanes_load(closeness.at + part), least);
    return 1 / lanes_least(least);
}

/* In the same unit, and negated if the point is loose. */
static float choose_radius(const quad *offsets, uint32_t count, const gn_splat *splat)
{
    if (count == 0)
        return 0;
    float heights = 0;
    for (uint32_t i = 0; i < count; i++)
        heights += fabsf(dot(offsets[i], normal_of(splat)));
    float cell = measure_cell(offsets, count, splat->normal);
    if (cell < WIDEST_CELL && heights < ROUGHEST * (float)count)
        return OVERLAP * cell;
    quad near = offsets[gn_size_min(LOOSE_NEIGHBOUR, count - 1)];
    return -LOOSE_SHARE * sqrtf(dot(near, near));
}

static void fit_point(const fitting *self, uint32_t point)
{
    gn_splat *splats = self->cloud->splats, *splat = &splats[point];
    const gn_neighbours *neighbours = &self->neighbours[point];
    quad offsets[GN_GROUP];
    float square = 0;
    for (uint32_t i = 0; i < neighbours->count; i++) {
        offsets[i] = centre_of(&splats[neighbours->at[i]]) - centre_of(splat);
        square = dot(offsets[i], offsets[i]) > square ? dot(offsets[i], offsets[i]) : square;
    }
    float farthest = sqrtf(square);
    uint32_t count = farthest > 0 ? neighbours->count : 0;
    for (uint32_t i = 0; i < count; i++)
        offsets[i] *= 1 / farthest;
    if (dot(normal_of(splat), normal_of(splat)) == 0)
        gn_vec3_to_floats(fit_plane(offsets, count), splat->normal);
    if (self->cells)
        self->cells[point] = farthest * choose_radius(offsets, count, splat);
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Of an even sample, without the points of piles. */
static float median_radius(const float *cells, uint32_t count)
{
    float sample[1024] = {0};
    size_t size = 0, step = gn_divide_up(count, GN_COUNT(sample));
    for (size_t i = 0; i < count; i += step)
        if (cells[i] != 0)
            sample[size++] = fabsf(cells[i]);
    qsort(sample, size, sizeof *sample, compare_floats);
    return size ? sample[size / 2] : INFINITY;
}

static float final_radius(const fitting *self, uint32_t point)
{
    if (!self->cells)
        return self->cloud->splats[point].radius;
    float cell = self->cells[point];
    return cell >= 0 ? cell : fminf(-cell, self->loose_limit);
}

/* How far the splats that overlap this one, and its neighbours' centres, stand off its plane. */
static float measure_depth(const fitting *self, uint32_t point, float radius)
{
    const gn_splat *splats = self->cloud->splats, *splat = &splats[point];
    const gn_neighbours *neighbours = &self->neighbours[point];
    bool are_spheres = self->cloud->are_spheres, overlaps = false;
    quad normal = normal_of(splat);
    float depth = 0, farthest = 0;
    for (uint32_t i = 0; i < neighbours->count; i++) {
        const gn_splat *other = &splats[neighbours->at[i]];
        quad offset = centre_of(other) - centre_of(splat);
        float square = dot(offset, offset), height = fabsf(dot(offset, normal));
        float cosine = fabsf(dot(normal_of(other), normal));
        if (square > 4 * radius * radius)
            continue;
        overlaps = true;
        farthest = square > farthest ? square : farthest;
        if (cosine < SAME_SHEET || 2 * height * height > square)
            continue;
        if (!are_spheres && cosine < 1)
            height += radius * sqrtf(1 - cosine * cosine);
        depth = height > depth ? height : depth;
    }
    if (!overlaps)
        return 0;

    /* A splat that is wider than its neighbourhood meets more of the surface's bend. */
    if (radius * radius > farthest && farthest > 0)
        depth *= radius / sqrtf(farthest);
    return fminf(depth, DEEPEST * radius) + (are_spheres ? 1.5f * radius : 0);
}

static void fit_node(void *data, size_t index, void *scratch)
{
    (void)scratch;
    const fitting *self = data;
    const gn_node *node = &self->points.tree->nodes[index];
    GN_EACH_BIT (child, gn_node_children(node)) {
        uint32_t leaf = node->links[child];
        if (!gn_link_is_leaf(leaf))
            continue;
        gn_neighbours_find(&self->points, leaf, self->neighbours + gn_leaf_first(leaf));
        for (uint32_t member = 0; member < gn_leaf_count(leaf); member++)
            fit_point(self, gn_leaf_first(leaf) + member);
    }
}

/* Radii and depths go to `results` first, since other threads are reading the splats. */
static void finish_node(void *data, size_t index, void *scratch)
{
    (void)scratch;
    const fitting *self = data;
    const gn_node *node = &self->points.tree->nodes[index];
    GN_EACH_BIT (child, gn_node_children(node)) {
        uint32_t leaf = node->links[child];
        for (uint32_t i = 0; gn_link_is_leaf(leaf) && i < gn_leaf_count(leaf); i++) {
            uint32_t point = gn_leaf_first(leaf) + i;
            float radius = final_radius(self, point);
            self->results[point][0] = radius;
            self->results[point][1] =
                self->cloud->are_separate ? 0 : measure_depth(self, point, radius);
        }
    }
}

static gn_status fit(gn_context *context, fitting *self, float *rows, uint32_t count)
{
    gn_splat *splats = self->cloud->splats;
    size_t row = (size_t)count + GN_GROUP;
    for (uint32_t i = 0; i < count; i++)
        for (int axis = 0; axis < 3; axis++)
            rows[axis * row + i] = splats[i].centre[axis];
    self->points = (gn_point_rows){self->points.tree, rows, rows + row, rows + 2 * row};
    gn_loop loop = {fit_node, self, self->points.tree->node_count, .phase = "fit points"};
    GN_TRY(gn_parallel_for(context, &loop));

    if (self->cells)
        self->loose_limit = LOOSE_LIMIT * median_radius(self->cells, count);
    self->results = (float(*)[2])rows;
    loop.body = finish_node;
    GN_TRY(gn_parallel_for(context, &loop));
    for (uint32_t i = 0; i < count; i++) {
        splats[i].radius = self->results[i][0];
        splats[i].depth = self->results[i][1];
    }
    return GN_OK;
}

gn_status gn_splats_fit(gn_context *context, const gn_tree *tree, gn_cloud *cloud, uint32_t count,
                        bool wants_radii)
{
    size_t row = (size_t)count + GN_GROUP;
    float *rows = gn_allocate_zeroed(context, 4 * row, sizeof *rows);
    if (!rows)
        return GN_ERROR_MEMORY;
    fitting self = {{.tree = tree},
                    cloud,
                    gn_allocate(context, count, sizeof(gn_neighbours)),
                    .cells = wants_radii ? rows + 3 * row : NULL};
    gn_status status = self.neighbours ? fit(context, &self, rows, count) : GN_ERROR_MEMORY;
    gn_release(context, self.neighbours);
    gn_release(context, rows);
    return status;
}
