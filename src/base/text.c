#include "base/text.h"

#include "base/maths.h"
#include "base/system.h"

#include <gnomon/options.h>

#include <string.h>

enum {
    LONGEST_NAME = 63
};

double gn_number_parse(const char *text, char **end)
{
    return gn_system_read_number(text, end);
}

void gn_number_format(double value, char text[GN_NUMBER_SIZE])
{
    for (int digits = 15; digits <= 17; digits++) {
        gn_system_write_number(value, digits, text, GN_NUMBER_SIZE);
        if (gn_system_read_number(text, NULL) == value)
            break;
    }
}

size_t gn_text_vformat(char *text, size_t size, const char *format, va_list arguments)
{
    return (size_t)gn_system_write_text(text, size, format, arguments);
}

size_t gn_text_format(char *text, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = gn_text_vformat(text, size, format, arguments);
    va_end(arguments);
    return length;
}

void gn_text_append(char *text, size_t size, const char *format, ...)
{
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    gn_text_vformat(text + used, size - used, format, arguments);
    va_end(arguments);
}

static bool same_letter(char a, char b)
{
    return gn_letter_small(a) == gn_letter_small(b);
}

/* The fewest insertions, deletions, changes and swaps of neighbours that turn `a` into `b`. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST_NAME), columns = strnlen(b, LONGEST_NAME);
    uint8_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j)
                best = gn_size_min(gn_size_min(cost[i - 1][j], cost[i][j - 1]) + 1,
                                   cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = gn_size_min(best, cost[i - 2][j - 2] + 1u);
            cost[i][j] = (uint8_t)best;
        }
    return cost[rows][columns];
}

gn_status gn_name_find(gn_context *context, const char *what, const char *word,
                       const char *const *names, size_t *index)
{
    for (*index = 0; names[*index]; ++*index)
        if (gn_text_matches(word, names[*index]))
            return GN_OK;

    char all[GN_SPEC_SIZE] = "";
    const char *nearest = NULL;
    /* Any further off, a suggestion would mislead. A flag's hyphens are no likeness. */
    size_t letters = strlen(word + strspn(word, "-"));
    size_t least = gn_size_min(letters / 5 + 2, letters);
    for (size_t i = 0; names[i]; i++) {
        gn_text_append(all, sizeof all, "%s%s", i ? ", " : "", names[i]);
        size_t distance = edit_distance(word, names[i]);
        if (distance < least) {
            least = distance;
            nearest = names[i];
        }
    }
    if (nearest)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "unknown %s '%s'; did you mean '%s'?", what,
                       word, nearest);
    return GN_FAIL(context, GN_ERROR_ARGUMENT, "unknown %s '%s'; choose from: %s", what, word,
                   *all ? all : "(there are none)");
}
