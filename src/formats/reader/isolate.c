/* The job runs in a forked copy of the process, so there is no second program to install and find.
 *
 * fork() would run the fork handlers of the host's other libraries, and that of OpenBLAS stops its
 * threads under whoever is using them. _Fork() runs none, but then copies the C library's locks as
 * they are. So the child first takes each, and one that does not report back is started again.
 * Should the job wait for some other lock that a lost thread held, the time limit ends it. */
#include "formats/reader/isolate.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <locale.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Sanitizers bring an allocator of their own, whose locks only fork() looks after. */
#if __GLIBC__ * 100 + __GLIBC_MINOR__ >= 234 && !defined __SANITIZE_ADDRESS__ &&                   \
    !defined __SANITIZE_THREAD__
#define QUIET_FORKS 6 /* the tries before fork() is used after all */
#else
#define QUIET_FORKS 0
#endif

enum {
    POLL_MILLISECONDS = 50,
    PATIENCE_MILLISECONDS = 2000,
    READ_SIZE = 1 << 16,
    PIPE_SIZE = 1 << 21,
    CHILD_PIPE = STDERR_FILENO + 1,
    WATCH_MICROSECONDS = 50000
};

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

#if QUIET_FORKS
static int stop_at_once(struct dl_phdr_info *library, size_t size, void *user)
{
    (void)library, (void)size, (void)user;
    return 1;
}

/* Takes and releases the locks of the loader. */
static void await_loader(void)
{
    static const char anywhere = 0;
    dladdr(&anywhere, &(Dl_info){0});
    dl_iterate_phdr(stop_at_once, NULL);
}

/* In the child it returns only if no other thread was in the loader, or in any arena of malloc. */
static pid_t fork_quietly(void)
{
    await_loader();
    pid_t id = _Fork();
    if (id == 0) {
        await_loader();
        mallinfo2();
    }
    return id;
}
#else
#define fork_quietly fork
#endif

static void end_if_orphaned(int number)
{
    (void)number;
    int kept = errno;
    if (poll(&(struct pollfd){.fd = CHILD_PIPE}, 1, 0) > 0)
        _exit(EXIT_FAILURE);
    errno = kept;
}

/* A child that waits for its host finds the pipe closed when that dies. A busy one has to look. */
static void watch_host(void)
{
    struct timeval period = {.tv_usec = WATCH_MICROSECONDS};
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = end_if_orphaned, .sa_flags = SA_RESTART},
              NULL);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){period, period}, NULL);
}

/* The child must not run the host's signal handlers or exit handlers, nor use its terminal. */
static _Noreturn void run_child(const gn_isolated_job *job, int pipe)
{
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);

    /* A request to stop may reach both, and is the host's to decide on. A file that grows past its
     * limit is an error to report, like a full disk. */
    static const int ignored[] = {SIGINT, SIGTERM, SIGHUP, SIGXFSZ};
    for (size_t i = 0; i < GN_COUNT(ignored); i++)
        signal(ignored[i], SIG_IGN);
    sigprocmask(SIG_SETMASK, &none, NULL);
    alarm((unsigned)job->seconds + 2);                   /* in case the host is gone */
    uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0)); /* other libraries parse numbers too */
    limit(RLIMIT_CORE, 0);
    limit_memory(job->memory);

    /* It may live long, and must not hold the host's files and sockets open meanwhile. */
    int kept = dup2(pipe, CHILD_PIPE);
    closefrom(kept + 1);
    watch_host();
    FILE *output = fdopen(kept, "wb");
    int nowhere = open("/dev/null", O_RDWR);
    for (int standard = STDIN_FILENO; nowhere >= 0 && standard <= STDERR_FILENO; standard++)
        dup2(nowhere, standard);
    if (output && write(kept, "", 1) == 1) /* it has got past the locks */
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
static void await(gn_child *c, int flags)
{
    while (!c->has_ended) {
        pid_t ended = waitpid(c->id, &c->ending, flags);
        if (ended == 0)
            return;
        c->has_ended = ended > 0 || errno != EINTR;
    }
}

static gn_status too_slow(const gn_reader *reader, const gn_isolated_job *job)
{
    return GN_READ_FAIL(reader, GN_ERROR_LIMIT, "%s did not finish within %.0f seconds", job->name,
                        job->seconds);
}

/* Another fork of the host may hold the pipe open, so its end is not the only sign of the end. */
static gn_status collect(const gn_reader *reader, const gn_isolated_job *job, gn_child *c,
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
    return too_slow(reader, job);
}

static gn_status cannot_start(const gn_reader *reader, const gn_isolated_job *job)
{
    return GN_READ_FAIL(reader, GN_ERROR_FILE, "cannot start a process for %s: %s", job->name,
                        strerror(errno));
}

static void terminate(gn_child *c)
{
    await(c, WNOHANG);
    if (!c->has_ended)
        kill(c->id, SIGKILL);
    await(c, 0);
}

void gn_child_stop(gn_child *child)
{
    if (!child->id)
        return;
    terminate(child);
    close(child->pipe);
    *child = (gn_child){0};
}

static gn_status start(const gn_reader *reader, const gn_isolated_job *job, bool is_quiet,
                       gn_child *child)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return cannot_start(reader, job);
    for (int i = 0; i < 2; i++)
        setsockopt(ends[i], SOL_SOCKET, SO_SNDBUF, &(int){PIPE_SIZE}, sizeof(int));
    pid_t id = is_quiet ? fork_quietly() : fork();
    if (id == 0) {
        close(ends[0]);
        run_child(job, ends[1]);
    }
    gn_status status = id < 0 ? cannot_start(reader, job) : GN_OK;
    close(ends[1]);
    if (status == GN_OK)
        *child = (gn_child){.id = id, .pipe = ends[0]};
    else
        close(ends[0]);
    return status;
}

static bool reports_back(const gn_child *child, double seconds)
{
    char byte;
    for (double end = seconds_now() + seconds; seconds_now() < end;)
        if (poll(&(struct pollfd){.fd = child->pipe, .events = POLLIN}, 1, POLL_MILLISECONDS) > 0)
            return read(child->pipe, &byte, 1) == 1;
    return false;
}

gn_status gn_child_start(const gn_reader *reader, const gn_isolated_job *job, gn_child *child)
{
    for (int attempt = 0; attempt <= QUIET_FORKS; attempt++) {
        bool is_quiet = attempt != QUIET_FORKS;
        GN_TRY(start(reader, job, is_quiet, child));
        if (reports_back(child, is_quiet ? 1e-3 * (POLL_MILLISECONDS << attempt) : job->seconds))
            return GN_OK;
        gn_child_stop(child);
    }
    return GN_READ_FAIL(reader, GN_ERROR_FILE, "the process for %s did not start", job->name);
}

static gn_status crashed(const gn_reader *reader, const gn_isolated_job *job, const gn_child *c)
{
    return GN_DAMAGED(reader, "%s crashed on it (%s); the file is probably damaged", job->name,
                      WIFSIGNALED(c->ending) ? strsignal(WTERMSIG(c->ending)) : "it stopped");
}

gn_status gn_isolate(const gn_reader *reader, const gn_isolated_job *job, gn_file *output)
{
    *output = (gn_file){0};
    gn_child c = {0};
    GN_TRY(gn_child_start(reader, job, &c));
    gn_status status = collect(reader, job, &c, output);
    if (status == GN_OK)
        await(&c, 0);
    if (status == GN_OK && WIFSIGNALED(c.ending))
        status = crashed(reader, job, &c);
    gn_child_stop(&c);
    return status;
}

static gn_status wait_for(const gn_reader *reader, const gn_isolated_job *job, gn_child *c,
                          short event)
{
    for (double limit = seconds_now() + job->seconds; seconds_now() < limit;) {
        if (poll(&(struct pollfd){.fd = c->pipe, .events = event}, 1, PATIENCE_MILLISECONDS) > 0)
            return GN_OK;
        GN_TRY(gn_progress(reader->context, "load", 0));
    }
    return too_slow(reader, job);
}

static gn_status transfer(const gn_reader *reader, const gn_isolated_job *job, gn_child *c,
                          short event, char *bytes, size_t size)
{
    gn_status status = c->has_ended ? crashed(reader, job, c) : GN_OK;
    for (size_t done = 0; status == GN_OK && done < size;) {
        ssize_t count = event == POLLIN
                            ? recv(c->pipe, bytes + done, size - done, MSG_DONTWAIT)
                            : send(c->pipe, bytes + done, size - done, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (count > 0) {
            done += (size_t)count;
        } else if (count < 0 && (errno == EAGAIN || errno == EINTR)) {
            status = wait_for(reader, job, c, event);
        } else {
            terminate(c);
            status = crashed(reader, job, c);
        }
    }
    if (status != GN_OK)
        terminate(c);
    return status;
}

gn_status gn_child_send(const gn_reader *reader, const gn_isolated_job *job, gn_child *child,
                        const void *bytes, size_t size)
{
    return transfer(reader, job, child, POLLOUT, (char *)bytes, size);
}

gn_status gn_child_receive(const gn_reader *reader, const gn_isolated_job *job, gn_child *child,
                           void *bytes, size_t size)
{
    return transfer(reader, job, child, POLLIN, bytes, size);
}
