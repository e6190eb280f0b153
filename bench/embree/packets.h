/* What the code that sets up Embree's packets shares. */
#ifndef BENCH_EMBREE_PACKETS_H
#define BENCH_EMBREE_PACKETS_H

#include <embree4/rtcore.h>
#include <string.h>

#ifdef __x86_64__
#include <pmmintrin.h>
#define EMBREE_EACH_TIER __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define EMBREE_EACH_TIER
#endif
#define EMBREE_INLINE static inline __attribute__((always_inline))

/* Embree's manual asks for this. Gives the state to restore. */
EMBREE_INLINE unsigned embree_flush_denormals(void)
{
    unsigned control = 0;
#ifdef __x86_64__
    control = _mm_getcsr();
    _mm_setcsr(control | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#endif
    return control;
}

EMBREE_INLINE void embree_restore_denormals(unsigned control)
{
#ifdef __x86_64__
    _mm_setcsr(control);
#endif
    (void)control;
}

/* Embree's packets of every width have the same twelve fields, each an array of that width. */
EMBREE_INLINE void embree_occlude_narrow(RTCScene scene, struct RTCOccludedArguments *arguments,
                                         int lanes, const int *valid, struct RTCRay16 *rays)
{
    enum {
        FIELDS = 12,
        TFAR = 8
    };
    for (int first = 0; first < 16; first += lanes) {
        int any = 0;
        for (int i = 0; i < lanes; i++)
            any |= valid[first + i];
        if (!any)
            continue;
        _Alignas(64) float packet[FIELDS * 8];
        for (int field = 0; field < FIELDS; field++)
            memcpy(&packet[field * lanes], (float *)rays + field * 16 + first,
                   (size_t)lanes * sizeof(float));
        if (lanes == 8)
            rtcOccluded8(&valid[first], scene, (struct RTCRay8 *)packet, arguments);
        else if (lanes == 4)
            rtcOccluded4(&valid[first], scene, (struct RTCRay4 *)packet, arguments);
        else
            rtcOccluded1(scene, (struct RTCRay *)packet, arguments);
        memcpy(&rays->tfar[first], &packet[TFAR * lanes], (size_t)lanes * sizeof(float));
    }
}

/* Traces 16 rays, `lanes` at a time. */
EMBREE_INLINE void embree_occlude(RTCScene scene, struct RTCOccludedArguments *arguments, int lanes,
                                  const int *valid, struct RTCRay16 *rays)
{
    if (lanes == 16)
        rtcOccluded16(valid, scene, rays, arguments);
    else if (lanes == 8)
        embree_occlude_narrow(scene, arguments, 8, valid, rays);
    else if (lanes == 4)
        embree_occlude_narrow(scene, arguments, 4, valid, rays);
    else
        embree_occlude_narrow(scene, arguments, 1, valid, rays);
}

#endif
