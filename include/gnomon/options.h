/* Lights, cameras and techniques are plain structs that can also be written as specs:
 * `name:key=value:key=value`. One table per struct drives parsing, checking, printing and help. */
#ifndef GNOMON_OPTIONS_H
#define GNOMON_OPTIONS_H

#include <gnomon/context.h>

typedef enum gn_option_type {
    GN_OPTION_INTEGER, /* uint32_t */
    GN_OPTION_NUMBER,  /* double */
    GN_OPTION_AUTO,    /* double, or the word `auto`, which is stored as GN_AUTO */
    GN_OPTION_VECTOR,  /* gn_vec3, written X,Y,Z */
    GN_OPTION_PLANE,   /* gn_plane, written A,B,C,D */
    GN_OPTION_CHOICE,  /* an enum: the index of a word in `choices` */
    GN_OPTION_TEXT     /* char[GN_OPTION_TEXT_SIZE], with no colon */
} gn_option_type;

#define GN_OPTION_TEXT_SIZE 64

/* Leaves a number for the library to choose. */
#define GN_AUTO (-1.0)

typedef struct gn_option {
    const char *key;
    gn_option_type type;
    size_t offset;              /* of the field in its struct */
    const char *preset;         /* the default, as text; NULL if the key must be given */
    double min, max;            /* inclusive; of each component for a vector */
    const char *const *choices; /* ends with NULL */
    const char *help;
} gn_option;

typedef struct gn_option_table {
    const char *name;
    const char *help;
    const gn_option *options;
    size_t count;
} gn_option_table;

/* Any spec that the library prints fits in this many bytes. */
#define GN_SPEC_SIZE 1024

/* Sets every field of `target` that has a default. */
GN_API void gn_options_reset(const gn_option_table *table, void *target);

/* Reads `key=value:key=value` over the defaults. Letter case and spaces around words are ignored,
 * and numbers have a decimal point in every locale. */
GN_API gn_status gn_options_parse(gn_context *context, const gn_option_table *table,
                                  const char *text, void *target);

/* Writes the keys that differ from their defaults, so that they parse back to the same values. */
GN_API void gn_options_format(const gn_option_table *table, const void *source,
                              char text[GN_SPEC_SIZE]);

/* Finds `word` among `names`, which end with NULL. The error for an unknown one suggests the
 * nearest; `what` says what was looked for, as in "unknown pass 'shadwo'". */
GN_API gn_status gn_name_find(gn_context *context, const char *what, const char *word,
                              const char *const *names, size_t *index);

#endif
