#include "sun/process.h"

#include "harness/harness.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

bench_process bench_process_run(const char *const *words)
{
    FILE *output = tmpfile();
    if (!output)
        bench_fail("cannot make a temporary file");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);

    bench_process process = {0};
    double start = bench_now();
    pid_t child;
    int status = -1;
    struct rusage usage = {0};
    if (posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, environ) == 0)
        wait4(child, &status, 0, &usage);
    process.seconds = bench_now() - start;
    process.succeeded = status == 0;
    process.peak_bytes = 1024 * (double)usage.ru_maxrss;
    rewind(output);
    process.output[fread(process.output, 1, sizeof process.output - 1, output)] = '\0';
    fclose(output);
    posix_spawn_file_actions_destroy(&actions);
    return process;
}
