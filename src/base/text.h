/* Words and numbers in text, the same in every locale. */
#ifndef GN_BASE_TEXT_H
#define GN_BASE_TEXT_H

#include "base/context.h"

#include <stdarg.h>
#include <string.h>

#define GN_NUMBER_SIZE 32

/* Case is ignored for the letters of ASCII alone. In a Turkish locale, tolower and strcasecmp hold
 * that I and i are different letters. */
static inline char gn_letter_small(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline bool gn_is_letter(char c)
{
    return gn_letter_small(c) >= 'a' && gn_letter_small(c) <= 'z';
}

/* strncasecmp(a, b, most) == 0 */
static inline bool gn_text_matches_up_to(const char *a, const char *b, size_t most)
{
    for (; most && gn_letter_small(*a) == gn_letter_small(*b); most--, a++, b++)
        if (!*a)
            return true;
    return most == 0;
}

static inline bool gn_text_matches(const char *a, const char *b)
{
    return gn_text_matches_up_to(a, b, SIZE_MAX);
}

static inline bool gn_text_starts_with(const char *text, const char *start)
{
    return gn_text_matches_up_to(text, start, strlen(start));
}

/* strtod with a decimal point, whatever the host's locale. */
GN_SHARED double gn_number_parse(const char *text, char **end);

/* The shortest of 15 to 17 significant digits that reads back as `value`. */
GN_SHARED void gn_number_format(double value, char text[GN_NUMBER_SIZE]);

/* snprintf and vsnprintf with a decimal point, whatever the host's locale. */
GN_SHARED size_t gn_text_format(char *text, size_t size, const char *format, ...) GN_PRINTF(3, 4);
GN_SHARED size_t gn_text_vformat(char *text, size_t size, const char *format, va_list arguments)
    GN_PRINTF(3, 0);

/* Likewise appends to the string in `text`, cutting it short at `size` bytes. */
GN_SHARED void gn_text_append(char *text, size_t size, const char *format, ...) GN_PRINTF(3, 4);

#endif
