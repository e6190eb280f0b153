/* Help, printed from the same tables that the parsers read. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "cli.h"

#include <stdio.h>

/* `commands` ends with NULL. */
void print_overview(FILE *stream, const command *const *commands);
void print_help(const command *chosen);

/* One line for each key, with its default. */
void print_keys(const gn_option_table *table);

#endif
