#include "harness/harness.h"

#include "harness/scenes.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void bench_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("benchmark: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void bench_require(gn_status status)
{
    if (status != GN_OK)
        bench_fail("stopped: %s", gn_status_name(status));
}

void *bench_allocate(size_t count, size_t size)
{
    void *memory;
    if (posix_memalign(&memory, 64, count * size) != 0)
        bench_fail("out of memory");
    return memset(memory, 0, count * size);
}

static void print_error(void *user, gn_status status, const char *text)
{
    (void)user;
    if (status != GN_OK)
        fprintf(stderr, "%s\n", text);
}

gn_context *bench_context_create(uint32_t threads, gn_simd simd)
{
    gn_context_options options = gn_context_options_default();
    options.threads = threads;
    options.simd = simd;
    options.on_message = print_error;
    gn_context *context;
    bench_require(gn_context_create(&options, &context));
    return context;
}

uint32_t bench_core_count(void)
{
    gn_context *context = bench_context_create(0, GN_SIMD_AUTO);
    uint32_t cores = gn_context_threads(context);
    gn_context_destroy(context);
    return cores;
}

bool bench_next_threads(const bench_options *options, uint32_t *threads)
{
    uint32_t last = *threads;
    *threads = options->threads ? options->threads : last ? bench_core_count() : 1;
    return *threads > last;
}

const char *bench_threads_name(uint32_t threads)
{
    static char name[24];
    snprintf(name, sizeof name, "%u thread%s", threads, threads > 1 ? "s" : "");
    return name;
}

void bench_query(const gn_scene *scene, const gn_light *light, const gn_technique *technique,
                 const gn_receivers *receivers, float *visibility)
{
    gn_shadow *shadow;
    bench_require(gn_shadow_create(scene, light, technique, &shadow));
    bench_require(gn_shadow_query(shadow, receivers, visibility));
    gn_shadow_destroy(shadow);
}

static void print_names(const char *option, const char *const *names)
{
    printf("  %-16s only these, with commas between:", option);
    for (; *names; names++)
        printf(" %s", *names);
    putchar('\n');
}

static void print_usage(const char *program, const char *const *works)
{
    printf("usage: %s [OPTION]...\n"
           "  --data DIR       the folder that holds meshes/ (default ../shared/data)\n",
           program);
    print_names("--scene NAMES", bench_scene_names);
    print_names("--work NAMES", works);
    puts("  --threads N      only this many threads (default: one, and then all)\n"
         "  --simd TIER      hold both sides to baseline, avx2 or avx512\n"
         "  --no-peer        time Gnomon alone, for profiling\n"
         "  --seconds S      how long to repeat each measurement (default 0.3)\n"
         "  --pictures DIR   write each result there as a PGM picture");
}

static size_t find_name(const char *what, const char *word, const char *const *names)
{
    gn_context *context = bench_context_create(1, GN_SIMD_AUTO);
    size_t index;
    bench_require(gn_name_find(context, what, word, names, &index));
    gn_context_destroy(context);
    return index;
}

static const char *checked_list(const char *what, const char *list, const char *const *names)
{
    for (const char *rest = list; *rest; rest += strspn(rest, ",")) {
        char word[64];
        size_t length = strcspn(rest, ",");
        snprintf(word, sizeof word, "%.*s", (int)length, rest);
        find_name(what, word, names);
        rest += length;
    }
    return list;
}

static double positive_number(const char *option, const char *text)
{
    char *end;
    double number = strtod(text, &end);
    if (*end || !(number > 0 && number < 1e6))
        bench_fail("%s needs a number above 0, not '%s'", option, text);
    return number;
}

bench_options bench_options_parse(int argc, char **argv, const char *const *works)
{
    static const char *const tiers[] = {"auto", "baseline", "avx2", "avx512", NULL};
    static const struct option known[] = {
        {"data", required_argument, NULL, 'd'},    {"scene", required_argument, NULL, 's'},
        {"work", required_argument, NULL, 'w'},    {"threads", required_argument, NULL, 't'},
        {"simd", required_argument, NULL, 'v'},    {"no-peer", no_argument, NULL, 'n'},
        {"seconds", required_argument, NULL, 'r'}, {"pictures", required_argument, NULL, 'p'},
        {"help", no_argument, NULL, 'h'},          {NULL, 0, NULL, 0},
    };
    bench_options options = {.data = "../shared/data", .has_peer = true, .seconds = 0.3};
    for (int key; (key = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        switch (key) {
        case 'd':
            options.data = optarg;
            break;
        case 's':
            options.scenes = checked_list("scene", optarg, bench_scene_names);
            break;
        case 'w':
            options.works = checked_list("work", optarg, works);
            break;
        case 't':
            options.threads = (uint32_t)positive_number("--threads", optarg);
            break;
        case 'v':
            options.simd = (gn_simd)find_name("tier", optarg, tiers);
            break;
        case 'n':
            options.has_peer = false;
            break;
        case 'r':
            options.seconds = positive_number("--seconds", optarg);
            break;
        case 'p':
            options.pictures = optarg;
            break;
        default:
            print_usage(argv[0], works);
            exit(key == 'h' ? EXIT_SUCCESS : 2);
        }
    }
    if (optind < argc)
        bench_fail("unexpected argument '%s'; try --help", argv[optind]);
    setvbuf(stdout, NULL, _IOLBF, 0);
    return options;
}

bool bench_is_chosen(const char *list, const char *name)
{
    if (!list)
        return true;
    for (; *list; list += strspn(list, ",")) {
        size_t length = strcspn(list, ",");
        if (length == strlen(name) && strncasecmp(list, name, length) == 0)
            return true;
        list += length;
    }
    return false;
}

double bench_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

double bench_time(const bench_task *task, double seconds)
{
    double best[BENCH_MAX_FRAMES] = {0}, begin = bench_now(), sum;
    do {
        sum = 0;
        for (size_t frame = 0; frame < task->frame_count; frame++) {
            if (task->prepare)
                task->prepare(task->data);
            double start = bench_now();
            task->run(task->data, frame);
            double spent = bench_now() - start;
            best[frame] = best[frame] > 0 ? fmin(best[frame], spent) : spent;
            sum += best[frame];
        }
    } while (bench_now() - begin < seconds);
    return sum / (double)task->frame_count;
}

double bench_agreement(const gn_receivers *receivers, const float *a, const float *b, double within)
{
    size_t surfaces = 0, equal = 0;
    for (size_t i = 0; i < receivers->width * receivers->height; i++) {
        if (isnan(receivers->positions[3 * i]))
            continue;
        surfaces++;
        equal += fabsf(a[i] - b[i]) <= within;
    }
    return (double)equal / (double)surfaces;
}

void bench_write_picture(const bench_options *options, const char *scene, const char *what,
                         const gn_receivers *receivers, const float *visibility)
{
    if (!options->pictures)
        return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s-%s.pgm", options->pictures, scene, what);
    FILE *file = fopen(path, "wb");
    if (!file)
        bench_fail("%s: %s", path, strerror(errno));
    fprintf(file, "P5 %zu %zu 255\n", receivers->width, receivers->height);
    for (size_t i = 0; i < receivers->width * receivers->height; i++) {
        gn_vec3 normal = gn_vec3_from_floats(&receivers->normals[3 * i]);
        double form = fabs(gn_vec3_dot(normal, (gn_vec3){0.27, 0.8, 0.53}));
        bool is_hole = isnan(receivers->positions[3 * i]);
        fputc(is_hole ? 255 : (int)(20 + 90 * form + 120 * visibility[i]), file);
    }
    if (fclose(file) != 0)
        bench_fail("%s: %s", path, strerror(errno));
}
