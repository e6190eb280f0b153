/* Density volumes from NRRD, Mitsuba, NPY and OpenVDB files. */
#include "models.h"
#include "scene/kinds/smoke.h"

#include <stdio.h>

#if GN_HAVE_ZLIB
#include <zlib.h>
#endif

#define NRRD "NRRD0004\n# a comment: here\ndimension: 3\nsizes: 2 3 4\n"
#define BYTES NRRD "type: uchar\nencoding: raw\n"
#define TEXT NRRD "type: float\nencoding: ascii\n"
#define RAMP "0 1 2 3 4 5 6 7 8 9 10 11\n12 13 14 15 16 17 18 19 20 21 22 23"
#define CELLS 24

static const gn_smoke *volume(const char *input)
{
    return gn_model_mesh_smoke(&load(input)->meshes[0]);
}

/* The files' cells count up from 0, with x fastest. */
static void assert_ramp(const char *input, double scale)
{
    const gn_smoke *smoke = volume(input);
    assert_memory_equal(smoke->size, ((uint32_t[]){2, 3, 4}), sizeof smoke->size);
    for (size_t i = 0; i < CELLS; i++)
        assert_near(*gn_smoke_cell(smoke, i % 2, i / 2 % 3, i / 6), scale * (double)i, 1e-6);
}

static void put_number(FILE *file, char kind, size_t size, bool is_big, int number)
{
    union {
        int64_t whole;
        float narrow;
        double wide;
        uint8_t bytes[8];
    } value = {number};
    if (kind == 'f' && size == 4)
        value.narrow = (float)number;
    else if (kind == 'f')
        value.wide = number;
    for (size_t i = 0; i < size; i++)
        fputc(value.bytes[is_big ? size - 1 - i : i], file);
}

static const char *write_ramp(const char *path, const char *header, char kind, size_t size,
                              bool is_big)
{
    FILE *file = fopen(path, "wb");
    fputs(header, file);
    for (int i = 0; i < CELLS; i++)
        put_number(file, kind, size, is_big, i);
    fclose(file);
    return path;
}

static void nrrd_takes_every_type_in_both_orders(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        char kind;
        size_t size;
    } types[] = {{"signed char", 'i', 1},    {"uint8", 'u', 1},   {"short", 'i', 2},
                 {"unsigned short", 'u', 2}, {"int32_t", 'i', 4}, {"uint", 'u', 4},
                 {"long long", 'i', 8},      {"uint64", 'u', 8},  {"Float", 'f', 4},
                 {"double", 'f', 8}};
    for (size_t i = 0; i < 2 * GN_COUNT(types); i++) {
        char header[256];
        snprintf(header, sizeof header,
                 NRRD "type: %s \r\nendian: %s\r\nsizes:=x\nencoding: raw\r\n\r\n",
                 types[i / 2].name, i % 2 ? "big" : "little");
        assert_ramp(write_ramp("a.nrrd", header, types[i / 2].kind, types[i / 2].size, i % 2), 1);
    }
    assert_ramp(test_write_text("a.nrrd", TEXT "\n" RAMP), 1);
    assert_ramp("a.nrrd:density=0.25", 0.25);
    assert_ok(
        try_load_all((const char *[]){"a.nrrd", "a.nrrd:at=9,0,0", "a.nrrd:density=2"}, 3, NULL));
    assert_int_equal(loaded()->mesh_count, 2);
}

static void nrrd_finds_detached_data(void **state)
{
    (void)state;
    write_ramp("b c.raw", "one\ntwo\nxyz", 'u', 1, false);
    assert_ramp(test_write_text("a.nhdr", BYTES "data file: ./b c.raw\nline skip: 2\nbyte skip: 3"),
                1);
    assert_ramp(test_write_text("a.nhdr", BYTES "datafile: b c.raw\nbyteskip: -1\n"), 1);
    assert_fails(try_load(test_write_text("a.nhdr", BYTES "data file: no.raw\n")), GN_ERROR_FILE,
                 "no.raw");
}

static void nrrd_places_its_samples(void **state)
{
    (void)state;
    assert_bounds(load(test_write_text("a.nrrd", TEXT "spacings: 2 nan 0.5\n\n" RAMP)), -1, -0.5,
                  -0.25, 3, 2.5, 1.75);
    assert_bounds(
        load(test_write_text(
            "a.nrrd", TEXT "axis mins: 1 1 1\naxis maxs: 2 3 4\ncenters: cell node ???\n\n" RAMP)),
        1, 0.5, 1, 2, 3.5, 4);
    const gn_model *turned = load(test_write_text(
        "a.nrrd", TEXT "space: left-posterior-superior\nspace units: \"mm\" \"mm\" \"mm\"\n"
                       "space directions: (0,2,0) (-1, 0, 0) (0,0,4)\nspace origin: "
                       "(5400000.125,20,30)\n\n" RAMP));
    assert_bounds(turned, 5399997.625, 19, 28, 5400000.625, 23, 44);
    assert_int_equal(turned->up, GN_UP_Z);
    assert_near(turned->metres_per_unit, 0.001, 0);
    assert_fails(try_load(test_write_text("a.nrrd", TEXT
                                          "kinds: space space space\nspacing: 2 2 2\n\n" RAMP)),
                 GN_OK, "passing over 'spacing'");
}

static void nrrd_inflates_gzip(void **state)
{
    (void)state;
    test_write_text("a.nrrd", NRRD "type: uchar\nencoding: gzip\n\n");
#if GN_HAVE_ZLIB
    for (int member = 0; member < 2; member++) {
        assert_fails(try_load("a.nrrd"), GN_ERROR_FORMAT, "truncated");
        gzFile file = gzopen("a.nrrd", "ab");
        for (int i = 0; i < CELLS / 2; i++)
            gzputc(file, member * CELLS / 2 + i);
        gzclose(file);
    }
    assert_ramp("a.nrrd", 1);
    assert_survives_allocation_failures("a.nrrd");
    assert_survives_damage("a.nrrd");
#else
    assert_fails(try_load("a.nrrd"), GN_ERROR_UNSUPPORTED, "zlib1g-dev");
#endif
}

static void nrrd_names_what_is_wrong(void **state)
{
    (void)state;
    static const char *const faults[][2] = {
        {"P5 2 3 255\n", "not an NRRD"},
        {NRRD "encoding: raw\n\n", "lacks 'type'"},
        {NRRD "type: short\nencoding: raw\n\n", "lacks 'endian'"},
        {NRRD "type: uchar\nencoding: bzip2\n\n", "raw, gzip or ascii"},
        {BYTES "dimension: 4\n\n", "'dimension' is '4'"},
        {BYTES "sizes: 2 3\n\n", "three whole numbers"},
        {BYTES "sizes: 1000 1000 1000\n\nabc", "at most 3 of 1000 x 1000 x 1000"},
        {TEXT "sizes: 99999999999 99999999999 99999999999\n\n1", "truncated"},
        {BYTES "data file: s%03d.raw 1 4 1\n", "not a series"},
        {TEXT "spacings: 1 0 1\n\n" RAMP, "no distance apart"},
        {TEXT "space directions: (1,0,0) (2,0,0) (0,0,1)\n\n" RAMP, "flat"},
        {TEXT "\n1 x " RAMP, "sample 2 is not a number"},
        {TEXT "\n1 nan " RAMP, "cell 1, 0, 0 is nan"},
    };
    for (size_t i = 0; i < GN_COUNT(faults); i++)
        assert_fails(try_load(test_write_text("a.nrrd", faults[i][0])), GN_ERROR_FORMAT,
                     faults[i][1]);
    assert_near(*volume(test_write_text("a.nrrd", TEXT "\n-1 " RAMP))->densities, 0, 0);
    assert_non_null(strstr(test_message(), "1 of its 24 cells are below zero"));
    assert_survives_allocation_failures("a.nrrd");
    assert_survives_damage("a.nrrd");
}

static const char *write_vol(int32_t encoding, int32_t depth, int32_t channels)
{
    FILE *file = fopen("a.vol", "wb");
    fputs("VOL\3", file);
    fwrite((int32_t[]){encoding, 2, 3, depth, channels}, sizeof(int32_t), 5, file);
    fwrite((float[]){-1, 0, 2, 1, 6, 3}, sizeof(float), 6, file);
    for (int i = 0; i < CELLS * channels; i++)
        put_number(file, encoding == 1 ? 'f' : 'u', encoding == 1 ? 4 : 1, false,
                   i / channels * (i % channels + 1));
    fclose(file);
    return "a.vol";
}

static void vol_fills_its_box(void **state)
{
    (void)state;
    assert_ramp(write_vol(3, 4, 1), 1.0 / 255);
    assert_ramp(write_vol(1, 4, 1), 1);
    assert_bounds(loaded(), -1, 0, 2, 1, 6, 3);
    assert_fails(try_load(write_vol(1, INT32_MAX, 1)), GN_ERROR_FORMAT, "truncated after 24");
    assert_fails(try_load(write_vol(2, 4, 1)), GN_ERROR_UNSUPPORTED, "encoding 2");
    assert_fails(try_load(write_vol(1, 4, 6)), GN_ERROR_FORMAT, "6 channels");
    assert_ramp(write_vol(1, 4, 3), 2);
    assert_vector(gn_vec3_from_floats(volume("a.vol")->extinction), 0.5, 1, 1.5);
    assert_survives_allocation_failures("a.vol");
    assert_survives_damage("a.vol");
}

static const char *write_npy(bool is_fortran, const char *shape)
{
    FILE *file = fopen("a.npy", "wb");
    char text[118];
    snprintf(text, sizeof text, "{'descr': '<f8', 'fortran_order': %s, 'shape': %s, }",
             is_fortran ? "True" : "False", shape);
    fprintf(file, "\x93NUMPY\1%c%c%c%-117s\n", 0, 118, 0, text);
    for (int i = 0; i < CELLS; i++)
        put_number(file, 'f', 8, false, is_fortran ? i : i / 12 + i / 4 % 3 * 2 + i % 4 * 6);
    fclose(file);
    return "a.npy";
}

static void npy_is_indexed_by_x_y_and_z(void **state)
{
    (void)state;
    assert_ramp(write_npy(true, "(2, 3, 4)"), 1);
    assert_ramp(write_npy(false, "(2, 3, 4)"), 1);
    assert_bounds(loaded(), 0, 0, 0, 2, 3, 4);
    assert_fails(try_load(write_npy(false, "(900, 900, 900)")), GN_ERROR_FORMAT, "truncated");
    assert_fails(try_load(write_npy(false, "(2, 3, 2, 2)")), GN_ERROR_FORMAT, "4 axes");
    assert_fails(try_load(write_npy(false, "(2, 0, 4)")), GN_ERROR_FORMAT, "no cells");
}

static void put_words(FILE *file, size_t count, const uint32_t *words)
{
    fwrite(words, sizeof *words, count, file);
}

static void put_string(FILE *file, const char *text)
{
    put_words(file, 1, &(uint32_t){(uint32_t)strlen(text)});
    fputs(text, file);
}

/* A node's mask, in which only the first byte may be set. */
static void put_mask(FILE *file, int bits, int first)
{
    for (int i = 0; i < bits / 8; i++)
        fputc(i ? 0 : first, file);
}

/* A node's values, all stored, of which the second may be other than zero. */
static void put_values(FILE *file, int count, int second)
{
    fputc(6, file);
    for (int i = 0; i < count; i++)
        put_number(file, 'f', 4, false, i == 1 ? second : 0);
}

/* A leaf at the origin with 3 in the voxel (0, 0, 1), then along z a tile of 8^3 voxels of 5. */
static const char *write_vdb(bool is_whole)
{
    FILE *file = fopen("a.vdb", "wb");
    put_words(file, 5, (uint32_t[]){0x56444220, 0, 224, 10, 0});
    fprintf(file, "%c00000000-0000-0000-0000-000000000000", 0);
    put_words(file, 2, (uint32_t[]){0, 1}); /* no metadata, one grid */
    put_string(file, "density");
    put_string(file, "Tree_float_5_4_3");
    put_words(file, 9, (uint32_t[9]){0}); /* no parent, offsets, compression or metadata */
    put_string(file, "UniformScaleTranslateMap");
    const double map[] = {10, 2, 2, 0.5, 0.25, 0.25}; /* the move, the scale and its derivatives */
    for (size_t i = 0; i < 3 * GN_COUNT(map); i++)
        fwrite(&map[i / 3], sizeof *map, 1, file);
    put_words(file, 7, (uint32_t[]){1, 0, 0, 1, 0, 0, 0}); /* a root with one child */
    for (int count = 32768; count >= 4096; count /= 8) {
        put_mask(file, count, 1);
        put_mask(file, count, count == 4096 ? 2 : 0);
        put_values(file, count, count == 4096 ? 5 : 0);
    }
    put_mask(file, 512, 2);
    put_mask(file, 512, 2);
    put_values(file, is_whole ? 512 : 500, 3);
    fclose(file);
    return "a.vdb";
}

static void vdb_gives_leaves_and_tiles(void **state)
{
    (void)state;
    if (!GN_HAVE_OPENVDB) {
        assert_fails(try_load(write_vdb(true)), GN_ERROR_UNSUPPORTED, "libopenvdb-dev");
        return;
    }
    const gn_smoke *smoke = volume(write_vdb(true));
    assert_bounds(loaded(), 9, 9, 11, 25, 25, 41);
    assert_near(*gn_smoke_cell(smoke, 0, 0, 0), 3, 0);
    assert_near(*gn_smoke_cell(smoke, 1, 0, 0) + *gn_smoke_cell(smoke, 0, 0, 6), 0, 0);
    assert_near(*gn_smoke_cell(smoke, 0, 0, 7) + *gn_smoke_cell(smoke, 7, 7, 14), 10, 0);
    assert_fails(try_load(write_vdb(false)), GN_ERROR_FORMAT, "truncated");
    assert_fails(try_load(test_write_text("a.vdb", "a few words of plain text")), GN_ERROR_FORMAT,
                 "not a VDB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nrrd_takes_every_type_in_both_orders),
        cmocka_unit_test(nrrd_finds_detached_data),
        cmocka_unit_test(nrrd_places_its_samples),
        cmocka_unit_test(nrrd_inflates_gzip),
        cmocka_unit_test(nrrd_names_what_is_wrong),
        cmocka_unit_test(vol_fills_its_box),
        cmocka_unit_test(npy_is_indexed_by_x_y_and_z),
        cmocka_unit_test(vdb_gives_leaves_and_tiles),
    };
    return cmocka_run_group_tests(tests, models_set_up, models_tear_down);
}
