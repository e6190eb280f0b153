/* Tables of points, as programs and people save them. */
#include "support/host.h"
#include "support/sandbox.h"

#include <gnomon/table.h>

#include <stdio.h>
#include <stdlib.h>

static gn_status read_text(gn_context *context, const char *text, gn_table **table)
{
    test_write_text("in.csv", text);
    return gn_table_read(context, "in.csv", table);
}

static void every_dialect_gives_the_same_points(void **state)
{
    static const char *const texts[] = {
        "1.5,-2,5400000.123\n4,5,6\n",
        "x,y,z\n1.5,-2,5400000.123\n4,5,6",
        "Survey 2024, block 3, level 2\n1.5,-2,5400000.123\n4,5,6\n",
        "\xef\xbb\xbfX,Y,Z\r\n1.5,-2,5400000.123\r\n4,5,6\r\n",
        "x,y,z\r1.5,-2,5400000.123\r4,5,6\r",
        "x;y;z\n1,5;-2;5400000,123\n4;5;6\n",
        "1,5;-2;5400000,123\n4;5;6\n",
        "1,5\t-2\t5400000,123\n4\t5\t6\n",
        "  1.5   -2 \t 5400000.123 \n4 5 6\n",
        "1,5 -2 5400000,123\n4 5 6\n",
        "1.5, -2, 5400000.123\n+4, 5., .6e1\n",
        "# x y z\n1.5 -2 5400000.123\n# a remark\n4 5 6\n",
        "//X,Y,Z\n1.5,-2,5400000.123\n4,5,6\n",
        "\"x\",\"y\",\"z\"\n\"1,5\",\"-2\",\"5400000,123\"\n\"4\",\"5\",\"6\"\n",
        "Survey of 2024,,\nx and y in metres\n\nx,y,z\n\n1.5,-2,5400000.123\n,,\n4,5,6\n\n",
        "Exported 2024 03 01\nx,y,z\n1.5,-2,5400000.123\n4,5,6\n",
        "sep=;\nZ [m];Name;Y (m);x_m\n5400000,123;\"a;\"\"b\"\"\nc\";-2;1,5\n6;;5;4\n",
        ",x,y,z\n0,1.5,-2,5400000.123\n1,4,5,6\n",
        "id,x,y,z,r,g,b\n#1,1.5,-2,5400000.123,9,9,9\n#2,4,5,6,9,9,9\n",
        ",1.5,-2,5400000.123,\n,4,5,6,\n",
        "1.5,,-2,5400000.123\n4,,5,6\n",
        "x,y,z\n[m],[m],[m]\n1.5,-2,5400000.123\n4,5,6\n",
        "a,b,c\n1.5,-2,5400000.123\n4,5,6\n",
        "Northing,Easting,Elevation\n-2,1.5,5400000.123\n5,4,6\n",
        "x,y,z\n1.5,-2,5400000.123\nx,y,z\n4,5,6\n",
    };
    const double expected[] = {1.5, -2, 5400000.123, 4, 5, 6};
    for (size_t i = 0; i < GN_COUNT(texts); i++) {
        gn_table *table;
        assert_ok(read_text(*state, texts[i], &table));
        assert_int_equal(table->points.width, 2);
        assert_memory_equal(table->points.positions_double, expected, sizeof expected);
        assert_null(table->points.normals);
        gn_table_destroy(table);
    }
}

static void normals_may_be_named_or_missing(void **state)
{
    static const char *const texts[] = {
        "1,2,3,0,0.5,1\n4,5,nan,,,\n",
        "NZ,Normal X,normal_y,x,y,z\n1,0,0.5,1,2,3\n0,0,0,4,5,NaN\n",
    };
    for (size_t i = 0; i < GN_COUNT(texts); i++) {
        gn_table *table;
        assert_ok(read_text(*state, texts[i], &table));
        assert_memory_equal(table->points.normals, ((float[]){0, 0.5f, 1, 0, 0, 0}),
                            sizeof(float[6]));
        assert_true(table->points.positions_double[2] == 3);
        assert_true(isnan(table->points.positions_double[5]));
        gn_table_destroy(table);
    }
}

static void what_is_unclear_is_an_error(void **state)
{
    static const char *const faults[][2] = {
        {"", "no line of numbers"},
        {"just words\n", "no line of numbers"},
        {"1,2\n4,5,6\n", "in.csv:1: 2 values"},
        {"1,2,oops\n4,5,6\n", "in.csv:1: 'z' must be a plain number"},
        {"1,2,3\r\n\r\n4,5\r\n", "in.csv:3: 'z' is missing"},
        {"7,1,2,3\n", "add a header"},
        {"x,y,z\n#N/A,#N/A,#N/A\n", "not '#N/A'"},
        {"#REF!,2,3\n4,5,6\n", "not '#REF!'"},
        {",,,0,0,1\n4,5,6,0,0,1\n", "in.csv:2: more values"},
        {"id,x,y\n1,2,3\n", "no column 'z'"},
        {"x,y,z,nx,ny\n1,2,3,4,5\n", "no column 'nz'"},
        {"x,y,z,X\n1,2,3,4\n", "two columns stand for 'x'"},
        {"x,y,z\n1,5,2,5,3,5\n", "separate by semicolons"},
        {"x;y;z\n1.234,5;2;3\n", "thousands"},
        {"x,y,z\n0.5,\"1,234\",3\n", "thousands"},
        {"x,y,z\n1,2,3 m\n", "not '3 m'"},
        {"x,y,z\n1,2,3\nTotal,2,3\n", "in.csv:3: 'x'"},
        {"id,x,y,z\na,1,2,3\nb,1,2,3\nTotal:,2,4,6\n\n", "in.csv:4: this row sums up"},
        {"x,y,z,name\n1,2,3,\"open\n4,5,6,b\n", "never closed"},
    };
    gn_table *table;
    for (size_t i = 0; i < GN_COUNT(faults); i++)
        assert_fails(read_text(*state, faults[i][0], &table), GN_ERROR_FORMAT, faults[i][1]);
    test_write_bytes("wide.csv", "x\0,\0", 4);
    assert_fails(gn_table_read(*state, "wide.csv", &table), GN_ERROR_FORMAT, "not UTF-8");
}

static void reads_utf16_and_the_wide_minus(void **state)
{
    static const uint16_t text[] = {0xfeff, 0x2212, '1', ',',  '5', '\t',
                                    '2',    '\t',   '3', '\r', '\n'};
    gn_table *table;
    assert_ok(gn_table_read(*state, test_write_bytes("wide.txt", text, sizeof text), &table));
    assert_int_equal(table->points.width, 1);
    assert_memory_equal(table->points.positions_double, ((double[]){-1.5, 2, 3}),
                        sizeof(double[3]));
    gn_table_destroy(table);
}

static void tolerance_follows_the_printed_digits(void **state)
{
    static const struct {
        const char *text;
        double unit;
    } cases[] = {
        {"1,2,3\n", 0},
        {"1.25,2.5,3\n", 0},
        {"1.250,2.000,3.000\n", 1e-3},
        {"10.5,20.123,30\n", 1e-3},
        {"123.457,0.00123457,1\n", 1e-3},
        {"1.00001,2,3\n", 1e-5},
        {"1,2,3,0.707107,0.707107,0\n", 0},
    };
    for (size_t i = 0; i < GN_COUNT(cases); i++) {
        gn_table *table;
        assert_ok(read_text(*state, cases[i].text, &table));
        assert_near(table->points.tolerance, 0.866 * cases[i].unit, 0.001 * cases[i].unit);
        gn_table_destroy(table);
    }
}

static void put_npy(const char *type, const char *order, const char *shape, const void *elements,
                    size_t size)
{
    char *bytes = test_sandbox_allocate(128 + size);
    snprintf(bytes, 128, "\x93NUMPY\x01%c%c%c{'descr': '%s', 'fortran_order': %s, 'shape': %s, }",
             0, 118, 0, type, order, shape);
    memcpy(bytes + 128, elements, size);
    test_write_bytes("in.npy", bytes, 128 + size);
}

static void assert_npy_holds(gn_context *context, const double *expected, size_t count)
{
    gn_table *table;
    assert_ok(gn_table_read(context, "in.npy", &table));
    assert_int_equal(table->points.width, count);
    for (size_t i = 0; i < 3 * count; i++)
        assert_true(expected[i] == (table->points.positions ? table->points.positions[i]
                                                            : table->points.positions_double[i]));
    gn_table_destroy(table);
}

static void npy_of_any_type_and_order_is_read(void **state)
{
    const double expected[] = {1, -2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    put_npy("<f8", "False", "(4, 3)", expected, sizeof expected);
    assert_npy_holds(*state, expected, 4);
    put_npy("<f4", "True", "(2, 3)", (float[]){1, 4, -2, 5, 3, 6}, sizeof(float[6]));
    assert_npy_holds(*state, expected, 2);
    put_npy("<i8", "False", "(3,)", (int64_t[]){1, -2, 3}, sizeof(int64_t[3]));
    assert_npy_holds(*state, expected, 1);
    put_npy(">i2", "False", "(1, 3)", "\0\1\xff\xfe\0\3", 6);
    assert_npy_holds(*state, expected, 1);
    put_npy("|i1", "True", "(2, 2, 3)", (int8_t[]){1, 7, 4, 10, -2, 8, 5, 11, 3, 9, 6, 12}, 12);
    assert_npy_holds(*state, expected, 4);
    put_npy("<f8", "False", "(0, 3)", "", 0);
    assert_npy_holds(*state, expected, 0);
}

static void damaged_npy_is_refused(void **state)
{
    static const char *const faults[][3] = {
        {"<f8", "(5, 3)", "truncated after 4"},
        {"<f8", "(4294967296, 4294967296, 3)", "truncated"},
        {"<f8", "(3, 4)", "last axis has 4"},
        {"<f8", "()", "last axis has 1"},
        {"<f8", "(-1, 3)", "shape"},
        {"<c16", "(1, 3)", "float32"},
        {"|O", "(1, 3)", "float32"},
    };
    gn_table *table;
    for (size_t i = 0; i < GN_COUNT(faults); i++) {
        put_npy(faults[i][0], "False", faults[i][1], (double[12]){0}, sizeof(double[12]));
        assert_fails(gn_table_read(*state, "in.npy", &table), GN_ERROR_FORMAT, faults[i][2]);
    }
    put_npy("<f8", "False", "(4, 3)", (double[12]){0}, sizeof(double[12]));
    size_t size;
    const char *whole = test_sandbox_get("in.npy", &size);
    while (size--) {
        test_write_bytes("in.npy", whole, size);
        assert_fails(gn_table_read(*state, "in.npy", &table), GN_ERROR_FORMAT, "in.npy");
    }
}

static void results_follow_their_points(void **state)
{
    gn_table *table;
    put_npy("<f4", "False", "(1, 2, 6)", (float[]){0.1f, -2, 3e-4f, 0, 0, 1, NAN, 5, 600, 0, 1, 0},
            sizeof(float[12]));
    assert_ok(gn_table_read(*state, "in.npy", &table));
    const float results[] = {1, 0.015625f, 0, 0.25f, 0.5f, 0.1f};
    assert_ok(gn_table_write(table, results, 1, "v.csv"));
    assert_string_equal(test_sandbox_get("v.csv", NULL), "x,y,z,nx,ny,nz,V\n"
                                                         "0.1,-2,0.0003,0,0,1,1\n"
                                                         "nan,5,600,0,1,0,0.015625\n");
    assert_ok(gn_table_write(table, results, 3, "rgb.csv"));
    assert_non_null(strstr(test_sandbox_get("rgb.csv", NULL), "nz,Vr,Vg,Vb\n"));
    assert_ok(gn_table_write(table, results, 3, "rgb.npy"));
    assert_memory_equal(test_sandbox_get_npy("rgb.npy", "(1, 2, 3)"), results, sizeof results);
    assert_fails(gn_table_write(table, results, 1, "v.xlsx"), GN_ERROR_ARGUMENT, ".csv or .npy");
    gn_table_destroy(table);
}

static void written_numbers_read_back_exactly(void **state)
{
    const size_t count = 40000;
    test_random random = {3};
    double *points = test_sandbox_allocate(count * sizeof(double[3]));
    float *results = test_sandbox_allocate(count * sizeof(float));
    for (size_t i = 0; i < 3 * count; i++) {
        double scale = pow(10, floor(test_uniform(&random, -30, 30)));
        points[i] = i % 3 ? round(test_uniform(&random, -1e9, 1e9)) / 1000
                          : test_uniform(&random, -1, 1) * scale;
        results[i / 3] = (float)test_uniform(&random, 0, 1);
    }
    gn_table table = {*state, {.width = count, .positions_double = points}, {count}, 1};
    assert_ok(gn_table_write(&table, results, 1, "v.csv"));
    char *text = strchr(test_sandbox_get("v.csv", NULL), '\n');
    for (size_t i = 0; i < count; i++) {
        for (size_t axis = 0; axis < 3; axis++)
            assert_true(strtod(text + 1, &text) == points[3 * i + axis]);
        assert_true(strtof(text + 1, &text) == results[i]);
    }
    assert_string_equal(text, "\n");
}

static void a_failed_allocation_leaves_nothing(void **state)
{
    (void)state;
    test_heap heap = {0};
    gn_context *context =
        test_context_create(&(gn_context_options){.allocator = test_heap_allocator(&heap)});
    test_write_text("in.csv", "1,2,3,0,0,1\n4,5,6,0,0,1\n");
    put_npy("<f8", "False", "(2, 6)", (double[12]){0}, sizeof(double[12]));
    for (size_t i = 0; i < 2; i++) {
        gn_status status = GN_ERROR_MEMORY;
        for (size_t request = 1; status != GN_OK; request++) {
            assert_int_equal(status, GN_ERROR_MEMORY);
            assert_int_equal(test_sandbox_count(), 2 + i);
            heap.refused_request = heap.requests + request;
            gn_table *table;
            status = gn_table_read(context, i ? "in.npy" : "in.csv", &table);
            if (status == GN_OK)
                status = gn_table_write(table, (float[]){0, 1}, 1, "out.csv");
            gn_table_destroy(table);
        }
    }
    test_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandboxed_test(every_dialect_gives_the_same_points),
        sandboxed_test(normals_may_be_named_or_missing),
        sandboxed_test(what_is_unclear_is_an_error),
        sandboxed_test(reads_utf16_and_the_wide_minus),
        sandboxed_test(tolerance_follows_the_printed_digits),
        sandboxed_test(npy_of_any_type_and_order_is_read),
        sandboxed_test(damaged_npy_is_refused),
        sandboxed_test(results_follow_their_points),
        sandboxed_test(written_numbers_read_back_exactly),
        sandboxed_test(a_failed_allocation_leaves_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
