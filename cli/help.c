/* Lays out help in two columns. */
#include "help.h"

#include "terminal.h"

enum {
    COLUMN = 26,
    LABEL_SIZE = 256
};

void print_overview(FILE *stream)
{
    fputs("Gnomon computes shadows: how much of a light does a point see?\n\n"
          "Usage: gnomon COMMAND [SCENE...] [FLAGS]\n\nCommands:\n",
          stream);
    for (size_t i = 0; commands[i]; i++)
        fprintf(stream, "  %-12s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\nExamples:\n"
          "  gnomon render model.glb\n"
          "  gnomon query city.ply --light sun:toward=1,0,1 --points spots.csv -o shade.csv\n"
          "\n'gnomon COMMAND --help' lists a command's flags, and 'gnomon --version' the version.\n"
          "'gnomon --manual | man -l -' shows all of the help as one page.\n",
          stream);
}

/* A label that is too long for its column gets a line of its own. */
static void print_row(int indent, const char *label, const char *help)
{
    int used = printf("%*s%s", indent, "", label);
    if (used >= COLUMN - 1) {
        putchar('\n');
        used = 0;
    }
    printf("%*s", COLUMN - used, "");
    print_wrapped(COLUMN, help);
}

static void print_heading(const char *name, const char *form)
{
    printf("\n%s%s%s:\n", name, form ? ", as " : "", form ? form : "");
}

static void print_entry(const char *name, const char *help)
{
    print_row(2, name, help);
}

static void print_key(const char *label, const char *help, const char *preset)
{
    char text[2 * LABEL_SIZE];
    snprintf(text, sizeof text, "%s [%s]", help, preset);
    print_row(4, label, text);
}

const layout terminal_layout = {print_heading, print_entry, print_key};

void print_keys(const layout *out, const gn_option_table *table)
{
    static const char *const values[] = {
        [GN_OPTION_INTEGER] = "N",    [GN_OPTION_NUMBER] = "X",      [GN_OPTION_AUTO] = "X|auto",
        [GN_OPTION_VECTOR] = "X,Y,Z", [GN_OPTION_PLANE] = "A,B,C,D", [GN_OPTION_CHOICE] = "",
        [GN_OPTION_TEXT] = "TEXT"};
    for (const gn_option *key = table->options; key < table->options + table->count; key++) {
        char label[LABEL_SIZE];
        int length = snprintf(label, sizeof label, "%s=%s", key->key, values[key->type]);
        for (size_t i = 0; key->choices && key->choices[i] && length < LABEL_SIZE; i++)
            length += snprintf(label + length, sizeof label - (size_t)length, "%s%s", i ? "|" : "",
                               key->choices[i]);
        out->key(label, key->help, key->preset ? key->preset : "required");
    }
}

static void print_table(const layout *out, const gn_option_table *table)
{
    out->entry(table->name, table->help);
    print_keys(out, table);
}

void print_topics(const layout *out, unsigned topics)
{
    if (topics & TOPIC_PASSES) {
        out->heading("Passes", NULL);
        for (gn_pass pass = 0; gn_pass_describe(pass); pass++)
            out->entry(gn_pass_describe(pass)->name, gn_pass_describe(pass)->help);
    }
    if (topics & TOPIC_PLACEMENT) {
        out->heading("Placement", "SCENE:key=value:key=value");
        print_keys(out, gn_placement_options());
    }
    if (topics & TOPIC_LIGHTS) {
        out->heading("Lights", "name:key=value:key=value");
        for (gn_light_kind kind = 0; gn_light_options(kind); kind++)
            print_table(out, gn_light_options(kind));
    }
    if (topics & TOPIC_CAMERA) {
        out->heading("Camera", "key=value:key=value");
        print_keys(out, gn_camera_options());
    }
    if (topics & TOPIC_TECHNIQUES) {
        out->heading("Techniques", "name:key=value:key=value");
        for (gn_technique_kind kind = 0; gn_technique_describe(kind); kind++)
            print_table(out, &gn_technique_describe(kind)->table);
    }
}

void print_flags(const layout *out, const command *chosen)
{
    for (const flag *const *each = chosen->flags; *each; each++) {
        const flag *known = *each;
        char label[LABEL_SIZE];
        snprintf(label, sizeof label, "%s%s%s %s", known->letter ? known->letter : "",
                 known->letter ? ", " : "", known->name, known->value ? known->value : "");
        out->entry(label, known->help);
    }
}

void print_help(const command *chosen)
{
    printf("Usage: gnomon %s %s\n\n", chosen->name, chosen->usage);
    print_wrapped(0, chosen->details);
    printf("\nExamples:\n%s\nFlags, with [defaults]:\n", chosen->examples);
    print_flags(&terminal_layout, chosen);
    print_topics(&terminal_layout, chosen->topics);
}
