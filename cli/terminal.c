/* The process has one terminal and one set of signals, so their state is kept here, in statics. */
#include "terminal.h"

#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum {
    MESSAGE_SIZE = 4096,
    MAX_PHASES = 16,
    BAR_WIDTH = 30,
    LINE_WIDTH = 100
};

/* In seconds. Quick work shows no progress at all. */
#define PROGRESS_DELAY 0.4
#define PROGRESS_INTERVAL 0.1

static atomic_int interrupt;
static gn_context_options diversion;

static struct {
    bool is_enabled, is_shown;
    double next_time;
    const char *task; /* the outermost that is under way; those within it are not shown */
    double done;
} progress;

static struct {
    const char *names[MAX_PHASES];
    double seconds[MAX_PHASES];
    size_t count, current;
    double since;
} phases;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void clear_progress(void)
{
    if (progress.is_shown)
        fputs("\r\033[K", stderr);
    progress.is_shown = false;
}

static bool show_progress(void *user, const char *task, double done)
{
    (void)user;
    if (diversion.on_progress)
        return diversion.on_progress(diversion.user, task, done);
    if (!progress.is_enabled)
        return !interrupt;
    if (!progress.task || strcmp(task, progress.task) == 0) {
        progress.task = done < 1 ? task : NULL;
        progress.done = done;
    }
    if (progress.task && now() >= progress.next_time) {
        char bar[BAR_WIDTH + 1] = "";
        memset(bar, '#', (size_t)(progress.done * BAR_WIDTH));
        fprintf(stderr, "\r%s [%-*s] %3d%%\033[K", progress.task, BAR_WIDTH, bar,
                (int)(100 * progress.done));
        fflush(stderr);
        progress.is_shown = true;
        progress.next_time = now() + PROGRESS_INTERVAL;
    }
    return !interrupt;
}

void print_plain(FILE *stream, const char *text)
{
    for (; *text; text++)
        fputc((unsigned char)*text < ' ' || *text == '\x7f' ? '?' : *text, stream);
}

static int line_width(void)
{
    struct winsize window;
    bool is_narrow = ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 &&
                     window.ws_col < LINE_WIDTH;
    return is_narrow ? window.ws_col : LINE_WIDTH;
}

void print_wrapped(int indent, const char *text)
{
    int width = line_width();
    for (int column = indent; *text; text += strspn(text, " ")) {
        int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length > width)
            column = printf("\n%*s", indent, "") - 1;
        column += printf("%s%.*s", column > indent ? " " : "", length, text);
        text += length;
    }
    putchar('\n');
}

static void show_message(void *user, gn_status status, const char *text)
{
    (void)user;
    if (diversion.on_message) {
        diversion.on_message(diversion.user, status, text);
        return;
    }
    if (status == GN_ERROR_CANCELLED)
        return;
    clear_progress();
    fputs(status == GN_OK ? "gnomon: " : "gnomon: error: ", stderr);
    print_plain(stderr, text);
    fputc('\n', stderr);
}

void report(gn_status status, const char *format, ...)
{
    char text[MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    show_message(NULL, status, text);
}

gn_context_options terminal_context_options(uint32_t threads)
{
    progress.is_enabled = isatty(STDERR_FILENO);
    progress.next_time = now() + PROGRESS_DELAY;
    gn_context_options options = gn_context_options_default();
    options.threads = threads;
    options.on_message = show_message;
    options.on_progress = show_progress;
    return options;
}

void terminal_divert(const gn_context_options *listener)
{
    clear_progress();
    diversion = listener ? *listener : (gn_context_options){0};
}

static void count_time(void)
{
    double time = now();
    if (phases.count)
        phases.seconds[phases.current] += time - phases.since;
    phases.since = time;
}

void enter_phase(const char *name)
{
    count_time();
    size_t index = 0;
    while (index < phases.count && strcmp(phases.names[index], name) != 0)
        index++;
    if (index == phases.count && index < MAX_PHASES)
        phases.names[phases.count++] = name;
    if (index < MAX_PHASES)
        phases.current = index;
}

void print_stats(void)
{
    count_time();
    clear_progress();
    double total = 0;
    for (size_t i = 0; i < phases.count; i++) {
        fprintf(stderr, "%-12s %9.1f ms\n", phases.names[i], 1000 * phases.seconds[i]);
        total += phases.seconds[i];
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    fprintf(stderr, "%-12s %9.1f ms\n", "total", 1000 * total);
    fprintf(stderr, "%-12s %9.1f MiB\n", "peak memory", (double)usage.ru_maxrss / 1024);
}

static void note_interrupt(int number)
{
    interrupt = number;
}

void defer_interrupts(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT(numbers); i++) {
        struct sigaction action;
        sigaction(numbers[i], NULL, &action);
        if (action.sa_handler != SIG_IGN) /* as under nohup */
            sigaction(numbers[i],
                      &(struct sigaction){.sa_handler = note_interrupt, .sa_flags = SA_RESTART},
                      NULL);
    }
    /* These would end the process in the middle of a file. As errors, they let it clean up. */
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
}

void terminal_finish(void)
{
    clear_progress();
    fflush(stderr);
    if (!interrupt)
        return;
    NOTE("interrupted");
    signal(interrupt, SIG_DFL);
    raise(interrupt);
}
