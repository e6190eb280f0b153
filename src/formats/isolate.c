/* The job runs in a forked copy of the process, so there is no second program to install and find.
 * A fork copies only the calling thread. The C library keeps malloc and stdio usable in the copy;
 * should the job wait for some other lock that a lost thread held, the time limit ends it. */
#include "formats/isolate.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    POLL_MILLISECONDS = 50,
    READ_SIZE = 1 << 16
};

typedef struct child {
    pid_t id;
    int pipe;
    bool has_ended;
    int ending; /* as waitpid gives it */
} child;

static void limit(int resource, rlim_t value)
{
    struct rlimit limits;
    if (getrlimit(resource, &limits) == 0 && value < limits.rlim_cur) {
        limits.rlim_cur = value;
        setrlimit(resource, &limits);
    }
}

static void limit_memory(size_t extra)
{
    char pages[64];
    FILE *sizes = fopen("/proc/self/statm", "r");
    if (!sizes)
        return;
    if (fgets(pages, sizeof pages, sizes))
        limit(RLIMIT_AS, strtoull(pages, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE) + extra);
    fclose(sizes);
}

/* The child must not run the host's signal handlers or exit handlers, nor use its terminal. */
static _Noreturn void run_child(const gn_isolated_job *job, int pipe)
{
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    signal(SIGINT, SIG_IGN); /* Ctrl-C reaches both, and it is the host's to decide on */
    sigprocmask(SIG_SETMASK, &none, NULL);
    alarm((unsigned)job->seconds + 2); /* in case the host is gone */
    limit(RLIMIT_CORE, 0);
    limit_memory(job->memory);

    FILE *output = fdopen(fcntl(pipe, F_DUPFD, STDERR_FILENO + 1), "wb");
    int nowhere = open("/dev/null", O_RDWR);
    for (int standard = STDIN_FILENO; nowhere >= 0 && standard <= STDERR_FILENO; standard++)
        dup2(nowhere, standard);
    if (output)
        job->run(job->data, output);
    _exit(output && fclose(output) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* If the host reaps its children itself, the wait fails, and the child has ended all the same. */
static void await(child *c, int flags)
{
    while (!c->has_ended) {
        pid_t ended = waitpid(c->id, &c->ending, flags);
        if (ended == 0)
            return;
        c->has_ended = ended > 0 || errno != EINTR;
    }
}

/* Another fork of the host may hold the pipe open, so its end is not the only sign of the end. */
static gn_status collect(const gn_reader *reader, const gn_isolated_job *job, child *c,
                         gn_file *output)
{
    for (double end = seconds_now() + job->seconds; seconds_now() < end;) {
        struct pollfd watched = {.fd = c->pipe, .events = POLLIN};
        int ready = poll(&watched, 1, c->has_ended ? 0 : POLL_MILLISECONDS);
        if (ready == 0 && c->has_ended)
            return GN_OK;
        if (ready <= 0) {
            await(c, WNOHANG);
            GN_TRY(gn_progress(reader->context, "load", 0));
            continue;
        }
        GN_TRY(GN_RESERVE(reader->context, output->bytes, output->size + READ_SIZE));
        ssize_t count = read(c->pipe, output->bytes + output->size, READ_SIZE);
        if (count == 0)
            return GN_OK;
        output->size += count > 0 ? (size_t)count : 0;
    }
    return GN_READ_FAIL(reader, GN_ERROR_LIMIT, "%s did not finish within %.0f seconds", job->name,
                        job->seconds);
}

static gn_status cannot_start(const gn_reader *reader, const gn_isolated_job *job)
{
    return GN_READ_FAIL(reader, GN_ERROR_FILE, "cannot start a process for %s: %s", job->name,
                        strerror(errno));
}

gn_status gn_isolate(const gn_reader *reader, const gn_isolated_job *job, gn_file *output)
{
    *output = (gn_file){0};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return cannot_start(reader, job);
    child c = {.id = fork(), .pipe = ends[0]};
    if (c.id == 0) {
        close(ends[0]);
        run_child(job, ends[1]);
    }
    gn_status status = c.id < 0 ? cannot_start(reader, job) : GN_OK;
    close(ends[1]);
    if (status == GN_OK) {
        status = collect(reader, job, &c, output);
        if (status != GN_OK && !c.has_ended)
            kill(c.id, SIGKILL);
        await(&c, 0);
    }
    close(ends[0]);
    if (status == GN_OK && WIFSIGNALED(c.ending))
        return GN_DAMAGED(reader, "%s crashed on it (%s); the file is probably damaged", job->name,
                          strsignal(WTERMSIG(c.ending)));
    return status;
}
