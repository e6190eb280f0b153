#include "cli/run.h"

#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

pid_t gnomon_start(const char *line, int output, int errors)
{
    char *text = memcpy(test_sandbox_allocate(strlen(line) + 1), line, strlen(line) + 1), *rest;
    char *words[64] = {GNOMON_COMMAND};
    for (size_t i = 1; i + 1 < GN_COUNT(words) && words[i - 1]; i++)
        words[i] = strtok_r(i == 1 ? text : NULL, " ", &rest);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    /* A shell's background jobs ignore this signal, and the child would inherit that. */
    signal(SIGINT, SIG_DFL);
    pid_t child;
    assert_int_equal(posix_spawn(&child, words[0], &actions, NULL, words, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    return child;
}

int gnomon_wait(pid_t child)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static const char *drain(FILE *file)
{
    fseek(file, 0, SEEK_END);
    size_t size = (size_t)ftell(file);
    char *text = test_sandbox_allocate(size + 1);
    assert_int_equal(pread(fileno(file), text, size, 0), size);
    fclose(file);
    return text;
}

outcome gnomon(const char *line)
{
    FILE *output = tmpfile(), *errors = tmpfile();
    int status = gnomon_wait(gnomon_start(line, fileno(output), fileno(errors)));
    return (outcome){status, drain(output), drain(errors)};
}

void check_outcome(outcome result, int status, const char *words, const char *file, int line)
{
    if (result.status == status && strstr(result.errors, words))
        return;
    print_error("expected %d \"%s\", got %d \"%s\"\n", status, words, result.status, result.errors);
    _fail(file, line);
}

int enter_yard(void **state)
{
    int failed = test_sandbox_enter(state);
    if (!failed)
        test_write_text("yard.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
                                    "v 0 0 1\nv 1 0 1\nv 1 1 1\nv 0 1 1\n"
                                    "f 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n"
                                    "v -6 -6 0\nv 6 -6 0\nv 6 6 0\nv -6 6 0\nf 9 10 11 12\n");
    return failed;
}
