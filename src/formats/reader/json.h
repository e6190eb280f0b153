/* Typed reading of JSON. A getter that meets a wrong value reports it, and returns its fallback.
 * Only the first fault is reported, and it stays in `status`, so a reader can fetch several values
 * and then check once, before it relies on them. */
#ifndef GN_FORMATS_READER_JSON_H
#define GN_FORMATS_READER_JSON_H

#include "formats/reader/json_tree.h"
#include "formats/reader/reader.h"

#define GN_JSON_MESSAGE_SIZE 1024

typedef struct gn_json_document {
    const gn_reader *reader;
    const gn_json_value *root;
    gn_status status;
    char *held_damage; /* if not NULL, the message of a GN_ERROR_FORMAT goes here, unreported */
    void **blocks;     /* that hold the values */
    size_t block_count;
} gn_json_document;

/* An object, and the element of a top-level array that it lies in, such as accessors[3]. */
typedef struct gn_json {
    gn_json_document *document;
    const gn_json_value *value; /* NULL if it is absent: then so are all its keys */
    const char *array;
    size_t index;
} gn_json;

typedef enum gn_json_form {
    GN_JSON_ONE,     /* object */
    GN_JSON_STRICT,  /* one object, which people write: a key that is repeated is a fault */
    GN_JSON_SEQUENCE /* of objects; the root is an array of them */
} gn_json_form;

/* Release the document even if this fails. */
gn_status gn_json_parse(const gn_reader *reader, const char *text, size_t size, gn_json_form form,
                        gn_json_document *document);
void gn_json_release(gn_json_document *document);

/* Plain values. Each call takes NULL, or a value of another kind, as an empty one. */
static inline bool gn_json_is(const gn_json_value *value, gn_json_kind kind)
{
    return value && value->kind == kind;
}

static inline size_t gn_json_length(const gn_json_value *array)
{
    return gn_json_is(array, GN_JSON_ARRAY) ? array->count : 0;
}

static inline const gn_json_value *gn_json_item(const gn_json_value *array, size_t index)
{
    return index < gn_json_length(array) ? &array->items[index] : NULL;
}

/* NULL past the last. */
static inline const gn_json_value *gn_json_member(const gn_json_value *object, size_t index)
{
    return gn_json_is(object, GN_JSON_OBJECT) && index < object->count ? &object->items[index]
                                                                       : NULL;
}

const gn_json_value *gn_json_find(const gn_json_value *object, const char *key);

static inline const char *gn_json_string_or(const gn_json_value *value, const char *fallback)
{
    return gn_json_is(value, GN_JSON_STRING) ? value->string : fallback;
}

static inline double gn_json_number_or(const gn_json_value *value, double fallback)
{
    return gn_json_is(value, GN_JSON_NUMBER) ? value->number : fallback;
}

/* Whether the value is an array of exactly `count` numbers. Only then are they read. */
bool gn_json_unpack(const gn_json_value *array, double *numbers, size_t count);

/* A copy in jansson's form, to edit and write. NULL means that memory ran out. */
struct json_t *gn_json_copy(const gn_json_value *value);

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
    return gn_json_find(object.value, key) != NULL;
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
