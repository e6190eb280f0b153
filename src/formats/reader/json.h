/* Typed reading of JSON. A getter that meets a wrong value reports it, and returns its fallback.
 * Only the first fault is reported, and it stays in `status`, so a reader can fetch several values
 * and then check once, before it relies on them. */
#ifndef GN_FORMATS_JSON_H
#define GN_FORMATS_JSON_H

#include "formats/reader/reader.h"

#include <jansson.h>

#define GN_JSON_MESSAGE_SIZE 1024

typedef struct gn_json_document {
    const gn_reader *reader;
    json_t *root; /* the caller releases it with json_decref */
    gn_status status;
    char *held_damage; /* if not NULL, the message of a GN_ERROR_FORMAT goes here, unreported */
} gn_json_document;

/* An object, and the element of a top-level array that it lies in, such as accessors[3]. */
typedef struct gn_json {
    gn_json_document *document;
    json_t *value; /* NULL if it is absent: then so are all its keys */
    const char *array;
    size_t index;
} gn_json;

/* The text must hold one object. `flags` are jansson's. */
gn_status gn_json_parse(const gn_reader *reader, const char *text, size_t size, size_t flags,
                        gn_json_document *document);

void gn_json_report(gn_json place, gn_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define GN_JSON_FAIL(place, status, ...) (gn_json_report((place), (status), __VA_ARGS__), (status))
#define GN_JSON_DAMAGED(place, ...) GN_JSON_FAIL((place), GN_ERROR_FORMAT, __VA_ARGS__)

static inline gn_json gn_json_root(gn_json_document *document)
{
    return (gn_json){document, document->root, NULL, 0};
}

static inline bool gn_json_has(gn_json object, const char *key)
{
    return json_object_get(object.value, key) != NULL;
}

gn_json gn_json_object(gn_json object, const char *key);
const char *gn_json_string(gn_json object, const char *key, const char *fallback);
double gn_json_number(gn_json object, const char *key, double fallback);
size_t gn_json_size(gn_json object, const char *key, size_t fallback); /* below 2^53 */
bool gn_json_flag(gn_json object, const char *key, bool fallback);

/* The length of the array at `key`, and its elements, which must be objects. */
size_t gn_json_count(gn_json object, const char *key);
gn_json gn_json_element(gn_json object, const char *key, size_t index);

/* Reads an array of exactly `count`. If it is absent, `numbers` stay as they are. */
void gn_json_numbers(gn_json object, const char *key, double *numbers, size_t count);

/* The element of the array `array` in `owner` whose index stands at `key`, or at `key[element]`. */
gn_json gn_json_follow(gn_json object, const char *key, gn_json owner, const char *array);
gn_json gn_json_follow_element(gn_json object, const char *key, size_t element, gn_json owner,
                               const char *array);

#endif
