#include "cpu/crossings.h"

#include <math.h>

/* So near to an edge's end, the other end is not read: it may be a hole. */
#define AT_THE_END 1e-6

typedef struct writer {
    const gn_course *course;
    const gn_crossings *crossings;
    uint32_t count;
} writer;

static float rise_at(const gn_course *course, double lines)
{
    return (float)((course->slope + course->curve * lines) * lines);
}

static int32_t cell_at(const writer *self, ptrdiff_t line, double x)
{
    return (int32_t)((line - self->crossings->first) * self->course->stride + (ptrdiff_t)x);
}

static void add_edge(writer *self, int32_t from, int32_t to, double weight, double lines)
{
    self->crossings->list[self->count++] =
        (gn_crossing){weight > 1 - AT_THE_END ? to : from, weight < AT_THE_END ? from : to,
                      .weight = (float)weight, .rise = rise_at(self->course, lines)};
}

/* The edges from (line, x) to (line + 1, x + lean) that the ray crosses between those lines. */
static void add_rungs(writer *self, ptrdiff_t line, int lean)
{
    double rate = self->course->drift - lean, start = self->course->drift * (double)line;
    for (int i = 0; i < 2; i++) {
        double x = rate > 0 ? floor(start) + 1 + i : ceil(start) - 1 - i;
        double share = (x - start) / rate;
        if (share > AT_THE_END && share < 1 - AT_THE_END)
            add_edge(self, cell_at(self, line, x), cell_at(self, line + 1, x + lean), share,
                     (double)line + share);
    }
}

/* The surface is flat between edges, so a ray that is above it at each of them is above it all. */
void gn_crossings_list_edges(const gn_course *course, const gn_crossings *crossings)
{
    writer self = {course, crossings, 0};
    for (ptrdiff_t line = crossings->first; line < crossings->end; line++) {
        crossings->starts[line - crossings->first] = self.count;
        add_rungs(&self, line, 0);
        add_rungs(&self, line, course->diagonal);
        double lines = (double)(line + 1), x = course->drift * lines;
        int32_t left = cell_at(&self, line + 1, floor(x));
        add_edge(&self, left, left + 1, x - floor(x), lines);
    }
    crossings->starts[crossings->end - crossings->first] = self.count;
}

void gn_crossings_list_cells(const gn_course *course, const gn_crossings *crossings)
{
    writer self = {course, crossings, 0};
    double side = course->drift < 0 ? -1 : 1, entered = (double)crossings->first;
    double x = round(course->drift * entered);
    ptrdiff_t line = crossings->first;
    for (ptrdiff_t step = crossings->first; step < crossings->end; step++) {
        crossings->starts[step - crossings->first] = self.count;
        while (entered < (double)(step + 1)) {
            double at_line = (double)line + 0.5, at_side = (fabs(x) + 0.5) / fabs(course->drift);
            double left = at_line < at_side ? at_line : at_side;
            int32_t cell = cell_at(&self, line, x);
            crossings->list[self.count++] = (gn_crossing){
                cell, cell, .last_rise = rise_at(course, left), .rise = rise_at(course, entered)};
            line += at_line < at_side;
            x += at_line < at_side ? 0 : side;
            entered = left;
        }
    }
    crossings->starts[crossings->end - crossings->first] = self.count;
}
