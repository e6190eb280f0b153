/* Help, printed from the same tables that the parsers read. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "cli.h"

#include <stdio.h>

void print_overview(FILE *stream);
void print_help(const command *chosen);

/* How the tables are set: in a terminal's columns, or on the manual page. */
typedef struct layout {
    void (*heading)(const char *name, const char *form); /* `form` may be NULL */
    void (*entry)(const char *label, const char *help);
    void (*key)(const char *label, const char *help, const char *preset); /* under an entry */
} layout;

extern const layout terminal_layout;

void print_flags(const layout *out, const command *chosen);
void print_keys(const layout *out, const gn_option_table *table);
void print_topics(const layout *out, unsigned topics);

#endif
