/* Point clouds as text: a table that starts with x, y and z. Where no header names the other
 * columns, their values tell what they are. */
#include "formats/points/cloud.h"
#include "formats/table/table.h"

enum {
    RED = 0,
    SHORT_RED = 3, /* alone, "r" is a radius */
    RADIUS = 6,
    NO_COLUMN = GN_EXTRA_COLUMNS
};

static const char *const names[GN_EXTRA_COLUMNS] = {"red", "green", "blue",  "r",
                                                    "g",   "b",     "radius"};

/* What three neighbouring columns hold in every row. */
typedef struct triple {
    bool is_complete, is_whole, is_unit; /* a normal may also be zero */
    float least, most;
} triple;

static triple survey(const gn_extra_columns *extras, size_t count, size_t first)
{
    triple found = {true, true, true, INFINITY, -INFINITY};
    for (size_t row = 0; row < count && found.is_complete; row++) {
        const float *values = extras->rows[row] + first;
        double length = gn_vec3_length(gn_vec3_from_floats(values));
        found.is_complete = isfinite(length);
        found.is_unit &= length == 0 || fabs(length - 1) < 0.02;
        for (int i = 0; i < 3; i++) {
            found.is_whole &= values[i] == floorf(values[i]);
            found.least = values[i] < found.least ? values[i] : found.least;
            found.most = values[i] > found.most ? values[i] : found.most;
        }
    }
    return found;
}

static bool is_color(triple columns)
{
    return columns.is_complete && columns.least >= 0 && columns.most > 0 &&
           (columns.most <= 1 || (columns.is_whole && columns.most <= UINT16_MAX));
}

static bool is_constant(const gn_extra_columns *extras, size_t count, size_t column)
{
    size_t row = 1;
    while (row < count && extras->rows[row][column] == extras->rows[0][column])
        row++;
    return row >= count;
}

typedef struct layout {
    size_t normal, color, radius; /* first columns, or NO_COLUMN */
} layout;

/* Of four colour-like columns the first is an intensity, as in PTS files, unless the last is an
 * alpha that never changes. */
static layout guess_layout(const gn_extra_columns *extras, size_t count)
{
    layout found = {NO_COLUMN, NO_COLUMN, NO_COLUMN};
    for (size_t first = 0; first + 3 <= GN_EXTRA_COLUMNS; first++) {
        triple columns = survey(extras, count, first);
        bool is_signed = columns.least < 0 && extras->column_count == 3;
        if (columns.is_complete && (columns.is_unit || is_signed) && found.normal == NO_COLUMN &&
            (columns.least < 0 || columns.most > 0))
            found.normal = first;
    }
    for (size_t first = 0; first + 3 <= GN_EXTRA_COLUMNS; first++) {
        bool is_free =
            found.normal == NO_COLUMN || first + 3 <= found.normal || first >= found.normal + 3;
        if (is_free && is_color(survey(extras, count, first)) &&
            (found.color == NO_COLUMN ||
             (first == found.color + 1 && !is_constant(extras, count, first + 2))))
            found.color = first;
    }
    return found;
}

static layout named_layout(const gn_extra_columns *extras, size_t count)
{
    bool has_short_color = extras->is_named[SHORT_RED + 1];
    size_t color = has_short_color ? SHORT_RED : RED;
    size_t radius = extras->is_named[RADIUS] || has_short_color ? RADIUS : SHORT_RED;
    return (layout){NO_COLUMN, is_color(survey(extras, count, color)) ? color : NO_COLUMN,
                    extras->is_named[radius] ? radius : NO_COLUMN};
}

static gn_status take_columns(gn_context *context, const gn_extra_columns *extras, size_t count,
                              size_t first, size_t width, float **values)
{
    if (first == NO_COLUMN)
        return GN_OK;
    if (!(*values = gn_allocate(context, count, width * sizeof(float))))
        return GN_ERROR_MEMORY;
    for (size_t row = 0; row < count; row++)
        for (size_t i = 0; i < width; i++)
            (*values)[row * width + i] = extras->rows[row][first + i];
    return GN_OK;
}

static gn_status add_cloud(const gn_reader *reader, const gn_extra_columns *extras,
                           gn_cloud_draft *draft)
{
    gn_context *context = reader->context;
    size_t count = draft->count;
    if (extras->column_count == 0 || count == 0)
        return gn_cloud_add(reader, draft);
    layout found = extras->has_header ? named_layout(extras, count) : guess_layout(extras, count);
    if (!extras->has_header && extras->column_count == 1)
        gn_reader_report(reader, GN_OK,
                         "its fourth column is not used; if it is a radius, add the first line "
                         "'x y z radius'");
    if (reader->geometry_only)
        found.color = NO_COLUMN;
    GN_TRY(take_columns(context, extras, count, found.normal, 3, &draft->normals));
    GN_TRY(take_columns(context, extras, count, found.radius, 1, &draft->radii));
    GN_TRY(take_columns(context, extras, count, found.color, 3, &draft->colors));
    gn_cloud_scale_colors(context, draft);
    return gn_cloud_add(reader, draft);
}

gn_status gn_xyz_read(gn_reader *reader)
{
    gn_context *context = reader->context;
    gn_file file;
    GN_TRY(gn_file_read_text(context, reader->path, &file));
    gn_table table = {.context = context};
    gn_extra_columns extras = {.names = names};
    gn_status status = gn_csv_read_table(reader->path, &file, &extras, NULL, &table);
    gn_release(context, file.bytes);
    gn_cloud_draft draft = {(gn_vec3 *)table.points.positions_double, table.points.width,
                            .normals = (float *)table.points.normals, .is_survey = true};
    if (status == GN_OK)
        status = add_cloud(reader, &extras, &draft);
    gn_release(context, extras.rows);
    gn_cloud_release(context, &draft);
    return status;
}
