/* The manual page, gnomon(1). */
#ifndef CLI_MANUAL_H
#define CLI_MANUAL_H

void print_manual(void);

#endif
