/* A full disk and an interrupt, for every subcommand and kind of output. The older file stays, and
 * no other file or process is left. */
#include "cli/run.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define HAS_FILM (GN_HAVE_WEBP && GN_HAVE_WEBPMUX)

#define RENDER "render yard.obj --up z --size 40x30" SUN
#define COMPARE "compare yard.obj --up z --size 16x12 -t ray --runs 1" SUN
#define BAKE "bake yard.obj --up z --size 32" SUN
#define SITE "sun yard.obj --up z --at 0,0"
#define STUDY SITE " --when 2027-03-21 --step 6h --spacing 2"

enum {
    PATIENCE = 120000 /* in milliseconds */
};

typedef struct writing {
    const char *line, *output;
    bool is_built;
} writing;

static const char *line_of(const writing *job)
{
    char *line = test_sandbox_allocate(256);
    snprintf(line, 256, "%s -o %s", job->line, job->output);
    return line;
}

/* Orphans become this process's children, where they can be seen. */
static void assert_only_the_older_file_is_left(const writing *job, size_t file_count)
{
    assert_string_equal(test_sandbox_get(job->output, NULL), "older");
    assert_int_equal(test_sandbox_count(), file_count);
    assert_true(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
}

/* The limit on the size of files stands in for a full disk. It does not hold for pipes. */
static outcome run_out_of_room(const char *line)
{
    int ends[2];
    struct rlimit usual;
    assert_int_equal(pipe(ends) | getrlimit(RLIMIT_FSIZE, &usual), 0);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){40, usual.rlim_max});
    pid_t child = gnomon_start(line, ends[1], ends[1]);
    setrlimit(RLIMIT_FSIZE, &usual);
    close(ends[1]);
    int status = gnomon_wait(child);
    char *errors = test_sandbox_allocate(1 << 14);
    assert_true(read(ends[0], errors, (1 << 14) - 1) > 0);
    close(ends[0]);
    return (outcome){status, "", errors};
}

static void a_full_disk_is_an_error_that_names_the_file(void **state)
{
    (void)state;
    static const writing jobs[] = {
        {RENDER, "a.npy", true},
        {RENDER, "a.png", GN_HAVE_ZLIB},
        {RENDER, "a.exr", GN_HAVE_OPENEXR},
        {RENDER " -t planar", "a.svg", true},
        {RENDER " --frames 0..1", "a.webp", HAS_FILM},
        {"query yard.obj --points spots.csv" SUN, "a.csv", true},
        {COMPARE, "a.html", GN_HAVE_ZLIB},
        {BAKE, "a.glb", GN_HAVE_JANSSON && GN_HAVE_ZLIB},
        {STUDY, "a.csv", GN_HAVE_ERFA},
        {STUDY, "a.tif", GN_HAVE_ERFA && GN_HAVE_GDAL},
    };
    test_write_text("spots.csv", "1,2,0\n2,3,0\n3,4,0\n4,5,0\n5,0,0\n");
    for (const writing *job = jobs; job < jobs + GN_COUNT(jobs); job++) {
        if (!job->is_built)
            continue;
        test_write_text(job->output, "older");
        size_t file_count = test_sandbox_count();
        outcome result = run_out_of_room(line_of(job));
        check_outcome(result, 1, job->output, __FILE__, __LINE__);
        check_outcome(result, 1, strerror(EFBIG), __FILE__, __LINE__);
        assert_only_the_older_file_is_left(job, file_count);
    }
}

/* Each job is long, and gets its signal once it has begun a file. */
static void a_signal_stops_a_job_that_has_begun_to_write(void **state)
{
    (void)state;
    static const writing jobs[] = {
        {RENDER " --frames 0..999999", "a.webp", HAS_FILM},
        {"render yard.obj --frames 0..9 --size 4000x60000 --aa 64", "a.npy", true},
        {SITE " --when 2027 --spacing 0.02", "a.tif", GN_HAVE_ERFA && GN_HAVE_GDAL},
    };
    static const int signals[] = {SIGHUP, SIGINT, SIGTERM};
    signal(SIGHUP, SIG_DFL);
    for (size_t i = 0; i < GN_COUNT(jobs); i++) {
        if (!jobs[i].is_built)
            continue;
        test_write_text(jobs[i].output, "older");
        size_t file_count = test_sandbox_count();
        FILE *errors = tmpfile();
        int watcher = inotify_init1(IN_CLOEXEC);
        assert_true(inotify_add_watch(watcher, ".", IN_CREATE) >= 0);
        pid_t child = gnomon_start(line_of(&jobs[i]), fileno(errors), fileno(errors));
        char event[sizeof(struct inotify_event) + NAME_MAX + 1];
        assert_int_equal(poll(&(struct pollfd){.fd = watcher, .events = POLLIN}, 1, PATIENCE), 1);
        assert_true(read(watcher, event, sizeof event) > 0);
        kill(child, signals[i]);
        assert_int_equal(gnomon_wait(child), 128 + signals[i]);
        assert_only_the_older_file_is_left(&jobs[i], file_count);
        close(watcher);
        fclose(errors);
    }
}

int main(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    const struct CMUnitTest tests[] = {
        yard_test(a_full_disk_is_an_error_that_names_the_file),
        yard_test(a_signal_stops_a_job_that_has_begun_to_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
