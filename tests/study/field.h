/* Sites in memory, suns in any direction, and whole results, for tests of the study's engine. */
#ifndef TEST_SUN_FIELD_H
#define TEST_SUN_FIELD_H

#include "support/test.h"

#include <gnomon/study.h>

typedef struct test_plane {
    float *values;
    size_t columns;
} test_plane;

/* It lies north up on the equator, in metres. Its planes are zeros at first. */
typedef struct test_field {
    gn_site site;
    test_plane surface, bottom, top;
} test_field;

test_field *test_field_create(size_t columns, size_t rows, double cell, bool has_canopy);
void test_field_free(test_field *field);

/* Hills, blocks, poles and some trees, and holes in a share of the cells. */
void test_field_fill(test_field *field, test_random *random, double hole_share);

gn_vec3 test_field_centre(const test_field *field, size_t column, size_t row);

/* East, north and up. */
gn_vec3 test_sky_direction(double azimuth, double elevation);

/* One step of `seconds` for each direction, with no refraction. Release its moments with free. */
gn_period test_period(const gn_vec3 *directions, size_t count, double seconds);

/* Arrays over all cells or points; the timeline is by moment and receiver. */
typedef struct test_results {
    size_t count, columns, moments;
    float *measures[GN_MEASURE_COUNT];
    uint8_t *timeline;
    size_t taken;
} test_results;

gn_status test_study(gn_context *context, const gn_site *site, const gn_period *period,
                     const gn_study_options *options, test_results *results);
void test_results_free(test_results *results);

#endif
