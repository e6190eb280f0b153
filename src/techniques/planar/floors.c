/* Planes are found by consensus (Fischler and Bolles, 1981) among points that are spread evenly
 * over the scene's area, so it makes no difference how a floor is cut into triangles or instances.
 * A floor is seldom quite flat, so each then gets the thickness that its own triangles need. */
#include "techniques/planar/floors.h"

#include "base/memory.h"
#include "base/parallel.h"

enum {
    POINT_COUNT = 1024,
    SEED_STEP = 4,      /* every fourth point nominates planes */
    FEWEST_POINTS = 15, /* of a large surface: 1.5% of the area */
    SCATTER = 389,      /* an odd step that visits the points far from their order */
    OCTAVES = 24,
    SHEAVES_A_RUN = 32
};

/* The cosine of the steepest tilt of a floor's triangles: 15 degrees. */
#define LEAST_ALIGNMENT 0.966

/* No floor strays further from its plane than this share of the scene's size. */
#define MOST_UNEVENNESS 2e-3

typedef struct spot {
    gn_vec3 position, normal;
} spot;

/* A ground that runs to the horizon does not make the scene large, but is rounded more. */
static double unevenness_limit(const gn_world *world)
{
    double diagonal = gn_vec3_length(gn_bounds_size(world->bounds));
    return MOST_UNEVENNESS * fmin(diagonal, 8.0 * world->magnitude) + diagonal * 0x1p-20;
}

static bool is_aligned(const gn_floor *floor, gn_vec3 normal)
{
    double along = gn_vec3_dot(floor->normal, normal);
    return along * along > LEAST_ALIGNMENT * LEAST_ALIGNMENT * gn_vec3_dot(normal, normal);
}

/* The triangles near a plane, by the octave of their corners' distance from it. */
typedef struct census {
    double limit;
    double areas[OCTAVES];     /* by the farthest corner */
    double farthest[OCTAVES];  /* by the nearest corner */
    double magnitude[OCTAVES]; /* likewise */
} census;

/* 0 for the top octave below the limit. */
static int octave_of(const census *c, double distance)
{
    return distance > ldexp(c->limit, 1 - OCTAVES) ? ilogb(c->limit / distance) : OCTAVES - 1;
}

static void count_triangle(census *c, const gn_floor *floor, const gn_vec3 corners[3])
{
    double nearest = INFINITY, farthest = 0;
    for (int i = 0; i < 3; i++) {
        double distance = fabs(gn_floor_height(floor, corners[i]));
        nearest = distance < nearest ? distance : nearest;
        farthest = distance > farthest ? distance : farthest;
    }
    if (farthest >= c->limit)
        return;
    gn_vec3 normal = gn_triangle_normal(corners);
    if (!is_aligned(floor, normal))
        return;
    c->areas[octave_of(c, farthest)] += gn_vec3_length(normal);
    int octave = octave_of(c, nearest);
    c->farthest[octave] = fmax(c->farthest[octave], farthest);
    for (int i = 0; i < 3; i++)
        c->magnitude[octave] = fmax(c->magnitude[octave], gn_vec3_length(corners[i]));
}

static bool is_box_near(const census *c, const gn_floor *floor, const gn_placement *placement,
                        gn_box box)
{
    const double row[4] = {floor->normal.x, floor->normal.y, floor->normal.z, floor->offset};
    gn_row_range heights = gn_row_over_box(row, placement, box);
    return fabs(heights.middle) <= heights.half + c->limit;
}

static void count_link(census *c, const gn_floor *floor, const gn_placement *placement,
                       uint32_t link)
{
    if (!gn_link_is_leaf(link)) {
        const gn_node *node = &placement->shape->tree.nodes[link];
        GN_EACH_BIT (child, gn_node_children(node))
            if (is_box_near(c, floor, placement, gn_node_box(node, child)))
                count_link(c, floor, placement, node->links[child]);
        return;
    }
    for (int member = 0; member < (int)gn_leaf_count(link); member++) {
        gn_vec3 corners[3];
        gn_sheaf_triangle((gn_sheaf){placement, link}, member, corners);
        count_triangle(c, floor, corners);
    }
}

/* The floor is the triangles that have a corner within four times the distance of the nearest
 * quarter of their area. That takes in bumps, and leaves out a rug or a small box that stands on a
 * huge floor. */
void gn_floor_measure(const gn_world *world, gn_floor *floor)
{
    census c = {.limit = unevenness_limit(world)};
    for (const gn_placement *p = world->placements; p < world->placements + world->placement_count;
         p++)
        count_link(&c, floor, p, p->shape->tree.node_count - 1);
    double total = 0, passed = 0;
    for (int i = 0; i < OCTAVES; i++)
        total += c.areas[i];
    int quartile = OCTAVES - 1;
    while (quartile > 0 && (passed += c.areas[quartile]) < total / 4)
        quartile--;
    floor->thickness = 0;
    for (int i = quartile > 2 ? quartile - 2 : 0; i < OCTAVES; i++)
        floor->thickness = fmax(floor->thickness, c.farthest[i] + c.magnitude[i] * 0x1p-21);
}

/* Its length is twice the triangle's area, or 0 if the triangle is in a plane already found. */
static gn_vec3 unclaimed_normal(const gn_planar *planar, gn_sheaf sheaf, int member,
                                gn_vec3 corners[3])
{
    gn_sheaf_triangle(sheaf, member, corners);
    for (size_t i = 0; i < planar->floor_count; i++)
        if (gn_floor_holds(&planar->floors[i], corners))
            return (gn_vec3){0, 0, 0};
    return gn_triangle_normal(corners);
}

/* Point `index` of an even sequence in a triangle. */
static gn_vec3 point_within(const gn_vec3 corners[3], size_t index)
{
    double u = fmod((double)index * 0.7548776662, 1), v = fmod((double)index * 0.5698402910, 1);
    if (u + v > 1) {
        u = 1 - u;
        v = 1 - v;
    }
    return gn_vec3_step(gn_vec3_step(corners[0], gn_vec3_sub(corners[1], corners[0]), u),
                        gn_vec3_sub(corners[2], corners[0]), v);
}

typedef struct candidate {
    gn_floor floor;
    double score;      /* 0 if it has too few voters */
    size_t electorate; /* how many spots there were when it was scored */
} candidate;

typedef struct election {
    spot spots[POINT_COUNT]; /* that no plane has taken yet */
    candidate candidates[2 * POINT_COUNT / SEED_STEP];
    size_t spot_count, candidate_count;
    double limit;
    const gn_planar *planar;
    double run_areas[]; /* twice what is unclaimed in each run of sheaves */
} election;

static size_t count_runs(const gn_planar *planar)
{
    return gn_divide_up(planar->charted.sheaf_count, SHEAVES_A_RUN);
}

static bool is_spot_due(const election *e, double passed, double total)
{
    return e->spot_count < POINT_COUNT &&
           ((double)e->spot_count + 0.5) * total < passed * POINT_COUNT;
}

/* Goes through a run from the area `passed`, and gives that at its end. Unless `total` is 0, it
 * takes a spot at each equal step through that. */
static double pass_run(election *e, size_t run, double passed, double total)
{
    const gn_charted *charted = &e->planar->charted;
    size_t end = gn_size_min((run + 1) * SHEAVES_A_RUN, charted->sheaf_count);
    for (size_t i = run * SHEAVES_A_RUN; i < end; i++)
        for (int member = 0; member < (int)gn_leaf_count(charted->sheaves[i].leaf); member++) {
            gn_vec3 corners[3],
                normal = unclaimed_normal(e->planar, charted->sheaves[i], member, corners);
            passed += gn_vec3_length(normal);
            for (; total > 0 && is_spot_due(e, passed, total); e->spot_count++)
                e->spots[e->spot_count] =
                    (spot){point_within(corners, e->spot_count), gn_vec3_normalize(normal)};
        }
    return passed;
}

static void measure_run(void *data, size_t run, void *scratch)
{
    (void)scratch;
    election *e = data;
    e->run_areas[run] = pass_run(e, run, 0, 0);
}

/* Lays the triangles' areas end to end, and takes a point at each equal step. */
static gn_status spread_spots(gn_context *context, election *e)
{
    size_t runs = count_runs(e->planar);
    GN_TRY(gn_parallel_for(context, &(gn_loop){measure_run, e, runs, .phase = "planes"}));
    double total = 0, passed = 0;
    for (size_t run = 0; run < runs; run++)
        total += e->run_areas[run];
    e->spot_count = 0;
    for (size_t run = 0; run < runs; run++)
        passed = is_spot_due(e, passed + e->run_areas[run], total) ? pass_run(e, run, passed, total)
                                                                   : passed + e->run_areas[run];
    return GN_OK;
}

static bool is_near(const election *e, const gn_floor *floor, const spot *s)
{
    return fabs(gn_floor_height(floor, s->position)) < e->limit && is_aligned(floor, s->normal);
}

/* A spot's vote falls steeply with its distance, so an exact fit beats a compromise. */
static void count_votes(const election *e, candidate *c)
{
    *c = (candidate){c->floor, .electorate = e->spot_count};
    size_t voters = 0;
    for (const spot *s = e->spots; s < e->spots + e->spot_count; s++)
        if (is_near(e, &c->floor, s)) {
            c->score += 1 - sqrt(fabs(gn_floor_height(&c->floor, s->position)) / e->limit);
            voters++;
        }
    if (voters < FEWEST_POINTS)
        c->score = 0;
}

/* Its score is an upper bound, until it leads and so is counted. Every seed on a flat floor names
 * the same plane but for rounding, and that stands only once. */
static void nominate(election *e, gn_vec3 normal, gn_vec3 through)
{
    normal = gn_vec3_normalize(normal);
    for (const candidate *c = e->candidates; c < e->candidates + e->candidate_count; c++)
        if (fabs(gn_vec3_dot(c->floor.normal, normal)) > 1 - 0x1p-43 &&
            fabs(gn_floor_height(&c->floor, through)) < e->limit * 0x1p-13)
            return;
    e->candidates[e->candidate_count++] =
        (candidate){{normal, .offset = -gn_vec3_dot(normal, through)}, .score = POINT_COUNT};
}

/* A small triangle of an uneven floor has a poor normal, so each seed also nominates the plane
 * through itself and two other spots that could be on the same floor. */
static void nominate_from(election *e, size_t seed)
{
    const spot *first = &e->spots[seed];
    nominate(e, first->normal, first->position);

    gn_floor own = {.normal = first->normal};
    gn_vec3 offsets[2];
    size_t found = 0;
    for (size_t step = 1; step < e->spot_count && found < 2; step++) {
        const spot *other = &e->spots[(seed + step * SCATTER) % e->spot_count];
        offsets[found] = gn_vec3_sub(other->position, first->position);
        double rise = fabs(gn_vec3_dot(first->normal, offsets[found]));
        found += is_aligned(&own, other->normal) && rise < 0.1 * gn_vec3_length(offsets[found]);
    }
    if (found == 2)
        nominate(e, gn_vec3_cross(offsets[0], offsets[1]), first->position);
}

/* Scores only fall as spots leave, so only the leader is ever counted again. NULL if none is left.
 */
static candidate *elect(election *e)
{
    candidate *leader = e->candidates;
    while (e->spot_count >= FEWEST_POINTS) {
        for (candidate *c = e->candidates; c < e->candidates + e->candidate_count; c++)
            leader = c->score > leader->score ? c : leader;
        if (leader->score == 0)
            return NULL;
        if (leader->electorate == e->spot_count)
            return leader;
        count_votes(e, leader);
    }
    return NULL;
}

/* Takes out the spots that lie in a measured floor, and gives their number. */
static size_t retire_spots(election *e, const gn_floor *floor)
{
    size_t before = e->spot_count;
    e->spot_count = 0;
    for (const spot *s = e->spots; s < e->spots + before; s++)
        if (fabs(gn_floor_height(floor, s->position)) > floor->thickness ||
            !is_aligned(floor, s->normal))
            e->spots[e->spot_count++] = *s;
    return before - e->spot_count;
}

/* A stage is level with the ground, and has at least half of its own area standing above it. */
static bool is_stage(const election *e, const gn_floor *ground, const candidate *c)
{
    const gn_floor *floor = &c->floor;
    if (!is_aligned(ground, floor->normal))
        return false;
    size_t above = 0;
    for (const spot *s = e->spots; s < e->spots + e->spot_count; s++) {
        double height = gn_floor_height(floor, s->position);
        gn_vec3 foot = gn_vec3_step(s->position, floor->normal, -height);
        above += fabs(height) > e->limit &&
                 fabs(gn_floor_height(ground, s->position)) > fabs(gn_floor_height(ground, foot));
    }
    return (double)above > c->score / 2;
}

/* Adds to the floors: any plane if there is none yet, and otherwise only stages. */
static gn_status hold_election(const gn_world *world, gn_planar *planar, election *e)
{
    bool wants_stages = planar->floor_count > 0;
    GN_TRY(spread_spots(world->context, e));
    e->candidate_count = 0;
    for (size_t seed = 0; seed < e->spot_count; seed += SEED_STEP)
        nominate_from(e, seed);
    for (int tried = 0; tried < 2 * GN_MAX_PLANES && planar->floor_count < GN_MAX_PLANES;) {
        candidate *c = elect(e);
        if (!c)
            break;
        bool is_wanted = !wants_stages || is_stage(e, &planar->floors[0], c);
        c->score = 0;
        if (!is_wanted)
            continue;
        gn_floor *floor = &planar->floors[planar->floor_count];
        *floor = c->floor;
        gn_floor_measure(world, floor);
        tried++;
        size_t held = retire_spots(e, floor);
        /* The less area, the flatter it must be: a town's roofs of similar height are no floor. */
        planar->floor_count +=
            held >= FEWEST_POINTS && floor->thickness * POINT_COUNT <= 3 * e->limit * (double)held;
    }
    return GN_OK;
}

gn_status gn_floors_find(const gn_world *world, gn_planar *planar)
{
    election *e =
        gn_allocate(world->context, 1, sizeof *e + count_runs(planar) * sizeof *e->run_areas);
    if (!e)
        return GN_ERROR_MEMORY;
    e->limit = unevenness_limit(world);
    e->planar = planar;
    gn_status status = hold_election(world, planar, e);
    /* A ground that runs to the horizon outvotes the terrace or table where everything stands.
     * It may be a slab, with two sides. */
    if (status == GN_OK && (planar->floor_count == 1 || planar->floor_count == 2) &&
        e->spot_count < POINT_COUNT / 8)
        status = hold_election(world, planar, e);
    gn_release(world->context, e);
    return status;
}

bool gn_floor_holds(const gn_floor *floor, const gn_vec3 corners[3])
{
    for (int i = 0; i < 3; i++)
        if (fabs(gn_floor_height(floor, corners[i])) > floor->thickness)
            return false;
    return is_aligned(floor, gn_triangle_normal(corners));
}
