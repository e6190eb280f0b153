/* The URIs of buffers and images (RFC 3986), and the data that they may hold (RFC 2397). */
#include "formats/gltf/gltf.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

/* Writes at most `size` bytes, and returns how many. */
static size_t decode_percents(const char *text, char *bytes, size_t size)
{
    size_t count = 0;
    for (; *text && count < size; text++) {
        char digits[3] = {0};
        if (*text == '%')
            strncat(digits, text + 1, 2);
        bool escaped = strspn(digits, "0123456789abcdefABCDEF") == 2;
        bytes[count++] = (char)(escaped ? strtol(digits, NULL, 16) : *text);
        text += escaped ? 2 : 0;
    }
    return count;
}

/* Returns the first character that is not a base64 digit. */
static const char *decode_base64(const char *text, uint8_t *bytes, size_t *size)
{
    static const char alphabet[] = LETTERS "0123456789+/";
    uint8_t values[256];
    memset(values, 0xFF, sizeof values);
    for (uint8_t i = 0; i < 64; i++)
        values[(uint8_t)alphabet[i]] = i;

    size_t count = 0;
    uint32_t bits = 0, held = 0;
    for (; values[(uint8_t)*text] < 64; text++) {
        bits = bits << 6 | values[(uint8_t)*text];
        held += 6;
        if (held >= 8) {
            held -= 8;
            bytes[count++] = (uint8_t)(bits >> held);
        }
    }
    *size = count;
    return text;
}

static gn_status decode_data(gn_gltf *gltf, gn_json owner, const char *uri, gn_bytes *bytes)
{
    static const char marker[] = ";base64";
    const char *comma = strchr(uri, ',');
    if (!comma)
        return GN_JSON_DAMAGED(owner, "its data URI has no comma");
    size_t length = strlen(comma + 1), marker_length = strlen(marker);
    GN_TRY(gn_allowance_spend(gltf->reader, length, 1));
    uint8_t *data = gn_gltf_allocate(gltf, length, 1);
    if (!data)
        return GN_ERROR_MEMORY;
    bytes->data = data;
    if ((size_t)(comma - uri) < marker_length ||
        !gn_text_matches_up_to(comma - marker_length, marker, marker_length)) {
        bytes->size = decode_percents(comma + 1, (char *)data, length);
        return GN_OK;
    }
    const char *end = decode_base64(comma + 1, data, &bytes->size);
    if (end[strspn(end, "=")])
        return GN_JSON_DAMAGED(owner, "character %zu of its data URI is not base64",
                               (size_t)(end - uri));
    return GN_OK;
}

/* A single letter before the colon is a Windows drive. */
static bool is_remote(const char *uri)
{
    size_t scheme = strspn(uri, LETTERS);
    return strncmp(uri, "//", 2) == 0 || (scheme > 1 && strncmp(uri + scheme, "://", 3) == 0);
}

gn_status gn_gltf_resolve_uri(gn_gltf *gltf, gn_json owner, const char *uri, gn_bytes *bytes,
                              char path[PATH_MAX])
{
    *bytes = (gn_bytes){0};
    *path = '\0';
    if (gn_text_starts_with(uri, "data:"))
        return decode_data(gltf, owner, uri, bytes);
    if (gn_text_starts_with(uri, "file:///"))
        uri += strlen("file://");
    if (is_remote(uri))
        return GN_OK;
    /* Some exporters do not escape a percent sign that is part of the name. */
    gn_path_join(gltf->reader->path, uri, path);
    if (!gn_file_exists(path)) {
        char name[PATH_MAX];
        name[decode_percents(uri, name, sizeof name - 1)] = '\0';
        gn_path_find(gltf->reader->path, name, path);
    }
    return GN_OK;
}
