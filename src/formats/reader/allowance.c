#include "formats/reader/allowance.h"

#define GIBIBYTE 0x1p30
#define BASE_GIBIBYTES 2
#define BYTES_PER_FILE_BYTE 1024

/* Reading even a small file again takes as long as making so many bytes. */
#define LEAST_READING ((size_t)1 << 18)

gn_status gn_allowance_spend(const gn_reader *reader, size_t count, size_t size)
{
    gn_allowance *allowance = reader->allowance;
    if (!allowance)
        return GN_OK;
    allowance->spent += (double)count * (double)size;
    if (allowance->spent <= BASE_GIBIBYTES * GIBIBYTE + BYTES_PER_FILE_BYTE * allowance->file_bytes)
        return GN_OK;
    return GN_READ_FAIL(reader, GN_ERROR_LIMIT,
                        "%.0f bytes of files expand to %.1f GiB or more; the limit is %d GiB plus "
                        "%d times their size",
                        allowance->file_bytes, allowance->spent / GIBIBYTE, BASE_GIBIBYTES,
                        BYTES_PER_FILE_BYTE);
}

gn_status gn_allowance_count_file(const gn_reader *reader, const char *path)
{
    gn_allowance *allowance = reader->allowance;
    gn_file_identity identity;
    size_t size, *counted;
    if (!allowance || gn_file_inspect(path, &identity, &size)) /* the reading will say why */
        return GN_OK;
    GN_TRY(
        gn_catalog_enter(reader->context, &allowance->files, &identity, sizeof identity, &counted));
    if (*counted != GN_UNLISTED)
        return gn_allowance_spend(reader, 1, LEAST_READING + size);
    *counted = size;
    allowance->file_bytes += (double)size;
    return GN_OK;
}
