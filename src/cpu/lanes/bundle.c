/* Hard shadows from a bundle of suns.
 *
 * The suns' slopes are boxed by a rectangle, and the beam's frame is turned and squeezed until that
 * is a square, so the beam culls for all of them at once. From a receiver, a triangle is three
 * planes through its edges, and a sun is hidden if it is inside all three: six multiply-adds for a
 * vector of suns. A receiver keeps a bit for each sun that it still sees.
 *
 * That test is not watertight, and knows nothing of contacts, cutouts or glass. Whatever it cannot
 * decide beyond doubt is traced again as a hard shadow, so the results are those of single suns. */
#include "base/lanes_fetch.h"
#include "base/lanes_ints.h"
#include "cpu/lanes/beam.h"
#include "cpu/lanes/occlude.h"
#include "cpu/lanes/operations.h"
#include "cpu/lanes/receive.h"

#include <float.h>

#define MOST_SQUEEZE 64
#define EDGE_ROUNDING 0x1p-19f  /* relative to a corner's distance times an edge's length */
#define PLANE_ROUNDING 0x1p-21f /* relative to the terms of the distance from a plane */
#define QUEUED_PAIRS 16

typedef struct bundle_job {
    const gn_bundle *bundle;
    gn_tile_kernel hard;
    gn_aim aim;

    /* The suns, in order along the rectangle round their slopes. */
    int numbers[GN_BUNDLE_SIZE];
    gn_group slopes[2];
    gn_group leans;  /* dx/dz in the frame */
    float along[2];  /* the change of slopes for a unit of that */
    float across[2]; /* half of the rectangle's other side */
    float lean_slack;
    float steepest; /* at least the sum of any sun's slopes, and 1 */
} bundle_job;

/* A packet's view of one triangle. A sun is inside if x sx + y sy + z > 0 for each edge. */
typedef struct pair {
    gn_group edges[3][3];
    gn_group margin; /* of those sums' rounding */
    gn_group sure;   /* the margin; or infinity where a hit would be doubtful in any case */
} pair;

/* The hard kernel's scratch follows. */
typedef struct bundle_tile {
    gn_beam beam;
    const bundle_job *job;
    gn_tile *tile;
    gn_int_group seen[GN_GROUP], doubted[GN_GROUP]; /* a bit for each sun */
    gn_group leans[GN_GROUP][2];                    /* of the first and last that are seen */

    pair pairs[QUEUED_PAIRS];
    int32_t queue[(QUEUED_PAIRS + 1) * GN_GROUP]; /* 256 times a pair, and a receiver of the tile */
    int pair_count, queued;

    gn_tile again; /* the receivers that are in doubt */
} bundle_tile;

/* What each triangle of a leaf is to all receivers. */
typedef struct leaf_shapes {
    gn_group edges[3][3]; /* each leads on from the corner of its number */
    gn_group normal[3];
    gn_group longest, margins; /* scaled and squared, for the rounding of the edges' sums */
    gn_group contact;          /* nearer its plane, times the normal's length, a hit is doubtful */
} leaf_shapes;

static void measure_leaf(const bundle_tile *self, const gn_leaf *leaf, leaf_shapes *shapes)
{
    gn_leaf_doubts(self->tile->query, leaf, &shapes->contact);
    GN_EACH_PART (part) {
        gn_triangles t = gn_leaf_part(leaf, part);
        lanes3 edges[3];
        for (int i = 0; i < 3; i++) {
            edges[i] = lanes3_sub(t.corners[(i + 1) % 3], t.corners[i]);
            lanes3_store(shapes->edges[i], part, edges[i]);
        }
        lanes3 normal = lanes3_cross(edges[0], edges[1]);
        lanes3_store(shapes->normal, part, normal);
        lanes longest = lanes_max3(lanes3_magnitude(edges[0]), lanes3_magnitude(edges[1]),
                                   lanes3_magnitude(edges[2]));
        lanes scaled = longest * (EDGE_ROUNDING * self->job->steepest);
        lanes_store(shapes->longest.at + part, scaled);
        lanes_store(shapes->margins.at + part, scaled * longest);
        lanes_store(shapes->contact.at + part, lanes_load(shapes->contact.at + part) *
                                                   lanes3_magnitude(normal) * self->job->steepest);
    }
}

static void doubt_all(bundle_tile *self, int packet, gn_bits receivers)
{
    GN_EACH_BIT (lane, receivers)
        self->doubted[packet].at[lane] = -1;
}

/* Tests the queued receivers against every sun. */
static void flush(bundle_tile *self)
{
    const bundle_job *job = self->job;
    int32_t *seen = self->seen->at, *doubted = self->doubted->at;
    for (int i = 0, end = self->queued; i < end; i++) {
        int receiver = self->queue[i] & 255, lane = receiver & 15;
        const pair *view = &self->pairs[self->queue[i] >> 8];
        gn_bits hidden = 0, grazed = 0;
        GN_EACH_PART (part) {
            lanes x = lanes_load(job->slopes[0].at + part),
                  y = lanes_load(job->slopes[1].at + part);
            lanes sums[3];
            for (int edge = 0; edge < 3; edge++) {
                lanes3 plane = lanes3_member(view->edges[edge], lane);
                sums[edge] = lanes_mul_add(plane.x, x, lanes_mul_add(plane.y, y, plane.z));
            }
            lanes inset = lanes_min3(sums[0], sums[1], sums[2]);
            hidden |= mask_to_bits(lanes_less(lanes_splat(view->sure.at[lane]), inset), part);
            grazed |= mask_to_bits(lanes_at_most(lanes_splat(-view->margin.at[lane]), inset), part);
        }
        seen[receiver] &= (int32_t)~hidden;
        doubted[receiver] |= (int32_t)grazed;
    }
    self->queued = self->pair_count = 0;
}

/* A plane's sum for slopes within the rectangle is at most `most` + `rate` x their lean. */
typedef struct sum_bound {
    lanes most, rate;
} sum_bound;

GN_INLINE sum_bound bound_sum(const bundle_job *job, lanes3 plane)
{
    lanes middle = lanes_mul_add(plane.x, lanes_splat(job->aim.slope_x),
                                 lanes_mul_add(plane.y, lanes_splat(job->aim.slope_y), plane.z));
    lanes across = lanes_mul_add(plane.x, lanes_splat(job->across[0]), plane.y * job->across[1]);
    return (sum_bound){middle + lanes_abs(across),
                       lanes_mul_add(plane.x, lanes_splat(job->along[0]), plane.y * job->along[1])};
}

/* The receivers of a packet that have a box among the suns that they still see. */
GN_INLINE gn_bits receivers_under(const bundle_tile *self, int packet, const gn_blockers *boxes,
                                  int box)
{
    const gn_beam *beam = &self->beam;
    gn_bits missed = 0;
    GN_EACH_PART (part) {
        lanes z = lanes_load(beam->receivers[GN_KEY_Z][packet].at + part), cone = z * beam->spread;
        lanes near = lanes_max(boxes->low[2].at[box] - z, lanes_splat(0)),
              far = boxes->high[2].at[box] - z;
        lanes first = lanes_load(self->leans[packet][0].at + part),
              last = lanes_load(self->leans[packet][1].at + part);
        lanes left = lanes_load(beam->receivers[1][packet].at + part) - cone +
                     lanes_min(first * near, first * far);
        lanes right = cone - lanes_load(beam->receivers[0][packet].at + part) +
                      lanes_max(last * near, last * far);
        lanes room =
            lanes_either_negative(boxes->high[0].at[box] - left, right - boxes->low[0].at[box]);
        for (int i = 2; i < GN_KEYS; i++)
            room =
                lanes_either_negative(room, boxes->keys.key[i].at[box] -
                                                lanes_load(beam->receivers[i][packet].at + part));
        missed |= lanes_negative(room, part);
    }
    return beam->live[packet] & ~missed;
}

static gn_bits narrow(gn_beam *beam, const gn_branch *branch, gn_bits packets)
{
    gn_bits kept = 0;
    GN_EACH_BIT (packet, packets)
        kept |=
            (gn_bits)(receivers_under((bundle_tile *)beam, packet, branch->boxes, branch->box) != 0)
            << packet;
    return kept;
}

/* The number of the highest bit that is set, which a float keeps as its exponent. */
GN_INLINE int_lanes highest_bit(int_lanes bits)
{
    return (((int_lanes)lanes_from_ints(bits) >> 23) - 127) & (GN_GROUP - 1);
}

/* Brings a packet's leans up to date, and gives its receivers that see any sun. */
GN_INLINE gn_bits take_stock(bundle_tile *self, int packet)
{
    const bundle_job *job = self->job;
    gn_bits any = 0;
    GN_EACH_PART (part) {
        int_lanes seen = int_group_load(&self->seen[packet], part);
        lanes_store(self->leans[packet][0].at + part,
                    lanes_pick(&job->leans, highest_bit(seen & -seen)) - job->lean_slack);
        lanes_store(self->leans[packet][1].at + part,
                    lanes_pick(&job->leans, highest_bit(seen)) + job->lean_slack);
        any |= mask_to_bits(int_lanes_nonzero(seen), part);
    }
    return any;
}

/* Queues those of a packet's receivers from which a triangle may hide a sun. */
GN_INLINE void face_triangle(bundle_tile *self, const gn_leaf *leaf, const leaf_shapes *shapes,
                             int member, int packet, gn_bits receivers)
{
    const bundle_job *job = self->job;
    pair *view = &self->pairs[self->pair_count];
    gn_int_group entries;
    gn_bits missed = 0, touching = 0;
    GN_EACH_PART (part) {
        lanes3 origin = gn_axes_load(job->aim.axes, self->tile->position[packet], part), to[3];
        for (int i = 0; i < 3; i++)
            to[i] = lanes3_sub(lanes3_member(leaf->corners[i], member), origin);
        lanes3 terms = lanes3_multiply(lanes3_member(shapes->normal, member), to[0]);
        lanes volume = (terms.x + terms.y + terms.z) * job->aim.axes.sign,
              distance = lanes_abs(volume);
        lanes margin =
            lanes_mul_add(lanes3_magnitude(to[0]), lanes_splat(shapes->longest.at[member]),
                          lanes_splat(shapes->margins.at[member]));
        lanes first = lanes_load(self->leans[packet][0].at + part),
              last = lanes_load(self->leans[packet][1].at + part);
        for (int i = 0; i < 3; i++) {
            lanes3 plane = lanes3_cross(to[i], lanes3_member(shapes->edges[i], member));
            plane = (lanes3){lanes_flip_sign(plane.x, volume), lanes_flip_sign(plane.y, volume),
                             lanes_flip_sign(plane.z, volume)};
            lanes3_store(view->edges[i], part, plane);
            sum_bound sum = bound_sum(job, plane);
            lanes root = -(sum.most + margin) / sum.rate;
            lane_mask falls = mask_from_bits(lanes_negative(sum.rate, 0), 0);
            first = lanes_select(falls, first, lanes_max(root, first));
            last = lanes_select(falls, lanes_min(root, last), last);
        }
        lanes_store(view->margin.at + part, margin);
        lanes_store(view->sure.at + part,
                    lanes_select(lanes_less(lanes_splat(shapes->contact.at[member]), distance),
                                 margin, lanes_splat(INFINITY)));
        missed |= lanes_negative(last - first, part);
        touching |= mask_to_bits(
            lanes_less(distance, lanes3_magnitude(terms) * PLANE_ROUNDING + FLT_MIN), part);
        int_group_store(&entries, part,
                        int_lanes_count() + (self->pair_count << 8 | packet << 4 | part));
    }
    if (touching & receivers)
        doubt_all(self, packet, touching & receivers);
    int added = int_group_pack(&entries, receivers & ~missed, self->queue + self->queued);
    self->queued += added;
    self->pair_count += added != 0;
    if (self->pair_count == QUEUED_PAIRS)
        flush(self);
}

static void visit(gn_beam *beam, gn_visit *visit)
{
    bundle_tile *self = (bundle_tile *)beam;
    if (gn_shape_is_probed(visit->leaf.placement->shape)) {
        GN_EACH_BIT (packet, visit->packets)
            doubt_all(self, packet, visit->receivers[packet]);
        return;
    }
    struct {
        uint8_t packet, member;
        uint16_t receivers;
    } met[GN_GROUP * GN_GROUP];
    size_t count = 0;
    for (gn_bits packets = visit->packets; packets;) {
        int packet, member = gn_take_pair(&packets, visit->members, &packet);
        gn_bits receivers = receivers_under(self, packet, &visit->boxes, member);
        met[count].packet = (uint8_t)packet;
        met[count].member = (uint8_t)member;
        met[count].receivers = (uint16_t)receivers;
        count += receivers != 0;
    }
    if (count == 0)
        return;
    leaf_shapes shapes;
    measure_leaf(self, &visit->leaf, &shapes);
    for (size_t i = 0; i < count; i++)
        face_triangle(self, &visit->leaf, &shapes, met[i].member, met[i].packet, met[i].receivers);
    flush(self);
    GN_EACH_BIT (packet, visit->packets)
        gn_beam_retire(beam, packet, ~take_stock(self, packet));
}

/* Each receiver starts with the suns that are above its horizon. */
static bool face_suns(bundle_tile *self)
{
    const gn_bundle *bundle = self->job->bundle;
    gn_bits live[GN_GROUP] = {0};
    memset(self->seen, 0, sizeof self->seen);
    memset(self->doubted, 0, sizeof self->doubted);
    GN_EACH_BIT (packet, self->tile->packets) {
        GN_EACH_PART (part) {
            lanes3 normal = lanes3_load(self->tile->normal[packet], part);
            int_lanes seen = {0};
            for (uint32_t i = 0; i < bundle->count; i++)
                seen = int_lanes_select(
                    gn_is_above_horizon(normal,
                                        lanes3_splat(bundle->suns[self->job->numbers[i]].centre)),
                    seen | (int32_t)(1u << i), seen);
            int_group_store(&self->seen[packet], part, seen);
        }
        live[packet] = self->tile->wanted[packet] & take_stock(self, packet);
    }
    return gn_beam_choose(&self->beam, live);
}

static void trace_again(bundle_tile *self, uint32_t sun)
{
    gn_bits doubtful[GN_GROUP];
    for (int packet = 0; packet < GN_GROUP; packet++) {
        doubtful[packet] = 0;
        GN_EACH_PART (part) {
            int_lanes open = int_group_load(&self->seen[packet], part) &
                             int_group_load(&self->doubted[packet], part);
            doubtful[packet] |= mask_to_bits(int_lanes_nonzero(open & (int32_t)(1u << sun)), part);
        }
        doubtful[packet] &= self->tile->wanted[packet];
    }
    gn_tile *again = &self->again;
    again->query = self->tile->query;
    again->x = self->tile->x;
    again->y = self->tile->y;
    again->spots = self->tile->spots;
    again->first = self->tile->first;
    gn_tile_read(again, doubtful);
    self->job->hard.run(self->job->hard.data, again, self + 1);
    again->starts_run = false;
    gn_tile_write(again, doubtful);
}

static gn_bits find_doubted_suns(const bundle_tile *self)
{
    int32_t any = 0;
    for (int packet = 0; packet < GN_GROUP; packet++)
        for (int lane = 0; lane < GN_GROUP; lane++)
            any |= self->seen[packet].at[lane] & self->doubted[packet].at[lane];
    return (gn_bits)any;
}

static void write_suns(bundle_tile *self)
{
    gn_tile *tile = self->tile;
    const gn_query *middle = tile->query;
    gn_bits doubted_suns = find_doubted_suns(self);
    for (uint32_t sun = 0; sun < self->job->bundle->count; sun++) {
        gn_query query = *middle; /* which may have been given rows */
        query.emitter = &self->job->bundle->suns[self->job->numbers[sun]];
        query.output.values = self->job->bundle->outputs[self->job->numbers[sun]];
        tile->query = &query;
        GN_EACH_BIT (packet, tile->packets)
            GN_EACH_PART (part) {
                int_lanes hidden =
                    ~int_group_load(&self->seen[packet], part) & (int32_t)(1u << sun);
                lane_mask is_dark =
                    int_lanes_nonzero(hidden) & mask_from_bits(tile->wanted[packet], part);
                lanes_store(tile->visibility[packet].at + part,
                            lanes_select(is_dark, lanes_splat(0), lanes_splat(1)));
            }
        gn_tile_write(tile, tile->present);
        if (doubted_suns >> sun & 1)
            trace_again(self, sun);
    }
    tile->query = middle;
}

static void trace_tile(const void *data, gn_tile *tile, void *scratch)
{
    bundle_tile *self = scratch;
    if (tile->starts_run) {
        gn_beam_start(&self->beam, tile->query->world, visit, GN_ORDER_FROM_RECEIVERS);
        self->beam.narrow = narrow;
        self->job = data;
        self->tile = tile;
        self->queued = self->pair_count = 0;
        self->again.starts_run = true;
    }
    if (face_suns(self)) {
        gn_beam_aim(&self->beam, &self->job->aim, tile->position);
        gn_beam_walk(&self->beam);
    }
    write_suns(self);
}

static gn_vec3 slopes_of(const bundle_job *job, uint32_t sun)
{
    const float *toward = job->bundle->suns[sun].centre;
    gn_axes axes = job->aim.axes;
    return (gn_vec3){toward[axes.x] / toward[axes.z], toward[axes.y] / toward[axes.z], 0};
}

/* The rectangle lies along the line from the first sun to the last. */
static void box_slopes(bundle_job *job)
{
    uint32_t count = job->bundle->count;
    gn_vec3 along = gn_vec3_sub(slopes_of(job, count - 1), slopes_of(job, 0));
    along = gn_vec3_length(along) > 0 ? gn_vec3_normalize(along) : (gn_vec3){1, 0, 0};
    const gn_vec3 axes[2] = {along, {-along.y, along.x, 0}};
    gn_bounds box = gn_bounds_empty();
    for (uint32_t i = 0; i < count; i++) {
        gn_vec3 slopes = slopes_of(job, i);
        box = gn_bounds_include(
            box, (gn_vec3){gn_vec3_dot(slopes, axes[0]), gn_vec3_dot(slopes, axes[1]), 0});
        job->steepest = fmaxf(job->steepest, (float)(1 + fabs(slopes.x) + fabs(slopes.y)));
    }
    gn_vec3 middle = gn_bounds_centre(box), size = gn_bounds_size(box);
    middle = gn_vec3_step(gn_vec3_scale(axes[0], middle.x), axes[1], middle.y);
    job->lean_slack = GN_FRAME_SLACK * job->steepest;
    double halves[2] = {size.x / 2 + job->lean_slack, size.y / 2 + job->lean_slack};
    double spread = fmax(fmin(halves[0], halves[1]), fmax(halves[0], halves[1]) / MOST_SQUEEZE);
    double scales[2] = {fmin(spread / halves[0], 1), fmin(spread / halves[1], 1)};
    gn_aim *aim = &job->aim;
    aim->slope_x = (float)middle.x;
    aim->slope_y = (float)middle.y;
    aim->spread = (float)spread;
    aim->turn.is_set = true;
    for (int i = 0; i < 2; i++) {
        job->along[i] = (float)(gn_vec3_get(axes[0], i) / scales[0] * aim->axes.sign);
        job->across[i] = (float)(gn_vec3_get(axes[1], i) * halves[1]);
        for (int row = 0; row < 2; row++)
            aim->turn.rows[row][i] = (float)(gn_vec3_get(axes[row], i) * scales[row]);
    }
}

/* An insertion sort by lean. */
static void line_up_suns(bundle_job *job)
{
    const gn_aim *aim = &job->aim;
    for (uint32_t sun = 0; sun < job->bundle->count; sun++) {
        gn_vec3 slopes = slopes_of(job, sun);
        float lean = aim->axes.sign * (float)((slopes.x - aim->slope_x) * aim->turn.rows[0][0] +
                                              (slopes.y - aim->slope_y) * aim->turn.rows[0][1]);
        uint32_t place = sun;
        for (; place > 0 && job->leans.at[place - 1] > lean; place--) {
            job->leans.at[place] = job->leans.at[place - 1];
            job->numbers[place] = job->numbers[place - 1];
        }
        job->leans.at[place] = lean;
        job->numbers[place] = (int)sun;
    }
    for (uint32_t i = 0; i < job->bundle->count; i++)
        for (int axis = 0; axis < 2; axis++)
            job->slopes[axis].at[i] = (float)gn_vec3_get(slopes_of(job, job->numbers[i]), axis);
}

gn_status GN_TIERED(gn_trace_bundle)(const gn_bundle *bundle)
{
    gn_axes axes = gn_face_axes(gn_face_of(bundle->middle.emitter->centre));
    bundle_job job = {bundle, gn_hard_kernel(), .aim = {.axes = axes}};
    box_slopes(&job);
    line_up_suns(&job);
    gn_tile_kernel kernel = {trace_tile, &job, sizeof(bundle_tile) + job.hard.scratch_size,
                             bundle->count / 4, .writes_results = true};
    return gn_each_tile(&bundle->middle, &kernel);
}
