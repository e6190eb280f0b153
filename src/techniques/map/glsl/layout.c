/* Rewriting changes the length of most lines. So they are joined before it, and broken afresh
 * after it, as a formatter would: at the loosest operator, and lined up with the open bracket. */
#include "techniques/map/glsl/code.h"

enum {
    COLUMNS = 100,
    INDENT = 4,
    DEEPEST = 32 /* brackets */
};

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " ");
}

static bool is_comment(const char *line)
{
    line = skip_spaces(line);
    return gn_starts_with(line, "/*") || *line == '*';
}

static bool goes_on(gn_piece line)
{
    if (gn_piece_length(line) < 3 || *line.start == '#' || gn_starts_with(line.end - 3, "*/"))
        return false;
    if (is_comment(line.start)) /* a lone star parts two paragraphs */
        return line.end[-2] != '*' && !gn_starts_with(skip_spaces(line.end), "*\n");
    int depth = 0;
    for (const char *at = line.start; at < line.end; at++)
        depth += gn_nesting_of(*at);
    return depth > 0 || strchr("=,+-*/&|?:", line.end[-2]) || *skip_spaces(line.end) == '.';
}

void gn_code_join_lines(gn_code *code)
{
    for (gn_piece line = gn_line_at(code->text); *line.start;) {
        if (!goes_on(line)) {
            line = gn_line_at(line.end);
            continue;
        }
        const char *next = skip_spaces(line.end);
        if (is_comment(line.start) && gn_starts_with(next, "* "))
            next += 2;
        gn_code_splice(code, (gn_piece){line.end - 1, next},
                       gn_piece_of(line.end[-2] == '(' || *next == '.' ? "" : " "));
        line = gn_line_at(line.start);
    }
    while (!code->has_overflowed && strstr(code->text, ";  ")) /* comments were lined up */
        gn_code_replace_all(code, ";  ", "; ");
}

/* Makes the space at `at` the end of a line, and gives the start of the next. */
static const char *break_at(gn_code *code, const char *at, size_t indent, const char *margin)
{
    char gap[COLUMNS + 2] = "\n";
    memset(gap + 1, ' ', indent);
    gn_code_splice(code, (gn_piece){at + 1, at + 1}, gn_piece_of(margin));
    gn_code_splice(code, (gn_piece){at, at + 1}, gn_piece_of(gap));
    return at + 1;
}

static bool fits(const char *line)
{
    return strcspn(line, "\n") <= COLUMNS;
}

static const char *wrap_comment(gn_code *code, const char *line)
{
    size_t star = strcspn(line, "*");
    while (!fits(line)) {
        const char *space = gn_space_before(line + COLUMNS + 1);
        if (gn_starts_with(space, " */"))
            space = gn_space_before(space);
        line = break_at(code, space, star, "* ");
    }
    return line;
}

/* How bad it is to break at the space `at`; negative where that is not done. */
static int cost_of_break(const char *line, const char *at, int depth)
{
    const char *sign = at;
    while (sign > line && sign[-1] != ' ')
        sign--;
    int precedence = gn_precedence_at(sign);
    if (at[-1] != ',' && !precedence)
        return -1;
    return depth * GN_UNARY_PRECEDENCE + precedence;
}

/* The brackets that are open at some place in a statement. */
typedef struct nest {
    int depth;
    size_t columns[DEEPEST]; /* where a new line would go on, inside each */
} nest;

/* Gives the best space to break a line at, or NULL, and moves `open` on to there. */
static const char *choose_break(const char *line, nest *open)
{
    const char *best = NULL;
    int least_cost = 0;
    nest here = *open;
    for (const char *at = line; at <= line + COLUMNS && here.depth < DEEPEST - 1; at++) {
        here.depth += gn_nesting_of(*at);
        if (gn_nesting_of(*at) > 0)
            here.columns[here.depth] = (size_t)(at + 1 - line);
        int cost = *at == ' ' && at > line + COLUMNS / 3 ? cost_of_break(line, at, here.depth) : -1;
        if (cost >= 0 && (!best || cost <= least_cost)) {
            best = at;
            least_cost = cost;
            *open = here;
        }
    }
    return best;
}

static const char *wrap_statement(gn_code *code, const char *line)
{
    size_t indent = strspn(line, " "), assigned = strcspn(line, "=") + strlen("= ");
    nest open = {.columns = {indent + INDENT}};
    if (gn_starts_with(line + indent, "return "))
        open.columns[0] = indent + strlen("return ");
    else if (assigned < COLUMNS / 3)
        open.columns[0] = assigned;
    for (const char *space; !fits(line) && (space = choose_break(line, &open));) {
        bool is_next_variable = open.depth == 0 && space[-1] == ',';
        size_t type = indent + strcspn(line + indent, " ") + 1;
        line = break_at(code, space, is_next_variable ? type : open.columns[open.depth], "");
    }
    return line;
}

void gn_code_wrap_lines(gn_code *code)
{
    for (const char *line = code->text; *line && !code->has_overflowed; line = gn_line_at(line).end)
        line = is_comment(line) ? wrap_comment(code, line) : wrap_statement(code, line);
}
