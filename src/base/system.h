/* All that the core asks of the operating system, beyond ISO C and POSIX threads. */
#ifndef GN_BASE_SYSTEM_H
#define GN_BASE_SYSTEM_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* The two functions of the default gn_allocator. */
void *gn_system_allocate(void *user, size_t bytes, size_t alignment);
void gn_system_release(void *user, void *memory);

/* Blocks of this size or more get pages of this size, where the system has them. */
#define GN_HUGE_PAGE ((size_t)2 << 20)

/* The cores that this process may run on. */
uint32_t gn_core_count(void);

/* In bytes. */
double gn_installed_memory(void);

/* strtod, and snprintf of "%.*g", with a decimal point whatever the host's locale. */
double gn_system_read_number(const char *text, char **end);
void gn_system_write_number(double value, int digits, char *text, size_t size);

/* Likewise vsnprintf. On Windows, where only the core's messages use it, it follows the locale. */
int gn_system_write_text(char *text, size_t size, const char *format, va_list arguments);

#endif
