/* The counts are those of the textbook form of each technique on a GPU, with comparison samplers.
 * They rank keys that trade one kind of work for another, and predict no time. */
#include "jobs/advise/work.h"

enum {
    DEEP_FLOATS = 6, /* in a texel */
    DEEP_TAPS = 8,   /* two for each of four texels */
    CUBE_FACES = 6
};

const gn_option_table *gn_work_options(void)
{
    static const gn_option options[] = {
        {"texels", GN_OPTION_NUMBER, offsetof(gn_work, texels), "0", 0, 1e12, NULL,
         "floats that are drawn and kept"},
        {"passes", GN_OPTION_NUMBER, offsetof(gn_work, passes), "0", 0, 1e6, NULL,
         "over the scene's geometry"},
        {"taps", GN_OPTION_NUMBER, offsetof(gn_work, taps), "0", 0, 1e6, NULL,
         "texture reads for each pixel"},
    };
    static const gn_option_table table = {"work", "what one light may ask of a GPU in a frame",
                                          options, GN_COUNT(options)};
    return &table;
}

/* Four maps of 2048 on a desktop, and one on a phone. Both can draw a cube. */
void gn_work_settle(gn_platform platform, gn_work *budget)
{
    gn_work usual = platform == GN_PLATFORM_MOBILE ? (gn_work){0x1p22, CUBE_FACES, 16}
                                                   : (gn_work){0x1p24, 8, 64};
    budget->texels = budget->texels > 0 ? budget->texels : usual.texels;
    budget->passes = budget->passes > 0 ? budget->passes : usual.passes;
    budget->taps = budget->taps > 0 ? budget->taps : usual.taps;
}

static gn_work work_of_maps(const gn_technique *technique, double maps)
{
    double floats = 1, taps = 1;
    switch (technique->filter) {
    case GN_FILTER_PCF:
        taps = (double)technique->width * technique->width;
        break;
    case GN_FILTER_POISSON:
        taps = technique->samples;
        break;
    case GN_FILTER_CONTACT: /* a search for blockers, and then the filter */
        taps = 2.0 * technique->samples;
        break;
    case GN_FILTER_EXPONENTIAL:
        floats = 2;
        break;
    case GN_FILTER_VARIANCE:
        floats = 3;
        break;
    case GN_FILTER_EVSM:
    case GN_FILTER_MOMENT:
        floats = 5;
        break;
    default:
        break;
    }
    return (gn_work){maps * floats * technique->size * technique->size, maps, taps};
}

gn_work gn_work_count(const gn_subject *subject, const gn_technique *technique, size_t map_count)
{
    gn_light_traits lights = gn_subject_traits(subject);
    double positions = lights.has_size ? technique->samples : 1;
    double pixels = (double)subject->width * (double)subject->height;
    double texels = (double)technique->size * technique->size;
    double faces = lights.needs_cube ? CUBE_FACES : 1;
    switch (technique->kind) {
    case GN_TECHNIQUE_RAY:
        return (gn_work){0, 0, GN_TAPS_PER_RAY * positions};
    case GN_TECHNIQUE_MAP:
        return work_of_maps(technique, lights.has_sky ? positions : (double)map_count);
    case GN_TECHNIQUE_DEEP:
        return (gn_work){faces * DEEP_FLOATS * texels, faces * technique->samples, DEEP_TAPS};
    default: /* a stencil, drawn and read for each position on the light */
        return (gn_work){positions * pixels, positions, positions};
    }
}

gn_work gn_work_shares(gn_work work, gn_work budget)
{
    return (gn_work){work.texels / budget.texels, work.passes / budget.passes,
                     work.taps / budget.taps};
}

gn_words gn_work_words(gn_work work)
{
    return gn_words_of("%.3g million texels, %g pass%s and %g tap%s", work.texels / 1e6,
                       work.passes, work.passes == 1 ? "" : "es", work.taps,
                       work.taps == 1 ? "" : "s");
}
