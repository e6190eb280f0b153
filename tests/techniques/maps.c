#include "techniques/maps.h"

#include <stdio.h>

const map_filter map_filters[MAP_FILTER_COUNT] = {
    {"nearest", 0},     {"bilinear", 0},       {"pcf", 0},     {"poisson", 0},   {"contact", 0},
    {"variance", 0.05}, {"exponential", 0.05}, {"evsm", 0.05}, {"moment", 0.05}, {"convolution", 1},
};

static _Thread_local char last_spec[GN_SPEC_SIZE];

gn_shadow *map_create(const gn_scene *scene, gn_light light, const char *keys, ...)
{
    int start = snprintf(last_spec, sizeof last_spec, "map:");
    va_list values;
    va_start(values, keys);
    vsnprintf(last_spec + start, sizeof last_spec - (size_t)start, keys, values);
    va_end(values);
    gn_technique technique;
    assert_ok(gn_technique_parse(NULL, last_spec, &technique));
    gn_shadow *shadow;
    assert_ok(gn_shadow_create(scene, &light, &technique, &shadow));
    return shadow;
}

gn_view map_view(gn_vec3 eye, gn_vec3 target, double fov)
{
    return (gn_view){{.eye = eye, .target = target, .up = {0, 0, 1}, .fov = fov}, 160, 120};
}

void map_focus_on_view(gn_shadow *shadow, gn_view view)
{
    assert_ok(gn_shadow_focus(shadow, &(gn_focus){.view = &view}));
}

void map_focus_on_probes(gn_shadow *shadow, const test_probes *probes)
{
    gn_bounds bounds = gn_bounds_empty();
    TEST_EACH_PROBE (probe, probes) {
        if (gn_vec3_is_finite(probe->position))
            bounds = gn_bounds_include(bounds, probe->position);
    }
    assert_ok(gn_shadow_focus(shadow, &(gn_focus){.bounds = &bounds}));
}

float *map_query(const gn_shadow *shadow, const test_probes *probes)
{
    gn_receivers receivers = test_probes_receivers(probes);
    float *visibility = test_array(test_probe_count(probes), sizeof *visibility);
    assert_ok(gn_shadow_query(shadow, &receivers, visibility));
    return visibility;
}

float *map_shares(const gn_shadow *shadow, size_t index, const test_probes *probes)
{
    gn_receivers receivers = test_probes_receivers(probes);
    size_t count = test_probe_count(probes);
    float *sum = test_array(count, sizeof *sum), *shares = test_array(count, sizeof *shares);
    for (size_t map = 0; map < gn_shadow_map_count(shadow); map++) {
        if (index != SIZE_MAX && index != map)
            continue;
        assert_ok(gn_shadow_map_share(shadow, map, &receivers, shares));
        for (size_t i = 0; i < count; i++)
            sum[i] += shares[i];
    }
    free(shares);
    return sum;
}

void map_check(const gn_shadow *shadow, const test_probes *probes, double leak)
{
    float *visibility = map_query(shadow, probes), *shares = map_shares(shadow, SIZE_MAX, probes);
    size_t known = 0, mapped = 0, wrong = 0;
    TEST_EACH_PROBE (probe, probes) {
        float value = visibility[probe - probes->items];
        assert_true(value >= 0 && value <= 1);
        if (isnan(probe->expected) || !gn_vec3_is_finite(probe->position))
            continue;
        known++;
        mapped += shares[probe - probes->items] > 0.5f;
        if (fabs(value - probe->expected) > (probe->expected == 1 ? 0 : leak) && wrong++ == 0)
            print_error("at %g %g %g, V is %.7g and not %g\n", probe->position.x, probe->position.y,
                        probe->position.z, value, probe->expected);
    }
    if (wrong || mapped <= known / 2)
        fail_msg("%s: of %zu probes, %zu are wrong and %zu mapped", last_spec, known, wrong,
                 mapped);
    free(visibility);
    free(shares);
}

test_probes map_truth(const gn_scene *scene, gn_light light, gn_view view)
{
    size_t count = view.width * view.height;
    test_probes probes = {test_array(count, sizeof(test_probe)), view.width, view.height,
                          view.camera};
    gn_hit *hits = test_array(count, sizeof *hits);
    assert_ok(gn_scene_view(scene, &view, hits));
    gn_receivers receivers = test_hits_receivers(hits, view.width, view.height);
    float *truth = test_query(scene, &light, "ray", &receivers);
    for (size_t i = 0; i < count; i++) {
        test_probe *probe = &probes.items[i];
        memcpy(&probe->position, hits[i].position, sizeof probe->position);
        memcpy(probe->normal, hits[i].normal, sizeof probe->normal);
        probe->expected = truth[i];
    }
    free(truth);
    free(hits);
    return probes;
}

double map_error(const gn_shadow *shadow, const test_probes *probes)
{
    float *visibility = map_query(shadow, probes);
    double sum = 0;
    TEST_EACH_PROBE (probe, probes) {
        sum += fabs(visibility[probe - probes->items] - probe->expected);
    }
    free(visibility);
    return sum / (double)test_probe_count(probes);
}

gn_map map_describe(const gn_shadow *shadow, size_t index)
{
    gn_map map;
    assert_ok(gn_shadow_map(shadow, index, &map));
    return map;
}

gn_vec3 map_project(const gn_map *map, gn_vec3 position)
{
    double h[4];
    for (int i = 0; i < 4; i++) {
        const double *row = map->matrix[i];
        h[i] = row[0] * position.x + row[1] * position.y + row[2] * position.z + row[3];
    }
    return (gn_vec3){h[0] / h[3], h[1] / h[3], h[2] / h[3]};
}
