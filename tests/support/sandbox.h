/* A scratch folder for each test of its own, and ways to read back what was written there. */
#ifndef TEST_SUPPORT_SANDBOX_H
#define TEST_SUPPORT_SANDBOX_H

#include "support/scratch.h"
#include "support/test.h"

/* cmocka's set-up and tear-down. The state is a test context. */
int test_sandbox_enter(void **state);
int test_sandbox_leave(void **state);

#define sandboxed_test(function)                                                                   \
    cmocka_unit_test_setup_teardown(function, test_sandbox_enter, test_sandbox_leave)

/* How many files and folders it holds, hidden ones too. */
size_t test_sandbox_count(void);

/* The file's bytes and a zero, valid until the test ends. `size` may be NULL. */
const char *test_sandbox_get(const char *name, size_t *size);

/* The floats of an NPY file of version 1.0, whose shape must read as `shape`: "(2, 3)". */
const float *test_sandbox_get_npy(const char *name, const char *shape);

/* Memory that is valid until the test ends. */
void *test_sandbox_allocate(size_t size);

#endif
