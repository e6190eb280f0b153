/* simdjson reads a text many times as fast as jansson, but cannot say well where one is damaged. So
 * jansson, which is there to write JSON, reads such a text again to word the message. */
#include "formats/reader/json.h"

#include "base/text.h"
#include "formats/io/scan.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static gn_status out_of_memory(const gn_reader *reader)
{
    return GN_READ_FAIL(reader, GN_ERROR_MEMORY, "out of memory while reading its JSON");
}

/* `lines_before` stand above where jansson began. */
static gn_status report_syntax(const gn_reader *reader, const json_error_t *error,
                               size_t lines_before)
{
    if (json_error_code(error) == json_error_out_of_memory)
        return out_of_memory(reader);
    bool is_cut = json_error_code(error) == json_error_premature_end_of_input;
    return GN_DAMAGED(reader, "line %zu, column %d: %s: %s", lines_before + (size_t)error->line,
                      error->column, is_cut ? "the JSON is truncated" : "invalid JSON",
                      error->text);
}

static gn_status check_syntax(const gn_reader *reader, const char *text, size_t size,
                              gn_json_form form)
{
    static const size_t flags[] = {[GN_JSON_ONE] = JSON_ALLOW_NUL,
                                   [GN_JSON_STRICT] = JSON_REJECT_DUPLICATES,
                                   [GN_JSON_SEQUENCE] = JSON_ALLOW_NUL | JSON_DISABLE_EOF_CHECK};
    size_t at = 0;
    do {
        json_error_t error;
        json_t *root =
            json_loadb(text + at, size - at, flags[form] | JSON_DECODE_INT_AS_REAL, &error);
        if (!root)
            return report_syntax(reader, &error, gn_scan_line_number(text, text + at) - 1);
        bool is_object = json_is_object(root);
        json_decref(root);
        if (!is_object)
            return GN_DAMAGED(reader, "its JSON must be an object, in braces");
        at += (size_t)error.position;
    } while (form == GN_JSON_SEQUENCE && at < size);
    return GN_OK;
}

static void *add_block(void *user, size_t bytes)
{
    gn_json_document *document = user;
    gn_context *context = document->reader->context;
    void *block = NULL;
    if (GN_RESERVE(context, document->blocks, document->block_count + 1) == GN_OK)
        block = document->blocks[document->block_count++] = gn_allocate(context, bytes, 1);
    document->status = block ? GN_OK : GN_ERROR_MEMORY;
    return block;
}

gn_status gn_json_parse(const gn_reader *reader, const char *text, size_t size, gn_json_form form,
                        gn_json_document *document)
{
    *document = (gn_json_document){.reader = reader};
    if (form == GN_JSON_STRICT)
        GN_TRY(check_syntax(reader, text, size, form));
    gn_json_value *objects = add_block(document, sizeof *objects);
    GN_TRY(document->status);
    gn_status status = gn_json_tree_build(text, size, add_block, document, objects);
    GN_TRY(document->status);
    if (status == GN_ERROR_MEMORY)
        return out_of_memory(reader);
    if (status == GN_ERROR_LIMIT)
        return GN_READ_FAIL(reader, status, "its JSON has %zu bytes; the limit is 4 GiB", size);
    if (status == GN_OK && (form == GN_JSON_SEQUENCE || objects->count == 1)) {
        document->root = form == GN_JSON_SEQUENCE ? objects : objects->items;
        return GN_OK;
    }
    GN_TRY(check_syntax(reader, text, size, form));
    return GN_DAMAGED(reader, "invalid JSON");
}

void gn_json_release(gn_json_document *document)
{
    if (!document->blocks)
        return;
    for (size_t i = 0; i < document->block_count; i++)
        gn_release(document->reader->context, document->blocks[i]);
    gn_release(document->reader->context, document->blocks);
}

static int compare_key(const void *key, const void *member)
{
    return strcmp(key, (*(const gn_json_value *const *)member)->key);
}

/* Of keys that are repeated, the last counts, as in JavaScript. */
const gn_json_value *gn_json_find(const gn_json_value *object, const char *key)
{
    size_t count = gn_json_is(object, GN_JSON_OBJECT) ? object->count : 0;
    if (count > GN_JSON_FEW_MEMBERS) {
        const gn_json_value *const *found =
            bsearch(key, object->items + count, count, sizeof(void *), compare_key);
        return found ? *found : NULL;
    }
    while (count--)
        if (*object->items[count].key == *key && strcmp(object->items[count].key, key) == 0)
            return &object->items[count];
    return NULL;
}

bool gn_json_unpack(const gn_json_value *array, double *numbers, size_t count)
{
    bool fits = gn_json_length(array) == count;
    for (size_t i = 0; fits && i < count; i++)
        fits = array->items[i].kind == GN_JSON_NUMBER;
    for (size_t i = 0; fits && i < count; i++)
        numbers[i] = array->items[i].number;
    return fits;
}

static json_t *copy_items(const gn_json_value *value, json_t *copy)
{
    for (size_t i = 0; i < value->count; i++) {
        const gn_json_value *item = &value->items[i];
        if (item->key ? json_object_set_new(copy, item->key, gn_json_copy(item))
                      : json_array_append_new(copy, gn_json_copy(item))) {
            json_decref(copy);
            return NULL;
        }
    }
    return copy;
}

json_t *gn_json_copy(const gn_json_value *value)
{
    switch (value->kind) {
    case GN_JSON_FLAG:
        return json_boolean(value->flag);
    case GN_JSON_NUMBER:
        return json_real(value->number);
    case GN_JSON_STRING:
        return json_stringn(value->string, value->count);
    case GN_JSON_ARRAY:
        return copy_items(value, json_array());
    case GN_JSON_OBJECT:
        return copy_items(value, json_object());
    default:
        return json_null();
    }
}

void gn_json_report(gn_json place, gn_status status, const char *format, ...)
{
    gn_json_document *document = place.document;
    if (document->status != GN_OK)
        return;
    document->status = status;
    char text[GN_JSON_MESSAGE_SIZE];
    int start =
        place.array ? snprintf(text, sizeof text, "%.64s[%zu]: ", place.array, place.index) : 0;
    va_list arguments;
    va_start(arguments, format);
    gn_text_vformat(text + start, sizeof text - (size_t)start, format, arguments);
    va_end(arguments);
    if (document->held_damage && status == GN_ERROR_FORMAT)
        memcpy(document->held_damage, text, strlen(text) + 1);
    else
        gn_reader_report(document->reader, status, "%s", text);
}

/* The value at `key` if it is of the right kind, and otherwise NULL. */
static const gn_json_value *expect(gn_json object, const char *key, gn_json_kind kind)
{
    static const char *const names[] = {[GN_JSON_FLAG] = "true or false",
                                        [GN_JSON_NUMBER] = "a number",
                                        [GN_JSON_STRING] = "a string",
                                        [GN_JSON_ARRAY] = "an array",
                                        [GN_JSON_OBJECT] = "an object"};
    const gn_json_value *value = gn_json_find(object.value, key);
    if (!value || value->kind == kind)
        return value;
    gn_json_report(object, GN_ERROR_FORMAT, "'%s' must be %s", key, names[kind]);
    return NULL;
}

gn_json gn_json_object(gn_json object, const char *key)
{
    object.value = expect(object, key, GN_JSON_OBJECT);
    return object;
}

const char *gn_json_string(gn_json object, const char *key, const char *fallback)
{
    return gn_json_string_or(expect(object, key, GN_JSON_STRING), fallback);
}

double gn_json_number(gn_json object, const char *key, double fallback)
{
    return gn_json_number_or(expect(object, key, GN_JSON_NUMBER), fallback);
}

static size_t size_of(gn_json object, const char *key, const gn_json_value *value, size_t fallback)
{
    double number = gn_json_number_or(value, -1);
    if (number >= 0 && number < fmin(0x1p53, (double)SIZE_MAX) && number == floor(number))
        return (size_t)number;
    if (value)
        gn_json_report(object, GN_ERROR_FORMAT, "'%s' must be a whole number from 0 up", key);
    return fallback;
}

size_t gn_json_size(gn_json object, const char *key, size_t fallback)
{
    return size_of(object, key, gn_json_find(object.value, key), fallback);
}

bool gn_json_flag(gn_json object, const char *key, bool fallback)
{
    const gn_json_value *value = expect(object, key, GN_JSON_FLAG);
    return value ? value->flag : fallback;
}

size_t gn_json_count(gn_json object, const char *key)
{
    return gn_json_length(expect(object, key, GN_JSON_ARRAY));
}

gn_json gn_json_element(gn_json object, const char *key, size_t index)
{
    const gn_json_value *value = gn_json_item(expect(object, key, GN_JSON_ARRAY), index);
    if (value && value->kind != GN_JSON_OBJECT) {
        gn_json_report(object, GN_ERROR_FORMAT, "'%s' must be an array of objects", key);
        value = NULL;
    }
    if (object.array)
        return (gn_json){object.document, value, object.array, object.index};
    return (gn_json){object.document, value, key, index};
}

void gn_json_numbers(gn_json object, const char *key, double *numbers, size_t count)
{
    const gn_json_value *array = expect(object, key, GN_JSON_ARRAY);
    if (array && !gn_json_unpack(array, numbers, count))
        gn_json_report(object, GN_ERROR_FORMAT, "'%s' must be %zu numbers", key, count);
}

static gn_json follow(gn_json object, const char *key, const gn_json_value *value, gn_json owner,
                      const char *array)
{
    size_t index = size_of(object, key, value, SIZE_MAX), count = gn_json_count(owner, array);
    if (index < count)
        return gn_json_element(owner, array, index);
    if (value)
        gn_json_report(object, GN_ERROR_FORMAT,
                       "the index %zu in '%s' is out of range: the file has %zu %s", index, key,
                       count, array);
    object.value = NULL;
    return object;
}

gn_json gn_json_follow(gn_json object, const char *key, gn_json owner, const char *array)
{
    return follow(object, key, gn_json_find(object.value, key), owner, array);
}

gn_json gn_json_follow_element(gn_json object, const char *key, size_t element, gn_json owner,
                               const char *array)
{
    return follow(object, key, gn_json_item(expect(object, key, GN_JSON_ARRAY), element), owner,
                  array);
}
