/* Source text that is edited in place, and the little lexing that this needs. It knows only the
 * kernels' own style, which clang-format keeps: block comments, an indent of four, spaces round
 * binary operators, and declarations that begin in the first column. */
#ifndef GN_TECHNIQUES_MAP_GLSL_CODE_H
#define GN_TECHNIQUES_MAP_GLSL_CODE_H

#include "base/context.h"

#include <string.h>

#define GN_CODE_ROOM 131072

/* These stand for the brackets of a macro, until it is known whether they are needed. */
#define GN_SPARE_OPEN '\1'
#define GN_SPARE_CLOSE '\2'

typedef struct gn_code {
    size_t length;
    bool has_overflowed; /* and so has lost an edit */
    char text[GN_CODE_ROOM];
} gn_code;

typedef struct gn_piece {
    const char *start, *end;
} gn_piece;

static inline gn_piece gn_piece_of(const char *text)
{
    return (gn_piece){text, text + strlen(text)};
}

static inline size_t gn_piece_length(gn_piece piece)
{
    return (size_t)(piece.end - piece.start);
}

static inline bool gn_pieces_are_equal(gn_piece a, gn_piece b)
{
    return gn_piece_length(a) == gn_piece_length(b) &&
           memcmp(a.start, b.start, gn_piece_length(a)) == 0;
}

static inline bool gn_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* There must be one. */
static inline const char *gn_space_before(const char *end)
{
    while (*--end != ' ')
        ;
    return end;
}

/* The line that begins at `start`, with its line feed. It is empty at the end of the text. */
gn_piece gn_line_at(const char *start);

/* The first name or number outside comments. It is empty if there is none. */
gn_piece gn_word_next(gn_piece text);
gn_piece gn_word_find(gn_piece text, gn_piece word);

/* The comma or closing bracket that ends the argument at `start`. */
const char *gn_argument_end(const char *start);

/* Of the binary operator that `text` begins with, if a space follows it. It is greater for those
 * that bind tighter, and 0 for anything else. */
int gn_precedence_at(const char *text);

#define GN_TERNARY_PRECEDENCE 1
#define GN_UNARY_PRECEDENCE 11

/* 1 for an opening bracket, -1 for a closing one, else 0. */
int gn_nesting_of(char c);

void gn_code_clear(gn_code *code);
void gn_code_append(gn_code *code, gn_piece text);

/* `old` lies in the code, and `new` does not. */
void gn_code_splice(gn_code *code, gn_piece old, gn_piece new);
void gn_code_cut(gn_code *code, gn_piece old);
void gn_code_replace_all(gn_code *code, const char *old, const char *new);

/* A function, a struct or a #define, in text whose lines have been joined. */
typedef struct gn_declaration {
    gn_piece name;
    gn_piece comment, code; /* one follows the other */
} gn_declaration;

/* Finds the first at or after the line at `start`. */
bool gn_declaration_next(const char *start, gn_declaration *found);

/* layout.c */

/* Puts each statement, and each paragraph of a comment, on one line. */
void gn_code_join_lines(gn_code *code);

/* Breaks those that are too long again. */
void gn_code_wrap_lines(gn_code *code);

/* rewrite.c */

/* Appends the lines of `text` that its #if, #elif and #else leave. A condition is a list of words,
 * and holds if one of them is in `truths`. They do not nest. */
void gn_code_select(gn_code *code, const char *text, const char *truths);

/* Replaces the macros that `source` defines, but not its constants, whose names begin with GN_. */
void gn_code_expand(gn_code *code, const gn_code *source, gn_code *scratch);

/* Writes literals and sums as GLSL's own authors do. */
void gn_code_polish(gn_code *code);

/* Cuts each statement that mentions `name`, with all that it governs. */
void gn_code_cut_statements(gn_code *code, const char *name);

/* Cuts parameters that are not used, with their arguments and the sentences about them. */
void gn_code_cut_parameters(gn_code *code);

/* Appends the declarations that `roots` need: first the constants, then each before its use. */
void gn_code_gather(gn_code *code, const gn_code *source, const char *roots);

#endif
