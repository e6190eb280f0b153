/* Checks what `compare` and `advise` promise: that they cost little more than the runs that they
 * need, that an advised spec keeps its budget, and that an exhaustive sweep does not beat it.
 *
 * Each figure is given as the limit over what was measured, so that 1 or more meets it. */
#include "advise/sweep.h"
#include "harness/report.h"

#include <gnomon/advise.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MOST_OVERHEAD 1.5    /* of comparing, over the runs that it reports */
#define MOST_ADVICE_COST 2.0 /* over that of comparing */
#define MOST_OVERRUN 1.2     /* of the budget */
#define LEAST_ERROR_LEFT 0.9 /* by the sweep's best, of the advice's */

static const char *const work_names[] = {"cost", "maps", "rays", NULL};

/* The first budget is too short for rays, so that the keys of `map` decide. */
static const struct {
    size_t width, height;
    double angle, budget_ms;
} works[] = {{BENCH_WIDTH, BENCH_HEIGHT, 0.53, 16}, {960, 540, 2, 6}, {320, 180, 0.53, 6}};

typedef struct session {
    bench_options options;
    bench_report report;
    size_t scene_index;
    gn_context *context;
    gn_subject subject;
    gn_advise_options wishes;
    gn_advice advice;
    double reported_ms;
} session;

static void record(session *s, size_t work, const char *title, double ratio)
{
    bench_report_row(&s->report, work_names[work], title, (bench_target){.mean = 1, .worst = 1})
        ->ratios[s->scene_index] = ratio;
}

/* With the page, as the command makes it. */
static void run_compare(void *data, size_t frame)
{
    (void)frame;
    session *s = data;
    char path[] = "/tmp/gnomon-report-XXXXXX.html";
    int file = mkstemps(path, sizeof ".html" - 1);
    if (file < 0)
        bench_fail("cannot make %s", path);
    close(file);
    gn_comparison *comparison;
    bench_require(gn_compare(s->context, &s->subject, NULL, &comparison));
    bench_require(gn_comparison_write(comparison, path));
    unlink(path);
    s->reported_ms = 0;
    for (size_t i = 0; i < comparison->count; i++)
        s->reported_ms += comparison->measurements[i].runs * total_ms(&comparison->measurements[i]);
    gn_comparison_destroy(comparison);
}

static void run_advise(void *data, size_t frame)
{
    (void)frame;
    session *s = data;
    bench_require(gn_advise(s->context, &s->subject, &s->wishes, &s->advice));
}

static double time_once(session *s, void (*run)(void *, size_t))
{
    return 1000 * bench_time(&(bench_task){NULL, run, s, 1}, 0);
}

static void check_cost(session *s, size_t work)
{
    double compare_ms = time_once(s, run_compare), advise_ms = time_once(s, run_advise);
    printf("  compare %.0f ms, for runs of %.0f ms; advise %.0f ms, for %zu specs\n", compare_ms,
           s->reported_ms, advise_ms, s->advice.trial_count);
    record(s, work, "compare, 1.5 x its runs", MOST_OVERHEAD * s->reported_ms / compare_ms);
    record(s, work, "advise, 2 x compare", MOST_ADVICE_COST * compare_ms / advise_ms);
}

static void print_measurement(const char *who, const gn_measurement *entry)
{
    printf("    %-8s %6.2f ms, error %.6f  %s\n", who, total_ms(entry), entry->errors.mean,
           entry->spec);
}

static void check_advice(session *s, size_t work)
{
    double budget_ms = s->wishes.budget_ms;
    run_advise(s, 0);
    gn_measurement advised = measure_afresh(s->context, &s->subject, &s->advice.technique);
    sweep_result swept = sweep_run(s->context, &s->subject, budget_ms);
    printf("  %zu x %zu within %g ms: advice tried %zu specs, and the sweep %zu\n",
           s->subject.width, s->subject.height, budget_ms, s->advice.trial_count, swept.spec_count);
    print_measurement(s->advice.meets_all ? "advised" : "nearest", &advised);
    if (s->advice.meets_all)
        record(s, work, "time, 1.2 x the budget", MOST_OVERRUN * budget_ms / total_ms(&advised));
    if (!swept.best.runs)
        return;
    print_measurement("swept", &swept.best);
    double left = advised.errors.mean > 0 ? swept.best.errors.mean / advised.errors.mean : 1;
    record(s, work, "error, the sweep's / 0.9", left / LEAST_ERROR_LEFT);
}

static void check_scene(session *s, const bench_scene *scene)
{
    gn_scene *built = bench_scene_build(s->context, scene, NULL);
    for (size_t work = 0; work_names[work]; work++) {
        if (!bench_is_chosen(s->options.works, work_names[work]) || (work == 0 && s->scene_index))
            continue;
        gn_light sun = bench_scene_sun(scene, 0, works[work].angle);
        s->subject = (gn_subject){built,
                                  &sun,
                                  1,
                                  scene->camera,
                                  works[work].width,
                                  works[work].height,
                                  .name = scene->name};
        s->wishes.budget_ms = works[work].budget_ms;
        (work ? check_advice : check_cost)(s, work);
    }
    gn_scene_destroy(built);
}

int main(int argc, char **argv)
{
    session s = {.options = bench_options_parse(argc, argv, work_names),
                 .wishes = gn_advise_options_default()};
    const char *scenes = s.options.scenes ? s.options.scenes : "sponza,munich,trees";
    s.context = bench_context_create(s.options.threads ? s.options.threads : 1, s.options.simd);
    puts("Comparing and advising: each ratio is a limit over what was measured");
    for (; s.scene_index < BENCH_SCENE_COUNT; s.scene_index++) {
        if (!bench_is_chosen(scenes, bench_scene_names[s.scene_index]))
            continue;
        bench_scene scene = bench_scene_load(&s.options, s.scene_index);
        printf("%s, %zu triangles\n", scene.name, scene.triangle_count);
        check_scene(&s, &scene);
        bench_scene_free(&scene);
    }
    gn_context_destroy(s.context);
    return bench_report_finish(&s.report);
}
