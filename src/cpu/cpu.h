/* The CPU device, compiled once for each vector tier. It has every operation. */
#ifndef GN_CPU_CPU_H
#define GN_CPU_CPU_H

#include "device/device.h"

extern const gn_device gn_cpu_baseline, gn_cpu_avx2, gn_cpu_avx512;

/* For work that stays on the CPU whatever the device: finding surfaces, and planning. */
GN_SHARED const gn_device *gn_context_cpu(const gn_context *context);

/* The device that computes shadows. */
static inline const gn_device *gn_context_device(const gn_context *context)
{
    return context->options.device ? context->options.device : gn_context_cpu(context);
}

#endif
