/* The steps from the kernels' shared dialect to plain GLSL: a preprocessor that keeps comments, and
 * the removal of all that one filter does not use. */
#include "techniques/map/glsl/code.h"

enum {
    MAX_DECLARATIONS = 512,
    MAX_ARGUMENTS = 12
};

static gn_piece rest_of(const gn_code *code, const char *start)
{
    return (gn_piece){start, code->text + code->length};
}

static bool mentions(gn_piece text, gn_piece word)
{
    return gn_piece_length(gn_word_find(text, word)) > 0;
}

#define EACH_WORD(word, text)                                                                      \
    for (gn_piece word = gn_word_next(text); gn_piece_length(word);                                \
         (word) = gn_word_next((gn_piece){(word).end, (text).end}))

void gn_code_select(gn_code *code, const char *text, const char *truths)
{
    bool is_kept = true, has_held = false;
    for (gn_piece line = gn_line_at(text); *line.start; line = gn_line_at(line.end)) {
        bool opens = gn_starts_with(line.start, "#if ");
        if (opens || gn_starts_with(line.start, "#el")) {
            bool holds = gn_starts_with(line.start, "#else");
            EACH_WORD (word, line)
                holds |= mentions(gn_piece_of(truths), word);
            has_held &= !opens;
            is_kept = holds && !has_held;
            has_held |= holds;
        } else if (gn_starts_with(line.start, "#endif")) {
            is_kept = true;
        } else if (is_kept) {
            gn_code_append(code, line);
        }
    }
}

typedef struct catalogue {
    gn_declaration items[MAX_DECLARATIONS];
    size_t count;
} catalogue;

static void take_stock(const gn_code *source, catalogue *stock)
{
    stock->count = 0;
    for (const char *at = source->text;
         stock->count < MAX_DECLARATIONS && gn_declaration_next(at, &stock->items[stock->count]);)
        at = stock->items[stock->count++].code.end;
}

/* The first of that name hides the others. Gives the count if there is none. */
static size_t look_up(const catalogue *stock, gn_piece name)
{
    size_t index = 0;
    while (index < stock->count && !gn_pieces_are_equal(stock->items[index].name, name))
        index++;
    return index;
}

static bool is_constant(const gn_declaration *item)
{
    return gn_starts_with(item->code.start, "#define GN_") && *item->name.end == ' ';
}

/* Cuts up the list in the brackets at `open`, and gives its end. */
static const char *split_list(const char *open, gn_piece items[MAX_ARGUMENTS], size_t *count)
{
    for (*count = 0; *count < MAX_ARGUMENTS && (*count == 0 || *open == ','); ++*count) {
        const char *start = open + 1 + strspn(open + 1, " ");
        open = gn_argument_end(start);
        items[*count] = (gn_piece){start, open};
    }
    return open + 1;
}

/* Appends part of a macro's body, in which brackets that only group are marked as spare. */
static void append_marked(gn_code *code, gn_piece part, bool follows_word, uint64_t *groups)
{
    for (const char *at = part.start; at < part.end; at++) {
        char c = *at;
        if (c == '(') {
            bool is_group = !(follows_word && at == part.start);
            *groups = *groups << 1 | is_group;
            c = (char)(is_group ? GN_SPARE_OPEN : c);
        } else if (c == ')') {
            c = (char)(*groups & 1 ? GN_SPARE_CLOSE : c);
            *groups >>= 1;
        }
        gn_code_append(code, (gn_piece){&c, &c + 1});
    }
}

/* Writes what a use of a macro stands for, and gives the end of that use. */
static const char *instantiate(const gn_declaration *macro, gn_piece use, gn_code *result)
{
    gn_piece parameters[MAX_ARGUMENTS], arguments[MAX_ARGUMENTS];
    size_t count = 0, given = 0;
    gn_piece body = {macro->name.end, macro->code.end - 1};
    if (*body.start == '(') {
        body.start = split_list(body.start, parameters, &count);
        use.end = split_list(use.end, arguments, &given);
    }
    body.start += strspn(body.start, " ");

    gn_code_clear(result);
    const char *done = body.start;
    uint64_t groups = 0; /* a stack of bits */
    EACH_WORD (word, body) {
        append_marked(result, (gn_piece){done, word.start}, done > body.start, &groups);
        size_t index = 0;
        while (index < count && !gn_pieces_are_equal(parameters[index], word))
            index++;
        gn_code_append(result, index < count && index < given ? arguments[index] : word);
        done = word.end;
    }
    append_marked(result, (gn_piece){done, body.end}, done > body.start, &groups);
    return use.end;
}

static int loosest_within(const char *start, const char *end)
{
    int loosest = GN_UNARY_PRECEDENCE + (*start != '-' && *start != '!');
    for (int depth = 0; start < end; start++) {
        depth += gn_nesting_of(*start);
        int precedence = depth == 0 && *start == ' ' ? gn_precedence_at(start + 1) : 0;
        if (precedence && precedence < loosest)
            loosest = precedence;
    }
    return loosest;
}

static bool are_brackets_needed(const char *open, const char *close)
{
    int before = open[-1] == '-' || open[-1] == '!' ? GN_UNARY_PRECEDENCE : 0;
    if (open[-1] == ' ')
        before = gn_precedence_at(open - (open[-3] == ' ' ? 2 : 3));
    int after = close[1] == ' ' ? gn_precedence_at(close + 2) : 0;
    if (close[1] == '.')
        after = GN_UNARY_PRECEDENCE + 1;
    int inside = loosest_within(open + 1, close);
    return inside <= before || inside < after || (inside == GN_TERNARY_PRECEDENCE && after);
}

static void settle_brackets(gn_code *code)
{
    for (const char *open = code->text; (open = strchr(open, GN_SPARE_OPEN));) {
        const char *close = gn_argument_end(open + 1);
        bool keeps = are_brackets_needed(open, close);
        gn_code_splice(code, (gn_piece){close, close + 1}, gn_piece_of(keeps ? ")" : ""));
        gn_code_splice(code, (gn_piece){open, open + 1}, gn_piece_of(keeps ? "(" : ""));
    }
}

void gn_code_expand(gn_code *code, const gn_code *source, gn_code *scratch)
{
    catalogue stock;
    take_stock(source, &stock);
    gn_piece word = gn_word_next(rest_of(code, code->text));
    while (gn_piece_length(word) && !code->has_overflowed) {
        size_t index = look_up(&stock, word);
        const gn_declaration *found = &stock.items[index];
        const char *next = word.end;
        if (word.start > code->text && word.start[-1] == '#') {
            next = gn_line_at(word.start).end;
        } else if (index < stock.count && *found->code.start == '#' && !is_constant(found)) {
            word.end = instantiate(found, word, scratch);
            gn_code_splice(code, word, gn_piece_of(scratch->text));
            next = word.start;
        }
        word = gn_word_next(rest_of(code, next));
    }
    settle_brackets(code);
}

/* "a = a + b" becomes "a += b". */
static void shorten_sum(gn_code *code, gn_piece line)
{
    gn_piece target = {line.start + strspn(line.start, " "), NULL};
    target.end = target.start + strcspn(target.start, " \n");
    size_t length = gn_piece_length(target);
    if (!gn_starts_with(target.end, " = ") || strncmp(target.end + 3, target.start, length) != 0 ||
        !gn_starts_with(target.end + 3 + length, " + "))
        return;
    const char *term = target.end + length + 6;
    if (*term == '(' && gn_argument_end(term + 1) == line.end - strlen(");\n")) {
        gn_code_cut(code, (gn_piece){line.end - 3, line.end - 2});
        term++;
    }
    gn_code_splice(code, (gn_piece){target.end, term}, gn_piece_of(" += "));
}

void gn_code_polish(gn_code *code)
{
    for (const char *line = code->text; *line; line = gn_line_at(line).end)
        shorten_sum(code, gn_line_at(line));
    EACH_WORD (word, rest_of(code, code->text))
        if (strchr("0123456789", *word.start) && word.end[-1] == 'f' && word.start[1] != 'x') {
            word.end--;
            gn_code_cut(code, (gn_piece){word.end, word.end + 1});
        }
}

void gn_code_cut_statements(gn_code *code, const char *name)
{
    for (gn_piece line = gn_line_at(code->text); *line.start;) {
        size_t indent = strspn(line.start, " ");
        if (indent < 2 || !mentions(line, gn_piece_of(name))) {
            line = gn_line_at(line.end);
            continue;
        }
        bool has_block = line.end[-2] == '{';
        while (strspn(line.end, " ") > indent || (has_block && *line.end == '\n'))
            line.end = gn_line_at(line.end).end;
        gn_code_cut(code, (gn_piece){line.start, has_block ? gn_line_at(line.end).end : line.end});
        line = gn_line_at(line.start);
    }
}

static void cut_sentence(gn_code *code, gn_piece comment, gn_piece name)
{
    const char *start = comment.start;
    while (start < comment.end &&
           (start[0] != '`' || strncmp(start + 1, name.start, gn_piece_length(name)) != 0))
        start++;
    if (start == comment.end)
        return;
    const char *end = strstr(start, ". ") + 2;
    while (start[-1] != ' ' || (start[-2] != '.' && start[-2] != '*'))
        start--;
    bool is_all = start[-3] == '/' && *end == '*';
    gn_code_cut(code, is_all ? comment : (gn_piece){start, end});
}

/* From the function's heading, and from its calls, which all come after that. */
static void cut_argument(gn_code *code, gn_piece function, size_t index)
{
    for (gn_piece call = function; gn_piece_length(call);
         call = gn_word_find(rest_of(code, call.end), function)) {
        gn_piece items[MAX_ARGUMENTS];
        size_t count;
        split_list(call.end, items, &count);
        if (index + 1 < count)
            gn_code_cut(code, (gn_piece){items[index].start, items[index + 1].start});
        else if (index < count && index > 0)
            gn_code_cut(code, (gn_piece){items[index - 1].end, items[index].end});
    }
}

/* Gives whether there was one. */
static bool cut_a_parameter(gn_code *code, const gn_declaration *function)
{
    gn_piece parameters[MAX_ARGUMENTS];
    size_t count;
    gn_piece body = {split_list(function->name.end, parameters, &count), function->code.end};
    for (size_t i = 0; i < count && count > 1; i++) {
        char name[64] = "";
        const char *space = gn_space_before(parameters[i].end);
        strncat(name, space + 1, (size_t)(parameters[i].end - space - 1) % sizeof name);
        if (mentions(body, gn_piece_of(name)))
            continue;
        cut_argument(code, function->name, i);
        cut_sentence(code, function->comment, gn_piece_of(name));
        return true;
    }
    return false;
}

/* A function comes before its callers, so one pass also finds what they merely hand on. */
void gn_code_cut_parameters(gn_code *code)
{
    gn_declaration item;
    for (const char *at = code->text; gn_declaration_next(at, &item);)
        if (*item.code.start == '#' || *item.name.end != '(' || !cut_a_parameter(code, &item))
            at = item.code.end;
}

static void append_declaration(gn_code *code, const gn_declaration *item)
{
    gn_code_append(code, gn_piece_of("\n"));
    gn_code_append(code, (gn_piece){item->comment.start, item->code.end});
}

typedef struct gathering {
    catalogue stock;
    bool is_needed[MAX_DECLARATIONS];
    size_t order[MAX_DECLARATIONS], count;
} gathering;

static void gather_for(gathering *job, gn_piece text)
{
    EACH_WORD (word, text) {
        size_t index = look_up(&job->stock, word);
        if (index == job->stock.count || job->is_needed[index])
            continue;
        job->is_needed[index] = true;
        gather_for(job, job->stock.items[index].code);
        job->order[job->count++] = index;
    }
}

void gn_code_gather(gn_code *code, const gn_code *source, const char *roots)
{
    gathering job = {0};
    take_stock(source, &job.stock);
    gather_for(&job, gn_piece_of(roots));
    for (size_t i = 0; i < job.stock.count; i++)
        if (job.is_needed[i] && is_constant(&job.stock.items[i]))
            append_declaration(code, &job.stock.items[i]);
    for (size_t i = 0; i < job.count; i++)
        if (!is_constant(&job.stock.items[job.order[i]]))
            append_declaration(code, &job.stock.items[job.order[i]]);
}
