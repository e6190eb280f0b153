#include "gl/trace.h"

#include "device/planes.h"
#include "gl/operations.h"
#include "gl/settings.h"

/* A tile that needs more rounds than these has rays with little in common, which are cheaper alone.
 * A software renderer's limits also keep its shaders from being cut short. */
enum {
    MOST_HARD_ROUNDS = 64,
    MOST_SOFT_ROUNDS = 1024,
    MOST_SOFTWARE_ROUNDS = 128,
    MOST_TURNS = 1 << 20,
    MOST_SOFTWARE_TURNS = 12000
};

enum {
    SOFT_EFFORT = 8,
    LONE_SOFT_EFFORT = 64
};

typedef struct tracing {
    const gn_samples *samples; /* NULL for a light of no size */
    unsigned features;
    const struct gn_gl_planes *planes;
    uint32_t sky_directions;
} tracing;

/* The block in shaders/planes.glsl. */
typedef struct gn_gl_planes {
    float leeway[4];
    uint32_t count, padding[3];
    struct gn_gl_plane {
        float height[4], thickness, lowest, highest;
        uint32_t hides_eye;
    } planes[MOST_PLANES];
} gn_gl_planes;

_Static_assert(MOST_PLANES == GN_MAX_PLANES && FAN_SIZE == GN_BATCH, "see shaders/layout.h");

static void set_limits(const gn_gl *gl, gn_gl_settings *settings, const gn_samples *samples)
{
    settings->most_rounds = samples ? MOST_SOFT_ROUNDS : MOST_HARD_ROUNDS;
    settings->most_turns = MOST_TURNS;
    if (gl->is_software) {
        settings->most_rounds = MOST_SOFTWARE_ROUNDS;
        settings->most_turns = MOST_SOFTWARE_TURNS;
    }
    if (!samples)
        return;
    settings->term_count = samples->batch_count;
    settings->pattern_count = samples->pattern_count;
    settings->receivers_a_group = 1;
}

/* Each batch of samples is a term. */
static gn_status choose_term(gn_gl *gl, gn_gl_settings *settings, const gn_samples *samples,
                             uint32_t term)
{
    if (!samples)
        return GN_OK;
    if (term > 0)
        GN_TRY(gn_progress(gl->context, "light samples", (double)term / samples->batch_count));
    settings->term = term;
    settings->fan_size = (uint32_t)gn_size_min(samples->count - term * GN_BATCH, GN_BATCH);
    float points[GN_BATCH * GN_MAX_PATTERNS][2];
    size_t patterns = samples->pattern_count;
    for (size_t i = 0; i < GN_BATCH * patterns; i++) {
        const gn_sample_batch *batch =
            &samples->batches[i % patterns * samples->batch_count + term];
        points[i][0] = batch->a[i / patterns];
        points[i][1] = batch->b[i / patterns];
    }
    return gn_gl_fill(gl, GN_GL_STORAGE + STORAGE_SAMPLES, points,
                      GN_BATCH * patterns * sizeof *points);
}

/* The host never learns how many leftovers there are: every span that could hold some is dispatched
 * with the number of groups that the GPU counted, mostly none. A software renderer is asked, which
 * costs it nothing and often saves compiling the shader. */
static gn_status trace_alone(gn_gl *gl, const gn_gl_batch *batch, unsigned features, bool takes_all)
{
    if (!takes_all && gl->is_software && !gn_gl_tally_read(gl).leftover_count)
        return GN_OK;
    GN_TRY(gn_gl_use(gl, (gn_gl_shaders){"lone.comp", .features = features}));
    glUniform1i(1, takes_all);
    size_t groups = batch->tile_count * TILE_SIZE / batch->settings.receivers_a_group;
    for (size_t span = 0; span * SPAN_GROUPS < groups; span++) {
        glUniform1ui(0, (GLuint)(span * SPAN_GROUPS));
        if (takes_all)
            glDispatchCompute((GLuint)gn_size_min(groups - span * SPAN_GROUPS, SPAN_GROUPS), 1, 1);
        else
            glDispatchComputeIndirect(
                (GLintptr)(sizeof(gn_gl_tally) + span * 3 * sizeof(uint32_t)));
    }
    glMemoryBarrier(GN_GL_BATCH_BARRIERS);
    return GN_OK;
}

gn_status gn_gl_look_up_or_trace(gn_gl *gl, gn_gl_batch *batch, gn_gl_shaders lookup,
                                 const gn_samples *samples)
{
    unsigned features = gn_gl_features_of(batch->query.world) | (samples ? GN_GL_SOFT : 0);
    set_limits(gl, &batch->settings, samples);
    GN_TRY(gn_gl_batch_start(gl, batch));
    GN_TRY(gn_gl_batch_dispatch(gl, batch, lookup));
    for (uint32_t term = 0; term < (samples ? samples->batch_count : 1); term++) {
        GN_TRY(choose_term(gl, &batch->settings, samples, term));
        GN_TRY(gn_gl_batch_update(gl, batch));
        GN_TRY(trace_alone(gl, batch, features, false));
    }
    return GN_OK;
}

/* A height field is marched along each ray, which leaves a beam nothing to share. */
static bool goes_alone(unsigned features)
{
    return features & GN_GL_HEIGHTS;
}

static gn_status trace_term(gn_gl *gl, const gn_gl_batch *batch, unsigned features)
{
    GN_TRY(gn_gl_batch_start(gl, batch));
    if (!goes_alone(features))
        GN_TRY(gn_gl_batch_dispatch(gl, batch, (gn_gl_shaders){"tile.comp", .features = features}));
    GN_TRY(trace_alone(gl, batch, features & ~GN_GL_SHORT_RAYS, goes_alone(features)));
    glFlush();
    return GN_OK;
}

static gn_status trace_batch(gn_gl *gl, gn_gl_batch *batch, const void *data)
{
    const tracing *job = data;
    set_limits(gl, &batch->settings, job->samples);
    for (uint32_t term = 0; term < (job->samples ? job->samples->batch_count : 1); term++) {
        GN_TRY(choose_term(gl, &batch->settings, job->samples, term));
        GN_TRY(trace_term(gl, batch, job->features));
    }
    return GN_OK;
}

/* All receivers share a sky's directions, so each is a hard sun. */
static gn_status trace_sky_batch(gn_gl *gl, gn_gl_batch *batch, const void *data)
{
    const tracing *job = data;
    const gn_emitter *sky = batch->query.emitter;
    gn_gl_settings *settings = &batch->settings;
    set_limits(gl, settings, NULL);
    settings->term_count = job->sky_directions;
    for (settings->term = 0; settings->term < settings->term_count; settings->term++) {
        GN_TRY(gn_progress(gl->context, "light samples",
                           (double)settings->term / settings->term_count));
        gn_gl_settings_take_sky(settings, sky,
                                gn_sky_sample_at(sky, settings->term, settings->term_count));
        GN_TRY(trace_term(gl, batch, job->features));
    }
    return GN_OK;
}

static gn_status prepare(gn_gl *gl, const gn_query *query, const void *data)
{
    const tracing *job = data;
    if (job->planes)
        GN_TRY(gn_gl_fill(gl, GN_GL_BLOCK + BLOCK_PASS, job->planes, sizeof *job->planes));
    return gn_gl_world_load(gl, query->world, 0);
}

static gn_status trace(const gn_query *query, tracing job)
{
    job.features |= gn_gl_features_of(query->world);
    gn_gl_pass pass = {prepare, trace_batch, &job, .effort = 1};
    if (job.samples) {
        pass.effort = goes_alone(job.features) ? LONE_SOFT_EFFORT : SOFT_EFFORT;
        pass.has_terms = job.samples->batch_count > 1;
    }
    return gn_gl_each_batch(query, &pass);
}

gn_status gn_gl_trace_hard(const gn_query *query)
{
    return trace(query, (tracing){0});
}

gn_status gn_gl_trace_soft(const gn_query *query, const gn_samples *samples)
{
    return trace(query, (tracing){samples, .features = GN_GL_SOFT});
}

gn_status gn_gl_trace_sky(const gn_query *query, uint32_t samples)
{
    tracing job = {.features = gn_gl_features_of(query->world) |
                               (query->emitter->reach > 0 ? GN_GL_SHORT_RAYS : 0),
                   .sky_directions = gn_sky_sample_count(query->emitter, samples)};
    return gn_gl_each_batch(query,
                            &(gn_gl_pass){prepare, trace_sky_batch, &job, 1, .has_terms = true});
}

gn_status gn_gl_draw_planes(const gn_query *query, const gn_chart *chart, const gn_floor *floors,
                            size_t count)
{
    (void)chart;
    gn_leeway leeway = gn_leeway_of(query);
    gn_gl_planes block = {
        .leeway = {leeway.least, leeway.per_size, leeway.per_distance, leeway.per_square_distance}};
    for (size_t i = 0; i < count; i++) {
        gn_projector m;
        if (gn_projector_aim(query, &floors[i], &m))
            block.planes[block.count++] =
                (struct gn_gl_plane){{m.height[0], m.height[1], m.height[2], m.height[3]},
                                     m.thickness,
                                     m.lowest,
                                     m.highest,
                                     m.hides_eye};
    }
    return trace(query, (tracing){.features = GN_GL_PLANAR, .planes = &block});
}
