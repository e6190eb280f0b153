/* A JSON text as a compact tree that never changes: a few large blocks, where jansson would make
 * several small ones for each value. simdjson, which is C++, parses. No exception crosses this. */
#ifndef GN_FORMATS_READER_JSON_TREE_H
#define GN_FORMATS_READER_JSON_TREE_H

#include <gnomon/types.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GN_JSON_MAX_DEPTH 2048

/* The members of a larger object are followed by pointers to them, sorted by key. */
#define GN_JSON_FEW_MEMBERS 32

typedef enum gn_json_kind {
    GN_JSON_NULL,
    GN_JSON_FLAG,
    GN_JSON_NUMBER,
    GN_JSON_STRING,
    GN_JSON_ARRAY,
    GN_JSON_OBJECT
} gn_json_kind;

typedef struct gn_json_value {
    const char *key; /* if it is a member of an object */
    union {
        bool flag;
        double number;
        const char *string;
        const struct gn_json_value *items; /* elements or members, as they were written */
    };
    uint32_t count; /* of items, or of a string's bytes */
    gn_json_kind kind;
} gn_json_value;

/* Gives memory that the caller will free, or NULL. */
typedef void *gn_json_allocator(void *user, size_t bytes);

/* Makes an array of the objects that follow one another in the text. Fails with GN_ERROR_FORMAT,
 * GN_ERROR_LIMIT if the text is too long, or GN_ERROR_MEMORY, and reports nothing. */
gn_status gn_json_tree_build(const char *text, size_t size, gn_json_allocator *allocate, void *user,
                             gn_json_value *objects);

#ifdef __cplusplus
}
#endif

#endif
