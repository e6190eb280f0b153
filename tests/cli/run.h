/* Runs the real executable in the test's sandbox. */
#ifndef TEST_CLI_RUN_H
#define TEST_CLI_RUN_H

#include "support/sandbox.h"

#include <sys/types.h>

typedef struct outcome {
    int status; /* the exit status, or 128 + the signal */
    const char *output, *errors;
} outcome;

/* `line` holds the arguments, with one space between them. */
outcome gnomon(const char *line);

/* Starts it with its standard output and error on the given descriptors. */
pid_t gnomon_start(const char *line, int output, int errors);
int gnomon_wait(pid_t child);

void check_outcome(outcome result, int status, const char *words, const char *file, int line);

/* It ends with `status`, and its standard error contains `words`. */
#define assert_run(arguments, status, words)                                                       \
    check_outcome(gnomon(arguments), (status), (words), __FILE__, __LINE__)

/* A sandbox that holds yard.obj: the cube [0, 1]^3 on a 12 x 12 floor, with z up. */
int enter_yard(void **state);

#define yard_test(function)                                                                        \
    cmocka_unit_test_setup_teardown(function, enter_yard, test_sandbox_leave)

/* Thirty degrees high, so that the cube's shadow ends at x = 2.732. */
#define SUN " --light sun:toward=-1.7320508,0,1"

#endif
