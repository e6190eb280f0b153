/* The formats that go through assimp, and the child process that keeps it from the host. */
#include "models.h"

#include "base/memory.h"
#include "formats/reader/isolate.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define STL_FACET(x)                                                                               \
    "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex " x                             \
    " 0 0\nvertex 0 1 0\nendloop\nendfacet\n"

static void answer(const void *data, FILE *output)
{
    for (int i = 0; i < 100000; i++)
        fputs(data, output);
}

static void crash(const void *data, FILE *output)
{
    (void)data;
    (void)output;
    raise(SIGSEGV);
}

static void hang(const void *data, FILE *output)
{
    (void)data;
    (void)output;
    pause();
}

static gn_status isolate(gn_context *context, void (*run)(const void *, FILE *), double seconds,
                         size_t *size)
{
    gn_reader reader = {.context = context, .path = "a.fbx"};
    gn_file output;
    gn_status status =
        gn_isolate(&reader, &(gn_isolated_job){run, "abc", "the job", seconds, 1 << 30}, &output);
    *size = output.size;
    gn_release(context, output.bytes);
    return status;
}

static bool cancel(void *user, const char *phase, double done)
{
    (void)user;
    (void)phase;
    (void)done;
    return false;
}

static void outlives_its_child(void **state)
{
    (void)state;
    size_t size;
    assert_ok(isolate(models_context(), answer, 60, &size));
    assert_int_equal(size, 300000);
    assert_fails(isolate(models_context(), crash, 60, &size), GN_ERROR_FORMAT,
                 "a.fbx: the job crashed");
    assert_fails(isolate(models_context(), hang, 0.1, &size), GN_ERROR_LIMIT, "did not finish");

    gn_context *impatient =
        test_context_create(&(gn_context_options){.threads = 1, .on_progress = cancel});
    assert_fails(isolate(impatient, hang, 60, &size), GN_ERROR_CANCELLED, "cancelled");
    test_context_destroy(impatient);

    signal(SIGCHLD, SIG_IGN);
    assert_ok(isolate(models_context(), answer, 60, &size));
    signal(SIGCHLD, SIG_DFL);
    assert_int_equal(size, 300000);
}

static void spin(const void *data, FILE *output)
{
    (void)data;
    (void)output;
    for (volatile bool goes_on = true; goes_on;) {
    }
}

/* A host that is killed closes its end of the pipe, and can do no more. */
static void a_busy_child_ends_with_its_host(void **state)
{
    (void)state;
    gn_reader reader = {.context = models_context(), .path = "a.fbx"};
    gn_child child;
    assert_ok(
        gn_child_start(&reader, &(gn_isolated_job){spin, NULL, "a job", 60, 1 << 30}, &child));
    close(child.pipe);
    int ending;
    assert_int_equal(waitpid(child.id, &ending, 0), child.id);
    assert_true(WIFEXITED(ending)); /* and not by its alarm */
}

#if GN_HAVE_ASSIMP
static void reads_stl_and_off(void **state)
{
    (void)state;
    assert_bounds(load(test_write_text("a.STL", STL_FACET("2") "endsolid a\n")), 0, 0, 0, 2, 1, 0);
    assert_int_equal(loaded()->up, GN_UP_UNKNOWN);
    assert_survives_allocation_failures("a.STL");
    test_write_text("a.off", "OFF\n4 1 0\n0 0 0\n1 0 0\n1 0 3\n0 0 3\n4 0 1 2 3\n");
    assert_ok(try_load_all((const char *[]){"a.STL", "a.off"}, 2, NULL));
    assert_near(surface_area(loaded()), 4, 1e-6);
}

static void keeps_colladas_own_axis_and_units(void **state)
{
    (void)state;
    const gn_model *model = load(test_write_text(
        "a.dae",
        "<COLLADA version='1.4.1'><asset><unit meter='0.0254'/><up_axis>Z_UP</up_axis></asset>"
        "<library_geometries><geometry id='g'><mesh><source id='p'>"
        "<float_array id='f' count='9'>1 0 0 0 2 0 0 0 3</float_array><technique_common>"
        "<accessor source='#f' count='3' stride='3'><param name='X'/><param name='Y'/>"
        "<param name='Z'/></accessor></technique_common></source>"
        "<vertices id='v'><input semantic='POSITION' source='#p'/></vertices>"
        "<triangles count='1'><input semantic='VERTEX' source='#v' offset='0'/><p>0 1 2</p>"
        "</triangles></mesh></geometry></library_geometries>"
        "<library_visual_scenes><visual_scene id='s'><node><translate>10 0 0</translate>"
        "<instance_geometry url='#g'/></node></visual_scene></library_visual_scenes>"
        "<scene><instance_visual_scene url='#s'/></scene></COLLADA>"));
    assert_int_equal(model->up, GN_UP_Z);
    assert_near(model->metres_per_unit, 0.0254, 1e-15);
    assert_bounds(model, 10, 0, 0, 11, 2, 3);
}

static void keeps_ifc_z_up_and_in_millimetres(void **state)
{
    (void)state;
    const gn_model *model = load(test_write_text(
        "a.ifc",
        "ISO-10303-21;\nHEADER;\nFILE_SCHEMA(('IFC2X3'));\nENDSEC;\nDATA;\n"
        "#1=IFCPROJECT('p',#99,'p',$,$,$,$,(#2),#3);\n"
        "#2=IFCGEOMETRICREPRESENTATIONCONTEXT($,'Model',3,1.E-5,#5,$);\n"
        "#3=IFCUNITASSIGNMENT((#4));\n#4=IFCSIUNIT(*,.LENGTHUNIT.,.MILLI.,.METRE.);\n"
        "#5=IFCAXIS2PLACEMENT3D(#6,$,$);\n#6=IFCCARTESIANPOINT((0.,0.,0.));\n"
        "#7=IFCSITE('s',#99,'s',$,$,#9,#10,$,.ELEMENT.,$,$,$,$,$);\n"
        "#8=IFCRELAGGREGATES('r',#99,$,$,#1,(#7));\n#9=IFCLOCALPLACEMENT($,#5);\n"
        "#10=IFCPRODUCTDEFINITIONSHAPE($,$,(#11));\n"
        "#11=IFCSHAPEREPRESENTATION(#2,'Body','SweptSolid',(#12));\n"
        "#12=IFCEXTRUDEDAREASOLID(#13,#5,#14,3000.);\n"
        "#13=IFCRECTANGLEPROFILEDEF(.AREA.,$,#15,1000.,200.);\n#14=IFCDIRECTION((0.,0.,1.));\n"
        "#15=IFCAXIS2PLACEMENT2D(#16,$);\n#16=IFCCARTESIANPOINT((500.,100.));\n"
        "#99=IFCOWNERHISTORY($,$,$,$,$,$,$,0);\nENDSEC;\nEND-ISO-10303-21;\n"));
    assert_int_equal(model->up, GN_UP_Z);
    assert_near(model->metres_per_unit, 0.001, 1e-15);
    assert_bounds(model, 0, 0, 0, 1000, 200, 3000);
}

static void refuses_what_assimp_would_let_pass(void **state)
{
    (void)state;
    assert_fails(try_load(test_write_text("a.stl", STL_FACET("2"))), GN_ERROR_FORMAT, "truncated");
    assert_fails(try_load(test_write_text("a.stl", STL_FACET("nan") "endsolid a\n")),
                 GN_ERROR_FORMAT, "a.stl: mesh 0: vertex 1 is NaN");
    assert_fails(try_load(test_write_text("a.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 7\n")),
                 GN_ERROR_FORMAT, "out of range");
    assert_fails(try_load(test_write_bytes("a.stl", (char[100]){[80] = 2}, 100)), GN_ERROR_FORMAT,
                 "truncated");
    assert_fails(try_load(test_write_text(
                     "a.dxf", "0\nSECTION\n2\nENTITIES\n0\n3DFACE\n10\n1\n21\n1\n32\n1\n33\n1\n")),
                 GN_ERROR_FORMAT, "truncated");
    assert_fails(try_load(test_write_text("a.fbx", "not a model")), GN_ERROR_FORMAT,
                 "a.fbx: assimp cannot read it");
    assert_fails(try_load(test_write_text("a.docx", "words")), GN_ERROR_UNSUPPORTED,
                 "no scene format");
}
#else
static void names_the_missing_package(void **state)
{
    (void)state;
    assert_fails(try_load(test_write_text("a.stl", STL_FACET("2"))), GN_ERROR_UNSUPPORTED,
                 "libassimp-dev");
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(outlives_its_child),
        cmocka_unit_test(a_busy_child_ends_with_its_host),
#if GN_HAVE_ASSIMP
        cmocka_unit_test(reads_stl_and_off),
        cmocka_unit_test(keeps_colladas_own_axis_and_units),
        cmocka_unit_test(keeps_ifc_z_up_and_in_millimetres),
        cmocka_unit_test(refuses_what_assimp_would_let_pass),
#else
        cmocka_unit_test(names_the_missing_package),
#endif
    };
    return cmocka_run_group_tests(tests, models_set_up, models_tear_down);
}
