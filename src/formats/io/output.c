/* Bytes go to a hidden file in the destination's folder, which one rename then puts in place.
 * A reader sees the older file or the new one, never a part. */
#include "formats/io/output.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_ATTEMPTS = 1000,
    TEMPORARY_NAME_SIZE = 48
};

static gn_status fail(const gn_output_file *file, const char *cause)
{
    return GN_FAIL(file->context, GN_ERROR_FILE, "cannot write %s: %s", file->path, cause);
}

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

static gn_status find_destination(gn_context *context, const char *path, gn_output_file *file)
{
    *file = (gn_output_file){.context = context, .descriptor = -1};
    snprintf(file->path, sizeof file->path, "%s", path);
    if (!realpath(path, file->destination)) {
        if (errno != ENOENT)
            return fail(file, strerror(errno));
        memcpy(file->destination, file->path, sizeof file->path);
    }
    if (strlen(file->destination) + TEMPORARY_NAME_SIZE > PATH_MAX)
        return fail(file, strerror(ENAMETOOLONG));

    struct stat older;
    if (stat(file->destination, &older) != 0)
        return GN_OK;
    if (!S_ISREG(older.st_mode))
        return fail(file, S_ISDIR(older.st_mode) ? "it is a folder" : "it is not a regular file");
    return access(file->destination, W_OK) == 0 ? GN_OK : fail(file, strerror(errno));
}

gn_status gn_output_open(gn_context *context, const char *path, gn_output_file *file)
{
    GN_TRY(find_destination(context, path, file));
    int folder = folder_length(file->destination);
    memcpy(file->temporary, file->destination, (size_t)folder);
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        snprintf(file->temporary + folder, TEMPORARY_NAME_SIZE, ".gnomon-%d-%d.tmp", (int)getpid(),
                 attempt);
        file->descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file->descriptor >= 0)
            return GN_OK;
        if (errno != EEXIST)
            break;
    }
    file->temporary[0] = '\0';
    return fail(file, errno == ENOENT ? "its folder does not exist" : strerror(errno));
}

gn_status gn_output_check(gn_context *context, const char *path)
{
    gn_output_file file;
    GN_TRY(find_destination(context, path, &file));
    int length = folder_length(file.destination);
    file.destination[length] = '\0';
    if (access(length ? file.destination : ".", W_OK | X_OK) != 0)
        return fail(&file, errno == ENOENT ? "its folder does not exist" : strerror(errno));
    return GN_OK;
}

gn_status gn_output_write_at(gn_output_file *file, uint64_t offset, const void *bytes, size_t size)
{
    if (file->is_in_memory && size) {
        GN_TRY(GN_RESERVE(file->context, file->memory, offset + size));
        memcpy(file->memory + offset, bytes, size);
    }
    for (size_t done = 0; done < size && !file->is_in_memory;) {
        ssize_t written = pwrite(file->descriptor, (const char *)bytes + done, size - done,
                                 (off_t)(offset + done));
        if (written < 0 && errno != EINTR)
            return fail(file, strerror(errno));
        done += written < 0 ? 0 : (size_t)written;
    }
    if (offset + size > file->size)
        file->size = offset + size;
    return GN_OK;
}

gn_status gn_output_append(gn_output_file *file, const void *bytes, size_t size)
{
    return gn_output_write_at(file, file->size, bytes, size);
}

gn_status gn_output_commit(gn_output_file *file)
{
    GN_TRY(gn_progress(file->context, "write", 1));
    struct stat older;
    if (stat(file->destination, &older) == 0)
        fchmod(file->descriptor, older.st_mode & ACCESSPERMS); /* a private file stays private */

    int closed = close(file->descriptor); /* network file systems report a full disk only here */
    file->descriptor = -1;
    if (closed != 0 || rename(file->temporary, file->destination) != 0)
        return fail(file, strerror(errno));
    file->temporary[0] = '\0';
    return GN_OK;
}

void gn_output_close(gn_output_file *file)
{
    if (!file->temporary[0])
        return;
    if (file->descriptor >= 0)
        close(file->descriptor);
    unlink(file->temporary);
    file->temporary[0] = '\0';
}
