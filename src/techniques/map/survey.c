/* Maps are fitted to samples of the view, as by Lauritzen, Salvi and Lefohn (2011). The samples are
 * traced here, not read from the receivers, so the fit is the same however a view is queried. Where
 * the grid leaves the scene for the background, bisection finds the outline. */
#include "techniques/map/survey.h"

#include "base/memory.h"

enum {
    GRID_RAYS = 640,
    FEWEST_ACROSS = 8,
    BISECTIONS = 3
};

/* The edges that each patch is taken to hide between the grid's rays. */
#define HIDDEN_EDGES 0.05

/* Lower lights stretch a blur further, but also make its shadow fainter. */
#define LOWEST_COSINE 0.25

/* A patch that faces away needs no map, but stands for some small faces that do. */
#define TURNED_AWAY 0.1

typedef struct pixel {
    double x, y;
} pixel;

/* A step of the grid that has a surface at one end only. */
typedef struct gap {
    pixel hit, miss;
    uint32_t patch; /* the outermost found so far */
} gap;

typedef struct surveyor {
    const gn_shadow *shadow;
    gn_lens lens;
    gn_bounds limits;
    size_t columns, rows;
    pixel step;
    gn_view_survey *survey;

    gn_ray *rays;
    gn_hit *hits;
    uint32_t *grid; /* each point's patch, or GN_NONE */
    gap *gaps;
    size_t gap_count;
} surveyor;

static gn_ray ray_through(const surveyor *s, pixel p)
{
    gn_ray ray = gn_lens_ray(&s->lens, p.x, p.y);
    ray.origin = gn_vec3_step(ray.origin, ray.direction, s->lens.near_plane);
    return ray;
}

static gn_status trace(const surveyor *s, size_t count)
{
    return gn_context_cpu(s->shadow->context)
        ->trace_rays(s->shadow->world, s->rays, count, s->hits);
}

static bool is_seen(const surveyor *s, const gn_hit *hit)
{
    return hit->mesh != GN_NONE && s->lens.near_plane + hit->distance <= s->lens.far_plane;
}

static void set_patch(const surveyor *s, size_t index, const gn_hit *hit)
{
    gn_vec3 origin = s->shadow->world->origin;
    gn_vec3 p =
        gn_vec3_sub((gn_vec3){hit->position[0], hit->position[1], hit->position[2]}, origin);
    p = gn_bounds_nearest_point(s->limits, p);
    double depth = s->lens.near_plane + hit->distance;
    double half_step = 0.5 * fmax(s->step.x, s->step.y) * gn_vec3_length(s->lens.down);
    s->survey->patches[index] =
        (gn_patch){p, half_step * (s->lens.is_perspective ? depth : 1), depth, 0};
    s->survey->normals[index] = gn_vec3_from_floats(hit->normal);
}

static uint32_t add_patch(const surveyor *s, const gn_hit *hit)
{
    set_patch(s, s->survey->patch_count, hit);
    return (uint32_t)s->survey->patch_count++;
}

typedef struct grid_point {
    size_t column, row;
} grid_point;

static size_t index_of(const surveyor *s, grid_point p)
{
    return p.row * s->columns + p.column;
}

static pixel pixel_of(const surveyor *s, grid_point p)
{
    return (pixel){(double)p.column * s->step.x, (double)p.row * s->step.y};
}

static void join(surveyor *s, grid_point a, grid_point b)
{
    bool is_a_seen = s->grid[index_of(s, a)] != GN_NONE;
    grid_point seen = is_a_seen ? a : b, other = is_a_seen ? b : a;
    gn_patch_pair pair = {s->grid[index_of(s, seen)], s->grid[index_of(s, other)]};
    if (pair.first == GN_NONE)
        return;
    if (pair.second == GN_NONE) {
        pair.second = add_patch(s, &s->hits[index_of(s, seen)]);
        s->gaps[s->gap_count++] = (gap){pixel_of(s, seen), pixel_of(s, other), pair.second};
    }
    s->survey->pairs[s->survey->pair_count++] = pair;
}

static gn_status trace_grid(surveyor *s)
{
    for (grid_point p = {0}; p.row < s->rows; p.row++)
        for (p.column = 0; p.column < s->columns; p.column++)
            s->rays[index_of(s, p)] = ray_through(s, pixel_of(s, p));
    GN_TRY(trace(s, s->columns * s->rows));
    for (grid_point p = {0}; p.row < s->rows; p.row++)
        for (p.column = 0; p.column < s->columns; p.column++) {
            const gn_hit *hit = &s->hits[index_of(s, p)];
            s->grid[index_of(s, p)] = is_seen(s, hit) ? add_patch(s, hit) : GN_NONE;
            if (p.column > 0)
                join(s, (grid_point){p.column - 1, p.row}, p);
            if (p.row > 0)
                join(s, (grid_point){p.column, p.row - 1}, p);
        }
    return GN_OK;
}

static pixel middle_of(const gap *g)
{
    return (pixel){(g->hit.x + g->miss.x) / 2, (g->hit.y + g->miss.y) / 2};
}

static gn_status halve_gaps(surveyor *s)
{
    for (size_t i = 0; i < s->gap_count; i++)
        s->rays[i] = ray_through(s, middle_of(&s->gaps[i]));
    GN_TRY(trace(s, s->gap_count));
    for (size_t i = 0; i < s->gap_count; i++) {
        gap *g = &s->gaps[i];
        if (is_seen(s, &s->hits[i])) {
            g->hit = middle_of(g);
            set_patch(s, g->patch, &s->hits[i]);
        } else {
            g->miss = middle_of(g);
        }
    }
    return GN_OK;
}

static gn_status run_survey(surveyor *s)
{
    gn_context *context = s->shadow->context;
    gn_view_survey *survey = s->survey;
    size_t points = s->columns * s->rows, pairs = 2 * points, patches = points + pairs;
    GN_TRY(GN_RESERVE(context, s->rays, pairs));
    GN_TRY(GN_RESERVE(context, s->hits, pairs));
    GN_TRY(GN_RESERVE(context, s->grid, points));
    GN_TRY(GN_RESERVE(context, s->gaps, pairs));
    GN_TRY(GN_RESERVE(context, survey->patches, patches));
    GN_TRY(GN_RESERVE(context, survey->normals, patches));
    GN_TRY(GN_RESERVE(context, survey->pairs, pairs));
    GN_TRY(GN_RESERVE(context, survey->slice, patches + 2 * pairs));
    GN_TRY(trace_grid(s));
    for (int i = 0; i < BISECTIONS && s->gap_count; i++)
        GN_TRY(halve_gaps(s));
    for (size_t i = 0; i < survey->patch_count; i++) {
        survey->nearest = fmin(survey->nearest, survey->patches[i].depth);
        survey->farthest = fmax(survey->farthest, survey->patches[i].depth);
    }
    return GN_OK;
}

gn_status gn_view_survey_take(const gn_shadow *shadow, const gn_view *view, gn_bounds limits,
                              gn_view_survey *survey)
{
    *survey = (gn_view_survey){.nearest = INFINITY, .is_perspective = view->camera.ortho == 0};
    double width = (double)view->width, height = (double)view->height;
    surveyor s = {.shadow = shadow, .lens = gn_view_lens(view), .limits = limits, .survey = survey};
    double columns = fmax(sqrt(GRID_RAYS * width / height), FEWEST_ACROSS);
    s.columns = gn_size_min((size_t)columns, GRID_RAYS / FEWEST_ACROSS);
    s.rows = GRID_RAYS / s.columns;
    s.step = (pixel){width / (double)(s.columns - 1), height / (double)(s.rows - 1)};

    gn_status status = run_survey(&s);
    gn_release(shadow->context, s.rays);
    gn_release(shadow->context, s.hits);
    gn_release(shadow->context, s.grid);
    gn_release(shadow->context, s.gaps);
    return status;
}

void gn_view_survey_release(gn_context *context, gn_view_survey *survey)
{
    gn_release(context, survey->patches);
    gn_release(context, survey->normals);
    gn_release(context, survey->pairs);
    gn_release(context, survey->slice);
}

/* A patch as a receiver. */
typedef struct probe {
    float position[3], normal[3];
    float visibility;
    float cosine; /* of the angle to the light */
} probe;

static gn_status trace_probes(const gn_shadow *shadow, const gn_view_survey *survey, probe *probes)
{
    gn_vec3 light = gn_vec3_from_floats(shadow->emitter.centre);
    for (size_t i = 0; i < survey->patch_count; i++) {
        const gn_patch *patch = &survey->patches[i];
        gn_vec3 toward = shadow->emitter.is_distant ? light : gn_vec3_sub(light, patch->centre);
        gn_vec3_to_floats(patch->centre, probes[i].position);
        gn_vec3_to_floats(survey->normals[i], probes[i].normal);
        probes[i].cosine = (float)gn_vec3_dot(survey->normals[i], gn_vec3_normalize(toward));
    }
    gn_receivers receivers = {.width = survey->patch_count,
                              .height = 1,
                              .positions = probes->position,
                              .position_stride = sizeof *probes,
                              .origin = shadow->world->origin,
                              .normals = probes->normal,
                              .normal_stride = sizeof *probes};
    gn_output output = {.values = &probes->visibility, .stride = sizeof *probes};
    gn_query query;
    GN_TRY(gn_query_prepare(shadow->world, &shadow->emitter, &receivers, &output, &query));
    return gn_context_cpu(shadow->context)->trace_hard(&query);
}

/* Whether a shadow's edge runs between two patches, and not just the outline of the nearer. */
static bool holds_edge(const gn_view_survey *survey, const probe *probes, gn_patch_pair pair)
{
    const probe *a = &probes[pair.first], *b = &probes[pair.second];
    if (a->cosine <= 0 || b->cosine <= 0 || a->visibility == b->visibility)
        return false;
    gn_vec3 step =
        gn_vec3_sub(survey->patches[pair.first].centre, survey->patches[pair.second].centre);
    double height = fmin(fabs(gn_vec3_dot(survey->normals[pair.first], step)),
                         fabs(gn_vec3_dot(survey->normals[pair.second], step)));
    return height <=
           2 * fmin(survey->patches[pair.first].radius, survey->patches[pair.second].radius);
}

/* A blur spoils pixels along every edge: fewer the farther off it is, and more where the light is
 * low. Edges that the grid misses crowd together with distance, which makes up for the first. */
static void weigh_patches(gn_view_survey *survey, const probe *probes)
{
    gn_patch *patches = survey->patches;
    double typical_depth = 0;
    for (size_t i = 0; i < survey->patch_count; i++)
        typical_depth += patches[i].depth / (double)survey->patch_count;
    for (size_t i = 0; i < survey->pair_count; i++) {
        gn_patch_pair pair = survey->pairs[i];
        double edges = holds_edge(survey, probes, pair);
        patches[pair.first].importance += edges;
        patches[pair.second].importance += edges;
    }
    for (size_t i = 0; i < survey->patch_count; i++) {
        if (survey->is_perspective)
            patches[i].importance *= typical_depth / fmax(patches[i].depth, survey->nearest);
        patches[i].importance += HIDDEN_EDGES;
        patches[i].importance *=
            probes[i].cosine > 0 ? 1 / fmax(probes[i].cosine, LOWEST_COSINE) : TURNED_AWAY;
    }
}

gn_status gn_view_survey_weigh(const gn_shadow *shadow, gn_view_survey *survey)
{
    probe *probes = gn_allocate(shadow->context, survey->patch_count, sizeof *probes);
    if (!probes)
        return GN_ERROR_MEMORY;
    gn_status status = trace_probes(shadow, survey, probes);
    if (status == GN_OK)
        weigh_patches(survey, probes);
    gn_release(shadow->context, probes);
    return status;
}

gn_body gn_view_survey_slice(gn_view_survey *survey, double from, double to)
{
    size_t count = 0;
    for (size_t i = 0; i < survey->patch_count; i++)
        if (survey->patches[i].depth >= from && survey->patches[i].depth <= to)
            survey->slice[count++] = survey->patches[i];
    for (size_t i = 0; i < 2 * survey->pair_count; i++) {
        const gn_patch *a = &survey->patches[survey->pairs[i / 2].first];
        const gn_patch *b = &survey->patches[survey->pairs[i / 2].second];
        double depth = i % 2 ? to : from;
        if ((a->depth < depth) == (b->depth < depth))
            continue;
        double t = (depth - a->depth) / (b->depth - a->depth);
        survey->slice[count++] =
            (gn_patch){gn_vec3_step(a->centre, gn_vec3_sub(b->centre, a->centre), t),
                       a->radius + t * (b->radius - a->radius), depth, 0};
    }
    return (gn_body){survey->slice, count};
}
