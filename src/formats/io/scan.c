/* A decimal number is a whole number times a power of ten. When both are exact in floating point,
 * one multiplication or division rounds it correctly (Clinger 1990, "How to read floating point
 * numbers accurately"). That covers nearly all that programs print; the rest goes to strtod. */
#include "formats/io/scan.h"

#include "base/text.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum {
    MAX_WHOLE_DIGITS = 19, /* fit in 64 bits */
    MAX_EXPONENT = 100000, /* far past the range of doubles */
    EXACT_DECIMALS = 2
};

static const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                       1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                       1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* whole x 10^exponent */
typedef struct decimal {
    uint64_t whole;
    ptrdiff_t significant, exponent;
} decimal;

static const char *scan_digits(const char *text, decimal *number)
{
    while (number->significant == 0 && *text == '0')
        text++;
    const char *first = text;
    for (; gn_is_digit(*text); text++)
        number->whole = 10 * number->whole + (uint64_t)(*text - '0');
    number->significant += text - first;
    return text;
}

static const char *scan_exponent(const char *text, decimal *number)
{
    if (*text != 'e' && *text != 'E')
        return text;
    const char *first = text + 1 + (text[1] == '-' || text[1] == '+'), *end = first;
    ptrdiff_t size = 0;
    for (; gn_is_digit(*end); end++)
        size = size < MAX_EXPONENT ? 10 * size + (*end - '0') : size;
    number->exponent += text[1] == '-' ? -size : size;
    if (size >= MAX_EXPONENT)
        number->exponent = MAX_EXPONENT;
    return end == first ? text : end;
}

static bool round_quickly(decimal number, double *value)
{
    size_t power = (size_t)labs(number.exponent);
    if (number.significant > MAX_WHOLE_DIGITS || power >= GN_COUNT(powers_of_ten))
        return false;
    double scale = powers_of_ten[power];
    if (number.whole <= (uint64_t)1 << DBL_MANT_DIG) {
        *value = number.exponent < 0 ? (double)number.whole / scale : (double)number.whole * scale;
        return true;
    }
    /* 17 to 19 digits are exact in a long double. Rounding twice errs only if the first result
     * lies halfway between two doubles, and then its mirror image is the other one. */
    long double whole = (long double)number.whole;
    long double wide = number.exponent < 0 ? whole / scale : whole * scale;
    *value = (double)wide;
    long double mirrored = wide + (wide - *value);
    return LDBL_MANT_DIG >= 64 && (wide == *value || mirrored != (double)mirrored);
}

static const char *scan_slowly(const char *text, double *value)
{
    char *end;
    *value = gn_number_parse(text, &end);
    return end;
}

/* Fixed notation and %g both print their largest numbers with the most significant digits and,
 * among those, the fewest decimals. Numbers cut short of trailing zeros then do not count. */
static void note_digits(decimal number, gn_digits *digits)
{
    if (number.significant > digits->significant ||
        (number.significant == digits->significant && -number.exponent < digits->decimals))
        *digits = (gn_digits){(int)number.significant, (int)-number.exponent};
}

const char *gn_scan_number(const char *text, double *value, gn_digits *digits)
{
    const char *first = text + (*text == '-' || *text == '+');
    if (!gn_is_digit(*first) && !(*first == '.' && gn_is_digit(first[1]))) {
        bool named = gn_text_starts_with(first, "nan") || gn_text_starts_with(first, "inf");
        return named ? scan_slowly(text, value) : NULL;
    }
    decimal number = {0};
    const char *end = scan_digits(first, &number);
    if (*end == '.') {
        const char *fraction = end + 1;
        end = scan_digits(fraction, &number);
        number.exponent = fraction - end;
    }
    end = scan_exponent(end, &number);
    if (digits)
        note_digits(number, digits);
    if (!round_quickly(number, value))
        return scan_slowly(text, value);
    *value = copysign(*value, *text == '-' ? -1 : 1);
    return end;
}

double gn_digits_precision(gn_digits digits)
{
    return digits.decimals > EXACT_DECIMALS ? 0.5 * pow(10, -digits.decimals) : 0;
}

size_t gn_scan_line_number(const char *start, const char *place)
{
    size_t line = 1;
    for (; start < place; start++)
        line += *start == '\n' || (*start == '\r' && start[1] != '\n');
    return line;
}
