/* Each technique has one key, its dial, that buys a lower error with more time: the size of a map,
 * and otherwise the samples on the light. A climb gallops along the dial to the limit, and then
 * bisects. The other keys of `map` are changed one at a time, with a short climb after each, for as
 * long as that helps. A climb is given up as soon as it cannot win, which is what most do at once.
 */
#include "jobs/advise/search.h"

#include "jobs/advise/work.h"

#include <math.h>
#include <string.h>

enum {
    STEPS_PER_OCTAVE = 8,
    MOST_ROUNDS = 3,
    MOST_SHARED_POSITIONS = 256
};

/* A first run pays for fresh pages, and may take up to this many times as long as the next. */
#define COLD_RATIO 3.0

/* No dial is turned further up if as cheap a spec has this many times less error. */
#define OUTCLASSED 3.0

/* Changing a map's keys gains about this much at most. */
#define MOST_GAIN 4.0

typedef enum turn {
    TURN_UP,
    TURN_DOWN,
    GIVE_UP
} turn;

typedef struct dial {
    size_t offset;
    int lowest, highest; /* steps */
} dial;

typedef struct search {
    gn_trials *trials;
    gn_light_traits lights;
    bool keeps_soft;
    double allowance_ms; /* the time of all runs, at which the search stops refining */
} search;

/* 1 to 8, and then eight even steps to each doubling: 9, 10, ... 16, 18, 20, ... */
static uint32_t value_at(int step)
{
    int above = step + 1 - STEPS_PER_OCTAVE;
    return above < 0 ? (uint32_t)step + 1
                     : (uint32_t)(STEPS_PER_OCTAVE + above % STEPS_PER_OCTAVE)
                           << above / STEPS_PER_OCTAVE;
}

static int step_of(double value)
{
    int step = 0;
    while (value_at(step + 1) <= value)
        step++;
    return step;
}

static uint32_t key_at(const gn_technique *technique, size_t offset)
{
    uint32_t value;
    memcpy(&value, (const char *)technique + offset, sizeof value);
    return value;
}

static void set_key(gn_technique *technique, size_t offset, uint32_t value)
{
    memcpy((char *)technique + offset, &value, sizeof value);
}

static dial dial_of(const search *s, gn_technique_kind kind)
{
    if (kind == GN_TECHNIQUE_MAP || kind == GN_TECHNIQUE_DEEP)
        return (dial){offsetof(gn_technique, size), step_of(128),
                      step_of(kind == GN_TECHNIQUE_MAP ? 8192 : 4096)};
    uint32_t most =
        kind == GN_TECHNIQUE_RAY ? s->trials->rig.truth_technique.samples : MOST_SHARED_POSITIONS;
    int lowest =
        s->trials->counsel->options->needs & GN_NEED_MOTION_BLUR ? step_of(GN_FEWEST_INSTANTS) : 0;
    return (dial){offsetof(gn_technique, samples), lowest,
                  s->lights.has_size ? step_of(fmax(most, value_at(lowest))) : lowest};
}

/* The best of some kinds, if it meets all limits. */
static const gn_trial *leader_of(const gn_trials *trials, uint32_t kinds)
{
    const gn_trial *best = gn_trials_best(trials, kinds);
    return best && gn_trial_strain(trials, best) <= 1 ? best : NULL;
}

static bool is_outclassed(const gn_trials *trials, const gn_trial *trial)
{
    for (const gn_trial *other = trials->list; other < trials->list + trials->count; other++)
        if (other->runs && OUTCLASSED * other->error <= trial->error &&
            gn_trial_cost(trials, other) <= gn_trial_cost(trials, trial) &&
            gn_trial_load(trials, other) <= 1)
            return true;
    return false;
}

/* A spec that is over the limits, and no nearer to the truth than one within them, will only get
 * worse. Maps are held to the best map alone, since other keys may yet make up the difference. */
static gn_status judge_within_budget(gn_trials *trials, gn_trial *trial, turn *next)
{
    bool is_map = trial->technique.kind == GN_TECHNIQUE_MAP;
    const gn_trial *rival =
        leader_of(trials, is_map ? GN_KIND_BIT(GN_TECHNIQUE_MAP) : GN_ALL_KINDS);
    bool may_win = !rival || trial->error < rival->error;
    double budget_ms = trials->limits->budget_ms;
    if (may_win && trial->ms < COLD_RATIO * budget_ms)
        GN_TRY(gn_trials_repeat(trials, trial, budget_ms));
    if (gn_trial_load(trials, trial) > 1)
        *next = may_win ? TURN_DOWN : GIVE_UP;
    else
        *next = is_outclassed(trials, trial) ? GIVE_UP : TURN_UP;
    return GN_OK;
}

/* A spec that is still too far from the truth, and already as dear as the leader, cannot win. */
static gn_status judge_within_error(gn_trials *trials, gn_trial *trial, turn *next)
{
    const gn_trial *leader = leader_of(trials, GN_ALL_KINDS);
    bool is_right = trial->error <= trials->limits->max_error;
    if (leader && trial->ms < COLD_RATIO * leader->ms)
        GN_TRY(gn_trials_repeat(trials, trial, is_right ? 0 : leader->ms));
    bool is_too_dear = gn_trial_load(trials, trial) > 1 ||
                       (leader && gn_trial_cost(trials, trial) >= gn_trial_cost(trials, leader));
    if (is_right || (is_too_dear && !leader))
        *next = TURN_DOWN;
    else
        *next = is_too_dear ? GIVE_UP : TURN_UP;
    return GN_OK;
}

static gn_status try_step(const search *s, gn_technique technique, int step, turn *next)
{
    gn_trials *trials = s->trials;
    GN_TRY(gn_progress(trials->rig.context, "advise",
                       trials->spent_ms / (trials->spent_ms + 10 * trials->rig.truth_ms)));
    set_key(&technique, dial_of(s, technique.kind).offset, value_at(step));
    gn_trial *trial;
    GN_TRY(gn_trials_try(trials, &technique, &trial));
    *next = GIVE_UP;
    if (!trial->runs)
        return GN_OK;
    return (trials->limits->max_error > 0 ? judge_within_error : judge_within_budget)(trials, trial,
                                                                                      next);
}

static int clamp_step(int step, int low, int high)
{
    step = step < low ? low : step;
    return step > high ? high : step;
}

/* Starts from the dial's value in `technique`. The limit lies between the steps `below` and
 * `above`, which at first are just off the ends of the dial. */
static gn_status climb(const search *s, const gn_technique *technique, int stride)
{
    dial d = dial_of(s, technique->kind);
    int below = d.lowest - 1, above = d.highest + 1;
    int step = step_of(key_at(technique, d.offset));
    while (above - below > 1 && s->trials->count < GN_MAX_TRIALS) {
        step = clamp_step(step, below + 1, above - 1);
        turn next;
        GN_TRY(try_step(s, *technique, step, &next));
        if (next == GIVE_UP)
            break;
        *(next == TURN_UP ? &below : &above) = step;
        if (below >= d.lowest && above <= d.highest)
            step = (below + above) / 2;
        else
            step += next == TURN_UP ? stride : -stride;
        stride = clamp_step(2 * stride, 1, STEPS_PER_OCTAVE);
    }
    return GN_OK;
}

static gn_status climb_from(const search *s, const char *spec)
{
    gn_technique technique;
    GN_TRY(gn_technique_parse(s->trials->rig.context, spec, &technique));
    if (!gn_counsel_keeps(s->trials->counsel, technique.kind))
        return GN_OK;
    return climb(s, &technique, STEPS_PER_OCTAVE);
}

/* From keys that often win and, if those are too dear at any size, from the cheapest. */
static gn_status start_maps(const search *s)
{
    if (!s->keeps_soft)
        GN_TRY(climb_from(s, "map:size=1024:cascades=2:filter=nearest"));
    if (s->lights.has_size)
        GN_TRY(climb_from(s, "map:size=1024:cascades=2:filter=contact:width=1:samples=8"));
    const gn_trial *best = gn_trials_best(s->trials, GN_KIND_BIT(GN_TECHNIQUE_MAP));
    if (!best || gn_trial_load(s->trials, best) <= 1)
        return GN_OK;
    return climb_from(s, s->keeps_soft ? "map:size=512:cascades=1:filter=contact:width=1:samples=4"
                                       : "map:size=512:cascades=1:filter=nearest:samples=4");
}

/* Keys that were found to matter come first. Each list ends with GN_NONE. */
static const struct {
    size_t offset;
    uint32_t values[10];
} map_keys[] = {
    {offsetof(gn_technique, cascades), {1, 2, 3, 4, 6, 8, GN_NONE}},
    {offsetof(gn_technique, warp), {GN_WARP_NONE, GN_WARP_LISPSM, GN_WARP_PSM, GN_NONE}},
    {offsetof(gn_technique, width), {1, 2, 3, 5, GN_NONE}},
    {offsetof(gn_technique, samples), {4, 8, 16, 32, 64, GN_NONE}},
    {offsetof(gn_technique, filter),
     {GN_FILTER_NEAREST, GN_FILTER_BILINEAR, GN_FILTER_CONTACT, GN_FILTER_PCF, GN_FILTER_POISSON,
      GN_FILTER_VARIANCE, GN_FILTER_EXPONENTIAL, GN_FILTER_EVSM, GN_FILTER_MOMENT, GN_NONE}},
    {offsetof(gn_technique, fit), {GN_FIT_TIGHT, GN_FIT_STABLE, GN_NONE}},
};

static bool is_worth_trying(const search *s, const gn_technique *map)
{
    if (map->warp != GN_WARP_NONE && (!s->lights.can_warp || map->fit == GN_FIT_STABLE))
        return false;
    if (map->filter == GN_FILTER_CONTACT ? !s->lights.has_size : s->keeps_soft)
        return false;
    return s->trials->are_timed ||
           gn_work_count(&s->trials->rig.subject, map, 1).taps <= s->trials->limits->work.taps;
}

/* Tries the best map so far with one key changed, and with as many texels in all to start from. */
static gn_status vary_map(const search *s, size_t offset, uint32_t value)
{
    const gn_trial *best = gn_trials_best(s->trials, GN_KIND_BIT(GN_TECHNIQUE_MAP));
    gn_technique map = best->technique;
    if (!gn_filter_has_width(map.filter))
        map.width = 2;
    if (!gn_filter_has_samples(map.filter) && !s->lights.has_sky)
        map.samples = 8;
    set_key(&map, offset, value);
    bool is_same = strcmp(gn_technique_spell(&map, s->lights).text, best->spec.text) == 0;
    if (is_same || !is_worth_trying(s, &map))
        return GN_OK;
    map.size = (uint32_t)(map.size * sqrt((double)best->technique.cascades / map.cascades));
    return climb(s, &map, 1);
}

static bool may_map_win(const gn_trials *trials, const gn_trial *map)
{
    const gn_trial *leader = leader_of(trials, GN_ALL_KINDS);
    if (trials->limits->max_error > 0)
        return gn_trial_strain(trials, map) <= MOST_GAIN &&
               (!leader || gn_trial_cost(trials, map) <= 2 * gn_trial_cost(trials, leader));
    return gn_trial_strain(trials, map) <= 1.25 &&
           (!leader || map->error < MOST_GAIN * leader->error);
}

static gn_status refine_map(const search *s)
{
    const gn_trial *before = NULL;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        const gn_trial *best = gn_trials_best(s->trials, GN_KIND_BIT(GN_TECHNIQUE_MAP));
        if (best == before || !may_map_win(s->trials, best))
            break;
        before = best;
        for (size_t key = 0; key < GN_COUNT(map_keys); key++)
            for (const uint32_t *value = map_keys[key].values; *value != GN_NONE; value++)
                if (s->trials->spent_ms < s->allowance_ms)
                    GN_TRY(vary_map(s, map_keys[key].offset, *value));
    }
    return GN_OK;
}

/* About as long as a comparison takes, which runs each technique five times, at dearer keys than a
 * climb starts from, and eight kinds of map. */
static double allowance_of(const gn_trials *trials)
{
    double allowance_ms = 0;
    uint32_t seen = 0;
    for (const gn_trial *trial = trials->list; trial < trials->list + trials->count; trial++) {
        uint32_t kind = GN_KIND_BIT(trial->technique.kind);
        if (trial->runs && !(seen & kind))
            allowance_ms += trial->ms * (trial->technique.kind == GN_TECHNIQUE_MAP ? 160 : 10);
        seen |= kind;
    }
    return allowance_ms;
}

gn_status gn_trials_search(gn_trials *trials, bool keeps_soft)
{
    search s = {.trials = trials, .lights = trials->counsel->lights, .keeps_soft = keeps_soft};
    GN_TRY(climb_from(&s, "ray:samples=16"));
    GN_TRY(start_maps(&s));
    static const char *const others[] = {"deep:size=512:samples=1", "deep:size=512:samples=4",
                                         "volume:count=zpass:samples=1", "planar:samples=1",
                                         "scanline:samples=1"};
    for (size_t i = 0; i < GN_COUNT(others); i++)
        GN_TRY(climb_from(&s, others[i]));
    s.allowance_ms = allowance_of(trials);
    GN_TRY(refine_map(&s));
    return gn_progress(trials->rig.context, "advise", 1);
}
