/* Times sun studies against GRASS r.sun and Embree, on one thread, and checks that they agree. */
#include "sun/day.h"

#include <stdlib.h>

static const char *const work_names[] = {"cells", "grass",     "year",  "agree",
                                         "plan",  "scattered", "large", NULL};

int main(int argc, char **argv)
{
    bench_options options = bench_options_parse(argc, argv, work_names);
    bool agrees = bench_rasters(&options);
    agrees &= bench_points(&options);
    return agrees ? EXIT_SUCCESS : EXIT_FAILURE;
}
