/* Reads points from text as people and spreadsheets save it. The table starts at the first line
 * that makes sense, as a header or as numbers, with one of the usual separators; what stands above
 * is a title. From there on a line is a point, empty, a comment or an error: none is dropped, so
 * results line up with their points. */
#include "formats/table/table.h"

#include "base/maths.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/io/scan.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_COLUMNS = 1024,
    MAX_TITLE_LINES = 1000,
    NAME_SIZE = 32,
    NUMBER_SIZE = 400, /* printf's %f gives a double up to 316 characters */
    QUOTED_LENGTH = 40,
    ROLE_COUNT = 6,
    PROGRESS_ROWS = 65536
};

/* A space stands for any run of blanks. Commas come late, since they may be decimal marks. */
static const char separators[] = "\t;|, ";

/* What headers call x, y, z, nx, ny and nz, once reduced to small letters and digits. */
static const char *const role_names[ROLE_COUNT][8] = {
    {"x", "px", "posx", "positionx", "xcoord", "points0", "easting"},
    {"y", "py", "posy", "positiony", "ycoord", "points1", "northing"},
    {"z", "pz", "posz", "positionz", "zcoord", "points2", "elevation"},
    {"nx", "normalx", "normx", "xnormal", "normals0"},
    {"ny", "normaly", "normy", "ynormal", "normals1"},
    {"nz", "normalz", "normz", "znormal", "normals2"},
};

/* What headers call the x and y of places, if they have no others. */
static const char *const degree_names[2][5] = {{"lon", "lng", "long", "longitude"},
                                               {"lat", "latitude"}};

static const char *const units[] = {"m", "cm", "mm", "km", "ft", NULL};

/* A cell, without its quotes and the blanks around it. */
typedef struct field {
    const char *start, *end;
} field;

typedef struct record {
    const char *start, *next;
    size_t count; /* up to the last field that is not empty; fields past MAX_COLUMNS are not kept */
    bool has_open_quote;
    field fields[MAX_COLUMNS];
} record;

typedef struct reader {
    gn_table *table;
    const char *path;
    const char *text, *end;
    char separator;
    const char *header;                /* NULL if no line names the columns */
    size_t column_count, filled_count; /* the second, of the first row */
    size_t role_count;                 /* 3 or 6 */
    size_t columns[ROLE_COUNT];
    gn_extra_columns *extras;
    size_t extra_columns[GN_EXTRA_COLUMNS], extra_count;
    gn_place_labels *labels;
    char decimal_mark; /* the first that was seen */
    gn_digits digits;
    double *positions;
    float *normals;
    record line;
} reader;

__attribute__((format(printf, 2, 3))) static gn_status fail(const reader *csv, const char *format,
                                                            ...)
{
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    gn_text_vformat(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return GN_FAIL(csv->table->context, GN_ERROR_FORMAT, "%s:%zu: %s", csv->path,
                   gn_scan_line_number(csv->text, csv->line.start), cause);
}

static bool ends_line(char c)
{
    return c == '\n' || c == '\r' || c == '\0';
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static field trim(field cell)
{
    while (cell.start < cell.end && is_blank(*cell.start))
        cell.start++;
    while (cell.start < cell.end && is_blank(cell.end[-1]))
        cell.end--;
    return cell;
}

/* Returns the quote that closes a field, or NULL. A doubled one is part of the field. */
static const char *find_closing_quote(const char *text)
{
    while ((text = strchr(text, '"')) && text[1] == '"')
        text += 2;
    return text;
}

/* Reads one field, and returns the separator or line end after it. */
static const char *scan_field(const char *text, char separator, record *line, field *cell)
{
    while (*text == ' ')
        text++;
    const char *start = text, *closing = NULL;
    if (*text == '"') {
        closing = find_closing_quote(text + 1);
        line->has_open_quote |= !closing;
        text = closing ? closing : text;
    }
    char other_separator = (char)(separator == ' ' ? '\t' : separator);
    while (*text != separator && *text != other_separator && !ends_line(*text))
        text++;
    *cell = trim((field){start, text});
    if (closing && closing + 1 == cell->end)
        *cell = trim((field){start + 1, closing});
    return text;
}

static void split(const char *text, char separator, record *line)
{
    line->start = text;
    line->count = 0;
    line->has_open_quote = false;
    for (size_t column = 0;; column++, text++) {
        field cell;
        text = scan_field(separator == ' ' ? gn_scan_blanks(text) : text, separator, line, &cell);
        if (column < MAX_COLUMNS)
            line->fields[column] = cell;
        if (cell.start < cell.end)
            line->count = column + 1;
        if (ends_line(*text))
            break;
    }
    line->next = text + (text[0] == '\r' && text[1] == '\n' ? 2 : 1);
}

static field field_at(const record *line, size_t column)
{
    return column < line->count && column < MAX_COLUMNS ? line->fields[column]
                                                        : (field){line->start, line->start};
}

/* Reads a cell that holds one number, with a decimal point or comma, and says which in `mark`. */
static bool parse_number(field cell, double *value, gn_digits *digits, char *mark)
{
    /* Nordic spreadsheets write the typographer's minus. Its last byte becomes the plain one. */
    bool has_wide_minus = cell.end - cell.start > 3 && memcmp(cell.start, "\u2212", 3) == 0;
    cell.start += has_wide_minus ? 2 : 0;
    size_t length = (size_t)(cell.end - cell.start);
    if (length >= NUMBER_SIZE)
        return false;
    char text[NUMBER_SIZE];
    *mark = '\0';
    for (size_t i = 0; i < length; i++) {
        text[i] = cell.start[i];
        if (text[i] == ',' || text[i] == '.') {
            *mark = text[i];
            text[i] = '.';
        }
    }
    text[length] = '\0';
    if (has_wide_minus)
        text[0] = '-';
    return gn_scan_number(text, value, digits) == text + length;
}

static size_t count_numbers(const record *line)
{
    size_t count = 0;
    for (size_t column = 0; column < line->count; column++) {
        double value;
        char mark;
        count += parse_number(field_at(line, column), &value, NULL, &mark);
    }
    return count;
}

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(name, *names) != 0)
        names++;
    return *names != NULL;
}

/* Keeps small letters and digits. A unit in brackets or after `_` is left out: "X [m]" and "x_m"
 * are x. */
static void reduce_name(field cell, char name[NAME_SIZE])
{
    memset(name, 0, NAME_SIZE);
    size_t length = 0, before_unit = 0;
    for (const char *c = cell.start; c < cell.end && !strchr("([", *c); c++) {
        if (*c == '_')
            before_unit = length;
        else if ((gn_is_letter(*c) || gn_is_digit(*c)) && length + 1 < NAME_SIZE)
            name[length++] = gn_letter_small(*c);
    }
    if (is_among(name + before_unit, units))
        name[before_unit] = '\0';
}

/* The role that a header's cell names, or ROLE_COUNT. */
static size_t find_role(field cell)
{
    char name[NAME_SIZE];
    reduce_name(cell, name);
    size_t role = 0;
    while (role < ROLE_COUNT && !is_among(name, role_names[role]))
        role++;
    return role;
}

static size_t count_roles(const record *line)
{
    size_t count = 0;
    for (size_t column = 0; column < line->count; column++)
        count += find_role(field_at(line, column)) < ROLE_COUNT;
    return count;
}

/* The first column that has one of the names, or SIZE_MAX. */
static size_t find_column(const record *line, const char *const *names)
{
    for (size_t column = 0; column < line->count; column++) {
        char name[NAME_SIZE];
        reduce_name(field_at(line, column), name);
        if (is_among(name, names))
            return column;
    }
    return SIZE_MAX;
}

static bool names_degrees(const record *line)
{
    return find_column(line, degree_names[0]) != SIZE_MAX &&
           find_column(line, degree_names[1]) != SIZE_MAX;
}

static size_t count_place_roles(const record *line)
{
    return count_roles(line) + (names_degrees(line) ? 2 : 0);
}

/* Keeps the cells of a header or a row that are no part of its point. */
static gn_status keep_labels(reader *csv, size_t shift)
{
    gn_place_labels *labels = csv->labels;
    labels->column_count = 0;
    for (size_t column = 0; csv->header && column < csv->column_count; column++) {
        bool has_role = false;
        for (size_t role = 0; role < csv->role_count; role++)
            has_role |= csv->columns[role] == column;
        if (has_role)
            continue;
        field cell = field_at(&csv->line, column + shift);
        GN_TRY(GN_RESERVE(csv->table->context, labels->text,
                          labels->size + (size_t)(cell.end - cell.start) + 1));
        for (const char *c = cell.start; c < cell.end; c += c[0] == '"' && c[1] == '"' ? 2 : 1)
            labels->text[labels->size++] = *c;
        labels->text[labels->size++] = '\0';
        labels->column_count++;
    }
    return GN_OK;
}

static void assign_named_extra(reader *csv, field cell, size_t column)
{
    char name[NAME_SIZE];
    reduce_name(cell, name);
    for (size_t i = 0; i < GN_EXTRA_COLUMNS; i++)
        if (strcmp(name, csv->extras->names[i]) == 0) {
            csv->extras->is_named[i] = true;
            csv->extra_columns[i] = column;
            csv->extra_count = GN_EXTRA_COLUMNS;
        }
}

static gn_status assign_named_columns(reader *csv)
{
    const record *line = &csv->line;
    if (line->count > MAX_COLUMNS)
        return fail(csv, "the header has %zu columns; the limit is %d", line->count, MAX_COLUMNS);
    /* NumPy puts "# " before a header, which is a column of its own between blanks. */
    field first = line->fields[0];
    size_t shift = csv->separator == ' ' && first.end - first.start == 1 && *first.start == '#';
    unsigned found = 0;
    for (size_t column = shift; column < line->count; column++) {
        size_t role = find_role(field_at(line, column));
        if (csv->extras)
            assign_named_extra(csv, field_at(line, column), column - shift);
        if (role == ROLE_COUNT)
            continue;
        if (found >> role & 1)
            return fail(csv, "two columns stand for '%s'; rename one", role_names[role][0]);
        found |= 1u << role;
        csv->columns[role] = column - shift;
    }
    if (csv->labels && !(found & 3) && names_degrees(line)) {
        csv->labels->are_degrees = true;
        for (size_t role = 0; role < 2; role++)
            csv->columns[role] = find_column(line, degree_names[role]) - shift;
        found |= 3;
    }
    if (csv->labels && found & 6) /* a place may lack y or z */
        found |= 6;
    csv->role_count = found >> 3 ? 6 : 3;
    for (size_t role = 0; role < csv->role_count; role++)
        if (!(found >> role & 1))
            return fail(csv, "the header has no column '%s'", role_names[role][0]);
    csv->header = line->start;
    csv->column_count = line->count - shift;
    return csv->labels ? keep_labels(csv, shift) : GN_OK;
}

static size_t count_filled(const record *line)
{
    size_t count = 0;
    for (size_t column = 0; column < line->count; column++)
        count += field_at(line, column).start < field_at(line, column).end;
    return count;
}

static gn_status assign_columns_in_order(reader *csv)
{
    csv->column_count = csv->line.count;
    csv->role_count = csv->filled_count = count_filled(&csv->line);
    if (csv->extras && csv->role_count > 3) {
        csv->extra_count = gn_size_min(csv->role_count - 3, GN_EXTRA_COLUMNS);
        csv->role_count = 3;
    }
    if (csv->role_count != 3 && csv->role_count != 6 && !(csv->role_count == 2 && csv->labels))
        return fail(csv,
                    "%zu values, where x,y,z or x,y,z,nx,ny,nz was expected; if there are "
                    "other columns, add a header that gives those names to the right ones",
                    csv->role_count);
    for (size_t column = 0, role = 0; role < csv->role_count; column++)
        if (field_at(&csv->line, column).start < field_at(&csv->line, column).end)
            csv->columns[role++] = column;
    for (size_t i = 0; i < csv->extra_count; i++)
        csv->extra_columns[i] = csv->columns[2] + 1 + i;
    return GN_OK;
}

/* Without a blank after it, a '#' may also begin a row: an id, or a spreadsheet's #N/A. */
static bool is_comment(const record *line)
{
    const char *text = gn_scan_blanks(line->start);
    return text[0] == '#' && (is_blank(text[1]) || line->count < 3);
}

/* Splits a line with the separator that gives it the highest `score`, and returns that. */
static size_t split_best(reader *csv, const char *text, size_t (*score)(const record *line))
{
    size_t best = 0;
    csv->separator = ',';
    for (const char *separator = separators; *separator; separator++) {
        split(text, *separator, &csv->line);
        size_t found = gn_size_min(score(&csv->line), 3);
        if (found > best) {
            best = found;
            csv->separator = *separator;
        }
    }
    split(text, csv->separator, &csv->line);
    return best;
}

/* Of the lines from `line` to the row `sound`, the first that has numbers as that one does. A
 * title such as "Block 3, level 2" has them only under another separator. */
static const char *skip_titles(reader *csv, const char *line, const char *sound)
{
    for (; line < sound; line = csv->line.next) {
        split(line, csv->separator, &csv->line);
        if (count_numbers(&csv->line) >= 2 && !is_comment(&csv->line))
            return line;
    }
    return sound;
}

/* Finds the separator and the columns, and gives the line from which points follow. */
static gn_status find_start(reader *csv, const char **start)
{
    const char *header = NULL, *row = NULL, *text = csv->text;
    size_t most_roles = 1, enough = csv->labels ? 2 : 3;
    size_t (*roles_of)(const record *line) = csv->labels ? count_place_roles : count_roles;
    for (size_t i = 0; i < MAX_TITLE_LINES && text < csv->end; i++, text = csv->line.next) {
        /* The fullest header wins, and the last of equals, since a title may mention x, y and z. */
        size_t roles = split_best(csv, text, roles_of);
        if (roles >= 2 && roles >= most_roles) {
            header = text;
            most_roles = roles;
            row = NULL;
            continue;
        }
        /* A line that is partly numbers is a damaged first point, unless a header follows it. */
        size_t numbers = split_best(csv, text, count_numbers);
        if (is_comment(&csv->line))
            continue;
        if (numbers >= 2 && !row)
            row = text;
        if (numbers >= enough &&
            (most_roles >= enough || count_numbers(&csv->line) == csv->line.count)) {
            row = skip_titles(csv, row, text);
            break;
        }
    }
    if (header) {
        split_best(csv, header, roles_of);
        *start = csv->line.next;
        return assign_named_columns(csv);
    }
    if (!row)
        return GN_FAIL(csv->table->context, GN_ERROR_FORMAT,
                       "%s: found no line of numbers x,y,z, and no header with those names",
                       csv->path);
    split_best(csv, row, count_numbers);
    *start = row;
    return assign_columns_in_order(csv);
}

static gn_status read_cell(reader *csv, size_t role, double *value)
{
    field cell = field_at(&csv->line, csv->columns[role]);
    const char *name = role_names[role][0];
    int length = (int)gn_size_min((size_t)(cell.end - cell.start), QUOTED_LENGTH);
    *value = role < 3 ? NAN : 0;
    if (length == 0 && csv->labels && (role == 2 || csv->columns[role] == SIZE_MAX))
        return GN_OK;
    if (length == 0) /* a point may go without a normal */
        return role < 3 ? fail(csv, "'%s' is missing", name) : GN_OK;

    char mark;
    if (!parse_number(cell, value, role < 3 ? &csv->digits : NULL, &mark))
        return fail(csv, "'%s' must be a plain number, with no unit or thousands marks, not '%.*s'",
                    name, length, cell.start);
    if (mark && csv->decimal_mark && mark != csv->decimal_mark)
        return fail(csv,
                    "'%.*s' has a '%c', but earlier numbers have the decimal mark '%c'; "
                    "save the numbers without thousands marks",
                    length, cell.start, mark, csv->decimal_mark);
    if (mark)
        csv->decimal_mark = mark;
    return GN_OK;
}

static gn_status read_extras(reader *csv, size_t row)
{
    GN_TRY(GN_RESERVE(csv->table->context, csv->extras->rows, row + 1));
    for (size_t i = 0; i < GN_EXTRA_COLUMNS; i++) {
        double value;
        char mark;
        bool is_number =
            csv->extra_columns[i] < csv->line.count &&
            parse_number(field_at(&csv->line, csv->extra_columns[i]), &value, NULL, &mark);
        csv->extras->rows[row][i] = is_number ? (float)value : NAN;
    }
    return GN_OK;
}

static gn_status read_point(reader *csv)
{
    if (csv->line.has_open_quote)
        return fail(csv, "a quote is never closed");
    if (csv->line.count > csv->column_count)
        return fail(csv, "%zu columns, but the table has %zu%s", csv->line.count, csv->column_count,
                    csv->separator == ',' ? "; with decimal commas, separate by semicolons" : "");
    if (!csv->header && count_filled(&csv->line) > csv->filled_count)
        return fail(csv, "more values than the first row has; add a header that names the columns");
    double values[ROLE_COUNT] = {[2] = NAN};
    for (size_t role = 0; role < csv->role_count; role++)
        GN_TRY(read_cell(csv, role, &values[role]));

    gn_context *context = csv->table->context;
    size_t first = 3 * csv->table->points.width++;
    GN_TRY(GN_RESERVE(context, csv->positions, first + 3));
    memcpy(csv->positions + first, values, 3 * sizeof(double));
    if (csv->role_count == 6) {
        GN_TRY(GN_RESERVE(context, csv->normals, first + 3));
        gn_vec3_to_floats((gn_vec3){values[3], values[4], values[5]}, csv->normals + first);
    }
    if (csv->labels)
        return keep_labels(csv, 0);
    return csv->extra_count ? read_extras(csv, first / 3) : GN_OK;
}

/* Files that were joined end to end repeat their header. */
static bool repeats_header(const reader *csv)
{
    size_t length = (size_t)(csv->line.next - csv->line.start);
    return csv->header && strncmp(csv->header, csv->line.start, length) == 0;
}

/* A second row of headings, such as "m,m,m" or "[mm];[mm];[mm]". */
static bool gives_units(const reader *csv)
{
    field cell = field_at(&csv->line, csv->columns[0]);
    size_t brackets = cell.end - cell.start > 2 && strchr("([", *cell.start);
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)((size_t)(cell.end - cell.start) - 2 * brackets),
             cell.start + brackets);
    return is_among(name, units) && count_numbers(&csv->line) == 0;
}

/* The sums under a spreadsheet's columns would pass for a point. */
static gn_status check_last_row(reader *csv, const char *row)
{
    static const char *const names[] = {"total", "totals", "grandtotal", "sum", "average", NULL};
    split(row, csv->separator, &csv->line);
    if (csv->table->points.width > 2 && find_column(&csv->line, names) == 0)
        return fail(csv, "this row sums up the others, and is no point; remove it");
    return GN_OK;
}

static gn_status read_points(reader *csv)
{
    gn_context *context = csv->table->context;
    const char *text, *last_row = NULL;
    GN_TRY(find_start(csv, &text));
    GN_TRY(GN_RESERVE(context, csv->positions, 3));
    if (csv->role_count == 6)
        GN_TRY(GN_RESERVE(context, csv->normals, 3));
    for (size_t row = 0; text < csv->end; row++, text = csv->line.next) {
        if (row % PROGRESS_ROWS == 0)
            GN_TRY(gn_progress(context, "read",
                               (double)(text - csv->text) / (double)(csv->end - csv->text)));
        split(text, csv->separator, &csv->line);
        bool is_heading = repeats_header(csv) || (row == 0 && gives_units(csv));
        if (!csv->line.count || is_comment(&csv->line) || is_heading)
            continue;
        GN_TRY(read_point(csv));
        last_row = text;
    }
    if (last_row)
        GN_TRY(check_last_row(csv, last_row));
    return gn_progress(context, "read", 1);
}

gn_status gn_csv_read_table(const char *path, const gn_file *file, gn_extra_columns *extras,
                            gn_place_labels *labels, gn_table *table)
{
    reader csv = {.table = table,
                  .path = path,
                  .text = gn_file_text(file),
                  .end = file->bytes + file->size,
                  .extras = extras,
                  .labels = labels};
    memset(csv.columns, 0xff, sizeof csv.columns);
    memset(csv.extra_columns, 0xff, sizeof csv.extra_columns);
    gn_status status = read_points(&csv);
    if (extras) {
        extras->has_header = csv.header != NULL;
        extras->column_count = csv.extra_count;
    }
    table->points.positions_double = csv.positions;
    table->points.normals = csv.normals;
    /* Rounding moves each coordinate by up to half a unit, and so a point by sqrt(3) times that. */
    table->points.tolerance = sqrt(3) * gn_digits_precision(csv.digits);
    table->shape[0] = table->points.width;
    table->axis_count = 1;
    return status;
}
