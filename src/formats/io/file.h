/* Whole files in memory, and what their names say. */
#ifndef GN_FORMATS_IO_FILE_H
#define GN_FORMATS_IO_FILE_H

#include "base/context.h"

typedef struct gn_file {
    char *bytes; /* followed by a zero byte, at which text scanners stop; free with gn_release */
    size_t size;
} gn_file;

/* Reads a regular file. Folders, pipes and devices are refused, so a read always ends. */
gn_status gn_file_read(gn_context *context, const char *path, gn_file *file);

/* Makes the checks of gn_file_read, and gives the size without reading. */
gn_status gn_file_measure(gn_context *context, const char *path, size_t *size);

/* Like gn_file_read, for text: UTF-16 with a byte-order mark becomes UTF-8, and a zero byte inside
 * the file is refused. */
gn_status gn_file_read_text(gn_context *context, const char *path, gn_file *file);

/* What tells a file from others, whatever its name. */
typedef struct gn_file_identity {
    uint64_t device, inode;
} gn_file_identity;

/* Like gn_file_fault. If there is none, it gives the file's identity and size. */
const char *gn_file_inspect(const char *path, gn_file_identity *identity, size_t *size);

bool gn_file_exists(const char *path);

/* Why gn_file_read would refuse the path, or NULL. */
const char *gn_file_fault(const char *path);

/* The file's text, after any UTF-8 byte-order mark. */
const char *gn_file_text(const gn_file *file);

/* What follows the last dot of the file's name, or "". */
const char *gn_path_extension(const char *path);

/* Whether that is, in either case, one of a list with spaces between. `path` may be NULL. */
bool gn_path_has_extension(const char *path, const char *list);

/* Fails because this build lacks the Debian `package` that `what` needs. */
#define GN_FAIL_WITHOUT(context, path, what, package)                                              \
    GN_FAIL((context), GN_ERROR_UNSUPPORTED,                                                       \
            "%s: this build has no support for %s; install %s and build again", (path), (what),    \
            (package))

#define GN_JSON_PACKAGES "libjansson-dev and libsimdjson-dev"

#endif
