/* Lays out all of the command's help in the macros of man(7). */
#include "manual.h"

#include "help.h"

/* Some characters would be typeset as others, and then could not be pasted into a shell. */
static void print_text(const char *text)
{
    static const char *const escapes[128] = {
        ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['`'] = "\\(ga",
        ['"'] = "\\(dq", ['^'] = "\\(ha", ['~'] = "\\(ti",  ['|'] = "|\\:"};
    for (const char *at = text; *at; at++) {
        unsigned char letter = (unsigned char)*at;
        if (letter == '.' && (at == text || at[-1] == '\n'))
            fputs("\\&", stdout); /* or the line would be a request */
        if (letter < COUNT(escapes) && escapes[letter])
            fputs(escapes[letter], stdout);
        else
            putchar(letter);
    }
}

static void print_heading(const char *name, const char *form)
{
    printf(".SS %s\n", name);
    if (form)
        printf("As \\fB%s\\fR.\n", form);
}

static void print_row(const char *label, const char *help, const char *preset)
{
    fputs(".TP\n\\fB", stdout);
    print_text(label);
    fputs("\\fR\n", stdout);
    print_text(help);
    if (preset) {
        fputs(" [", stdout);
        print_text(preset);
        putchar(']');
    }
    putchar('\n');
}

static void print_entry(const char *label, const char *help)
{
    print_row(label, help, NULL);
}

static void print_key(const char *label, const char *help, const char *preset)
{
    puts(".RS");
    print_row(label, help, preset);
    puts(".RE");
}

static const layout page = {print_heading, print_entry, print_key};

static void print_usage(const command *chosen)
{
    printf(".B gnomon %s\n", chosen->name);
    print_text(chosen->usage);
    puts("\n.br");
}

static void print_command(const command *chosen)
{
    printf(".SS gnomon %s\n", chosen->name);
    print_text(chosen->details);
    puts("\n.PP\n.EX");
    print_text(chosen->examples);
    puts(".EE");
    print_flags(&page, chosen);
}

static void print_closing(void)
{
    puts(".SH EXIT STATUS");
    print_entry("0", "the job is done");
    print_entry("1", "bad input, or a failed job");
    print_entry("2", "bad usage");
    puts(".SH ENVIRONMENT");
    print_entry("GNOMON_SIMD", "forces a vector tier: baseline, avx2 or avx512");
    print_entry("TZDIR", "the folder of time zones [/usr/share/zoneinfo]");
    puts(".SH SEE ALSO\n"
         "The guides in \\fIshare/doc/gnomon\\fR, under the folder that Gnomon is installed in.");
}

void print_manual(void)
{
    puts(".TH GNOMON 1 \"\" \"gnomon " GN_VERSION "\" \"User Commands\"\n.nh\n.ad l\n"
         ".SH NAME\ngnomon \\- compute shadows, render them and study sunlight\n.SH SYNOPSIS");
    for (size_t i = 0; commands[i]; i++)
        print_usage(commands[i]);
    puts("\\fBgnomon \\-\\-help\\fR | \\fB\\-\\-version\\fR | \\fB\\-\\-manual\\fR\n"
         ".SH DESCRIPTION\nGnomon computes shadows: how much of a light does a point see?");
    for (size_t i = 0; commands[i]; i++)
        print_entry(commands[i]->name, commands[i]->summary);

    puts(".SH COMMANDS");
    print_text("Flags may stand anywhere, as --flag value or --flag=value. Defaults are in "
               "brackets. An output file appears whole or not at all.\n");
    unsigned topics = 0;
    for (size_t i = 0; commands[i]; i++) {
        print_command(commands[i]);
        topics |= commands[i]->topics;
    }
    puts(".SH SPECS");
    print_topics(&page, topics);
    print_closing();
}
