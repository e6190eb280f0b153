/* A table of tiny jobs that between them go through the public API of libgnomon-tools. */
#ifndef TEST_WHOLE_JOBS_H
#define TEST_WHOLE_JOBS_H

#include "support/test.h"

#include <gnomon/tools.h>

typedef struct belongings belongings;

typedef struct job {
    const char *name;
    gn_status (*run)(const struct job *asked, belongings *own);
    const char *output; /* the one file that it writes; or NULL */
    bool is_read_later; /* by another job */
    bool is_slow;

    /* Each job reads those that it has a use for. */
    const char *input, *light, *technique;
    gn_render_options render;
    gn_bake_target target;
    gn_sun_options sun;
} job;

/* It ends with a job that has no name. */
extern const job jobs[];

/* Writes all the jobs' inputs into the current folder. */
void jobs_write_inputs(gn_context *context);

/* Runs a job, and destroys all that it made. */
gn_status job_run(gn_context *context, const job *asked);

#endif
