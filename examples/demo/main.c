/* Writes the sample scene: a sundial in a ring of columns by the sea, late in the afternoon.
 *
 *     demo-scene DIR && gnomon render DIR/demo.json -o demo.png
 *
 * The sun is a few times its real width, so that each shadow visibly softens away from its foot.
 * A faint lamp at the camera, whose shadows it cannot see, gives shape to the shade. */
#include "shapes.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

#define COLONNADE_RADIUS 9.0
#define FIRST_COLUMN (-156.0) /* bearings */
#define COLUMN_SPACING 12.0
#define COLUMN_COUNT 20
#define OPEN_COLUMNS 6 /* the first, on the sun's side, carry no beam that would shade the dial */
#define PODIUM_HEIGHT 0.32
#define COLUMN_HEIGHT 3.7
#define DIAL_HEIGHT 0.42
#define SLICES 120 /* of a ring of paving */
#define LATITUDE 42.0

static const char scene[] =
    "{\n"
    "    \"gnomon\": 1,\n"
    "    \"up\": \"y\",\n"
    "    \"units\": \"m\",\n"
    "    \"inputs\": [\"demo.obj\"],\n"
    "    \"lights\": [\n"
    "        \"sun:toward=-0.8,0.52,0.6:angle=1.5:color=1,0.77,0.5:intensity=3\",\n"
    "        \"point:at=4.4,3.5,8.4:color=1,0.85,0.75:intensity=20\"\n"
    "    ],\n"
    "    \"cameras\": {\"main\": \"eye=4.4,3.5,8.4:target=-0.5,1.1,-1:fov=42\"}\n"
    "}\n";

static const char materials[] = "newmtl marble\nKd 0.86 0.82 0.74\n"
                                "newmtl paving0\nKd 0.76 0.62 0.46\n"
                                "newmtl paving1\nKd 0.70 0.56 0.41\n"
                                "newmtl paving2\nKd 0.80 0.68 0.52\n"
                                "newmtl joint\nKd 0.42 0.36 0.29\n"
                                "newmtl terracotta\nKd 0.62 0.24 0.12\n"
                                "newmtl bronze\nKd 0.07 0.27 0.27\n"
                                "newmtl gold\nKd 0.85 0.52 0.12\n"
                                "newmtl timber\nKd 0.33 0.17 0.08\n"
                                "newmtl leaves\nKd 0.10 0.22 0.08\n"
                                "newmtl sea\nKd 0.03 0.2 0.42\n";

/* A repeatable number in [0, 1) for each index: the fraction of a multiple of the golden ratio. */
static double scatter(int index)
{
    return fmod(index * (index + 3.0) * 0.6180339887, 1);
}

static void add_paving(FILE *obj)
{
    use_material(obj, "sea");
    add_drum(obj, (point){0, -4, 0}, 900, 1);
    use_material(obj, "joint");
    add_drum(obj, (point){0, -0.2, 0}, 11.6, 0.196);

    static const char *const stones[] = {"paving0", "paving1", "paving2"};
    const double joint = 0.008;
    for (int ring = 0, stone = 0; ring < 12; ring++) {
        double inner = 2.5 + 0.75 * ring, outer = inner + 0.75;
        int count = ring < 4 ? 30 : 60;
        double span = 360.0 / count, gap = joint / inner * 180 / PI;
        for (int i = 0; i < count; i++, stone++) {
            double from = span * (i + 0.5 * (ring % 2));
            use_material(obj, stones[(int)(3 * scatter(stone))]);
            for (int slice = 0; slice < SLICES / count; slice++)
                add_wedge(obj, (knot){inner + joint, -0.1}, (knot){outer - joint, 0},
                          from + fmax(slice * 360.0 / SLICES, gap),
                          from + fmin((slice + 1) * 360.0 / SLICES, span - gap));
        }
    }
}

/* The gnomon's edge points at the pole, which is toward -z; hour lines fan out from its foot. */
static void add_sundial(FILE *obj)
{
    use_material(obj, "terracotta");
    add_drum(obj, (point){0, 0, 0}, 3.45, 0.012);
    use_material(obj, "marble");
    for (int step = 0; step < 3; step++)
        add_drum(obj, (point){0, DIAL_HEIGHT * step / 3, 0}, 3.1 - 0.32 * step, DIAL_HEIGHT / 3);

    const double foot = 0.9, length = 2.3, rise = tan(LATITUDE * PI / 180);
    use_material(obj, "bronze");
    point blade[] = {{-0.04, DIAL_HEIGHT, foot},
                     {-0.04, DIAL_HEIGHT + length * rise, foot - length},
                     {-0.04, DIAL_HEIGHT + 0.42 * length * rise, foot - 0.66 * length},
                     {-0.04, DIAL_HEIGHT, foot - 0.74 * length}};
    add_prism(obj, blade, COUNT(blade), (point){0.08, 0, 0});

    for (int quarter = -28; quarter <= 28; quarter++) {
        double hour_angle = quarter * PI / 48, is_hour = quarter % 4 == 0;
        double angle = atan2(sin(LATITUDE * PI / 180) * sin(hour_angle), cos(hour_angle));
        double to_rim = foot * cos(angle) + sqrt(2.25 * 2.25 - pow(foot * sin(angle), 2));
        double mark = 0.12 + 0.5 * is_hour, bearing = angle * 180 / PI;
        point middle = polar(to_rim - mark / 2, bearing, DIAL_HEIGHT);
        middle.z += foot;
        add_block(obj, middle, bearing, mark, 0.018 + 0.022 * is_hour, 0.006);
    }
    use_material(obj, "gold");
    add_ball(obj, (point){0, blade[1].y, blade[1].z}, 0.11);
}

static void add_column(FILE *obj, double bearing)
{
    static const knot base[] = {{0.36, 0.1},  {0.39, 0.14}, {0.36, 0.19}, {0.31, 0.2},
                                {0.31, 0.22}, {0.33, 0.25}, {0.3, 0.28},  {0.2, 0.28}};
    static const knot shaft[] = {{0.28, 0.28}, {0.275, 1.3}, {0.255, 2.4}, {0.225, 3.35}};
    static const knot capital[] = {{0.2, 3.32},  {0.25, 3.33}, {0.25, 3.38},
                                   {0.27, 3.44}, {0.35, 3.52}, {0.36, 3.58}};
    point foot = polar(COLONNADE_RADIUS, bearing, PODIUM_HEIGHT);
    add_block(obj, foot, bearing, 0.8, 0.8, 0.1);
    add_turned(obj, foot, base, COUNT(base), (turning){.segments = 32});
    add_turned(obj, foot, shaft, COUNT(shaft), (turning){128, 16, 0.08});
    add_turned(obj, foot, capital, COUNT(capital), (turning){.segments = 32});
    foot.y += COLUMN_HEIGHT - 0.12;
    add_block(obj, foot, bearing, 0.76, 0.76, 0.12);
}

static void add_colonnade(FILE *obj)
{
    const double top = PODIUM_HEIGHT + COLUMN_HEIGHT, middle = COLONNADE_RADIUS;
    const double slice = COLUMN_SPACING / 4;
    use_material(obj, "marble");
    for (int i = 0; i < COLUMN_COUNT; i++)
        add_column(obj, FIRST_COLUMN + COLUMN_SPACING * i);
    for (int i = 0; i < OPEN_COLUMNS; i++)
        add_ball(obj, polar(middle, FIRST_COLUMN + COLUMN_SPACING * i, top + 0.28), 0.3);
    for (int i = -1; i <= 4 * (COLUMN_COUNT - 1); i++) {
        double from = FIRST_COLUMN + slice * i, to = from + slice;
        use_material(obj, "marble");
        add_wedge(obj, (knot){middle - 1, 0}, (knot){middle + 1, PODIUM_HEIGHT / 2}, from, to);
        add_wedge(obj, (knot){middle - 0.65, 0}, (knot){middle + 0.65, PODIUM_HEIGHT}, from, to);
        if (i < 4 * OPEN_COLUMNS - 1)
            continue;
        add_wedge(obj, (knot){middle - 0.28, top}, (knot){middle + 0.28, top + 0.36}, from, to);
        add_wedge(obj, (knot){middle - 0.36, top + 0.36}, (knot){middle + 0.36, top + 0.44}, from,
                  to);
        use_material(obj, "timber");
        add_block(obj, polar(middle, from + slice / 2, top + 0.44), from + slice / 2, 2.2, 0.11,
                  0.17);
    }
}

static void add_potted_tree(FILE *obj, point foot)
{
    static const knot pot[] = {{0.2, 0},     {0.3, 0.2},   {0.34, 0.45}, {0.34, 0.45}, {0.38, 0.47},
                               {0.38, 0.53}, {0.38, 0.53}, {0.3, 0.53},  {0, 0.5}};
    use_material(obj, "terracotta");
    add_turned(obj, foot, pot, COUNT(pot), (turning){.segments = 40});
    use_material(obj, "timber");
    add_drum(obj, foot, 0.035, 1.3);
    use_material(obj, "leaves");
    add_ball(obj, (point){foot.x, 1.55, foot.z}, 0.42);
}

static void add_cypress(FILE *obj, point foot, double height)
{
    knot outline[16];
    const size_t last = COUNT(outline) - 1;
    for (size_t k = 0; k <= last; k++) {
        double share = (double)k / (double)last;
        outline[k] = (knot){0.15 * height * sin(PI * pow(share, 0.55)), height * share};
    }
    add_turned(obj, foot, outline, COUNT(outline), (turning){56, 7, 0.14});
}

static void write_model(FILE *obj)
{
    fputs("mtllib demo.mtl\n", obj);
    add_paving(obj);
    add_sundial(obj);
    add_colonnade(obj);
    for (int i = 0; i < 5; i++)
        add_potted_tree(obj, polar(6.7, -108 + 36 * i, 0));
    use_material(obj, "leaves");
    for (int i = 0; i < 6; i++)
        add_cypress(obj, polar(10.9, -90 + 24.0 * i, 0), 2.9 + 0.5 * scatter(i));
}

/* Writes `text`, or the model if that is NULL. */
static bool write_file(const char *folder, const char *name, const char *text)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "w");
    if (file) {
        if (text)
            fputs(text, file);
        else
            write_model(file);
        bool is_whole = !ferror(file);
        if (fclose(file) == 0 && is_whole)
            return true;
    }
    fprintf(stderr, "demo-scene: cannot write %s: %s\n", path, strerror(errno));
    return false;
}

int main(int count, char **words)
{
    if (count != 2 || words[1][0] == '-') {
        fputs("Usage: demo-scene DIR\nWrites demo.json, demo.obj and demo.mtl there.\n", stderr);
        return 2;
    }
    mkdir(words[1], 0777); /* if this fails, so does the first file, with the reason */
    bool is_done = write_file(words[1], "demo.obj", NULL) &&
                   write_file(words[1], "demo.mtl", materials) &&
                   write_file(words[1], "demo.json", scene);
    return is_done ? 0 : 1;
}
