/* The operating system's part, once for Windows and once for Linux. */
#include "base/system.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef _WIN32

#include <ctype.h>
#include <malloc.h>
#include <pthread.h>
#include <string.h>
#include <windows.h>

enum {
    LONGEST_NUMBER = 1023
};

void *gn_system_allocate(void *user, size_t bytes, size_t alignment)
{
    (void)user;
    return _aligned_malloc(bytes, alignment);
}

void gn_system_release(void *user, void *memory)
{
    (void)user;
    _aligned_free(memory);
}

uint32_t gn_core_count(void)
{
    return (uint32_t)pthread_num_processors_np();
}

double gn_installed_memory(void)
{
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    GlobalMemoryStatusEx(&status);
    return (double)status.ullTotalPhys;
}

/* A thread cannot have a locale of its own in msvcrt.dll, so the point is swapped for the host's.
 */
double gn_system_read_number(const char *text, char **end)
{
    char point = *localeconv()->decimal_point, copy[LONGEST_NUMBER + 1], *stop;
    size_t length = 0;
    for (; length < LONGEST_NUMBER; length++) {
        unsigned char letter = (unsigned char)text[length];
        if (!isalnum(letter) && !isspace(letter) && !(letter && strchr("+-.", letter)))
            break;
        copy[length] = letter == '.' ? point : (char)letter;
    }
    copy[length] = '\0';
    double value = strtod(copy, &stop);
    if (end)
        *end = (char *)text + (stop - copy);
    return value;
}

void gn_system_write_number(double value, int digits, char *text, size_t size)
{
    snprintf(text, size, "%.*g", digits, value);
    char *point = strchr(text, *localeconv()->decimal_point);
    if (point)
        *point = '.';
}

int gn_system_write_text(char *text, size_t size, const char *format, va_list arguments)
{
    return vsnprintf(text, size, format, arguments);
}

#else

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

/* Faulting in small pages can cost as much as building the tree that fills them. */
void *gn_system_allocate(void *user, size_t bytes, size_t alignment)
{
    (void)user;
    void *memory;
    if (posix_memalign(&memory, bytes >= GN_HUGE_PAGE ? GN_HUGE_PAGE : alignment, bytes) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    if (bytes >= GN_HUGE_PAGE)
        madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    return memory;
}

void gn_system_release(void *user, void *memory)
{
    (void)user;
    free(memory);
}

uint32_t gn_core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
}

double gn_installed_memory(void)
{
    return (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

static locale_t enter_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_c_locale(locale_t hosts)
{
    freelocale(uselocale(hosts));
}

double gn_system_read_number(const char *text, char **end)
{
    locale_t hosts = enter_c_locale();
    double value = strtod(text, end);
    leave_c_locale(hosts);
    return value;
}

void gn_system_write_number(double value, int digits, char *text, size_t size)
{
    locale_t hosts = enter_c_locale();
    snprintf(text, size, "%.*g", digits, value);
    leave_c_locale(hosts);
}

int gn_system_write_text(char *text, size_t size, const char *format, va_list arguments)
{
    locale_t hosts = enter_c_locale();
    int length = vsnprintf(text, size, format, arguments);
    leave_c_locale(hosts);
    return length;
}

#endif
