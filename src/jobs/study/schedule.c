/* The sun takes nearly the same path on days of nearly the same declination. So with the days in
 * that order, each time of day (a slot) keeps its sun for as long as one position can stand for
 * all that it has met. A year then has the suns of about 85 days. */
#include "jobs/study/schedule.h"

#include "base/maths.h"
#include "base/memory.h"
#include "jobs/solar/calendar.h"

#include <stdlib.h>

#define MERGED_WITHIN 0.25 /* degrees */
#define JOULES_A_KWH 3.6e6
#define LONGEST_GAP 0.5 /* seconds between the steps of one spell */

typedef struct day {
    double declination;
    uint32_t first, end; /* moments */
} day;

/* The suns that a slot has met since it last changed, as a box of longitude and declination. */
typedef struct slot {
    uint32_t sun; /* or GN_NONE */
    gn_bounds box;
} slot;

typedef struct planner {
    const gn_period *period;
    gn_schedule *schedule;
    slot *slots;
    double slot_width, first_longitude; /* in radians */
} planner;

static double declination_of(gn_vec3 sun)
{
    return atan2(sun.z, hypot(sun.x, sun.y));
}

static int by_declination(const void *left, const void *right)
{
    const day *a = left, *b = right;
    if (a->declination != b->declination)
        return a->declination < b->declination ? -1 : 1;
    return a->first < b->first ? -1 : 1;
}

static size_t list_days(const gn_period *period, day *days)
{
    size_t count = 0;
    for (uint32_t first = 0, end; first < period->moment_count; first = end) {
        for (end = first + 1; end < period->moment_count; end++)
            if (period->moments[end].day != period->moments[first].day)
                break;
        days[count++] = (day){declination_of(period->moments[(first + end) / 2].sun), first, end};
    }
    if (period->spans_days)
        qsort(days, count, sizeof *days, by_declination);
    return count;
}

static uint32_t add_sun(planner *self, const gn_moment *moment, uint32_t slot_index)
{
    gn_schedule *schedule = self->schedule;
    schedule->suns[schedule->sun_count] = (gn_scheduled_sun){
        moment->sun, .slot = slot_index, .first_visit = (uint32_t)schedule->visit_count};
    return (uint32_t)schedule->sun_count++;
}

static uint32_t merge_sun(planner *self, const gn_moment *moment)
{
    double turned =
        remainder(atan2(moment->sun.y, moment->sun.x) - self->first_longitude, 2 * GN_PI);
    uint32_t index =
        (uint32_t)(lround(turned / self->slot_width) + (long)self->schedule->slot_count / 2);
    slot *current = &self->slots[index];
    gn_vec3 angles = {turned, declination_of(moment->sun), 0};
    gn_bounds box = gn_bounds_include(current->box, angles);
    if (current->sun == GN_NONE ||
        gn_vec3_length(gn_bounds_size(box)) > 2 * gn_radians(MERGED_WITHIN)) {
        *current = (slot){add_sun(self, moment, index), {angles, angles}};
        return current->sun;
    }
    current->box = box;
    gn_vec3 middle = gn_bounds_centre(box);
    double longitude = middle.x + self->first_longitude;
    self->schedule->suns[current->sun].position = gn_vec3_scale(
        (gn_vec3){cos(middle.y) * cos(longitude), cos(middle.y) * sin(longitude), sin(middle.y)},
        gn_vec3_length(moment->sun));
    return current->sun;
}

static void visit_day(planner *self, day visited)
{
    const gn_period *period = self->period;
    gn_schedule *schedule = self->schedule;
    const gn_moment *middle = &period->moments[(visited.first + visited.end) / 2];
    for (uint32_t i = visited.first; i < visited.end; i++) {
        const gn_moment *moment = &period->moments[i];
        uint32_t sun = period->spans_days ? merge_sun(self, moment) : add_sun(self, moment, 0);
        schedule->suns[sun].seconds += period->is_instant ? 1 : moment->seconds;
        schedule->suns[sun].energy += moment->seconds * moment->direct_irradiance / JOULES_A_KWH;
        bool ends_spell =
            i + 1 == visited.end || moment[1].start > moment->start + moment->seconds + LONGEST_GAP;
        schedule->visits[schedule->visit_count++] = (gn_visit_to_moment){
            i, sun, ends_spell, (float)(middle->clock + (moment->start - middle->start) / 3600)};
    }
}

/* Slots are a whole step wide, and one is centred on such a step's sun. */
static gn_status make_slots(gn_context *context, planner *self)
{
    const gn_moment *longest = self->period->moments;
    for (size_t i = 0; i < self->period->moment_count; i++)
        if (self->period->moments[i].seconds > longest->seconds)
            longest = &self->period->moments[i];
    self->slot_width = 2 * GN_PI * fmax(longest->seconds, 1) / GN_DAY;
    self->first_longitude = atan2(longest->sun.y, longest->sun.x);
    size_t count = self->schedule->slot_count = 2 * (size_t)ceil(GN_PI / self->slot_width) + 1;
    self->slots = gn_allocate(context, count, sizeof *self->slots);
    for (size_t i = 0; self->slots && i < count; i++)
        self->slots[i] = (slot){GN_NONE, gn_bounds_empty()};
    return self->slots ? GN_OK : GN_ERROR_MEMORY;
}

gn_status gn_schedule_plan(gn_context *context, const gn_period *period, gn_schedule *schedule)
{
    size_t count = period->moment_count;
    *schedule = (gn_schedule){.slot_count = 1};
    schedule->suns = gn_allocate(context, count, sizeof *schedule->suns);
    schedule->visits =
        schedule->suns ? gn_allocate(context, count, sizeof *schedule->visits) : NULL;
    day *days = schedule->visits ? gn_allocate(context, count, sizeof *days) : NULL;
    planner self = {.period = period, .schedule = schedule};
    gn_status status = days ? GN_OK : GN_ERROR_MEMORY;
    if (status == GN_OK && period->spans_days && count)
        status = make_slots(context, &self);
    for (size_t i = 0, day_count = status == GN_OK ? list_days(period, days) : 0; i < day_count;
         i++)
        visit_day(&self, days[i]);
    gn_release(context, self.slots);
    gn_release(context, days);
    return status;
}

void gn_schedule_release(gn_context *context, gn_schedule *schedule)
{
    gn_release(context, schedule->suns);
    gn_release(context, schedule->visits);
}
