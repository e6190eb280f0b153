/* Lexing and editing. A text is some tens of kilobytes, so an edit just moves all that follows. */
#include "techniques/map/glsl/code.h"

gn_piece gn_line_at(const char *start)
{
    const char *end = start + strcspn(start, "\n");
    return (gn_piece){start, end + (*end != '\0')};
}

static bool is_in_word(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z');
}

gn_piece gn_word_next(gn_piece text)
{
    const char *start = text.start;
    while (start < text.end && !is_in_word(*start))
        start = start[0] == '/' && start[1] == '*' ? strstr(start, "*/") + 2 : start + 1;
    const char *end = start;
    while (end < text.end && is_in_word(*end))
        end++;
    return (gn_piece){start, end};
}

gn_piece gn_word_find(gn_piece text, gn_piece word)
{
    gn_piece found = gn_word_next(text);
    while (gn_piece_length(found) && !gn_pieces_are_equal(found, word))
        found = gn_word_next((gn_piece){found.end, text.end});
    return found;
}

int gn_nesting_of(char c)
{
    return (c == '(' || c == '[' || c == GN_SPARE_OPEN) -
           (c == ')' || c == ']' || c == GN_SPARE_CLOSE);
}

const char *gn_argument_end(const char *start)
{
    for (int depth = 0; *start; start++) {
        depth += gn_nesting_of(*start);
        if (depth < 0 || (depth == 0 && *start == ','))
            break;
    }
    return start;
}

int gn_precedence_at(const char *text)
{
    static const struct {
        const char *sign;
        int precedence;
    } operators[] = {{"? ", 1},  {": ", 1},  {"|| ", 2}, {"&& ", 3}, {"| ", 4},
                     {"& ", 5},  {"== ", 6}, {"!= ", 6}, {"< ", 7},  {"> ", 7},
                     {"<= ", 7}, {">= ", 7}, {"<< ", 8}, {">> ", 8}, {"+ ", 9},
                     {"- ", 9},  {"* ", 10}, {"/ ", 10}, {"% ", 10}};
    for (size_t i = 0; i < GN_COUNT(operators); i++)
        if (gn_starts_with(text, operators[i].sign))
            return operators[i].precedence;
    return 0;
}

void gn_code_clear(gn_code *code)
{
    code->length = 0;
    code->text[0] = '\0';
}

void gn_code_splice(gn_code *code, gn_piece old, gn_piece new)
{
    size_t start = (size_t)(old.start - code->text), end = start + gn_piece_length(old);
    size_t length = code->length - gn_piece_length(old) + gn_piece_length(new);
    code->has_overflowed |= length >= GN_CODE_ROOM;
    if (length >= GN_CODE_ROOM)
        return;
    memmove(code->text + start + gn_piece_length(new), code->text + end, code->length + 1 - end);
    memcpy(code->text + start, new.start, gn_piece_length(new));
    code->length = length;
}

void gn_code_append(gn_code *code, gn_piece text)
{
    gn_code_splice(code, (gn_piece){code->text + code->length, code->text + code->length}, text);
}

void gn_code_cut(gn_code *code, gn_piece old)
{
    gn_code_splice(code, old, gn_piece_of(""));
}

void gn_code_replace_all(gn_code *code, const char *old, const char *new)
{
    for (const char *at = code->text; !code->has_overflowed && (at = strstr(at, old));
         at += strlen(new))
        gn_code_splice(code, (gn_piece){at, at + strlen(old)}, gn_piece_of(new));
}

/* The last word before a bracket or the end of the line; for a #define, the second. */
static gn_piece declared_name(gn_piece line)
{
    if (gn_starts_with(line.start, "#define "))
        return gn_word_next((gn_piece){line.start + strlen("#define"), line.end});
    gn_piece name = {.end = line.start + strcspn(line.start, "(\n")};
    for (name.start = name.end; name.start > line.start && is_in_word(name.start[-1]);)
        name.start--;
    return name;
}

bool gn_declaration_next(const char *start, gn_declaration *found)
{
    const char *comment = start;
    for (gn_piece line = gn_line_at(start); *line.start; line = gn_line_at(line.end)) {
        bool has_body = is_in_word(*line.start) && *line.end == '{';
        if (has_body || gn_starts_with(line.start, "#define ")) {
            const char *end = has_body ? gn_line_at(strstr(line.start, "\n}") + 1).end : line.end;
            *found =
                (gn_declaration){declared_name(line), {comment, line.start}, {line.start, end}};
            return true;
        }
        if (*line.start != '/' && *line.start != ' ')
            comment = line.end;
    }
    return false;
}
