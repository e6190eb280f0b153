#include "harness/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bench_row *bench_report_row(bench_report *report, const char *section, const char *title,
                            bench_target target)
{
    bench_row *row = report->rows;
    for (; row < report->rows + report->row_count; row++)
        if (strcmp(row->section, section) == 0 && strcmp(row->title, title) == 0)
            return row;
    if (report->row_count++ == BENCH_MAX_ROWS)
        bench_fail("the report has more than %d rows", BENCH_MAX_ROWS);
    *row = (bench_row){.title = title, .target = target};
    snprintf(row->section, sizeof row->section, "%s", section);
    return row;
}

const char *bench_report_check(bench_report *report, bool passed)
{
    report->failed_checks += !passed;
    return passed ? "" : " FAILED";
}

static void print_row(const bench_row *row)
{
    double log_sum = 0, worst = INFINITY;
    int count = 0;
    printf("  %-32s", row->title);
    for (size_t scene = 0; scene < BENCH_SCENE_COUNT; scene++) {
        double ratio = row->ratios[scene];
        if (ratio == 0) {
            printf(" %7s", "-");
            continue;
        }
        printf(" %7.2f", ratio);
        log_sum += log(ratio);
        worst = fmin(worst, ratio);
        count++;
    }
    double mean = exp(log_sum / count);
    bool is_met = mean >= row->target.mean && worst >= row->target.worst;
    printf(" | %6.2f %6.2f %6.1f  %s\n", mean, worst, row->target.mean, is_met ? "met" : "MISSED");
}

static void print_section(const bench_report *report, const char *section)
{
    printf("\n%s\n  %-32s", section, "");
    for (size_t scene = 0; scene < BENCH_SCENE_COUNT; scene++)
        printf(" %7s", bench_scene_names[scene]);
    printf(" | %6s %6s %6s\n", "mean", "worst", "target");
    for (size_t i = 0; i < report->row_count; i++)
        if (strcmp(report->rows[i].section, section) == 0)
            print_row(&report->rows[i]);
}

int bench_report_finish(const bench_report *report)
{
    for (size_t i = 0; i < report->row_count; i++) {
        size_t first = 0;
        while (strcmp(report->rows[first].section, report->rows[i].section) != 0)
            first++;
        if (first == i)
            print_section(report, report->rows[i].section);
    }
    if (report->failed_checks)
        printf("\nChecks of results that FAILED: %zu\n", report->failed_checks);
    return report->failed_checks ? EXIT_FAILURE : EXIT_SUCCESS;
}
