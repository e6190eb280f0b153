/* Typed reading of JSON, on jansson. */
#include "formats/reader/json.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

gn_status gn_json_parse(const gn_reader *reader, const char *text, size_t size, size_t flags,
                        gn_json_document *document)
{
    json_error_t error;
    *document = (gn_json_document){
        reader, json_loadb(text, size, flags | JSON_DECODE_INT_AS_REAL, &error), .status = GN_OK};
    if (json_is_object(document->root))
        return GN_OK;
    if (document->root)
        return GN_DAMAGED(reader, "its JSON must be an object, in braces");
    if (json_error_code(&error) == json_error_out_of_memory)
        return GN_READ_FAIL(reader, GN_ERROR_MEMORY, "out of memory while reading its JSON");
    bool cut = json_error_code(&error) == json_error_premature_end_of_input;
    return GN_DAMAGED(reader, "line %d, column %d: %s: %s", error.line, error.column,
                      cut ? "the JSON is truncated" : "invalid JSON", error.text);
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

/* Gives `value` if it is of the right kind, and otherwise NULL. */
static json_t *expect(gn_json object, const char *key, json_t *value, bool fits, const char *kind)
{
    if (value && !fits)
        gn_json_report(object, GN_ERROR_FORMAT, "'%s' must be %s", key, kind);
    return fits ? value : NULL;
}

gn_json gn_json_object(gn_json object, const char *key)
{
    json_t *value = json_object_get(object.value, key);
    object.value = expect(object, key, value, json_is_object(value), "an object");
    return object;
}

const char *gn_json_string(gn_json object, const char *key, const char *fallback)
{
    json_t *value = json_object_get(object.value, key);
    value = expect(object, key, value, json_is_string(value), "a string");
    return value ? json_string_value(value) : fallback;
}

double gn_json_number(gn_json object, const char *key, double fallback)
{
    json_t *value = json_object_get(object.value, key);
    value = expect(object, key, value, json_is_number(value), "a number");
    return value ? json_number_value(value) : fallback;
}

static size_t size_of(gn_json object, const char *key, json_t *value, size_t fallback)
{
    double number = json_is_number(value) ? json_number_value(value) : -1;
    bool fits = number >= 0 && number < fmin(0x1p53, (double)SIZE_MAX) && number == floor(number);
    return expect(object, key, value, fits, "a whole number from 0 up") ? (size_t)number : fallback;
}

size_t gn_json_size(gn_json object, const char *key, size_t fallback)
{
    return size_of(object, key, json_object_get(object.value, key), fallback);
}

bool gn_json_flag(gn_json object, const char *key, bool fallback)
{
    json_t *value = json_object_get(object.value, key);
    value = expect(object, key, value, json_is_boolean(value), "true or false");
    return value ? json_is_true(value) : fallback;
}

static json_t *array_at(gn_json object, const char *key)
{
    json_t *value = json_object_get(object.value, key);
    return expect(object, key, value, json_is_array(value), "an array");
}

size_t gn_json_count(gn_json object, const char *key)
{
    return json_array_size(array_at(object, key));
}

gn_json gn_json_element(gn_json object, const char *key, size_t index)
{
    json_t *value = json_array_get(array_at(object, key), index);
    value = expect(object, key, value, json_is_object(value), "an array of objects");
    if (object.array)
        return (gn_json){object.document, value, object.array, object.index};
    return (gn_json){object.document, value, key, index};
}

void gn_json_numbers(gn_json object, const char *key, double *numbers, size_t count)
{
    json_t *array = array_at(object, key);
    bool fits = json_array_size(array) == count;
    for (size_t i = 0; fits && i < count; i++)
        fits = json_is_number(json_array_get(array, i));
    for (size_t i = 0; fits && i < count; i++)
        numbers[i] = json_number_value(json_array_get(array, i));
    if (array && !fits)
        gn_json_report(object, GN_ERROR_FORMAT, "'%s' must be %zu numbers", key, count);
}

static gn_json follow(gn_json object, const char *key, json_t *value, gn_json owner,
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
    return follow(object, key, json_object_get(object.value, key), owner, array);
}

gn_json gn_json_follow_element(gn_json object, const char *key, size_t element, gn_json owner,
                               const char *array)
{
    return follow(object, key, json_array_get(array_at(object, key), element), owner, array);
}
