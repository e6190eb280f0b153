/* The table that ends a benchmark: a row for each kind of work and a column for each scene, with
 * the geometric mean of the ratios, the worst of them, and the target. */
#ifndef BENCH_HARNESS_REPORT_H
#define BENCH_HARNESS_REPORT_H

#include "harness/scenes.h"

#define BENCH_MAX_ROWS 64

typedef struct bench_target {
    double mean;  /* the least geometric mean */
    double worst; /* the least ratio on any one scene */
} bench_target;

typedef struct bench_row {
    char section[64];
    const char *title;
    bench_target target;
    double ratios[BENCH_SCENE_COUNT]; /* above 1 where Gnomon is ahead; 0 if not measured */
} bench_row;

typedef struct bench_report {
    bench_row rows[BENCH_MAX_ROWS];
    size_t row_count;
    size_t failed_checks;
} bench_report;

/* Finds or starts a row. `title` must outlive the report. */
bench_row *bench_report_row(bench_report *report, const char *section, const char *title,
                            bench_target target);

/* Counts a check of results, and gives the words to print after it. */
const char *bench_report_check(bench_report *report, bool passed);

/* Prints the table and gives the program's exit status. A missed target is only marked, since it
 * depends on the machine, but a wrong result is a failure. */
int bench_report_finish(const bench_report *report);

#endif
