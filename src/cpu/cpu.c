#include "cpu/cpu.h"

const gn_device *gn_context_cpu(const gn_context *context)
{
#ifdef GN_HAVE_AVX512
    if (context->options.simd == GN_SIMD_AVX512)
        return &gn_cpu_avx512;
#endif
#ifdef GN_HAVE_AVX2
    if (context->options.simd == GN_SIMD_AVX2)
        return &gn_cpu_avx2;
#endif
    (void)context;
    return &gn_cpu_baseline;
}
