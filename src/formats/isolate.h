/* Running code that may crash, hang or eat all memory, without harm to the host. */
#ifndef GN_FORMATS_ISOLATE_H
#define GN_FORMATS_ISOLATE_H

#include "formats/reader.h"

#include <stdio.h>

typedef struct gn_isolated_job {
    void (*run)(const void *data, FILE *output); /* in a child process, so without the context */
    const void *data;
    const char *name; /* for messages */
    double seconds;   /* it is stopped after so long */
    size_t memory;    /* bytes that it may add to the process */
} gn_isolated_job;

/* Gives all that the job wrote. The caller releases `output->bytes`, also after a failure. */
gn_status gn_isolate(const gn_reader *reader, const gn_isolated_job *job, gn_file *output);

#endif
