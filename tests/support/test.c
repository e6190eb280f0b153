#include "support/test.h"

#include <stdio.h>

static _Thread_local char last_message[2048];

static void remember(void *user, gn_status status, const char *text)
{
    (void)user;
    (void)status;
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

void test_check_status(gn_status status, gn_status expected, const char *words, const char *file,
                       int line)
{
    if (status == expected && strstr(last_message, words))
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
