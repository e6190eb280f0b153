/* JSON must be UTF-8, and names and paths need not be: a byte that is not becomes U+FFFD. */
#include "json.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The length of the well-formed UTF-8 sequence of two or more bytes at `text`, or 0 (RFC 3629). */
static int sequence_length(const unsigned char *text)
{
    int length = 2 + (text[0] >= 0xe0) + (text[0] >= 0xf0);
    uint32_t code = text[0] & (0x7fu >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    bool is_scalar = code >= least[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
    return text[0] >= 0xc2 && text[0] <= 0xf4 && is_scalar ? length : 0;
}

static void print_string(const char *text)
{
    putchar('"');
    for (const unsigned char *c = (const unsigned char *)text; *c;) {
        int length = *c < 0x80 ? 1 : sequence_length(c);
        if (*c == '"' || *c == '\\')
            printf("\\%c", *c);
        else if (*c < ' ' || *c == 0x7f || length == 0)
            printf("\\u%04x", length ? *c : 0xfffd);
        else
            fwrite(c, 1, (size_t)length, stdout);
        c += length ? length : 1;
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
