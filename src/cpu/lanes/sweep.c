/* Exact sun shadows on a raster's cell centres.
 *
 * The raster is cut into strips along the sun's rays, a cell wide, and across them into bands of
 * lines. Heights less the rays' slope are *levels*, and a ray keeps its level. A sweep from the
 * sun's side finds, for each band of a strip, a level above which no ray is blocked and one below
 * which all are. Such a sweep alone would lose thin things, so it only says which rays are in
 * doubt, and in which bands. There they are tested against every edge that they cross. */
#include "base/lanes.h"
#include "base/parallel.h"
#include "cpu/crossings.h"
#include "cpu/lanes/operations.h"

#define BAND GN_RELIEF_BAND
#define ROUNDING 0x1p-20 /* of a level, relative to the numbers that it is made from */
#define SLACK 1e-6       /* of a ray's place along a line, in cells */

/* Lines count toward the sun, from the one before the casters; x counts from their first cell. */
typedef struct sweep {
    gn_course course;
    const float *tops, *bottoms; /* line 0, x = 0 */
    ptrdiff_t width, bands;
    bool is_flat;
    ptrdiff_t reach;    /* in lines; rays are above all casters after that */
    double steep_slope; /* at least the rise for each line, within that reach */
    float rounding;

    /* The receivers. */
    ptrdiff_t first_line, last_line, first_x, words;
    const float *starts; /* at `first_line` */
    uint16_t *lit;
    ptrdiff_t start_stride, lit_stride;

    gn_crossings crossings;
    ptrdiff_t first_strip, strips;
    float *peaks;    /* by band and strip: the highest level in that band */
    float *ceilings; /* the highest in that band or beyond */
    float *floors;   /* for even and odd bands: all below is blocked in that band or beyond */
    uint32_t *doubts, *tests;
} sweep;

static ptrdiff_t least(ptrdiff_t a, ptrdiff_t b)
{
    return a < b ? a : b;
}

static ptrdiff_t most(ptrdiff_t a, ptrdiff_t b)
{
    return a > b ? a : b;
}

/* The strip of the ray from (line, x) is x less this. */
static ptrdiff_t strip_shift(const sweep *self, ptrdiff_t line)
{
    return (ptrdiff_t)ceil(self->course.drift * (double)line);
}

/* The cells of one line that matter to strip 0: three that its rays pass over, and two more that
 * edges or cells on the way to the next lines may reach. Some may be the same. */
typedef struct line_cells {
    ptrdiff_t under[3], beside[2];
    float to_peak, to_floor;
} line_cells;

static line_cells find_cells(const sweep *self, ptrdiff_t line)
{
    const gn_course *course = &self->course;
    double x = course->drift * (double)line, level = -course->slope * (double)line;
    double low = x, high = floor(x) + 2, spread = fabs(course->drift);
    double lowest = x, highest = high;
    if (self->is_flat) {
        low = x + 0.5 - SLACK;
        high = x + 1.5 + SLACK;
        lowest = low - spread / 2;
        highest = high + spread / 2;
        level += course->slope / 2;
    } else if (course->drift * course->diagonal < 0) {
        lowest = x - spread;
        highest = x + spread + 2;
    }
    return (line_cells){
        {(ptrdiff_t)floor(low), (ptrdiff_t)floor(low) + 1, (ptrdiff_t)floor(high)},
        {(ptrdiff_t)floor(lowest), (ptrdiff_t)floor(highest)},
        (float)level + self->rounding,
        self->bottoms ? -INFINITY : (float)(-self->steep_slope * (double)line) - self->rounding};
}

/* The strips that hold receivers within reach of a band, and some of its cells. */
static void find_strips(const sweep *self, ptrdiff_t band, const line_cells cells[BAND + 1],
                        ptrdiff_t *first, ptrdiff_t *end)
{
    ptrdiff_t near = strip_shift(self, least(self->last_line, (band + 1) * BAND));
    ptrdiff_t far = strip_shift(self, most(self->first_line, band * BAND - self->reach));
    *first =
        most(self->first_x - most(near, far), -most(cells[0].beside[1], cells[BAND].beside[1]));
    *end = least(self->first_x + self->words * GN_GROUP - least(near, far),
                 self->width - least(cells[0].beside[0], cells[BAND].beside[0]));
}

static void bound_band(const sweep *self, ptrdiff_t band)
{
    line_cells cells[BAND + 1];
    for (int i = 0; i <= BAND; i++)
        cells[i] = find_cells(self, band * BAND + i);
    ptrdiff_t first, end, strips = self->strips, stride = self->course.stride;
    find_strips(self, band, cells, &first, &end);
    float *peaks = self->peaks + band * strips, *ceilings = self->ceilings + band * strips;
    float *floors = self->floors + (band & 1) * strips;
    const float *floors_beyond = self->floors + (~band & 1) * strips;

    for (ptrdiff_t i = 0; i < strips; i += GN_LANES) {
        ptrdiff_t strip = self->first_strip + i;
        lanes peak = lanes_splat(-INFINITY), floor = lanes_load(floors_beyond + i);
        if (strip + GN_LANES > first && strip < end) {
            const float *tops = self->tops + band * BAND * stride + strip;
            for (const line_cells *line = cells; line <= cells + BAND; line++, tops += stride) {
                lanes a = lanes_load(tops + line->under[0]), b = lanes_load(tops + line->under[1]);
                lanes c = lanes_load(tops + line->under[2]);
                lanes highest = lanes_max3(lanes_max3(a, b, c), lanes_load(tops + line->beside[0]),
                                           lanes_load(tops + line->beside[1]));
                peak = lanes_max(peak, highest + line->to_peak);
                floor = lanes_max(floor, lanes_min3(a, b, c) + line->to_floor);
            }
        }
        lanes_store(peaks + i, peak);
        lanes_store(ceilings + i, lanes_max(peak, lanes_load(ceilings + strips + i)));
        lanes_store(floors + i, floor);
    }
}

/* Holes make NaN or minus infinity, and both lose to `highest`. */
GN_INLINE lane_mask meets_ground(const float *tops, const gn_crossing *crossing,
                                 const gn_crossing *end, lanes start)
{
    lanes highest = start;
    for (; crossing < end; crossing++) {
        lanes from = lanes_load(tops + crossing->from), to = lanes_load(tops + crossing->to);
        highest = lanes_max(from + (to - from) * crossing->weight - crossing->rise, highest);
    }
    return lanes_less(start, highest);
}

GN_INLINE lane_mask meets_foliage(const float *tops, const float *bottoms,
                                  const gn_crossing *crossing, const gn_crossing *end, lanes start)
{
    lanes deepest = {0};
    for (; crossing < end; crossing++) {
        lanes below_top = lanes_load(tops + crossing->from) - crossing->rise - start;
        lanes above_bottom = start - (lanes_load(bottoms + crossing->from) - crossing->last_rise);
        deepest = lanes_max(lanes_min(below_top, above_bottom), deepest);
    }
    return lanes_less(lanes_splat(0), deepest);
}

/* What the rays from one line share. */
typedef struct line_rays {
    const float *starts;
    uint16_t *lit;
    ptrdiff_t strip;  /* of the first ray, counted from `first_strip` */
    ptrdiff_t origin; /* the cell that its crossings count from */
    float to_level;
    const gn_crossing *first, *end; /* in the band at hand */
} line_rays;

/* A vector of rays is known by its line in a band, and its first ray's place in that line. */
GN_INLINE uint32_t vector_at(int line, ptrdiff_t place)
{
    return (uint32_t)place * BAND + (uint32_t)line;
}

GN_INLINE gn_bits lit_rays(const line_rays *line, size_t place)
{
    return line->lit[place / GN_GROUP] >> (GN_LANES == GN_GROUP ? 0 : place % GN_GROUP);
}

GN_INLINE void darken(const line_rays *line, size_t place, gn_bits rays)
{
    line->lit[place / GN_GROUP] &=
        (uint16_t) ~(rays << (GN_LANES == GN_GROUP ? 0 : place % GN_GROUP));
}

/* Darkens the rays that are under the floor, and lists the vectors with any under the ceiling. */
GN_INLINE size_t start_line(const sweep *self, ptrdiff_t number, const line_rays *line, int index,
                            uint32_t *doubts)
{
    ptrdiff_t band = most(number, 0) / BAND;
    const float *floors =
        self->floors + (number >= 0 && band % 2 == 0) * self->strips + line->strip;
    const float *ceilings = self->ceilings + band * self->strips + line->strip;
    float to_steep_level = (float)(-self->steep_slope * (double)number);
    ptrdiff_t drift = strip_shift(self, least(self->reach, self->bands * BAND - number));
    ptrdiff_t first = most(-most(drift, 0) - 2 - self->first_x, 0) / GN_LANES * GN_LANES;
    ptrdiff_t end =
        least(self->width - least(drift, 0) + 2 - self->first_x, self->words * GN_GROUP);
    size_t count = 0;
    for (ptrdiff_t place = first; place < end; place += GN_LANES) {
        lanes start = lanes_load(line->starts + place);
        gn_bits dark =
            mask_to_bits(lanes_at_most(start + to_steep_level, lanes_load(floors + place)), 0);
        gn_bits low =
            mask_to_bits(lanes_less(start + line->to_level, lanes_load(ceilings + place)), 0);
        doubts[count] = vector_at(index, place);
        count += (lit_rays(line, (size_t)place) & low & ~dark) != 0;
        darken(line, (size_t)place, dark);
    }
    return count;
}

/* Lists the vectors to test in a band, and keeps those that are in doubt beyond it. */
GN_INLINE size_t sift(const sweep *self, ptrdiff_t band, const line_rays lines[BAND],
                      uint32_t *restrict doubts, size_t *count, uint32_t *restrict tests)
{
    const float *peaks = self->peaks + band * self->strips;
    const float *beyond = self->ceilings + (band + 1) * self->strips;
    size_t kept = 0, tested = 0;
    for (size_t i = 0, end = *count; i < end; i++) {
        uint32_t vector = doubts[i], place = vector / BAND;
        const line_rays *line = &lines[vector % BAND];
        lanes level = lanes_load(line->starts + place) + line->to_level;
        gn_bits lit = lit_rays(line, place);
        tests[tested] = doubts[kept] = vector;
        tested += (lit & mask_to_bits(lanes_less(level, lanes_load(peaks + line->strip + place)),
                                      0)) != 0;
        kept += (lit &
                 mask_to_bits(lanes_less(level, lanes_load(beyond + line->strip + place)), 0)) != 0;
    }
    *count = kept;
    return tested;
}

GN_INLINE void test(const sweep *self, const line_rays lines[BAND], const uint32_t *tests,
                    size_t count, bool is_foliage)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t place = tests[i] / BAND;
        const line_rays *line = &lines[tests[i] % BAND];
        lanes start = lanes_load(line->starts + place);
        ptrdiff_t origin = line->origin + place;
        lane_mask blocked = is_foliage
                                ? meets_foliage(self->tops + origin, self->bottoms + origin,
                                                line->first, line->end, start)
                                : meets_ground(self->tops + origin, line->first, line->end, start);
        darken(line, place, mask_to_bits(blocked, 0));
    }
}

static line_rays find_rays(const sweep *self, ptrdiff_t line)
{
    return (line_rays){self->starts + (line - self->first_line) * self->start_stride,
                       self->lit + (line - self->first_line) * self->lit_stride,
                       self->first_x - strip_shift(self, line) - self->first_strip,
                       (line + self->crossings.first) * self->course.stride + self->first_x,
                       .to_level = (float)(-self->course.slope * (double)line)};
}

static const gn_crossing *find_step(const gn_crossings *crossings, ptrdiff_t step)
{
    return crossings->list +
           crossings
               ->starts[least(most(step, crossings->first), crossings->end) - crossings->first];
}

/* Shades a band's worth of lines, once all bands from theirs on have their bounds. The rays go from
 * band to band together, in lists, so that no branch depends on any one of them. */
static void shade_lines(const sweep *self, ptrdiff_t first_line)
{
    line_rays lines[BAND];
    int first = (int)most(self->first_line - first_line, 0);
    int end = (int)least(self->last_line + 1 - first_line, BAND);
    size_t count = 0;
    for (int i = first; i < end; i++) {
        lines[i] = find_rays(self, first_line + i);
        count += start_line(self, first_line + i, &lines[i], i, self->doubts + count);
    }
    ptrdiff_t last_band = (first_line + BAND + self->reach) / BAND;
    for (ptrdiff_t band = most(first_line, 0) / BAND; count && band <= last_band; band++) {
        size_t tested = sift(self, band, lines, self->doubts, &count, self->tests);
        for (int i = first; tested && i < end; i++) {
            lines[i].first = find_step(&self->crossings, band * BAND - first_line - i);
            lines[i].end = find_step(&self->crossings, (band + 1) * BAND - first_line - i);
        }
        if (self->bottoms)
            test(self, lines, self->tests, tested, true);
        else
            test(self, lines, self->tests, tested, false);
    }
}

/* Turns the casters so that the sun is ahead. */
static void face_sun(sweep *self, const gn_relief *casters, const gn_sweep *rays)
{
    int axis = gn_sweep_axis(rays);
    double ahead = gn_vec3_get(rays->toward, !axis), pace = fabs(ahead);
    ptrdiff_t length = (ptrdiff_t)casters->line_length[axis];
    ptrdiff_t line_zero = (ahead > 0 ? -1 : (ptrdiff_t)casters->size[!axis]) * length;
    self->course =
        (gn_course){gn_vec3_get(rays->toward, axis) / pace, rays->toward.z / pace,
                    rays->curve / (pace * pace), ahead > 0 ? 1 : -1, ahead > 0 ? length : -length};
    self->tops = casters->tops[axis] + line_zero;
    self->bottoms = casters->bottoms[axis] ? casters->bottoms[axis] + line_zero : NULL;
    self->width = (ptrdiff_t)casters->size[axis];
    self->bands = (ptrdiff_t)casters->size[!axis] / BAND + 1;
    self->is_flat = casters->is_flat;
}

/* Keeps the lines of receivers that are before the casters' end and within reach of them. */
static void place_receivers(sweep *self, const gn_sweep_pass *pass, const gn_sweep *rays)
{
    const gn_relief *casters = pass->casters, *receivers = pass->receivers;
    int axis = gn_sweep_axis(rays), sign = self->course.diagonal;
    ptrdiff_t lines = (ptrdiff_t)receivers->size[!axis];
    ptrdiff_t offset = (ptrdiff_t)receivers->first[!axis] - (ptrdiff_t)casters->first[!axis];
    ptrdiff_t own_first = sign > 0 ? offset + 1 : (ptrdiff_t)casters->size[!axis] - offset;
    ptrdiff_t own_last = own_first + sign * (lines - 1);
    self->first_line = most(least(own_first, own_last), -self->reach);
    self->last_line = least(most(own_first, own_last), (ptrdiff_t)casters->size[!axis]);
    self->first_x = (ptrdiff_t)receivers->first[axis] - (ptrdiff_t)casters->first[axis];
    self->words = (ptrdiff_t)gn_relief_line_words(receivers, axis);
    self->start_stride = sign * (ptrdiff_t)receivers->line_length[axis];
    self->lit_stride = sign * self->words;
    ptrdiff_t skipped = self->first_line <= self->last_line ? self->first_line - own_first : 0;
    self->starts = receivers->tops[axis] + skipped * self->start_stride;
    self->lit = rays->lit + skipped * self->lit_stride;
}

/* The most that one sweep needs of each. */
typedef struct room {
    size_t bands, strips, steps, vectors;
} room;

static room measure_room(const gn_sweep_pass *pass)
{
    const size_t *casters = pass->casters->size, *receivers = pass->receivers->size;
    size_t lines = casters[casters[1] > casters[0]] + 2 * (size_t)BAND;
    size_t strips = GN_GROUP * (gn_relief_line_words(pass->receivers, 0) +
                                gn_relief_line_words(pass->receivers, 1) + 1);
    return (room){lines / BAND, strips, lines + receivers[receivers[1] > receivers[0]],
                  strips / GN_LANES * BAND};
}

static void lay_out(sweep *self, room most_needed, void *scratch)
{
    ptrdiff_t near = strip_shift(self, self->last_line), far = strip_shift(self, self->first_line);
    ptrdiff_t spread = most(near, far) - least(near, far);
    self->first_strip = self->first_x - most(near, far);
    self->strips = (self->words + (spread + GN_GROUP - 1) / GN_GROUP) * GN_GROUP;
    self->bands = least(self->bands, (self->last_line + self->reach) / BAND + 1);
    self->floors = scratch;
    self->peaks = self->floors + 2 * self->strips;
    self->ceilings = self->peaks + self->bands * self->strips;
    for (ptrdiff_t i = 0; i < self->strips; i++)
        self->floors[(self->bands & 1) * self->strips + i] =
            self->ceilings[self->bands * self->strips + i] = -INFINITY;

    self->doubts = (uint32_t *)(self->ceilings + (self->bands + 1) * self->strips);
    self->tests = self->doubts + most_needed.vectors;
    gn_crossing *list = (gn_crossing *)(self->tests + most_needed.vectors);
    self->crossings = (gn_crossings){
        most(-self->last_line, 0), least(self->reach + 1, self->bands * BAND - self->first_line),
        list, (uint32_t *)(list + GN_MAX_STEP_CROSSINGS * most_needed.steps)};
    (self->is_flat ? gn_crossings_list_cells : gn_crossings_list_edges)(&self->course,
                                                                        &self->crossings);
}

static void run_sweep(void *data, size_t index, void *scratch)
{
    const gn_sweep_pass *pass = data;
    const gn_relief *casters = pass->casters, *receivers = pass->receivers;
    double relief = (double)casters->highest - receivers->lowest;
    if (!(relief > 0))
        return;
    sweep self;
    face_sun(&self, casters, &pass->sweeps[index]);
    const gn_course *course = &self.course;
    double reach = gn_sweep_reach(course->slope, course->curve, relief);
    self.reach = (ptrdiff_t)fmin(reach, INT32_MAX) + 2;
    self.steep_slope = course->slope + course->curve * (double)self.reach;
    place_receivers(&self, pass, &pass->sweeps[index]);
    if (self.first_line > self.last_line)
        return;

    lay_out(&self, measure_room(pass), scratch);
    double lines = (double)(self.bands * BAND - least(self.first_line, 0));
    self.rounding = (float)(ROUNDING * (fabsf(casters->highest) + fabsf(casters->lowest) +
                                        fabsf(receivers->lowest) + self.steep_slope * lines));
    for (ptrdiff_t band = self.bands - 1; (band + 1) * BAND > self.first_line; band--) {
        if (band >= 0)
            bound_band(&self, band);
        if (band * BAND <= self.last_line)
            shade_lines(&self, band * BAND);
    }
}

gn_status GN_TIERED(gn_sweep_relief)(const gn_sweep_pass *pass)
{
    room needed = measure_room(pass);
    size_t step_size = GN_MAX_STEP_CROSSINGS * sizeof(gn_crossing) + sizeof(uint32_t);
    gn_loop loop = {run_sweep, (void *)pass, pass->count,
                    .scratch_size = (2 * needed.bands + 3) * needed.strips * sizeof(float) +
                                    needed.steps * step_size +
                                    2 * needed.vectors * sizeof(uint32_t)};
    return gn_parallel_for(pass->context, &loop);
}
