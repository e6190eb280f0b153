/* The manual page, gnomon(1). */
#ifndef CLI_MANUAL_H
#define CLI_MANUAL_H

#include "cli.h"

/* `commands` ends with NULL. */
void print_manual(const command *const *commands);

#endif
