/* Output files that appear whole or not at all. */
#ifndef GN_FORMATS_IO_OUTPUT_H
#define GN_FORMATS_IO_OUTPUT_H

#include "base/context.h"

#include <limits.h>

typedef struct gn_output_file {
    gn_context *context;
    int descriptor;
    uint64_t size;
    bool is_in_memory;          /* then no file is opened, and the bytes gather in `memory`, */
    char *memory;               /* which the caller frees with gn_release */
    char path[PATH_MAX];        /* as the caller named it, for messages */
    char destination[PATH_MAX]; /* with symbolic links followed */
    char temporary[PATH_MAX];   /* empty unless that file exists */
} gn_output_file;

/* Fails if `path` could not be written, and changes nothing. */
gn_status gn_output_check(gn_context *context, const char *path);

/* Close the file whether or not this succeeds. */
gn_status gn_output_open(gn_context *context, const char *path, gn_output_file *file);

gn_status gn_output_append(gn_output_file *file, const void *bytes, size_t size);
gn_status gn_output_write_at(gn_output_file *file, uint64_t offset, const void *bytes, size_t size);

/* Puts the file in place of any older one, unless the host cancels at this last report. */
gn_status gn_output_commit(gn_output_file *file);

/* Removes a file that was not committed. */
void gn_output_close(gn_output_file *file);

#endif
