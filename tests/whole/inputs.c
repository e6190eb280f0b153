/* The files that the jobs read. */
#include "support/scratch.h"
#include "whole/jobs.h"

#include <stdio.h>

/* JSON is written here with single quotes. */
static void write_json(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    for (; *text; text++)
        fputc(*text == '\'' ? '"' : *text, file);
    assert_int_equal(fclose(file), 0);
}

static void write_models(void)
{
    test_write_text("yard.mtl", "newmtl lamp\nKd 1 1 1\nKe 2 2 2\n"
                                "newmtl glass\nKd 1 0 0\nd 0.5\n");
#define YARD                                                                                       \
    "mtllib yard.mtl\nv -4 -4 0\nv 4 -4 0\nv 4 4 0\nv -4 4 0\nv -1 0 0\nv 1 0 0\nv 0 1 2\n"        \
    "v 0 -1 2\nf 1 2 3 4\nf 5 6 7\n"
    test_write_text("yard.obj", YARD "usemtl lamp\nf 5 8 7\n");
    test_write_text("glass.obj", YARD "usemtl glass\nf 5 8 7\n");
    test_write_text("shed.obj", "v 2 2 0\nv 3 2 0\nv 3 3 2\nf 1 2 3\n");
    test_write_text("dots.xyz", "0 0 1\n1 0 1\n0 1 1\n1 1 1.5\n");
    test_write_text("haze.nrrd", "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 2 2 2\n"
                                 "encoding: raw\n\nabcdefgh");
    test_write_text("spots.csv", "name,x,y,z\nbench,0,2,0\ngate,3,-3,0\n");
}

/* A floor, and over it one triangle that slides and one that morphs. */
static void write_animation(void)
{
    static const float numbers[] = {0, 0, 0, 0, 0, 2, 2, 0, 0, 0, 1, 0, 1, 0, 1, 1, 0};
    test_write_bytes("play.bin", numbers, sizeof numbers);
    write_json("play.gltf",
               "{'asset':{'version':'2.0'},'buffers':[{'uri':'play.bin','byteLength':68}],"
               "'bufferViews':[{'buffer':0,'byteLength':68}],'accessors':["
               "{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3'},"
               "{'bufferView':0,'byteOffset':36,'componentType':5126,'count':2,'type':'SCALAR'},"
               "{'bufferView':0,'byteOffset':44,'componentType':5126,'count':2,'type':'VEC3'}],"
               "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]},"
               "{'primitives':[{'attributes':{'POSITION':0},'targets':[{'POSITION':0}]}]}],"
               "'nodes':[{'mesh':0},{'mesh':1,'translation':[0,2,0]},{'mesh':0,'scale':[4,4,4]}],"
               "'animations':[{'samplers':[{'input':1,'output':2},{'input':1,'output':1}],"
               "'channels':[{'sampler':0,'target':{'node':0,'path':'translation'}},"
               "{'sampler':1,'target':{'node':1,'path':'weights'}}]}]}");
}

static void write_weather(void)
{
    FILE *file = fopen("day.epw", "w");
    assert_non_null(file);
    fputs("LOCATION,Even,-,-,-,0,0,0,0,0\nDESIGN CONDITIONS,0\nTYPICAL/EXTREME PERIODS,0\n"
          "GROUND TEMPERATURES,0\nHOLIDAYS/DAYLIGHT SAVINGS,No,0,0,0\nCOMMENTS 1,\nCOMMENTS 2,\n"
          "DATA PERIODS,1,1,Data,Sunday,3/20,3/23\n",
          file);
    for (int hour = 0; hour < 4 * 24; hour++)
        fprintf(file, "2001,3,%d,%d,0,?,9,9,9,101325,0,0,0,0,1000,100,0\n", 20 + hour / 24,
                hour % 24 + 1);
    assert_int_equal(fclose(file), 0);
}

static void write_maps(gn_context *context)
{
    static const float heights[16] = {[5] = 3, [6] = 2};
    gn_image_writer *writer;
    assert_ok(gn_image_writer_create(context, "hill.npy", &(gn_image_layout){4, 4, GN_IMAGE_DEPTH},
                                     &writer));
    assert_ok(gn_image_writer_append(writer, heights, 4));
    assert_ok(gn_image_writer_finish(writer));
    gn_image_writer_destroy(writer);
    write_json("plan.geojson",
               "{'type':'FeatureCollection','features':[{'type':'Feature','properties':"
               "{'height':9},'geometry':{'type':'Polygon','coordinates':"
               "[[[15,1],[15.0001,1],[15,1.0001],[15,1]]]}}]}");
    write_json("town.city.json",
               "{'type':'CityJSON','vertices':[[0,0,0],[8,0,0],[8,0,8],[0,0,8]],'CityObjects':"
               "{'a':{'type':'Building','geometry':[{'type':'MultiSurface','lod':'1',"
               "'boundaries':[[[0,1,2,3]]]}]}}}");
}

void jobs_write_inputs(gn_context *context)
{
    write_models();
    write_animation();
    write_weather();
    write_maps(context);
}
