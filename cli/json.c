/* JSON must be UTF-8, and names and paths need not be: a byte that is not becomes U+FFFD. */
#include "json.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

#define LAST_CHARACTER 0x10ffff

static void print_string(const char *text)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    putchar('"');
    while (*text) {
        wchar_t character;
        int length = (int)mbrtowc(&character, text, MB_CUR_MAX, &(mbstate_t){0});
        if (length < 0 || character > LAST_CHARACTER)
            fputs("\\ufffd", stdout);
        else if (character < ' ' || character == 0x7f)
            printf("\\u%04x", (unsigned)character);
        else
            printf("%s%.*s", character == '"' || character == '\\' ? "\\" : "", length, text);
        text += length < 0 ? 1 : length;
    }
    putchar('"');
}

static void print_number(double number)
{
    char text[32] = "null";
    for (int digits = 15; digits <= 17 && isfinite(number); digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtod(text, NULL) == number)
            break;
    }
    fputs(text, stdout);
}

static void begin_item(json *out, const char *key)
{
    if (out->depth)
        printf("%s\n%*s", out->has_items ? "," : "", 2 * out->depth, "");
    out->has_items = true;
    if (key) {
        print_string(key);
        fputs(": ", stdout);
    }
}

void json_open(json *out, const char *key, char bracket)
{
    begin_item(out, key);
    putchar(bracket);
    *out = (json){out->depth + 1, false};
}

void json_close(json *out, char bracket)
{
    if (out->has_items)
        printf("\n%*s", 2 * (out->depth - 1), "");
    *out = (json){out->depth - 1, true};
    printf("%c%s", bracket, out->depth ? "" : "\n");
}

void json_text(json *out, const char *key, const char *text)
{
    begin_item(out, key);
    if (text)
        print_string(text);
    else
        fputs("null", stdout);
}

void json_number(json *out, const char *key, double number)
{
    begin_item(out, key);
    print_number(number);
}

void json_bool(json *out, const char *key, bool truth)
{
    begin_item(out, key);
    fputs(truth ? "true" : "false", stdout);
}

void json_vector(json *out, const char *key, gn_vec3 vector)
{
    begin_item(out, key);
    const double numbers[] = {vector.x, vector.y, vector.z};
    for (size_t i = 0; i < COUNT(numbers); i++) {
        fputs(i ? ", " : "[", stdout);
        print_number(numbers[i]);
    }
    putchar(']');
}
