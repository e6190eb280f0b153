/* A sample takes the mean of the like centres among the nine round it, the nearest counting most.
 */
#include "jobs/render/lender.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "jobs/render/coarse.h"

#define LEAST_LIKENESS 0.75f

/* Added to a centre's squared distance, in squared pixels, so that its weight stays finite. */
#define NEARNESS_FLOOR 0.01f

typedef struct gn_lent {
    gn_coarse_point point; /* a hole has no normal, and so is like nothing */
    gn_float4 visibility;  /* the fourth is 1 */
} gn_lent;

typedef struct job {
    const gn_lender *lender;
    const gn_loan_request *request;
} job;

static gn_coarse_point point_at(const gn_loan_request *request, size_t pixel)
{
    return (gn_coarse_point){gn_float4_load(request->positions[pixel]),
                             gn_float4_load(request->receivers->normals + 3 * pixel)};
}

static bool is_hole(const gn_loan_request *request, size_t pixel)
{
    return isnan(request->positions[pixel][0]);
}

static void keep_row(void *data, size_t y, void *scratch)
{
    (void)scratch;
    const job *self = data;
    const gn_loan_request *request = self->request;
    size_t width = request->receivers->width, channels = request->output->channels;
    for (size_t pixel = y * width; pixel < (y + 1) * width; pixel++) {
        const float *v = request->output->values + channels * pixel;
        gn_lent centre = {.visibility = {v[0], v[channels / 2], v[channels - 1], 1}};
        if (!is_hole(request, pixel))
            centre.point = point_at(request, pixel);
        self->lender->centres[pixel] = centre;
    }
}

/* The weighted sum about a centre, with the sum of the weights last. */
static gn_float4 sum_around(const job *self, size_t pixel, size_t x, size_t y)
{
    const gn_loan_request *request = self->request;
    const gn_lens *lens = request->lens;
    size_t width = request->receivers->width;
    float depth = lens->is_perspective ? request->receivers->hits[pixel].distance : 1;
    float spacing = (float)gn_vec3_length(lens->down) * depth;
    gn_coarse_point point = point_at(request, pixel);
    gn_float4 sum = {0};
    for (size_t row = y - (y > 0); row <= y + 1 && row < self->lender->height; row++)
        for (size_t column = x - (x > 0); column <= x + 1 && column < width; column++) {
            const gn_lent *centre = &self->lender->centres[row * width + column];
            float likeness = gn_coarse_likeness(&point, &centre->point, spacing);
            if (!(likeness >= LEAST_LIKENESS))
                continue;
            gn_float4 between = (centre->point.offset - point.offset) / spacing;
            sum += centre->visibility *
                   (likeness / (gn_float4_dot(between, between) + NEARNESS_FLOOR));
        }
    return sum;
}

static void borrow_row(void *data, size_t y, void *scratch)
{
    (void)scratch;
    const job *self = data;
    const gn_loan_request *request = self->request;
    size_t width = request->receivers->width;
    size_t centre_row = request->receivers->window.y - self->lender->window.y + y;
    for (size_t x = 0, pixel = y * width; x < width; x++, pixel++) {
        gn_float4 sum =
            is_hole(request, pixel) ? (gn_float4){0} : sum_around(self, pixel, x, centre_row);
        self->lender->loans[pixel] = sum;
        if (sum[3] > 0)
            request->positions[pixel][0] = NAN;
    }
}

static void pay_row(void *data, size_t y, void *scratch)
{
    (void)scratch;
    const job *self = data;
    const gn_output *output = self->request->output;
    size_t width = self->request->receivers->width;
    for (size_t pixel = y * width; pixel < (y + 1) * width; pixel++) {
        gn_float4 sum = self->lender->loans[pixel];
        for (size_t channel = 0; sum[3] > 0 && channel < output->channels; channel++)
            output->values[pixel * output->channels + channel] = sum[channel] / sum[3];
    }
}

static gn_status each_row(job *self, void (*body)(void *data, size_t y, void *scratch))
{
    gn_loop loop = {.body = body, .data = self, .count = self->request->receivers->height};
    return gn_parallel_for(self->request->lighting->context, &loop);
}

static gn_status query(const gn_loan_request *request)
{
    return gn_lighting_query_lamp(request->lighting, request->light, request->receivers,
                                  request->output);
}

gn_status gn_lender_stock(gn_lender *lender, const gn_loan_request *request)
{
    const gn_receivers *receivers = request->receivers;
    size_t count = receivers->width * receivers->height;
    GN_TRY(GN_RESERVE(request->lighting->context, lender->centres, count));
    GN_TRY(GN_RESERVE(request->lighting->context, lender->loans, count));
    lender->window = receivers->window;
    lender->height = receivers->height;
    GN_TRY(query(request));
    return each_row(&(job){lender, request}, keep_row);
}

gn_status gn_lender_lend(gn_lender *lender, const gn_loan_request *request)
{
    job self = {lender, request};
    GN_TRY(each_row(&self, borrow_row));
    GN_TRY(query(request));
    return each_row(&self, pay_row);
}

void gn_lender_release(gn_context *context, gn_lender *lender)
{
    gn_release(context, lender->centres);
    gn_release(context, lender->loans);
}
