#include "support/sandbox.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct block {
    struct block *next;
    max_align_t bytes[];
} block;

static block *blocks;

int test_sandbox_enter(void **state)
{
    *state = test_context_create(NULL);
    return test_scratch_enter(state);
}

int test_sandbox_leave(void **state)
{
    for (block *next; blocks; blocks = next) {
        next = blocks->next;
        free(blocks);
    }
    test_context_destroy(*state);
    return test_scratch_leave(state);
}

void *test_sandbox_allocate(size_t size)
{
    block *made = test_array(1, sizeof *made + size);
    made->next = blocks;
    blocks = made;
    return made->bytes;
}

size_t test_sandbox_count(void)
{
    DIR *listing = opendir(".");
    size_t count = 0;
    while (listing && readdir(listing))
        count++;
    assert_true(listing && closedir(listing) == 0);
    return count - 2;
}

const char *test_sandbox_get(const char *name, size_t *size)
{
    FILE *file = fopen(name, "rb");
    assert_non_null(file);
    fseek(file, 0, SEEK_END);
    size_t length = (size_t)ftell(file);
    rewind(file);
    char *bytes = test_sandbox_allocate(length + 1);
    assert_int_equal(fread(bytes, 1, length, file), length);
    fclose(file);
    if (size)
        *size = length;
    return bytes;
}

const float *test_sandbox_get_npy(const char *name, const char *shape)
{
    size_t size, count = 1;
    const char *bytes = test_sandbox_get(name, &size);
    assert_memory_equal(bytes, "\x93NUMPY\x01\x00", 8);
    size_t start = 10 + (uint8_t)bytes[8] + 256 * (uint8_t)bytes[9];
    assert_int_equal(start % 64, 0);
    assert_int_equal(bytes[start - 1], '\n');

    char expected[128];
    int length = snprintf(expected, sizeof expected,
                          "{'descr': '<f4', 'fortran_order': False, 'shape': %s, }", shape);
    assert_memory_equal(bytes + 10, expected, length);
    for (char *end; *(shape += strspn(shape, "(, ")) != ')'; shape = end)
        count *= strtoul(shape, &end, 10);
    assert_int_equal(size - start, count * sizeof(float));
    return (const float *)(const void *)(bytes + start);
}
