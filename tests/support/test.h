/* What every test program needs: cmocka, a context that remembers its last message, and seeded
 * random numbers. */
#ifndef TEST_SUPPORT_TEST_H
#define TEST_SUPPORT_TEST_H

#include "base/maths.h"

#include <gnomon/gnomon.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* Destroying it checks that nothing leaked. `options` may be NULL. */
gn_context *test_context_create(const gn_context_options *options);
void test_context_destroy(gn_context *context);

/* A test whose state is such a context, on two threads. */
#define test_with_context(test) cmocka_unit_test_setup_teardown(test, test_setup, test_teardown)
int test_setup(void **state);
int test_teardown(void **state);

/* The next wider tier that both the build and the processor have; after the widest, one that is not
 * available. */
gn_simd test_next_tier(gn_simd tier);

/* Runs the tests once for each vector tier of this processor, and gives the number that failed. */
int test_run_on_every_tier(const struct CMUnitTest *tests, size_t count);

/* Zeroed memory for the test's own use; release it with free. */
void *test_array(size_t count, size_t size);

/* Makes room for one more in an array of `count`, whose capacity is the next power of two. */
void *test_array_grow(void *array, size_t count, size_t size);

/* The last message that any test context was handed on this thread. */
const char *test_message(void);

void test_check_status(gn_status status, gn_status expected, const char *words, const char *file,
                       int line);
void test_check_near(double value, double expected, double within, const char *file, int line);

#define assert_ok(call) test_check_status((call), GN_OK, "", __FILE__, __LINE__)

/* The call fails with `status`, and its message contains `words`. */
#define assert_fails(call, status, words)                                                          \
    test_check_status((call), (status), (words), __FILE__, __LINE__)

#define assert_near(value, expected, within)                                                       \
    test_check_near((value), (expected), (within), __FILE__, __LINE__)

typedef struct test_random {
    uint64_t state;
} test_random;

/* Uniform in [low, high). */
double test_uniform(test_random *random, double low, double high);
gn_vec3 test_direction(test_random *random);

/* Uniform in the cube from -reach to reach. */
gn_vec3 test_point(test_random *random, double reach);

/* A random rotation, then a scaling, then a move. */
gn_transform test_placement(test_random *random, double scale, gn_vec3 move);

#endif
