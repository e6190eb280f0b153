/* Prints one JSON value to standard output, piece by piece. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include "cli.h"

/* Start from zero. */
typedef struct json {
    int depth;
    bool has_items; /* in the innermost open object or array */
} json;

/* `key` names the value within an object, and is NULL elsewhere. `bracket` is one of {[]}. */
void json_open(json *out, const char *key, char bracket);
void json_close(json *out, char bracket);

/* NULL, and a number that is not finite, print as null. */
void json_text(json *out, const char *key, const char *text);
void json_number(json *out, const char *key, double number);
void json_bool(json *out, const char *key, bool truth);
void json_vector(json *out, const char *key, gn_vec3 vector);

/* Not a symbol: it would take the place of jansson's, with which the library writes glTF. */
static inline void json_string(json *out, const char *key, const char *text)
{
    json_text(out, key, text);
}

#endif
