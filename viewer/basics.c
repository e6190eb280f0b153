#include "basics.h"

#include <stdarg.h>
#include <time.h>

static _Thread_local char message[VIEWER_MESSAGE_SIZE];

const char *last_message(void)
{
    return message;
}

void set_message(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
}

double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* Adding 0 turns -0 into 0. */
double rounded(double value, double grain)
{
    double digits = -floor(log10(grain)), power = pow(10, fabs(digits));
    return (digits > 0 ? round(value * power) / power : round(value / power) * power) + 0.0;
}

gn_vec3 rounded_vector(gn_vec3 a, double grain)
{
    return (gn_vec3){rounded(a.x, grain), rounded(a.y, grain), rounded(a.z, grain)};
}
