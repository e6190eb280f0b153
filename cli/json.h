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

/* NULL, and a number that is not finite, print as null. These names must differ from jansson's,
 * such as json_string, or they would take its place in the library. */
void json_text(json *out, const char *key, const char *text);
void json_number(json *out, const char *key, double number);
void json_bool(json *out, const char *key, bool truth);
void json_vector(json *out, const char *key, gn_vec3 vector);

#endif
