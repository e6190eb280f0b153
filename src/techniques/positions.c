/* All receivers share the positions, so a sphere cannot be sampled by the disc that each one sees.
 * Its positions fill the ball instead, with the density 1 / sqrt(1 - r^2) that looks like an even
 * disc from every side: that of a sphere in four dimensions with one coordinate dropped. */
#include "techniques/positions.h"

#include "base/memory.h"
#include "base/parallel.h"

/* Prepared positions are kept within a budget that grows with the scene, as each one's size does.
 */
#define KEPT_BYTES_A_TRIANGLE 128.0
#define LEAST_KEPT_BYTES 0x1p28
#define MOST_KEPT_BYTES 0x1p31

/* Of a distance in an account's unit. It keeps weights finite on the light itself. */
#define LEAST_SQUARE 0x1p-60f

/* Turns, from one position to the next, of the angle that sets its depth in a ball. */
#define DEPTH_STEP 0.41421356237309505

enum {
    BLOCK_SIZE = 1 << 14 /* receivers */
};

static gn_vec3 combine(const gn_vec3 axes[3], double a, double b, double c)
{
    return gn_vec3_step(gn_vec3_step(gn_vec3_scale(axes[0], a), axes[1], b), axes[2], c);
}

/* The disc's areas become solid angles, by 1 - cos(angle) = (a^2 + b^2) x the cap's height. */
static gn_vec3 toward_cap(const gn_emitter *light, double a, double b)
{
    gn_vec3 axes[3] = {[2] = gn_vec3_normalize(gn_vec3_from_floats(light->centre))};
    gn_vec3_basis(axes[2], &axes[0], &axes[1]);
    double drop = (a * a + b * b) * light->cap_height;
    double spread = sqrt(light->cap_height * (2 - drop));
    return combine(axes, a * spread, b * spread, 1 - drop);
}

/* The pattern is at its most even from the scene's middle. */
static gn_vec3 within_ball(const gn_shadow *shadow, double a, double b, uint32_t index)
{
    const gn_world *world = shadow->world;
    gn_vec3 axes[3] = {[2] = {0, 0, 1}};
    gn_vec3 away = gn_vec3_sub(shadow->light.position, gn_bounds_centre(world->bounds));
    if (gn_vec3_length(away) > 0)
        axes[2] = gn_vec3_normalize(away);
    gn_vec3_basis(axes[2], &axes[0], &axes[1]);
    double depth = sqrt(fmax(1 - a * a - b * b, 0)) * cos(2 * GN_PI * DEPTH_STEP * (index + 0.5));
    return gn_vec3_scale(combine(axes, a, b, depth), shadow->emitter.radius);
}

static gn_vec3 place(const gn_positions *positions, uint32_t index)
{
    const gn_emitter *light = &positions->shadow->emitter;
    gn_vec3 centre = gn_vec3_from_floats(light->centre);
    if (light->shape == GN_EMITTER_SKY)
        return gn_vec3_from_floats(gn_sky_sample_at(light, index, positions->count).direction);
    if (positions->count == 1)
        return centre;

    /* The middle pattern has each point in the middle of its ring or column. */
    const gn_samples *samples = &positions->samples;
    const gn_sample_batch *batch =
        &samples->batches[samples->pattern_count / 2 * samples->batch_count + index / GN_BATCH];
    double a = batch->a[index % GN_BATCH], b = batch->b[index % GN_BATCH];
    if (light->shape == GN_EMITTER_CAP)
        return toward_cap(light, a, b);
    if (light->shape == GN_EMITTER_SPHERE)
        return gn_vec3_add(centre, within_ball(positions->shadow, a, b, index));
    centre = gn_vec3_step(centre, gn_vec3_from_floats(light->axes[0]), a);
    return gn_vec3_step(centre, gn_vec3_from_floats(light->axes[1]), b);
}

gn_emitter gn_positions_get(const gn_positions *positions, uint32_t index)
{
    gn_emitter position = positions->shadow->emitter;
    position.shape = GN_EMITTER_POINT;
    position.radius = position.cap_height = 0;
    memset(position.axes, 0, sizeof position.axes);
    gn_vec3_to_floats(place(positions, index), position.centre);
    return position;
}

void *gn_positions_state(const gn_positions *positions, uint32_t index)
{
    return positions->states + index * positions->method->state_size;
}

static gn_status report(const gn_positions *positions, uint32_t done)
{
    if (positions->count == 1)
        return GN_OK;
    return gn_progress(positions->shadow->context, "light samples",
                       (double)done / positions->count);
}

gn_status gn_positions_prepare(const gn_shadow *shadow, const gn_hard_method *method,
                               gn_positions *positions)
{
    gn_context *context = shadow->context;
    gn_emitter_shape shape = shadow->emitter.shape;
    *positions = (gn_positions){shadow, method,
                                .count = shape == GN_EMITTER_POINT ? 1 : shadow->technique.samples};
    if (positions->count > 1 && shape != GN_EMITTER_SKY)
        GN_TRY(gn_samples_create(context, shape != GN_EMITTER_RECT, positions->count,
                                 &positions->samples));
    positions->states = gn_allocate_zeroed(context, positions->count, method->state_size);
    if (!positions->states)
        return GN_ERROR_MEMORY;

    /* Other threads' allocations blur this count, which changes what is kept but no result. */
    double budget = KEPT_BYTES_A_TRIANGLE * (double)shadow->world->triangle_count;
    double limit =
        (double)gn_context_memory(context) + fmin(fmax(budget, LEAST_KEPT_BYTES), MOST_KEPT_BYTES);
    do {
        uint32_t index = positions->kept_count++;
        gn_emitter position = gn_positions_get(positions, index);
        GN_TRY(report(positions, index));
        GN_TRY(method->prepare(shadow, &position, gn_positions_state(positions, index)));
    } while (positions->kept_count < positions->count &&
             (double)gn_context_memory(context) < limit);
    return report(positions, positions->count);
}

void gn_positions_release(gn_positions *positions)
{
    if (!positions->shadow)
        return;
    gn_context *context = positions->shadow->context;
    for (uint32_t i = 0; i < positions->kept_count; i++)
        positions->method->release(context, gn_positions_state(positions, i));
    gn_release(context, positions->states);
    gn_release(context, positions->samples.batches);
}

static gn_status query_position(const gn_positions *positions, uint32_t index, gn_query query,
                                void *data)
{
    const gn_hard_method *method = positions->method;
    gn_emitter position = gn_positions_get(positions, index);
    query.emitter = &position;
    if (index < positions->kept_count)
        return method->query(gn_positions_state(positions, index), &query, data);

    gn_context *context = positions->shadow->context;
    void *state = gn_allocate_zeroed(context, 1, method->state_size);
    if (!state)
        return GN_ERROR_MEMORY;
    gn_status status = method->prepare(positions->shadow, &position, state);
    if (status == GN_OK)
        status = method->query(state, &query, data);
    method->release(context, state);
    gn_release(context, state);
    return status;
}

/* What a group of receivers has had of a light whose positions do not count alike. */
typedef struct account {
    gn_group normal[3], place[3]; /* the place is zero under a distant light */
    gn_group unit;                /* makes distances to the light about 1, so weights fit floats */
    gn_group weight;              /* of the positions so far */
    gn_group least;               /* of their V: 1 for a hole */
} account;

typedef struct tally {
    const gn_query *query;
    size_t count, channels;
    float *sum, *latest; /* with room for whole groups */
    uint32_t terms;
    account *accounts; /* NULL if all positions count alike */
    float position[3]; /* the latest */
    float weight;      /* of that */
} tally;

/* Of unit length. Where there is none, a sky's receiver faces up, and any other gets zero. */
static gn_vec3 normal_of(const gn_query *query, size_t index)
{
    const gn_receivers *r = &query->receivers;
    float xyz[3] = {0};
    if (r->normals)
        memcpy(xyz,
               gn_element(r->normals, r->normal_stride, r->normal_row_stride, index % r->width,
                          index / r->width),
               sizeof xyz);
    gn_vec3 normal = gn_vec3_from_floats(xyz);
    if (isnormal(gn_vec3_dot(normal, normal)))
        return gn_vec3_normalize(normal);
    return query->emitter->shape == GN_EMITTER_SKY ? gn_vec3_from_floats(query->emitter->centre)
                                                   : (gn_vec3){0, 0, 0};
}

static void open_account(const tally *job, size_t index)
{
    const gn_query *query = job->query;
    const gn_emitter *light = query->emitter;
    const gn_receivers *r = &query->receivers;
    gn_vec3 place = {0, 0, 0}, normal = normal_of(query, index);
    double reach = 1;
    if (!light->is_distant) {
        float xyz[3];
        gn_query_read_position(query, index % r->width, index / r->width, xyz);
        place = gn_vec3_step(gn_vec3_from_floats(xyz), query->to_local, r->positions ? 1 : 0);
        reach = gn_vec3_length(gn_vec3_sub(gn_vec3_from_floats(light->centre), place)) +
                light->radius + gn_vec3_length(gn_vec3_from_floats(light->axes[0])) +
                gn_vec3_length(gn_vec3_from_floats(light->axes[1]));
    }
    account *group = &job->accounts[index / GN_GROUP];
    size_t member = index % GN_GROUP;
    for (int axis = 0; axis < 3; axis++) {
        group->normal[axis].at[member] = (float)gn_vec3_get(normal, axis);
        group->place[axis].at[member] = (float)gn_vec3_get(place, axis);
    }
    group->unit.at[member] = (float)(1 / reach);
    group->least.at[member] = 1;
}

static void open_block(void *data, size_t block, void *scratch)
{
    (void)scratch;
    const tally *job = data;
    for (size_t i = block * BLOCK_SIZE; i < gn_size_min((block + 1) * BLOCK_SIZE, job->count); i++)
        open_account(job, i);
}

/* The irradiance that the latest position would give receivers, each up to a factor of its own. */
GN_INLINE lanes weights_of(const tally *job, const account *group, int part)
{
    gn_emitter_shape shape = job->query->emitter->shape;
    const lanes zero = {0};
    lanes3 normal = lanes3_load(group->normal, part);
    lanes3 toward =
        lanes3_scale(lanes3_sub(lanes3_splat(job->position), lanes3_load(group->place, part)),
                     lanes_load(group->unit.at + part));
    lanes nearness = 1 / lanes_sqrt(lanes3_dot(toward, toward) + LEAST_SQUARE);
    lanes weight = lanes_select(lanes_less(zero, lanes3_magnitude(normal)),
                                lanes3_dot(normal, toward) * nearness, lanes_splat(1));
    if (shape == GN_EMITTER_RECT || shape == GN_EMITTER_DISC)
        weight *= nearness * nearness * nearness;
    return lanes_select(lanes_less(zero, weight), weight * job->weight, zero);
}

/* Channels lie side by side, so with three of them a group's values are taken one by one. */
GN_INLINE void add_weighted(const tally *job, size_t first, int part)
{
    account *group = &job->accounts[first / GN_GROUP];
    lanes weights = weights_of(job, group, part), least = lanes_load(group->least.at + part);
    size_t start = (first + (size_t)part) * job->channels;
    float *sum = job->sum + start;
    const float *latest = job->latest + start;
    if (job->channels == 1) {
        lanes_store(sum, lanes_load(sum) + weights * lanes_load(latest));
        least = lanes_min(lanes_load(latest), least);
    } else {
        for (int k = 0; k < 3 * GN_LANES; k++) {
            sum[k] += weights[k / 3] * latest[k];
            least[k / 3] = latest[k] < least[k / 3] ? latest[k] : least[k / 3];
        }
    }
    lanes_store(group->least.at + part, least);
    lanes_store(group->weight.at + part, lanes_load(group->weight.at + part) + weights);
}

static void add_block(void *data, size_t block, void *scratch)
{
    (void)scratch;
    const tally job = *(const tally *)data; /* a copy, which stores to the sums cannot change */
    size_t first = block * BLOCK_SIZE, end = gn_size_min(first + BLOCK_SIZE, job.count);
    if (!job.accounts) {
        for (size_t k = first * job.channels; k < end * job.channels; k += GN_LANES)
            lanes_store(job.sum + k, lanes_load(job.sum + k) + lanes_load(job.latest + k));
        return;
    }
    for (; first < end; first += GN_GROUP)
        GN_EACH_PART (part)
            add_weighted(&job, first, part);
}

static float result_of(const tally *job, size_t index, size_t channel)
{
    float sum = job->sum[index * job->channels + channel % job->channels];
    if (!job->accounts)
        return sum / (float)job->terms;
    const account *group = &job->accounts[index / GN_GROUP];
    size_t member = index % GN_GROUP;
    if (group->least.at[member] == 1)
        return 1;
    float mean = group->weight.at[member] > 0 ? sum / group->weight.at[member] : 0;
    if (job->query->emitter->shape != GN_EMITTER_SKY)
        return mean;
    const gn_group *normal = group->normal;
    return mean * gn_sky_open_share(
                      job->query->emitter,
                      (float[]){normal[0].at[member], normal[1].at[member], normal[2].at[member]});
}

static void write_block(void *data, size_t block, void *scratch)
{
    (void)scratch;
    const tally *job = data;
    const gn_output *out = &job->query->output;
    size_t width = job->query->receivers.width;
    size_t end = gn_size_min((block + 1) * BLOCK_SIZE, job->count);
    for (size_t i = block * BLOCK_SIZE; i < end; i++) {
        char *element = (char *)out->values + i / width * out->row_stride + i % width * out->stride;
        for (size_t channel = 0; channel < out->channels; channel++) {
            float mean = result_of(job, i, channel);
            memcpy(element + channel * sizeof mean, &mean, sizeof mean);
        }
    }
}

static gn_status average(const gn_positions *positions, tally *job, void *data)
{
    gn_context *context = positions->shadow->context;
    const gn_emitter *light = job->query->emitter;
    gn_query hard = *job->query;
    size_t stride = job->channels * sizeof(float);
    hard.output = (gn_output){job->latest, (uint32_t)job->channels, stride,
                              .row_stride = hard.receivers.width * stride};
    gn_loop loop = {open_block, job, .count = gn_divide_up(job->count, BLOCK_SIZE)};
    if (job->accounts)
        GN_TRY(gn_parallel_for(context, &loop));
    loop.body = add_block;
    for (; job->terms < positions->count; job->terms++) {
        GN_TRY(report(positions, job->terms));
        GN_TRY(query_position(positions, job->terms, hard, data));
        gn_vec3_to_floats(place(positions, job->terms), job->position);
        job->weight = light->shape == GN_EMITTER_SKY
                          ? gn_sky_sample_at(light, job->terms, positions->count).weight
                          : 1;
        GN_TRY(gn_parallel_for(context, &loop));
    }
    loop.body = write_block;
    GN_TRY(gn_parallel_for(context, &loop));
    return report(positions, positions->count);
}

/* The device keeps the sum itself. */
static gn_status average_on_device(const gn_positions *positions, gn_query query, void *data)
{
    gn_term *term = &query.term;
    *term = (gn_term){0, positions->count,
                      .sky = query.emitter->shape == GN_EMITTER_SKY ? query.emitter : NULL};
    for (; term->index < term->count; term->index++) {
        if (term->sky)
            term->sample = gn_sky_sample_at(term->sky, term->index, term->count);
        GN_TRY(report(positions, term->index));
        GN_TRY(query_position(positions, term->index, query, data));
    }
    return report(positions, positions->count);
}

gn_status gn_positions_query(const gn_positions *positions, const gn_query *query, void *data)
{
    bool is_sky = query->emitter->shape == GN_EMITTER_SKY;
    if (positions->count == 1 && !is_sky)
        return query_position(positions, 0, *query, data);
    if (query->on_device)
        return average_on_device(positions, *query, data);

    gn_context *context = positions->shadow->context;
    bool has_color = query->world->needs & (GN_CAN_TRANSMIT | GN_CAN_SMOKE);
    tally job = {query, query->receivers.width * query->receivers.height,
                 .channels = has_color ? query->output.channels : 1};
    size_t groups = gn_divide_up(job.count, GN_GROUP);
    job.sum = gn_allocate_zeroed(context, groups, 2 * job.channels * sizeof(gn_group));
    if (!job.sum)
        return GN_ERROR_MEMORY;
    job.latest = job.sum + groups * GN_GROUP * job.channels;
    gn_status status = GN_OK;
    if (is_sky || query->output.is_weighted) {
        job.accounts = gn_allocate_zeroed(context, groups, sizeof *job.accounts);
        status = job.accounts ? GN_OK : GN_ERROR_MEMORY;
    }
    if (status == GN_OK)
        status = average(positions, &job, data);
    gn_release(context, job.accounts);
    gn_release(context, job.sum);
    return status;
}
