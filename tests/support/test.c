#include "support/test.h"

#include <stdio.h>

static _Thread_local char last_message[2048];
static _Thread_local gn_status unchecked_failure; /* so that an old message cannot pass for new */

static void remember(void *user, gn_status status, const char *text)
{
    (void)user;
    unchecked_failure = status;
    snprintf(last_message, sizeof last_message, "%s", text);
}

const char *test_message(void)
{
    return last_message;
}

gn_context *test_context_create(const gn_context_options *options)
{
    gn_context_options chosen = options ? *options : gn_context_options_default();
    chosen.on_message = remember;
    gn_context *context;
    assert_ok(gn_context_create(&chosen, &context));
    return context;
}

void test_context_destroy(gn_context *context)
{
    gn_context *fresh = test_context_create(&(gn_context_options){
        .threads = context->pool ? gn_context_threads(context) : 1,
    });
    assert_int_equal(gn_context_memory(context), gn_context_memory(fresh));
    gn_context_destroy(fresh);
    gn_context_destroy(context);
}

int test_setup(void **state)
{
    *state = test_context_create(&(gn_context_options){.threads = 2});
    return 0;
}

int test_teardown(void **state)
{
    test_context_destroy(*state);
    return 0;
}

gn_simd test_next_tier(gn_simd tier)
{
    do
        tier++;
    while (tier <= GN_SIMD_AVX512 && !gn_simd_is_available(tier));
    return tier;
}

int test_run_on_every_tier(const struct CMUnitTest *tests, size_t count)
{
    int failures = 0;
    for (gn_simd tier = GN_SIMD_BASELINE; gn_simd_is_available(tier); tier = test_next_tier(tier)) {
        print_message("On the %s tier:\n", gn_simd_name(tier));
        setenv("GNOMON_SIMD", gn_simd_name(tier), 1);
        failures += _cmocka_run_group_tests(gn_simd_name(tier), tests, count, NULL, NULL);
    }
    return failures;
}

void *test_array(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        abort();
    return memory;
}

void *test_array_grow(void *array, size_t count, size_t size)
{
    if (count & (count - 1))
        return array;
    void *grown = realloc(array, (count ? 2 * count : 1) * size);
    if (!grown)
        abort();
    return grown;
}

void test_check_status(gn_status status, gn_status expected, const char *words, const char *file,
                       int line)
{
    bool was_reported = !*words || (unchecked_failure == expected && strstr(last_message, words));
    unchecked_failure = GN_OK;
    if (status == expected && was_reported)
        return;
    print_error("expected %s \"%s\", got %s \"%s\"\n", gn_status_name(expected), words,
                gn_status_name(status), last_message);
    _fail(file, line);
}

void test_check_near(double value, double expected, double within, const char *file, int line)
{
    if (fabs(value - expected) <= within)
        return;
    print_error("%.9g is not within %g of %.9g\n", value, within, expected);
    _fail(file, line);
}

/* The high bits of Knuth's 64-bit linear congruential generator. */
double test_uniform(test_random *random, double low, double high)
{
    random->state = random->state * 6364136223846793005u + 1442695040888963407u;
    return low + (high - low) * ldexp((double)(random->state >> 11), -53);
}

gn_vec3 test_direction(test_random *random)
{
    double z = test_uniform(random, -1, 1), turn = test_uniform(random, 0, 2 * GN_PI);
    return (gn_vec3){sqrt(1 - z * z) * cos(turn), sqrt(1 - z * z) * sin(turn), z};
}

gn_vec3 test_point(test_random *random, double reach)
{
    double x = test_uniform(random, -reach, reach), y = test_uniform(random, -reach, reach);
    return (gn_vec3){x, y, test_uniform(random, -reach, reach)};
}

gn_transform test_placement(test_random *random, double scale, gn_vec3 move)
{
    gn_vec3 z = test_direction(random);
    gn_vec3 x = gn_vec3_normalize(gn_vec3_cross(test_direction(random), z));
    gn_vec3 y = gn_vec3_cross(z, x);
    return (gn_transform){{{scale * x.x, scale * y.x, scale * z.x, move.x},
                           {scale * x.y, scale * y.y, scale * z.y, move.y},
                           {scale * x.z, scale * y.z, scale * z.z, move.z}}};
}
