/* A triangle's shadow is bounded by four planes: one through the light and each edge, and its own.
 * Each meets the receiving polygon's plane in a line, which the camera sees as a line of the
 * picture, and that crosses a scan line at one x. So nothing is clipped and no corner is divided:
 * casters that pierce the polygon or reach behind the light need no special case. */
#include "techniques/scanline/split.h"

/* Edges are moved outward by this share of their terms, so that no tie lets light through. */
#define OVERLAP 0x1p-40

/* Shadow lies where at_zero + per_column x + per_row y >= 0, with x and y counted in the cell. */
typedef struct border {
    double at_zero, per_column, per_row;
} border;

typedef struct splitter {
    gn_footing footing; /* from the cell's first pixel */
    const gn_emitter *light;
    double magnitude, slack;
    gn_cell_mask lit;  /* the piece's pixels that no caster has shaded yet */
    gn_bits open_rows; /* that have any */
} splitter;

/* The picture of the plane gradient . p + offset = 0. */
static border border_of(const splitter *self, gn_vec3 gradient, double offset)
{
    const gn_footing *f = &self->footing;
    return (border){gn_vec3_dot(gradient, f->p[0]) + offset * f->w[0],
                    gn_vec3_dot(gradient, f->p[1]) + offset * f->w[1],
                    gn_vec3_dot(gradient, f->p[2]) + offset * f->w[2]};
}

/* Swapping the ends negates every term exactly, so two triangles agree on an edge they share. */
static border border_of_edge(const splitter *self, gn_vec3 a, gn_vec3 b)
{
    gn_vec3 light = gn_vec3_from_floats(self->light->centre), moment = gn_vec3_cross(a, b);
    gn_vec3 gradient = gn_vec3_step(gn_vec3_cross(light, gn_vec3_sub(b, a)), moment,
                                    self->light->is_distant ? 0 : -1);
    double offset = gn_vec3_dot(moment, light);
    double size = fabs(gradient.x) + fabs(gradient.y) + fabs(gradient.z);
    return border_of(self, gradient, offset + OVERLAP * (size * self->magnitude + fabs(offset)));
}

/* Fails if the triangle is edge-on to the light, or holds it as a ceiling holds a lamp. */
static bool find_borders(const splitter *self, const gn_vec3 corners[3], border borders[4])
{
    gn_vec3 normal = gn_triangle_normal(corners);
    double facing = gn_vec3_dot(normal, gn_emitter_toward(self->light, corners[0]));
    if (facing * facing <= self->slack * self->slack * gn_vec3_dot(normal, normal))
        return false;
    for (int i = 0; i < 3; i++) {
        gn_vec3 a = corners[i], b = corners[(i + 1) % 3];
        borders[i] = facing > 0 ? border_of_edge(self, a, b) : border_of_edge(self, b, a);
    }
    normal = gn_vec3_scale(normal, -copysign(1, facing));
    borders[3] = border_of(self, normal, -gn_vec3_dot(normal, corners[0]));
    return true;
}

static uint64_t columns_between(int first, int last)
{
    return (UINT64_MAX << first) & (UINT64_MAX >> (GN_CELL_WIDTH - 1 - last));
}

/* The pixels of one scan line that lie within all four borders. */
static uint64_t shaded_columns(const border borders[4], const double inverses[4], int row)
{
    double left = 0, right = GN_CELL_WIDTH - 1;
    for (int i = 0; i < 4; i++) {
        double value = borders[i].at_zero + borders[i].per_row * row, x = -value * inverses[i];
        if (borders[i].per_column > 0)
            left = x > left ? x : left;
        else if (borders[i].per_column < 0)
            right = x < right ? x : right;
        else if (value < 0)
            return 0;
    }
    if (left > right)
        return 0;
    int first = (int)left + ((int)left < left);
    return first <= (int)right ? columns_between(first, (int)right) : 0;
}

static void split_by_triangle(splitter *self, gn_sheaf sheaf, int member)
{
    gn_vec3 corners[3];
    border borders[4];
    gn_sheaf_triangle(sheaf, member, corners);
    if (!find_borders(self, corners, borders))
        return;
    double inverses[4];
    for (int i = 0; i < 4; i++)
        inverses[i] = borders[i].per_column != 0 ? 1 / borders[i].per_column : 0;
    GN_EACH_BIT (row, self->open_rows) {
        self->lit.rows[row] &= ~shaded_columns(borders, inverses, row);
        self->open_rows &= ~((gn_bits)!self->lit.rows[row] << row);
    }
}

static void split_by_list(splitter *self, const gn_chart *chart, const gn_caster_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        GN_EACH_BIT (member, list->entries[i].members) {
            split_by_triangle(self, chart->sheaves[list->entries[i].sheaf], member);
            if (!self->open_rows)
                return;
        }
}

static gn_footing from_first_pixel(gn_footing f, const gn_cell *cell)
{
    double x = (double)cell->x, y = (double)cell->y;
    f.p[0] = gn_vec3_step(gn_vec3_step(f.p[0], f.p[1], x), f.p[2], y);
    f.w[0] += f.w[1] * x + f.w[2] * y;
    return f;
}

void gn_piece_split(const gn_spans *view, const gn_cell *cell, gn_piece piece, const gn_span *first,
                    const gn_chart *chart, const gn_caster_list *list, gn_cell_mask *dark)
{
    if (!list->count && !list->covers_all)
        return;
    const gn_world *world = view->query->world;
    splitter self = {.light = &chart->light,
                     .footing = from_first_pixel(gn_piece_footing(view, cell, piece), cell),
                     .magnitude = world->magnitude,
                     .slack = chart->light.is_distant ? 0 : gn_contact_slack(world)};
    for (const gn_span *span = first; span; span = gn_span_next(cell, span)) {
        self.lit.rows[span->row] |= columns_between(span->first, span->last);
        self.open_rows |= 1u << span->row;
    }
    gn_bits rows = self.open_rows;
    GN_EACH_BIT (row, rows)
        dark->rows[row] |= self.lit.rows[row];
    if (list->covers_all)
        return;
    split_by_list(&self, chart, list);
    GN_EACH_BIT (row, rows)
        dark->rows[row] &= ~self.lit.rows[row];
}
