/* Files are read, not mapped: a mapped file that another program shortens would kill the host. */
#include "formats/file.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static gn_status cannot_read(gn_context *context, const char *path, const char *cause)
{
    return GN_FAIL(context, GN_ERROR_FILE, "cannot read %s: %s", path, cause);
}

gn_status gn_file_measure(gn_context *context, const char *path, size_t *size)
{
    struct stat about;
    if (stat(path, &about) != 0 || access(path, R_OK) != 0)
        return cannot_read(context, path, strerror(errno));
    if (S_ISDIR(about.st_mode))
        return cannot_read(context, path, "it is a folder, not a file");
    if (!S_ISREG(about.st_mode))
        return cannot_read(context, path, "it is a pipe or a device, not a regular file");
    *size = (size_t)about.st_size;
    return GN_OK;
}

/* Returns why the read failed, or NULL. */
static const char *read_exactly(int descriptor, char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = read(descriptor, bytes + done, size - done);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0)
            return "it became shorter while it was being read";
        else if (errno != EINTR)
            return strerror(errno);
    }
    return NULL;
}

gn_status gn_file_read(gn_context *context, const char *path, gn_file *file)
{
    *file = (gn_file){0};
    size_t size = 0;
    GN_TRY(gn_file_measure(context, path, &size));
    char *bytes = gn_allocate(context, size + 1, 1);
    if (!bytes)
        return GN_ERROR_MEMORY;

    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const char *fault = descriptor < 0 ? strerror(errno) : read_exactly(descriptor, bytes, size);
    if (descriptor >= 0)
        close(descriptor);
    if (fault) {
        gn_release(context, bytes);
        return cannot_read(context, path, fault);
    }
    bytes[size] = '\0';
    *file = (gn_file){bytes, size};
    return GN_OK;
}

bool gn_file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

const char *gn_file_text(const gn_file *file)
{
    return file->bytes + (strncmp(file->bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
}

const char *gn_path_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot + 1 : "";
}
