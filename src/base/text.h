/* Words and numbers in text, the same in every locale. */
#ifndef GN_BASE_TEXT_H
#define GN_BASE_TEXT_H

#include "base/context.h"

#include <stdarg.h>

#define GN_NUMBER_SIZE 32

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
