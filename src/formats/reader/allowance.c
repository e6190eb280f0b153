#include "formats/reader/allowance.h"

#include <sys/stat.h>

#define GIBIBYTE 0x1p30
#define BASE_GIBIBYTES 2
#define BYTES_PER_FILE_BYTE 1024

/* Reading even a small file again takes as long as making so many bytes. */
#define LEAST_READING ((size_t)1 << 18)

typedef struct gn_counted_file {
    dev_t device;
    ino_t inode;
} gn_counted_file;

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
    struct stat about;
    if (!allowance || stat(path, &about) != 0) /* the reading will say why */
        return GN_OK;
    size_t size = (size_t)about.st_size;
    for (size_t i = 0; i < allowance->file_count; i++)
        if (allowance->files[i].inode == about.st_ino && allowance->files[i].device == about.st_dev)
            return gn_allowance_spend(reader, 1, LEAST_READING + size);
    GN_TRY(GN_RESERVE(reader->context, allowance->files, allowance->file_count + 1));
    allowance->files[allowance->file_count++] = (gn_counted_file){about.st_dev, about.st_ino};
    allowance->file_bytes += (double)size;
    return GN_OK;
}
