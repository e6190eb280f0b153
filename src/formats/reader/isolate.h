/* Running code that may crash, hang or eat all memory, without harm to the host. */
#ifndef GN_FORMATS_READER_ISOLATE_H
#define GN_FORMATS_READER_ISOLATE_H

#include "formats/reader/reader.h"

#include <stdio.h>
#include <sys/types.h>

typedef struct gn_isolated_job {
    void (*run)(const void *data, FILE *output); /* in a child process, so without the context */
    const void *data;
    const char *name; /* for messages */
    double seconds;   /* it is stopped after so long */
    size_t memory;    /* bytes that it may add to the process */
} gn_isolated_job;

/* Gives all that the job wrote. The caller releases `output->bytes`, also after a failure. */
gn_status gn_isolate(const gn_reader *reader, const gn_isolated_job *job, gn_file *output);

/* A job that stays to answer questions, which it reads from its `output`'s descriptor. Its
 * `seconds` are for each answer, and it is for the job to set its own alarm. */
typedef struct gn_child {
    pid_t id; /* 0 until it is started */
    int pipe;
    bool has_ended;
    int ending; /* as waitpid gives it */
} gn_child;

gn_status gn_child_start(const gn_reader *reader, const gn_isolated_job *job, gn_child *child);

/* Sends or receives exactly `size` bytes. A failure ends the child. */
gn_status gn_child_send(const gn_reader *reader, const gn_isolated_job *job, gn_child *child,
                        const void *bytes, size_t size);
gn_status gn_child_receive(const gn_reader *reader, const gn_isolated_job *job, gn_child *child,
                           void *bytes, size_t size);
void gn_child_stop(gn_child *child);

#endif
