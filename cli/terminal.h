/* The terminal and signals: messages, progress, timings and Ctrl-C. */
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

#include "cli.h"

#include <stdio.h>

/* Prints a line. With GN_OK it is a note, and otherwise an error. */
void report(gn_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define NOTE(...) report(GN_OK, __VA_ARGS__)
#define FAIL(status, ...) (report((status), __VA_ARGS__), (status))

/* Prints text from a file, with '?' for each control character that a terminal might obey. */
void print_plain(FILE *stream, const char *text);

/* Goes on from the column `indent` of standard output, and breaks lines between words. */
void print_wrapped(int indent, const char *text);

/* Options that send a context's messages and progress here. */
gn_context_options terminal_context_options(uint32_t threads);

/* Sends those to the listener's callbacks instead, until it is called with NULL. No call into the
 * library may be under way. */
void terminal_divert(const gn_context_options *listener);

/* Counts the time from now on toward the phase `name`, which may have run before. */
void enter_phase(const char *name);
void print_stats(void);

/* From now on an interrupt cancels the running call, so that a half-written file can be removed.
 * Before, it ends the process at once. */
void defer_interrupts(void);

/* Clears the progress line and, if an interrupt was deferred, ends the process by that signal. */
void terminal_finish(void);

#endif
