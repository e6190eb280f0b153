/* What every benchmark shares: its command line, a clock, and ways to compare and look at results.
 * A benchmark has nothing to recover, so these functions end the program when they fail. */
#ifndef BENCH_HARNESS_HARNESS_H
#define BENCH_HARNESS_HARNESS_H

#include "base/maths.h"

#include <gnomon/gnomon.h>

typedef struct bench_options {
    const char *data;     /* the folder that holds meshes/ */
    const char *scenes;   /* names with commas between; NULL for all */
    const char *works;    /* likewise */
    const char *pictures; /* a folder for pictures of the results, or NULL */
    uint32_t threads;     /* 0: one thread, and then all */
    gn_simd simd;
    bool has_peer;
    double seconds; /* spent repeating each measurement */
} bench_options;

/* `works` are the names that --work takes, ending with NULL. */
bench_options bench_options_parse(int argc, char **argv, const char *const *works);

/* Whether a list of names, such as `scenes`, asks for `name`. */
bool bench_is_chosen(const char *list, const char *name);

_Noreturn void bench_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
void bench_require(gn_status status);

/* Zeroed and aligned memory whose pages are mapped already; release it with free. */
void *bench_allocate(size_t count, size_t size);

/* A context that prints the library's errors. */
gn_context *bench_context_create(uint32_t threads, gn_simd simd);

uint32_t bench_core_count(void);

/* Steps from 0 through the numbers of threads to time: that of --threads, or else one and all. */
bool bench_next_threads(const bench_options *options, uint32_t *threads);

/* "1 thread" or "2 threads", valid until the next call. */
const char *bench_threads_name(uint32_t threads);

/* One frame: makes a shadow, queries it and destroys it. `technique` may be NULL for `ray`. */
void bench_query(const gn_scene *scene, const gn_light *light, const gn_technique *technique,
                 const gn_receivers *receivers, float *visibility);

/* In seconds. */
double bench_now(void);

/* Work to time, as a cycle of frames that differ, so that nothing carries over between them. */
typedef struct bench_task {
    void (*prepare)(void *data); /* optional; runs before each frame, off the clock */
    void (*run)(void *data, size_t frame);
    void *data;
    size_t frame_count;
} bench_task;

#define BENCH_MAX_FRAMES 100

/* Repeats the cycle for about `seconds`, and gives the mean of each frame's best time. */
double bench_time(const bench_task *task, double seconds);

/* The share of the receivers that are not holes on which two results agree. */
double bench_agreement(const gn_receivers *receivers, const float *a, const float *b,
                       double within);

/* Writes <pictures>/<scene>-<what>.pgm, if pictures were asked for: packed receivers, shaded by
 * their normals and their visibility. */
void bench_write_picture(const bench_options *options, const char *scene, const char *what,
                         const gn_receivers *receivers, const float *visibility);

#endif
