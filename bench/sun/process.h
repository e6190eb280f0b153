/* Timing another program, from its start to its end. */
#ifndef BENCH_SUN_PROCESS_H
#define BENCH_SUN_PROCESS_H

#include <stdbool.h>

typedef struct bench_process {
    bool succeeded;
    double seconds;
    double peak_bytes; /* of it, or of its largest child */
    char output[256];  /* the start of what it printed; its messages are dropped */
} bench_process;

/* `words` end with NULL, and go through no shell. */
bench_process bench_process_run(const char *const *words);

#endif
