/* Files are read, not mapped: a mapped file that another program shortens would kill the host. */
#include "formats/io/file.h"

#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static gn_status cannot_read(gn_context *context, const char *path, const char *cause)
{
    return GN_FAIL(context, GN_ERROR_FILE, "cannot read %s: %s", path, cause);
}

const char *gn_file_inspect(const char *path, gn_file_identity *identity, size_t *size)
{
    struct stat about = {0};
    bool is_readable = stat(path, &about) == 0 && access(path, R_OK) == 0;
    *identity = (gn_file_identity){about.st_dev, about.st_ino};
    *size = (size_t)about.st_size;
    if (!is_readable)
        return strerror(errno);
    if (S_ISDIR(about.st_mode))
        return "it is a folder, not a file";
    return S_ISREG(about.st_mode) ? NULL : "it is a pipe or a device, not a regular file";
}

const char *gn_file_fault(const char *path)
{
    return gn_file_inspect(path, &(gn_file_identity){0}, &(size_t){0});
}

gn_status gn_file_measure(gn_context *context, const char *path, size_t *size)
{
    const char *fault = gn_file_inspect(path, &(gn_file_identity){0}, size);
    return fault ? cannot_read(context, path, fault) : GN_OK;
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

/* Leaves the file as it is if it cannot be converted. */
static gn_status convert_utf16(gn_context *context, gn_file *file)
{
    size_t left = file->size, capacity = left / 2 * 3, room = capacity;
    char *text = gn_allocate(context, capacity + 1, 1), *from = file->bytes, *to = text;
    if (!text)
        return GN_ERROR_MEMORY;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter != -1) {
        iconv(converter, &from, &left, &to, &room);
        iconv_close(converter);
    }
    *to = '\0';
    gn_release(context, left ? text : file->bytes);
    if (!left)
        *file = (gn_file){text, capacity - room};
    return GN_OK;
}

gn_status gn_file_read_text(gn_context *context, const char *path, gn_file *file)
{
    GN_TRY(gn_file_read(context, path, file));
    gn_status status = GN_OK;
    if (strncmp(file->bytes, "\xFF\xFE", 2) == 0 || strncmp(file->bytes, "\xFE\xFF", 2) == 0)
        status = convert_utf16(context, file);
    if (status == GN_OK && strlen(file->bytes) < file->size)
        status =
            GN_FAIL(context, GN_ERROR_FORMAT, "%s: byte %zu is zero, so this is not UTF-8 text",
                    path, strlen(file->bytes));
    if (status != GN_OK) {
        gn_release(context, file->bytes);
        *file = (gn_file){0};
    }
    return status;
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

bool gn_path_has_extension(const char *path, const char *list)
{
    const char *extension = path ? gn_path_extension(path) : "";
    for (size_t length; *list; list += length + (list[length] == ' ')) {
        length = strcspn(list, " ");
        if (length == strlen(extension) && gn_text_starts_with(list, extension))
            return true;
    }
    return false;
}
