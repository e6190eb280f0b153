#include "base/context.h"

#include "base/memory.h"
#include "base/pool.h"
#include "base/system.h"
#include "base/text.h"
#include "base/watch.h"

#include <gnomon/options.h>

#include <stdarg.h>
#include <stdlib.h>

enum {
    MAX_THREADS = 1024,
    MESSAGE_SIZE = 2048
};

static const char *const simd_names[] = {"auto", "baseline", "avx2", "avx512", NULL};

const char *gn_status_name(gn_status status)
{
    static const char *const names[] = {"ok",         "bad argument", "out of memory",
                                        "cancelled",  "unsupported",  "past a limit",
                                        "file error", "damaged file"};
    return (size_t)status < GN_COUNT(names) ? names[status] : "unknown status";
}

const char *gn_simd_name(gn_simd simd)
{
    return (size_t)simd <= GN_SIMD_AVX512 ? simd_names[simd] : "unknown";
}

#define HAS_AVX2                                                                                   \
    (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&                            \
     __builtin_cpu_supports("bmi2"))

bool gn_simd_is_available(gn_simd simd)
{
#ifdef GN_HAVE_AVX2
    if (simd == GN_SIMD_AVX2)
        return HAS_AVX2;
#endif
#ifdef GN_HAVE_AVX512
    if (simd == GN_SIMD_AVX512)
        return HAS_AVX2 && __builtin_cpu_supports("avx512f") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512vl");
#endif
    return simd == GN_SIMD_AUTO || simd == GN_SIMD_BASELINE;
}

void gn_report(const gn_context *context, gn_status status, const char *format, ...)
{
    if (!context)
        return;
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    gn_text_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!gn_watch_take_message(context, status, text) && context->options.on_message)
        context->options.on_message(context->options.user, status, text);
}

gn_status gn_progress(const gn_context *context, const char *phase, double done)
{
    const gn_context_options *options = &context->options;
    if (options->on_progress && !options->on_progress(options->user, phase, done))
        return GN_FAIL(context, GN_ERROR_CANCELLED, "cancelled during %s", phase);
    return GN_OK;
}

static gn_status choose_simd(gn_context *context)
{
    gn_simd simd = context->options.simd;
    const char *forced = getenv("GNOMON_SIMD");
    if (simd == GN_SIMD_AUTO && forced && *forced) {
        size_t index;
        GN_TRY(gn_name_find(context, "GNOMON_SIMD tier", forced, simd_names, &index));
        simd = (gn_simd)index;
    }
    if (simd == GN_SIMD_AUTO)
        for (simd = GN_SIMD_AVX512; !gn_simd_is_available(simd);)
            simd--;
    if (!gn_simd_is_available(simd))
        return GN_FAIL(context, GN_ERROR_UNSUPPORTED, "this processor lacks the vector tier '%s'",
                       gn_simd_name(simd));
    context->options.simd = simd;
    return GN_OK;
}

static gn_status complete_options(gn_context *context)
{
    gn_context_options *options = &context->options;
    if (options->threads > MAX_THREADS)
        return GN_FAIL(context, GN_ERROR_LIMIT, "%u threads is more than the limit of %d",
                       options->threads, MAX_THREADS);
    if (!options->allocator.allocate != !options->allocator.release)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "an allocator needs both of its functions");
    if (options->threads == 0)
        options->threads = gn_core_count();
    if (!options->allocator.allocate)
        options->allocator = gn_allocator_default();
    return choose_simd(context);
}

gn_context_options gn_context_options_default(void)
{
    return (gn_context_options){0};
}

static const gn_driver *driver_of(const gn_context *context)
{
    return (const gn_driver *)context->options.device;
}

gn_status gn_context_create(const gn_context_options *options, gn_context **context)
{
    gn_context draft = {.options = options ? *options : gn_context_options_default()};
    if (!context)
        return GN_FAIL(&draft, GN_ERROR_ARGUMENT, "gn_context_create: `context` is NULL");
    *context = NULL;
    GN_TRY(complete_options(&draft));

    gn_context *made = gn_allocate(&draft, 1, sizeof *made);
    if (!made)
        return GN_ERROR_MEMORY;
    *made = draft;
    if (made->options.threads > 1 && !made->options.scheduler.run) {
        gn_status status = gn_pool_create(made, made->options.threads - 1, &made->pool);
        if (status != GN_OK) {
            gn_release(made, made);
            return status;
        }
        made->options.scheduler = (gn_scheduler){gn_pool_run, made->pool};
    }
    made->device_info = (gn_device_info){.name = "cpu", .renderer = "", .version = ""};
    gn_status status = driver_of(made) ? driver_of(made)->open(made) : GN_OK;
    if (status == GN_OK)
        *context = made;
    else
        gn_context_destroy(made);
    return status;
}

void gn_context_destroy(gn_context *context)
{
    if (!context)
        return;
    if (driver_of(context))
        driver_of(context)->close(context);
    gn_pool_destroy(context, context->pool);
    gn_release_spares(context);
    gn_release(context, context);
}

uint32_t gn_context_threads(const gn_context *context)
{
    return context->options.threads;
}

gn_simd gn_context_simd(const gn_context *context)
{
    return context->options.simd;
}

gn_device_info gn_context_device_info(const gn_context *context)
{
    return context->device_info;
}

void gn_context_finish(gn_context *context)
{
    if (context && driver_of(context))
        driver_of(context)->finish(context);
}

size_t gn_context_memory(const gn_context *context)
{
    return atomic_load(&context->bytes_held);
}
