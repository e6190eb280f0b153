#include "techniques/map/frame.h"

/* Of a prefiltered map's span: the room between its farthest receiver and the background. */
#define BACKGROUND_SHARE 0.25

/* The span is at least this share of the map's side, even if all in it lies in one plane. */
#define LEAST_SPAN 0.25

/* In texels: how far rounding may move a surface or a receiver across the map. */
#define SLOPE_MARGIN 0.125f

/* In a crease, taps fall on the other face. It casts nothing if its slope is below this. */
#define CREASE_SLOPE 1.75f

/* That of a light 7 degrees above the surface. */
#define STEEPEST_SLOPE 8.0f

typedef struct matrix {
    double m[4][4];
} matrix;

/* The determinant of what is left without one row and one column, with its sign. */
static double cofactor(const matrix *a, int row, int column)
{
    gn_vec3 rest[3];
    for (int i = 0; i < 3; i++) {
        const double *kept = a->m[i + (i >= row)];
        rest[i] = (gn_vec3){kept[column <= 0], kept[1 + (column <= 1)], kept[2 + (column <= 2)]};
    }
    return ((row + column) % 2 ? -1 : 1) * gn_vec3_dot(rest[0], gn_vec3_cross(rest[1], rest[2]));
}

/* Row i of the result is column i of the projection's inverse. */
static matrix inverse_columns(const gn_projection *projection)
{
    matrix a, columns;
    memcpy(&a, projection, sizeof a);
    double determinant = 0;
    for (int j = 0; j < 4; j++)
        determinant += a.m[2][j] * cofactor(&a, 2, j);
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            columns.m[i][j] = cofactor(&a, i, j) / determinant;
    return columns;
}

gn_distance_rows gn_distance_rows_of(const gn_map_fit *fit)
{
    matrix columns = inverse_columns(&fit->projection);
    gn_distance_rows rows = {{0}, {0}};
    for (int i = 0; i < 4; i++) {
        rows.denominator[i] = columns.m[i][3];
        for (int j = 0; j < 4; j++)
            rows.numerator[i] += fit->distance[j] * columns.m[i][j];
    }
    return rows;
}

static gn_row to_row(const double row[4])
{
    return (gn_row){(float)row[0], (float)row[1], (float)row[2], (float)row[3]};
}

/* (a - shift b) scale */
static gn_row shifted_row(const double a[4], const double b[4], double shift, double scale)
{
    double row[4];
    for (int i = 0; i < 4; i++)
        row[i] = (a[i] - shift * b[i]) * scale;
    return to_row(row);
}

static const double constant_row[4] = {0, 0, 0, 1};

static gn_row spread_through(const double row[4], const gn_emitter *emitter)
{
    double spread[4] = {0};
    for (int i = 0; i < 3; i++)
        spread[i] = gn_vec3_dot(gn_row_direction(row), gn_vec3_from_floats(emitter->axes[i]));
    return to_row(spread);
}

void gn_frame_place(gn_map_frame *frame, const gn_shadow *shadow, const gn_map_plans *plans,
                    size_t index)
{
    const gn_map_plan *plan = &plans->maps[index];
    const gn_projection *rows = &plan->fit.projection;
    matrix columns = inverse_columns(rows);
    frame->x = to_row(rows->x);
    frame->y = to_row(rows->y);
    frame->z = to_row(rows->z);
    frame->w = to_row(rows->w);
    frame->is_affine = rows->w[0] == 0 && rows->w[1] == 0 && rows->w[2] == 0;
    frame->is_perspective = plan->kind != GN_MAP_ORTHOGRAPHIC;
    frame->plain_w = to_row(frame->is_perspective ? plan->fit.distance : constant_row);
    frame->along_x = to_row(columns.m[0]);
    frame->along_y = to_row(columns.m[1]);
    frame->along_z = to_row(columns.m[2]);

    frame->size = (float)plans->rules.size;
    frame->border = (float)plan->fit.border;
    frame->texel_x = (float)plan->fit.texel_x;
    frame->texel_y = (float)plan->fit.texel_y;
    frame->rounding = (float)plans->rules.rounding;
    frame->fade = isinf(plan->fade_end)
                      ? to_row(constant_row)
                      : shifted_row(plans->view_depth, constant_row, plan->fade_end,
                                    1 / (plan->fade_start - plan->fade_end));

    frame->spread_x = spread_through(rows->x, &shadow->emitter);
    frame->spread_y = spread_through(rows->y, &shadow->emitter);
    frame->spread_w = spread_through(rows->w, &shadow->emitter);
    frame->is_square = shadow->emitter.shape == GN_EMITTER_RECT;
    /* Beyond this, a blocker would be about as near to the lamp's centre as the lamp's own rim. */
    gn_row w = frame->spread_w;
    float half_depth =
        frame->is_square ? fabsf(w.x) + fabsf(w.y) : sqrtf(w.x * w.x + w.y * w.y + w.z * w.z);
    frame->widest_gap = frame->is_perspective && half_depth > 0 ? 0.5f / half_depth : INFINITY;
    frame->cells = ((int)plans->rules.size + GN_PYRAMID_CELL - 1) / GN_PYRAMID_CELL;
}

void gn_frame_span(gn_map_frame *frame, const gn_map_plan *plan, gn_span distances)
{
    double side = frame->size * fmax(plan->fit.texel_x, plan->fit.texel_y);
    if (frame->is_perspective)
        side = fmin(side, 1) * fmax(distances.high, frame->rounding);
    double length = fmax(gn_span_length(distances), LEAST_SPAN * side);
    double half = length * (1 + BACKGROUND_SHARE) / 2, middle = distances.high - length + half;
    gn_distance_rows rows = gn_distance_rows_of(&plan->fit);
    frame->distance = shifted_row(plan->fit.distance, constant_row, middle, 1 / half);
    frame->numerator = shifted_row(rows.numerator, rows.denominator, middle, 1 / half);
    frame->denominator = to_row(rows.denominator);
}

/* A prefiltered map cannot follow the receiver's plane tap by tap, so the receiver clears this
 * share of the plane's rise over the whole filter. Estimates that are 1 at the mean need little. */
static float share_of_rise(gn_map_filter filter)
{
    if (filter == GN_FILTER_VARIANCE || filter == GN_FILTER_EXPONENTIAL)
        return 0.25f;
    return 1;
}

gn_filtering gn_filtering_of(const gn_shadow *shadow)
{
    const gn_technique *settings = &shadow->technique;
    gn_filtering filtering = {.width = (int)settings->width,
                              .pairs = (int)(settings->samples + 1) / 2,
                              .terms = (int)settings->terms,
                              .bleed = (float)settings->bleed,
                              .slope_bias = (float)settings->slope,
                              .normal_offset = (float)settings->normal};
    gn_map_filter filter = gn_map_filter_of(shadow);
    float reach = (float)gn_map_reach_of(shadow);
    filtering.reach = reach + SLOPE_MARGIN;
    filtering.steepest = STEEPEST_SLOPE;
    if (settings->bias != GN_AUTO) {
        filtering.steepest = INFINITY;
        filtering.constant_bias = (float)settings->bias;
        return filtering;
    }
    float cleared = share_of_rise(filter) * reach;
    filtering.texel_bias = CREASE_SLOPE * cleared + 0.25f;
    filtering.slope_bias += (gn_filter_is_prefiltered(filter) ? cleared : 0) + SLOPE_MARGIN;
    filtering.follows_plane = true;
    return filtering;
}
