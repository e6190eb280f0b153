/* Picks a subcommand, reads its flags, runs it, and turns the outcome into an exit status. */
#include "device.h"
#include "flags.h"
#include "help.h"
#include "manual.h"
#include "mistakes.h"
#include "terminal.h"

#include <errno.h>
#include <string.h>

enum {
    EXIT_DONE = 0,
    EXIT_FAILED = 1, /* bad input, or a failed job */
    EXIT_USAGE = 2
};

const command *const commands[] = {
    &render_command,     &query_command, &compare_command,
    &advise_command,     &bake_command,  &sun_command,
    &shader_command,     &view_command,  &info_command,
    &techniques_command, NULL,
};

static int exit_status(gn_status status)
{
    if (status == GN_OK)
        return EXIT_DONE;
    return status == GN_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILED;
}

static gn_status find_command(gn_context *context, const char *name, const command **chosen)
{
    const char *names[COUNT(commands)] = {NULL};
    for (size_t i = 0; commands[i]; i++)
        names[i] = commands[i]->name;
    size_t index;
    TRY(gn_name_find(context, "command", name, names, &index));
    *chosen = commands[index];
    return GN_OK;
}

static gn_status run_job(const command *chosen, const arguments *given)
{
    if (chosen->needs_scene && given->scene_count == 0)
        return FAIL(GN_ERROR_ARGUMENT, "%s needs a scene file", chosen->name);
    gn_context_options options = terminal_context_options(given->threads);
    if (given->wants_gpu && !(options.device = gpu_device()))
        return FAIL(GN_ERROR_UNSUPPORTED, GN_GL_NOT_BUILT);
    gn_context *context;
    TRY(gn_context_create(&options, &context));
    gn_status status = chosen->run(context, given);
    if (status == GN_OK && given->stats)
        print_stats();
    if (status == GN_ERROR_FILE)
        note_missing_output_flag(chosen, given);
    gn_context_destroy(context);
    return status;
}

/* `context` only carries messages. The job gets its own, once its threads are known. */
static gn_status run_command(gn_context *context, char *const *words, size_t count)
{
    bool wants_help = count > 1 && strcmp(words[0], "help") == 0;
    const command *chosen;
    TRY(find_command(context, words[wants_help], &chosen));

    arguments given;
    gn_status status = arguments_read(context, chosen, words + 1, count - 1, &given);
    if (status == GN_OK && (wants_help || given.help))
        print_help(chosen);
    else if (status == GN_OK)
        status = run_job(chosen, &given);
    if (status == GN_ERROR_ARGUMENT)
        NOTE("see 'gnomon %s --help'", chosen->name);
    arguments_release(&given);
    return status;
}

static gn_status run(char *const *words, size_t count)
{
    if (count == 0) {
        print_overview(stderr);
        return GN_ERROR_ARGUMENT;
    }
    if (strcmp(words[0], "--version") == 0) {
        puts("gnomon " GN_VERSION);
        return GN_OK;
    }
    if (strcmp(words[0], "--manual") == 0) {
        print_manual();
        return GN_OK;
    }
    if (strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0 ||
        (count == 1 && strcmp(words[0], "help") == 0)) {
        print_overview(stdout);
        return GN_OK;
    }
    gn_context_options options = terminal_context_options(1);
    gn_context *context;
    TRY(gn_context_create(&options, &context));
    gn_status status = run_command(context, words, count);
    gn_context_destroy(context);
    return status;
}

int main(int count, char **words)
{
    setvbuf(stderr, NULL, _IOLBF, 0);
    gn_status status = run(words + 1, count > 0 ? (size_t)count - 1 : 0);
    terminal_finish();
    if (fflush(stdout) != 0 || ferror(stdout))
        status = FAIL(GN_ERROR_FILE, "cannot write to standard output: %s", strerror(errno));
    return exit_status(status);
}
