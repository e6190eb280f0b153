/* Numbers in text files: fast, correctly rounded, and the same in every locale.
 * The text must end with a zero byte, as a gn_file's does. */
#ifndef GN_FORMATS_IO_SCAN_H
#define GN_FORMATS_IO_SCAN_H

#include "base/context.h"

/* How finely a set of numbers was printed. Start from zero. */
typedef struct gn_digits {
    int significant; /* the most that any number had */
    int decimals;    /* the fewest among the numbers that had that many */
} gn_digits;

/* Reads the number that starts exactly at `text`, and returns its end, or NULL if there is none.
 * "nan" and "inf" are numbers. `digits` may be NULL. */
const char *gn_scan_number(const char *text, double *value, gn_digits *digits);

/* Half a unit of the last printed place. Numbers with under three decimals count as exact: 0. */
double gn_digits_precision(gn_digits digits);

static inline bool gn_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Like gn_scan_number, for whole numbers of up to 18 digits. */
static inline const char *gn_scan_integer(const char *text, int64_t *value)
{
    const char *first = text + (*text == '-' || *text == '+'), *end = first;
    uint64_t size = 0;
    for (; gn_is_digit(*end); end++)
        size = 10 * size + (uint64_t)(*end - '0');
    if (end == first || end - first > 18)
        return NULL;
    *value = *text == '-' ? -(int64_t)size : (int64_t)size;
    return end;
}

static inline const char *gn_scan_blanks(const char *text)
{
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

/* The line of `place` in the text that begins at `start`, counted from 1. For messages. */
size_t gn_scan_line_number(const char *start, const char *place);

#endif
