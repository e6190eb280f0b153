/* libFuzzer's way in. GNOMON_FUZZ names the extension whose parser is tried. */
#include "fuzz/targets.h"

#include "formats/io/scan.h"

#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *extension = getenv("GNOMON_FUZZ");
    fuzz_parse(extension ? extension : "obj", bytes, size);
    return 0;
}

static bool is_in_number(uint8_t c)
{
    return gn_is_digit((char)c) || c == '.' || c == '-';
}

/* Changed bytes mostly break a text's syntax. So half the time, one whole number is replaced by a
 * value at the edge of some range. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    static const char *const values[] = {
        "0",      "1",     "2",     "3",          "4",          "5",
        "7",      "16",    "-1",    "0.5",        "256",        "65536",
        "1e12",   "-1e12", "1e-12", "1e38",       "1e-45",      "1e308",
        "1e-320", "nan",   "null",  "2147483648", "4294967295", "999999999999999999"};
    size_t start = size ? (size_t)rand_r(&seed) % size : 0;
    while (start < size && !gn_is_digit((char)bytes[start]))
        start++;
    size_t end = start;
    while (start > 0 && is_in_number(bytes[start - 1]))
        start--;
    while (end < size && is_in_number(bytes[end]))
        end++;
    const char *value = values[(size_t)rand_r(&seed) % GN_COUNT(values)];
    size_t length = strlen(value), changed = size - (end - start) + length;
    if (rand_r(&seed) % 2 || start == end || changed > room)
        return LLVMFuzzerMutate(bytes, size, room);
    memmove(bytes + start + length, bytes + end, size - end);
    memcpy(bytes + start, value, length); /* NOLINT(bugprone-not-null-terminated-result) */
    return changed;
}
/* NOLINTEND(readability-identifier-naming) */
