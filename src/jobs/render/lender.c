/* A sample takes the mean of the like centres among the nine round it, the nearest counting most.
 *
 * Through a small gap only a few of a sky's directions get in, and each would cast a band of its
 * own. So the centres in a square of 4 x 4 each take a different set, and are averaged over like
 * ones: interleaved sampling (Keller and Heidrich, 2001). */
#include "jobs/render/lender.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "jobs/holding.h"
#include "jobs/render/coarse.h"
#include "techniques/technique.h"

enum {
    WEAVE = 4,
    LEAST_WOVEN = 128, /* pixels a side: in a smaller picture the filter would show */
    REACH = WEAVE / 2  /* of the filter, whose two ends count half */
};

/* From one of a sky's directions to the next, in turns. The sets together are then one finer
 * spiral, and of the whole turns that could be added, 12 makes that the most even. */
#define STRAND_TURNS (12 + 1 - GN_GOLDEN_SECTION)

/* The filter moves a V by at most so many directions' worth, so that real edges stay sharp. */
#define MOST_DIRECTIONS_MOVED 5.0f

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
    const gn_shadow *woven; /* while the centres are smoothed */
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

static float spacing_at(const gn_loan_request *request, size_t pixel)
{
    const gn_lens *lens = request->lens;
    float depth = lens->is_perspective ? request->receivers->hits[pixel].distance : 1;
    return (float)gn_vec3_length(lens->down) * depth;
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
    size_t width = request->receivers->width;
    float spacing = spacing_at(request, pixel);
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

/* The directions of `ray` cost nothing to change, and ambient occlusion has no small gaps. */
static bool is_woven(const gn_lighting *lighting, size_t light, const gn_render_options *options)
{
    const gn_lamp *lamp = &lighting->lamps[light];
    return lamp->light.kind == GN_LIGHT_SKY && lamp->light.distance == 0 && !lamp->is_blurred &&
           lighting->technique.kind == GN_TECHNIQUE_RAY && !lighting->bake &&
           gn_size_min(options->width, options->height) >= LEAST_WOVEN;
}

bool gn_lender_serves(const gn_lighting *lighting, size_t light, const gn_render_options *options)
{
    return is_woven(lighting, light, options) ||
           (lighting->lamps[light].light.kind == GN_LIGHT_SKY && options->pixel_samples > 1 &&
            !lighting->bake);
}

size_t gn_lender_reach(const gn_lighting *lighting, const gn_render_options *options)
{
    for (size_t i = 0; i < lighting->count; i++)
        if (is_woven(lighting, i, options))
            return REACH;
    return 0;
}

/* Queries every WEAVE-th pixel across and down, from (x, y) on, with that strand's directions. */
static gn_status query_strand(const gn_loan_request *request, gn_shadow shadow, size_t x, size_t y)
{
    const gn_receivers *all = request->receivers;
    size_t width = all->width, first = y * width + x, point_size = sizeof *request->positions;
    static const uint8_t bayer[WEAVE][WEAVE] = {
        {0, 8, 2, 10}, {12, 4, 14, 6}, {3, 11, 1, 9}, {15, 7, 13, 5}};
    double strand = (bayer[(all->window.y + y) % WEAVE][x] + 0.5) / (WEAVE * WEAVE) - 0.5;
    shadow.emitter.shift[0] = (float)strand;
    shadow.emitter.shift[1] = (float)(strand * STRAND_TURNS);
    gn_receivers some = {.width = gn_divide_up(width - x, WEAVE),
                         .height = gn_divide_up(all->height - y, WEAVE),
                         .positions = request->positions[first],
                         .position_stride = WEAVE * point_size,
                         .position_row_stride = WEAVE * width * point_size,
                         .origin = all->origin,
                         .normals = all->normals + 3 * first,
                         .normal_stride = WEAVE * point_size,
                         .normal_row_stride = WEAVE * width * point_size,
                         .is_picture = true};
    uint32_t channels = request->output->channels;
    size_t stride = sizeof(float) * WEAVE * channels;
    gn_output output = {request->output->values + channels * first, channels, stride,
                        .row_stride = stride * width};
    return gn_shadow_query_into(&shadow, &some, &output);
}

static float open_share(const job *self, size_t pixel)
{
    return gn_sky_open_share(&self->woven->emitter, self->request->receivers->normals + 3 * pixel);
}

/* The weight of the centre `step` places along from the pixel, whose neighbour that is. */
static float tap_weight(const job *self, size_t pixel, size_t other, int step, float spacing)
{
    const gn_lent *centres = self->lender->centres;
    return gn_coarse_likeness(&centres[pixel].point, &centres[other].point, spacing) *
           (step == -REACH || step == REACH ? 0.5f : 1);
}

/* Sums V, and last the V of an open site. Their ratio is what is smoothed, so open sites stay
 * exact.
 */
static void smooth_across(void *data, size_t y, void *scratch)
{
    (void)scratch;
    const job *self = data;
    size_t width = self->request->receivers->width;
    for (size_t x = 0, pixel = y * width; x < width; x++, pixel++) {
        float spacing = spacing_at(self->request, pixel);
        gn_float4 sum = {0};
        for (int step = -REACH; step <= REACH && !is_hole(self->request, pixel); step++) {
            size_t other = pixel + (size_t)step;
            if (x + (size_t)step >= width || is_hole(self->request, other))
                continue;
            gn_float4 term = self->lender->centres[other].visibility;
            term[3] = open_share(self, other);
            sum += term * tap_weight(self, pixel, other, step, spacing);
        }
        self->lender->loans[pixel] = sum;
    }
}

static void smooth_down(void *data, size_t y, void *scratch)
{
    (void)scratch;
    const job *self = data;
    const gn_output *output = self->request->output;
    size_t width = self->request->receivers->width;
    float limit = MOST_DIRECTIONS_MOVED /
                  (float)gn_sky_sample_count(&self->woven->emitter, self->woven->technique.samples);
    for (size_t pixel = y * width; pixel < (y + 1) * width; pixel++) {
        float spacing = spacing_at(self->request, pixel);
        gn_float4 sum = {0};
        for (int step = -REACH; step <= REACH && !is_hole(self->request, pixel); step++) {
            size_t other = pixel + (size_t)step * width;
            if (y + (size_t)step < self->lender->height)
                sum += self->lender->loans[other] * tap_weight(self, pixel, other, step, spacing);
        }
        if (!(sum[3] > 0))
            continue;
        sum = sum / sum[3] * open_share(self, pixel);
        for (size_t channel = 0; channel < output->channels; channel++) {
            float *v = &output->values[pixel * output->channels + channel];
            *v = self->lender->centres[pixel].visibility[channel] =
                gn_lesser(gn_greater(sum[channel], *v - limit), *v + limit);
        }
        if (output->channels == 1)
            self->lender->centres[pixel].visibility =
                (gn_float4){output->values[pixel], output->values[pixel], output->values[pixel], 1};
    }
}

/* Each centre takes half of the directions, and so a square of them eight times as many. Bounced
 * light hides more noise, and then a quarter will do. */
static gn_status stock_woven(job self, const gn_shadow *shadow)
{
    const gn_receivers *all = self.request->receivers;
    gn_shadow woven = *shadow;
    woven.technique.samples =
        (uint32_t)gn_divide_up(woven.technique.samples, self.request->options->bounces ? 4 : 2);
    self.woven = &woven;
    for (size_t y = 0; y < WEAVE && y < all->height; y++)
        for (size_t x = 0; x < WEAVE && x < all->width; x++)
            GN_TRY(query_strand(self.request, woven, x, y));
    GN_TRY(each_row(&self, keep_row));
    GN_TRY(each_row(&self, smooth_across));
    return each_row(&self, smooth_down);
}

gn_status gn_lender_stock(gn_lender *lender, const gn_loan_request *request)
{
    const gn_receivers *receivers = request->receivers;
    size_t count = receivers->width * receivers->height;
    GN_TRY(GN_RESERVE(request->lighting->context, lender->centres, count));
    GN_TRY(GN_RESERVE(request->lighting->context, lender->loans, count));
    lender->window = receivers->window;
    lender->height = receivers->height;
    job self = {lender, .request = request};
    if (!is_woven(request->lighting, request->light, request->options)) {
        GN_TRY(query(request));
        return each_row(&self, keep_row);
    }
    gn_lease lease;
    GN_TRY(gn_lighting_lease(request->lighting, request->light, &lease));
    gn_status status = stock_woven(self, lease.shadow);
    gn_shadow_destroy(lease.own);
    return status;
}

gn_status gn_lender_lend(gn_lender *lender, const gn_loan_request *request)
{
    job self = {lender, .request = request};
    GN_TRY(each_row(&self, borrow_row));
    GN_TRY(query(request));
    return each_row(&self, pay_row);
}

void gn_lender_release(gn_context *context, gn_lender *lender)
{
    gn_release(context, lender->centres);
    gn_release(context, lender->loans);
}
