/* A folder for the files that tests make. Hand both functions to cmocka_run_group_tests: the tests
 * then run in a new, empty folder, which is removed afterwards. */
#ifndef TEST_SUPPORT_SCRATCH_H
#define TEST_SUPPORT_SCRATCH_H

#include <stddef.h>

int test_scratch_enter(void **state);
int test_scratch_leave(void **state);

/* Both return `path`. */
const char *test_write_bytes(const char *path, const void *bytes, size_t size);
const char *test_write_text(const char *path, const char *text);

#endif
