/* Structs to and from dictionaries, by tables of their fields. A key is its member's name. */
#ifndef PYTHON_RECORD_H
#define PYTHON_RECORD_H

#include "native.h"

/* The kinds of numbers cover a member that is one of them, or an array or struct of several. */
typedef enum field_kind {
    WORDS, /* uint32_t, or an enum */
    SIZES,
    FLOATS,
    DOUBLES,
    SWITCH,    /* bool */
    TEXT,      /* const char * */
    LETTERS,   /* char[], which is only given out */
    TEXTS,     /* const char *const *, followed by its size_t count */
    ARRAY,     /* a pointer into a packed buffer, which is only taken in */
    LIGHT,     /* these three as specs */
    CAMERA,    /* */
    TECHNIQUE, /* */
} field_kind;

/* A table ends with a NULL key. */
typedef struct field {
    const char *key;
    field_kind kind;
    size_t offset, size;
} field;

/* clang-format off */
/* NOLINTNEXTLINE(bugprone-sizeof-expression) */
#define FIELD(type, member, kind) {#member, kind, offsetof(type, member), sizeof(((type *)0)->member)}
/* clang-format on */

/* Overwrites the fields whose keys the dictionary has, unless they are None. What the struct then
 * points into is appended to the list `kept`, which may be NULL if it has no pointers. */
bool record_read(PyObject *dictionary, const field *fields, void *record, PyObject *kept);

/* The same for a list of dictionaries, or with a `fields` of one unnamed field for a list of its
 * values. The records start as zeros, and are in `kept` too. */
void *records_read(PyObject *list, const field *fields, size_t size, size_t *count, PyObject *kept);

PyObject *record_write(const field *fields, const void *record);
PyObject *records_write(const field *fields, const void *records, size_t size, size_t count);

/* Sets a key to `value`, whose reference it takes. If either is NULL or this fails, it releases
 * both and gives NULL, so that calls can be chained. */
PyObject *record_add(PyObject *dictionary, const char *key, PyObject *value);

/* Likewise for the end of a list. */
PyObject *list_add(PyObject *list, PyObject *value);

/* Zeroed memory that lasts as long as `kept`. */
void *kept_memory(PyObject *kept, size_t count, size_t size);

/* A copy as bytes, or None for NULL. */
PyObject *array_write(const void *values, size_t bytes);

/* For lists of values. */
extern const field each_light[], each_technique[], each_text[];

#endif
