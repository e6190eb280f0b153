#include "jobs/solar/assumptions.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdarg.h>
#include <string.h>

enum {
    LINE_SIZE = 2048
};

gn_status gn_assumptions_add(gn_context *context, gn_assumptions *list, const char *format, ...)
{
    char line[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    gn_text_vformat(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *c = line; *c; c++) /* quoted names must not drive the user's terminal */
        if ((unsigned char)*c < ' ')
            *c = '?';
    GN_TRY(GN_RESERVE(context, list->lines, list->count + 1));
    list->lines[list->count] = gn_duplicate(context, line, strlen(line) + 1, 1);
    if (!list->lines[list->count])
        return GN_ERROR_MEMORY;
    list->count++;
    return GN_OK;
}

void gn_assumptions_release(gn_context *context, gn_assumptions *list)
{
    for (size_t i = 0; i < list->count; i++)
        gn_release(context, list->lines[i]);
    gn_release(context, (void *)list->lines);
    *list = (gn_assumptions){0};
}
